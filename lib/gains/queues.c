/*
 * A simulated queue serves the waiter that came first in the recording. A real one also lets
 * latecomers in, and takes time to wake a thread. The delays fitted here account for that.
 */
#include "gains/rules.h"

#include "base/heap.h"

/* A pool that was full with tasks waiting for less than this may well grow on demand. */
#define LEAST_QUEUEING_NS JR_MILLISECOND

static int compare_holds(const void *left, const void *right)
{
    const struct jr_hold *a = left;
    const struct jr_hold *b = right;
    if (a->resource != b->resource)
        return jr_compare(a->resource, b->resource);
    if (a->start.time != b->start.time)
        return jr_compare(a->start.time, b->start.time);
    return a->end.time != b->end.time ? jr_compare(a->end.time, b->end.time)
                                      : jr_compare(a->start.piece, b->start.piece);
}

struct queue {
    struct jr_graph *graph;
    struct jr_hold *holds;
    size_t count;
    uint64_t *first_requests; /* by hold: the earliest request of it and all later ones */
    jr_heap ends;
};

/* The result is the most holds at once, or JR_UNLIMITED if a task hardly waited for that many. */
static uint32_t size_of_pool(struct queue *queue)
{
    size_t most = 0;
    uint64_t queueing = 0;
    queue->ends.count = 0;
    for (size_t i = 0; i < queue->count; i++) {
        const struct jr_hold *hold = &queue->holds[i];
        while (queue->ends.count > 0 && queue->ends.items[0].key <= hold->start.time)
            jr_heap_pop(&queue->ends);
        jr_graph_check(queue->graph, jr_heap_push(&queue->ends, hold->end.time, 0));
        if (queue->ends.count > most)
            queueing = 0;
        most = JR_MAX(most, queue->ends.count);
        if (queue->ends.count == most && most > 0 && i + 1 < queue->count) {
            const uint64_t full_until = JR_MIN(queue->ends.items[0].key, hold[1].start.time);
            queueing += full_until -
                        JR_MIN(JR_MAX(queue->first_requests[i + 1], hold->start.time), full_until);
        }
    }
    return queueing >= JR_MIN(LEAST_QUEUEING_NS, (queue->holds[queue->count - 1].end.time -
                                                  queue->holds[0].start.time) /
                                                         100 +
                                                     1)
               ? (uint32_t)most
               : JR_UNLIMITED;
}

/* Serves the holds in the recorded order, and delays whatever would let a simulation depart from
 * it. */
static void fit_delays(struct queue *queue, uint32_t capacity)
{
    uint64_t granted = 0;
    uint64_t closed_until = 0;
    queue->ends.count = 0;
    for (size_t i = 0; i < queue->count; i++) {
        struct jr_hold *hold = &queue->holds[i];
        const bool reuses = queue->ends.count == capacity;
        const struct jr_heap_entry freed =
            reuses ? jr_heap_pop(&queue->ends) : (struct jr_heap_entry){0};
        granted = JR_MIN(JR_MAX(JR_MAX(granted, hold->requested_at), freed.key), hold->start.time);
        if (reuses && queue->first_requests[i] <= freed.key)
            queue->holds[freed.value].reuse_delay = granted - JR_MIN(freed.key, granted);
        else
            closed_until = granted;
        hold->entry_delay = closed_until - JR_MIN(hold->requested_at, closed_until);
        hold->start_delay = hold->start.time - granted;
        jr_graph_check(queue->graph, jr_heap_push(&queue->ends, hold->end.time, i));
    }
}

static void fit_queue(struct queue *queue, struct jr_resource *resource)
{
    uint64_t first_request = UINT64_MAX;
    for (size_t i = queue->count; i-- > 0;) {
        struct jr_hold *hold = &queue->holds[i];
        first_request = queue->first_requests[i] = JR_MIN(first_request, hold->requested_at);
        hold->start_delay = hold->start.time - hold->requested_at;
        resource->waited_ns += hold->start_delay;
        resource->held_ns += hold->end.time - hold->start.time;
    }
    if (resource->lock == 0)
        resource->capacity = resource->is_loop          ? 1
                             : resource->reuses_threads ? size_of_pool(queue)
                                                        : JR_UNLIMITED;
    if (resource->capacity != JR_UNLIMITED)
        fit_delays(queue, resource->capacity);
}

void jr_fit_queues(struct jr_graph *graph)
{
    struct jr_hold *holds = graph->holds.items;
    if (graph->holds.count == 0)
        return;
    qsort(holds, graph->holds.count, sizeof *holds, compare_holds);
    struct queue queue = {graph, .first_requests = calloc(graph->holds.count, sizeof(uint64_t))};
    jr_graph_check(graph, queue.first_requests != NULL);
    for (size_t first = 0;
         first < graph->holds.count && queue.first_requests != NULL && !jr_failed(graph->error);
         first += queue.count) {
        queue.holds = holds + first;
        queue.count = 1;
        while (first + queue.count < graph->holds.count &&
               queue.holds[queue.count].resource == queue.holds->resource)
            queue.count++;
        fit_queue(&queue, &graph->resources.items[queue.holds->resource]);
    }
    free(queue.first_requests);
    free(queue.ends.items);
}
