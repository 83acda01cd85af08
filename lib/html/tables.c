#include "html/tables.h"

#include "base/heap.h"
#include "table/write.h"

#include <stdlib.h>

enum {
    LEADING_ROWS = 200,
    TOP_ROWS = 50,
    /* The top of a column is sought among at most so many rows, and is not claimed past that. */
    MOST_ROWS = 20000
};

void jr_tables_prepare(struct jr_result results[JR_PAGE_TABLES])
{
#define PREPARE(name)                                                                      \
    results[JR_PAGE_TABLE_##name] = (struct jr_result){&jr_##name##_report, JR_FOR_PEOPLE, \
                                                       .top = MOST_ROWS, .limit = MOST_ROWS};
    JR_REPORTS(PREPARE)
    results[JR_PAGE_TABLE_slowest].top = LEADING_ROWS;
}

static bool mark_top(const struct jr_table *table, size_t column, bool *is_kept)
{
    jr_heap top = {0};
    bool fits = true;
    for (size_t row = 0; fits && row < table->row_count; row++) {
        const struct jr_cell cell = jr_table_row(table, row)[column];
        if (jr_cell_is_number(cell) && cell.number >= 0)
            fits = jr_heap_push(&top, (uint64_t)cell.number, table->row_count - row);
        if (top.count > TOP_ROWS)
            jr_heap_pop(&top);
    }
    for (size_t i = 0; i < top.count; i++)
        is_kept[table->row_count - top.items[i].value] = true;
    free(top.items);
    return fits;
}

static const char *role_word(enum jr_role role)
{
    if (role < JR_ROLE_DETAIL)
        return "key";
    return role == JR_ROLE_HEADLINE ? "headline" : role == JR_ROLE_MEASURE ? "measure" : "detail";
}

static void write_columns(struct jr_json *json, const struct jr_table *table, const bool *is_kept)
{
    jr_json_open(json, "columns", '[');
    for (size_t i = 0; i < table->column_count; i++) {
        bool matters = false;
        for (size_t row = 0; row < table->row_count && !matters; row++) {
            const struct jr_cell cell = jr_table_row(table, row)[i];
            matters = is_kept[row] && !cell.minor && cell.type != JR_CELL_NONE &&
                      (cell.type != JR_CELL_TEXT || *cell.text != '\0');
        }
        jr_json_open(json, NULL, '{');
        jr_json_text(json, "name", table->columns[i].name);
        jr_json_text(json, "role", role_word(table->columns[i].role));
        jr_json_count(json, "matters", matters);
        jr_json_close(json, '}');
    }
    jr_json_close(json, ']');
}

/* A row has its cells' values, and then their types as one text of digits. */
static void write_row(struct jr_json *json, const struct jr_cell *cells, size_t count)
{
    char types[JR_MOST_COLUMNS + 1] = "";
    jr_json_open(json, NULL, '[');
    for (size_t i = 0; i < count; i++) {
        types[i] = (char)('0' + cells[i].type);
        jr_write_json_cell(json, NULL, cells[i]);
    }
    jr_json_text(json, NULL, types);
    jr_json_close(json, ']');
}

static void write_table(struct jr_json *json, const struct jr_result *result, bool *is_kept)
{
    const struct jr_table *table = &result->table;
    /* A ranking stops at `top`, and does not count the rest. */
    const bool may_have_more = table->omitted_rows == 0 && table->row_count == result->top;
    const bool has_tops = table->omitted_rows == 0 && !may_have_more;
    for (size_t row = 0; row < table->row_count; row++)
        is_kept[row] = row < LEADING_ROWS;
    for (size_t i = 0; has_tops && i < table->column_count; i++)
        if (table->columns[i].role >= JR_ROLE_MEASURE && !mark_top(table, i, is_kept))
            jr_fail_memory(json->output->error);
    jr_json_open(json, NULL, '{');
    jr_json_text(json, "name", result->report->name);
    jr_json_text(json, "nothing", result->report->nothing);
    jr_json_count(json, "filters", result->report->filters);
    jr_json_count(json, "rowCount", table->row_count + table->omitted_rows);
    jr_json_count(json, "mayHaveMore", may_have_more);
    jr_json_count(json, "leading", LEADING_ROWS);
    jr_json_count(json, "topSize", has_tops ? TOP_ROWS : 0);
    write_columns(json, table, is_kept);
    jr_json_open(json, "rows", '[');
    for (size_t row = 0; row < table->row_count; row++)
        if (is_kept[row])
            write_row(json, jr_table_row(table, row), table->column_count);
    jr_json_close(json, ']');
    jr_json_open(json, "warnings", '[');
    for (size_t i = 0; i < result->warnings.count; i++)
        jr_json_text(json, NULL, result->warnings.items[i]);
    jr_json_close(json, ']');
    jr_json_close(json, '}');
}

void jr_page_tables_write(const struct jr_result results[JR_PAGE_TABLES], struct jr_json *json)
{
    JR_ARRAY(bool) is_kept = {0};
    jr_json_open(json, "tables", '[');
    for (size_t i = 0; i < JR_PAGE_TABLES; i++) {
        if (JR_EXTEND(is_kept, results[i].table.row_count + 1))
            write_table(json, &results[i], is_kept.items);
        else
            jr_fail_memory(json->output->error);
    }
    jr_json_close(json, ']');
    free(is_kept.items);
}
