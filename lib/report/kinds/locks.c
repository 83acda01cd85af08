/* The locks report: lock waits by waiter and holder. */
#include "report/locks.h"
#include "report/report.h"

#include <stdlib.h>

struct locks {
    struct jr_collector collector;
    struct jr_waiter *waiters;
};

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

static void fill(struct jr_query *query)
{
    struct locks locks = {
        {{.share_end = share_end}, .query = query},
        jr_query_allocate(query, query->catalogue->threads.count, sizeof *locks.waiters)};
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
    .fill = fill,
};
