/* What native libraries call in the place of libc's I/O functions. */
#ifndef JR_AGENT_SOURCES_IO_WRAPPERS_H
#define JR_AGENT_SOURCES_IO_WRAPPERS_H

#include "agent/sources/io/imports.h"

extern const struct jr_import jr_wrappers[];

/* Before any library is redirected. */
void jr_wrappers_open(void);
/* libnio does not import copy_file_range, but looks it up. */
void jr_wrappers_follow_copies(const struct jr_library *libnio);
void jr_wrappers_leave_copies(const struct jr_library *libnio);

#endif
