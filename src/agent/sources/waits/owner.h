/* Who holds a monitor, read from HotSpot's own structures, since asking JVMTI stops the world. */
#ifndef JR_AGENT_SOURCES_WAITS_OWNER_H
#define JR_AGENT_SOURCES_WAITS_OWNER_H

#include "agent/recording/recording.h"

/* HotSpot's monitor that a platform thread, or the virtual thread on it, is trying to enter. */
const uint8_t *jr_monitor_awaited_by(const struct jr_recording *recording,
                                     const struct jr_java_thread *platform);
/* The one in whose Object.wait a platform thread is, until it has that monitor back. */
const uint8_t *jr_monitor_waited_on(const struct jr_recording *recording,
                                    const struct jr_java_thread *platform);

/*
 * False if the monitor is NULL, free, or with an unseen holder that cannot have changed. The holder
 * is a Java id, or zero if unknown. The JVM frees a monitor that no thread holds or wants. Takes
 * the mutex of the recording's threads.
 */
bool jr_monitor_owner(struct jr_recording *recording, const uint8_t *monitor, uint64_t *holder);
/* The same for a thread that has the object, and so can name a holder that is unmounted. */
uint64_t jr_monitor_holder(struct jr_recording *recording, const uint8_t *monitor, jobject object);
/* The running thread may be about to unmount, and to take the only record of its monitors along. */
void jr_monitor_tag_held(const struct jr_java_thread *thread);

#endif
