/* A table's first `rows` rows, in each format. */
#ifndef JR_TABLE_WRITE_H
#define JR_TABLE_WRITE_H

#include "output/json.h"
#include "table/table.h"

enum jr_report_format {
    JR_REPORT_TABLE,
    JR_REPORT_CSV,
    JR_REPORT_JSON,
};

void jr_write_csv(struct jr_output *output, const struct jr_table *table, size_t rows);
void jr_write_json_cell(struct jr_json *json, const char *key, struct jr_cell cell);
void jr_write_json(struct jr_output *output, const struct jr_table *table, size_t rows);

struct jr_screen {
    size_t width;   /* names are shortened towards this */
    uint64_t focus; /* a bit for each column that ranks the rows or is tested: it stays in view */
};

/*
 * For people: aligned, with units, and without the columns that would tell them nothing. Rows that
 * differ never look alike. A line under the table names any amounts that had no room.
 */
void jr_write_aligned(struct jr_output *output, const struct jr_table *table, size_t rows,
                      struct jr_screen screen);

#endif
