/*
 * Stacks for other sources. A stack is the id of its innermost FRAME, and is zero if the group
 * `stacks` is off, or the stack could not be had. `self` is the running thread.
 *
 * Those that take a JNIEnv may call JVMTI, so not under a lock, in a critical call or a GC
 * callback, or while a carrier changes threads. They leave a pending exception and errno alone.
 */
#ifndef JR_AGENT_STACKS_STACKS_H
#define JR_AGENT_STACKS_STACKS_H

#include "agent/recording/thread.h"

/* A stack for a record. One that is inferred was not taken, but repeats an earlier one. */
struct jr_wait_stack {
    uint32_t frame;
    bool is_inferred;
};

/* It costs about 1 us, and 0.1 us more for each frame. */
uint32_t jr_stack_take(JNIEnv *jni, struct jr_java_thread *self);

typedef bool jr_class_test(const char *class_name);

/* The frames of a library: so many innermost ones, a hook's included, and any of its classes. */
struct jr_library_frames {
    jint innermost;
    jr_class_test *has_class;
};

/* The same, but it ends where the program called the library that the thread is in. */
uint32_t jr_stack_take_outside(JNIEnv *jni, struct jr_java_thread *self,
                               struct jr_library_frames library);

/*
 * Begins the wait of a BLOCK, WAIT, PARK, SLEEP or IO that has just been written. Until it ends,
 * the sampler writes a WAIT_STACK if it lasts. Waits do not nest: a later one takes over.
 */
void jr_stack_follow_wait(struct jr_java_thread *thread, const struct jr_event *event);
/* Ends it, and writes its WAIT_STACK if it was long. The record of its end must follow. */
void jr_stack_write_wait(struct jr_java_thread *self);
/* Ends it with no stack, and no call to the JVM. */
void jr_stack_forget_wait(struct jr_java_thread *thread);
/* The running thread's stack, if it is about to end a long wait. `target` is a Java id. */
struct jr_wait_stack jr_stack_of_unparker(JNIEnv *jni, struct jr_java_thread *self,
                                          uint64_t target);
struct jr_wait_stack jr_stack_of_notifier(JNIEnv *jni, struct jr_java_thread *self, uint32_t lock);

#endif
