/*
 * A Flight Recorder file is a row of chunks, each with its own events, the constants that they use,
 * and the metadata. So only one chunk is ever held in memory.
 */
#ifndef JR_EXPORT_JFR_CHUNK_H
#define JR_EXPORT_JFR_CHUNK_H

#include "analysis/stack_tree.h"
#include "export/jfr/types.h"
#include "output/output.h"

/* The key of a stack is a number of one of these, times JR_JFR_STACK_KINDS, plus that kind. */
enum jr_jfr_stack_kind {
    JR_JFR_OF_FRAME,
    JR_JFR_OF_CALLS, /* a node of `calls` */
    JR_JFR_OF_METHOD,
    JR_JFR_STACK_KINDS
};

struct jr_jfr_pool {
    JR_ARRAY(bool) has_key;
    JR_ARRAY(uint64_t) keys;
};

struct jr_jfr_chunk {
    struct jr_output *output;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_stack_tree calls;
    uint64_t start; /* a tick is a nanosecond of the trace */
    struct jr_jfr_bytes bytes;
    struct jr_jfr_pool pools[JR_JFR_SAMPLE - JR_JFR_STACK];
};

void jr_jfr_add_constant(struct jr_jfr_chunk *chunk, struct jr_jfr_pool *pool, uint64_t key);

/*
 * Gives the key back, and sees to it that the chunk defines it. Zero is null. A thread group is
 * known by its JVM. A class is known by its name plus one. The types after symbols have only the
 * key 1.
 */
static inline uint64_t jr_jfr_constant(struct jr_jfr_chunk *chunk, enum jr_jfr_type type,
                                       uint64_t key)
{
    struct jr_jfr_pool *pool = &chunk->pools[type - JR_JFR_STACK];
    if (__builtin_expect(key >= pool->has_key.count || !pool->has_key.items[key], 0))
        jr_jfr_add_constant(chunk, pool, key);
    return key;
}

static inline uint64_t jr_jfr_stack(struct jr_jfr_chunk *chunk, enum jr_jfr_stack_kind kind,
                                    uint64_t id)
{
    return id != 0 ? jr_jfr_constant(chunk, JR_JFR_STACK, id * JR_JFR_STACK_KINDS + kind) : 0;
}

/* Writes the chunk, and begins the next at `end`. */
void jr_jfr_write_chunk(struct jr_jfr_chunk *chunk, uint64_t end, bool is_last);
void jr_jfr_chunk_free(struct jr_jfr_chunk *chunk);

#endif
