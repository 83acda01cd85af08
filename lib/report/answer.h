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
    bool is_diff;
    bool is_for_each; /* each input is a run of its own */
    size_t width;     /* of the screen, for the table format */
    /* The conditions of --fail-if, ended by NULL; or NULL. With any, the report is a gate. */
    const char *const *fail_if;
    /* Set by jr_report_options_check. */
    struct jr_condition conditions[JR_MOST_CONDITIONS];
    size_t condition_count;
};

/* Fails with JR_ERROR_USAGE, naming the choices, if the sort or a condition does not fit. */
bool jr_report_options_check(struct jr_report_options *options, struct jr_error *error);

struct jr_named_result {
    const char *input;
    struct jr_result result;
};

/* The report of each run that has been read. Start with only `options`, which have been checked. */
struct jr_report_runs {
    const struct jr_report_options *options;
    JR_ARRAY(struct jr_named_result) list; /* the bases come last */
    size_t bases;
    /* This is failed if a trace lacks data that a gate tests, which then cannot pass. */
    struct jr_error doubt;
    size_t rows_met[JR_MOST_CONDITIONS]; /* by condition, once it is written */
};

/*
 * Makes the report for one more run, and leaves its warnings in the query. The first run's query
 * must last until the runs are written. `input` names the run.
 */
bool jr_runs_add(struct jr_report_runs *runs, struct jr_query *query, const char *input,
                 bool is_base);

/*
 * A gate writes only the rows that meet a condition. A table for people takes over the warnings of
 * `first`, the query of the first run.
 */
void jr_runs_write(struct jr_report_runs *runs, struct jr_output *output, struct jr_query *first);
void jr_runs_free(struct jr_report_runs *runs);

#endif
