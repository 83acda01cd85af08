#include "agent/hotspot/structs.h"

#include "agent/jvm.h"

#include <dlfcn.h>
#include <string.h>

/* A program that embeds the JVM may have kept its symbols out of the global scope. */
void *jr_hotspot_symbol(const char *name)
{
    Dl_info library;
    if (dladdr(jr_jvm.vm, &library) == 0)
        return NULL;
    void *handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        return NULL;
    void *symbol = dlsym(handle, name);
    (void)dlclose(handle);
    return symbol;
}

static const uint8_t *find_column(const char *type, const char *field, const char *column_symbol)
{
    const uint8_t *const *table = jr_hotspot_symbol("gHotSpotVMStructs");
    const ptrdiff_t *stride = jr_hotspot_symbol("gHotSpotVMStructEntryArrayStride");
    const ptrdiff_t *type_at = jr_hotspot_symbol("gHotSpotVMStructEntryTypeNameOffset");
    const ptrdiff_t *field_at = jr_hotspot_symbol("gHotSpotVMStructEntryFieldNameOffset");
    const ptrdiff_t *column_at = jr_hotspot_symbol(column_symbol);
    if (table == NULL || stride == NULL || type_at == NULL || field_at == NULL || column_at == NULL)
        return NULL;
    for (const uint8_t *row = *table; jr_hotspot_pointer(row, *type_at) != NULL; row += *stride)
        if (strcmp((const char *)jr_hotspot_pointer(row, *type_at), type) == 0 &&
            strcmp((const char *)jr_hotspot_pointer(row, *field_at), field) == 0)
            return row + *column_at;
    return NULL;
}

ptrdiff_t jr_hotspot_offset(const char *type, const char *field)
{
    const uint8_t *cell = find_column(type, field, "gHotSpotVMStructEntryOffsetOffset");
    return cell != NULL ? (ptrdiff_t)jr_hotspot_word(cell, 0) : -1;
}

const uint8_t *jr_hotspot_static(const char *type, const char *field)
{
    const uint8_t *cell = find_column(type, field, "gHotSpotVMStructEntryAddressOffset");
    return cell != NULL ? jr_hotspot_pointer(cell, 0) : NULL;
}

ptrdiff_t jr_hotspot_size(const char *type)
{
    const uint8_t *const *table = jr_hotspot_symbol("gHotSpotVMTypes");
    const ptrdiff_t *stride = jr_hotspot_symbol("gHotSpotVMTypeEntryArrayStride");
    const ptrdiff_t *type_at = jr_hotspot_symbol("gHotSpotVMTypeEntryTypeNameOffset");
    const ptrdiff_t *size_at = jr_hotspot_symbol("gHotSpotVMTypeEntrySizeOffset");
    if (table == NULL || stride == NULL || type_at == NULL || size_at == NULL)
        return -1;
    for (const uint8_t *row = *table; jr_hotspot_pointer(row, *type_at) != NULL; row += *stride)
        if (strcmp((const char *)jr_hotspot_pointer(row, *type_at), type) == 0)
            return (ptrdiff_t)jr_hotspot_word(row, *size_at);
    return -1;
}
