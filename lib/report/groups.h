/* Sums grouped by a key of several ids, as in SQL. Each report says what its ids and sums are. */
#ifndef JR_REPORT_GROUPS_H
#define JR_REPORT_GROUPS_H

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

struct jr_group_key {
    uint32_t id[5];
};

struct jr_group {
    struct jr_group_key key;
    uint64_t sum[4];
};

/* A zeroed set is empty. */
struct jr_groups {
    JR_ARRAY(struct jr_group) list; /* in the order of first use */
    struct jr_map places;
    struct jr_group spare;
};

/* Adds the group if it is new. Out of memory, it fails `error` and gives one that is not listed. */
struct jr_group *jr_groups_at(struct jr_groups *groups, struct jr_group_key key,
                              struct jr_error *error);
void jr_groups_free(struct jr_groups *groups);

#define JR_KEY(...) ((struct jr_group_key){{__VA_ARGS__}})

#endif
