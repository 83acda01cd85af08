#include "agent/sources/cpu/poll.h"

#include "agent/sources/cpu/records.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "base/units.h"

#include <stdlib.h>

/* A poll comes about every 20 ms. */
#define POLL_NS (20 * JR_MILLISECOND)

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
        (void)jr_cpu_read_run_delay(poller, thread, &now);
        thread->switches = switches;
    }
    thread->reading = now;
    if (ran || opened || is_last || poller->polls - thread->written_at >= LONGEST_SILENCE)
        jr_cpu_add_reading(poller, thread, false);
    thread->ran_at = ran ? poller->polls : thread->ran_at;
    thread->next_reading_at = poller->polls + (ran ? 1 : JR_MIN(rested / 2, POLLS_A_SECOND));
}

/* The clock takes over from the last poll on. */
static void give_up_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                             bool overflowed)
{
    close_switches(poller, thread);
    thread->reading.ticks = JR_MAX(thread->reading.ticks, poller->earlier_clock.clock.ticks);
    jr_cpu_add_reading(poller, thread, overflowed);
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
        if (!jr_cpu_add_switches(poller, thread, &now)) {
            give_up_switches(poller, thread, true);
            return;
        }
        thread->reading = now;
    }
    if (poller->is_short_of_mappings || (poller->polls - thread->ran_at >= POLLS_A_SECOND &&
                                         poller->locked_bytes > poller->budget / 4 * 3))
        give_up_switches(poller, thread, false);
    else if (poller->polls - thread->written_at >= LONGEST_SILENCE && thread->has_switched)
        jr_cpu_add_switch(poller, thread, JR_MAX(thread->reading.ticks, poller->clock.clock.ticks),
                          0);
}

static void add_end(struct jr_cpu_poller *poller, struct jr_os_thread *thread)
{
    if (thread->switches.header != NULL && !jr_cpu_add_switches(poller, thread, &thread->last))
        give_up_switches(poller, thread, true);
    if (thread->switches.header != NULL || thread->last.ticks <= thread->reading.ticks)
        return;
    /* Its run delay has gone with it, and is taken to cover what the last poll lacks. */
    thread->ready_ns += thread->was_ever_preempted ? 2 * POLL_NS : 0;
    thread->reading = thread->last;
    jr_cpu_add_reading(poller, thread, false);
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
            jr_cpu_add_reading(poller, thread, false);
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
    jr_cpu_write_records(poller, is_last ? UINT64_MAX : poller->clock.clock.ticks);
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
