#include "classfile/live.h"

#include "base/hash.h"
#include "classfile/code.h"

#include <stdlib.h>

static uint64_t key_of(struct jr_chunk name, struct jr_chunk descriptor)
{
    return jr_digest(jr_hash_bytes(name.bytes, name.size, 0),
                     jr_hash_bytes(descriptor.bytes, descriptor.size, 0));
}

bool jr_live_add(struct jr_live_class *live, const char *name, const char *descriptor,
                 struct jr_live_method method)
{
    return jr_map_set(&live->positions, key_of(jr_chunk_of(name), jr_chunk_of(descriptor)),
                      live->methods.count + 1) &&
           JR_PUSH(live->methods, method);
}

void jr_live_close(struct jr_live_class *live)
{
    jr_pool_close(&live->pool);
    for (size_t i = 0; i < live->methods.count; i++)
        jr_buffer_close(&live->methods.items[i].handlers);
    free(live->methods.items);
    free(live->fields.items);
    jr_buffer_close(&live->bootstrap_methods);
    jr_map_free(&live->positions);
}

static struct jr_live_method counterpart(const struct jr_live_class *live,
                                         const struct jr_declaration *method)
{
    const uint64_t position =
        jr_map_get(&live->positions, key_of(method->name, method->descriptor));
    return position != 0 ? live->methods.items[position - 1] : (struct jr_live_method){0};
}

typedef JR_ARRAY(uint64_t) digests;

/* A method's instructions, and the pool and bootstrap methods that they refer to. */
struct listing {
    struct jr_code code;
    const struct jr_pool *pool;
    const char *probe_class;
    digests bootstrap_methods;
};

static bool accesses_member(uint8_t opcode)
{
    return opcode >= JR_OP_GETSTATIC && opcode <= JR_OP_INVOKEDYNAMIC;
}

static bool loads_constant(uint8_t opcode)
{
    return opcode >= JR_OP_LDC && opcode <= JR_OP_LDC2_W;
}

static bool uses_probe_class(const struct listing *listing, size_t index)
{
    const struct jr_instruction *instruction = &listing->code.instructions[index];
    return accesses_member(instruction->opcode) &&
           jr_chunk_equals(jr_pool_member(listing->pool, instruction->operand).owner,
                           listing->probe_class);
}

static bool has_probes(const struct listing *listing)
{
    for (size_t i = 0; i < listing->code.count; i++)
        if (uses_probe_class(listing, i))
            return true;
    return false;
}

bool jr_live_has_probes(const struct jr_live_class *live, const char *probe_class)
{
    bool found = false;
    for (size_t i = 0; i < live->methods.count && !found; i++) {
        struct listing listing = {.pool = &live->pool, .probe_class = probe_class};
        found = jr_code_decode(&listing.code, live->methods.items[i].code) && has_probes(&listing);
        jr_code_free(&listing.code);
    }
    return found;
}

static uint64_t digest_constant(const struct listing *listing, uint16_t index)
{
    const size_t method = (size_t)jr_pool_bootstrap_method(listing->pool, index);
    return jr_digest(
        jr_pool_digest(listing->pool, index),
        method < listing->bootstrap_methods.count ? listing->bootstrap_methods.items[method] : 0);
}

/* Leaves out what a JVM changes when it merges two pools: indices, widths and distances. */
static uint64_t digest_of(const struct listing *listing, size_t index)
{
    const uint8_t opcode = listing->code.instructions[index].opcode;
    const uint16_t operand = listing->code.instructions[index].operand;
    if (loads_constant(opcode))
        return jr_digest(JR_OP_LDC, digest_constant(listing, operand));
    if (accesses_member(opcode) || jr_opcode_names_class(opcode))
        return jr_digest(opcode, digest_constant(listing, operand));
    if (jr_opcode_branches(opcode))
        return opcode == JR_OP_GOTO_W ? JR_OP_GOTO : opcode;
    return jr_digest(opcode, operand);
}

static bool are_equal(const struct listing *a, const struct listing *b)
{
    bool equal = a->code.count == b->code.count;
    for (size_t i = 0; equal && i < a->code.count; i++)
        equal = digest_of(a, i) == digest_of(b, i);
    return equal;
}

/* Probes move values and reroute exits, and so does an agent that edits the method after them. */
static bool only_moves(uint8_t opcode)
{
    return opcode == JR_OP_NOP || (opcode >= JR_OP_ILOAD && opcode <= JR_OP_ALOAD) ||
           jr_opcode_stores(opcode) || (opcode >= JR_OP_POP && opcode <= JR_OP_SWAP) ||
           opcode == JR_OP_GOTO || opcode == JR_OP_GOTO_W || jr_opcode_returns(opcode) ||
           opcode == JR_OP_ATHROW;
}

/* Whether it reads a field for a hook: only other arguments lie between it and the hook's call. */
static bool reads_for_hook(const struct listing *listing, size_t index)
{
    if (listing->code.instructions[index].opcode != JR_OP_GETFIELD)
        return false;
    for (; index < listing->code.count; index++) {
        const uint8_t opcode = listing->code.instructions[index].opcode;
        if (opcode != JR_OP_GETFIELD && opcode != JR_OP_I2L &&
            (opcode == JR_OP_NOP || opcode > JR_OP_ALOAD))
            return uses_probe_class(listing, index);
    }
    return false;
}

static size_t next_telling(const struct listing *listing, size_t index)
{
    while (index < listing->code.count &&
           (only_moves(listing->code.instructions[index].opcode) ||
            uses_probe_class(listing, index) || reads_for_hook(listing, index)))
        index++;
    return index;
}

static bool may_serve_probe(const struct listing *listing, size_t index)
{
    const struct jr_instruction *instruction = &listing->code.instructions[index];
    return loads_constant(instruction->opcode)
               ? jr_pool_is_integer(listing->pool, instruction->operand)
               : !accesses_member(instruction->opcode);
}

static bool differ_by_probes(const struct listing *probed, const struct listing *plain)
{
    size_t wanted = next_telling(plain, 0);
    for (size_t i = 0; (i = next_telling(probed, i)) < probed->code.count; i++) {
        if (wanted < plain->code.count && digest_of(probed, i) == digest_of(plain, wanted))
            wanted = next_telling(plain, wanted + 1);
        else if (!may_serve_probe(probed, i))
            return false;
    }
    return wanted == plain->code.count;
}

static uint16_t take_position(const struct listing *listing, struct jr_chunk *handlers)
{
    return (uint16_t)(jr_code_at(&listing->code, jr_chunk_u2(handlers)) -
                      listing->code.instructions);
}

static bool have_equal_handlers(const struct listing *now, struct jr_chunk handlers,
                                const struct listing *next)
{
    for (size_t i = 0; i < next->code.handler_count; i++) {
        const struct jr_handler *handler = &next->code.handlers[i];
        if (take_position(now, &handlers) != handler->start ||
            take_position(now, &handlers) != handler->end ||
            take_position(now, &handlers) != handler->target ||
            jr_pool_digest(now->pool, jr_chunk_u2(&handlers)) !=
                jr_pool_digest(next->pool, handler->catch_type))
            return false;
    }
    return handlers.size == 0 && !handlers.failed;
}

/* Sets one of 64 bits for a class that a handler catches, unless probes have such handlers too. */
static uint64_t bit_of_caught(const struct jr_pool *pool, uint16_t catch_type)
{
    const struct jr_chunk name = jr_pool_class_name(pool, catch_type);
    return name.failed || jr_chunk_equals(name, "java/lang/Throwable") ||
                   jr_chunk_equals(name, "java/lang/StackOverflowError") ||
                   jr_chunk_equals(name, "java/lang/OutOfMemoryError")
               ? 0
               : UINT64_C(1) << jr_pool_digest(pool, catch_type) % 64;
}

/* Probes split and move a method's handlers, so only what they catch can be compared. */
static bool catch_the_same(const struct listing *now, struct jr_chunk handlers,
                           const struct listing *next)
{
    uint64_t caught_now = 0;
    uint64_t caught_next = 0;
    while (handlers.size > 0) {
        jr_chunk_take(&handlers, 3 * sizeof(uint16_t));
        caught_now |= bit_of_caught(now->pool, jr_chunk_u2(&handlers));
    }
    for (size_t i = 0; i < next->code.handler_count; i++)
        caught_next |= bit_of_caught(next->pool, next->code.handlers[i].catch_type);
    return caught_now == caught_next;
}

/* The two listings come without code, and are copies. */
static bool has_code(const struct jr_live_class *live, const struct jr_live_method *method,
                     struct jr_chunk attribute, struct listing now, struct listing next)
{
    const struct jr_chunk handlers = jr_buffer_contents(&method->handlers);
    bool same = jr_code_decode(&now.code, method->code) && jr_code_read(&next.code, attribute);
    if (same && has_probes(&now))
        same = differ_by_probes(&now, &next) &&
               (!live->has_tables || catch_the_same(&now, handlers, &next));
    else if (same)
        same = are_equal(&now, &next) &&
               (!live->has_tables || have_equal_handlers(&now, handlers, &next));
    jr_code_free(&now.code);
    jr_code_free(&next.code);
    return same;
}

static bool has_annotations(const struct jr_live_class *live, const struct jr_live_annotations *now,
                            const struct jr_pool *pool, struct jr_chunk attributes)
{
    for (enum jr_annotation_kind kind = 0; live->has_tables && kind < JR_ANNOTATION_KINDS; kind++) {
        const struct jr_chunk next =
            jr_attribute_find(pool, attributes, jr_annotation_attributes[kind]).body;
        if (jr_annotations_digest(&live->pool, kind, now->of_kind[kind]) !=
            jr_annotations_digest(pool, kind, next))
            return false;
    }
    return true;
}

static bool has_fields_of(const struct jr_live_class *live, const struct jr_outline *file)
{
    static const struct jr_live_annotations none;
    struct jr_chunk input = file->fields;
    const size_t count = jr_chunk_u2(&input);
    for (size_t i = 0; i < count; i++)
        if (!has_annotations(live, i < live->fields.count ? &live->fields.items[i] : &none,
                             &file->pool, jr_declaration_read(&file->pool, &input).attributes))
            return false;
    return true;
}

static bool digest_bootstrap_methods(struct listing *listing, struct jr_chunk input)
{
    for (size_t count = jr_chunk_u2(&input); count > 0 && !input.failed; count--) {
        uint64_t digest = jr_pool_digest(listing->pool, jr_chunk_u2(&input));
        for (size_t left = jr_chunk_u2(&input); left > 0 && !input.failed; left--)
            digest = jr_digest(digest, jr_pool_digest(listing->pool, jr_chunk_u2(&input)));
        if (!JR_PUSH(listing->bootstrap_methods, digest))
            return false;
    }
    return true;
}

bool jr_live_matches(const struct jr_live_class *live, const struct jr_outline *file,
                     const char *probe_class)
{
    const struct jr_pool *pool = &file->pool;
    struct listing now = {.pool = &live->pool, .probe_class = probe_class};
    struct listing next = {.pool = pool, .probe_class = probe_class};
    bool same = !live->has_tables ||
                (digest_bootstrap_methods(&now, jr_buffer_contents(&live->bootstrap_methods)) &&
                 digest_bootstrap_methods(
                     &next, jr_attribute_find(pool, file->attributes, "BootstrapMethods").body) &&
                 has_annotations(live, &live->annotations, pool, file->attributes) &&
                 has_fields_of(live, file));
    struct jr_chunk input = file->methods;
    for (size_t count = jr_chunk_u2(&input); same && count > 0; count--) {
        const struct jr_declaration method = jr_declaration_read(pool, &input);
        const struct jr_live_method running = counterpart(live, &method);
        const struct jr_chunk code = jr_attribute_find(pool, method.attributes, "Code").body;
        same = has_annotations(live, &running.annotations, pool, method.attributes) &&
               (code.failed || has_code(live, &running, code, now, next));
    }
    free(now.bootstrap_methods.items);
    free(next.bootstrap_methods.items);
    return same;
}

/* The file's pool mostly starts as the class's does. Then the JVM has nothing to renumber. */
static uint16_t carry_text(const struct jr_pool *from, uint16_t index, struct jr_pool *to)
{
    const struct jr_chunk text = jr_pool_utf8(from, index);
    if (text.failed)
        return 0;
    return jr_pool_digest(from, index) == jr_pool_digest(to, index) ? index
                                                                    : jr_pool_add_utf8(to, text);
}

static void write_parameters(const struct jr_live_class *live, const struct jr_live_method *method,
                             struct jr_pool *pool, struct jr_buffer *out)
{
    jr_buffer_u1(out, method->parameter_count);
    for (size_t i = 0; i < method->parameter_count; i++) {
        jr_buffer_u2(out, carry_text(&live->pool, method->parameters[2 * i], pool));
        jr_buffer_u2(out, method->parameters[(2 * i) + 1]);
    }
}

bool jr_live_restore_parameters(const struct jr_live_class *live, struct jr_outline *file,
                                struct jr_buffer *out)
{
    const uint16_t title = jr_pool_find_utf8(&live->pool, JR_PARAMETERS_ATTRIBUTE);
    struct jr_buffer body = {0};
    struct jr_chunk uncopied = file->body;
    struct jr_chunk input = file->methods;
    for (size_t count = title != 0 ? jr_chunk_u2(&input) : 0; count > 0; count--) {
        const struct jr_declaration method = jr_declaration_read(&file->pool, &input);
        const struct jr_live_method now = counterpart(live, &method);
        if (now.parameters == NULL ||
            !jr_attribute_find(&file->pool, method.attributes, JR_PARAMETERS_ATTRIBUTE).body.failed)
            continue;
        const size_t before = (size_t)(method.attributes.bytes - uncopied.bytes);
        jr_buffer_chunk(&body, jr_chunk_take(&uncopied, before));
        jr_buffer_u2(&body, jr_chunk_u2(&uncopied) + 1U);
        const size_t mark =
            jr_buffer_begin_attribute(&body, carry_text(&live->pool, title, &file->pool));
        write_parameters(live, &now, &file->pool, &body);
        jr_buffer_end_attribute(&body, mark);
    }
    if (body.size > 0) {
        jr_buffer_chunk(out, file->header);
        jr_pool_write(&file->pool, out);
        jr_buffer_chunk(out, jr_buffer_contents(&body));
        jr_buffer_chunk(out, uncopied);
    }
    return jr_buffer_close(&body) && !out->failed && !file->pool.overflowed &&
           !file->pool.added.failed;
}
