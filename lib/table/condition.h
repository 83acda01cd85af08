/* The conditions of --fail-if, such as p99_ns>20ms. */
#ifndef JR_TABLE_CONDITION_H
#define JR_TABLE_CONDITION_H

#include "table/table.h"

struct jr_condition {
    const char *text;          /* as it was typed */
    struct jr_heading heading; /* of the column, or the key, without _base or _delta */
    bool is_key, is_delta;
    size_t column;
    size_t ranges; /* for a change between medians, the first column of the ranges; or zero */
    bool if_less, if_equal, if_greater;
    /* For a column of text: a glob. */
    char glob[512];
    /* For a percentage: in thousandths of a percent of the column before, which is the base. */
    int64_t number;
    bool is_percentage;
};

/* What a condition may name. */
struct jr_condition_scope {
    const char *report;
    const struct jr_heading *headings;
    /* The headings are the keys of a table of `key,value`, and not its columns. */
    bool are_keys;
    const struct jr_table *table; /* for its columns */
};

/* Borrows the text. Fails with JR_ERROR_USAGE, naming the choices. */
bool jr_condition_parse(struct jr_condition *condition, const char *text,
                        const struct jr_condition_scope *scope, struct jr_error *error);

/* A number that is not known meets no condition, nor does a change of time within the ranges. */
bool jr_condition_is_met(const struct jr_condition *condition, const struct jr_cell *row);

#endif
