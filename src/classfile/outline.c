#include "classfile/outline.h"

#include "classfile/plan.h"

#define MAGIC 0xCAFEBABEU

enum {
    OLDEST_VERSION = 45
};

static struct jr_chunk take_attributes(const struct jr_pool *pool, struct jr_chunk *input)
{
    const struct jr_chunk start = *input;
    for (size_t count = jr_chunk_u2(input); count > 0 && !input->failed; count--)
        jr_pool_read_attribute(pool, input);
    return jr_chunk_until(start, *input);
}

struct jr_declaration jr_declaration_read(const struct jr_pool *pool, struct jr_chunk *input)
{
    struct jr_declaration member = {.access = jr_chunk_u2(input)};
    member.name = jr_pool_utf8(pool, jr_chunk_u2(input));
    member.descriptor = jr_pool_utf8(pool, jr_chunk_u2(input));
    input->failed |= member.name.failed || member.descriptor.failed;
    member.attributes = take_attributes(pool, input);
    return member;
}

struct jr_attribute jr_attribute_find(const struct jr_pool *pool, struct jr_chunk attributes,
                                      const char *name)
{
    for (size_t count = jr_chunk_u2(&attributes); count > 0 && !attributes.failed; count--) {
        const struct jr_attribute attribute = jr_pool_read_attribute(pool, &attributes);
        if (jr_chunk_equals(attribute.name, name))
            return attribute;
    }
    return (struct jr_attribute){.body.failed = true};
}

static void skip_members(const struct jr_pool *pool, struct jr_chunk *input)
{
    for (size_t count = jr_chunk_u2(input); count > 0 && !input->failed; count--)
        jr_declaration_read(pool, input);
}

static const char *read_body(struct jr_outline *outline, struct jr_chunk input)
{
    outline->body = input;
    jr_chunk_u2(&input); /* access flags */
    outline->class_index = jr_chunk_u2(&input);
    jr_chunk_u2(&input); /* superclass */
    const size_t interfaces = jr_chunk_u2(&input);
    jr_chunk_take(&input, 2 * interfaces);
    outline->fields = input;
    skip_members(&outline->pool, &input);
    outline->methods = input;
    skip_members(&outline->pool, &input);
    outline->attributes = input;
    take_attributes(&outline->pool, &input);
    if (input.failed || jr_pool_class_name(&outline->pool, outline->class_index).failed)
        return "class file cut short or damaged";
    return NULL;
}

const char *jr_outline_read(struct jr_outline *outline, struct jr_chunk input)
{
    const struct jr_chunk start = input;
    *outline = (struct jr_outline){0};
    if (jr_chunk_u4(&input) != MAGIC)
        return "not a class file";
    outline->minor_version = jr_chunk_u2(&input);
    outline->major_version = jr_chunk_u2(&input);
    if (outline->major_version < OLDEST_VERSION)
        return "unknown class file version";
    outline->header = jr_chunk_until(start, input);
    const char *cause = jr_pool_read(&outline->pool, &input);
    return cause != NULL ? cause : read_body(outline, input);
}

struct jr_chunk jr_outline_field_type(const struct jr_outline *outline, const char *name)
{
    struct jr_chunk input = outline->fields;
    for (size_t count = jr_chunk_u2(&input); name != NULL && count > 0; count--) {
        const struct jr_declaration field = jr_declaration_read(&outline->pool, &input);
        if ((field.access & JR_ACC_STATIC) == 0 && jr_chunk_equals(field.name, name))
            return field.descriptor;
    }
    return (struct jr_chunk){.failed = true};
}

bool jr_outline_annotates_component_type(const struct jr_outline *outline)
{
    const struct jr_pool *pool = &outline->pool;
    struct jr_chunk input = jr_attribute_find(pool, outline->attributes, "Record").body;
    for (size_t count = jr_chunk_u2(&input); count > 0 && !input.failed; count--) {
        jr_chunk_u4(&input); /* name and descriptor */
        const struct jr_chunk attributes = take_attributes(pool, &input);
        if (!jr_attribute_find(pool, attributes, "RuntimeVisibleTypeAnnotations").body.failed)
            return true;
    }
    return false;
}
