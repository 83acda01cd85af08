#include "report/report.h"

#include "base/strings.h"
#include "output/print.h"
#include "report/diff.h"
#include "report/gaps.h"
#include "report/missing.h"
#include "report/write.h"

#include <ctype.h>

enum {
    DEFAULT_TABLE_ROWS = 30
};

static bool check_sort(const struct jr_request *request, const struct jr_table *table,
                       struct jr_error *error)
{
    if (request->sort == NULL || jr_table_find(table, request->sort) != JR_NO_COLUMN)
        return true;
    char names[JR_MOST_COLUMNS * (sizeof table->columns->name + 2)] = "";
    for (size_t i = 0; i < table->column_count; i++)
        jr_list_add(names, sizeof names, ", ", table->columns[i].name);
    return jr_fail(error, JR_ERROR_USAGE, "--sort: '%s' is not a column of the %s report: %s",
                   request->sort, request->report->name, names);
}

static bool parse_conditions(struct jr_request *request, const struct jr_table *table,
                             struct jr_error *error)
{
    const struct jr_report *report = request->report;
    struct jr_heading keys[JR_MOST_KEYS + 1] = {0};
    const bool has_keys = report->describe_keys != NULL;
    if (has_keys)
        report->describe_keys(keys);
    const struct jr_condition_scope scope = {report->name, has_keys ? keys : report->headings,
                                             has_keys, table};
    request->condition_count = 0;
    for (const char *const *text = request->fail_if; text != NULL && *text != NULL; text++) {
        if (request->condition_count == JR_MOST_CONDITIONS)
            return jr_fail(error, JR_ERROR_USAGE, "--fail-if: give at most %d conditions",
                           JR_MOST_CONDITIONS);
        if (!jr_condition_parse(&request->conditions[request->condition_count++], *text, &scope,
                                error))
            return false;
    }
    return true;
}

bool jr_request_check(struct jr_request *request, bool is_diff, struct jr_error *error)
{
    struct jr_table plain;
    struct jr_table diff;
    jr_table_init(&plain, request->report->headings, error);
    jr_diff_init(&diff, &plain);
    const struct jr_table *table = is_diff ? &diff : &plain;
    return check_sort(request, table, error) && parse_conditions(request, table, error);
}

struct sort_keys {
    struct jr_sort_key keys[JR_MOST_SORT_KEYS + 2];
};

/* By `first`, if it names a column, and then as the report has it. */
static struct sort_keys sort_keys(const struct jr_report *report, struct jr_sort_key first)
{
    struct sort_keys order = {{first}};
    memcpy(order.keys + (first.column != NULL), report->order, sizeof report->order);
    return order;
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
static size_t most_rows(const struct jr_request *request)
{
    return request->top == 0 && request->format == JR_REPORT_TABLE ? DEFAULT_TABLE_ROWS
                                                                   : request->top;
}

/* A diff and a gate need every row; otherwise the table keeps only those that will be written. */
static bool fill(struct jr_query *query, const struct jr_request *request, bool is_for_diff)
{
    const struct jr_report *report = request->report;
    const struct sort_keys order =
        sort_keys(report, (struct jr_sort_key){is_for_diff ? NULL : request->sort, JR_DESCENDING});
    const bool is_sorted = order.keys->column != NULL;
    query->top = request->top;
    jr_table_init(&query->table, report->headings, query->error);
    if (is_sorted && !is_for_diff && request->condition_count == 0)
        jr_table_limit(&query->table, order.keys, most_rows(request));
    report->fill(query);
    if (is_sorted)
        jr_table_sort(&query->table, order.keys);
    /* The summary has keys for what is missing. */
    if (report->describe_keys == NULL)
        jr_warn_of_missing(query, report->group, report->other_group, report->headings);
    return !jr_failed(query->error);
}

bool jr_report_fill(struct jr_query *query, const struct jr_request *request)
{
    return fill(query, request, false);
}

static bool lacks_group(const struct jr_query *query, const char *group, const char *other_group)
{
    return group != NULL && jr_covers_nothing(jr_group_coverage(query, group, other_group));
}

/* A gate that can see nothing would pass for ever. */
static bool check_gate_has_data(const struct jr_request *request, const struct jr_query *query,
                                const char *trace)
{
    const struct jr_report *report = request->report;
    for (size_t i = 0; i < request->condition_count; i++) {
        const char *group = request->conditions[i].heading.group;
        if (lacks_group(query, report->group, report->other_group))
            group = report->group;
        else if (!lacks_group(query, group, NULL))
            continue;
        return jr_fail(query->error, JR_ERROR_MISSING,
                       "--fail-if '%s': the %s has no '%s' events to test; record them, in a JVM "
                       "that can give them",
                       request->conditions[i].text, trace, group);
    }
    return true;
}

static void warn_if_gate_is_partial(const struct jr_request *request, struct jr_query *query)
{
    bool tests_amounts = false;
    bool tests_more_than_calls = strcmp(request->report->name, "callers") == 0;
    for (size_t i = 0; i < request->condition_count; i++) {
        const struct jr_heading *heading = &request->conditions[i].heading;
        tests_amounts |= heading->type != JR_CELL_TEXT;
        tests_more_than_calls |= strncmp(heading->name, "calls", strlen("calls")) != 0;
        if (request->conditions[i].is_key && heading->group != NULL)
            jr_warn_of_missing(query, heading->group, NULL, (const struct jr_heading[]){{0}});
    }
    if (!tests_amounts)
        return;
    const struct jr_gaps gaps = jr_gaps_find(query);
    const struct {
        bool holds;
        const char *cause, *condition;
    } causes[] = {
        {!jr_gaps_complete(&gaps), "the trace is incomplete", "complete=no"},
        {gaps.throttled_methods > query->counted.count ||
             (gaps.throttled_methods > 0 && tests_more_than_calls),
         "methods were throttled", "throttled_methods>0"},
        {gaps.dropped_calls > 0, "short calls were dropped", "dropped_calls>0"},
        {*gaps.unmatched_globs != '\0', "a glob matched nothing in recording", "unmatched_globs!="},
    };
    for (size_t i = 0; i < JR_COUNT(causes); i++)
        if (causes[i].holds)
            jr_query_warn(query,
                          "%s, so --fail-if may test amounts that are too low; '%s' on the summary "
                          "fails such a trace",
                          causes[i].cause, causes[i].condition);
}

static struct jr_verdict keep_failing_rows(const struct jr_request *request, struct jr_table *table)
{
    struct jr_verdict verdict = {0};
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        bool fails = false;
        for (size_t i = 0; i < request->condition_count; i++) {
            const bool is_met = jr_condition_is_met(&request->conditions[i], cells);
            verdict.rows_met[i] += is_met;
            fails |= is_met;
        }
        if (fails)
            memmove(&table->cells.items[kept++ * table->column_count], cells,
                    table->column_count * sizeof *cells);
    }
    table->row_count = kept;
    table->cells.count = kept * table->column_count;
    return verdict;
}

/* The columns that were sorted by or tested. */
static uint64_t focus_of(const struct jr_request *request, const struct jr_table *table)
{
    uint64_t focus = 0;
    if (request->sort != NULL)
        focus = UINT64_C(1) << table->columns[jr_table_find(table, request->sort)].origin;
    for (size_t i = 0; i < request->condition_count; i++)
        focus |= UINT64_C(1) << table->columns[request->conditions[i].column].origin;
    return focus;
}

static void write_rows(struct jr_output *output, const struct jr_request *request,
                       const struct jr_table *table)
{
    const size_t most = most_rows(request);
    const size_t rows = most > 0 ? JR_MIN(most, table->row_count) : table->row_count;
    const size_t all = table->row_count + table->omitted_rows;
    if (request->format == JR_REPORT_CSV)
        jr_write_csv(output, table, rows);
    else if (request->format == JR_REPORT_JSON)
        jr_write_json(output, table, rows);
    else if (rows > 0)
        jr_write_aligned(output, table, rows,
                         (struct jr_page){request->width, focus_of(request, table)});
    if (request->format == JR_REPORT_TABLE && rows < all)
        jr_print(output, "\nShowing %s of %s rows; --top N shows more, --format csv all.\n",
                 jr_format_count(rows).text, jr_format_count(all).text);
}

/* A table has room for the run's warnings, as sentences. */
static void write_closing(struct jr_output *output, const struct jr_request *request,
                          struct jr_query *query, size_t rows, size_t rows_shown)
{
    const struct jr_report *report = request->report;
    if (request->condition_count > 0 && rows_shown == 0)
        jr_print(output, "Passed: tested %s.\n", jr_format_counted(rows, "row").text);
    else if (rows == 0 && !lacks_group(query, report->group, report->other_group))
        jr_print(output, "%s\n", report->nothing);
    for (size_t i = 0; i < query->warnings.count && !jr_failed(query->error); i++) {
        const char *warning = query->warnings.items[i];
        jr_print(output, "%c", toupper(*warning));
        jr_print_escaped(output, warning + 1, JR_TEXT_PRINTABLE);
        jr_print_text(output, ".\n");
    }
    query->warnings.count = 0;
}

static struct jr_verdict write_table(struct jr_output *output, const struct jr_request *request,
                                     struct jr_query *query, struct jr_table *table)
{
    struct jr_verdict verdict = {0};
    const size_t rows = table->row_count;
    if (request->condition_count > 0)
        verdict = keep_failing_rows(request, table);
    write_rows(output, request, table);
    if (request->format == JR_REPORT_TABLE)
        write_closing(output, request, query, rows, table->row_count);
    warn_if_gate_is_partial(request, query);
    return verdict;
}

static bool is_version_1(const struct jr_query *query)
{
    for (size_t id = 1; id < query->catalogue->jvms.count; id++)
        if (!query->catalogue->jvms.items[id].is_version_1)
            return false;
    return true;
}

/* A trace of release 1.0 gives the columns that it gave then, unless a new one was asked for. */
static void keep_released_columns(const struct jr_request *request, struct jr_table *table)
{
    size_t count = table->column_count;
    while (table->columns[count - 1].is_new)
        count--;
    if (count < table->column_count && focus_of(request, table) >> count == 0)
        jr_table_keep_columns(table, count);
}

static struct jr_verdict write_diff(struct jr_output *output, const struct jr_request *request,
                                    struct jr_query *query, struct jr_query *base)
{
    struct jr_table diff;
    jr_diff_init(&diff, &query->table);
    jr_diff_join(&diff, &query->table, &base->table);
    const struct jr_sort_key asked = {request->sort, JR_DESCENDING};
    const struct sort_keys order = sort_keys(
        request->report, asked.column != NULL ? asked : largest_change(&diff, request->report));
    if (order.keys->column != NULL)
        jr_table_sort(&diff, order.keys);
    if (is_version_1(query) && is_version_1(base))
        keep_released_columns(request, &diff);
    warn_if_gate_is_partial(request, base);
    const struct jr_verdict verdict = jr_failed(query->error)
                                          ? (struct jr_verdict){0}
                                          : write_table(output, request, query, &diff);
    jr_table_free(&diff);
    return verdict;
}

struct jr_verdict jr_report_write(struct jr_output *output, const struct jr_request *request,
                                  struct jr_query *query, struct jr_query *base)
{
    query->may_omit_idle = request->format == JR_REPORT_TABLE && request->condition_count == 0 &&
                           base == NULL && query->selection->filter.activities == 0;
    if (!check_gate_has_data(request, query, "trace") || !fill(query, request, base != NULL))
        return (struct jr_verdict){0};
    if (base == NULL) {
        if (is_version_1(query))
            keep_released_columns(request, &query->table);
        return write_table(output, request, query, &query->table);
    }
    if (!check_gate_has_data(request, base, "base") || !fill(base, request, true))
        return (struct jr_verdict){0};
    return write_diff(output, request, query, base);
}
