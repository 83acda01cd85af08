#include "format/record.h"

#include "format/limits.h"

#include <string.h>

#define CHECK_KIND(number, KIND, name, fields, class)                                   \
    _Static_assert((number) < JR_TAG_SHORT_LEAF >> 2 || (number) >= JR_FIRST_HIGH_KIND, \
                   #KIND " has a reserved number");
JR_RECORDS(CHECK_KIND, NO_FIELD)

uint8_t *jr_record_put(uint8_t *out, const struct jr_event *event, uint64_t delta)
{
    size_t count = jr_event_infos[event->kind].field_count;
    while (count > 0 && event->field[count - 1] == 0)
        count--;

    const bool is_high = event->kind >= JR_FIRST_HIGH_KIND;
    /* The length nearly always takes one byte, so the numbers are written where they will stay. */
    uint8_t *const numbers = out + 2;
    uint8_t *end = jr_put_varint(jr_put_varint(numbers, delta), count + is_high);
    if (is_high)
        end = jr_put_varint(end, event->kind);
    for (size_t i = 0; i < count; i++)
        end = jr_put_varint(end, event->field[i]);
    const size_t size = (size_t)(end - numbers);

    uint8_t length[JR_MAX_VARINT];
    const size_t length_size = (size_t)(jr_put_varint(length, size + event->text_length) - length);
    if (length_size > 1) {
        end = (uint8_t *)memmove(out + 1 + length_size, numbers, size) + size;
        memcpy(out + 1, length, length_size);
    }
    out[1] = length[0];
    if (event->text_length > 0)
        end = mempcpy(end, event->text, event->text_length);
    __atomic_store_n(out, (uint8_t)(is_high ? JR_TAG_HIGH_KIND : event->kind << 2),
                     __ATOMIC_RELEASE);
    return end;
}

/* Zero if this release does not know it. A high kind takes one of the `count` fields. */
static uint32_t get_kind(uint8_t tag, struct jr_reader *body, uint64_t *count)
{
    uint64_t kind = tag >> 2;
    if (tag == JR_TAG_HIGH_KIND && *count > 0) {
        --*count;
        kind = jr_get_varint(body);
        kind = kind >= JR_FIRST_HIGH_KIND ? kind : 0;
    }
    return jr_is_known_kind(kind) ? (uint32_t)kind : 0;
}

/* Returns how many of them this release does not know, not counting zeros, which say nothing. */
static uint64_t get_fields(struct jr_reader *body, uint64_t count, struct jr_event *event)
{
    uint64_t unknown = 0;
    memset(event->field, 0, sizeof event->field);
    for (uint64_t i = 0; i < count && !body->failed; i++) {
        const uint64_t value = jr_get_varint(body);
        if (i < jr_event_infos[event->kind].field_count)
            event->field[i] = value;
        else
            unknown += value != 0;
    }
    return unknown;
}

bool jr_record_get(struct jr_reader *reader, struct jr_event *event, uint64_t *delta,
                   struct jr_unknown *unknown)
{
    if (reader->at >= reader->end || *reader->at == 0 || (*reader->at & 3) != 0)
        return false;
    const uint8_t tag = *reader->at++;
    struct jr_reader body = jr_get_counted(reader);
    *delta = jr_get_varint(&body);
    uint64_t count = jr_get_varint(&body);
    event->kind = get_kind(tag, &body, &count);
    const uint64_t unknown_fields = get_fields(&body, count, event);
    event->text = (const char *)body.at;
    event->text_length = (uint32_t)(body.end - body.at);
    if (reader->failed || body.failed || event->text_length > JR_MAX_TEXT)
        return false;

    if (event->kind == 0 || (event->kind == JR_EVENT_END && !jr_is_known_kind(event->end.kind))) {
        unknown->records++;
        event->kind = 0;
    } else if (jr_event_check_values(event, unknown)) {
        unknown->fields += unknown_fields;
    } else {
        event->kind = 0;
    }
    return true;
}
