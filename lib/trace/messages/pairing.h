/*
 * Draws the arrows that may cross from one JVM to another, and finds the request that made another.
 * The two ends can be in different inputs, so this comes after the muxer.
 */
#ifndef JR_TRACE_MESSAGES_PAIRING_H
#define JR_TRACE_MESSAGES_PAIRING_H

#include "model/catalogue.h"
#include "model/source.h"

/* If not, a first pass would find nothing to pair. */
static inline bool jr_may_have_messages(const struct jr_catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->remarks.count; i++)
        if (catalogue->remarks.items[i].kind == JR_REMARK_SOCKETS)
            return true;
    return catalogue->probes.count > 1;
}

/* The events that a source must yield in its first pass. It may leave out all others. */
static inline bool jr_pairing_needs(const struct jr_event *event)
{
    return event->kind == JR_EVENT_SEND || event->kind == JR_EVENT_RECEIVE ||
           event->kind == JR_EVENT_SOCKET_WRITE || event->kind == JR_EVENT_SOCKET_READ ||
           event->kind == JR_EVENT_THREAD_START || event->kind == JR_EVENT_THREAD_END ||
           event->kind == JR_EVENT_GAP;
}

/* The events that pairing adds. A source must leave out those of an earlier merge. */
static inline bool jr_pairing_makes(const struct jr_event *event)
{
    return event->kind == JR_EVENT_REQUEST_CALLER ||
           (event->kind == JR_EVENT_ARROW && jr_arrow_crosses_jvms(event->arrow.kind));
}

/*
 * Takes over a source that has not been read, even if it fails. Reads it through once, to find the
 * other end of each message and TCP write, and to count in the catalogue those that have none.
 */
struct jr_slice_source *jr_pairing_open(struct jr_slice_source *input,
                                        struct jr_catalogue *catalogue, struct jr_error *error);

#endif
