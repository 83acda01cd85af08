/* What each file descriptor leads to. The kernel is asked once, at its first use. No locks. */
#ifndef JR_AGENT_SOURCES_IO_DESCRIPTORS_H
#define JR_AGENT_SOURCES_IO_DESCRIPTORS_H

#include "agent/sources/io/tcp.h"
#include "agent/writer/names.h"

enum jr_file_type {
    JR_FILE_UNKNOWN,
    /* An epoll set or the like, or no open descriptor. */
    JR_FILE_OTHER,
    JR_FILE_EVENTFD,
    JR_FILE_TIMERFD,
    /* A file or a device. */
    JR_FILE_PLAIN,
    JR_FILE_PIPE,
    JR_FILE_LISTENER,
    /* Two kinds of socket that have moved no byte. Only their peer is known. */
    JR_FILE_CONNECTING,
    JR_FILE_CONNECTED,
    JR_FILE_TCP,
    JR_FILE_SOCKET,
};

struct jr_description {
    uint32_t target; /* a name */
    uint16_t type;
    /* Keeps a thread from storing what it learnt of a descriptor that has been closed since. */
    uint16_t generation;
};

struct jr_open_file {
    _Alignas(uint64_t) _Atomic struct jr_description description;
    _Atomic uint32_t inode;
    /* Of a socket or a pipe: its reads and writes cannot wait. */
    atomic_bool is_nonblocking;
    /* The rest is for a TCP connection. */
    atomic_bool last_wrote;
    /* How many transfers it has made, until it gets a CONNECTION record with this id. */
    _Atomic uint8_t transfers;
    _Atomic uint32_t connection;
    struct jr_tcp_direction reading, writing;
    /* In ticks, or zero. See arrivals.h. */
    union {
        struct {
            _Atomic uint64_t ready_at, read_at;
            atomic_bool may_be_older;
        } socket;
        struct {
            _Atomic uint64_t returned_at, came_back_at;
        } selector;
    };
};

static inline bool jr_is_socket(struct jr_description description)
{
    return description.type >= JR_FILE_LISTENER;
}

/* Whether reads and writes of it are operations. */
static inline bool jr_carries_data(struct jr_description description)
{
    return description.type >= JR_FILE_PLAIN;
}

enum {
    JR_FILES_A_PAGE = 512,
    JR_FILE_PAGES = 8192,
};

/* Zero it, and set the first two. */
struct jr_descriptors {
    struct jr_names *names;
    uint64_t network; /* the inode of the network namespace */
    atomic_flag has_tcp;
    _Atomic uint32_t target_count, connection_count;
    struct jr_open_file *_Atomic pages[JR_FILE_PAGES];
};

void jr_descriptors_close(struct jr_descriptors *descriptors);
/* Keeps a ring from dropping the names of what is open. */
void jr_descriptors_renew_targets(struct jr_descriptors *descriptors);

/* NULL if the number is negative or too high, or when out of memory. */
struct jr_open_file *jr_descriptors_get(struct jr_descriptors *descriptors, int number);
/* With `for_transfer`, a socket that had moved no byte becomes JR_FILE_TCP or JR_FILE_SOCKET. */
struct jr_description jr_descriptors_describe(struct jr_descriptors *descriptors,
                                              struct jr_open_file *file, int number,
                                              bool for_transfer);
/* The number is being closed, or has become a socket with that peer. */
void jr_descriptors_forget(struct jr_descriptors *descriptors, int number);
void jr_descriptors_connect(struct jr_descriptors *descriptors, int number, enum jr_file_type type,
                            uint32_t peer);

/*
 * The id of a CONNECTION that describes this TCP socket; zero if it is not yet worth one. Call it
 * once for each transfer.
 */
uint32_t jr_descriptors_connection(struct jr_descriptors *descriptors, struct jr_open_file *file,
                                   struct jr_description description);

/* Names of targets; zero if there is none. */
uint32_t jr_target_of_text(struct jr_descriptors *descriptors, const char *text);
uint32_t jr_target_of_address(struct jr_descriptors *descriptors, const struct sockaddr *address,
                              socklen_t size);

#endif
