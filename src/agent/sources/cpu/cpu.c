/* When each thread is on a CPU. A program's thread only reads its clock as it starts and ends. */
#include "agent/hotspot/threads.h"
#include "agent/recording/thread.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/cpu/poll.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct jr_os_thread *_Atomic *os_thread_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_cpu);
}

/* The thread itself and the search for earlier threads may both come here. */
static void follow(struct jr_java_thread *thread, pid_t tid)
{
    struct jr_cpu_poller *poller = jr_source_state(thread->recording, JR_SOURCE_cpu);
    struct jr_os_thread *added = calloc(1, sizeof *added);
    if (added != NULL) {
        added->id = thread->track.id;
        added->tid = tid;
    }
    struct jr_os_thread *none = NULL;
    if (added == NULL || !jr_cpu_read(tid, &added->reading) ||
        !atomic_compare_exchange_strong(os_thread_of(thread), &none, added)) {
        free(added);
        return;
    }
    added->next = poller->arrivals;
    while (!atomic_compare_exchange_weak(&poller->arrivals, &added->next, added))
        continue;
}

static void follow_self(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    follow(thread, gettid());
    struct jr_os_thread *self = *os_thread_of(thread);
    if (self != NULL)
        self->stream = jr_self.stream;
}

static void read_last_time(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    struct jr_os_thread *self = *os_thread_of(thread);
    if (self == NULL)
        return;
    struct rusage usage;
    self->was_ever_preempted = getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_nivcsw > 0;
    (void)jr_cpu_read(self->tid, &self->last);
    self->has_ended = true;
}

static bool follow_earlier_thread(struct jr_java_thread *thread, void *unused)
{
    (void)unused;
    if (*os_thread_of(thread) == NULL && thread->os_id != 0)
        follow(thread, (pid_t)thread->os_id);
    return false;
}

static bool prepare(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_cpu_poller *poller = jr_source_state(recording, JR_SOURCE_cpu);
    poller->names = &recording->names;
    poller->track.id = JR_RAW_SYSTEM_THREAD;
    poller->stream.store = &recording->store;
    poller->stream.track = &poller->track;
    poller->budget = jr_switches_budget();
    poller->is_light = recording->options.light;
    return true;
}

static bool follow_earlier_threads(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        jr_names_remark(&recording->names, JR_REMARK_CPUS, (uint64_t)CPU_COUNT(&cpus), "");
    uint64_t delay = 0;
    if (!jr_kernel_run_delay(gettid(), &delay))
        jr_names_unavailable(
            &recording->names, JR_GROUP_CPU, JR_EXTENT_PART,
            "some waits for a CPU (/proc has no schedstat, so they show as `other` "
            "or as the wait before them)");
    if (jr_hotspot_knows_threads())
        (void)jr_threads_search(&recording->threads, follow_earlier_thread, NULL);
    else
        jr_say_unavailable(
            recording, JR_GROUP_CPU, JR_EXTENT_PART,
            "CPU time of earlier threads before their first event (" JR_THREADS_UNKNOWN ")");
    return true;
}

static void poll_threads(struct jr_recording *recording)
{
    jr_cpu_poll(jr_source_state(recording, JR_SOURCE_cpu), false);
}

static void poll_for_the_last_time(struct jr_recording *recording)
{
    jr_cpu_poll(jr_source_state(recording, JR_SOURCE_cpu), true);
}

static void free_poller(void *poller, JNIEnv *jni)
{
    (void)jni;
    jr_cpu_poller_free(poller);
}

const struct jr_source jr_source_cpu = {
    .name = "CPU time",
    .group = JR_GROUP_CPU,
    .follows = JR_SOURCE_SET(earlier_waits),
    .state_size = sizeof(struct jr_cpu_poller),
    .thread_state_size = sizeof(struct jr_os_thread *),
    .load = prepare,
    .start = follow_earlier_threads,
    .first_event = follow_self,
    .thread_end = read_last_time,
    .tick = poll_threads,
    .ticks_when_full = true,
    .stop = poll_for_the_last_time,
    .close = free_poller,
};
