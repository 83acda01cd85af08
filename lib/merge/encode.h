/* The payloads of a merged file's sections. All are false when out of memory. */
#ifndef JR_MERGE_ENCODE_H
#define JR_MERGE_ENCODE_H

#include "model/slice.h"
#include "replay/filter.h"

enum jr_column {
    JR_RUNS,
    JR_STEPS,
    JR_DELTAS,
    JR_RECEIVERS,
    JR_EVENTS_COLUMN,
    JR_COLUMNS
};

/* Zeroed at first; its memory is kept from one slice to the next. */
struct jr_slice_encoder {
    jr_bytes columns[JR_COLUMNS];
    jr_bytes payload;
};

bool jr_encode_slice(struct jr_slice_encoder *encoder, const struct jr_slice *slice,
                     uint64_t start);
void jr_slice_encoder_free(struct jr_slice_encoder *encoder);

/* What the slices of a file turned out to hold. */
struct jr_contents {
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    uint64_t *calls; /* by thread */
    /* By id; both NULL if no filter was given, and every name stays. */
    bool *names, *methods;
    bool has_gaps;
};

bool jr_contents_init(struct jr_contents *contents, const struct jr_catalogue *catalogue,
                      const struct jr_selection *selection);
void jr_contents_add(struct jr_contents *contents, const struct jr_slice *slice);
void jr_contents_free(struct jr_contents *contents);

/* Hands over the definitions in order. Names that nothing uses are left empty. */
typedef void jr_definition_handler(void *context, const struct jr_event *definition);
void jr_list_definitions(struct jr_contents *contents, jr_definition_handler *handle,
                         void *context);

bool jr_append_record(jr_bytes *bytes, const struct jr_event *event, uint64_t delta);

#endif
