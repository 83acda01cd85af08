#include "tools/record/finish.h"

#include "merge/merge.h"
#include "tools/common/progress.h"
#include "tools/common/reading.h"
#include "tools/record/closing.h"
#include "tools/record/jvms.h"
#include "tools/record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* For a JVM that is ending with the command, as after Ctrl-C in a script. */
static const uint64_t time_to_exit = 500 * JR_MILLISECOND;

static bool sync_path(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* Some file systems cannot sync a directory. */
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && synced;
}

static bool make_durable(const char *path)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", path);
    if (sync_path(path) && sync_path(dirname(folder)))
        return true;
    command_say("%s: cannot write to the disk: %m; free some space, or write elsewhere", path);
    return false;
}

static bool merge(const struct session *session)
{
    const char *const inputs[] = {session->raw};
    struct reading reading = {
        .source = {.inputs = inputs, .input_count = 1, .progress = progress_show},
        .output_path = session->output,
        .writes_a_trace = true,
    };
    if (reading_open(&reading))
        jr_merge(reading.trace, &reading.selection, reading.output);
    return reading_close(&reading) == EXIT_SUCCESS && make_durable(session->output);
}

/* Reading the result back also shows that the raw files are no longer needed. */
static bool describe(const struct session *session)
{
    const char *const inputs[] = {session->output};
    const struct jr_trace_options source = {.inputs = inputs, .input_count = 1};
    struct jr_error error = {0};
    struct jr_trace *trace = jr_trace_open(&source, &error);
    if (trace != NULL)
        closing_lines(trace, session);
    jr_trace_close(trace);
    return command_report(&error) == EXIT_SUCCESS;
}

static bool conclude(const struct session *session, const jvm_folders *jvms)
{
    const bool stopped = jvms_await(jvms, time_to_exit) || jvms_stop(jvms);
    if (!stopped)
        command_say("warning: a JVM did not answer, and is still recording into %s", session->raw);
    launch_release_signals();
    if (!session->merges)
        return describe(session);
    if (!merge(session) || !describe(session)) {
        command_say("the raw files stay in %s, which jrastro-merge and the other commands read",
                    session->raw);
        return false;
    }
    if (stopped && !jvms_remove(jvms, session->raw))
        command_say("warning: %s: cannot remove: %m", session->raw);
    return true;
}

bool finish_recording(const struct session *session, bool command_succeeded)
{
    session_close(session);
    struct jr_error error = {0};
    jvm_folders jvms = {0};
    if (jvms_find(&jvms, session->raw, &error) && jvms.count == 0) {
        (void)rmdir(session->raw);
        jr_fail(&error, JR_ERROR_EMPTY, "no JVM was traced%s",
                command_succeeded ? ": the command must start one, not reuse a daemon, and must "
                                    "pass JAVA_TOOL_OPTIONS on to it"
                                  : "");
    }
    const bool done = command_report(&error) == EXIT_SUCCESS && conclude(session, &jvms);
    jvms_free(&jvms);
    return done;
}
