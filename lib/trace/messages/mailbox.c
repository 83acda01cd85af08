#include "trace/messages/mailbox.h"

#include "base/array.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Sends or receives of one kind, probe and id. */
struct jr_message_queue {
    uint64_t key[2]; /* the fields of a SEND */
    uint32_t kind;
    JR_ARRAY(struct jr_message_end) ends;
    size_t paired;
    UT_hash_handle hh;
};

static struct jr_message_queue *find(const struct jr_mailbox *mailbox, const struct jr_event *event)
{
    uint8_t key[sizeof event->send];
    memcpy(key, &event->send, sizeof key);
    struct jr_message_queue *queue = NULL;
    HASH_FIND(hh, mailbox->queues, key, sizeof key, queue);
    return queue;
}

static struct jr_message_queue *add(struct jr_mailbox *mailbox, const struct jr_event *event)
{
    struct jr_message_queue *queue = malloc(sizeof *queue);
    if (queue == NULL)
        return NULL;
    *queue =
        (struct jr_message_queue){.key = {event->send.probe, event->send.id}, .kind = event->kind};
    HASH_ADD(hh, mailbox->queues, key, sizeof queue->key, queue);
    if (queue->hh.tbl != NULL)
        return queue;
    free(queue);
    return NULL;
}

bool jr_mailbox_take(struct jr_mailbox *mailbox, const struct jr_event *event,
                     struct jr_message_end *other)
{
    struct jr_message_queue *queue = find(mailbox, event);
    if (queue == NULL || queue->kind == event->kind || queue->ends.count == 0)
        return false;
    /* Of several ends that waited while records were lost, any may be the next. */
    const bool are_several = queue->ends.count - queue->paired > 1;
    bool is_found = false;
    while (!is_found && queue->paired < queue->ends.count) {
        *other = queue->ends.items[queue->paired++];
        is_found = !are_several || other->time >= mailbox->whole_from;
        if (!is_found && mailbox->unmatched != NULL)
            mailbox->unmatched(mailbox->context, other->thread);
    }
    if (queue->paired == queue->ends.count) {
        HASH_DEL(mailbox->queues, queue);
        free(queue->ends.items);
        free(queue);
    } else {
        JR_DROP_FRONT(queue->ends, &queue->paired);
    }
    return is_found;
}

bool jr_mailbox_leave(struct jr_mailbox *mailbox, const struct jr_event *event, uint64_t mark)
{
    struct jr_message_queue *queue = find(mailbox, event);
    if (queue == NULL)
        queue = add(mailbox, event);
    return queue != NULL &&
           JR_PUSH(queue->ends, (struct jr_message_end){mark, event->time, event->thread});
}

void jr_mailbox_empty(struct jr_mailbox *mailbox)
{
    struct jr_message_queue *queue = mailbox->queues;
    mailbox->whole_from = 0;
    HASH_CLEAR(hh, mailbox->queues);
    while (queue != NULL) {
        struct jr_message_queue *next = queue->hh.next;
        for (size_t i = queue->paired; mailbox->unmatched != NULL && i < queue->ends.count; i++)
            mailbox->unmatched(mailbox->context, queue->ends.items[i].thread);
        free(queue->ends.items);
        free(queue);
        queue = next;
    }
}
