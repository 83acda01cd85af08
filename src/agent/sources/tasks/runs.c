/* The hooks that see a task start and end, and a worker become idle. */
#include "agent/jvm/members.h"
#include "agent/probes/probe.h"
#include "agent/sources/tasks/hook.h"

enum {
    /* The bits of `recorded`. Every deeper run writes its end. */
    KNOWN_DEPTHS = 64,
};

/* False, and it counts as cancelled, if it is a future that has its outcome already. */
static bool start(const struct jr_task_hook *hook, jobject task,
                  const struct jr_pending_task *pending, uint32_t depth, bool by_worker)
{
    if (jr_task_is_done(hook->access.jni, task, pending->state)) {
        jr_task_put_drop(pending->id, pending->executor, JR_TASK_CANCELLED);
        return false;
    }
    jr_task_put(
        &(struct jr_event){.kind = JR_EVENT_TASK_START,
                           .task_start = {pending->id, pending->executor, pending->executor_name,
                                          pending->name, depth, by_worker}});
    return true;
}

static void put_end(uint32_t depth)
{
    jr_task_put(&(struct jr_event){.kind = JR_EVENT_TASK_END, .task_end = {depth}});
}

static void start_in_pool(const struct jr_task_hook *hook, jobject pool, jobject task)
{
    const struct jr_executor *executor = task != NULL ? jr_executor_of_worker(hook, pool) : NULL;
    if (executor == NULL || executor->is_internal)
        return;
    struct jr_pending_task pending;
    if (!jr_identity_release(&hook->access, task, &pending, sizeof pending)) {
        const struct jr_task_description description =
            jr_task_describe(hook->thread->recording, &hook->access, task);
        if (description.is_internal)
            return;
        pending = (struct jr_pending_task){.name = description.name, .state = description.state};
    }
    pending.executor = executor->id;
    pending.executor_name = executor->name;
    (void)start(hook, task, &pending, 0, true);
    hook->own->has_task = hook->own->is_worker = true;
}

static void become_idle(const struct jr_task_hook *hook)
{
    struct jr_thread_tasks *own = hook->own;
    if (own->has_task || own->depth > 0)
        put_end(0);
    if (!own->is_worker)
        jr_task_put(&(struct jr_event){.kind = JR_EVENT_WORKER});
    own->is_worker = true;
    own->has_task = false;
    own->depth = 0;
}

JR_PROBE(void, workerIdle)
{
    struct jr_task_hook hook;
    if (jr_task_hook_begin(jni, &hook))
        become_idle(&hook);
}

JR_PROBE(void, workerStarted, jobject executor, jobject worker)
{
    struct jr_task_hook hook;
    if (worker == NULL || !jr_task_hook_begin(jni, &hook))
        return;
    become_idle(&hook);
    start_in_pool(&hook, executor,
                  jr_task_read_field(jni, worker, "ThreadPoolExecutor$Worker", "firstTask"));
}

JR_PROBE(void, taskTaken, jobject executor, jobject task)
{
    struct jr_task_hook hook;
    if (jr_task_hook_begin(jni, &hook) && !hook.own->has_task)
        start_in_pool(&hook, executor, task);
}

static void push_run(struct jr_thread_tasks *own, bool is_recorded)
{
    if (++own->depth < KNOWN_DEPTHS)
        own->recorded = (own->recorded & ~(UINT64_C(1) << own->depth)) | (uint64_t)is_recorded
                                                                             << own->depth;
}

/* One that was invoked, not forked, was never handed over. */
JR_PROBE(void, forkedTaskStarted, jobject task)
{
    struct jr_task_hook hook;
    if (!jr_task_hook_begin(jni, &hook))
        return;
    struct jr_thread_tasks *own = hook.own;
    jr_task_seek_own_pool(&hook);
    if (own->is_carrier) {
        push_run(own, false);
        return;
    }
    struct jr_pending_task pending;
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
        pending = (struct jr_pending_task){0, own->pool, 0, description.name, description.state};
    }
    const bool is_own_pool =
        own->pool != 0 && (own->pool == pending.executor || pending.executor == JR_SOME_POOL);
    if (is_own_pool)
        pending.executor_name = own->pool_name;
    push_run(own, start(&hook, task, &pending, own->depth + 1, is_own_pool && own->is_worker));
}

JR_PROBE(void, nestedTaskEnded)
{
    struct jr_task_hook hook;
    if (!jr_task_hook_begin(jni, &hook) || hook.own->depth == 0)
        return;
    const uint32_t depth = hook.own->depth--;
    if (depth >= KNOWN_DEPTHS || (hook.own->recorded >> depth & 1) != 0)
        put_end(depth);
}

/* The state is in the high bits of `ctl`, which is negative only while the pool is running. */
static bool is_running(JNIEnv *jni, jobject executor)
{
    jobject control =
        jr_task_read_field(jni, executor, "java/util/concurrent/ThreadPoolExecutor", "ctl");
    jfieldID value =
        control != NULL ? jr_declared_field((*jni)->GetObjectClass(jni, control), "value") : NULL;
    return value != NULL && (*jni)->GetIntField(jni, control, value) < 0;
}

/* It has just been rejected. The caller hands it to itself. */
JR_PROBE(void, callerRuns, jobject pool)
{
    struct jr_task_hook hook;
    if (pool == NULL || !jr_task_hook_begin(jni, &hook))
        return;
    struct jr_thread_tasks *own = hook.own;
    const struct jr_executor *executor = jr_executor_of(&hook, pool);
    const bool runs = executor != NULL && executor->id == own->executor && own->name != 0 &&
                      is_running(jni, pool);
    if (runs) {
        const uint64_t key = ~hook.thread->java_id;
        jr_task_put(&(struct jr_event){
            .kind = JR_EVENT_TASK_SUBMIT,
            .task_submit = {key, executor->id, executor->name, own->name, own->frame}});
        jr_task_put(&(struct jr_event){
            .kind = JR_EVENT_TASK_START,
            .task_start = {key, executor->id, executor->name, own->name, own->depth + 1}});
    }
    push_run(own, runs);
}
