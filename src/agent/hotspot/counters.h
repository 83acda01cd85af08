/* The counters that HotSpot keeps for jstat. It has none under -XX:-UsePerfData. */
#ifndef JR_AGENT_HOTSPOT_COUNTERS_H
#define JR_AGENT_HOTSPOT_COUNTERS_H

#include <stddef.h>
#include <stdint.h>

/*
 * The address of the value of the counter of this rank, from 0, among those whose names match the
 * glob; NULL if there is none. A value is a 64-bit number or a string, and stays where it is.
 */
const uint8_t *jr_counter_find(const char *glob, size_t rank);

#endif
