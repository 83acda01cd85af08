#include "agent/hotspot/metadata.h"

#include "agent/hotspot/structs.h"

/* A ConstMethod's flags. */
enum {
    HAS_GENERIC_SIGNATURE = 0x10,
    HAS_PARAMETERS = 0x20,
    HAS_FIRST_ANNOTATIONS = 0x80,
    HAS_ANNOTATIONS = 0x780, /* a bit for each jr_annotation_kind, in that order */
};

/* HotSpot's Array<T>. */
struct numbers {
    int32_t length;
    uint8_t items[];
};

struct pointers {
    int32_t length;
    const void *items[];
};

/* HotSpot's Annotations, which older JDKs have but do not describe. */
struct annotations {
    const struct numbers *of_class;
    const struct pointers *of_fields;
    const struct numbers *types_of_class;
    const struct pointers *types_of_fields;
};

/* Offsets, and the size of a Method. */
static struct {
    bool known;
    ptrdiff_t methods, method_ids, annotations, breakpoints;
    ptrdiff_t method_size, const_method;
    ptrdiff_t flags, words, number, pool;
    ptrdiff_t class, class_pool;
    /* A JDK has one of these: the second from 26 on. */
    ptrdiff_t operands, bootstrap_entries;
} at;

bool jr_metadata_start(void)
{
    if (at.known)
        return true;
    at.methods = jr_hotspot_offset("InstanceKlass", "_methods");
    at.method_ids = jr_hotspot_offset("InstanceKlass", "_methods_jmethod_ids");
    at.annotations = jr_hotspot_offset("InstanceKlass", "_annotations");
    at.breakpoints = jr_hotspot_offset("InstanceKlass", "_breakpoints");
    at.class_pool = jr_hotspot_offset("InstanceKlass", "_constants");
    at.method_size = jr_hotspot_size("Method");
    at.const_method = jr_hotspot_offset("Method", "_constMethod");
    const ptrdiff_t older_flags = jr_hotspot_offset("ConstMethod", "_flags");
    at.flags = older_flags >= 0 ? older_flags : jr_hotspot_offset("ConstMethod", "_flags._flags");
    at.words = jr_hotspot_offset("ConstMethod", "_constMethod_size");
    at.number = jr_hotspot_offset("ConstMethod", "_method_idnum");
    at.pool = jr_hotspot_offset("ConstMethod", "_constants");
    at.class = jr_hotspot_offset("ConstantPool", "_pool_holder");
    at.operands = jr_hotspot_offset("ConstantPool", "_operands");
    at.bootstrap_entries = jr_hotspot_offset("ConstantPool", "_bsm_entries");
    at.known = (at.methods | at.method_ids | at.annotations | at.breakpoints | at.class_pool |
                at.method_size | at.const_method | at.flags | at.words | at.number | at.pool |
                at.class) >= 0;
    return at.known;
}

size_t jr_metadata_method_count(const uint8_t *klass)
{
    return (size_t)((const struct pointers *)jr_hotspot_pointer(klass, at.methods))->length;
}

const uint8_t *jr_metadata_method(const uint8_t *klass, size_t index)
{
    return ((const struct pointers *)jr_hotspot_pointer(klass, at.methods))->items[index];
}

/* The table starts with its length. */
jmethodID jr_metadata_method_id(const uint8_t *klass, const uint8_t *method)
{
    const jmethodID *ids = (const jmethodID *)jr_hotspot_pointer(klass, at.method_ids);
    const size_t number =
        *(const uint16_t *)(jr_hotspot_pointer(method, at.const_method) + at.number);
    return ids != NULL && number < (uintptr_t)ids[0] ? ids[number + 1] : NULL;
}

/* HotSpot keeps a native's address just after its Method. */
void *jr_metadata_native_function(const uint8_t *method)
{
    return (void *)jr_hotspot_pointer(method, at.method_size);
}

/* A ConstMethod ends with the parameters, their count, the generic signature and pointers to
 * annotations. */
static const void *const *end_of(const uint8_t *method, uint16_t *flags)
{
    const uint8_t *start = jr_hotspot_pointer(method, at.const_method);
    *flags = *(const uint16_t *)(start + at.flags);
    return (const void *const *)start + *(const int32_t *)(start + at.words);
}

const uint16_t *jr_metadata_parameters(const uint8_t *method, size_t *count)
{
    uint16_t flags = 0;
    const void *const *end = end_of(method, &flags);
    if ((flags & HAS_PARAMETERS) == 0)
        return NULL;
    const uint16_t *length = (const uint16_t *)(end - __builtin_popcount(flags & HAS_ANNOTATIONS)) -
                             ((flags & HAS_GENERIC_SIGNATURE) != 0 ? 2 : 1);
    *count = *length;
    return length - (2 * *count);
}

static struct jr_chunk bytes_of(const struct numbers *array)
{
    return array != NULL ? (struct jr_chunk){.bytes = array->items, .size = (size_t)array->length}
                         : (struct jr_chunk){0};
}

void jr_metadata_annotate_method(const uint8_t *method, struct jr_live_method *live)
{
    uint16_t flags = 0;
    const void *const *end = end_of(method, &flags);
    for (uint32_t kind = 0; kind < JR_ANNOTATION_KINDS; kind++)
        if ((flags & HAS_FIRST_ANNOTATIONS << kind) != 0)
            live->annotations.of_kind[kind] = bytes_of(*--end);
}

static size_t length_of(const struct pointers *array)
{
    return array != NULL ? (size_t)array->length : 0;
}

static struct jr_chunk bytes_at(const struct pointers *arrays, size_t index)
{
    return bytes_of(index < length_of(arrays) ? arrays->items[index] : NULL);
}

/* Each entry is as in a class file. Before JDK 26, one array holds their offsets and then them. */
static void copy_bootstrap_methods(const uint8_t *pool, struct jr_buffer *out)
{
    const bool is_one_array = at.operands >= 0;
    const struct numbers *const *arrays =
        (const void *)(pool + (is_one_array ? at.operands : at.bootstrap_entries));
    if (arrays[0] == NULL || arrays[0]->length == 0)
        return;
    const uint32_t *offsets = (const uint32_t *)arrays[0]->items;
    const uint16_t *entries = (const uint16_t *)arrays[is_one_array ? 0 : 1]->items;
    const size_t count = is_one_array ? offsets[0] / 2 : (size_t)arrays[0]->length;
    jr_buffer_u2(out, count);
    for (size_t i = 0; i < count; i++)
        for (size_t word = 0; word < 2U + entries[offsets[i] + 1]; word++)
            jr_buffer_u2(out, entries[offsets[i] + word]);
}

bool jr_metadata_annotate_class(const uint8_t *klass, struct jr_live_class *live)
{
    if (at.operands < 0 && at.bootstrap_entries < 0)
        return false;
    copy_bootstrap_methods(jr_hotspot_pointer(klass, at.class_pool), &live->bootstrap_methods);
    const struct annotations *all = (const void *)jr_hotspot_pointer(klass, at.annotations);
    if (all == NULL)
        return !live->bootstrap_methods.failed;
    live->annotations.of_kind[JR_ANNOTATIONS] = bytes_of(all->of_class);
    live->annotations.of_kind[JR_TYPE_ANNOTATIONS] = bytes_of(all->types_of_class);
    for (size_t i = 0; i < JR_MAX(length_of(all->of_fields), length_of(all->types_of_fields));
         i++) {
        const struct jr_live_annotations field = {
            {[JR_ANNOTATIONS] = bytes_at(all->of_fields, i),
             [JR_TYPE_ANNOTATIONS] = bytes_at(all->types_of_fields, i)}};
        if (!JR_PUSH(live->fields, field))
            return false;
    }
    return !live->bootstrap_methods.failed;
}

/* The field is not described: it is the second after the breakpoints. The file follows its size. */
void **jr_metadata_cache(jmethodID method, const uint8_t *bytes)
{
    if (!at.known)
        return NULL;
    const uint8_t *const_method =
        jr_hotspot_pointer(jr_hotspot_pointer((void *)method, 0), at.const_method);
    const uint8_t *pool = jr_hotspot_pointer(const_method, at.pool);
    void **field = (void **)(jr_hotspot_pointer(pool, at.class) + at.breakpoints) + 2;
    return (uintptr_t)*field + sizeof(jint) == (uintptr_t)bytes ? field : NULL;
}
