/* Finds what let each piece start, and queues the piece for a thread of its pool. */
#include "gains/rules.h"

/* A thread that hands a task over this soon after a poll only passes on what has arrived. */
#define LONGEST_DISPATCH_NS (5 * JR_MILLISECOND)

/* A piece could start at `due`, which lies at a fixed time after a point. */
struct trigger {
    struct jr_point point;
    uint64_t due;
};

static struct trigger from_outside(uint64_t time)
{
    return (struct trigger){{time, 0, false}, time};
}

static struct trigger after_arrow(const struct jr_graph *graph, const struct jr_load_arrow *arrow,
                                  uint64_t due)
{
    return (struct trigger){jr_point_at(graph, arrow->from, arrow->start),
                            JR_MAX(due, arrow->start)};
}

/* The result is the first such arrow that ends from `start` to `end`, or NULL. */
static const struct jr_load_arrow *first_arrow(const struct jr_thread_load *load,
                                               enum jr_arrow_kind kind, uint64_t start,
                                               uint64_t end)
{
    for (size_t i = start > 0 ? JR_COUNT_UNTIL(load->arrows, start - 1) : 0;
         i < load->arrows.count && load->arrows.items[i].end <= end; i++)
        if (load->arrows.items[i].kind == kind)
            return &load->arrows.items[i];
    return NULL;
}

/* A server may note a request just before it reads the first byte, or just after. */
const struct jr_load_arrow *jr_arrow_of_request(const struct jr_graph *graph,
                                                const struct jr_load_request *request)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, request->thread);
    const struct jr_piece *piece =
        &graph->pieces.items[jr_point_from(graph, request->thread, request->begun).piece];
    const uint64_t earliest = request->arrival - JR_MIN(request->arrival, LONGEST_DISPATCH_NS);
    const struct jr_load_arrow *arrow =
        load != NULL ? first_arrow(load, JR_ARROW_SOCKET, JR_MAX(earliest, piece->start),
                                   JR_MIN(piece->end, request->end))
                     : NULL;
    return arrow != NULL && arrow->start <= request->begun ? arrow : NULL;
}

static const struct jr_load_request *request_begun_in(const struct jr_thread_load *load,
                                                      const struct jr_piece *piece)
{
    const size_t earlier = piece->start > 0 ? JR_COUNT_UNTIL(load->requests, piece->start - 1) : 0;
    return earlier < load->requests.count && load->requests.items[earlier].begun < piece->end
               ? &load->requests.items[earlier]
               : NULL;
}

static const struct jr_load_wait *last_wait_before(const struct jr_thread_load *load, uint64_t time)
{
    const size_t begun = load != NULL && time > 0 ? JR_COUNT_UNTIL(load->waits, time - 1) : 0;
    return begun > 0 ? &load->waits.items[begun - 1] : NULL;
}

static bool only_dispatches(const struct jr_graph *graph, struct jr_point hand_over,
                            bool begins_request)
{
    const struct jr_piece *piece = &graph->pieces.items[hand_over.piece];
    const struct jr_load_wait *wait =
        last_wait_before(jr_load_of(graph->workload, piece->thread), hand_over.time);
    return wait != NULL && wait->is_poll && piece->read == NULL && wait->end >= piece->start &&
           (begins_request || hand_over.time <= wait->end + LONGEST_DISPATCH_NS);
}

static struct trigger trigger_of_task(const struct jr_graph *graph, uint32_t thread,
                                      const struct jr_load_task *task, const struct jr_piece *piece)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, thread);
    const struct jr_load_arrow *hand_over =
        first_arrow(load, JR_ARROW_TASK, task->start, task->start);
    const struct trigger trigger =
        hand_over != NULL      ? after_arrow(graph, hand_over, task->due)
        : task->from == thread ? (struct trigger){jr_point_at(graph, thread, task->due), task->due}
                               : from_outside(task->due);
    if (piece == NULL ||
        (trigger.point.piece != 0 &&
         !only_dispatches(graph, trigger.point, request_begun_in(load, piece) != NULL)))
        return trigger;
    const struct jr_load_arrow *write =
        first_arrow(load, JR_ARROW_SOCKET, piece->start, piece->end);
    return write != NULL && write->start <= trigger.due ? after_arrow(graph, write, trigger.due)
                                                        : from_outside(trigger.due);
}

static struct trigger trigger_of_read(const struct jr_graph *graph,
                                      const struct jr_thread_load *load,
                                      const struct jr_piece *piece)
{
    const struct jr_load_read *read = piece->read;
    const struct jr_load_arrow *write =
        first_arrow(load, JR_ARROW_SOCKET, piece->start, piece->end);
    const struct jr_load_request *request = request_begun_in(load, piece);
    if (write != NULL && write->start <= piece->start)
        return after_arrow(graph, write, write->start);
    if (request != NULL)
        return from_outside(JR_MIN(request->arrival, read->arrival));
    if (read->writer != 0 && read->written_at <= read->arrival)
        return (struct trigger){jr_point_at(graph, read->writer, read->written_at), read->arrival};
    return from_outside(read->arrival);
}

static struct trigger trigger_of(const struct jr_graph *graph, uint32_t number)
{
    const struct jr_piece *piece = &graph->pieces.items[number];
    const struct jr_thread_load *load = jr_load_of(graph->workload, piece->thread);
    if (piece->task != NULL)
        return trigger_of_task(graph, piece->thread, piece->task, piece);
    if (piece->read != NULL)
        return trigger_of_read(graph, load, piece);
    const bool is_first = piece[-1].thread != piece->thread;
    const struct jr_load_wait *wait = last_wait_before(load, piece->start);
    if (wait != NULL && wait->is_idle && (is_first || wait->start >= piece[-1].end))
        return wait->waker != 0 ? (struct trigger){jr_waker_point(graph, wait),
                                                   JR_MIN(wait->woken_at, piece->start)}
                                : from_outside(piece->start);
    if (!is_first)
        return (struct trigger){jr_piece_end(graph, number - 1), piece[-1].end};
    const struct jr_load_arrow *start = first_arrow(load, JR_ARROW_START, 0, piece->start);
    return start != NULL ? after_arrow(graph, start, start->start) : from_outside(piece->start);
}

static void link_start(struct jr_graph *graph, uint32_t number)
{
    struct jr_piece *piece = &graph->pieces.items[number];
    struct trigger trigger = trigger_of(graph, number);
    if (trigger.point.piece == number || trigger.due > piece->start ||
        trigger.point.time > trigger.due)
        trigger = from_outside(piece->start);
    piece->parent = trigger.point.piece;
    if (piece->pool == 0)
        jr_graph_link(graph, trigger.point, jr_piece_start(graph, number),
                      piece->start - trigger.point.time);
    else
        jr_graph_check(
            graph, JR_PUSH(graph->holds, (struct jr_hold){.request = trigger.point,
                                                          .start = jr_piece_start(graph, number),
                                                          .end = jr_piece_end(graph, number),
                                                          .requested_at = trigger.due,
                                                          .resource = piece->pool}));
}

/* A task that runs within a piece, and a request, still cannot begin before they exist. */
static void link_inner_starts(struct jr_graph *graph, uint32_t thread,
                              const struct jr_thread_load *load)
{
    for (size_t i = 0; i < load->tasks.count; i++) {
        const struct jr_load_task *task = &load->tasks.items[i];
        const struct jr_point start = jr_point_from(graph, thread, task->start);
        if (task->from == 0 || task->from == thread ||
            graph->pieces.items[start.piece].task == task)
            continue;
        const struct trigger trigger = trigger_of_task(graph, thread, task, NULL);
        if (trigger.point.piece != 0)
            jr_graph_link(graph, trigger.point, jr_second_point(start), 0);
    }
    for (size_t i = 0; i < load->requests.count; i++) {
        const struct jr_load_request *request = &load->requests.items[i];
        if (jr_arrow_of_request(graph, request) == NULL)
            jr_graph_link(graph, from_outside(request->arrival).point,
                          jr_second_point(jr_point_from(graph, thread, request->begun)), 0);
    }
}

void jr_link_starts(struct jr_graph *graph)
{
    for (uint32_t number = 1; number < graph->pieces.count; number++)
        link_start(graph, number);
    for (uint32_t thread = 0; thread < graph->workload->threads.count; thread++)
        if (jr_load_of(graph->workload, thread) != NULL)
            link_inner_starts(graph, thread, jr_load_of(graph->workload, thread));
}
