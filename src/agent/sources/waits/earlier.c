/* Waits that began before the recording. */
#include "agent/hotspot/structs.h"
#include "agent/jvm/loaded.h"
#include "agent/sources/waits/owner.h"
#include "agent/sources/waits/sampler.h"
#include "agent/sources/waits/synchronizer.h"

enum {
    HOTSPOT_THREAD_BLOCKED = 10
};

static ptrdiff_t state_offset;

static void wake(struct jr_java_thread *thread)
{
    if (thread->has_earlier_wait)
        jr_emit_aside(thread, &(struct jr_event){.kind = JR_EVENT_WAKE});
    thread->has_earlier_wait = false;
}

/* A thread that writes its own events waits no more. */
static void end_earlier_wait(JNIEnv *jni, struct jr_java_thread *thread)
{
    pthread_mutex_lock(&thread->recording->threads.watch_mutex);
    thread->writes_itself = true;
    wake(thread);
    pthread_mutex_unlock(&thread->recording->threads.watch_mutex);
    jr_sampler_forget(jni, thread);
}

/* A park or sleep that began in the JVM's own native ends with no event. */
static void notice_wakings(struct jr_recording *recording)
{
    struct jr_threads *threads = &recording->threads;
    pthread_mutex_lock(&threads->watch_mutex);
    pthread_mutex_lock(&threads->mutex);
    for (struct jr_java_thread *thread = threads->platform; thread != NULL; thread = thread->next)
        if (thread->has_earlier_wait && thread->watch.lock == 0 &&
            __atomic_load_n((const int32_t *)(thread->vm_thread + state_offset),
                            __ATOMIC_RELAXED) != HOTSPOT_THREAD_BLOCKED)
            wake(thread);
    pthread_mutex_unlock(&threads->mutex);
    pthread_mutex_unlock(&threads->watch_mutex);
}

/* With no kind if the thread is running. */
static struct jr_event present_wait(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    jint state = 0;
    (*jr_vm.jvmti)->GetThreadState(jr_vm.jvmti, thread, &state);
    const bool timed = (state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT) != 0;
    switch (jr_vm_state_of(state)) {
    case JR_BLOCKED:
        return (struct jr_event){.kind = JR_EVENT_BLOCK};
    case JR_SLEEPING:
        return (struct jr_event){.kind = JR_EVENT_SLEEP};
    case JR_WAITING:
        return (struct jr_event){.kind = JR_EVENT_WAIT, .wait.timed = timed};
    case JR_RUNNING:
        return (struct jr_event){0};
    case JR_PARKED:
        break;
    }
    const struct jr_blocker blocker = jr_blocker_of(recording, jni, thread);
    (*jni)->DeleteGlobalRef(jni, blocker.synchronizer);
    return (struct jr_event){.kind = JR_EVENT_PARK,
                             .park = {blocker.lock, timed, 0, blocker.holder, blocker.class_name}};
}

/* The JVM does not give such a monitor's object, so it is known by its address alone. */
static void name_monitor(struct jr_java_thread *thread, struct jr_map *locks,
                         struct jr_event *block)
{
    struct jr_recording *recording = thread->recording;
    const uint8_t *monitor = jr_monitor_awaited_by(recording, thread);
    if (monitor == NULL)
        return;
    uint32_t lock = (uint32_t)jr_map_get(locks, (uintptr_t)monitor);
    if (lock == 0)
        lock = jr_names_define(
            &recording->names,
            (struct jr_event){.kind = JR_EVENT_LOCK,
                              .lock.class_name = jr_names_text(&recording->names, "unknown")});
    if (lock == 0 || !jr_map_set(locks, (uintptr_t)monitor, lock))
        return;
    block->block.lock = lock;
    (void)jr_monitor_owner(recording, monitor, &block->block.holder);
    jr_sampler_list(thread, (struct jr_watch){.lock = lock, .monitor = monitor});
}

struct search {
    struct jr_recording *recording;
    struct jr_map locks; /* by monitor */
};

static void begin_present_wait(void *context, JNIEnv *jni, jthread java_thread)
{
    struct search *search = context;
    struct jr_recording *recording = search->recording;
    struct jr_event wait = present_wait(recording, jni, java_thread);
    if (wait.kind == 0)
        return;
    const uint64_t java_id = jr_vm_thread_id(jni, java_thread);
    pthread_mutex_lock(&recording->threads.watch_mutex);
    struct jr_java_thread *thread = jr_thread_silent(recording, java_id);
    if (thread != NULL) {
        if (wait.kind == JR_EVENT_BLOCK)
            name_monitor(thread, &search->locks, &wait);
        jr_emit_aside(thread, &wait);
        thread->has_earlier_wait = true;
    }
    pthread_mutex_unlock(&recording->threads.watch_mutex);
}

static bool find_waits(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    state_offset = jr_hotspot_offset("JavaThread", "_thread_state");
    struct search search = {.recording = recording};
    const bool found = state_offset >= 0 && jr_visit_threads(jni, begin_present_wait, &search);
    jr_map_free(&search.locks);
    return found;
}

const struct jr_source jr_source_earlier_waits = {
    .name = "waits that began before the recording",
    .group = JR_GROUP_LOCKS,
    .start = find_waits,
    .first_event = end_earlier_wait,
    .tick = notice_wakings,
};
