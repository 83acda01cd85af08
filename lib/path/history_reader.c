#include "path/history_reader.h"

#include "base/hash.h"
#include "path/history_waits.h"

#include <stdlib.h>

enum {
    MOST_UNANSWERED = 30000
};

static struct jr_action action_at(const struct jr_history_reader *reader, uint64_t frame,
                                  uint64_t method, uint64_t is_inferred)
{
    return (struct jr_action){.frame = (uint32_t)frame,
                              .site = jr_selected_site(reader->catalogue, reader->naming,
                                                       (uint32_t)frame, (uint32_t)method),
                              .is_inferred = is_inferred != 0};
}

static void take_io(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                    const struct jr_event *event)
{
    const bool is_poll = event->io.operation == JR_IO_POLL;
    const bool is_in_task = event->time < watched->task_end;
    watched->peer = (uint32_t)event->io.target;
    if (!is_poll && event->io.operation != JR_IO_ACCEPT)
        return;
    watched->turn_start = event->time;
    if (is_poll)
        watched->loop_end = is_in_task ? watched->task_end : UINT64_MAX;
    const uint64_t polling = is_poll && !is_in_task && !watched->has_parked_idle
                                 ? JR_POLLS_BETWEEN_TASKS
                                 : JR_POLLS_SOMETIMES;
    if (jr_map_get(&reader->history->pollers, event->thread) < polling)
        jr_history_check(reader, jr_map_set(&reader->history->pollers, event->thread, polling));
}

/* Jetty's threads take turns at selecting, and wait in the pool's queue in between. */
static void leave_loop(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                       uint32_t thread)
{
    watched->has_parked_idle = true;
    watched->loop_end = 0;
    if (jr_map_get(&reader->history->pollers, thread) == JR_POLLS_BETWEEN_TASKS)
        jr_map_slot(&reader->history->pollers, thread)->value = JR_POLLS_SOMETIMES;
}

static void take_task(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                      const struct jr_event *event)
{
    const uint64_t due = event->time - JR_MIN(event->task.queue_ns, event->time);
    const struct jr_past_task task = {
        {event->time, jr_event_end(event), event->thread, (uint32_t)event->task.from},
        due - JR_MIN(event->task.delay_ns, due),
        due,
        (uint32_t)event->task.executor,
        (uint32_t)event->task.task,
        action_at(reader, event->task.frame, event->task.method, event->task.inferred),
        .is_on_loop = event->time < watched->loop_end,
        .handles_socket = event->task.kind == JR_TASK_CHANNEL};
    watched->task_end = JR_MAX(watched->task_end, task.at.end);
    watched->turn_start = event->time;
    /* A stretch of small tasks has no one origin, so a path passes through it as through any work.
     */
    if (event->task.kind != JR_TASK_SUMMED)
        JR_HISTORY_KEEP(reader, tasks, task.at, task);
}

static void take_release(const struct jr_history_reader *reader, const struct jr_event *event)
{
    const size_t count = reader->history->tasks.count;
    struct jr_past_task *task = count > 0 ? &reader->history->tasks.items[count - 1] : NULL;
    if (task == NULL || task->at.thread != event->thread || task->at.start != event->time)
        return;
    task->asker = (uint32_t)event->release.asker;
    task->asked_at = task->submitted - JR_MIN(event->release.waited_ns, task->submitted);
    task->blocker = (uint32_t)event->release.blocker;
}

static uint64_t socket_key(const struct jr_history_reader *reader, const struct jr_event *event)
{
    return jr_digest(reader->catalogue->threads.items[event->thread].jvm,
                     event->socket_read.socket);
}

static void free_instants(struct jr_instants *instants)
{
    jr_map_free(&instants->times);
    jr_map_free(&instants->threads);
}

/* A closed socket's last write is never answered, so old writes have to be forgotten. */
static void take_write(struct jr_history_reader *reader, const struct jr_event *event)
{
    if (reader->asked.threads.count == MOST_UNANSWERED) {
        free_instants(&reader->asked_earlier);
        reader->asked_earlier = reader->asked;
        reader->asked = (struct jr_instants){0};
    }
    jr_instant_add(reader, &reader->asked, socket_key(reader, event), event->time, event->thread);
}

static void take_read(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                      const struct jr_event *event)
{
    struct jr_past_read read = {{event->time, event->time, .thread = event->thread},
                                event->time - JR_MIN(event->socket_read.waited_ns, event->time),
                                .peer = watched->peer,
                                .is_on_loop = event->time < watched->loop_end};
    read.at.other =
        jr_instant_take(&reader->sent, jr_digest(event->thread, event->time), &read.sent);
    const uint64_t socket = socket_key(reader, event);
    const uint32_t earlier_asker = jr_instant_take(&reader->asked_earlier, socket, &read.asked_at);
    const uint32_t asker = jr_instant_take(&reader->asked, socket, &read.asked_at);
    read.asker = asker != 0 ? asker : earlier_asker;
    const bool is_synchronous = read.asker == event->thread && read.asked_at > watched->turn_start;
    if (is_synchronous) {
        watched->asked_at = read.asked_at;
        watched->answered_at = event->time;
    } else if (read.at.other != 0 || read.asker != 0 || read.sent < event->time) {
        JR_HISTORY_KEEP(reader, reads, read.at, read);
    }
}

static void take_arrow(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_interval arrow = {event->time, jr_event_end(event), (uint32_t)event->arrow.to,
                                      (uint32_t)event->arrow.from};
    if (event->arrow.kind == JR_ARROW_START)
        JR_HISTORY_KEEP(reader, starts, arrow, arrow);
    else if (event->arrow.kind == JR_ARROW_SOCKET || event->arrow.kind == JR_ARROW_MESSAGE)
        jr_instant_add(reader, &reader->sent, jr_digest(arrow.thread, arrow.end), arrow.start,
                       arrow.other);
}

static void take_mount(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_interval mount = {event->time, jr_event_end(event), event->thread,
                                      (uint32_t)event->mount.carrier};
    JR_HISTORY_KEEP(reader, mounts, mount, mount);
}

static void end_work(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                     uint64_t time)
{
    watched->work.at.end = time;
    if (watched->work.request != 0 && watched->work.at.start < time)
        JR_HISTORY_KEEP(reader, work, watched->work.at, watched->work);
}

static void take_query(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                       const struct jr_event *event)
{
    const struct jr_past_query query = {{event->time, jr_event_end(event), .thread = event->thread},
                                        event->query.transaction};
    watched->query = jr_query_in_progress(event);
    JR_HISTORY_KEEP(reader, queries, query.at, query);
}

static void take_transaction(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_past_transaction transaction = {
        {event->time, jr_event_end(event), .thread = event->thread},
        event->transaction.id,
        event->transaction.request,
        (uint32_t)event->transaction.route,
        action_at(reader, event->transaction.frame, event->transaction.method,
                  event->transaction.inferred)};
    JR_HISTORY_KEEP(reader, transactions, transaction.at, transaction);
}

static void take_pause(struct jr_history_reader *reader, const struct jr_event *event)
{
    const uint32_t jvm = reader->catalogue->threads.items[event->thread].jvm;
    if (event->pause.kind == JR_PAUSE_STALL || event->pause.last_thread == 0)
        return;
    if (JR_EXTEND(reader->safepoints, jvm + 1U) || jr_fail_memory(reader->error))
        reader->safepoints.items[jvm] = (struct jr_past_stop){
            {event->time, event->time + JR_MIN(event->pause.reach_ns, event->pause.duration),
             .other = (uint32_t)event->pause.last_thread},
            (uint32_t)event->pause.frame};
}

/* Keeps the part of a thread's time at a safepoint in which the last thread had yet to stop. */
static void end_stop(struct jr_history_reader *reader, struct jr_watched_thread *watched,
                     uint32_t thread, uint64_t time)
{
    const uint32_t jvm = reader->catalogue->threads.items[thread].jvm;
    if (watched->stopped_since == 0 || jvm >= reader->safepoints.count)
        return;
    struct jr_past_stop stop = reader->safepoints.items[jvm];
    stop.at = (struct jr_interval){JR_MAX(stop.at.start, watched->stopped_since - 1),
                                   JR_MIN(stop.at.end, time), thread, stop.at.other};
    if (stop.at.start < stop.at.end && stop.at.other != thread)
        JR_HISTORY_KEEP(reader, stops, stop.at, stop);
}

static void take_cpu_use(struct jr_history_reader *reader, const struct jr_event *event)
{
    if (event->cpu_use.period_ns == 0)
        return;
    const float period = (float)event->cpu_use.period_ns;
    struct jr_past_cpu_use use = {{event->time, jr_event_end(event), .thread = event->thread},
                                  .throttled = (float)event->cpu_use.throttled_ns / period};
    for (size_t part = 0; part < JR_CPU_PARTS; part++)
        use.cpus[part] = (float)event->field[jr_cpu_part_field(part)] / period;
    use.cpus[JR_CPU_PARTS] = (float)event->cpu_use.others_ns / period;
    JR_HISTORY_KEEP(reader, cpu_uses, use.at, use);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_history_reader *reader = jr_history_reader_of(sink);
    if (event->kind == JR_EVENT_ARROW)
        take_arrow(reader, event);
    if (event->kind == JR_EVENT_TRANSACTION)
        take_transaction(reader, event);
    if (event->kind == JR_EVENT_PAUSE)
        take_pause(reader, event);
    if (event->kind == JR_EVENT_CPU_USE)
        take_cpu_use(reader, event);
    if (thread == NULL)
        return;
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
    switch (event->kind) {
    case JR_EVENT_ACTIVITY:
        if (thread->activity == JR_ACTIVITY_IDLE && thread->state == JR_PARKED)
            leave_loop(reader, watched, thread->id);
        end_stop(reader, watched, thread->id, event->time);
        watched->stopped_since = thread->activity == JR_ACTIVITY_SAFEPOINT ? event->time + 1 : 0;
        break;
    case JR_EVENT_IO:
        take_io(reader, watched, event);
        break;
    case JR_EVENT_SOCKET_WRITE:
        take_write(reader, event);
        break;
    case JR_EVENT_SOCKET_READ:
        take_read(reader, watched, event);
        break;
    case JR_EVENT_TASK:
        take_task(reader, watched, event);
        break;
    case JR_EVENT_RELEASE:
        take_release(reader, event);
        break;
    case JR_EVENT_MOUNT:
        take_mount(reader, event);
        break;
    case JR_EVENT_WORK:
        end_work(reader, watched, event->time);
        watched->work = (struct jr_past_work){
            {event->time, .thread = thread->id}, event->work.request, (uint32_t)event->work.route};
        break;
    case JR_EVENT_QUERY:
        take_query(reader, watched, event);
        break;
    case JR_EVENT_SEND:
    case JR_EVENT_RECEIVE:
        jr_history_take_message(sink, thread, event);
        break;
    default:
        break;
    }
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
    watched->quiet_since = watched->turn_start = time;
    if (jr_map_get(&jr_history_reader_of(sink)->history->pollers, thread->id) ==
        JR_POLLS_BETWEEN_TASKS)
        watched->loop_end = UINT64_MAX;
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
    end_work(jr_history_reader_of(sink), watched, time);
    end_stop(jr_history_reader_of(sink), watched, thread->id, time);
    free(watched->shares.items);
}

void jr_history_reader_open(struct jr_history_reader *reader, struct jr_history *history,
                            const struct jr_catalogue *catalogue,
                            const struct jr_selection *replayed, const struct jr_selection *naming,
                            struct jr_error *error)
{
    history->is_whole = jr_selects_every_call(replayed) && replayed->from == catalogue->start &&
                        replayed->to == catalogue->end;
    *reader = (struct jr_history_reader){{.thread_state_size = sizeof(struct jr_watched_thread),
                                          .thread_begin = begin_thread,
                                          .thread_end = end_thread,
                                          .event = take_event},
                                         history,
                                         catalogue,
                                         naming,
                                         .error = error};
    jr_history_watch_waits(reader);
}

void jr_history_reader_close(struct jr_history_reader *reader)
{
    free_instants(&reader->sent);
    free_instants(&reader->asked);
    free_instants(&reader->asked_earlier);
    jr_map_free(&reader->shared_wait_places);
    free(reader->shared_waits.items);
    free(reader->safepoints.items);
}

/* The window has a margin, as the waits and arrows at the periods' edges may lie partly outside. */
static void replay_periods(struct jr_history *history, const jr_intervals *periods,
                           bool reads_to_end, struct jr_trace *trace,
                           const struct jr_selection *naming, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const uint64_t start = periods->items[0].start;
    const uint64_t end = periods->items[periods->count - 1].end;
    const uint64_t margin = JR_MILLISECOND;
    const struct jr_filter filter = {
        .from = {true, false, JR_MAX(start - JR_MIN(start, margin), catalogue->start)},
        .to = {!reads_to_end, false, end + margin},
        .includes = naming->filter.includes,
        .excludes = naming->filter.excludes};
    struct jr_selection window = {0};
    if (jr_select(&window, &filter, catalogue, error)) {
        struct jr_history_reader reader;
        jr_history_reader_open(&reader, history, catalogue, &window, naming, error);
        history->is_whole = false;
        reader.periods = periods;
        jr_replay(trace, &window, &reader.sink, error);
        jr_history_reader_close(&reader);
    }
    jr_selection_free(&window);
}

bool jr_history_read(struct jr_history *history, const struct jr_history *earlier,
                     const jr_intervals *periods, struct jr_trace *trace,
                     const struct jr_selection *naming, struct jr_error *error)
{
    for (size_t i = 0; earlier != NULL && i < earlier->pollers.capacity; i++) {
        const struct jr_map_slot *slot = &earlier->pollers.slots[i];
        if (slot->value != 0 && !jr_map_set(&history->pollers, slot->key, slot->value))
            return jr_fail_memory(error);
    }
    /* A wait that the window cuts may end at any time. A first reading has to find any damage. */
    const bool reads_to_end = periods->items[periods->count - 1].end >= naming->to ||
                              (earlier == NULL && !naming->filter.to.given);
    if (earlier == NULL || !earlier->is_whole)
        replay_periods(history, periods, reads_to_end, trace, naming, error);
    else if (!jr_history_copy(history, earlier, periods))
        jr_fail_memory(error);
    return (jr_history_sort(history) || jr_fail_memory(error)) && !jr_failed(error);
}
