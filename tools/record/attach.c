#include "tools/record/attach.h"

#include "agent/attach.h"
#include "base/units.h"
#include "tools/common/command.h"
#include "tools/record/jvms.h"
#include "tools/record/listener.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/time.h>

static const struct timespec poll_interval = {.tv_nsec = 20 * JR_MILLISECOND};

static const char *const refusals[] = {
    [JR_ATTACH_BUSY] = "is being recorded already; end that recording first",
    [JR_ATTACH_NO_SESSION] = "cannot see the output's directory; choose an --output that it can",
    [JR_ATTACH_NO_PROBES] = "has another copy of the agent; use that copy's jrastro-record",
    [JR_ATTACH_CANNOT_WRITE] = "cannot write in the output's directory; choose another --output",
    [JR_ATTACH_FAILED] = "could not start recording; see its standard error",
};

static bool load(const struct process *process, const char *agent, const char *options,
                 struct jr_error *error)
{
    int32_t result = JR_ATTACH_FAILED;
    return listener_load_agent(process, agent, options, &result, error) &&
           (result == JR_ATTACH_DONE ||
            jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: the JVM %s", process->pid,
                    refusals[JR_MIN(result, JR_ATTACH_FAILED)]));
}

/* The descriptor stays open, so that the lock ends with this process however that ends. */
static bool lock_for_life(const char *path, struct jr_error *error)
{
    const int file = open(path, O_RDWR | O_CLOEXEC);
    return (file >= 0 && flock(file, LOCK_EX) == 0) ||
           jr_fail(error, JR_ERROR_SYSTEM,
                   "%s: cannot lock: %m; choose an --output on a local disk", path);
}

bool attach_start(struct process *process, const char *agent, const struct session *session,
                  struct jr_error *error)
{
    char options[2 * PATH_MAX];
    (void)snprintf(options, sizeof options, "session=%s", session->config);
    return lock_for_life(session->config, error) && listener_wake(process, error) &&
           load(process, agent, "", error) && load(process, agent, options, error);
}

/* They stay blocked, as after a command. */
static sigset_t block_ending_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    /* Under nohup, it goes on. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    (void)sigprocmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

void attach_await(const struct process *process, const struct session *session,
                  uint64_t nanoseconds)
{
    const sigset_t signals = block_ending_signals();
    command_say("recording JVM %d%s%s; Ctrl-C stops", process->pid, nanoseconds > 0 ? " for " : "",
                nanoseconds > 0 ? jr_format_time(nanoseconds).text : "");
    const uint64_t microseconds = (nanoseconds + JR_MICROSECOND - 1) / JR_MICROSECOND;
    const uint64_t per_second = JR_SECOND / JR_MICROSECOND;
    const struct itimerval timer = {.it_value = {(time_t)(microseconds / per_second),
                                                 (suseconds_t)(microseconds % per_second)}};
    (void)setitimer(ITIMER_REAL, &timer, NULL);

    jvm_folders jvms = {0};
    /* What follows the recording reports a directory that has gone. */
    (void)jvms_find(&jvms, session->raw, &(struct jr_error){0});
    while (jvms_are_writing(&jvms) && sigtimedwait(&signals, NULL, &poll_interval) < 0)
        continue;
    jvms_free(&jvms);
}
