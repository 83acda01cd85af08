/* The threads that the page draws, in order. A row's number counts from 1, and zero is none. */
#ifndef JR_HTML_ROWS_H
#define JR_HTML_ROWS_H

#include "filter/filter.h"
#include "html/labels.h"

struct jr_row {
    uint32_t thread;
    uint32_t pool;      /* the first row of its pool */
    uint64_t active_ns; /* not idle */
};

struct jr_rows {
    const struct jr_selection *selection;
    JR_ARRAY(struct jr_row) all; /* the first is blank, and stands for the threads left out */
    uint32_t *numbers;           /* by thread */
    /* By thread, the row whose flame graph it adds to: its own, or in a large pool the first. */
    uint32_t *flame_rows;
    size_t left_out;
};

/* False when out of memory. */
bool jr_rows_choose(struct jr_rows *rows, const struct jr_catalogue *catalogue,
                    const struct jr_selection *selection);
void jr_rows_write(const struct jr_rows *rows, const struct jr_catalogue *catalogue,
                   struct jr_json *json);
void jr_rows_free(struct jr_rows *rows);

#endif
