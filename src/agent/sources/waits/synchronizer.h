/* What a park's blocker is, and who owns it if it is a lock of java.util.concurrent. */
#ifndef JR_AGENT_SOURCES_WAITS_SYNCHRONIZER_H
#define JR_AGENT_SOURCES_WAITS_SYNCHRONIZER_H

#include "agent/recording/thread.h"

struct jr_blocker {
    uint32_t lock;
    uint32_t class_name; /* of a blocker that is no lock */
    /* For a lock with a single owner: that owner, and a global reference for the sampler. */
    uint64_t holder;
    jobject synchronizer;
};

/* What a thread is parking for. */
struct jr_blocker jr_blocker_of(struct jr_recording *recording, JNIEnv *jni, jthread thread);
/* The Java id of a synchronizer's owner, read without JNI; zero if none or unknown. */
uint64_t jr_synchronizer_peek_owner(struct jr_recording *recording, jobject synchronizer);

#endif
