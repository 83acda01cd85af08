/* Room on a disk, for a writer that must neither raise a signal nor crowd others out. */
#ifndef JR_BASE_DISK_H
#define JR_BASE_DISK_H

#include <stddef.h>
#include <stdint.h>

/* How far a file may still grow: passing the process's limit would raise SIGXFSZ. */
uint64_t jr_room_under_limit(uint64_t file_size);
/* Gets disk blocks for part of a file, but leaves the disk's last ones. Returns 0 or an errno. */
int jr_reserve_on_disk(int descriptor, uint64_t offset, size_t size);

#endif
