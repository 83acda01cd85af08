#include "replay/waits.h"

#include "model/activity.h"

void jr_waits_begin_state(struct jr_thread_waits *waits, const struct jr_catalogue *catalogue,
                          struct jr_wait wait, const struct jr_event *state)
{
    const uint32_t blocker =
        state->state.blocker != 0 ? (uint32_t)state->state.blocker : waits->next_blocker;
    wait.end = UINT64_MAX;
    wait.woken_at = wait.start;
    wait.object = wait.lock != 0            ? catalogue->locks.items[wait.lock].class_name
                  : wait.state == JR_PARKED ? blocker
                                            : 0;
    waits->state = wait;
    waits->next_blocker = waits->holder = 0;
}

static void end_hold(struct jr_thread_waits *waits, uint64_t time)
{
    struct jr_wait *wait = &waits->state;
    if (waits->holder == 0 ||
        time - waits->hold_start <= wait->longest_hold_end - wait->longest_hold_start)
        return;
    wait->longest_holder = waits->holder;
    wait->longest_hold_start = waits->hold_start;
    wait->longest_hold_end = time;
}

void jr_waits_begin_share(struct jr_thread_waits *waits, const struct jr_event *state)
{
    waits->state.frame = (uint32_t)state->state.frame;
    waits->state.waker_frame = (uint32_t)state->state.waker_frame;
    waits->state.is_inferred = state->state.inferred != 0;
    waits->state.is_waker_inferred = state->state.waker_inferred != 0;
    waits->state.waker_method = (uint32_t)state->state.holder_method;
    if (state->state.holder == waits->holder)
        return;
    end_hold(waits, state->time);
    waits->holder = (uint32_t)state->state.holder;
    waits->hold_start = state->time;
}

void jr_waits_end_state(struct jr_thread_waits *waits, uint64_t time)
{
    end_hold(waits, time);
    waits->ended = waits->state;
    waits->ended.end = time;
    waits->state = (struct jr_wait){0};
}

void jr_waits_begin_io(struct jr_thread_waits *waits, const struct jr_event *io, uint32_t method)
{
    const bool awaits_work = io->io.operation == JR_IO_ACCEPT || io->io.operation == JR_IO_POLL;
    waits->io = (struct jr_wait){.start = io->time,
                                 .end = jr_event_end(io),
                                 .operation = (enum jr_io_operation)io->io.operation,
                                 .activity = awaits_work                   ? JR_ACTIVITY_IDLE
                                             : io->io.kind == JR_IO_SOCKET ? JR_ACTIVITY_SOCKET
                                                                           : JR_ACTIVITY_FILE,
                                 .object = (uint32_t)io->io.target,
                                 .frame = (uint32_t)io->io.frame,
                                 .method = method,
                                 .is_inferred = io->io.inferred != 0,
                                 .woken_at = io->time};
}

void jr_waits_take_activity(struct jr_thread_waits *waits, const struct jr_event *activity)
{
    if (activity->activity.wait != JR_ACTIVITY_RUNNING)
        waits->state.activity = (enum jr_activity)activity->activity.wait;
    /* A service thread's I/O is a wait for work. */
    if (activity->activity.activity == JR_ACTIVITY_IDLE && activity->time < waits->io.end)
        waits->io.activity = JR_ACTIVITY_IDLE;
}

void jr_waits_take_wake(struct jr_thread_waits *waits, const struct jr_event *wake)
{
    struct jr_wait *wait = waits->state.state != JR_RUNNING ? &waits->state : &waits->ended;
    if (wait->end < wake->time || wake->wake.cause == JR_WAKE_OTHER)
        return;
    wait->waker = 0;
    wait->ending = wake->wake.cause == JR_WAKE_TIMEOUT     ? JR_ENDED_BY_TIMEOUT
                   : wake->wake.cause == JR_WAKE_INTERRUPT ? JR_ENDED_BY_INTERRUPT
                                                           : JR_ENDED_BY_UNKNOWN;
}

/* The result is JR_ENDED_BY_UNKNOWN if such an arrow cannot end such a wait. */
static enum jr_wait_ending ending_by(const struct jr_wait *wait, const struct jr_event *arrow)
{
    const bool is_io = jr_wait_is_io(wait);
    const bool is_for_lock = jr_wait_is_for_lock(wait);
    const bool is_poll = is_io && wait->operation == JR_IO_POLL;
    const bool is_read = is_io && wait->operation == JR_IO_READ;
    switch (arrow->arrow.kind) {
    case JR_ARROW_HAND_OFF:
        return is_for_lock ? JR_ENDED_BY_RELEASE : JR_ENDED_BY_UNKNOWN;
    case JR_ARROW_NOTIFY:
        return wait->state == JR_WAITING ? JR_ENDED_BY_NOTIFY : JR_ENDED_BY_UNKNOWN;
    case JR_ARROW_UNPARK:
        return is_for_lock && wait->state == JR_PARKED ? JR_ENDED_BY_RELEASE
               : wait->state == JR_PARKED || is_poll   ? JR_ENDED_BY_UNPARK
                                                       : JR_ENDED_BY_UNKNOWN;
    case JR_ARROW_JOIN:
        return is_io || is_for_lock ? JR_ENDED_BY_UNKNOWN : JR_ENDED_BY_JOIN;
    case JR_ARROW_SOCKET:
        return is_poll || (is_read && jr_event_end(arrow) <= wait->end) ? JR_ENDED_BY_WRITE
                                                                        : JR_ENDED_BY_UNKNOWN;
    case JR_ARROW_MESSAGE:
        return is_for_lock || wait->state == JR_SLEEPING ? JR_ENDED_BY_UNKNOWN
                                                         : JR_ENDED_BY_MESSAGE;
    case JR_ARROW_TASK:
        return wait->activity == JR_ACTIVITY_IDLE ? JR_ENDED_BY_TASK : JR_ENDED_BY_UNKNOWN;
    default:
        return JR_ENDED_BY_UNKNOWN;
    }
}

/*
 * Of several arrows, the first of the highest rank names the waker. A message or a task only
 * suggests one, but says more than the JDK's poller or timer that passed the wake-up on.
 */
static uint32_t rank_of(const struct jr_catalogue *catalogue, enum jr_wait_ending ending,
                        uint32_t waker)
{
    if (waker == 0)
        return 0;
    if (ending == JR_ENDED_BY_MESSAGE || ending == JR_ENDED_BY_TASK)
        return 2;
    return jr_is_service_thread(&catalogue->threads.items[waker]) ? 1 : 3;
}

static bool offer_arrow(struct jr_wait *wait, const struct jr_catalogue *catalogue,
                        const struct jr_event *arrow)
{
    if (wait->end <= wait->start || wait->end < arrow->time ||
        wait->ending == JR_ENDED_BY_TIMEOUT || wait->ending == JR_ENDED_BY_INTERRUPT)
        return false;
    const enum jr_wait_ending ending = ending_by(wait, arrow);
    const uint32_t waker = (uint32_t)arrow->arrow.from;
    if (ending == JR_ENDED_BY_UNKNOWN ||
        rank_of(catalogue, ending, waker) <= rank_of(catalogue, wait->ending, wait->waker))
        return false;
    wait->ending = ending;
    wait->waker = waker;
    /* A hand-off is drawn where the new holder runs, which is later than the release. */
    if (arrow->arrow.kind != JR_ARROW_HAND_OFF || wait->blocked_ns == 0)
        wait->woken_at = arrow->time;
    return true;
}

void jr_waits_take_arrow(struct jr_thread_waits *waits, const struct jr_catalogue *catalogue,
                         const struct jr_event *arrow)
{
    if (!offer_arrow(&waits->io, catalogue, arrow) && !offer_arrow(&waits->ended, catalogue, arrow))
        offer_arrow(&waits->state, catalogue, arrow);
}
