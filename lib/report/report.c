#include "report/report.h"

#include "base/strings.h"
#include "output/print.h"
#include "report/diff.h"
#include "report/write.h"

enum {
    DEFAULT_TABLE_ROWS = 30
};

bool jr_request_check(const struct jr_request *request, bool is_diff, struct jr_error *error)
{
    struct jr_table plain;
    struct jr_table diff;
    jr_table_init(&plain, request->report->headings, error);
    jr_diff_init(&diff, &plain);
    const struct jr_table *table = is_diff ? &diff : &plain;
    if (request->sort == NULL || jr_table_find(table, request->sort) != JR_NO_COLUMN)
        return true;
    char names[JR_MOST_COLUMNS * (sizeof table->columns->name + 2)] = "";
    for (size_t i = 0; i < table->column_count; i++)
        jr_list_add(names, sizeof names, ", ", table->columns[i].name);
    return jr_fail(error, JR_ERROR_USAGE, "--sort: '%s' is not a column of the %s report: %s",
                   request->sort, request->report->name, names);
}

/* By `first`, if it names a column, and then as the report has it. */
static void sort_rows(struct jr_table *table, const struct jr_report *report,
                      struct jr_sort_key first)
{
    struct jr_sort_key keys[JR_MOST_SORT_KEYS + 2] = {first};
    memcpy(keys + (first.column != NULL), report->order, sizeof report->order);
    if (keys->column != NULL)
        jr_table_sort(table, keys);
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

static bool fill(struct jr_query *query, const struct jr_request *request, const char *sort)
{
    query->top = request->top;
    jr_table_init(&query->table, request->report->headings, query->error);
    request->report->fill(query);
    sort_rows(&query->table, request->report, (struct jr_sort_key){sort, JR_DESCENDING});
    return !jr_failed(query->error);
}

static bool lacks_group(const struct jr_query *query, const struct jr_report *report)
{
    return report->group != NULL && !jr_query_recorded(query, report->group) &&
           (report->other_group == NULL || !jr_query_recorded(query, report->other_group));
}

static void write_for_people(struct jr_output *output, const struct jr_request *request,
                             const struct jr_query *query, const struct jr_table *table)
{
    const struct jr_report *report = request->report;
    const size_t most = request->top > 0 ? request->top : DEFAULT_TABLE_ROWS;
    const size_t rows = JR_MIN(table->row_count, most);
    const size_t focus = request->sort ? jr_table_find(table, request->sort) : JR_NO_COLUMN;
    if (rows > 0)
        jr_write_aligned(output, table, rows, (struct jr_page){request->width, focus});
    if (rows < table->row_count)
        jr_print(output, "\nShowing %s of %s rows; --top N shows more, --format csv all.\n",
                 jr_format_count(rows).text, jr_format_count(table->row_count).text);
    if (lacks_group(query, report))
        jr_print(output, "The event group '%s' was not recorded: add it to jrastro-record -e.\n",
                 report->group);
    else if (rows == 0)
        jr_print(output, "%s\n", report->nothing);
}

static void write_table(struct jr_output *output, const struct jr_request *request,
                        const struct jr_query *query, const struct jr_table *table)
{
    const size_t rows =
        request->top > 0 ? JR_MIN(request->top, table->row_count) : table->row_count;
    if (request->format == JR_REPORT_CSV)
        jr_write_csv(output, table, rows);
    else if (request->format == JR_REPORT_JSON)
        jr_write_json(output, table, rows);
    else
        write_for_people(output, request, query, table);
}

void jr_report_write(struct jr_output *output, const struct jr_request *request,
                     struct jr_query *query, struct jr_query *base)
{
    if (base == NULL) {
        if (fill(query, request, request->sort))
            write_table(output, request, query, &query->table);
        return;
    }
    if (!fill(query, request, NULL) || !fill(base, request, NULL))
        return;
    struct jr_table diff;
    jr_diff_init(&diff, &query->table);
    jr_diff_join(&diff, &query->table, &base->table);
    const struct jr_sort_key asked = {request->sort, JR_DESCENDING};
    sort_rows(&diff, request->report,
              asked.column != NULL ? asked : largest_change(&diff, request->report));
    if (!jr_failed(query->error))
        write_table(output, request, query, &diff);
    jr_table_free(&diff);
}
