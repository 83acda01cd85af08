#include "tools/record/launch.h"

#include "agent/options/option_string.h"
#include "attach/proc.h"
#include "base/strings.h"
#include "base/units.h"
#include "tools/common/command.h"
#include "tools/record/forward.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_FOR_JDK_8 = 1023,
    EXIT_SIGNALLED = 128,
    DECIMAL = 10,
};

typedef JR_ARRAY(pid_t) pids;

/* The JVM's quoting has no escapes, but quoted pieces join up as in a shell. */
static void put_quoted(FILE *stream, const char *text)
{
    for (; *text != '\0'; text++)
        (void)(*text == '"' ? fputs("\"'\"'\"", stream) : fputc(*text, stream));
}

static bool set_variable(const char *name, const char *agent, const char *config,
                         struct jr_error *error)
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
    const char *old = getenv(JR_JVM_OPTIONS_VARIABLE);
    if (old != NULL)
        (void)fprintf(stream, "%s ", old);
    (void)fputs("\"-agentpath:", stream);
    put_quoted(stream, agent);
    (void)fputs("=session=", stream);
    put_quoted(stream, config);
    (void)fputc('"', stream);
    const bool set = fclose(stream) == 0 && setenv(name, value, 1) == 0;
    free(value);
    if (length > LONGEST_FOR_JDK_8)
        command_say("warning: JDK 8 ignores a " JR_JVM_OPTIONS_VARIABLE
                    " over %d bytes, and it now has "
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

/* Those that have not exited, and are not among `known`. */
static pids list_children(const pids *known)
{
    pids children = {0};
    DIR *proc = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0
                    ? opendir("/proc")
                    : NULL;
    if (proc == NULL)
        return children;
    for (const struct dirent *entry; (entry = readdir(proc)) != NULL;) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, DECIMAL);
        const jr_bytes status = proc_read_status(pid);
        /* A process whose first thread has ended looks like a zombie. */
        bool is_new = proc_field(&status, "PPid") == (uint64_t)getpid() &&
                      (proc_state(&status) != 'Z' || proc_field(&status, "Threads") > 1);
        free(status.items);
        for (size_t i = 0; i < known->count; i++)
            is_new &= known->items[i] != pid;
        if (is_new)
            (void)JR_PUSH(children, pid);
    }
    (void)closedir(proc);
    return children;
}

/* A process that exits during the count may leave a child that the count has passed. */
static size_t count_left_behind(const pids *not_the_commands)
{
    size_t count = 0;
    do {
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        const pids left = list_children(not_the_commands);
        free(left.items);
        count = left.count;
    } while (count == 0 && waitpid(-1, NULL, WNOHANG) > 0);
    return count;
}

struct run {
    sigset_t signals;
    struct forwarder forwarder;
    /* Children that the shell gave this process, as for >(tee log), and the forwarder's. */
    pids others;
    bool was_interrupted;
    struct snapshots *snapshots;
};

/* Returns the signal's number, or -1. */
static int await_signal(const struct run *run, siginfo_t *signal)
{
    static const struct timespec between_polls = {.tv_nsec = 200 * JR_MILLISECOND};
    snapshots_poll(run->snapshots);
    return sigtimedwait(&run->signals, signal,
                        run->snapshots->most_kept != 0 ? &between_polls : NULL);
}

static int await_command(struct run *run, pid_t command)
{
    for (;;) {
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == command)
                return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status)
                                           : WEXITSTATUS(status);
        siginfo_t signal;
        if (await_signal(run, &signal) < 0 || signal.si_signo == SIGCHLD)
            continue;
        run->was_interrupted |= signal.si_signo == SIGINT || signal.si_signo == SIGTERM;
        const pid_t witness = run->forwarder.witness;
        forward_signal(&run->forwarder, &signal, command);
        if (run->forwarder.witness != witness)
            (void)JR_PUSH(run->others, run->forwarder.witness);
    }
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void await_left_behind(const struct run *run)
{
    size_t count = run->was_interrupted ? 0 : count_left_behind(&run->others);
    if (count > 0)
        command_say("the command has ended; recording what it left running, until that ends or "
                    "Ctrl-C");
    for (; count > 0; count = count_left_behind(&run->others)) {
        int number = -1;
        while (number < 0)
            number = await_signal(run, NULL);
        /* Ctrl-\ asks the JVMs for a thread dump. */
        if (number == SIGINT || number == SIGTERM || (number == SIGHUP && !is_ignored(SIGHUP)))
            return;
    }
}

/* A JVM announces JAVA_TOOL_OPTIONS on its standard error, but not its arguments. */
static bool is_java(const char *program)
{
    return strcmp(basename(program), "java") == 0;
}

/* Never freed, as the process is about to become the command. NULL when out of memory. */
static const char *const *with_agent_argument(const struct launch *launch)
{
    size_t count = 0;
    while (launch->command[count] != NULL)
        count++;
    char *argument = jr_sprintf("-agentpath:%s=session=%s", launch->agent, launch->config);
    const char **words = argument != NULL ? calloc(count + 2, sizeof *words) : NULL;
    if (words == NULL) {
        free(argument);
        return NULL;
    }
    words[0] = launch->command[0];
    words[1] = argument;
    memcpy(words + 2, launch->command + 1, count * sizeof *words);
    return words;
}

/* Not posix_spawnp, which cannot run a script that has no #! line. */
static _Noreturn void become(const struct launch *launch, const sigset_t *mask)
{
    const char *program = launch->command[0];
    const char *const *words = is_java(program) ? with_agent_argument(launch) : launch->command;
    (void)sigprocmask(SIG_SETMASK, mask, NULL);
    if (words != NULL)
        execvp(program, (char *const *)words);
    const int cause = errno;
    command_say("%s: cannot run: %s; check the command", program, strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

struct launch_result launch_command(const struct launch *launch, struct jr_error *error)
{
    struct launch_result result = {EXIT_NOT_RECORDED, 0, !is_java(launch->command[0])};
    if (!set_variable(result.used_variable ? JR_JVM_OPTIONS_VARIABLE : JR_CHILD_OPTIONS_VARIABLE,
                      launch->agent, launch->config, error))
        return result;
    struct run run = {.signals = awaited_signals(), .snapshots = launch->snapshots};
    sigset_t old_mask;
    /* If it were ignored, as it may be on entry, the child's status would be thrown away. */
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigprocmask(SIG_BLOCK, &run.signals, &old_mask);
    run.forwarder = forward_begin();
    run.others = list_children(&(pids){0});
    /* The command's orphans now become children of this process. */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = fork();
    if (child == 0)
        become(launch, &old_mask);
    if (child > 0)
        result.status = await_command(&run, child);
    else
        jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot start: %m; check the process limit",
                launch->command[0]);
    forward_end(&run.forwarder);
    if (launch->waits)
        await_left_behind(&run);
    else
        result.left_running = count_left_behind(&run.others);
    free(run.others.items);
    return result;
}

void launch_release_signals(void)
{
    const sigset_t signals = awaited_signals();
    const struct timespec at_once = {0};
    while (sigtimedwait(&signals, NULL, &at_once) > 0)
        continue;
    (void)sigprocmask(SIG_UNBLOCK, &signals, NULL);
}
