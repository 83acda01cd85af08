/* Walks a thread backwards to its next wait, read or start. docs/explain.md has the rules in words.
 */
#include "path/follow.h"

#include "path/origins.h"
#include "path/wakers.h"

enum {
    /* Only a damaged trace, or a clock that stood still, makes so many moves at one instant. */
    MOST_MOVES_AT_ONCE = 10000
};

/* A read that only gets more of what an earlier one began has neither a writer nor a question. */
static bool leads_on(const struct jr_follower *follower, const struct jr_past_read *read)
{
    return read->at.other != 0 || read->asker != 0 || jr_is_before_request(follower);
}

/* The result is the task that ended the wait, if it had to queue; or NULL. */
static const struct jr_past_task *queued_waker(const struct jr_follower *follower,
                                               const struct jr_past_wait *wait)
{
    const struct jr_past_task *task =
        jr_history_task(follower->history, wait->at.other, wait->woken_at);
    return task != NULL && task->at.start > task->due + JR_MILLISECOND ? task : NULL;
}

/*
 * A loop that idled with the data there was not watching its socket yet, until it was woken to.
 * Of several wake-ups, one that was itself held up is the likeliest.
 */
static const struct jr_past_wait *wait_to_watch(const struct jr_follower *follower,
                                                const struct jr_past_read *read)
{
    const uint32_t loop = jr_chain_last(follower)->thread;
    const struct jr_past_wait *latest = NULL;
    for (const struct jr_past_wait *wait =
             JR_LAST_BEFORE(follower->history->waits, loop, follower->now);
         wait != NULL && wait->woken_at > read->sent + JR_MILLISECOND;
         wait = JR_LAST_BEFORE(follower->history->waits, loop, wait->at.start)) {
        if (wait->action.activity != JR_ACTIVITY_IDLE || wait->ending != JR_ENDED_BY_UNPARK ||
            wait->woken_at <= wait->at.start + JR_MILLISECOND)
            continue;
        if (queued_waker(follower, wait) != NULL)
            return wait;
        latest = latest != NULL ? latest : wait;
    }
    return latest;
}

/* The data lay in its socket while the loop did other things. Before that, it was awaited. */
static void cross_read(struct jr_follower *follower, const struct jr_past_read *read)
{
    const struct jr_past_wait *idle = wait_to_watch(follower, read);
    jr_chain_add_queueing(follower, idle != NULL ? idle->woken_at : read->sent, JR_VIA_LOOP, 0);
    if (idle != NULL) {
        /* Tasks that each add a socket to the loop may share one wake-up, by the last of them. */
        follower->stand_in = queued_waker(follower, idle);
        follower->stand_in_due = read->sent;
        jr_go_to_origin(follower, idle->at.other, idle->woken_at, JR_VIA_WAKE);
        return;
    }
    if (jr_is_before_request(follower))
        jr_give_up(follower, JR_REASON_NO_WAKER);
    else if (read->asker == 0)
        jr_go_to_origin(follower, read->at.other, read->sent, JR_VIA_SOCKET);
    else
        jr_enter_suspension(follower, (struct jr_past_wait){
                                          {read->asked_at, read->sent, read->asker, read->at.other},
                                          read->sent,
                                          .action = {JR_ACTIVITY_SOCKET, .object = read->peer},
                                          .ending = JR_ENDED_BY_WRITE,
                                          .has_question = true});
}

static void cross_queue(struct jr_follower *follower, const struct jr_past_task *task)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_thread *thread = jr_follower_thread(follower, last->thread);
    const uint64_t due =
        task == follower->stand_in ? JR_MIN(task->due, follower->stand_in_due) : task->due;
    if (thread->kind == JR_THREAD_VIRTUAL && thread->start >= task->due)
        jr_chain_add_running(follower, task->due, JR_REASON_NONE);
    else
        jr_chain_add_queueing(follower, due, task->is_on_loop ? JR_VIA_LOOP : JR_VIA_QUEUE,
                              task->executor);
    struct jr_action timer = task->hand_over;
    timer.activity = JR_ACTIVITY_SLEEP;
    timer.object = task->executor;
    jr_chain_add_step(follower, task->submitted, last->link, JR_REASON_TIMER, &timer);
}

static void enter_callback_wait(struct jr_follower *follower, const struct jr_past_task *task)
{
    struct jr_past_wait wait = {{task->asked_at, task->submitted, task->asker, task->at.other},
                                task->submitted,
                                .action = task->hand_over,
                                .ending = JR_ENDED_BY_TASK};
    wait.action.activity = task->blocker != 0 ? JR_ACTIVITY_LOCK : JR_ACTIVITY_WAIT;
    wait.action.object = task->blocker;
    jr_enter_suspension(follower, wait);
}

/* A selector hands a channel to a worker, which reads what had been waiting for the selector. */
static void cross_task_start(struct jr_follower *follower)
{
    const struct jr_past_task *task = jr_chain_last(follower)->task;
    const struct jr_past_read *read = jr_chain_last(follower)->read;
    if (read != NULL && (read->sent > task->submitted || !leads_on(follower, read)))
        read = NULL;
    follower->left_task = task;
    cross_queue(follower, task);
    if (task->asker != 0) {
        enter_callback_wait(follower, task);
        return;
    }
    if (task->handles_socket && read == NULL && follower->now > jr_chain_last(follower)->earliest) {
        jr_give_up(follower, JR_REASON_SOCKET);
        return;
    }
    const bool is_from_selector = jr_map_get(&follower->history->pollers, task->at.other) != 0;
    if ((read != NULL && task->at.other == 0) ||
        (jr_go_to_origin(follower, task->at.other, task->submitted, JR_VIA_TASK) && read != NULL &&
         is_from_selector && !jr_chain_last(follower)->stays))
        cross_read(follower, read);
}

static void cross_thread_start(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_interval *start = JR_FIRST_FROM(follower->history->starts, last->thread, 0);
    if ((jr_follower_thread(follower, last->thread)->gaps & JR_THREAD_BEGINS_LATE) != 0) {
        jr_chain_add_segment(follower, follower->chain.count > 1 ? last[-1].wait.first_start : 0,
                             last->link, JR_REASON_UNRECORDED);
        start = NULL;
    }
    if (start == NULL || last->stays) {
        jr_give_up(follower, JR_REASON_NO_WAKER);
        return;
    }
    jr_chain_add_running(follower, start->start, JR_REASON_NONE);
    jr_go_to_origin(follower, start->other, start->start, JR_VIA_WAKE);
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
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_interval *work = jr_last_own_work(follower);
    const struct jr_past_task *task =
        jr_history_task(follower->history, last->thread, follower->now);
    const bool is_loop =
        jr_map_get(&follower->history->pollers, last->thread) == JR_POLLS_BETWEEN_TASKS;
    if (work == NULL || (work->other == last->thread && is_loop))
        jr_chain_add_queueing(follower, work != NULL ? work->end : last->asked_at,
                              is_loop ? JR_VIA_LOOP : JR_VIA_QUEUE,
                              task != NULL ? task->executor : 0);
    if (work != NULL)
        jr_enter_suspension(
            follower, (struct jr_past_wait){{work->end, follower->now, work->other, last->thread},
                                            follower->now,
                                            .action.activity = JR_ACTIVITY_WAIT,
                                            .ending = JR_ENDED_BY_TASK});
    else if (follower->now > last->earliest)
        jr_give_up(follower, JR_REASON_NO_WAKER);
}

/* The path of a request stops at each change of what its thread works for, to look at that. */
static uint64_t last_change_of_work(const struct jr_follower *follower, bool *is_for_another)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_past_work *work =
        last->request != 0 ? JR_LAST_BEFORE(follower->history->work, last->thread, follower->now)
                           : NULL;
    if (work == NULL || work->at.end < follower->now)
        return work != NULL ? work->at.end : 0;
    *is_for_another = work->request != last->request;
    return work->at.start;
}

static void step_back(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_thread *thread = jr_follower_thread(follower, last->thread);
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
        jr_leave_suspension(follower);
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
        jr_enter_wait(follower, wait, JR_MAX(limit, wait->at.start));
    else
        jr_chain_add_running(follower, wait != NULL ? JR_MAX(limit, wait->at.end) : limit,
                             JR_REASON_NONE);
}

void jr_follow(struct jr_follower *follower, const struct jr_execution *execution)
{
    follower->execution = execution;
    follower->left_task = follower->stand_in = NULL;
    follower->now = jr_execution_end(execution);
    const struct jr_interval *work =
        execution->end_thread != 0
            ? NULL
            : jr_history_final_work(follower->history, follower->catalogue,
                                    jr_follower_thread(follower, execution->thread)->jvm,
                                    execution->request, follower->now);
    const uint64_t worked_until = work != NULL ? JR_MIN(work->end, follower->now) : follower->now;
    const uint32_t thread = execution->end_thread != 0 ? execution->end_thread
                            : work != NULL             ? work->other
                                                       : execution->thread;
    jr_chain_push(follower,
                  (struct jr_chain_entry){
                      jr_link_add(&follower->links, (struct jr_link){.thread = thread}), thread,
                      execution->start, .request = execution->request, .least_length = 1,
                      .stays = execution->kind == JR_EXECUTION_CALL ||
                               execution->kind == JR_EXECUTION_THREAD},
                  worked_until);
    if (follower->chain.count > 0)
        jr_chain_add_step(follower, worked_until, jr_chain_last(follower)->link,
                          JR_REASON_UNANSWERED, &(struct jr_action){.activity = JR_ACTIVITY_WAIT});
    for (uint32_t moves = 0; follower->chain.count > 0 && !jr_failed(follower->links.error);) {
        const uint64_t before = follower->now;
        if (moves++ < MOST_MOVES_AT_ONCE || before <= jr_chain_last(follower)->earliest)
            step_back(follower);
        else
            jr_give_up(follower, JR_REASON_NO_WAKER);
        moves = follower->now == before ? moves : 0;
    }
}
