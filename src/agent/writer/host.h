/* The machine and the process around the agent. */
#ifndef JR_AGENT_WRITER_HOST_H
#define JR_AGENT_WRITER_HOST_H

#include <stdbool.h>

struct jr_host_text {
    char text[128];
};

/* The first line of a kernel file; empty if it cannot be read. */
struct jr_host_text jr_host_read(const char *path);
struct jr_host_text jr_host_name(void);

/* Whether a file that another process kept locked is now unlocked or gone. */
bool jr_host_is_abandoned(const char *path);

/* One line on the program's standard error, with control characters escaped. */
void jr_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
