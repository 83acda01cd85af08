#include "agent/hotspot/counters.h"

#include "agent/hotspot/structs.h"
#include "base/glob.h"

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

struct counter_entry {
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
    LAYOUT_VERSION = 2
};

const uint8_t *jr_counter_find(const char *glob, size_t rank)
{
    const uint8_t *field = jr_hotspot_static("PerfMemory", "_prologue");
    const uint8_t *at = field != NULL ? jr_hotspot_pointer(field, 0) : NULL;
    const struct prologue *prologue = (const struct prologue *)at;
    if (prologue == NULL || prologue->major_version != LAYOUT_VERSION)
        return NULL;
    at += prologue->entry_offset;
    for (int32_t i = 0; i < prologue->entry_count; i++) {
        const struct counter_entry *entry = (const struct counter_entry *)at;
        if (jr_glob_match(glob, (const char *)at + entry->name_offset) && rank-- == 0)
            return at + entry->data_offset;
        at += entry->length;
    }
    return NULL;
}
