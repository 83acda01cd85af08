/*
 * Finds the request that made another. Its thread wrote to a socket, and the other request began
 * straight after the read that got those bytes.
 */
#ifndef JR_TRACE_MESSAGES_CALLERS_H
#define JR_TRACE_MESSAGES_CALLERS_H

#include "base/slots.h"
#include "model/request.h"

/* Set the first two, and zero the rest. */
struct jr_request_callers {
    const struct jr_catalogue *catalogue;
    struct jr_error *error;

    struct jr_open_requests requests;
    jr_slots threads;
    struct jr_map in_flight; /* the writes whose reads are still to come, by reader and time */
};

/* Takes each event in turn. The result is true if `caller` has an event to follow this one. */
bool jr_request_callers_take(struct jr_request_callers *callers, const struct jr_event *event,
                             struct jr_event *caller);
/* Takes a SOCKET_WRITE whose first byte that thread reads at that time. */
void jr_request_callers_take_write(struct jr_request_callers *callers, const struct jr_event *write,
                                   uint32_t reader, uint64_t read_time);
/* Leaves it ready for another pass. */
void jr_request_callers_free(struct jr_request_callers *callers);

#endif
