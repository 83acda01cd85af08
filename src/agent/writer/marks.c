#include "agent/writer/marks.h"

#include "format/blocks.h"
#include "format/limits.h"

#include <limits.h>
#include <stdlib.h>

void jr_mark(struct jr_marks *marks, uint64_t key)
{
    if (!jr_sharded_set(&marks->keys, key, 1))
        marks->has_all = true;
}

bool jr_is_marked(const struct jr_marks *marks, uint64_t key)
{
    return marks->has_all || jr_sharded_get(&marks->keys, key) != 0;
}

static void mark_fields(struct jr_marks *marks, const struct jr_event *record)
{
    for (size_t i = 0; i < jr_event_infos[record->kind].field_count; i++) {
        const enum jr_field_type type = jr_field_type_of(record, i);
        const enum jr_table_kind table =
            type == JR_FIELD_JAVA_THREAD ? JR_TABLE_COUNT : jr_field_table(type);
        if (table != JR_TABLE_NONE && record->field[i] != 0)
            jr_mark(marks, jr_id_key(table, record->field[i]));
    }
}

static bool read_record(struct jr_reader *reader, struct jr_event *record)
{
    return jr_record_get(reader, record, &(uint64_t){0}, &(struct jr_unknown){0});
}

void jr_mark_record(struct jr_marks *marks, const struct jr_event *record)
{
    mark_fields(marks, record);
    struct jr_reader text = jr_reader_of(record->text, record->text_length);
    struct jr_event late;
    if (record->kind == JR_EVENT_LATE && read_record(&text, &late))
        mark_fields(marks, &late);
    while (record->kind == JR_EVENT_STACK && text.at < text.end && !text.failed)
        jr_mark(marks, jr_id_key(JR_TABLE_METHOD, jr_get_varint(&text)));
}

/* `called` has a bit for each method, which spares most calls the hash table. */
static void mark_block(struct jr_marks *marks, struct jr_reader reader, uint8_t *called)
{
    while (reader.at < reader.end) {
        const struct jr_short_call call = jr_raw_get_call(reader.at);
        const uint8_t bit = (uint8_t)(1U << call.method % CHAR_BIT);
        struct jr_event record;
        reader.at += call.size;
        if (call.size == 0) {
            if (!read_record(&reader, &record))
                return;
            jr_mark_record(marks, &record);
        } else if ((called[call.method / CHAR_BIT] & bit) == 0) {
            called[call.method / CHAR_BIT] |= bit;
            jr_mark(marks, jr_id_key(JR_TABLE_METHOD, call.method));
        }
    }
}

/* A block that has been written over since the listing needs no marks. */
static bool mark_blocks(struct jr_marks *marks, const struct jr_store *store, int descriptor,
                        const struct jr_block_list *list)
{
    uint8_t *called = calloc(JR_MAX_METHODS / CHAR_BIT + 1, 1);
    jr_bytes bytes = {0};
    bool is_whole = called != NULL;
    for (size_t i = 0; i < list->blocks.count && is_whole; i++) {
        const struct jr_listed_block *block = &list->blocks.items[i];
        const size_t start = block->header.identity.header_size;
        is_whole = !jr_store_halted(store) && JR_RESERVE(bytes, block->header.size);
        if (is_whole && jr_block_read(descriptor, block, &bytes))
            mark_block(marks,
                       jr_reader_of(bytes.items + start, bytes.count - start - JR_BLOCK_TAIL),
                       called);
    }
    free(bytes.items);
    free(called);
    return is_whole;
}

bool jr_mark_streams(struct jr_marks *marks, struct jr_store *store)
{
    const int descriptor = jr_store_borrow(store, &store->streams);
    if (descriptor < 0)
        return false;
    struct jr_block_list list;
    const bool is_whole = jr_blocks_list(&list, descriptor, store->uid) &&
                          mark_blocks(marks, store, descriptor, &list);
    jr_store_give_back(store);
    free(list.blocks.items);
    return is_whole;
}
