/* What tasks and executors are, and are called. No code of the program runs for this. */
#ifndef JR_AGENT_SOURCES_TASKS_NAMING_H
#define JR_AGENT_SOURCES_TASKS_NAMING_H

#include "agent/sources/tasks/context.h"
#include "agent/sources/tasks/family.h"

/* An executor. A class can stand for all its objects as one. */
struct jr_executor {
    uint64_t id;
    uint32_t name; /* of its class: only its workers know a better one */
    /* It runs or wakes virtual threads. */
    atomic_bool is_virtual;
};

/* What the families' rules say of a class. */
struct jr_task_class {
    /* Its own id, and the name of its tasks. */
    struct jr_executor self;
    uint32_t traits;
    /* One wrapper has a field for a Runnable and another for a Callable. */
    jfieldID inner[2];
    jfieldID state, due, serial;
    bool (*is_done)(jint state);
    int64_t (*delay_until)(jlong due);
    atomic_bool has_stack;
    /* Its forks have been summed at some time: in the pool of this name, or in several if zero. */
    atomic_bool was_summed;
    _Atomic uint32_t summed_pool_name;
};

/* An object that can be run. Its class lasts as long as it does. */
struct jr_task {
    jobject object;
    struct jr_task_class *class;
};

bool jr_naming_start(struct jr_recording *recording, struct jr_tasks *tasks,
                     const _Atomic uint32_t *pause_edges);

/* These fail if the object is null, or memory ran out. */
struct jr_executor *jr_executor_of(const struct jr_task_context *context, jobject object);
bool jr_task_of(const struct jr_task_context *context, jobject object, struct jr_task *task);

struct jr_task_description {
    /* The program's class inside the wrappers. A lambda's has the name of the method behind it. */
    struct jr_task_class *innermost;
    /* The first of them that may be a registered callback. Its object is null if there is none. */
    struct jr_task callback;
    /* Whether a wrapper tells when it is due, and in how many nanoseconds. */
    bool has_delay;
    uint64_t delay;
};

struct jr_task_description jr_task_describe(const struct jr_task_context *context,
                                            struct jr_task task);
/* Whether it is a future that has its outcome already. */
bool jr_task_is_done(JNIEnv *jni, struct jr_task task);

/* The thread's name without its number. */
uint32_t jr_executor_name(struct jr_recording *recording, JNIEnv *jni, jthread worker);

/* A `delay_until` for times from System.nanoTime. */
int64_t jr_delay_until_nano_time(jlong due);

#endif
