/* The way from the options of jrastro-stat to a report written out, as it is, compared or tested.
 */
#ifndef JR_REPORT_ANSWER_H
#define JR_REPORT_ANSWER_H

#include "report/report.h"
#include "table/condition.h"
#include "table/write.h"

enum {
    JR_MOST_CONDITIONS = 32
};

struct jr_report_options {
    const struct jr_report *report;
    enum jr_report_format format;
    const char *sort; /* a column, or NULL */
    size_t top;       /* or zero */
    size_t width;     /* of the screen, for the table format */
    /* The conditions of --fail-if, ended by NULL; or NULL. With any, the report is a gate. */
    const char *const *fail_if;
    /* Set by jr_report_options_check. */
    struct jr_condition conditions[JR_MOST_CONDITIONS];
    size_t condition_count;
};

/* Fails with JR_ERROR_USAGE, naming the choices, if the sort or a condition does not fit. */
bool jr_report_options_check(struct jr_report_options *options, bool is_diff,
                             struct jr_error *error);

struct jr_verdict {
    size_t rows_met[JR_MOST_CONDITIONS]; /* by condition */
    /* This is failed if the traces lack data that a gate tests, which then cannot pass. */
    struct jr_error doubt;
};

/*
 * `base` is the run to compare with, or NULL. The options must have been checked. A gate writes
 * only the rows that meet a condition. Both queries may be left with warnings.
 */
struct jr_verdict jr_report_write(struct jr_output *output, const struct jr_report_options *options,
                                  struct jr_query *query, struct jr_query *base);

#endif
