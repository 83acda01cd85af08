/* Lock waits by who waited and who was to blame, and deadlocks. */
#ifndef JR_REPORT_LOCKS_H
#define JR_REPORT_LOCKS_H

#include "report/query.h"

/* The places in a share's key and sums. */
enum {
    JR_SHARE_LOCK,
    JR_SHARE_WAITER,
    JR_SHARE_WAITER_METHOD,
    JR_SHARE_HOLDER,
    JR_SHARE_HOLDER_METHOD
};
enum {
    JR_SHARE_WAIT_NS,
    JR_SHARE_WAITS,       /* those that it had a part in */
    JR_SHARE_WAITS_BEGUN, /* those that it had the first part in */
    JR_SHARE_LAST_WAIT
};

struct jr_waiter {
    uint32_t waits;      /* so far, which numbers the present one */
    uint32_t end_method; /* its innermost, if it was alive at the end */
};

/* For `share_end`. `waiters` is by thread. JR_SHARE_WAITS holds only if `by_waiter`. */
void jr_share_add(struct jr_groups *shares, bool by_waiter, struct jr_waiter *waiters,
                  const struct jr_live_thread *thread, uint64_t time, struct jr_error *error);

/*
 * Finds the next cycle that had formed by the window's end and touches a selected thread, as a
 * range of the catalogue's deadlocks. Start with a zeroed one; false when there are no more.
 */
struct jr_cycle {
    size_t first, end;
};
bool jr_cycle_next(const struct jr_query *query, struct jr_cycle *cycle);

#endif
