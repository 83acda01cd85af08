/* Follows sampled objects until they are freed, and writes how much of each site's is still alive.
 */
#ifndef JR_AGENT_SOURCES_MEMORY_SURVIVORS_H
#define JR_AGENT_SOURCES_MEMORY_SURVIVORS_H

#include "agent/recording/thread.h"

/* `sample` is the object's ALLOC. These do nothing in a recording that lacks the source. */
void jr_survivors_add(struct jr_recording *recording, jobject object,
                      const struct jr_event *sample);
uint64_t jr_survivors_bytes(const struct jr_recording *recording);
/* Writes a census now, since the program may drop what it holds once it has the error. */
void jr_survivors_note_exhaustion(struct jr_recording *recording);

#endif
