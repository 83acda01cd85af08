#include "report/answer.h"

#include "analysis/event_groups.h"
#include "base/strings.h"
#include "output/print.h"
#include "report/gate.h"
#include "table/diff.h"
#include "table/medians.h"

#include <ctype.h>
#include <stdlib.h>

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

/* Starts the table that is written, where that is more than one run's own. */
static void init_answer(struct jr_table *answer, const struct jr_report_options *options,
                        const struct jr_table *run)
{
    if (options->is_diff) {
        (options->is_for_each ? jr_medians_init : jr_diff_init)(answer, run);
        return;
    }
    jr_table_init_like(answer, run);
    if (options->is_for_each)
        answer->columns[answer->column_count++] = (struct jr_column){
            JR_INPUT_COLUMN, JR_ROLE_KEY, JR_CELL_TEXT, .origin = (uint32_t)run->column_count};
}

bool jr_report_options_check(struct jr_report_options *options, struct jr_error *error)
{
    struct jr_table run;
    struct jr_table answer;
    jr_table_init(&run, options->report->headings, error);
    init_answer(&answer, options, &run);
    return check_sort(options, options->is_diff ? &answer : &run, error) &&
           parse_conditions(options, &answer, error);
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
static struct jr_result result_for(const struct jr_report_options *options)
{
    struct jr_result result = {options->report, .sort = options->is_diff ? NULL : options->sort,
                               .top = options->top};
    if (options->condition_count > 0) {
        result.audience = JR_FOR_GATE;
    } else if (!options->is_diff) {
        result.audience = options->format == JR_REPORT_TABLE ? JR_FOR_PEOPLE : JR_FOR_PROGRAMS;
        result.limit = most_rows(options);
    }
    return result;
}

bool jr_runs_add(struct jr_report_runs *runs, struct jr_query *query, const char *input,
                 bool is_base)
{
    const struct jr_report_options *options = runs->options;
    const char *name = is_base ? "the base" : "the trace";
    const struct jr_gate gate = {options->conditions, options->condition_count,
                                 options->is_for_each ? input : name};
    if (!JR_PUSH(runs->list, (struct jr_named_result){input, result_for(options)}))
        return jr_fail_memory(query->error);
    runs->bases += is_base;
    struct jr_result *result = &runs->list.items[runs->list.count - 1].result;
    if (!jr_gate_run(&gate, query, result, &runs->doubt))
        return false;
    for (size_t i = 0; i < result->warnings.count; i++)
        jr_query_warn(query, "%s", result->warnings.items[i]);
    if (options->is_diff)
        jr_diff_fold_targets(&result->table);
    if (runs->list.count > 1)
        jr_table_own_text(&result->table);
    return !jr_failed(query->error);
}

static void keep_failing_rows(const struct jr_report_options *options, struct jr_table *table,
                              size_t *rows_met)
{
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        bool fails = false;
        for (size_t i = 0; i < options->condition_count; i++) {
            const bool is_met = jr_condition_is_met(&options->conditions[i], cells);
            rows_met[i] += is_met;
            fails |= is_met;
        }
        if (fails)
            memmove(&table->cells.items[kept++ * table->column_count], cells,
                    table->column_count * sizeof *cells);
    }
    table->row_count = kept;
    table->cells.count = kept * table->column_count;
}

/* The columns that rank the rows or are tested. */
static uint64_t focus_of(const struct jr_report_options *options, const struct jr_table *table)
{
    const struct jr_sort_key lead = options->report->order[0];
    uint64_t focus = 0;
    if (options->sort != NULL)
        focus = UINT64_C(1) << table->columns[jr_table_find(table, options->sort)].origin;
    for (size_t i = 0; i < options->condition_count; i++)
        focus |= UINT64_C(1) << table->columns[options->conditions[i].column].origin;
    if (focus != 0 || lead.column == NULL || lead.direction != JR_DESCENDING)
        return focus;
    return UINT64_C(1) << jr_table_find(table, lead.column);
}

/* A limit of zero is none. */
static size_t first_rows(const struct jr_table *table, size_t limit)
{
    return limit > 0 ? JR_MIN(limit, table->row_count) : table->row_count;
}

static void write_rows(struct jr_output *output, const struct jr_report_options *options,
                       const struct jr_table *table)
{
    const bool is_cut_by_input = options->is_for_each && result_for(options).limit > 0;
    const size_t rows = first_rows(table, is_cut_by_input ? 0 : most_rows(options));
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

static void write_closing(struct jr_output *output, const struct jr_report_runs *runs,
                          struct jr_query *query, size_t rows, size_t rows_shown)
{
    const struct jr_report_options *options = runs->options;
    const jr_group_set needs = options->report->needs & ~JR_OPTION_GROUPS;
    if (options->is_diff && options->is_for_each)
        jr_print(output, "Medians of %s, against %s.\n",
                 jr_format_counted(runs->list.count - runs->bases, "run").text,
                 jr_format_counted(runs->bases, "base run").text);
    if (options->condition_count > 0 && rows_shown == 0 && !jr_failed(&runs->doubt) &&
        !jr_failed(jr_trace_damage(query->trace)))
        jr_print(output, "Passed: tested %s.\n", jr_format_counted(rows, "row").text);
    else if (options->condition_count == 0 && rows == 0 &&
             (needs == 0 || jr_query_has(query, needs)))
        jr_print(output, "%s\n", options->report->nothing);
    write_warnings(output, query);
}

static void list_runs(struct jr_table *answer, const struct jr_report_runs *runs)
{
    for (const struct jr_named_result *run = runs->list.items; run < JR_END(runs->list); run++) {
        const struct jr_table *table = &run->result.table;
        const size_t rows = first_rows(table, run->result.limit);
        answer->omitted_rows += table->omitted_rows + table->row_count - rows;
        for (size_t row = 0; row < rows; row++) {
            struct jr_cell cells[JR_MOST_HEADINGS + 1];
            memcpy(cells, jr_table_row(table, row), table->column_count * sizeof *cells);
            cells[table->column_count] = jr_text_cell(run->input);
            jr_table_add(answer, cells);
        }
    }
}

static void join_sets(struct jr_table *answer, const struct jr_report_runs *runs)
{
    JR_ARRAY(const struct jr_table *) tables = {0};
    for (size_t i = 0; i < runs->list.count; i++)
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        if (!JR_PUSH(tables, &runs->list.items[i].result.table))
            jr_fail_memory(answer->error);
    if (!jr_failed(answer->error))
        jr_medians_join(answer, tables.items, tables.count, tables.count - runs->bases);
    free((void *)tables.items);
}

static void compare(struct jr_table *diff, const struct jr_report_runs *runs)
{
    const struct jr_report_options *options = runs->options;
    if (options->is_for_each)
        join_sets(diff, runs);
    else
        jr_diff_join(diff, &runs->list.items[0].result.table, &runs->list.items[1].result.table);
    const struct jr_sort_key asked = {options->sort, JR_DESCENDING};
    const struct jr_sort_keys order = jr_report_order(
        options->report, asked.column != NULL ? asked : largest_change(diff, options->report));
    if (order.keys->column != NULL)
        jr_table_sort(diff, order.keys);
}

void jr_runs_write(struct jr_report_runs *runs, struct jr_output *output, struct jr_query *first)
{
    const struct jr_report_options *options = runs->options;
    struct jr_table *table = &runs->list.items->result.table;
    struct jr_table answer = {0};
    if (options->is_diff || options->is_for_each) {
        init_answer(&answer, options, table);
        (options->is_diff ? compare : list_runs)(&answer, runs);
        table = &answer;
    }
    const size_t rows = table->row_count;
    if (options->condition_count > 0)
        keep_failing_rows(options, table, runs->rows_met);
    if (!jr_failed(first->error))
        write_rows(output, options, table);
    if (!jr_failed(first->error) && options->format == JR_REPORT_TABLE)
        write_closing(output, runs, first, rows, table->row_count);
    jr_table_free(&answer);
}

void jr_runs_free(struct jr_report_runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++)
        jr_result_free(&runs->list.items[i].result);
    free(runs->list.items);
}
