/* The catalogue of a new file: the old one, with new totals and without what nothing in the file
 * uses. */
#ifndef JR_MERGE_CONTENTS_H
#define JR_MERGE_CONTENTS_H

#include "filter/filter.h"
#include "model/slice.h"

/* What the slices of a file turned out to hold. */
struct jr_contents {
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    uint64_t *calls; /* by thread */
    /* By table and id; all NULL if nothing is filtered out, and every row stays. */
    bool *used[JR_TABLE_COUNT];
    const uint32_t *frames; /* a jr_redactor's, if anything is filtered out */
    bool has_gaps;
    struct jr_unknown unknown; /* left out of it, as skipped in the input */
};

bool jr_contents_init(struct jr_contents *contents, const struct jr_catalogue *catalogue,
                      const struct jr_selection *selection);
static inline bool jr_contents_are_whole(const struct jr_contents *contents)
{
    return contents->used[JR_TABLE_NAME] == NULL;
}

/* Marks the rows that a slice uses. */
void jr_contents_mark_used(struct jr_contents *contents, const struct jr_slice *slice);
void jr_contents_free(struct jr_contents *contents);

/* Hands over the definitions in order. Rows that nothing uses are left blank. */
typedef void jr_definition_handler(void *context, const struct jr_event *definition);
void jr_list_definitions(struct jr_contents *contents, jr_definition_handler *handle,
                         void *context);

#endif
