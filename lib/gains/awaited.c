/*
 * A future that was done already leaves no wait in a trace. So when a piece waits for something
 * that it handed over or started, it is taken to await all such work that had ended by then. The
 * end of a target awaits its tasks in the same way.
 */
#include "gains/rules.h"

enum {
    DEEPEST_DESCENDANT = 64
};

/* At one instant, pieces end first. */
enum moment_kind {
    PIECE_ENDS,
    WAIT_ENDS,
    TARGET_ENDS
};

struct moment {
    uint64_t time;
    enum moment_kind kind;
    uint32_t number; /* of a piece, a thread or a target */
    const struct jr_load_wait *wait;
};

struct family {
    uint32_t heir; /* once the piece has ended, an ancestor that had not */
    bool has_ended;
    /* A piece lists its descendants that have ended and were not awaited yet. */
    uint32_t first, last, next;
};

struct sweep {
    struct jr_graph *graph;
    struct family *families; /* by piece */
    JR_ARRAY(struct moment) moments;
};

static uint32_t living_ancestor(const struct sweep *sweep, uint32_t piece)
{
    struct family *families = sweep->families;
    uint32_t living = piece;
    while (families[living].has_ended)
        living = families[living].heir;
    while (piece != living) {
        const uint32_t next = families[piece].heir;
        families[piece].heir = living;
        piece = next;
    }
    return living;
}

static void end_piece(const struct sweep *sweep, uint32_t piece)
{
    struct family *ended = &sweep->families[piece];
    const uint32_t heir = living_ancestor(sweep, sweep->graph->pieces.items[piece].parent);
    ended->heir = heir != piece ? heir : 0;
    ended->has_ended = true;
    struct family *family = &sweep->families[ended->heir];
    ended->next = ended->first;
    *(family->first != 0 ? &sweep->families[family->last].next : &family->first) = piece;
    family->last = ended->first != 0 ? ended->last : piece;
}

static bool descends_from(const struct sweep *sweep, uint32_t piece, uint32_t ancestor)
{
    piece = living_ancestor(sweep, piece);
    for (size_t i = 0; i < DEEPEST_DESCENDANT && piece != 0 && piece != ancestor; i++)
        piece = living_ancestor(sweep, sweep->graph->pieces.items[piece].parent);
    return piece == ancestor;
}

/* With a target, only the tasks that it handed over count: a thread may have been told to stop. */
static void await_ended(const struct sweep *sweep, struct jr_point point,
                        const struct jr_target *target)
{
    struct family *family = &sweep->families[point.piece];
    if (point.piece == 0 || family->has_ended)
        return;
    for (uint32_t number = family->first; number != 0; number = sweep->families[number].next) {
        const struct jr_piece *piece = &sweep->graph->pieces.items[number];
        if (!piece->was_stopped &&
            (target == NULL || (piece->task != NULL && piece->start >= target->start)))
            jr_graph_link(sweep->graph, jr_piece_end(sweep->graph, number), point, 0);
    }
    family->first = 0;
}

static void end_wait(const struct sweep *sweep, const struct moment *moment)
{
    const struct jr_point end = jr_wait_end_point(sweep->graph, moment->number, moment->wait);
    if (sweep->families[end.piece].first != 0 &&
        descends_from(sweep, jr_waker_point(sweep->graph, moment->wait).piece, end.piece))
        await_ended(sweep, end, NULL);
}

static const struct jr_load_request *request_of(const struct jr_graph *graph,
                                                const struct jr_target *target)
{
    const struct jr_thread_load *load = jr_load_of(graph->workload, target->thread);
    for (size_t i = load != NULL && target->start > 0
                        ? JR_COUNT_UNTIL(load->requests, target->start - 1)
                        : 0;
         load != NULL && i < load->requests.count && load->requests.items[i].begun <= target->end;
         i++)
        if (load->requests.items[i].id == target->request)
            return &load->requests.items[i];
    return NULL;
}

static void place_target(struct jr_graph *graph, struct jr_target *target)
{
    const struct jr_load_request *request = target->request != 0 ? request_of(graph, target) : NULL;
    const struct jr_load_arrow *arrow =
        request != NULL ? jr_arrow_of_request(graph, request) : NULL;
    target->from = arrow != NULL          ? jr_point_at(graph, arrow->from, arrow->start)
                   : target->request != 0 ? (struct jr_point){target->start, 0, false}
                                          : jr_point_from(graph, target->thread, target->start);
    target->to = jr_second_point(jr_point_at(graph, target->end_thread, target->end));
    target->to.time = JR_MIN(target->to.time, graph->pieces.items[target->to.piece].end);
    jr_graph_cut(graph, target->from);
    jr_graph_cut(graph, target->to);
    /* A worker's own call lasts until all the tasks within it have run. */
    for (uint32_t piece = target->to.piece; target->request == 0 && piece > 1 &&
                                            graph->pieces.items[--piece].thread == target->thread &&
                                            graph->pieces.items[piece].end > target->start;)
        jr_graph_link(graph, jr_piece_end(graph, piece), target->to, 0);
}

/* `places` has the place of each target that is a request, plus one. */
static struct jr_target *target_of(const struct jr_load_task *task, struct jr_target *targets,
                                   const struct jr_map *places)
{
    const uint64_t place = task != NULL ? jr_map_get(places, task->request) : 0;
    return place != 0 ? &targets[place - 1] : NULL;
}

/* A request with no answer ends in the task that was still at work for it. */
static void find_unanswered_ends(const struct jr_workload *workload, struct jr_target *targets,
                                 const struct jr_map *places)
{
    for (uint32_t thread = 0; thread < workload->threads.count; thread++) {
        const struct jr_thread_load *load = jr_load_of(workload, thread);
        for (size_t i = 0; load != NULL && i < load->tasks.count; i++) {
            const struct jr_load_task *task = &load->tasks.items[i];
            struct jr_target *target = target_of(task, targets, places);
            if (target != NULL && target->lacks_answer && task->start < target->end &&
                target->end <= task->end)
                target->end_thread = thread;
        }
    }
}

static void place_targets(struct jr_graph *graph, struct jr_target *targets, size_t count)
{
    struct jr_map places = {0};
    bool any_lacks_answer = false;
    for (size_t i = 0; i < count; i++) {
        jr_graph_check(graph,
                       targets[i].request == 0 || jr_map_set(&places, targets[i].request, i + 1));
        any_lacks_answer |= targets[i].lacks_answer;
    }
    if (any_lacks_answer)
        find_unanswered_ends(graph->workload, targets, &places);
    for (size_t i = 0; i < count; i++)
        place_target(graph, &targets[i]);
    for (uint32_t number = 1; number < graph->pieces.count && places.count > 0; number++) {
        const struct jr_piece *piece = &graph->pieces.items[number];
        const struct jr_target *target = target_of(piece->task, targets, &places);
        if (target != NULL && piece->end < target->to.time)
            jr_graph_link(graph, jr_piece_end(graph, number), target->to, 0);
    }
    jr_map_free(&places);
}

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left;
    const struct moment *b = right;
    if (a->time != b->time)
        return jr_compare(a->time, b->time);
    return a->kind != b->kind ? jr_compare(a->kind, b->kind) : jr_compare(a->number, b->number);
}

static bool list_moments(struct sweep *sweep, const struct jr_target *targets, size_t count)
{
    const struct jr_graph *graph = sweep->graph;
    bool has_room = true;
    for (uint32_t piece = 1; piece < graph->pieces.count; piece++)
        has_room &= JR_PUSH(sweep->moments, (struct moment){graph->pieces.items[piece].end,
                                                            PIECE_ENDS, piece, NULL});
    /* These two come just before their instant is over, so that their own piece still lives. */
    for (uint32_t thread = 0; thread < graph->workload->threads.count; thread++) {
        const struct jr_thread_load *load = jr_load_of(graph->workload, thread);
        for (size_t i = 0; load != NULL && i < load->waits.count; i++) {
            const struct jr_load_wait *wait = &load->waits.items[i];
            if (wait->waker != 0 && wait->lock == 0 && !wait->is_idle)
                has_room &= JR_PUSH(sweep->moments,
                                    (struct moment){jr_wait_end_point(graph, thread, wait).time - 1,
                                                    WAIT_ENDS, thread, wait});
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (targets[i].request == 0)
            has_room &= JR_PUSH(sweep->moments,
                                (struct moment){targets[i].to.time - 1, TARGET_ENDS, i, NULL});
    return has_room;
}

void jr_link_awaited(struct jr_graph *graph, struct jr_target *targets, size_t count)
{
    place_targets(graph, targets, count);
    struct sweep sweep = {graph, calloc(graph->pieces.count, sizeof *sweep.families), {0}};
    jr_graph_check(graph, sweep.families != NULL && list_moments(&sweep, targets, count));
    if (sweep.moments.count > 0)
        qsort(sweep.moments.items, sweep.moments.count, sizeof *sweep.moments.items,
              compare_moments);
    for (size_t i = 0; i < sweep.moments.count && !jr_failed(graph->error); i++) {
        const struct moment *moment = &sweep.moments.items[i];
        if (moment->kind == PIECE_ENDS)
            end_piece(&sweep, moment->number);
        else if (moment->kind == WAIT_ENDS)
            end_wait(&sweep, moment);
        else
            await_ended(&sweep, targets[moment->number].to, &targets[moment->number]);
    }
    free(sweep.families);
    free(sweep.moments.items);
}
