/* The state that the hooks of executors share, in a recording and in each thread. */
#ifndef JR_AGENT_SOURCES_TASKS_CONTEXT_H
#define JR_AGENT_SOURCES_TASKS_CONTEXT_H

#include "agent/jvm/weak_table.h"
#include "agent/recording/thread.h"

#include <stdlib.h>

struct jr_tasks {
    _Atomic int32_t stacks_left;
    /* Hand-overs and callbacks that wait, by their objects; NULL until the JVM is live. */
    struct jr_weak_table *pending;
    /* Executors, and the classes of tasks. */
    struct jr_weak_table *known;
};

enum {
    /* A deeper level has no bit, and counts as having a run. */
    JR_DEEPEST_KNOWN_LEVEL = 62
};

/*
 * Runs nest. Level 0 is for the task that a worker has taken from its queue, and each hooked method
 * that may run a task opens one more. JRastroProbe knows this layout.
 */
struct jr_run_levels {
    uint64_t depth;
    uint64_t with_run; /* a bit for each level */
};

/* One OS thread's latest finds among the executors and the classes of tasks. */
struct jr_task_cache {
    struct jr_weak_cache by_address;
    struct {
        uint64_t key;
        struct jr_task_class *class;
    } by_key[8];
    size_t oldest;
};

struct jr_thread_tasks {
    struct jr_task_cache *cache; /* a platform thread's, which those that it carries use too */
    /* It points to `own_levels`, unless the thread has a slot in sums.c. */
    struct jr_run_levels *levels;
    struct jr_run_levels own_levels;
    bool is_worker;
    uint32_t worker_name;
    /* A ForkJoinWorkerThread's pool, and the class of the summed tasks that it ran last. */
    bool has_sought_pool;
    struct jr_executor *pool;
    uint64_t summed_class;
    /* Where any other thread's forks go, once it has made one. */
    struct jr_executor *common_pool;
    /* What the thread's next callback waits for, and the delay of its next timer. */
    uint32_t blocker;
    uint64_t delay;
};

/* What one call of a hook works with. */
struct jr_task_context {
    JNIEnv *jni;
    struct jr_recording *recording;
    struct jr_tasks *tasks;
    struct jr_java_thread *thread;
    struct jr_thread_tasks *own;
    struct jr_task_cache *cache;
};

/* False if nothing is to be recorded. */
static inline bool jr_task_context_of(JNIEnv *jni, struct jr_task_context *context)
{
    /* A stream that has not halted is the current recording's, which spares asking for that. */
    const struct jr_stream *stream = jr_self.stream;
    struct jr_java_thread *thread = stream != NULL && !jr_store_halted(stream->store)
                                        ? (struct jr_java_thread *)stream->track
                                        : jr_thread_current(jni);
    struct jr_tasks *tasks =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_tasks) : NULL;
    if (tasks == NULL || tasks->pending == NULL || jr_store_halted(&thread->recording->store))
        return false;
    struct jr_thread_tasks *platform = jr_source_thread_state(jr_self.platform, JR_SOURCE_tasks);
    if (platform->cache == NULL)
        platform->cache = calloc(1, sizeof *platform->cache);
    struct jr_thread_tasks *own = jr_source_thread_state(thread, JR_SOURCE_tasks);
    if (own->levels == NULL)
        own->levels = &own->own_levels;
    *context =
        (struct jr_task_context){jni, thread->recording, tasks, thread, own, platform->cache};
    return platform->cache != NULL;
}

static inline void jr_task_put(const struct jr_event *event)
{
    jr_stream_put(jr_self.stream, event);
}

#endif
