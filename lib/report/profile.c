#include "report/profile.h"

#include <stdlib.h>
#include <string.h>

void jr_nesting_switch(struct jr_nesting *nesting, uint32_t thread, uint32_t id,
                       struct jr_map *other_threads, struct jr_error *error)
{
    if (nesting->thread == thread)
        return;
    const uint32_t open = (uint32_t)jr_map_take(other_threads, jr_map_pair(thread, id));
    if (nesting->open > 0 &&
        !jr_map_set(other_threads, jr_map_pair(nesting->thread, id), nesting->open))
        jr_fail_memory(error);
    *nesting = (struct jr_nesting){thread, open};
}

static struct jr_method_sums *sums_of(struct jr_sink *sink, const struct jr_frame *frame)
{
    return &((struct jr_profile *)sink)->methods[frame->method];
}

/* A frame's mark is the time up to which its waiting has been counted. */
static void count_idle(struct jr_sink *sink, const struct jr_live_thread *thread,
                       struct jr_frame *frame, uint64_t time)
{
    const uint64_t waiting_since = JR_MAX(thread->state_since, frame->start);
    const uint64_t since = JR_MAX(waiting_since, frame->mark);
    if (thread->state != JR_RUNNING && time > since) {
        sums_of(sink, frame)->self_idle_ns += time - since;
        frame->mark = time;
    }
}

void jr_profile_state_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->depth > 0)
        count_idle(sink, thread, &thread->frames[thread->depth - 1], time);
}

static struct jr_method_sums *switch_thread(struct jr_sink *sink,
                                            const struct jr_live_thread *thread,
                                            const struct jr_frame *frame)
{
    struct jr_profile *profile = (struct jr_profile *)sink;
    struct jr_method_sums *sums = sums_of(sink, frame);
    jr_nesting_switch(&sums->nesting, thread->id, frame->method, &profile->other_threads,
                      profile->collector.query->error);
    return sums;
}

/* The rare cases stay out of line, so that the usual ones need no stack frame. */
static bool is_usual(const struct jr_method_sums *sums, const struct jr_live_thread *thread)
{
    return __builtin_expect(sums->nesting.thread == thread->id && thread->state == JR_RUNNING, 1);
}

__attribute__((noinline)) static void
enter_rarely(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    switch_thread(sink, thread, frame)->nesting.open++;
    if (thread->depth > 1)
        count_idle(sink, thread, frame - 1, frame->start);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_method_sums *sums = sums_of(sink, frame);
    if (is_usual(sums, thread))
        sums->nesting.open++;
    else
        enter_rarely(sink, thread, frame);
}

static void add_times(struct jr_method_sums *sums, const struct jr_frame *frame, uint64_t duration)
{
    sums->self_ns += duration - frame->child_ns;
    sums->total_ns += --sums->nesting.open == 0 ? duration : 0;
}

__attribute__((noinline)) static void leave_rarely(struct jr_sink *sink,
                                                   struct jr_live_thread *thread,
                                                   struct jr_frame *frame, uint64_t time,
                                                   enum jr_exit how)
{
    struct jr_method_sums *sums = switch_thread(sink, thread, frame);
    add_times(sums, frame, time - frame->start);
    if (!((struct jr_profile *)sink)->with_percentiles)
        sums->durations.count++;
    else if (!jr_histogram_add(&sums->durations, time - frame->start))
        jr_fail_memory(jr_collector_of(sink)->query->error);
    sums->thrown += how == JR_EXIT_THROW || how == JR_EXIT_INFERRED;
    count_idle(sink, thread, frame, time);
    if (thread->depth > 1)
        frame[-1].mark = time;
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct jr_method_sums *sums = sums_of(sink, frame);
    const uint64_t duration = time - frame->start;
    if (is_usual(sums, thread) && how == JR_EXIT_RETURN &&
        jr_histogram_try_add(&sums->durations, duration))
        add_times(sums, frame, duration);
    else
        leave_rarely(sink, thread, frame, time, how);
}

/* Touching a bucket is half of what `leave` costs. */
static void leave_without_percentiles(struct jr_sink *sink, struct jr_live_thread *thread,
                                      struct jr_frame *frame, uint64_t time, enum jr_exit how)
{
    struct jr_method_sums *sums = sums_of(sink, frame);
    if (is_usual(sums, thread) && how == JR_EXIT_RETURN) {
        sums->durations.count++;
        add_times(sums, frame, time - frame->start);
    } else {
        leave_rarely(sink, thread, frame, time, how);
    }
}

void jr_profile_init(struct jr_profile *profile, struct jr_query *query, bool with_percentiles)
{
    const size_t size = query->catalogue->methods.count * sizeof *profile->methods;
    *profile = (struct jr_profile){
        .collector = {{.enter = enter,
                       .leave = with_percentiles ? leave : leave_without_percentiles,
                       .state_end = jr_profile_state_end},
                      .query = query},
        .methods = aligned_alloc(_Alignof(struct jr_method_sums), size),
        .with_percentiles = with_percentiles,
    };
    if (profile->methods == NULL)
        jr_fail_memory(query->error);
    else
        memset(profile->methods, 0, size);
}

void jr_profile_free(struct jr_profile *profile)
{
    const size_t count = profile->collector.query->catalogue->methods.count;
    for (size_t id = 0; profile->methods != NULL && id < count; id++)
        jr_histogram_free(&profile->methods[id].durations);
    free(profile->methods);
    jr_map_free(&profile->other_threads);
}
