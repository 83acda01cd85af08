/* Finds what let each piece start, and queues the piece for a thread of its pool. */
#include "gains/rules.h"

/* A thread that hands a task over this soon after a poll only passes on what has arrived. */
#define LONGEST_DISPATCH_NS (5 * JR_MILLISECOND)

#define LEAST_BLOCKING_NS JR_MILLISECOND

enum {
    MOST_POLLS = 256,
    NEAR_REGISTRATIONS = 8
};

/*
 * A selector watches a new connection only once a task has registered it, and until then its data
 * lies unnoticed. Such a task is one that the selector hands over, and that reads nothing.
 */
struct registration {
    uint64_t due;
    uint32_t piece;
};
typedef JR_ARRAY(struct registration) registrations;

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

/* The result is the poll whose news a hand-over only passes on, or NULL. */
static const struct jr_load_wait *dispatched_poll(const struct jr_graph *graph,
                                                  struct jr_point hand_over, bool begins_request)
{
    const struct jr_piece *piece = &graph->pieces.items[hand_over.piece];
    const struct jr_thread_load *load = jr_load_of(graph->workload, piece->thread);
    const struct jr_load_wait *wait = last_wait_before(load, hand_over.time);
    while (wait != NULL && wait->lock != 0)
        wait = last_wait_before(load, wait->start);
    return wait != NULL && wait->is_poll && piece->read == NULL &&
                   (piece->task == NULL || wait->end >= piece->start) &&
                   (begins_request || hand_over.time <= wait->end + LONGEST_DISPATCH_NS)
               ? wait
               : NULL;
}

/*
 * The result is the last poll before `until` that went on blocking after `since`, or NULL. Nothing
 * that the thread watched can have been ready until it ended.
 */
static const struct jr_load_wait *last_blocked_poll(const struct jr_thread_load *load,
                                                    uint64_t since, uint64_t until)
{
    size_t looked = 0;
    for (const struct jr_load_wait *wait = last_wait_before(load, until);
         wait != NULL && wait->end > since && looked++<MOST_POLLS; wait = wait> load->waits.items
             ? wait - 1
             : NULL)
        if (wait->is_poll && wait->woken_at > JR_MAX(wait->start, since) + LEAST_BLOCKING_NS)
            return wait;
    return NULL;
}

static struct trigger after_poll(const struct jr_graph *graph, const struct jr_load_wait *poll,
                                 uint64_t due)
{
    return poll->waker != 0 ? (struct trigger){jr_waker_point(graph, poll), due}
                            : from_outside(due);
}

static struct trigger hand_over_of(const struct jr_graph *graph, uint32_t thread,
                                   const struct jr_load_task *task)
{
    const struct jr_load_arrow *arrow =
        first_arrow(jr_load_of(graph->workload, thread), JR_ARROW_TASK, task->start, task->start);
    if (arrow != NULL)
        return after_arrow(graph, arrow, task->due);
    return task->from == thread
               ? (struct trigger){jr_point_at(graph, thread,
                                              task->due - JR_MIN(task->delay, task->due)),
                                  task->due}
               : from_outside(task->due);
}

/* A selector's own order is an accident, so its task starts with what the selector had news of. */
static int compare_registrations(const void *left, const void *right)
{
    const struct registration *a = left;
    const struct registration *b = right;
    return a->due != b->due ? jr_compare(a->due, b->due) : jr_compare(a->piece, b->piece);
}

static void find_registrations(struct jr_graph *graph, registrations *found)
{
    for (uint32_t number = 1; number < graph->pieces.count; number++) {
        const struct jr_piece *piece = &graph->pieces.items[number];
        const struct jr_thread_load *load = jr_load_of(graph->workload, piece->thread);
        if (piece->task != NULL && piece->read == NULL && request_begun_in(load, piece) == NULL &&
            first_arrow(load, JR_ARROW_SOCKET, piece->start, piece->end) == NULL &&
            dispatched_poll(graph, hand_over_of(graph, piece->thread, piece->task).point, false) !=
                NULL)
            jr_graph_check(graph, JR_PUSH(*found, (struct registration){piece->task->due, number}));
    }
    if (found->count > 0)
        qsort(found->items, found->count, sizeof *found->items, compare_registrations);
}

/* The result is the registration that was handed over nearest to when the data came, or zero. */
static uint32_t registration_for(const struct jr_graph *graph, const registrations *all,
                                 const struct jr_piece *reader, uint64_t arrival)
{
    const size_t later = JR_COUNT_UNTIL(*all, arrival);
    uint64_t least = UINT64_MAX;
    uint32_t nearest = 0;
    for (size_t i = later - JR_MIN(later, (size_t)NEAR_REGISTRATIONS);
         i < JR_MIN(later + NEAR_REGISTRATIONS, all->count); i++) {
        const struct jr_piece *piece = &graph->pieces.items[all->items[i].piece];
        const uint64_t distance =
            i < later ? arrival - all->items[i].due : all->items[i].due - arrival;
        if (piece->pool == reader->pool && piece->start > arrival &&
            piece->start <= reader->task->due && distance < least) {
            least = distance;
            nearest = all->items[i].piece;
        }
    }
    return nearest;
}

/* A selector's own order is an accident, so its task starts with what the selector had news of. */
static struct trigger trigger_of_task(const struct jr_graph *graph, const registrations *all,
                                      const struct jr_piece *piece)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, piece->thread);
    const struct trigger trigger = hand_over_of(graph, piece->thread, piece->task);
    const struct jr_load_request *request = request_begun_in(load, piece);
    const struct jr_load_wait *poll = dispatched_poll(graph, trigger.point, request != NULL);
    if (trigger.point.piece != 0 && poll == NULL)
        return trigger;
    const struct jr_load_arrow *write =
        first_arrow(load, JR_ARROW_SOCKET, piece->start, piece->end);
    write = write != NULL && write->start <= trigger.due ? write : NULL;
    if (write == NULL && request == NULL)
        return poll != NULL ? after_poll(graph, poll, trigger.due) : trigger;
    const uint64_t arrival = write != NULL ? write->start : request->arrival;
    const struct jr_thread_load *selector =
        jr_load_of(graph->workload, graph->pieces.items[trigger.point.piece].thread);
    const uint32_t registration = last_blocked_poll(selector, arrival, trigger.point.time) != NULL
                                      ? registration_for(graph, all, piece, arrival)
                                      : 0;
    if (registration != 0)
        return (struct trigger){jr_piece_start(graph, registration), trigger.due};
    return write != NULL ? after_arrow(graph, write, trigger.due) : from_outside(trigger.due);
}

static struct trigger trigger_of_read(const struct jr_graph *graph,
                                      const struct jr_thread_load *load,
                                      const struct jr_piece *piece)
{
    const struct jr_load_read *read = piece->read;
    const struct jr_load_arrow *write =
        first_arrow(load, JR_ARROW_SOCKET, piece->start, piece->end);
    const struct jr_load_request *request = request_begun_in(load, piece);
    struct trigger trigger = from_outside(read->arrival);
    if (write != NULL && write->start <= piece->start)
        trigger = after_arrow(graph, write, write->start);
    else if (request != NULL)
        trigger = from_outside(JR_MIN(request->arrival, read->arrival));
    else if (read->writer != 0 && read->written_at <= read->arrival)
        trigger.point = jr_point_at(graph, read->writer, read->written_at);
    const struct jr_load_wait *poll = last_blocked_poll(load, trigger.due, piece->start);
    if (poll != NULL)
        trigger.due = JR_MIN(poll->woken_at, piece->start);
    return trigger;
}

static struct trigger trigger_of(const struct jr_graph *graph, const registrations *all,
                                 uint32_t number)
{
    const struct jr_piece *piece = &graph->pieces.items[number];
    const struct jr_thread_load *load = jr_load_of(graph->workload, piece->thread);
    if (piece->read != NULL)
        return trigger_of_read(graph, load, piece);
    if (piece->task != NULL)
        return trigger_of_task(graph, all, piece);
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

static void link_start(struct jr_graph *graph, const registrations *all, uint32_t number)
{
    struct jr_piece *piece = &graph->pieces.items[number];
    struct trigger trigger = trigger_of(graph, all, number);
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
        const struct trigger trigger = hand_over_of(graph, thread, task);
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
    registrations all = {0};
    find_registrations(graph, &all);
    for (uint32_t number = 1; number < graph->pieces.count; number++)
        link_start(graph, &all, number);
    free(all.items);
    for (uint32_t thread = 0; thread < graph->workload->threads.count; thread++)
        if (jr_load_of(graph->workload, thread) != NULL)
            link_inner_starts(graph, thread, jr_load_of(graph->workload, thread));
}
