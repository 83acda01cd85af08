/* One line of HotSpot's log, decorated with timenanos and tid. Free of JVMTI. */
#ifndef JR_AGENT_HOTSPOT_LOG_LINE_H
#define JR_AGENT_HOTSPOT_LOG_LINE_H

#include "format/values.h"

#include <stdint.h>

enum jr_log_kind {
    JR_LOG_UNKNOWN,
    /* Understood, and of no use. */
    JR_LOG_CHATTER,

    /* These three have a `pause_kind` and a name, which the last may lack, for their cause. */
    JR_LOG_OPERATION,
    JR_LOG_COLLECTION,
    /* It and a stall have just ended, and have a duration. */
    JR_LOG_SAFEPOINT,
    JR_LOG_STALL,

    /* These two have an id, perhaps a tier, and a name such as java.lang.String::length. */
    JR_LOG_COMPILING,
    JR_LOG_NOT_ENTRANT,
    /* Has a tier, a class name, a method and a descriptor. */
    JR_LOG_INSTALLED,

    /* The rest have a class name. */
    JR_LOG_REQUIRED,
    /* Its superclasses are ready, and its initialiser starts, or it has none. */
    JR_LOG_INITIALISER,
    JR_LOG_NO_INITIALISER,
    JR_LOG_RECURSIVE,
    JR_LOG_WAITING,
    JR_LOG_INITIALISED,
    JR_LOG_ERRONEOUS,
};

struct jr_log_line {
    enum jr_log_kind kind;
    uint64_t monotonic;
    uint64_t os_thread;
    uint64_t id;
    uint64_t tier;
    const char *name;
    const char *method;
    const char *descriptor;
    enum jr_pause_kind pause_kind;
    uint64_t duration, reach_ns;
};

/* Takes a line without its ending. It edits the text, and the result points into it. */
typedef struct jr_log_line jr_log_parser(char *text);
/* For the tags of the compilers and of class initialisation. */
struct jr_log_line jr_log_line_parse(char *text);
/* For the tags `safepoint` and `gc`. */
struct jr_log_line jr_pause_line_parse(char *text);

#endif
