/* What the JDK's native libraries call in the place of libc's I/O functions. */
#ifndef JR_AGENT_SOURCES_IO_WRAPPERS_H
#define JR_AGENT_SOURCES_IO_WRAPPERS_H

#include <stdbool.h>

/* NULL, or why it failed, in which case nothing has changed. */
const char *jr_wrappers_install(void);
/* A thread that is inside a wrapper leaves it in its own time. */
void jr_wrappers_remove(void);

#endif
