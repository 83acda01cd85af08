/*
 * Gives an object an id once, however many threads meet it together. JVMTI cannot compare and swap
 * a tag, and a mutex around GetTag and SetTag would stay locked if the JVM suspended its holder.
 * So threads that are tagging the same object find each other in a list, and share one value.
 */
#ifndef JR_AGENT_JVM_TAGS_H
#define JR_AGENT_JVM_TAGS_H

#include "agent/jvm/jvm.h"

#include <pthread.h>

/* A zeroed one is ready for use. */
struct jr_tagging {
    pthread_mutex_t mutex;
    struct jr_tag_request *requests; /* oldest first */
};

/* Where an id is kept: a tag has room for two. */
struct jr_tag_place {
    jvmtiEnv *jvmti;
    uint32_t shift; /* 0 or 32 */
};

/* Runs under the mutex, so it must not call the JVM. Returns zero on failure. */
typedef uint32_t jr_id_maker(void *context);

/* Zero if the object has none. */
uint32_t jr_tag_get_id(struct jr_tag_place place, jobject object);
/* The object's id, which is made if it has none. Zero on failure. */
uint32_t jr_tag_assign_id(struct jr_tagging *tagging, JNIEnv *jni, struct jr_tag_place place,
                          jobject object, jr_id_maker *make_id, void *context);

#endif
