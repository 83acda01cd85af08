/* Calls, waits and events, as the JDK's own events of Flight Recorder. */
#include "export/export.h"

#include "export/jfr/chunk.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SIZE = 4 << 20,
    CHUNK_STACKS = 1 << 15,
    MOST_CALL_STACKS = 500000,
    /* A call's record has its size, its type and five numbers, so its size takes one byte. */
    CALL_ROOM = 2 + 5 * JR_JFR_NUMBER_ROOM
};

struct recorder {
    struct jr_sink sink;
    struct jr_jfr_chunk chunk;
    uint32_t collections;
    /* A collection's cause is in its pause, which may start just before it or just after. */
    struct jr_event unwritten_collection, latest_pause;
};

/* A thread's latest sleep. */
struct sleep {
    uint64_t start, requested_ns;
};

static struct jr_jfr_chunk *chunk_at(struct jr_sink *sink, uint64_t time)
{
    struct jr_jfr_chunk *chunk = &((struct recorder *)sink)->chunk;
    if (__builtin_expect(
            chunk->bytes.all.count >= CHUNK_SIZE || chunk->pools[0].keys.count >= CHUNK_STACKS, 0))
        jr_jfr_write_chunk(chunk, time, false);
    return chunk;
}

static uint64_t thread_key(struct jr_jfr_chunk *chunk, uint64_t thread)
{
    return jr_jfr_constant(chunk, JR_JFR_THREAD, thread);
}

static uint64_t class_key(struct jr_jfr_chunk *chunk, uint64_t name)
{
    return name != 0 ? jr_jfr_constant(chunk, JR_JFR_CLASS, name + 1) : 0;
}

/* Where no stack was taken, the thread's traced calls stand for it. */
static uint64_t stack_key(struct jr_jfr_chunk *chunk, const struct jr_live_thread *thread,
                          uint64_t frame)
{
    if (frame != 0 || thread == NULL)
        return jr_jfr_stack(chunk, JR_JFR_OF_FRAME, frame);
    return jr_jfr_stack(chunk, JR_JFR_OF_CALLS, jr_stack_tree_position(&chunk->calls, thread));
}

/* The tree has left the call already, so the stack is that of its caller, as in the JDK's event. */
static void write_call(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                       uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_jfr_chunk *chunk = chunk_at(sink, time);
    jr_bytes *bytes = &chunk->bytes.all;
    if (!JR_RESERVE(*bytes, bytes->count + CALL_ROOM)) {
        chunk->bytes.has_failed = true;
        return;
    }
    const uint64_t owner = thread_key(chunk, thread->id);
    const uint64_t stack = stack_key(chunk, thread, 0);
    const uint64_t method = jr_jfr_constant(chunk, JR_JFR_METHOD, frame->method);
    const size_t count = bytes->count;
    uint8_t *const record = bytes->items + count;
    uint8_t *end = jr_jfr_put(jr_jfr_put(record + 2, frame->start), time - frame->start);
    end = jr_jfr_put(jr_jfr_put(jr_jfr_put(end, owner), stack), method);
    record[0] = (uint8_t)(end - record);
    record[1] = JR_JFR_CALL;
    bytes->count = count + (size_t)(end - record);
}

static void write_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_wait *wait)
{
    static const enum jr_jfr_type types[JR_THREAD_STATES] = {
        [JR_BLOCKED] = JR_JFR_MONITOR_ENTER,
        [JR_WAITING] = JR_JFR_MONITOR_WAIT,
        [JR_PARKED] = JR_JFR_PARK,
        [JR_SLEEPING] = JR_JFR_SLEEP,
    };
    if (jr_wait_is_io(wait))
        return;
    struct jr_jfr_chunk *chunk = chunk_at(sink, wait->end);
    struct jr_jfr_bytes *bytes = &chunk->bytes;
    const struct sleep *sleep = jr_thread_state_of(sink, thread);
    const size_t place = jr_jfr_begin_record(bytes, types[wait->state]);
    JR_JFR_ADD(bytes, wait->start, wait->end - wait->start, thread_key(chunk, thread->id),
               wait->frame != 0 ? jr_jfr_stack(chunk, JR_JFR_OF_FRAME, wait->frame)
                                : jr_jfr_stack(chunk, JR_JFR_OF_METHOD, wait->method));
    /* A lock's number stands for its address. */
    if (wait->state == JR_BLOCKED)
        JR_JFR_ADD(bytes, class_key(chunk, wait->object),
                   thread_key(chunk, wait->waker != 0 ? wait->waker : wait->longest_holder),
                   wait->lock);
    else if (wait->state == JR_WAITING)
        JR_JFR_ADD(bytes, class_key(chunk, wait->object), thread_key(chunk, wait->waker),
                   JR_JFR_UNKNOWN, wait->ending == JR_ENDED_BY_TIMEOUT, wait->lock);
    else if (wait->state == JR_PARKED)
        JR_JFR_ADD(bytes, class_key(chunk, wait->object), JR_JFR_UNKNOWN, JR_JFR_UNKNOWN,
                   wait->lock);
    else
        JR_JFR_ADD(bytes, sleep->start == wait->start && sleep->requested_ns != 0
                              ? sleep->requested_ns
                              : JR_JFR_UNKNOWN);
    jr_jfr_end_record(bytes, place);
}

/* The target is HOST:PORT, or for a socket that has no port, all of it is the host. */
static void add_peer(struct jr_jfr_bytes *bytes, const char *target)
{
    const char *colon = strrchr(target, ':');
    const bool has_port =
        colon != NULL && colon[1] != '\0' && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
    char *host = strndup(target, has_port ? (size_t)(colon - target) : strlen(target));
    bytes->has_failed |= host == NULL;
    jr_jfr_add_text(bytes, host);
    jr_jfr_add_text(bytes, host);
    JR_JFR_ADD(bytes, has_port ? (uint16_t)strtoul(colon + 1, NULL, 10) : 0);
    free(host);
}

static void write_io(struct jr_jfr_chunk *chunk, const struct jr_live_thread *thread,
                     const struct jr_event *event)
{
    const bool is_socket = event->io.kind == JR_IO_SOCKET;
    const bool reads = event->io.operation == JR_IO_READ;
    const bool syncs = event->io.operation == JR_IO_SYNC;
    if (!reads && !syncs && event->io.operation != JR_IO_WRITE)
        return;
    struct jr_jfr_bytes *bytes = &chunk->bytes;
    const enum jr_jfr_type type = syncs       ? JR_JFR_FILE_FORCE
                                  : is_socket ? (reads ? JR_JFR_SOCKET_READ : JR_JFR_SOCKET_WRITE)
                                              : (reads ? JR_JFR_FILE_READ : JR_JFR_FILE_WRITE);
    const size_t place = jr_jfr_begin_record(bytes, type);
    JR_JFR_ADD(bytes, event->time, event->io.duration, thread_key(chunk, event->thread),
               stack_key(chunk, thread, event->io.frame));
    if (is_socket && !syncs)
        add_peer(bytes, jr_name(chunk->catalogue, event->io.target));
    else
        jr_jfr_add_text(bytes, jr_name(chunk->catalogue, event->io.target));
    if (type == JR_JFR_SOCKET_READ)
        JR_JFR_ADD(bytes, JR_JFR_UNKNOWN);
    JR_JFR_ADD(bytes, syncs ? false : event->io.bytes);
    if (reads)
        JR_JFR_ADD(bytes, event->io.bytes == 0 && event->io.outcome == JR_OUTCOME_OK);
    jr_jfr_end_record(bytes, place);
}

static bool is_pause_of(const struct jr_event *pause, const struct jr_event *collection)
{
    return pause->kind == JR_EVENT_PAUSE && pause->thread == collection->thread &&
           pause->time < jr_event_end(collection) && collection->time < jr_event_end(pause);
}

/* One whose pause has not come is put off, unless it `must` be written. */
static void write_collection(struct recorder *recorder, bool must)
{
    const struct jr_event *event = &recorder->unwritten_collection;
    const bool has_pause = is_pause_of(&recorder->latest_pause, event);
    if (event->kind != JR_EVENT_GC || (!has_pause && !must))
        return;
    struct jr_jfr_chunk *chunk = &recorder->chunk;
    struct jr_jfr_bytes *bytes = &chunk->bytes;
    const uint64_t length = event->gc.duration;
    const uint64_t cause = has_pause ? recorder->latest_pause.pause.cause : 0;
    const uint32_t number = recorder->collections++;
    size_t place = jr_jfr_begin_record(bytes, JR_JFR_COLLECTION);
    JR_JFR_ADD(bytes, event->time, length, thread_key(chunk, event->thread), number,
               jr_jfr_constant(chunk, JR_JFR_GC_NAME, 1),
               jr_jfr_constant(chunk, JR_JFR_GC_CAUSE, cause + 1), length, length);
    jr_jfr_end_record(bytes, place);
    place = jr_jfr_begin_record(bytes, JR_JFR_PAUSE);
    JR_JFR_ADD(bytes, event->time, length, thread_key(chunk, event->thread), number);
    jr_jfr_add_text(bytes, "GC Pause");
    jr_jfr_end_record(bytes, place);
    recorder->unwritten_collection = (struct jr_event){0};
}

static void write_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    struct recorder *recorder = (struct recorder *)sink;
    struct jr_jfr_chunk *chunk = chunk_at(sink, event->time);
    struct jr_jfr_bytes *bytes = &chunk->bytes;
    size_t place = 0;
    switch (event->kind) {
    case JR_EVENT_SAMPLE:
        place = jr_jfr_begin_record(bytes, JR_JFR_SAMPLE);
        JR_JFR_ADD(bytes, event->time, thread_key(chunk, event->thread),
                   stack_key(chunk, NULL, event->sample.frame),
                   jr_jfr_constant(chunk, JR_JFR_THREAD_STATE, 1), event->sample.cpu_ns);
        jr_jfr_end_record(bytes, place);
        break;
    case JR_EVENT_ALLOC:
        place = jr_jfr_begin_record(bytes, JR_JFR_ALLOCATION);
        JR_JFR_ADD(bytes, event->time, thread_key(chunk, event->thread),
                   stack_key(chunk, thread, event->alloc.frame),
                   class_key(chunk, event->alloc.class_name), event->alloc.bytes);
        jr_jfr_end_record(bytes, place);
        break;
    case JR_EVENT_SLEEP:
        if (thread != NULL)
            *(struct sleep *)jr_thread_state_of(sink, thread) =
                (struct sleep){event->time, event->sleep.requested_ns};
        break;
    case JR_EVENT_IO:
        write_io(chunk, thread, event);
        break;
    case JR_EVENT_GC:
        write_collection(recorder, true);
        recorder->unwritten_collection = *event;
        write_collection(recorder, false);
        break;
    case JR_EVENT_PAUSE:
        if (event->pause.kind != JR_PAUSE_SAFEPOINT && event->pause.kind != JR_PAUSE_STALL)
            recorder->latest_pause = *event;
        write_collection(recorder, false);
        break;
    default:
        break;
    }
}

static void export_recording(const struct jr_export_job *job)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(job->trace);
    struct jr_error *error = job->output->error;
    struct recorder recorder = {{.thread_state_size = sizeof(struct sleep),
                                 .leave = write_call,
                                 .wait_end = write_wait,
                                 .event = write_event},
                                .chunk = {job->output,
                                          catalogue,
                                          job->selection,
                                          {.catalogue = catalogue,
                                           .selection = job->selection,
                                           .error = error,
                                           .most_nodes = MOST_CALL_STACKS},
                                          .start = job->selection->from}};
    struct jr_sink *const sinks[] = {&recorder.chunk.calls.sink, &recorder.sink};
    if (jr_stack_tree_open(&recorder.chunk.calls, JR_STACKS_OF_CALLS) &&
        jr_replay_all(job->trace, job->selection, sinks, JR_COUNT(sinks), error)) {
        write_collection(&recorder, true);
        jr_jfr_write_chunk(&recorder.chunk, job->selection->to, true);
    }
    jr_jfr_chunk_free(&recorder.chunk);
}

const struct jr_export jr_jfr_export = {"jfr", "a Flight Recorder file", .is_binary = true,
                                        .write = export_recording};
