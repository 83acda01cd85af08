/* What the messages from one host to another say of the two clocks. */
#ifndef JR_TRACE_CLOCKS_LINKS_H
#define JR_TRACE_CLOCKS_LINKS_H

#include "model/source.h"
#include "trace/clocks/align.h"

/* A message's times are in the trace's nanoseconds, before any clock is estimated. */
struct jr_transit {
    double sent, received;
};

/*
 * A link keeps only the messages that could be the quickest under some drift. They are the lower
 * convex hull of the points (sent, received).
 */
struct jr_host_link {
    uint32_t from, to; /* hosts */
    JR_ARRAY(struct jr_transit) transits;
};

typedef JR_ARRAY(struct jr_host_link) jr_host_links;

/* Reads `messages` to its end. */
bool jr_links_find(jr_host_links *links, struct jr_slice_source *messages,
                   const jr_jvm_clocks *clocks, const struct jr_catalogue *catalogue,
                   struct jr_error *error);
void jr_links_free(jr_host_links *links);

#endif
