/* The order of a table's rows. */
#ifndef JR_REPORT_SORT_H
#define JR_REPORT_SORT_H

#include "report/table.h"

/* This is for numbers. Text always ascends, and what is not known comes last. */
enum jr_direction {
    JR_DESCENDING,
    JR_ASCENDING,
    JR_BY_MAGNITUDE, /* descending, whatever the sign */
};

struct jr_sort_key {
    const char *column;
    enum jr_direction direction;
};

int jr_cell_compare(struct jr_cell a, struct jr_cell b, enum jr_direction direction);

/*
 * `keys` name columns of the table, and end with a NULL name. Ties go to each column in turn, so
 * the order in which rows were added never shows.
 */
void jr_table_sort(struct jr_table *table, const struct jr_sort_key *keys);

#endif
