/*
 * Keeps an ended recording in memory while a thread may be inside it, at no cost to a call.
 * An OS thread pins each recording that jr_recording_current gives it, until it exits or has been
 * given two later ones: one would not do, since a callback can run inside another.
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
/* Hands over a recording that is no longer current, and that only pins still lead to. */
void jr_pins_retire(struct jr_recording *recording);
/* Gives back a retired recording that no thread has pinned; NULL if there is none. */
struct jr_recording *jr_pins_take_unpinned(void);

#endif
