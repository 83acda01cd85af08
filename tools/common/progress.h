/* A progress line on stderr, shown on a terminal once work has proved long. */
#ifndef JR_TOOLS_PROGRESS_H
#define JR_TOOLS_PROGRESS_H

#include <stdint.h>

/* A jr_progress. */
void progress_show(const char *pass, double fraction, uint64_t calls);
void progress_clear(void);

#endif
