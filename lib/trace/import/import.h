/* Joins inputs of every kind into one catalogue and one source of slices. */
#ifndef JR_TRACE_IMPORT_IMPORT_H
#define JR_TRACE_IMPORT_IMPORT_H

#include "trace/import/importer.h"

/*
 * Zero `import`, and set its first three members. JVMs come in the order given, and each once.
 * `sync_path` may be NULL; `unsynced` gets the name of a host that the sync file lacks.
 */
struct jr_slice_source *jr_import_open(struct jr_trace_import *import, const jr_inputs *inputs,
                                       const char *sync_path, uint32_t *unsynced,
                                       struct jr_error *error);

/* Brings the catalogue's flags up to date with the damage that reading has met. */
void jr_import_flag_damage(const struct jr_trace_import *import);

/* Close the source first. */
void jr_import_free(struct jr_trace_import *import);

#endif
