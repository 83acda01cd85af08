#include "agent/writer/definitions.h"

#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* Kept free in each block for the clock reading that follows the end of the trace. */
    CLOSING_ROOM = 256,
    /* A pause that needs more memory for its definitions ends the trace. */
    LARGEST_BACKLOG = 16 << 20,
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

static bool make_room(struct jr_names *names, size_t size)
{
    struct jr_chain *chain = &names->chain;
    const size_t room = size + (jr_store_halted(names->store) ? 0 : CLOSING_ROOM);
    return (uintptr_t)chain->end - (uintptr_t)chain->at >= room ||
           jr_blocks_extend(names->store, chain, room, 0);
}

/* No event can use an id in the backlog, since the store stays paused until that is empty. */
bool jr_definitions_write(struct jr_names *names, const struct jr_event *record, uint64_t serial)
{
    jr_bytes *backlog = &names->backlog;
    const size_t bound = jr_record_bound(record);
    if ((backlog->count == 0 || jr_store_halted(names->store)) && make_room(names, bound)) {
        names->chain.at = jr_record_put(names->chain.at, record, serial);
        return true;
    }
    if (jr_store_halted(names->store) || backlog->count > LARGEST_BACKLOG ||
        !JR_RESERVE(*backlog, backlog->count + bound)) {
        jr_store_fail(names->store, JR_ENDING_WRITE_FAILED, ENOMEM);
        return false;
    }
    backlog->count =
        (size_t)(jr_record_put(backlog->items + backlog->count, record, serial) - backlog->items);
    return true;
}

bool jr_definitions_catch_up(struct jr_names *names)
{
    jr_bytes *backlog = &names->backlog;
    while (names->backlog_written < backlog->count) {
        const size_t done = names->backlog_written;
        struct jr_reader reader = jr_reader_of(backlog->items + done, backlog->count - done);
        struct jr_event record;
        uint64_t serial = 0;
        (void)jr_record_get(&reader, &record, &serial, &(struct jr_unknown){0});
        if (!make_room(names, jr_record_bound(&record)))
            return false;
        names->chain.at = jr_record_put(names->chain.at, &record, serial);
        names->backlog_written = (size_t)(reader.at - backlog->items);
    }
    free(backlog->items);
    *backlog = (jr_bytes){0};
    names->backlog_written = 0;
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
        (content == 0 || jr_sharded_set(&names->by_content, content, (uintptr_t)definition)) &&
        (names->ring_size == 0 || table == JR_TABLE_NONE ||
         jr_sharded_set(&names->by_id, jr_id_key(table, definition->id), (uintptr_t)definition));
    if (!is_listed)
        jr_store_fail(names->store, JR_ENDING_WRITE_FAILED, ENOMEM);
    names->new_bytes += definition->size;
    return is_listed && jr_definitions_write(names, record, serial);
}
