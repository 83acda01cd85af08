/* Turns the JVM's stack traces into FRAME definitions. */
#ifndef JR_AGENT_STACKS_FRAMES_H
#define JR_AGENT_STACKS_FRAMES_H

#include "agent/recording/thread.h"
#include "format/limits.h"

enum {
    /* What is kept of a deep stack. The room that this leaves is for a sample's inlined frames. */
    JR_INNER_FRAMES = 320,
    JR_OUTER_FRAMES = 127,
};

/* Innermost first. A frame with no method stands for some that are not known. */
struct jr_stack_trace {
    jint count;
    jvmtiFrameInfo frames[JR_MAX_STACK_FRAMES - 1];
};

/* False if the thread has ended, or has no Java frames. */
bool jr_frames_read(struct jr_recording *recording, jthread thread, struct jr_stack_trace *trace);
/* The innermost FRAME, or zero. */
uint32_t jr_frames_intern(struct jr_recording *recording, JNIEnv *jni,
                          const struct jr_stack_trace *trace);
/* A FRAME inside `parent` for code that has no Java method. Like the JDK's, it is no site. */
uint32_t jr_frames_add_named(struct jr_recording *recording, uint32_t parent, const char *kind,
                             const char *name);

#endif
