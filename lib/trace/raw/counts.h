/* The counts file of a raw directory: the calls of throttled methods, by thread and counter. */
#ifndef JR_TRACE_RAW_COUNTS_H
#define JR_TRACE_RAW_COUNTS_H

#include "model/catalogue.h"
#include "trace/raw/file.h"

/*
 * Gives the JVM a remark with the total of each counter in `methods`, which leads from counters to
 * methods. A damaged file is marked so, and gives none. False when out of memory.
 */
bool jr_counts_add(struct jr_raw_file *file, const struct jr_map *methods, uint32_t jvm,
                   struct jr_catalogue *catalogue);

#endif
