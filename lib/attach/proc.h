/* Reading the text files of /proc. */
#ifndef JR_ATTACH_PROC_H
#define JR_ATTACH_PROC_H

#include "base/array.h"

#include <sys/types.h>

/* Reads up to `limit` bytes and closes the descriptor. A NUL follows them, unless there are none.
 */
jr_bytes proc_read_descriptor(int descriptor, size_t limit);
/* The same for all of a file. `folder` is as for openat. */
jr_bytes proc_read(int folder, const char *path);
jr_bytes proc_read_status(pid_t pid);

char *proc_find(const jr_bytes *bytes, const char *text);

/* The last number on a line of a status file; zero if there is no such line. */
uint64_t proc_field(const jr_bytes *status, const char *label);
/* Whether a line such as SigCgt has the signal. */
bool proc_has_signal(const jr_bytes *status, const char *label, int number);
/* The letter that ps shows, or zero. */
char proc_state(const jr_bytes *status);

#endif
