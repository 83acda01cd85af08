/* What may be recorded of a request's head. All of its input comes from the network. */
#ifndef JR_AGENT_SOURCES_REQUESTS_HTTP_H
#define JR_AGENT_SOURCES_REQUESTS_HTTP_H

#include <stdint.h>

enum {
    JR_ROUTE_SIZE = 200,
    JR_TARGET_SIZE = 1024,
};

struct jr_route_text {
    char text[JR_ROUTE_SIZE];
};

struct jr_target_text {
    char text[JR_TARGET_SIZE];
};

/* "GET /orders/{id}", with nothing that may be a value. With a NULL method, it is gRPC's name. */
struct jr_route_text jr_route_of(const char *method, const char *target);
/* The path and the query string as they came, in printable ASCII. */
struct jr_target_text jr_literal_target(const char *target);

struct jr_trace_context {
    uint64_t trace_high, trace_low, parent_span;
};

/* All zeros unless the header is valid by W3C Trace Context. */
struct jr_trace_context jr_parse_traceparent(const char *header);

#endif
