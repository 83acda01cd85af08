/*
 * Samples of running threads. JVMTI calls a thread runnable while it waits in a system call, so
 * HotSpot's own state of it decides, and for native code the kernel does.
 *
 * A sample stands for CPU time that the kernel has counted. A thread that keeps running is given
 * its own. Most short bursts end unseen, so their time is kept for their pool, and goes to the next
 * burst in that pool that is seen.
 */
#include "agent/hotspot/threads.h"
#include "agent/sources/cpu/kernel.h"
#include "agent/sources/samples/join.h"
#include "agent/sources/samples/sampling.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"

#include <stdio.h>

/* A thread that runs for this long while its stack is awaited is in a loop with no safepoint. */
#define LONG_LOOP_NS (3 * JR_POINTER_PERIOD_NS)

enum {
    MOST_SAMPLES_A_ROUND = 16,
    /* Of the threads that are not running, so many have their clocks read in a round. */
    RESTING_THREADS_A_ROUND = 16,
    /* A burst stands for at most so many times the mean gap between two samples. */
    HEAVIEST_BURST = 32,
    /* Under `light`, after so many samples, only one burst in so many has its stack taken. */
    SAMPLES_UNTIL_WARM = 500,
    WARM_BURSTS_A_STACK = 2,
    POOLS = 256,
};

/* The CPU time of bursts that has no sample yet. Pools whose keys collide share theirs. */
struct pools {
    _Atomic uint64_t unsampled_ns[POOLS];
    /* The thread whose stack is awaited, and its clocks if it has ended meanwhile. */
    _Atomic uint64_t awaited_java_id, ended_cpu_ns, ended_monotonic;
};

/* What the sampler saw of a thread at its last look. */
struct sighting {
    uint64_t cpu_ns, monotonic;
    bool was_running;
    uint64_t ticks; /* of its last event */
    jmethodID innermost;
    uint64_t stayed_since; /* as in jr_join */
};

struct running_thread {
    /* Its CPU time up to here has gone to a sample, or to its pool. Zero until that is first read.
     */
    _Atomic uint64_t counted_ns;
    const struct jr_stream *_Atomic stream;
    struct sighting last;
};

static struct running_thread *state_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_running_threads);
}

static struct pools *pools_of(const struct jr_recording *recording)
{
    return recording->sources[JR_SOURCE_running_threads].state;
}

static _Atomic uint64_t *pool_of(const struct jr_java_thread *thread)
{
    return &pools_of(thread->recording)->unsampled_ns[thread->pool_key % POOLS];
}

/* Returns the CPU time that is new. The thread itself comes here too, as it starts and ends. */
static uint64_t count_up_to(struct jr_java_thread *thread, uint64_t cpu_ns)
{
    uint64_t counted = state_of(thread)->counted_ns;
    while (counted < cpu_ns)
        if (atomic_compare_exchange_weak(&state_of(thread)->counted_ns, &counted, cpu_ns))
            return counted != 0 ? cpu_ns - counted : 0;
    return 0;
}

static void give_own_time_to_pool(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    if (thread->kind == JR_THREAD_PLATFORM)
        *pool_of(thread) += count_up_to(thread, jr_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

static void start_counting(JNIEnv *jni, struct jr_java_thread *thread)
{
    state_of(thread)->stream = jr_self.stream;
    give_own_time_to_pool(jni, thread);
}

static void end_counting(JNIEnv *jni, struct jr_java_thread *thread)
{
    give_own_time_to_pool(jni, thread);
    struct pools *pools = pools_of(thread->recording);
    if (pools->awaited_java_id != thread->java_id)
        return;
    pools->ended_cpu_ns = state_of(thread)->counted_ns;
    pools->ended_monotonic = jr_clock_ns(CLOCK_MONOTONIC);
}

const struct jr_source jr_source_running_threads = {
    .name = "samples",
    .is_service = true,
    .serves = JR_GROUP_STACKS,
    .state_size = sizeof(struct pools),
    .thread_state_size = sizeof(struct running_thread),
    .first_event = start_counting,
    .thread_end = end_counting,
};

static bool may_be_running(int32_t state)
{
    return state == JR_HOTSPOT_IN_JAVA || state == JR_HOTSPOT_IN_VM ||
           state == JR_HOTSPOT_IN_NATIVE;
}

/* A platform thread at one moment. */
struct look {
    int32_t state;
    pid_t tid;
    uint64_t running; /* the Java id of the virtual thread on it, or its own */
    struct sighting now, last;
    /* Whether its new CPU time goes to a sample, whether that is of a burst, and what it then gets.
     */
    bool is_sampled, is_burst;
    uint64_t weight_ns;
    _Atomic uint64_t *pool;
    /* Its stack, if it was in a loop with no safepoint. */
    uint32_t loop_frame;
};

static bool read_look(struct jr_java_thread *thread, void *context)
{
    const struct jr_stream *stream = state_of(thread)->stream;
    *(struct look *)context = (struct look){
        .state = jr_hotspot_state_of(thread->vm_thread),
        .tid = (pid_t)thread->os_id,
        .running = thread->is_carrying ? thread->locking_java_id : thread->java_id,
        .now.ticks = stream != NULL ? __atomic_load_n(&stream->ticks, __ATOMIC_RELAXED) : 0,
        .pool = pool_of(thread),
        .last = state_of(thread)->last};
    return thread->os_id != 0;
}

static bool finish_look(struct jr_java_thread *thread, void *context)
{
    struct look *look = context;
    state_of(thread)->last = look->now;
    if (look->is_sampled || look->is_burst)
        look->weight_ns = count_up_to(thread, look->now.cpu_ns);
    if (look->is_sampled && look->is_burst)
        look->weight_ns += atomic_exchange(pool_of(thread), 0);
    else if (look->is_burst)
        *pool_of(thread) += look->weight_ns;
    return true;
}

static bool is_runnable(pid_t tid)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
    const struct jr_host_text line = jr_host_read(path);
    const char *name_end = strrchr(line.text, ')');
    return name_end != NULL && strncmp(name_end, ") R", strlen(") R")) == 0;
}

/*
 * In native code, it is on a CPU, or has lost it, perhaps to the sampler. But one that has just
 * been woken is runnable too, so that counts only for a thread that has been busy.
 */
static bool is_running(const struct look *look)
{
    if (!may_be_running(look->state) || look->now.cpu_ns == look->last.cpu_ns)
        return false;
    uint64_t later_ns = 0;
    return look->state != JR_HOTSPOT_IN_NATIVE ||
           (jr_kernel_cpu_time(look->tid, &later_ns) && later_ns > look->now.cpu_ns) ||
           (look->now.cpu_ns - look->last.cpu_ns >=
                (look->now.monotonic - look->last.monotonic) / 4 &&
            is_runnable(look->tid));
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

bool jr_sampling_is_warm(const struct jr_sampling *sampling)
{
    return sampling->recording->options.light && sampling->samples >= SAMPLES_UNTIL_WARM;
}

static void write_sample(struct jr_sampling *sampling, const struct look *look)
{
    const uint64_t heaviest = HEAVIEST_BURST * sampling->turn_ns *
                              (jr_sampling_is_warm(sampling) ? WARM_BURSTS_A_STACK : 1);
    const uint64_t cpu_ns = look->is_burst ? JR_MIN(look->weight_ns, heaviest) : look->weight_ns;
    if (cpu_ns == 0)
        return;
    const struct jr_join join = {look->tid, cpu_ns, look->now.stayed_since};
    const uint32_t frame =
        look->loop_frame != 0
            ? look->loop_frame
            : jr_join_pointer(&sampling->history, sampling->jni, &sampling->trace, join);
    if (frame != 0)
        jr_emit_system(
            sampling->recording,
            &(struct jr_event){.kind = JR_EVENT_SAMPLE, .sample = {frame, cpu_ns, look->running}});
    sampling->samples++;
}

/* The thread gave the loop's time to its pool. The sample is dated to just before its end. */
static void write_last_sample(struct jr_sampling *sampling, const struct look *look,
                              uint64_t cpu_ns, uint64_t ended)
{
    const uint64_t pooled = atomic_exchange(look->pool, 0);
    *look->pool += pooled - JR_MIN(pooled, cpu_ns);
    jr_emit_late(sampling->recording, JR_RAW_SYSTEM_THREAD, ended - JR_MILLISECOND,
                 &(struct jr_event){.kind = JR_EVENT_SAMPLE,
                                    .sample = {look->loop_frame, cpu_ns, look->running}});
}

/*
 * Says whether there is a stack for a sample. A loop with no safepoint keeps the stack back until
 * it is over, by when the thread may be waiting or gone, so its pointers are taken from the start.
 */
static bool take_stack(struct jr_sampling *sampling, uint64_t java_id, struct look *look)
{
    struct pools *pools = pools_of(sampling->recording);
    jr_history_update(&sampling->history, look->tid);
    pools->ended_monotonic = 0;
    pools->awaited_java_id = java_id;
    const bool is_read = jr_sampling_read(sampling, look->running);
    const bool is_current = is_read && !has_moved_on(sampling, java_id, look);
    uint64_t cpu_ns = look->now.cpu_ns;
    (void)jr_kernel_cpu_time(look->tid, &cpu_ns);
    pools->awaited_java_id = 0;
    const uint64_t ended = pools->ended_monotonic;
    cpu_ns = ended != 0 ? pools->ended_cpu_ns : cpu_ns;
    jr_history_update(&sampling->history, look->tid);

    if (cpu_ns >= look->now.cpu_ns + LONG_LOOP_NS ||
        (!is_read && jr_sampling_avoids_safepoints(sampling))) {
        sampling->trace.count = is_read ? sampling->trace.count : 0;
        look->loop_frame =
            jr_join_loop(&sampling->history, sampling->jni, &sampling->trace, look->tid);
    }
    if (look->loop_frame != 0 && ended != 0) {
        write_last_sample(sampling, look, cpu_ns - look->now.cpu_ns, ended);
        return false;
    }
    if (!is_current && look->loop_frame == 0)
        return false;
    look->is_burst &= look->loop_frame == 0;
    look->now.cpu_ns = cpu_ns;
    return true;
}

/* Says whether the thread was running. On a warm server, any event ends a burst. */
static bool look_at(struct jr_sampling *sampling, uint64_t java_id)
{
    struct jr_threads *threads = &sampling->recording->threads;
    struct look look;
    if (!jr_threads_visit_one(threads, java_id, read_look, &look) ||
        !jr_kernel_cpu_time(look.tid, &look.now.cpu_ns))
        return false;
    look.now.monotonic = jr_clock_ns(CLOCK_MONOTONIC);
    look.now.was_running = is_running(&look);
    const bool is_warm = jr_sampling_is_warm(sampling);
    look.is_burst = !look.now.was_running || !look.last.was_running ||
                    (is_warm && look.now.ticks != look.last.ticks);
    look.is_sampled =
        look.now.was_running &&
        (!is_warm || !look.is_burst || ++sampling->warm_bursts % WARM_BURSTS_A_STACK == 0) &&
        take_stack(sampling, java_id, &look);
    /* A thread that wrote no event has only lost its CPU for a while. */
    if (look.now.ticks == look.last.ticks || (look.now.was_running && look.last.was_running)) {
        look.now.innermost = look.last.innermost;
        look.now.stayed_since = look.last.stayed_since;
    }
    if (look.is_sampled) {
        if (look.now.innermost != sampling->trace.frames[0].method)
            look.now.stayed_since = sampling->history.round;
        look.now.innermost = sampling->trace.frames[0].method;
    }
    if (jr_threads_visit_one(threads, java_id, finish_look, &look) && look.is_sampled)
        write_sample(sampling, &look);
    return look.now.was_running;
}

/* The threads that rest take turns, by their place in the search. */
static bool list_candidate(struct jr_java_thread *thread, void *context)
{
    struct jr_sampling *sampling = context;
    if (!may_be_running(jr_hotspot_state_of(thread->vm_thread))) {
        state_of(thread)->last.was_running = false;
        const size_t most = jr_sampling_is_warm(sampling) ? 2 : RESTING_THREADS_A_ROUND;
        if (sampling->resting_seen++ - sampling->next_resting >= most)
            return false;
        sampling->resting_listed++;
    }
    return !JR_PUSH(sampling->candidates, thread->java_id);
}

static bool went_on_after_stall(struct jr_java_thread *thread, void *context)
{
    const struct jr_stall *stall = context;
    struct look look;
    return thread->java_id != stall->java_id && read_look(thread, &look) &&
           (look.state == JR_HOTSPOT_IN_JAVA || look.now.ticks > stall->start_ticks);
}

/* A loop that runs alone keeps nobody waiting, and so keeps its stacks. */
static void judge_stall(struct jr_sampling *sampling)
{
    if (sampling->stall.length_ns != 0 &&
        jr_threads_search(&sampling->recording->threads, went_on_after_stall, &sampling->stall))
        jr_sampling_repay_stall(sampling);
    sampling->stall.length_ns = 0;
}

/* Where too many run for one round, they take turns. */
bool jr_sample_running(struct jr_sampling *sampling)
{
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    sampling->turn_ns = (now - sampling->round_start) * JR_MAX(sampling->rounds_a_turn, 1);
    sampling->round_start = now;
    judge_stall(sampling);
    jr_history_advance(&sampling->history);
    sampling->candidates.count = sampling->resting_seen = sampling->resting_listed = 0;
    (void)jr_threads_search(&sampling->recording->threads, list_candidate, sampling);
    sampling->next_resting += sampling->resting_listed;
    if (sampling->next_resting >= sampling->resting_seen)
        sampling->next_resting = 0;

    const size_t count = sampling->candidates.count;
    size_t looks = 0;
    size_t running = 0;
    for (; looks < count && running < MOST_SAMPLES_A_ROUND; looks++)
        running += look_at(sampling, sampling->candidates.items[sampling->next_running++ % count]);
    sampling->rounds_a_turn = looks > 0 ? (count + looks - 1) / looks : 1;
    sampling->several_run = running > 1;
    return running > 0;
}
