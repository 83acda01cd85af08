/* Cuts each worker's life into pieces, which a simulation may run in another order. */
#include "gains/rules.h"

#include "base/strings.h"

/* Less than this between two tasks is the pool's own work, and counts as a task's way to a thread.
 */
#define LEAST_PIECE_NS JR_MILLISECOND

struct cutter {
    struct jr_graph *graph;
    const struct jr_thread_load *load;
    uint32_t thread, pool;
    size_t next_wait, next_read;
};

static void add_piece(const struct cutter *cutter, struct jr_piece piece)
{
    piece.thread = cutter->thread;
    /* While a pool's thread is the selector, it does not count among those that run tasks. */
    const bool selects =
        cutter->load->polls_between_tasks && piece.task == NULL && piece.read == NULL;
    piece.pool =
        selects && !cutter->graph->resources.items[cutter->pool].is_loop ? 0 : cutter->pool;
    if (piece.end > piece.start)
        jr_graph_check(cutter->graph, JR_PUSH(cutter->graph->pieces, piece));
}

/* A loop handles each ready socket on its own, whatever it happened to handle before. */
static void add_busy_time(struct cutter *cutter, uint64_t start, uint64_t end)
{
    const struct jr_thread_load *load = cutter->load;
    const struct jr_load_read *read = NULL;
    for (; load->polls_between_tasks && cutter->next_read < load->reads.count &&
           load->reads.items[cutter->next_read].start < end;
         cutter->next_read++) {
        const struct jr_load_read *next = &load->reads.items[cutter->next_read];
        if (next->start < start)
            continue;
        if (read != NULL || next->start - start >= LEAST_PIECE_NS)
            add_piece(cutter, (struct jr_piece){start, next->start, .read = read});
        read = next;
        start = next->start;
    }
    if (read != NULL || (end > start && end - start >= LEAST_PIECE_NS))
        add_piece(cutter, (struct jr_piece){start, end, .read = read});
}

static void add_time_between_tasks(struct cutter *cutter, uint64_t start, uint64_t end)
{
    const struct jr_thread_load *load = cutter->load;
    for (;
         cutter->next_wait < load->waits.count && load->waits.items[cutter->next_wait].start < end;
         cutter->next_wait++) {
        const struct jr_load_wait *wait = &load->waits.items[cutter->next_wait];
        if (!wait->is_idle || wait->start < start)
            continue;
        add_busy_time(cutter, start, wait->start);
        start = JR_MIN(wait->end, end);
    }
    add_busy_time(cutter, start, end);
}

static void cut_worker(struct cutter *cutter)
{
    const struct jr_thread_load *load = cutter->load;
    uint64_t done = load->demands.items[0].start;
    size_t outermost = 0;
    for (size_t i = 0; i < load->tasks.count; i++) {
        const struct jr_load_task *task = &load->tasks.items[i];
        if (task->start < done)
            continue;
        add_time_between_tasks(cutter, done, task->start);
        done = JR_MIN(task->end, load->end);
        const size_t reads = JR_COUNT_UNTIL(load->reads, task->start);
        const struct jr_load_read *read = reads > 0 ? &load->reads.items[reads - 1] : NULL;
        add_piece(cutter, (struct jr_piece){
                              task->start, done, .task = task,
                              .read = read != NULL && read->start == task->start ? read : NULL});
        outermost++;
    }
    add_time_between_tasks(cutter, done, load->end);
    cutter->graph->resources.items[cutter->pool].reuses_threads |= outermost > 1;
}

/* An executor is named after its threads. A thread that only helps it, as a joiner does, is not. */
static uint32_t executor_of(const struct jr_catalogue *catalogue, uint32_t thread,
                            const struct jr_thread_load *load)
{
    struct jr_short_text spare;
    const char *name = jr_thread_label(&catalogue->threads.items[thread], &spare);
    for (size_t i = 0; i < load->tasks.count; i++) {
        const uint32_t executor = load->tasks.items[i].executor;
        if (executor != 0 && jr_has_prefix(name, jr_name(catalogue, executor)))
            return executor;
    }
    return 0;
}

/* The result is zero for a thread that is no worker. */
static uint32_t pool_of(struct jr_graph *graph, struct jr_map *pools, uint32_t thread,
                        const struct jr_thread_load *load)
{
    const uint32_t executor = executor_of(graph->catalogue, thread, load);
    const struct jr_resource pool = {.executor = executor,
                                     .jvm = graph->catalogue->threads.items[thread].jvm,
                                     .is_loop = load->handles_channels ||
                                                (load->polls_between_tasks && executor == 0)};
    if (pool.is_loop)
        return pool.executor != 0 || load->requests.count > 0 ? jr_graph_add_resource(graph, pool)
                                                              : 0;
    if (pool.executor == 0)
        return 0;
    const uint64_t key = jr_map_pair(pool.jvm, pool.executor);
    uint32_t number = (uint32_t)jr_map_get(pools, key);
    if (number == 0 && (number = jr_graph_add_resource(graph, pool)) != 0)
        jr_graph_check(graph, jr_map_set(pools, key, number));
    return number;
}

/* A server may take its acceptor and its selectors from the pool, where they run no tasks. */
static void count_poller(struct jr_graph *graph, const struct jr_thread *thread)
{
    for (struct jr_resource *pool = graph->resources.items + 1; pool < JR_END(graph->resources);
         pool++)
        pool->pollers += pool->jvm == thread->jvm && pool->executor != 0 && thread->name != NULL &&
                         jr_has_prefix(thread->name, jr_name(graph->catalogue, pool->executor));
}

void jr_find_pieces(struct jr_graph *graph)
{
    const size_t threads = graph->workload->threads.count;
    if (!JR_EXTEND(graph->pieces, 1) || !JR_EXTEND(graph->resources, 1) ||
        !JR_EXTEND(graph->first_pieces, threads + 1)) {
        jr_fail_memory(graph->error);
        return;
    }
    struct jr_map pools = {0};
    JR_ARRAY(uint32_t) pollers = {0};
    for (uint32_t thread = 0; thread <= threads && !jr_failed(graph->error); thread++) {
        graph->first_pieces.items[thread] = (uint32_t)graph->pieces.count;
        const struct jr_thread_load *load = jr_load_of(graph->workload, thread);
        if (load == NULL)
            continue;
        struct cutter cutter = {graph, load, thread, pool_of(graph, &pools, thread, load), 0, 0};
        struct jr_resource *pool = &graph->resources.items[cutter.pool];
        pool->threads++;
        pool->pollers |= load->polls_between_tasks && !pool->is_loop;
        if (cutter.pool == 0 && load->polls_between_tasks)
            jr_graph_check(graph, JR_PUSH(pollers, thread));
        if (cutter.pool != 0)
            cut_worker(&cutter);
        else
            add_piece(&cutter,
                      (struct jr_piece){.start = load->demands.items[0].start, .end = load->end});
    }
    jr_map_free(&pools);
    for (size_t i = 0; i < pollers.count; i++)
        count_poller(graph, &graph->catalogue->threads.items[pollers.items[i]]);
    free(pollers.items);
}
