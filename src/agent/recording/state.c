#include "agent/recording/state.h"

#include "agent/writer/host.h"

_Thread_local struct jr_self jr_self __attribute__((tls_model("initial-exec")));

void jr_recording_unmatched(struct jr_recording *recording, const char *pattern, const char *hint)
{
    /* Classes that were loaded after the trace's end were never tried. */
    if (jr_store_halted(&recording->store))
        return;
    jr_names_remark(&recording->names, JR_REMARK_UNMATCHED, 0, pattern);
    if (!recording->options.quiet)
        jr_warn("'%s' matched nothing; %s", pattern, hint);
}
