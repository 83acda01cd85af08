/* Copies a merged file's catalogue into the trace's, and maps the file's ids to the new ones. */
#ifndef JR_TRACE_IMPORT_ID_MAP_H
#define JR_TRACE_IMPORT_ID_MAP_H

#include "model/catalogue.h"

/* Each table is indexed by the file's ids. What belongs to a JVM that was not copied maps to zero.
 */
struct jr_id_map {
    JR_ARRAY(uint32_t) tables[JR_TABLE_COUNT], jvms;
};

/* `is_wanted` is by the file's JVM. False when out of memory; free the map even then. */
bool jr_id_map_build(struct jr_id_map *map, const struct jr_catalogue *file, const bool *is_wanted,
                     struct jr_catalogue *trace);

static inline uint32_t jr_id_map_get(const struct jr_id_map *map, enum jr_table_kind table,
                                     uint64_t id)
{
    return map->tables[table].items[id];
}

/* Maps the event's thread, and each field that holds an id. */
void jr_id_map_event(const struct jr_id_map *map, struct jr_event *event);

void jr_id_map_free(struct jr_id_map *map);

#endif
