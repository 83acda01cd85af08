#include "path/contention.h"

#include "base/strings.h"

#include <string.h>

enum {
    /* A pool's own method lies no further than this from the park. */
    POOL_FRAMES = 12
};

static bool hands_out_permits(const char *blocker)
{
    return jr_has_prefix(blocker, "java.util.concurrent.Semaphore") ||
           jr_has_prefix(blocker, "kotlinx.coroutines.sync.");
}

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
    return hands_out_permits(jr_name(catalogue, wait->action.object)) ||
           borrows_from_a_pool(catalogue, wait->action.frame) ||
           are_rivals(catalogue, history, wait);
}
