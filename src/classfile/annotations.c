#include "classfile/annotations.h"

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
