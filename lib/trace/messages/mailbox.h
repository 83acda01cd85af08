/* Pairs sends with receives, first in, first out, on probe and id. */
#ifndef JR_TRACE_MESSAGES_MAILBOX_H
#define JR_TRACE_MESSAGES_MAILBOX_H

#include "format/event.h"

/* A send or receive that waits for the other. */
struct jr_message_end {
    uint64_t mark; /* the user's own */
    uint64_t time;
    uint32_t thread;
};

/* A zeroed one is empty. */
struct jr_mailbox {
    struct jr_message_queue *queues;
    /* Earlier ends may have been completed unseen. */
    uint64_t whole_from;
    /* This is told of each end that is given up, unless it is NULL. */
    void (*unmatched)(void *context, uint32_t thread);
    void *context;
};

/* Removes the waiting end that this SEND or RECEIVE completes. False if none is waiting. */
bool jr_mailbox_take(struct jr_mailbox *mailbox, const struct jr_event *event,
                     struct jr_message_end *other);
/* For an event that completed none. False when out of memory. */
bool jr_mailbox_leave(struct jr_mailbox *mailbox, const struct jr_event *event, uint64_t mark);

/* Gives up every end that is left. */
void jr_mailbox_empty(struct jr_mailbox *mailbox);

#endif
