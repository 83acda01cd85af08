/*
 * A part of HotSpot's log, turned on in the running JVM. It goes to a file in memory that has no
 * name, so the JVM never waits for the reader, and what has been read is given back at once.
 * The owner of a log keeps two threads from using it at a time.
 */
#ifndef JR_AGENT_SOURCES_VM_LOG_H
#define JR_AGENT_SOURCES_VM_LOG_H

#include "agent/hotspot/log_line.h"
#include "agent/recording/thread.h"

#include <sys/types.h>

typedef void jr_log_handler(struct jr_recording *recording, const struct jr_log_line *line);

/* A zeroed one is closed, and reads as empty. */
struct jr_log {
    jr_log_parser *parse;
    jr_log_handler *handle;
    struct jr_recording *recording;
    struct jr_descriptor file;
    off_t consumed;
    uint64_t ignored;
};

/* `selections` is as for -Xlog. Returns NULL, or the reason why the log stays closed. */
const char *jr_log_open(struct jr_log *log, struct jr_recording *recording, JNIEnv *jni,
                        const char *selections, jr_log_parser *parse, jr_log_handler *handle);
/* How much the JVM has written so far. Any thread may ask. */
off_t jr_log_length(const struct jr_log *log);
/* Hands over the lines before `end`, and counts those that are not understood. No JVM call. */
void jr_log_read(struct jr_log *log, off_t end);
/* Puts that count in the trace. */
void jr_log_write_count(const struct jr_log *log);
void jr_log_close(struct jr_log *log, JNIEnv *jni);

#endif
