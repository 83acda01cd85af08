/* Draws an arrow from each send to its receive. */
#include "trace/settle/settler.h"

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
    struct jr_half other;
    if (jr_mailbox_take(&settler->messages, event, &other)) {
        jr_note_answer(&settler->notes, other.mark, event->time, event->thread);
        /* A send that was marked after its receive still gets an arrow, but none runs backwards. */
        if (event->kind == JR_EVENT_SEND)
            draw(settler, event, other.thread, event->time);
        return;
    }
    struct jr_note note;
    const uint64_t id = jr_note_open(&settler->notes, &note);
    check_memory(settler, jr_mailbox_leave(&settler->messages, event, id));
    if (note.is_answered && event->kind == JR_EVENT_SEND)
        draw(settler, event, note.value, note.time);
}

static void count_unmatched(void *context, uint32_t thread)
{
    const struct jr_settler *settler = context;
    tally(settler, &jvm_of(settler, thread)->unmatched_messages, 1);
}

void jr_settle_drop_messages(struct jr_settler *settler)
{
    jr_mailbox_empty(&settler->messages, count_unmatched, settler);
}
