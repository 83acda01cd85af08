/*
 * What the page's timeline draws, in bounded memory. Of calls, collections and arrows it keeps the
 * longest, and it joins short stretches of activity into mixed ones.
 */
#ifndef JR_HTML_SPANS_H
#define JR_HTML_SPANS_H

#include "html/rows.h"
#include "replay/replay.h"

/* A call, a thread's work for a request, a collection or an arrow. */
struct jr_span {
    uint64_t start, duration;
    uint64_t weight;  /* its duration; for an arrow, with the wait that it ends */
    uint32_t row;     /* a collection's is its JVM, and an arrow's is where it starts */
    uint32_t place;   /* a call's depth, or the row where an arrow ends */
    uint32_t what;    /* a call's method, or a route */
    uint32_t request; /* see jr_page_request */
};

/* A request's id in 32 bits, which is never zero. */
static inline uint32_t jr_page_request(uint64_t id)
{
    return (uint32_t)((id - 1) % UINT32_MAX) + 1;
}

/* It has every span that weighs `least` or more, and no other. */
struct jr_span_list {
    JR_ARRAY(struct jr_span) all;
    uint64_t least;
    size_t most;
};

/* A wait is one stretch, though its thread may have woken now and then to look at its lock. */
struct jr_stretch {
    uint64_t start, duration;
    enum jr_activity activity;
    bool is_mixed;
    union {
        float mixed_ns[JR_ACTIVITIES];
        /* If it is a wait, this has only its start until the wait has ended. */
        struct {
            uint64_t start, end, woken_at, hold_start, hold_end;
            uint32_t lock, object, waker, holder;
            struct jr_site site, waker_site;
            uint8_t ending;
            bool is_longer, is_inferred, is_waker_inferred;
        } wait;
    };
};

static inline bool jr_stretch_is_wait(enum jr_activity activity)
{
    return activity >= JR_ACTIVITY_SOCKET && activity <= JR_ACTIVITY_IDLE;
}

struct jr_row_stretches {
    JR_ARRAY(struct jr_stretch) stretches;
};

struct jr_spans {
    const struct jr_catalogue *catalogue;
    const struct jr_rows *rows;
    struct jr_error *error;
    struct jr_row_stretches *tracks; /* by row */
    struct jr_span_list calls, work, pauses, arrows;
    size_t stretch_count, most_stretches;
    uint64_t resolution; /* shorter stretches may have been mixed */
};

/* With `is_bounded` false it keeps all that it is given. False when out of memory. */
bool jr_spans_init(struct jr_spans *spans, const struct jr_catalogue *catalogue,
                   const struct jr_rows *rows, bool is_bounded, struct jr_error *error);
void jr_spans_free(struct jr_spans *spans);

/* This is the rare part of jr_spans_add_call. */
void jr_spans_keep_call(struct jr_spans *spans, const struct jr_live_thread *thread,
                        const struct jr_frame *frame, uint64_t time);

static inline void jr_spans_add_call(struct jr_spans *spans, const struct jr_live_thread *thread,
                                     const struct jr_frame *frame, uint64_t time)
{
    if (time - frame->start >= spans->calls.least)
        jr_spans_keep_call(spans, thread, frame, time);
}

/* For a sink's `activity_end`, `wait_end`, `work_end` and `event`. */
void jr_spans_add_stretch(struct jr_spans *spans, const struct jr_live_thread *thread,
                          uint64_t time);
void jr_spans_add_wait(struct jr_spans *spans, uint32_t thread, const struct jr_wait *wait);
void jr_spans_add_work(struct jr_spans *spans, const struct jr_live_thread *thread, uint64_t time);
void jr_spans_add_event(struct jr_spans *spans, const struct jr_event *event);

/* Brings it within its bounds, once all is added. */
void jr_spans_finish(struct jr_spans *spans);

/* Sorts its lists. */
void jr_spans_write(struct jr_spans *spans, struct jr_labels *labels, struct jr_json *json,
                    const char *key);

#endif
