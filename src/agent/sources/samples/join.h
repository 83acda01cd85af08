/*
 * Joins a stack and a pointer. The JVM gives a stack only at a safepoint, so its outer frames are
 * right and its innermost ones are biased. A pointer has no callers, but it has no bias either.
 *
 * So each stack takes its innermost frames from a recent pointer that fits it, and uses up that
 * pointer's CPU time. Code that stacks keep missing is left with unused time, and wins the next
 * one.
 */
#ifndef JR_AGENT_SOURCES_SAMPLES_JOIN_H
#define JR_AGENT_SOURCES_SAMPLES_JOIN_H

#include "agent/sources/samples/history.h"
#include "agent/stacks/frames.h"

struct jr_join {
    pid_t tid;
    /* The CPU time that the stack stands for. */
    uint64_t cpu_ns;
    /* The first round of those in a row in which its stack has had this innermost method. */
    uint64_t stayed_since;
};

/* Changes the trace, and returns its FRAME or zero. With no pointer that fits, it stays as it is.
 */
uint32_t jr_join_pointer(struct jr_history *history, JNIEnv *jni, struct jr_stack_trace *trace,
                         struct jr_join join);

/*
 * The same for a stack that a loop with no safepoint kept back, which is therefore of a later
 * moment, or empty. Returns zero, with the trace unchanged, unless most new pointers agree.
 */
uint32_t jr_join_loop(struct jr_history *history, JNIEnv *jni, struct jr_stack_trace *trace,
                      pid_t tid);

#endif
