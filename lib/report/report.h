/* The reports. Each is a sink of the replay that leaves a table, so any number share one replay. */
#ifndef JR_REPORT_REPORT_H
#define JR_REPORT_REPORT_H

#include "analysis/query.h"

enum {
    JR_MOST_HEADINGS = 20,
    JR_MOST_SORT_KEYS = 4,
    JR_MOST_KEYS = 48
};

enum jr_audience {
    JR_FOR_PROGRAMS,
    /* A report gives every row, also those that it leaves out for being zero. */
    JR_FOR_GATE,
    /* A report may leave out rows that nobody can act on, and then says so. */
    JR_FOR_PEOPLE,
    /* A report sums over threads, and skips the costly columns. */
    JR_FOR_OVERVIEW,
};

/* One report of one selection. */
struct jr_result {
    /* The caller of jr_reports_run sets these. */
    const struct jr_report *report;
    enum jr_audience audience;
    const char *sort; /* a column, or NULL for the report's own order */
    size_t top;       /* the rows that were asked for, or zero */
    size_t limit;     /* the table may omit the rows after so many; zero keeps all */

    /* The table is sorted. It borrows text from the query and the trace. */
    struct jr_table table;
    jr_warnings warnings;
    bool lacks_stacks; /* some sites have no line */
    /* The report sets a bit for each column whose amounts may be too low, so no gate passes on it.
     */
    uint32_t partial_columns;
};

/* A report at work. One that needs more state embeds this first in a struct of its own. */
struct jr_collector {
    struct jr_sink sink;
    struct jr_query *query;
    struct jr_result *result;
    struct jr_table *table; /* the result's */
    /* This is the sink that the replay gets: the one above, unless `open` names another. */
    struct jr_sink *replayed;
    struct jr_aggregates sums;
    uint64_t missing_stacks;
};

/* Any function may be left out. */
struct jr_report {
    const char *name;
    struct jr_heading headings[JR_MOST_HEADINGS + 1];
    /* With none, the rows stay as they were added. */
    struct jr_sort_key order[JR_MOST_SORT_KEYS + 1];
    /* Its rows come from any one of these event groups; zero if every trace has them. */
    jr_group_set needs;
    /* The kinds of filter that it applies, as enum jr_filter_kind. Any other is an error. */
    uint32_t filters;
    /* -i only chooses its rows, so its sink sees the other calls too. */
    bool sees_all_calls;
    /* It tells of the trace and not of the program, so it is right however much that lacks. */
    bool is_about_trace;
    const char *nothing; /* a sentence for when it has no rows */
    /* For a report of `key,value`: fills in a heading for each key, which conditions then name. */
    void (*describe_keys)(struct jr_heading headings[JR_MOST_KEYS]);

    size_t size; /* of its own struct, which starts zeroed; zero for a bare jr_collector */
    struct jr_sink sink;
    /* It fails the query's error if it cannot begin. */
    void (*open)(struct jr_collector *collector);
    /* After a replay that went well, these add the rows: one for each of `sums`, then the rest. */
    void (*add_row)(struct jr_collector *collector, const struct jr_aggregate *sums);
    void (*finish)(struct jr_collector *collector);
    /* It frees the report's own state, whatever went wrong. */
    void (*close)(struct jr_collector *collector);
};

/* In the order that help lists them. Each is jr_NAME_report, in kinds/NAME.c. */
/* clang-format off */
#define JR_REPORTS(X) \
    X(summary) X(methods) X(callers) X(slowest) X(threads) X(time) X(locks) X(stacks) X(deadlocks) \
    X(exceptions) X(gc) X(alloc) X(memory) X(classes) X(jit) X(probes) X(io) X(fields) X(skipped) X(jvms) \
    X(waits) X(hot) X(tasks) X(values) X(parallelism) X(requests) X(routes) X(queries) X(cpu) \
    X(pauses)
/* clang-format on */

#define JR_DECLARE_REPORT(name) extern const struct jr_report jr_##name##_report;
JR_REPORTS(JR_DECLARE_REPORT)
#undef JR_DECLARE_REPORT

/*
 * Fills the results from one replay, which the sinks in `others` get too. That list ends with NULL,
 * or is NULL. Under -i, a report that sees all calls has a replay of its own. Free the results even
 * if this fails.
 */
bool jr_reports_run(struct jr_query *query, struct jr_result *results, size_t count,
                    struct jr_sink *const *others);
void jr_result_free(struct jr_result *result);

/* The report's own order, after `first` if that names a column. */
struct jr_sort_keys {
    struct jr_sort_key keys[JR_MOST_SORT_KEYS + 2];
};
struct jr_sort_keys jr_report_order(const struct jr_report *report, struct jr_sort_key first);

/* The rest is for the reports themselves. */

static inline struct jr_collector *jr_collector_of(struct jr_sink *sink)
{
    return (struct jr_collector *)sink;
}

static inline uint64_t *jr_sums(struct jr_sink *sink, struct jr_aggregate_key key)
{
    struct jr_collector *collector = jr_collector_of(sink);
    return jr_aggregate_at(&collector->sums, key, collector->query->error)->sum;
}

/* The same for a row with a site, which this event may only have borrowed from an earlier stack. */
static inline uint64_t *jr_site_sums(struct jr_sink *sink, struct jr_aggregate_key key,
                                     bool is_inferred)
{
    struct jr_collector *collector = jr_collector_of(sink);
    struct jr_aggregate *row = jr_aggregate_at(&collector->sums, key, collector->query->error);
    row->is_inferred |= is_inferred;
    return row->sum;
}

#define JR_INFERRED_HEADING                                                          \
    {                                                                                \
        "inferred", JR_ROLE_DETAIL, JR_CELL_TEXT, JR_FIELD_FLAG, .is_appended = true \
    }

static inline struct jr_cell jr_inferred_cell(bool is_inferred)
{
    return jr_minor_if(!is_inferred, jr_word_cell(JR_FIELD_FLAG, is_inferred));
}

static inline bool jr_is_for_overview(const struct jr_collector *collector)
{
    return collector->result->audience == JR_FOR_OVERVIEW;
}

/* A report by thread has an array of so many sums. For the overview, all threads share the first.
 */
static inline size_t jr_thread_rows(const struct jr_collector *collector)
{
    return jr_is_for_overview(collector) ? 1 : collector->query->catalogue->threads.count;
}

static inline size_t jr_thread_row(struct jr_sink *sink, const struct jr_live_thread *thread)
{
    return jr_is_for_overview(jr_collector_of(sink)) ? 0 : thread->id;
}

/*
 * The overview counts a wait only if a request was waiting, or the user chose the thread, since any
 * framework has threads that wait for work in a way of their own. A job's waits are on its path.
 */
static inline bool jr_is_idle_for_overview(const struct jr_collector *collector,
                                           const struct jr_live_thread *thread)
{
    const jr_activity_set waits = 1U << JR_ACTIVITY_WAIT | 1U << JR_ACTIVITY_SLEEP |
                                  1U << JR_ACTIVITY_SOCKET | 1U << JR_ACTIVITY_FILE |
                                  1U << JR_ACTIVITY_OTHER | 1U << JR_ACTIVITY_IDLE;
    return jr_is_for_overview(collector) && jr_activity_is_in(thread->activity, waits) &&
           thread->request == 0 && collector->query->selection->filter.threads == NULL;
}

/* A report with sites passes each event here, and its result then says which stacks it lacks. */
void jr_count_skipped_stacks(struct jr_sink *sink, struct jr_live_thread *thread,
                             const struct jr_event *event);

#endif
