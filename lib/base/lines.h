/* The one reader of the small text files that users write. */
#ifndef JR_BASE_LINES_H
#define JR_BASE_LINES_H

#include "base/error.h"

/* May edit the line. On failure it gives the cause; the file and line number are added for it. */
typedef bool jr_line_handler(void *context, char *line, struct jr_error *error);

/*
 * Hands over each line without its ending, byte-order mark and surrounding blanks, leaving out
 * empty lines and those that start with `#`.
 */
bool jr_read_lines(const char *path, jr_line_handler *handle, void *context,
                   struct jr_error *error);

/* The same for text in memory, which it edits. `path` is for messages. */
bool jr_split_lines(char *text, const char *path, jr_line_handler *handle, void *context,
                    struct jr_error *error);

#endif
