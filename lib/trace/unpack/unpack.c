#include "trace/unpack/unpack.h"

#include "base/hash.h"
#include "stages/walk.h"
#include "trace/merged/source.h"
#include "trace/unpack/adopt.h"

#include <inttypes.h>
#include <stdlib.h>

/* More lanes mean fewer switches between threads, but each has a buffer. */
enum {
    LANES_A_FILE = 256
};

struct unpacker {
    struct jr_flow flow;
    struct jr_adoption adoption;
    size_t lanes;           /* for each JVM */
    JR_ARRAY(bool) is_live; /* by the file's thread */
};

static void put(struct unpacker *unpacker, struct jr_event event)
{
    const struct jr_catalogue *file = &unpacker->adoption.file;
    const struct jr_thread *thread = &file->threads.items[event.thread];
    struct jr_unpacked_jvm *jvm = &unpacker->adoption.jvms.items[thread->jvm];
    const size_t lane = event.thread % unpacker->lanes;
    /* A sum, since the order at one instant may differ; so may whether open threads are ended. */
    if (event.kind != JR_EVENT_THREAD_END)
        jvm->digest += jr_digest(jr_digest(event.kind, thread->java_id),
                                 event.time - file->jvms.items[thread->jvm].start);
    if (jvm->importer == NULL)
        return;
    if (jr_event_is_span(&event))
        event.field[JR_DURATION_FIELD] = JR_MIN(jr_event_end(&event), file->end);
    jr_adopt_event(&unpacker->adoption, &event);
    jr_importer_write(jvm->importer, lane, event);
}

static void put_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                      size_t count)
{
    for (const struct jr_call *call = calls; call < calls + count; call++) {
        struct jr_event event = {
            .time = call->time, .thread = thread, .kind = JR_EVENT_EXIT, .exit = {call->step}};
        if (jr_call_is_entry(call)) {
            event.kind = JR_EVENT_ENTER;
            event.enter.method = call->step - JR_STEP_ENTRY;
            event.enter.receiver = call->receiver;
        }
        put((struct unpacker *)flow, event);
    }
}

static void put_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct unpacker *unpacker = (struct unpacker *)flow;
    if (event->kind == JR_EVENT_THREAD_START || event->kind == JR_EVENT_THREAD_END)
        unpacker->is_live.items[event->thread] = event->kind == JR_EVENT_THREAD_START;
    if (event->kind != JR_EVENT_ARROW || event->arrow.kind != JR_ARROW_MESSAGE)
        put(unpacker, *event);
}

/* The gap is this file's alone, so other inputs' threads must run on through it. */
static void put_gap(struct unpacker *unpacker, uint64_t time)
{
    for (uint32_t id = 0; id < unpacker->is_live.count; id++)
        if (unpacker->is_live.items[id])
            put_event(&unpacker->flow, &(struct jr_event){.time = time,
                                                          .kind = JR_EVENT_THREAD_END,
                                                          .thread = id,
                                                          .thread_end = {true}});
}

static void put_slices(struct unpacker *unpacker, struct jr_slice_source *source)
{
    struct jr_error *error = unpacker->adoption.intake->error;
    struct jr_slice slice = {0};
    struct jr_walk walk = {0};
    for (; !jr_failed(error) && source->next(source, &slice, error); jr_slice_clear(&slice)) {
        if (slice.is_gap)
            put_gap(unpacker, slice.end);
        else if (!jr_walk_ordered(&walk, &slice, &unpacker->flow))
            jr_fail_memory(error);
    }
    jr_walk_free(&walk);
    jr_slice_free(&slice);
}

static void conclude_jvm(const struct jr_adoption *adoption, size_t id, bool is_damaged)
{
    const struct jr_intake *intake = adoption->intake;
    const struct jr_jvm *jvm = &adoption->file.jvms.items[id];
    const struct jr_unpacked_jvm *unpacked = &adoption->jvms.items[id];
    struct jr_recording *known = jr_recording_find(intake->recordings, jvm->uid, intake->catalogue);
    if (unpacked->importer != NULL) {
        known->digest = unpacked->digest;
        jr_importer_jvm(unpacked->importer)->flaws |= is_damaged ? JR_FLAW_DAMAGED : 0;
    } else if (known != NULL && jr_adoption_wants(adoption, jvm) &&
               known->digest != unpacked->digest) {
        jr_fail(intake->error, JR_ERROR_FOREIGN,
                "%s: holds another cut of the JVM with pid %" PRIu64 " than %s does; give one of "
                "the two, or the trace that both came from",
                adoption->path, jvm->pid, known->names.path);
    }
}

static void unpack_source(struct unpacker *unpacker, struct jr_slice_source *source)
{
    const struct jr_catalogue *file = &unpacker->adoption.file;
    const struct jr_intake *intake = unpacker->adoption.intake;
    unpacker->lanes = JR_MIN(LANES_A_FILE / file->jvms.count + 1, (size_t)JR_IMPORTER_LANES);
    if (!jr_adopt(&unpacker->adoption) ||
        !(JR_EXTEND(unpacker->is_live, file->threads.count) || jr_fail_memory(intake->error)))
        return;
    put_slices(unpacker, source);
    jr_pass_on(intake->damage, &source->damage);
    for (size_t id = 1; id < file->jvms.count; id++)
        conclude_jvm(&unpacker->adoption, id, jr_failed(&source->damage));
}

void jr_unpack(struct jr_intake *intake, const struct jr_input *input)
{
    struct unpacker unpacker = {.flow = {.calls = put_calls, .event = put_event},
                                .adoption = {.intake = intake, .path = jr_input_name(input)}};
    struct jr_catalogue *file = &unpacker.adoption.file;
    const int descriptor = jr_catalogue_init(file) || jr_fail_memory(intake->error)
                               ? jr_input_open(input, false, intake->error)
                               : -1;
    struct jr_slice_source *source =
        descriptor < 0 ? NULL
                       : jr_merged_open(descriptor, jr_input_name(input), file, intake->error);
    if (source != NULL) {
        unpack_source(&unpacker, source);
        source->close(source);
    }
    jr_adoption_close(&unpacker.adoption);
    free(unpacker.is_live.items);
}

static const jr_clock *clock_of(const jr_recordings *recordings, uint32_t jvm)
{
    return &recordings->items[jvm - 1].clock;
}

void jr_unpack_place(const jr_recordings *recordings, struct jr_catalogue *catalogue)
{
    for (size_t id = 1; id < catalogue->threads.count; id++) {
        struct jr_thread *thread = &catalogue->threads.items[id];
        if (!catalogue->jvms.items[thread->jvm].is_resolved || thread->kind == JR_THREAD_SYSTEM)
            continue;
        thread->start = jr_clock_time(clock_of(recordings, thread->jvm), thread->start);
        thread->end = jr_clock_time(clock_of(recordings, thread->jvm), thread->end);
    }
    /* A raw JVM's deadlocks are not found until later. */
    for (size_t i = 0; i < catalogue->deadlocks.count; i++) {
        struct jr_deadlock *edge = &catalogue->deadlocks.items[i];
        const uint32_t jvm = catalogue->threads.items[edge->thread].jvm;
        edge->since = jr_clock_time(clock_of(recordings, jvm), edge->since);
    }
}
