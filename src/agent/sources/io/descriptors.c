#include "agent/sources/io/descriptors.h"

#include "base/strings.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    /* Outside a ring, clients' ports and temporary files would make new names for ever. */
    MOST_EXACT_TARGETS = 100000,
    MOST_TARGETS = 2 * MOST_EXACT_TARGETS,
    MOST_CONNECTIONS = MOST_EXACT_TARGETS,
    /* A connection that serves one request would spend more on its definition than it saves. */
    TRANSFERS_BEFORE_DEFINITION = 4,
};

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_storage storage;
    };
    socklen_t size;
};

void jr_descriptors_close(struct jr_descriptors *descriptors)
{
    for (size_t i = 0; i < JR_FILE_PAGES; i++)
        free(descriptors->pages[i]);
}

void jr_descriptors_renew_targets(struct jr_descriptors *descriptors)
{
    for (size_t page = 0; page < JR_FILE_PAGES; page++) {
        struct jr_open_file *files = descriptors->pages[page];
        for (size_t i = 0; files != NULL && i < JR_FILES_A_PAGE; i++) {
            const struct jr_description description = files[i].description;
            (void)jr_names_renew(descriptors->names, JR_TABLE_NAME, description.target);
            (void)jr_names_renew(descriptors->names, JR_TABLE_CONNECTION, files[i].connection);
        }
    }
}

static uint32_t name_within(struct jr_descriptors *descriptors, const char *text, uint32_t limit)
{
    const uint32_t known = jr_names_find_text(descriptors->names, text);
    if (known != 0 || descriptors->target_count >= limit)
        return known;
    if (++descriptors->target_count == MOST_EXACT_TARGETS)
        jr_names_unavailable(
            descriptors->names, JR_GROUP_IO, JR_EXTENT_DETAIL,
            "I/O targets after the first 100,000 (they show as HOST:* or FOLDER/*)");
    return jr_names_text(descriptors->names, text);
}

uint32_t jr_target_of_text(struct jr_descriptors *descriptors, const char *text)
{
    if (descriptors->names->ring_size != 0)
        return jr_names_text(descriptors->names, text);
    const uint32_t exact = name_within(descriptors, text, MOST_EXACT_TARGETS);
    const char *last = strrchr(text, text[0] == '/' ? '/' : ':');
    char *rough = NULL;
    if (exact != 0 || last == NULL || asprintf(&rough, "%.*s*", (int)(last + 1 - text), text) < 0)
        return exact;
    const uint32_t name = name_within(descriptors, rough, MOST_TARGETS);
    free(rough);
    return name;
}

uint32_t jr_target_of_address(struct jr_descriptors *descriptors, const struct sockaddr *address,
                              socklen_t size)
{
    const struct sockaddr_in *ipv4 = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *ipv6 = (const struct sockaddr_in6 *)address;
    const struct sockaddr_un *local = (const struct sockaddr_un *)address;
    const size_t path_start = offsetof(struct sockaddr_un, sun_path);
    char host[INET6_ADDRSTRLEN];
    char text[sizeof *local];
    if (address == NULL || size <= path_start)
        return 0;
    if (address->sa_family == AF_INET && size >= sizeof *ipv4) {
        (void)snprintf(text, sizeof text, "%s:%u",
                       inet_ntop(AF_INET, &ipv4->sin_addr, host, sizeof host),
                       ntohs(ipv4->sin_port));
    } else if (address->sa_family == AF_INET6 && size >= sizeof *ipv6) {
        const bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&ipv6->sin6_addr);
        (void)inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &ipv6->sin6_addr.s6_addr[is_ipv4 ? 12 : 0],
                        host, sizeof host);
        (void)snprintf(text, sizeof text, is_ipv4 ? "%s:%u" : "[%s]:%u", host,
                       ntohs(ipv6->sin6_port));
    } else if (address->sa_family == AF_UNIX && size <= sizeof *local) {
        const bool is_abstract = local->sun_path[0] == '\0';
        (void)snprintf(text, sizeof text, "%s%.*s", is_abstract ? "@" : "",
                       (int)(size - path_start - is_abstract), local->sun_path + is_abstract);
    } else {
        return 0;
    }
    return jr_target_of_text(descriptors, text);
}

struct link {
    char text[PATH_MAX];
};

/* A pipe or a socket pair is named as the kernel names it: pipe:[1234]. Empty on failure. */
static void read_link(int number, struct link *link)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", number);
    const ssize_t length = readlink(path, link->text, sizeof link->text - 1);
    link->text[JR_MAX(length, 0)] = '\0';
}

static uint32_t target_of_link(struct jr_descriptors *descriptors, int number)
{
    struct link link;
    read_link(number, &link);
    return *link.text != '\0' ? jr_target_of_text(descriptors, link.text) : 0;
}

static enum jr_file_type type_of_anonymous(int number)
{
    struct link link;
    read_link(number, &link);
    if (jr_has_suffix(link.text, "[eventfd]"))
        return JR_FILE_EVENTFD;
    return jr_has_suffix(link.text, "[timerfd]") ? JR_FILE_TIMERFD : JR_FILE_OTHER;
}

static int socket_option(int number, int option)
{
    int value = 0;
    (void)getsockopt(number, SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
    return value;
}

static void describe_socket(struct jr_descriptors *descriptors, struct jr_open_file *file,
                            int number, struct jr_description *description)
{
    struct address local = {.size = sizeof local.storage};
    struct address peer = {.size = sizeof peer.storage};
    const bool has_local = getsockname(number, &local.any, &local.size) == 0;
    const bool has_peer = getpeername(number, &peer.any, &peer.size) == 0;
    if (description->target == 0 && has_peer)
        description->target = jr_target_of_address(descriptors, &peer.any, peer.size);
    const bool is_tcp = socket_option(number, SO_PROTOCOL) == IPPROTO_TCP &&
                        (local.any.sa_family == AF_INET || local.any.sa_family == AF_INET6);
    if (is_tcp && has_peer) {
        description->type = JR_FILE_TCP;
        file->reading.route = jr_tcp_route(&peer.any, &local.any, descriptors->network);
        file->writing.route = jr_tcp_route(&local.any, &peer.any, descriptors->network);
        if (!atomic_flag_test_and_set(&descriptors->has_tcp))
            jr_names_remark(descriptors->names, JR_REMARK_SOCKETS, 0, "sockets");
        return;
    }
    const bool listens = socket_option(number, SO_ACCEPTCONN) != 0;
    description->type = listens ? JR_FILE_LISTENER : JR_FILE_SOCKET;
    /* The local address of a broken connection would pass for its peer. */
    if (description->target == 0 && has_local && (listens || !is_tcp))
        description->target = jr_target_of_address(descriptors, &local.any, local.size);
    if (description->target == 0)
        description->target = target_of_link(descriptors, number);
}

static struct jr_description ask_kernel(struct jr_descriptors *descriptors,
                                        struct jr_open_file *file, int number,
                                        struct jr_description description)
{
    struct stat status;
    if (fstat(number, &status) != 0)
        return (struct jr_description){.generation = description.generation};
    /* An eventfd or an epoll set has no type. */
    if ((status.st_mode & S_IFMT) == 0) {
        description.type = (uint16_t)type_of_anonymous(number);
        return description;
    }
    file->inode = (uint32_t)status.st_ino;
    file->is_nonblocking = (fcntl(number, F_GETFL) & O_NONBLOCK) != 0;
    if (S_ISSOCK(status.st_mode)) {
        describe_socket(descriptors, file, number, &description);
    } else {
        description.type = S_ISFIFO(status.st_mode) ? JR_FILE_PIPE : JR_FILE_PLAIN;
        description.target = target_of_link(descriptors, number);
    }
    return description;
}

static struct jr_open_file *find(const struct jr_descriptors *descriptors, int number)
{
    const uint32_t page = (uint32_t)number / JR_FILES_A_PAGE;
    struct jr_open_file *files = page < JR_FILE_PAGES ? descriptors->pages[page] : NULL;
    return files != NULL ? &files[number % JR_FILES_A_PAGE] : NULL;
}

struct jr_open_file *jr_descriptors_get(struct jr_descriptors *descriptors, int number)
{
    struct jr_open_file *file = find(descriptors, number);
    const uint32_t page = (uint32_t)number / JR_FILES_A_PAGE;
    if (file != NULL || page >= JR_FILE_PAGES)
        return file;
    struct jr_open_file *none = NULL;
    struct jr_open_file *files = calloc(JR_FILES_A_PAGE, sizeof *files);
    if (!atomic_compare_exchange_strong(&descriptors->pages[page], &none, files))
        free(files);
    return find(descriptors, number);
}

struct jr_description jr_descriptors_describe(struct jr_descriptors *descriptors,
                                              struct jr_open_file *file, int number,
                                              bool for_transfer)
{
    struct jr_description known = file->description;
    const bool is_new = known.type == JR_FILE_CONNECTING || known.type == JR_FILE_CONNECTED;
    if (known.type != JR_FILE_UNKNOWN && !(is_new && for_transfer))
        return known;
    const struct jr_description learnt = ask_kernel(descriptors, file, number, known);
    (void)atomic_compare_exchange_strong(&file->description, &known, learnt);
    return learnt;
}

uint32_t jr_descriptors_connection(struct jr_descriptors *descriptors, struct jr_open_file *file,
                                   struct jr_description description)
{
    uint32_t id = atomic_load_explicit(&file->connection, memory_order_relaxed);
    if (id != 0 || ++file->transfers != TRANSFERS_BEFORE_DEFINITION ||
        (descriptors->names->ring_size == 0 && ++descriptors->connection_count > MOST_CONNECTIONS))
        return id;
    const uint64_t reading = file->reading.route;
    const uint64_t writing = file->writing.route;
    file->connection = id = jr_names_define(
        descriptors->names,
        (struct jr_event){.kind = JR_EVENT_CONNECTION,
                          .connection = {0, description.target, file->inode, reading >> 32,
                                         (uint32_t)reading, writing >> 32, (uint32_t)writing}});
    /* Another thread may have closed the socket meanwhile. */
    if (atomic_load(&file->description).generation != description.generation)
        file->connection = id = 0;
    return id;
}

static void reset(struct jr_open_file *file, enum jr_file_type type, uint32_t target)
{
    const struct jr_description old = file->description;
    jr_tcp_forget(&file->reading);
    jr_tcp_forget(&file->writing);
    file->description =
        (struct jr_description){target, (uint16_t)type, (uint16_t)(old.generation + 1)};
    file->connection = 0;
    file->transfers = 0;
    file->socket.ready_at = file->socket.read_at = 0;
}

void jr_descriptors_forget(struct jr_descriptors *descriptors, int number)
{
    struct jr_open_file *file = find(descriptors, number);
    if (file != NULL)
        reset(file, JR_FILE_UNKNOWN, 0);
}

void jr_descriptors_connect(struct jr_descriptors *descriptors, int number, enum jr_file_type type,
                            uint32_t peer)
{
    struct jr_open_file *file = jr_descriptors_get(descriptors, number);
    if (file == NULL)
        return;
    reset(file, type, peer);
    jr_tcp_count_from_zero(&file->reading);
    jr_tcp_count_from_zero(&file->writing);
}
