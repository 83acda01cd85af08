/* A request, and the table of those that are open in a resolved flow. */
#ifndef JR_MODEL_REQUEST_H
#define JR_MODEL_REQUEST_H

#include "model/catalogue.h"
#include "model/flow.h"

struct jr_request {
    uint64_t id; /* counts from 1 in its JVM */
    uint32_t jvm;
    uint32_t route; /* a name */
    /* These are true even where a window cuts the request. See jr_request_is_open. */
    uint64_t start, end;
    /* The thread that began it, and when: or the window's start, if that is later. */
    uint32_t thread;
    uint64_t begun;
    uint32_t closer; /* the thread that ended it, or zero */
    uint64_t status;
    enum jr_request_fate fate; /* JR_UNKNOWN_VALUE if the record of its end may have been lost */
    /* The trace id is its own traceparent's, or else its caller's. All zeros is none. */
    uint64_t trace_high, trace_low, parent_span;
    /* The thread of any JVM whose write made this request, and the request that it worked for. */
    uint32_t caller;
    uint64_t caller_request;
    char *target; /* with its ids and its query string, if those were recorded; or NULL */
    /* The totals are known only once its end has been read, so not if a window ends first. */
    bool has_totals;
    uint64_t queue_ns, cpu_ns, queries;

    struct jr_request *prev, *next;
};

/* Whether its end is not in the trace, so that it lasted at least until `end`. */
static inline bool jr_request_is_open(const struct jr_request *request)
{
    return request->fate > JR_REQUEST_CANCELLED;
}

/* Its 32 hexadecimal digits, or no text. */
struct jr_counted_text jr_request_trace_id(const struct jr_request *request);

/* A zeroed table is empty. */
struct jr_open_requests {
    struct jr_request *first; /* the list is in the order in which they began */
    struct jr_map places;
};

static inline bool jr_describes_request(const struct jr_event *event)
{
    return event->kind >= JR_EVENT_REQUEST && event->kind <= JR_EVENT_REQUEST_CALLER;
}

/*
 * Takes an event that jr_describes_request. The result is its request, or NULL if that is not open
 * or memory ran out. Once it `has_totals`, the caller is to remove it.
 */
struct jr_request *jr_requests_take(struct jr_open_requests *requests,
                                    const struct jr_catalogue *catalogue,
                                    const struct jr_event *event, struct jr_error *error);
struct jr_request *jr_requests_find(const struct jr_open_requests *requests, uint32_t jvm,
                                    uint64_t id);
void jr_requests_remove(struct jr_open_requests *requests, struct jr_request *request);
/* Sends the events of each open request as if it began at `time`. */
void jr_requests_restate(const struct jr_open_requests *requests, uint64_t time,
                         struct jr_flow *flow);
/* Leaves the table empty and ready for use. */
void jr_requests_free(struct jr_open_requests *requests);

#endif
