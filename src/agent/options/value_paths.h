/* The PATHs of `values=GLOB=PATH,...`: arg1, this or return, and then any number of `.field`. */
#ifndef JR_AGENT_OPTIONS_VALUE_PATHS_H
#define JR_AGENT_OPTIONS_VALUE_PATHS_H

#include "base/array.h"
#include "base/error.h"

enum {
    /* Where a path starts, if not at the argument of that number. */
    JR_PATH_THIS = 0,
    JR_PATH_RETURN = 256,
    JR_MAX_PATH_FIELDS = 8,
    JR_MAX_PATHS = 10000,
};

struct jr_value_path {
    size_t glob; /* an index into the options' `value_globs` */
    uint32_t root;
    /* As outputs show it. NULL for a glob with no path, which wants each argument and the result.
     */
    char *text;
};

typedef JR_ARRAY(struct jr_value_path) jr_value_paths;

/* Whether the text starts as a path does. */
bool jr_is_value_path(const char *text);
/* `text` is one path, or NULL for none. */
bool jr_value_paths_add(jr_value_paths *paths, size_t glob, const char *text,
                        struct jr_error *error);
void jr_value_paths_free(jr_value_paths *paths);

#endif
