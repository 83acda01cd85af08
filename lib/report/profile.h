/* Calls and times by method: the hot path of the methods report. */
#ifndef JR_REPORT_PROFILE_H
#define JR_REPORT_PROFILE_H

#include "analysis/histogram.h"
#include "report/report.h"

/*
 * How many calls of a method are open in a thread, so that recursion counts once. Calls come in
 * long runs of one thread, so this holds the latest thread's count, and a map holds the others'.
 */
struct jr_nesting {
    uint32_t thread;
    uint32_t open;
};

/* Makes `open` the count of this thread. `id` tells apart the nestings that share the map. */
void jr_nesting_switch(struct jr_nesting *nesting, uint32_t thread, uint32_t id,
                       struct jr_map *other_threads, struct jr_error *error);

/* What every call touches fills the first cache line. */
struct jr_method_sums {
    _Alignas(64) struct jr_nesting nesting;
    uint64_t total_ns, self_ns;
    struct jr_histogram durations;
    uint64_t thrown;
    uint64_t calls_made;
    /* Parts of self_ns: the thread was not Running; had no CPU; waited for a socket or a file. */
    uint64_t self_idle_ns, self_off_cpu_ns, self_io_ns;
};

struct jr_profile {
    struct jr_collector collector;
    struct jr_method_sums *methods; /* by id */
    struct jr_map other_threads;
    bool with_percentiles; /* otherwise `durations` has only its count and max */
    bool has_cpu;          /* some selected JVM has that group */
    double probe_ns;       /* of one probe; zero if unknown */
};

/* The collector is that of a jr_profile. */
void jr_profile_open(struct jr_collector *collector);
void jr_profile_close(struct jr_collector *collector);

/* Together they are the method's own time on a CPU. */
uint64_t jr_profile_probe_ns(const struct jr_profile *profile, const struct jr_method_sums *sums);
uint64_t jr_profile_self_cpu_ns(const struct jr_profile *profile,
                                const struct jr_method_sums *sums);

#endif
