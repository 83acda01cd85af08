#include "path/history.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* They take some 20 MB. */
    MOST_IN_WHOLE_HISTORY = 300000
};

/* The state of a live thread. */
struct watched_thread {
    uint64_t last_wait_end;
    uint64_t blocked_until; /* in a lock wait: what follows is only the wait for a CPU */
    uint32_t blocker;
    /* Its longest time with no call or wait, since it last sent or received a message. */
    uint64_t quiet_since;
    struct jr_past_wait quietest;
};

static int compare_intervals(const void *left, const void *right)
{
    const struct jr_interval *a = left;
    const struct jr_interval *b = right;
    if (a->thread != b->thread)
        return jr_compare(a->thread, b->thread);
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    return a->end != b->end ? jr_compare(b->end, a->end) : jr_compare(a->other, b->other);
}

static size_t count_before(const void *items, size_t count, size_t size, uint32_t thread,
                           uint64_t time)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        const struct jr_interval *at = (const void *)((const char *)items + middle * size);
        if (at->thread < thread || (at->thread == thread && at->start < time))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define COUNT_BEFORE(list, thread, time) \
    count_before((list).items, (list).count, sizeof *(list).items, thread, time)

#define SORT(list)                                                                                 \
    ((list).count > 0 ? qsort((list).items, (list).count, sizeof *(list).items, compare_intervals) \
                      : (void)0)

static bool overlaps_a_subject(const struct jr_history_reader *reader, uint64_t start, uint64_t end)
{
    if (reader->periods.count == 0)
        return false;
    const size_t before = COUNT_BEFORE(reader->periods, 0, end + 1);
    return before > 0 && reader->periods.items[before - 1].end >= start;
}

static bool keeps(struct jr_history_reader *reader, uint64_t start, uint64_t end)
{
    struct jr_history *history = reader->history;
    if (history->is_whole && history->waits.count + history->arrows.count + history->tasks.count +
                                     history->skips.count >=
                                 MOST_IN_WHOLE_HISTORY)
        jr_history_free(history);
    return history->is_whole || overlaps_a_subject(reader, start, end);
}

static uint32_t naming_method(const struct jr_history_reader *reader,
                              const struct jr_live_thread *thread, uint32_t depth)
{
    while (depth > 0 && !reader->naming->methods[thread->frames[depth - 1].method])
        depth--;
    return depth == 0 ? 0 : thread->frames[depth - 1].method;
}

static void keep_wait(struct jr_history_reader *reader, const struct jr_live_thread *thread,
                      struct jr_past_wait wait)
{
    struct watched_thread *watched = jr_thread_state_of(&reader->sink, thread);
    if (wait.at.end <= wait.at.start || wait.at.start < watched->last_wait_end)
        return;
    watched->last_wait_end = wait.at.end;
    if (!keeps(reader, wait.at.start, wait.at.end))
        return;
    wait.at.thread = thread->id;
    if (wait.deed.activity != JR_ACTIVITY_RUNNING)
        wait.deed.site = jr_selected_site(reader->catalogue, reader->naming, wait.deed.frame,
                                          naming_method(reader, thread, thread->depth));
    if (!JR_PUSH(reader->history->waits, wait))
        jr_fail_memory(reader->error);
}

/* A trace without activities shows the wait for a message only as a time with no calls. */
static void end_quiet(const struct jr_history_reader *reader, const struct jr_live_thread *thread,
                      uint32_t depth, uint64_t time)
{
    struct watched_thread *watched = jr_thread_state_of(&reader->sink, thread);
    if (thread->state == JR_RUNNING && !thread->has_cpu &&
        time - watched->quiet_since > watched->quietest.at.end - watched->quietest.at.start)
        watched->quietest =
            (struct jr_past_wait){.at = {watched->quiet_since, time},
                                  .deed.site.method = naming_method(reader, thread, depth)};
    watched->quiet_since = time;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    end_quiet((struct jr_history_reader *)sink, thread, thread->depth - 1, frame->start);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)frame, (void)how;
    end_quiet((struct jr_history_reader *)sink, thread, thread->depth, time);
}

static void thread_begin(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    ((struct watched_thread *)jr_thread_state_of(sink, thread))->quiet_since = time;
}

static void activity_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->activity != JR_ACTIVITY_READY && thread->activity != JR_ACTIVITY_CPU)
        ((struct watched_thread *)jr_thread_state_of(sink, thread))->blocked_until = time;
}

static void share_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    const struct watched_thread *watched = jr_thread_state_of(sink, thread);
    keep_wait((struct jr_history_reader *)sink, thread,
              (struct jr_past_wait){
                  {thread->share_since, JR_MIN(time, watched->blocked_until), 0, thread->holder},
                  {JR_ACTIVITY_LOCK, thread->lock, .frame = thread->wait_frame}});
}

static void state_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_history_reader *reader = (struct jr_history_reader *)sink;
    const struct watched_thread *watched = jr_thread_state_of(&reader->sink, thread);
    end_quiet(reader, thread, thread->depth, time);
    if (thread->state != JR_RUNNING && !jr_in_lock_wait(thread))
        keep_wait(reader, thread,
                  (struct jr_past_wait){.at = {thread->state_since, time},
                                        .deed = {thread->wait, thread->lock,
                                                 thread->state == JR_PARKED ? watched->blocker : 0,
                                                 thread->wait_frame}});
}

static void take_io(struct jr_history_reader *reader, const struct jr_live_thread *thread,
                    const struct jr_event *event)
{
    const bool is_idle = event->io.operation == JR_IO_ACCEPT || event->io.operation == JR_IO_POLL;
    if (is_idle || (event->io.kind == JR_IO_SOCKET && event->io.operation == JR_IO_READ))
        keep_wait(
            reader, thread,
            (struct jr_past_wait){.at = {event->time, jr_event_end(event)},
                                  .deed = {is_idle ? JR_ACTIVITY_IDLE : JR_ACTIVITY_SOCKET, 0,
                                           (uint32_t)event->io.target, (uint32_t)event->io.frame}});
}

static void take_message(struct jr_history_reader *reader, const struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    struct watched_thread *watched = jr_thread_state_of(&reader->sink, thread);
    end_quiet(reader, thread, thread->depth, event->time);
    if (event->kind == JR_EVENT_RECEIVE)
        keep_wait(reader, thread, watched->quietest);
    watched->quietest = (struct jr_past_wait){0};
}

static void take_arrow(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_past_arrow arrow = {
        {event->time, jr_event_end(event), (uint32_t)event->arrow.to, (uint32_t)event->arrow.from},
        (enum jr_arrow_kind)event->arrow.kind};
    if (arrow.kind != JR_ARROW_HAND_OFF && arrow.kind != JR_ARROW_TASK &&
        keeps(reader, event->time, event->time) && !JR_PUSH(reader->history->arrows, arrow))
        jr_fail_memory(reader->error);
}

static void take_task(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_past_task task = {
        {event->time, jr_event_end(event), event->thread, (uint32_t)event->task.from},
        event->time - JR_MIN(event->task.queue_ns, event->time),
        .executor = (uint32_t)event->task.executor};
    if (keeps(reader, task.at.start, task.at.end) && !JR_PUSH(reader->history->tasks, task))
        jr_fail_memory(reader->error);
}

static void take_skip(struct jr_history_reader *reader, struct jr_past_skip skip)
{
    if (keeps(reader, skip.time, skip.time) && !JR_PUSH(reader->history->skips, skip))
        jr_fail_memory(reader->error);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_history_reader *reader = (struct jr_history_reader *)sink;
    if (event->kind == JR_EVENT_ARROW)
        take_arrow(reader, event);
    if (event->kind == JR_EVENT_SKIPPED_STACKS)
        take_skip(reader, (struct jr_past_skip){event->time, event->skipped_stacks.count,
                                                event->skipped_stacks.inferred});
    if (thread == NULL)
        return;
    if (event->kind == JR_EVENT_PARK)
        ((struct watched_thread *)jr_thread_state_of(sink, thread))->blocker =
            (uint32_t)event->park.blocker;
    else if (event->kind == JR_EVENT_TASK)
        take_task(reader, event);
    else if (event->kind == JR_EVENT_IO)
        take_io(reader, thread, event);
    else if (event->kind == JR_EVENT_SEND || event->kind == JR_EVENT_RECEIVE)
        take_message(reader, thread, event);
}

static bool join_periods(struct jr_history_reader *reader, const struct jr_subject *subjects,
                         size_t count)
{
    if (!JR_EXTEND(reader->periods, count))
        return jr_fail_memory(reader->error);
    struct jr_interval *periods = reader->periods.items;
    for (size_t i = 0; i < count; i++)
        periods[i] = (struct jr_interval){.start = subjects[i].start,
                                          .end = subjects[i].start + subjects[i].duration};
    SORT(reader->periods);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && periods[i].start <= periods[kept - 1].end)
            periods[kept - 1].end = JR_MAX(periods[kept - 1].end, periods[i].end);
        else
            periods[kept++] = periods[i];
    }
    reader->periods.count = kept;
    return true;
}

static const struct jr_past_task *task_around(const struct jr_past_task *task, uint32_t thread,
                                              uint64_t time)
{
    if (task->at.thread != thread)
        return NULL;
    while (task->at.end < time && task->outer != 0)
        task -= task->outer;
    return task->at.end >= time ? task : NULL;
}

static void nest_tasks(struct jr_history *history)
{
    for (size_t i = 1; i < history->tasks.count; i++) {
        struct jr_past_task *task = &history->tasks.items[i];
        const struct jr_past_task *outer =
            task_around(task - 1, task->at.thread, task->at.start + 1);
        task->outer = outer != NULL ? (uint32_t)(task - outer) : 0;
    }
}

struct jr_history_reader jr_history_reader(struct jr_history *history,
                                           const struct jr_catalogue *catalogue,
                                           const struct jr_selection *replayed,
                                           const struct jr_selection *naming,
                                           struct jr_error *error)
{
    const bool may_have_messages = catalogue->probes.count > 1;
    history->is_whole = jr_selects_every_call(replayed) && replayed->from == catalogue->start &&
                        replayed->to == catalogue->end;
    return (struct jr_history_reader){{.thread_state_size = sizeof(struct watched_thread),
                                       .thread_begin = thread_begin,

                                       .enter = may_have_messages ? enter : NULL,
                                       .leave = may_have_messages ? leave : NULL,
                                       .state_end = state_end,
                                       .share_end = share_end,
                                       .activity_end = activity_end,
                                       .event = take_event},
                                      history,
                                      catalogue,
                                      naming,
                                      error,
                                      {0}};
}

static bool copy_overlapping(struct jr_history_reader *reader, const struct jr_history *whole)
{
    struct jr_history *history = reader->history;
    bool has_room = true;
    for (size_t i = 0; i < whole->waits.count; i++) {
        const struct jr_past_wait *wait = &whole->waits.items[i];
        if (overlaps_a_subject(reader, wait->at.start, wait->at.end))
            has_room &= JR_PUSH(history->waits, *wait);
    }
    for (size_t i = 0; i < whole->arrows.count; i++) {
        const struct jr_past_arrow *arrow = &whole->arrows.items[i];
        if (overlaps_a_subject(reader, arrow->at.start, arrow->at.start))
            has_room &= JR_PUSH(history->arrows, *arrow);
    }
    for (size_t i = 0; i < whole->tasks.count; i++) {
        const struct jr_past_task *task = &whole->tasks.items[i];
        if (overlaps_a_subject(reader, task->at.start, task->at.end))
            has_room &= JR_PUSH(history->tasks, *task);
    }
    for (size_t i = 0; i < whole->skips.count; i++)
        take_skip(reader, whole->skips.items[i]);
    return has_room || jr_fail_memory(reader->error);
}

bool jr_history_read(struct jr_history *history, const struct jr_history *earlier,
                     struct jr_trace *trace, struct jr_selection *window,
                     const struct jr_selection *naming, const struct jr_subject *subjects,
                     size_t count, struct jr_error *error)
{
    struct jr_history_reader reader =
        jr_history_reader(history, jr_trace_catalogue(trace), window, naming, error);
    history->is_whole = false;
    if (join_periods(&reader, subjects, count) &&
        (earlier != NULL && earlier->is_whole ? copy_overlapping(&reader, earlier)
                                              : jr_replay(trace, window, &reader.sink, error))) {
        SORT(history->waits);
        SORT(history->arrows);
        SORT(history->tasks);
        nest_tasks(history);
    }
    free(reader.periods.items);
    return !jr_failed(error);
}

void jr_history_free(struct jr_history *history)
{
    free(history->waits.items);
    free(history->arrows.items);
    free(history->tasks.items);
    free(history->skips.items);
    memset(history, 0, sizeof *history);
}

const struct jr_past_wait *jr_history_wait(const struct jr_history *history, uint32_t thread,
                                           uint64_t time)
{
    const size_t before = COUNT_BEFORE(history->waits, thread, time);
    return before > 0 && history->waits.items[before - 1].at.thread == thread
               ? &history->waits.items[before - 1]
               : NULL;
}

static const struct jr_past_arrow *arrow_at(const struct jr_history *history, size_t place,
                                            uint32_t thread)
{
    return place < history->arrows.count && history->arrows.items[place].at.thread == thread
               ? &history->arrows.items[place]
               : NULL;
}

const struct jr_past_arrow *jr_history_arrow(const struct jr_history *history, uint32_t thread,
                                             uint64_t time)
{
    return arrow_at(history, COUNT_BEFORE(history->arrows, thread, time), thread);
}

const struct jr_past_arrow *jr_history_next_arrow(const struct jr_history *history,
                                                  const struct jr_past_arrow *arrow)
{
    return arrow_at(history, (size_t)(arrow - history->arrows.items) + 1, arrow->at.thread);
}

const struct jr_past_task *jr_history_task(const struct jr_history *history, uint32_t thread,
                                           uint64_t time)
{
    const size_t before = COUNT_BEFORE(history->tasks, thread, time + 1);
    return before > 0 ? task_around(&history->tasks.items[before - 1], thread, time) : NULL;
}
