#include "agent/sources/cpu/kernel.h"

#include "agent/kernel/seccomp.h"
#include "base/array.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The low bits of a clock id that mean "this thread's exact CPU time". */
    THREAD_CPU_CLOCK = 6,
    CLOCK_KIND_BITS = 3,
    LARGEST_BUDGET = 4 << 20,
    BUDGET_DIVISOR = 4,
};

/* A switch as the kernel writes it, given the attributes below. */
struct record {
    struct perf_event_header header;
    uint64_t time;
};

clockid_t jr_kernel_cpu_clock(pid_t tid)
{
    return (clockid_t)(~(uint32_t)tid << CLOCK_KIND_BITS | THREAD_CPU_CLOCK);
}

bool jr_kernel_cpu_time(pid_t tid, uint64_t *nanoseconds)
{
    struct timespec time;
    if (clock_gettime(jr_kernel_cpu_clock(tid), &time) != 0)
        return false;
    *nanoseconds = (uint64_t)time.tv_sec * JR_SECOND + (uint64_t)time.tv_nsec;
    return true;
}

/* The file has the CPU time, the delay and a count. A kernel that keeps none of them gives zeros.
 */
bool jr_kernel_run_delay(pid_t tid, uint64_t *nanoseconds)
{
    char text[80];
    (void)snprintf(text, sizeof text, "/proc/self/task/%d/schedstat", tid);
    const int descriptor = open(text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const ssize_t length = read(descriptor, text, sizeof text - 1);
    (void)close(descriptor);
    text[JR_MAX(length, 0)] = '\0';
    const char *second = strchr(text, ' ');
    if (second == NULL || strcmp(text, "0 0 0\n") == 0)
        return false;
    *nanoseconds = strtoull(second, NULL, 10);
    return true;
}

/* The kernel counts the buffers against the limit that io_uring and RDMA must also keep to. */
size_t jr_switches_budget(void)
{
    struct rlimit limit = {0};
    (void)getrlimit(RLIMIT_MEMLOCK, &limit);
    return JR_MIN(limit.rlim_cur / BUDGET_DIVISOR, (rlim_t)LARGEST_BUDGET);
}

size_t jr_switches_size(size_t data_pages)
{
    return (data_pages + 1) * (size_t)sysconf(_SC_PAGESIZE);
}

static struct jr_refusal refusal_of(int failure)
{
    switch (failure) {
    case EACCES:
    case EPERM:
        return (struct jr_refusal){
            "kernel.perf_event_paranoid is above 2, or a policy forbids them", true};
    case EMFILE:
    case ENFILE:
    case ENOMEM:
    case ESRCH:
        return (struct jr_refusal){"the process was short of descriptors or memory", false};
    default:
        return (struct jr_refusal){"this kernel does not report them", true};
    }
}

struct jr_refusal jr_switches_open(struct jr_switches *switches, pid_t tid, size_t data_pages)
{
    if (jr_seccomp_is_on())
        return (struct jr_refusal){"the JVM runs under a seccomp filter", true};
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .context_switch = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    const int descriptor =
        (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return refusal_of(errno);
    /* The mapping keeps the event alive. */
    const size_t size = jr_switches_size(data_pages);
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    (void)close(descriptor);
    if (mapping == MAP_FAILED)
        return (struct jr_refusal){"the kernel had no locked memory to spare", false};
    *switches = (struct jr_switches){mapping, size};
    return (struct jr_refusal){0};
}

static uint64_t unread_bytes(const struct jr_switches *switches)
{
    return __atomic_load_n(&switches->header->data_head, __ATOMIC_ACQUIRE) -
           switches->header->data_tail;
}

bool jr_switches_are_empty(const struct jr_switches *switches)
{
    return unread_bytes(switches) == 0;
}

bool jr_switches_are_filling(const struct jr_switches *switches)
{
    return unread_bytes(switches) >= switches->header->data_size / 4;
}

/* Any other record reports a loss, so those before it never straddle the buffer's end. */
enum jr_switches_read jr_switches_take(struct jr_switches *switches, uint64_t until,
                                       struct jr_switch *next)
{
    struct perf_event_mmap_page *header = switches->header;
    const uint64_t unread = unread_bytes(switches);
    if (unread == 0)
        return JR_SWITCHES_NONE;
    struct record record;
    memcpy(&record,
           (const uint8_t *)header + header->data_offset +
               (header->data_tail & (header->data_size - 1)),
           sizeof record);
    if (record.header.type != PERF_RECORD_SWITCH || record.header.size != sizeof record ||
        unread + 2 * sizeof record > header->data_size)
        return JR_SWITCHES_OVERFLOWED;
    if (record.time > until)
        return JR_SWITCHES_NONE;
    *next = (struct jr_switch){record.time, JR_SWITCH_IN};
    if ((record.header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0)
        next->how = (record.header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0
                        ? JR_SWITCH_PREEMPTED
                        : JR_SWITCH_BLOCKED;
    __atomic_store_n(&header->data_tail, header->data_tail + sizeof record, __ATOMIC_RELEASE);
    return JR_SWITCHES_ONE;
}

void jr_switches_close(struct jr_switches *switches)
{
    if (switches->header != NULL)
        (void)munmap(switches->header, switches->size);
    *switches = (struct jr_switches){0};
}
