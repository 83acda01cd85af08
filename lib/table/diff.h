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

/* The rest are the parts of a diff, for one of many runs. */

#define JR_NO_ROW SIZE_MAX

/* By row of `run`, the row of `base` that it joins. For the caller to free; NULL after failing. */
size_t *jr_diff_partners(const struct jr_table *run, const struct jr_table *base);

/* What stands for a cell of a missing row, given the cell of a row that is there. */
struct jr_cell jr_diff_absent(struct jr_cell present, enum jr_role role);

/* The cell for a column of this role. */
struct jr_cell jr_diff_cell(enum jr_role role, struct jr_cell now, struct jr_cell before);

/* Appends the column ORIGIN_SUFFIX. */
void jr_diff_derive_column(struct jr_table *diff, size_t origin, const char *suffix,
                           enum jr_role role);

#endif
