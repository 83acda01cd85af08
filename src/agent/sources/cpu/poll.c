#include "agent/sources/cpu/poll.h"

#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "base/units.h"

#include <stdlib.h>

/* A poll comes about every 20 ms. */
#define POLL_NS (20 * JR_MILLISECOND)
/* Reading a run delay takes some microseconds, which this much work of the thread's pays for. */
#define CPU_WORTH_A_RUN_DELAY_NS (JR_MILLISECOND / 2)
#define DEAREST_SWITCH_NS (10 * JR_MICROSECOND)
/* Less stolen time than this could lie in too many of a poll's time slices to be placed. */
#define LEAST_STEAL_NS (4 * JR_MILLISECOND)

enum {
    POLLS_A_SECOND = 50,
    /* A thread that does nothing is still written so often, for rings. */
    LONGEST_SILENCE = 30 * POLLS_A_SECOND,
    /* After its largest buffer has overflowed. */
    REST_AFTER_OVERFLOW = 10 * POLLS_A_SECOND,
    /* Of so many, only one need be done under `light`. */
    LIGHT_POLL_SPACING = 5,
    MOST_DATA_PAGES = 4,
    OPENS_A_POLL = 8,
    /* With no more buffers than this, the agent does not count the process's mappings. */
    FEW_BUFFERS = 8,
    /* Counting them may take this fraction of one CPU. */
    MAPPING_COUNT_DIVISOR = 250,
    PREFETCH_DISTANCE = 8,
    RUN_DELAYS_A_POLL = 16,
    LONGEST_SLICES = 8,
};

/* A thread's time on a CPU in one poll, by its switches. The longest slice is first. */
struct time_on_cpu {
    uint64_t total_ns;
    struct time_slice {
        uint64_t start, length;
    } longest[LONGEST_SLICES];
};

bool jr_cpu_read(pid_t tid, struct jr_cpu_reading *reading)
{
    const uint64_t before = jr_clock_ns(CLOCK_MONOTONIC);
    const bool lives = jr_kernel_cpu_time(tid, &reading->cpu_ns);
    reading->monotonic = jr_clock_ns(CLOCK_MONOTONIC);
    reading->lag_ns = reading->monotonic - before;
    reading->ticks = jr_clock_ticks();
    return lives;
}

static void add(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                struct jr_cpu_record record)
{
    record.order = poller->records++;
    record.field[0] = thread->id;
    thread->written_at = poller->polls;
    if (!JR_PUSH(poller->pending, record))
        jr_store_lose(poller->stream.store, 1);
}

static void add_reading(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool dropped)
{
    add(poller, thread,
        (struct jr_cpu_record){.ticks = thread->reading.ticks,
                               .kind = JR_EVENT_CPU_TIME,
                               .field = {0, thread->reading.cpu_ns, thread->ready_ns, dropped}});
}

/* `ready_ns` is the most that it can have waited for a CPU; see share_run_delay. */
static void add_switch(struct jr_cpu_poller *poller, struct jr_os_thread *thread, uint64_t ticks,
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

/* How long it has waited for a CPU since the last time that this was asked; zero if unknown. */
static uint64_t read_run_delay(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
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

static void tell_refusal(struct jr_cpu_poller *poller, const char *cause)
{
    if (poller->told_cause == NULL)
        jr_names_remark(poller->names, JR_REMARK_SWITCHES_REFUSED, 0, cause);
    poller->told_cause = cause;
}

static void close_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread)
{
    poller->locked_bytes -= thread->switches.size;
    jr_switches_close(&thread->switches);
    thread->has_switched = false;
}

/* Half of the budget is kept for threads that are at work. */
static bool open_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool works)
{
    if (poller->opens_left == 0 || poller->is_short_of_mappings ||
        poller->polls < JR_MAX(poller->next_open_at, thread->next_open_at))
        return false;
    const size_t pages = JR_MAX(thread->data_pages, 1U);
    if (poller->locked_bytes + jr_switches_size(pages) > poller->budget / (works ? 1 : 2)) {
        if (works)
            tell_refusal(poller, "their buffers may take only a quarter of `ulimit -l`");
        return false;
    }
    poller->opens_left--;
    const struct jr_refusal refusal = jr_switches_open(&thread->switches, thread->tid, pages);
    uint64_t unused = 0;
    if (refusal.cause != NULL && jr_kernel_cpu_time(thread->tid, &unused)) {
        tell_refusal(poller, refusal.cause);
        poller->next_open_at = refusal.is_final ? UINT64_MAX : poller->polls + POLLS_A_SECOND;
    }
    poller->locked_bytes += thread->switches.size;
    return refusal.cause == NULL;
}

static uint64_t last_event_of(const struct jr_os_thread *thread)
{
    const struct jr_stream *stream = thread->stream;
    return stream != NULL ? __atomic_load_n(&stream->ticks, __ATOMIC_RELAXED) : 0;
}

/* One that has not run for a while is read less often, until it writes an event. */
static bool is_due(const struct jr_cpu_poller *poller, struct jr_os_thread *thread)
{
    const uint64_t ticks = last_event_of(thread);
    const bool has_written = ticks != thread->stream_ticks;
    thread->stream_ticks = ticks;
    return has_written || poller->polls >= thread->next_reading_at;
}

static void poll_clock(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool is_last)
{
    struct jr_cpu_reading now;
    if ((!is_due(poller, thread) && !is_last) || !jr_cpu_read(thread->tid, &now))
        return;
    const bool ran = now.cpu_ns != thread->reading.cpu_ns;
    const uint64_t rested = poller->polls - thread->ran_at;
    const bool opened = !is_last && open_switches(poller, thread, ran && rested < POLLS_A_SECOND);
    if (opened && !jr_cpu_read(thread->tid, &now))
        return;
    if (ran || opened) {
        /* With the buffer in place, a first reading would count for nothing. */
        const struct jr_switches switches = thread->switches;
        thread->switches.header = NULL;
        (void)read_run_delay(poller, thread, &now);
        thread->switches = switches;
    }
    thread->reading = now;
    if (ran || opened || is_last || poller->polls - thread->written_at >= LONGEST_SILENCE)
        add_reading(poller, thread, false);
    thread->ran_at = ran ? poller->polls : thread->ran_at;
    thread->next_reading_at = poller->polls + (ran ? 1 : JR_MIN(rested / 2, POLLS_A_SECOND));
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
    add_switch(poller, thread, thread->reading.ticks, 0);
}

/* Adds the switches up to a reading, or returns false and adds none if some were lost. */
static bool add_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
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
        add_switch(poller, thread, JR_MAX(ticks, thread->reading.ticks),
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
    const uint64_t delay = got_cpu ? read_run_delay(poller, thread, now) : 0;
    share_run_delay(poller, first, delay - JR_MIN(delay, preempted_ns));
    if (on_cpu.total_ns >= cpu_ns + now->lag_ns + LEAST_STEAL_NS)
        add_stolen_time(poller, thread, now, &on_cpu, on_cpu.total_ns - cpu_ns - now->lag_ns);
    return true;
}

/* The clock takes over from the last poll on. */
static void give_up_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                             bool overflowed)
{
    close_switches(poller, thread);
    thread->reading.ticks = JR_MAX(thread->reading.ticks, poller->earlier_clock.clock.ticks);
    add_reading(poller, thread, overflowed);
    thread->next_reading_at = 0;
    if (overflowed && thread->data_pages == MOST_DATA_PAGES)
        thread->next_open_at = poller->polls + REST_AFTER_OVERFLOW;
    thread->data_pages = overflowed ? MOST_DATA_PAGES : 1;
}

static void poll_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread)
{
    const bool is_asleep = thread->has_switched && thread->latest.how != JR_SWITCH_IN &&
                           jr_switches_are_empty(&thread->switches);
    struct jr_cpu_reading now;
    if (!is_asleep && jr_cpu_read(thread->tid, &now)) {
        thread->ran_at = poller->polls;
        if (!add_switches(poller, thread, &now)) {
            give_up_switches(poller, thread, true);
            return;
        }
        thread->reading = now;
    }
    if (poller->is_short_of_mappings || (poller->polls - thread->ran_at >= POLLS_A_SECOND &&
                                         poller->locked_bytes > poller->budget / 4 * 3))
        give_up_switches(poller, thread, false);
    else if (poller->polls - thread->written_at >= LONGEST_SILENCE && thread->has_switched)
        add_switch(poller, thread, JR_MAX(thread->reading.ticks, poller->clock.clock.ticks), 0);
}

static void add_end(struct jr_cpu_poller *poller, struct jr_os_thread *thread)
{
    if (thread->switches.header != NULL && !add_switches(poller, thread, &thread->last))
        give_up_switches(poller, thread, true);
    if (thread->switches.header != NULL || thread->last.ticks <= thread->reading.ticks)
        return;
    /* Its run delay has gone with it, and is taken to cover what the last poll lacks. */
    thread->ready_ns += thread->was_ever_preempted ? 2 * POLL_NS : 0;
    thread->reading = thread->last;
    add_reading(poller, thread, false);
}

static int compare_records(const void *a, const void *b)
{
    const struct jr_cpu_record *first = a;
    const struct jr_cpu_record *second = b;
    return first->ticks != second->ticks ? jr_compare(first->ticks, second->ticks)
                                         : (int32_t)(first->order - second->order);
}

/* A stream is in time order, and only what is earlier than `horizon` is known of every thread. */
static void write_records(struct jr_cpu_poller *poller, uint64_t horizon)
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

/* For want of memory a thread may go unfollowed, and is then never freed: it still writes to that.
 */
static void take_arrivals(struct jr_cpu_poller *poller)
{
    for (struct jr_os_thread *thread = atomic_exchange(&poller->arrivals, NULL); thread != NULL;
         thread = thread->next) {
        thread->ran_at = poller->polls;
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        if (JR_PUSH(poller->threads, thread))
            add_reading(poller, thread, false);
        else
            jr_store_lose(poller->stream.store, 1);
    }
}

static void prefetch(const struct jr_cpu_poller *poller, size_t index)
{
    const size_t near = index + PREFETCH_DISTANCE;
    if (near + PREFETCH_DISTANCE >= poller->threads.count)
        return;
    const struct jr_os_thread *far = poller->threads.items[near + PREFETCH_DISTANCE];
    __builtin_prefetch(far);
    __builtin_prefetch(&far->stream_ticks);
    __builtin_prefetch(&far->switches);
    __builtin_prefetch(poller->threads.items[near]->stream);
}

static void poll_thread(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool is_last)
{
    if (thread->switches.header != NULL)
        poll_switches(poller, thread);
    if (thread->switches.header == NULL)
        poll_clock(poller, thread, is_last);
}

/* Switches keep their times in the buffer, but a clock tells only of the time between two polls. */
static bool needs_poll(const struct jr_cpu_poller *poller, const struct jr_os_thread *thread)
{
    if (thread->switches.header != NULL)
        return jr_switches_are_filling(&thread->switches);
    return thread->ran_at == poller->last_full_poll ||
           last_event_of(thread) != thread->stream_ticks;
}

/* Most of a poll's cost is the run delay of each thread that was woken since the last. */
static bool can_put_off(const struct jr_cpu_poller *poller)
{
    if (!poller->is_light || poller->arrivals != NULL ||
        poller->polls - poller->last_full_poll >= LIGHT_POLL_SPACING)
        return false;
    for (size_t i = 0; i < poller->threads.count; i++) {
        prefetch(poller, i);
        if (needs_poll(poller, poller->threads.items[i]))
            return false;
    }
    return true;
}

static void count_mappings(struct jr_cpu_poller *poller)
{
    const uint64_t now = poller->clock.clock.monotonic;
    if (now < poller->next_mapping_count_ns ||
        (!poller->is_short_of_mappings &&
         poller->locked_bytes <= FEW_BUFFERS * jr_switches_size(1)))
        return;
    const uint64_t before = jr_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    poller->is_short_of_mappings = jr_host_is_short_of_mappings();
    poller->next_mapping_count_ns =
        now + JR_SECOND + (jr_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before) * MAPPING_COUNT_DIVISOR;
    if (poller->is_short_of_mappings)
        tell_refusal(poller, "the process was near vm.max_map_count");
}

void jr_cpu_poll(struct jr_cpu_poller *poller, bool is_last)
{
    poller->polls++;
    if (!is_last && can_put_off(poller))
        return;
    const bool is_halted = jr_store_halted(poller->stream.store);
    poller->last_full_poll = poller->polls;
    poller->earlier_clock = poller->clock;
    poller->clock = jr_clock_reading();
    poller->opens_left = OPENS_A_POLL;
    poller->run_delays_left = RUN_DELAYS_A_POLL;
    count_mappings(poller);
    take_arrivals(poller);
    size_t kept = 0;
    for (size_t i = 0; i < poller->threads.count; i++) {
        struct jr_os_thread *thread = poller->threads.items[i];
        prefetch(poller, i);
        const bool has_ended = thread->has_ended;
        if (has_ended && !is_halted)
            add_end(poller, thread);
        else if (!is_halted)
            poll_thread(poller, thread, is_last);
        if (has_ended || is_halted || is_last)
            close_switches(poller, thread);
        if (has_ended)
            free(thread);
        else
            poller->threads.items[kept++] = thread;
    }
    poller->threads.count = kept;
    if (is_halted)
        poller->pending.count = 0;
    write_records(poller, is_last ? UINT64_MAX : poller->clock.clock.ticks);
}

void jr_cpu_poller_free(struct jr_cpu_poller *poller)
{
    for (struct jr_os_thread *thread = poller->arrivals, *next; thread != NULL; thread = next) {
        next = thread->next;
        free(thread);
    }
    for (size_t i = 0; i < poller->threads.count; i++)
        free(poller->threads.items[i]);
    free((void *)poller->threads.items);
    free(poller->pending.items);
}
