/* Percentiles within 1%, in memory that depends on the values' range and not on their number. */
#ifndef JR_ANALYSIS_HISTOGRAM_H
#define JR_ANALYSIS_HISTOGRAM_H

#include "base/map.h"

/* With 64 buckets to each power of two, a bucket's middle is within 0.8% of its ends. */
enum {
    JR_HISTOGRAM_BITS = 6,
    JR_HISTOGRAM_OCTAVE = 1 << JR_HISTOGRAM_BITS
};

/* A zeroed one is empty. */
struct jr_histogram {
    uint64_t count, min, max;
    /* Buckets `first` to `first + size - 1`. Narrow counters keep the busy ones in the cache. */
    uint16_t *buckets;
    uint16_t first, size;
    /* By bucket, how often its counter has wrapped. */
    struct jr_map wraps;
};

static inline uint32_t jr_histogram_bucket(uint64_t value)
{
    const uint32_t top_bit = 63U ^ (uint32_t)__builtin_clzll(value | JR_HISTOGRAM_OCTAVE);
    const uint32_t shift = top_bit - JR_HISTOGRAM_BITS;
    return (shift << JR_HISTOGRAM_BITS) + (uint32_t)(value >> shift);
}

/* The usual case, for a hot path. If false, nothing has changed: call jr_histogram_add. */
static inline bool jr_histogram_try_add(struct jr_histogram *histogram, uint64_t value)
{
    const uint32_t at = jr_histogram_bucket(value) - histogram->first;
    if (__builtin_expect(at >= histogram->size || histogram->buckets[at] == UINT16_MAX ||
                             value < histogram->min || value > histogram->max,
                         0))
        return false;
    histogram->buckets[at]++;
    histogram->count++;
    return true;
}

/* False when out of memory. */
bool jr_histogram_add(struct jr_histogram *histogram, uint64_t value);

/* By nearest rank: the least value that `percent` of all do not exceed. */
uint64_t jr_histogram_percentile(const struct jr_histogram *histogram, uint32_t percent);

void jr_histogram_free(struct jr_histogram *histogram);

#endif
