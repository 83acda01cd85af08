#include "tools/record/attach.h"

#include "attach/agent_file.h"
#include "attach/deadline.h"
#include "attach/listener.h"
#include "attach/server.h"
#include "format/attach.h"
#include "tools/common/command.h"
#include "tools/record/jvms.h"

#include <stdio.h>

static const uint64_t time_to_answer = 10 * JR_SECOND;
/* The JVM retransforms every selected class, to put the probes in and to take them out. */
static const uint64_t time_to_retransform = 120 * JR_SECOND;
static const uint64_t time_to_withdraw_unasked = 500 * JR_MILLISECOND;

static const char *const refusals[] = {
    [JR_ATTACH_BUSY] = "is being recorded already; end that recording first",
    [JR_ATTACH_NO_SOCKET] = "has an older agent, or may not use a socket in /tmp; restart it",
    [JR_ATTACH_NO_PROBES] = "has another copy of the agent; use that copy's jrastro-record",
    [JR_ATTACH_FAILED] = "could not start recording",
};

struct attach {
    struct process *process;
    const struct session *session;
    struct snapshots *snapshots;
    struct agent_file agent;
    struct server server;
    sigset_t signals;
};

static sigset_t block_ending_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    /* Under nohup, it goes on. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGTERM);
    (void)sigprocmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static bool load(const struct attach *attach, const char *options, uint64_t timeout,
                 struct jr_error *error)
{
    const struct load_request request = {attach->agent.path, options, timeout, &attach->signals};
    int32_t result = JR_ATTACH_FAILED;
    if (!listener_load_agent(attach->process, &request, &result, error))
        return false;
    const char *cause = attach->server.failure != NULL ? attach->server.failure : "";
    return result == JR_ATTACH_DONE ||
           jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: the JVM %s%s%s", attach->process->pid,
                   refusals[JR_MIN((uint32_t)result, (uint32_t)JR_ATTACH_FAILED)],
                   *cause != '\0' ? ": " : "", cause);
}

static bool load_library(struct attach *attach, const char *agent, struct jr_error *error)
{
    if (!agent_file_provide(&attach->agent, agent, attach->process, error))
        return false;
    const bool loaded =
        listener_wake(attach->process, error) && load(attach, "", time_to_answer, error);
    agent_file_remove(&attach->agent, attach->process);
    return loaded;
}

static bool start_recording(struct attach *attach, struct jr_error *error)
{
    const struct process *process = attach->process;
    bool started = server_start(&attach->server, process, attach->session->folder,
                                attach->session->config, error);
    char options[PATH_MAX];
    (void)snprintf(options, sizeof options, JR_ATTACH_OPTION "/tmp/%s", attach->server.socket.text);
    started = started && load(attach, options, time_to_retransform, error);
    root_remove(&process->root, process->tmp, attach->server.socket.text);
    return started;
}

static void await_end(const struct attach *attach, const jvm_folders *jvms, uint64_t duration)
{
    const uint64_t deadline = duration > 0 ? monotonic_now() + duration : UINT64_MAX;
    command_say("recording JVM %d%s%s; Ctrl-C stops", attach->process->pid,
                duration > 0 ? " for " : "", duration > 0 ? jr_format_time(duration).text : "");
    while (monotonic_now() < deadline && jvms_are_writing(jvms) &&
           sigtimedwait(&attach->signals, NULL, &poll_interval) < 0)
        snapshots_poll(attach->snapshots);
}

/*
 * The agent's own thread takes the probes out, unless it may not become a Java thread. Loading the
 * agent again has the attach listener do it, and is harmless otherwise.
 */
static bool stop_recording(const struct attach *attach, const jvm_folders *jvms,
                           struct jr_error *error)
{
    jvms_request_stop(jvms);
    const uint64_t start = monotonic_now();
    while (!jvms_await(jvms, time_to_withdraw_unasked)) {
        const uint64_t timeout = jvms_are_writing(jvms) ? time_to_answer : time_to_retransform;
        if (!process_check_running(attach->process, error))
            break;
        if (monotonic_now() - start > timeout ||
            sigtimedwait(&attach->signals, NULL, &(struct timespec){0}) > 0)
            return jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: gave up waiting for the JVM after %s",
                           attach->process->pid, jr_format_time(monotonic_now() - start).text);
        sigset_t none;
        sigemptyset(&none);
        (void)listener_load_agent(attach->process,
                                  &(struct load_request){attach->agent.path, "", JR_SECOND, &none},
                                  &(int32_t){0}, &(struct jr_error){0});
    }
    return !jr_failed(error) || process_has_exited(attach->process);
}

static enum attach_outcome record(const struct attach *attach, uint64_t duration)
{
    struct jr_error error = {0};
    jvm_folders jvms = {0};
    /* What follows the recording reports a directory that has gone. */
    (void)jvms_find(&jvms, attach->session->raw, &(struct jr_error){0});
    await_end(attach, &jvms, duration);
    const bool stopped = stop_recording(attach, &jvms, &error);
    jvms_free(&jvms);
    if (stopped)
        return ATTACH_DONE;
    (void)command_report(&error);
    command_say("warning: the JVM still has its probes; it takes them out when it can");
    return ATTACH_PROBES_STAY;
}

enum attach_outcome attach_record(struct process *process, const char *agent,
                                  struct snapshots *snapshots, uint64_t duration)
{
    struct attach attach = {process, snapshots->session, snapshots,
                            .signals = block_ending_signals()};
    struct jr_error error = {0};
    enum attach_outcome outcome = ATTACH_FAILED;
    if (load_library(&attach, agent, &error) && start_recording(&attach, &error))
        outcome = record(&attach, duration);
    server_stop(&attach.server);
    if (jr_failed(&error) && process_has_exited(process))
        command_say("--pid %d: the JVM exited during the attach", process->pid);
    else
        (void)command_report(&error);
    return outcome;
}
