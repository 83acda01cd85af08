/* What can be ranked and explained: one call, span or request, or a part of a thread's life. */
#ifndef JR_ANALYSIS_EXECUTION_H
#define JR_ANALYSIS_EXECUTION_H

#include "replay/replay.h"

enum jr_execution_kind {
    JR_EXECUTION_THREAD,
    JR_EXECUTION_CALL,
    JR_EXECUTION_SPAN,
    JR_EXECUTION_REQUEST,
};

struct jr_execution {
    uint64_t start, duration;
    uint32_t thread; /* on which it began */
    enum jr_execution_kind kind;
    uint32_t name;       /* its method, probe or route */
    uint32_t depth;      /* a call's, from 1 */
    uint32_t end_thread; /* the thread that ended a span or answered a request, if that is known */
    /* The duration is only a lower bound, as the trace or the window hides that end. */
    bool starts_earlier, ends_later;
    bool was_cancelled;
    /* Another of the chosen requests made this one, and so has its time already. */
    bool is_nested;
    uint64_t request; /* a request's id */
    char *values;     /* its recorded values, or NULL */
};

static inline uint64_t jr_execution_end(const struct jr_execution *execution)
{
    return execution->start + execution->duration;
}

/* The result has no values. */
struct jr_execution jr_request_execution(const struct jr_catalogue *catalogue,
                                         const struct jr_request *request);

/* The glob that chooses its like, for the caller to free; NULL for a thread or without memory. */
char *jr_execution_glob(const struct jr_catalogue *catalogue, const struct jr_execution *execution);

/*
 * Whether CLASS::METHOD, a method as reports print it, or PROVIDER:PROBE names anything. It marks
 * those by id, unless the marks are NULL.
 */
bool jr_mark_named_calls(const struct jr_catalogue *catalogue, const char *glob, bool *methods,
                         bool *probes);
/* The glob may leave the HTTP method out, or give it in any letter case. */
bool jr_glob_names_route(const char *glob, const char *route);
/* The glob has eight of the id's digits or more, in any letter case, or is a whole traceparent. */
bool jr_glob_names_trace(const char *glob, const char *trace_id);

/* What tells a request from others of its route, for the caller to free; NULL without memory. */
char *jr_request_values(const struct jr_request *request);

bool jr_methods_may_bridge(const struct jr_catalogue *catalogue, uint32_t caller, uint32_t callee);

/*
 * For a sink's `leave`: whether the call only passed itself on to a namesake, as the compiler's
 * bridge methods do. The two are one call, so this one is left out of ranks and of sums by name.
 */
static inline bool jr_call_is_bridge(const struct jr_catalogue *catalogue,
                                     const struct jr_frame *frame, uint64_t time)
{
    /* The frame above still holds the last callee, which is the only one if it fits the sum. */
    return frame->child_ns != 0 && catalogue->methods.items[frame->method].overloaded &&
           frame->child_ns <= time - frame[1].start &&
           time - frame->start - frame->child_ns <= JR_MAX(frame->child_ns / 16, JR_MILLISECOND) &&
           jr_methods_may_bridge(catalogue, frame->method, frame[1].method);
}

#endif
