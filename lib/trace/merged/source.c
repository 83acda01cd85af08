#include "trace/merged/source.h"

#include "format/limits.h"
#include "trace/merged/decode.h"
#include "trace/merged/sections.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Real catalogues shrink some five times; this keeps a small file from claiming much memory. */
enum {
    MOST_CATALOGUE_RATIO = 64
};

enum phase {
    /* The usual one. The reader knows what is open, so it skips checkpoints. */
    READING_SLICES,
    /* After a seek or damage it does not, so it skips slices until the next checkpoint. */
    SEEKING_CHECKPOINT,
    READING_CHECKPOINT,
};

struct merged_source {
    struct jr_slice_source source;
    const struct jr_catalogue *catalogue;
    struct jr_sections sections;
    uint64_t first_offset; /* of the section after the catalogue */
    uint64_t time;
    uint64_t unknown_sections; /* passed over since the last slice */
    enum phase phase;
    bool section_is_pending, has_ended, has_read;
};

static bool read_catalogue(struct merged_source *self, struct jr_catalogue *catalogue,
                           struct jr_error *error)
{
    struct jr_sections *sections = &self->sections;
    const struct jr_section *header = &sections->header;
    /* An empty section closes it. */
    uint64_t size = 0;
    do {
        if (jr_sections_next(sections, error, error) != JR_SECTION_READ)
            return false;
        size += header->size;
        if (size > JR_MAX_SECTION + MOST_CATALOGUE_RATIO * sections->offset)
            return jr_fail(
                error, JR_ERROR_LIMIT,
                "%s: its catalogue is over the limit of %d times its stored size; merge it again",
                sections->path, MOST_CATALOGUE_RATIO);
        if (header->kind != JR_SECTION_CATALOGUE || header->start > header->end ||
            header->end > JR_MAX_TIME || !jr_sections_inflate(sections, error) ||
            !jr_decode_catalogue(jr_reader_of(sections->payload.items, header->size), catalogue,
                                 sections->path, error)) {
            jr_sections_report_damage(sections, error);
            return false;
        }
    } while (header->size > 0);
    catalogue->start = header->start;
    catalogue->end = header->end;
    self->first_offset = sections->offset;
    return true;
}

static bool yield_gap(struct merged_source *self, struct jr_slice *slice)
{
    jr_slice_clear(slice);
    slice->is_gap = true;
    slice->end = self->time;
    return true;
}

static bool wants_section(struct merged_source *self)
{
    switch (self->sections.header.kind) {
    case JR_SECTION_CHECKPOINT:
        self->phase = self->phase == SEEKING_CHECKPOINT ? READING_CHECKPOINT : READING_SLICES;
        return self->phase == READING_CHECKPOINT;
    case JR_SECTION_CHECKPOINT_REST:
        return self->phase == READING_CHECKPOINT;
    case JR_SECTION_SLICE:
        self->phase = self->phase == SEEKING_CHECKPOINT ? SEEKING_CHECKPOINT : READING_SLICES;
        return self->phase == READING_SLICES;
    case JR_SECTION_GAP:
        self->phase = READING_SLICES;
        return true;
    case JR_SECTION_END:
        jr_sections_expect_end(&self->sections, &self->source.damage);
        self->has_ended = true;
        return false;
    case JR_SECTION_CATALOGUE:
    case JR_SECTION_INDEX:
        return false;
    default:
        self->unknown_sections++;
        return false;
    }
}

static bool decode_section(struct merged_source *self, struct jr_slice *slice,
                           struct jr_error *error)
{
    struct jr_sections *sections = &self->sections;
    const struct jr_section *header = &sections->header;
    if (header->start < self->time || header->start > header->end ||
        header->end > self->catalogue->end)
        return false;
    if (header->kind != JR_SECTION_GAP &&
        !(jr_sections_inflate(sections, error) &&
          jr_decode_slice(jr_reader_of(sections->payload.items, header->size), sections->version,
                          header, self->catalogue, slice, error)))
        return false;
    self->time = header->end;
    return header->kind != JR_SECTION_GAP || yield_gap(self, slice);
}

static bool count_unknown_sections(struct merged_source *self, struct jr_slice *slice)
{
    slice->unknown.records += self->unknown_sections;
    self->unknown_sections = 0;
    return true;
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct merged_source *self = (struct merged_source *)source;
    self->has_read = true;
    while (!self->has_ended && !jr_failed(error)) {
        enum jr_section_result result = JR_SECTION_READ;
        if (!self->section_is_pending)
            result = jr_sections_next(&self->sections, &source->damage, error);
        self->section_is_pending = result == JR_SECTION_READ_AFTER_DAMAGE;
        self->has_ended = result == JR_SECTION_NONE;
        if (result == JR_SECTION_READ) {
            if (!wants_section(self))
                continue;
            if (decode_section(self, slice, error))
                return count_unknown_sections(self, slice);
            jr_sections_report_damage(&self->sections, &source->damage);
        }
        self->phase = SEEKING_CHECKPOINT;
        return yield_gap(self, slice);
    }
    /* Only a slice can carry the count, so an empty one follows the last. */
    slice->end = self->time;
    return self->unknown_sections > 0 && !jr_failed(error) && count_unknown_sections(self, slice);
}

/* The offset of the last checkpoint before `time`, or zero. */
static uint64_t find_checkpoint(struct merged_source *self, uint64_t time)
{
    uint64_t offset = 0;
    if (!jr_sections_read_index(&self->sections))
        return 0;
    const jr_bytes *index = &self->sections.payload;
    for (size_t at = 0; at + sizeof(struct jr_index_entry) <= index->count;
         at += sizeof(struct jr_index_entry)) {
        struct jr_index_entry entry;
        memcpy(&entry, index->items + at, sizeof entry);
        if (entry.time < time)
            offset = entry.offset;
    }
    return offset;
}

static bool seek(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct merged_source *self = (struct merged_source *)source;
    if (!self->has_read && (!self->sections.is_seekable || time <= self->catalogue->start))
        return true;
    const uint64_t offset = time > self->catalogue->start ? find_checkpoint(self, time) : 0;
    self->phase = offset == 0 ? READING_SLICES : SEEKING_CHECKPOINT;
    self->section_is_pending = self->has_ended = false;
    self->unknown_sections = 0;
    self->time = self->catalogue->start;
    return jr_sections_seek(&self->sections, self->first_offset + offset) ||
           jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot seek; save it to a file first",
                   self->sections.path);
}

static bool reopen_for_next(struct jr_slice_source *source, struct jr_slice *slice,
                            struct jr_error *error)
{
    struct jr_sections *sections = &((struct merged_source *)source)->sections;
    const bool has_slice = jr_sections_resume(sections, error) && next(source, slice, error);
    jr_sections_suspend(sections);
    return has_slice;
}

static bool reopen_for_seek(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct jr_sections *sections = &((struct merged_source *)source)->sections;
    const bool has_moved = jr_sections_resume(sections, error) && seek(source, time, error);
    jr_sections_suspend(sections);
    return has_moved;
}

void jr_merged_close_between_reads(struct jr_slice_source *source)
{
    source->next = reopen_for_next;
    source->seek = reopen_for_seek;
    jr_sections_suspend(&((struct merged_source *)source)->sections);
}

static void close_source(struct jr_slice_source *source)
{
    jr_sections_close(&((struct merged_source *)source)->sections);
    free(source);
}

struct jr_slice_source *jr_merged_open(int descriptor, const char *path,
                                       struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct merged_source *self = calloc(1, sizeof *self);
    if (self == NULL) {
        (void)close(descriptor);
        jr_fail_memory(error);
        return NULL;
    }
    self->source = (struct jr_slice_source){.next = next, .seek = seek, .close = close_source};
    self->catalogue = catalogue;
    if (jr_sections_open(&self->sections, descriptor, path, error) &&
        read_catalogue(self, catalogue, error)) {
        self->time = catalogue->start;
        return &self->source;
    }
    close_source(&self->source);
    return NULL;
}
