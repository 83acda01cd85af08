/* Finds the ids that a ring's records use. */
#ifndef JR_AGENT_WRITER_MARKS_H
#define JR_AGENT_WRITER_MARKS_H

#include "agent/writer/definitions.h"

/* A set of ids. A zeroed one is empty; jr_sharded_free releases `keys`. */
struct jr_marks {
    struct jr_sharded_map keys;
    /* Memory ran out, so every id counts as marked. */
    bool has_all;
};

void jr_mark(struct jr_marks *marks, uint64_t key);
bool jr_is_marked(const struct jr_marks *marks, uint64_t key);
/* The ids in its fields, and in its text if that holds any. */
void jr_mark_record(struct jr_marks *marks, const struct jr_event *record);

/*
 * Marks at least what was in the streams at the start and is still there at the end. Their writers
 * go on meanwhile. False if one could not be read.
 */
bool jr_mark_streams(struct jr_marks *marks, struct jr_store *store);

#endif
