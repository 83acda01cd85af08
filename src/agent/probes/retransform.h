/*
 * Retransforming classes so that nothing but their probes changes. docs/retransforming.md says what
 * the JVM would lose otherwise. One thread at a time may put probes in or take them out.
 */
#ifndef JR_AGENT_PROBES_RETRANSFORM_H
#define JR_AGENT_PROBES_RETRANSFORM_H

#include "agent/jvm/jvm.h"
#include "base/units.h"
#include "classfile/bytes.h"

/* A class that passed the hook just before it was turned on or off is not yet listed as loaded. */
#define JR_TIME_TO_LOAD_NS (20 * JR_MILLISECOND)

struct jr_class_choice {
    bool (*wants)(void *context, JNIEnv *jni, jclass class);
    /* Is told of each class that had to be left as it was. */
    void (*leaves)(void *context, jclass class, const char *reason);
    void *context;
};

/* Before any hook calls jr_retransform_review. */
bool jr_retransform_start(JNIEnv *jni);
/* Passes the loaded classes that are wanted through the hook of `jvmti`. */
bool jr_retransform_loaded(jvmtiEnv *jvmti, JNIEnv *jni, const struct jr_class_choice *choice);
/* Takes the probes out of every class, once no hook adds any. */
void jr_retransform_finish(JNIEnv *jni, const struct jr_class_choice *choice);

/* A class file on its way through a hook. */
struct jr_revision {
    struct jr_chunk bytes;
    struct jr_buffer own; /* empty until the bytes are changed */
    /* If not NULL, why it must get no probes. An empty one is of no concern to users. */
    const char *obstacle;
};

/* For each class that anyone redefines or retransforms. It may change the revision. */
void jr_retransform_review(JNIEnv *jni, jclass class, bool is_wanted, struct jr_revision *revision);
/* Takes over `bytes`. */
void jr_revision_replace(struct jr_revision *revision, struct jr_buffer bytes);
/* Gives the JVM what was changed, and frees it. False if memory ran out. */
bool jr_revision_submit(struct jr_revision *revision, jint *new_size, unsigned char **new_bytes);

#endif
