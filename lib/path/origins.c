#include "path/origins.h"

bool jr_only_passes_on(const struct jr_follower *follower, uint32_t thread, uint64_t time)
{
    return jr_is_service_thread(jr_follower_thread(follower, thread)) &&
           jr_history_task(follower->history, thread, time) == NULL;
}

bool jr_can_follow(const struct jr_follower *follower, uint32_t thread)
{
    return thread != 0 && jr_follower_thread(follower, thread)->kind != JR_THREAD_SYSTEM;
}

const struct jr_interval *jr_last_own_work(const struct jr_follower *follower)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    return last->request == 0
               ? NULL
               : jr_history_last_work(follower->history, follower->catalogue,
                                      jr_follower_thread(follower, last->thread)->jvm,
                                      last->request, follower->now);
}

bool jr_is_before_request(const struct jr_follower *follower)
{
    return follower->chain.count == 1 && jr_chain_last(follower)->request != 0 &&
           !follower->execution->starts_earlier && jr_last_own_work(follower) == NULL;
}

/* With no waiter to go back to, the path goes to the request's own last work, if there is any. */
static void lose_track(struct jr_follower *follower, enum jr_reason reason)
{
    const struct jr_chain_entry *first = jr_chain_last(follower);
    const struct jr_interval *work = jr_last_own_work(follower);
    if (jr_is_before_request(follower) &&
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

void jr_give_up(struct jr_follower *follower, enum jr_reason reason)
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

bool jr_go_to_origin(struct jr_follower *follower, uint32_t origin, uint64_t time, enum jr_via via)
{
    if (follower->now <= jr_chain_last(follower)->earliest)
        return false;
    if (!jr_can_follow(follower, origin) || jr_chain_waiter(follower, origin) != NULL) {
        jr_give_up(follower, JR_REASON_NO_WAKER);
        return false;
    }
    if (jr_only_passes_on(follower, origin, time)) {
        jr_give_up(follower, JR_REASON_OUTSIDE);
        return false;
    }
    jr_chain_move(follower, origin, time, via);
    return true;
}
