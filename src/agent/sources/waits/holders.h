/* Reads again, from the agent's thread, who holds each lock that has been awaited for long. */
#ifndef JR_AGENT_SOURCES_WAITS_HOLDERS_H
#define JR_AGENT_SOURCES_WAITS_HOLDERS_H

#include "agent/recording/thread.h"

/* A lock, and one of three ways to find its holder. */
struct jr_watch {
    uint32_t lock;
    uint64_t first_holder; /* of a monitor, if known */
    const uint8_t *monitor;
    jobject synchronizer;                  /* a global reference */
    const struct jr_java_thread *platform; /* what runs a thread that is in Object.wait */
};

/* Takes over the watch's reference. A monitor must last until the thread is no longer watched. */
void jr_holders_watch(JNIEnv *jni, struct jr_java_thread *thread, struct jr_watch watch);
/* The same for a thread that is not watched. It does not call the JVM. */
void jr_holders_add(struct jr_java_thread *thread, struct jr_watch watch);
/* Safe with an exception pending, and on a thread that is not watched. */
void jr_holders_forget(JNIEnv *jni, struct jr_java_thread *thread);
/* Says that a lock's waiters have changed, so that its holder is to be written again. */
void jr_holders_refresh(struct jr_recording *recording, uint32_t lock);

/* The Java ids of the threads whose waits are long, oldest first. Returns how many it gave. */
size_t jr_holders_list_oldest(struct jr_recording *recording, uint64_t *waiters, size_t most);
/* For any thread that holds no mutex: the lock that the thread with this Java id is watched for. */
uint32_t jr_holders_lock_of(struct jr_recording *recording, uint64_t waiter);
/* The same: who holds it now. Zero if that is unknown, or the thread no longer waits for it. */
uint64_t jr_holders_read(struct jr_recording *recording, uint64_t waiter, uint32_t lock);

#endif
