/* The parts of a critical path. */
#ifndef JR_PATH_STEP_H
#define JR_PATH_STEP_H

#include "path/deed.h"

/* What a path explains: a call, a probe's span, or any other part of one thread's life. */
struct jr_subject {
    uint64_t start, duration;
    uint32_t thread;
    /* These only describe it. */
    uint32_t method, probe;
    bool is_open; /* it had not ended when the trace or the window did */
    char *values; /* its recorded values, or NULL */
};

/* How a path came to a thread. */
enum jr_via {
    JR_VIA_NOTHING, /* it is the subject's own */
    JR_VIA_LOCK,
    JR_VIA_WAKE,
    JR_VIA_JOIN,
    JR_VIA_TASK,
    JR_VIA_QUEUE,
    JR_VIA_SOCKET,
    JR_VIA_MESSAGE,
};

static inline const char *jr_via_name(enum jr_via via)
{
    static const char *const names[] = {"",     "lock",  "wake",   "join",
                                        "task", "queue", "socket", "message"};
    return names[via];
}

/* One link of the chain from a subject's thread to a step's. */
struct jr_link {
    uint32_t parent; /* an earlier link; zero for the subject's own thread */
    uint32_t thread;
    enum jr_via via;
    /* The parent did not wait for this thread, but was started or given its task by it. */
    bool came_before;
    struct jr_deed wait; /* the parent's; for a queue, only its name is set */
};

/* Why a path stays in a thread that waits. */
enum jr_stay {
    JR_STAY_BUSY,      /* it is in no wait that another thread could end */
    JR_STAY_WOKEN,     /* what it waited for had happened, or was on its way */
    JR_STAY_NO_WAKER,  /* the trace has no holder, waker or writer */
    JR_STAY_RELAY,     /* the waker was only a timer or a poller, or had nothing to do yet */
    JR_STAY_DEADLOCK,  /* the holder waits for it in turn */
    JR_STAY_UNRECORDED /* the trace has nothing of the thread */
};

struct jr_step {
    uint64_t start, duration;
    uint32_t link; /* gives its thread and its `via` */
    enum jr_stay stay;
    struct jr_deed deed;
};

/* The first is blank. */
typedef JR_ARRAY(struct jr_link) jr_links;

#endif
