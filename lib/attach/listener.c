#include "attach/listener.h"

#include "attach/deadline.h"
#include "base/strings.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* JDK 8 gives the agent's result as a bare number. */
#define RESULT_LABEL "return code: "
#define SOCKET_PREFIX ".java_pid"
#define REQUEST_PREFIX ".attach_pid"

enum {
    LONGEST_ARGUMENT = 1024,
    LONGEST_REPLY = 512,
    DECIMAL = 10,
};

static const uint64_t time_to_listen = 10 * JR_SECOND;
/* After this, another tool's request file is taken to be left over. */
static const uint64_t time_for_other_tool = 2 * JR_SECOND;

struct file_name {
    char text[32];
};

static struct file_name name_of(const struct process *process, const char *prefix)
{
    struct file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%d", prefix, process->own_pid);
    return name;
}

/* -1 unless that very process listens: anyone can make a socket in /tmp. */
static int connect_to(const struct process *process)
{
    const int connection =
        root_connect(&process->root, process->tmp, name_of(process, SOCKET_PREFIX).text);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (connection < 0 || (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                           peer.pid == process->pid))
        return connection;
    (void)close(connection);
    errno = ECONNREFUSED;
    return -1;
}

static bool is_listening(const struct process *process)
{
    const int connection = connect_to(process);
    /* EAGAIN: it has not yet accepted several earlier connections. */
    return connection >= 0 ? close(connection) == 0 : errno == EAGAIN;
}

/* False, with no error, if the time is up. */
static bool await_listener(struct process *process, uint64_t timeout, struct jr_error *error)
{
    const uint64_t deadline = monotonic_now() + timeout;
    while (!is_listening(process))
        if (!pause_before(deadline) || !process_check_running(process, error))
            return false;
    return true;
}

enum request_file {
    NO_REQUEST,
    OWN_REQUEST,
    /* The JVM would ignore it, and print a thread dump. */
    FOREIGN_REQUEST,
};

static enum request_file request_in(const struct process *process, int folder)
{
    struct stat file;
    if (fstatat(folder, name_of(process, REQUEST_PREFIX).text, &file, AT_SYMLINK_NOFOLLOW) != 0)
        return NO_REQUEST;
    return S_ISREG(file.st_mode) && file.st_uid == process->root.owner.user ? OWN_REQUEST
                                                                            : FOREIGN_REQUEST;
}

/* The JVM looks in its working directory, where jcmd writes, and then in /tmp. */
static enum request_file find_request(const struct process *process)
{
    const int cwd = process_open_cwd(process);
    const enum request_file found = request_in(process, cwd);
    (void)close(cwd);
    return found != NO_REQUEST ? found : request_in(process, process->tmp);
}

/* SIGQUIT starts the listener, in place of a thread dump, while the request file exists. */
static bool ask_to_listen(struct process *process, struct jr_error *error)
{
    const struct file_name request = name_of(process, REQUEST_PREFIX);
    const int file =
        root_open_at(&process->root, process->tmp, request.text, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0 ? errno != EEXIST : close(file) != 0)
        return jr_fail(error, JR_ERROR_SYSTEM,
                       "--pid %d: cannot write in its /tmp: %m; a JVM takes an attach only if it "
                       "can write there",
                       process->pid);
    /* Another tool may have started the listener by now. */
    bool listens = is_listening(process);
    if (!listens && process_check_running(process, error)) {
        if (kill(process->pid, SIGQUIT) != 0)
            jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: cannot signal: %m; run this as its user",
                    process->pid);
        else if (!(listens = await_listener(process, time_to_listen, &(struct jr_error){0})) &&
                 !process_has_exited(process))
            /* A signal cannot be taken back. */
            return jr_fail(error, JR_ERROR_SYSTEM,
                           "--pid %d: the JVM does not answer; check that it is not hung or "
                           "stopped. Its /tmp/%s stays, so that it prints no thread dump later",
                           process->pid, request.text);
    }
    root_remove(&process->root, process->tmp, request.text);
    if (!listens)
        (void)process_check_running(process, error);
    return listens;
}

static bool start_listener(struct process *process, struct jr_error *error)
{
    const uint64_t deadline = monotonic_now() + time_to_listen;
    while (process->is_starting && !is_listening(process))
        if (!process_inspect(process, error) || !pause_before(deadline))
            return jr_fail(error, JR_ERROR_SYSTEM,
                           "--pid %d: the JVM has not finished starting; try again later",
                           process->pid);
    if (await_listener(process, find_request(process) != NO_REQUEST ? time_for_other_tool : 0,
                       error))
        return true;
    if (!process->handles_sigquit)
        jr_fail(error, JR_ERROR_FOREIGN,
                "--pid %d: has no attach socket, and does not handle the SIGQUIT that would "
                "ask for one, as with -Xrs; start it under jrastro-record instead",
                process->pid);
    else if (find_request(process) == FOREIGN_REQUEST)
        jr_fail(error, JR_ERROR_FOREIGN,
                "--pid %d: its /tmp or working directory has a %s that is not its user's file; "
                "remove that",
                process->pid, name_of(process, REQUEST_PREFIX).text);
    return !jr_failed(error) && ask_to_listen(process, error);
}

/* A second SIGQUIT would print a thread dump, so two recorders take turns, by a lock on /proc/PID.
 */
bool listener_wake(struct process *process, struct jr_error *error)
{
    const uint64_t deadline = monotonic_now() + time_for_other_tool + time_to_listen;
    while (!is_listening(process)) {
        if (flock(process->proc, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            const bool listens = start_listener(process, error);
            (void)flock(process->proc, LOCK_UN);
            return listens;
        }
        if (!process_check_running(process, error) || !pause_before(deadline))
            return jr_fail(error, JR_ERROR_SYSTEM,
                           "--pid %d: another attach is under way; try again when it has ended",
                           process->pid);
    }
    return true;
}

/* Whether to go on waiting for the JVM. */
static bool may_wait(struct process *process, const struct load_request *request, uint64_t deadline,
                     struct jr_error *error)
{
    if (sigtimedwait(request->interruptions, NULL, &(struct timespec){0}) > 0)
        return jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: interrupted before the JVM answered",
                       process->pid);
    return process_check_running(process, error) &&
           (pause_before(deadline) ||
            jr_fail(error, JR_ERROR_SYSTEM,
                    "--pid %d: the JVM does not answer within %s; check that it is not hung, or "
                    "busy with another tool's request",
                    process->pid, jr_format_time(request->timeout).text));
}

/* A request is the protocol's version, a command and three arguments, each ended by NUL. */
static bool exchange(struct process *process, const struct load_request *request,
                     char reply[static LONGEST_REPLY], struct jr_error *error)
{
    const char *const words[] = {"1", "load", request->agent, "true", request->options};
    const uint64_t deadline = monotonic_now() + request->timeout;
    int connection = -1;
    while ((connection = connect_to(process)) < 0 && errno == EAGAIN)
        if (!may_wait(process, request, deadline, error))
            return false;
    if (connection < 0)
        return true;
    for (size_t i = 0; i < JR_COUNT(words); i++)
        (void)send(connection, words[i], strlen(words[i]) + 1, MSG_NOSIGNAL);
    for (size_t length = 0; length < LONGEST_REPLY - 1;) {
        const ssize_t size = recv(connection, reply + length, LONGEST_REPLY - 1 - length, 0);
        if (size > 0)
            length += (size_t)size;
        else if (size == 0 || errno != EAGAIN || !may_wait(process, request, deadline, error))
            break;
    }
    (void)close(connection);
    return !jr_failed(error);
}

bool listener_load_agent(struct process *process, const struct load_request *request,
                         int32_t *result, struct jr_error *error)
{
    if (strlen(request->agent) > LONGEST_ARGUMENT)
        return jr_fail(error, JR_ERROR_LIMIT,
                       "%s: a JVM takes paths of up to %d bytes; install JRastro elsewhere",
                       request->agent, LONGEST_ARGUMENT);
    char reply[LONGEST_REPLY] = "";
    if (!exchange(process, request, reply, error))
        return false;
    if (*reply == '\0')
        return jr_fail(error, JR_ERROR_SYSTEM,
                       "--pid %d: the JVM hung up; check that it still runs", process->pid);
    /* The first line is the listener's own status. */
    char *text = NULL;
    const bool loaded = strtol(reply, &text, DECIMAL) == 0;
    text += strspn(text, "\n");
    text += jr_has_prefix(text, RESULT_LABEL) ? strlen(RESULT_LABEL) : 0;
    if (loaded && isdigit((unsigned char)*text)) {
        *result = (int32_t)strtol(text, NULL, DECIMAL);
        return true;
    }
    return jr_fail(error, JR_ERROR_SYSTEM,
                   "--pid %d: the JVM did not load %s: \"%s\"; it must allow agents to load, and "
                   "have this machine's architecture",
                   process->pid, request->agent, jr_trim(jr_replace(text, '\n', ' ')));
}
