/* The short forms of I/O in a raw stream, each of which stands for one or more longer records. */
#ifndef JR_TRACE_RAW_SHORT_IO_H
#define JR_TRACE_RAW_SHORT_IO_H

#include "model/catalogue.h"

/* How many records this one stands for: 1 for any that is no short form. */
static inline uint32_t jr_record_parts(const struct jr_event *record)
{
    return record->kind == JR_EVENT_RECEIVED || record->kind == JR_EVENT_SENT ? 3 : 1;
}

/* How many ticks before the record's own time a part of it lies. */
static inline uint64_t jr_part_lead(const struct jr_event *record, uint32_t part)
{
    const bool is_at_start = (record->kind == JR_EVENT_RECEIVED && part == 0) ||
                             (record->kind == JR_EVENT_SENT && part <= 1);
    return is_at_start ? record->received.ticks : 0;
}

/* Turns a short form, whose ids are the catalogue's, into that part. Leaves any other record. */
void jr_expand_record(const struct jr_catalogue *catalogue, struct jr_event *record, uint32_t part);

#endif
