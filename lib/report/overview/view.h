/* What the parts of the overview share. Only this folder includes it. */
#ifndef JR_REPORT_OVERVIEW_VIEW_H
#define JR_REPORT_OVERVIEW_VIEW_H

#include "analysis/gaps.h"
#include "analysis/ranking.h"
#include "output/print.h"
#include "report/answer.h"
#include "table/fit.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NAME_WIDTH = 56,
    WIDEST_TABLE = 100,
    MOST_JOBS = 4
};

/* The reports that the overview is made from. */
enum part {
    PART_SUMMARY,
    PART_TIME,
    PART_THREADS,
    PART_METHODS,
    PART_WAITS,
    PART_HOT,
    PART_LOCKS,
    PART_DEADLOCKS,
    PART_GC,
    PART_PAUSES,
    PART_CPU,
    PART_MEMORY,
    PART_EXCEPTIONS,
    PART_ROUTES,
    PART_QUERIES,
    PART_PARALLELISM,
    PARTS
};

/* A thread that may be a batch job's: a main thread, or one that was chosen by name. */
struct jr_job {
    struct jr_execution life;
    uint64_t running_ns;
    bool is_stuck; /* it spent most of its life in one wait that a server would have */
};

/* Its own sink hears what no report has. */
struct jr_overview {
    struct jr_sink sink;
    struct jr_output *output;
    struct jr_query *query;
    const struct jr_report_options *options;
    struct jr_result results[PARTS];
    struct jr_ranking notable, requests;
    struct jr_job jobs[MOST_JOBS]; /* the longest first */
    size_t job_count;
    /* By JVM and quarter of the period, the least heap in use after a collection, and the latest.
     */
    struct jr_aggregates heap;
    uint32_t exhausted; /* the name of the first resource to run out, or zero */

    struct jr_gaps gaps;
    struct jr_period period;
    bool has_cpu;
    uint64_t active_ns; /* the threads' time that the report `time` does not count as idle */
    size_t lines;       /* written so far */
    /* The parts set these: what is most worth explaining, and the report to see next. */
    const struct jr_execution *explained;
    const char *next_report;
    bool is_parallel_job;
};

/* paths.c */
bool jr_overview_find_jobs(struct jr_overview *view);
void jr_overview_watch_job(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
void jr_overview_watch_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_wait *wait);
void jr_overview_write_server(struct jr_overview *view);
void jr_overview_write_job(struct jr_overview *view);

/* threads.c */
void jr_overview_write_deadlock(struct jr_overview *view);
void jr_overview_write_activities(struct jr_overview *view);
void jr_overview_write_worst_lock(struct jr_overview *view);

/* jvm.c */
void jr_overview_watch_heap(struct jr_overview *view, const struct jr_event *event);
void jr_overview_write_jvm(struct jr_overview *view);

static inline const struct jr_table *table_of(const struct jr_overview *view, enum part part)
{
    return &view->results[part].table;
}

static inline const char *text_at(const struct jr_table *table, size_t row, const char *column)
{
    return jr_table_cell(table, row, column).text;
}

static inline uint64_t number_at(const struct jr_table *table, size_t row, const char *column)
{
    return (uint64_t)jr_table_cell(table, row, column).number;
}

/* The number in the first row that has this key; or zero. */
static inline uint64_t look_up(const struct jr_table *table, const char *key_column,
                               const char *key, const char *column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (strcmp(text_at(table, row, key_column), key) == 0)
            return number_at(table, row, column);
    return 0;
}

static inline uint64_t summary_value(const struct jr_overview *view, const char *key)
{
    return look_up(table_of(view, PART_SUMMARY), "key", key, "value");
}

static inline size_t all_rows(const struct jr_table *table)
{
    return table->row_count + table->omitted_rows;
}

/* Folds the table by the columns that `keys` names, which ends with NULL, and sorts the result. */
static inline void sum_by(struct jr_table *sums, const struct jr_table *table,
                          const char *const *keys, const char *amount)
{
    uint64_t columns = 0;
    for (; *keys != NULL; keys++)
        columns |= UINT64_C(1) << jr_table_find(table, *keys);
    jr_table_fold(sums, table, columns);
    jr_table_sort(sums, (const struct jr_sort_key[]){{amount, JR_DESCENDING}, {0}});
}

static inline void end_line(struct jr_overview *view, const char *text)
{
    jr_print(view->output, "%s\n", text);
    view->lines++;
}

static inline void put_name(struct jr_overview *view, const char *before, struct jr_cell name)
{
    if (*name.text != '\0') {
        jr_print_text(view->output, before);
        jr_print_fitted(view->output, name.text, NAME_WIDTH);
    }
}

/* The id shows only where another thread has the same name. */
static inline void put_thread(struct jr_overview *view, const char *before, struct jr_cell name,
                              struct jr_cell id)
{
    put_name(view, before, name);
    if (!id.minor && id.type != JR_CELL_NONE)
        jr_print(view->output, " #%" PRId64, id.number);
}

static inline void put_count(struct jr_overview *view, const char *before, uint64_t count,
                             const char *noun)
{
    jr_print(view->output, "%s%s", before, jr_format_counted(count, noun).text);
}

static inline void put_jvm_label(struct jr_overview *view, struct jr_cell jvm)
{
    if (view->gaps.jvms > 1)
        put_name(view, " in ", jvm);
}

/* Writes the first rows of the table, with only the columns in `names`, which ends with NULL.
 * `title` heads the first. */
static inline void write_columns(struct jr_overview *view, const struct jr_table *table,
                                 const char *title, const char *const *names, size_t most_rows)
{
    struct jr_table chosen = {.error = table->error};
    for (; names[chosen.column_count] != NULL; chosen.column_count++) {
        chosen.columns[chosen.column_count] =
            table->columns[jr_table_find(table, names[chosen.column_count])];
        chosen.columns[chosen.column_count].origin = (uint32_t)chosen.column_count;
    }
    (void)snprintf(chosen.columns->name, sizeof chosen.columns->name, "%s", title);
    for (size_t row = 0; row < JR_MIN(most_rows, table->row_count); row++) {
        struct jr_cell cells[JR_MOST_HEADINGS];
        for (size_t i = 0; i < chosen.column_count; i++) {
            cells[i] = jr_table_cell(table, row, names[i]);
            /* A further key shows only where rows would look alike without it. */
            cells[i].minor |= i > 0 && chosen.columns[i].role == JR_ROLE_KEY;
        }
        jr_table_add(&chosen, cells);
    }
    end_line(view, "");
    jr_write_aligned(view->output, &chosen, chosen.row_count,
                     (struct jr_screen){.width = JR_MIN(view->options->width, WIDEST_TABLE),
                                        .focus = UINT64_MAX});
    view->lines += chosen.row_count + 1;
    jr_table_free(&chosen);
}

static inline uint32_t percent(uint64_t part, uint64_t whole)
{
    return (uint32_t)(((__uint128_t)part * 100 + whole / 2) / whole);
}

static inline uint64_t time_in(const struct jr_overview *view, enum jr_activity activity)
{
    return look_up(table_of(view, PART_TIME), "activity", jr_activity_name(activity), "time_ns");
}

/* The first part to name a report has the say. */
static inline void suggest(struct jr_overview *view, const char *report)
{
    view->next_report = view->next_report != NULL ? view->next_report : report;
}

#endif
