#include "agent/sources/io/arrivals.h"

#include "agent/writer/clock.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
    /* A selector that took longer to return again may have left data waiting. */
    LONGEST_TURN_MS = 2,
    /* An older report may be of data that another thread has read since. */
    OLDEST_REPORT_MS = 20,
};

static uint64_t load(const _Atomic uint64_t *ticks)
{
    return atomic_load_explicit(ticks, memory_order_relaxed);
}

static void store(_Atomic uint64_t *ticks, uint64_t value)
{
    atomic_store_explicit(ticks, value, memory_order_relaxed);
}

void jr_arrivals_see_selector(const struct jr_io *io, struct jr_open_file *selector, uint64_t now)
{
    if (now - load(&selector->selector.returned_at) > LONGEST_TURN_MS * io->ticks_per_ms)
        store(&selector->selector.came_back_at, now);
    store(&selector->selector.returned_at, now);
}

/* A socket may join its selector some turns after a long one, with its data already there. */
void jr_arrivals_see_ready(const struct jr_open_file *selector, struct jr_open_file *socket,
                           uint64_t now)
{
    store(&socket->socket.ready_at, now);
    atomic_store_explicit(&socket->socket.may_be_older,
                          load(&socket->socket.read_at) < load(&selector->selector.came_back_at),
                          memory_order_relaxed);
}

/*
 * The longest that the socket's newest data can have been there. The kernel counts whole jiffies,
 * and the coarse clock says when the present one began.
 */
static uint64_t greatest_age_ns(int number)
{
    const uint64_t into_jiffy = jr_clock_ns(CLOCK_MONOTONIC) - jr_clock_ns(CLOCK_MONOTONIC_COARSE);
    struct tcp_info info;
    if (getsockopt(number, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0)
        return 0;
    return (info.tcpi_last_data_recv * JR_MILLISECOND) + (uint64_t)JR_MAX((int64_t)into_jiffy, 0);
}

struct jr_arrival jr_arrivals_see_read(const struct jr_io *io, struct jr_open_file *socket,
                                       int number, uint64_t now)
{
    const uint64_t ready_at = load(&socket->socket.ready_at);
    uint64_t age = ready_at != 0 && ready_at < now ? now - ready_at : 0;
    if (load(&socket->socket.read_at) == 0 || age > OLDEST_REPORT_MS * io->ticks_per_ms ||
        (ready_at != 0 && socket->socket.may_be_older)) {
        const uint64_t greatest = jr_io_ticks(io, greatest_age_ns(number));
        /* The coarse clock itself may lag by a jiffy. */
        const uint64_t margin = jr_io_ticks(io, 2 * io->jiffy_ns);
        age = JR_MAX(JR_MIN(age, greatest), greatest - JR_MIN(greatest, margin));
    }
    store(&socket->socket.ready_at, 0);
    store(&socket->socket.read_at, now);
    return (struct jr_arrival){socket, now, now - JR_MIN(age, now)};
}

uint64_t jr_arrivals_age(struct jr_java_thread *thread, struct jr_arrival *of_connection)
{
    if (!jr_recording_has(thread->recording, JR_SOURCE_io))
        return 0;
    const struct jr_arrival *own = &jr_thread_io_of(thread)->last_read;
    if (own->file != NULL)
        *of_connection = *own;
    else if (of_connection->file == NULL ||
             load(&of_connection->file->socket.read_at) != of_connection->read_at)
        return 0;
    const uint64_t now = jr_clock_ticks();
    return jr_io_nanoseconds(jr_io_of(thread), now - JR_MIN(of_connection->arrived_at, now));
}

void jr_arrivals_forget(struct jr_java_thread *thread)
{
    struct jr_thread_io *own = jr_thread_io_of(thread);
    if (own != NULL)
        own->last_read.file = NULL;
}
