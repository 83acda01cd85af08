/* The hooks that see a task handed to an executor, refused by it or taken back. */
#include "agent/probes/probe.h"
#include "agent/sources/tasks/hook.h"
#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"

static uint32_t take_stack(const struct jr_task_hook *hook, const struct jr_task_description *task)
{
    struct jr_tasks *tasks = jr_source_state(hook->thread->recording, JR_SOURCE_tasks);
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
    struct jr_task_hook hook;
    if (task == NULL || !jr_task_hook_begin(jni, &hook))
        return;
    struct jr_thread_tasks *own = hook.own;
    struct jr_executor *executor = pool != NULL ? jr_executor_of(&hook, pool) : NULL;
    if (executor != NULL && executor->is_internal)
        return;
    const struct jr_task_description description =
        jr_task_describe(hook.thread->recording, &hook.access, task);
    if (description.is_internal && executor != NULL)
        executor->is_internal = true;
    if (description.is_internal)
        return;
    if (executor == NULL)
        jr_task_seek_own_pool(&hook);
    own->executor = executor != NULL ? executor->id : JR_MAX(own->pool, (uint64_t)JR_SOME_POOL);
    const uint32_t executor_name = executor != NULL ? executor->name : own->pool_name;
    struct jr_pending_task pending = {0, own->executor, executor_name, description.name,
                                      description.state};
    own->key = jr_identity_hold(&hook.access, task, JR_NOTE_TASK, &pending, sizeof pending)
                   ? pending.id
                   : 0;
    if (own->key == 0) {
        jr_store_lose(&hook.thread->recording->store, 1);
        return;
    }
    own->name = description.name;
    own->frame = timing != REPEATED ? take_stack(&hook, &description) : 0;
    jr_task_put(&(struct jr_event){
        .kind = JR_EVENT_TASK_SUBMIT,
        .task_submit = {own->key, own->executor, executor_name, own->name, own->frame,
                        delay_of(&description, timing), timing == REPEATED}});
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

static void drop(JNIEnv *jni, jobject pool, jobject task, enum jr_task_fate reason)
{
    struct jr_task_hook hook;
    struct jr_pending_task pending;
    const struct jr_executor *executor =
        task != NULL && jr_task_hook_begin(jni, &hook) ? jr_executor_of(&hook, pool) : NULL;
    if (executor != NULL && !executor->is_internal &&
        jr_identity_release(&hook.access, task, &pending, sizeof pending))
        jr_task_put_drop(pending.id, executor->id, reason);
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
    struct jr_task_hook hook;
    if (jr_task_hook_begin(jni, &hook) && hook.own->key != 0)
        jr_task_put_drop(hook.own->key, hook.own->executor, JR_TASK_REJECTED);
}

JR_PROBE(void, submissionEnded)
{
    struct jr_task_hook hook;
    if (jr_task_hook_begin(jni, &hook))
        hook.own->key = 0;
}

/* A thread-per-task executor makes the thread, and then starts it. */
JR_PROBE(void, taskThreadWanted, jobject task)
{
    struct jr_task_hook hook;
    if (task == NULL || !jr_task_hook_begin(jni, &hook))
        return;
    const struct jr_task_description description =
        jr_task_describe(hook.thread->recording, &hook.access, task);
    hook.own->name = description.name;
    hook.own->frame = take_stack(&hook, &description);
}

JR_PROBE(void, taskThreadStarting, jthread child)
{
    struct jr_task_hook hook;
    if (child != NULL && jr_task_hook_begin(jni, &hook))
        jr_task_put(
            &(struct jr_event){.kind = JR_EVENT_TASK_SPAWN,
                               .task_spawn = {jr_vm_thread_id(jni, child),
                                              jr_executor_name(hook.thread->recording, jni, child),
                                              hook.own->name, hook.own->frame}});
}
