/* The latest pointers of the threads that have been running. Only the sampler's thread uses this.
 */
#ifndef JR_AGENT_SOURCES_SAMPLES_HISTORY_H
#define JR_AGENT_SOURCES_SAMPLES_HISTORY_H

#include "agent/recording/state.h"
#include "agent/sources/samples/pointer.h"
#include "base/units.h"

/* A thread's CPU time between two of its pointers. It is no multiple of a program's own periods. */
#define JR_POINTER_PERIOD_NS (9700 * JR_MICROSECOND)

enum {
    JR_HISTORY_SIZE = 256,
    JR_CALLERS_KEPT = 3,
    JR_KNOWN_CALLERS = 4,
};

/* An address, and the compiled method that has it, or NULL. */
struct jr_code_address {
    uint64_t address;
    jmethodID root;
};

struct jr_past_pointer {
    pid_t tid;
    uint64_t round;
    /* The CPU time that it stands for, less what samples have been given for it. */
    uint64_t credit_ns;
    struct jr_code_address at;
    /* The first words of the stack that point into other compiled methods. Some may be stale. */
    struct jr_code_address callers[JR_CALLERS_KEPT];
    /* The first of them is surely the caller. Otherwise, other calls may lie in between. */
    bool knows_caller;
};

/* The frames around a compiled method, innermost first, when a stack last had it. */
struct jr_known_callers {
    jmethodID method;
    jvmtiFrameInfo frames[JR_KNOWN_CALLERS];
};

/* Zero it, and call jr_history_open. */
struct jr_history {
    struct jr_recording *recording;
    /* NULL if no pointers can be had. */
    const struct jr_pointer_method *method;
    uint64_t round, last_opening;
    struct jr_followed_thread {
        pid_t tid; /* zero while the channel is closed */
        uint64_t period_ns, last_round, first_cpu_ns;
    } followed[JR_POINTER_CHANNELS];
    /* A ring. `count` is of all that were ever added. */
    uint64_t count;
    struct jr_past_pointer pointers[JR_HISTORY_SIZE];
    /* By a hash of the method. */
    struct jr_known_callers known_callers[JR_HISTORY_SIZE];
};

/* If no pointers can be had, the trace says why. */
void jr_history_open(struct jr_history *history, struct jr_recording *recording);
void jr_history_close(struct jr_history *history);
/* At the start of each round of samples. */
void jr_history_advance(struct jr_history *history);
/* Adds a running thread's new pointers, or begins to take them if there is room. */
void jr_history_update(struct jr_history *history, pid_t tid);

#endif
