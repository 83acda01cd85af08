/* The reports, and the way from a trace to one of them written out. */
#ifndef JR_REPORT_REPORT_H
#define JR_REPORT_REPORT_H

#include "output/output.h"
#include "report/condition.h"
#include "report/query.h"

enum {
    JR_MOST_HEADINGS = 16,
    JR_MOST_SORT_KEYS = 4,
    JR_MOST_KEYS = 40,
    JR_MOST_CONDITIONS = 32
};

struct jr_report {
    const char *name;
    struct jr_heading headings[JR_MOST_HEADINGS + 1];
    /* With none, the rows stay as `fill` adds them. */
    struct jr_sort_key order[JR_MOST_SORT_KEYS + 1];
    /* The event group that it needs, and one that would do instead; or NULL. */
    const char *group, *other_group;
    bool takes_activity; /* --activity narrows it */
    const char *nothing; /* a sentence for when it has no rows */
    /* For a report of `key,value`: fills in a heading for each key, which conditions then name. */
    void (*describe_keys)(struct jr_heading headings[JR_MOST_KEYS]);
    /* Replays the trace once, and adds the rows to the query's table. */
    void (*fill)(struct jr_query *query);
};

/* In the order that help lists them. Each is jr_NAME_report, in kinds/NAME.c; values is in
 * slowest.c. */
/* clang-format off */
#define JR_REPORTS(X) \
    X(summary) X(methods) X(callers) X(slowest) X(threads) X(time) X(locks) X(stacks) X(deadlocks) \
    X(exceptions) X(gc) X(alloc) X(classes) X(jit) X(probes) X(io) X(fields) X(skipped) X(jvms) \
    X(waits) X(hot) X(tasks) X(values)
/* clang-format on */

#define JR_DECLARE_REPORT(name) extern const struct jr_report jr_##name##_report;
JR_REPORTS(JR_DECLARE_REPORT)
#undef JR_DECLARE_REPORT

enum jr_report_format {
    JR_REPORT_TABLE,
    JR_REPORT_CSV,
    JR_REPORT_JSON,
};

struct jr_request {
    const struct jr_report *report;
    enum jr_report_format format;
    const char *sort; /* a column, or NULL */
    size_t top;       /* or zero */
    size_t width;     /* of the page, for the table format */
    /* The conditions of --fail-if, ended by NULL; or NULL. With any, the report is a gate. */
    const char *const *fail_if;
    /* Set by jr_request_check. */
    struct jr_condition conditions[JR_MOST_CONDITIONS];
    size_t condition_count;
};

/* Fails with JR_ERROR_USAGE, naming the choices, if the sort or a condition does not fit. */
bool jr_request_check(struct jr_request *request, bool is_diff, struct jr_error *error);

/* Leaves the report's rows, sorted, in the query's table. Those past `top` may be omitted. */
bool jr_report_fill(struct jr_query *query, const struct jr_request *request);

struct jr_verdict {
    size_t rows_met[JR_MOST_CONDITIONS]; /* by condition */
};

/*
 * `base` is the run to compare with, or NULL. The request must have been checked. A gate writes
 * only the rows that meet a condition. Both queries may be left with warnings.
 */
struct jr_verdict jr_report_write(struct jr_output *output, const struct jr_request *request,
                                  struct jr_query *query, struct jr_query *base);

#endif
