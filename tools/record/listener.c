#include "tools/record/listener.h"

#include "base/array.h"
#include "base/strings.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* JDK 8 gives the agent's result as a bare number. */
#define RESULT_LABEL "return code: "

enum {
    LONGEST_ARGUMENT = 1024,
    LONGEST_REPLY = 512,
    DECIMAL = 10,
    POLL_MICROSECONDS = 10000,
    POLLS = 1000,
};

/* In the JVM's /tmp, which may not be ours. */
static struct sockaddr_un file_of(const struct process *process, const char *prefix)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/%d/root/tmp/%s%d",
                   process->pid, prefix, process->own_pid);
    return address;
}

/* -1 unless that very process listens: anyone can make a socket in /tmp. */
static int connect_to(const struct process *process)
{
    const struct sockaddr_un address = file_of(process, ".java_pid");
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (connection < 0 ||
        (connect(connection, (const struct sockaddr *)&address, sizeof address) == 0 &&
         getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.pid == process->pid))
        return connection;
    (void)close(connection);
    return -1;
}

static bool is_listening(const struct process *process)
{
    const int connection = connect_to(process);
    return connection >= 0 && close(connection) == 0;
}

/* SIGQUIT starts the listener, in place of a thread dump, while the request file exists. */
static bool ask_to_listen(const struct process *process, const char *request,
                          struct jr_error *error)
{
    if (!process->handles_sigquit)
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "--pid %d: has no attach socket, and does not handle the SIGQUIT that would "
                       "ask for one, as with -Xrs; start it under jrastro-record instead",
                       process->pid);
    const int file = open(request, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    return (file >= 0 && close(file) == 0 && kill(process->pid, SIGQUIT) == 0) ||
           jr_fail(error, JR_ERROR_SYSTEM,
                   "%s: cannot ask the JVM to listen: %m; check that you can write to its /tmp",
                   request);
}

bool listener_wake(struct process *process, struct jr_error *error)
{
    const struct sockaddr_un request = file_of(process, ".attach_pid");
    bool asked = false;
    bool listens = is_listening(process);
    for (int32_t poll = 0; poll < POLLS && !listens && !jr_failed(error); poll++) {
        if (!asked && !process->is_starting)
            asked = ask_to_listen(process, request.sun_path, error);
        (void)usleep(POLL_MICROSECONDS);
        listens = is_listening(process) && !jr_failed(error);
        if (!listens)
            (void)process_inspect(process, process->pid, error);
    }
    if (asked)
        (void)unlink(request.sun_path);
    return listens || jr_fail(error, JR_ERROR_SYSTEM,
                              "--pid %d: the JVM does not answer; check that it is not stopped, "
                              "and that its /tmp/.java_pid%d has not been deleted",
                              process->pid, process->own_pid);
}

/* A request is the protocol's version, a command and three arguments, each ended by NUL. */
static void exchange(const struct process *process, const char *agent, const char *options,
                     char reply[static LONGEST_REPLY])
{
    const char *const words[] = {"1", "load", agent, "true", options};
    const int connection = connect_to(process);
    if (connection < 0)
        return;
    for (size_t i = 0; i < JR_COUNT(words); i++)
        (void)send(connection, words[i], strlen(words[i]) + 1, MSG_NOSIGNAL);
    (void)recv(connection, reply, LONGEST_REPLY - 1, MSG_WAITALL);
    (void)close(connection);
}

bool listener_load_agent(const struct process *process, const char *agent, const char *options,
                         int32_t *result, struct jr_error *error)
{
    if (strlen(agent) > LONGEST_ARGUMENT || strlen(options) > LONGEST_ARGUMENT)
        return jr_fail(error, JR_ERROR_LIMIT,
                       "a JVM takes paths of up to %d bytes; shorten the output's or the agent's",
                       LONGEST_ARGUMENT);
    char reply[LONGEST_REPLY] = "";
    exchange(process, agent, options, reply);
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
                   "--pid %d: the JVM did not load %s: \"%.*s\"; it must see that file, and allow "
                   "agents to load",
                   process->pid, agent, (int)strcspn(text, "\n"), text);
}
