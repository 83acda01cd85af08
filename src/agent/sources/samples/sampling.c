#include "agent/sources/samples/sampling.h"

#include "agent/writer/clock.h"

/* While a safepoint waits for the only running thread, it holds nobody up. The rest takes this
 * long. */
#define LONE_SAFEPOINT_NS (200 * JR_MICROSECOND)

enum {
    /* Before these, the JVM stops all threads to read one's stack, or an unmounted one's. */
    FIRST_JDK_WITH_HANDSHAKES = 16,
    FIRST_JDK_THAT_READS_UNMOUNTED = 23,
};

bool jr_sampling_read(struct jr_sampling *sampling, uint64_t java_id)
{
    JNIEnv *jni = sampling->jni;
    jthread thread = jr_threads_find_object(&sampling->recording->threads, jni, java_id);
    if (thread == NULL)
        return false;
    const bool may_stop_all =
        jr_vm.version < FIRST_JDK_WITH_HANDSHAKES ||
        (jr_vm.version < FIRST_JDK_THAT_READS_UNMOUNTED && jr_vm_vm_thread(jni, thread) == NULL);
    const uint64_t start = jr_clock_ns(CLOCK_MONOTONIC);
    const bool is_read = jr_frames_read(sampling->recording, thread, &sampling->trace);
    const uint64_t took = jr_clock_ns(CLOCK_MONOTONIC) - start;
    if (may_stop_all)
        sampling->stopped_ns += sampling->several_run ? took : JR_MIN(took, LONE_SAFEPOINT_NS);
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
