/* What the two parts of the workload's sink share. */
#ifndef JR_GAINS_READING_H
#define JR_GAINS_READING_H

#include "gains/workload.h"

struct reading_thread {
    struct jr_thread_load *load; /* NULL if memory ran out */
    uint64_t since;              /* the end of its last demand */
    uint64_t next_cell;
    uint64_t calls_charged;
    uint64_t blocked_until;
    /* The first demand of work that still awaits a sample, and the last sample of this burst. */
    size_t unsampled;
    uint32_t burst_frame;
    uint32_t sql;
    uint64_t query_end, task_end, read_start;
    /* A task for a ready socket lasts until then, and has not yet shown why the socket was ready.
     */
    uint64_t unread_channel_end;
    /* The last wait, with the start of the loop that it is in; and what the thread has done since.
     */
    struct jr_wait last_wait;
    uint64_t work_since_wait, calls_at_wait;
    bool has_acted;
};

static inline void check(const struct jr_workload *workload, bool has_memory)
{
    if (!has_memory)
        jr_fail_memory(workload->error);
}

/* This is in waits.c too. */
void jr_workload_add_connect(struct jr_workload *workload, const struct jr_event *io);

/* These are the sink's `share_end` and `wait_end`, in waits.c. */
void jr_workload_end_share(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time);
void jr_workload_end_wait(struct jr_sink *sink, struct jr_live_thread *live,
                          const struct jr_wait *wait);

#endif
