#include "classfile/annotations.h"

#include "base/hash.h"

enum {
    MAX_NESTING = 64
};

/* The values that are left in an annotation, where each has a name, or in an array. */
struct level {
    uint16_t remaining;
    bool named;
};

/* Reads a value, up to the values that it holds, if any. */
static struct level open_value(struct jr_chunk *input)
{
    const uint8_t tag = jr_chunk_u1(input);
    if (tag == '@' || tag == 'e')
        jr_chunk_u2(input);
    const uint16_t number = jr_chunk_u2(input);
    return (struct level){.remaining = tag == '@' || tag == '[' ? number : 0, .named = tag == '@'};
}

uint16_t jr_annotation_skip(struct jr_chunk *input)
{
    const uint16_t type = jr_chunk_u2(input);
    struct level levels[MAX_NESTING] = {{.remaining = jr_chunk_u2(input), .named = true}};
    for (size_t depth = 1; depth > 0 && !input->failed;) {
        struct level *level = &levels[depth - 1];
        if (level->remaining == 0) {
            depth--;
        } else if (depth == MAX_NESTING) {
            input->failed = true;
        } else {
            level->remaining--;
            jr_chunk_take(input, level->named ? 2 : 0);
            levels[depth++] = open_value(input);
        }
    }
    return type;
}

void jr_annotations_mark(const struct jr_pool *pool, struct jr_chunk body,
                         struct jr_method_info *method)
{
    for (size_t count = jr_chunk_u2(&body); count > 0 && !body.failed; count--) {
        const struct jr_chunk type = jr_pool_utf8(pool, jr_annotation_skip(&body));
        method->intrinsic_candidate |=
            jr_chunk_equals(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
            jr_chunk_equals(type, "Ljdk/internal/HotSpotIntrinsicCandidate;");
        method->changes_current_thread |=
            jr_chunk_equals(type, "Ljdk/internal/vm/annotation/ChangesCurrentThread;");
        method->mount_transition |=
            jr_chunk_equals(type, "Ljdk/internal/vm/annotation/JvmtiMountTransition;") ||
            jr_chunk_equals(type, "Ljdk/internal/vm/annotation/JvmtiHideEvents;");
    }
}

const char *const jr_annotation_attributes[JR_ANNOTATION_KINDS] = {
    "RuntimeVisibleAnnotations", "RuntimeVisibleParameterAnnotations",
    "RuntimeVisibleTypeAnnotations", "AnnotationDefault"};

struct digester {
    const struct jr_pool *pool;
    struct jr_chunk input;
    uint64_t digest;
};

static void add_constant(struct digester *self)
{
    self->digest = jr_digest(self->digest, jr_pool_digest(self->pool, jr_chunk_u2(&self->input)));
}

/* An annotation reads as a value whose tag is `@`. */
static void add_value(struct digester *self, uint8_t tag, size_t depth)
{
    self->input.failed |= depth == MAX_NESTING;
    self->digest = jr_digest(self->digest, tag);
    if (tag != '[')
        add_constant(self);
    if (tag == 'e')
        add_constant(self);
    const size_t count = tag == '@' || tag == '[' ? jr_chunk_u2(&self->input) : 0;
    self->digest = jr_digest(self->digest, count);
    for (size_t i = 0; i < count && !self->input.failed; i++) {
        if (tag == '@')
            add_constant(self);
        add_value(self, jr_chunk_u1(&self->input), depth + 1);
    }
}

/* Which type of a declaration is annotated, and the path to a part of it (JVMS 4.7.20). */
static void add_target(struct digester *self)
{
    static const uint8_t sizes[] = {
        [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    const struct jr_chunk start = self->input;
    const uint8_t type = jr_chunk_u1(&self->input);
    jr_chunk_take(&self->input, type < sizeof sizes ? sizes[type] : 0);
    jr_chunk_take(&self->input, 2 * (size_t)jr_chunk_u1(&self->input));
    const struct jr_chunk target = jr_chunk_until(start, self->input);
    self->digest = jr_digest(self->digest, jr_hash_bytes(target.bytes, target.size, 0));
}

uint64_t jr_annotations_digest(const struct jr_pool *pool, enum jr_annotation_kind kind,
                               struct jr_chunk body)
{
    struct digester self = {pool, body, 0};
    if (body.size == 0)
        return 0;
    if (kind == JR_ANNOTATION_DEFAULT) {
        add_value(&self, jr_chunk_u1(&self.input), 0);
        return self.digest;
    }
    const size_t lists = kind == JR_PARAMETER_ANNOTATIONS ? jr_chunk_u1(&self.input) : 1;
    for (size_t list = 0; list < lists; list++) {
        for (size_t left = jr_chunk_u2(&self.input); left > 0 && !self.input.failed; left--) {
            self.digest = jr_digest(self.digest, list);
            if (kind == JR_TYPE_ANNOTATIONS)
                add_target(&self);
            add_value(&self, '@', 0);
        }
    }
    return self.digest;
}
