#include "attach/server.h"

#include "base/strings.h"
#include "format/attach.h"
#include "format/raw.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct service {
    pid_t jvm;
    int raw;
    const char *options_name;
    int folder; /* the JVM's, in `raw`; -1 until its first file */
    bool serves_files;
    char *failure;
};

static int accept_jvm(int listener, pid_t jvm)
{
    for (int connection; (connection = accept(listener, NULL, NULL)) >= 0;
         (void)close(connection)) {
        struct ucred peer = {0};
        socklen_t size = sizeof peer;
        if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == jvm)
            return connection;
    }
    return -1;
}

static int create_raw_file(struct service *service, const char *name)
{
    if (!service->serves_files || !jr_has_suffix(name, JR_RAW_SUFFIX) ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")] != '\0') {
        errno = EACCES;
        return -1;
    }
    if (service->folder < 0) {
        char folder[NAME_MAX];
        (void)snprintf(folder, sizeof folder, "jvm-%d", service->jvm);
        (void)mkdirat(service->raw, folder, 0700);
        service->folder = openat(service->raw, folder, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    }
    return service->folder < 0
               ? -1
               : openat(service->folder, name, O_RDWR | O_NOFOLLOW | O_CREAT | O_EXCL, 0600);
}

/* Returns the descriptor to send, or -1 with errno set. */
static int obey(struct service *service, const char *request)
{
    if (*request == JR_ATTACH_ASK_OPTIONS)
        return openat(service->raw, service->options_name, O_RDONLY | O_NOFOLLOW);
    if (*request == JR_ATTACH_ASK_CREATE)
        return create_raw_file(service, request + 1);
    if (*request == JR_ATTACH_TELL_FAILURE)
        (void)snprintf(service->failure, JR_LONGEST_REQUEST, "%s", request + 1);
    errno = EINVAL;
    return -1;
}

static void answer(int connection, struct jr_attach_answer content, int descriptor)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&content, sizeof content}, .msg_iovlen = 1};
    if (descriptor >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof descriptor),
                                   .cmsg_level = SOL_SOCKET,
                                   .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    }
    (void)sendmsg(connection, &message, MSG_NOSIGNAL);
}

static _Noreturn void serve(struct service *service, int listener, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    (void)setsid();
    const int connection = accept_jvm(listener, service->jvm);
    (void)close(listener);
    char request[JR_LONGEST_REQUEST];
    for (ssize_t size; (size = recv(connection, request, sizeof request - 1, 0)) > 0;) {
        request[size] = '\0';
        const int descriptor = obey(service, request);
        answer(connection,
               (struct jr_attach_answer){descriptor < 0 ? errno : 0, service->serves_files},
               descriptor);
        (void)close(descriptor);
    }
    _exit(EXIT_SUCCESS);
}

static bool can_open_files_itself(const struct process *process, const char *options_file)
{
    return process->root.owner.user == geteuid() && process->has_our_mounts &&
           root_shares(&process->root, options_file, W_OK);
}

bool server_start(struct server *server, const struct process *process, int raw,
                  const char *options_file, struct jr_error *error)
{
    *server = (struct server){.socket = root_temporary_name("jrastro"),
                              .failure = mmap(NULL, JR_LONGEST_REQUEST, PROT_READ | PROT_WRITE,
                                              MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (server->failure == MAP_FAILED)
        return jr_fail_memory(error);
    struct service service = {process->pid,
                              raw,
                              basename(options_file),
                              -1,
                              !can_open_files_itself(process, options_file),
                              server->failure};
    const int listener = root_listen(&process->root, process->tmp, server->socket.text);
    if (listener < 0)
        return jr_fail(error, JR_ERROR_SYSTEM,
                       "--pid %d: cannot make a socket in its /tmp: %m; it must be able to write "
                       "there",
                       process->pid);
    const pid_t parent = getpid();
    server->pid = fork();
    if (server->pid == 0)
        serve(&service, listener, parent);
    if (server->pid < 0)
        jr_fail(error, JR_ERROR_SYSTEM, "cannot start a process: %m; check the process limit");
    (void)close(listener);
    return server->pid > 0;
}

void server_stop(struct server *server)
{
    if (server->pid > 0 && kill(server->pid, SIGKILL) == 0)
        (void)waitpid(server->pid, NULL, 0);
    server->pid = 0;
}
