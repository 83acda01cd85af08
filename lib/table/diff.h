/* One report of two runs, side by side. */
#ifndef JR_TABLE_DIFF_H
#define JR_TABLE_DIFF_H

#include "table/table.h"

/* Starts an empty table with the columns of `run`, then their _base and _delta. */
void jr_diff_init(struct jr_table *diff, const struct jr_table *run);

/*
 * Sums the rows whose targets differ only by chance, as those of a server's clients do. Two runs
 * need not have the same number of them. Call it on each run before the join.
 */
void jr_diff_fold_targets(struct jr_table *run);

/*
 * Adds the rows of `run` in their order, then those that only `base` has, and borrows their text.
 * Rows with equal keys pair up by their counts, and then in order. A missing row's amounts count as
 * zero.
 */
void jr_diff_join(struct jr_table *diff, const struct jr_table *run, const struct jr_table *base);

#endif
