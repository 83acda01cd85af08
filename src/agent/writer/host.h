/* The machine and the process around the agent. */
#ifndef JR_AGENT_WRITER_HOST_H
#define JR_AGENT_WRITER_HOST_H

#include <stdbool.h>
#include <sys/types.h>

struct jr_host_text {
    char text[128];
};

/* The first line of a kernel file; empty if it cannot be read. */
struct jr_host_text jr_host_read(const char *path);
struct jr_host_text jr_host_name(void);

/* Whether the process is near vm.max_map_count. It takes up to a microsecond for each mapping. */
bool jr_host_is_short_of_mappings(void);

/* A descriptor that stays open. The program's native code may close it, and reuse its number. */
struct jr_descriptor {
    int number;
    dev_t device;
    ino_t inode;
};

struct jr_descriptor jr_descriptor_keep(int number);
/* Whether the number still stands for the same file. */
bool jr_descriptor_is_ours(const struct jr_descriptor *descriptor);
void jr_descriptor_close(struct jr_descriptor *descriptor);

/* One line on the program's standard error, with control characters escaped. */
void jr_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
