#include "agent/sources/samples/sampling.h"

#include "agent/writer/clock.h"

enum {
    /* Before these, the JVM stops all threads to read one's stack, or an unmounted one's. */
    FIRST_JDK_WITH_HANDSHAKES = 16,
    FIRST_JDK_THAT_READS_UNMOUNTED = 23,
    LOCAL_REFERENCES = 16,
};

uint32_t jr_sampling_take(struct jr_sampling *sampling, uint64_t java_id)
{
    JNIEnv *jni = sampling->jni;
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        (void)jr_vm_caught(jni);
        return 0;
    }
    jthread thread = jr_threads_find_object(&sampling->recording->threads, jni, java_id);
    const bool may_stop_all = jr_vm.version < FIRST_JDK_WITH_HANDSHAKES ||
                              (jr_vm.version < FIRST_JDK_THAT_READS_UNMOUNTED && thread != NULL &&
                               jr_vm_vm_thread(jni, thread) == NULL);
    const uint64_t start = jr_clock_ns(CLOCK_MONOTONIC);
    const bool is_read =
        thread != NULL && jr_frames_read(sampling->recording, thread, &sampling->trace);
    if (may_stop_all)
        sampling->stopped_ns += jr_clock_ns(CLOCK_MONOTONIC) - start;
    const uint32_t frame =
        is_read ? jr_frames_intern(sampling->recording, jni, &sampling->trace) : 0;
    (void)(*jni)->PopLocalFrame(jni, NULL);
    return frame;
}

/* The other threads run on for part of a safepoint's wait, so it counts for a quarter. */
uint64_t jr_sampling_cost(const struct jr_sampling *sampling)
{
    return jr_clock_ns(CLOCK_THREAD_CPUTIME_ID) + sampling->stopped_ns / 4;
}
