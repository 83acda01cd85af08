/* The JVMs that have recorded into a raw directory, each in a folder of its own. */
#ifndef JR_RECORD_JVMS_H
#define JR_RECORD_JVMS_H

#include "base/array.h"
#include "base/error.h"

typedef JR_ARRAY(char *) jvm_folders;

bool jvms_find(jvm_folders *jvms, const char *raw_directory, struct jr_error *error);
void jvms_free(jvm_folders *jvms);

/* Whether one is recording, and its trace has not ended by itself, as at its size limit. */
bool jvms_are_writing(const jvm_folders *jvms);

/* Waits until none is recording; false if one still is when the time is up. */
bool jvms_await(const jvm_folders *jvms, uint64_t nanoseconds);

/* Asks those that are recording to stop. */
void jvms_request_stop(const jvm_folders *jvms);

#endif
