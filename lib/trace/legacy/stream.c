#include "trace/legacy/stream.h"

#include <stdlib.h>
#include <string.h>

static bool is_first_pass(const struct jr_legacy_stream *stream)
{
    return stream->pass.flow == NULL;
}

static struct jr_jvm *jvm_of(const struct jr_legacy_stream *stream)
{
    return jr_legacy_jvm_of(stream->names);
}

static bool repair_if(const struct jr_legacy_stream *stream, bool is_odd)
{
    if (is_first_pass(stream))
        jvm_of(stream)->repairs += is_odd;
    return is_odd;
}

/* Thread zero stands for the JVM's system thread. */
static void put(const struct jr_legacy_stream *stream, uint32_t thread, struct jr_event event)
{
    struct jr_flow *flow = stream->pass.flow;
    if (flow == NULL)
        return;
    event.time = stream->pass.time;
    event.thread = thread != 0 ? thread : jvm_of(stream)->system_thread;
    flow->event(flow, &event);
}

static uint32_t remember_added(struct jr_legacy_stream *stream, uint32_t id)
{
    return id != 0 && JR_PUSH(stream->added, id) ? id : jr_fail_memory(stream->names->error);
}

static uint32_t next_added(struct jr_legacy_stream *stream)
{
    return stream->pass.next_added < stream->added.count
               ? stream->added.items[stream->pass.next_added++]
               : 0;
}

static void begin_thread(struct jr_legacy_stream *stream, uint64_t number, const char *name)
{
    const struct jr_thread thread = {
        .name = (char *)name, .java_id = number, .jvm = stream->names->jvm};
    stream->pass.thread =
        is_first_pass(stream)
            ? remember_added(stream, jr_catalogue_add_thread(stream->names->catalogue, thread))
            : next_added(stream);
    stream->pass.awaited_lock = stream->pass.untagged_lock = 0;
    stream->pass.is_waiting = false;
    put(stream, stream->pass.thread,
        (struct jr_event){.kind = JR_EVENT_SWITCH, .switch_to = {stream->pass.thread}});
}

/* The n-th thread's file has the JVM's id plus n - 1. */
static uint64_t thread_number(const struct jr_legacy_stream *stream)
{
    return stream->reader->file_id - jvm_of(stream)->pid + 1;
}

static uint32_t ensure_thread(struct jr_legacy_stream *stream)
{
    if (repair_if(stream, stream->pass.thread == 0))
        begin_thread(stream, thread_number(stream), NULL);
    return stream->pass.thread;
}

static void put_on_thread(struct jr_legacy_stream *stream, struct jr_event event)
{
    put(stream, ensure_thread(stream), event);
}

static void put_call(struct jr_legacy_stream *stream, uint32_t step, uint32_t receiver)
{
    const uint32_t thread = ensure_thread(stream);
    struct jr_flow *flow = stream->pass.flow;
    if (flow != NULL)
        flow->calls(flow, thread, &(struct jr_call){stream->pass.time, step, receiver}, 1);
}

static void enter(struct jr_legacy_stream *stream, uint64_t id, uint64_t receiver)
{
    const uint32_t method = jr_legacy_method(stream->names, id);
    put_call(stream, method + JR_STEP_ENTRY, (uint32_t)receiver);

    const struct jr_catalogue *catalogue = stream->names->catalogue;
    const struct jr_method *entry = &catalogue->methods.items[method];
    if (is_first_pass(stream) && jvm_of(stream)->main_class == 0 && thread_number(stream) == 1 &&
        strcmp(jr_name(catalogue, entry->name), "main") == 0)
        jvm_of(stream)->main_class = entry->class_name;
}

static void allocate(const struct jr_legacy_stream *stream)
{
    const uint64_t *values = stream->reader->values;
    const uint32_t class_name = jr_legacy_class_of_record(stream->names, stream->reader);
    put(stream, stream->pass.thread,
        (struct jr_event){.kind = JR_EVENT_ALLOC,
                          .alloc = {values[1], class_name, values[0], values[1] == 0}});
}

/* Every object that was never tagged has tag 0, so sharing one lock would blame the innocent. */
static uint32_t untagged_lock(struct jr_legacy_stream *stream)
{
    if (stream->pass.untagged_lock != 0)
        return stream->pass.untagged_lock;
    const struct jr_lock lock = {.class_name = jr_legacy_name(stream->names, "untagged"),
                                 .jvm = stream->names->jvm,
                                 .number = (uint32_t)thread_number(stream)};
    stream->pass.untagged_lock =
        is_first_pass(stream)
            ? remember_added(stream, jr_catalogue_add_lock(stream->names->catalogue, lock))
            : next_added(stream);
    return stream->pass.untagged_lock;
}

static uint32_t lock_of(struct jr_legacy_stream *stream, uint64_t tag)
{
    return repair_if(stream, tag == 0) ? untagged_lock(stream) : jr_legacy_lock(stream->names, tag);
}

/* An object may get its tag during a wait, so the end of one goes by its beginning. */
static void take_monitor_event(struct jr_legacy_stream *stream, uint32_t event, uint64_t tag)
{
    if (event == JR_LEGACY_BLOCK) {
        const uint32_t lock = lock_of(stream, tag);
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_BLOCK, .block = {lock}});
        stream->pass.awaited_lock = lock;
    } else if (event == JR_LEGACY_WAIT) {
        put_on_thread(stream,
                      (struct jr_event){.kind = JR_EVENT_WAIT, .wait = {lock_of(stream, tag)}});
        stream->pass.is_waiting = true;
    } else if (event == JR_LEGACY_ACQUIRE && !repair_if(stream, stream->pass.awaited_lock == 0)) {
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_ACQUIRE,
                                                .acquire = {stream->pass.awaited_lock}});
        stream->pass.awaited_lock = 0;
    } else if (event == JR_LEGACY_WAITED && !repair_if(stream, !stream->pass.is_waiting)) {
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_WAKE});
        stream->pass.is_waiting = false;
    }
}

static void take_throw(struct jr_legacy_stream *stream, uint64_t tag)
{
    repair_if(stream, tag == 0);
    const uint32_t class_name = jr_legacy_class_of_tag(stream->names, tag, "java.lang.Throwable");
    put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_EXCEPTION, .exception = {class_name}});
}

static void take_collection(struct jr_legacy_stream *stream, bool starts)
{
    repair_if(stream, starts == stream->pass.is_collecting);
    stream->pass.is_collecting = starts;
    put(stream, 0,
        starts ? (struct jr_event){.kind = JR_EVENT_GC, .gc = {0, JR_UNTIL_END}}
               : (struct jr_event){.kind = JR_EVENT_END, .end = {JR_EVENT_GC}});
}

/* A return or unwinding with no open call is left for the resolver, which counts it as a repair. */
void jr_legacy_stream_take(struct jr_legacy_stream *stream)
{
    const struct jr_legacy_reader *reader = stream->reader;
    const uint64_t *values = reader->values;
    switch (reader->event) {
    case JR_LEGACY_THREAD_START:
        begin_thread(stream, values[0], reader->text);
        break;
    case JR_LEGACY_THREAD_END:
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_THREAD_END});
        break;
    case JR_LEGACY_ENTER_STATIC:
        enter(stream, values[0], 0);
        break;
    case JR_LEGACY_ENTER_KNOWN:
        enter(stream, values[1], values[0]);
        break;
    case JR_LEGACY_ENTER_NEW:
        allocate(stream);
        enter(stream, values[2], values[1]);
        break;
    case JR_LEGACY_RETURN:
    case JR_LEGACY_UNWIND:
        put_call(stream, reader->event == JR_LEGACY_RETURN ? JR_EXIT_RETURN : JR_EXIT_THROW, 0);
        break;
    case JR_LEGACY_THROW:
        take_throw(stream, values[0]);
        break;
    case JR_LEGACY_BLOCK:
    case JR_LEGACY_ACQUIRE:
    case JR_LEGACY_WAIT:
    case JR_LEGACY_WAITED:
        take_monitor_event(stream, reader->event, values[0]);
        break;
    case JR_LEGACY_ALLOC:
        allocate(stream);
        break;
    case JR_LEGACY_FREE:
        put(stream, 0, (struct jr_event){.kind = JR_EVENT_FREE, .free = {values[0]}});
        break;
    case JR_LEGACY_GC_START:
    case JR_LEGACY_GC_END:
        take_collection(stream, reader->event == JR_LEGACY_GC_START);
        break;
    case JR_LEGACY_INIT:
        if (is_first_pass(stream))
            jvm_of(stream)->host = jr_legacy_name(stream->names, reader->text);
        break;
    case JR_LEGACY_CLASS:
    case JR_LEGACY_METHOD:
        break;
    default:
        stream->unknown_events += is_first_pass(stream);
    }
}

bool jr_legacy_stream_next(struct jr_legacy_stream *stream)
{
    const struct jr_legacy_reader *reader = stream->reader;
    if (jr_legacy_next(stream->reader)) {
        /* These times are the wall clock's, which can be set back. */
        if (!repair_if(stream, reader->time < stream->pass.ticks))
            stream->pass.ticks = reader->time;
        return true;
    }
    repair_if(stream, stream->pass.thread != 0 && !reader->has_stopped);
    /* Only a JVM that is killed leaves a file empty. */
    if (repair_if(stream, reader->size == 0) && is_first_pass(stream))
        jvm_of(stream)->ending = JR_ENDING_KILLED;
    return false;
}

void jr_legacy_stream_rewind(struct jr_legacy_stream *stream, struct jr_flow *flow)
{
    jr_legacy_rewind(stream->reader);
    stream->pass = (struct jr_legacy_pass){.flow = flow};
}

void jr_legacy_stream_close(struct jr_legacy_stream *stream)
{
    jr_legacy_close(stream->reader);
    free(stream->added.items);
}
