#include "trace/messages/pairing.h"

#include "stages/questions.h"
#include "trace/messages/mailbox.h"

#include <stdlib.h>
#include <string.h>

struct pairing {
    struct jr_slice_source source;
    struct jr_slice_source *input;
    struct jr_catalogue *catalogue;
    JR_ARRAY(bool) is_live; /* by thread */
    struct jr_mailbox mailbox;
    jr_events with_arrows; /* the events of the slice at hand */
    struct jr_error error;
    struct jr_questions questions;
};

static bool draw(struct pairing *pairing, const struct jr_event *send, uint32_t receiver,
                 uint64_t end)
{
    return JR_PUSH(pairing->with_arrows,
                   (struct jr_event){.time = send->time,
                                     .text = "",
                                     .kind = JR_EVENT_ARROW,
                                     .thread = send->thread,
                                     .position = send->position,
                                     .arrow = {JR_ARROW_MESSAGE, end - send->time, send->thread,
                                               receiver, send->send.probe}});
}

static bool pair_message(struct pairing *pairing, const struct jr_event *event)
{
    const bool is_send = event->kind == JR_EVENT_SEND;
    struct jr_message_end other;
    if (jr_mailbox_take(&pairing->mailbox, event, &other)) {
        jr_question_answer(&pairing->questions, other.mark, event->time, event->thread);
        /* A send that was marked after its receive still gets an arrow, but none runs backwards. */
        return !is_send || draw(pairing, event, other.thread, event->time);
    }
    struct jr_answer answer;
    const uint64_t id = jr_question_ask(
        &pairing->questions, (struct jr_question){JR_QUESTION_MESSAGE, event->time, event->thread},
        &answer);
    return jr_mailbox_leave(&pairing->mailbox, event, id) &&
           (!is_send || !answer.is_known || draw(pairing, event, answer.value, answer.time));
}

/* False when out of memory. */
static bool take_event(struct pairing *pairing, const struct jr_event *event)
{
    bool *is_live = &pairing->is_live.items[event->thread];
    switch (event->kind) {
    case JR_EVENT_THREAD_START:
    case JR_EVENT_THREAD_END:
        *is_live = event->kind == JR_EVENT_THREAD_START;
        return true;
    case JR_EVENT_SEND:
    case JR_EVENT_RECEIVE:
        return !*is_live || pair_message(pairing, event);
    default:
        return true;
    }
}

static bool add_arrows(struct pairing *pairing, struct jr_slice *slice)
{
    pairing->with_arrows.count = 0;
    for (size_t i = 0; i < slice->events.count; i++)
        if (!JR_PUSH(pairing->with_arrows, slice->events.items[i]) ||
            !take_event(pairing, &slice->events.items[i]))
            return false;
    const jr_events without = slice->events;
    slice->events = pairing->with_arrows;
    pairing->with_arrows = without;
    return true;
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct pairing *pairing = (struct pairing *)source;
    const bool has_slice = pairing->input->next(pairing->input, slice, error);
    jr_pass_on(&source->damage, &pairing->input->damage);
    if (!has_slice)
        jr_questions_check_count(&pairing->questions);
    else if (jr_may_have_messages(pairing->catalogue) && !add_arrows(pairing, slice))
        jr_fail_memory(error);
    return jr_pass_on(error, &pairing->error) && has_slice;
}

/* Messages pair in order of time, so every pass begins at the start. */
static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct pairing *pairing = (struct pairing *)source;
    (void)time;
    jr_mailbox_empty(&pairing->mailbox, NULL, NULL);
    jr_questions_rewind(&pairing->questions);
    memset(pairing->is_live.items, 0, pairing->is_live.count * sizeof *pairing->is_live.items);
    const bool restarted = pairing->input->seek(pairing->input, 0, error);
    jr_pass_on(&source->damage, &pairing->input->damage);
    return restarted && jr_pass_on(error, &pairing->error);
}

static void close_pairing(struct jr_slice_source *source)
{
    struct pairing *pairing = (struct pairing *)source;
    pairing->input->close(pairing->input);
    jr_mailbox_empty(&pairing->mailbox, NULL, NULL);
    jr_questions_close(&pairing->questions);
    free(pairing->is_live.items);
    free(pairing->with_arrows.items);
    free(pairing);
}

static void count_unmatched(void *context, uint32_t thread)
{
    struct jr_catalogue *catalogue = context;
    catalogue->jvms.items[catalogue->threads.items[thread].jvm].unmatched_messages++;
}

static bool run_first_pass(struct pairing *pairing, struct jr_error *error)
{
    struct jr_slice slice = {0};
    while (next(&pairing->source, &slice, error))
        jr_slice_clear(&slice);
    jr_slice_free(&slice);
    jr_mailbox_empty(&pairing->mailbox, count_unmatched, pairing->catalogue);
    return !jr_failed(error) && restart(&pairing->source, 0, error);
}

struct jr_slice_source *jr_pairing_open(struct jr_slice_source *input,
                                        struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct pairing *pairing = calloc(1, sizeof *pairing);
    if (pairing == NULL) {
        input->close(input);
        jr_fail_memory(error);
        return NULL;
    }
    pairing->source =
        (struct jr_slice_source){.next = next, .seek = restart, .close = close_pairing};
    pairing->input = input;
    pairing->catalogue = catalogue;
    jr_questions_init(&pairing->questions, &pairing->error);
    if ((JR_EXTEND(pairing->is_live, catalogue->threads.count) || jr_fail_memory(error)) &&
        run_first_pass(pairing, error))
        return &pairing->source;
    close_pairing(&pairing->source);
    return NULL;
}
