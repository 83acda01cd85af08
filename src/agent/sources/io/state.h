/* What the I/O source keeps for a recording, and for each thread. */
#ifndef JR_AGENT_SOURCES_IO_STATE_H
#define JR_AGENT_SOURCES_IO_STATE_H

#include "agent/recording/thread.h"
#include "agent/sources/io/descriptors.h"
#include "base/units.h"

enum {
    JR_IO_SUMS = 256
};

/* One thread's quick reads or writes of one descriptor: see sums.h. */
struct jr_io_sum {
    _Alignas(uint64_t) pthread_mutex_t mutex;
    uint64_t java_id;
    uint32_t track;
    int number;
    struct jr_description description;
    enum jr_io_operation what;
    /* In ticks. `running_since` is zero unless the thread is in one that has no record yet. */
    uint64_t window_start, last_start, running_since;
    uint32_t in_window;
    /* The agent's thread has written the start of the running one. */
    bool is_announced;
    uint64_t count, bytes, ticks;
};

struct jr_io {
    struct jr_descriptors descriptors;
    uint64_t ticks_per_ms;
    /* The kernel's own tick, in which it measures the age of a socket's data. */
    uint64_t jiffy_ns;
    atomic_flag has_io_uring;
    /* These two are for the agent's thread. */
    uint32_t agent_ticks;
    bool is_displaced;
    struct jr_io_sum sums[JR_IO_SUMS];
};

struct jr_operation {
    /* NULL if it is not recorded, and then the functions that take one do nothing. */
    struct jr_java_thread *thread;
    enum jr_io_operation what;
    /* The descriptor of a wait. */
    int awaited;
};

/* A read of a socket, and when its data had come, in ticks. All zero for none. */
struct jr_arrival {
    const struct jr_open_file *file;
    uint64_t read_at, arrived_at;
};

struct jr_thread_io {
    /* A virtual thread's park for a socket. */
    struct jr_operation wait;
    struct jr_arrival last_read;
    bool has_sums;
};

static inline struct jr_io *jr_io_of(const struct jr_java_thread *thread)
{
    return thread->recording->sources[JR_SOURCE_io].state;
}

static inline struct jr_thread_io *jr_thread_io_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_io);
}

static inline uint64_t jr_io_ticks(const struct jr_io *io, uint64_t nanoseconds)
{
    return (uint64_t)((double)nanoseconds * (double)io->ticks_per_ms / (double)JR_MILLISECOND);
}

static inline uint64_t jr_io_nanoseconds(const struct jr_io *io, uint64_t ticks)
{
    return (uint64_t)((double)ticks * (double)JR_MILLISECOND / (double)io->ticks_per_ms);
}

#endif
