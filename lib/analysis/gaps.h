/* What the selected JVMs' traces lack. Ask after a replay, which may add to it. */
#ifndef JR_ANALYSIS_GAPS_H
#define JR_ANALYSIS_GAPS_H

#include "analysis/query.h"

struct jr_gaps {
    uint64_t jvms, incomplete_jvms;
    /* The first of each, or NULL. */
    const struct jr_jvm *jvm, *incomplete_jvm;
    bool damaged;
    uint64_t lost_events, dropped_calls, inferred_exits, repairs, unmatched_messages;
    uint64_t skipped_methods, throttled_methods, ignored_log_lines, unblamed_holders;
    uint64_t jvms_with_critical_probes;
    uint64_t skipped_triggers, failed_snapshots;
    /* Those with the group `cpu`, and of them those that had context switches. */
    uint64_t jvms_with_cpu, jvms_with_switches;
    uint64_t cpu_by_clock_ns, switch_overflows;
    const char *switches_refused;
    bool has_sockets;
    uint64_t unpaired_writes;
    /* Lists, which the query keeps. */
    const char *not_recorded, *unavailable, *unmatched_globs;
};

struct jr_gaps jr_gaps_find(struct jr_query *query);

static inline bool jr_gaps_complete(const struct jr_gaps *gaps)
{
    return gaps->incomplete_jvms == 0 && !gaps->damaged;
}

/* By the agent and by this reading together. */
uint64_t jr_dropped_calls(const struct jr_query *query, size_t jvm);

/* The places in a remark's key and sums. */
enum {
    JR_REMARK_KEY_KIND,
    JR_REMARK_KEY_METHOD,
    JR_REMARK_KEY_TEXT
};
enum {
    JR_REMARK_COUNT,
    JR_REMARK_JVMS, /* how many made it */
    JR_REMARK_LAST_JVM
};

/* Adds the selected remarks, those that several JVMs made as one. */
void jr_remarks_aggregate(const struct jr_query *query, struct jr_aggregates *remarks);

/* A glob that matched in any JVM has matched: a build tool's own lacks the classes of its tests. */
static inline bool jr_remark_stands(const struct jr_aggregate *remark, uint64_t jvms)
{
    return remark->key.id[JR_REMARK_KEY_KIND] != JR_REMARK_UNMATCHED ||
           remark->sum[JR_REMARK_JVMS] >= jvms;
}

#endif
