/* One report of two runs, side by side. */
#ifndef JR_REPORT_DIFF_H
#define JR_REPORT_DIFF_H

#include "report/table.h"

/* Starts an empty table with the columns of `run`, then their _base and _delta. */
void jr_diff_init(struct jr_table *diff, const struct jr_table *run);

/*
 * Adds the rows of `run` in their order, then those that only `base` has, and borrows their text.
 * Rows with equal keys pair up by their counts, and then in order. A missing row's amounts count as
 * zero.
 */
void jr_diff_join(struct jr_table *diff, const struct jr_table *run, const struct jr_table *base);

#endif
