#include "tools/record/launch.h"

#include "tools/common/command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS_VARIABLE "JAVA_TOOL_OPTIONS"

enum {
    LONGEST_FOR_JDK_8 = 1023,
    EXIT_SIGNALLED = 128
};

/* The JVM's quoting has no escapes, but quoted pieces join up as in a shell. */
static void put_quoted(FILE *stream, const char *text)
{
    for (; *text != '\0'; text++)
        (void)(*text == '"' ? fputs("\"'\"'\"", stream) : fputc(*text, stream));
}

static bool add_agent_option(const char *agent, const char *config, struct jr_error *error)
{
    if (strchr(agent, '=') != NULL)
        return jr_fail(error, JR_ERROR_SYSTEM,
                       "%s: a JVM cannot load an agent whose path has '='; install it elsewhere",
                       agent);
    char *value = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&value, &length);
    if (stream == NULL)
        return jr_fail_memory(error);
    const char *old = getenv(OPTIONS_VARIABLE);
    if (old != NULL)
        (void)fprintf(stream, "%s ", old);
    (void)fputs("\"-agentpath:", stream);
    put_quoted(stream, agent);
    (void)fputs("=session=", stream);
    put_quoted(stream, config);
    (void)fputc('"', stream);
    const bool set = fclose(stream) == 0 && setenv(OPTIONS_VARIABLE, value, 1) == 0;
    free(value);
    if (length > LONGEST_FOR_JDK_8)
        command_say("warning: JDK 8 ignores a " OPTIONS_VARIABLE " over %d bytes, and it now has "
                    "%zu; shorten it, or the output's path",
                    LONGEST_FOR_JDK_8, length);
    return set || jr_fail_memory(error);
}

static sigset_t awaited_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static int await_child(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        const int number = sigwaitinfo(signals, &info);
        /* The terminal sends Ctrl-C and Ctrl-\ to the command too. */
        const bool typed = (number == SIGINT || number == SIGQUIT) && info.si_code == SI_KERNEL;
        if (number > 0 && number != SIGCHLD && !typed)
            (void)kill(child, number);
    }
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Not posix_spawnp, which cannot run a script that has no #! line. */
static _Noreturn void become(const char *const *command, const sigset_t *mask)
{
    (void)sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], (char *const *)command);
    const int cause = errno;
    command_say("%s: cannot run: %s; check the command", command[0], strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int launch_command(const char *const *command, const char *agent, const char *config,
                   struct jr_error *error)
{
    if (!add_agent_option(agent, config, error))
        return EXIT_NOT_RECORDED;
    const sigset_t signals = awaited_signals();
    sigset_t old_mask;
    /* If it were ignored, as it may be on entry, the child's status would be thrown away. */
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigprocmask(SIG_BLOCK, &signals, &old_mask);
    const pid_t child = fork();
    if (child == 0)
        become(command, &old_mask);
    if (child > 0)
        return await_child(child, &signals);
    jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot start: %m; check the process limit", command[0]);
    return EXIT_NOT_RECORDED;
}

void launch_release_signals(void)
{
    const sigset_t signals = awaited_signals();
    const struct timespec at_once = {0};
    while (sigtimedwait(&signals, NULL, &at_once) > 0)
        continue;
    (void)sigprocmask(SIG_UNBLOCK, &signals, NULL);
}
