/* What holds for every critical path, on seeded random scenes. */
#include "explain/explain.h"
#include "tests/core/improvise.h"
#include "tests/explain/plant.h"
#include "tests/unit/unit.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char directory[32];
static struct jr_error error;
static struct jr_trace *trace;
static const struct jr_catalogue *catalogue;
static struct jr_selection selection;
static struct jr_query query;
static struct jr_chosen chosen;
static struct jr_paths paths;
static planted_segments planted;

static void make_directory(void)
{
    (void)snprintf(directory, sizeof directory, "scene-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(directory));
    ck_assert_int_eq(chdir(directory), 0);
}

static void clean_up(void)
{
    jr_paths_free(&paths);
    jr_chosen_free(&chosen);
    jr_query_free(&query);
    jr_selection_free(&selection);
    jr_trace_close(trace);
    free(planted.items);
}

static void check_chain(uint32_t id)
{
    const struct jr_link *link = &paths.links.items[id];
    ck_assert_uint_lt(link->parent, id);
    ck_assert_uint_le(link->depth, JR_MOST_LINKS + 1);
}

static void check_tiling(size_t index)
{
    const struct jr_execution *execution = &paths.executions[index];
    uint64_t time = execution->start;
    for (size_t i = 0; i < paths.steps[index].count; i++) {
        const struct jr_step *step = &paths.steps[index].items[i];
        if (step->start != time || step->duration == 0)
            ck_abort_msg("step %zu of execution %zu is empty, or overlaps or leaves a gap", i,
                         index);
        time += step->duration;
    }
    ck_assert_uint_eq(time, execution->start + execution->duration);

    struct jr_causes causes;
    ck_assert(jr_causes_find(&causes, catalogue, &paths, index, &error));
    uint64_t told = causes.smaller_duration;
    for (size_t i = 0; i < causes.count; i++)
        told += causes.largest[i].duration;
    ck_assert_uint_eq(told, execution->duration);
    jr_causes_free(&causes);
}

/* A NULL glob stands for every thread. */
static void explain(const char *glob, size_t wanted)
{
    static const char *const inputs[] = {"run.d"};
    static const char *const all[] = {"*", NULL};
    trace = jr_trace_open(&(struct jr_trace_options){inputs, 1, .rewindable = true}, &error);
    ck_assert_msg(trace != NULL, "%s", error.message);
    catalogue = jr_trace_catalogue(trace);
    ck_assert(jr_select(&selection, &(struct jr_filter){.threads = all}, catalogue, &error));
    ck_assert(jr_query_init(&query, trace, &selection, &error));
    const struct jr_explain_options options = {glob != NULL ? JR_CHOOSE_NAMED : JR_CHOOSE_THREADS,
                                               .glob = glob, .rank = 1};
    ck_assert(jr_explain_choose(&chosen, &options, wanted, &query));
    paths = (struct jr_paths){chosen.ranking.slowest.items, .count = chosen.ranking.slowest.count,
                              .earlier = jr_chosen_history(&chosen)};
    ck_assert_msg(jr_paths_find(&paths, trace, &selection, &error), "%s", error.message);
    for (size_t i = 0; i < paths.count; i++)
        check_tiling(i);
    for (uint32_t id = 1; id < paths.links.count; id++)
        check_chain(id);
}

static void check_planted_path(void)
{
    ck_assert_uint_eq(paths.count, 1);
    const struct planted_segment *segment = planted.items;
    const struct planted_segment *last = &planted.items[planted.count - 1];
    ck_assert_uint_eq(paths.executions->start + paths.executions->duration, last->end);
    for (size_t i = 0; i < paths.steps->count; i++) {
        const struct jr_step *step = &paths.steps->items[i];
        const struct jr_link *link = &paths.links.items[step->link];
        const char *name = catalogue->threads.items[link->thread].name;
        while (segment->end <= step->start)
            segment++;
        for (const struct planted_segment *within = segment;; within++) {
            ck_assert_msg(strtoul(name + 1, NULL, 10) == within->thread && link->via == within->via,
                          "at %ju the path is on %s via '%s', and not t%u via '%s'",
                          (uintmax_t)step->start, name, jr_via_name(link->via), within->thread,
                          jr_via_name(within->via));
            if (within->end >= step->start + step->duration)
                break;
        }
    }
}

START_TEST(the_path_is_the_planted_one)
{
    planted = plant("run.d", (uint32_t)_i, PLANT_WHOLE);
    explain("Scene::request", 1);
    check_planted_path();
}
END_TEST

START_TEST(a_deadlock_ends_the_chain)
{
    planted = plant("run.d", (uint32_t)_i, PLANT_DEADLOCKED);
    explain("Scene::request", 1);
    check_planted_path();
    ck_assert(paths.executions->ends_later);
    ck_assert_int_eq(paths.steps->items[paths.steps->count - 1].reason, JR_REASON_DEADLOCK);
}
END_TEST

START_TEST(paths_add_up_after_a_kill_or_without_a_jvm)
{
    planted = plant("run.d", (uint32_t)_i / 2, _i % 2 == 0 ? PLANT_KILLED : PLANT_ONE_JVM);
    explain("Scene", 100);
    ck_assert_uint_gt(paths.count, 1);
}
END_TEST

START_TEST(paths_add_up_where_a_stream_is_cut)
{
    improvise("run.d", (uint32_t)_i, 6, 4000, 1);
    glob_t streams;
    struct stat status;
    ck_assert_int_eq(glob("run.d/*/stream*", 0, NULL, &streams), 0);
    const char *stream = streams.gl_pathv[(size_t)_i % streams.gl_pathc];
    ck_assert_int_eq(stat(stream, &status), 0);
    ck_assert_int_eq(truncate(stream, status.st_size / (2 + _i % 7)), 0);
    globfree(&streams);
    explain(NULL, 100);
    ck_assert(jr_failed(jr_trace_damage(trace)));
    ck_assert_uint_gt(paths.count, 0);
}
END_TEST

static uint64_t time_on_own_thread(const struct jr_paths *found, size_t index)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < found->steps[index].count; i++)
        if (found->links.items[found->steps[index].items[i].link].parent == 0)
            sum += found->steps[index].items[i].duration;
    return sum;
}

START_TEST(a_path_is_the_same_alone_as_among_others)
{
    if (_i % 2 == 0)
        improvise("run.d", (uint32_t)_i, 6, 4000, 1);
    else
        planted = plant("run.d", (uint32_t)_i, PLANT_WHOLE);
    explain("*", 200);
    ck_assert_uint_gt(paths.count, 0);
    for (size_t i = 0; i < paths.count; i += 1 + i / 3) {
        struct jr_paths alone = {&paths.executions[i], .count = 1};
        ck_assert(jr_paths_find(&alone, trace, &selection, &error));
        ck_assert_uint_eq(time_on_own_thread(&alone, 0), time_on_own_thread(&paths, i));
        jr_paths_free(&alone);
    }
}
END_TEST

START_TEST(a_path_is_the_same_when_its_waits_are_read_again)
{
    improvise("run.d", (uint32_t)_i, 6, 4000, 1);
    explain("*", 20);
    ck_assert(chosen.history.is_whole);
    struct jr_paths again = {paths.executions, .count = paths.count};
    ck_assert(jr_paths_find(&again, trace, &selection, &error));
    for (size_t i = 0; i < paths.count; i++) {
        ck_assert_uint_eq(again.steps[i].count, paths.steps[i].count);
        for (size_t j = 0; j < paths.steps[i].count; j++) {
            const struct jr_step *a = &again.steps[i].items[j];
            const struct jr_step *b = &paths.steps[i].items[j];
            ck_assert_uint_eq(a->start, b->start);
            ck_assert_uint_eq(again.links.items[a->link].thread, paths.links.items[b->link].thread);
            ck_assert(jr_actions_read_alike(&a->action, &b->action));
        }
    }
    jr_paths_free(&again);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("paths");
    tcase_add_checked_fixture(cases, make_directory, clean_up);
    tcase_add_loop_test(cases, the_path_is_the_planted_one, 0, 60);
    tcase_add_loop_test(cases, a_path_is_the_same_when_its_waits_are_read_again, 0, 10);
    tcase_add_loop_test(cases, a_deadlock_ends_the_chain, 0, 10);
    tcase_add_loop_test(cases, paths_add_up_after_a_kill_or_without_a_jvm, 0, 30);
    tcase_add_loop_test(cases, paths_add_up_where_a_stream_is_cut, 0, 10);
    tcase_add_loop_test(cases, a_path_is_the_same_alone_as_among_others, 0, 10);
    suite_add_tcase(suite, cases);
}
