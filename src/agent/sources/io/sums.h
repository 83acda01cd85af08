/*
 * Under `light`, a burst of quick reads or writes is added up. The first few in each window of 10
 * ms keep their own records, and so do slow ones, so that paths still find the sockets' arrows.
 */
#ifndef JR_AGENT_SOURCES_IO_SUMS_H
#define JR_AGENT_SOURCES_IO_SUMS_H

#include "agent/sources/io/state.h"

enum jr_sum_outcome {
    JR_SUMMED,
    /* It was slow or failed, and the caller must write all of its records. */
    JR_SUM_REFUSED,
    /* It lasted so long that the agent's thread has written its start. */
    JR_SUM_ANNOUNCED,
};

/* NULL if the operation that begins now must have records of its own. */
struct jr_io_sum *jr_sum_join(struct jr_java_thread *thread, int number,
                              struct jr_description description, enum jr_io_operation what,
                              uint64_t now);
enum jr_sum_outcome jr_sum_leave(const struct jr_io *io, struct jr_io_sum *sum,
                                 enum jr_io_result result, uint64_t bytes, uint64_t now);

/* Writes what has been added up, for one thread or, with zero, for all. */
void jr_sums_write(struct jr_recording *recording, uint64_t java_id);

#endif
