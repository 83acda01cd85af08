/* The payloads of a merged file's sections. Each is false for damage, unless `error` has failed. */
#ifndef JR_TRACE_MERGED_DECODE_H
#define JR_TRACE_MERGED_DECODE_H

#include "format/merged.h"
#include "format/varint.h"
#include "model/catalogue.h"
#include "model/slice.h"

bool jr_decode_catalogue(struct jr_reader reader, struct jr_catalogue *catalogue, const char *path,
                         struct jr_error *error);

/* The payload must be followed by a readable word. */
bool jr_decode_slice(struct jr_reader reader, uint32_t version, const struct jr_section *section,
                     const struct jr_catalogue *catalogue, struct jr_slice *slice,
                     struct jr_error *error);

#endif
