/* What the hooks of executors record. executors.c says where each hook goes. */
#include "agent/jvm/members.h"
#include "agent/probes/probe.h"
#include "agent/recording/intern.h"
#include "agent/sources/stacks/stacks.h"
#include "agent/sources/tasks/naming.h"
#include "agent/sources/vm/gc.h"

#include <stdlib.h>

enum {
    /* A stack costs as much as ten hand-overs. So many may be taken at once, and at each tick. */
    STACKS_AT_ONCE = 2000,
    STACKS_A_TICK = 10,
    /* On a server, whose caches are cold, it costs ten times that again. */
    LIGHT_STACKS_DIVISOR = 10,
    /* The bits of `recorded`. Every deeper run writes its end. */
    KNOWN_DEPTHS = 64,
    /* The id of a ForkJoinPool that a hand-over does not name. No note has it. */
    SOME_POOL = 1,
};

struct executor {
    uint64_t id;
    /* That of its class, until one of its threads has given it a better one. */
    _Atomic uint32_t name;
    atomic_bool is_named;
    /* It runs or wakes virtual threads. */
    atomic_bool is_internal;
};

/* A task that has been handed over, and has not started. */
struct pending {
    uint64_t id;
    uint64_t executor;
    uint32_t executor_name, name;
    struct jr_task_state state;
};

_Static_assert(sizeof(struct pending) <= JR_LARGEST_NOTE, "it is a note");

struct tasks {
    _Atomic int32_t stacks_left;
    struct jr_identities identities;
};

struct thread_tasks {
    struct jr_identity_cache *cache; /* a platform thread's, which those that it carries use too */
    bool is_worker;                  /* and has been seen with no task */
    bool has_task;                   /* from a ThreadPoolExecutor; it is at depth 0 */
    /* The runs that other hooks have begun, and a bit for each that is in the trace. */
    uint32_t depth;
    uint64_t recorded;
    /* A ForkJoinWorkerThread's pool. */
    bool has_sought_pool;
    bool is_carrier; /* that pool runs only virtual threads */
    uint32_t pool_name;
    uint64_t pool;
    /* Of the latest hand-over. */
    uint32_t name, frame;
    uint64_t key, executor;
};

struct hook {
    struct jr_java_thread *thread;
    struct thread_tasks *own;
    struct jr_identity_access access;
};

/* False if nothing is to be recorded. */
static inline bool begin_hook(JNIEnv *jni, struct hook *hook)
{
    /* A stream that has not halted is the current recording's, which spares asking for that. */
    const struct jr_stream *stream = jr_self.stream;
    struct jr_java_thread *thread = stream != NULL && !jr_store_halted(stream->store)
                                        ? (struct jr_java_thread *)stream->track
                                        : jr_thread_current(jni);
    struct tasks *tasks =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_tasks) : NULL;
    if (tasks == NULL || jr_store_halted(&thread->recording->store))
        return false;
    struct thread_tasks *platform = jr_source_thread_state(jr_self.platform, JR_SOURCE_tasks);
    if (platform->cache == NULL)
        platform->cache = calloc(1, sizeof *platform->cache);
    *hook = (struct hook){thread,
                          jr_source_thread_state(thread, JR_SOURCE_tasks),
                          {&tasks->identities, platform->cache, jni}};
    return platform->cache != NULL && hook->own != NULL;
}

static void put(const struct jr_event *event)
{
    jr_stream_put(jr_self.stream, event);
}

/* NULL if memory ran out. */
static struct executor *executor_of(const struct hook *hook, jobject object)
{
    struct executor *known = jr_identity_find(&hook->access, object, JR_NOTE_EXECUTOR);
    if (known != NULL)
        return known;
    struct executor fresh = {
        .name = jr_intern_class_of(hook->thread->recording, hook->access.jni, object)};
    (void)jr_identity_hold(&hook->access, object, JR_NOTE_EXECUTOR, &fresh, sizeof fresh);
    known = jr_identity_find(&hook->access, object, JR_NOTE_EXECUTOR);
    jr_identity_keep_name(known, &hook->thread->recording->names, fresh.name);
    return known;
}

static struct executor *executor_of_worker(const struct hook *hook, jobject object)
{
    struct executor *executor = executor_of(hook, object);
    if (executor != NULL && !executor->is_named) {
        JNIEnv *jni = hook->access.jni;
        executor->name = jr_executor_name(hook->thread->recording, jni, jr_vm_current_thread(jni));
        jr_identity_keep_name(executor, &hook->thread->recording->names, executor->name);
        executor->is_named = true;
    }
    return executor;
}

/* A field that the object's class or a superclass of that name declares; NULL if there is none. */
static jobject read_field(JNIEnv *jni, jobject object, const char *owner, const char *name)
{
    jfieldID field = NULL;
    for (jclass class = (*jni)->GetObjectClass(jni, object); class != NULL;
         class = jr_vm_move_to_superclass(jni, class)) {
        char *class_name = jr_vm_class_name(class);
        if (class_name != NULL && strstr(class_name, owner) != NULL)
            field = jr_declared_field(class, name);
        jr_vm_free(class_name);
    }
    return field != NULL ? (*jni)->GetObjectField(jni, object, field) : NULL;
}

static void seek_own_pool(const struct hook *hook)
{
    if (hook->own->has_sought_pool || hook->thread->kind != JR_THREAD_PLATFORM)
        return;
    hook->own->has_sought_pool = true;
    JNIEnv *jni = hook->access.jni;
    jthread thread = jr_vm_current_platform_thread(jni);
    jobject pool = thread != NULL ? read_field(jni, thread,
                                               "java/util/concurrent/ForkJoinWorkerThread", "pool")
                                  : NULL;
    const struct executor *executor = pool != NULL ? executor_of_worker(hook, pool) : NULL;
    if (executor != NULL) {
        hook->own->pool = executor->id;
        hook->own->pool_name = executor->name;
        hook->own->is_carrier = executor->is_internal;
    }
}

static uint32_t take_stack(const struct hook *hook, const struct jr_task_description *task)
{
    struct tasks *tasks = jr_source_state(hook->thread->recording, JR_SOURCE_tasks);
    const bool can_afford = tasks->stacks_left > 0 && tasks->stacks_left-- > 0;
    return can_afford || task->is_first ? jr_stack_take(hook->access.jni, hook->thread) : 0;
}

enum timing {
    AT_ONCE,
    SCHEDULED,
    REPEATED,
};

static uint64_t delay_of(const struct jr_task_description *task, enum timing timing)
{
    if (timing == AT_ONCE)
        return 0;
    /* A decorated task may hide its time. Then none of its wait counts as queueing. */
    if (task->due == 0)
        return JR_MAX_TIME;
    const int64_t delay = (int64_t)(task->due - jr_clock_ns(CLOCK_MONOTONIC));
    return (uint64_t)JR_MAX(delay, 0);
}

/* A ForkJoinPool may be null: it is then the thread's own. */
static void submit(JNIEnv *jni, jobject pool, jobject task, enum timing timing)
{
    struct hook hook;
    if (task == NULL || !begin_hook(jni, &hook))
        return;
    struct thread_tasks *own = hook.own;
    struct executor *executor = pool != NULL ? executor_of(&hook, pool) : NULL;
    if (executor != NULL && executor->is_internal)
        return;
    const struct jr_task_description description =
        jr_task_describe(hook.thread->recording, &hook.access, task);
    if (description.is_internal && executor != NULL)
        executor->is_internal = true;
    if (description.is_internal)
        return;
    if (executor == NULL)
        seek_own_pool(&hook);
    own->executor = executor != NULL ? executor->id : JR_MAX(own->pool, (uint64_t)SOME_POOL);
    const uint32_t executor_name = executor != NULL ? executor->name : own->pool_name;
    struct pending pending = {0, own->executor, executor_name, description.name, description.state};
    own->key = jr_identity_hold(&hook.access, task, JR_NOTE_TASK, &pending, sizeof pending)
                   ? pending.id
                   : 0;
    if (own->key == 0) {
        jr_store_lose(&hook.thread->recording->store, 1);
        return;
    }
    own->name = description.name;
    own->frame = timing != REPEATED ? take_stack(&hook, &description) : 0;
    put(&(struct jr_event){.kind = JR_EVENT_TASK_SUBMIT,
                           .task_submit = {own->key, own->executor, executor_name, own->name,
                                           own->frame, delay_of(&description, timing),
                                           timing == REPEATED}});
}

JR_PROBE(void, taskSubmitted, jobject executor, jobject task)
{
    submit(jni, executor, task, AT_ONCE);
}

JR_PROBE(void, taskScheduled, jobject executor, jobject task)
{
    submit(jni, executor, task, SCHEDULED);
}

JR_PROBE(void, taskRepeated, jobject executor, jobject task)
{
    submit(jni, executor, task, REPEATED);
}

JR_PROBE(void, taskForked, jobject task)
{
    submit(jni, NULL, task, AT_ONCE);
}

static void put_drop(uint64_t key, uint64_t executor, enum jr_task_fate reason)
{
    put(&(struct jr_event){.kind = JR_EVENT_TASK_DROP, .task_drop = {key, executor, reason}});
}

static void drop(JNIEnv *jni, jobject pool, jobject task, enum jr_task_fate reason)
{
    struct hook hook;
    struct pending pending;
    const struct executor *executor =
        task != NULL && begin_hook(jni, &hook) ? executor_of(&hook, pool) : NULL;
    if (executor != NULL && !executor->is_internal &&
        jr_identity_release(&hook.access, task, &pending, sizeof pending))
        put_drop(pending.id, executor->id, reason);
}

JR_PROBE(void, taskRejected, jobject executor, jobject task)
{
    drop(jni, executor, task, JR_TASK_REJECTED);
}

JR_PROBE(void, taskRemoved, jobject executor, jobject task)
{
    drop(jni, executor, task, JR_TASK_CANCELLED);
}

/* Its note stays until the task is collected. */
JR_PROBE(void, submissionFailed)
{
    struct hook hook;
    if (begin_hook(jni, &hook) && hook.own->key != 0)
        put_drop(hook.own->key, hook.own->executor, JR_TASK_REJECTED);
}

JR_PROBE(void, submissionEnded)
{
    struct hook hook;
    if (begin_hook(jni, &hook))
        hook.own->key = 0;
}

static void abandon(const void *note)
{
    const struct pending *task = note;
    if (jr_thread_known(jr_recording_current()) != NULL)
        put_drop(task->id, task->executor, JR_TASK_PENDING);
}

/* False, and it counts as cancelled, if it is a future that has its outcome already. */
static bool start(const struct hook *hook, jobject task, const struct pending *pending,
                  uint32_t depth, bool by_worker)
{
    if (jr_task_is_done(hook->access.jni, task, pending->state)) {
        put_drop(pending->id, pending->executor, JR_TASK_CANCELLED);
        return false;
    }
    put(&(struct jr_event){.kind = JR_EVENT_TASK_START,
                           .task_start = {pending->id, pending->executor, pending->executor_name,
                                          pending->name, depth, by_worker}});
    return true;
}

static void put_end(uint32_t depth)
{
    put(&(struct jr_event){.kind = JR_EVENT_TASK_END, .task_end = {depth}});
}

static void start_in_pool(const struct hook *hook, jobject pool, jobject task)
{
    const struct executor *executor = task != NULL ? executor_of_worker(hook, pool) : NULL;
    if (executor == NULL || executor->is_internal)
        return;
    struct pending pending;
    if (!jr_identity_release(&hook->access, task, &pending, sizeof pending)) {
        const struct jr_task_description description =
            jr_task_describe(hook->thread->recording, &hook->access, task);
        if (description.is_internal)
            return;
        pending = (struct pending){.name = description.name, .state = description.state};
    }
    pending.executor = executor->id;
    pending.executor_name = executor->name;
    (void)start(hook, task, &pending, 0, true);
    hook->own->has_task = hook->own->is_worker = true;
}

static void become_idle(const struct hook *hook)
{
    struct thread_tasks *own = hook->own;
    if (own->has_task || own->depth > 0)
        put_end(0);
    if (!own->is_worker)
        put(&(struct jr_event){.kind = JR_EVENT_WORKER});
    own->is_worker = true;
    own->has_task = false;
    own->depth = 0;
}

JR_PROBE(void, workerIdle)
{
    struct hook hook;
    if (begin_hook(jni, &hook))
        become_idle(&hook);
}

JR_PROBE(void, workerStarted, jobject executor, jobject worker)
{
    struct hook hook;
    if (worker == NULL || !begin_hook(jni, &hook))
        return;
    become_idle(&hook);
    start_in_pool(&hook, executor,
                  read_field(jni, worker, "ThreadPoolExecutor$Worker", "firstTask"));
}

JR_PROBE(void, taskTaken, jobject executor, jobject task)
{
    struct hook hook;
    if (begin_hook(jni, &hook) && !hook.own->has_task)
        start_in_pool(&hook, executor, task);
}

static void push_run(struct thread_tasks *own, bool is_recorded)
{
    if (++own->depth < KNOWN_DEPTHS)
        own->recorded = (own->recorded & ~(UINT64_C(1) << own->depth)) | (uint64_t)is_recorded
                                                                             << own->depth;
}

/* One that was invoked, not forked, was never handed over. */
JR_PROBE(void, forkedTaskStarted, jobject task)
{
    struct hook hook;
    if (!begin_hook(jni, &hook))
        return;
    struct thread_tasks *own = hook.own;
    seek_own_pool(&hook);
    if (own->is_carrier) {
        push_run(own, false);
        return;
    }
    struct pending pending;
    if (!jr_identity_release(&hook.access, task, &pending, sizeof pending)) {
        /* A worker that is given one from before the recording is not idle either. */
        const bool is_outermost = own->is_worker && own->depth == 0 && !own->has_task;
        const struct jr_task_description description =
            is_outermost ? jr_task_describe(hook.thread->recording, &hook.access, task)
                         : (struct jr_task_description){.is_internal = true};
        if (description.is_internal) {
            push_run(own, false);
            return;
        }
        pending = (struct pending){0, own->pool, 0, description.name, description.state};
    }
    const bool is_own_pool =
        own->pool != 0 && (own->pool == pending.executor || pending.executor == SOME_POOL);
    if (is_own_pool)
        pending.executor_name = own->pool_name;
    push_run(own, start(&hook, task, &pending, own->depth + 1, is_own_pool && own->is_worker));
}

JR_PROBE(void, nestedTaskEnded)
{
    struct hook hook;
    if (!begin_hook(jni, &hook) || hook.own->depth == 0)
        return;
    const uint32_t depth = hook.own->depth--;
    if (depth >= KNOWN_DEPTHS || (hook.own->recorded >> depth & 1) != 0)
        put_end(depth);
}

/* The state is in the high bits of `ctl`, which is negative only while the pool is running. */
static bool is_running(JNIEnv *jni, jobject executor)
{
    jobject control = read_field(jni, executor, "java/util/concurrent/ThreadPoolExecutor", "ctl");
    jfieldID value =
        control != NULL ? jr_declared_field((*jni)->GetObjectClass(jni, control), "value") : NULL;
    return value != NULL && (*jni)->GetIntField(jni, control, value) < 0;
}

/* It has just been rejected. The caller hands it to itself. */
JR_PROBE(void, callerRuns, jobject pool)
{
    struct hook hook;
    if (pool == NULL || !begin_hook(jni, &hook))
        return;
    struct thread_tasks *own = hook.own;
    const struct executor *executor = executor_of(&hook, pool);
    const bool runs = executor != NULL && executor->id == own->executor && own->name != 0 &&
                      is_running(jni, pool);
    if (runs) {
        const uint64_t key = ~hook.thread->java_id;
        put(&(struct jr_event){
            .kind = JR_EVENT_TASK_SUBMIT,
            .task_submit = {key, executor->id, executor->name, own->name, own->frame}});
        put(&(struct jr_event){
            .kind = JR_EVENT_TASK_START,
            .task_start = {key, executor->id, executor->name, own->name, own->depth + 1}});
    }
    push_run(own, runs);
}

/* A thread-per-task executor makes the thread, and then starts it. */
JR_PROBE(void, taskThreadWanted, jobject task)
{
    struct hook hook;
    if (task == NULL || !begin_hook(jni, &hook))
        return;
    const struct jr_task_description description =
        jr_task_describe(hook.thread->recording, &hook.access, task);
    hook.own->name = description.name;
    hook.own->frame = take_stack(&hook, &description);
}

JR_PROBE(void, taskThreadStarting, jthread child)
{
    struct hook hook;
    if (child != NULL && begin_hook(jni, &hook))
        put(&(struct jr_event){.kind = JR_EVENT_TASK_SPAWN,
                               .task_spawn = {jr_vm_thread_id(jni, child),
                                              jr_executor_name(hook.thread->recording, jni, child),
                                              hook.own->name, hook.own->frame}});
}

static int32_t allowed_stacks(const struct jr_recording *recording, int32_t usual)
{
    return recording->options.light ? usual / LIGHT_STACKS_DIVISOR : usual;
}

static bool open_table(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    _Atomic uint32_t *pause_edges = jr_gc_pause_edges(recording);
    if (pause_edges == NULL)
        return jr_source_fail(recording, JR_SOURCE_tasks, "this JVM does not report its pauses");
    jr_identities_open(&tasks->identities, pause_edges, abandon);
    tasks->stacks_left = allowed_stacks(recording, STACKS_AT_ONCE);
    return true;
}

static void afford_more_stacks(struct jr_recording *recording)
{
    struct tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    if (tasks->stacks_left < allowed_stacks(recording, STACKS_AT_ONCE))
        tasks->stacks_left += allowed_stacks(recording, STACKS_A_TICK);
}

static void forget_tasks(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    jr_identities_finish(&tasks->identities, jni);
}

static void free_cache(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    struct thread_tasks *own = jr_source_thread_state(thread, JR_SOURCE_tasks);
    free(own->cache);
}

static void close_table(void *state, JNIEnv *jni)
{
    jr_identities_close(&((struct tasks *)state)->identities, jni);
}

const struct jr_source jr_source_tasks = {
    .name = "tasks",
    .group = JR_GROUP_TASKS,
    .state_size = sizeof(struct tasks),
    .thread_state_size = sizeof(struct thread_tasks),
    .load = open_table,
    .tick = afford_more_stacks,
    .finish = forget_tasks,
    .close_thread = free_cache,
    .close = close_table,
};
