/*
 * The thread that takes other threads' stacks. JVMTI needs a Java thread for that, and hides one
 * that it has started itself from the program.
 */
#include "agent/hotspot/counters.h"
#include "agent/hotspot/threads.h"
#include "agent/sources/samples/sampling.h"
#include "agent/writer/clock.h"
#include "base/hash.h"

#include <stdlib.h>

#define SHORTEST_INTERVAL_NS (10 * JR_MILLISECOND)
#define LONGEST_INTERVAL_NS JR_SECOND
/* Merely to wake costs time, so the rounds slow down to this while they find nothing running. */
#define IDLE_INTERVAL_NS (50 * JR_MILLISECOND)
/* How far the budget may be overdrawn, in the time that it takes to pay that back. */
#define CREDIT_NS (10 * JR_SECOND)

enum {
    /* Rounds are so far apart that samples take at most this fraction of one CPU. */
    BUDGET_DIVISOR = 100,
    MOST_MILLISECONDS_TO_END = 2000,
};

struct stack_sampler {
    _Atomic bool must_end, is_alive;
};

static struct stack_sampler *sampler_of(const struct jr_recording *recording)
{
    return recording->sources[JR_SOURCE_stack_sampler].state;
}

static struct jr_stacks *stacks_of(const struct jr_recording *recording)
{
    return recording->sources[JR_SOURCE_stacks].state;
}

static bool goes_on(const struct jr_recording *recording)
{
    return !sampler_of(recording)->must_end && !jr_store_halted(&recording->store);
}

/* Semaphores go by the wall clock, so setting that back delays one round. */
static void wait_for_wake_up(struct jr_stacks *stacks, uint64_t nanoseconds)
{
    const uint64_t until = jr_clock_ns(CLOCK_REALTIME) + nanoseconds;
    (void)sem_timedwait(&stacks->wake_up,
                        &(struct timespec){(time_t)(until / JR_SECOND), (long)(until % JR_SECOND)});
}

/* Between two rounds, it looks at the holder of each lock that raises the alarm. */
static void rest(struct jr_sampling *sampling, uint64_t nanoseconds)
{
    struct jr_stacks *stacks = stacks_of(sampling->recording);
    uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    for (const uint64_t until = now + nanoseconds; now < until && goes_on(sampling->recording);
         now = jr_clock_ns(CLOCK_MONOTONIC)) {
        if (jr_sampling_can_afford_alarm(sampling))
            stacks->alarm = JR_ALARM_ARMED;
        wait_for_wake_up(stacks, until - now);
        const uint64_t waiter = atomic_exchange(&stacks->alarm, 0);
        if (waiter == 0 || waiter == JR_ALARM_ARMED)
            continue;
        const uint64_t before = jr_sampling_cost(sampling);
        jr_clock_pause(JR_LONG_WAIT_NS * 2 / 3);
        /* It has woken twice. */
        jr_sampling_charge_holders(sampling, 2 * (jr_sampling_cost(sampling) - before));
        jr_sample_wait(sampling, waiter);
    }
}

static void sample_until_end(struct jr_sampling *sampling)
{
    uint64_t paid_until = 0;
    uint64_t least = SHORTEST_INTERVAL_NS;
    while (goes_on(sampling->recording)) {
        const uint64_t before = jr_sampling_cost(sampling);
        if (!jr_sample_running(sampling))
            least = JR_MIN(2 * least, IDLE_INTERVAL_NS);
        else
            least = jr_sampling_is_warm(sampling) ? 2 * SHORTEST_INTERVAL_NS : SHORTEST_INTERVAL_NS;
        const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
        paid_until =
            JR_MAX(paid_until, now) + (jr_sampling_cost(sampling) - before) * BUDGET_DIVISOR;
        jr_sample_waits(sampling);

        const uint64_t owed = paid_until - JR_MIN(paid_until, now + CREDIT_NS);
        const uint64_t interval = JR_MIN(JR_MAX(owed, least), LONGEST_INTERVAL_NS);
        /* An uneven pace cannot fall into step with the program's own timers. */
        rest(sampling, interval * 3 / 4 + jr_digest(0, before) % (interval / 2));
    }
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *started_for)
{
    (void)jvmti;
    struct jr_recording *recording = jr_recording_current();
    if (recording != started_for)
        return;
    sampler_of(recording)->is_alive = true;
    struct jr_sampling sampling = {.recording = recording,
                                   .jni = jni,
                                   .reach_time = jr_counter_find("sun.rt.safepointSyncTime", 0),
                                   .round_start = jr_clock_ns(CLOCK_MONOTONIC)};
    jr_history_open(&sampling.history, recording);
    sample_until_end(&sampling);
    jr_history_close(&sampling.history);
    free(sampling.candidates.items);
    jr_map_free(&sampling.locks);
    sampler_of(recording)->is_alive = false;
}

/* In the JVM's own group. NULL if the heap is full, or a security manager objects. */
static jthread new_thread(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    if ((*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) != JVMTI_ERROR_NONE)
        return NULL;
    jthreadGroup system = groups[0];
    jr_vm_free((void *)groups);
    jclass class = jr_vm_find_class(jni, "java/lang/Thread");
    jmethodID constructor =
        (*jni)->GetMethodID(jni, class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jstring name = constructor != NULL ? (*jni)->NewStringUTF(jni, "JRastro sampler") : NULL;
    jthread thread = name != NULL ? (*jni)->NewObject(jni, class, constructor, system, name) : NULL;
    return jr_vm_caught(jni) ? NULL : thread;
}

static bool prepare(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    recording->threads.keeps_objects = jr_hotspot_knows_threads();
    return recording->threads.keeps_objects ||
           jr_source_fail(recording, JR_SOURCE_stack_sampler, JR_THREADS_UNKNOWN);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jthread thread = new_thread(jvmti, jni);
    if (thread != NULL)
        recording->threads.own_java_id = jr_vm_thread_id(jni, thread);
    return (thread != NULL &&
            (*jvmti)->RunAgentThread(jvmti, thread, run, recording, JVMTI_THREAD_NORM_PRIORITY) ==
                JVMTI_ERROR_NONE) ||
           jr_source_fail(recording, JR_SOURCE_stack_sampler, "the JVM could not start a thread");
}

/* At its exit, the JVM would wait 300 ms for a thread that sleeps in native code. */
static void ask_to_end(struct jr_recording *recording)
{
    sampler_of(recording)->must_end = true;
    (void)sem_post(&stacks_of(recording)->wake_up);
}

/* A later recording must not take it for a thread of the program. A debugger may hold it up. */
static void await_end(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    for (uint32_t i = 0; i < MOST_MILLISECONDS_TO_END && sampler_of(recording)->is_alive; i++)
        jr_clock_pause(JR_MILLISECOND);
}

const struct jr_source jr_source_stack_sampler = {
    .name = "samples, and the stacks of holders and open waits",
    .group = JR_GROUP_STACKS,
    .stage = JR_STAGE_AFTER_PROBES,
    .needs = JR_SOURCE_SET(frames) | JR_SOURCE_SET(stacks) | JR_SOURCE_SET(running_threads),
    .follows = JR_SOURCE_SET(holders) | JR_SOURCE_SET(code_map),
    .state_size = sizeof(struct stack_sampler),
    .thread_state_size = sizeof(struct jr_sampled_thread),
    .load = prepare,
    .start = start,
    .stop = ask_to_end,
    .finish = await_end,
};
