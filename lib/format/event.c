/* The tables that are generated from events.h and values.h. */
#include "format/event.h"

#include "base/array.h"

#define COUNT_FIELD(TYPE, name) +1 /* NOLINT(bugprone-macro-parentheses): one term of a sum */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the terms of a sum */
#define FIELD_COUNT(number, KIND, name, fields, class) FIELDS_OF_##KIND = (0 fields),
/* NOLINTNEXTLINE(bugprone-macro-parentheses): one term of a sum */
#define COUNT_ENUMERATED(TYPE, name) +(JR_FIELD_##TYPE > JR_FIELD_OBJECT)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the terms of a sum */
#define ENUMERATED_COUNT(number, KIND, name, fields, class) ENUMERATED_OF_##KIND = (0 fields),
enum {
    JR_RECORDS(FIELD_COUNT, COUNT_FIELD) JR_RECORDS(ENUMERATED_COUNT, COUNT_ENUMERATED)
};

#define DEFINITION(TABLE) JR_CLASS_DEFINITION, JR_SHAPE_NONE, JR_TABLE_##TABLE
#define STREAM_ONLY() JR_CLASS_STREAM_ONLY, JR_SHAPE_NONE, JR_TABLE_NONE
#define EVENT(SHAPE) JR_CLASS_EVENT, JR_SHAPE_##SHAPE, JR_TABLE_NONE
#define RESOLVED(SHAPE) JR_CLASS_RESOLVED, JR_SHAPE_##SHAPE, JR_TABLE_NONE
#define FIELD_INFO(TYPE, name) {#name, JR_FIELD_##TYPE},
#define EVENT_INFO(number, KIND, name, fields, class) \
    [number] = {#KIND, class, FIELDS_OF_##KIND, ENUMERATED_OF_##KIND, {fields}},
const struct jr_event_info jr_event_infos[JR_EVENT_KINDS] = {JR_RECORDS(EVENT_INFO, FIELD_INFO)};

_Static_assert(JR_EVENT_KINDS <= 1 << JR_KIND_BITS, "a kind is too high");
_Static_assert(sizeof(struct jr_event) ==
                   offsetof(struct jr_event, field) + sizeof(uint64_t) * JR_MAX_FIELDS,
               "a kind has more than JR_MAX_FIELDS fields");

enum unknown_value_rule {
    NOT_AN_ENUMERATION,
    KEEP,
    SKIP
};

struct type_info {
    enum unknown_value_rule rule;
    const char *const *words;
    size_t word_count;
};

#define WORDS(...) (const char *const[]){__VA_ARGS__}, JR_COUNT(((const char *[]){__VA_ARGS__}))
#define ENUMERATED_TYPE(TYPE, rule, ...) [JR_FIELD_##TYPE] = {rule, WORDS(__VA_ARGS__)},
static const struct type_info types[JR_FIELD_TYPES] = {
    [JR_FIELD_FLAG] = {NOT_AN_ENUMERATION, WORDS("no", "yes")}, JR_ENUMERATIONS(ENUMERATED_TYPE)};

const char *jr_value_name(enum jr_field_type type, uint64_t value)
{
    if (value < types[type].word_count)
        return types[type].words[value];
    return value == JR_UNKNOWN_VALUE && types[type].rule == KEEP ? "unknown" : NULL;
}

bool jr_event_check_values(struct jr_event *event, struct jr_unknown *unknown)
{
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0, left = info->enumerated_count; left > 0; i++) {
        const enum jr_field_type type = info->fields[i].type;
        left -= types[type].rule != NOT_AN_ENUMERATION;
        if (types[type].rule == NOT_AN_ENUMERATION || jr_value_name(type, event->field[i]) != NULL)
            continue;
        unknown->values++;
        if (types[type].rule == SKIP)
            return false;
        event->field[i] = JR_UNKNOWN_VALUE;
    }
    return true;
}
