/* Pointers from a perf event on the thread's CPU clock. The thread notices nothing. */
#include "agent/kernel/seccomp.h"
#include "agent/sources/cpu/kernel.h"
#include "agent/sources/samples/pointer.h"
#include "base/array.h"
#include "base/units.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A sample as the kernel writes it, given the attributes below. */
struct record {
    struct perf_event_header header;
    uint64_t address;
    uint64_t stack_size;
    uint64_t stack[JR_COUNT(((struct jr_pointer *)NULL)->stack)];
    uint64_t copied_size;
};

/* The kernel writes backwards, over the oldest records, so the latest are always there. */
static struct {
    const struct perf_event_mmap_page *page;
    uint64_t head_read;
} channels[JR_POINTER_CHANNELS];

static size_t mapping_size(void)
{
    return 2 * (size_t)getpagesize();
}

static bool open_channel(size_t channel, pid_t tid, uint64_t period_ns)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_STACK_USER,
        .sample_stack_user = sizeof((struct record *)NULL)->stack,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .write_backward = 1,
    };
    const int descriptor = jr_seccomp_is_on() ? -1
                                              : (int)syscall(SYS_perf_event_open, &attributes, tid,
                                                             -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* The mapping keeps the event alive. */
    const void *mapping = mmap(NULL, mapping_size(), PROT_READ, MAP_SHARED, descriptor, 0);
    (void)close(descriptor);
    channels[channel].page = mapping;
    channels[channel].head_read = 0;
    return mapping != MAP_FAILED;
}

static void close_channel(size_t channel)
{
    (void)munmap((void *)channels[channel].page, mapping_size());
}

static struct record record_at(const struct perf_event_mmap_page *page, uint64_t position)
{
    const uint8_t *data = (const uint8_t *)page + page->data_offset;
    const size_t offset = position & (page->data_size - 1);
    const size_t before_end = JR_MIN(sizeof(struct record), page->data_size - offset);
    struct record record;
    memcpy(&record, data + offset, before_end);
    memcpy((uint8_t *)&record + before_end, data, sizeof record - before_end);
    return record;
}

/* A page has room for more than are read, so a record that arrives meanwhile tears none of them. */
static size_t read_channel(size_t channel, struct jr_pointer samples[JR_POINTERS_KEPT])
{
    const struct perf_event_mmap_page *page = channels[channel].page;
    const uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    const uint64_t unread =
        JR_MIN(channels[channel].head_read - head, JR_POINTERS_KEPT * sizeof(struct record));
    channels[channel].head_read = head;
    size_t count = 0;
    for (uint64_t at = 0; at + sizeof(struct record) <= unread;) {
        const struct record record = record_at(page, head + at);
        at += JR_MAX(record.header.size, sizeof record.header);
        if (record.header.type != PERF_RECORD_SAMPLE || record.header.size != sizeof record)
            continue;
        struct jr_pointer *sample = &samples[JR_POINTERS_KEPT - ++count];
        *sample = (struct jr_pointer){.address = record.address};
        memcpy(sample->stack, record.stack, JR_MIN(record.copied_size, sizeof record.stack));
    }
    memmove(samples, samples + JR_POINTERS_KEPT - count, count * sizeof *samples);
    return count;
}

/* The buffers are locked memory, and may take a quarter as much as those of context switches. */
static const char *check(void)
{
    if (JR_POINTER_CHANNELS * mapping_size() > jr_switches_budget() / 4 ||
        !open_channel(0, gettid(), JR_SECOND))
        return "there are no perf events";
    close_channel(0);
    return NULL;
}

const struct jr_pointer_method jr_pointers_by_perf = {check, open_channel, read_channel,
                                                      close_channel};
