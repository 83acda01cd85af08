#include "path/history_waits.h"

#include "base/hash.h"
#include "base/strings.h"

enum {
    SHORTEST_BLOCKING_NS = 50000
};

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
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
    if (thread->state == JR_RUNNING && !thread->has_cpu &&
        time - watched->quiet_since > watched->quietest.at.end - watched->quietest.at.start)
        watched->quietest = (struct jr_past_wait){
            {watched->quiet_since, time, .thread = thread->id},
            .first_start = watched->quiet_since,
            .action.site.method = naming_method(jr_history_reader_of(sink), thread, depth),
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

void jr_history_take_message(struct jr_sink *sink, const struct jr_live_thread *thread,
                             const struct jr_event *event)
{
    struct jr_history_reader *reader = jr_history_reader_of(sink);
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
    end_quiet(sink, thread, thread->depth, event->time);
    struct jr_past_wait wait = watched->quietest;
    watched->quietest = (struct jr_past_wait){0};
    wait.at.other =
        jr_instant_take(&reader->sent, jr_digest(thread->id, event->time), &wait.woken_at);
    if (wait.at.other != 0 && wait.woken_at >= wait.at.start && wait.woken_at <= wait.at.end)
        JR_HISTORY_KEEP(reader, waits, wait.at, wait);
}

static void end_share(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
    const struct jr_past_wait share = {
        .at = {thread->share_since, time, thread->id, thread->holder}};
    jr_history_check(jr_history_reader_of(sink), JR_PUSH(watched->shares, share));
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
    if (wakers_place != 0) {
        const struct jr_past_wait *wakers = &reader->shared_waits.items[wakers_place - 1];
        if (passes_on(reader, wakers, wait, waker_frame)) {
            wait->at.other = wakers->at.other;
            wait->woken_at = JR_MAX(wakers->woken_at, wait->at.start);
        }
    }
    const uint64_t place = jr_map_get(&reader->shared_wait_places, wait->at.thread);
    if (place != 0)
        reader->shared_waits.items[place - 1] = *wait;
    else
        jr_history_check(reader, JR_PUSH(reader->shared_waits, *wait) &&
                                     jr_map_set(&reader->shared_wait_places, wait->at.thread,
                                                reader->shared_waits.count));
}

/* A loop that polls with a timeout is one wait. */
static void join_repeats(struct jr_watched_thread *watched, struct jr_past_wait *wait)
{
    const struct jr_past_wait *last = &watched->timed_out;
    if (last->at.end != 0 && last->at.end <= wait->at.start &&
        jr_actions_read_alike(&last->action, &wait->action) &&
        wait->at.start - last->at.end <= (last->at.end - last->at.start) / 4)
        wait->first_start = last->first_start;
    watched->timed_out = wait->at.other == 0 ? *wait : (struct jr_past_wait){0};
}

/* The share in which the thread was woken is its waker's, unless a holder was seen. */
static void keep_shares(struct jr_history_reader *reader, struct jr_watched_thread *watched,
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
            JR_HISTORY_KEEP(reader, waits, share.at, share);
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
    struct jr_history_reader *reader = jr_history_reader_of(sink);
    struct jr_watched_thread *watched = jr_thread_state_of(sink, thread);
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
                                .needs_no_waker = needs_no_waker(wait)};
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
    past.has_question = wait->ending == JR_ENDED_BY_WRITE && watched->answered_at > wait->start &&
                        watched->answered_at <= wait->end && watched->asked_at <= wait->start;
    if (past.has_question)
        past.first_start = watched->asked_at;
    JR_HISTORY_KEEP(reader, waits, past.at, past);
}

void jr_history_watch_waits(struct jr_history_reader *reader)
{
    reader->sink.share_end = end_share;
    reader->sink.wait_end = end_wait;
    /* Messages come from application probes. */
    if (reader->catalogue->probes.count <= 1)
        return;
    reader->sink.enter = enter;
    reader->sink.leave = leave;
    reader->sink.state_end = end_state;
}
