/*
 * The general record, shared by raw and merged files:
 * tag (kind << 2), length of the rest, time delta, field count, fields, text.
 * A kind too high for the tag has JR_TAG_HIGH_KIND there, and is stored as an extra first field.
 */
#ifndef JR_FORMAT_RECORD_H
#define JR_FORMAT_RECORD_H

#include "format/event.h"
#include "format/varint.h"

enum {
    /* Tags that name no kind. The first two start the short forms of a leaf call: see raw.h. */
    JR_TAG_SHORT_LEAF = 61 << 2,
    JR_TAG_LONG_LEAF = 62 << 2,
    JR_TAG_HIGH_KIND = 63 << 2,
    JR_FIRST_HIGH_KIND = 0x40,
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
 * Fills in the kind, fields and text; false if the bytes are no record. What this release does not
 * know is added to `unknown`, and a record that is to be skipped for that comes back as kind zero.
 */
bool jr_record_get(struct jr_reader *reader, struct jr_event *event, uint64_t *delta,
                   struct jr_unknown *unknown);

#endif
