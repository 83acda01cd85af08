/* The source that keeps the hooks' state through a recording, and their budget for stacks. */
#include "agent/sources/tasks/hook.h"
#include "agent/sources/vm/gc.h"

#include <stdlib.h>

enum {
    /* A stack costs as much as ten hand-overs. So many may be taken at once, and at each tick. */
    STACKS_AT_ONCE = 2000,
    STACKS_A_TICK = 10,
    /* On a server, whose caches are cold, it costs ten times that again. */
    LIGHT_STACKS_DIVISOR = 10,
};

static void abandon(const void *note)
{
    const struct jr_pending_task *task = note;
    if (jr_thread_known(jr_recording_current()) != NULL)
        jr_task_put_drop(task->id, task->executor, JR_TASK_PENDING);
}

static int32_t allowed_stacks(const struct jr_recording *recording, int32_t usual)
{
    return recording->options.light ? usual / LIGHT_STACKS_DIVISOR : usual;
}

static bool open_table(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    _Atomic uint32_t *pause_edges = jr_gc_pause_edges(recording);
    if (pause_edges == NULL)
        return jr_source_fail(recording, JR_SOURCE_tasks, "this JVM does not report its pauses");
    jr_identities_open(&tasks->identities, pause_edges, abandon);
    tasks->stacks_left = allowed_stacks(recording, STACKS_AT_ONCE);
    return true;
}

static void afford_more_stacks(struct jr_recording *recording)
{
    struct jr_tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    if (tasks->stacks_left < allowed_stacks(recording, STACKS_AT_ONCE))
        tasks->stacks_left += allowed_stacks(recording, STACKS_A_TICK);
}

static void forget_tasks(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct jr_tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    jr_identities_finish(&tasks->identities, jni);
}

static void free_cache(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    struct jr_thread_tasks *own = jr_source_thread_state(thread, JR_SOURCE_tasks);
    free(own->cache);
}

static void close_table(void *state, JNIEnv *jni)
{
    jr_identities_close(&((struct jr_tasks *)state)->identities, jni);
}

const struct jr_source jr_source_tasks = {
    .name = "tasks",
    .group = JR_GROUP_TASKS,
    .extent = JR_EXTENT_WHOLE,
    .follows = JR_SOURCE_SET(pauses),
    .state_size = sizeof(struct jr_tasks),
    .thread_state_size = sizeof(struct jr_thread_tasks),
    .load = open_table,
    .tick = afford_more_stacks,
    .finish = forget_tasks,
    .close_thread = free_cache,
    .close = close_table,
};
