/* Spreads spans that may overlap over lanes, so that those of one lane nest. */
#ifndef JR_TIMELINE_LANES_H
#define JR_TIMELINE_LANES_H

#include "base/heap.h"

/* The ends of a lane's open spans, outermost first. */
typedef JR_ARRAY(uint64_t) jr_lane;

/* A zeroed one has no lanes. */
struct jr_lanes {
    /* Only the first few lanes take one span inside another, so that placing stays quick. */
    JR_ARRAY(jr_lane) nesting;
    jr_heap flat; /* the rest, by when each is free */
};

/*
 * Spans come in the order of their starts, and one that is not `nestable` gets an empty lane.
 * Lanes count from 0, with no gaps. False when out of memory.
 */
bool jr_lanes_place(struct jr_lanes *lanes, uint64_t start, uint64_t end, bool nestable,
                    size_t *lane);
void jr_lanes_free(struct jr_lanes *lanes);

#endif
