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
#include "agent/source_list.h"
#include "classfile/rewrite.h"

struct jr_hook_table;
struct jr_recording;
struct jr_java_thread;

/* Every source of one stage starts before any of the next. */
enum jr_source_stage {
    /* No thread can write an event until these have started. */
    JR_STAGE_THREADS = -1,
    JR_STAGE_BEFORE_PROBES,
    JR_STAGE_PROBES,
    /* The loaded classes have their probes by now. */
    JR_STAGE_AFTER_PROBES,
};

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
    /*
     * How much of its group is missing without it; a part, unless this says otherwise. A source
     * that has no group, since it is always loaded, may name the one that it serves.
     */
    enum jr_extent extent;
    enum jr_group_id serves;
    /* A service has no group. It is loaded only if a chosen source needs it. */
    bool is_service;
    /*
     * Sets of sources that come first in every step, but last in `finish`. It is unavailable
     * without those that it needs, and works without those that it only follows.
     */
    uint64_t needs, follows;
    enum jr_source_stage stage;
    /* On an older JDK there is nothing to record, so nothing is missing. */
    int32_t first_jdk;
    /* It follows pointers in HotSpot's structures, so a JDK newer than those tested goes without.
     */
    bool needs_tested_jdk;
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

    /* The hooks that it wants in libraries: see probes/hooks.h. A NULL ends the list. */
    const struct jr_hook_table *const *hook_tables;
    /* Whether to plan a class. One that was loaded before the start is retransformed for it. */
    bool (*wants_class)(struct jr_recording *recording, const struct jr_class *class);
    /* Adds to what earlier sources planned for a method of a class that this one wants. */
    void (*plan)(struct jr_recording *recording, const struct jr_class *class,
                 const struct jr_method_info *method, struct jr_method_plan *plan);
};

#define JR_SOURCE_DECLARATION(name) extern const struct jr_source jr_source_##name;
JR_SOURCES(JR_SOURCE_DECLARATION)
#undef JR_SOURCE_DECLARATION

#endif
