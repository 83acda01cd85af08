#include "report/groups.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const struct jr_group_key *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < JR_COUNT(key->id); i++)
        hash = jr_digest(hash, key->id[i]);
    return hash;
}

struct jr_group *jr_groups_at(struct jr_groups *groups, struct jr_group_key key,
                              struct jr_error *error)
{
    uint64_t hash = hash_of(&key);
    for (uint64_t place = 0; (place = jr_map_get(&groups->places, hash)) != 0; hash++)
        if (memcmp(&groups->list.items[place - 1].key, &key, sizeof key) == 0)
            return &groups->list.items[place - 1];
    if (JR_PUSH(groups->list, (struct jr_group){.key = key}) &&
        jr_map_set(&groups->places, hash, groups->list.count))
        return &groups->list.items[groups->list.count - 1];
    jr_fail_memory(error);
    return &groups->spare;
}

void jr_groups_free(struct jr_groups *groups)
{
    free(groups->list.items);
    jr_map_free(&groups->places);
    *groups = (struct jr_groups){0};
}
