#include "agent/writer/marks.h"

#include "base/strings.h"
#include "format/limits.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void jr_mark(struct jr_marks *marks, uint64_t key)
{
    if (!jr_map_set(&marks->keys, key, 1))
        marks->has_all = true;
}

bool jr_is_marked(const struct jr_marks *marks, uint64_t key)
{
    return marks->has_all || jr_map_get(&marks->keys, key) != 0;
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

/* A block that is being written over reads as nonsense, which at worst marks too much. */
static void mark_blocks(struct jr_marks *marks, const struct jr_store *store, const uint8_t *bytes,
                        size_t size, uint8_t *called)
{
    for (size_t offset = 0; offset < size && !jr_store_halted(store);) {
        const struct jr_raw_block *block = (const void *)(bytes + offset);
        const uint64_t length = __atomic_load_n(&block->size, __ATOMIC_ACQUIRE);
        if (block->identity.uid != store->uid || length == 0 || length % JR_BLOCK_ALIGNMENT != 0) {
            offset += JR_BLOCK_ALIGNMENT;
            continue;
        }
        const size_t within = JR_MIN(length, size - offset);
        mark_block(marks, jr_reader_of(block + 1, within - sizeof *block - JR_BLOCK_TAIL), called);
        offset += within;
    }
}

static bool mark_stream(struct jr_marks *marks, struct jr_store *store, const struct jr_file *file,
                        uint8_t *called)
{
    pthread_mutex_lock(&store->mutex);
    const size_t size = file->size;
    const int descriptor =
        jr_store_halted(store) ? -1 : jr_store_open_file(store, file->name, false);
    void *bytes =
        descriptor < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0)
        (void)close(descriptor);
    pthread_mutex_unlock(&store->mutex);
    if (bytes == MAP_FAILED)
        return false;
    mark_blocks(marks, store, bytes, size, called);
    (void)munmap(bytes, size);
    return true;
}

bool jr_mark_streams(struct jr_marks *marks, struct jr_store *store)
{
    uint8_t *called = calloc(JR_MAX_METHODS / CHAR_BIT + 1, 1);
    pthread_mutex_lock(&store->mutex);
    const struct jr_file *file = store->files;
    pthread_mutex_unlock(&store->mutex);
    bool is_whole = called != NULL;
    for (; file != NULL && is_whole; file = file->next)
        if (jr_has_prefix(file->name, JR_STREAM_PREFIX))
            is_whole = mark_stream(marks, store, file, called);
    free(called);
    return is_whole;
}
