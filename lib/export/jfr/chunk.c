#include "export/jfr/chunk.h"

#include "base/strings.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_STACK = 1024,
    /* There are far more stacks of calls, so they are cut where Flight Recorder cuts its own. */
    DEEPEST_CALLS = 64,
    /* A symbol's key is a name times this, plus its form. */
    SYMBOL_FORMS = 3
};

enum symbol_form {
    AS_IT_IS = 1,
    AS_CLASS,
    AS_DESCRIPTOR
};

/* All its numbers are big-endian. */
struct __attribute__((packed)) chunk_header {
    char magic[4];
    uint16_t major, minor;
    uint64_t size, constants_offset, metadata_offset;
    uint64_t start_wall, duration, start_ticks, ticks_per_second;
    uint32_t flags;
};

enum {
    COMPRESSED_NUMBERS = 1,
    LAST_CHUNK = 2
};

void jr_jfr_add_constant(struct jr_jfr_chunk *chunk, struct jr_jfr_pool *pool, uint64_t key)
{
    if (!JR_EXTEND(pool->has_key, key + 1) || (key != 0 && !JR_PUSH(pool->keys, key)))
        chunk->bytes.has_failed = true;
    else
        pool->has_key.items[key] = true;
}

static void add_stack(struct jr_jfr_chunk *chunk, uint64_t key)
{
    const struct jr_stack_frame *frames = chunk->catalogue->stack_frames.items;
    const struct jr_stack_node *nodes = chunk->calls.nodes.items;
    const uint64_t kind = key % JR_JFR_STACK_KINDS;
    struct jr_stack_frame shown[DEEPEST_STACK];
    size_t depth = 0;
    bool is_cut = false;
    uint32_t id = (uint32_t)(key / JR_JFR_STACK_KINDS);
    for (; id != 0 && depth < (kind == JR_JFR_OF_CALLS ? DEEPEST_CALLS : DEEPEST_STACK);
         id = shown[depth].parent, depth += shown[depth].method != 0) {
        shown[depth] = kind == JR_JFR_OF_FRAME ? frames[id]
                       : kind == JR_JFR_OF_CALLS
                           ? (struct jr_stack_frame){nodes[id].parent, .method = nodes[id].key}
                           : (struct jr_stack_frame){.method = id};
        is_cut |= shown[depth].method == 0;
        if (!chunk->selection->methods[shown[depth].method])
            shown[depth].method = 0;
    }
    JR_JFR_ADD(&chunk->bytes, is_cut || id != 0, depth);
    for (size_t i = 0; i < depth; i++)
        JR_JFR_ADD(&chunk->bytes, jr_jfr_constant(chunk, JR_JFR_METHOD, shown[i].method),
                   shown[i].line != 0 ? shown[i].line : UINT32_MAX, 0,
                   jr_jfr_constant(chunk, JR_JFR_FRAME_TYPE, 1));
}

/* The JVM's own form of a name such as java.util.Map$Entry or int[], for the caller to free. */
static char *internal_name(const char *name)
{
    static const char *const primitives[] = {"Zboolean", "Bbyte", "Cchar",  "Sshort",
                                             "Iint",     "Jlong", "Ffloat", "Ddouble"};
    char brackets[256] = "";
    size_t length = strlen(name);
    for (size_t i = 0;
         i + 1 < sizeof brackets && length > 2 && memcmp(name + length - 2, "[]", 2) == 0;
         i++, length -= 2)
        brackets[i] = '[';
    for (size_t i = 0; *brackets != '\0' && i < JR_COUNT(primitives); i++)
        if (strlen(primitives[i] + 1) == length && memcmp(name, primitives[i] + 1, length) == 0)
            return jr_sprintf("%s%c", brackets, *primitives[i]);
    char *internal =
        *brackets != '\0' ? jr_sprintf("%sL%.*s;", brackets, (int)length, name) : strdup(name);
    return internal != NULL ? jr_replace(internal, '.', '/') : NULL;
}

static void add_symbol(struct jr_jfr_chunk *chunk, uint64_t key)
{
    const char *name = jr_name(chunk->catalogue, (key - 1) / SYMBOL_FORMS);
    const uint64_t form = (key - 1) % SYMBOL_FORMS + 1;
    /* Readers take a descriptor apart without checking it. */
    const bool is_unreadable = form == AS_DESCRIPTOR && (*name != '(' || strchr(name, ')') == NULL);
    char *text = form == AS_CLASS ? internal_name(name) : strdup(is_unreadable ? "()V" : name);
    chunk->bytes.has_failed |= text == NULL;
    jr_jfr_add_text(&chunk->bytes, text);
    free(text);
}

static uint64_t symbol(struct jr_jfr_chunk *chunk, uint64_t name, enum symbol_form form)
{
    return jr_jfr_constant(chunk, JR_JFR_SYMBOL, name * SYMBOL_FORMS + form);
}

static void add_thread(struct jr_jfr_chunk *chunk, uint64_t id)
{
    const struct jr_thread *thread = &chunk->catalogue->threads.items[id];
    struct jr_short_text spare;
    const char *name =
        thread->kind == JR_THREAD_SYSTEM ? "VM Thread" : jr_thread_label(thread, &spare);
    /* Readers tell threads apart by the system's id, which a trace does not have. */
    jr_jfr_add_text(&chunk->bytes, name);
    JR_JFR_ADD(&chunk->bytes, id);
    jr_jfr_add_text(&chunk->bytes, name);
    JR_JFR_ADD(&chunk->bytes, thread->java_id,
               jr_jfr_constant(chunk, JR_JFR_THREAD_GROUP, thread->jvm),
               thread->kind == JR_THREAD_VIRTUAL);
}

static void add_value(struct jr_jfr_chunk *chunk, enum jr_jfr_type type, uint64_t key)
{
    const struct jr_catalogue *catalogue = chunk->catalogue;
    switch (type) {
    case JR_JFR_STACK:
        add_stack(chunk, key);
        break;
    case JR_JFR_METHOD:
        JR_JFR_ADD(
            &chunk->bytes,
            jr_jfr_constant(chunk, JR_JFR_CLASS, catalogue->methods.items[key].class_name + 1U),
            symbol(chunk, catalogue->methods.items[key].name, AS_IT_IS),
            symbol(chunk, catalogue->methods.items[key].descriptor, AS_DESCRIPTOR), 0, false);
        break;
    case JR_JFR_CLASS:
        JR_JFR_ADD(&chunk->bytes, 0, symbol(chunk, key - 1, AS_CLASS), 0, 0, false);
        break;
    case JR_JFR_THREAD:
        add_thread(chunk, key);
        break;
    case JR_JFR_THREAD_GROUP:
        JR_JFR_ADD(&chunk->bytes, 0);
        jr_jfr_add_text(&chunk->bytes, catalogue->jvms.items[key].label);
        break;
    case JR_JFR_SYMBOL:
        add_symbol(chunk, key);
        break;
    case JR_JFR_GC_CAUSE: /* Its key is one more than its name's id. */
        jr_jfr_add_text(&chunk->bytes, key > 1 ? jr_name(catalogue, key - 1) : "Unknown");
        break;
    default:
        jr_jfr_add_text(&chunk->bytes, type == JR_JFR_THREAD_STATE ? "STATE_RUNNABLE" : "Unknown");
    }
}

static void add_constants(struct jr_jfr_chunk *chunk)
{
    struct jr_jfr_bytes *bytes = &chunk->bytes;
    const size_t place = jr_jfr_begin_record(bytes, JR_JFR_CHECKPOINT);
    /* These are its start, its duration, that it is the only one, its flags, and its pools. */
    JR_JFR_ADD(bytes, chunk->start, 0, 0, 0, 0);
    const size_t after_count = bytes->all.count;
    for (enum jr_jfr_type type = JR_JFR_STACK; type < JR_JFR_SAMPLE && !bytes->has_failed; type++) {
        struct jr_jfr_pool *pool = &chunk->pools[type - JR_JFR_STACK];
        if (pool->keys.count == 0)
            continue;
        bytes->all.items[after_count - 1]++;
        JR_JFR_ADD(bytes, type, pool->keys.count);
        for (size_t i = 0; i < pool->keys.count && !bytes->has_failed; i++) {
            JR_JFR_ADD(bytes, pool->keys.items[i]);
            add_value(chunk, type, pool->keys.items[i]);
            pool->has_key.items[pool->keys.items[i]] = false;
        }
        pool->keys.count = 0;
    }
    jr_jfr_end_record(bytes, place);
}

void jr_jfr_write_chunk(struct jr_jfr_chunk *chunk, uint64_t end, bool is_last)
{
    jr_bytes *bytes = &chunk->bytes.all;
    const size_t constants = sizeof(struct chunk_header) + bytes->count;
    add_constants(chunk);
    const size_t metadata = sizeof(struct chunk_header) + bytes->count;
    jr_jfr_add_metadata(&chunk->bytes);
    end = JR_MAX(end, chunk->start);
    const struct chunk_header header = {"FLR",
                                        htobe16(2),
                                        htobe16(0),
                                        htobe64(sizeof header + bytes->count),
                                        htobe64(constants),
                                        htobe64(metadata),
                                        htobe64(chunk->catalogue->origin + chunk->start),
                                        htobe64(end - chunk->start),
                                        htobe64(chunk->start),
                                        htobe64(JR_SECOND),
                                        htobe32(COMPRESSED_NUMBERS | (is_last ? LAST_CHUNK : 0))};
    if (chunk->bytes.has_failed)
        jr_fail_memory(chunk->output->error);
    jr_output_write(chunk->output, &header, sizeof header);
    jr_output_write(chunk->output, bytes->items, bytes->count);
    bytes->count = 0;
    chunk->start = end;
}

void jr_jfr_chunk_free(struct jr_jfr_chunk *chunk)
{
    for (size_t i = 0; i < JR_COUNT(chunk->pools); i++) {
        free(chunk->pools[i].has_key.items);
        free(chunk->pools[i].keys.items);
    }
    free(chunk->bytes.all.items);
    jr_stack_tree_free(&chunk->calls);
}
