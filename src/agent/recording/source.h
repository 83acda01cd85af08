/*
 * A source of events. A group that users choose has one or more, each in a file under sources/.
 * One that the JVM cannot give is reported as unavailable, and the others still record.
 *
 * Sources share the recording's JVMTI environment, since each further one adds to the cost of
 * every thread. One gets its own if it tags objects, or wants an event that another has.
 */
#ifndef JR_AGENT_RECORDING_SOURCE_H
#define JR_AGENT_RECORDING_SOURCE_H

#include "agent/jvm/jvm.h"
#include "agent/options/selection.h"
#include "classfile/rewrite.h"

struct jr_recording;
struct jr_java_thread;

/*
 * Every source, in the order of starting and of planning. The transformer follows those that plan.
 * A virtual thread may have an OS thread of its own, so its end is followed before any is listed.
 * Retransforming may throw compiled natives away, so critical_probes follows that.
 */
/* clang-format off */
#define JR_SOURCES(X) \
    X(virtual_threads) X(thread_life) X(thread_names) X(methods) X(monitors) X(monitor_owners) \
    X(pauses) X(heap) X(waits) X(spawns) X(synchronizers) X(parks) X(sleeps) X(notifies) \
    X(earlier_waits) X(cpu) X(sampler) X(modes) X(throttling) X(exceptions) X(objects) X(alloc) \
    X(probes) X(jit) X(exhaustion) X(dump) X(watch) X(classes) X(class_phases) X(untraced_api) \
    X(io) X(earlier_io) X(tasks) X(executors) X(values) \
    X(unmatched_globs) X(transformer) X(critical_probes) X(idle_workers) \
    X(frames) X(stacks) X(stack_sampler)
/* clang-format on */

enum {
    JR_MAX_CALLBACKS = 8
};

struct jr_callback {
    int32_t event;
    void (*function)(void);
};

#define JR_CALLBACK(event, function)        \
    {                                       \
        (event), (void (*)(void))(function) \
    }

/* Any function may be left out. One that returns false, or jr_source_fail, makes it unavailable. */
struct jr_source {
    /* What users are told is missing, such as "heap use". */
    const char *name;
    enum jr_group_id group;
    /* On an older JDK there is nothing to record, so nothing is missing. */
    int32_t first_jdk;
    jvmtiCapabilities capabilities;
    uint64_t newer_capabilities; /* JR_CAN_... */
    /* Enabled just before `start`. They can run after the recording has ended. */
    struct jr_callback callbacks[JR_MAX_CALLBACKS];

    /*
     * The sizes of its state in a recording, and of its state for each Java thread. Both start as
     * zeros, which on Linux is also an unlocked mutex: see jr_source_state and
     * jr_source_thread_state. File statics are only for what lasts as long as the JVM, such as
     * field ids, offsets and the natives behind wrappers.
     */
    size_t state_size;
    size_t thread_state_size;

    /* Before the JVM is live, unless the agent came later. The callbacks are set, not enabled. */
    bool (*load)(struct jr_recording *recording, jvmtiEnv *jvmti);
    bool (*start)(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni);
    /* On a platform thread, just before it writes its first event. */
    void (*first_event)(JNIEnv *jni, struct jr_java_thread *thread);
    /* On a platform or virtual thread, just before its end is written. */
    void (*thread_end)(JNIEnv *jni, struct jr_java_thread *thread);
    /* A loaded class is about to get new code, from this agent or another. */
    void (*expect_redefinition)(struct jr_recording *recording);
    /* About every 20 ms, on the agent's thread, which the JVM does not know. */
    void (*tick)(struct jr_recording *recording);
    /* Ticks stop when the trace is full, except for a source that must go on emptying a buffer. */
    bool ticks_when_full;
    /* Before a ring drops names: renews the ids that it keeps. The JVM does not know the thread. */
    void (*renew_ids)(struct jr_recording *recording);
    /* The last chance to write: after the last tick, on that thread or at the JVM's death. */
    void (*stop)(struct jr_recording *recording);
    /* After `stop`, if the JVM runs on: undoes what was done to it. The callbacks are disabled. */
    void (*finish)(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni);
    /* Frees what a thread's state holds: after its end, or before `close` if it still lives. */
    void (*close_thread)(JNIEnv *jni, struct jr_java_thread *thread);
    /* Frees what the state holds, once no thread is inside the recording. Also if unavailable. */
    void (*close)(void *state, JNIEnv *jni);

    /* Whether to plan a class. One that was loaded before the start is retransformed for it. */
    bool (*wants_class)(struct jr_recording *recording, const struct jr_class *class);
    /* Adds to what earlier sources planned for a method of a class that this one wants. */
    void (*plan)(struct jr_recording *recording, const struct jr_class *class,
                 const struct jr_method_info *method, struct jr_method_plan *plan);
};

#define JR_SOURCE_DECLARATION(name) extern const struct jr_source jr_source_##name;
JR_SOURCES(JR_SOURCE_DECLARATION)
#undef JR_SOURCE_DECLARATION

#define JR_SOURCE_INDEX(name) JR_SOURCE_##name,
enum {
    JR_SOURCES(JR_SOURCE_INDEX) JR_SOURCE_COUNT
};
#undef JR_SOURCE_INDEX

#endif
