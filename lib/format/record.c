#include "format/record.h"

#include "format/limits.h"

#include <string.h>

uint8_t *jr_record_put(uint8_t *out, const struct jr_event *event, uint64_t delta)
{
    size_t count = jr_event_infos[event->kind].field_count;
    while (count > 0 && event->field[count - 1] == 0)
        count--;

    uint8_t numbers[JR_MAX_VARINT * (2 + JR_MAX_FIELDS)];
    uint8_t *end = jr_put_varint(jr_put_varint(numbers, delta), count);
    for (size_t i = 0; i < count; i++)
        end = jr_put_varint(end, event->field[i]);
    const size_t size = (size_t)(end - numbers);

    end = mempcpy(jr_put_varint(out + 1, size + event->text_length), numbers, size);
    if (event->text_length > 0)
        end = mempcpy(end, event->text, event->text_length);
    __atomic_store_n(out, (uint8_t)(event->kind << 2), __ATOMIC_RELEASE);
    return end;
}

bool jr_record_get(struct jr_reader *reader, struct jr_event *event, uint64_t *delta)
{
    if (reader->at >= reader->end || *reader->at == 0 || (*reader->at & 3) != 0)
        return false;
    const uint32_t kind = *reader->at++ >> 2;
    event->kind = kind < JR_EVENT_KINDS ? kind : 0;

    struct jr_reader body = jr_get_counted(reader);
    *delta = jr_get_varint(&body);
    const uint64_t count = jr_get_varint(&body);
    memset(event->field, 0, sizeof event->field);
    for (uint64_t i = 0; i < count && !body.failed; i++) {
        const uint64_t value = jr_get_varint(&body);
        if (i < jr_event_infos[event->kind].field_count)
            event->field[i] = value;
    }
    event->text = (const char *)body.at;
    event->text_length = (uint32_t)(body.end - body.at);
    return !reader->failed && !body.failed && event->text_length <= JR_MAX_TEXT;
}
