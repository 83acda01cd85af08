/* Who holds a monitor, read from HotSpot's own structures, since asking JVMTI stops the world. */
#ifndef JR_AGENT_HOTSPOT_OWNER_H
#define JR_AGENT_HOTSPOT_OWNER_H

#include "agent/recording.h"

/* HotSpot's monitor that a platform thread, or the virtual thread on it, is trying to enter. */
const uint8_t *jr_monitor_awaited_by(const struct jr_recording *recording,
                                     const struct jr_thread *platform);
/* The one in whose Object.wait a platform thread is, until it has that monitor back. */
const uint8_t *jr_monitor_waited_on(const struct jr_recording *recording,
                                    const struct jr_thread *platform);

/*
 * False if the monitor is NULL or free. The holder is a Java id, or zero if unknown. The JVM frees
 * a monitor that no thread holds or wants. Takes the mutex of the recording's threads.
 */
bool jr_monitor_owner(struct jr_recording *recording, const uint8_t *monitor, uint64_t *holder);

#endif
