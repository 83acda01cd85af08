/* The catalogue of a new file: the old one, with new totals and without unused names. */
#ifndef JR_MERGE_CONTENTS_H
#define JR_MERGE_CONTENTS_H

#include "filter/filter.h"
#include "model/slice.h"

/* What the slices of a file turned out to hold. */
struct jr_contents {
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    uint64_t *calls; /* by thread */
    /* By id; all NULL if no filter was given, and every name stays. */
    bool *names, *methods, *frames;
    bool has_gaps;
    struct jr_unknown unknown; /* left out of it, as skipped in the input */
};

bool jr_contents_init(struct jr_contents *contents, const struct jr_catalogue *catalogue,
                      const struct jr_selection *selection);
static inline bool jr_contents_are_whole(const struct jr_contents *contents)
{
    return contents->names == NULL;
}

/* Marks the names, methods and frames that a slice uses. */
void jr_contents_mark_used(struct jr_contents *contents, const struct jr_slice *slice);
void jr_contents_free(struct jr_contents *contents);

/* Hands over the definitions in order. Names, methods and frames that nothing uses are left empty.
 */
typedef void jr_definition_handler(void *context, const struct jr_event *definition);
void jr_list_definitions(struct jr_contents *contents, jr_definition_handler *handle,
                         void *context);

#endif
