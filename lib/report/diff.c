#include "report/diff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void derive_column(struct jr_table *diff, size_t origin, const char *suffix,
                          enum jr_role role)
{
    struct jr_column column = {.role = role, .origin = (uint32_t)origin};
    (void)snprintf(column.name, sizeof column.name, "%.24s_%s", diff->columns[origin].name, suffix);
    diff->columns[diff->column_count++] = column;
}

void jr_diff_init(struct jr_table *diff, const struct jr_table *run)
{
    *diff =
        (struct jr_table){.column_count = run->column_count, .is_diff = true, .error = run->error};
    memcpy(diff->columns, run->columns, sizeof diff->columns);
    for (size_t i = 0; i < run->column_count; i++) {
        if (run->columns[i].role >= JR_ROLE_FLAG)
            derive_column(diff, i, "base", JR_ROLE_BASE);
        if (run->columns[i].role >= JR_ROLE_MEASURE)
            derive_column(diff, i, "delta", JR_ROLE_DELTA);
    }
}

/* A JVM's label starts with its main class and a space. */
static int compare_main_classes(const char *a, const char *b)
{
    const size_t length = strcspn(a, " ");
    const int order = jr_compare(length, strcspn(b, " "));
    return order != 0 ? order : strncmp(a, b, length);
}

static int compare_keys(const struct jr_table *table, const struct jr_cell *a,
                        const struct jr_cell *b)
{
    int order = 0;
    for (size_t i = 0; i < table->column_count && order == 0; i++) {
        if (table->columns[i].role == JR_ROLE_KEY)
            order = jr_cell_compare(a[i], b[i], JR_ASCENDING);
        else if (table->columns[i].role == JR_ROLE_JVM)
            order = compare_main_classes(a[i].text, b[i].text);
    }
    return order;
}

static int compare_row_numbers(const void *left, const void *right, void *table)
{
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    const int order = compare_keys(table, jr_table_row(table, a), jr_table_row(table, b));
    return order != 0 ? order : jr_compare(a, b);
}

/* A table's row numbers in the order of their keys, and each row's partner in the other. */
struct side {
    const struct jr_table *table;
    size_t *by_key;
    const struct jr_cell **partners;
};

static bool side_init(struct side *side, const struct jr_table *table)
{
    *side = (struct side){table, calloc(table->row_count + 1, sizeof(size_t)),
                          (const struct jr_cell **)calloc(table->row_count + 1, sizeof(void *))};
    if (side->by_key == NULL || side->partners == NULL)
        return jr_fail_memory(table->error);
    for (size_t row = 0; row < table->row_count; row++)
        side->by_key[row] = row;
    qsort_r(side->by_key, table->row_count, sizeof(size_t), compare_row_numbers, (void *)table);
    return true;
}

static void side_free(struct side *side)
{
    free(side->by_key);
    free((void *)side->partners);
}

static void pair_up(struct side *run, struct side *base)
{
    size_t i = 0;
    size_t j = 0;
    while (i < run->table->row_count && j < base->table->row_count) {
        const struct jr_cell *now = jr_table_row(run->table, run->by_key[i]);
        const struct jr_cell *before = jr_table_row(base->table, base->by_key[j]);
        const int order = compare_keys(run->table, now, before);
        if (order == 0) {
            run->partners[run->by_key[i]] = before;
            base->partners[base->by_key[j]] = now;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

/* What stands for a cell of a missing row, given the cell of the row that is there. */
static struct jr_cell absent(struct jr_cell present, enum jr_role role)
{
    if (role < JR_ROLE_FLAG)
        return present;
    if (present.type == JR_CELL_TEXT)
        return jr_text_cell("");
    return jr_number_cell(present.type == JR_CELL_INSTANT ? JR_CELL_NONE : present.type, 0);
}

static struct jr_cell difference(struct jr_cell now, struct jr_cell before)
{
    if (!jr_cell_is_number(now) || !jr_cell_is_number(before))
        return (struct jr_cell){0};
    return jr_number_cell(now.type, (uint64_t)now.number - (uint64_t)before.number);
}

/* `partner` is the other side's row, or NULL. */
static void add_pair(struct jr_table *diff, const struct jr_cell *own,
                     const struct jr_cell *partner, bool own_is_base)
{
    struct jr_cell row[JR_MOST_COLUMNS];
    for (size_t i = 0; i < diff->column_count; i++) {
        const size_t origin = diff->columns[i].origin;
        const struct jr_cell other =
            partner != NULL ? partner[origin] : absent(own[origin], diff->columns[origin].role);
        const struct jr_cell now = own_is_base ? other : own[origin];
        const struct jr_cell before = own_is_base ? own[origin] : other;
        if (diff->columns[i].role == JR_ROLE_DELTA)
            row[i] = difference(now, before);
        else
            row[i] = diff->columns[i].role == JR_ROLE_BASE ? before : now;
    }
    jr_table_add(diff, row);
}

void jr_diff_join(struct jr_table *diff, const struct jr_table *run, const struct jr_table *base)
{
    struct side now = {0};
    struct side before = {0};
    if (side_init(&now, run) && side_init(&before, base)) {
        pair_up(&now, &before);
        for (size_t row = 0; row < run->row_count; row++)
            add_pair(diff, jr_table_row(run, row), now.partners[row], false);
        for (size_t row = 0; row < base->row_count; row++)
            if (before.partners[row] == NULL)
                add_pair(diff, jr_table_row(base, row), NULL, true);
    }
    side_free(&now);
    side_free(&before);
}
