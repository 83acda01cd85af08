/*
 * Finds when the data of a read came into its socket. A selector that turns often reports a socket
 * as soon as it is ready. After the selector's thread was away, only the kernel knows.
 */
#ifndef JR_AGENT_SOURCES_IO_ARRIVALS_H
#define JR_AGENT_SOURCES_IO_ARRIVALS_H

#include "agent/sources/io/state.h"

/* The selector's wait has returned, and then each socket that it reports as readable. */
void jr_arrivals_see_selector(const struct jr_io *io, struct jr_open_file *selector, uint64_t now);
void jr_arrivals_see_ready(const struct jr_open_file *selector, struct jr_open_file *socket,
                           uint64_t now);
/* After a read that got data. The arrival is never earlier than it truly was. */
struct jr_arrival jr_arrivals_see_read(const struct jr_io *io, struct jr_open_file *socket,
                                       int number, uint64_t now);

/*
 * The nanoseconds since the request came that the thread has just parsed; zero if unknown. That is
 * the thread's last read or, for a pipelined request, the one that `of_connection` remembers.
 */
uint64_t jr_arrivals_age(struct jr_java_thread *thread, struct jr_arrival *of_connection);
/* The thread turns to other work, which its last read has nothing to do with. */
void jr_arrivals_forget(struct jr_java_thread *thread);

#endif
