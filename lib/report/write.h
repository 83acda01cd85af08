/* A table's first `rows` rows, in each format. */
#ifndef JR_REPORT_WRITE_H
#define JR_REPORT_WRITE_H

#include "output/output.h"
#include "report/table.h"

void jr_write_csv(struct jr_output *output, const struct jr_table *table, size_t rows);
void jr_write_json(struct jr_output *output, const struct jr_table *table, size_t rows);

struct jr_page {
    size_t width;   /* names are shortened towards this */
    uint64_t focus; /* a bit for each measure that a diff shows besides the headlines */
};

/* For people: aligned, with units, and without the columns that would tell them nothing. */
void jr_write_aligned(struct jr_output *output, const struct jr_table *table, size_t rows,
                      struct jr_page page);

#endif
