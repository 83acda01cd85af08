/* Turns the JVM's stack traces into FRAME definitions. */
#ifndef JR_AGENT_STACKS_FRAMES_H
#define JR_AGENT_STACKS_FRAMES_H

#include "agent/recording/thread.h"
#include "format/limits.h"

/* Innermost first. One frame is left for the mark of a stack that was too deep. */
struct jr_stack_trace {
    jint count;
    jvmtiFrameInfo frames[JR_MAX_STACK_FRAMES - 1];
};

/* False if the thread has ended, or has no Java frames. */
bool jr_frames_read(struct jr_recording *recording, jthread thread, struct jr_stack_trace *trace);
/* The innermost FRAME, or zero. */
uint32_t jr_frames_intern(struct jr_recording *recording, JNIEnv *jni,
                          const struct jr_stack_trace *trace);

#endif
