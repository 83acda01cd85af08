/*
 * The general record, shared by raw and merged files:
 * tag (kind << 2), length of the rest, time delta, field count, fields, text.
 */
#ifndef JR_FORMAT_RECORD_H
#define JR_FORMAT_RECORD_H

#include "format/event.h"
#include "format/varint.h"

enum {
    /* Of any record, without its text. */
    JR_RECORD_BOUND = 1 + JR_MAX_VARINT * (3 + JR_MAX_FIELDS)
};

static inline size_t jr_record_bound(const struct jr_event *event)
{
    return (size_t)JR_RECORD_BOUND + event->text_length;
}

/*
 * Writes at most jr_record_bound bytes, and returns their end. The tag is stored last, so that
 * in a zeroed file a record is there whole or not at all.
 */
uint8_t *jr_record_put(uint8_t *out, const struct jr_event *event, uint64_t delta);

/*
 * Fills in the kind, fields and text; false if the bytes are no record. A kind that this release
 * does not know comes back as zero.
 */
bool jr_record_get(struct jr_reader *reader, struct jr_event *event, uint64_t *delta);

#endif
