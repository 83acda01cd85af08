/* The source that puts the families' hooks in, and keeps their state and budget for stacks. */
#include "agent/sources/tasks/hand_overs.h"
#include "agent/sources/vm/gc.h"

enum {
    /* A stack costs as much as ten hand-overs. So many may be taken at once, and at each tick. */
    STACKS_AT_ONCE = 2000,
    STACKS_A_TICK = 10,
    /* On a server, whose caches are cold, it costs ten times that again. */
    LIGHT_STACKS_DIVISOR = 10,
};

#define FAMILY_ADDRESS(name) &jr_family_##name,
const struct jr_task_family *const jr_task_families[] = {JR_TASK_FAMILIES(FAMILY_ADDRESS) NULL};

#define HOOKS_ADDRESS(name) &jr_family_##name.hooks,
static const struct jr_hook_table *const hook_tables[] = {JR_TASK_FAMILIES(HOOKS_ADDRESS) NULL};

static int32_t allowed_stacks(const struct jr_recording *recording, int32_t usual)
{
    return recording->options.light ? usual / LIGHT_STACKS_DIVISOR : usual;
}

static bool open_tables(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    struct jr_tasks *tasks = jr_source_state(recording, JR_SOURCE_tasks);
    const _Atomic uint32_t *pause_edges = jr_gc_pause_edges(recording);
    if (pause_edges == NULL)
        return jr_source_fail(recording, JR_SOURCE_tasks, "this JVM does not report its pauses");
    tasks->stacks_left = allowed_stacks(recording, STACKS_AT_ONCE);
    return (jr_naming_start(recording, tasks, pause_edges) &&
            jr_hand_overs_start(recording, tasks, pause_edges)) ||
           jr_source_fail(recording, JR_SOURCE_tasks, "out of memory");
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
    jr_weak_table_clear(tasks->pending, jni);
}

static void close_thread(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    struct jr_thread_tasks *own = jr_source_thread_state(thread, JR_SOURCE_tasks);
    free(own->cache);
    if (own->worker_name != 0)
        jr_names_release(&thread->recording->names, JR_TABLE_NAME, own->worker_name);
}

static void close_tables(void *state, JNIEnv *jni)
{
    const struct jr_tasks *tasks = state;
    jr_weak_table_close(tasks->pending, jni);
    jr_weak_table_close(tasks->known, jni);
}

const struct jr_source jr_source_tasks = {
    .name = "tasks",
    .group = JR_GROUP_TASKS,
    .extent = JR_EXTENT_WHOLE,
    .follows = JR_SOURCE_SET(pauses),
    .state_size = sizeof(struct jr_tasks),
    .thread_state_size = sizeof(struct jr_thread_tasks),
    .start = open_tables,
    .tick = afford_more_stacks,
    .finish = forget_tasks,
    .close_thread = close_thread,
    .close = close_tables,
    .hook_tables = hook_tables,
};
