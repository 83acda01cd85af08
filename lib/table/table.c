#include "table/table.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/strings.h"
#include "base/top.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void jr_table_init(struct jr_table *table, const struct jr_heading *headings,
                   struct jr_error *error)
{
    *table = (struct jr_table){.error = error};
    for (; headings->name != NULL; headings++) {
        struct jr_column *column = &table->columns[table->column_count];
        (void)snprintf(column->name, sizeof column->name, "%s", headings->name);
        column->role = headings->role;
        column->type = headings->type;
        column->is_appended = headings->is_appended;
        column->run_column = column->origin = (uint32_t)table->column_count++;
    }
}

void jr_table_init_like(struct jr_table *table, const struct jr_table *other)
{
    *table = (struct jr_table){.column_count = other->column_count, .error = other->error};
    memcpy(table->columns, other->columns, other->column_count * sizeof *other->columns);
}

void jr_table_free(struct jr_table *table)
{
    for (size_t i = 0; i < table->kept.count; i++)
        free(table->kept.items[i]);
    free(table->kept.items);
    free(table->cells.items);
    *table = (struct jr_table){0};
}

struct jr_column jr_column_for_people(struct jr_column column)
{
    char *unit = strstr(column.name, "_ns");
    if (unit != NULL) {
        const char *rest = unit + strlen("_ns");
        memmove(unit, rest, strlen(rest) + 1);
    }
    return column;
}

bool jr_column_is_named(const struct jr_column *column, const char *name)
{
    return strcasecmp(name, column->name) == 0 ||
           strcasecmp(name, jr_column_for_people(*column).name) == 0;
}

size_t jr_table_find(const struct jr_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (jr_column_is_named(&table->columns[i], name))
            return i;
    return JR_NO_COLUMN;
}

struct jr_cell jr_table_cell(const struct jr_table *table, size_t row, const char *column)
{
    return jr_table_row(table, row)[jr_table_find(table, column)];
}

uint64_t jr_table_total(const struct jr_table *table, const char *column)
{
    return table->totals[jr_table_find(table, column)];
}

const char *jr_table_keep(struct jr_table *table, char *text)
{
    if (text != NULL && JR_PUSH(table->kept, text))
        return text;
    free(text);
    jr_fail_memory(table->error);
    return "";
}

void jr_table_own_text(struct jr_table *table)
{
    struct jr_map copies = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        struct jr_cell *cell = &table->cells.items[i];
        if (cell->type != JR_CELL_TEXT)
            continue;
        const char *copy = (const char *)(uintptr_t)jr_map_get(&copies, (uintptr_t)cell->text);
        if (copy == NULL) {
            copy = jr_table_keep(table, strdup(cell->text));
            if (!jr_map_set(&copies, (uintptr_t)cell->text, (uintptr_t)copy))
                jr_fail_memory(table->error);
        }
        cell->text = copy;
    }
    jr_map_free(&copies);
}

uint64_t jr_cell_hash(struct jr_cell cell)
{
    return cell.type == JR_CELL_TEXT ? jr_hash_text(cell.text, 0) : (uint64_t)cell.number;
}

static uint64_t rank(struct jr_cell cell)
{
    return jr_cell_is_number(cell) ? 0 : cell.type == JR_CELL_TEXT ? 1 : 2;
}

int jr_cell_compare(struct jr_cell a, struct jr_cell b, enum jr_direction direction)
{
    if (rank(a) != rank(b) || a.type == JR_CELL_NONE)
        return jr_compare(rank(a), rank(b));
    if (a.type == JR_CELL_TEXT)
        return a.text == b.text ? 0 : strcmp(a.text, b.text);
    if (direction == JR_BY_MAGNITUDE)
        return jr_compare(jr_cell_magnitude(b), jr_cell_magnitude(a));
    const int ascending = (a.number > b.number) - (a.number < b.number);
    return direction == JR_ASCENDING ? ascending : -ascending;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct jr_order *order = context;
    const struct jr_cell *a = left;
    const struct jr_cell *b = right;
    int result = 0;
    for (size_t i = 0; i < order->count && result == 0; i++) {
        const size_t column = order->steps[i].column;
        result = jr_cell_compare(a[column], b[column], order->steps[i].direction);
    }
    return result;
}

static void add_step(struct jr_order *order, size_t column, enum jr_direction direction)
{
    order->steps[order->count].column = column;
    order->steps[order->count++].direction = direction;
}

static struct jr_order order_of(const struct jr_table *table, const struct jr_sort_key *keys)
{
    struct jr_order order = {0};
    for (; keys->column != NULL; keys++)
        add_step(&order, jr_table_find(table, keys->column), keys->direction);
    for (size_t column = 0; column < table->column_count; column++)
        add_step(&order, column, JR_ASCENDING);
    return order;
}

static struct jr_top top_of(const struct jr_table *table, size_t wanted, struct jr_order *order)
{
    return (struct jr_top){wanted, table->column_count * sizeof(struct jr_cell), compare_rows,
                           .context = order};
}

void jr_table_sort(struct jr_table *table, const struct jr_sort_key *keys)
{
    struct jr_order order = order_of(table, keys);
    const struct jr_top all = top_of(table, SIZE_MAX, &order);
    jr_top_finish(&all, table->cells.items, &table->row_count);
}

void jr_table_limit(struct jr_table *table, const struct jr_sort_key *keys, size_t limit)
{
    table->order = order_of(table, keys);
    table->limit = limit;
}

static void drop_rows_past_limit(struct jr_table *table)
{
    const struct jr_top top = top_of(table, table->limit, &table->order);
    const size_t count = table->row_count;
    jr_top_trim(&top, table->cells.items, &table->row_count);
    table->omitted_rows += count - table->row_count;
    table->cells.count = table->row_count * table->column_count;
}

void jr_table_add(struct jr_table *table, const struct jr_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        table->totals[i] += jr_cell_is_number(cells[i]) ? (uint64_t)cells[i].number : 0;
    /* Once rows were dropped, a new one must beat the last that was left. */
    if (table->limit > 0 && table->omitted_rows > 0 &&
        compare_rows(cells, jr_table_row(table, table->limit - 1), &table->order) >= 0) {
        table->omitted_rows++;
        return;
    }
    if (!JR_RESERVE(table->cells, table->cells.count + table->column_count)) {
        jr_fail_memory(table->error);
        return;
    }
    memcpy(&table->cells.items[table->cells.count], cells, table->column_count * sizeof *cells);
    table->cells.count += table->column_count;
    table->row_count++;
    if (table->limit > 0)
        drop_rows_past_limit(table);
}

static uint64_t hash_of_keys(const struct jr_order *keys, const struct jr_cell *cells)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < keys->count; i++)
        hash = jr_digest(hash, jr_cell_hash(cells[keys->steps[i].column]));
    return hash;
}

static void add_amounts(const struct jr_table *table, struct jr_cell *sums,
                        const struct jr_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].role < JR_ROLE_MEASURE || !jr_cell_is_number(cells[i]))
            continue;
        sums[i].number = jr_has_prefix(table->columns[i].name, "max_")
                             ? JR_MAX(sums[i].number, cells[i].number)
                             : (int64_t)((uint64_t)sums[i].number + (uint64_t)cells[i].number);
    }
}

void jr_table_fold(struct jr_table *folded, const struct jr_table *table, uint64_t keys)
{
    jr_table_init_like(folded, table);
    struct jr_order order = {0};
    for (size_t column = 0; column < table->column_count; column++)
        if ((keys >> column & 1) != 0)
            add_step(&order, column, JR_ASCENDING);
    struct jr_map places = {0};
    for (size_t row = 0; row < table->row_count && !jr_failed(table->error); row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        uint64_t hash = hash_of_keys(&order, cells);
        uint64_t place = 0;
        JR_MAP_SEARCH(&places, hash, place,
                      compare_rows(jr_table_row(folded, place - 1), cells, &order) == 0);
        if (place != 0)
            add_amounts(table, &folded->cells.items[(place - 1) * table->column_count], cells);
        else if (jr_map_set(&places, hash, folded->row_count + 1))
            jr_table_add(folded, cells);
        else
            jr_fail_memory(table->error);
    }
    jr_map_free(&places);
}
