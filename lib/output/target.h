/* The file behind an output. */
#ifndef JR_OUTPUT_TARGET_H
#define JR_OUTPUT_TARGET_H

#include "base/error.h"

#include <sys/types.h>
#include <zlib.h>

struct jr_output_target {
    const char *name;
    char *temporary; /* NULL when writing in place, as to a device */
    int descriptor;
    mode_t mode; /* the file gets it once it is whole */
    gzFile gzip;
};

bool jr_target_open(struct jr_output_target *target, const char *path, bool owner_only,
                    struct jr_error *error);
void jr_target_restrict(struct jr_output_target *target, const char *input);
/* Returns zero or an errno value. */
int jr_target_write(struct jr_output_target *target, const char *bytes, size_t size);
bool jr_target_fail(const struct jr_output_target *target, int cause, struct jr_error *error);
/* Puts the file in place, or removes it if `error` has failed. */
bool jr_target_close(struct jr_output_target *target, struct jr_error *error);

#endif
