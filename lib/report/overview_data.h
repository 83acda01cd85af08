/* All that the overview tells, gathered in one replay. */
#ifndef JR_REPORT_OVERVIEW_DATA_H
#define JR_REPORT_OVERVIEW_DATA_H

#include "report/profile.h"

struct jr_waiter {
    bool has_waited;
    uint32_t end_method; /* its innermost, if it was alive at the end */
};

/* The part of a lock's waiting that is blamed on its holders in one method. */
struct jr_blame {
    uint64_t wait_ns; /* zero if there is none */
    uint32_t method;
    uint32_t holder; /* the one with the most; zero if the holder is unknown */
    uint64_t holders;
};

struct jr_worst_lock {
    uint32_t lock; /* zero if no thread waited */
    uint64_t waits, wait_ns;
    uint64_t locks, all_wait_ns; /* over all locks */
    struct jr_blame blames[2];   /* largest first */
};

/* The places in a cause's key. One with a site stands for all the objects of that site. */
enum {
    JR_CAUSE_ACTIVITY,
    JR_CAUSE_SITE,
    JR_CAUSE_OBJECT /* a name: the peer, the path, or the class of the lock */
};

/* And in its sums. */
enum {
    JR_CAUSE_NS,
    JR_CAUSE_OTHER_OBJECTS /* besides the one in its key, which had the most time */
};

struct jr_overview_data {
    struct jr_profile profile; /* its collector's groups are the lock shares */
    struct jr_waiter *waiters; /* by thread */
    uint64_t state_ns[JR_THREAD_STATES];
    uint64_t activity_ns[JR_ACTIVITIES];
    /* Where that time went, largest first. Those of `cpu` come from samples. */
    struct jr_groups causes;
    uint64_t probe_ns;
    uint64_t threads, calls, called_methods, pauses, pause_ns, exceptions;
    uint32_t exhausted; /* the name of the first resource to run out, or zero */
    struct jr_worst_lock worst;
    bool *has_idled; /* by method: a call of it waited for work, so its length means nothing */
    /* What is most worth explaining; either may be zero. */
    uint32_t odd_method, longest_probe;
    uint64_t longest_span_ns;
};

/* Free it even if this fails. */
bool jr_overview_data_collect(struct jr_overview_data *data, struct jr_query *query);
void jr_overview_data_free(struct jr_overview_data *data);

#endif
