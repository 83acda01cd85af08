/* A decoded record, and what its fields mean. */
#ifndef JR_FORMAT_EVENT_H
#define JR_FORMAT_EVENT_H

#include "format/events.h"
#include "format/values.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JR_TABLE_CONSTANT(KIND, name, limit) JR_TABLE_##KIND,
enum jr_table_kind {
    JR_TABLE_NONE,
    JR_TABLES(JR_TABLE_CONSTANT) JR_TABLE_COUNT
};
#undef JR_TABLE_CONSTANT

#define JR_TYPE_CONSTANT(TYPE, ...) JR_FIELD_##TYPE,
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
    JR_TABLES(JR_TYPE_CONSTANT)
    /* Java's own thread id in a raw file; a THREAD once read. */
    JR_FIELD_JAVA_THREAD,
    /* A number under 2^32, unique in its JVM. */
    JR_FIELD_OBJECT,
    JR_ENUMERATIONS(JR_TYPE_CONSTANT) JR_FIELD_TYPES
};
#undef JR_TYPE_CONSTANT

#define JR_UNTIL_END UINT64_MAX

#define JR_KIND_CONSTANT(number, KIND, name, fields, class) JR_EVENT_##KIND = (number),
enum jr_event_kind {
    JR_RECORDS(JR_KIND_CONSTANT, JR_NO_FIELD)
};
#undef JR_KIND_CONSTANT

/* Its size is one more than the highest kind, whatever the order of the table's lines. */
#define JR_KIND_BYTES(number, KIND, name, fields, class) char name[(number) + 1];
union jr_kind_range {
    JR_RECORDS(JR_KIND_BYTES, JR_NO_FIELD)
};
#undef JR_KIND_BYTES

enum {
    /* For arrays by kind. Not every number under it is a kind: see jr_is_known_kind. */
    JR_EVENT_KINDS = sizeof(union jr_kind_range),
    /* Every kind, in any release, fits so many bits. */
    JR_KIND_BITS = 10,
    JR_MAX_FIELDS = 12,
    JR_DURATION_FIELD = 1,
};

enum jr_record_class {
    JR_CLASS_UNKNOWN,
    JR_CLASS_DEFINITION,
    JR_CLASS_STREAM_ONLY,
    JR_CLASS_EVENT,
    JR_CLASS_RESOLVED,
};

/* How a timeline draws an event. */
enum jr_shape {
    /* Not at all: thread states, arrows or rows already show it. */
    JR_SHAPE_NONE,
    JR_SHAPE_INSTANT,
    JR_SHAPE_SPAN,
    JR_SHAPE_ARROW,
    JR_SHAPE_VARIABLE,
    /* An instant where its duration is zero. jr_event_shape makes the choice. */
    JR_SHAPE_SPAN_OR_INSTANT,
};

#define JR_FIELD_MEMBER(TYPE, name) uint64_t name;
#define JR_KIND_MEMBER(number, KIND, name, fields, class) \
    struct {                                              \
        fields                                            \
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
    enum jr_record_class record_class;
    enum jr_shape shape;      /* of an event */
    enum jr_table_kind table; /* that a definition adds a row to */
    size_t field_count, enumerated_count;
    struct jr_field_info fields[JR_MAX_FIELDS];
};

/* By kind; the entry of a number that is no kind, such as 0, is blank. */
extern const struct jr_event_info jr_event_infos[JR_EVENT_KINDS];

static inline bool jr_is_known_kind(uint64_t kind)
{
    return kind < JR_EVENT_KINDS && jr_event_infos[kind].record_class != JR_CLASS_UNKNOWN;
}

static inline bool jr_is_definition(uint32_t kind)
{
    return jr_event_infos[kind].record_class == JR_CLASS_DEFINITION;
}

/* Whether a resolved slice may hold it. */
static inline bool jr_is_event(uint32_t kind)
{
    return jr_event_infos[kind].record_class >= JR_CLASS_EVENT;
}

/* Whether a raw stream may hold it. */
static inline bool jr_is_recorded(uint32_t kind)
{
    return jr_event_infos[kind].record_class == JR_CLASS_STREAM_ONLY ||
           jr_event_infos[kind].record_class == JR_CLASS_EVENT;
}

static inline bool jr_event_is_span(const struct jr_event *event)
{
    return jr_event_infos[event->kind].fields[JR_DURATION_FIELD].type == JR_FIELD_DURATION;
}

static inline uint64_t jr_event_end(const struct jr_event *event)
{
    return event->time + (jr_event_is_span(event) ? event->field[JR_DURATION_FIELD] : 0);
}

static inline enum jr_shape jr_event_shape(const struct jr_event *event)
{
    const enum jr_shape shape = jr_event_infos[event->kind].shape;
    if (shape != JR_SHAPE_SPAN_OR_INSTANT)
        return shape;
    return jr_event_end(event) > event->time ? JR_SHAPE_SPAN : JR_SHAPE_INSTANT;
}

/* The field of a CPU_USE that has a part's time. They are in order, around the duration. */
static inline size_t jr_cpu_part_field(size_t part)
{
    return part + (part >= JR_DURATION_FIELD);
}

static inline bool jr_arrow_crosses_jvms(uint64_t kind)
{
    return kind == JR_ARROW_MESSAGE || kind == JR_ARROW_SOCKET;
}

/* An END's key has the type of the first field of the span that it ends. */
static inline enum jr_field_type jr_field_type_of(const struct jr_event *event, size_t field)
{
    if (event->kind == JR_EVENT_END && field == 1 && event->end.kind < JR_EVENT_KINDS)
        return jr_event_infos[event->end.kind].fields[0].type;
    return jr_event_infos[event->kind].fields[field].type;
}

/* The table that a field's id points into; JR_TABLE_NONE if it holds no id. */
static inline enum jr_table_kind jr_field_table(enum jr_field_type type)
{
#define JR_ID_TYPE(KIND, name, limit) [JR_FIELD_##KIND] = JR_TABLE_##KIND,
    static const enum jr_table_kind tables[JR_FIELD_TYPES] = {
        [JR_FIELD_JAVA_THREAD] = JR_TABLE_THREAD, JR_TABLES(JR_ID_TYPE)};
#undef JR_ID_TYPE
    return tables[type];
}

/* The word for an enumerated value or a flag, as outputs show it; NULL if there is none. */
const char *jr_value_name(enum jr_field_type type, uint64_t value);

/* What a reader skipped because a later release added it. */
struct jr_unknown {
    uint64_t records, fields, values;
};

static inline void jr_unknown_add(struct jr_unknown *sum, struct jr_unknown more)
{
    sum->records += more.records;
    sum->fields += more.fields;
    sum->values += more.values;
}

static inline bool jr_unknown_any(struct jr_unknown unknown)
{
    return (unknown.records | unknown.fields | unknown.values) != 0;
}

/*
 * Applies the rule of JR_ENUMERATIONS to each value that has no word, and counts it. False if the
 * record is to be skipped.
 */
bool jr_event_check_values(struct jr_event *event, struct jr_unknown *unknown);

#endif
