#include "path/contention.h"

#include "base/strings.h"

#include <string.h>

enum {
    /* A pool's own method lies no further than this from the park. */
    POOL_FRAMES = 12,
    /* A moment is this part of a thread's work. */
    MOMENT_PART = 100,
    SLEEPS_OF_A_LOOP = 3
};

/* A pool of connections waits on a plain queue or condition, so only the stack shows what it is. */
static bool borrows_from_a_pool(const struct jr_catalogue *catalogue, uint32_t frame)
{
    for (uint32_t depth = 0; frame != 0 && depth < POOL_FRAMES; depth++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[frame];
        const char *name = jr_name(catalogue, catalogue->methods.items[row->method].name);
        if (jr_has_prefix(name, "borrow") || strcmp(name, "getConnection") == 0)
            return true;
        frame = row->parent;
    }
    return false;
}

static bool are_rivals(const struct jr_catalogue *catalogue, const struct jr_history *history,
                       const struct jr_past_wait *wait)
{
    const struct jr_past_work *own = jr_history_work(history, wait->at.thread, wait->at.start);
    const struct jr_past_work *other = jr_history_work(history, wait->at.other, wait->woken_at);
    return own != NULL && other != NULL && own->request != other->request &&
           catalogue->threads.items[wait->at.thread].jvm ==
               catalogue->threads.items[wait->at.other].jvm;
}

bool jr_wait_is_contention(const struct jr_catalogue *catalogue, const struct jr_history *history,
                           const struct jr_past_wait *wait)
{
    if (wait->action.activity != JR_ACTIVITY_WAIT)
        return wait->action.activity == JR_ACTIVITY_LOCK;
    return jr_has_prefix(jr_name(catalogue, wait->action.object),
                         "java.util.concurrent.Semaphore") ||
           borrows_from_a_pool(catalogue, wait->action.frame) ||
           are_rivals(catalogue, history, wait);
}

/* One helper may sleep for several callers. */
static bool are_at_one_place(const struct jr_action *a, const struct jr_action *b)
{
    return jr_actions_read_alike(a, b) && (a->frame == b->frame || a->frame == 0 || b->frame == 0);
}

/*
 * Whether the waker's work, which began at `start`, was a loop of timed waits, of which at most one
 * began after the waiter's.
 */
static bool ended_with_next_sleep(const struct jr_history *history, const struct jr_past_wait *wait,
                                  uint64_t start)
{
    const struct jr_past_wait *last =
        JR_LAST_BEFORE(history->waits, wait->at.other, wait->woken_at);
    const struct jr_past_wait *sleep = last;
    for (uint32_t count = 1; count <= SLEEPS_OF_A_LOOP; count++) {
        if (sleep == NULL || sleep->at.other != 0 || sleep->action.activity == JR_ACTIVITY_SOCKET ||
            sleep->at.start < start || !are_at_one_place(&sleep->action, &last->action) ||
            (count > 1 && sleep->at.start > wait->first_start))
            return false;
        sleep = JR_LAST_BEFORE(history->waits, wait->at.other, sleep->at.start);
    }
    return true;
}

bool jr_wait_may_follow_a_stop(const struct jr_catalogue *catalogue,
                               const struct jr_history *history, const struct jr_past_wait *wait,
                               uint64_t since)
{
    const struct jr_thread *thread = &catalogue->threads.items[wait->at.other];
    const struct jr_past_task *task = jr_history_task(history, wait->at.other, wait->woken_at);
    const uint64_t start = JR_MAX(since, task != NULL ? task->at.start : thread->start);
    const uint64_t end = task != NULL ? task->at.end : thread->end;
    if (start >= wait->first_start)
        return false;
    const uint64_t moment = (wait->woken_at - start) / MOMENT_PART;
    return end <= wait->woken_at + moment &&
           (wait->woken_at - wait->first_start <= moment ||
            ended_with_next_sleep(history, wait, task != NULL ? task->at.start : 0));
}
