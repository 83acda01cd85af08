/* What the hooks of executors share: their state, and what they know of each executor. */
#ifndef JR_AGENT_SOURCES_TASKS_HOOK_H
#define JR_AGENT_SOURCES_TASKS_HOOK_H

#include "agent/recording/thread.h"
#include "agent/sources/tasks/naming.h"

#include <stdlib.h>

enum {
    /* The id of a ForkJoinPool that a hand-over does not name. No note has it. */
    JR_SOME_POOL = 1,
};

struct jr_executor {
    uint64_t id;
    /* That of its class, until one of its threads has given it a better one. */
    _Atomic uint32_t name;
    atomic_bool is_named;
    /* It runs or wakes virtual threads. */
    atomic_bool is_internal;
};

/* A task that has been handed over, and has not started. */
struct jr_pending_task {
    uint64_t id;
    uint64_t executor;
    uint32_t executor_name, name;
    struct jr_task_state state;
};

_Static_assert(sizeof(struct jr_pending_task) <= JR_LARGEST_NOTE, "it is a note");

struct jr_tasks {
    _Atomic int32_t stacks_left;
    struct jr_identities identities;
};

struct jr_thread_tasks {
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

struct jr_task_hook {
    struct jr_java_thread *thread;
    struct jr_thread_tasks *own;
    struct jr_identity_access access;
};

/* False if nothing is to be recorded. */
static inline bool jr_task_hook_begin(JNIEnv *jni, struct jr_task_hook *hook)
{
    /* A stream that has not halted is the current recording's, which spares asking for that. */
    const struct jr_stream *stream = jr_self.stream;
    struct jr_java_thread *thread = stream != NULL && !jr_store_halted(stream->store)
                                        ? (struct jr_java_thread *)stream->track
                                        : jr_thread_current(jni);
    struct jr_tasks *tasks =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_tasks) : NULL;
    if (tasks == NULL || jr_store_halted(&thread->recording->store))
        return false;
    struct jr_thread_tasks *platform = jr_source_thread_state(jr_self.platform, JR_SOURCE_tasks);
    if (platform->cache == NULL)
        platform->cache = calloc(1, sizeof *platform->cache);
    *hook = (struct jr_task_hook){thread,
                                  jr_source_thread_state(thread, JR_SOURCE_tasks),
                                  {&tasks->identities, platform->cache, jni}};
    return platform->cache != NULL && hook->own != NULL;
}

static inline void jr_task_put(const struct jr_event *event)
{
    jr_stream_put(jr_self.stream, event);
}

static inline void jr_task_put_drop(uint64_t key, uint64_t executor, enum jr_task_fate reason)
{
    jr_task_put(
        &(struct jr_event){.kind = JR_EVENT_TASK_DROP, .task_drop = {key, executor, reason}});
}

/* These return NULL if memory ran out. A worker also gives the executor its name. */
struct jr_executor *jr_executor_of(const struct jr_task_hook *hook, jobject object);
struct jr_executor *jr_executor_of_worker(const struct jr_task_hook *hook, jobject object);
/* Notes the pool of a ForkJoinWorkerThread, once. */
void jr_task_seek_own_pool(const struct jr_task_hook *hook);
/* A field that the object's class or a superclass of that name declares; NULL if there is none. */
jobject jr_task_read_field(JNIEnv *jni, jobject object, const char *owner, const char *name);

#endif
