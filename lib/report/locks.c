#include "report/locks.h"

#include "report/report.h"

#include <stdlib.h>

struct locks {
    struct jr_collector collector;
    struct jr_waiter *waiters;
};

void jr_share_add(struct jr_groups *shares, bool by_waiter, struct jr_waiter *waiters,
                  const struct jr_live_thread *thread, uint64_t time, struct jr_error *error)
{
    const struct jr_group_key key =
        JR_KEY(thread->lock, by_waiter ? thread->id : 0, by_waiter ? jr_innermost(thread) : 0,
               thread->holder, thread->holder_method);
    uint64_t *sum = jr_groups_at(shares, key, error)->sum;
    struct jr_waiter *waiter = &waiters[thread->id];
    /* A window may open in the middle of a wait. */
    if (!thread->share_continues || waiter->waits == 0) {
        waiter->waits++;
        sum[JR_SHARE_WAITS_BEGUN]++;
    }
    sum[JR_SHARE_WAIT_NS] += time - thread->share_since;
    sum[JR_SHARE_WAITS] += sum[JR_SHARE_LAST_WAIT] != waiter->waits;
    sum[JR_SHARE_LAST_WAIT] = waiter->waits;
}

static struct locks locks_for(struct jr_query *query, struct jr_sink sink)
{
    return (struct locks){
        {sink, .query = query},
        jr_query_allocate(query, query->catalogue->threads.count, sizeof(struct jr_waiter))};
}

static void share_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct locks *locks = (struct locks *)sink;
    jr_share_add(&locks->collector.groups, true, locks->waiters, thread, time,
                 locks->collector.query->error);
}

static void add_share(struct jr_query *query, const struct jr_group *share)
{
    const uint32_t *id = share->key.id;
    JR_ADD_ROW(
        &query->table, jr_lock_cell(query, id[JR_SHARE_LOCK]),
        jr_lock_kind_cell(query, id[JR_SHARE_LOCK]), jr_thread_cell(query, id[JR_SHARE_WAITER]),
        jr_method_cell(query, id[JR_SHARE_WAITER_METHOD]),
        jr_thread_cell(query, id[JR_SHARE_HOLDER]),
        jr_method_cell(query, id[JR_SHARE_HOLDER_METHOD]),
        jr_count_cell(share->sum[JR_SHARE_WAITS]), jr_time_cell(share->sum[JR_SHARE_WAIT_NS]),
        jr_thread_jvm_cell(query, id[JR_SHARE_WAITER]),
        jr_thread_id_cell(query, id[JR_SHARE_WAITER]),
        jr_thread_id_cell(query, id[JR_SHARE_HOLDER]),
        jr_minor_if(true, jr_descriptor_cell(query, id[JR_SHARE_WAITER_METHOD])),
        jr_minor_if(true, jr_descriptor_cell(query, id[JR_SHARE_HOLDER_METHOD])));
}

static void fill_locks(struct jr_query *query)
{
    struct locks locks = locks_for(query, (struct jr_sink){.share_end = share_end});
    jr_collect(&locks.collector, add_share);
    free(locks.waiters);
}

const struct jr_report jr_locks_report = {
    .name = "locks",
    .headings = {{"lock", JR_ROLE_KEY},
                 {"kind", JR_ROLE_KEY},
                 {"waiter", JR_ROLE_KEY},
                 {"waiter_method", JR_ROLE_KEY},
                 {"holder", JR_ROLE_KEY},
                 {"holder_method", JR_ROLE_KEY},
                 {"count", JR_ROLE_MEASURE},
                 {"wait_ns", JR_ROLE_HEADLINE},
                 {"jvm", JR_ROLE_JVM},
                 {"waiter_id", JR_ROLE_DETAIL},
                 {"holder_id", JR_ROLE_DETAIL},
                 {"waiter_descriptor", JR_ROLE_KEY},
                 {"holder_descriptor", JR_ROLE_KEY}},
    .order = {{"wait_ns", JR_DESCENDING}},
    .group = "locks",
    .nothing = "No thread waited for a lock.",
    .fill = fill_locks,
};

bool jr_cycle_next(const struct jr_query *query, struct jr_cycle *cycle)
{
    const struct jr_deadlock *edges = query->catalogue->deadlocks.items;
    const size_t count = query->catalogue->deadlocks.count;
    while ((cycle->first = cycle->end) < count) {
        const struct jr_deadlock *first = &edges[cycle->first];
        bool selected = false;
        for (; cycle->end < count && edges[cycle->end].cycle == first->cycle; cycle->end++)
            selected |= query->selection->threads[edges[cycle->end].thread];
        if (selected && first->since <= query->selection->to)
            return true;
    }
    return false;
}

static void note_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct locks *)sink)->waiters[thread->id].end_method = jr_innermost(thread);
}

static void add_edge(struct jr_query *query, const struct jr_deadlock *edge, uint32_t method)
{
    JR_ADD_ROW(&query->table, jr_number_cell(JR_CELL_ID, edge->cycle),
               jr_thread_cell(query, edge->thread), jr_lock_cell(query, edge->lock),
               jr_thread_cell(query, edge->holder), jr_thread_jvm_cell(query, edge->thread),
               jr_thread_id_cell(query, edge->thread), jr_thread_id_cell(query, edge->holder),
               jr_lock_kind_cell(query, edge->lock), jr_number_cell(JR_CELL_INSTANT, edge->since),
               jr_method_cell(query, method), jr_descriptor_cell(query, method));
}

static void fill_deadlocks(struct jr_query *query)
{
    struct locks locks = locks_for(query, (struct jr_sink){.thread_open_at_end = note_end});
    const struct jr_deadlock *edges = query->catalogue->deadlocks.items;
    if (jr_collect(&locks.collector, NULL))
        for (struct jr_cycle cycle = {0}; jr_cycle_next(query, &cycle);)
            for (size_t i = cycle.first; i < cycle.end; i++)
                add_edge(query, &edges[i], locks.waiters[edges[i].thread].end_method);
    free(locks.waiters);
}

const struct jr_report jr_deadlocks_report = {
    .name = "deadlocks",
    .headings = {{"cycle", JR_ROLE_DETAIL},
                 {"thread", JR_ROLE_KEY},
                 {"lock", JR_ROLE_KEY},
                 {"holder", JR_ROLE_KEY},
                 {"jvm", JR_ROLE_JVM},
                 {"thread_id", JR_ROLE_DETAIL},
                 {"holder_id", JR_ROLE_DETAIL},
                 {"kind", JR_ROLE_KEY},
                 {"since_ns", JR_ROLE_HEADLINE},
                 {"method", JR_ROLE_KEY},
                 {"descriptor", JR_ROLE_KEY}},
    .group = "locks",
    .nothing = "No deadlock.",
    .fill = fill_deadlocks,
};
