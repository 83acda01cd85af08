#include "path/wakers.h"

#include "path/contention.h"
#include "path/origins.h"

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
            jr_thread_role(jr_follower_thread(follower, wait->at.thread)) == JR_THREAD_ROLE_TIMER);
}

/* Whether the thread's present work was set going within the execution, and so may be for it. */
static bool began_within(const struct jr_follower *follower, const struct jr_chain_entry *entry)
{
    return (entry->task != NULL
                ? entry->task->at.start
                : jr_follower_thread(follower, entry->thread)->start) > follower->execution->start;
}

/* The last thread's wait leads nowhere. */
static void end_at_wait(struct jr_follower *follower, uint64_t start, enum jr_reason reason)
{
    if (follower->now > jr_chain_last(follower)->asked_at)
        jr_chain_add_waiting(follower, jr_chain_last(follower), start, reason);
    else
        jr_give_up(follower, reason);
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
    const bool timed_out =
        last->wait.ending == JR_ENDED_BY_TIMEOUT && last->wait.action.activity == JR_ACTIVITY_WAIT;
    if (last->wait.needs_no_waker)
        jr_chain_add_segment(follower, start, last->link, JR_REASON_NONE);
    else if (follower->now > needed_from)
        end_at_wait(follower, JR_MAX(start, needed_from),
                    timed_out ? JR_REASON_TIMEOUT : JR_REASON_NO_WAKER);
    else
        jr_give_up(follower, JR_REASON_NO_WAKER);
}

/*
 * The path returns from the waker at the start of the wait if that was contention, or may have
 * followed a stop. A peer is left at the write that asked it, unless a loop makes that a guess.
 */
static bool is_bounded(const struct jr_follower *follower, const struct jr_chain_entry *waiter)
{
    return !waiter->is_suspended &&
           (waiter->wait.has_question ||
            jr_wait_may_follow_a_stop(follower->catalogue, follower->history, &waiter->wait,
                                      follower->execution->start));
}

/* A monitor's release has no record, and its holder may have gone on to other work by `woken_at`.
 */
static uint64_t time_of_wakers_work(const struct jr_follower *follower,
                                    const struct jr_past_wait *wait)
{
    const bool is_monitor =
        wait->action.activity == JR_ACTIVITY_LOCK && wait->action.lock != 0 &&
        follower->catalogue->locks.items[wait->action.lock].kind == JR_LOCK_MONITOR;
    return is_monitor
               ? wait->woken_at - (wait->woken_at - JR_MIN(wait->at.start, wait->woken_at)) / 2
               : wait->woken_at;
}

static uint32_t link_to_waker(struct jr_follower *follower, const struct jr_chain_entry *waiter,
                              bool is_contention)
{
    const struct jr_past_wait *wait = &waiter->wait;
    const uint64_t time = time_of_wakers_work(follower, wait);
    const struct jr_past_work *work = jr_history_work(follower->history, wait->at.other, time);
    struct jr_link link = {waiter->link, wait->at.other, via_of(wait), .wait = wait->action};
    if (work != NULL && !jr_works_for(follower->history, follower->catalogue, follower->execution,
                                      wait->at.other, time))
        link.route = work->route;
    return jr_link_extend(&follower->links, link, is_contention);
}

static void go_to_waker(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_past_wait *wait = &last->wait;
    const uint32_t waker = wait->at.other;
    const bool is_contention = jr_wait_is_contention(follower->catalogue, follower->history, wait);
    const bool returns = is_contention || is_bounded(follower, last);
    /* A callback's releaser did the stage before it. The entry stays, in case that leads nowhere.
     */
    const bool is_stage = !returns && last->is_suspended && wait->ending == JR_ENDED_BY_TASK;
    const size_t length = jr_chain_return_length(follower, waker, wait->woken_at);
    if (length != 0 && (!returns || wait->has_question) &&
        !(is_stage && length == follower->chain.count)) {
        jr_chain_move(follower, waker, wait->woken_at, via_of(wait));
        return;
    }
    struct jr_chain_entry next = {
        last->link,
        waker,
        last->earliest,
        JR_MAX(last->asked_at, wait->has_question ? wait->first_start : 0),
        .least_length = last->least_length,
        .stays = wait->action.activity == JR_ACTIVITY_LOCK && !last->is_suspended};
    if (!is_stage)
        next.link = link_to_waker(follower, last, is_contention);
    else if (waker != last->thread)
        next.link = jr_link_replace(&follower->links, last->link, waker, JR_VIA_TASK);
    const struct jr_past_work *work = jr_history_work(follower->history, waker, wait->woken_at);
    next.request = is_stage                             ? last->request
                   : wait->has_question && work != NULL ? work->request
                                                        : 0;
    if (returns) {
        next.earliest = JR_MAX(last->earliest, wait->first_start);
        next.least_length = (uint32_t)follower->chain.count + 1;
    }
    jr_chain_push(follower, next, wait->woken_at);
}

/* Explains the last entry's wait, in which the present lies, as far back as `start` at least. */
static void cross_wait(struct jr_follower *follower, uint64_t start)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_past_wait *wait = &last->wait;
    const uint32_t waker = wait->at.other;
    if (!jr_can_follow(follower, waker) || (waker == last->thread && !last->is_suspended)) {
        stay_in_wait(follower, start);
        return;
    }
    const struct jr_chain_entry *waiting = jr_chain_waiter(follower, waker);
    if (waiting != NULL)
        end_at_wait(follower, JR_MAX(start, waiting->wait.at.start),
                    is_deadlocked(follower, wait) ? JR_REASON_DEADLOCK : JR_REASON_NO_WAKER);
    else if (wait->action.activity != JR_ACTIVITY_LOCK &&
             jr_only_passes_on(follower, waker, wait->woken_at))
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

void jr_enter_wait(struct jr_follower *follower, const struct jr_past_wait *wait, uint64_t start)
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
        jr_give_up(follower, JR_REASON_OUTSIDE);
    else
        jr_go_to_origin(follower, wait->at.other, wait->woken_at, via_of(wait));
}

void jr_enter_suspension(struct jr_follower *follower, struct jr_past_wait wait)
{
    struct jr_chain_entry *last = jr_chain_last(follower);
    wait.first_start = wait.at.start;
    last->wait = wait;
    last->is_suspended = true;
    if (follower->now > JR_MAX(last->earliest, wait.at.start))
        cross_wait(follower, wait.at.start);
}

void jr_leave_suspension(struct jr_follower *follower)
{
    struct jr_chain_entry *last = jr_chain_last(follower);
    if (follower->now > last->wait.at.start) {
        cross_wait(follower, last->wait.at.start);
        return;
    }
    last->is_suspended = false;
    jr_go_to_origin(follower, last->wait.at.thread, last->wait.at.start, JR_VIA_TASK);
}
