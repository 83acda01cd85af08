/* Heap use, from the counters that HotSpot keeps for jstat. Reading them involves no JVM call. */
#ifndef JR_AGENT_HOTSPOT_HEAP_H
#define JR_AGENT_HOTSPOT_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* False if the JVM keeps none, as under -XX:-UsePerfData. */
bool jr_heap_find_counters(void);
/* In bytes, as of the collector's last update. */
uint64_t jr_heap_used(void);

#endif
