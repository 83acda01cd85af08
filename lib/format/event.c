#include "format/event.h"

#define COUNT_FIELD(TYPE, name) +1 /* NOLINT(bugprone-macro-parentheses): one term of a sum */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the terms of a sum */
#define FIELD_COUNT(number, KIND, name, fields) FIELDS_OF_##KIND = (0 fields),
enum {
    JR_RECORDS(FIELD_COUNT, COUNT_FIELD)
};

#define FIELD_INFO(TYPE, name) {#name, JR_FIELD_##TYPE},
#define EVENT_INFO(number, KIND, name, fields) [number] = {#KIND, FIELDS_OF_##KIND, {fields}},
const struct jr_event_info jr_event_infos[JR_EVENT_KINDS] = {JR_RECORDS(EVENT_INFO, FIELD_INFO)};

_Static_assert(JR_EVENT_KINDS <= 64, "a kind must fit the six high bits of a record's tag");
_Static_assert(sizeof(struct jr_event) ==
                   offsetof(struct jr_event, field) + sizeof(uint64_t) * JR_MAX_FIELDS,
               "a kind has more than JR_MAX_FIELDS fields");
