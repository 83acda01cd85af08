#include "trace/settle/notes.h"

#include "base/files.h"

#include <string.h>
#include <unistd.h>

void jr_notes_init(struct jr_notes *notes, struct jr_error *error)
{
    notes->are_final = false;
    notes->opened = 0;
    notes->descriptor = -1;
    notes->error = error;
}

static void store(struct jr_notes *notes, uint64_t index, const struct jr_note *first, size_t size)
{
    if (notes->descriptor < 0)
        notes->descriptor = jr_scratch_open(notes->error);
    if (pwrite(notes->descriptor, first, size, (off_t)(index * sizeof *first)) != (ssize_t)size)
        jr_scratch_fail(notes->error);
}

static uint64_t page_start(const struct jr_notes *notes)
{
    return (notes->opened - 1) / JR_NOTE_PAGE * JR_NOTE_PAGE;
}

static void turn_page(struct jr_notes *notes)
{
    if (!notes->are_final && notes->opened > 0)
        store(notes, page_start(notes), notes->page, sizeof notes->page);
    if (!notes->are_final)
        memset(notes->page, 0, sizeof notes->page);
    else if (notes->descriptor >= 0 &&
             pread(notes->descriptor, notes->page, sizeof notes->page,
                   (off_t)(notes->opened * sizeof *notes->page)) != (ssize_t)sizeof notes->page)
        jr_scratch_fail(notes->error);
}

uint64_t jr_note_open(struct jr_notes *notes, struct jr_note *note)
{
    if (notes->opened % JR_NOTE_PAGE == 0)
        turn_page(notes);
    *note = notes->page[notes->opened % JR_NOTE_PAGE];
    return ++notes->opened;
}

void jr_note_answer(struct jr_notes *notes, uint64_t id, uint64_t time, uint32_t value)
{
    if (id == 0 || notes->are_final)
        return;
    const struct jr_note note = {time, value, true};
    if (id > page_start(notes))
        notes->page[(id - 1) % JR_NOTE_PAGE] = note;
    else
        store(notes, id - 1, &note, sizeof note);
}

void jr_notes_rewind(struct jr_notes *notes)
{
    if (!notes->are_final && notes->descriptor >= 0)
        store(notes, page_start(notes), notes->page, sizeof notes->page);
    notes->are_final = true;
    notes->opened = 0;
}

void jr_notes_close(struct jr_notes *notes)
{
    if (notes->descriptor >= 0)
        (void)close(notes->descriptor);
}
