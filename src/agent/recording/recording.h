/*
 * One recording, with all its state. Another may follow it in the same JVM. An ended one stays in
 * memory for as long as a callback or a probe may be inside it: see pins.h.
 */
#ifndef JR_AGENT_RECORDING_RECORDING_H
#define JR_AGENT_RECORDING_RECORDING_H

#include "agent/recording/pins.h"
#include "agent/recording/source.h"
#include "agent/recording/thread.h"
#include "agent/writer/names.h"

struct jr_recording {
    struct jr_store store;
    struct jr_options options;
    struct jr_method_selection selection;
    struct jr_names names;
    struct jr_threads threads;
    struct jr_source_state sources[JR_SOURCE_COUNT];

    /* Whether the JVM was running already. If so, the file whose lock keeps the recording going. */
    bool attached;
    char *session;

    uint32_t pins;
    struct jr_recording *next_retired;

    /* The environment that sources share, whose tags are lock ids, and the mutex for giving one. */
    jvmtiEnv *jvmti;
    pthread_mutex_t tagging;

    /* Held for each tick and for the ending, and guards what follows. */
    pthread_mutex_t life;
    bool ended;
    bool halt_noted;
    uint64_t first_clock_ns;
    uint64_t next_clock_ns;

    _Atomic uint64_t heap_used;
};

/* Whether a source was chosen, and the JVM could give it. */
static inline bool jr_recording_has(const struct jr_recording *recording, size_t source)
{
    return recording->sources[source].source != NULL;
}

/* From a recording's creation until it has ended and the JVM is as it was. */
bool jr_recording_is_under_way(void);
/* Makes the directory and asks for capabilities, when none is under way. NULL on failure. */
struct jr_recording *jr_recording_create(const char *options, bool attached,
                                         struct jr_error *error);
/* Needs a live JVM and the probe class. The recording becomes the current one. */
void jr_recording_start(struct jr_recording *recording, JNIEnv *jni);
/* From any thread but in a tick; false if it had ended already. */
bool jr_recording_end(struct jr_recording *recording, enum jr_ending ending);

/* Warns of events that this JVM cannot give, and notes them in the trace. */
void jr_recording_lacks(struct jr_recording *recording, const char *events);
/* The same for a glob or a watch that matched nothing. */
void jr_recording_unmatched(struct jr_recording *recording, const char *pattern, const char *hint);

#endif
