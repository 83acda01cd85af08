/* Links each wait for another thread's result to the instant at which that result was there. */
#include "gains/rules.h"

#include "base/strings.h"
#include "format/limits.h"

#include <string.h>

enum {
    /* The waiters of a barrier wake each other in turn. This bounds the search for the first. */
    LONGEST_CHAIN_OF_WAKERS = 1024,
    /* A moment is this part of a thread's work. */
    MOMENT_DIVISOR = 100,
    SLEEPS_OF_A_LOOP = 3,
};

struct jr_point jr_wait_end_point(const struct jr_graph *graph, uint32_t thread,
                                  const struct jr_load_wait *wait)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, thread);
    uint64_t time = wait->waker != 0 ? JR_MAX(wait->start, wait->woken_at) : wait->start;
    for (size_t i = JR_COUNT_UNTIL(load->demands, wait->end - 1);
         i-- > 0 && jr_demand_end(load, i) > time;)
        if (load->demands.items[i].kind == JR_DEMAND_DELAY)
            time = jr_demand_end(load, i);
    time = JR_MIN(time, wait->end);
    return time > wait->start ? jr_point_at(graph, thread, time)
                              : jr_second_point(jr_point_from(graph, thread, time));
}

/* A worker that a shutdown has interrupted says only that the last task is over. */
static bool is_leaving(const struct jr_graph *graph, const struct jr_load_wait *wait)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, wait->waker);
    const size_t begun = load != NULL ? JR_COUNT_UNTIL(load->waits, wait->woken_at) : 0;
    const struct jr_load_wait *last = begun > 0 ? &load->waits.items[begun - 1] : NULL;
    return last != NULL && last->is_idle && last->waker == 0 && !last->is_poll &&
           !last->timed_out &&
           JR_COUNT_UNTIL(load->tasks, wait->woken_at) == JR_COUNT_UNTIL(load->tasks, last->start);
}

static struct jr_point end_of_last_task(const struct jr_graph *graph, uint32_t jvm, uint64_t time)
{
    struct jr_point last = {0};
    for (uint32_t thread = 1; thread < graph->workload->threads.count; thread++) {
        const uint32_t number = jr_point_at(graph, thread, time).piece;
        const struct jr_piece *piece = &graph->pieces.items[number];
        if (piece->task != NULL && graph->resources.items[piece->pool].jvm == jvm &&
            piece->end <= time && piece->end > last.time)
            last = jr_piece_end(graph, number);
    }
    return last;
}

struct jr_point jr_waker_point(const struct jr_graph *graph, const struct jr_load_wait *wait)
{
    return !wait->is_idle && is_leaving(graph, wait)
               ? end_of_last_task(graph, graph->catalogue->threads.items[wait->waker].jvm,
                                  wait->woken_at)
               : jr_point_at(graph, wait->waker, wait->woken_at);
}

/* The result is the JDK's method that the program called to wait, or NULL. */
static const struct jr_method *awaited_method(const struct jr_catalogue *catalogue, uint32_t frame)
{
    const struct jr_method *method = NULL;
    for (uint32_t depth = 0; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[frame];
        if (!row->in_jdk)
            break;
        method = &catalogue->methods.items[row->method];
        frame = row->parent;
    }
    return method;
}

static bool is_barrier(const struct jr_catalogue *catalogue, const struct jr_load_wait *wait)
{
    const struct jr_method *method = awaited_method(catalogue, wait->frame);
    return method != NULL && method->label != NULL &&
           (jr_has_prefix(method->label, "java.util.concurrent.CyclicBarrier.") ||
            jr_has_prefix(method->label, "java.util.concurrent.Phaser."));
}

static bool is_for_room_in_queue(const struct jr_catalogue *catalogue,
                                 const struct jr_load_wait *wait)
{
    const struct jr_method *method = awaited_method(catalogue, wait->frame);
    return method != NULL && method->label != NULL &&
           (jr_has_suffix(method->label, "Queue.put") ||
            jr_has_suffix(method->label, "Queue.offer"));
}

/* The result is the wait that the last thread to arrive ended. */
static const struct jr_load_wait *first_released(const struct jr_graph *graph,
                                                 const struct jr_load_wait *wait)
{
    const struct jr_load_wait *first = wait;
    for (size_t i = 0; i < LONGEST_CHAIN_OF_WAKERS; i++) {
        const struct jr_thread_load *load = jr_load_of(graph->workload, first->waker);
        const size_t begun = load != NULL ? JR_COUNT_UNTIL(load->waits, first->woken_at) : 0;
        const struct jr_load_wait *earlier = begun > 0 ? &load->waits.items[begun - 1] : NULL;
        if (earlier == NULL || earlier->waker == 0 || earlier->end > first->woken_at ||
            earlier->woken_at < wait->start || !is_barrier(graph->catalogue, earlier))
            break;
        first = earlier;
    }
    return first;
}

/* The waker depends on the waiter too, though it did not have to wait in the recording. */
static void link_back(struct jr_graph *graph, uint32_t thread, const struct jr_load_wait *wait)
{
    const struct jr_point arrival = jr_point_from(graph, thread, wait->start);
    if (is_barrier(graph->catalogue, wait)) {
        const struct jr_point release = jr_waker_point(graph, first_released(graph, wait));
        if (arrival.time < release.time)
            jr_graph_link(graph, arrival, release, 0);
    } else if (is_for_room_in_queue(graph->catalogue, wait)) {
        const uint32_t consumer = jr_waker_point(graph, wait).piece;
        if (consumer != 0 && arrival.time < graph->pieces.items[consumer].end)
            jr_graph_link(graph, arrival, jr_piece_end(graph, consumer), 0);
    }
}

/* Whether the waker was in a loop of sleeps, and began at most one more after the waiter did. */
static bool ended_with_next_sleep(const struct jr_graph *graph, const struct jr_piece *waker,
                                  const struct jr_load_wait *wait)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, waker->thread);
    const size_t waits = JR_COUNT_UNTIL(load->waits, wait->woken_at);
    const uint64_t last_wait_end = waits > 0 ? load->waits.items[waits - 1].end : 0;
    const struct jr_demand *later = NULL;
    size_t sleeps = 0;
    for (size_t i = JR_COUNT_UNTIL(load->demands, wait->woken_at);
         i-- > 0 && sleeps < SLEEPS_OF_A_LOOP;) {
        const struct jr_demand *demand = &load->demands.items[i];
        if (demand->activity != JR_ACTIVITY_SLEEP)
            continue;
        if (demand->start < JR_MAX(last_wait_end, waker->start) ||
            (later != NULL && (demand->frame != later->frame || demand->call != later->call ||
                               demand->start > wait->start)))
            return false;
        later = demand;
        sleeps++;
    }
    return sleeps == SLEEPS_OF_A_LOOP;
}

/*
 * A program stops a background thread with a flag, which no trace shows, and then awaits its end.
 * A wait that comes straight after another is rather one of several joins.
 */
static bool may_follow_a_stop(const struct jr_graph *graph, const struct jr_load_wait *wait,
                              const struct jr_load_wait *earlier, struct jr_point from)
{
    const struct jr_piece *waker = &graph->pieces.items[from.piece];
    const uint64_t moment = (from.time - waker->start) / MOMENT_DIVISOR;
    if (from.piece == 0 || wait->is_idle || waker->start >= wait->start ||
        waker->end > from.time + moment)
        return false;
    return ended_with_next_sleep(graph, waker, wait) ||
           (from.time - wait->start <= moment && waker->task == NULL &&
            (earlier == NULL || earlier->end + moment < wait->start));
}

static void link_wait(struct jr_graph *graph, uint32_t thread, const struct jr_load_wait *wait)
{
    const struct jr_point end = jr_wait_end_point(graph, thread, wait);
    if (!jr_is_within_piece(graph, end) || graph->pieces.items[end.piece].start > wait->start)
        return;
    /* What comes from outside the trace keeps its time. */
    const struct jr_point from =
        wait->waker != 0 ? jr_waker_point(graph, wait) : (struct jr_point){end.time, 0, false};
    if (from.time < wait->start || from.time > end.time || from.piece == end.piece)
        return;
    if (may_follow_a_stop(graph, wait,
                          wait > jr_load_of(graph->workload, thread)->waits.items ? wait - 1 : NULL,
                          from)) {
        graph->pieces.items[from.piece].was_stopped = true;
        jr_graph_cut(graph, end);
        jr_graph_check(graph, JR_PUSH(graph->stops, (struct jr_link_request){
                                                        jr_piece_end(graph, from.piece), end, 0}));
        return;
    }
    jr_graph_wait(graph, wait->start, end);
    jr_graph_link(graph, from, end, end.time - from.time);
    if (wait->waker != 0 && wait->frame != 0)
        link_back(graph, thread, wait);
}

void jr_link_waits(struct jr_graph *graph)
{
    for (uint32_t thread = 0; thread < graph->workload->threads.count; thread++) {
        const struct jr_thread_load *load = jr_load_of(graph->workload, thread);
        for (size_t i = 0; load != NULL && i < load->waits.count; i++)
            if (load->waits.items[i].lock == 0)
                link_wait(graph, thread, &load->waits.items[i]);
        for (size_t i = 0; load != NULL && i < load->arrows.count; i++) {
            const struct jr_load_arrow *arrow = &load->arrows.items[i];
            if (jr_arrow_crosses_jvms(arrow->kind))
                jr_graph_link(graph, jr_point_at(graph, arrow->from, arrow->start),
                              jr_second_point(jr_point_at(graph, thread, arrow->end)), 0);
        }
    }
}
