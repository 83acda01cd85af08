/*
 * The locks report: lock waits by waiter and holder. A queue of n threads makes n * n / 2 rows, so
 * their sums are kept small, and go to the table, which may drop them, as each waiter ends.
 */
#include "base/slots.h"
#include "base/strings.h"
#include "report/report.h"

#include <stdlib.h>

/* A context is a row's key without its waiter. These are the places in it. */
enum {
    LOCK,
    WAITER_METHOD,
    HOLDER,
    HOLDER_METHOD
};
enum {
    WAITS,
    WAIT_NS
};

/*
 * Boyer and Moore's majority vote, by time. A pair of a waiter's and a holder's site that has more
 * than half of a row is sure to lead.
 */
struct __attribute__((packed)) vote {
    uint32_t sites; /* zero if no share had a stack */
    float lead_ns;
};

struct __attribute__((packed)) share {
    uint32_t context : 31, is_inferred : 1;
    uint32_t waits, last_wait; /* how many it had a part in, and the latest one's number */
    uint64_t wait_ns;
    struct vote vote;
};

enum {
    HALF_KNOWN_DIVISOR = 1024
};

struct waiter {
    uint32_t waits;
    JR_ARRAY(struct share) shares; /* a context may repeat until they are merged */
};

struct locks {
    struct jr_collector collector; /* its sums number the contexts */
    jr_slots waiters;              /* by thread */
    struct jr_aggregates sites;    /* numbers the pairs of a waiter's and a holder's */
};

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    return jr_compare(jr_map_pair(a->context, a->last_wait), jr_map_pair(b->context, b->last_wait));
}

/* A share with one stack has less say than one with both. */
static struct vote vote_for(struct locks *locks, const struct jr_live_thread *thread, uint64_t time)
{
    struct jr_query *query = locks->collector.query;
    const uint32_t waiter = jr_query_site(query, thread->current_wait->frame, 0);
    const uint32_t holder =
        thread->holder != 0 ? jr_query_site(query, thread->current_wait->waker_frame, 0) : 0;
    const struct jr_aggregate *sites =
        jr_aggregate_at(&locks->sites, JR_KEY(waiter, holder), query->error);
    if (jr_failed(query->error) || (waiter == 0 && holder == 0))
        return (struct vote){0};
    return (struct vote){(uint32_t)(sites - locks->sites.list.items) + 1,
                         (float)time /
                             (float)(waiter != 0 && holder != 0 ? 1 : HALF_KNOWN_DIVISOR)};
}

static struct vote add_votes(struct vote a, struct vote b)
{
    if (a.sites == b.sites || a.sites == 0 || b.sites == 0)
        return (struct vote){a.sites != 0 ? a.sites : b.sites, a.lead_ns + b.lead_ns};
    return a.lead_ns >= b.lead_ns ? (struct vote){a.sites, a.lead_ns - b.lead_ns}
                                  : (struct vote){b.sites, b.lead_ns - a.lead_ns};
}

/* With no stack it is the row's method. People need not read that name twice. */
static struct jr_cell site_cell(struct jr_query *query, uint32_t site, uint32_t method)
{
    return jr_minor_if(site == 0,
                       jr_site_cell(query, site != 0 ? site : jr_query_site(query, 0, method)));
}

static struct jr_cell method_cell(const struct jr_query *query, uint32_t method, uint32_t site)
{
    const struct jr_cell cell = jr_method_cell(query, method);
    const char *line = jr_after_prefix(jr_site_cell(query, site).text, cell.text);
    return jr_minor_if(line != NULL && *line == ':', cell);
}

static void merge_shares(struct waiter *waiter)
{
    struct share *shares = waiter->shares.items;
    if (waiter->shares.count == 0)
        return;
    qsort(shares, waiter->shares.count, sizeof *shares, compare_shares);
    struct share *last = shares;
    for (size_t i = 1; i < waiter->shares.count; i++) {
        if (shares[i].context != last->context) {
            *++last = shares[i];
            continue;
        }
        last->waits += shares[i].waits - (shares[i].last_wait == last->last_wait);
        last->last_wait = shares[i].last_wait;
        last->is_inferred = last->is_inferred || shares[i].is_inferred;
        last->wait_ns += shares[i].wait_ns;
        last->vote = add_votes(last->vote, shares[i].vote);
    }
    waiter->shares.count = (size_t)(last - shares) + 1;
}

/* A full list is merged, and grows only if that leaves it more than half full. */
static bool add_share(struct waiter *waiter, struct share share)
{
    const size_t capacity = waiter->shares.capacity;
    if (waiter->shares.count == capacity) {
        merge_shares(waiter);
        if (waiter->shares.count > capacity / 2 && !JR_RESERVE(waiter->shares, capacity + 1))
            return false;
    }
    return JR_PUSH(waiter->shares, share);
}

static void share_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct locks *locks = (struct locks *)sink;
    struct jr_aggregates *contexts = &locks->collector.sums;
    struct jr_error *error = locks->collector.query->error;
    const struct jr_aggregate *context = jr_aggregate_at(
        contexts, JR_KEY(thread->lock, jr_innermost(thread), thread->holder, thread->holder_method),
        error);
    struct waiter *waiter = jr_slot_get(&locks->waiters, thread->id, sizeof *waiter);
    if (waiter == NULL || jr_failed(error)) {
        jr_fail_memory(error);
        return;
    }
    const uint64_t share_ns = time - thread->share_since;
    waiter->waits += !thread->share_continues;
    if (!add_share(waiter,
                   (struct share){(uint32_t)(context - contexts->list.items) & INT32_MAX,
                                  thread->current_wait->is_inferred ||
                                      thread->current_wait->is_waker_inferred,
                                  1, waiter->waits, share_ns, vote_for(locks, thread, share_ns)}))
        jr_fail_memory(error);
}

static void add_row(const struct locks *locks, uint32_t waiter, const uint32_t *context,
                    const struct share *share)
{
    struct jr_query *query = locks->collector.query;
    const struct jr_aggregate_key sites =
        share->vote.sites != 0 ? locks->sites.list.items[share->vote.sites - 1].key : JR_KEY(0);
    JR_ADD_ROW(locks->collector.table, jr_lock_cell(query, context[LOCK]),
               jr_lock_kind_cell(query, context[LOCK]), jr_thread_cell(query, waiter),
               method_cell(query, context[WAITER_METHOD], sites.id[0]),
               jr_thread_cell(query, context[HOLDER]),
               method_cell(query, context[HOLDER_METHOD], sites.id[1]), jr_count_cell(share->waits),
               jr_time_cell(share->wait_ns),
               jr_jvm_cell(query, query->catalogue->locks.items[context[LOCK]].jvm),
               jr_thread_id_cell(query, waiter), jr_thread_id_cell(query, context[HOLDER]),
               jr_minor_if(true, jr_descriptor_cell(query, context[WAITER_METHOD])),
               jr_minor_if(true, jr_descriptor_cell(query, context[HOLDER_METHOD])),
               site_cell(query, sites.id[0], context[WAITER_METHOD]),
               site_cell(query, sites.id[1], context[HOLDER_METHOD]),
               jr_inferred_cell(share->is_inferred));
}

/* The overview has a row for each lock and holder, which counts the waits that began under it. */
static void sum_over_waiters(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    uint64_t *sum = jr_sums(sink, JR_KEY(thread->lock, 0, thread->holder, thread->holder_method));
    sum[WAITS] += thread->share_since == thread->state_since;
    sum[WAIT_NS] += time - thread->share_since;
}

static void open_locks(struct jr_collector *collector)
{
    if (jr_is_for_overview(collector))
        collector->sink = (struct jr_sink){.share_end = sum_over_waiters};
}

static void release_waiter(void *waiter)
{
    free(((struct waiter *)waiter)->shares.items);
    free(waiter);
}

static void add_rows(struct locks *locks, uint32_t thread)
{
    struct waiter *waiter = jr_slot_find(&locks->waiters, thread);
    if (waiter == NULL)
        return;
    merge_shares(waiter);
    for (size_t i = 0; i < waiter->shares.count; i++) {
        const struct share *share = &waiter->shares.items[i];
        add_row(locks, thread, locks->collector.sums.list.items[share->context].key.id, share);
    }
    jr_slot_drop(&locks->waiters, thread, release_waiter);
}

/* A thread that damage ended early may begin again. */
static void thread_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (time >= jr_collector_of(sink)->query->catalogue->threads.items[thread->id].end)
        add_rows((struct locks *)sink, thread->id);
}

static void finish(struct jr_collector *collector)
{
    struct locks *locks = (struct locks *)collector;
    for (uint32_t thread = 0; thread < locks->waiters.count; thread++)
        add_rows(locks, thread);
    for (size_t i = 0; jr_is_for_overview(collector) && i < collector->sums.list.count; i++) {
        const struct jr_aggregate *row = &collector->sums.list.items[i];
        add_row(locks, 0, row->key.id,
                &(struct share){.waits = (uint32_t)row->sum[WAITS], .wait_ns = row->sum[WAIT_NS]});
    }
}

static void close_locks(struct jr_collector *collector)
{
    jr_slots_free(&((struct locks *)collector)->waiters, release_waiter);
    jr_aggregates_free(&((struct locks *)collector)->sites);
}

const struct jr_report jr_locks_report = {
    .name = "locks",
    .headings = {{"lock", JR_ROLE_LOCK, .type = JR_CELL_TEXT},
                 {"kind", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_LOCK_KIND},
                 {"waiter", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"waiter_method", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(METHODS),
                  .stays_empty = true},
                 {"holder", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"holder_method", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(METHODS),
                  .stays_empty = true},
                 {"count", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"wait_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"waiter_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"holder_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"waiter_descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"holder_descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"waiter_site", JR_ROLE_DETAIL, .type = JR_CELL_TEXT, .is_appended = true,
                  .needs = JR_IN(STACKS), .stays_empty = true},
                 {"holder_site", JR_ROLE_DETAIL, .type = JR_CELL_TEXT, .needs = JR_IN(STACKS),
                  .stays_empty = true},
                 JR_INFERRED_HEADING},
    .order = {{"wait_ns", JR_DESCENDING}},
    .nothing = "No thread waited for a lock.",
    .needs = JR_IN(LOCKS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .size = sizeof(struct locks),
    .sink = {.share_end = share_end, .thread_end = thread_end, .event = jr_count_skipped_stacks},
    .open = open_locks,
    .finish = finish,
    .close = close_locks,
};
