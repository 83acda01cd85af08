#include "trace/raw/recording.h"

#include "base/strings.h"
#include "trace/raw/status.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool map_member(struct jr_raw_file *file, const char *directory, const char *name,
                       uint64_t uid, bool copy, struct jr_error *error)
{
    struct jr_member_file member;
    if (!jr_member_open(&member, directory, name, O_RDONLY, error))
        return false;
    const bool mapped = jr_raw_file_open(file, member.descriptor, member.path, uid, copy, error);
    (void)close(member.descriptor);
    return mapped;
}

static int is_stream(const struct dirent *entry)
{
    return jr_has_prefix(entry->d_name, JR_STREAM_PREFIX) &&
           jr_has_suffix(entry->d_name, JR_RAW_SUFFIX);
}

static bool map_streams(struct jr_recording *recording, const char *directory,
                        const struct jr_raw_status *status, struct jr_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, is_stream, versionsort);
    if (count < 0)
        return jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot list: %m; check its permissions",
                       directory);
    if (!JR_EXTEND(recording->streams, (size_t)count))
        jr_fail_memory(error);
    const bool copy = status->ending == JR_ENDING_RUNNING && status->overwrites != 0;
    for (int i = 0; i < count; i++) {
        if (!jr_failed(error))
            map_member(&recording->streams.items[i], directory, entries[i]->d_name,
                       status->identity.uid, copy, error);
        free(entries[i]);
    }
    free(entries);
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

static void add_totals(struct jr_recording *recording, const struct jr_raw_status *status,
                       struct jr_jvm *jvm)
{
    jvm->pid = status->pid;
    jvm->ending = (enum jr_ending)status->ending;
    recording->names.unknown.values += status->ending == JR_UNKNOWN_VALUE;
    recording->last_ticks = status->last_ticks;
    for (size_t i = 0; i < JR_LOSS_COUNTERS; i++)
        jvm->lost_events += status->lost[i].count;
    for (size_t i = 0; i < recording->streams.count; i++) {
        struct jr_raw_file *stream = &recording->streams.items[i];
        jvm->dropped_calls += stream->dropped_calls;
        jvm->lost_events += stream->overwritten_events;
        jvm->flaws |= stream->overwritten_events > 0 ? JR_FLAW_WRAPPED : 0;
        /* A file that is still growing may be seen before its latest block has a header. */
        if (jvm->ending == JR_ENDING_RUNNING)
            stream->fault = JR_OK;
        else if (stream->blocks.count == 0 && had_a_block(status, stream, i))
            jr_raw_file_fault(stream, stream->size == 0 ? JR_ERROR_CUT : JR_ERROR_DAMAGED, 0);
    }
}

/* Appends a recording with no files yet, and its JVM. NULL on failure. */
static struct jr_recording *add_recording(jr_recordings *recordings, uint64_t uid,
                                          struct jr_catalogue *catalogue, struct jr_error *error)
{
    const uint32_t jvm = jr_catalogue_add_jvm(catalogue, (struct jr_jvm){.uid = uid});
    if (jvm != 0 && JR_PUSH(*recordings, (struct jr_recording){.jvm = jvm})) {
        struct jr_recording *recording = &recordings->items[recordings->count - 1];
        bool has_tables = JR_PUSH(recording->thread_ids, catalogue->jvms.items[jvm].system_thread);
        for (size_t table = JR_TABLE_NONE + 1; table < JR_TABLE_COUNT; table++)
            has_tables = has_tables && JR_EXTEND(recording->ids[table], 1);
        if (has_tables)
            return recording;
    }
    jr_fail_memory(error);
    return NULL;
}

bool jr_recording_open(jr_recordings *recordings, const char *directory,
                       const struct jr_raw_status *status, struct jr_catalogue *catalogue,
                       struct jr_error *damage, struct jr_error *error)
{
    const uint64_t uid = status->identity.uid;
    /* Names last: a running JVM has then defined all that its streams were seen to use. */
    struct jr_recording *recording = add_recording(recordings, uid, catalogue, error);
    if (recording == NULL || !map_streams(recording, directory, status, error) ||
        !map_member(&recording->names, directory, JR_NAMES_FILE, uid, false, error))
        return false;
    struct jr_jvm *jvm = &catalogue->jvms.items[recording->jvm];
    add_totals(recording, status, jvm);
    if (recording->streams.count < status->streams && status->ending != JR_ENDING_WRITE_FAILED) {
        jvm->flaws |= JR_FLAW_DAMAGED;
        jr_fail(damage, JR_ERROR_DAMAGED,
                "%s: damaged: it has %zu of its %zu stream files; copy the whole directory",
                directory, recording->streams.count, (size_t)status->streams);
    }
    return jr_recording_define(recording, catalogue, error);
}

struct jr_unknown jr_recording_unknown(const struct jr_recording *recording)
{
    struct jr_unknown sum = recording->names.unknown;
    for (size_t i = 0; i < recording->streams.count; i++)
        jr_unknown_add(&sum, recording->streams.items[i].unknown);
    return sum;
}

void jr_recordings_free(jr_recordings *recordings)
{
    for (size_t i = 0; i < recordings->count; i++) {
        struct jr_recording *recording = &recordings->items[i];
        jr_raw_file_close(&recording->names);
        for (size_t stream = 0; stream < recording->streams.count; stream++)
            jr_raw_file_close(&recording->streams.items[stream]);
        free(recording->streams.items);
        free(recording->clock.items);
        for (size_t table = 0; table < JR_TABLE_COUNT; table++)
            free(recording->ids[table].items);
        free(recording->late.items);
        jr_map_free(&recording->java_ids);
    }
    free(recordings->items);
    *recordings = (jr_recordings){0};
}
