#include "agent/hotspot/heap.h"

#include "agent/hotspot/structs.h"
#include "base/glob.h"

#include <stdatomic.h>

/* Version 2 of the layout of an hsperfdata file. */
struct prologue {
    uint32_t magic;
    uint8_t byte_order;
    uint8_t major_version;
    uint8_t minor_version;
    uint8_t accessible;
    int32_t used;
    int32_t overflow;
    int64_t modified;
    int32_t entry_offset;
    int32_t entry_count;
};

struct entry {
    int32_t length;
    int32_t name_offset;
    int32_t vector_length;
    uint8_t type;
    uint8_t flags;
    uint8_t units;
    uint8_t variability;
    int32_t data_offset;
};

enum {
    LAYOUT_VERSION = 2,
    MAX_SPACES = 8,
};

static const uint8_t *spaces[MAX_SPACES];
static _Atomic size_t space_count;

bool jr_heap_find_counters(void)
{
    const uint8_t *field = jr_hotspot_static("PerfMemory", "_prologue");
    const uint8_t *at = field != NULL ? jr_hotspot_pointer(field, 0) : NULL;
    const struct prologue *prologue = (const struct prologue *)at;
    if (prologue == NULL || prologue->major_version != LAYOUT_VERSION)
        return false;
    size_t count = 0;
    at += prologue->entry_offset;
    for (int32_t i = 0; i < prologue->entry_count && count < MAX_SPACES; i++) {
        const struct entry *entry = (const struct entry *)at;
        if (entry->type == 'J' && jr_glob_match("sun.gc.generation.*.space.*.used",
                                                (const char *)at + entry->name_offset))
            spaces[count++] = at + entry->data_offset;
        at += entry->length;
    }
    space_count = count;
    return count > 0;
}

uint64_t jr_heap_used(void)
{
    uint64_t used = 0;
    for (size_t i = 0; i < space_count; i++)
        used += jr_hotspot_word(spaces[i], 0);
    return used;
}
