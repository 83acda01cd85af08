#include "merge/encode.h"
#include "format/record.h"

#include <stdlib.h>
#include <string.h>

/* Nearly all values take one byte or two. */
static inline uint8_t *put_small(uint8_t *out, uint64_t value)
{
    if (value < 0x80) {
        *out = (uint8_t)value;
        return out + 1;
    }
    if (__builtin_expect(value >= 1 << 14, 0))
        return jr_put_varint(out, value);
    out[0] = (uint8_t)(value | 0x80);
    out[1] = (uint8_t)(value >> 7);
    return out + 2;
}

static bool append_varint(jr_bytes *bytes, uint64_t value)
{
    if (!JR_RESERVE(*bytes, bytes->count + JR_MAX_VARINT))
        return false;
    bytes->count = (size_t)(jr_put_varint(bytes->items + bytes->count, value) - bytes->items);
    return true;
}

bool jr_append_record(jr_bytes *bytes, const struct jr_event *event, uint64_t delta)
{
    if (!JR_RESERVE(*bytes, bytes->count + jr_record_bound(event)))
        return false;
    bytes->count =
        (size_t)(jr_record_put(bytes->items + bytes->count, event, delta) - bytes->items);
    return true;
}

/* What a run turned out to hold. */
struct run_totals {
    uint64_t entries;
    uint32_t receivers; /* all ored together */
};

static bool encode_run(jr_bytes *columns, const struct jr_call *calls, size_t count, uint64_t time,
                       struct run_totals *totals)
{
    jr_bytes *steps = &columns[JR_STEPS];
    jr_bytes *deltas = &columns[JR_DELTAS];
    if (!JR_RESERVE(*steps, steps->count + count * JR_MAX_VARINT) ||
        !JR_RESERVE(*deltas, deltas->count + count * JR_MAX_VARINT))
        return false;
    uint8_t *step = steps->items + steps->count;
    uint8_t *delta = deltas->items + deltas->count;
    struct run_totals found = {0};
    for (size_t i = 0; i < count; i++) {
        const struct jr_call call = calls[i];
        delta = put_small(delta, call.time - time);
        time = call.time;
        if (jr_call_is_entry(&call)) {
            step = put_small(step, call.step);
            found.entries++;
            found.receivers |= call.receiver;
        } else {
            *step++ = (uint8_t)call.step;
        }
    }
    steps->count = (size_t)(step - steps->items);
    deltas->count = (size_t)(delta - deltas->items);
    *totals = found;
    return true;
}

static bool encode_receivers(jr_bytes *column, const struct jr_call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (jr_call_is_entry(&calls[i]) && !append_varint(column, calls[i].receiver))
            return false;
    return true;
}

static bool encode_calls(jr_bytes *columns, const struct jr_slice *slice, uint64_t start,
                         uint64_t *entries)
{
    bool has_receivers = false;
    for (size_t i = 0; i < slice->runs.count; i++) {
        const struct jr_run *run = &slice->runs.items[i];
        struct run_totals totals;
        if (!append_varint(&columns[JR_RUNS], run->thread) ||
            !append_varint(&columns[JR_RUNS], run->count) ||
            !encode_run(columns, slice->calls.items + run->first, run->count, start, &totals))
            return false;
        has_receivers |= totals.receivers != 0;
        if (entries != NULL)
            entries[run->thread] += totals.entries;
    }
    for (size_t i = 0; has_receivers && i < slice->runs.count; i++)
        if (!encode_receivers(&columns[JR_RECEIVERS],
                              slice->calls.items + slice->runs.items[i].first,
                              slice->runs.items[i].count))
            return false;
    return true;
}

static bool encode_events(jr_bytes *column, const struct jr_slice *slice, uint64_t time)
{
    for (size_t i = 0; i < slice->events.count; i++) {
        const struct jr_event *event = &slice->events.items[i];
        if (!append_varint(column, event->thread) || !append_varint(column, event->position) ||
            !jr_append_record(column, event, event->time - time))
            return false;
        time = event->time;
    }
    return true;
}

bool jr_encode_slice(struct jr_slice_encoder *encoder, const struct jr_slice *slice, uint64_t start,
                     uint64_t *entries)
{
    jr_bytes *columns = encoder->columns;
    encoder->payload.count = 0;
    for (size_t i = 0; i < JR_COLUMNS; i++)
        columns[i].count = 0;
    bool encoded = encode_calls(columns, slice, start, entries) &&
                   encode_events(&columns[JR_EVENTS_COLUMN], slice, start);
    for (size_t i = 0; encoded && i < JR_COLUMNS; i++)
        encoded = append_varint(&encoder->payload, columns[i].count) &&
                  jr_bytes_append(&encoder->payload, columns[i].items, columns[i].count);
    return encoded;
}

void jr_slice_encoder_free(struct jr_slice_encoder *encoder)
{
    for (size_t i = 0; i < JR_COLUMNS; i++)
        free(encoder->columns[i].items);
    free(encoder->payload.items);
}
