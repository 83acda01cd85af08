#include "agent/sources/requests/vocabulary.h"

#include "base/hash.h"

uint32_t jr_vocabulary_name(struct jr_vocabulary *vocabulary, struct jr_names *names,
                            const char *text, uint32_t limit)
{
    const uint64_t hash = jr_hash_text(text, 0) | UINT64_C(1) << 63;
    for (size_t tries = 0; tries < JR_VOCABULARY_SLOTS; tries++) {
        const size_t index = (hash + tries) % JR_VOCABULARY_SLOTS;
        uint64_t present = vocabulary->slots[index].hash;
        if (present == 0 && vocabulary->count >= limit)
            return 0;
        if (present == 0 &&
            atomic_compare_exchange_strong(&vocabulary->slots[index].hash, &present, hash)) {
            vocabulary->count++;
            present = hash;
        }
        if (present != hash)
            continue;
        uint32_t name = vocabulary->slots[index].name;
        if (name == 0) {
            name = jr_names_text(names, text);
            jr_names_hold(names, JR_TABLE_NAME, name);
            vocabulary->slots[index].name = name;
        }
        return name;
    }
    return 0;
}
