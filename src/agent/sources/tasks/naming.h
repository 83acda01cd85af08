/* What tasks and executors are called. No code of the program runs for this. */
#ifndef JR_AGENT_SOURCES_TASKS_NAMING_H
#define JR_AGENT_SOURCES_TASKS_NAMING_H

#include "agent/recording/state.h"
#include "agent/sources/tasks/identities.h"

/* A field that tells a task which will not run: FutureTask.state or ForkJoinTask.status. */
struct jr_task_state {
    jfieldID field; /* NULL if it has none */
    bool is_fork_join;
};

struct jr_task_description {
    uint32_t name;
    /* It is the JDK's means of running or waking a virtual thread, and no task of the program. */
    bool is_internal;
    /* No task of its class has been described before. */
    bool is_first;
    /* When a scheduled one is due, on the monotonic clock; zero for others. */
    uint64_t due;
    struct jr_task_state state;
};

/* Looks through the JDK's wrappers, to the program's class or to the method behind its lambda. */
struct jr_task_description jr_task_describe(struct jr_recording *recording,
                                            const struct jr_identity_access *access, jobject task);

bool jr_task_is_done(JNIEnv *jni, jobject task, struct jr_task_state state);

/* The thread's name without its number. */
uint32_t jr_executor_name(struct jr_recording *recording, JNIEnv *jni, jthread worker);

#endif
