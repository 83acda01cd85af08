/* What the poller keeps of each OS thread, and the records that it has yet to write. */
#ifndef JR_AGENT_SOURCES_CPU_STATE_H
#define JR_AGENT_SOURCES_CPU_STATE_H

#include "agent/sources/cpu/kernel.h"
#include "agent/writer/names.h"
#include "agent/writer/stream.h"

struct jr_cpu_reading {
    uint64_t ticks, monotonic;
    uint64_t cpu_ns;
    /* `cpu_ns` may be older than `monotonic` by this much. */
    uint64_t lag_ns;
};

struct jr_os_thread {
    struct jr_os_thread *next; /* among the arrivals */
    uint32_t id;               /* in the trace */
    pid_t tid;
    /* The thread sets these itself, and then leaves the struct to the poller. */
    const struct jr_stream *_Atomic stream;
    struct jr_cpu_reading last;
    bool was_ever_preempted;
    _Atomic bool has_ended;

    /* The rest is the poller's, but for the first `reading`. */
    struct jr_cpu_reading reading;
    uint64_t stream_ticks;
    /* In polls. */
    uint64_t ran_at, written_at, next_reading_at, next_open_at;
    /* Its total for the trace, and the kernel's total and the CPU time when that was last read. */
    uint64_t ready_ns, run_delay, cpu_at_run_delay;
    bool has_run_delay;

    struct jr_switches switches;
    size_t data_pages;
    /* The last switch, once one is known. */
    bool has_switched;
    struct jr_switch latest;
};

/* A record that waits for its turn in the stream. */
struct jr_cpu_record {
    uint64_t ticks;
    uint32_t order;
    uint32_t kind;
    uint64_t field[4];
};

/* Zero it, and set `names` and the stream's store. */
struct jr_cpu_poller {
    struct jr_names *names;
    struct jr_stream stream;
    struct jr_track track;
    /* Any thread may push onto the first. */
    struct jr_os_thread *_Atomic arrivals;
    /* No list, so that the cache misses of thousands of idle threads can overlap. */
    JR_ARRAY(struct jr_os_thread *) threads;
    JR_ARRAY(struct jr_cpu_record) pending;
    uint32_t records;

    /* It may pass over some polls, while nothing needs them. */
    bool is_light;
    uint64_t polls, last_full_poll;
    struct jr_event clock, earlier_clock; /* CLOCK records of this poll and the one before */
    size_t locked_bytes, budget;
    uint64_t next_open_at;
    /* Each buffer is a mapping, and the program may need them all. */
    bool is_short_of_mappings;
    uint64_t next_mapping_count_ns;
    uint32_t opens_left, run_delays_left;
    const char *told_cause;
};

#endif
