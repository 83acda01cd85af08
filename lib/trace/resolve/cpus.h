/* The state of the stage `scheduling`, for scheduling.c, activities.c and cpu_clock.c alone. */
#ifndef JR_TRACE_RESOLVE_CPUS_H
#define JR_TRACE_RESOLVE_CPUS_H

#include "trace/resolve/io.h"
#include "trace/resolve/states.h"

enum {
    LONGEST_GAPS = 3
};

struct time_range {
    uint64_t start, length;
};

/*
 * The time from one reading of a thread's CPU clock to the next. The thread is "busy" while no
 * event explains why it should be off its CPU.
 */
struct clock_interval {
    uint64_t start, cpu_ns, ready_ns; /* the reading */
    uint64_t first_question, earlier_question;
    uint64_t counted_until;
    bool has_reading, is_busy;
    bool ran_before; /* for most of the last interval's busy time */
    /* The first pass finds the longest gaps between its calls and events. Later ones trim them. */
    struct time_range gaps[LONGEST_GAPS];
    uint64_t busy_ns, waits;
    /* In later passes: the CPU time still to be shown, and the part that busy time cannot take. */
    int64_t cpu_left, surplus, ready_left;
    uint64_t wait_has_cpu_until;
    bool is_known, runs_out;
    enum jr_cpu_switch when_off;
};

/* What the kernel schedules: a platform thread, and any virtual thread that it carries. */
struct os_thread {
    struct resolved_thread *owner, *mounted;
    struct os_thread *prev, *next;
    bool has_switches;
    enum jr_cpu_switch how;
    uint64_t since;
    /* While it is blocked: when the kernel woke it, or zero; and the end of its part in a pause. */
    uint64_t ready_question, woken_at, paused_until;
    enum jr_activity paused_as;
    uint64_t stalled_until;
    uint32_t wake_delay;
    struct clock_interval clock;
};

struct jvm_scheduling {
    bool has_cpu; /* the group `cpu`, without which the rest stays zero */
    struct os_thread *os_threads;
    /* What the collector's own events and the safepoints each say. */
    bool is_collecting, is_reached;
    enum jr_activity safepoint;
    /* From both: the activity of a thread that they stop, or running; and whether all are stopped.
     */
    enum jr_activity stop;
    bool is_paused, has_switches;
    /* When the latest stop ended, and when the one before this run of stops did. */
    uint64_t resumed_at, last_pause_end;
    uint64_t switched_ns, clocked_ns, overflows;
    uint64_t poll_question, last_poll;
    /* The trace was cut short, and the switches from here on had yet to be written. */
    bool lacks_switches;
};

struct thread_scheduling {
    /* Its own or its carrier; NULL for a virtual thread that has none, or none that is known. */
    struct os_thread *os_thread;
    bool owns_os_thread;
    /* A thread that has been a carrier is a service thread too, whatever its role. */
    bool has_service_role, is_service, is_unmounted;
    /* When an unpark or a deadline ended its wait, or zero; and how long it then took to go on. */
    uint64_t wake_question, woken_at;
    uint32_t wake_delay;
    uint64_t timer;
    /* What the STATE and ACTIVITY events so far say, by the rules of docs/format.md. */
    bool has_activity;
    enum jr_activity activity, wait;
    uint32_t target, frame;
    uint64_t activity_since, earlier_cpu_ns, awaited_carrier_since;
};

static inline struct resolved_thread *running_on(const struct os_thread *os_thread)
{
    return os_thread->mounted != NULL ? os_thread->mounted : os_thread->owner;
}

/* cpu_clock.c infers when a thread that has no context switches was on its CPU. */
/* These two take a CPU_TIME, or NULL if the interval has no reading at that end. */
void jr_cpu_clock_start(struct jr_resolver *resolver, struct os_thread *os_thread,
                        const struct jr_event *reading);
void jr_cpu_clock_end(struct jr_resolver *resolver, struct os_thread *os_thread,
                      const struct jr_event *reading);
void jr_cpu_clock_calls(struct os_thread *os_thread, const struct jr_call *calls, size_t count);
/* The first wait for a CPU that ends after a reading may have begun before it. */
void jr_cpu_clock_ready(struct jr_resolver *resolver, struct os_thread *os_thread,
                        uint64_t ready_ns);
/* Sets the thread's `how`, and returns when that may next change by itself. */
uint64_t jr_cpu_clock_infer(struct jr_resolver *resolver, struct os_thread *os_thread);

/* Call this whenever something may have changed the thread's activity. */
void jr_update_activity(struct jr_resolver *resolver, struct resolved_thread *thread);
void jr_update_activity_of_state(struct jr_resolver *resolver, struct resolved_thread *thread);

#endif
