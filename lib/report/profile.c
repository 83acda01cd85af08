#include "report/profile.h"

#include "analysis/event_groups.h"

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

static void activity_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->depth == 0 || jr_runs_freely(thread))
        return;
    struct jr_method_sums *sums = sums_of(sink, &thread->frames[thread->depth - 1]);
    const uint64_t length = time - thread->activity_since;
    const enum jr_activity activity = thread->activity;
    sums->self_idle_ns += thread->state != JR_RUNNING ? length : 0;
    sums->self_off_cpu_ns += activity != JR_ACTIVITY_CPU ? length : 0;
    sums->self_io_ns += activity == JR_ACTIVITY_SOCKET || activity == JR_ACTIVITY_FILE ? length : 0;
}

/*
 * Between two times that probes read lies the end of one probe and the start of the next. A call
 * has one such gap of its own, unless it is a leaf, and one more for each call that it makes.
 */
uint64_t jr_profile_probe_ns(const struct jr_profile *profile, const struct jr_method_sums *sums)
{
    const double probes = (double)(sums->durations.count + sums->calls_made);
    const uint64_t on_cpu = sums->self_ns - sums->self_off_cpu_ns;
    return probes * profile->probe_ns < (double)on_cpu ? (uint64_t)(probes * profile->probe_ns)
                                                       : on_cpu;
}

uint64_t jr_profile_self_cpu_ns(const struct jr_profile *profile, const struct jr_method_sums *sums)
{
    return sums->self_ns - sums->self_off_cpu_ns - jr_profile_probe_ns(profile, sums);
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
    return __builtin_expect(sums->nesting.thread == thread->id, 1);
}

__attribute__((noinline)) static void
enter_rarely(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    switch_thread(sink, thread, frame)->nesting.open++;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_method_sums *sums = sums_of(sink, frame);
    if (thread->depth > 1)
        sums_of(sink, frame - 1)->calls_made++;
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

static inline void count_call(struct jr_method_sums *sums, uint64_t duration)
{
    sums->durations.count++;
    sums->durations.max = JR_MAX(sums->durations.max, duration);
}

__attribute__((noinline)) static void leave_rarely(struct jr_sink *sink,
                                                   struct jr_live_thread *thread,
                                                   struct jr_frame *frame, uint64_t time,
                                                   enum jr_exit how)
{
    struct jr_method_sums *sums = switch_thread(sink, thread, frame);
    add_times(sums, frame, time - frame->start);
    if (!((struct jr_profile *)sink)->with_percentiles)
        count_call(sums, time - frame->start);
    else if (!jr_histogram_add(&sums->durations, time - frame->start))
        jr_fail_memory(jr_collector_of(sink)->query->error);
    sums->thrown += how == JR_EXIT_THROW || how == JR_EXIT_INFERRED;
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
        count_call(sums, time - frame->start);
        add_times(sums, frame, time - frame->start);
    } else {
        leave_rarely(sink, thread, frame, time, how);
    }
}

/* A method may run in several JVMs, so it gets their mean. */
static double mean_probe_ns(const struct jr_query *query)
{
    const double picoseconds_a_nanosecond = 1000;
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < query->catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &query->catalogue->remarks.items[i];
        if (remark->kind == JR_REMARK_PROBE_COST && query->selection->jvms[remark->jvm]) {
            sum += (double)remark->count / picoseconds_a_nanosecond;
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

void jr_profile_open(struct jr_collector *collector)
{
    struct jr_profile *profile = (struct jr_profile *)collector;
    const struct jr_query *query = collector->query;
    const size_t size = query->catalogue->methods.count * sizeof *profile->methods;
    profile->methods = aligned_alloc(_Alignof(struct jr_method_sums), size);
    profile->with_percentiles = !jr_is_for_overview(collector);
    profile->probe_ns = mean_probe_ns(query);
    collector->sink =
        (struct jr_sink){.enter = enter,
                         .leave = profile->with_percentiles ? leave : leave_without_percentiles,
                         .activity_end = activity_end};
    profile->has_cpu = jr_query_has(query, JR_IN(CPU));
    if (profile->methods == NULL)
        jr_fail_memory(query->error);
    else
        memset(profile->methods, 0, size);
}

void jr_profile_close(struct jr_collector *collector)
{
    struct jr_profile *profile = (struct jr_profile *)collector;
    const size_t count = profile->collector.query->catalogue->methods.count;
    for (size_t id = 0; profile->methods != NULL && id < count; id++)
        jr_histogram_free(&profile->methods[id].durations);
    free(profile->methods);
    jr_map_free(&profile->other_threads);
}
