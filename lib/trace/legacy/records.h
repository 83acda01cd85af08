/* The records of a trace file of 2006. See docs/jrastro-2006.md. */
#ifndef JR_TRACE_LEGACY_RECORDS_H
#define JR_TRACE_LEGACY_RECORDS_H

#include "base/error.h"
#include "format/limits.h"

#include <stddef.h>

/* X(number, NAME, types): a hexadecimal digit for each value; 1 is a string, 4 a u64, 7 a u32. */
#define JR_LEGACY_EVENTS(X)                                              \
    X(65, ENTER_KNOWN, 0x77) /* tag, method */                           \
    X(66, RETURN, 0)                                                     \
    X(81, GC_START, 0)                                                   \
    X(82, GC_END, 0)                                                     \
    X(83, FREE, 0x7)       /* tag */                                     \
    X(84, ALLOC, 0x471)    /* bytes, tag, class */                       \
    X(554, CLASS, 0x71)    /* id, name */                                \
    X(555, METHOD, 0x7771) /* id, class, flags, name */                  \
    X(990, WAITED, 0x7)    /* tag, as in the next four */                \
    X(991, WAIT, 0x7)                                                    \
    X(993, THROW, 0x7)                                                   \
    X(994, ACQUIRE, 0x7)                                                 \
    X(995, BLOCK, 0x7)                                                   \
    X(992, ENTER_NEW, 0x4771) /* bytes, tag, method, class */            \
    X(996, UNWIND, 0)                                                    \
    X(997, ENTER_STATIC, 0x7) /* method */                               \
    X(998, THREAD_END, 0)                                                \
    X(999, THREAD_START, 0x77771) /* n, priority, daemon, group, name */ \
    X(16382, STOP, 0)                                                    \
    X(16383, INIT, 0x441) /* the JVM's id, the file's id, host */

#define JR_LEGACY_CONSTANT(number, NAME, types) JR_LEGACY_##NAME = (number),
enum jr_legacy_event {
    JR_LEGACY_EVENTS(JR_LEGACY_CONSTANT)
};
#undef JR_LEGACY_CONSTANT

enum {
    JR_LEGACY_MOST_VALUES = 16
};

/* A file, and the record last read from it. */
struct jr_legacy_reader {
    const uint8_t *bytes; /* mapped, so that it holds no descriptor */
    size_t size;
    const char *path;
    bool is_big_endian, has_stopped;
    uint64_t offset, record_offset;
    uint64_t file_id;
    uint64_t base; /* Unix seconds */
    enum jr_status fault;

    uint32_t event;
    uint64_t time; /* Unix nanoseconds */
    uint64_t values[JR_LEGACY_MOST_VALUES];
    char text[JR_MAX_TEXT + 1];
};

/* The two ids of a file that is named rastro-JVM-FILE.rst. */
bool jr_legacy_parse_name(const char *path, uint64_t *jvm_id, uint64_t *file_id);

/* Whether it begins as libRastro's files do, or is one that a killed JVM left empty. */
bool jr_legacy_recognise(const char *path);

/* NULL on failure, as for a file of the later libRastro. `path` must outlive the reader. */
struct jr_legacy_reader *jr_legacy_open(const char *path, struct jr_error *error);

/* False at STOP, at the end, and at a fault: nothing marks where the next record would start. */
bool jr_legacy_next(struct jr_legacy_reader *reader);

/* Puts its fault, if it met one, into `damage`. Returns whether it did. */
bool jr_legacy_report(const struct jr_legacy_reader *reader, struct jr_error *damage);

void jr_legacy_rewind(struct jr_legacy_reader *reader);
void jr_legacy_close(struct jr_legacy_reader *reader);

#endif
