/* The second replay: what each of the chosen rows shows. */
#include "paje/fit/fit.h"

#include "timeline/caption.h"

enum {
    /* An arrow is drawn only to the end of a wait that is so many columns long. */
    ARROW_COLUMNS = 3,
    /* A thread that shares its CPU takes longer than a sample's CPU time: up to so many times. */
    SAMPLE_REACH = 16
};

struct filler {
    struct jr_sink sink;
    struct jr_fit *fit;
};

static struct jr_fit *fit_of(struct jr_sink *sink)
{
    return ((struct filler *)sink)->fit;
}

static void add_state(struct jr_fit *fit, size_t row, uint64_t start, uint64_t end, uint32_t value)
{
    if (row != 0 && !jr_strip_add(&fit->rows[row - 1].strip, start, end, value))
        jr_fail_memory(fit->error);
}

/* The number of the row of a lock or, with an id of zero, of a JVM. */
static size_t find_row(const struct jr_fit *fit, enum jr_row_type type, uint32_t jvm, uint32_t id)
{
    for (size_t i = 0; i < fit->row_count; i++)
        if (fit->rows[i].type == type && fit->rows[i].jvm == jvm && fit->rows[i].id == id)
            return i + 1;
    return 0;
}

/* A call's mark says whether it is too long for a phase. Each call that such a one makes is one. */
static bool is_in_long_call(struct jr_sink *sink, const struct jr_live_thread *thread,
                            const struct jr_frame *frame)
{
    return thread->depth == 1 ? !fit_of(sink)->threads[thread->id].has_requests
                              : *jr_call_mark(sink, frame - 1) != 0;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_fit *fit = fit_of(sink);
    *jr_call_mark(sink, frame) = 0;
    if (!is_in_long_call(sink, thread, frame))
        return;
    *jr_call_mark(sink, frame) = jr_map_get(&fit->long_calls, jr_fit_call_key(thread, frame));
    if (thread->depth > 1)
        add_state(fit, fit->threads[thread->id].phases, frame[-1].start, frame->start,
                  frame[-1].method);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_fit *fit = fit_of(sink);
    if (is_in_long_call(sink, thread, frame))
        add_state(fit, fit->threads[thread->id].phases, frame->start, time, frame->method);
}

static void end_work(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_fit *fit = fit_of(sink);
    add_state(fit, fit->threads[thread->id].phases, thread->request_since, time, thread->route);
}

static size_t column_at(const struct jr_fit *fit, uint64_t time)
{
    return (time - fit->selection->from) / fit->resolution;
}

static void add_to_curve(const struct jr_fit *fit, uint64_t *levels, uint64_t start, uint64_t end)
{
    while (start < end) {
        const size_t column = column_at(fit, start);
        const uint64_t next = JR_MIN(end, fit->selection->from + (column + 1) * fit->resolution);
        levels[column] += next - start;
        start = next;
    }
}

static void end_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_fit *fit = fit_of(sink);
    const struct jr_fit_thread *rows = &fit->threads[thread->id];
    add_state(fit, rows->states, thread->activity_since, time,
              jr_activity_caption(thread->activity) != NULL
                  ? (uint32_t)JR_FIT_ACTIVITY + thread->activity
                  : thread->state + 1U);
    if (rows->pool_curve != 0 && thread->activity != JR_ACTIVITY_IDLE)
        add_to_curve(fit, fit->rows[rows->pool_curve - 1].levels, thread->activity_since, time);
}

static size_t lock_row(const struct jr_fit *fit, const struct jr_live_thread *thread)
{
    return jr_in_lock_wait(thread)
               ? find_row(fit, JR_ROW_MONITOR, fit->catalogue->locks.items[thread->lock].jvm,
                          thread->lock)
               : 0;
}

static void begin_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_fit *fit = fit_of(sink);
    const size_t row = lock_row(fit, thread);
    if (row != 0 && fit->rows[row - 1].waiters++ == 0)
        fit->rows[row - 1].since = time;
}

static void end_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_fit *fit = fit_of(sink);
    const size_t row = lock_row(fit, thread);
    if (row != 0 && --fit->rows[row - 1].waiters == 0)
        add_state(fit, row, fit->rows[row - 1].since, time, 1);
}

/* Each of JR_FIT_ARROWS parts of the window keeps the arrow that ends its longest wait. */
static void end_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait)
{
    static const enum jr_arrow_kind kinds[] = {
        [JR_ENDED_BY_RELEASE] = JR_ARROW_HAND_OFF, [JR_ENDED_BY_NOTIFY] = JR_ARROW_NOTIFY,
        [JR_ENDED_BY_UNPARK] = JR_ARROW_UNPARK,    [JR_ENDED_BY_JOIN] = JR_ARROW_JOIN,
        [JR_ENDED_BY_WRITE] = JR_ARROW_SOCKET,     [JR_ENDED_BY_MESSAGE] = JR_ARROW_MESSAGE,
        [JR_ENDED_BY_TASK] = JR_ARROW_TASK,
    };
    struct jr_fit *fit = fit_of(sink);
    const uint64_t length = wait->end - wait->start;
    if (fit->threads[thread->id].states == 0 || fit->threads[wait->waker].states == 0 ||
        wait->activity == JR_ACTIVITY_IDLE || wait->ends_later || wait->ending >= JR_COUNT(kinds) ||
        length < ARROW_COLUMNS * fit->resolution)
        return;
    struct jr_fit_arrow *arrow =
        &fit->arrows[column_at(fit, wait->end) * JR_FIT_ARROWS / JR_FIT_COLUMNS];
    if (length > arrow->weight)
        *arrow = (struct jr_fit_arrow){JR_MAX(wait->woken_at, fit->selection->from),
                                       wait->end,
                                       length,
                                       wait->waker,
                                       thread->id,
                                       kinds[wait->ending]};
}

/* A thread with no traced calls takes its phases from its samples. */
static void add_sample(struct jr_fit *fit, const struct jr_live_thread *live,
                       const struct jr_event *event)
{
    const struct jr_fit_thread *thread = &fit->threads[event->thread];
    if (thread->has_requests || thread->has_calls || thread->phases == 0)
        return;
    const uint32_t node =
        jr_stack_tree_find(&fit->samples, event->thread, (uint32_t)event->sample.frame);
    const uint64_t cpu_ns = JR_MIN(event->sample.cpu_ns, event->time);
    const uint64_t running_ns = event->time - live->state_since;
    add_state(fit, thread->phases,
              event->time - JR_MAX(cpu_ns, JR_MIN(running_ns, SAMPLE_REACH * cpu_ns)), event->time,
              fit->sample_phases[node]);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_fit *fit = fit_of(sink);
    const uint32_t jvm = fit->catalogue->threads.items[event->thread].jvm;
    fit->counts->arrows.of += event->kind == JR_EVENT_ARROW;
    fit->counts->points.of += jr_event_shape(event) == JR_SHAPE_INSTANT;
    if (event->kind == JR_EVENT_SAMPLE && thread != NULL) {
        add_sample(fit, thread, event);
    } else if (event->kind == JR_EVENT_GC) {
        add_state(fit, find_row(fit, JR_ROW_GC, jvm, 0), event->time, jr_event_end(event), 1);
    } else if (event->kind == JR_EVENT_HEAP && find_row(fit, JR_ROW_HEAP, jvm, 0) != 0) {
        uint64_t *level =
            &fit->rows[find_row(fit, JR_ROW_HEAP, jvm, 0) - 1].levels[column_at(fit, event->time)];
        *level = event->heap.used_bytes + 1;
    }
}

bool jr_fit_fill_rows(struct jr_fit *fit)
{
    struct filler filler = {{.marks_calls = true,
                             .enter = enter,
                             .leave = leave,
                             .state_begin = begin_state,
                             .state_end = end_state,
                             .activity_end = end_stretch,
                             .wait_end = end_wait,
                             .work_end = end_work,
                             .event = take_event},
                            fit};
    jr_replay(fit->trace, fit->selection, &filler.sink, fit->error);
    for (size_t i = 0; i < fit->row_count; i++) {
        if (fit->rows[i].type == JR_ROW_NOTICE)
            add_state(fit, i + 1, fit->selection->from, fit->selection->to, 1);
        if (!jr_strip_end_column(&fit->rows[i].strip))
            jr_fail_memory(fit->error);
    }
    return !jr_failed(fit->error);
}
