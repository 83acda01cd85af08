#include "agent/sources/vm/phases.h"

#include "agent/hotspot/structs.h"
#include "agent/sources/vm/log.h"
#include "agent/writer/clock.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_JDK_WITH_LOG = 21
};

/* A class that a thread has begun to initialise: first its superclasses, then by running it. */
struct step {
    uint32_t class_name;
    bool is_running;
    bool has_recursed;
};

/* A platform thread, as the log knows it. A virtual thread stays on its carrier meanwhile. */
struct initialiser {
    uint32_t id;
    uint64_t java_id;
    uint32_t awaited_lock;
    JR_ARRAY(struct step) steps; /* outermost first */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct phases {
    struct jr_recording *recording; /* for comparing, and for use under the mutex */
    struct jr_log log;
    struct jr_map threads; /* by OS thread id */
    /* By class name: the Java id of the last thread to require it, and its lock. */
    struct jr_map holders;
    struct jr_map locks;
} phases;

static struct initialiser *as_thread(uint64_t value)
{
    return (struct initialiser *)value;
}

static void free_thread(struct initialiser *thread)
{
    if (thread != NULL)
        free(thread->steps.items);
    free(thread);
}

static void add_thread(uint64_t os_thread, const struct jr_java_thread *known)
{
    if (phases.recording != known->recording || jr_map_get(&phases.threads, os_thread) != 0)
        return;
    struct initialiser *thread = malloc(sizeof *thread);
    if (thread != NULL && jr_map_set(&phases.threads, os_thread, (uintptr_t)thread))
        *thread = (struct initialiser){.id = known->track.id, .java_id = known->java_id};
    else
        free(thread);
}

static void write_phase(const struct initialiser *thread, uint64_t time, uint32_t class_name,
                        enum jr_class_phase phase)
{
    jr_emit_late(
        phases.recording, thread->id, time,
        &(struct jr_event){.kind = JR_EVENT_CLASS_PHASE, .class_phase = {class_name, phase}});
}

static struct step *find_step(const struct initialiser *thread, uint32_t class_name)
{
    for (size_t i = thread->steps.count; i-- > 0;)
        if (thread->steps.items[i].class_name == class_name)
            return &thread->steps.items[i];
    return NULL;
}

/* Drops a class's step, and any above it whose end was not heard of. */
static bool end_step(struct initialiser *thread, uint32_t class_name)
{
    const struct step *step = find_step(thread, class_name);
    if (step != NULL)
        thread->steps.count = (size_t)(step - thread->steps.items);
    return step != NULL;
}

/* The classes on top that have yet to run were waiting for the superclass that has just failed. */
static void fail_subclasses(struct initialiser *thread, uint64_t time)
{
    while (thread->steps.count > 0 && !thread->steps.items[thread->steps.count - 1].is_running)
        write_phase(thread, time, thread->steps.items[--thread->steps.count].class_name,
                    JR_PHASE_SUPER_FAILED);
}

static void begin_wait(struct initialiser *thread, uint64_t time, uint32_t class_name)
{
    uint32_t lock = (uint32_t)jr_map_get(&phases.locks, class_name);
    if (lock == 0)
        lock = jr_names_define(
            &phases.recording->names,
            (struct jr_event){.kind = JR_EVENT_LOCK, .lock = {0, class_name, JR_LOCK_CLASS_INIT}});
    if (lock == 0 || lock == thread->awaited_lock || !jr_map_set(&phases.locks, class_name, lock))
        return;
    thread->awaited_lock = lock;
    write_phase(thread, time, class_name, JR_PHASE_WAITING);
    jr_emit_late(phases.recording, thread->id, time,
                 &(struct jr_event){.kind = JR_EVENT_BLOCK,
                                    .block = {lock, jr_map_get(&phases.holders, class_name)}});
}

static void end_wait(struct initialiser *thread, uint64_t time)
{
    if (thread->awaited_lock != 0)
        jr_emit_late(
            phases.recording, thread->id, time,
            &(struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {thread->awaited_lock}});
    thread->awaited_lock = 0;
}

/* An initialiser asks for its own class at each use of a static member; once is enough. */
static void recurse(const struct initialiser *thread, uint64_t time, uint32_t class_name)
{
    struct step *step = find_step(thread, class_name);
    if (step == NULL || step->has_recursed)
        return;
    step->has_recursed = true;
    write_phase(thread, time, class_name, JR_PHASE_RECURSIVE);
}

static void take_phase(struct initialiser *thread, enum jr_log_kind kind, uint64_t time,
                       uint32_t class_name)
{
    struct step *step = NULL;
    switch (kind) {
    case JR_LOG_REQUIRED:
        write_phase(thread, time, class_name, JR_PHASE_REQUIRED);
        (void)jr_map_set(&phases.holders, class_name, thread->java_id);
        (void)JR_PUSH(thread->steps, (struct step){.class_name = class_name});
        break;
    case JR_LOG_INITIALISER:
        if ((step = find_step(thread, class_name)) != NULL)
            step->is_running = true;
        break;
    case JR_LOG_NO_INITIALISER:
        (void)end_step(thread, class_name);
        break;
    case JR_LOG_RECURSIVE:
        recurse(thread, time, class_name);
        break;
    case JR_LOG_WAITING:
        begin_wait(thread, time, class_name);
        break;
    case JR_LOG_ERRONEOUS:
        write_phase(thread, time, class_name, JR_PHASE_ERRONEOUS);
        fail_subclasses(thread, time);
        break;
    default:
        break;
    }
}

static void take_line(const struct jr_log_line *line)
{
    struct initialiser *thread = as_thread(jr_map_get(&phases.threads, line->os_thread));
    if (line->kind < JR_LOG_REQUIRED)
        return;
    if (thread == NULL) {
        phases.log.ignored++;
        return;
    }
    if (line->kind != JR_LOG_WAITING)
        end_wait(thread, line->monotonic);
    take_phase(thread, line->kind, line->monotonic,
               jr_names_class(&phases.recording->names, line->name));
}

/* Takes the mutex, and returns the calling thread as of the log's last line, or NULL. */
static struct initialiser *lock_and_read(void)
{
    pthread_mutex_lock(&mutex);
    if (phases.recording == NULL)
        return NULL;
    jr_log_read(&phases.log);
    return as_thread(jr_map_get(&phases.threads, (uint64_t)gettid()));
}

void jr_phases_catch_up(void)
{
    (void)lock_and_read();
    pthread_mutex_unlock(&mutex);
}

void jr_phases_end_initialiser(uint32_t class_name, enum jr_outcome outcome)
{
    struct initialiser *thread = lock_and_read();
    if (thread != NULL && end_step(thread, class_name) && outcome == JR_OUTCOME_ERROR)
        fail_subclasses(thread, jr_clock_ns(CLOCK_MONOTONIC));
    pthread_mutex_unlock(&mutex);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread current)
{
    (void)jvmti;
    (void)current;
    const struct jr_java_thread *thread = jr_thread_current(jni);
    pthread_mutex_lock(&mutex);
    if (thread != NULL)
        add_thread((uint64_t)gettid(), thread);
    pthread_mutex_unlock(&mutex);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread current)
{
    (void)jvmti;
    (void)jni;
    (void)current;
    if (lock_and_read() != NULL)
        free_thread(as_thread(jr_map_take(&phases.threads, (uint64_t)gettid())));
    pthread_mutex_unlock(&mutex);
}

/* HotSpot alone knows the OS ids of the threads that had started already. */
static bool add_earlier_threads(struct jr_recording *recording)
{
    const ptrdiff_t os_thread = jr_hotspot_thread_offset("_osthread");
    const ptrdiff_t os_id = jr_hotspot_offset("OSThread", "_thread_id");
    if (os_thread < 0 || os_id < 0)
        return false;
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&recording->threads.mutex);
    phases = (struct phases){.recording = recording};
    for (const struct jr_java_thread *at = recording->threads.platform; at != NULL; at = at->next) {
        uint32_t id;
        memcpy(&id, jr_hotspot_pointer(at->vm_thread, os_thread) + os_id, sizeof id);
        add_thread(id, at);
    }
    pthread_mutex_unlock(&recording->threads.mutex);
    pthread_mutex_unlock(&mutex);
    return true;
}

static void stop(struct jr_recording *recording)
{
    pthread_mutex_lock(&mutex);
    jr_log_read_last(&phases.log, recording);
    for (size_t i = 0; i < phases.threads.capacity; i++)
        free_thread(as_thread(phases.threads.slots[i].value));
    jr_map_free(&phases.threads);
    jr_map_free(&phases.holders);
    jr_map_free(&phases.locks);
    phases.recording = NULL;
    pthread_mutex_unlock(&mutex);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    if (jr_vm.version < FIRST_JDK_WITH_LOG || !add_earlier_threads(recording))
        return false;
    const struct jr_log log = jr_log_open(jni, "class+init=debug", take_line);
    if (log.handle == NULL) {
        stop(recording);
        return false;
    }
    pthread_mutex_lock(&mutex);
    phases.log = log;
    pthread_mutex_unlock(&mutex);
    return true;
}

static void tick(struct jr_recording *recording)
{
    (void)recording;
    jr_phases_catch_up();
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jvmti;
    jr_log_close(&phases.log, jni);
}

const struct jr_source jr_source_class_phases = {
    .name = "the phases of class initialisation",
    .group = JR_GROUP_CLASSES,
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_THREAD_START, on_thread_start),
                  JR_CALLBACK(JVMTI_EVENT_THREAD_END, on_thread_end)},
    .start = start,
    .tick = tick,
    .stop = stop,
    .finish = finish,
};
