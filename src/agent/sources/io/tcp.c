#include "agent/sources/io/tcp.h"

#include "base/hash.h"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#define BEGUN (UINT64_C(1) << 32)
#define IN_PROGRESS UINT64_C(1)

enum {
    /* Eight bytes as a varint. */
    ROUTE_BITS = 56,
    /* Of tcpi_state. The kernel's headers for programs do not name it. */
    ESTABLISHED = 1,
};

/* An IPv4 address counts as its IPv6 form, since each end chooses its own family. */
static uint64_t digest_address(uint64_t digest, const struct sockaddr *address, uint64_t network)
{
    struct sockaddr_in6 full = {.sin6_addr.s6_addr = {[10] = 0xff, 0xff}};
    if (address->sa_family == AF_INET) {
        const struct sockaddr_in *old = (const struct sockaddr_in *)address;
        full.sin6_port = old->sin_port;
        full.sin6_addr.s6_addr32[3] = old->sin_addr.s_addr;
    } else {
        full = *(const struct sockaddr_in6 *)address;
    }
    const struct in6_addr *host = &full.sin6_addr;
    if (IN6_IS_ADDR_LOOPBACK(host) ||
        (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET))
        digest = jr_digest(digest, network);
    return jr_digest(jr_digest(digest, jr_hash_bytes(host, sizeof *host, 0)), full.sin6_port);
}

uint64_t jr_tcp_route(const struct sockaddr *from, const struct sockaddr *to, uint64_t network)
{
    return digest_address(digest_address(0, from, network), to, network) >> (64 - ROUTE_BITS);
}

static void set_offset(struct jr_tcp_direction *direction, uint64_t offset, uint64_t transfers)
{
    atomic_store_explicit(&direction->offset, offset, memory_order_relaxed);
    atomic_store_explicit(&direction->valid_at, transfers + 1, memory_order_release);
}

void jr_tcp_count_from_zero(struct jr_tcp_direction *direction)
{
    set_offset(direction, 0, direction->transfers & -BEGUN);
}

void jr_tcp_forget(struct jr_tcp_direction *direction)
{
    direction->transfers += BEGUN;
}

/* tcpi_bytes_sent came with Linux 4.19. */
static bool read_info(int socket, struct tcp_info *info)
{
    socklen_t size = sizeof *info;
    return getsockopt(socket, IPPROTO_TCP, TCP_INFO, info, &size) == 0 &&
           size >=
               offsetof(struct tcp_info, tcpi_bytes_retrans) + sizeof info->tcpi_bytes_retrans &&
           info->tcpi_state == ESTABLISHED;
}

/* The counts are read before and after the queue, in case a packet changes them in between. */
static uint64_t ask_kernel(int socket, bool is_write)
{
    struct tcp_info before;
    struct tcp_info after;
    uint32_t queued = 0;
    if (!read_info(socket, &before) || ioctl(socket, is_write ? SIOCOUTQ : SIOCINQ, &queued) != 0 ||
        !read_info(socket, &after))
        return JR_NO_OFFSET;
    if (!is_write)
        return before.tcpi_bytes_received == after.tcpi_bytes_received &&
                       queued <= after.tcpi_bytes_received
                   ? after.tcpi_bytes_received - queued
                   : JR_NO_OFFSET;
    /* Two ways to count must agree, but that the second counts a connect's SYN as a byte. */
    const uint64_t written =
        after.tcpi_bytes_sent - after.tcpi_bytes_retrans + after.tcpi_notsent_bytes;
    return before.tcpi_bytes_acked == after.tcpi_bytes_acked &&
                   after.tcpi_bytes_acked + queued - written <= 1
               ? written
               : JR_NO_OFFSET;
}

struct jr_tcp_transfer jr_tcp_begin(struct jr_tcp_direction *direction, int socket, bool is_write)
{
    const uint64_t ticket = atomic_fetch_add(&direction->transfers, BEGUN + IN_PROGRESS);
    if (ticket % BEGUN != 0)
        return (struct jr_tcp_transfer){ticket, JR_NO_OFFSET};
    return (struct jr_tcp_transfer){ticket, direction->valid_at == ticket + 1
                                                ? direction->offset
                                                : ask_kernel(socket, is_write)};
}

bool jr_tcp_end(struct jr_tcp_direction *direction, struct jr_tcp_transfer transfer, uint64_t bytes)
{
    const uint64_t afterwards = transfer.ticket + BEGUN;
    const bool is_sure =
        transfer.offset != JR_NO_OFFSET && direction->transfers == afterwards + IN_PROGRESS;
    if (is_sure)
        set_offset(direction, transfer.offset + bytes, afterwards);
    direction->transfers -= IN_PROGRESS;
    return is_sure;
}
