/*
 * Keeps an ended recording in memory while a thread may still be using it, at no cost to a call.
 * A recording is pinned by each OS thread that has got it from jr_recording_current. The pin lasts
 * until that thread exits or has got two later recordings. One later recording would not do, since
 * a callback that gets the new one can run inside a callback that still uses the old.
 */
#ifndef JR_AGENT_RECORDING_PINS_H
#define JR_AGENT_RECORDING_PINS_H

#include <stdbool.h>

struct jr_recording;

/* Once in a process. */
bool jr_pins_open(void);

/* NULL before the start and after the end. A trace that is full or failed is still current. */
struct jr_recording *jr_recording_current(void);

/* Makes a recording the current one, or none. */
void jr_pins_publish(struct jr_recording *recording);
/* Takes an ended recording, which only the threads that have pinned it can still reach. */
void jr_pins_retire(struct jr_recording *recording);
/* Gives back a retired recording that no thread has pinned; NULL if there is none. */
struct jr_recording *jr_pins_take_unpinned(void);

#endif
