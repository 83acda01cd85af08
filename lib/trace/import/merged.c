/* A merged file among other inputs. Its slices are resolved already; only ids and times change. */
#include "base/hash.h"
#include "model/bounds.h"
#include "stages/muxer.h"
#include "trace/import/demuxer.h"
#include "trace/import/importer.h"
#include "trace/merged/source.h"
#include "trace/messages/pairing.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* JVMs whose corrections differ by more than this get a reader each, instead of a long buffer. */
#define MOST_BUFFERED ((int64_t)(100 * JR_MILLISECOND))

/* Files beyond so many are opened for each read, so that thousands fit under ulimit -n. */
enum {
    MOST_OPEN_FILES = 64
};

/* The file, opened once. */
struct reader {
    struct jr_catalogue catalogue;
    struct jr_demuxer demuxer;
    /* What is added to the times of the JVMs that it serves. The first is larger if it serves none.
     */
    int64_t least_shift, most_shift;
};

/* A member is one of the file's JVMs that no earlier input has given the trace. */
struct member {
    uint32_t jvm; /* the file's id */
    jr_clock clock;
};

struct merged_importer {
    struct jr_importer importer;
    const struct jr_input *input;
    /* For what has no path to open again, such as a pipe: a descriptor of it, or of its copy. */
    int descriptor;
    JR_ARRAY(struct reader *) readers;
    const struct jr_catalogue *file; /* the first reader's */
    struct jr_id_map ids;
    JR_ARRAY(struct member) members;
    size_t first_deadlock, end_deadlock; /* in the trace's catalogue */
    JR_ARRAY(uint64_t) digests;          /* by the file's JVM; empty until one is needed */
};

/* Each reader needs an offset of its own, which dup would not give it. */
static int open_again(const struct merged_importer *self, struct jr_error *error)
{
    if (self->descriptor < 0)
        return jr_input_open(self->input, false, error);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", self->descriptor);
    return jr_input_open(&(struct jr_input){.path = path}, false, error);
}

/* Takes over the descriptor. */
static struct reader *add_reader(struct merged_importer *self, int descriptor,
                                 struct jr_error *error)
{
    if (descriptor < 0)
        return NULL;
    struct reader *reader = calloc(1, sizeof *reader);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (reader == NULL || !JR_PUSH(self->readers, reader)) {
        free(reader);
        reader = NULL;
    }
    if (reader == NULL || !jr_catalogue_init(&reader->catalogue)) {
        (void)close(descriptor);
        jr_fail_memory(error);
        return NULL;
    }
    self->file = &self->readers.items[0]->catalogue;
    reader->demuxer.input =
        jr_merged_open(descriptor, jr_input_name(self->input), &reader->catalogue, error);
    reader->demuxer.file = self->file;
    reader->demuxer.ids = &self->ids;
    reader->demuxer.counts_unknown = self->readers.count == 1;
    if (reader->demuxer.input == NULL)
        return NULL;
    if (++self->importer.import->open_files > MOST_OPEN_FILES && !self->input->is_stream)
        jr_merged_close_between_reads(reader->demuxer.input);
    return reader;
}

/* Another reader checks ids against its own catalogue, so that must be the same as the first. */
static struct reader *add_another_reader(struct merged_importer *self, struct jr_error *error)
{
    struct reader *reader = add_reader(self, open_again(self, error), error);
    for (enum jr_table_kind table = JR_TABLE_NONE; reader != NULL && table < JR_TABLE_COUNT;
         table++) {
        if (jr_catalogue_rows(&reader->catalogue, table) != jr_catalogue_rows(self->file, table)) {
            jr_fail(error, JR_ERROR_DAMAGED, "%s: changed while it was read; try again",
                    jr_input_name(self->input));
            return NULL;
        }
    }
    return reader;
}

static int64_t shift_at(const jr_clock *clock, uint64_t time)
{
    return (int64_t)jr_clock_time(clock, time) - (int64_t)time;
}

static struct reader *choose_reader(struct merged_importer *self, const struct member *member,
                                    struct jr_error *error)
{
    const struct jr_jvm *jvm = &self->file->jvms.items[member->jvm];
    const int64_t first = shift_at(&member->clock, jvm->start);
    const int64_t last = shift_at(&member->clock, JR_MIN(jvm->end, self->file->end));
    for (size_t i = 0;; i++) {
        const bool is_new = i == self->readers.count;
        struct reader *reader = is_new ? add_another_reader(self, error) : self->readers.items[i];
        if (reader == NULL)
            return NULL;
        const bool is_idle = is_new || reader->least_shift > reader->most_shift;
        const int64_t least = JR_MIN(JR_MIN(first, last), is_idle ? first : reader->least_shift);
        const int64_t most = JR_MAX(JR_MAX(first, last), is_idle ? first : reader->most_shift);
        if (is_idle || most - least <= MOST_BUFFERED) {
            reader->least_shift = least;
            reader->most_shift = most;
            return reader;
        }
    }
}

static bool open_members(struct jr_importer *importer, jr_slice_sources *sources,
                         struct jr_error *error)
{
    struct merged_importer *self = (struct merged_importer *)importer;
    for (size_t i = 0; i < self->readers.count; i++) {
        self->readers.items[i]->least_shift = INT64_MAX;
        self->readers.items[i]->most_shift = INT64_MIN;
    }
    for (size_t i = 0; i < self->members.count; i++) {
        const struct member *member = &self->members.items[i];
        struct reader *reader = choose_reader(self, member, error);
        if (reader == NULL ||
            !jr_slice_sources_add(
                sources, jr_demuxer_add(&reader->demuxer, member->jvm, &member->clock, error),
                error))
            return false;
    }
    return true;
}

static const jr_clock *clock_of(const struct merged_importer *self, uint32_t thread)
{
    const struct jr_trace_import *import = self->importer.import;
    return import->clocks.items[import->catalogue->threads.items[thread].jvm - 1].clock;
}

/* The times that were copied into the catalogue are still the file's. */
static void convert_catalogue_times(const struct merged_importer *self)
{
    const struct jr_catalogue *catalogue = self->importer.import->catalogue;
    for (size_t i = 1; i < self->file->threads.count; i++) {
        const uint32_t id = jr_id_map_get(&self->ids, JR_TABLE_THREAD, i);
        struct jr_thread *thread = &catalogue->threads.items[id];
        if (id == 0 || thread->kind == JR_THREAD_SYSTEM)
            continue;
        thread->start = jr_clock_time(clock_of(self, id), thread->start);
        thread->end = jr_clock_time(clock_of(self, id), thread->end);
    }
    for (size_t i = self->first_deadlock; i < self->end_deadlock; i++) {
        struct jr_deadlock *edge = &catalogue->deadlocks.items[i];
        edge->since = jr_clock_time(clock_of(self, edge->thread), edge->since);
    }
}

static bool open_slices(struct jr_importer *importer, jr_slice_sources *sources,
                        struct jr_error *error)
{
    convert_catalogue_times((struct merged_importer *)importer);
    return open_members(importer, sources, error);
}

static void flag_damage(struct jr_importer *importer)
{
    const struct merged_importer *self = (struct merged_importer *)importer;
    bool is_damaged = false;
    for (size_t i = 0; i < self->readers.count; i++)
        is_damaged |= self->readers.items[i]->demuxer.is_damaged;
    for (uint32_t i = 0; is_damaged && i < importer->jvm_count; i++)
        importer->import->catalogue->jvms.items[importer->first_jvm + i].flaws |= JR_FLAW_DAMAGED;
}

static void close_importer(struct jr_importer *importer)
{
    struct merged_importer *self = (struct merged_importer *)importer;
    for (size_t i = 0; i < self->readers.count; i++) {
        struct reader *reader = self->readers.items[i];
        if (reader->demuxer.input != NULL)
            reader->demuxer.input->close(reader->demuxer.input);
        jr_demuxer_free(&reader->demuxer);
        jr_catalogue_free(&reader->catalogue);
        free(reader);
    }
    for (size_t i = 0; i < self->members.count; i++)
        free(self->members.items[i].clock.items);
    if (self->descriptor >= 0)
        (void)close(self->descriptor);
    free(self->readers.items);
    free(self->members.items);
    free(self->digests.items);
    jr_id_map_free(&self->ids);
}

static void add_to_digest(const struct merged_importer *self, uint32_t id, uint32_t kind,
                          uint64_t time)
{
    const struct jr_thread *thread = &self->file->threads.items[id];
    self->digests.items[thread->jvm] += jr_digest(jr_digest(kind, thread->java_id),
                                                  time - self->file->jvms.items[thread->jvm].start);
}

/* The digest is a sum without threads' ends, since a merge may reorder an instant and add ends. */
static void digest_slice(const struct merged_importer *self, const struct jr_slice *slice)
{
    for (size_t i = 0; i < slice->events.count; i++) {
        const struct jr_event *event = &slice->events.items[i];
        if (event->kind != JR_EVENT_THREAD_END && !jr_pairing_makes(event))
            add_to_digest(self, event->thread, event->kind, event->time);
    }
    for (size_t i = 0; i < slice->runs.count; i++) {
        const struct jr_run *run = &slice->runs.items[i];
        const struct jr_call *calls = slice->calls.items + run->first;
        for (size_t call = 0; call < run->count; call++)
            add_to_digest(self, run->thread,
                          jr_call_is_entry(&calls[call]) ? JR_EVENT_ENTER : JR_EVENT_EXIT,
                          calls[call].time);
    }
}

/* Reads the file through, the first time, for a digest of what it holds of each JVM. */
static bool ensure_digests(struct merged_importer *self, struct jr_error *error)
{
    if (self->digests.count > 0)
        return true;
    if (!JR_EXTEND(self->digests, self->file->jvms.count))
        return jr_fail_memory(error);
    struct jr_slice_source *source = self->readers.items[0]->demuxer.input;
    struct jr_slice slice = {0};
    for (; source->next(source, &slice, error); jr_slice_clear(&slice))
        digest_slice(self, &slice);
    jr_slice_free(&slice);
    jr_pass_on(self->importer.import->damage, &source->damage);
    return !jr_failed(error) && source->seek(source, 0, error);
}

/* The trace has this JVM from a merged file already, as `known`. */
static bool check_same_cut(struct merged_importer *self, uint32_t jvm, uint32_t known,
                           struct jr_error *error)
{
    struct jr_importer *const *owner = self->importer.import->importers.items;
    while (known >= (*owner)->first_jvm + (*owner)->jvm_count)
        owner++;
    struct merged_importer *other = (struct merged_importer *)*owner;
    if (!ensure_digests(self, error) || !ensure_digests(other, error))
        return false;
    return self->digests.items[jvm] ==
               other->digests.items[other->members.items[known - other->importer.first_jvm].jvm] ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "%s: holds another cut of the JVM with pid %" PRIu64
                   " than %s does; give one of "
                   "the two, or the trace that both came from",
                   jr_input_name(self->input), self->file->jvms.items[jvm].pid,
                   jr_input_name(other->input));
}

static bool choose_jvms(struct merged_importer *self, bool *is_wanted, struct jr_error *error)
{
    const struct jr_trace_import *import = self->importer.import;
    for (uint32_t id = 1; id < self->file->jvms.count; id++) {
        const struct jr_jvm *jvm = &self->file->jvms.items[id];
        if ((jvm->flaws & JR_FLAW_LEFT_OUT) != 0 || jvm->start > self->file->end ||
            jr_map_get(&import->originals, jvm->uid) != 0)
            continue;
        const uint32_t known = (uint32_t)jr_map_get(&import->jvm_ids, jvm->uid);
        if (known != 0 && !check_same_cut(self, id, known, error))
            return false;
        is_wanted[id] = known == 0;
    }
    return true;
}

/* A tick of a member's clock is a nanosecond of the file's time. */
static bool add_members(struct merged_importer *self, struct jr_error *error)
{
    const struct jr_catalogue *file = self->file;
    const uint32_t first = self->importer.first_jvm;
    if (!JR_EXTEND(self->members, self->importer.import->catalogue->jvms.count - first))
        return jr_fail_memory(error);
    for (uint32_t id = 1; id < file->jvms.count; id++)
        if (self->ids.jvms.items[id] != 0)
            self->members.items[self->ids.jvms.items[id] - first].jvm = id;
    for (size_t i = 0; i < self->members.count; i++) {
        struct member *member = &self->members.items[i];
        const struct jr_jvm *jvm = &file->jvms.items[member->jvm];
        const struct jr_clock_piece start = {
            .ticks = jvm->start, .monotonic = jvm->monotonic, .wall = jvm->wall};
        const struct jr_jvm_clock timing = {.path = jr_input_name(self->input),
                                            .clock = &member->clock,
                                            .first_ticks = file->start,
                                            .last_ticks = JR_MIN(jvm->end, file->end)};
        if (!(jr_clock_make_steady(&member->clock, start, timing.last_ticks) ||
              jr_fail_memory(error)) ||
            !jr_importer_add_jvm(&self->importer, timing, error))
            return false;
    }
    return true;
}

static bool copy_catalogue(struct merged_importer *self, struct jr_error *error)
{
    struct jr_catalogue *catalogue = self->importer.import->catalogue;
    bool *is_wanted = calloc(self->file->jvms.count, sizeof *is_wanted);
    if (is_wanted == NULL)
        return jr_fail_memory(error);
    self->first_deadlock = catalogue->deadlocks.count;
    const bool is_copied =
        choose_jvms(self, is_wanted, error) &&
        (jr_id_map_build(&self->ids, self->file, is_wanted, catalogue) || jr_fail_memory(error));
    self->end_deadlock = catalogue->deadlocks.count;
    free(is_wanted);
    if (catalogue->jvms.count > self->importer.first_jvm)
        jr_unknown_add(&catalogue->unknown, self->file->unknown);
    return is_copied && jr_check_table_sizes(catalogue, jr_input_name(self->input), error);
}

bool jr_import_merged(struct jr_trace_import *import, const struct jr_input *input,
                      struct jr_error *error)
{
    const struct jr_importer methods = {open_members, open_slices, flag_damage,
                                        .close = close_importer};
    struct merged_importer *self = jr_importer_add(import, methods, sizeof *self, error);
    if (self == NULL)
        return false;
    self->input = input;
    const int descriptor = jr_input_open(input, true, error);
    self->descriptor = descriptor >= 0 && input->is_stream ? dup(descriptor) : -1;
    return add_reader(self, descriptor, error) != NULL && copy_catalogue(self, error) &&
           add_members(self, error);
}
