/* The rules by which a path moves from thread to thread. docs/explain.md gives them in words. */
#include "path/follow.h"

#include "path/contention.h"

enum {
    /* Only a damaged trace, or a clock that stood still, makes so many moves at one instant. */
    MOST_MOVES_AT_ONCE = 10000
};

static const struct jr_thread *thread_of(const struct jr_follower *follower, uint32_t id)
{
    return &follower->catalogue->threads.items[id];
}

/* The JVM's own pollers and timers only pass on what came from outside, unless they run a task. */
static bool only_passes_on(const struct jr_follower *follower, uint32_t thread, uint64_t time)
{
    return jr_is_service_thread(thread_of(follower, thread)) &&
           jr_history_task(follower->history, thread, time) == NULL;
}

static bool is_traced(const struct jr_follower *follower, uint32_t thread)
{
    return thread != 0 && thread_of(follower, thread)->kind != JR_THREAD_SYSTEM;
}

/* The last work for the request that is being explained, or NULL. */
static const struct jr_interval *last_own_work(const struct jr_follower *follower)
{
    return jr_history_last_work(follower->history, follower->catalogue, follower->execution,
                                follower->now);
}

/* Whether the path is in a request's first thread, at a time when that had yet to take it up. */
static bool is_before_request(const struct jr_follower *follower)
{
    return follower->chain.count == 1 && follower->execution->kind == JR_EXECUTION_REQUEST &&
           !follower->execution->starts_earlier && last_own_work(follower) == NULL;
}

/* With no waiter to go back to, the path goes to the request's own last work, if there is any. */
static void lose_track(struct jr_follower *follower, enum jr_reason reason)
{
    const struct jr_chain_entry *first = jr_chain_last(follower);
    const struct jr_interval *work = last_own_work(follower);
    if (is_before_request(follower) &&
        jr_map_get(&follower->history->pollers, first->thread) != 0) {
        jr_chain_add_queueing(follower, 0, JR_VIA_LOOP, 0);
    } else if (work != NULL && work->end >= follower->now && work->other == first->thread) {
        jr_chain_add_segment(follower, work->start, first->link, reason);
    } else {
        jr_chain_add_step(follower, work != NULL ? work->end : 0, first->link, reason,
                          &(struct jr_action){.activity = JR_ACTIVITY_WAIT});
        if (work != NULL)
            jr_chain_move(follower, work->other, follower->now, JR_VIA_TASK);
    }
}

/* The trace does not show what came before, so the time goes back to the thread that waited. */
static void give_up(struct jr_follower *follower, enum jr_reason reason)
{
    if (follower->chain.count == 1) {
        lose_track(follower, reason);
        return;
    }
    do {
        jr_chain_pop(follower);
        jr_chain_add_waiting(follower, jr_chain_last(follower), 0, reason);
    } while (follower->now <= jr_chain_last(follower)->asked_at && follower->chain.count > 1);
}

/* Goes on in the thread that gave the last one its work. False if the path had to give up. */
static bool go_to_origin(struct jr_follower *follower, uint32_t origin, uint64_t time,
                         enum jr_via via)
{
    if (follower->now <= jr_chain_last(follower)->earliest)
        return false;
    if (!is_traced(follower, origin) || jr_chain_waiter(follower, origin) != NULL) {
        give_up(follower, JR_REASON_NO_WAKER);
        return false;
    }
    if (only_passes_on(follower, origin, time)) {
        give_up(follower, JR_REASON_OUTSIDE);
        return false;
    }
    jr_chain_move(follower, origin, time, via);
    return true;
}

static enum jr_via via_of(const struct jr_past_wait *wait)
{
    static const enum jr_via vias[] = {
        [JR_ENDED_BY_RELEASE] = JR_VIA_LOCK, [JR_ENDED_BY_NOTIFY] = JR_VIA_WAKE,
        [JR_ENDED_BY_UNPARK] = JR_VIA_WAKE,  [JR_ENDED_BY_JOIN] = JR_VIA_JOIN,
        [JR_ENDED_BY_WRITE] = JR_VIA_SOCKET, [JR_ENDED_BY_MESSAGE] = JR_VIA_MESSAGE,
        [JR_ENDED_BY_TASK] = JR_VIA_TASK};
    return wait->action.activity == JR_ACTIVITY_LOCK || wait->ending < JR_ENDED_BY_RELEASE
               ? JR_VIA_LOCK
               : vias[wait->ending];
}

static bool is_deadlocked(const struct jr_follower *follower, const struct jr_past_wait *wait)
{
    for (size_t i = 0; i < follower->catalogue->deadlocks.count; i++) {
        const struct jr_deadlock *member = &follower->catalogue->deadlocks.items[i];
        if (member->thread == wait->at.thread && member->lock == wait->action.lock &&
            member->since <= wait->at.end)
            return true;
    }
    return false;
}

static bool is_wait_for_work(const struct jr_follower *follower, const struct jr_past_wait *wait)
{
    return wait->action.activity == JR_ACTIVITY_IDLE ||
           (wait->action.activity == JR_ACTIVITY_WAIT && wait->at.other == 0 &&
            jr_thread_role(thread_of(follower, wait->at.thread)) == JR_THREAD_ROLE_TIMER);
}

/* Whether the thread's present work was set going within the execution, and so may be for it. */
static bool began_within(const struct jr_follower *follower, const struct jr_chain_entry *entry)
{
    return (entry->task != NULL
                ? entry->task->at.start
                : thread_of(follower, entry->thread)->start) > follower->execution->start;
}

/* The last thread's wait leads nowhere. */
static void end_at_wait(struct jr_follower *follower, uint64_t start, enum jr_reason reason)
{
    if (follower->now > jr_chain_last(follower)->asked_at)
        jr_chain_add_waiting(follower, jr_chain_last(follower), start, reason);
    else
        give_up(follower, reason);
}

/*
 * A wait that nothing is known to have ended does not count from before its own waiter began to
 * wait. A thread that reads the answers for many, for one, is in its read long before a question.
 */
static void stay_in_wait(struct jr_follower *follower, uint64_t start)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const uint64_t needed_from =
        follower->chain.count > 1 && !began_within(follower, last) ? last[-1].wait.first_start : 0;
    if (last->wait.needs_no_waker)
        jr_chain_add_segment(follower, start, last->link, JR_REASON_NONE);
    else if (follower->now > needed_from)
        end_at_wait(follower, JR_MAX(start, needed_from), JR_REASON_NO_WAKER);
    else
        give_up(follower, JR_REASON_NO_WAKER);
}

static void go_to_waker(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_past_wait *wait = &last->wait;
    const bool is_contention = jr_wait_is_contention(follower->catalogue, follower->history, wait);
    const bool may_follow_a_stop =
        !last->is_suspended && jr_wait_may_follow_a_stop(follower->catalogue, follower->history,
                                                         wait, follower->execution->start);
    if (!is_contention && !may_follow_a_stop &&
        jr_chain_return_length(follower, wait->at.other, wait->woken_at) != 0) {
        jr_chain_move(follower, wait->at.other, wait->woken_at, via_of(wait));
        return;
    }
    /* What a peer did before it was asked was for others; but a loop's question is only a guess. */
    const bool is_bounded =
        is_contention || may_follow_a_stop || (wait->has_question && !last->is_suspended);
    const struct jr_chain_entry waker = {
        jr_link_extend(&follower->links, last->link, wait->at.other, via_of(wait), &wait->action,
                       is_contention),
        wait->at.other,
        is_bounded ? JR_MAX(last->earliest, wait->first_start) : last->earliest,
        JR_MAX(last->asked_at, wait->has_question ? wait->first_start : 0),
        is_bounded ? (uint32_t)follower->chain.count + 1 : last->least_length,
        .stays = wait->action.activity == JR_ACTIVITY_LOCK};
    jr_chain_push(follower, waker, wait->woken_at);
}

/* Explains the last entry's wait, in which the present lies, as far back as `start` at least. */
static void cross_wait(struct jr_follower *follower, uint64_t start)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_past_wait *wait = &last->wait;
    const uint32_t waker = wait->at.other;
    if (!is_traced(follower, waker) || (waker == last->thread && !last->is_suspended)) {
        stay_in_wait(follower, start);
        return;
    }
    const struct jr_chain_entry *waiting = jr_chain_waiter(follower, waker);
    if (waiting != NULL)
        end_at_wait(follower, JR_MAX(start, waiting->wait.at.start),
                    is_deadlocked(follower, wait) ? JR_REASON_DEADLOCK : JR_REASON_NO_WAKER);
    else if (wait->action.activity != JR_ACTIVITY_LOCK &&
             only_passes_on(follower, waker, wait->woken_at))
        end_at_wait(follower, start, JR_REASON_OUTSIDE);
    else
        go_to_waker(follower);
}

/* Holders are read only now and then, so one may have let go of the lock already. */
static bool has_let_go(const struct jr_follower *follower, const struct jr_past_wait *wait)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    if (!last->stays || follower->chain.count == 1)
        return false;
    const bool is_same_lock = wait->action.lock == last[-1].wait.action.lock;
    return wait->action.activity == JR_ACTIVITY_IDLE ||
           (is_same_lock && (wait->action.activity != JR_ACTIVITY_LOCK || wait->at.other == 0 ||
                             jr_chain_waiter(follower, wait->at.other) != NULL));
}

/* A span that waits for work on its own thread, as in an accept, just waits. */
static bool is_at_home(const struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    return follower->chain.count == 1 && last->thread == follower->execution->thread &&
           last->task == NULL && follower->execution->kind != JR_EXECUTION_REQUEST;
}

static void enter_wait(struct jr_follower *follower, const struct jr_past_wait *wait,
                       uint64_t start)
{
    struct jr_chain_entry *last = jr_chain_last(follower);
    if (follower->now > wait->woken_at) {
        jr_chain_add_running(follower, JR_MAX(start, wait->woken_at),
                             wait->at.other != 0 ? JR_REASON_WOKEN : JR_REASON_NONE);
        return;
    }
    if (has_let_go(follower, wait)) {
        jr_chain_add_waiting(follower, last - 1, start, JR_REASON_NO_WAKER);
        return;
    }
    last->wait = *wait;
    if (last->stays || !is_wait_for_work(follower, wait) || is_at_home(follower))
        cross_wait(follower, start);
    else if (wait->at.other == 0)
        give_up(follower, JR_REASON_OUTSIDE);
    else
        go_to_origin(follower, wait->at.other, wait->woken_at, via_of(wait));
}

/* The work waited, though no thread did. Before that, it was in the thread of the wait. */
static void enter_suspension(struct jr_follower *follower, struct jr_past_wait wait)
{
    struct jr_chain_entry *last = jr_chain_last(follower);
    wait.first_start = wait.at.start;
    last->wait = wait;
    last->is_suspended = true;
    if (follower->now > JR_MAX(last->earliest, wait.at.start))
        cross_wait(follower, wait.at.start);
}

static void leave_suspension(struct jr_follower *follower)
{
    struct jr_chain_entry *last = jr_chain_last(follower);
    if (follower->now > last->wait.at.start) {
        cross_wait(follower, last->wait.at.start);
        return;
    }
    last->is_suspended = false;
    go_to_origin(follower, last->wait.at.thread, last->wait.at.start, JR_VIA_TASK);
}

/* A read that only gets more of what an earlier one began has neither a writer nor a question. */
static bool leads_on(const struct jr_follower *follower, const struct jr_past_read *read)
{
    return read->at.other != 0 || read->asker != 0 || is_before_request(follower);
}

/* The data lay in its socket while the loop did other things. Before that, it was awaited. */
static void cross_read(struct jr_follower *follower, const struct jr_past_read *read)
{
    jr_chain_add_queueing(follower, read->sent, JR_VIA_LOOP, 0);
    if (is_before_request(follower))
        give_up(follower, JR_REASON_NO_WAKER);
    else if (read->asker == 0)
        go_to_origin(follower, read->at.other, read->sent, JR_VIA_SOCKET);
    else
        enter_suspension(follower, (struct jr_past_wait){
                                       {read->asked_at, read->sent, read->asker, read->at.other},
                                       read->sent,
                                       .action = {JR_ACTIVITY_SOCKET, .object = read->peer},
                                       .ending = JR_ENDED_BY_WRITE,
                                       .has_question = true});
}

static void cross_queue(struct jr_follower *follower, const struct jr_past_task *task)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_thread *thread = thread_of(follower, last->thread);
    if (thread->kind == JR_THREAD_VIRTUAL && thread->start >= task->due)
        jr_chain_add_running(follower, task->due, JR_REASON_NONE);
    else
        jr_chain_add_queueing(follower, task->due, task->is_on_loop ? JR_VIA_LOOP : JR_VIA_QUEUE,
                              task->executor);
    struct jr_action timer = task->hand_over;
    timer.activity = JR_ACTIVITY_SLEEP;
    timer.object = task->executor;
    jr_chain_add_step(follower, task->submitted, last->link, JR_REASON_TIMER, &timer);
}

/* A selector hands a channel to a worker, which reads what had been waiting for the selector. */
static void cross_task_start(struct jr_follower *follower)
{
    const struct jr_past_task *task = jr_chain_last(follower)->task;
    const struct jr_past_read *read = jr_chain_last(follower)->read;
    if (read != NULL && (read->sent > task->submitted || !leads_on(follower, read)))
        read = NULL;
    cross_queue(follower, task);
    if (read != NULL && task->at.other == 0)
        cross_read(follower, read);
    else if (go_to_origin(follower, task->at.other, task->submitted, JR_VIA_TASK) && read != NULL &&
             jr_map_get(&follower->history->pollers, task->at.other) != 0 &&
             !jr_chain_last(follower)->stays)
        cross_read(follower, read);
}

static void cross_thread_start(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_interval *start = JR_FIRST_FROM(follower->history->starts, last->thread, 0);
    if ((thread_of(follower, last->thread)->gaps & JR_THREAD_BEGINS_LATE) != 0) {
        jr_chain_add_segment(follower, follower->chain.count > 1 ? last[-1].wait.first_start : 0,
                             last->link, JR_REASON_UNRECORDED);
        start = NULL;
    }
    if (start == NULL || last->stays) {
        give_up(follower, JR_REASON_NO_WAKER);
        return;
    }
    jr_chain_add_running(follower, start->start, JR_REASON_NONE);
    go_to_origin(follower, start->other, start->start, JR_VIA_WAKE);
}

/* The next read that the path meets in the last thread, if it comes before `wait`; or NULL. */
static const struct jr_past_read *next_read(const struct jr_follower *follower,
                                            const struct jr_past_wait *wait, uint64_t limit)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    if (last->stays)
        return NULL;
    const uint64_t before = last->read != NULL ? last->read->at.start : UINT64_MAX;
    const struct jr_past_read *read =
        JR_LAST_BEFORE(follower->history->reads, last->thread, JR_MIN(before, follower->now + 1));
    return read != NULL && read->at.start >= limit &&
                   (wait == NULL || read->at.start > wait->at.start)
               ? read
               : NULL;
}

/* Only on a loop does a read start a new piece of work, and only if it did not block. */
static void pass_read(struct jr_follower *follower, const struct jr_past_read *read,
                      const struct jr_past_wait *wait)
{
    jr_chain_last(follower)->read = read;
    if (!read->is_on_loop || !leads_on(follower, read) ||
        (wait != NULL && wait->action.activity == JR_ACTIVITY_SOCKET && wait->at.other != 0 &&
         read->at.start <= wait->at.end))
        return;
    jr_chain_add_running(follower, read->at.start, JR_REASON_NONE);
    cross_read(follower, read);
}

/* The request's thread is at work for another, which either set it going again or was in its way.
 */
static void leave_other_request(struct jr_follower *follower)
{
    const uint32_t thread = jr_chain_last(follower)->thread;
    const struct jr_interval *work = last_own_work(follower);
    const bool is_loop = jr_map_get(&follower->history->pollers, thread) != 0;
    if (work == NULL || (work->other == thread && is_loop))
        jr_chain_add_queueing(follower, work != NULL ? work->end : 0,
                              is_loop ? JR_VIA_LOOP : JR_VIA_QUEUE, 0);
    if (work != NULL)
        enter_suspension(follower,
                         (struct jr_past_wait){{work->end, follower->now, work->other, thread},
                                               follower->now,
                                               .action.activity = JR_ACTIVITY_WAIT,
                                               .ending = JR_ENDED_BY_TASK});
}

/* The path of a request stops at each change of what its thread works for, to look at that. */
static uint64_t last_change_of_work(const struct jr_follower *follower, bool *is_for_another)
{
    if (follower->chain.count > 1 || follower->execution->kind != JR_EXECUTION_REQUEST)
        return 0;
    const struct jr_past_work *work =
        JR_LAST_BEFORE(follower->history->work, jr_chain_last(follower)->thread, follower->now);
    if (work == NULL || work->at.end < follower->now)
        return work != NULL ? work->at.end : 0;
    *is_for_another = !jr_works_for(follower->history, follower->catalogue, follower->execution,
                                    work->at.thread, follower->now);
    return work->at.start;
}

static void step_back(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_thread *thread = thread_of(follower, last->thread);
    const bool is_first = follower->chain.count == 1;
    const uint64_t work_start = last->task != NULL        ? last->task->at.start
                                : is_first && last->stays ? 0
                                                          : thread->start;
    bool is_for_another = false;
    const uint64_t work_change = last_change_of_work(follower, &is_for_another);
    const uint64_t limit = JR_MAX(JR_MAX(last->earliest, work_start), work_change);
    const struct jr_past_wait *wait =
        JR_LAST_BEFORE(follower->history->waits, last->thread, follower->now);
    const struct jr_past_read *read = next_read(follower, wait, limit);
    if (follower->now <= last->earliest)
        jr_chain_pop(follower);
    else if (last->is_suspended)
        leave_suspension(follower);
    else if (!is_first && follower->now > thread->end && follower->now > last[-1].wait.first_start)
        (thread->gaps & JR_THREAD_ENDS_EARLY) != 0
            ? jr_chain_add_segment(follower, thread->end, last->link, JR_REASON_UNRECORDED)
            : jr_chain_add_waiting(follower, last - 1, thread->end, JR_REASON_NO_WAKER);
    else if (read != NULL)
        pass_read(follower, read, wait);
    else if (follower->now <= work_start)
        (last->task != NULL ? cross_task_start : cross_thread_start)(follower);
    else if (is_for_another)
        leave_other_request(follower);
    else if (wait != NULL && wait->at.end >= follower->now)
        enter_wait(follower, wait, JR_MAX(limit, wait->at.start));
    else
        jr_chain_add_running(follower, wait != NULL ? JR_MAX(limit, wait->at.end) : limit,
                             JR_REASON_NONE);
}

void jr_follow(struct jr_follower *follower, const struct jr_execution *execution)
{
    follower->execution = execution;
    follower->now = jr_execution_end(execution);
    const struct jr_interval *work = last_own_work(follower);
    const uint32_t thread = execution->end_thread != 0 ? execution->end_thread
                            : work != NULL             ? work->other
                                                       : execution->thread;
    jr_chain_push(
        follower,
        (struct jr_chain_entry){jr_link_add(&follower->links, (struct jr_link){.thread = thread}),
                                thread, execution->start, .least_length = 1,
                                .stays = execution->kind == JR_EXECUTION_CALL ||
                                         execution->kind == JR_EXECUTION_THREAD},
        follower->now);
    for (uint32_t moves = 0; follower->chain.count > 0 && !jr_failed(follower->links.error);) {
        const uint64_t before = follower->now;
        if (moves++ < MOST_MOVES_AT_ONCE || before <= jr_chain_last(follower)->earliest)
            step_back(follower);
        else
            give_up(follower, JR_REASON_NO_WAKER);
        moves = follower->now == before ? moves : 0;
    }
}
