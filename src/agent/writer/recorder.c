#include "agent/writer/recorder.h"

#include "format/attach.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const struct timeval longest_wait = {.tv_sec = 2};

bool jr_recorder_connect(struct jr_recorder *recorder, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return false;
    *recorder = (struct jr_recorder){.socket = jr_descriptor_keep(connection)};
    if (setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &longest_wait, sizeof longest_wait) == 0 &&
        setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &longest_wait, sizeof longest_wait) == 0 &&
        connect(connection, (const struct sockaddr *)&address, sizeof address) == 0)
        return true;
    (void)close(connection);
    return false;
}

/* Returns the descriptor that came with the answer, or -1 with errno set. */
static int receive_answer(int connection, struct jr_attach_answer *answer)
{
    int descriptor = -1;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){answer, sizeof *answer},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(connection, &message, MSG_CMSG_CLOEXEC));
    if (size != sizeof *answer)
        errno = size < 0 && errno == EAGAIN ? ETIMEDOUT : EPIPE;
    else if (CMSG_FIRSTHDR(&message) != NULL)
        memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof descriptor);
    else /* The kernel drops a descriptor that the process has no room for. */
        errno = answer->failure != 0 ? answer->failure : EMFILE;
    return descriptor;
}

static int ask(const struct jr_recorder *recorder, enum jr_attach_request kind, const char *text,
               struct jr_attach_answer *answer)
{
    char request[JR_LONGEST_REQUEST];
    (void)snprintf(request, sizeof request, "%c%s", (char)kind, text);
    const int connection = recorder->socket.number;
    if (jr_descriptor_is_ours(&recorder->socket) &&
        TEMP_FAILURE_RETRY(send(connection, request, strlen(request), MSG_NOSIGNAL)) > 0)
        return receive_answer(connection, answer);
    errno = EPIPE;
    return -1;
}

char *jr_recorder_options(struct jr_recorder *recorder)
{
    struct jr_attach_answer answer = {0};
    const int file = ask(recorder, JR_ATTACH_ASK_OPTIONS, "", &answer);
    if (file < 0)
        return NULL;
    recorder->serves_files = answer.serves_files != 0;
    struct stat status;
    char *text = fstat(file, &status) == 0 ? calloc((size_t)status.st_size + 1, 1) : NULL;
    if (text != NULL && read(file, text, (size_t)status.st_size) != status.st_size) {
        free(text);
        text = NULL;
    }
    (void)close(file);
    return text;
}

int jr_recorder_create(const struct jr_recorder *recorder, const char *name)
{
    return ask(recorder, JR_ATTACH_ASK_CREATE, name, &(struct jr_attach_answer){0});
}

void jr_recorder_fail(const struct jr_recorder *recorder, const char *message)
{
    (void)ask(recorder, JR_ATTACH_TELL_FAILURE, message, &(struct jr_attach_answer){0});
}

bool jr_recorder_has_gone(const struct jr_recorder *recorder)
{
    /* With no event asked for, poll reports only a hang-up or an error. */
    return !jr_descriptor_is_ours(&recorder->socket) ||
           poll(&(struct pollfd){.fd = recorder->socket.number}, 1, 0) > 0;
}
