#include "path/history_reader.h"

#include "base/hash.h"
#include "base/strings.h"

#include <stdlib.h>

enum {
    /* They take some 20 MB. */
    MOST_IN_WHOLE_HISTORY = 250000,
    MOST_UNANSWERED = 30000,
    SHORTEST_BLOCKING_NS = 50000
};

struct watched_thread {
    /* The shares of a lock wait stay here until the replay hands over the whole wait. */
    JR_ARRAY(struct jr_past_wait) shares;
    struct jr_past_wait timed_out; /* its last wait, if that may be repeated */
    /* This is its longest time with no call or wait, since it last sent or received a message. */
    struct jr_past_wait quietest;
    uint64_t quiet_since;
    struct jr_past_work work;
    struct jr_query_in_progress query;
    uint64_t task_end;   /* of the outermost */
    uint64_t loop_end;   /* it is an event loop until then */
    uint64_t turn_start; /* when it last polled or began a task */
    uint32_t peer;       /* of its latest operation */
};

static struct jr_history_reader *reader_of(struct jr_sink *sink)
{
    return (struct jr_history_reader *)sink;
}

static void check_memory(const struct jr_history_reader *reader, bool has_memory)
{
    if (!has_memory)
        jr_fail_memory(reader->error);
}

static bool keeps(struct jr_history_reader *reader, uint64_t start, uint64_t end)
{
    struct jr_history *history = reader->history;
    if (history->is_whole && reader->record_count++ == MOST_IN_WHOLE_HISTORY) {
        const struct jr_map pollers = history->pollers;
        history->pollers = (struct jr_map){0};
        jr_history_free(history);
        history->pollers = pollers;
    }
    return history->is_whole ||
           (reader->periods != NULL && jr_periods_overlap(reader->periods, start, end));
}

#define KEEP(reader, list, interval, record)                                 \
    check_memory(reader, !keeps(reader, (interval).start, (interval).end) || \
                             JR_PUSH((reader)->history->list, record))

static void remember(const struct jr_history_reader *reader, struct jr_instants *instants,
                     uint64_t key, uint64_t time, uint32_t thread)
{
    check_memory(reader, thread == 0 || (jr_map_set(&instants->times, key, time + 1) &&
                                         jr_map_set(&instants->threads, key, thread)));
}

/* Removes an instant, and gives its thread or zero. */
static uint32_t recall(struct jr_instants *instants, uint64_t key, uint64_t *time)
{
    const uint32_t thread = (uint32_t)jr_map_take(&instants->threads, key);
    if (thread != 0)
        *time = jr_map_take(&instants->times, key) - 1;
    return thread;
}

static struct jr_action action_at(const struct jr_history_reader *reader, uint64_t frame,
                                  uint64_t method, uint64_t is_inferred)
{
    return (struct jr_action){.frame = (uint32_t)frame,
                              .site = jr_selected_site(reader->catalogue, reader->naming,
                                                       (uint32_t)frame, (uint32_t)method),
                              .is_inferred = is_inferred != 0};
}

static uint32_t naming_method(const struct jr_history_reader *reader,
                              const struct jr_live_thread *thread, uint32_t depth)
{
    while (depth > 0 && !reader->naming->methods[thread->frames[depth - 1].method])
        depth--;
    return depth == 0 ? 0 : thread->frames[depth - 1].method;
}

/* A trace without activities shows the wait for a message only as a time with no calls. */
static void end_quiet(struct jr_sink *sink, const struct jr_live_thread *thread, uint32_t depth,
                      uint64_t time)
{
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    if (thread->state == JR_RUNNING && !thread->has_cpu &&
        time - watched->quiet_since > watched->quietest.at.end - watched->quietest.at.start)
        watched->quietest = (struct jr_past_wait){
            {watched->quiet_since, time, .thread = thread->id},
            .first_start = watched->quiet_since,
            .action.site.method = naming_method(reader_of(sink), thread, depth),
            .ending = JR_ENDED_BY_MESSAGE};
    watched->quiet_since = time;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    end_quiet(sink, thread, thread->depth - 1, frame->start);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)frame, (void)how;
    end_quiet(sink, thread, thread->depth, time);
}

static void end_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    end_quiet(sink, thread, thread->depth, time);
}

static void take_message(struct jr_sink *sink, const struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    struct jr_history_reader *reader = reader_of(sink);
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    end_quiet(sink, thread, thread->depth, event->time);
    struct jr_past_wait wait = watched->quietest;
    watched->quietest = (struct jr_past_wait){0};
    wait.at.other = recall(&reader->sent, jr_digest(thread->id, event->time), &wait.woken_at);
    if (wait.at.other != 0 && wait.woken_at >= wait.at.start && wait.woken_at <= wait.at.end)
        KEEP(reader, waits, wait.at, wait);
}

static void end_share(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    const struct jr_past_wait share = {
        .at = {thread->share_since, time, thread->id, thread->holder}};
    check_memory(reader_of(sink), JR_PUSH(watched->shares, share));
}

/* Many threads wait for these at once, and each that is woken may wake the next. */
static bool is_shared(const struct jr_catalogue *catalogue, const struct jr_action *action)
{
    const char *blocker =
        jr_after_prefix(jr_name(catalogue, action->object), "java.util.concurrent.");
    if (action->lock != 0)
        return catalogue->locks.items[action->lock].kind == JR_LOCK_JUC_SHARED;
    return blocker != NULL && (jr_has_prefix(blocker, "CountDownLatch") ||
                               jr_has_prefix(blocker, "CompletableFuture"));
}

/* Whether the waker, still in its own wait's call, only passed on what had ended that wait. */
static bool passes_on(const struct jr_history_reader *reader, const struct jr_past_wait *wakers,
                      const struct jr_past_wait *wait, uint32_t waker_frame)
{
    if (wakers->action.lock != wait->action.lock || wakers->action.object != wait->action.object ||
        wakers->at.end > wait->woken_at || wakers->at.end < wait->at.start ||
        wakers->at.other == wait->at.thread)
        return false;
    if (waker_frame != 0 && wakers->action.frame != 0)
        return jr_site_key(jr_site_of(reader->catalogue, waker_frame, 0, NULL)) ==
               jr_site_key(jr_site_of(reader->catalogue, wakers->action.frame, 0, NULL));
    return wait->woken_at - wakers->at.end < JR_MILLISECOND ||
           (wait->action.site.method != 0 &&
            wait->action.site.method == wakers->action.site.method);
}

/* Names the thread that began a cascade of wake-ups, so that no path has to go through them all. */
static void skip_cascade(struct jr_history_reader *reader, struct jr_past_wait *wait,
                         uint32_t waker_frame)
{
    const uint64_t wakers_place = jr_map_get(&reader->shared_wait_places, wait->at.other);
    const struct jr_past_wait *wakers =
        wakers_place != 0 ? &reader->shared_waits.items[wakers_place - 1] : NULL;
    if (wakers != NULL && passes_on(reader, wakers, wait, waker_frame)) {
        wait->at.other = wakers->at.other;
        wait->woken_at = JR_MAX(wakers->woken_at, wait->at.start);
    }
    const uint64_t place = jr_map_get(&reader->shared_wait_places, wait->at.thread);
    if (place != 0)
        reader->shared_waits.items[place - 1] = *wait;
    else
        check_memory(reader, JR_PUSH(reader->shared_waits, *wait) &&
                                 jr_map_set(&reader->shared_wait_places, wait->at.thread,
                                            reader->shared_waits.count));
}

/* A loop that polls with a timeout is one wait. */
static void join_repeats(struct watched_thread *watched, struct jr_past_wait *wait)
{
    const struct jr_past_wait *last = &watched->timed_out;
    if (last->at.end != 0 && last->at.end <= wait->at.start &&
        jr_actions_read_alike(&last->action, &wait->action) &&
        wait->at.start - last->at.end <= (last->at.end - last->at.start) / 4)
        wait->first_start = last->first_start;
    watched->timed_out = wait->at.other == 0 ? *wait : (struct jr_past_wait){0};
}

/* The share in which the thread was woken is its waker's, unless a holder was seen. */
static void keep_shares(struct jr_history_reader *reader, struct watched_thread *watched,
                        const struct jr_past_wait *whole)
{
    size_t done = 0;
    for (; done < watched->shares.count && watched->shares.items[done].at.end <= whole->at.end;
         done++) {
        struct jr_past_wait share = *whole;
        share.at = watched->shares.items[done].at;
        share.woken_at = JR_MAX(share.at.start, JR_MIN(share.at.end, whole->woken_at));
        if (share.at.other == 0 && share.at.end >= whole->woken_at)
            share.at.other = whole->at.other;
        share.first_start = share.at.start;
        if (share.at.start >= whole->at.start && share.at.start < share.at.end)
            KEEP(reader, waits, share.at, share);
    }
    watched->shares.count -= done;
    if (done > 0)
        memmove(watched->shares.items, watched->shares.items + done,
                watched->shares.count * sizeof *watched->shares.items);
}

static bool needs_no_waker(const struct jr_wait *wait)
{
    return wait->state == JR_SLEEPING ||
           (jr_wait_is_io(wait) && wait->activity != JR_ACTIVITY_IDLE &&
            (wait->activity != JR_ACTIVITY_SOCKET || wait->operation != JR_IO_READ));
}

/* An operation that returned at once is only work. A virtual thread's other I/O unmounts it. */
static bool is_worth_keeping(const struct jr_catalogue *catalogue,
                             const struct jr_live_thread *thread, const struct jr_wait *wait)
{
    if (!jr_wait_is_io(wait) || wait->waker != 0)
        return true;
    return wait->blocked_ns > (thread->has_cpu ? SHORTEST_BLOCKING_NS : 0) &&
           (!needs_no_waker(wait) ||
            catalogue->threads.items[thread->id].kind == JR_THREAD_VIRTUAL);
}

static void end_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait)
{
    struct jr_history_reader *reader = reader_of(sink);
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    if (!reader->history->is_whole && reader->periods == NULL) {
        watched->shares.count = 0;
        return;
    }
    if (!is_worth_keeping(reader->catalogue, thread, wait))
        return;
    struct jr_past_wait past = {{wait->start, wait->end, thread->id, wait->waker},
                                JR_MIN(wait->woken_at, wait->end),
                                wait->start,
                                jr_action_of_wait(wait, wait->activity, &watched->query),
                                wait->ending,
                                needs_no_waker(wait)};
    past.action.site =
        jr_selected_site(reader->catalogue, reader->naming, past.action.frame, wait->method);
    if (past.at.other != 0 && wait->state == JR_PARKED &&
        is_shared(reader->catalogue, &past.action))
        skip_cascade(reader, &past, wait->waker_frame);
    if (jr_wait_is_for_lock(wait)) {
        keep_shares(reader, watched, &past);
        return;
    }
    join_repeats(watched, &past);
    KEEP(reader, waits, past.at, past);
}

static void take_io(struct jr_history_reader *reader, struct watched_thread *watched,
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
    const uint64_t polling = is_poll && !is_in_task ? JR_POLLS_BETWEEN_TASKS : JR_POLLS_SOMETIMES;
    if (jr_map_get(&reader->history->pollers, event->thread) < polling)
        check_memory(reader, jr_map_set(&reader->history->pollers, event->thread, polling));
}

static void take_task(struct jr_history_reader *reader, struct watched_thread *watched,
                      const struct jr_event *event)
{
    const uint64_t due = event->time - JR_MIN(event->task.queue_ns, event->time);
    const struct jr_past_task task = {
        {event->time, jr_event_end(event), event->thread, (uint32_t)event->task.from},
        due,
        due,
        (uint32_t)event->task.executor,
        (uint32_t)event->task.task,
        action_at(reader, event->task.frame, event->task.method, event->task.inferred),
        .is_on_loop = event->time < watched->loop_end};
    watched->task_end = JR_MAX(watched->task_end, task.at.end);
    watched->turn_start = event->time;
    KEEP(reader, tasks, task.at, task);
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
    remember(reader, &reader->asked, socket_key(reader, event), event->time, event->thread);
}

static void take_read(struct jr_history_reader *reader, const struct watched_thread *watched,
                      const struct jr_event *event)
{
    struct jr_past_read read = {{event->time, event->time, .thread = event->thread},
                                event->time - JR_MIN(event->socket_read.waited_ns, event->time),
                                .peer = watched->peer,
                                .is_on_loop = event->time < watched->loop_end};
    read.at.other = recall(&reader->sent, jr_digest(event->thread, event->time), &read.sent);
    const uint64_t socket = socket_key(reader, event);
    const uint32_t earlier_asker = recall(&reader->asked_earlier, socket, &read.asked_at);
    const uint32_t asker = recall(&reader->asked, socket, &read.asked_at);
    read.asker = asker != 0 ? asker : earlier_asker;
    const bool is_synchronous = read.asker == event->thread && read.asked_at > watched->turn_start;
    if (!is_synchronous && (read.at.other != 0 || read.asker != 0 || read.sent < event->time))
        KEEP(reader, reads, read.at, read);
}

static void take_arrow(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_interval arrow = {event->time, jr_event_end(event), (uint32_t)event->arrow.to,
                                      (uint32_t)event->arrow.from};
    if (event->arrow.kind == JR_ARROW_START)
        KEEP(reader, starts, arrow, arrow);
    else if (event->arrow.kind == JR_ARROW_SOCKET || event->arrow.kind == JR_ARROW_MESSAGE)
        remember(reader, &reader->sent, jr_digest(arrow.thread, arrow.end), arrow.start,
                 arrow.other);
}

static void take_mount(struct jr_history_reader *reader, const struct jr_event *event)
{
    const struct jr_interval mount = {event->time, jr_event_end(event), event->thread,
                                      (uint32_t)event->mount.carrier};
    KEEP(reader, mounts, mount, mount);
}

static void end_work(struct jr_history_reader *reader, struct watched_thread *watched,
                     uint64_t time)
{
    watched->work.at.end = time;
    if (watched->work.request != 0 && watched->work.at.start < time)
        KEEP(reader, work, watched->work.at, watched->work);
}

static void take_query(struct jr_history_reader *reader, struct watched_thread *watched,
                       const struct jr_event *event)
{
    const struct jr_past_query query = {{event->time, jr_event_end(event), .thread = event->thread},
                                        event->query.transaction};
    watched->query = jr_query_in_progress(event);
    KEEP(reader, queries, query.at, query);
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
    KEEP(reader, transactions, transaction.at, transaction);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_history_reader *reader = reader_of(sink);
    if (event->kind == JR_EVENT_ARROW)
        take_arrow(reader, event);
    if (event->kind == JR_EVENT_TRANSACTION)
        take_transaction(reader, event);
    if (thread == NULL)
        return;
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    switch (event->kind) {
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
        take_message(sink, thread, event);
        break;
    default:
        break;
    }
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    watched->quiet_since = watched->turn_start = time;
    if (jr_map_get(&reader_of(sink)->history->pollers, thread->id) == JR_POLLS_BETWEEN_TASKS)
        watched->loop_end = UINT64_MAX;
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct watched_thread *watched = jr_thread_state_of(sink, thread);
    end_work(reader_of(sink), watched, time);
    free(watched->shares.items);
}

void jr_history_reader_open(struct jr_history_reader *reader, struct jr_history *history,
                            const struct jr_catalogue *catalogue,
                            const struct jr_selection *replayed, const struct jr_selection *naming,
                            struct jr_error *error)
{
    const bool may_have_messages = catalogue->probes.count > 1;
    history->is_whole = jr_selects_every_call(replayed) && replayed->from == catalogue->start &&
                        replayed->to == catalogue->end;
    *reader = (struct jr_history_reader){{.thread_state_size = sizeof(struct watched_thread),
                                          .thread_begin = begin_thread,
                                          .thread_end = end_thread,
                                          .enter = may_have_messages ? enter : NULL,
                                          .leave = may_have_messages ? leave : NULL,
                                          .state_end = may_have_messages ? end_state : NULL,
                                          .share_end = end_share,
                                          .wait_end = end_wait,
                                          .event = take_event},
                                         history,
                                         catalogue,
                                         naming,
                                         .error = error};
}

void jr_history_reader_close(struct jr_history_reader *reader)
{
    free_instants(&reader->sent);
    free_instants(&reader->asked);
    free_instants(&reader->asked_earlier);
    jr_map_free(&reader->shared_wait_places);
    free(reader->shared_waits.items);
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
