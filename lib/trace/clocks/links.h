/* What the messages from one host to another say of the two clocks. */
#ifndef JR_TRACE_CLOCKS_LINKS_H
#define JR_TRACE_CLOCKS_LINKS_H

#include "trace/raw/recording.h"

/* In the trace's nanoseconds, before any estimate. */
struct jr_transit {
    double sent, received;
};

/* It keeps only the messages that could be the quickest, whatever the clocks' drift. */
struct jr_link {
    uint32_t from, to; /* hosts */
    JR_ARRAY(struct jr_transit) transits;
};

typedef JR_ARRAY(struct jr_link) jr_links;

/* Reads the aligned recordings through. */
bool jr_links_find(jr_links *links, jr_recordings *recordings, const struct jr_catalogue *catalogue,
                   struct jr_error *error);
void jr_links_free(jr_links *links);

#endif
