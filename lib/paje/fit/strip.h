/* One row of states, at a resolution that bounds their number. */
#ifndef JR_PAJE_FIT_STRIP_H
#define JR_PAJE_FIT_STRIP_H

#include "base/array.h"

struct jr_strip_state {
    uint64_t start, end;
    uint32_t value;
};

enum {
    JR_STRIP_VALUES = 16
};

/*
 * A state as long as the resolution is kept exactly. Shorter ones take turns to fill a column of
 * that length, so that each value keeps its share of the row. The value zero is a gap.
 */
struct jr_strip {
    uint64_t resolution;
    uint64_t column_start, time;
    struct {
        uint32_t value;
        int64_t owed_ns;
    } shares[JR_STRIP_VALUES];
    JR_ARRAY(struct jr_strip_state) states;
};

/* Whatever lies before the end of the last state is ignored. Both are false when out of memory. */
bool jr_strip_add(struct jr_strip *strip, uint64_t start, uint64_t end, uint32_t value);
bool jr_strip_end_column(struct jr_strip *strip);

#endif
