#include "table/diff.h"

#include "base/map.h"
#include "table/stable_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void jr_diff_derive_column(struct jr_table *diff, size_t origin, const char *suffix,
                           enum jr_role role)
{
    struct jr_column column = {.role = role,
                               .type = diff->columns[origin].type,
                               .origin = (uint32_t)origin,
                               .run_column = diff->columns[origin].run_column};
    (void)snprintf(column.name, sizeof column.name, "%.22s_%.8s", diff->columns[origin].name,
                   suffix);
    diff->columns[diff->column_count++] = column;
}

static void derive_columns(struct jr_table *diff, size_t first)
{
    for (size_t i = first, end = diff->column_count; i < end; i++) {
        if (diff->columns[i].role >= JR_ROLE_FLAG)
            jr_diff_derive_column(diff, i, "base", JR_ROLE_BASE);
        if (diff->columns[i].role >= JR_ROLE_MEASURE)
            jr_diff_derive_column(diff, i, "delta", JR_ROLE_DELTA);
    }
}

void jr_diff_init(struct jr_table *diff, const struct jr_table *run)
{
    *diff = (struct jr_table){.is_diff = true, .error = run->error};
    size_t first = 0;
    for (size_t i = 0; i < run->column_count; i++) {
        if (run->columns[i].is_appended) {
            derive_columns(diff, first);
            first = diff->column_count;
        }
        diff->columns[diff->column_count] = run->columns[i];
        diff->columns[diff->column_count].origin = (uint32_t)diff->column_count;
        diff->column_count++;
    }
    derive_columns(diff, first);
}

static bool is_key(enum jr_role role)
{
    return role < JR_ROLE_DETAIL;
}

void jr_diff_fold_targets(struct jr_table *run)
{
    uint64_t keys = 0;
    size_t target = JR_NO_COLUMN;
    for (size_t i = 0; i < run->column_count; i++) {
        keys |= (uint64_t)is_key(run->columns[i].role) << i;
        target = run->columns[i].role == JR_ROLE_TARGET ? i : target;
    }
    if (target == JR_NO_COLUMN)
        return;
    for (size_t row = 0; row < run->row_count; row++) {
        struct jr_cell *cell = &run->cells.items[row * run->column_count + target];
        char *name = strdup(cell->text);
        if (name != NULL)
            jr_stabilise_target(name);
        cell->text = jr_table_keep(run, name);
    }
    struct jr_table folded;
    jr_table_fold(&folded, run, keys);
    free(run->cells.items);
    memcpy(&run->cells, &folded.cells, sizeof run->cells);
    run->row_count = folded.row_count;
}

/* One run's rows, while they are being paired with the other's. */
struct side {
    const struct jr_table *table;
    struct jr_table keys; /* the rows again, with stable names */
    size_t *unpaired;     /* row numbers, in the order of their keys */
    size_t unpaired_count;
    size_t *partners; /* by row: the other's row, or JR_NO_ROW */
};

static int compare_keys(const struct jr_table *table, const struct jr_cell *a,
                        const struct jr_cell *b)
{
    int order = 0;
    for (size_t i = 0; i < table->column_count && order == 0; i++)
        if (is_key(table->columns[i].role))
            order = jr_cell_compare(a[i], b[i], JR_ASCENDING);
    return order;
}

/* Rows that are alike go by their counts, which repeat from run to run as times do not. */
static int compare_row_numbers(const void *left, const void *right, void *context)
{
    const struct jr_table *table = context;
    const size_t first = *(const size_t *)left;
    const size_t second = *(const size_t *)right;
    const struct jr_cell *a = jr_table_row(table, first);
    const struct jr_cell *b = jr_table_row(table, second);
    int order = compare_keys(table, a, b);
    for (size_t i = 0; i < table->column_count && order == 0; i++)
        if (table->columns[i].role == JR_ROLE_HEADLINE && table->columns[i].type == JR_CELL_COUNT)
            order = jr_cell_compare(a[i], b[i], JR_DESCENDING);
    return order != 0 ? order : jr_compare(first, second);
}

/* `made` maps the address of each name in this column to that of its stable name. */
static const char *stable_name(struct jr_table *keys, struct jr_map *made, const char *name,
                               enum jr_role role, bool any_pool)
{
    const uint64_t known = jr_map_get(made, (uintptr_t)name);
    if (known != 0)
        return (const char *)(uintptr_t)known;
    char *copy = strdup(name);
    if (copy == NULL || !jr_map_set(made, (uintptr_t)name, (uintptr_t)copy)) {
        free(copy);
        return jr_table_keep(keys, NULL);
    }
    if (role == JR_ROLE_THREAD)
        jr_stabilise_thread(copy, any_pool);
    else if (role == JR_ROLE_LOCK)
        jr_stabilise_lock(copy);
    else if (role == JR_ROLE_JVM)
        jr_stabilise_jvm(copy);
    else
        jr_stabilise_classes(copy);
    return jr_table_keep(keys, copy);
}

static void sort_unpaired(struct side *side, bool any_pool)
{
    struct jr_table *keys = &side->keys;
    side->unpaired_count = 0;
    for (size_t row = 0; row < keys->row_count; row++)
        if (side->partners[row] == JR_NO_ROW)
            side->unpaired[side->unpaired_count++] = row;
    for (size_t column = 0; column < keys->column_count; column++) {
        const enum jr_role role = keys->columns[column].role;
        struct jr_map made = {0};
        for (size_t i = 0; is_key(role) && i < side->unpaired_count; i++) {
            const size_t row = side->unpaired[i];
            const struct jr_cell cell = jr_table_row(side->table, row)[column];
            if (cell.type == JR_CELL_TEXT && !jr_failed(keys->error))
                keys->cells.items[row * keys->column_count + column].text =
                    stable_name(keys, &made, cell.text, role, any_pool);
        }
        jr_map_free(&made);
    }
    qsort_r(side->unpaired, side->unpaired_count, sizeof(size_t), compare_row_numbers, keys);
}

static bool side_init(struct side *side, const struct jr_table *table)
{
    *side = (struct side){table, .unpaired = calloc(table->row_count + 1, sizeof(size_t)),
                          .partners = calloc(table->row_count + 1, sizeof(size_t))};
    jr_table_init_like(&side->keys, table);
    if (side->unpaired == NULL || side->partners == NULL)
        return jr_fail_memory(table->error);
    for (size_t row = 0; row < table->row_count; row++) {
        side->partners[row] = JR_NO_ROW;
        jr_table_add(&side->keys, jr_table_row(table, row));
    }
    return !jr_failed(table->error);
}

static void side_free(struct side *side)
{
    jr_table_free(&side->keys);
    free(side->unpaired);
    free(side->partners);
}

static void pair_up(struct side *run, struct side *base, bool any_pool)
{
    sort_unpaired(run, any_pool);
    sort_unpaired(base, any_pool);
    size_t i = 0;
    size_t j = 0;
    while (i < run->unpaired_count && j < base->unpaired_count) {
        const size_t now = run->unpaired[i];
        const size_t before = base->unpaired[j];
        const int order = compare_keys(&run->keys, jr_table_row(&run->keys, now),
                                       jr_table_row(&base->keys, before));
        if (order == 0) {
            run->partners[now] = before;
            base->partners[before] = now;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

size_t *jr_diff_partners(const struct jr_table *run, const struct jr_table *base)
{
    struct side now = {0};
    struct side before = {0};
    size_t *partners = NULL;
    if (side_init(&now, run) && side_init(&before, base)) {
        /* A program may number its own threads on purpose, so equal names go first. */
        pair_up(&now, &before, false);
        pair_up(&now, &before, true);
        partners = now.partners;
        now.partners = NULL;
    }
    side_free(&now);
    side_free(&before);
    return partners;
}

struct jr_cell jr_diff_absent(struct jr_cell present, enum jr_role role)
{
    if (role < JR_ROLE_FLAG)
        return present;
    if (present.type == JR_CELL_TEXT)
        return jr_text_cell("");
    return jr_number_cell(present.type == JR_CELL_INSTANT ? JR_CELL_NONE : present.type, 0);
}

struct jr_cell jr_diff_cell(enum jr_role role, struct jr_cell now, struct jr_cell before)
{
    if (role != JR_ROLE_DELTA)
        return role == JR_ROLE_BASE ? before : now;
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
        const size_t place = diff->columns[i].run_column;
        const enum jr_role role = diff->columns[diff->columns[i].origin].role;
        const struct jr_cell other =
            partner != NULL ? partner[place] : jr_diff_absent(own[place], role);
        const struct jr_cell now = own_is_base ? other : own[place];
        const struct jr_cell before = own_is_base ? own[place] : other;
        row[i] = jr_diff_cell(diff->columns[i].role, now, before);
    }
    jr_table_add(diff, row);
}

void jr_diff_join(struct jr_table *diff, const struct jr_table *run, const struct jr_table *base)
{
    size_t *partners = jr_diff_partners(run, base);
    bool *is_joined = calloc(base->row_count + 1, sizeof(bool));
    if (partners == NULL || is_joined == NULL) {
        jr_fail_memory(diff->error);
    } else {
        for (size_t row = 0; row < run->row_count; row++) {
            const bool has_partner = partners[row] != JR_NO_ROW;
            is_joined[has_partner ? partners[row] : base->row_count] = true;
            add_pair(diff, jr_table_row(run, row),
                     has_partner ? jr_table_row(base, partners[row]) : NULL, false);
        }
        for (size_t row = 0; row < base->row_count; row++)
            if (!is_joined[row])
                add_pair(diff, jr_table_row(base, row), NULL, true);
    }
    free(partners);
    free(is_joined);
}
