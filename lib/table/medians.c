#include "table/medians.h"

#include "table/diff.h"

#include <stdlib.h>
#include <string.h>

void jr_medians_init(struct jr_table *medians, const struct jr_table *run)
{
    static const char *const suffixes[] = {"min", "max", "base_min", "base_max"};
    jr_diff_init(medians, run);
    for (size_t i = 0, end = medians->column_count; i < end; i++) {
        const enum jr_role role = medians->columns[i].role;
        for (size_t j = 0;
             (role == JR_ROLE_MEASURE || role == JR_ROLE_HEADLINE) && j < JR_COUNT(suffixes); j++)
            jr_diff_derive_column(medians, i, suffixes[j], JR_ROLE_RANGE);
    }
}

struct join {
    /* Each row, as the first table that has it gives it. */
    struct jr_table firsts;
    /* By row and then by table: that table's cells, or NULL. */
    JR_ARRAY(const struct jr_cell *) members;
    size_t tables;
    int64_t *numbers; /* room for one from each table */
};

static void join_table(struct join *join, const struct jr_table *table, size_t index)
{
    size_t *partners = jr_diff_partners(table, &join->firsts);
    for (size_t row = 0; partners != NULL && row < table->row_count; row++) {
        const size_t place = partners[row] != JR_NO_ROW ? partners[row] : join->firsts.row_count;
        if (partners[row] == JR_NO_ROW)
            jr_table_add(&join->firsts, jr_table_row(table, row));
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        if (jr_failed(table->error) || !JR_EXTEND(join->members, (place + 1) * join->tables)) {
            jr_fail_memory(table->error);
            break;
        }
        join->members.items[place * join->tables + index] = jr_table_row(table, row);
    }
    free(partners);
}

static int compare_numbers(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

struct spread {
    struct jr_cell median, min, max;
};

/* Text is that of the set's first run that has the row. One unknown number makes all unknown. */
static struct spread spread_of(const struct join *join, size_t row, size_t column, size_t first,
                               size_t end)
{
    const enum jr_role role = join->firsts.columns[column].role;
    const struct jr_cell *const *members = &join->members.items[row * join->tables];
    const struct jr_cell absent = jr_diff_absent(jr_table_row(&join->firsts, row)[column], role);
    struct jr_cell example = absent;
    bool is_known = true;
    for (size_t i = end; i-- > first;) {
        const struct jr_cell cell = members[i] != NULL ? members[i][column] : absent;
        example = members[i] != NULL ? cell : example;
        is_known &= jr_cell_is_number(cell);
        join->numbers[i - first] = cell.number;
    }
    if (role < JR_ROLE_MEASURE || example.type == JR_CELL_TEXT)
        return (struct spread){.median = example};
    if (!is_known)
        return (struct spread){0};
    const size_t count = end - first;
    qsort(join->numbers, count, sizeof *join->numbers, compare_numbers);
    struct spread spread = {example, example, example};
    spread.median.number =
        (int64_t)(((__int128_t)join->numbers[(count - 1) / 2] + join->numbers[count / 2]) / 2);
    spread.min.number = join->numbers[0];
    spread.max.number = join->numbers[count - 1];
    return spread;
}

static void add_row(struct jr_table *medians, const struct join *join, size_t row, size_t runs)
{
    struct jr_cell cells[JR_MOST_COLUMNS];
    for (size_t i = 0; i < medians->column_count; i++) {
        const size_t column = medians->columns[i].run_column;
        const struct spread now = spread_of(join, row, column, 0, runs);
        const struct spread before = spread_of(join, row, column, runs, join->tables);
        if (medians->columns[i].role == JR_ROLE_RANGE) {
            cells[i + JR_RANGE_MIN] = now.min;
            cells[i + JR_RANGE_MAX] = now.max;
            cells[i + JR_RANGE_BASE_MIN] = before.min;
            cells[i + JR_RANGE_BASE_MAX] = before.max;
            i += JR_RANGE_BASE_MAX;
        } else {
            cells[i] = jr_diff_cell(medians->columns[i].role, now.median, before.median);
        }
    }
    jr_table_add(medians, cells);
}

void jr_medians_join(struct jr_table *medians, const struct jr_table *const *tables, size_t count,
                     size_t runs)
{
    struct join join = {.tables = count, .numbers = calloc(count, sizeof(int64_t))};
    jr_table_init_like(&join.firsts, tables[0]);
    if (join.numbers == NULL)
        jr_fail_memory(medians->error);
    for (size_t i = 0; i < count && !jr_failed(medians->error); i++)
        join_table(&join, tables[i], i);
    for (size_t row = 0; row < join.firsts.row_count && !jr_failed(medians->error); row++)
        add_row(medians, &join, row, runs);
    jr_table_free(&join.firsts);
    free((void *)join.members.items);
    free(join.numbers);
}
