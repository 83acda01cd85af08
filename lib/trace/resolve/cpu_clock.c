/*
 * Two readings of a thread's CPU clock say how much CPU time lies between them, but not where.
 * If its busy time is more than that, the rest goes to the longest gaps between its calls and
 * events, and failing those to the interval's end. If it is less, each wait or I/O operation begins
 * with an equal part of the surplus. What cannot be placed is carried over, so the sums stay true.
 */
#include "base/units.h"
#include "format/limits.h"
#include "trace/resolve/cpus.h"

/* So little time off the CPU is as likely to be an error of reading, and waits until it adds up. */
#define LEAST_MISSING_NS (200 * JR_MICROSECOND)
#define MOST_CPU_IN_A_WAIT_NS (100 * JR_MICROSECOND)
#define MOST_CARRIED_NS ((int64_t)(50 * JR_MILLISECOND))
/* With a reading at one end only: it goes on as it was for this long... */
#define SHORT_INTERVAL_NS JR_MILLISECOND
/* ...and had it run in one this long, the agent would have written another. */
#define LONG_INTERVAL_NS (200 * JR_MILLISECOND)

/* The questions of an interval, with their `time` and `value`. */
enum {
    ASK_CPU,  /* its CPU time; its time ready, in microseconds */
    ASK_BUSY, /* its busy time; its waits */
    ASK_NEXT, /* the time ready that the kernel reports next */
    ASK_GAPS, /* a gap's start; its length, in microseconds */
    QUESTIONS = ASK_GAPS + LONGEST_GAPS
};

static uint32_t saturate(uint64_t value)
{
    return (uint32_t)JR_MIN(value, (uint64_t)UINT32_MAX);
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return JR_MIN(after - JR_MIN(before, after), (uint64_t)JR_MAX_TIME);
}

/* The gaps stay in order, longest first. */
static void count_busy_time(struct clock_interval *clock, uint64_t time)
{
    struct time_range gap = {clock->counted_until, growth(clock->counted_until, time)};
    clock->counted_until += gap.length;
    if (!clock->is_busy)
        return;
    clock->busy_ns += gap.length;
    for (size_t i = 0; i < LONGEST_GAPS && gap.length > clock->gaps[LONGEST_GAPS - 1].length; i++) {
        if (gap.length > clock->gaps[i].length) {
            const struct time_range shorter = clock->gaps[i];
            clock->gaps[i] = gap;
            gap = shorter;
        }
    }
}

void jr_cpu_clock_calls(struct os_thread *os_thread, const struct jr_call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        count_busy_time(&os_thread->clock, calls[i].time);
}

static void catch_up(struct jr_resolver *resolver, struct os_thread *os_thread)
{
    struct clock_interval *clock = &os_thread->clock;
    if (is_first_pass(resolver)) {
        jr_walk_thread(&resolver->walk, running_on(os_thread)->id, resolver->now);
        count_busy_time(clock, resolver->now);
        return;
    }
    const int64_t shown = clock->is_known && os_thread->how == JR_SWITCH_IN
                              ? (int64_t)(resolver->now - clock->counted_until)
                              : 0;
    clock->cpu_left -= shown;
    clock->surplus -= clock->is_busy ? 0 : shown;
    clock->counted_until = resolver->now;
}

static void place_missing_time(struct clock_interval *clock, const struct jr_answer *answers)
{
    uint64_t missing = (uint64_t)JR_MAX(-clock->surplus, 0);
    const uint64_t negligible = JR_MIN(answers[ASK_CPU].time / 8, LEAST_MISSING_NS);
    if (missing <= negligible)
        missing = 0;
    /* The kernel counts a wait for a CPU only when it ends, which may be in the next interval. */
    const int64_t ready = (int64_t)(answers[ASK_CPU].value * JR_MICROSECOND);
    const bool is_ready =
        2 * (clock->ready_left + ready + (int64_t)answers[ASK_NEXT].time) >= (int64_t)missing;
    const int64_t unused = clock->ready_left + ready - (is_ready ? (int64_t)missing : 0);
    clock->ready_left = JR_MAX(JR_MIN(unused, ready), 0);
    clock->when_off = is_ready ? JR_SWITCH_PREEMPTED : JR_SWITCH_BLOCKED;
    for (size_t i = 0; i < LONGEST_GAPS; i++) {
        const struct jr_answer *gap = &answers[ASK_GAPS + i];
        const uint64_t length = missing > negligible ? gap->value * JR_MICROSECOND : 0;
        clock->gaps[i] = (struct time_range){gap->time, JR_MIN(length, missing)};
        missing -= clock->gaps[i].length;
    }
    clock->runs_out = missing > negligible;
}

void jr_cpu_clock_start(struct jr_resolver *resolver, struct os_thread *os_thread,
                        const struct jr_event *reading)
{
    struct clock_interval *clock = &os_thread->clock;
    const int64_t carried = JR_MAX(JR_MIN(clock->cpu_left, MOST_CARRIED_NS), -MOST_CARRIED_NS);
    *clock = (struct clock_interval){.start = resolver->now,
                                     .cpu_ns = reading != NULL ? reading->cpu_time.cpu_ns : 0,
                                     .ready_ns = reading != NULL ? reading->cpu_time.ready_ns : 0,
                                     .earlier_question = clock->first_question,
                                     .has_reading = reading != NULL,
                                     .counted_until = resolver->now,
                                     .is_busy = true,
                                     .ran_before = clock->ran_before || reading == NULL,
                                     .ready_left = clock->ready_left};
    struct jr_answer answers[QUESTIONS];
    for (size_t i = 0; i < QUESTIONS; i++)
        clock->first_question =
            ask(resolver, JR_QUESTION_CLOCK, os_thread->owner->id, &answers[i]) - i;
    clock->is_known = answers[ASK_CPU].is_known;
    if (!clock->is_known)
        return;
    clock->cpu_left = carried + (int64_t)answers[ASK_CPU].time;
    clock->surplus = clock->cpu_left - (int64_t)answers[ASK_BUSY].time;
    clock->waits = answers[ASK_BUSY].value;
    place_missing_time(clock, answers);
}

static void answer(struct jr_resolver *resolver, const struct clock_interval *clock,
                   uint64_t cpu_ns, uint64_t ready_ns)
{
    struct jr_questions *questions = &resolver->questions;
    jr_question_answer(questions, clock->first_question + ASK_CPU, cpu_ns,
                       saturate(ready_ns / JR_MICROSECOND));
    jr_question_answer(questions, clock->first_question + ASK_BUSY, clock->busy_ns,
                       saturate(clock->waits));
    for (size_t i = 0; i < LONGEST_GAPS && cpu_ns < clock->busy_ns; i++)
        jr_question_answer(questions, clock->first_question + ASK_GAPS + i, clock->gaps[i].start,
                           saturate(clock->gaps[i].length / JR_MICROSECOND));
}

void jr_cpu_clock_ready(struct jr_resolver *resolver, struct os_thread *os_thread,
                        uint64_t ready_ns)
{
    if (os_thread->clock.earlier_question != 0)
        jr_question_answer(&resolver->questions, os_thread->clock.earlier_question + ASK_NEXT,
                           ready_ns, 0);
    os_thread->clock.earlier_question = 0;
}

void jr_cpu_clock_end(struct jr_resolver *resolver, struct os_thread *os_thread,
                      const struct jr_event *reading)
{
    struct clock_interval *clock = &os_thread->clock;
    catch_up(resolver, os_thread);
    const uint64_t length = resolver->now - clock->start;
    if (!is_first_pass(resolver))
        return;
    if (reading != NULL && clock->has_reading) {
        const uint64_t cpu_ns = growth(clock->cpu_ns, reading->cpu_time.cpu_ns);
        os_thread->owner->jvm->scheduling->clocked_ns += cpu_ns;
        const uint64_t ready_ns = growth(clock->ready_ns, reading->cpu_time.ready_ns);
        answer(resolver, clock, cpu_ns, ready_ns);
        jr_cpu_clock_ready(resolver, os_thread, ready_ns);
        clock->ran_before = cpu_ns > clock->busy_ns / 2;
    } else if (length <= SHORT_INTERVAL_NS) {
        answer(resolver, clock, clock->ran_before ? clock->busy_ns : 0, 0);
    } else if (clock->has_reading && length >= LONG_INTERVAL_NS) {
        answer(resolver, clock, 0, 0);
    }
}

static uint64_t infer_while_busy(struct os_thread *os_thread, uint64_t now)
{
    const struct clock_interval *clock = &os_thread->clock;
    const bool has_run_out = clock->runs_out && clock->cpu_left <= 0;
    os_thread->how = has_run_out ? clock->when_off : JR_SWITCH_IN;
    uint64_t next = clock->runs_out && !has_run_out ? now + (uint64_t)clock->cpu_left : UINT64_MAX;
    for (const struct time_range *gap = clock->gaps; gap < clock->gaps + LONGEST_GAPS; gap++) {
        if (gap->start <= now && now < gap->start + gap->length) {
            os_thread->how = clock->when_off;
            return gap->start + gap->length;
        }
        if (gap->start > now && gap->length > 0)
            next = JR_MIN(next, gap->start);
    }
    return next;
}

uint64_t jr_cpu_clock_infer(struct jr_resolver *resolver, struct os_thread *os_thread)
{
    struct clock_interval *clock = &os_thread->clock;
    const struct resolved_thread *thread = running_on(os_thread);
    catch_up(resolver, os_thread);
    const bool was_busy = clock->is_busy;
    clock->is_busy = jr_state_of(thread)->state == JR_RUNNING && !jr_io_of(thread)->is_open &&
                     !thread->jvm->scheduling->is_paused &&
                     resolver->now >= os_thread->stalled_until;
    const bool begins_wait = was_busy && !clock->is_busy;
    if (!clock->is_known) {
        clock->waits += begins_wait;
        return UINT64_MAX;
    }
    if (clock->is_busy)
        return infer_while_busy(os_thread, resolver->now);
    if (begins_wait) {
        const uint64_t part = (uint64_t)JR_MAX(clock->surplus, 0) / JR_MAX(clock->waits, 1U);
        clock->waits -= clock->waits > 0;
        clock->wait_has_cpu_until =
            resolver->now +
            (jr_state_of(thread)->state == JR_RUNNING ? part : JR_MIN(part, MOST_CPU_IN_A_WAIT_NS));
    }
    const bool has_cpu = resolver->now < clock->wait_has_cpu_until;
    os_thread->how = has_cpu ? JR_SWITCH_IN : JR_SWITCH_BLOCKED;
    return has_cpu ? clock->wait_has_cpu_until : UINT64_MAX;
}
