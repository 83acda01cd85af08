/* The files of one JVM of 2006. They are read side by side into raw slices, and then resolved. */
#include "base/heap.h"
#include "stages/muxer.h"
#include "trace/import/importer.h"
#include "trace/legacy/stream.h"
#include "trace/resolve/resolver.h"

#include <stdlib.h>

/* All that the first JRastro could record; its files do not say what was turned on. */
#define GROUPS "methods+threads+locks+exceptions+gc+alloc+objects"

/* A slice ends between two instants, unless one instant has too many records. */
enum {
    ENOUGH_RECORDS = 1 << 13,
    TOO_MANY_RECORDS = 1 << 17
};

struct legacy_importer {
    struct jr_importer importer;
    struct jr_legacy_names names;
    JR_ARRAY(struct jr_legacy_stream) streams;
    jr_clock clock;
};

struct legacy_source {
    struct jr_slice_source source;
    struct legacy_importer *input;
    struct jr_gatherer gatherer;
    jr_heap due; /* the streams that have not ended, each by the time of its next record */
    bool has_ended;
};

/* False when out of memory. */
static bool queue_next_record(struct legacy_source *self, size_t index)
{
    struct jr_legacy_stream *stream = &self->input->streams.items[index];
    if (!jr_legacy_stream_next(stream))
        return true;
    stream->pass.time = jr_clock_time(&self->input->clock, stream->pass.ticks);
    return jr_heap_push(&self->due, stream->pass.time, index);
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct legacy_source *self = (struct legacy_source *)source;
    const struct jr_jvm *jvm = jr_legacy_jvm_of(&self->input->names);
    if (self->has_ended)
        return false;
    self->gatherer = jr_gather(slice, error);
    self->input->names.error = error;
    for (size_t count = 1; self->due.count > 0 && !jr_failed(error); count++) {
        const struct jr_heap_entry earliest = jr_heap_pop(&self->due);
        jr_legacy_stream_take(&self->input->streams.items[earliest.value]);
        if (!queue_next_record(self, earliest.value))
            return jr_fail_memory(error);
        if (self->due.count > 0 &&
            count >= (self->due.items[0].key > earliest.key ? ENOUGH_RECORDS : TOO_MANY_RECORDS))
            break;
    }
    self->has_ended = self->due.count == 0;
    slice->end = self->has_ended ? jvm->end : self->due.items[0].key;
    const struct jr_event end = {
        .time = jvm->end, .text = "", .kind = JR_EVENT_JVM_END, .thread = jvm->system_thread};
    return !jr_failed(error) && ((jr_slice_seal(slice) && jr_slice_order_by_thread(slice) &&
                                  (!self->has_ended || JR_PUSH(slice->events, end))) ||
                                 jr_fail_memory(error));
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct legacy_source *self = (struct legacy_source *)source;
    (void)time;
    self->due.count = 0;
    self->has_ended = false;
    for (size_t i = 0; i < self->input->streams.count; i++) {
        jr_legacy_stream_rewind(&self->input->streams.items[i], &self->gatherer.flow);
        if (!queue_next_record(self, i))
            return jr_fail_memory(error);
    }
    return true;
}

static void close_source(struct jr_slice_source *source)
{
    free(((struct legacy_source *)source)->due.items);
    free(source);
}

static bool open_slices(struct jr_importer *importer, jr_slice_sources *sources,
                        struct jr_error *error)
{
    const struct jr_trace_import *import = importer->import;
    struct legacy_source *self = calloc(1, sizeof *self);
    if (self == NULL)
        return jr_fail_memory(error);
    self->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_source};
    self->input = (struct legacy_importer *)importer;
    if (!restart(&self->source, 0, error)) {
        close_source(&self->source);
        return false;
    }
    const struct jr_resolver_input input = {&self->source, importer->first_jvm, 1};
    return jr_slice_sources_add(
        sources, jr_resolver_open(input, import->catalogue, import->progress, error), error);
}

static void close_importer(struct jr_importer *importer)
{
    struct legacy_importer *self = (struct legacy_importer *)importer;
    for (size_t i = 0; i < self->streams.count; i++)
        jr_legacy_stream_close(&self->streams.items[i]);
    free(self->streams.items);
    free(self->clock.items);
    jr_legacy_names_free(&self->names);
}

/* What one file uses, any other may define, so all names are learnt first. */
static bool learn_names(struct legacy_importer *self, const struct jr_legacy_jvm *old,
                        struct jr_error *error)
{
    if (!JR_EXTEND(self->streams, old->file_count))
        return jr_fail_memory(error);
    for (size_t i = 0; i < old->file_count && !jr_failed(error); i++) {
        struct jr_legacy_reader *reader = jr_legacy_open(old->files[i].path, error);
        if (reader == NULL)
            return false;
        self->streams.items[i] = (struct jr_legacy_stream){.names = &self->names, .reader = reader};
        while (!jr_failed(error) && jr_legacy_next(reader))
            jr_legacy_learn(&self->names, reader);
        if (jr_legacy_report(reader, self->importer.import->damage))
            jr_legacy_jvm_of(&self->names)->flaws |= JR_FLAW_DAMAGED;
        jr_legacy_rewind(reader);
    }
    return !jr_failed(error);
}

/* Returns the time of the last record. */
static uint64_t define_threads_and_locks(struct legacy_importer *self, struct jr_error *error)
{
    static const char what[] = "events that the first JRastro did not define";
    struct jr_event remark = {.kind = JR_EVENT_REMARK,
                              .text = what,
                              .text_length = sizeof what - 1,
                              .remark = {.kind = JR_REMARK_IGNORED}};
    uint64_t last_ticks = 0;
    for (size_t i = 0; i < self->streams.count; i++) {
        struct jr_legacy_stream *stream = &self->streams.items[i];
        while (!jr_failed(error) && jr_legacy_stream_next(stream))
            jr_legacy_stream_take(stream);
        last_ticks = JR_MAX(last_ticks, stream->pass.ticks);
        remark.remark.count += stream->unknown_events;
        jr_legacy_rewind(stream->reader);
    }
    if (remark.remark.count > 0 &&
        !jr_catalogue_add_remark(self->names.catalogue, self->names.jvm, &remark))
        jr_fail_memory(error);
    return last_ticks;
}

static bool define(struct legacy_importer *self, const struct jr_legacy_jvm *old,
                   struct jr_error *error)
{
    struct jr_catalogue *catalogue = self->importer.import->catalogue;
    const struct jr_jvm jvm = {
        .uid = old->uid, .pid = old->files->jvm_id, .ending = JR_ENDING_EXITED};
    self->names =
        (struct jr_legacy_names){catalogue, jr_catalogue_add_jvm(catalogue, jvm), .error = error};
    if (self->names.jvm == 0)
        return jr_fail_memory(error);
    jr_legacy_jvm_of(&self->names)->groups = jr_legacy_name(&self->names, GROUPS);
    if (!learn_names(self, old, error))
        return false;
    const struct jr_jvm_clock timing = {.path = old->files->path,
                                        .clock = &self->clock,
                                        .last_ticks = define_threads_and_locks(self, error)};
    const struct jr_clock_piece start = {
        .ticks = old->start, .monotonic = old->start, .wall = old->start};
    return !jr_failed(error) &&
           (jr_clock_make_steady(&self->clock, start, timing.last_ticks) ||
            jr_fail_memory(error)) &&
           jr_importer_add_jvm(&self->importer, timing, error);
}

static bool report_empty(const char *path, struct jr_error *damage, struct jr_error *error)
{
    struct jr_legacy_reader *reader = jr_legacy_open(path, error);
    if (reader == NULL)
        return false;
    (void)jr_legacy_next(reader);
    if (!jr_legacy_report(reader, damage))
        jr_fail(damage, JR_ERROR_EMPTY,
                "%s: empty, as are its JVM's other files: it was killed before it wrote any; "
                "leave them out",
                path);
    jr_legacy_close(reader);
    return true;
}

bool jr_import_legacy(struct jr_trace_import *import, const struct jr_legacy_jvm *jvm,
                      struct jr_error *error)
{
    if (jvm->start == 0)
        return report_empty(jvm->files->path, import->damage, error);
    if (jr_map_get(&import->jvm_ids, jvm->uid) != 0)
        return true;
    const struct jr_importer methods = {.open_slices = open_slices, .close = close_importer};
    struct legacy_importer *self = jr_importer_add(import, methods, sizeof *self, error);
    return self != NULL && define(self, jvm, error);
}
