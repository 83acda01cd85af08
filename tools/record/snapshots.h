/* Under --trigger, merges each snapshot as it appears, and says what it shows. */
#ifndef JR_RECORD_SNAPSHOTS_H
#define JR_RECORD_SNAPSHOTS_H

#include "format/snapshot.h"
#include "tools/record/session.h"

/* Set the first two, and zero the rest. */
struct snapshots {
    const struct session *session;
    uint64_t most_kept; /* zero without --trigger */

    char latest[PATH_MAX];
    /* The merged files so far, oldest first. */
    jr_file_names merged;
    /* How many an agent that has no directory has asked for. */
    uint64_t wanted;
};

/* Call this a few times a second. */
void snapshots_poll(struct snapshots *snapshots);
/* Once the JVMs have stopped. */
void snapshots_finish(struct snapshots *snapshots);

#endif
