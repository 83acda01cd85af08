/* The smallest part of a critical path. */
#ifndef JR_PATH_STEP_H
#define JR_PATH_STEP_H

#include "path/link.h"
#include "path/segments.h"

struct jr_step {
    uint64_t start, duration;
    uint32_t link; /* gives its thread and its `via` */
    enum jr_reason reason;
    struct jr_action action;
};

/* The steps are in time order. They tile the execution's time, and none is empty. */
typedef JR_ARRAY(struct jr_step) jr_steps;

#endif
