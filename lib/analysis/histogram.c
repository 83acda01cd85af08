#include "analysis/histogram.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

/* Widens the range, by whole octaves, to take in the bucket. */
static bool cover(struct jr_histogram *histogram, uint32_t bucket)
{
    uint32_t first = bucket - bucket % JR_HISTOGRAM_OCTAVE;
    uint32_t end = first + JR_HISTOGRAM_OCTAVE;
    if (histogram->size > 0) {
        first = JR_MIN(first, histogram->first);
        end = JR_MAX(end, (uint32_t)histogram->first + histogram->size);
    }
    uint16_t *buckets = calloc(end - first, sizeof *buckets);
    if (buckets == NULL)
        return false;
    if (histogram->size > 0)
        memcpy(buckets + (histogram->first - first), histogram->buckets,
               histogram->size * sizeof *buckets);
    free(histogram->buckets);
    histogram->buckets = buckets;
    histogram->first = (uint16_t)first;
    histogram->size = (uint16_t)(end - first);
    return true;
}

bool jr_histogram_add(struct jr_histogram *histogram, uint64_t value)
{
    const uint32_t bucket = jr_histogram_bucket(value);
    if (bucket - histogram->first >= histogram->size && !cover(histogram, bucket))
        return false;
    histogram->min = histogram->count == 0 ? value : JR_MIN(histogram->min, value);
    histogram->max = JR_MAX(histogram->max, value);
    histogram->count++;
    return ++histogram->buckets[bucket - histogram->first] != 0 ||
           jr_map_set(&histogram->wraps, bucket, jr_map_get(&histogram->wraps, bucket) + 1);
}

static uint64_t middle_of(uint32_t bucket)
{
    const uint32_t shift = bucket < JR_HISTOGRAM_OCTAVE ? 0 : bucket / JR_HISTOGRAM_OCTAVE - 1;
    const uint64_t least = (uint64_t)(bucket - shift * JR_HISTOGRAM_OCTAVE) << shift;
    return least + (UINT64_C(1) << shift) / 2;
}

uint64_t jr_histogram_percentile(const struct jr_histogram *histogram, uint32_t percent)
{
    const uint64_t rank = (histogram->count * percent + 99) / 100;
    if (rank == histogram->count)
        return histogram->max;
    if (rank <= 1)
        return histogram->min;
    uint32_t bucket = histogram->first;
    for (uint64_t seen = 0;; bucket++) {
        seen += histogram->buckets[bucket - histogram->first] +
                jr_map_get(&histogram->wraps, bucket) * (UINT16_MAX + 1);
        if (seen >= rank)
            break;
    }
    const uint64_t middle = middle_of(bucket);
    return middle < histogram->min ? histogram->min : JR_MIN(middle, histogram->max);
}

void jr_histogram_free(struct jr_histogram *histogram)
{
    free(histogram->buckets);
    jr_map_free(&histogram->wraps);
}
