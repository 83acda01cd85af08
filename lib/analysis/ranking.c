#include "analysis/ranking.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    /* The notable plain calls are chosen among so many of the longest. */
    CANDIDATES = 2000,
    /* A phase makes at least so many calls, and this part of all the trace's. */
    LEAST_IN_PHASE = 1000000,
    PHASE_PART = 32,
    /* The slowest call of a method with fewer is mostly its first, which loaded classes. */
    CALLS_OF_A_REQUEST = 100
};

/* One notable execution of a higher tier displaces all those of lower ones. */
enum {
    TIER_PLAIN_CALL,
    TIER_CALL_WITH_VALUES,
    TIER_SPAN,
    TIER_REQUEST
};

struct idle_time {
    uint64_t call_start, idle_ns;
};

struct ranked_thread {
    /* The calls that begin at this time were open before; UINT64_MAX if none was. */
    uint64_t cut_at;
    JR_ARRAY(struct idle_time) idle; /* by depth; an entry counts if its call's start matches */
};

/* The order is total, since the calls of different threads come in no fixed one. */
static int slowest_first(const void *left, const void *right, void *context)
{
    (void)context;
    const struct jr_execution *a = left;
    const struct jr_execution *b = right;
    if (a->duration != b->duration)
        return jr_compare(b->duration, a->duration);
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    if (a->thread != b->thread)
        return jr_compare(a->thread, b->thread);
    return a->name != b->name ? jr_compare(a->name, b->name) : jr_compare(a->depth, b->depth);
}

static void release_execution(void *execution)
{
    free(((struct jr_execution *)execution)->values);
}

static void drop_all(jr_executions *executions)
{
    while (executions->count > 0)
        release_execution(&executions->items[--executions->count]);
}

static bool is_sampled(const struct jr_ranking *ranking, uint64_t start, uint64_t duration,
                       uint32_t thread)
{
    return ranking->options.keeps_sample &&
           (jr_digest(start + thread, duration) >> 24 & ranking->sample_mask) == 0;
}

static void add_to_sample(struct jr_ranking *ranking, struct jr_execution execution)
{
    jr_executions *sample = &ranking->sample;
    if (!JR_PUSH(*sample, execution))
        jr_fail_memory(ranking->error);
    if (sample->count < 3 * (size_t)JR_LEAST_SAMPLED)
        return;
    ranking->sample_mask = ranking->sample_mask << 1 | 1;
    size_t kept = 0;
    for (const struct jr_execution *each = sample->items; each < JR_END(*sample); each++)
        if (is_sampled(ranking, each->start, each->duration, each->thread))
            sample->items[kept++] = *each;
    sample->count = kept;
}

/* Counts an execution, and says whether it may be among the slowest. */
static bool count_in(struct jr_ranking *ranking, const struct jr_execution *execution)
{
    if (execution->duration < ranking->selection->min_duration)
        return false;
    (*(execution->is_nested ? &ranking->nested_count : &ranking->count))++;
    if (!execution->is_nested &&
        is_sampled(ranking, execution->start, execution->duration, execution->thread))
        add_to_sample(ranking, *execution);
    return execution->duration >= ranking->shortest_kept;
}

/* Takes over the execution's values. */
static void keep(struct jr_ranking *ranking, struct jr_execution execution, bool has_values)
{
    if ((has_values && execution.values == NULL) || !JR_PUSH(ranking->slowest, execution)) {
        free(execution.values);
        jr_fail_memory(ranking->error);
    }
    if (!jr_top_trim(&ranking->top, ranking->slowest.items, &ranking->slowest.count))
        return;
    ranking->shortest_kept = ranking->slowest.items[ranking->top.wanted - 1].duration;
    if (!ranking->options.keeps_sample)
        ranking->sink.shortest_call = JR_MAX(ranking->sink.shortest_call, ranking->shortest_kept);
}

static void add(struct jr_ranking *ranking, struct jr_execution execution)
{
    if (count_in(ranking, &execution))
        keep(ranking, execution, false);
}

/* This stays out of line, so that the callbacks for `leave` need no stack frame. */
__attribute__((noinline)) static void add_call(struct jr_ranking *ranking,
                                               struct jr_live_thread *thread,
                                               const struct jr_frame *frame, uint64_t time,
                                               enum jr_exit how)
{
    const struct ranked_thread *state = jr_thread_state_of(&ranking->sink, thread);
    struct jr_execution call = {frame->start,
                                time - frame->start,
                                thread->id,
                                JR_EXECUTION_CALL,
                                frame->method,
                                thread->depth,
                                .starts_earlier = frame->start == state->cut_at,
                                .ends_later = how == JR_EXIT_OPEN};
    if (jr_call_is_bridge(ranking->catalogue, frame, time) || !count_in(ranking, &call))
        return;
    const bool has_values = jr_call_has_values(&thread->values, thread->depth);
    if (has_values)
        call.values = jr_call_values_text(ranking->catalogue, &thread->values, thread->depth);
    keep(ranking, call, has_values);
}

static void leave_any(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                      uint64_t time, enum jr_exit how)
{
    struct jr_ranking *ranking = (struct jr_ranking *)sink;
    if (ranking->options.choice == JR_CHOOSE_CALLS ||
        jr_call_has_values(&thread->values, thread->depth))
        add_call(ranking, thread, frame, time, how);
}

static void leave_named(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                        uint64_t time, enum jr_exit how)
{
    struct jr_ranking *ranking = (struct jr_ranking *)sink;
    const uint64_t duration = time - frame->start;
    if (!ranking->methods[frame->method] || jr_call_is_bridge(ranking->catalogue, frame, time))
        return;
    if (duration >= ranking->shortest_kept ||
        is_sampled(ranking, frame->start, duration, thread->id))
        add_call(ranking, thread, frame, time, how);
    else
        ranking->count += duration >= ranking->selection->min_duration;
}

/* Whether executions of this tier are still notable. */
static bool reaches_tier(struct jr_ranking *ranking, uint32_t tier)
{
    if (tier > ranking->tier) {
        drop_all(&ranking->slowest);
        ranking->tier = tier;
        ranking->top.wanted = ranking->options.wanted;
        ranking->shortest_kept = 0;
        ranking->sink.shortest_call = UINT64_MAX;
    }
    return tier == ranking->tier;
}

static void count_idle_time(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct ranked_thread *state = jr_thread_state_of(sink, thread);
    if (thread->activity != JR_ACTIVITY_IDLE)
        return;
    if (!JR_EXTEND(state->idle, thread->depth)) {
        jr_fail_memory(((struct jr_ranking *)sink)->error);
        return;
    }
    for (uint32_t i = 0; i < thread->depth; i++) {
        struct idle_time *idle = &state->idle.items[i];
        if (idle->call_start != thread->frames[i].start)
            *idle = (struct idle_time){thread->frames[i].start, 0};
        idle->idle_ns += time - thread->activity_since;
    }
}

/* A worker's loop is mostly idle, and its length means nothing. */
static bool is_mostly_idle(const struct jr_sink *sink, const struct jr_live_thread *thread,
                           const struct jr_frame *frame, uint64_t time)
{
    const struct ranked_thread *state = jr_thread_state_of(sink, thread);
    const struct idle_time *idle =
        thread->depth <= state->idle.count ? &state->idle.items[thread->depth - 1] : NULL;
    return idle != NULL && idle->call_start == frame->start &&
           idle->idle_ns > (time - frame->start) / 2;
}

static void mark_call_count(struct jr_sink *sink, struct jr_live_thread *thread,
                            struct jr_frame *frame)
{
    *jr_call_mark(sink, frame) = thread->calls;
}

/* A batch job's `main` is a phase. A flame graph says more of it than a path would. */
static bool is_phase(const struct jr_ranking *ranking, const struct jr_live_thread *thread,
                     const struct jr_frame *frame)
{
    return ranking->options.skips_phases &&
           thread->calls - *jr_call_mark(&ranking->sink, frame) >
               JR_MAX((uint64_t)LEAST_IN_PHASE, ranking->catalogue->calls / PHASE_PART);
}

static void leave_notable(struct jr_sink *sink, struct jr_live_thread *thread,
                          struct jr_frame *frame, uint64_t time, enum jr_exit how)
{
    struct jr_ranking *ranking = (struct jr_ranking *)sink;
    if (jr_call_has_values(&thread->values, thread->depth)
            ? reaches_tier(ranking, TIER_CALL_WITH_VALUES)
            : reaches_tier(ranking, TIER_PLAIN_CALL) &&
                  !is_mostly_idle(sink, thread, frame, time) && !is_phase(ranking, thread, frame))
        add_call(ranking, thread, frame, time, how);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_ranking *ranking = (struct jr_ranking *)sink;
    if (event->kind != JR_EVENT_PROBE_SPAN || thread == NULL ||
        !(ranking->probes != NULL ? ranking->probes[event->probe_span.probe]
                                  : reaches_tier(ranking, TIER_SPAN)))
        return;
    const struct jr_catalogue *catalogue = ranking->catalogue;
    const struct jr_jvm *jvm = &catalogue->jvms.items[catalogue->threads.items[thread->id].jvm];
    const struct ranked_thread *state = jr_thread_state_of(sink, thread);
    const uint64_t end = jr_event_end(event);
    const bool is_cut = end >= ranking->selection->to && end < jvm->end;
    const bool may_lack_end =
        end >= jr_jvm_whole_until(jvm) || !jr_jvm_is_whole_at(jvm, event->time);
    add(ranking, (struct jr_execution){
                     event->time, event->probe_span.duration, thread->id, JR_EXECUTION_SPAN,
                     (uint32_t)event->probe_span.probe,
                     .end_thread = is_cut ? 0 : (uint32_t)event->probe_span.closer,
                     .starts_earlier = event->time == state->cut_at,
                     .ends_later = is_cut || (event->probe_span.closer == 0 && may_lack_end)});
}

static bool matches_request(struct jr_ranking *ranking, const struct jr_request *request)
{
    const char *glob = ranking->options.glob;
    if (jr_map_get(&ranking->route_matches, request->route) == 0 &&
        !(JR_PUSH(ranking->routes, request->route) &&
          jr_map_set(&ranking->route_matches, request->route,
                     1U + jr_glob_names_route(glob, jr_name(ranking->catalogue, request->route)))))
        jr_fail_memory(ranking->error);
    return jr_map_get(&ranking->route_matches, request->route) > 1 ||
           (request->target != NULL && jr_glob_names_route(glob, request->target)) ||
           ((request->trace_high | request->trace_low) != 0 &&
            jr_glob_names_trace(glob, jr_request_trace_id(request).text));
}

static void note_nested(struct jr_sink *sink, const struct jr_request *caller,
                        const struct jr_request *request)
{
    struct jr_ranking *ranking = (struct jr_ranking *)sink;
    if (matches_request(ranking, caller) &&
        jr_request_execution(ranking->catalogue, caller).duration >=
            ranking->selection->min_duration &&
        !jr_map_set(&ranking->nested, (uintptr_t)request, true))
        jr_fail_memory(ranking->error);
}

/* A request keeps its true length where a window cuts it, as far as the trace reaches. */
static void end_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct jr_ranking *ranking = (struct jr_ranking *)sink;
    const bool is_nested = jr_map_take(&ranking->nested, (uintptr_t)request) != 0;
    if (!(ranking->options.choice == JR_CHOOSE_REQUESTS ? matches_request(ranking, request)
                                                        : reaches_tier(ranking, TIER_REQUEST)))
        return;
    struct jr_execution execution = jr_request_execution(ranking->catalogue, request);
    execution.is_nested = is_nested;
    if (!count_in(ranking, &execution))
        return;
    execution.values = jr_request_values(request);
    keep(ranking, execution, true);
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    const struct jr_ranking *ranking = (struct jr_ranking *)sink;
    const struct jr_thread *entry = &ranking->catalogue->threads.items[thread->id];
    const bool is_cut = time > entry->start || (entry->gaps & JR_THREAD_BEGINS_LATE) != 0 ||
                        (time > 0 && time == ranking->catalogue->start);
    ((struct ranked_thread *)jr_thread_state_of(sink, thread))->cut_at = is_cut ? time : UINT64_MAX;
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    free(((struct ranked_thread *)jr_thread_state_of(sink, thread))->idle.items);
}

struct jr_execution jr_thread_execution(const struct jr_catalogue *catalogue,
                                        const struct jr_selection *selection, uint32_t id)
{
    const struct jr_thread *thread = &catalogue->threads.items[id];
    const uint64_t start = JR_MAX(thread->start, selection->from);
    const uint64_t end = JR_MIN(thread->end, selection->to);
    const bool is_wanted =
        selection->threads[id] && thread->kind != JR_THREAD_SYSTEM && start < end;
    return (struct jr_execution){start, is_wanted ? end - start : 0, .thread = id};
}

static bool is_chosen_thread(const struct jr_catalogue *catalogue,
                             const struct jr_selection *selection, uint32_t id)
{
    const char *name = catalogue->threads.items[id].name;
    return (selection->filter.threads != NULL || (name != NULL && strcmp(name, "main") == 0)) &&
           jr_thread_execution(catalogue, selection, id).duration > 0;
}

bool jr_has_whole_thread(const struct jr_catalogue *catalogue, const struct jr_selection *selection)
{
    for (uint32_t id = 1; id < catalogue->threads.count; id++)
        if (is_chosen_thread(catalogue, selection, id))
            return true;
    return false;
}

static void open_named(struct jr_ranking *ranking)
{
    ranking->sink.leave = leave_named;
    ranking->sink.event = take_event;
    ranking->methods = calloc(ranking->catalogue->methods.count, sizeof(bool));
    ranking->probes = calloc(ranking->catalogue->probes.count, sizeof(bool));
    if (ranking->methods == NULL || ranking->probes == NULL)
        jr_fail_memory(ranking->error);
    else
        jr_mark_named_calls(ranking->catalogue, ranking->options.glob, ranking->methods,
                            ranking->probes);
}

static void open_notable(struct jr_ranking *ranking)
{
    struct jr_sink *sink = &ranking->sink;
    ranking->top.wanted = CANDIDATES;
    sink->leave = leave_notable;
    sink->event = take_event;
    sink->request_end = end_request;
    sink->activity_end = count_idle_time;
    sink->marks_calls = ranking->options.skips_phases;
    sink->enter = sink->marks_calls ? mark_call_count : NULL;
}

bool jr_ranking_open(struct jr_ranking *ranking, struct jr_ranking_options options,
                     const struct jr_catalogue *catalogue, const struct jr_selection *selection,
                     struct jr_error *error)
{
    *ranking = (struct jr_ranking){
        {.thread_state_size = sizeof(struct ranked_thread),
         .shortest_call = options.choice == JR_CHOOSE_CALLS_WITH_VALUES ? UINT64_MAX : 0,
         .thread_begin = begin_thread,
         .thread_end = end_thread},
        .options = options,
        .catalogue = catalogue,
        .selection = selection,
        .error = error,
        .top = {options.wanted, sizeof(struct jr_execution), slowest_first, NULL,
                release_execution}};
    switch (options.choice) {
    case JR_CHOOSE_NAMED:
        open_named(ranking);
        break;
    case JR_CHOOSE_REQUESTS:
        ranking->sink.request_end = end_request;
        ranking->sink.request_made = note_nested;
        break;
    case JR_CHOOSE_NOTABLE:
        open_notable(ranking);
        break;
    case JR_CHOOSE_THREADS:
        for (uint32_t id = 1; id < catalogue->threads.count; id++)
            if (is_chosen_thread(catalogue, selection, id))
                add(ranking, jr_thread_execution(catalogue, selection, id));
        break;
    default:
        ranking->sink.leave = leave_any;
    }
    return !jr_failed(error);
}

static const struct jr_execution *
furthest_above_mean(const jr_executions *calls, uint64_t fewest_calls,
                    struct jr_call_totals (*totals_of)(const void *, uint32_t), const void *context)
{
    const struct jr_execution *found = NULL;
    uint64_t most = 0;
    for (const struct jr_execution *call = calls->items; call < JR_END(*calls); call++) {
        const struct jr_call_totals totals = totals_of(context, call->name);
        if (totals.count >= fewest_calls &&
            call->duration > totals.total_ns / totals.count + most) {
            most = call->duration - totals.total_ns / totals.count;
            found = call;
        }
    }
    return found;
}

const struct jr_execution *jr_ranking_outlier(struct jr_ranking *ranking,
                                              struct jr_call_totals (*totals_of)(const void *,
                                                                                 uint32_t method),
                                              const void *context)
{
    const jr_executions *slowest = &ranking->slowest;
    jr_top_finish(&ranking->top, ranking->slowest.items, &ranking->slowest.count);
    if (slowest->count == 0 || ranking->tier != TIER_PLAIN_CALL)
        return slowest->count > 0 ? slowest->items : NULL;
    const struct jr_execution *found =
        furthest_above_mean(slowest, CALLS_OF_A_REQUEST, totals_of, context);
    return found != NULL ? found : furthest_above_mean(slowest, 2, totals_of, context);
}

/* A call that is most of a listed one would have the same explanation. */
static bool repeats_a_caller(const struct jr_execution *call, const struct jr_execution *listed,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (listed[i].thread == call->thread && listed[i].start <= call->start &&
            jr_execution_end(call) <= jr_execution_end(&listed[i]) &&
            call->duration > listed[i].duration / 2)
            return true;
    return false;
}

void jr_ranking_finish(struct jr_ranking *ranking)
{
    jr_executions *slowest = &ranking->slowest;
    jr_top_finish(&ranking->top, slowest->items, &slowest->count);
    if (ranking->sample.count > 0)
        qsort_r(ranking->sample.items, ranking->sample.count, sizeof(struct jr_execution),
                slowest_first, NULL);
    if (ranking->options.choice != JR_CHOOSE_NOTABLE || ranking->tier != TIER_PLAIN_CALL)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < slowest->count && kept < ranking->options.wanted; i++)
        if (!repeats_a_caller(&slowest->items[i], slowest->items, kept))
            slowest->items[kept++] = slowest->items[i];
    slowest->count = kept;
}

size_t jr_ranking_next_outer(const struct jr_ranking *ranking, size_t rank)
{
    while (rank < ranking->slowest.count && ranking->slowest.items[rank].is_nested)
        rank++;
    return rank < ranking->slowest.count ? rank + 1 : 0;
}

void jr_ranking_free(struct jr_ranking *ranking)
{
    drop_all(&ranking->slowest);
    free(ranking->slowest.items);
    free(ranking->sample.items);
    free(ranking->methods);
    free(ranking->probes);
    free(ranking->routes.items);
    jr_map_free(&ranking->route_matches);
    jr_map_free(&ranking->nested);
}
