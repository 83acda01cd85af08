/*
 * A map for use under a lock that a program's thread can need. A plain one is copied whole when it
 * doubles, which takes milliseconds once it has 100,000 entries. This copies one shard at a time.
 */
#ifndef JR_BASE_SHARDED_MAP_H
#define JR_BASE_SHARDED_MAP_H

#include "base/map.h"

enum {
    JR_SHARDS = 128
};

/* A zeroed one is empty. The functions are as for a jr_map. */
struct jr_sharded_map {
    struct jr_map shards[JR_SHARDS];
    size_t count, capacity; /* of them all */
};

static inline uint64_t jr_sharded_get(const struct jr_sharded_map *map, uint64_t key)
{
    return jr_map_get(&map->shards[key % JR_SHARDS], key);
}

static inline bool jr_sharded_set(struct jr_sharded_map *map, uint64_t key, uint64_t value)
{
    struct jr_map *shard = &map->shards[key % JR_SHARDS];
    const struct jr_map before = *shard;
    const bool is_set = jr_map_set(shard, key, value);
    map->count += shard->count - before.count;
    map->capacity += shard->capacity - before.capacity;
    return is_set;
}

static inline uint64_t jr_sharded_take(struct jr_sharded_map *map, uint64_t key)
{
    const uint64_t value = jr_map_take(&map->shards[key % JR_SHARDS], key);
    map->count -= value != 0;
    return value;
}

static inline void jr_sharded_free(struct jr_sharded_map *map)
{
    for (size_t i = 0; i < JR_SHARDS; i++)
        jr_map_free(&map->shards[i]);
    map->count = map->capacity = 0;
}

/*
 * Returns the value in the slot at `*place`, or zero, and moves on. It takes `capacity` calls to go
 * round once. The map must have some capacity.
 */
static inline uint64_t jr_sharded_next(const struct jr_sharded_map *map, size_t *place)
{
    while (*place / JR_SHARDS >= map->shards[*place % JR_SHARDS].capacity)
        *place = (*place + 1) % JR_SHARDS;
    const uint64_t value = map->shards[*place % JR_SHARDS].slots[*place / JR_SHARDS].value;
    *place += JR_SHARDS;
    return value;
}

#endif
