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
static struct level open_value(struct jr_slice *input)
{
    const uint8_t tag = jr_slice_u1(input);
    if (tag == '@' || tag == 'e')
        jr_slice_u2(input);
    const uint16_t number = jr_slice_u2(input);
    return (struct level){.remaining = tag == '@' || tag == '[' ? number : 0, .named = tag == '@'};
}

uint16_t jr_annotation_skip(struct jr_slice *input)
{
    const uint16_t type = jr_slice_u2(input);
    struct level levels[MAX_NESTING] = {{.remaining = jr_slice_u2(input), .named = true}};
    for (size_t depth = 1; depth > 0 && !input->failed;) {
        struct level *level = &levels[depth - 1];
        if (level->remaining == 0) {
            depth--;
        } else if (depth == MAX_NESTING) {
            input->failed = true;
        } else {
            level->remaining--;
            jr_slice_take(input, level->named ? 2 : 0);
            levels[depth++] = open_value(input);
        }
    }
    return type;
}

void jr_annotations_mark(const struct jr_pool *pool, struct jr_slice body,
                         struct jr_method_info *method)
{
    for (size_t count = jr_slice_u2(&body); count > 0 && !body.failed; count--) {
        const struct jr_slice type = jr_pool_utf8(pool, jr_annotation_skip(&body));
        method->intrinsic_candidate |=
            jr_slice_equals(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
            jr_slice_equals(type, "Ljdk/internal/HotSpotIntrinsicCandidate;");
        method->changes_current_thread |=
            jr_slice_equals(type, "Ljdk/internal/vm/annotation/ChangesCurrentThread;");
        method->mount_transition |=
            jr_slice_equals(type, "Ljdk/internal/vm/annotation/JvmtiMountTransition;") ||
            jr_slice_equals(type, "Ljdk/internal/vm/annotation/JvmtiHideEvents;");
    }
}
