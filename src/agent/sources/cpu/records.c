#include "agent/sources/cpu/records.h"

#include "base/units.h"

#include <stdlib.h>

/* Reading a run delay takes some microseconds, which this much work of the thread's pays for. */
#define CPU_WORTH_A_RUN_DELAY_NS (JR_MILLISECOND / 2)
#define DEAREST_SWITCH_NS (10 * JR_MICROSECOND)
/* Less stolen time than this could lie in too many of a poll's time slices to be placed. */
#define LEAST_STEAL_NS (4 * JR_MILLISECOND)

enum {
    LONGEST_SLICES = 8
};

/* A thread's time on a CPU in one poll, by its switches. The longest slice is first. */
struct time_on_cpu {
    uint64_t total_ns;
    struct time_slice {
        uint64_t start, length;
    } longest[LONGEST_SLICES];
};

static void add(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                struct jr_cpu_record record)
{
    record.order = poller->records++;
    record.field[0] = thread->id;
    thread->written_at = poller->polls;
    if (!JR_PUSH(poller->pending, record))
        jr_store_lose(poller->stream.store, 1);
}

void jr_cpu_add_reading(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool dropped)
{
    add(poller, thread,
        (struct jr_cpu_record){.ticks = thread->reading.ticks,
                               .kind = JR_EVENT_CPU_TIME,
                               .field = {0, thread->reading.cpu_ns, thread->ready_ns, dropped}});
}

void jr_cpu_add_switch(struct jr_cpu_poller *poller, struct jr_os_thread *thread, uint64_t ticks,
                       uint64_t ready_ns)
{
    add(poller, thread,
        (struct jr_cpu_record){.ticks = ticks,
                               .kind = JR_EVENT_CPU_SWITCH,
                               .field = {0, thread->latest.how, ready_ns}});
}

static uint64_t ticks_at(const struct jr_cpu_poller *poller, uint64_t monotonic)
{
    const struct jr_event *now = &poller->clock;
    const struct jr_event *before = &poller->earlier_clock;
    const double rate = (double)(now->clock.ticks - before->clock.ticks) /
                        (double)JR_MAX(now->clock.monotonic - before->clock.monotonic, 1U);
    return now->clock.ticks +
           (uint64_t)(int64_t)((double)(int64_t)(monotonic - now->clock.monotonic) * rate);
}

uint64_t jr_cpu_read_run_delay(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                               const struct jr_cpu_reading *now)
{
    const bool is_worth_it = now->cpu_ns - thread->cpu_at_run_delay >= CPU_WORTH_A_RUN_DELAY_NS;
    uint64_t total = 0;
    if ((!is_worth_it && poller->run_delays_left == 0) ||
        !jr_kernel_run_delay(thread->tid, &total)) {
        /* Switches need the delay of one poll alone. */
        thread->has_run_delay &= thread->switches.header == NULL;
        return 0;
    }
    poller->run_delays_left -= !is_worth_it;
    uint64_t delay = total - thread->run_delay;
    if (!thread->has_run_delay)
        delay = thread->switches.header == NULL
                    ? JR_MIN(total, now->monotonic - thread->reading.monotonic)
                    : 0;
    thread->has_run_delay = true;
    thread->run_delay = total;
    thread->cpu_at_run_delay = now->cpu_ns;
    thread->ready_ns += delay;
    return delay;
}

/*
 * The kernel does not say when a thread was woken, only how long it has waited for a CPU in all.
 * What its preemptions leave of that goes to its wake-ups, in equal parts as far as they fit.
 */
static void share_run_delay(struct jr_cpu_poller *poller, size_t first, uint64_t delay)
{
    struct jr_cpu_record *records = poller->pending.items;
    size_t wake_ups = 0;
    for (size_t i = first; i < poller->pending.count; i++)
        wake_ups += records[i].field[2] != 0;
    for (size_t i = first; i < poller->pending.count; i++) {
        if (records[i].field[2] == 0)
            continue;
        const uint64_t share = delay / wake_ups--;
        records[i].field[2] = JR_MIN(records[i].field[2], share);
        delay -= records[i].field[2];
    }
}

/*
 * The kernel counts the work of a switch as the next thread's CPU time, but reports the switch only
 * when that is done. So what the switches lack of the clock moves each return to a CPU earlier.
 */
static void share_switching_time(struct jr_cpu_poller *poller, const struct jr_os_thread *thread,
                                 size_t first, uint64_t missing_ns)
{
    struct jr_cpu_record *records = poller->pending.items;
    size_t returns = 0;
    for (size_t i = first; i < poller->pending.count; i++)
        returns += records[i].field[1] == JR_SWITCH_IN;
    if (returns == 0)
        return;
    const uint64_t now = poller->clock.clock.monotonic;
    const uint64_t share = ticks_at(poller, now) -
                           ticks_at(poller, now - JR_MIN(missing_ns / returns, DEAREST_SWITCH_NS));
    for (size_t i = first; i < poller->pending.count; i++) {
        const uint64_t earliest = i > first ? records[i - 1].ticks : thread->reading.ticks;
        if (records[i].field[1] == JR_SWITCH_IN && records[i].ticks > earliest)
            records[i].ticks -= JR_MIN(share, records[i].ticks - earliest);
    }
}

/* Counts the time since its last switch, or since the last reading if that is later. */
static void count_time_on_cpu(struct time_on_cpu *time, const struct jr_os_thread *thread,
                              uint64_t until)
{
    const uint64_t since = JR_MAX(thread->latest.monotonic, thread->reading.monotonic);
    if (thread->latest.how != JR_SWITCH_IN || until <= since)
        return;
    time->total_ns += until - since;
    size_t place = LONGEST_SLICES;
    for (; place > 0 && time->longest[place - 1].length < until - since; place--)
        if (place < LONGEST_SLICES)
            time->longest[place] = time->longest[place - 1];
    if (place < LONGEST_SLICES)
        time->longest[place] = (struct time_slice){since, until - since};
}

/*
 * A hypervisor takes a CPU away with no switch, and only the thread's clock stands still. That time
 * is in the longest slices. Each gets a reading at both ends, from which the reader places it.
 */
static void add_stolen_time(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                            const struct jr_cpu_reading *now, const struct time_on_cpu *time,
                            uint64_t stolen_ns)
{
    for (size_t i = 0; i < LONGEST_SLICES && stolen_ns > 0 && time->longest[i].length > 0; i++) {
        const struct time_slice slice = time->longest[i];
        const uint64_t part = JR_MIN(stolen_ns, slice.length);
        const uint64_t start = JR_MAX(ticks_at(poller, slice.start), thread->reading.ticks);
        const uint64_t end = JR_MIN(ticks_at(poller, slice.start + slice.length), now->ticks) - 1;
        stolen_ns -= part;
        if (end <= start)
            continue;
        const struct jr_cpu_record records[] = {
            {.ticks = start, .kind = JR_EVENT_CPU_TIME},
            {.ticks = end, .kind = JR_EVENT_CPU_TIME, .field = {0, slice.length - part, part}},
            {.ticks = end, .kind = JR_EVENT_CPU_SWITCH, .field = {0, JR_SWITCH_IN}},
        };
        for (size_t j = 0; j < JR_COUNT(records); j++)
            add(poller, thread, records[j]);
    }
}

/* Whether it was on a CPU at the last reading shows only in what came next. */
static void add_first_switch(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool was_on)
{
    thread->has_switched = true;
    thread->latest =
        (struct jr_switch){thread->reading.monotonic, was_on ? JR_SWITCH_IN : JR_SWITCH_BLOCKED};
    jr_cpu_add_switch(poller, thread, thread->reading.ticks, 0);
}

bool jr_cpu_add_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                         const struct jr_cpu_reading *now)
{
    const size_t first = poller->pending.count;
    uint64_t preempted_ns = 0;
    struct time_on_cpu on_cpu = {0};
    bool got_cpu = false;
    struct jr_switch next;
    enum jr_switches_read read;
    while ((read = jr_switches_take(&thread->switches, now->monotonic, &next)) == JR_SWITCHES_ONE) {
        if (!thread->has_switched && next.monotonic <= thread->reading.monotonic)
            continue;
        if (!thread->has_switched)
            add_first_switch(poller, thread, next.how != JR_SWITCH_IN);
        const struct jr_switch previous = thread->latest;
        const uint64_t length = next.monotonic - JR_MIN(previous.monotonic, next.monotonic);
        got_cpu |= next.how == JR_SWITCH_IN;
        preempted_ns += previous.how == JR_SWITCH_PREEMPTED ? length : 0;
        count_time_on_cpu(&on_cpu, thread, next.monotonic);
        thread->latest = next;
        const uint64_t ticks = ticks_at(poller, next.monotonic);
        jr_cpu_add_switch(poller, thread, JR_MAX(ticks, thread->reading.ticks),
                          previous.how == JR_SWITCH_BLOCKED ? length : 0);
    }
    if (read == JR_SWITCHES_OVERFLOWED) {
        poller->pending.count = first;
        return false;
    }
    if (!thread->has_switched)
        add_first_switch(poller, thread, now->cpu_ns != thread->reading.cpu_ns);
    count_time_on_cpu(&on_cpu, thread, now->monotonic);
    const uint64_t cpu_ns = now->cpu_ns - JR_MIN(thread->reading.cpu_ns, now->cpu_ns);
    share_switching_time(poller, thread, first, cpu_ns - JR_MIN(on_cpu.total_ns, cpu_ns));
    const uint64_t delay = got_cpu ? jr_cpu_read_run_delay(poller, thread, now) : 0;
    share_run_delay(poller, first, delay - JR_MIN(delay, preempted_ns));
    if (on_cpu.total_ns >= cpu_ns + now->lag_ns + LEAST_STEAL_NS)
        add_stolen_time(poller, thread, now, &on_cpu, on_cpu.total_ns - cpu_ns - now->lag_ns);
    return true;
}

static int compare_records(const void *a, const void *b)
{
    const struct jr_cpu_record *first = a;
    const struct jr_cpu_record *second = b;
    return first->ticks != second->ticks ? jr_compare(first->ticks, second->ticks)
                                         : (int32_t)(first->order - second->order);
}

void jr_cpu_write_records(struct jr_cpu_poller *poller, uint64_t horizon)
{
    struct jr_cpu_record *records = poller->pending.items;
    if (poller->pending.count == 0)
        return;
    qsort(records, poller->pending.count, sizeof *records, compare_records);
    size_t written = 0;
    for (; written < poller->pending.count && records[written].ticks < horizon; written++) {
        struct jr_event event = {.kind = records[written].kind};
        memcpy(event.field, records[written].field, sizeof records[written].field);
        jr_stream_put_at(&poller->stream, &event, records[written].ticks);
    }
    poller->pending.count -= written;
    memmove(records, records + written, poller->pending.count * sizeof *records);
}
