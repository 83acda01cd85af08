#include "classfile/descriptor.h"

size_t jr_value_slots(enum jr_value_kind kind)
{
    if (kind == JR_VALUE_VOID)
        return 0;
    return kind == JR_VALUE_LONG || kind == JR_VALUE_DOUBLE ? 2 : 1;
}

static enum jr_value_kind kind_of(uint8_t letter)
{
    switch (letter) {
    case 'J':
        return JR_VALUE_LONG;
    case 'F':
        return JR_VALUE_FLOAT;
    case 'D':
        return JR_VALUE_DOUBLE;
    case 'L':
    case '[':
        return JR_VALUE_REFERENCE;
    case 'V':
        return JR_VALUE_VOID;
    default:
        return JR_VALUE_INT;
    }
}

static struct jr_chunk take_class_name(struct jr_chunk *descriptor)
{
    const uint8_t *end = memchr(descriptor->bytes, ';', descriptor->size);
    const struct jr_chunk name =
        jr_chunk_take(descriptor, end == NULL ? SIZE_MAX : (size_t)(end - descriptor->bytes));
    jr_chunk_u1(descriptor);
    return name;
}

struct jr_value_type jr_descriptor_next(struct jr_chunk *descriptor)
{
    const struct jr_chunk start = *descriptor;
    const uint8_t first = jr_chunk_u1(descriptor);
    if (first == 'L')
        return (struct jr_value_type){JR_VALUE_REFERENCE, take_class_name(descriptor)};
    uint8_t element = first;
    while (element == '[')
        element = jr_chunk_u1(descriptor);
    if (element == 'L')
        take_class_name(descriptor);
    return (struct jr_value_type){kind_of(first), jr_chunk_until(start, *descriptor)};
}

struct jr_signature jr_descriptor_signature(struct jr_chunk descriptor)
{
    struct jr_signature signature = {.malformed = jr_chunk_u1(&descriptor) != '('};
    const struct jr_chunk start = descriptor;
    while (descriptor.size > 0 && descriptor.bytes[0] != ')') {
        const size_t slots = jr_value_slots(jr_descriptor_next(&descriptor).kind);
        signature.parameter_slots += slots;
        signature.malformed |= slots == 0;
    }
    signature.parameters = jr_chunk_until(start, descriptor);
    jr_chunk_u1(&descriptor);
    signature.result = jr_descriptor_next(&descriptor);
    signature.malformed |= descriptor.failed;
    return signature;
}
