/* Replays parts of threads' lives, and says what each thread did in them. */
#ifndef JR_PATH_SEGMENTS_H
#define JR_PATH_SEGMENTS_H

#include "path/action.h"

/* Why a path stays with a thread that waits. */
enum jr_reason {
    JR_REASON_NONE,       /* it is in no wait that another thread could end */
    JR_REASON_WOKEN,      /* what it waited for had happened, or was on its way */
    JR_REASON_NO_WAKER,   /* the trace has no holder, waker or writer */
    JR_REASON_TIMEOUT,    /* nothing came before its time limit */
    JR_REASON_OUTSIDE,    /* the waker was only a timer or a poller, or had nothing to do yet */
    JR_REASON_SOCKET,     /* the waker was set going by a socket that became ready */
    JR_REASON_TIMER,      /* its task was not due yet */
    JR_REASON_UNANSWERED, /* no thread worked for the request again before its end */
    JR_REASON_DEADLOCK,   /* the holder waits for it in turn */
    JR_REASON_UNRECORDED, /* the trace has nothing of the thread */
};

/* A part of one thread's life. The segments of a thread may overlap. */
struct jr_segment {
    uint64_t start, end;
    /* A sample up to this time, which is no earlier than `end`, may name the segment's work. */
    uint64_t samples_until;
    /* Shorter calls are gathered into steps this long, named after the method at their end. */
    uint64_t resolution_ns;
    uint32_t thread;
    uint32_t frame; /* that of all its work, where that is known without samples; or zero */
    /* These are the caller's own. */
    uint32_t execution, link;
    enum jr_reason reason;
};

typedef JR_ARRAY(struct jr_segment) jr_segments;

/* Embed this first in a struct of your own. */
struct jr_segment_sink {
    /*
     * Each segment's steps come in time order, and tile it. The frame of work is that of the next
     * sample. `action` is NULL for a time in which the trace has nothing of the thread.
     */
    void (*take_step)(struct jr_segment_sink *sink, const struct jr_segment *segment,
                      uint64_t start, uint64_t duration, const struct jr_action *action);
    /* Whether only the sums matter, so that like steps may come as one, with no true start. */
    bool takes_sums;
};

/* Sorts the segments. `naming` has the methods that may name a site. */
bool jr_segments_replay(jr_segments *segments, struct jr_segment_sink *sink, struct jr_trace *trace,
                        const struct jr_selection *naming, struct jr_error *error);

#endif
