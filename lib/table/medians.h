/* One report of two sets of runs, side by side. */
#ifndef JR_TABLE_MEDIANS_H
#define JR_TABLE_MEDIANS_H

#include "table/table.h"

/* The columns of an amount's ranges follow each other in this order. */
enum jr_range_column {
    JR_RANGE_MIN,
    JR_RANGE_MAX,
    JR_RANGE_BASE_MIN,
    JR_RANGE_BASE_MAX,
};

/* Starts an empty table with the columns of a diff, then the ranges of each amount. */
void jr_medians_init(struct jr_table *medians, const struct jr_table *run);

/*
 * Joins the rows of all the tables as a diff does, and adds a row of medians for each. The first
 * `runs` tables are the runs, and the rest their bases. The text is borrowed.
 */
void jr_medians_join(struct jr_table *medians, const struct jr_table *const *tables, size_t count,
                     size_t runs);

#endif
