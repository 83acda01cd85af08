/* Keeps the waits that depend on something, and who was seen to hold each lock. */
#include "gains/reading.h"

/* A thread may do this much between two waits of one loop: after a timeout, and after a wake-up. */
#define LONGEST_POLL_WORK_NS (2 * JR_MILLISECOND)
#define LONGEST_GUARD_WORK_NS (200 * JR_MICROSECOND)

/* Each waiter reports the same holder, so a lock's last hold grows where it can. */
static bool join_holds(struct jr_load_hold *last, struct jr_load_hold hold)
{
    if (last->thread != hold.thread || hold.start > last->end ||
        (last->frame != hold.frame && last->frame != 0 && hold.frame != 0 && hold.end > last->end))
        return false;
    last->start = JR_MIN(last->start, hold.start);
    last->end = JR_MAX(last->end, hold.end);
    last->frame = last->frame != 0 ? last->frame : hold.frame;
    return true;
}

static void add_hold(struct jr_workload *workload, struct jr_load_hold hold)
{
    const uint64_t place = jr_map_get(&workload->last_holds, hold.lock);
    if (hold.thread == 0 || hold.end <= hold.start ||
        (place != 0 && join_holds(&workload->holds.items[place - 1], hold)))
        return;
    check(workload, JR_PUSH(workload->holds, hold) &&
                        jr_map_set(&workload->last_holds, hold.lock, workload->holds.count));
}

void jr_workload_end_share(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    const struct reading_thread *thread = jr_thread_state_of(sink, live);
    add_hold((struct jr_workload *)sink,
             (struct jr_load_hold){live->share_since, JR_MIN(time, thread->blocked_until),
                                   live->lock, live->holder, live->current_wait->waker_frame});
}

/* A wait that only a timer ended is the method's own doing, as a sleep is. */
static void count_as_sleep(const struct jr_thread_load *load, const struct jr_wait *wait)
{
    for (size_t i = JR_COUNT_UNTIL(load->demands, wait->end - 1);
         i-- > 0 && load->demands.items[i].start >= wait->start;)
        if (load->demands.items[i].activity == JR_ACTIVITY_WAIT)
            load->demands.items[i].activity = JR_ACTIVITY_SLEEP;
}

/* A thread that goes straight back to the same wait did not get what it was waiting for. */
static bool repeats(const struct reading_thread *thread, const struct jr_live_thread *live,
                    const struct jr_wait *wait)
{
    const struct jr_wait *last = &thread->last_wait;
    if (last->state != wait->state || jr_wait_is_io(wait) || last->lock != wait->lock ||
        last->object != wait->object || last->method != wait->method ||
        (last->frame != wait->frame && last->frame != 0 && wait->frame != 0) || thread->has_acted ||
        wait->activity != JR_ACTIVITY_WAIT)
        return false;
    return last->ending == JR_ENDED_BY_TIMEOUT ? thread->work_since_wait <= LONGEST_POLL_WORK_NS
                                               : thread->work_since_wait <= LONGEST_GUARD_WORK_NS &&
                                                     thread->calls_at_wait == live->calls;
}

/* The result is the start of the loop of waits that this one ends. A monitor's re-entry is no
 * break. */
static uint64_t follow_loop(struct reading_thread *thread, const struct jr_live_thread *live,
                            const struct jr_wait *wait)
{
    if (jr_wait_is_for_lock(wait)) {
        thread->has_acted |=
            thread->last_wait.state == JR_WAITING && wait->lock != thread->last_wait.lock;
        return wait->start;
    }
    const uint64_t start = repeats(thread, live, wait) ? thread->last_wait.start : wait->start;
    thread->last_wait = *wait;
    thread->last_wait.start = start;
    thread->work_since_wait = 0;
    thread->calls_at_wait = live->calls;
    thread->has_acted = false;
    return start;
}

void jr_workload_add_connect(struct jr_workload *workload, const struct jr_event *io)
{
    const uint64_t last = jr_map_get(&workload->last_connects, io->io.target);
    if (!JR_PUSH(workload->connects, (struct jr_load_connect){io->time, io->thread, 0})) {
        jr_fail_memory(workload->error);
        return;
    }
    if (jr_map_get(&workload->first_connects, io->io.target) != 0)
        workload->connects.items[last - 1].next = (uint32_t)workload->connects.count;
    else
        check(workload,
              jr_map_set(&workload->first_connects, io->io.target, workload->connects.count));
    check(workload, jr_map_set(&workload->last_connects, io->io.target, workload->connects.count));
}

/* An accept is ended by the oldest connect to its address, if a traced thread made one. */
static void find_connect(struct jr_workload *workload, const struct jr_wait *accept,
                         struct jr_load_wait *kept)
{
    const uint64_t first = jr_map_take(&workload->first_connects, accept->object);
    if (first == 0)
        return;
    const struct jr_load_connect *connect = &workload->connects.items[first - 1];
    kept->waker = connect->thread;
    kept->woken_at = connect->time;
    check(workload, connect->next == 0 ||
                        jr_map_set(&workload->first_connects, accept->object, connect->next));
}

void jr_workload_end_wait(struct jr_sink *sink, struct jr_live_thread *live,
                          const struct jr_wait *wait)
{
    struct jr_workload *workload = (struct jr_workload *)sink;
    struct reading_thread *thread = jr_thread_state_of(sink, live);
    struct jr_thread_load *load = thread->load;
    if (load == NULL)
        return;
    const bool is_for_lock = jr_wait_is_for_lock(wait);
    /* A timer or a poller only passes a wake-up on, so such a wait keeps its length. */
    const bool has_waker =
        wait->waker != 0 && !jr_is_service_thread(&workload->catalogue->threads.items[wait->waker]);
    const uint64_t loop_start = follow_loop(thread, live, wait);
    struct jr_load_wait kept = {.start = has_waker ? loop_start : wait->start,
                                .end = wait->end,
                                .woken_at = wait->woken_at,
                                .waker = has_waker ? wait->waker : 0,
                                .lock = is_for_lock ? wait->lock : 0,
                                .frame = wait->frame,
                                .is_idle = wait->activity == JR_ACTIVITY_IDLE,
                                .is_poll =
                                    wait->activity == JR_ACTIVITY_IDLE && jr_wait_is_io(wait),
                                .timed_out = wait->ending == JR_ENDED_BY_TIMEOUT};
    if (kept.is_poll && wait->operation == JR_IO_ACCEPT)
        find_connect(workload, wait, &kept);
    if (kept.timed_out || (wait->waker != 0 && !has_waker))
        count_as_sleep(load, wait);
    if (is_for_lock && wait->longest_holder == 0)
        add_hold(workload,
                 (struct jr_load_hold){wait->start, wait->woken_at, wait->lock, kept.waker, 0});
    load->polls_between_tasks |= kept.is_poll && wait->start >= thread->task_end;
    while (load->waits.count > 0 && load->waits.items[load->waits.count - 1].start >= kept.start)
        load->waits.count--;
    if (has_waker || is_for_lock || kept.is_idle)
        check(workload, JR_PUSH(load->waits, kept));
}
