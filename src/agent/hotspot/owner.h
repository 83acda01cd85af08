/* Who holds a monitor, read from HotSpot's own structures, since asking JVMTI stops the world. */
#ifndef JR_AGENT_HOTSPOT_OWNER_H
#define JR_AGENT_HOTSPOT_OWNER_H

#include "agent/recording.h"

/*
 * The Java id of the thread that holds the monitor which a platform thread, or the virtual thread
 * on it, is trying to enter; zero if unknown. The waiter must not end meanwhile. Takes the mutex
 * of the recording's threads.
 */
uint64_t jr_owner_awaited_by(struct jr_recording *recording, const struct jr_thread *waiter);

#endif
