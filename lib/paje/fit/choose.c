/* The first replay: which threads and locks matter, and which calls are too long for a phase. */
#include "paje/fit/fit.h"

#include "base/heap.h"
#include "timeline/pools.h"

#include <stdlib.h>

enum {
    /* A phase takes at most this part of the window, or of the samples. */
    PHASE_PART = 4,
    /* A wait outside any call or request may be a wait for work, so it weighs only this part. */
    DOUBTFUL_WAIT_PART = 1000,
    /* A thread must weigh this part of the heaviest, and a lock be awaited for this of the window.
     */
    THREAD_PART = 40,
    LOCK_PART = 20,
    /* Samples give a thread a row of phases if they stand for this part of the window. */
    SAMPLED_PART = 50,
    MOST_OF_POOL = 10,
    MOST_LOCKS = 2,
    MOST_POOL_CURVES = 2,
    /* A pool gets a curve if so many of its threads have no row. */
    HIDDEN_IN_POOL = 8,
    /* Of the JVMs with the first rows, so many get rows for the heap and the collector. */
    MOST_HEAPS = 2
};

struct survey {
    struct jr_sink sink;
    struct jr_fit *fit;
    uint64_t *weights, *sampled_ns; /* by thread */
    uint64_t *lock_ns;              /* by lock */
    bool *collects;                 /* by JVM */
    JR_ARRAY(struct jr_pool_member) members;
};

static void leave_long_call(struct jr_sink *sink, struct jr_live_thread *thread,
                            struct jr_frame *frame, uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_fit *fit = ((struct survey *)sink)->fit;
    if (time - frame->start >= sink->shortest_call &&
        !jr_map_set(&fit->long_calls, jr_fit_call_key(thread, frame), true))
        jr_fail_memory(fit->error);
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct survey *survey = (struct survey *)sink;
    survey->fit->threads[thread->id].has_calls |= thread->calls > 0;
    if (!thread->begins_again &&
        !JR_PUSH(survey->members, (struct jr_pool_member){.thread = thread->id}))
        jr_fail_memory(survey->fit->error);
}

static void weigh_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct survey *survey = (struct survey *)sink;
    const uint64_t length = time - thread->activity_since;
    const bool is_doubtful =
        thread->depth == 0 && thread->request == 0 &&
        (thread->activity == JR_ACTIVITY_SOCKET || thread->activity == JR_ACTIVITY_WAIT ||
         thread->activity == JR_ACTIVITY_SLEEP || thread->activity == JR_ACTIVITY_OTHER);
    if (thread->activity != JR_ACTIVITY_IDLE && thread->activity != JR_ACTIVITY_GC)
        survey->weights[thread->id] += is_doubtful ? length / DOUBTFUL_WAIT_PART : length;
    if (jr_in_lock_wait(thread))
        survey->lock_ns[thread->lock] += length;
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct survey *survey = (struct survey *)sink;
    struct jr_fit *fit = survey->fit;
    fit->threads[event->thread].has_requests |= event->kind == JR_EVENT_WORK;
    if (event->kind == JR_EVENT_SAMPLE &&
        (survey->sampled_ns[event->thread] += event->sample.cpu_ns) >
            (fit->selection->to - fit->selection->from) / SAMPLED_PART)
        fit->threads[event->thread].has_samples = true;
    survey->collects[fit->catalogue->threads.items[event->thread].jvm] |=
        event->kind == JR_EVENT_GC;
}

/* A sample's phase is its outermost method, outside the JDK, that is small enough to be one. */
static bool find_sample_phases(struct jr_fit *fit)
{
    const struct jr_stack_node *nodes = fit->samples.nodes.items;
    const struct jr_catalogue *catalogue = fit->catalogue;
    uint64_t *totals = jr_stack_tree_totals(&fit->samples);
    bool *in_jdk = calloc(catalogue->methods.count, sizeof *in_jdk);
    bool *is_final = calloc(fit->samples.nodes.count, sizeof *is_final);
    fit->sample_phases = calloc(fit->samples.nodes.count, sizeof *fit->sample_phases);
    const bool fits =
        totals != NULL && in_jdk != NULL && is_final != NULL && fit->sample_phases != NULL;
    for (size_t id = 1; fits && id < catalogue->stack_frames.count; id++)
        in_jdk[catalogue->stack_frames.items[id].method] |=
            catalogue->stack_frames.items[id].in_jdk != 0;
    for (size_t node = 1; fits && node < fit->samples.nodes.count; node++) {
        const uint32_t parent = nodes[node].parent;
        const bool is_own = !is_final[parent] && nodes[node].key != 0 && !in_jdk[nodes[node].key];
        fit->sample_phases[node] = is_own ? nodes[node].key : fit->sample_phases[parent];
        /* A method that is all of its caller's time tells more than that caller does. */
        is_final[node] = is_final[parent] || (is_own && totals[node] <= totals[0] / PHASE_PART &&
                                              totals[node] < totals[parent] - totals[parent] / 10 &&
                                              parent != 0 && fit->sample_phases[parent] != 0);
    }
    free(totals);
    free(in_jdk);
    free(is_final);
    return fits;
}

static uint8_t add_row(struct jr_fit *fit, enum jr_row_type type, uint32_t jvm, uint32_t id)
{
    const uint64_t from = fit->selection->from;
    struct jr_fit_row *row = &fit->rows[fit->row_count++];
    *row = (struct jr_fit_row){type, jvm, id, .strip = {fit->resolution, from, .time = from}};
    if ((type == JR_ROW_HEAP || type == JR_ROW_VARIABLE) &&
        (row->levels = calloc(JR_FIT_COLUMNS, sizeof *row->levels)) == NULL)
        jr_fail_memory(fit->error);
    return (uint8_t)fit->row_count;
}

static bool has_phases(const struct jr_fit_thread *thread)
{
    return thread->has_requests || thread->has_calls || thread->has_samples;
}

static size_t pool_end(const struct survey *survey, size_t first)
{
    size_t end = first;
    while (end < survey->members.count &&
           survey->members.items[end].pool == survey->members.items[first].pool)
        end++;
    return end;
}

/*
 * A large pool offers its heaviest thread, and others at even steps down from it. The Nth of a pool
 * counts for an Nth of its weight, so that no pool crowds the others out.
 */
static bool rank_threads(const struct survey *survey, jr_heap *ranking)
{
    const struct jr_pool_member *members = survey->members.items;
    jr_heap pool = {0};
    bool fits = true;
    for (size_t first = 0, end = 0; fits && first < survey->members.count; first = end) {
        end = pool_end(survey, first);
        for (size_t i = first; fits && i < end; i++)
            fits = jr_heap_push(&pool, UINT64_MAX - survey->weights[members[i].thread],
                                members[i].thread);
        const size_t stride = (end - first - 1) / MOST_OF_POOL + 1;
        for (size_t place = 0; fits && pool.count > 0; place++) {
            const uint64_t thread = jr_heap_pop(&pool).value;
            if (place % stride == 0)
                fits = jr_heap_push(
                    ranking, UINT64_MAX - survey->weights[thread] / (place / stride + 1), thread);
        }
    }
    free(pool.items);
    return fits;
}

/* This marks each chosen thread by a `states` of 1, and leaves room for all the other rows. */
static bool choose_threads(const struct survey *survey, bool *shows_jvm)
{
    struct jr_fit *fit = survey->fit;
    jr_heap ranking = {0};
    const bool fits = rank_threads(survey, &ranking);
    const uint64_t heaviest = ranking.count > 0 ? UINT64_MAX - ranking.items[0].key : 0;
    size_t room = JR_FIT_ROWS - JR_FIT_LEGEND - MOST_LOCKS - MOST_POOL_CURVES;
    for (size_t jvms = 0; fits && ranking.count > 0;) {
        const uint64_t id = jr_heap_pop(&ranking).value;
        struct jr_fit_thread *thread = &fit->threads[id];
        const uint32_t jvm = fit->catalogue->threads.items[id].jvm;
        const size_t jvm_rows = shows_jvm[jvm]
                                    ? 0
                                    : (survey->collects[jvm] && jvms < MOST_HEAPS ? 2U : 0U) +
                                          !jr_jvm_is_complete(&fit->catalogue->jvms.items[jvm]);
        const size_t rows = 1U + has_phases(thread) + jvm_rows;
        if (rows > room || survey->weights[id] < heaviest / THREAD_PART)
            continue;
        if (!shows_jvm[jvm] && jvms++ >= MOST_HEAPS)
            survey->collects[jvm] = false;
        room -= rows;
        shows_jvm[jvm] = true;
        thread->states = 1;
        fit->counts->owners.drawn++;
    }
    free(ranking.items);
    return fits;
}

static void add_pool_rows(const struct survey *survey, size_t first, size_t end, size_t *curves)
{
    struct jr_fit *fit = survey->fit;
    const struct jr_pool_member *members = survey->members.items;
    const uint32_t jvm = fit->catalogue->threads.items[members[first].thread].jvm;
    size_t shown = 0;
    for (size_t i = first; i < end; i++)
        shown += fit->threads[members[i].thread].states;
    const bool has_curve =
        shown > 0 && end - first - shown >= HIDDEN_IN_POOL && (*curves)++ < MOST_POOL_CURVES;
    const uint8_t curve = has_curve ? add_row(fit, JR_ROW_VARIABLE, jvm, members[first].thread) : 0;
    for (size_t i = first; i < end; i++) {
        struct jr_fit_thread *thread = &fit->threads[members[i].thread];
        thread->pool_curve = curve;
        if (thread->states != 0)
            thread->states = add_row(fit, JR_ROW_THREAD, jvm, members[i].thread);
        if (thread->states != 0 && has_phases(thread))
            thread->phases = add_row(fit, thread->has_requests ? JR_ROW_REQUESTS : JR_ROW_STACK,
                                     jvm, members[i].thread);
    }
}

static void add_lock_rows(const struct survey *survey, const bool *shows_jvm)
{
    struct jr_fit *fit = survey->fit;
    const struct jr_lock *locks = fit->catalogue->locks.items;
    for (size_t count = 0; count < MOST_LOCKS; count++) {
        uint32_t worst = 0;
        for (uint32_t id = 1; id < fit->catalogue->locks.count; id++)
            if (shows_jvm[locks[id].jvm] && survey->lock_ns[id] > survey->lock_ns[worst])
                worst = id;
        if (survey->lock_ns[worst] <= (fit->selection->to - fit->selection->from) / LOCK_PART)
            return;
        survey->lock_ns[worst] = 0;
        add_row(fit, JR_ROW_MONITOR, locks[worst].jvm, worst);
    }
}

static bool add_rows(const struct survey *survey)
{
    struct jr_fit *fit = survey->fit;
    bool *shows_jvm = calloc(fit->catalogue->jvms.count, sizeof *shows_jvm);
    const bool fits = shows_jvm != NULL && choose_threads(survey, shows_jvm);
    for (uint32_t jvm = 1; fits && jvm < fit->catalogue->jvms.count; jvm++) {
        if (shows_jvm[jvm] && !jr_jvm_is_complete(&fit->catalogue->jvms.items[jvm]))
            add_row(fit, JR_ROW_NOTICE, jvm, 0);
        if (shows_jvm[jvm] && survey->collects[jvm]) {
            add_row(fit, JR_ROW_HEAP, jvm, 0);
            add_row(fit, JR_ROW_GC, jvm, 0);
        }
    }
    size_t curves = 0;
    for (size_t first = 0, end = 0; fits && first < survey->members.count; first = end) {
        end = pool_end(survey, first);
        add_pool_rows(survey, first, end, &curves);
    }
    if (fits)
        add_lock_rows(survey, shows_jvm);
    free(shows_jvm);
    return fits;
}

bool jr_fit_choose_rows(struct jr_fit *fit)
{
    const struct jr_catalogue *catalogue = fit->catalogue;
    struct survey survey = {
        {.shortest_call = (fit->selection->to - fit->selection->from) / PHASE_PART + 1,
         .thread_end = end_thread,
         .leave = leave_long_call,
         .activity_end = weigh_stretch,
         .event = take_event},
        fit,
        calloc(catalogue->threads.count, sizeof *survey.weights),
        calloc(catalogue->threads.count, sizeof *survey.sampled_ns),
        calloc(catalogue->locks.count, sizeof *survey.lock_ns),
        .collects = calloc(catalogue->jvms.count, sizeof *survey.collects)};
    struct jr_sink *const sinks[] = {&survey.sink, &fit->samples.sink};
    if (survey.weights == NULL || survey.sampled_ns == NULL || survey.lock_ns == NULL ||
        survey.collects == NULL) {
        jr_fail_memory(fit->error);
    } else if (jr_stack_tree_open(&fit->samples, JR_STACKS_OF_SAMPLES) &&
               jr_replay_all(fit->trace, fit->selection, sinks, JR_COUNT(sinks), fit->error)) {
        jr_pools_sort(survey.members.items, survey.members.count, catalogue);
        fit->counts->owners.of = survey.members.count;
        if (!find_sample_phases(fit) || !add_rows(&survey))
            jr_fail_memory(fit->error);
    }
    free(survey.weights);
    free(survey.sampled_ns);
    free(survey.lock_ns);
    free(survey.collects);
    free(survey.members.items);
    return !jr_failed(fit->error);
}
