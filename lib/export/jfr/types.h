/* The types of a Flight Recorder file, with the JDK's names and fields, and their encoding. */
#ifndef JR_EXPORT_JFR_TYPES_H
#define JR_EXPORT_JFR_TYPES_H

#include "base/array.h"

/* Each is its id in the file. Those from JR_JFR_STACK to JR_JFR_GC_CAUSE have constant pools. */
enum jr_jfr_type {
    JR_JFR_METADATA,
    JR_JFR_CHECKPOINT,
    /* A constant refers only to those of later types. */
    JR_JFR_STACK = 20,
    JR_JFR_METHOD,
    JR_JFR_CLASS,
    JR_JFR_THREAD,
    JR_JFR_THREAD_GROUP,
    JR_JFR_SYMBOL,
    JR_JFR_FRAME_TYPE,
    JR_JFR_THREAD_STATE,
    JR_JFR_GC_NAME,
    JR_JFR_GC_CAUSE,
    JR_JFR_SAMPLE,
    JR_JFR_ALLOCATION,
    JR_JFR_CALL,
    JR_JFR_MONITOR_ENTER,
    JR_JFR_MONITOR_WAIT,
    JR_JFR_PARK,
    JR_JFR_SLEEP,
    JR_JFR_SOCKET_READ,
    JR_JFR_SOCKET_WRITE,
    JR_JFR_FILE_READ,
    JR_JFR_FILE_WRITE,
    JR_JFR_FILE_FORCE,
    JR_JFR_COLLECTION,
    JR_JFR_PAUSE,
    JR_JFR_OTHER_TYPES
};

/* Readers show this as "N/A". */
#define JR_JFR_UNKNOWN (UINT64_C(1) << 63)

enum {
    JR_JFR_NUMBER_ROOM = 9
};

/* Seven bits a byte, lowest first, but all eight in the ninth. */
static inline uint8_t *jr_jfr_put(uint8_t *out, uint64_t value)
{
    for (int i = 1; i < JR_JFR_NUMBER_ROOM && value >= 0x80; i++, value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

/* Once memory has run out, these add nothing more. */
struct jr_jfr_bytes {
    jr_bytes all;
    bool has_failed;
};

void jr_jfr_add_numbers(struct jr_jfr_bytes *bytes, const uint64_t *numbers, size_t count);
#define JR_JFR_ADD(bytes, ...)                                 \
    jr_jfr_add_numbers(bytes, (const uint64_t[]){__VA_ARGS__}, \
                       JR_COUNT(((const uint64_t[]){__VA_ARGS__})))
/* NULL is Java's null. */
void jr_jfr_add_text(struct jr_jfr_bytes *bytes, const char *text);

/* A record starts with its size. The first returns the place that the second needs. */
size_t jr_jfr_begin_record(struct jr_jfr_bytes *bytes, enum jr_jfr_type type);
void jr_jfr_end_record(struct jr_jfr_bytes *bytes, size_t place);

/* Adds the record that describes every type. */
void jr_jfr_add_metadata(struct jr_jfr_bytes *bytes);

#endif
