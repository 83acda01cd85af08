#include "trace/import/importer.h"

#include "model/bounds.h"

#include <stdlib.h>

void *jr_importer_add(struct jr_trace_import *import, struct jr_importer methods, size_t size,
                      struct jr_error *error)
{
    struct jr_importer *importer = calloc(1, size);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (importer == NULL || !JR_PUSH(import->importers, importer)) {
        free(importer);
        jr_fail_memory(error);
        return NULL;
    }
    *importer = methods;
    importer->import = import;
    importer->first_jvm = (uint32_t)import->catalogue->jvms.count;
    return importer;
}

bool jr_importer_add_jvm(struct jr_importer *importer, struct jr_jvm_clock timing,
                         struct jr_error *error)
{
    struct jr_trace_import *import = importer->import;
    timing.jvm = importer->first_jvm + importer->jvm_count++;
    const uint64_t uid = import->catalogue->jvms.items[timing.jvm].uid;
    if (!JR_PUSH(import->clocks, timing) || !jr_map_set(&import->jvm_ids, uid, timing.jvm))
        return jr_fail_memory(error);
    return jr_check_table_sizes(import->catalogue, timing.path, error);
}
