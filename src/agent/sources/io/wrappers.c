#include "agent/sources/io/wrappers.h"

#include "agent/sources/io/selectors.h"
#include "agent/sources/io/transfer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

/* These are NULL before glibc 2.27 and 2.35. */
static ssize_t (*libc_copy_file_range)(int from, off64_t *from_offset, int to, off64_t *to_offset,
                                       size_t size, unsigned flags);
static int (*libc_epoll_pwait2)(int set, struct epoll_event *events, int count,
                                const struct timespec *timeout, const sigset_t *signals);

static enum jr_io_result result_of(ssize_t returned)
{
    if (returned >= 0)
        return JR_IO_DONE;
    if (errno == EAGAIN)
        return JR_IO_WOULD_BLOCK;
    return errno == EINTR || errno == EINPROGRESS ? JR_IO_UNFINISHED : JR_IO_FAILED;
}

static ssize_t end_transfer(struct jr_transfer *transfer, ssize_t bytes)
{
    jr_transfer_end(transfer, result_of(bytes), (uint64_t)JR_MAX(bytes, 0));
    return bytes;
}

/*
 * The JDK tries one way of copying after another, until the kernel takes the two descriptors. A
 * refusal is no write, and neither is finding the end of the source.
 */
static ssize_t end_copy(struct jr_transfer *transfer, ssize_t bytes)
{
    const bool is_refused =
        bytes < 0 && (errno == EINVAL || errno == EXDEV || errno == ENOSYS || errno == EOPNOTSUPP ||
                      errno == ETXTBSY || errno == EBADF);
    if (bytes != 0 && !is_refused)
        return end_transfer(transfer, bytes);
    jr_transfer_end(transfer, JR_IO_WOULD_BLOCK, 0);
    return bytes;
}

static int end_call(const struct jr_operation *operation, int returned)
{
    jr_operation_end(operation, result_of(returned), 0);
    return returned;
}

/* The arguments of `call` and `message` are the wrapper's own parameters. */
#define TRANSFER(name, what, message, call, ...)           \
    static ssize_t wrap_##name(int file, __VA_ARGS__)      \
    {                                                      \
        struct jr_transfer transfer;                       \
        jr_transfer_begin(&transfer, file, what, message); \
        return end_transfer(&transfer, call);              \
    }
#define MESSAGE(...) ((struct jr_message){__VA_ARGS__})
#define FLAGS(flags) MESSAGE(flags, NULL, 0)
#define PLAIN FLAGS(0)

/* clang-format off */
TRANSFER(read, JR_IO_READ, PLAIN, read(file, bytes, size), void *bytes, size_t size)
TRANSFER(pread, JR_IO_READ, PLAIN, pread64(file, bytes, size, at),
         void *bytes, size_t size, off64_t at)
TRANSFER(readv, JR_IO_READ, PLAIN, readv(file, parts, count),
         const struct iovec *parts, int count)
TRANSFER(recv, JR_IO_READ, FLAGS(flags), recv(file, bytes, size, flags),
         void *bytes, size_t size, int flags)
TRANSFER(recvfrom, JR_IO_READ, FLAGS(flags), recvfrom(file, bytes, size, flags, from, from_size),
         void *bytes, size_t size, int flags, struct sockaddr *from, socklen_t *from_size)
TRANSFER(recvmsg, JR_IO_READ, FLAGS(flags), recvmsg(file, header, flags),
         struct msghdr *header, int flags)

TRANSFER(write, JR_IO_WRITE, PLAIN, write(file, bytes, size), const void *bytes, size_t size)
TRANSFER(pwrite, JR_IO_WRITE, PLAIN, pwrite64(file, bytes, size, at),
         const void *bytes, size_t size, off64_t at)
TRANSFER(writev, JR_IO_WRITE, PLAIN, writev(file, parts, count),
         const struct iovec *parts, int count)
TRANSFER(send, JR_IO_WRITE, FLAGS(flags), send(file, bytes, size, flags),
         const void *bytes, size_t size, int flags)
TRANSFER(sendto, JR_IO_WRITE, MESSAGE(flags, to, to_size),
         sendto(file, bytes, size, flags, to, to_size),
         const void *bytes, size_t size, int flags, const struct sockaddr *to, socklen_t to_size)
TRANSFER(sendmsg, JR_IO_WRITE, MESSAGE(flags, header->msg_name, header->msg_namelen),
         sendmsg(file, header, flags), const struct msghdr *header, int flags)
/* clang-format on */

/* What _FORTIFY_SOURCE calls. The JDK keeps `size` within `room`. */
static ssize_t wrap_checked_recv(int file, void *bytes, size_t size, size_t room, int flags)
{
    return wrap_recv(file, bytes, JR_MIN(size, room), flags);
}

static ssize_t wrap_checked_recvfrom(int file, void *bytes, size_t size, size_t room, int flags,
                                     struct sockaddr *from, socklen_t *from_size)
{
    return wrap_recvfrom(file, bytes, JR_MIN(size, room), flags, from, from_size);
}

static ssize_t wrap_sendfile(int to, int from, off64_t *at, size_t size)
{
    struct jr_transfer transfer;
    jr_transfer_begin(&transfer, to, JR_IO_WRITE, PLAIN);
    return end_copy(&transfer, sendfile64(to, from, at, size));
}

static ssize_t wrap_copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset,
                                    size_t size, unsigned flags)
{
    struct jr_transfer transfer;
    jr_transfer_begin(&transfer, to, JR_IO_WRITE, PLAIN);
    return end_copy(&transfer, libc_copy_file_range(from, from_offset, to, to_offset, size, flags));
}

static ssize_t wrap_splice(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size,
                           unsigned flags)
{
    struct jr_transfer transfer;
    jr_transfer_begin(&transfer, to, JR_IO_WRITE, PLAIN);
    const ssize_t bytes =
        end_copy(&transfer, splice(from, from_offset, to, to_offset, size, flags));
    /* The source may be a socket, whose count of bytes must then come from the kernel again. */
    jr_operations_forget(from);
    return bytes;
}

static int wrap_eventfd_write(int file, eventfd_t value)
{
    struct jr_transfer transfer;
    jr_transfer_begin(&transfer, file, JR_IO_WRITE, PLAIN);
    return (int)end_transfer(&transfer, eventfd_write(file, value));
}

/* libnio finds copy_file_range this way. It never passes RTLD_NEXT, which depends on the caller. */
static void *wrap_dlsym(void *handle, const char *name)
{
    void *symbol = dlsym(handle, name);
    return symbol != NULL && (uintptr_t)symbol == (uintptr_t)libc_copy_file_range
               ? (void *)(uintptr_t)wrap_copy_file_range
               : symbol;
}

static int wrap_fsync(int file)
{
    const struct jr_operation operation = jr_operation_on(file, JR_IO_SYNC);
    return end_call(&operation, fsync(file));
}

static int wrap_fdatasync(int file)
{
    const struct jr_operation operation = jr_operation_on(file, JR_IO_SYNC);
    return end_call(&operation, fdatasync(file));
}

static int wrap_msync(void *start, size_t size, int flags)
{
    const struct jr_operation operation = jr_operation_named(JR_IO_FILE, JR_IO_SYNC, "[mapped]");
    return end_call(&operation, msync(start, size, flags));
}

static int wrap_connect(int socket, const struct sockaddr *to, socklen_t size)
{
    /* This is how a datagram socket leaves its peer. */
    if (to->sa_family == AF_UNSPEC) {
        const int result = connect(socket, to, size);
        jr_operations_forget(socket);
        return result;
    }
    const struct jr_operation operation = jr_operation_connect(socket, to, size);
    return end_call(&operation, connect(socket, to, size));
}

/* JDK 8 makes a few calls through the JVM, which repeats them after a signal. */
static int wrap_jvm_connect(int socket, const struct sockaddr *to, socklen_t size)
{
    return (int)TEMP_FAILURE_RETRY(wrap_connect(socket, to, size));
}

static int wrap_jvm_send(int socket, const void *bytes, int size, int flags)
{
    return (int)TEMP_FAILURE_RETRY(wrap_send(socket, bytes, (size_t)size, flags));
}

static int wrap_accept4(int listener, struct sockaddr *peer, socklen_t *size, int flags)
{
    const struct jr_operation operation = jr_operation_on(listener, JR_IO_ACCEPT);
    const socklen_t room = peer != NULL ? *size : 0;
    const int socket = end_call(&operation, flags != 0 ? accept4(listener, peer, size, flags)
                                                       : accept(listener, peer, size));
    const int error = errno;
    struct jr_descriptors *descriptors = socket >= 0 ? jr_operations_descriptors() : NULL;
    if (descriptors != NULL)
        jr_descriptors_connect(
            descriptors, socket, JR_FILE_CONNECTED,
            jr_target_of_address(descriptors, peer, room != 0 ? JR_MIN(room, *size) : 0));
    errno = error;
    return socket;
}

static int wrap_accept(int listener, struct sockaddr *peer, socklen_t *size)
{
    return wrap_accept4(listener, peer, size, 0);
}

/* A poll that cannot wait is no operation, but the JDK finds a refused connect with one. */
static int poll_now(struct pollfd *files, nfds_t count)
{
    const int ready = poll(files, count, 0);
    if (ready == 1 && count == 1 && (files->revents & POLLERR) != 0)
        jr_operation_fail_connect(files->fd);
    return ready;
}

/* A poll of one descriptor is how the JDK waits with a timeout. */
static int wrap_poll(struct pollfd *files, nfds_t count, int timeout)
{
    if (timeout == 0)
        return poll_now(files, count);
    const struct jr_operation operation =
        count == 1 ? jr_operation_await(files->fd, (files->events & POLLIN) == 0)
                   : jr_operation_named(JR_IO_SOCKET, JR_IO_POLL, NULL);
    const int ready = poll(files, count, timeout);
    enum jr_io_result result = result_of(ready);
    if (ready >= 0 && operation.what != JR_IO_POLL) {
        const bool is_refused = operation.what == JR_IO_CONNECT && (files->revents & POLLERR) != 0;
        result = ready == 0 || is_refused ? JR_IO_FAILED : JR_IO_UNFINISHED;
    }
    jr_operation_end(&operation, result, 0);
    return ready;
}

static int wrap_epoll_wait(int set, struct epoll_event *events, int count, int timeout)
{
    const struct jr_operation operation = jr_selector_begin(timeout != 0);
    return jr_selector_end(&operation, set, events, epoll_wait(set, events, count, timeout));
}

static int wrap_epoll_pwait2(int set, struct epoll_event *events, int count,
                             const struct timespec *timeout, const sigset_t *signals)
{
    const struct jr_operation operation =
        jr_selector_begin(timeout == NULL || timeout->tv_sec != 0 || timeout->tv_nsec != 0);
    return jr_selector_end(&operation, set, events,
                           libc_epoll_pwait2(set, events, count, timeout, signals));
}

static int end_lookup(const struct jr_operation *operation, int failure)
{
    jr_operation_end(operation, failure == 0 ? JR_IO_DONE : JR_IO_FAILED, 0);
    return failure;
}

static int wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                            struct addrinfo **found)
{
    const struct jr_operation operation = jr_operation_named(JR_IO_SOCKET, JR_IO_RESOLVE, host);
    return end_lookup(&operation, getaddrinfo(host, service, hints, found));
}

static int wrap_getnameinfo(const struct sockaddr *address, socklen_t size, char *host,
                            socklen_t host_room, char *service, socklen_t service_room, int flags)
{
    const struct jr_operation operation = jr_operation_look_up(address, size);
    return end_lookup(&operation,
                      getnameinfo(address, size, host, host_room, service, service_room, flags));
}

/* Forgetting on opening too covers a descriptor that other native code has closed. */
static int opened(int file)
{
    struct jr_descriptors *descriptors = jr_operations_descriptors();
    if (descriptors != NULL)
        jr_descriptors_forget(descriptors, file);
    return file;
}

/* On both processors, a variable argument is passed as a fixed one is. */
static int wrap_open(const char *path, int flags, mode_t mode)
{
    return opened(open64(path, flags, mode));
}

static int wrap_socket(int family, int type, int protocol)
{
    return opened(socket(family, type, protocol));
}

static int wrap_fcntl(int file, int command, intptr_t argument)
{
    const int result = fcntl(file, command, argument);
    const int error = errno;
    struct jr_descriptors *descriptors =
        command == F_SETFL && result == 0 ? jr_operations_descriptors() : NULL;
    struct jr_open_file *known = descriptors != NULL ? jr_descriptors_get(descriptors, file) : NULL;
    if (known != NULL)
        known->is_nonblocking = (argument & O_NONBLOCK) != 0;
    errno = error;
    return result;
}

static int wrap_close(int file)
{
    jr_operations_forget(file);
    return close(file);
}

/* The JDK closes a descriptor that is in use by putting a dead socket in its place. */
static int wrap_dup2(int from, int to)
{
    jr_operations_forget(to);
    const int result = dup2(from, to);
    jr_operations_forget(to);
    return result;
}

#define WRAP(name, wrapper)                   \
    {                                         \
#name, (void (*)(void))wrap_##wrapper \
    }

/* clang-format off */
const struct jr_import jr_wrappers[] = {
    WRAP(close, close), WRAP(dup2, dup2), WRAP(open, open), WRAP(open64, open),
    WRAP(socket, socket), WRAP(fcntl, fcntl), WRAP(fcntl64, fcntl),
    WRAP(read, read), WRAP(__read_chk, read), WRAP(readv, readv),
    WRAP(pread, pread), WRAP(pread64, pread), WRAP(__pread64_chk, pread),
    WRAP(recv, recv), WRAP(__recv_chk, checked_recv), WRAP(recvmsg, recvmsg),
    WRAP(recvfrom, recvfrom), WRAP(__recvfrom_chk, checked_recvfrom),
    WRAP(write, write), WRAP(writev, writev), WRAP(pwrite, pwrite), WRAP(pwrite64, pwrite),
    WRAP(send, send), WRAP(sendto, sendto), WRAP(sendmsg, sendmsg),
    WRAP(sendfile, sendfile), WRAP(sendfile64, sendfile), WRAP(splice, splice),
    WRAP(fsync, fsync), WRAP(fdatasync, fdatasync), WRAP(msync, msync),
    WRAP(connect, connect), WRAP(accept, accept), WRAP(accept4, accept4),
    WRAP(poll, poll), WRAP(__poll_chk, poll), WRAP(epoll_wait, epoll_wait),
    WRAP(epoll_pwait2, epoll_pwait2), WRAP(eventfd_write, eventfd_write),
    WRAP(getaddrinfo, getaddrinfo), WRAP(getnameinfo, getnameinfo),
    WRAP(JVM_Socket, socket), WRAP(JVM_SocketClose, close), WRAP(JVM_Connect, jvm_connect),
    WRAP(JVM_Send, jvm_send),
    {0},
};
/* clang-format on */
static const struct jr_import nio_imports[] = {WRAP(dlsym, dlsym), {0}};

void jr_wrappers_open(void)
{
    *(void **)&libc_copy_file_range = dlsym(RTLD_DEFAULT, "copy_file_range");
    *(void **)&libc_epoll_pwait2 = dlsym(RTLD_DEFAULT, "epoll_pwait2");
}

void jr_wrappers_follow_copies(const struct jr_library *libnio)
{
    if (libc_copy_file_range != NULL && jr_library_redirect(libnio, nio_imports))
        jr_library_replace_pointer(libnio, (uintptr_t)libc_copy_file_range,
                                   (uintptr_t)wrap_copy_file_range);
}

void jr_wrappers_leave_copies(const struct jr_library *libnio)
{
    jr_library_restore(libnio, nio_imports);
    jr_library_replace_pointer(libnio, (uintptr_t)wrap_copy_file_range,
                               (uintptr_t)libc_copy_file_range);
}
