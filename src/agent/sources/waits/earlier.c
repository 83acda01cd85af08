/* Waits that began before the recording. */
#include "agent/sources/waits/earlier.h"

#include "agent/hotspot/threads.h"
#include "agent/jvm/loaded.h"
#include "agent/sources/waits/holders.h"
#include "agent/sources/waits/owner.h"
#include "agent/sources/waits/synchronizer.h"
#include "agent/stacks/stacks.h"

/* Until a thread writes its first event, others write for it. This mutex keeps them apart. */
struct earlier_waits {
    pthread_mutex_t mutex;
};

/* A thread's state, which changes under that mutex. */
struct earlier_wait {
    bool writes_itself;
    _Atomic bool is_open;
    /* Whether its end will come with no event, so that the agent's thread must look for it. */
    _Atomic bool is_polled;
};

static pthread_mutex_t *mutex_of(const struct jr_java_thread *thread)
{
    struct earlier_waits *state = thread->recording->sources[JR_SOURCE_earlier_waits].state;
    return &state->mutex;
}

static struct earlier_wait *wait_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_earlier_waits);
}

bool jr_is_in_earlier_wait(struct jr_java_thread *thread)
{
    return wait_of(thread)->is_open;
}

static void wake(struct jr_java_thread *thread)
{
    struct earlier_wait *wait = wait_of(thread);
    if (wait->is_open) {
        jr_stack_forget_wait(thread);
        jr_emit_aside(thread, &(struct jr_event){.kind = JR_EVENT_WAKE});
    }
    wait->is_open = false;
    wait->is_polled = false;
}

/* A thread that writes its own events waits no more. */
static void end_earlier_wait(JNIEnv *jni, struct jr_java_thread *thread)
{
    pthread_mutex_lock(mutex_of(thread));
    wait_of(thread)->writes_itself = true;
    wake(thread);
    pthread_mutex_unlock(mutex_of(thread));
    jr_holders_forget(jni, thread);
}

static bool wake_if_running(struct jr_java_thread *thread, void *unused)
{
    (void)unused;
    if (wait_of(thread)->is_polled &&
        jr_hotspot_state_of(thread->vm_thread) != JR_HOTSPOT_BLOCKED) {
        pthread_mutex_lock(mutex_of(thread));
        wake(thread);
        pthread_mutex_unlock(mutex_of(thread));
    }
    return false;
}

/* A park or sleep that began in the JVM's own native ends with no event. */
static void poll_waits(struct jr_recording *recording)
{
    (void)jr_threads_search(&recording->threads, wake_if_running, NULL);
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

struct search {
    struct jr_recording *recording;
    struct jr_map locks; /* by monitor */
    /* Of the thread at hand. */
    struct jr_event wait;
    const uint8_t *monitor;
    struct jr_monitor_owner owner;
};

/* The monitor stays in memory meanwhile: the thread would write its first event on winning it. */
static bool read_monitor(struct jr_java_thread *thread, void *context)
{
    struct search *search = context;
    pthread_mutex_lock(mutex_of(thread));
    if (!wait_of(thread)->writes_itself) {
        search->monitor = jr_monitor_awaited_by(search->recording, thread);
        search->owner = jr_monitor_read_owner(search->monitor);
    }
    pthread_mutex_unlock(mutex_of(thread));
    return search->monitor != NULL;
}

/* The JVM does not give such a monitor's object, so it is known by its address alone. */
static void name_monitor(struct search *search)
{
    struct jr_names *names = &search->recording->names;
    uint32_t lock = (uint32_t)jr_map_get(&search->locks, (uintptr_t)search->monitor);
    if (lock == 0)
        lock = jr_names_define(
            names, (struct jr_event){.kind = JR_EVENT_LOCK,
                                     .lock.class_name = jr_names_text(names, "unknown")});
    if (lock == 0 || !jr_map_set(&search->locks, (uintptr_t)search->monitor, lock))
        return;
    search->wait.block.lock = lock;
    (void)jr_monitor_identify(search->recording, search->owner, &search->wait.block.holder);
}

static bool write_wait(struct jr_java_thread *thread, void *context)
{
    const struct search *search = context;
    struct earlier_wait *wait = wait_of(thread);
    const uint32_t lock = search->monitor != NULL ? (uint32_t)search->wait.block.lock : 0;
    pthread_mutex_lock(mutex_of(thread));
    if (thread->vm_thread != NULL && !wait->writes_itself) {
        jr_emit_aside(thread, &search->wait);
        jr_stack_follow_wait(thread, &search->wait);
        wait->is_open = true;
        wait->is_polled = lock == 0;
        jr_holders_add(thread, (struct jr_watch){.lock = lock, .monitor = search->monitor});
    }
    pthread_mutex_unlock(mutex_of(thread));
    return true;
}

static void begin_present_wait(void *context, JNIEnv *jni, jthread thread)
{
    struct search *search = context;
    struct jr_threads *threads = &search->recording->threads;
    search->wait = present_wait(search->recording, jni, thread);
    search->monitor = NULL;
    if (search->wait.kind == 0)
        return;
    const uint64_t java_id = jr_vm_thread_id(jni, thread);
    if (search->wait.kind == JR_EVENT_BLOCK &&
        jr_threads_visit_one(threads, java_id, read_monitor, search))
        name_monitor(search);
    (void)jr_threads_visit_one(threads, java_id, write_wait, search);
}

static bool find_waits(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    if (!jr_hotspot_knows_threads())
        return jr_source_fail(recording, JR_SOURCE_earlier_waits, JR_THREADS_UNKNOWN);
    struct search search = {.recording = recording};
    const bool found = jr_visit_threads(jni, begin_present_wait, &search);
    jr_map_free(&search.locks);
    return found;
}

const struct jr_source jr_source_earlier_waits = {
    .name = "waits that began before the recording",
    .group = JR_GROUP_LOCKS,
    .follows = JR_SOURCE_SET(monitors) | JR_SOURCE_SET(monitor_owners) |
               JR_SOURCE_SET(synchronizers) | JR_SOURCE_SET(parks) | JR_SOURCE_SET(sleeps) |
               JR_SOURCE_SET(notifies),
    .state_size = sizeof(struct earlier_waits),
    .thread_state_size = sizeof(struct earlier_wait),
    .start = find_waits,
    .first_event = end_earlier_wait,
    .tick = poll_waits,
};
