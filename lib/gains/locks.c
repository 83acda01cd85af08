/*
 * A trace shows who held a lock only while another thread waited for it. But a line of code that
 * was once seen holding a lock holds it whenever it runs, so stacks give the other holds.
 */
#include "gains/rules.h"

#include "format/limits.h"
#include "model/site.h"

/* A thread that seems to let a lock go for less than this has kept it. */
#define SHORTEST_RELEASE_NS (JR_MILLISECOND / 2)

enum {
    /* A line that holds several locks, as for one account among many, implies none of them. */
    SEVERAL_LOCKS = -1,
    /* If more than this part of the implied time overlaps other holds, the lines hold other locks.
     */
    MOST_OVERLAP_DIVISOR = 10,
};

struct lock_hold {
    uint64_t requested_at;
    struct jr_point start;
    uint64_t end;
    uint32_t lock, thread;
    bool has_waited, is_implied;
};

struct finder {
    struct jr_graph *graph;
    JR_ARRAY(struct lock_hold) holds;
    struct jr_map takers;         /* a lock and a method in which a thread waited for it */
    struct jr_map locks_of_sites; /* by jr_site_key */
    uint32_t *locks_of_frames;    /* plus one; zero until it is worked out */
};

static void add(struct finder *finder, struct lock_hold hold)
{
    if (jr_is_within_piece(finder->graph, hold.start))
        jr_graph_check(finder->graph, JR_PUSH(finder->holds, hold));
}

/* A waiter has the lock when its wait ends, for how long only later waiters or its stack tell. */
static void add_waits(struct finder *finder, uint32_t thread, const struct jr_thread_load *load)
{
    for (size_t i = 0; i < load->waits.count; i++) {
        const struct jr_load_wait *wait = &load->waits.items[i];
        if (wait->lock == 0)
            continue;
        struct jr_load_wait blocked = *wait;
        blocked.waker = 0;
        const struct jr_point end = jr_wait_end_point(finder->graph, thread, &blocked);
        const uint32_t taker = jr_site_of(finder->graph->catalogue, wait->frame, 0, NULL).method;
        jr_graph_check(finder->graph,
                       jr_map_set(&finder->takers, jr_map_pair(wait->lock, taker), true));
        if (!end.is_second && finder->graph->pieces.items[end.piece].start <= wait->start)
            add(finder,
                (struct lock_hold){wait->start, end, end.time, wait->lock, thread, true, false});
    }
}

/* The line in the method that took the lock covers all that it calls, so it is the best witness. */
static struct jr_site holding_site(const struct finder *finder, const struct jr_load_hold *hold)
{
    const struct jr_catalogue *catalogue = finder->graph->catalogue;
    uint32_t frame = hold->frame;
    for (uint32_t depth = 0; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[frame];
        if (row->method != 0 && jr_map_get(&finder->takers, jr_map_pair(hold->lock, row->method)))
            return (struct jr_site){row->method, row->line};
        frame = row->parent;
    }
    return jr_site_of(catalogue, hold->frame, 0, NULL);
}

static void add_seen_hold(struct finder *finder, const struct jr_load_hold *hold)
{
    const struct jr_point start =
        jr_second_point(jr_point_from(finder->graph, hold->thread, hold->start));
    add(finder,
        (struct lock_hold){hold->start, start, hold->end, hold->lock, hold->thread, false, false});
    const struct jr_site site = holding_site(finder, hold);
    if (site.line == 0)
        return;
    const uint64_t known = jr_map_get(&finder->locks_of_sites, jr_site_key(site));
    jr_graph_check(
        finder->graph,
        jr_map_set(&finder->locks_of_sites, jr_site_key(site),
                   known == 0 || known == hold->lock ? hold->lock : (uint64_t)SEVERAL_LOCKS));
}

static uint32_t lock_of_stack(const struct finder *finder, uint32_t innermost)
{
    uint32_t *known = &finder->locks_of_frames[innermost];
    uint32_t frame = innermost;
    for (uint32_t depth = 0; *known == 0 && frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &finder->graph->catalogue->stack_frames.items[frame];
        const uint64_t lock = jr_map_get(&finder->locks_of_sites,
                                         jr_site_key((struct jr_site){row->method, row->line}));
        if (lock != 0 && lock != (uint64_t)SEVERAL_LOCKS)
            *known = (uint32_t)lock + 1;
        frame = row->parent;
    }
    *known = JR_MAX(*known, 1);
    return *known - 1;
}

static void add_implied_holds(struct finder *finder, uint32_t thread,
                              const struct jr_thread_load *load)
{
    const struct jr_catalogue *catalogue = finder->graph->catalogue;
    for (size_t i = 0; i < load->demands.count; i++) {
        const struct jr_demand *demand = &load->demands.items[i];
        const bool may_have_let_go = demand->activity == JR_ACTIVITY_LOCK ||
                                     demand->activity == JR_ACTIVITY_WAIT ||
                                     demand->activity == JR_ACTIVITY_IDLE;
        const uint32_t lock = may_have_let_go ? 0 : lock_of_stack(finder, demand->frame);
        if (lock != 0 && catalogue->locks.items[lock].jvm == catalogue->threads.items[thread].jvm)
            add(finder, (struct lock_hold){
                            demand->start,
                            jr_second_point(jr_point_from(finder->graph, thread, demand->start)),
                            jr_demand_end(load, i), lock, thread, false, true});
    }
}

static int compare_holds(const void *left, const void *right)
{
    const struct lock_hold *a = left;
    const struct lock_hold *b = right;
    if (a->lock != b->lock)
        return jr_compare(a->lock, b->lock);
    if (a->start.time != b->start.time)
        return jr_compare(a->start.time, b->start.time);
    if (a->has_waited != b->has_waited)
        return a->has_waited ? -1 : 1;
    return a->end != b->end ? jr_compare(a->end, b->end) : jr_compare(a->thread, b->thread);
}

/* Two threads cannot hold one lock at once, so much overlap refutes what the stacks imply. */
static bool stacks_tell_holds(const struct lock_hold *first, const struct lock_hold *end)
{
    uint64_t implied = 0;
    uint64_t overlap = 0;
    const struct lock_hold *longest = first;
    for (const struct lock_hold *hold = first; hold < end; hold++) {
        implied += hold->is_implied ? hold->end - hold->start.time : 0;
        if (hold->thread != longest->thread && hold->start.time < longest->end &&
            (hold->is_implied || longest->is_implied))
            overlap += JR_MIN(hold->end, longest->end) - hold->start.time;
        if (hold->end > longest->end)
            longest = hold;
    }
    return implied > 0 && overlap <= implied / MOST_OVERLAP_DIVISOR;
}

/* The result is the wait that the thread is in at `time`, and not at its edge; or NULL. */
static const struct jr_load_wait *wait_around(const struct jr_thread_load *load, uint64_t time)
{
    const size_t begun = JR_COUNT_UNTIL(load->waits, time);
    const struct jr_load_wait *wait = begun > 0 ? &load->waits.items[begun - 1] : NULL;
    return wait != NULL && wait->start < time && time < wait->end ? wait : NULL;
}

/*
 * A holder is read only now and then. It has surely let go once it is idle or its piece ends, and
 * it cannot let go in the middle of a wait.
 */
static uint64_t release_of(const struct jr_graph *graph, const struct lock_hold *hold)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, hold->thread);
    const uint64_t end = JR_MIN(hold->end, graph->pieces.items[hold->start.piece].end);
    for (size_t i = JR_COUNT_UNTIL(load->waits, hold->start.time - 1);
         i < load->waits.count && load->waits.items[i].start < end; i++) {
        const struct jr_load_wait *wait = &load->waits.items[i];
        if (wait->is_idle || wait->lock == hold->lock || wait->end > end)
            return wait->start;
    }
    return end;
}

/* The result is when the sleep or I/O began that the thread is in at `time`; or else `time`. */
static uint64_t start_of_delay(const struct jr_thread_load *load, uint64_t time)
{
    const size_t begun = JR_COUNT_UNTIL(load->demands, time);
    const struct jr_demand *demand = begun > 0 ? &load->demands.items[begun - 1] : NULL;
    return demand != NULL && demand->kind == JR_DEMAND_DELAY &&
                   demand->activity != JR_ACTIVITY_LOCK && demand->activity != JR_ACTIVITY_WAIT
               ? demand->start
               : time;
}

/* The result is when the lock is free again. */
static uint64_t keep(struct jr_graph *graph, struct lock_hold hold, uint32_t resource,
                     uint64_t free_at)
{
    /* A holder that is first seen in a wait, a sleep or I/O took the lock before it. */
    if (!hold.has_waited) {
        const struct jr_thread_load *load = jr_load_of(graph->workload, hold.thread);
        const struct jr_load_wait *wait = wait_around(load, hold.start.time);
        const uint64_t delayed_at = start_of_delay(load, hold.start.time);
        if (wait != NULL)
            hold.requested_at = hold.start.time = wait->start;
        else if (delayed_at >= JR_MAX(free_at, graph->pieces.items[hold.start.piece].start))
            hold.requested_at = hold.start.time = delayed_at;
    }
    const struct jr_point end = {release_of(graph, &hold), hold.start.piece, false};
    if (!hold.has_waited &&
        (end.time <= hold.start.time ||
         hold.start.time < JR_MAX(free_at, graph->pieces.items[end.piece].start)))
        return free_at;
    if (hold.has_waited)
        jr_graph_wait(graph, hold.requested_at, hold.start);
    jr_graph_check(graph,
                   JR_PUSH(graph->holds,
                           (struct jr_hold){.request = {hold.requested_at, hold.start.piece, false},
                                            .start = hold.start,
                                            .end = end,
                                            .requested_at = hold.requested_at,
                                            .resource = resource}));
    return end.time;
}

/* Joins the holds of one thread that touch, and ends each where another thread's begins. */
static void keep_holds_of_lock(struct jr_graph *graph, const struct lock_hold *first,
                               const struct lock_hold *end)
{
    const bool keeps_implied = stacks_tell_holds(first, end);
    const uint32_t resource = jr_graph_add_resource(
        graph, (struct jr_resource){.lock = first->lock,
                                    .jvm = graph->catalogue->locks.items[first->lock].jvm,
                                    .capacity = 1,
                                    .has_unseen_holds = !keeps_implied});
    struct lock_hold open = {0};
    uint64_t free_at = 0;
    for (const struct lock_hold *hold = first; hold < end; hold++) {
        if (hold->is_implied && !keeps_implied)
            continue;
        if (!hold->has_waited && hold->start.piece == open.start.piece &&
            hold->start.time <= open.end + SHORTEST_RELEASE_NS) {
            open.end = JR_MAX(open.end, hold->end);
            continue;
        }
        open.end = JR_MIN(open.end, hold->start.time);
        if (open.thread != 0)
            free_at = keep(graph, open, resource, free_at);
        open = *hold;
    }
    if (open.thread != 0)
        keep(graph, open, resource, free_at);
}

void jr_hold_locks(struct jr_graph *graph)
{
    const struct jr_workload *workload = graph->workload;
    struct finder finder = {
        graph, .locks_of_frames = calloc(graph->catalogue->stack_frames.count, sizeof(uint32_t))};
    jr_graph_check(graph, finder.locks_of_frames != NULL);
    for (uint32_t thread = 0; thread < workload->threads.count; thread++)
        if (jr_load_of(workload, thread) != NULL)
            add_waits(&finder, thread, jr_load_of(workload, thread));
    for (size_t i = 0; i < workload->holds.count; i++)
        add_seen_hold(&finder, &workload->holds.items[i]);
    for (uint32_t thread = 0; thread < workload->threads.count && finder.locks_of_sites.count > 0;
         thread++)
        if (jr_load_of(workload, thread) != NULL && !jr_failed(graph->error))
            add_implied_holds(&finder, thread, jr_load_of(workload, thread));

    if (finder.holds.count > 0)
        qsort(finder.holds.items, finder.holds.count, sizeof *finder.holds.items, compare_holds);
    for (size_t first = 0, end = 0; first < finder.holds.count && !jr_failed(graph->error);
         first = end) {
        while (end < finder.holds.count &&
               finder.holds.items[end].lock == finder.holds.items[first].lock)
            end++;
        keep_holds_of_lock(graph, finder.holds.items + first, finder.holds.items + end);
    }
    free(finder.holds.items);
    free(finder.locks_of_frames);
    jr_map_free(&finder.takers);
    jr_map_free(&finder.locks_of_sites);
}
