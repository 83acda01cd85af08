#include "report/answer.h"

#include "analysis/event_groups.h"
#include "base/strings.h"
#include "output/print.h"
#include "report/gate.h"
#include "table/diff.h"

#include <ctype.h>

enum {
    DEFAULT_TABLE_ROWS = 30
};

static bool check_sort(const struct jr_report_options *options, const struct jr_table *table,
                       struct jr_error *error)
{
    if (options->sort == NULL || jr_table_find(table, options->sort) != JR_NO_COLUMN)
        return true;
    char names[JR_MOST_COLUMNS * (sizeof table->columns->name + 2)] = "";
    for (size_t i = 0; i < table->column_count; i++)
        jr_list_add(names, sizeof names, ", ", table->columns[i].name);
    return jr_fail(error, JR_ERROR_USAGE, "--sort: '%s' is not a column of the %s report: %s",
                   options->sort, options->report->name, names);
}

static bool parse_conditions(struct jr_report_options *options, const struct jr_table *table,
                             struct jr_error *error)
{
    const struct jr_report *report = options->report;
    struct jr_heading keys[JR_MOST_KEYS + 1] = {0};
    const bool has_keys = report->describe_keys != NULL;
    if (has_keys)
        report->describe_keys(keys);
    const struct jr_condition_scope scope = {report->name, has_keys ? keys : report->headings,
                                             has_keys, table};
    options->condition_count = 0;
    for (const char *const *text = options->fail_if; text != NULL && *text != NULL; text++) {
        if (options->condition_count == JR_MOST_CONDITIONS)
            return jr_fail(error, JR_ERROR_USAGE, "--fail-if: give at most %d conditions",
                           JR_MOST_CONDITIONS);
        if (!jr_condition_parse(&options->conditions[options->condition_count++], *text, &scope,
                                error))
            return false;
    }
    return true;
}

bool jr_report_options_check(struct jr_report_options *options, bool is_diff,
                             struct jr_error *error)
{
    struct jr_table plain;
    struct jr_table diff;
    jr_table_init(&plain, options->report->headings, error);
    jr_diff_init(&diff, &plain);
    const struct jr_table *table = is_diff ? &diff : &plain;
    return check_sort(options, table, error) && parse_conditions(options, table, error);
}

/* Where a report ranks by an amount, its diff ranks by how much that changed. */
static struct jr_sort_key largest_change(const struct jr_table *diff,
                                         const struct jr_report *report)
{
    const struct jr_sort_key lead = report->order[0];
    if (lead.column != NULL && lead.direction == JR_DESCENDING) {
        const size_t origin = jr_table_find(diff, lead.column);
        for (size_t i = 0; i < diff->column_count; i++)
            if (diff->columns[i].role == JR_ROLE_DELTA && diff->columns[i].origin == origin)
                return (struct jr_sort_key){diff->columns[i].name, JR_BY_MAGNITUDE};
    }
    return (struct jr_sort_key){0};
}

/* Zero for all. */
static size_t most_rows(const struct jr_report_options *options)
{
    return options->top == 0 && options->format == JR_REPORT_TABLE ? DEFAULT_TABLE_ROWS
                                                                   : options->top;
}

/* A diff and a gate need every row; otherwise the table keeps only those that will be written. */
static struct jr_result result_for(const struct jr_report_options *options, bool is_diff)
{
    if (is_diff || options->condition_count > 0)
        return (struct jr_result){options->report,
                                  options->condition_count > 0 ? JR_FOR_GATE : JR_FOR_PROGRAMS,
                                  .sort = is_diff ? NULL : options->sort, .top = options->top};
    return (struct jr_result){options->report,
                              options->format == JR_REPORT_TABLE ? JR_FOR_PEOPLE : JR_FOR_PROGRAMS,
                              options->sort, options->top, .limit = most_rows(options)};
}

/* The result's warnings go to its query. */
static bool run_report(const struct jr_report_options *options, const char *trace_name,
                       struct jr_query *query, struct jr_result *result, struct jr_error *doubt)
{
    const struct jr_gate gate = {options->conditions, options->condition_count, trace_name};
    if (!jr_gate_run(&gate, query, result, doubt))
        return false;
    for (size_t i = 0; i < result->warnings.count; i++)
        jr_query_warn(query, "%s", result->warnings.items[i]);
    return true;
}

static void keep_failing_rows(const struct jr_report_options *options, struct jr_table *table,
                              struct jr_verdict *verdict)
{
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        bool fails = false;
        for (size_t i = 0; i < options->condition_count; i++) {
            const bool is_met = jr_condition_is_met(&options->conditions[i], cells);
            verdict->rows_met[i] += is_met;
            fails |= is_met;
        }
        if (fails)
            memmove(&table->cells.items[kept++ * table->column_count], cells,
                    table->column_count * sizeof *cells);
    }
    table->row_count = kept;
    table->cells.count = kept * table->column_count;
}

/* The columns that were sorted by or tested. */
static uint64_t focus_of(const struct jr_report_options *options, const struct jr_table *table)
{
    uint64_t focus = 0;
    if (options->sort != NULL)
        focus = UINT64_C(1) << table->columns[jr_table_find(table, options->sort)].origin;
    for (size_t i = 0; i < options->condition_count; i++)
        focus |= UINT64_C(1) << table->columns[options->conditions[i].column].origin;
    return focus;
}

static void write_rows(struct jr_output *output, const struct jr_report_options *options,
                       const struct jr_table *table)
{
    const size_t most = most_rows(options);
    const size_t rows = most > 0 ? JR_MIN(most, table->row_count) : table->row_count;
    const size_t all = table->row_count + table->omitted_rows;
    if (options->format == JR_REPORT_CSV)
        jr_write_csv(output, table, rows);
    else if (options->format == JR_REPORT_JSON)
        jr_write_json(output, table, rows);
    else if (rows > 0)
        jr_write_aligned(output, table, rows,
                         (struct jr_screen){options->width, focus_of(options, table)});
    if (options->format == JR_REPORT_TABLE && rows < all)
        jr_print(output, "\nShowing %s of %s rows; --top N shows more, --format csv all.\n",
                 jr_format_count(rows).text, jr_format_count(all).text);
}

/* A table has room for the run's warnings, as sentences. */
static void write_warnings(struct jr_output *output, struct jr_query *query)
{
    for (size_t i = 0; i < query->warnings.count; i++) {
        const char *warning = query->warnings.items[i];
        jr_print(output, "%c", toupper(*warning));
        jr_print_escaped(output, warning + 1, JR_TEXT_PRINTABLE);
        jr_print_text(output, ".\n");
    }
    jr_warnings_free(&query->warnings);
}

static void write_table(struct jr_output *output, const struct jr_report_options *options,
                        struct jr_query *query, struct jr_table *table, struct jr_verdict *verdict)
{
    const jr_group_set needs = options->report->needs & ~JR_OPTION_GROUPS;
    const size_t rows = table->row_count;
    if (options->condition_count > 0)
        keep_failing_rows(options, table, verdict);
    write_rows(output, options, table);
    if (options->format != JR_REPORT_TABLE)
        return;
    if (options->condition_count > 0 && table->row_count == 0 && !jr_failed(&verdict->doubt) &&
        !jr_failed(jr_trace_damage(query->trace)))
        jr_print(output, "Passed: tested %s.\n", jr_format_counted(rows, "row").text);
    else if (options->condition_count == 0 && rows == 0 &&
             (needs == 0 || jr_query_has(query, needs)))
        jr_print(output, "%s\n", options->report->nothing);
    write_warnings(output, query);
}

static void compare(struct jr_table *diff, const struct jr_report_options *options,
                    struct jr_table *run, struct jr_table *base)
{
    jr_diff_fold_targets(run);
    jr_diff_fold_targets(base);
    jr_diff_init(diff, run);
    jr_diff_join(diff, run, base);
    const struct jr_sort_key asked = {options->sort, JR_DESCENDING};
    const struct jr_sort_keys order = jr_report_order(
        options->report, asked.column != NULL ? asked : largest_change(diff, options->report));
    if (order.keys->column != NULL)
        jr_table_sort(diff, order.keys);
}

struct jr_verdict jr_report_write(struct jr_output *output, const struct jr_report_options *options,
                                  struct jr_query *query, struct jr_query *base)
{
    struct jr_verdict verdict = {0};
    struct jr_result run = result_for(options, base != NULL);
    struct jr_result before = run;
    struct jr_table diff = {0};
    if (run_report(options, "the trace", query, &run, &verdict.doubt) && base != NULL &&
        run_report(options, "the base", base, &before, &verdict.doubt))
        compare(&diff, options, &run.table, &before.table);
    if (!jr_failed(query->error))
        write_table(output, options, query, base != NULL ? &diff : &run.table, &verdict);
    jr_table_free(&diff);
    jr_result_free(&before);
    jr_result_free(&run);
    return verdict;
}
