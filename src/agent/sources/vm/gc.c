/* Collector pauses and heap use. The callbacks run inside the pause, and never call the JVM. */
#include "agent/sources/vm/gc.h"

#include "agent/hotspot/heap.h"
#include "agent/recording/thread.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/cpu/process.h"
#include "agent/sources/vm/safepoints.h"

struct heap_use {
    struct jr_heap heap;
    atomic_bool is_found;
    _Atomic uint64_t last_written;
};

/* A reading that overlaps a pause is dropped, since objects are on the move. */
static void write_heap_use(struct jr_recording *recording)
{
    struct heap_use *state = jr_source_state(recording, JR_SOURCE_heap);
    const _Atomic uint32_t *pause_edges = jr_gc_pause_edges(recording);
    if (state == NULL || !state->is_found)
        return;
    const uint32_t edges = pause_edges != NULL ? *pause_edges : 1;
    const uint64_t used = jr_heap_used(&state->heap);
    if (edges % 2 == 0 && edges == *pause_edges &&
        atomic_exchange(&state->last_written, used) != used)
        jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_HEAP, .heap = {used}});
}

/* A recording may begin in a pause, and so see only its end. */
static void set_paused(const struct jr_recording *recording, bool is_paused)
{
    _Atomic uint32_t *edges = jr_gc_pause_edges(recording);
    if (edges != NULL && *edges % 2 != is_paused)
        ++*edges;
}

static void JNICALL on_pause(jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_recording *recording = jr_recording_current();
    if (recording == NULL)
        return;
    write_heap_use(recording);
    set_paused(recording, true);
    jr_safepoints_see_collection(recording, true);
    jr_process_cpu_see_collection(recording, true);
    if (jr_options_has_group(&recording->options, JR_GROUP_GC))
        jr_emit_system(recording,
                       &(struct jr_event){.kind = JR_EVENT_GC, .gc.duration = JR_UNTIL_END});
}

static void JNICALL on_resume(jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_recording *recording = jr_recording_current();
    if (recording == NULL)
        return;
    if (jr_options_has_group(&recording->options, JR_GROUP_GC))
        jr_emit_system(recording,
                       &(struct jr_event){.kind = JR_EVENT_END, .end.kind = JR_EVENT_GC});
    jr_process_cpu_see_collection(recording, false);
    jr_safepoints_see_collection(recording, false);
    set_paused(recording, false);
    write_heap_use(recording);
}

const struct jr_source jr_source_pauses = {
    .name = "GC pauses",
    .extent = JR_EXTENT_WHOLE,
    .serves = JR_GROUP_GC,
    .state_size = sizeof(_Atomic uint32_t),
    .capabilities = {.can_generate_garbage_collection_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_GARBAGE_COLLECTION_START, on_pause),
                  JR_CALLBACK(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, on_resume)},
};

static bool find_heap(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct heap_use *state = jr_source_state(recording, JR_SOURCE_heap);
    if (!jr_heap_find(&state->heap, jr_vm.version))
        return jr_source_fail(recording, JR_SOURCE_heap,
                              "the JVM keeps no counters, as under -XX:-UsePerfData");
    if (state->heap.is_stale)
        jr_say_unavailable(recording, JR_GROUP_ALWAYS, JR_EXTENT_DETAIL,
                           "heap use between collections (this collector updates its "
                           "counters only at a collection)");
    state->is_found = true;
    write_heap_use(recording);
    return true;
}

const struct jr_source jr_source_heap = {
    .name = "heap use",
    .group = JR_GROUP_GC,
    .extent = JR_EXTENT_DETAIL,
    .follows = JR_SOURCE_SET(pauses),
    .needs_tested_jdk = true,
    .state_size = sizeof(struct heap_use),
    .start = find_heap,
    .tick = write_heap_use,
    .stop = write_heap_use,
};
