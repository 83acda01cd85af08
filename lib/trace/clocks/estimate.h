/* Estimates the hosts' clocks from one fact: no message arrives before it is sent. */
#ifndef JR_TRACE_CLOCKS_ESTIMATE_H
#define JR_TRACE_CLOCKS_ESTIMATE_H

#include "trace/clocks/links.h"

/* The host's time t stands for t + offset + drift * t. */
struct jr_estimate {
    bool is_fixed; /* given: it is known, and must not move */
    double offset, drift;
    /* How far off the offset may be; infinite if messages bound it on one side only. */
    double uncertainty;
};

/*
 * Takes zeroed estimates, by host. One that agrees with the hosts before it stays where it is;
 * any other goes to the middle of what the messages allow. False when out of memory.
 */
bool jr_estimate_clocks(struct jr_estimate *hosts, size_t count, const jr_host_links *links);

#endif
