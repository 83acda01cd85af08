#include "trace/collect.h"

#include "trace/legacy/transcode.h"
#include "trace/raw/status.h"
#include "trace/unpack/unpack.h"

#include <unistd.h>

static bool note_original(struct jr_intake *intake, uint64_t uid)
{
    return jr_map_set(&intake->originals, uid, true) || jr_fail_memory(intake->error);
}

/* A merged file may hold only a part of a JVM, so an original wins wherever it is given. */
static bool list_originals(struct jr_intake *intake, const jr_inputs *inputs,
                           struct jr_legacy_files *old)
{
    for (size_t i = 0; i < inputs->count && !jr_failed(intake->error); i++) {
        const struct jr_input *input = &inputs->items[i];
        struct jr_raw_status status;
        if (input->kind == JR_INPUT_2006)
            jr_legacy_add(old, input->path, i, intake->error);
        else if (input->kind == JR_INPUT_RAW && jr_status_read(input->path, &status, intake->error))
            note_original(intake, status.identity.uid);
    }
    if (jr_failed(intake->error) || !jr_legacy_group(old, intake->error))
        return false;
    for (size_t i = 0; i < old->jvms.count; i++)
        note_original(intake, old->jvms.items[i].uid);
    return !jr_failed(intake->error);
}

static void take_inputs(struct jr_intake *intake, const jr_inputs *inputs,
                        const struct jr_legacy_files *old)
{
    size_t next_old = 0;
    for (size_t i = 0; i < inputs->count && !jr_failed(intake->error); i++) {
        const struct jr_input *input = &inputs->items[i];
        if (input->kind == JR_INPUT_MERGED)
            jr_unpack(intake, input);
        else if (input->kind == JR_INPUT_RAW)
            jr_recording_open(intake->recordings, input->path, intake->catalogue, intake->damage,
                              intake->error);
        else if (next_old < old->jvms.count && old->jvms.items[next_old].position == i)
            jr_legacy_transcode(intake, &old->jvms.items[next_old++]);
    }
}

bool jr_collect_recordings(const jr_inputs *inputs, jr_recordings *recordings,
                           struct jr_catalogue *catalogue, struct jr_error *damage,
                           struct jr_error *error)
{
    struct jr_intake intake = {recordings, catalogue, -1, {0}, damage, error};
    struct jr_legacy_files old = {0};
    if (list_originals(&intake, inputs, &old))
        take_inputs(&intake, inputs, &old);
    jr_legacy_files_free(&old);
    jr_map_free(&intake.originals);
    if (intake.scratch >= 0)
        (void)close(intake.scratch);
    if (recordings->count == 0 && jr_pass_on(error, damage))
        jr_fail(error, JR_ERROR_EMPTY, "%s: empty: it holds no JVM; give another trace",
                jr_input_name(inputs->items));
    return !jr_failed(error);
}
