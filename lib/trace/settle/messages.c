/* Pairs sends with receives, first in, first out, on probe and id. */
#include "trace/settle/settler.h"

#include <string.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = libdeflate_crc32(0, key, size))
#include <libdeflate.h>
#include <uthash.h>

struct half {
    uint64_t note;
    uint32_t thread;
};

/* The halves that wait for the other kind. */
struct message_queue {
    uint64_t key[2];
    uint32_t kind;
    JR_ARRAY(struct half) halves;
    size_t paired;
    UT_hash_handle hh;
};

static struct message_queue *queue_for(struct jr_settler *settler, const struct jr_event *event)
{
    const uint64_t key[2] = {event->send.probe, event->send.id};
    struct message_queue *queue = NULL;
    HASH_FIND(hh, settler->messages, key, sizeof key, queue);
    if (queue != NULL || (queue = calloc(1, sizeof *queue)) == NULL)
        return queue;
    memcpy(queue->key, key, sizeof key);
    queue->kind = event->kind;
    HASH_ADD(hh, settler->messages, key, sizeof key, queue);
    if (queue->hh.tbl != NULL)
        return queue;
    free(queue);
    return NULL;
}

static void drop_queue(struct jr_settler *settler, struct message_queue *queue)
{
    HASH_DEL(settler->messages, queue);
    free(queue->halves.items);
    free(queue);
}

static void draw(struct jr_settler *settler, const struct jr_event *send, uint32_t receiver,
                 uint64_t end)
{
    jr_settle_emit(settler, send->thread,
                   (struct jr_event){.kind = JR_EVENT_ARROW,
                                     .arrow = {JR_ARROW_MESSAGE, end - send->time, send->thread,
                                               receiver, send->send.probe}});
}

void jr_settle_message(struct jr_settler *settler, const struct jr_event *event)
{
    if (live_thread(settler, event->thread) == NULL)
        return;
    struct message_queue *queue = queue_for(settler, event);
    check_memory(settler, queue != NULL);
    if (queue == NULL)
        return;
    if (queue->kind == event->kind) {
        struct jr_note note;
        const struct half half = {jr_note_open(&settler->notes, &note), event->thread};
        check_memory(settler, JR_PUSH(queue->halves, half));
        if (note.is_answered && event->kind == JR_EVENT_SEND)
            draw(settler, event, note.value, note.time);
        return;
    }
    const struct half other = queue->halves.items[queue->paired++];
    jr_note_answer(&settler->notes, other.note, event->time, event->thread);
    /* A send that was marked after its receive still gets an arrow, but none runs backwards. */
    if (event->kind == JR_EVENT_SEND)
        draw(settler, event, other.thread, event->time);
    if (queue->paired == queue->halves.count)
        drop_queue(settler, queue);
}

void jr_settle_drop_messages(struct jr_settler *settler)
{
    struct message_queue *queue = settler->messages;
    HASH_CLEAR(hh, settler->messages);
    while (queue != NULL) {
        struct message_queue *next = queue->hh.next;
        for (size_t i = queue->paired; i < queue->halves.count; i++)
            tally(settler, &jvm_of(settler, queue->halves.items[i].thread)->unmatched_messages, 1);
        free(queue->halves.items);
        free(queue);
        queue = next;
    }
}
