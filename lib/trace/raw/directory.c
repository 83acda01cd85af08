#include "trace/raw/directory.h"

#include "base/strings.h"
#include "base/units.h"
#include "trace/raw/counts.h"
#include "trace/raw/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static bool map_member(struct jr_raw_file *file, const char *path, const char *name,
                       struct jr_raw_access access, struct jr_error *error)
{
    struct jr_member_file member;
    if (!jr_member_open(&member, path, name, O_RDONLY, error))
        return false;
    const bool mapped = jr_raw_file_open(file, member.descriptor, member.path, access, error);
    (void)close(member.descriptor);
    return mapped;
}

static int is_stream(const struct dirent *entry)
{
    return jr_has_prefix(entry->d_name, JR_STREAM_PREFIX) &&
           jr_has_suffix(entry->d_name, JR_RAW_SUFFIX);
}

static bool map_stream_files(struct jr_raw_directory *directory, const char *path,
                             struct jr_raw_access access, struct jr_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_stream, versionsort);
    if (count < 0)
        return jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot list: %m; check its permissions", path);
    if (!JR_EXTEND(directory->streams, (size_t)count))
        jr_fail_memory(error);
    for (int i = 0; i < count; i++) {
        if (!jr_failed(error))
            map_member(&directory->streams.items[i], path, entries[i]->d_name, access, error);
        free(entries[i]);
    }
    free(entries);
    return !jr_failed(error);
}

static bool map_streams(struct jr_raw_directory *directory, const char *path,
                        const struct jr_raw_status *status, struct jr_error *error)
{
    const bool is_running = status->ending == JR_ENDING_RUNNING;
    const struct jr_raw_access access = {status->identity.uid, .is_growing = is_running,
                                         .copy = is_running && status->overwrites != 0,
                                         .least_size = status->streams_size};
    if ((status->features & JR_FEATURE_SHARED_STREAMS) == 0)
        return map_stream_files(directory, path, access, error);
    struct jr_member_file member;
    if (!jr_member_open(&member, path, JR_STREAMS_FILE, O_RDONLY, error))
        return false;
    (void)jr_raw_streams_open(&directory->streams, member.descriptor, member.path, access, error);
    (void)close(member.descriptor);
    return !jr_failed(error);
}

/* Version 1 counted a stream before it had a block, so less can be told from its count. */
static bool had_a_block(const struct jr_raw_status *status, const struct jr_raw_file *stream,
                        size_t index)
{
    if (status->identity.version > 1)
        return index < status->streams;
    return status->ending == JR_ENDING_EXITED && stream->size > 0 && index + 1 < status->streams;
}

static void add_totals(struct jr_raw_directory *directory, const struct jr_raw_status *status,
                       struct jr_jvm *jvm)
{
    jvm->pid = status->pid;
    jvm->ending = (enum jr_ending)status->ending;
    directory->names.unknown.values += status->ending == JR_UNKNOWN_VALUE;
    directory->first_ticks = status->first_ticks;
    directory->last_ticks = status->last_ticks;
    for (size_t i = 0; i < JR_LOSS_COUNTERS; i++)
        jvm->lost_events += status->lost[i].count;
    for (size_t i = 0; i < directory->streams.count; i++) {
        struct jr_raw_file *stream = &directory->streams.items[i];
        jvm->dropped_calls += stream->dropped_calls;
        jvm->lost_events += stream->overwritten_events;
        jvm->flaws |= stream->overwritten_events > 0 ? JR_FLAW_WRAPPED : 0;
        /* A file that is still growing may be seen before its latest block has a header. */
        if (jvm->ending == JR_ENDING_RUNNING)
            stream->damage = JR_OK;
        else if (stream->blocks.count == 0 && had_a_block(status, stream, i))
            jr_raw_file_mark_damaged(stream, stream->size == 0 ? JR_ERROR_CUT : JR_ERROR_DAMAGED,
                                     0);
    }
}

static bool add_count(struct jr_catalogue *catalogue, uint32_t jvm, enum jr_remark_kind kind,
                      uint64_t count)
{
    const struct jr_event remark = {.kind = JR_EVENT_REMARK, .remark = {kind, .count = count}};
    return count == 0 || jr_catalogue_add_remark(catalogue, jvm, &remark);
}

/* Appends a directory with no files yet, and its JVM. NULL on failure. */
static struct jr_raw_directory *add_recording(jr_raw_directories *directories, uint64_t uid,
                                              struct jr_catalogue *catalogue,
                                              struct jr_error *error)
{
    const uint32_t jvm = jr_catalogue_add_jvm(catalogue, (struct jr_jvm){.uid = uid});
    if (jvm != 0 && JR_PUSH(*directories, (struct jr_raw_directory){.jvm = jvm})) {
        struct jr_raw_directory *directory = &directories->items[directories->count - 1];
        bool has_tables = JR_PUSH(directory->thread_ids, catalogue->jvms.items[jvm].system_thread);
        for (size_t table = JR_TABLE_NONE + 1; table < JR_TABLE_COUNT; table++)
            has_tables = has_tables && JR_EXTEND(directory->ids[table], 1);
        if (has_tables)
            return directory;
    }
    jr_fail_memory(error);
    return NULL;
}

/* Without its counts file, a trace still has the calls that were recorded. */
static bool add_counts(const struct jr_raw_directory *directory, const char *path,
                       struct jr_catalogue *catalogue, struct jr_error *damage)
{
    struct jr_jvm *jvm = &catalogue->jvms.items[directory->jvm];
    struct jr_raw_file file = {0};
    struct jr_error failure = {0};
    bool fits = true;
    if (map_member(&file, path, JR_COUNTS_FILE, (struct jr_raw_access){.uid = jvm->uid},
                   &failure)) {
        fits = jr_counts_add(&file, &directory->counters, directory->jvm, catalogue);
        if (jr_raw_file_check(&file, &failure))
            (void)jr_raw_file_report(&file, &failure);
    }
    jr_raw_file_close(&file);
    if (jr_failed(&failure)) {
        jvm->flaws |= JR_FLAW_DAMAGED;
        jr_fail(damage, JR_ERROR_DAMAGED, "%s", failure.message);
    }
    return fits;
}

/* Names last: a running JVM has then defined all that its streams were seen to use. */
static bool read_files(struct jr_raw_directory *directory, const char *path,
                       const struct jr_raw_status *status, struct jr_catalogue *catalogue,
                       struct jr_error *error)
{
    const struct jr_raw_access access = {status->identity.uid,
                                         .first_block = status->first_names_block};
    directory->is_sparse = (status->features & JR_FEATURE_SPARSE_IDS) != 0;
    if (!map_streams(directory, path, status, error) ||
        !map_member(&directory->names, path, JR_NAMES_FILE, access, error))
        return false;
    /* A block that was added while they were listed may have been missed. */
    if (status->ending == JR_ENDING_RUNNING)
        directory->names.damage = JR_OK;
    return jr_directory_define(directory, catalogue, error);
}

/* The agent holds the lock only for a moment, unless it has been stopped. */
static void lock_names(int descriptor)
{
    enum {
        ATTEMPTS = 2000
    };
    for (size_t i = 0;
         i < ATTEMPTS && flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
        (void)nanosleep(&(struct timespec){.tv_nsec = (long)JR_MILLISECOND}, NULL);
}

/* A ring gives up no names while their file is locked, unless it is running out of room. */
static bool read_running_ring(struct jr_raw_directory *directory, const char *path,
                              struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct jr_member_file names;
    if (!jr_member_open(&names, path, JR_NAMES_FILE, O_RDONLY, error))
        return false;
    lock_names(names.descriptor);
    struct jr_raw_status before;
    struct jr_raw_status after;
    const bool is_read = jr_status_read(path, &before, error) &&
                         read_files(directory, path, &before, catalogue, error) &&
                         jr_status_read(path, &after, error);
    (void)close(names.descriptor);
    return is_read &&
           (before.first_names_block == after.first_names_block ||
            jr_fail(error, JR_ERROR_SYSTEM,
                    "%s: its JVM dropped names while they were being read; try again, or record "
                    "with a larger max-size",
                    path));
}

/* A cut file has a message of its own, however many streams it has lost. */
static bool is_cut(const struct jr_raw_directory *directory)
{
    return directory->streams.count > 0 && directory->streams.items[0].damage == JR_ERROR_CUT;
}

bool jr_directory_open(jr_raw_directories *directories, const char *path,
                       const struct jr_raw_status *status, struct jr_catalogue *catalogue,
                       struct jr_error *damage, struct jr_error *error)
{
    struct jr_raw_directory *directory =
        add_recording(directories, status->identity.uid, catalogue, error);
    const bool may_drop_names =
        status->ending == JR_ENDING_RUNNING && (status->features & JR_FEATURE_SPARSE_IDS) != 0;
    if (directory == NULL ||
        !(may_drop_names ? read_running_ring(directory, path, catalogue, error)
                         : read_files(directory, path, status, catalogue, error)))
        return false;
    struct jr_jvm *jvm = &catalogue->jvms.items[directory->jvm];
    add_totals(directory, status, jvm);
    if (directory->streams.count < status->streams && status->ending != JR_ENDING_WRITE_FAILED &&
        status->ending != JR_ENDING_RUNNING && !is_cut(directory)) {
        jvm->flaws |= JR_FLAW_DAMAGED;
        jr_fail(damage, JR_ERROR_DAMAGED,
                "%s: damaged: it has %zu of its %zu streams; copy the whole directory", path,
                directory->streams.count, (size_t)status->streams);
    }
    if (!add_count(catalogue, directory->jvm, JR_REMARK_SKIPPED_TRIGGERS,
                   status->skipped_triggers) ||
        !add_count(catalogue, directory->jvm, JR_REMARK_FAILED_SNAPSHOTS, status->failed_snapshots))
        return jr_fail_memory(error);
    return directory->counters.count == 0 || add_counts(directory, path, catalogue, damage) ||
           jr_fail_memory(error);
}

bool jr_directory_check(const struct jr_raw_directory *directory, struct jr_error *error)
{
    bool is_whole = jr_raw_file_check(&directory->names, error);
    for (size_t i = 0; is_whole && i < directory->streams.count; i++)
        is_whole = jr_raw_file_check(&directory->streams.items[i], error);
    return is_whole;
}

void jr_directories_free(jr_raw_directories *directories)
{
    for (size_t i = 0; i < directories->count; i++) {
        struct jr_raw_directory *directory = &directories->items[i];
        jr_raw_file_close(&directory->names);
        for (size_t stream = 0; stream < directory->streams.count; stream++)
            jr_raw_file_close(&directory->streams.items[stream]);
        free(directory->streams.items);
        free(directory->clock.items);
        for (size_t table = 0; table < JR_TABLE_COUNT; table++)
            free(directory->ids[table].items);
        free(directory->late.items);
        jr_map_free(&directory->sparse_ids);
        jr_map_free(&directory->java_ids);
        jr_map_free(&directory->counters);
    }
    free(directories->items);
    *directories = (jr_raw_directories){0};
}
