#include "agent/sources/vm/phases.h"

#include "agent/hotspot/threads.h"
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

/* What the log does not tell. A thread queues it, and the agent's thread reads it with the log. */
struct message {
    enum {
        THREAD_STARTED,
        THREAD_ENDED,
        INITIALISER_ENDED
    } kind;
    /* How long the log was, which puts the message between that thread's lines. */
    off_t log_length;
    uint64_t os_thread;
    uint32_t id;
    uint64_t java_id;
    uint32_t class_name;
    uint64_t failed_at; /* zero unless the initialiser threw */
};

typedef JR_ARRAY(struct message) message_queue;

struct phases {
    struct jr_recording *recording;
    atomic_bool has_log;
    pthread_mutex_t queue_mutex;
    message_queue queue;

    /* The rest changes only in a tick, or at the end. */
    struct jr_log log;
    struct jr_map threads; /* by OS thread id */
    /* By class name: the Java id of the last thread to require it, and its lock. */
    struct jr_map holders;
    struct jr_map locks;
};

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

static void write_phase(const struct phases *phases, const struct initialiser *thread,
                        uint64_t time, uint32_t class_name, enum jr_class_phase phase)
{
    jr_emit_late(
        phases->recording, thread->id, time,
        &(struct jr_event){.kind = JR_EVENT_CLASS_PHASE, .class_phase = {class_name, phase}});
}

static struct step *find_step(const struct initialiser *thread, uint32_t class_name)
{
    for (size_t i = thread->steps.count; i-- > 0;)
        if (thread->steps.items[i].class_name == class_name)
            return &thread->steps.items[i];
    return NULL;
}

/* Drops a class's step, and any above it whose end was never reported. */
static bool end_step(struct initialiser *thread, uint32_t class_name)
{
    const struct step *step = find_step(thread, class_name);
    if (step != NULL)
        thread->steps.count = (size_t)(step - thread->steps.items);
    return step != NULL;
}

/* The classes on top that have yet to run were waiting for the superclass that has just failed. */
static void fail_subclasses(const struct phases *phases, struct initialiser *thread, uint64_t time)
{
    while (thread->steps.count > 0 && !thread->steps.items[thread->steps.count - 1].is_running)
        write_phase(phases, thread, time, thread->steps.items[--thread->steps.count].class_name,
                    JR_PHASE_SUPER_FAILED);
}

static void begin_wait(struct phases *phases, struct initialiser *thread, uint64_t time,
                       uint32_t class_name)
{
    uint32_t lock = (uint32_t)jr_map_get(&phases->locks, class_name);
    if (!jr_names_renew(&phases->recording->names, JR_TABLE_LOCK, lock))
        lock = jr_names_define(
            &phases->recording->names,
            (struct jr_event){.kind = JR_EVENT_LOCK, .lock = {0, class_name, JR_LOCK_CLASS_INIT}});
    if (lock == 0 || lock == thread->awaited_lock || !jr_map_set(&phases->locks, class_name, lock))
        return;
    thread->awaited_lock = lock;
    write_phase(phases, thread, time, class_name, JR_PHASE_WAITING);
    jr_emit_late(phases->recording, thread->id, time,
                 &(struct jr_event){.kind = JR_EVENT_BLOCK,
                                    .block = {lock, jr_map_get(&phases->holders, class_name)}});
}

static void end_wait(const struct phases *phases, struct initialiser *thread, uint64_t time)
{
    if (thread->awaited_lock != 0)
        jr_emit_late(
            phases->recording, thread->id, time,
            &(struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {thread->awaited_lock}});
    thread->awaited_lock = 0;
}

/* An initialiser asks for its own class at each use of a static member; once is enough. */
static void recurse(const struct phases *phases, const struct initialiser *thread, uint64_t time,
                    uint32_t class_name)
{
    struct step *step = find_step(thread, class_name);
    if (step == NULL || step->has_recursed)
        return;
    step->has_recursed = true;
    write_phase(phases, thread, time, class_name, JR_PHASE_RECURSIVE);
}

static void take_phase(struct phases *phases, struct initialiser *thread, enum jr_log_kind kind,
                       uint64_t time, uint32_t class_name)
{
    struct step *step = NULL;
    switch (kind) {
    case JR_LOG_REQUIRED:
        write_phase(phases, thread, time, class_name, JR_PHASE_REQUIRED);
        (void)jr_map_set(&phases->holders, class_name, thread->java_id);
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
        recurse(phases, thread, time, class_name);
        break;
    case JR_LOG_WAITING:
        begin_wait(phases, thread, time, class_name);
        break;
    case JR_LOG_ERRONEOUS:
        write_phase(phases, thread, time, class_name, JR_PHASE_ERRONEOUS);
        fail_subclasses(phases, thread, time);
        break;
    default:
        break;
    }
}

static void take_line(struct jr_recording *recording, const struct jr_log_line *line)
{
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    struct initialiser *thread = as_thread(jr_map_get(&phases->threads, line->os_thread));
    if (line->kind < JR_LOG_REQUIRED)
        return;
    if (thread == NULL) {
        phases->log.ignored++;
        return;
    }
    if (line->kind != JR_LOG_WAITING)
        end_wait(phases, thread, line->monotonic);
    take_phase(phases, thread, line->kind, line->monotonic,
               jr_names_class(&phases->recording->names, line->name));
}

static void add_thread(struct phases *phases, const struct message *start)
{
    const struct initialiser *known = as_thread(jr_map_get(&phases->threads, start->os_thread));
    if (known != NULL && known->id == start->id)
        return;
    free_thread(as_thread(jr_map_take(&phases->threads, start->os_thread)));
    struct initialiser *thread = malloc(sizeof *thread);
    if (thread != NULL && jr_map_set(&phases->threads, start->os_thread, (uintptr_t)thread))
        *thread = (struct initialiser){.id = start->id, .java_id = start->java_id};
    else
        free(thread);
}

static void take_message(struct phases *phases, const struct message *message)
{
    struct initialiser *thread = as_thread(jr_map_get(&phases->threads, message->os_thread));
    if (message->kind == THREAD_STARTED)
        add_thread(phases, message);
    else if (message->kind == THREAD_ENDED)
        free_thread(as_thread(jr_map_take(&phases->threads, message->os_thread)));
    else if (thread != NULL && end_step(thread, message->class_name) && message->failed_at != 0)
        fail_subclasses(phases, thread, message->failed_at);
}

/* The length is taken first, so that every message from before one of those lines is queued. */
static void read_log(struct jr_recording *recording)
{
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    if (phases == NULL || !phases->has_log)
        return;
    const off_t length = jr_log_length(&phases->log);
    pthread_mutex_lock(&phases->queue_mutex);
    const message_queue queue = phases->queue;
    phases->queue = (message_queue){0};
    pthread_mutex_unlock(&phases->queue_mutex);
    for (size_t i = 0; i < queue.count; i++) {
        jr_log_read(&phases->log, queue.items[i].log_length);
        take_message(phases, &queue.items[i]);
    }
    free(queue.items);
    jr_log_read(&phases->log, length);
}

static void enqueue(struct phases *phases, struct message message)
{
    pthread_mutex_lock(&phases->queue_mutex);
    const bool queued = JR_PUSH(phases->queue, message);
    pthread_mutex_unlock(&phases->queue_mutex);
    if (!queued)
        jr_store_lose(&phases->recording->store, 1);
}

/* For a message about the calling OS thread. */
static void send_message(struct jr_recording *recording, struct message message)
{
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    if (phases == NULL)
        return;
    message.os_thread = (uint64_t)gettid();
    message.log_length = phases->has_log ? jr_log_length(&phases->log) : 0;
    enqueue(phases, message);
}

void jr_phases_end_initialiser(struct jr_recording *recording, uint32_t class_name,
                               enum jr_outcome outcome)
{
    const uint64_t failed_at = outcome == JR_OUTCOME_ERROR ? jr_clock_ns(CLOCK_MONOTONIC) : 0;
    send_message(recording, (struct message){.kind = INITIALISER_ENDED,
                                             .class_name = class_name,
                                             .failed_at = failed_at});
}

static struct message start_of(const struct jr_java_thread *thread)
{
    return (struct message){
        .kind = THREAD_STARTED, .id = thread->track.id, .java_id = thread->java_id};
}

static void send_start(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    send_message(thread->recording, start_of(thread));
}

static void send_end(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    if (thread->kind == JR_THREAD_PLATFORM)
        send_message(thread->recording, (struct message){.kind = THREAD_ENDED});
}

static bool add_earlier_thread(struct jr_java_thread *thread, void *phases)
{
    struct message message = start_of(thread);
    message.os_thread = thread->os_id;
    enqueue(phases, message);
    return false;
}

static bool load(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    phases->recording = recording;
    if (jr_vm.version < FIRST_JDK_WITH_LOG)
        return jr_source_fail(recording, JR_SOURCE_class_phases, "they need JDK 21 or later");
    return jr_hotspot_knows_threads() ||
           jr_source_fail(recording, JR_SOURCE_class_phases, JR_THREADS_UNKNOWN);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    (void)jr_threads_search(&recording->threads, add_earlier_thread, phases);
    const char *cause =
        jr_log_open(&phases->log, recording, jni, "class+init=debug", jr_log_line_parse, take_line);
    phases->has_log = cause == NULL;
    return cause == NULL || jr_source_fail(recording, JR_SOURCE_class_phases, cause);
}

static void stop(struct jr_recording *recording)
{
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    if (phases == NULL || !phases->has_log)
        return;
    read_log(recording);
    jr_log_write_count(&phases->log);
    for (size_t i = 0; i < phases->threads.capacity; i++)
        free_thread(as_thread(phases->threads.slots[i].value));
    jr_map_free(&phases->threads);
    jr_map_free(&phases->holders);
    jr_map_free(&phases->locks);
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct phases *phases = jr_source_state(recording, JR_SOURCE_class_phases);
    jr_log_close(&phases->log, jni);
}

static void free_queue(void *state, JNIEnv *jni)
{
    (void)jni;
    free(((struct phases *)state)->queue.items);
}

const struct jr_source jr_source_class_phases = {
    .name = "the phases of class initialisation",
    .group = JR_GROUP_CLASSES,
    .extent = JR_EXTENT_DETAIL,
    .follows = JR_SOURCE_SET(classes) | JR_SOURCE_SET(class_waits),
    .state_size = sizeof(struct phases),
    .load = load,
    .start = start,
    .first_event = send_start,
    .thread_end = send_end,
    .tick = read_log,
    .ticks_when_full = true,
    .stop = stop,
    .finish = finish,
    .close = free_queue,
};
