/* Anything that yields slices in time order. */
#ifndef JR_MODEL_SOURCE_H
#define JR_MODEL_SOURCE_H

#include "model/slice.h"

/* Told now and then how much of a pass is done, from 0 to 1, and the calls seen in it so far. */
typedef void jr_progress(const char *pass, double fraction, uint64_t calls);

struct jr_slice_source {
    /* Fills and seals a cleared slice. False at the end or on failure. */
    bool (*next)(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error);
    /* Starts another pass, at some point at or before `time`. */
    bool (*seek)(struct jr_slice_source *source, uint64_t time, struct jr_error *error);
    void (*close)(struct jr_slice_source *source);
    /* The first damage that it has read past. */
    struct jr_error damage;
};

typedef JR_ARRAY(struct jr_slice_source *) jr_slice_sources;

#endif
