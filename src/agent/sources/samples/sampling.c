#include "agent/sources/samples/sampling.h"

#include "agent/hotspot/structs.h"
#include "agent/sources/vm/safepoints.h"
#include "agent/writer/clock.h"

/* While a safepoint waits for the only running thread, it holds nobody up. The rest takes this
 * long. */
#define LONE_SAFEPOINT_NS (200 * JR_MICROSECOND)
#define SHORTEST_STALL_NS (50 * JR_MILLISECOND)

enum {
    /* After a stall, it asks for no safepoint for so many times as long. */
    REST_AFTER_STALL = 1000,
    /* Before these, the JVM stops all threads to read one's stack, or an unmounted one's. */
    FIRST_JDK_WITH_HANDSHAKES = 16,
    FIRST_JDK_THAT_READS_UNMOUNTED = 23,
};

bool jr_sampling_avoids_safepoints(const struct jr_sampling *sampling)
{
    return jr_clock_ns(CLOCK_MONOTONIC) < sampling->next_safepoint_ns;
}

void jr_sampling_repay_stall(struct jr_sampling *sampling)
{
    if (sampling->next_safepoint_ns == 0)
        jr_names_unavailable(
            &sampling->recording->names, JR_GROUP_STACKS, JR_EXTENT_DETAIL,
            "callers in samples, and the stacks of holders and open waits, for some time (this JDK "
            "stops all threads for them, and a loop with no safepoint held that up)");
    sampling->next_safepoint_ns =
        jr_clock_ns(CLOCK_MONOTONIC) + (sampling->stall.length_ns * REST_AFTER_STALL);
}

static uint64_t reach_ns(const struct jr_sampling *sampling)
{
    return sampling->reach_time != NULL ? jr_hotspot_word(sampling->reach_time, 0)
                                        : jr_clock_ns(CLOCK_MONOTONIC);
}

/* A safepoint that only lacked CPUs is no stall, so the process must have run meanwhile. */
static bool read_at_safepoint(struct jr_sampling *sampling, uint64_t java_id, jthread thread)
{
    if (jr_sampling_avoids_safepoints(sampling))
        return false;
    const struct jr_event start = jr_clock_reading();
    const uint64_t reach_before = reach_ns(sampling);
    const uint64_t cpu_before = jr_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    jr_safepoints_see_stack_request(sampling->recording, true);
    const bool is_read = jr_frames_read(sampling->recording, thread, &sampling->trace);
    jr_safepoints_see_stack_request(sampling->recording, false);
    const uint64_t took = jr_clock_ns(CLOCK_MONOTONIC) - start.clock.monotonic;
    const uint64_t reach = JR_MIN(reach_ns(sampling) - reach_before, took);
    sampling->stopped_ns += sampling->several_run ? took : JR_MIN(took, LONE_SAFEPOINT_NS);
    if (reach < SHORTEST_STALL_NS ||
        jr_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before < SHORTEST_STALL_NS)
        return is_read;
    sampling->stall = (struct jr_stall){java_id, start.clock.ticks, reach};
    if (sampling->several_run)
        jr_sampling_repay_stall(sampling);
    return is_read;
}

bool jr_sampling_read(struct jr_sampling *sampling, uint64_t java_id)
{
    JNIEnv *jni = sampling->jni;
    jthread thread = jr_threads_find_object(&sampling->recording->threads, jni, java_id);
    if (thread == NULL)
        return false;
    const bool is_read = jr_vm.version < FIRST_JDK_WITH_HANDSHAKES ||
                                 (jr_vm.version < FIRST_JDK_THAT_READS_UNMOUNTED &&
                                  jr_vm_vm_thread(jni, thread) == NULL)
                             ? read_at_safepoint(sampling, java_id, thread)
                             : jr_frames_read(sampling->recording, thread, &sampling->trace);
    (*jni)->DeleteLocalRef(jni, thread);
    return is_read;
}

uint32_t jr_sampling_take(struct jr_sampling *sampling, uint64_t java_id)
{
    return jr_sampling_read(sampling, java_id)
               ? jr_frames_intern(sampling->recording, sampling->jni, &sampling->trace)
               : 0;
}

/* The other threads run on for part of a safepoint's wait, so it counts for a quarter. */
uint64_t jr_sampling_cost(const struct jr_sampling *sampling)
{
    return jr_clock_ns(CLOCK_THREAD_CPUTIME_ID) + sampling->stopped_ns / 4;
}
