#include "base/map.h"

#include <stdlib.h>

static bool grow(struct jr_map *map)
{
    struct jr_map larger = {.capacity = map->capacity ? 2 * map->capacity : 8, .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (larger.slots == NULL)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value != 0)
            *jr_map_slot(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool jr_map_set(struct jr_map *map, uint64_t key, uint64_t value)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    struct jr_map_slot *slot = jr_map_slot(map, key);
    map->count += slot->value == 0;
    *slot = (struct jr_map_slot){key, value};
    return true;
}

uint64_t jr_map_take(struct jr_map *map, uint64_t key)
{
    const uint64_t value = jr_map_get(map, key);
    if (value == 0)
        return 0;
    /* Later slots of the same run move up, so that no search stops at the hole. */
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(jr_map_slot(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value != 0; at = (at + 1) & mask) {
        if (((at - jr_map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
    return value;
}

void jr_map_free(struct jr_map *map)
{
    free(map->slots);
    *map = (struct jr_map){0};
}
