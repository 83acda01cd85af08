/* Sums by a key of several ids, as in SQL. Each user says what its ids and sums are. */
#ifndef JR_ANALYSIS_AGGREGATES_H
#define JR_ANALYSIS_AGGREGATES_H

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

struct jr_aggregate_key {
    uint32_t id[5];
};

struct jr_aggregate {
    struct jr_aggregate_key key;
    bool is_inferred; /* some of its events only borrowed their site */
    uint64_t sum[4];
};

/* A zeroed set is empty. */
struct jr_aggregates {
    JR_ARRAY(struct jr_aggregate) list; /* in the order of first use */
    struct jr_map places;
    struct jr_aggregate spare;
};

/* Adds the key if it is new. Out of memory, it fails `error` and gives one that is not listed. */
struct jr_aggregate *jr_aggregate_at(struct jr_aggregates *aggregates, struct jr_aggregate_key key,
                                     struct jr_error *error);
void jr_aggregates_free(struct jr_aggregates *aggregates);

#define JR_KEY(...) ((struct jr_aggregate_key){{__VA_ARGS__}})

#endif
