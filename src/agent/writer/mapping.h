/* Ranges of files, mapped for writing in ways that raise no signal. They need not start a page. */
#ifndef JR_AGENT_WRITER_MAPPING_H
#define JR_AGENT_WRITER_MAPPING_H

#include <stddef.h>
#include <stdint.h>

/* How far a file may still grow: passing the process's limit would raise SIGXFSZ. */
uint64_t jr_room_under_limit(uint64_t file_size);

/* Lengthens the file if need be. NULL, with errno set, on failure. */
void *jr_map_range(int descriptor, uint64_t offset, size_t size);
/* One call for all the page faults. Where the kernel lacks it, they come one by one. */
void jr_populate_range(void *start, size_t size);
/* Puts memory that leads nowhere in the file's place. */
void jr_blank_range(void *start, size_t size);
void jr_unmap_range(void *start, size_t size);

#endif
