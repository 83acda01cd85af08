#include "agent/sources/io/libraries.h"

#include "agent/recording/unavailable.h"
#include "agent/sources/io/operation.h"
#include "agent/sources/io/wrappers.h"

/* Netty unpacks a library under a temporary name, and a shaded copy adds a prefix. */
#define EPOLL_LIBRARY "netty_transport_native_epoll"
#define IO_URING_LIBRARY "netty_transport_native_io_uring"

enum {
    LIBJAVA,
    LIBNET,
    LIBNIO,
    LIBRARY_COUNT
};

static struct jr_library libraries[LIBRARY_COUNT];
/* A redirection makes a page writable for a moment, so two must not overlap. */
static pthread_mutex_t transport_mutex = PTHREAD_MUTEX_INITIALIZER;

static void restore_transport(void *unused, const struct jr_library *library)
{
    (void)unused;
    pthread_mutex_lock(&transport_mutex);
    jr_library_restore(library, jr_wrappers);
    pthread_mutex_unlock(&transport_mutex);
}

static void redirect_transport(void *recording, const struct jr_library *library)
{
    pthread_mutex_lock(&transport_mutex);
    const bool is_done = jr_library_redirect(library, jr_wrappers);
    pthread_mutex_unlock(&transport_mutex);
    if (is_done)
        return;
    restore_transport(NULL, library);
    jr_say_unavailable(recording, JR_GROUP_IO, JR_EXTENT_PART,
                       "I/O through Netty's epoll library (another tool has redirected "
                       "its calls to libc)");
}

static void warn_of_io_uring(void *recording, const struct jr_library *library)
{
    (void)library;
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    if (!atomic_flag_test_and_set(&io->has_io_uring))
        jr_say_unavailable(recording, JR_GROUP_IO, JR_EXTENT_PART,
                           "I/O through Netty's io_uring transport (it makes no call to "
                           "libc; its epoll and NIO transports are seen)");
}

static void find_transports(struct jr_recording *recording)
{
    jr_libraries_visit(EPOLL_LIBRARY, redirect_transport, recording);
    jr_libraries_visit(IO_URING_LIBRARY, warn_of_io_uring, recording);
}

static void see_event_loop(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)jni;
    (void)values;
    struct jr_recording *recording = jr_recording_current();
    if (jr_source_state(recording, JR_SOURCE_io) != NULL)
        find_transports(recording);
}

static const struct jr_hook_site sites[] = {
    {"/channel/epoll/Native", "newEpollCreate(", .entry = {see_event_loop}},
    {"/channel/uring/Native", "createRingBuffer(", .entry = {see_event_loop},
     .need = JR_SITE_OPTIONAL},
};

const struct jr_hook_table jr_native_transport_hooks =
    JR_HOOK_TABLE("I/O through Netty's native transport", sites);

void jr_io_libraries_restore(void)
{
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        jr_library_restore(&libraries[i], jr_wrappers);
    jr_wrappers_leave_copies(&libraries[LIBNIO]);
    jr_libraries_visit(EPOLL_LIBRARY, restore_transport, NULL);
}

bool jr_io_libraries_are_redirected(void)
{
    bool are_redirected = true;
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        are_redirected &= jr_library_is_redirected(&libraries[i], jr_wrappers);
    return are_redirected;
}

const char *jr_io_libraries_redirect(struct jr_recording *recording)
{
    static const char *const names[LIBRARY_COUNT] = {"libjava.so", "libnet.so", "libnio.so"};
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        if (!jr_library_open(&libraries[i], names[i]))
            return "the JDK's native libraries cannot be opened";
    jr_operations_open();
    jr_wrappers_open();
    for (size_t i = 0; i < LIBRARY_COUNT; i++) {
        if (!jr_library_redirect(&libraries[i], jr_wrappers)) {
            jr_io_libraries_restore();
            return "another tool has redirected the JDK's calls to libc";
        }
    }
    jr_wrappers_follow_copies(&libraries[LIBNIO]);
    find_transports(recording);
    return NULL;
}
