/* The work of the thread that takes other threads' stacks. Only that thread uses any of this. */
#ifndef JR_AGENT_SOURCES_SAMPLES_SAMPLING_H
#define JR_AGENT_SOURCES_SAMPLES_SAMPLING_H

#include "agent/sources/samples/history.h"
#include "agent/stacks/frames.h"
#include "agent/stacks/state.h"

struct jr_sampling {
    struct jr_recording *recording;
    JNIEnv *jni;
    /* The stack just taken. */
    struct jr_stack_trace trace;
    /* How long taking stacks has kept every thread at a safepoint, in all. */
    uint64_t stopped_ns;
    /* The JVM's count of the time that its safepoints took to reach, or NULL. */
    const uint8_t *reach_time;
    /* A safepoint of the last round that a loop held up, or zeros. */
    struct jr_stall {
        uint64_t java_id, start_ticks, length_ns;
    } stall;
    /* Until then, it takes no stack that needs a safepoint. */
    uint64_t next_safepoint_ns;

    /* The Java ids that a round has yet to look at. */
    JR_ARRAY(uint64_t) candidates;
    /* Where the next round goes on: among the running threads, and in the table of all threads. */
    size_t next_running, next_slot;
    /* Among the threads that rest: where the next round goes on, and this round's counts. */
    size_t next_resting, resting_seen, resting_listed;
    /* When the last round began, how many like it look at every thread, and how long they take. */
    uint64_t round_start, rounds_a_turn, turn_ns;
    bool several_run; /* in the last round */
    uint64_t samples, warm_bursts;
    struct jr_history history;
    /* When their budgets will have covered the stacks of open waits, and of holders. */
    uint64_t waits_paid_until, holders_paid_until;
    /* The locks that this round has looked at. */
    struct jr_map locks;
};

/* What it keeps of each thread's wait. Read and write it only within a jr_thread_visitor. */
struct jr_sampled_thread {
    /* The wait that the rest is about, by its start. */
    uint64_t since;
    /* When its own stack is due, and its holder's. The latter is due at once for a new holder. */
    uint64_t own_due, holder_due;
    uint64_t holder;
};

static inline struct jr_sampled_thread *jr_sampled_thread_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_stack_sampler);
}

/* sampling.c: takes a thread's stack into `trace`. The second also gives its FRAME, or zero. */
bool jr_sampling_read(struct jr_sampling *sampling, uint64_t java_id);
uint32_t jr_sampling_take(struct jr_sampling *sampling, uint64_t java_id);
/* Whether the JVM would have to stop all threads for a stack, and must not be asked to. */
bool jr_sampling_avoids_safepoints(const struct jr_sampling *sampling);
/* Says that the stall kept another thread waiting. */
void jr_sampling_repay_stall(struct jr_sampling *sampling);
/* What sampling has cost so far: this thread's CPU time, and the time of its safepoints. */
uint64_t jr_sampling_cost(const struct jr_sampling *sampling);

/* running.c: says if any thread ran. It needs jr_hotspot_knows_threads. */
bool jr_sample_running(struct jr_sampling *sampling);
/* Whether a light recording has so many samples that it takes fewer from now on. */
bool jr_sampling_is_warm(const struct jr_sampling *sampling);

/* waiting.c: writes the stacks that are due for some more of the open waits, or for one. */
void jr_sample_waits(struct jr_sampling *sampling);
void jr_sample_wait(struct jr_sampling *sampling, uint64_t java_id);
/* Whether the budget for holders has room for a look between two rounds. */
bool jr_sampling_can_afford_alarm(const struct jr_sampling *sampling);
/* Puts so much more down to that budget. */
void jr_sampling_charge_holders(struct jr_sampling *sampling, uint64_t cost);

#endif
