/*
 * A part of HotSpot's log, turned on in the running JVM. It goes to a file in memory that has no
 * name, so the JVM never waits for the reader, and what has been read is given back at once.
 * The owner of a log keeps two threads from using it at a time.
 */
#ifndef JR_AGENT_SOURCES_VM_LOG_H
#define JR_AGENT_SOURCES_VM_LOG_H

#include "agent/hotspot/log_line.h"
#include "agent/recording/recording.h"

#include <sys/types.h>

typedef void jr_log_handler(const struct jr_log_line *line);

/* A zeroed one is closed, and reads as empty. */
struct jr_log {
    jr_log_handler *handle;
    int descriptor;
    off_t consumed;
    uint64_t ignored;
};

/* `selections` is as for -Xlog. The log stays closed if this JVM cannot give it. */
struct jr_log jr_log_open(JNIEnv *jni, const char *selections, jr_log_handler *handle);
/* Hands over every line written so far, and counts those that are not understood. No JVM call. */
void jr_log_read(struct jr_log *log);
/* Reads for the last time, and puts that count in the trace. */
void jr_log_read_last(struct jr_log *log, struct jr_recording *recording);
void jr_log_close(const struct jr_log *log, JNIEnv *jni);

#endif
