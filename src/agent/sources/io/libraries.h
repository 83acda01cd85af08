/* The native libraries whose I/O is recorded: the JDK's, and Netty's for epoll. */
#ifndef JR_AGENT_SOURCES_IO_LIBRARIES_H
#define JR_AGENT_SOURCES_IO_LIBRARIES_H

#include "agent/probes/hooks.h"

/* They redirect a library of Netty's that is loaded later. */
extern const struct jr_hook_table jr_native_transport_hooks;

/* NULL, or why it failed, in which case nothing has changed. */
const char *jr_io_libraries_redirect(struct jr_recording *recording);
/* False if another tool has redirected one of the JDK's imports since. */
bool jr_io_libraries_are_redirected(void);
/* A thread that is inside a wrapper leaves it in its own time. */
void jr_io_libraries_restore(void);

#endif
