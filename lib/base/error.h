/* What went wrong, for a tool to print. */
#ifndef JR_BASE_ERROR_H
#define JR_BASE_ERROR_H

#include <stdbool.h>

enum jr_status {
    JR_OK,
    JR_ERROR_USAGE,
    JR_ERROR_SYSTEM,
    JR_ERROR_MISSING,
    JR_ERROR_EMPTY,
    JR_ERROR_FOREIGN,
    JR_ERROR_TOO_NEW,
    JR_ERROR_CUT,
    JR_ERROR_DAMAGED,
    JR_ERROR_LIMIT,
    JR_ERROR_WRITE,
    /* The agent found a disk, quota or file size limit used up already. */
    JR_ERROR_NO_ROOM,
    /* The reader of a pipe went away: stop, but say nothing. */
    JR_ERROR_PIPE,
    /* A check of our own logic failed. */
    JR_ERROR_INTERNAL,
};

struct jr_error {
    enum jr_status status;
    char message[1024];
};

/* Keeps the first failure only, since later ones follow from it. Always returns false. */
bool jr_fail(struct jr_error *error, enum jr_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Passes on a failure, if `cause` holds one. Returns whether `error` is still without. */
bool jr_pass_on(struct jr_error *error, const struct jr_error *cause);

bool jr_fail_memory(struct jr_error *error);

static inline bool jr_failed(const struct jr_error *error)
{
    return error->status != JR_OK;
}

#endif
