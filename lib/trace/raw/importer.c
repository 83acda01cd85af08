#include "trace/raw/importer.h"

#include "base/files.h"
#include "model/bounds.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool jr_importer_begin(struct jr_importer *importer, struct jr_intake *intake, uint64_t uid,
                       const char *path, struct jr_clock_piece start)
{
    *importer = (struct jr_importer){.intake = intake, .start = start};
    if (intake->scratch < 0 && (intake->scratch = jr_scratch_open(intake->error)) < 0)
        return false;
    struct jr_recording *recording =
        jr_recording_add(intake->recordings, uid, intake->catalogue, intake->error);
    if (recording == NULL)
        return false;
    importer->jvm = recording->jvm;
    return ((recording->names.path = strdup(path)) != NULL && JR_EXTEND(importer->authors, 1)) ||
           jr_fail_memory(intake->error);
}

static bool is_within_limits(const struct jr_importer *importer)
{
    return jr_check_table_sizes(importer->intake->catalogue,
                                jr_importer_recording(importer)->names.path,
                                importer->intake->error);
}

uint32_t jr_importer_add_thread(struct jr_importer *importer, struct jr_thread thread)
{
    struct jr_catalogue *catalogue = importer->intake->catalogue;
    struct jr_recording *recording = jr_importer_recording(importer);
    const uint32_t id = (uint32_t)catalogue->threads.count;
    const uint64_t own_id = recording->thread_ids.count;
    const char *name = thread.name;
    thread.name = NULL;
    thread.jvm = importer->jvm;
    if (JR_PUSH(catalogue->threads, thread) && JR_PUSH(recording->thread_ids, id) &&
        JR_PUSH(importer->authors, (struct jr_raw_author){.id = own_id}) &&
        jr_map_set(&importer->own_ids, jr_map_pair(JR_FIELD_THREAD, id), own_id) &&
        jr_map_set(&recording->java_ids, own_id, id) &&
        (name == NULL || *name == '\0' ||
         (catalogue->threads.items[id].name = strdup(name)) != NULL))
        return is_within_limits(importer) ? id : 0;
    return jr_fail_memory(importer->intake->error);
}

uint32_t jr_importer_add_lock(struct jr_importer *importer, struct jr_lock lock)
{
    struct jr_catalogue *catalogue = importer->intake->catalogue;
    lock.jvm = importer->jvm;
    if (!JR_PUSH(catalogue->locks, lock))
        return jr_fail_memory(importer->intake->error);
    return is_within_limits(importer) ? (uint32_t)catalogue->locks.count - 1 : 0;
}

/* Ids are given on first use, so that a JVM's tables do not grow with the other JVMs'. */
static uint64_t own_id_of(struct jr_importer *importer, enum jr_field_type type, uint64_t id)
{
    if (type == JR_FIELD_THREAD || type == JR_FIELD_JAVA_THREAD)
        return jr_map_get(&importer->own_ids, jr_map_pair(JR_FIELD_THREAD, (uint32_t)id));
    jr_id_table *table = jr_recording_table(jr_importer_recording(importer), type);
    if (table == NULL || id == 0)
        return id;
    const uint64_t key = jr_map_pair(type, (uint32_t)id);
    const uint64_t known = jr_map_get(&importer->own_ids, key);
    if (known != 0)
        return known;
    return JR_PUSH(*table, (uint32_t)id) && jr_map_set(&importer->own_ids, key, table->count - 1)
               ? table->count - 1
               : jr_fail_memory(importer->intake->error);
}

void jr_importer_write(struct jr_importer *importer, size_t lane, struct jr_event event)
{
    const struct jr_event_info *info = &jr_event_infos[event.kind];
    for (size_t i = 0; i < info->field_count; i++)
        event.field[i] = own_id_of(importer, info->fields[i].type, event.field[i]);
    event.time = JR_MAX(event.time, importer->start.ticks);
    struct jr_raw_writer *writer = &importer->lanes[lane].writer;
    writer->descriptor = importer->intake->scratch;
    writer->listing = &importer->lanes[lane].file;
    if (!jr_failed(importer->intake->error) &&
        !jr_raw_write(writer,
                      &importer->authors.items[own_id_of(importer, JR_FIELD_THREAD, event.thread)],
                      &event))
        jr_scratch_fail(importer->intake->error);
}

/* Maps the part of the scratch file that holds its blocks. False with errno set. */
static bool map_blocks(struct jr_raw_file *file, int scratch)
{
    const size_t page = (size_t)getpagesize();
    const size_t offset = file->blocks.items[0].start / page * page;
    for (size_t i = 0; i < file->blocks.count; i++) {
        file->blocks.items[i].start -= offset;
        file->blocks.items[i].end -= offset;
    }
    file->size = file->blocks.items[file->blocks.count - 1].end + JR_BLOCK_TAIL;
    void *bytes = mmap(NULL, file->size, PROT_READ, MAP_SHARED, scratch, (off_t)offset);
    file->bytes = bytes != MAP_FAILED ? bytes : NULL;
    return file->bytes != NULL;
}

void jr_importer_end_lane(struct jr_importer *importer, size_t lane)
{
    struct jr_error *error = importer->intake->error;
    struct jr_recording *recording = jr_importer_recording(importer);
    struct jr_raw_file *file = &importer->lanes[lane].file;
    if (!jr_raw_writer_finish(&importer->lanes[lane].writer))
        jr_scratch_fail(error);
    file->last_ticks = importer->lanes[lane].writer.ticks;
    if (file->blocks.count == 0 || jr_failed(error)) {
        jr_raw_file_close(file);
    } else if (!map_blocks(file, importer->intake->scratch) ||
               (file->path = strdup(recording->names.path)) == NULL ||
               !JR_PUSH(recording->streams, *file)) {
        jr_fail(error, JR_ERROR_SYSTEM,
                "%s: cannot map: %m; raise ulimit -v, or merge fewer files at once",
                recording->names.path);
        jr_raw_file_close(file);
    }
    importer->lanes[lane] = (struct jr_lane){0};
}

/* A piece's rate has 32 bits, so one that drifts is kept to about a minute. */
static bool make_clock(jr_clock *clock, struct jr_clock_piece start, uint64_t length)
{
    enum {
        MOST_PIECES = 1024
    };
    const uint64_t step = JR_MAX(60 * JR_SECOND, length / MOST_PIECES);
    for (uint64_t at = 0;; at = JR_MIN(at + step, length)) {
        if (!jr_clock_add(clock, start.ticks + at, start.monotonic + at, start.wall + at))
            return false;
        if (at == length)
            return true;
    }
}

void jr_importer_finish(struct jr_importer *importer, uint64_t last_ticks)
{
    if (importer->jvm == 0)
        return;
    for (size_t lane = 0; lane < JR_IMPORTER_LANES; lane++)
        jr_importer_end_lane(importer, lane);
    struct jr_recording *recording = jr_importer_recording(importer);
    recording->last_ticks = JR_MAX(last_ticks, importer->start.ticks);
    if (!make_clock(&recording->clock, importer->start,
                    recording->last_ticks - importer->start.ticks))
        jr_fail_memory(importer->intake->error);
    (void)is_within_limits(importer);
    jr_map_free(&importer->own_ids);
    free(importer->authors.items);
}
