/* The payloads of a merged file's sections. All are false when out of memory. */
#ifndef JR_MERGE_ENCODE_H
#define JR_MERGE_ENCODE_H

#include "model/slice.h"

enum jr_column {
    JR_DELTAS,
    JR_RUNS,
    JR_STEPS,
    JR_RECEIVERS,
    JR_EVENTS_COLUMN,
    JR_COLUMNS
};

/* Zeroed at first; its memory is kept from one slice to the next. */
struct jr_slice_encoder {
    jr_bytes columns[JR_COLUMNS];
    jr_bytes payload;
};

/* Adds each thread's entries to `entries`, unless that is NULL. */
bool jr_encode_slice(struct jr_slice_encoder *encoder, const struct jr_slice *slice, uint64_t start,
                     uint64_t *entries);
void jr_slice_encoder_free(struct jr_slice_encoder *encoder);

bool jr_append_record(jr_bytes *bytes, const struct jr_event *event, uint64_t delta);

#endif
