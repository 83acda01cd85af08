/* Draws an arrow from each send to its receive. */
#include "trace/resolve/resolver.h"

static void draw(struct jr_resolver *resolver, const struct jr_event *send, uint32_t receiver,
                 uint64_t end)
{
    jr_resolve_emit(resolver, send->thread,
                    (struct jr_event){.kind = JR_EVENT_ARROW,
                                      .arrow = {JR_ARROW_MESSAGE, end - send->time, send->thread,
                                                receiver, send->send.probe}});
}

void jr_resolve_message(struct jr_resolver *resolver, const struct jr_event *event)
{
    if (live_thread(resolver, event->thread) == NULL)
        return;
    struct jr_half other;
    if (jr_mailbox_take(&resolver->messages, event, &other)) {
        jr_question_answer(&resolver->questions, other.mark, event->time, event->thread);
        /* A send that was marked after its receive still gets an arrow, but none runs backwards. */
        if (event->kind == JR_EVENT_SEND)
            draw(resolver, event, other.thread, event->time);
        return;
    }
    struct jr_answer answer;
    const uint64_t id = jr_question_ask(&resolver->questions, &answer);
    check_memory(resolver, jr_mailbox_leave(&resolver->messages, event, id));
    if (answer.is_known && event->kind == JR_EVENT_SEND)
        draw(resolver, event, answer.value, answer.time);
}

static void count_unmatched(void *context, uint32_t thread)
{
    const struct jr_resolver *resolver = context;
    tally(resolver, &jvm_of(resolver, thread)->unmatched_messages, 1);
}

void jr_resolve_drop_messages(struct jr_resolver *resolver)
{
    jr_mailbox_empty(&resolver->messages, count_unmatched, resolver);
}
