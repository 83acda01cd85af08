/* A decoded record, and what its fields mean. */
#ifndef JR_FORMAT_EVENT_H
#define JR_FORMAT_EVENT_H

#include "format/events.h"
#include "format/values.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum jr_field_type {
    JR_FIELD_NUMBER,
    JR_FIELD_FLAG,
    JR_FIELD_SIGNED, /* zigzag: see varint.h */
    JR_FIELD_DOUBLE, /* the bits of an IEEE 754 double */
    /*
     * Nanoseconds; always the second field. A raw span either gives it or has JR_UNTIL_END
     * there, and is ended by an END record.
     */
    JR_FIELD_DURATION,
    /* Ids of definitions: a JVM's own in a raw file, the catalogue's once read. */
    JR_FIELD_NAME,
    JR_FIELD_METHOD,
    JR_FIELD_THREAD,
    JR_FIELD_LOCK,
    JR_FIELD_PROBE,
    /* Java's own thread id in a raw file; a THREAD once read. */
    JR_FIELD_JAVA_THREAD,
    /* A number under 2^32, unique in its JVM. */
    JR_FIELD_OBJECT,
    /* The enumerations of values.h. */
    JR_FIELD_THREAD_KIND,
    JR_FIELD_THREAD_STATE,
    JR_FIELD_LOCK_KIND,
    JR_FIELD_WAKE_CAUSE,
    JR_FIELD_ARROW_KIND,
    JR_FIELD_OUTCOME,
    JR_FIELD_CLASS_PHASE,
    JR_FIELD_CODE_CHANGE,
    JR_FIELD_REMARK_KIND,
};

#define JR_UNTIL_END UINT64_MAX

#define JR_KIND_CONSTANT(number, KIND, name, fields) JR_EVENT_##KIND = (number),
enum jr_event_kind {
    JR_RECORDS(JR_KIND_CONSTANT, JR_NO_FIELD) JR_EVENT_KINDS
};
#undef JR_KIND_CONSTANT

enum {
    JR_MAX_FIELDS = 7,
    JR_DURATION_FIELD = 1,
    JR_FIRST_EVENT = JR_EVENT_THREAD_START
};

#define JR_FIELD_MEMBER(TYPE, name) uint64_t name;
#define JR_KIND_MEMBER(number, KIND, name, fields) \
    struct {                                       \
        fields                                     \
    } name;

/*
 * Build one as (struct jr_event){.kind = JR_EVENT_BLOCK, .block = {.lock = 1}}. Only the fields
 * of its kind are meaningful.
 */
struct jr_event {
    uint64_t time;
    /* Not terminated, and borrowed from whoever hands the event over. */
    const char *text;
    uint32_t text_length;
    uint32_t kind;
    uint32_t thread;
    /* In a slice: how many of its thread's calls there come before it. */
    uint32_t position;
    union {
        uint64_t field[JR_MAX_FIELDS];
        JR_RECORDS(JR_KIND_MEMBER, JR_FIELD_MEMBER)
    };
};

#undef JR_KIND_MEMBER
#undef JR_FIELD_MEMBER

struct jr_field_info {
    const char *name;
    enum jr_field_type type;
};

struct jr_event_info {
    const char *label; /* THREAD_START */
    size_t field_count;
    struct jr_field_info fields[JR_MAX_FIELDS];
};

/* By kind; entry 0 is blank. */
extern const struct jr_event_info jr_event_infos[JR_EVENT_KINDS];

static inline bool jr_event_is_span(const struct jr_event *event)
{
    return jr_event_infos[event->kind].fields[JR_DURATION_FIELD].type == JR_FIELD_DURATION;
}

static inline uint64_t jr_event_end(const struct jr_event *event)
{
    return event->time + (jr_event_is_span(event) ? event->field[JR_DURATION_FIELD] : 0);
}

/* An END's key has the type of the first field of the span that it ends. */
static inline enum jr_field_type jr_field_type_of(const struct jr_event *event, size_t field)
{
    if (event->kind == JR_EVENT_END && field == 1 && event->end.kind < JR_EVENT_KINDS)
        return jr_event_infos[event->end.kind].fields[0].type;
    return jr_event_infos[event->kind].fields[field].type;
}

/* The word for an enumerated value or a flag, as outputs show it; NULL if there is none. */
const char *jr_value_name(enum jr_field_type type, uint64_t value);

#endif
