/* The constant pool: the entries that the class came with, and those that probes add after them. */
#ifndef JR_CLASSFILE_POOL_H
#define JR_CLASSFILE_POOL_H

#include "classfile/bytes.h"

struct jr_pool {
    struct jr_chunk original;
    uint32_t *offsets; /* of each original entry; 0 where an index names none */
    uint16_t original_count;
    uint16_t count;
    struct jr_buffer added;
    struct jr_added_constant *table; /* a hash set, so that nothing is added twice */
    size_t table_size;
    bool overflowed; /* an addition found no room; the caller may clear it */
};

struct jr_attribute {
    uint16_t name_index;
    struct jr_chunk name;
    struct jr_chunk body;
};

/* What a field, method or call site entry refers to. A call site has no owner. */
struct jr_member {
    struct jr_chunk owner;
    struct jr_chunk name;
    struct jr_chunk descriptor;
};

/* Returns NULL, or the cause of failure. The pool must be closed either way. */
const char *jr_pool_read(struct jr_pool *pool, struct jr_chunk *input);
void jr_pool_write(const struct jr_pool *pool, struct jr_buffer *out);

/* Returns false if memory ran out while the pool was open. */
bool jr_pool_close(struct jr_pool *pool);

/* Look-ups see the original entries only. A wrong index gives an empty, failed chunk. */
struct jr_chunk jr_pool_utf8(const struct jr_pool *pool, uint16_t index);
struct jr_chunk jr_pool_class_name(const struct jr_pool *pool, uint16_t index);
struct jr_member jr_pool_member(const struct jr_pool *pool, uint16_t index);
bool jr_pool_is_number(const struct jr_pool *pool, uint16_t index);
bool jr_pool_is_string(const struct jr_pool *pool, uint16_t index);
bool jr_pool_names_class(const struct jr_pool *pool, const char *name);
bool jr_pool_is_integer(const struct jr_pool *pool, uint16_t index);
/* Zero if there is none. */
uint16_t jr_pool_find_utf8(const struct jr_pool *pool, const char *text);
/* Equal for equal constants of any two pools. It leaves out a call site's bootstrap method. */
uint64_t jr_pool_digest(const struct jr_pool *pool, uint16_t index);
/* The number of that bootstrap method, for a call site or a dynamic constant; otherwise -1. */
int32_t jr_pool_bootstrap_method(const struct jr_pool *pool, uint16_t index);

struct jr_attribute jr_pool_read_attribute(const struct jr_pool *pool, struct jr_chunk *input);

uint16_t jr_pool_add_utf8(struct jr_pool *pool, struct jr_chunk text);
uint16_t jr_pool_add_class(struct jr_pool *pool, struct jr_chunk name);
uint16_t jr_pool_add_integer(struct jr_pool *pool, uint32_t value);
uint16_t jr_pool_add_method(struct jr_pool *pool, const struct jr_member *method);
uint16_t jr_pool_add_field(struct jr_pool *pool, const struct jr_member *field);

#endif
