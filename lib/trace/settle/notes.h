/*
 * Hindsight. Raw input is read twice by the same code, which opens the same notes in the same
 * order each time. The first pass answers a note when it learns how the matter ended; later
 * passes have that answer from the moment they open it.
 */
#ifndef JR_TRACE_SETTLE_NOTES_H
#define JR_TRACE_SETTLE_NOTES_H

#include "base/error.h"

#include <stdint.h>

struct jr_note {
    uint64_t time;
    uint32_t value;
    uint32_t is_answered;
};

enum {
    JR_NOTE_PAGE = 1 << 15
};

/* One page is in memory; the others, if there are any, are in a scratch file. */
struct jr_notes {
    bool are_final;
    uint64_t opened;
    int descriptor;
    struct jr_error *error;
    struct jr_note page[JR_NOTE_PAGE];
};

void jr_notes_init(struct jr_notes *notes, struct jr_error *error);
/* Returns an id, never zero. In the first pass, the note that it gives has no answer. */
uint64_t jr_note_open(struct jr_notes *notes, struct jr_note *note);
/* Does nothing for id zero, or after the first pass. */
void jr_note_answer(struct jr_notes *notes, uint64_t id, uint64_t time, uint32_t value);
/* Ends a pass. */
void jr_notes_rewind(struct jr_notes *notes);
void jr_notes_close(struct jr_notes *notes);

#endif
