/*
 * A snapshot is a copy of the JVMs that are recording into one directory, in its folder of
 * snapshots. Any process that can read their files can take one, while they go on writing.
 */
#ifndef JR_FORMAT_SNAPSHOT_H
#define JR_FORMAT_SNAPSHOT_H

#include "base/array.h"

struct jr_snapshot {
    /* The directory that the JVMs' own are in. */
    const char *out;
    /* A JVM that had ended by this time of day, in nanoseconds, is left out. */
    uint64_t earliest_wall;
    /* Older snapshots are removed, so that so many are left. */
    uint64_t most_kept;
};

/*
 * Returns a descriptor whose closing gives up the right to take the directory's next snapshot. It
 * fails with EWOULDBLOCK if another has that right, or took one less than `spacing_ns` ago.
 */
int jr_snapshot_claim(const char *out, uint64_t spacing_ns);
/* Asks each JVM there to keep its past for so long from now on, or no longer if that is 1. */
void jr_snapshot_hold(const char *out, uint32_t milliseconds);
/* With the right to. The snapshot appears whole or not at all. False with errno set. */
bool jr_snapshot_take(const struct jr_snapshot *snapshot, int claim);

bool jr_is_snapshots_folder(const char *path);

typedef JR_ARRAY(char *) jr_file_names;

/* The directory's snapshots, oldest first. */
jr_file_names jr_snapshots_list(const char *out);
void jr_file_names_free(jr_file_names *paths);
/* Makes a snapshot disappear at once, and then deletes its files. */
void jr_snapshot_remove(const char *path);
/* Once nothing records there: removes the folder of snapshots, unless it has any. */
void jr_snapshots_tidy(const char *out);

#endif
