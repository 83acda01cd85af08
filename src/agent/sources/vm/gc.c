/* Collector pauses and heap use. The callbacks run inside the pause, and never call the JVM. */
#include "agent/hotspot/heap.h"
#include "agent/recording/recording.h"

static void write_heap_use(struct jr_recording *recording)
{
    if (!jr_recording_has(recording, JR_SOURCE_heap))
        return;
    const uint64_t used = jr_heap_used();
    if (atomic_exchange(&recording->heap_used, used) != used)
        jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_HEAP, .heap = {used}});
}

static void JNICALL on_pause(jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_recording *recording = jr_recording_current();
    if (recording == NULL)
        return;
    write_heap_use(recording);
    jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_GC, .gc.duration = JR_UNTIL_END});
}

static void JNICALL on_resume(jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_recording *recording = jr_recording_current();
    if (recording == NULL)
        return;
    jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_END, .end.kind = JR_EVENT_GC});
    write_heap_use(recording);
}

const struct jr_source jr_source_gc = {
    .name = "GC pauses",
    .group = JR_GROUP_GC,
    .capabilities = {.can_generate_garbage_collection_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_GARBAGE_COLLECTION_START, on_pause),
                  JR_CALLBACK(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, on_resume)},
};

static bool find_heap_counters(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    if (!jr_heap_find_counters())
        return false;
    write_heap_use(recording);
    return true;
}

const struct jr_source jr_source_heap = {
    .name = "heap use",
    .group = JR_GROUP_GC,
    .start = find_heap_counters,
    .tick = write_heap_use,
    .stop = write_heap_use,
};
