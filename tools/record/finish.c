#include "tools/record/finish.h"

#include "base/units.h"
#include "tools/common/command.h"
#include "tools/record/closing.h"
#include "tools/record/jvms.h"
#include "tools/record/merging.h"

#include <stdlib.h>

/* For a JVM that is ending with the command, as after Ctrl-C in a script. */
static const uint64_t time_to_exit = 500 * JR_MILLISECOND;
static const uint64_t time_to_notice = 10 * JR_SECOND;
static const uint64_t time_to_remove_probes = 120 * JR_SECOND;

/* Reading the result back also shows that the raw files are no longer needed. */
static bool describe(const struct session *session, const struct launch_result *command)
{
    const char *const inputs[] = {session->output};
    const struct jr_trace_options source = {.inputs = inputs, .input_count = 1};
    struct jr_error error = {0};
    struct jr_trace *trace = jr_trace_open(&source, &error);
    if (trace != NULL)
        closing_lines(trace, session, command);
    jr_trace_close(trace);
    return command_report(&error) == EXIT_SUCCESS;
}

static bool stop_jvms(const struct session *session)
{
    jvm_folders jvms = {0};
    (void)jvms_find(&jvms, session->raw, &(struct jr_error){0});
    bool stopped = jvms_await(&jvms, time_to_exit);
    if (!stopped) {
        jvms_request_stop(&jvms);
        stopped = jvms_await(&jvms, time_to_notice) ||
                  (!jvms_are_writing(&jvms) && jvms_await(&jvms, time_to_remove_probes));
    }
    jvms_free(&jvms);
    if (!stopped)
        command_say("warning: a JVM did not answer, and is still recording into %s", session->raw);
    return stopped;
}

static const char *why_no_jvm(const struct launch_result *command)
{
    if (command != NULL && command->left_running > 0)
        return ": the command ended before any had started, but left something running; add --wait "
               "to record that too";
    if (command != NULL && command->status == EXIT_SUCCESS)
        return ": the command must start one, not reuse a daemon, and must pass JAVA_TOOL_OPTIONS "
               "on to it";
    return "";
}

static bool has_jvms(const struct session *session, const struct launch_result *command)
{
    struct jr_error error = {0};
    jvm_folders jvms = {0};
    if (jvms_find(&jvms, session->raw, &error) && jvms.count == 0) {
        (void)session_remove(session);
        jr_fail(&error, JR_ERROR_EMPTY, "no JVM was traced%s", why_no_jvm(command));
    }
    jvms_free(&jvms);
    return command_report(&error) == EXIT_SUCCESS;
}

bool finish_recording(struct snapshots *snapshots, const struct launch_result *command)
{
    const struct session *session = snapshots->session;
    session_close(session);
    const bool stopped = command == NULL || stop_jvms(session);
    launch_release_signals();
    snapshots_finish(snapshots);
    if (!has_jvms(session, command))
        return false;
    if (!session->merges)
        return describe(session, command);
    if (!merge_durably(session->raw, session->output) || !describe(session, command)) {
        command_say("the raw files stay in %s, which jrastro-merge and the other commands read",
                    session->raw);
        return false;
    }
    if (stopped && !session_remove(session))
        command_say("warning: %s: cannot remove: %m", session->raw);
    return true;
}
