/* A family of executors: all that the agent knows of one library's way to hand work over. */
#ifndef JR_AGENT_SOURCES_TASKS_FAMILY_H
#define JR_AGENT_SOURCES_TASKS_FAMILY_H

#include "agent/probes/hooks.h"

#define JR_CONCURRENT "java/util/concurrent/"
#define JR_RUNNABLE "Ljava/lang/Runnable;"
/* For `inner`: each field that holds a Runnable, a Callable or a function. */
#define JR_ANY_TASK_FIELD "*"

enum jr_task_trait {
    /* Executors' hooks pass it over: it is a library's own loop, or its family has other hooks. */
    JR_TASK_IS_HIDDEN = 1,
    /* It runs or wakes a virtual thread, so all its executor's tasks are left out. */
    JR_TASK_IS_VIRTUAL = 2,
    /* It drains a queue for many. */
    JR_TASK_IS_SHARED = 4,
    /* It may be registered as a callback before it is handed over. */
    JR_TASK_IS_CALLBACK = 8,
};

/* What the tasks of a class, and of its subclasses, have. The names are of fields that it declares.
 */
struct jr_task_rule {
    /* Any part of the class's name, where ";" stands for the end. */
    const char *class_name;
    /* Where a wrapper keeps the task that gives it its name. */
    const char *inner;
    /* An int that tells a task which will not run. */
    const char *state;
    bool (*is_done)(jint state);
    /* A long that tells when it is due, and how many nanoseconds from now that is. */
    const char *due;
    int64_t (*delay_until)(jlong due);
    /* A long that no other task has. Such a task needs no weak reference, so many can wait. */
    const char *serial;
    uint32_t traits;
};

/* An attach takes a thread that is in this method for a worker with no task. */
struct jr_idle_frame {
    const char *class_name; /* as a hook's */
    const char *method;
    /* The method runs tasks too, so it counts only if it waits itself. */
    bool also_runs_tasks;
};

struct jr_task_family {
    /* A worker's loop may be older than the recording, so hooks go in the methods that it calls. */
    struct jr_hook_table hooks;
    /* A zeroed item ends each of these. They may be NULL. */
    const struct jr_task_rule *rules;
    const struct jr_idle_frame *idle_frames;
    /* Parts of the names of the classes that pass a task on. A hand-over's site lies outside them.
     */
    const char *packages[2];
};

/* clang-format off */
#define JR_TASK_FAMILIES(X) \
    X(completable_futures) \
    X(fork_join) \
    X(grpc) \
    X(jetty) \
    X(kotlin) \
    X(netty) \
    X(rxjava) \
    X(thread_per_task) \
    X(thread_pools) \
    X(timers) \
    X(tomcat)
/* clang-format on */

#define JR_FAMILY_DECLARATION(name) extern const struct jr_task_family jr_family_##name;
JR_TASK_FAMILIES(JR_FAMILY_DECLARATION)
#undef JR_FAMILY_DECLARATION

/* A NULL ends it. */
extern const struct jr_task_family *const jr_task_families[];

#endif
