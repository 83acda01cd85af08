#include "agent/writer/definitions.h"

#include "agent/writer/blocks.h"
#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* Kept free in each block for the clock reading that follows the end of the trace. */
    CLOSING_ROOM = 128
};

struct jr_event jr_definition_read(const struct jr_definition *definition, uint64_t *serial)
{
    struct jr_reader reader = jr_reader_of(definition->record, definition->size);
    struct jr_event record = {0};
    (void)jr_record_get(&reader, &record, serial != NULL ? serial : &(uint64_t){0},
                        &(struct jr_unknown){0});
    return record;
}

bool jr_definition_set(struct jr_definition *definition, const struct jr_event *record,
                       uint64_t serial)
{
    /* Long text is rare, so most records are measured on the stack. */
    uint8_t room[4 * JR_RECORD_BOUND];
    const bool is_short = jr_record_bound(record) <= sizeof room;
    uint8_t *bytes = is_short ? room : malloc(jr_record_bound(record));
    if (bytes == NULL)
        return false;
    const size_t size = (size_t)(jr_record_put(bytes, record, serial) - bytes);
    if (is_short) {
        if ((bytes = malloc(size)) == NULL)
            return false;
        memcpy(bytes, room, size);
    }
    free(definition->record);
    definition->record = bytes;
    definition->size = (uint32_t)size;
    return true;
}

void jr_definition_free(struct jr_definition *definition)
{
    free(definition->record);
    free(definition);
}

uint64_t jr_content_key(const struct jr_event *record)
{
    if (record->kind == JR_EVENT_NAME)
        return jr_hash_bytes(record->text, record->text_length, 0) | 1;
    if (record->kind != JR_EVENT_METHOD)
        return 0;
    return jr_digest(jr_digest(record->method.class_name, record->method.name),
                     record->method.descriptor) |
           1;
}

bool jr_definitions_write(struct jr_names *names, const struct jr_event *record, uint64_t serial)
{
    struct jr_file *file = &names->file;
    const size_t room =
        jr_record_bound(record) + (jr_store_halted(names->store) ? 0 : CLOSING_ROOM);
    if ((uintptr_t)file->end - (uintptr_t)file->at < room &&
        !jr_blocks_extend(names->store, file, room, 0))
        return false;
    file->at = jr_record_put(file->at, record, serial);
    return true;
}

bool jr_definitions_add(struct jr_names *names, struct jr_definition *definition,
                        const struct jr_event *record)
{
    const enum jr_table_kind table = jr_event_infos[record->kind].table;
    const uint64_t serial = names->ring_size != 0 ? ++names->last_serial : 0;
    const uint64_t content = jr_content_key(record);
    definition->id = table != JR_TABLE_NONE ? (uint32_t)record->field[0] : 0;
    definition->generation = names->generation;
    definition->older = names->newest;
    names->newest = definition;
    const bool is_listed =
        jr_definition_set(definition, record, serial) &&
        (content == 0 || jr_map_set(&names->by_content, content, (uintptr_t)definition)) &&
        (names->ring_size == 0 || table == JR_TABLE_NONE ||
         jr_map_set(&names->by_id, jr_id_key(table, definition->id), (uintptr_t)definition));
    if (!is_listed)
        jr_store_fail(names->store, JR_ENDING_WRITE_FAILED, ENOMEM);
    names->new_bytes += definition->size;
    return is_listed && jr_definitions_write(names, record, serial);
}
