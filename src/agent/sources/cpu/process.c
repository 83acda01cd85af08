/*
 * The threads that are not the program's are few and live long, so each one's clock is read, and
 * the program gets the rest of the process's clock.
 */
#include "agent/sources/cpu/process.h"

#include "agent/hotspot/threads.h"
#include "agent/recording/thread.h"
#include "agent/sources/cpu/kernel.h"
#include "agent/sources/cpu/machine.h"
#include "agent/writer/clock.h"
#include "base/glob.h"
#include "base/units.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_PERIOD_NS (100 * JR_MILLISECOND)
#define LONGEST_PERIOD_NS (2 * JR_SECOND)

enum {
    /* Readings may take this fraction of one CPU. */
    BUDGET_DIVISOR = 1000,
    /* A thread may be seen before it has its name, or before it is the program's. */
    LOOKS_AT_A_NAME = 3,
    DECIMAL = 10,
};

/*
 * These are the names that HotSpot gives its threads. The kernel keeps 15 characters: the first, or
 * from JDK 26 the first seven, two dots and the last six.
 */
static const struct {
    const char *glob;
    enum jr_cpu_part part;
} known_names[] = {
    {"JRastro*", JR_PART_JRASTRO},
    {"* CompilerThre*", JR_PART_COMPILER},
    {"C* Comp..*", JR_PART_COMPILER},
    {"JVMCI*", JR_PART_COMPILER},
    {"Sweeper thread", JR_PART_COMPILER},
    {"G1 *", JR_PART_COLLECTOR},
    {"GC *", JR_PART_COLLECTOR},
    {"ParGC *", JR_PART_COLLECTOR},
    {"Gang worker*", JR_PART_COLLECTOR},
    {"CMS *", JR_PART_COLLECTOR},
    {"Concurrent Mark*", JR_PART_COLLECTOR},
    {"Shenand*", JR_PART_COLLECTOR},
    {"ShenWorker*", JR_PART_COLLECTOR},
    {"ShenControl", JR_PART_COLLECTOR},
    {"ShenRegulator", JR_PART_COLLECTOR},
    {"ShenUncommit", JR_PART_COLLECTOR},
    {"ZWorker*", JR_PART_COLLECTOR},
    {"ZD*", JR_PART_COLLECTOR},
    {"ZStat", JR_PART_COLLECTOR},
    {"ZUn*", JR_PART_COLLECTOR},
    {"XWorker*", JR_PART_COLLECTOR},
    {"XD*", JR_PART_COLLECTOR},
    {"XStat", JR_PART_COLLECTOR},
    {"XUn*", JR_PART_COLLECTOR},
    {"RuntimeWorker*", JR_PART_COLLECTOR},
    {"StringDedup*", JR_PART_COLLECTOR},
    {"StringD..Thread", JR_PART_COLLECTOR},
    {"StrDedup", JR_PART_COLLECTOR},
    {"VM *", JR_PART_VM},
    {"Service Thread", JR_PART_VM},
    {"Monitor Deflati*", JR_PART_VM},
    {"Monitor..Thread", JR_PART_VM},
    {"Notification Th*", JR_PART_VM},
    {"Notific..Thread", JR_PART_VM},
    {"Attach Listener", JR_PART_VM},
    {"Signal Dispatch*", JR_PART_VM},
    {"Signal ..atcher", JR_PART_VM},
    {"JFR *", JR_PART_VM},
    {"AsyncLog Thread", JR_PART_VM},
    {"ArchiveWorker*", JR_PART_VM},
    {"Surrogate Locke*", JR_PART_VM},
};

/* A thread that is not the program's. */
struct other_thread {
    pid_t tid;
    enum jr_cpu_part part;
    uint32_t looks;
    uint64_t cpu_ns;
};

struct process_cpu {
    struct jr_stream stream;
    struct jr_track track;
    char *quota;
    JR_ARRAY(struct other_thread) others;
    /* The threads that the last listing found, as keys. */
    struct jr_map listed;

    /* The last reading: when it was taken, and the totals so far. */
    uint64_t monotonic, ticks, next_at;
    uint64_t process_ns, throttled_ns;
    struct jr_idle_time idle;
    /* Clocks are read one after another, so a reading may show more than there was. */
    uint64_t program_debt, others_debt;

    /* The VM thread's clock as this pause began or zero, its time in the earlier ones, and how much
     * of that time the readings have given to the collector. */
    _Atomic uint64_t pause_began_ns, in_pauses_ns;
    uint64_t given_ns;
    _Atomic pid_t vm_tid;
};

void jr_process_cpu_see_collection(const struct jr_recording *recording, bool begins)
{
    struct process_cpu *self = jr_source_state(recording, JR_SOURCE_process_cpu);
    if (self == NULL)
        return;
    self->vm_tid = gettid();
    const uint64_t now = jr_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t began = atomic_exchange(&self->pause_began_ns, begins ? now : 0);
    if (began != 0)
        self->in_pauses_ns += now - began;
}

/* Under the Serial collector, the VM thread does all the collecting. */
static void give_pauses_to_collector(struct process_cpu *self, uint64_t *parts)
{
    uint64_t collecting_ns = self->in_pauses_ns;
    const uint64_t began = self->pause_began_ns;
    uint64_t now = 0;
    if (began != 0 && jr_kernel_cpu_time(self->vm_tid, &now))
        collecting_ns += now - began;
    const uint64_t moved =
        JR_MIN(collecting_ns - JR_MIN(self->given_ns, collecting_ns), parts[JR_PART_VM]);
    parts[JR_PART_VM] -= moved;
    parts[JR_PART_COLLECTOR] += moved;
    self->given_ns += moved;
}

static enum jr_cpu_part part_by_name(pid_t tid)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", tid);
    const struct jr_host_text name = jr_host_read(path);
    for (size_t i = 0; i < JR_COUNT(known_names); i++)
        if (jr_glob_match(known_names[i].glob, name.text))
            return known_names[i].part;
    return JR_PART_NATIVE;
}

static bool note_program_thread(struct jr_java_thread *thread, void *programs)
{
    (void)jr_map_set(programs, thread->os_id, 1);
    return false;
}

/* A thread that was the program's stays so, though it may linger after its end. */
static void list_new_threads(struct process_cpu *self, const struct jr_map *programs)
{
    DIR *tasks = opendir("/proc/self/task");
    if (tasks == NULL)
        return;
    struct jr_map listed = {0};
    for (const struct dirent *entry; (entry = readdir(tasks)) != NULL;) {
        const uint64_t tid = strtoull(entry->d_name, NULL, DECIMAL);
        if (tid != 0 && jr_map_set(&listed, tid, 1) && jr_map_get(&self->listed, tid) == 0 &&
            jr_map_get(programs, tid) == 0)
            (void)JR_PUSH(self->others, (struct other_thread){.tid = (pid_t)tid});
    }
    (void)closedir(tasks);
    jr_map_free(&self->listed);
    self->listed = listed;
}

/*
 * Adds what each has used since the last reading to its part. A new thread with no known name is
 * passed over once, since it may be a thread of the program that is just starting or ending.
 */
static void read_other_threads(struct process_cpu *self, const struct jr_map *programs,
                               bool counts_all, uint64_t *parts)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->others.count; i++) {
        struct other_thread thread = self->others.items[i];
        uint64_t cpu_ns = 0;
        if (jr_map_get(programs, (uint64_t)thread.tid) != 0 ||
            !jr_kernel_cpu_time(thread.tid, &cpu_ns))
            continue;
        if (thread.looks++ < LOOKS_AT_A_NAME)
            thread.part = part_by_name(thread.tid);
        if (counts_all || thread.looks > 1 || thread.part != JR_PART_NATIVE) {
            parts[thread.part] += cpu_ns - JR_MIN(thread.cpu_ns, cpu_ns);
            thread.cpu_ns = cpu_ns;
        }
        self->others.items[kept++] = thread;
    }
    self->others.count = kept;
}

/* What is left of `amount` after `taken`. Any shortfall comes off the next one. */
static uint64_t rest_of(uint64_t amount, uint64_t taken, uint64_t *debt)
{
    taken += *debt;
    *debt = taken - JR_MIN(taken, amount);
    return amount - JR_MIN(taken, amount);
}

static void read_machine(struct process_cpu *self, uint64_t own_ns, struct jr_event *use)
{
    const struct jr_idle_time idle = jr_machine_idle_time();
    if (idle.cpus != 0 && idle.cpus == self->idle.cpus) {
        use->cpu_use.others_ns = rest_of(
            idle.cpus * use->cpu_use.duration,
            own_ns + idle.idle_ns - JR_MIN(self->idle.idle_ns, idle.idle_ns), &self->others_debt);
        self->others_debt = JR_MIN(self->others_debt, SHORTEST_PERIOD_NS / 4);
    }
    self->idle = idle;
    const uint64_t throttled = self->quota != NULL ? jr_machine_throttled_ns(self->quota) : 0;
    if (throttled > self->throttled_ns) {
        use->cpu_use.throttled_ns = use->cpu_use.duration > 0 ? throttled - self->throttled_ns : 0;
        self->throttled_ns = throttled;
    }
}

/* The use since the last reading. The first has all since the process began, and no duration. */
static struct jr_event read_use(struct jr_recording *recording, bool counts_all)
{
    struct process_cpu *self = jr_source_state(recording, JR_SOURCE_process_cpu);
    struct jr_event use = {.kind = JR_EVENT_CPU_USE};
    uint64_t parts[JR_CPU_PARTS] = {0};
    struct jr_map programs = {0};
    (void)jr_threads_search(&recording->threads, note_program_thread, &programs);
    list_new_threads(self, &programs);
    read_other_threads(self, &programs, counts_all, parts);
    jr_map_free(&programs);
    give_pauses_to_collector(self, parts);

    const uint64_t process_ns = jr_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    uint64_t not_program_ns = 0;
    for (size_t part = 0; part < JR_CPU_PARTS; part++)
        not_program_ns += parts[part];
    parts[JR_PART_PROGRAM] =
        rest_of(process_ns - self->process_ns, not_program_ns, &self->program_debt);
    for (size_t part = 0; part < JR_CPU_PARTS; part++)
        use.field[jr_cpu_part_field(part)] = parts[part];
    use.cpu_use.period_ns = use.cpu_use.duration = self->monotonic != 0 ? now - self->monotonic : 0;
    read_machine(self, process_ns - self->process_ns, &use);
    self->process_ns = process_ns;
    self->monotonic = now;
    return use;
}

static void write_use(struct jr_recording *recording, bool is_last)
{
    struct process_cpu *self = jr_source_state(recording, JR_SOURCE_process_cpu);
    const uint64_t before = jr_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const struct jr_event use = read_use(recording, is_last);
    jr_stream_put_at(&self->stream, &use, self->ticks);
    self->ticks = jr_clock_ticks();
    const uint64_t period = (jr_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before) * BUDGET_DIVISOR;
    self->next_at = self->monotonic + JR_MIN(JR_MAX(period, SHORTEST_PERIOD_NS), LONGEST_PERIOD_NS);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct process_cpu *self = jr_source_state(recording, JR_SOURCE_process_cpu);
    if (!jr_hotspot_knows_threads())
        return jr_source_fail(recording, JR_SOURCE_process_cpu, JR_THREADS_UNKNOWN);
    if (access("/proc/self/task", R_OK) != 0)
        return jr_source_fail(recording, JR_SOURCE_process_cpu, "/proc is not mounted");
    self->track.id = JR_RAW_SYSTEM_THREAD;
    self->stream = (struct jr_stream){&recording->store, .track = &self->track};
    self->quota = jr_machine_find_quota();
    struct jr_event use = read_use(recording, true);
    self->ticks = jr_clock_ticks();
    self->next_at = self->monotonic + SHORTEST_PERIOD_NS;
    if (recording->attached)
        return true;
    /* So far, the main thread has only been starting the JVM. */
    use.cpu_use.vm_ns += use.cpu_use.program_ns;
    use.cpu_use.program_ns = 0;
    jr_stream_put_at(&self->stream, &use, self->ticks);
    return true;
}

static void tick(struct jr_recording *recording)
{
    const struct process_cpu *self = jr_source_state(recording, JR_SOURCE_process_cpu);
    if (jr_clock_ns(CLOCK_MONOTONIC) >= self->next_at)
        write_use(recording, false);
}

static void stop(struct jr_recording *recording)
{
    write_use(recording, true);
}

static void close_process(void *state, JNIEnv *jni)
{
    (void)jni;
    struct process_cpu *self = state;
    free(self->quota);
    free(self->others.items);
    jr_map_free(&self->listed);
}

const struct jr_source jr_source_process_cpu = {
    .name = "the CPU time of the JVM's own threads",
    .group = JR_GROUP_CPU,
    .needs = JR_SOURCE_SET(pauses),
    .state_size = sizeof(struct process_cpu),
    .start = start,
    .tick = tick,
    .stop = stop,
    .close = close_process,
};
