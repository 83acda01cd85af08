#include "format/limits.h"
#include "format/record.h"
#include "model/bounds.h"
#include "trace/merged/decode.h"

#include <string.h>

struct columns {
    struct jr_reader runs, steps, deltas, receivers, events;
};

/* Nearly all values take one byte or two, in no order that a branch could learn. */
static inline uint64_t get_small(struct jr_reader *reader)
{
    uint16_t pair = 0;
    memcpy(&pair, reader->at, sizeof pair);
    if (__builtin_expect((pair & 0x8080) == 0x8080 || reader->end - reader->at < 2, 0)) {
        struct jr_reader slow = *reader;
        const uint64_t value = jr_get_varint(&slow);
        *reader = slow;
        return value;
    }
    const uint32_t has_second = pair >> 7 & 1;
    reader->at += 1 + has_second;
    return (pair & 0x7fU) | (pair >> 1 & 0x3f80U & (0 - has_second));
}

static bool decode_calls(struct columns *columns, const struct jr_section *section,
                         const struct jr_catalogue *catalogue, struct jr_call *calls, size_t count)
{
    struct jr_reader steps = columns->steps;
    struct jr_reader deltas = columns->deltas;
    const uint64_t step_limit = catalogue->methods.count + JR_STEP_ENTRY;
    const uint64_t end = section->end;
    uint64_t time = section->start;
    for (size_t i = 0; i < count; i++) {
        const uint64_t step = get_small(&steps);
        const uint64_t delta = get_small(&deltas);
        if (step >= step_limit || delta > end - time)
            return false;
        time += delta;
        calls[i] = (struct jr_call){time, (uint32_t)step, 0};
    }
    columns->steps = steps;
    columns->deltas = deltas;
    for (size_t i = 0; i < count && columns->receivers.at < columns->receivers.end; i++)
        if (jr_call_is_entry(&calls[i]))
            calls[i].receiver = (uint32_t)jr_get_varint(&columns->receivers);
    return !steps.failed && !deltas.failed && !columns->receivers.failed;
}

static bool decode_runs(struct columns *columns, const struct jr_section *section,
                        const struct jr_catalogue *catalogue, struct jr_slice *slice,
                        struct jr_error *error)
{
    while (columns->runs.at < columns->runs.end) {
        const uint64_t thread = jr_get_varint(&columns->runs);
        const uint64_t count = jr_get_varint(&columns->runs);
        if (thread == 0 || thread >= catalogue->threads.count || count == 0 ||
            count > JR_MAX_SLICE_CALLS - slice->calls.count ||
            jr_slice_run(slice, (uint32_t)thread) != NULL)
            return false;
        struct jr_call *calls = jr_slice_extend(slice, (uint32_t)thread, count);
        if (calls == NULL)
            return jr_fail_memory(error);
        if (!decode_calls(columns, section, catalogue, calls, count))
            return false;
    }
    return true;
}

static bool fits_its_run(const struct jr_slice *slice, const struct jr_event *event,
                         uint64_t position)
{
    const struct jr_run *run = jr_slice_run(slice, event->thread);
    if (run == NULL || position > run->count)
        return position == 0;
    const struct jr_call *calls = slice->calls.items + run->first;
    return (position == 0 || calls[position - 1].time <= event->time) &&
           (position == run->count || event->time <= calls[position].time);
}

static bool decode_events(struct jr_reader reader, const struct jr_section *section,
                          const struct jr_catalogue *catalogue, struct jr_slice *slice,
                          struct jr_error *error)
{
    struct jr_event event = {.time = section->start};
    while (reader.at < reader.end) {
        const uint64_t thread = jr_get_varint(&reader);
        const uint64_t position = jr_get_varint(&reader);
        uint64_t delta = 0;
        if (!jr_record_get(&reader, &event, &delta, &slice->unknown) || thread == 0 ||
            thread >= catalogue->threads.count || delta > section->end - event.time ||
            slice->events.count == JR_MAX_SLICE_EVENTS)
            return false;
        event.time += delta;
        event.thread = (uint32_t)thread;
        if (!jr_is_event(event.kind)) {
            slice->unknown.records += event.kind != 0;
            continue;
        }
        if (!jr_fields_are_valid(catalogue, &event) || !fits_its_run(slice, &event, position) ||
            (jr_event_is_span(&event) && event.field[JR_DURATION_FIELD] == JR_UNTIL_END))
            return false;
        if (!jr_slice_add_event(slice, &event))
            return jr_fail_memory(error);
        slice->events.items[slice->events.count - 1].position = (uint32_t)position;
    }
    return true;
}

bool jr_decode_slice(struct jr_reader reader, uint32_t version, const struct jr_section *section,
                     const struct jr_catalogue *catalogue, struct jr_slice *slice,
                     struct jr_error *error)
{
    struct columns columns = {0};
    if (version > 1)
        columns.deltas = jr_get_counted(&reader);
    columns.runs = jr_get_counted(&reader);
    columns.steps = jr_get_counted(&reader);
    if (version <= 1)
        columns.deltas = jr_get_counted(&reader);
    columns.receivers = jr_get_counted(&reader);
    columns.events = jr_get_counted(&reader);
    while (reader.at < reader.end && !reader.failed) {
        const struct jr_reader column = jr_get_counted(&reader);
        slice->unknown.fields += column.at < column.end;
    }
    slice->end = section->end;
    return !reader.failed && decode_runs(&columns, section, catalogue, slice, error) &&
           decode_events(columns.events, section, catalogue, slice, error) &&
           (jr_slice_seal(slice) || jr_fail_memory(error));
}
