#include "analysis/aggregates.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const struct jr_aggregate_key *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < JR_COUNT(key->id); i++)
        hash = jr_digest(hash, key->id[i]);
    return hash;
}

struct jr_aggregate *jr_aggregate_at(struct jr_aggregates *aggregates, struct jr_aggregate_key key,
                                     struct jr_error *error)
{
    uint64_t hash = hash_of(&key);
    uint64_t place = 0;
    JR_MAP_SEARCH(&aggregates->places, hash, place,
                  memcmp(&aggregates->list.items[place - 1].key, &key, sizeof key) == 0);
    if (place != 0)
        return &aggregates->list.items[place - 1];
    if (JR_PUSH(aggregates->list, (struct jr_aggregate){.key = key}) &&
        jr_map_set(&aggregates->places, hash, aggregates->list.count))
        return &aggregates->list.items[aggregates->list.count - 1];
    jr_fail_memory(error);
    return &aggregates->spare;
}

void jr_aggregates_free(struct jr_aggregates *aggregates)
{
    free(aggregates->list.items);
    jr_map_free(&aggregates->places);
    *aggregates = (struct jr_aggregates){0};
}
