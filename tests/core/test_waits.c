/* A wait is the same whatever part of the trace is selected. */
#include "replay/replay.h"
#include "tests/core/improvise.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

struct kept_wait {
    uint32_t thread;
    struct jr_wait wait;
};

struct keeper {
    struct jr_sink sink;
    JR_ARRAY(struct kept_wait) waits;
};

static struct jr_error error;

static void keep(struct jr_sink *sink, struct jr_live_thread *thread, const struct jr_wait *wait)
{
    struct keeper *keeper = (struct keeper *)sink;
    if (!JR_PUSH(keeper->waits, (struct kept_wait){thread->id, *wait}))
        abort();
}

static struct keeper waits_of(struct jr_trace *trace, struct jr_filter filter, bool whole)
{
    struct keeper keeper = {.sink = {.wants_whole_waits = whole, .wait_end = keep}};
    struct jr_selection selection;
    ck_assert(jr_select(&selection, &filter, jr_trace_catalogue(trace), &error));
    ck_assert_msg(jr_replay(trace, &selection, &keeper.sink, &error), "%s", error.message);
    jr_selection_free(&selection);
    return keeper;
}

static const struct jr_wait *find(const struct keeper *all, const struct kept_wait *wanted)
{
    for (size_t i = 0; i < all->waits.count; i++) {
        const struct kept_wait *each = &all->waits.items[i];
        if (each->thread == wanted->thread && each->wait.state == wanted->wait.state &&
            each->wait.start <= wanted->wait.start && wanted->wait.end <= each->wait.end)
            return &each->wait;
    }
    ck_abort_msg("the whole trace has no such wait");
    return NULL;
}

static struct jr_trace *open_scene(uint32_t seed)
{
    char path[32];
    (void)snprintf(path, sizeof path, "waits-%u.d", seed);
    improvise(path, seed, 5, 3000, 1);
    const char *const inputs[] = {path};
    struct jr_trace *trace = jr_trace_open(
        &(struct jr_trace_options){.inputs = inputs, .input_count = 1, .rewindable = true}, &error);
    ck_assert_msg(trace != NULL, "%s", error.message);
    return trace;
}

static void check_whole(const struct keeper *all, const struct keeper *part)
{
    for (size_t i = 0; i < part->waits.count; i++) {
        const struct jr_wait *got = &part->waits.items[i].wait;
        const struct jr_wait *right = find(all, &part->waits.items[i]);
        ck_assert(got->start == right->start && got->end == right->end &&
                  got->object == right->object && got->frame == right->frame &&
                  got->method == right->method && got->ending == right->ending &&
                  got->waker == right->waker && got->longest_holder == right->longest_holder);
    }
}

/* The result is the number of waits that the window cut. */
static size_t check_cut(const struct keeper *all, const struct keeper *part)
{
    size_t cut = 0;
    for (size_t i = 0; i < part->waits.count; i++) {
        const struct jr_wait *got = &part->waits.items[i].wait;
        const struct jr_wait *right = find(all, &part->waits.items[i]);
        ck_assert(got->object == right->object && got->method == right->method);
        ck_assert(got->start == right->start || got->starts_earlier);
        ck_assert(got->end == right->end || got->ends_later);
        cut += got->start != right->start || got->end != right->end;
    }
    return cut;
}

static uint64_t middle_of(const struct jr_wait *wait)
{
    return (wait->start + wait->end) / 2;
}

START_TEST(a_window_or_a_filter_changes_no_wait)
{
    struct jr_trace *trace = open_scene((uint32_t)_i);
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct keeper all = waits_of(trace, (struct jr_filter){0}, false);
    size_t woken = 0;
    for (size_t i = 0; i < all.waits.count; i++)
        woken += all.waits.items[i].wait.waker != 0;
    ck_assert_uint_gt(woken, 0);

    const char *const one_thread[] = {catalogue->threads.items[all.waits.items[0].thread].name,
                                      NULL};
    const size_t step = all.waits.count / 11;
    size_t cut = 0;
    for (uint64_t i = 1; i < 9; i++) {
        const uint64_t a = middle_of(&all.waits.items[i * step].wait);
        const uint64_t b = middle_of(&all.waits.items[(i + 2) * step].wait);
        const struct jr_filter filter = {.from = {true, false, JR_MIN(a, b)},
                                         .to = {true, false, JR_MAX(a, b) + 1},
                                         .threads = i % 3 == 0 ? one_thread : NULL};
        struct keeper whole = waits_of(trace, filter, true);
        struct keeper clipped = waits_of(trace, filter, false);
        ck_assert_uint_eq(whole.waits.count, clipped.waits.count);
        check_whole(&all, &whole);
        cut += check_cut(&all, &clipped);
        free(whole.waits.items);
        free(clipped.waits.items);
    }
    ck_assert_uint_gt(cut, 0);
    free(all.waits.items);
    jr_trace_close(trace);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("waits");
    tcase_add_loop_test(cases, a_window_or_a_filter_changes_no_wait, 1, 9);
    suite_add_tcase(suite, cases);
}
