/* What each thread of a trace had to do, and whom it waited for: all that a simulation needs. */
#ifndef JR_GAINS_WORKLOAD_H
#define JR_GAINS_WORKLOAD_H

#include "base/slots.h"
#include "replay/replay.h"

enum jr_demand_kind {
    /* The thread ran, or was ready to. */
    JR_DEMAND_WORK,
    /* The thread was blocked for a time that depends on no other thread, as in a sleep. */
    JR_DEMAND_DELAY,
    /* The collector had stopped the thread. */
    JR_DEMAND_PAUSE,
    /* The thread was blocked until something else had happened, so this has no length of its own.
     */
    JR_DEMAND_WAIT,
};

/* A demand lasts until the next one of its thread. */
struct jr_demand {
    uint64_t start;
    uint32_t call;  /* the open calls, as an index into `calls` */
    uint32_t frame; /* the stack of a wait, or of the nearest sample */
    uint32_t sql;   /* a name */
    uint32_t probe_ns;
    enum jr_demand_kind kind;
    enum jr_activity activity;
};

struct jr_open_call {
    uint32_t caller, method;
};

struct jr_load_wait {
    /* Waits that timed out and were repeated count from the first of them. */
    uint64_t start, end, woken_at;
    uint32_t waker, lock, frame;
    bool is_idle, is_poll, timed_out;
};

struct jr_load_task {
    uint64_t start, end;
    uint64_t due;   /* when it joined the queue */
    uint64_t delay; /* from its hand-over until then */
    uint64_t request;
    uint32_t from, executor;
};

/* An arrow is listed under the thread that it points to. */
struct jr_load_arrow {
    uint64_t end, start;
    uint32_t from;
    enum jr_arrow_kind kind;
};

/* An event loop began to handle a socket here: in a task for that socket, or outside any task. */
struct jr_load_read {
    uint64_t start, arrival;
    /* The last write on its socket asked for the data, unless a request begins here. */
    uint64_t written_at;
    uint32_t writer;
};

/* A request's id is its JVM's own, so this makes one for the whole trace. Zero stays zero. */
static inline uint64_t jr_request_key(uint32_t jvm, uint64_t id)
{
    return id != 0 ? id << 20 | jvm : 0;
}

struct jr_load_request {
    uint64_t begun, arrival, end;
    uint64_t id;
    uint32_t thread;
};

struct jr_load_connect {
    uint64_t time;
    uint32_t thread, next; /* the place of the next, plus one */
};

/* A thread was seen to hold a lock for this time. `frame` is its stack, and may be zero. */
struct jr_load_hold {
    uint64_t start, end;
    uint32_t lock, thread, frame;
};

/* Each list is in time order; that of arrows by their ends. */
struct jr_thread_load {
    uint64_t end;
    JR_ARRAY(struct jr_demand) demands;
    JR_ARRAY(struct jr_load_wait) waits;
    JR_ARRAY(struct jr_load_task) tasks;
    JR_ARRAY(struct jr_load_arrow) arrows;
    JR_ARRAY(struct jr_load_read) reads;
    JR_ARRAY(struct jr_load_request) requests;
    bool polls_between_tasks, handles_channels;
};

struct jr_workload {
    struct jr_sink sink;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    jr_slots threads; /* of struct jr_thread_load */
    JR_ARRAY(struct jr_open_call) calls;
    JR_ARRAY(struct jr_load_hold) holds;
    /* By method: its calls tell when it ran, so stacks are not asked. */
    bool *is_traced;
    /* Reading fails with JR_ERROR_LIMIT once there are more demands than this. */
    size_t demand_count, most_demands;
    uint64_t ready_ns;

    /* The rest serves the reading. Calls shorter than the grain are sampled. */
    uint64_t grain;
    /* Time at a safepoint is the doing of the code that held the latest one up. */
    struct jr_demand pause;
    uint64_t *probe_ps; /* by JVM */
    struct jr_map call_numbers, last_holds, last_writers, last_writes;
    /* Each address has a list of the connects that nobody has accepted yet. */
    JR_ARRAY(struct jr_load_connect) connects;
    struct jr_map first_connects, last_connects;
};

/* Replays all threads and methods from `from` to `to`. Free the workload even after a failure. */
bool jr_workload_read(struct jr_workload *workload, struct jr_trace *trace, uint64_t from,
                      uint64_t to, size_t most_demands, struct jr_error *error);
void jr_workload_free(struct jr_workload *workload);

/* The result is NULL for a thread that did nothing. */
static inline const struct jr_thread_load *jr_load_of(const struct jr_workload *workload,
                                                      uint32_t thread)
{
    const struct jr_thread_load *load = jr_slot_find(&workload->threads, thread);
    return load != NULL && load->demands.count > 0 ? load : NULL;
}

/* Counts the items whose first member, a time by which the list is sorted, is `time` or earlier. */
#define JR_COUNT_UNTIL(list, time) \
    jr_count_until((list).items, (list).count, sizeof *(list).items, time)
size_t jr_count_until(const void *items, size_t count, size_t size, uint64_t time);

static inline uint64_t jr_demand_end(const struct jr_thread_load *load, size_t demand)
{
    return demand + 1 < load->demands.count ? load->demands.items[demand + 1].start : load->end;
}

#endif
