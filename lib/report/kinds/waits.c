/* The waits report: where threads waited, for what, and where the thread that ended it was. */
#include "base/units.h"
#include "report/report.h"

enum {
    ACTIVITY,
    OBJECT,
    SITE,
    WAKER_SITE
};

enum {
    COUNT,
    TOTAL,
    LONGEST
};

/* What a thread's latest wait has put into one row so far. */
struct part {
    size_t row;     /* its place among the sums, plus one */
    uint64_t since; /* of the wait */
    uint64_t time;
};

struct waiter {
    struct part waiting, ready;
};

/* The report `io` has the peers and paths, but the overview wants them here. */
static struct jr_aggregate_key key_of(struct jr_collector *collector, enum jr_activity activity,
                                      const struct jr_wait *wait)
{
    struct jr_query *query = collector->query;
    const uint32_t site = jr_query_site(query, wait->frame, wait->method);
    if (jr_is_for_overview(collector))
        return JR_KEY(activity, wait->object, site);
    if (jr_wait_is_io(wait))
        return JR_KEY(activity, 0, site);
    /* Once woken, a thread that is not yet on a CPU is no longer its waker's fault. */
    return JR_KEY(activity, wait->object, site,
                  activity == JR_ACTIVITY_READY
                      ? 0
                      : jr_query_site(query, wait->waker_frame, wait->waker_method));
}

/* An I/O operation also has stretches in which its thread works, or lacks a CPU. */
static bool is_waiting(const struct jr_live_thread *thread)
{
    if (thread->state != JR_RUNNING)
        return thread->activity != JR_ACTIVITY_CPU;
    return thread->activity == JR_ACTIVITY_SOCKET || thread->activity == JR_ACTIVITY_FILE ||
           thread->activity == JR_ACTIVITY_IDLE;
}

static void add_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_collector *collector = jr_collector_of(sink);
    const struct jr_wait *wait = thread->current_wait;
    if (wait == NULL || !is_waiting(thread) || jr_is_idle_for_overview(collector, thread) ||
        !jr_wants_activity(collector->query->selection, thread->activity))
        return;
    struct jr_aggregate *sums = jr_aggregate_at(
        &collector->sums, key_of(collector, thread->activity, wait), collector->query->error);
    if (jr_failed(collector->query->error))
        return;

    struct waiter *waiter = jr_thread_state_of(sink, thread);
    struct part *part = thread->activity == JR_ACTIVITY_READY ? &waiter->ready : &waiter->waiting;
    const size_t row = (size_t)(sums - collector->sums.list.items) + 1;
    const bool goes_on = part->row == row && part->since == wait->start;
    const uint64_t stretch = time - thread->activity_since;
    *part = (struct part){row, wait->start, (goes_on ? part->time : 0) + stretch};
    sums->is_inferred |=
        wait->is_inferred || (wait->is_waker_inferred && sums->key.id[WAKER_SITE] != 0);
    sums->sum[COUNT] += !goes_on;
    sums->sum[TOTAL] += stretch;
    sums->sum[LONGEST] = JR_MAX(sums->sum[LONGEST], part->time);
}

static void add_row(struct jr_collector *collector, const struct jr_aggregate *row)
{
    const struct jr_query *query = collector->query;
    const uint32_t *key = row->key.id;
    JR_ADD_ROW(collector->table, jr_word_cell(JR_FIELD_ACTIVITY, key[ACTIVITY]),
               jr_name_cell(query, key[OBJECT]), jr_site_cell(query, key[SITE]),
               jr_site_cell(query, key[WAKER_SITE]), jr_count_cell(row->sum[COUNT]),
               jr_time_cell(row->sum[TOTAL]), jr_time_cell(row->sum[LONGEST]),
               jr_inferred_cell(row->is_inferred));
}

static bool is_idle(const struct jr_aggregate *row)
{
    return row->key.id[ACTIVITY] == JR_ACTIVITY_IDLE;
}

/* A server's idle workers would lead the table, above the waits that someone can act on. */
static void finish(struct jr_collector *collector)
{
    const struct jr_aggregate *rows = collector->sums.list.items;
    const bool may_omit = collector->result->audience == JR_FOR_PEOPLE &&
                          collector->query->selection->filter.activities == 0;
    bool omits_idle = false;
    for (size_t i = 0; i < collector->sums.list.count; i++)
        omits_idle |= may_omit && !is_idle(&rows[i]);
    uint64_t omitted_time = 0;
    jr_map_free(&collector->sums.places);
    for (size_t i = 0; i < collector->sums.list.count; i++) {
        if (omits_idle && is_idle(&rows[i]))
            omitted_time += rows[i].sum[TOTAL];
        else
            add_row(collector, &rows[i]);
    }
    if (omitted_time > 0)
        jr_query_warn(collector->query,
                      "this leaves out %s of waiting for work; --activity idle shows it",
                      jr_format_time(omitted_time).text);
}

const struct jr_report jr_waits_report = {
    .name = "waits",
    .headings = {{"activity", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_ACTIVITY},
                 {"object", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(STACKS)},
                 {"waker_site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(STACKS)},
                 {"count", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 JR_INFERRED_HEADING},
    .order = {{"total_ns", JR_DESCENDING}},
    .nothing = "No thread waited.",
    .needs = JR_IN(LOCKS) | JR_IN(IO),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD | JR_BY_ACTIVITY,
    .sink = {.thread_state_size = sizeof(struct waiter),
             .activity_end = add_stretch,
             .event = jr_count_skipped_stacks},
    .finish = finish,
};
