#include "report/table.h"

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
        column->origin = (uint32_t)table->column_count++;
    }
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

size_t jr_table_find(const struct jr_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcasecmp(name, table->columns[i].name) == 0 ||
            strcasecmp(name, jr_column_for_people(table->columns[i]).name) == 0)
            return i;
    return JR_NO_COLUMN;
}

void jr_table_add(struct jr_table *table, const struct jr_cell *cells)
{
    if (!JR_RESERVE(table->cells, table->cells.count + table->column_count)) {
        jr_fail_memory(table->error);
        return;
    }
    memcpy(&table->cells.items[table->cells.count], cells, table->column_count * sizeof *cells);
    table->cells.count += table->column_count;
    table->row_count++;
}

const char *jr_table_keep(struct jr_table *table, char *text)
{
    if (text != NULL && JR_PUSH(table->kept, text))
        return text;
    free(text);
    jr_fail_memory(table->error);
    return "";
}
