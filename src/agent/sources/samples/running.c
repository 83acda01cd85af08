/*
 * Samples of running threads. JVMTI calls a thread runnable while it waits in a system call, so
 * HotSpot's own state of it decides, and for native code the kernel does.
 */
#include "agent/hotspot/threads.h"
#include "agent/sources/samples/sampling.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_SAMPLES_A_ROUND = 16,
};

static bool may_be_running(int32_t state)
{
    return state == JR_HOTSPOT_IN_JAVA || state == JR_HOTSPOT_IN_VM ||
           state == JR_HOTSPOT_IN_NATIVE;
}

static bool list_candidate(struct jr_java_thread *thread, void *context)
{
    struct jr_sampling *sampling = context;
    return may_be_running(jr_hotspot_state_of(thread->vm_thread)) &&
           !JR_PUSH(sampling->candidates, thread->java_id);
}

/* A platform thread at one moment. */
struct look {
    int32_t state;
    uint32_t os_id;
    uint64_t running; /* the Java id of the virtual thread on it, or its own */
    uint64_t sampled_cpu_ns, seen_cpu_ns, seen_at;
};

static bool read_look(struct jr_java_thread *thread, void *context)
{
    const struct jr_sampled_thread *sampled = jr_sampled_thread_of(thread);
    *(struct look *)context =
        (struct look){jr_hotspot_state_of(thread->vm_thread),
                      thread->os_id,
                      thread->is_carrying ? thread->locking_java_id : thread->java_id,
                      sampled->sampled_cpu_ns,
                      sampled->seen_cpu_ns,
                      sampled->seen_at};
    return thread->os_id != 0;
}

static bool keep_look(struct jr_java_thread *thread, void *context)
{
    const struct look *look = context;
    jr_sampled_thread_of(thread)->sampled_cpu_ns = look->sampled_cpu_ns;
    jr_sampled_thread_of(thread)->seen_cpu_ns = look->seen_cpu_ns;
    jr_sampled_thread_of(thread)->seen_at = look->seen_at;
    return true;
}

/* The clock's id is made as in pthread_getcpuclockid. Zero once the thread has gone. */
static uint64_t cpu_time(uint32_t os_id)
{
    struct timespec time;
    return clock_gettime((clockid_t)(~os_id << 3 | 6), &time) == 0
               ? (uint64_t)time.tv_sec * JR_SECOND + (uint64_t)time.tv_nsec
               : 0;
}

static bool is_runnable(uint32_t os_id)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%" PRIu32 "/stat", os_id);
    const struct jr_host_text line = jr_host_read(path);
    const char *name_end = strrchr(line.text, ')');
    return name_end != NULL && strncmp(name_end, ") R", strlen(") R")) == 0;
}

/*
 * It is on a CPU, or has lost it, perhaps to the sampler. But one that has just been woken is
 * runnable too, so that counts only for a thread that has been busy.
 */
static bool runs_native_code(const struct look *look, uint64_t cpu_ns, uint64_t now)
{
    return cpu_ns > look->seen_cpu_ns &&
           (cpu_time(look->os_id) > cpu_ns ||
            (cpu_ns - look->seen_cpu_ns >= (now - look->seen_at) / 4 && is_runnable(look->os_id)));
}

/* A stack comes a little after the look, by when the thread may have begun to wait. */
static bool has_moved_on(struct jr_sampling *sampling, uint64_t java_id, const struct look *look)
{
    const bool is_in_native_method = sampling->trace.frames[0].location == -1;
    struct look later;
    if (!jr_threads_visit_one(&sampling->recording->threads, java_id, read_look, &later) ||
        later.running != look->running)
        return true;
    return is_in_native_method && look->state != JR_HOTSPOT_IN_NATIVE &&
           later.state != JR_HOTSPOT_IN_JAVA && later.state != JR_HOTSPOT_IN_VM;
}

/*
 * Says whether it took a stack. That stands for the time since the thread's last turn, but for no
 * more than the CPU time that the thread has had since its last sample.
 */
static bool sample(struct jr_sampling *sampling, uint64_t java_id, uint64_t turn_ns)
{
    struct jr_threads *threads = &sampling->recording->threads;
    struct look look;
    if (!jr_threads_visit_one(threads, java_id, read_look, &look) || !may_be_running(look.state))
        return false;
    const uint64_t cpu_ns = cpu_time(look.os_id);
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    if (look.seen_cpu_ns == 0)
        look.seen_cpu_ns = cpu_ns;
    const bool is_running = cpu_ns > look.sampled_cpu_ns && (look.state != JR_HOTSPOT_IN_NATIVE ||
                                                             runs_native_code(&look, cpu_ns, now));
    const uint32_t frame = is_running ? jr_sampling_take(sampling, look.running) : 0;
    if (frame != 0 && !has_moved_on(sampling, java_id, &look)) {
        jr_emit_system(
            sampling->recording,
            &(struct jr_event){
                .kind = JR_EVENT_SAMPLE,
                .sample = {frame, JR_MIN(cpu_ns - look.sampled_cpu_ns, turn_ns), look.running}});
        look.sampled_cpu_ns = cpu_ns;
    }
    look.seen_cpu_ns = cpu_ns;
    look.seen_at = now;
    (void)jr_threads_visit_one(threads, java_id, keep_look, &look);
    return is_running;
}

/* Where too many run for one round, they take turns. */
bool jr_sample_running(struct jr_sampling *sampling)
{
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    const uint64_t turn_ns = (now - sampling->round_start) * JR_MAX(sampling->rounds_a_turn, 1);
    sampling->round_start = now;
    sampling->candidates.count = 0;
    (void)jr_threads_search(&sampling->recording->threads, list_candidate, sampling);
    const size_t count = sampling->candidates.count;
    size_t looks = 0;
    size_t taken = 0;
    for (; looks < count && taken < MOST_SAMPLES_A_ROUND; looks++)
        taken +=
            sample(sampling, sampling->candidates.items[sampling->next_running++ % count], turn_ns);
    sampling->rounds_a_turn = looks > 0 ? (count + looks - 1) / looks : 1;
    return taken > 0;
}
