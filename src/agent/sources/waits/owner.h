/* Who holds a monitor, read from HotSpot's own structures, since asking JVMTI stops the world. */
#ifndef JR_AGENT_SOURCES_WAITS_OWNER_H
#define JR_AGENT_SOURCES_WAITS_OWNER_H

#include "agent/recording/thread.h"

/* HotSpot's monitor that a platform thread, or the virtual thread on it, is trying to enter. */
const uint8_t *jr_monitor_awaited_by(const struct jr_recording *recording,
                                     const struct jr_java_thread *platform);
/* The one in whose Object.wait a platform thread is, until it has that monitor back. */
const uint8_t *jr_monitor_waited_on(const struct jr_recording *recording,
                                    const struct jr_java_thread *platform);

/* A monitor's owner as HotSpot stores it, which may be an id, an address or a mere mark. */
struct jr_monitor_owner {
    uint64_t owner;
    /* Where it is a mark: the lock record in the holder's stack, or else the object's address. */
    uint64_t lock_record;
    uint64_t object;
};

/* The monitor may be NULL. Otherwise a thread must hold or want it, or the JVM may have freed it.
 */
struct jr_monitor_owner jr_monitor_read_owner(const uint8_t *monitor);
bool jr_monitor_is_same_owner(struct jr_monitor_owner one, struct jr_monitor_owner other);
/*
 * Finds the holder's Java id, which is zero for a thread that the recording does not know. False if
 * the monitor was free, or its holder is unmounted. It searches the threads, so hold no mutex.
 */
bool jr_monitor_identify(struct jr_recording *recording, struct jr_monitor_owner owner,
                         uint64_t *holder);
/* Both steps, for a thread that wants the monitor. It has the object, so names unmounted holders.
 */
uint64_t jr_monitor_holder(struct jr_recording *recording, const uint8_t *monitor, jobject object);
/* Tags the objects that a virtual thread has locked with its id, since it may be about to unmount.
 */
void jr_monitor_tag_held(const struct jr_java_thread *thread);

#endif
