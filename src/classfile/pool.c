#include "classfile/pool.h"

#include "base/hash.h"

#include <stdlib.h>

enum tag {
    UTF8 = 1,
    INTEGER = 3,
    FLOAT = 4,
    LONG = 5,
    DOUBLE = 6,
    CLASS = 7,
    STRING = 8,
    FIELD = 9,
    METHOD = 10,
    INTERFACE_METHOD = 11,
    NAME_AND_TYPE = 12,
    METHOD_HANDLE = 15,
    METHOD_TYPE = 16,
    DYNAMIC = 17,
    CALL_SITE = 18,
    MODULE = 19,
    PACKAGE = 20,
};

/* The bytes after the tag; those of a UTF8 entry give the length of the text that follows. */
static const uint8_t entry_sizes[UINT8_MAX + 1] = {
    [UTF8] = 2,          [INTEGER] = 4,
    [FLOAT] = 4,         [LONG] = 8,
    [DOUBLE] = 8,        [CLASS] = 2,
    [STRING] = 2,        [FIELD] = 4,
    [METHOD] = 4,        [INTERFACE_METHOD] = 4,
    [NAME_AND_TYPE] = 4, [METHOD_HANDLE] = 3,
    [METHOD_TYPE] = 2,   [DYNAMIC] = 4,
    [CALL_SITE] = 4,     [MODULE] = 2,
    [PACKAGE] = 2,
};

struct jr_added_constant {
    size_t offset;
    uint32_t hash;
    uint16_t index; /* 0 in a free slot */
};

const char *jr_pool_read(struct jr_pool *pool, struct jr_chunk *input)
{
    const uint16_t count = jr_chunk_u2(input);
    *pool = (struct jr_pool){.original = *input, .original_count = count, .count = count};
    pool->offsets = calloc((size_t)count + 1, sizeof *pool->offsets);
    if (pool->offsets == NULL)
        return "out of memory";
    for (size_t index = 1; index < count; index++) {
        const uint8_t tag = jr_chunk_u1(input);
        if (input->failed)
            break;
        if (entry_sizes[tag] == 0)
            return "unknown kind of constant";
        pool->offsets[index] = (uint32_t)(input->bytes - pool->original.bytes);
        jr_chunk_take(input, tag == UTF8 ? jr_chunk_u2(input) : entry_sizes[tag]);
        if (tag == LONG || tag == DOUBLE)
            index++;
    }
    pool->original = jr_chunk_until(pool->original, *input);
    return input->failed ? "constant pool cut short" : NULL;
}

void jr_pool_write(const struct jr_pool *pool, struct jr_buffer *out)
{
    jr_buffer_u2(out, pool->count);
    jr_buffer_chunk(out, pool->original);
    jr_buffer_chunk(out, jr_buffer_contents(&pool->added));
}

bool jr_pool_close(struct jr_pool *pool)
{
    free(pool->offsets);
    free(pool->table);
    return jr_buffer_close(&pool->added);
}

static uint8_t tag_at(const struct jr_pool *pool, uint16_t index)
{
    if (index >= pool->original_count || pool->offsets[index] == 0)
        return 0;
    return pool->original.bytes[pool->offsets[index] - 1];
}

static struct jr_chunk entry(const struct jr_pool *pool, uint16_t index, uint8_t tag)
{
    struct jr_chunk rest = pool->original;
    jr_chunk_take(&rest, tag_at(pool, index) == tag ? pool->offsets[index] : SIZE_MAX);
    return rest;
}

struct jr_chunk jr_pool_utf8(const struct jr_pool *pool, uint16_t index)
{
    struct jr_chunk text = entry(pool, index, UTF8);
    return text.failed ? text : jr_chunk_take(&text, jr_chunk_u2(&text));
}

struct jr_chunk jr_pool_class_name(const struct jr_pool *pool, uint16_t index)
{
    struct jr_chunk class_entry = entry(pool, index, CLASS);
    return jr_pool_utf8(pool, jr_chunk_u2(&class_entry));
}

struct jr_member jr_pool_member(const struct jr_pool *pool, uint16_t index)
{
    const uint8_t tag = tag_at(pool, index);
    const bool has_owner = tag == FIELD || tag == METHOD || tag == INTERFACE_METHOD;
    struct jr_chunk reference = entry(pool, index, has_owner ? tag : CALL_SITE);
    const uint16_t owner = jr_chunk_u2(&reference);
    struct jr_chunk name_and_type = entry(pool, jr_chunk_u2(&reference), NAME_AND_TYPE);

    struct jr_member member = {.owner = jr_pool_class_name(pool, has_owner ? owner : 0)};
    member.name = jr_pool_utf8(pool, jr_chunk_u2(&name_and_type));
    member.descriptor = jr_pool_utf8(pool, jr_chunk_u2(&name_and_type));
    return member;
}

bool jr_pool_is_number(const struct jr_pool *pool, uint16_t index)
{
    return tag_at(pool, index) >= INTEGER && tag_at(pool, index) <= DOUBLE;
}

bool jr_pool_is_string(const struct jr_pool *pool, uint16_t index)
{
    return tag_at(pool, index) == STRING;
}

bool jr_pool_names_class(const struct jr_pool *pool, const char *name)
{
    for (uint16_t index = 1; index < pool->original_count; index++) {
        if (tag_at(pool, index) == CLASS && jr_chunk_equals(jr_pool_class_name(pool, index), name))
            return true;
    }
    return false;
}

bool jr_pool_is_integer(const struct jr_pool *pool, uint16_t index)
{
    return tag_at(pool, index) == INTEGER;
}

uint16_t jr_pool_find_utf8(const struct jr_pool *pool, const char *text)
{
    for (uint16_t index = 1; index < pool->original_count; index++) {
        if (tag_at(pool, index) == UTF8 && jr_chunk_equals(jr_pool_utf8(pool, index), text))
            return index;
    }
    return 0;
}

static uint64_t digest_within(const struct jr_pool *pool, uint16_t index, int depth)
{
    const uint8_t tag = tag_at(pool, index);
    if (tag == 0 || depth == 0)
        return 0;
    struct jr_chunk rest = entry(pool, index, tag);
    rest = jr_chunk_take(&rest, tag == UTF8 ? jr_chunk_u2(&rest) : entry_sizes[tag]);
    if (tag <= DOUBLE)
        return jr_hash_bytes(rest.bytes, rest.size, tag);
    uint64_t digest = tag;
    if (tag == METHOD_HANDLE)
        digest = jr_digest(digest, jr_chunk_u1(&rest));
    else if (tag == DYNAMIC || tag == CALL_SITE)
        jr_chunk_u2(&rest);
    while (rest.size > 0)
        digest = jr_digest(digest, digest_within(pool, jr_chunk_u2(&rest), depth - 1));
    return digest;
}

uint64_t jr_pool_digest(const struct jr_pool *pool, uint16_t index)
{
    enum {
        LONGEST_CHAIN = 4 /* a handle, its method, that one's class, and the name */
    };
    return digest_within(pool, index, LONGEST_CHAIN);
}

int32_t jr_pool_bootstrap_method(const struct jr_pool *pool, uint16_t index)
{
    const uint8_t tag = tag_at(pool, index);
    if (tag != DYNAMIC && tag != CALL_SITE)
        return -1;
    struct jr_chunk rest = entry(pool, index, tag);
    return jr_chunk_u2(&rest);
}

struct jr_attribute jr_pool_read_attribute(const struct jr_pool *pool, struct jr_chunk *input)
{
    struct jr_attribute attribute = {.name_index = jr_chunk_u2(input)};
    attribute.name = jr_pool_utf8(pool, attribute.name_index);
    attribute.body = jr_chunk_take(input, jr_chunk_u4(input));
    return attribute;
}

/* Keeps the table at most half full. */
static bool reserve_slot(struct jr_pool *pool)
{
    if (2 * (size_t)(pool->count - pool->original_count) < pool->table_size)
        return true;
    const size_t size = pool->table_size == 0 ? 128 : 4 * pool->table_size;
    struct jr_added_constant *table = calloc(size, sizeof *table);
    if (table == NULL)
        return false;
    for (size_t i = 0; i < pool->table_size; i++) {
        if (pool->table[i].index == 0)
            continue;
        size_t slot = pool->table[i].hash & (size - 1);
        while (table[slot].index != 0)
            slot = (slot + 1) & (size - 1);
        table[slot] = pool->table[i];
    }
    free(pool->table);
    pool->table = table;
    pool->table_size = size;
    return true;
}

/* The slot that holds a twin of the entry written last, from `offset` on, or else a free one. */
static struct jr_added_constant *find_slot(struct jr_pool *pool, size_t offset)
{
    const uint8_t *bytes = pool->added.bytes;
    const size_t size = pool->added.size - offset;
    const uint32_t hash = (uint32_t)jr_hash_bytes(bytes + offset, size, 0);
    for (size_t i = hash;; i++) {
        struct jr_added_constant *slot = &pool->table[i & (pool->table_size - 1)];
        if (slot->index == 0) {
            *slot = (struct jr_added_constant){.offset = offset, .hash = hash};
            return slot;
        }
        if (slot->hash == hash && memcmp(bytes + slot->offset, bytes + offset, size) == 0)
            return slot;
    }
}

/* Adds an entry made of a tag, a number, and the text that follows if it is a UTF8 entry. */
static uint16_t add(struct jr_pool *pool, uint8_t tag, size_t number, struct jr_chunk text)
{
    const size_t offset = pool->added.size;
    jr_buffer_u1(&pool->added, tag);
    (entry_sizes[tag] == 2 ? jr_buffer_u2 : jr_buffer_u4)(&pool->added, number);
    jr_buffer_chunk(&pool->added, text);
    if (pool->added.failed || !reserve_slot(pool)) {
        pool->added.failed = true;
        return 0;
    }
    struct jr_added_constant *slot = find_slot(pool, offset);
    if (slot->index == 0 && pool->count < UINT16_MAX) {
        slot->index = pool->count++;
        return slot->index;
    }
    pool->overflowed |= slot->index == 0;
    pool->added.size = offset;
    return slot->index;
}

static uint16_t add_number(struct jr_pool *pool, uint8_t tag, size_t number)
{
    return add(pool, tag, number, (struct jr_chunk){0});
}

uint16_t jr_pool_add_utf8(struct jr_pool *pool, struct jr_chunk text)
{
    return add(pool, UTF8, text.size, text);
}

/* An entry must never refer to one that found no room; but then it finds none either. */
uint16_t jr_pool_add_class(struct jr_pool *pool, struct jr_chunk name)
{
    return add_number(pool, CLASS, jr_pool_add_utf8(pool, name));
}

uint16_t jr_pool_add_integer(struct jr_pool *pool, uint32_t value)
{
    return add_number(pool, INTEGER, value);
}

static uint16_t add_member(struct jr_pool *pool, uint8_t tag, const struct jr_member *member)
{
    const size_t owner = jr_pool_add_class(pool, member->owner);
    const size_t name = jr_pool_add_utf8(pool, member->name);
    const size_t descriptor = jr_pool_add_utf8(pool, member->descriptor);
    const size_t name_and_type = add_number(pool, NAME_AND_TYPE, name << 16 | descriptor);
    return add_number(pool, tag, owner << 16 | name_and_type);
}

uint16_t jr_pool_add_method(struct jr_pool *pool, const struct jr_member *method)
{
    return add_member(pool, METHOD, method);
}

uint16_t jr_pool_add_field(struct jr_pool *pool, const struct jr_member *field)
{
    return add_member(pool, FIELD, field);
}
