#ifndef JR_AGENT_SOURCES_WAITS_EARLIER_H
#define JR_AGENT_SOURCES_WAITS_EARLIER_H

#include "agent/recording/state.h"

/* Whether the thread is still in a wait that began before the recording. Any thread may ask. */
bool jr_is_in_earlier_wait(struct jr_java_thread *thread);

#endif
