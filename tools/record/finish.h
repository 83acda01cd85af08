/* What follows a recording: stopping its JVMs, merging, and the closing lines. */
#ifndef JR_RECORD_FINISH_H
#define JR_RECORD_FINISH_H

#include "tools/record/launch.h"
#include "tools/record/snapshots.h"

/*
 * `command` is NULL after an attach. Returns whether there is a trace, and says what went wrong if
 * anything did. The raw files stay unless all went well.
 */
bool finish_recording(struct snapshots *snapshots, const struct launch_result *command);

#endif
