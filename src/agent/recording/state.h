/*
 * All that a recording holds in memory. An ended one stays there for as long as a callback or a
 * probe may be inside it: see pins.h.
 */
#ifndef JR_AGENT_RECORDING_STATE_H
#define JR_AGENT_RECORDING_STATE_H

#include "agent/jvm/tags.h"
#include "agent/recording/source.h"
#include "agent/writer/names.h"
#include "agent/writer/stream.h"
#include "base/array.h"
#include "base/sharded_map.h"

/* A Java thread, platform or virtual. It owns no stream: the OS thread that runs it does. */
struct jr_java_thread {
    struct jr_track track; /* first, so that a stream's track leads back here */
    struct jr_recording *recording;
    uint64_t java_id;
    enum jr_thread_kind kind;
    enum jr_thread_role role;
    jweak object; /* NULL unless `keeps_objects` is set */

    /* The rest is for a platform thread. */
    const uint8_t *vm_thread; /* HotSpot's JavaThread */
    /* A hash of its first name without the digits, which the threads of one pool share. */
    uint32_t pool_key;
    uint32_t os_id; /* zero if the JVM does not tell */
    /* Whose its monitors are: the last virtual thread that it mounted, or else its own. */
    _Atomic uint64_t locking_java_id;
    _Atomic bool is_carrying; /* that virtual thread is on it still */
    struct jr_thread_batch *batch;

    /* The sources' states for this thread, one after another. */
    uint64_t source_states[];
};

struct jr_threads {
    /* Guards the next six. A thread cannot be freed while it is held. */
    pthread_mutex_t mutex;
    struct jr_sharded_map by_java_id;
    struct jr_thread_batch *batches_with_room;
    struct jr_stream *idle_streams;
    JR_ARRAY(struct jr_stream *) streams;
    /* Until the threads that are older than the recording are listed: those that have ended. */
    bool has_listed_earlier;
    struct jr_map ended;

    /* The platform threads. Batches are only ever added. */
    struct jr_thread_batch *_Atomic batches;
    /* No thread is registered before its end is sure to be reported. */
    _Atomic bool sees_ends;
    _Atomic bool sees_unmounts;
    /* The recording has ended, so threads leave unseen, and none may be visited. */
    _Atomic bool are_out_of_sight;
    /* A source sets this as it loads, if it will use jr_threads_find_object. */
    bool keeps_objects;
    /* A Java thread of the agent's own, which stays out of the trace. */
    _Atomic uint64_t own_java_id;
    /* The `object` that it is reading. A thread that ends meanwhile leaves it that to delete. */
    _Atomic(jweak) borrowed;

    /* The stream of the JVM's own events, which any OS thread may write. */
    pthread_mutex_t system_mutex;
    struct jr_stream system_stream;
    struct jr_track system_track;
};

/* What an OS thread holds. */
struct jr_self {
    /* Its track is the running thread's; NULL unless there is one. */
    struct jr_stream *stream;
    struct jr_java_thread *platform;
    /* Keeps Java code that runs after a thread's end from starting it again. */
    uint64_t ended_java_id;
};

extern _Thread_local struct jr_self jr_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* A source in one recording. */
struct jr_source_instance {
    /* NULL unless it is chosen and available. */
    const struct jr_source *source;
    jvmtiEnv *jvmti;
    void *state;
    /* Why it is unavailable, if it has said so. */
    const char *cause;
    /* Where its state is in each thread's `source_states`; both zero if it has none there. */
    size_t thread_state_offset;
    size_t thread_state_size;
};

struct jr_recording {
    struct jr_store store; /* first, so that it leads back here */
    struct jr_options options;
    struct jr_method_selection selection;
    struct jr_names names;
    struct jr_threads threads;
    struct jr_source_instance sources[JR_SOURCE_COUNT];
    size_t thread_states_size;
    /* The indexes of the chosen sources, in the order in which each step takes them. */
    uint8_t order[JR_SOURCE_COUNT];
    size_t chosen_count;
    /* A bit for each place in `order` that has such a function, since threads end by the million.
     */
    uint64_t with_thread_end, with_close_thread;

    /* Whether the JVM was running already. If so, it records while `recorder` is connected. */
    bool attached;
    struct jr_recorder recorder;

    uint32_t pins;
    struct jr_recording *next_retired;

    /* The environment that sources share, whose tags are lock ids. */
    jvmtiEnv *jvmti;
    /* The one whose tags are the ids of locks' read sides, set by the source that records those. */
    jvmtiEnv *shared_lock_tags;
    struct jr_tagging tagging;

    /* Held for each tick and for the ending, and guards what follows. */
    pthread_mutex_t life;
    bool ended;
    bool halt_reported, pause_reported;
    uint64_t first_clock_ns;
    uint64_t next_clock_ns;
};

/* Whether a source was chosen, and the JVM could give it. */
static inline bool jr_recording_has(const struct jr_recording *recording, size_t source)
{
    return recording->sources[source].source != NULL;
}

/* NULL if the recording is, or lacks the source. It lasts as long as the recording's memory. */
static inline void *jr_source_state(const struct jr_recording *recording, size_t source)
{
    return recording != NULL && jr_recording_has(recording, source)
               ? recording->sources[source].state
               : NULL;
}

/* NULL if the thread is, or the source was not chosen. It follows a virtual thread's moves. */
static inline void *jr_source_thread_state(struct jr_java_thread *thread, size_t source)
{
    if (thread == NULL)
        return NULL;
    const struct jr_source_instance *instance = &thread->recording->sources[source];
    return instance->thread_state_size != 0
               ? (uint8_t *)thread->source_states + instance->thread_state_offset
               : NULL;
}

/* For a source's `load` or `start` to return: it is unavailable, for this reason. */
static inline bool jr_source_fail(struct jr_recording *recording, size_t source, const char *cause)
{
    recording->sources[source].cause = cause;
    return false;
}

/* Warns of a glob or a watch that matched nothing, and lists it in the trace. */
void jr_recording_unmatched(struct jr_recording *recording, const char *pattern, const char *hint);

#endif
