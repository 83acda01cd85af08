/* A hash table from integers to non-zero integers, for paths too hot or too large for uthash. */
#ifndef JR_BASE_MAP_H
#define JR_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jr_map_slot {
    uint64_t key;
    uint64_t value; /* zero in a free slot */
};

/* A zeroed map is empty. */
struct jr_map {
    struct jr_map_slot *slots;
    size_t capacity;
    size_t count;
};

static inline size_t jr_map_home(const struct jr_map *map, uint64_t key)
{
    const uint64_t mixed = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

static inline struct jr_map_slot *jr_map_slot(const struct jr_map *map, uint64_t key)
{
    size_t at = jr_map_home(map, key);
    while (map->slots[at].value != 0 && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* Zero if the key is absent. */
static inline uint64_t jr_map_get(const struct jr_map *map, uint64_t key)
{
    return map->count == 0 ? 0 : jr_map_slot(map, key)->value;
}

/* False when out of memory. */
bool jr_map_set(struct jr_map *map, uint64_t key, uint64_t value);
/* Removes the key, and returns its value or zero. */
uint64_t jr_map_take(struct jr_map *map, uint64_t key);
/* Leaves the map empty and ready for use. */
void jr_map_free(struct jr_map *map);

/*
 * For a map from the hashes of contents to their ids, where contents that hash alike take the
 * following keys. Sets `id` to the one that `matches`, or else to zero and `hash` to a free key.
 */
#define JR_MAP_SEARCH(map, hash, id, matches)                 \
    while (((id) = jr_map_get(map, hash)) != 0 && !(matches)) \
    (hash)++

/* For a map whose values are addresses. */
static inline void *jr_map_pointer(uint64_t value)
{
    return (void *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
}

static inline uint64_t jr_map_pair(uint64_t high, uint32_t low)
{
    return high << 32 | low;
}

#endif
