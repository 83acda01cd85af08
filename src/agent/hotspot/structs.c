#include "agent/hotspot/structs.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void *jvm_library;

/* A program that embeds the JVM may have kept its symbols out of the global scope. */
void jr_hotspot_open(const void *address)
{
    Dl_info library;
    if (dladdr(address, &library) != 0)
        jvm_library = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void *jr_hotspot_symbol(const char *name)
{
    return jvm_library != NULL ? dlsym(jvm_library, name) : NULL;
}

/* `table` is Struct, Type or IntConstant, and `what` is how the name of one of its constants ends.
 */
static const void *constant_of(const char *table, const char *what)
{
    char name[64];
    (void)snprintf(name, sizeof name, "gHotSpotVM%s%s", table, what);
    return jr_hotspot_symbol(name);
}

static bool cell_says(const uint8_t *row, const ptrdiff_t *column, const char *text)
{
    return column != NULL && strcmp((const char *)jr_hotspot_pointer(row, *column), text) == 0;
}

/* A cell of the row about a field or, if that is NULL, about the type itself. */
static const uint8_t *find_cell(const char *type, const char *field, const char *column)
{
    const char *table = field != NULL ? "Struct" : "Type";
    const uint8_t *const *rows = constant_of(table, "s");
    const ptrdiff_t *stride = constant_of(table, "EntryArrayStride");
    const ptrdiff_t *type_at = constant_of(table, "EntryTypeNameOffset");
    const ptrdiff_t *field_at = constant_of("Struct", "EntryFieldNameOffset");
    const ptrdiff_t *cell_at = constant_of(table, column);
    if (rows == NULL || stride == NULL || type_at == NULL || cell_at == NULL)
        return NULL;
    for (const uint8_t *row = *rows; jr_hotspot_pointer(row, *type_at) != NULL; row += *stride)
        if (cell_says(row, type_at, type) && (field == NULL || cell_says(row, field_at, field)))
            return row + *cell_at;
    return NULL;
}

/* A field that has become static has an offset of zero in the table. */
ptrdiff_t jr_hotspot_offset(const char *type, const char *field)
{
    if (jr_hotspot_static(type, field) != NULL)
        return -1;
    const uint8_t *cell = find_cell(type, field, "EntryOffsetOffset");
    return cell != NULL ? (ptrdiff_t)jr_hotspot_word(cell, 0) : -1;
}

const uint8_t *jr_hotspot_static(const char *type, const char *field)
{
    const uint8_t *cell = find_cell(type, field, "EntryAddressOffset");
    return cell != NULL ? jr_hotspot_pointer(cell, 0) : NULL;
}

int32_t jr_hotspot_constant(const char *name)
{
    const uint8_t *const *rows = constant_of("IntConstant", "s");
    const ptrdiff_t *stride = constant_of("IntConstant", "EntryArrayStride");
    const ptrdiff_t *name_at = constant_of("IntConstant", "EntryNameOffset");
    const ptrdiff_t *value_at = constant_of("IntConstant", "EntryValueOffset");
    if (rows == NULL || stride == NULL || name_at == NULL || value_at == NULL)
        return -1;
    for (const uint8_t *row = *rows; jr_hotspot_pointer(row, *name_at) != NULL; row += *stride)
        if (cell_says(row, name_at, name))
            return *(const int32_t *)(row + *value_at);
    return -1;
}

ptrdiff_t jr_hotspot_thread_offset(const char *field)
{
    const ptrdiff_t offset = jr_hotspot_offset("JavaThread", field);
    return offset >= 0 ? offset : jr_hotspot_offset("Thread", field);
}

ptrdiff_t jr_hotspot_size(const char *type)
{
    const uint8_t *cell = find_cell(type, NULL, "EntrySizeOffset");
    return cell != NULL ? (ptrdiff_t)jr_hotspot_word(cell, 0) : -1;
}

void *jr_hotspot_flag(const char *name)
{
    const char *type = jr_hotspot_size("JVMFlag") >= 0 ? "JVMFlag" : "Flag";
    const uint8_t *flags = jr_hotspot_static(type, "flags");
    const uint8_t *count = jr_hotspot_static(type, "numFlags");
    const ptrdiff_t size = jr_hotspot_size(type);
    const ptrdiff_t name_at = jr_hotspot_offset(type, "_name");
    const ptrdiff_t value_at = jr_hotspot_offset(type, "_addr");
    if (flags == NULL || count == NULL || size < 0 || name_at < 0 || value_at < 0)
        return NULL;
    const uint8_t *flag = jr_hotspot_pointer(flags, 0);
    /* The count includes an empty last row. */
    for (uint64_t i = 1; i < jr_hotspot_word(count, 0); i++, flag += size)
        if (cell_says(flag, &name_at, name))
            return (void *)jr_hotspot_pointer(flag, value_at);
    return NULL;
}

bool jr_hotspot_flag_is_set(const char *name)
{
    const bool *flag = jr_hotspot_flag(name);
    return flag != NULL && *flag;
}
