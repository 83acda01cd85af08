/* What follows a recording: stopping its JVMs, merging, and the closing lines. */
#ifndef JR_RECORD_FINISH_H
#define JR_RECORD_FINISH_H

#include "tools/record/session.h"

/* Says what went wrong, if anything. The raw files stay unless all went well. */
bool finish_recording(const struct session *session, bool command_succeeded);

#endif
