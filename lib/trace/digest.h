/* A running hash of numbers, to tell whether two inputs are the same. */
#ifndef JR_TRACE_DIGEST_H
#define JR_TRACE_DIGEST_H

#include <stdint.h>

static inline uint64_t jr_digest(uint64_t digest, uint64_t number)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed = ((digest + 1) * odd ^ number) * odd;
    return mixed ^ mixed >> 29;
}

#endif
