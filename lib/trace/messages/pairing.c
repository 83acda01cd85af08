#include "trace/messages/pairing.h"

#include "stages/questions.h"
#include "trace/messages/callers.h"
#include "trace/messages/mailbox.h"
#include "trace/messages/routes.h"

#include <stdlib.h>
#include <string.h>

/* Each JVM converts its own ticks, so on one host a read may seem to be a little early. */
#define CLOCK_ERROR_NS JR_MILLISECOND

struct pairing {
    struct jr_slice_source source;
    struct jr_slice_source *input;
    struct jr_catalogue *catalogue;
    JR_ARRAY(bool) is_live; /* by thread */
    bool has_work;
    struct jr_mailbox mailbox;
    struct jr_request_callers callers;
    /* These two serve the first pass. */
    struct jr_routes routes;
    JR_ARRAY(int64_t) unpaired_writes; /* by JVM */
    jr_events with_arrows;             /* the events of the slice at hand */
    struct jr_error error;
    struct jr_questions questions;
};

static bool draw(struct pairing *pairing, const struct jr_event *send, uint32_t receiver,
                 uint64_t end)
{
    const bool is_message = send->kind == JR_EVENT_SEND;
    return JR_PUSH(pairing->with_arrows,
                   (struct jr_event){.time = send->time,
                                     .text = "",
                                     .kind = JR_EVENT_ARROW,
                                     .thread = send->thread,
                                     .position = send->position,
                                     .arrow = {is_message ? JR_ARROW_MESSAGE : JR_ARROW_SOCKET,
                                               end - send->time, send->thread, receiver,
                                               is_message ? send->send.probe : 0}});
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

static uint32_t jvm_of(const struct pairing *pairing, uint32_t thread)
{
    return pairing->catalogue->threads.items[thread].jvm;
}

/* A write from before the reader's recording may belong to an earlier connection. */
static bool answer_write(void *context, const struct jr_socket_pair *pair)
{
    struct pairing *pairing = context;
    const struct jr_jvm *jvms = pairing->catalogue->jvms.items;
    const struct jr_jvm *writer = &jvms[jvm_of(pairing, pair->writer)];
    const struct jr_jvm *reader = &jvms[jvm_of(pairing, pair->reader)];
    const bool may_be_earlier = pair->is_reused || writer->boot == reader->boot;
    if (pair->write_time < reader->start ||
        (may_be_earlier && pair->read_time + CLOCK_ERROR_NS < pair->write_time))
        return true;
    jr_question_answer(&pairing->questions, pair->mark, JR_MAX(pair->read_time, pair->write_time),
                       pair->reader);
    pairing->unpaired_writes.items[writer - jvms]--;
    return true;
}

static bool pair_transfer(struct pairing *pairing, const struct jr_event *event)
{
    const bool is_write = event->kind == JR_EVENT_SOCKET_WRITE;
    const bool sends = is_write && event->socket_write.withdrawn == 0;
    struct jr_answer answer = {0};
    const struct jr_question question = {JR_QUESTION_MESSAGE, event->time, event->thread};
    const uint64_t id = sends ? jr_question_ask(&pairing->questions, question, &answer) : 0;
    if (answer.is_known)
        jr_request_callers_take_write(&pairing->callers, event, answer.value, answer.time);
    if (!pairing->questions.is_first_pass)
        return !answer.is_known || draw(pairing, event, answer.value, answer.time);
    if (is_write)
        pairing->unpaired_writes.items[jvm_of(pairing, event->thread)] += sends ? 1 : -1;
    return jr_routes_take(&pairing->routes, event, id);
}

/* False when out of memory. */
static bool take_event(struct pairing *pairing, const struct jr_event *event)
{
    bool *is_live = &pairing->is_live.items[event->thread];
    struct jr_event caller;
    if (!pairing->questions.is_first_pass &&
        jr_request_callers_take(&pairing->callers, event, &caller))
        return JR_PUSH(pairing->with_arrows, caller);
    switch (event->kind) {
    case JR_EVENT_THREAD_START:
    case JR_EVENT_THREAD_END:
        *is_live = event->kind == JR_EVENT_THREAD_START;
        return true;
    case JR_EVENT_GAP:
        pairing->mailbox.whole_from =
            JR_MAX(pairing->mailbox.whole_from, event->time + event->gap.length_ns);
        return true;
    case JR_EVENT_SEND:
    case JR_EVENT_RECEIVE:
        return !*is_live || pair_message(pairing, event);
    case JR_EVENT_SOCKET_WRITE:
    case JR_EVENT_SOCKET_READ:
        return !*is_live || pair_transfer(pairing, event);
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
    else if (pairing->has_work && !add_arrows(pairing, slice))
        jr_fail_memory(error);
    return jr_pass_on(error, &pairing->error) && has_slice;
}

/* Messages pair in order of time, so every pass begins at the start. */
static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct pairing *pairing = (struct pairing *)source;
    (void)time;
    jr_mailbox_empty(&pairing->mailbox);
    jr_request_callers_free(&pairing->callers);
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
    jr_mailbox_empty(&pairing->mailbox);
    jr_request_callers_free(&pairing->callers);
    jr_questions_close(&pairing->questions);
    free(pairing->is_live.items);
    free(pairing->unpaired_writes.items);
    free(pairing->with_arrows.items);
    free(pairing);
}

static void count_unmatched(void *context, uint32_t thread)
{
    struct jr_catalogue *catalogue = context;
    catalogue->jvms.items[catalogue->threads.items[thread].jvm].unmatched_messages++;
}

/* This replaces the counts of an earlier merge. */
static void count_unpaired(const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->catalogue->remarks.count; i++) {
        struct jr_remark *remark = &pairing->catalogue->remarks.items[i];
        if (remark->kind == JR_REMARK_SOCKETS)
            remark->count = (uint64_t)JR_MAX(pairing->unpaired_writes.items[remark->jvm], 0);
    }
}

static bool run_first_pass(struct pairing *pairing, struct jr_error *error)
{
    struct jr_slice slice = {0};
    pairing->mailbox =
        (struct jr_mailbox){.unmatched = count_unmatched, .context = pairing->catalogue};
    while (next(&pairing->source, &slice, error))
        jr_slice_clear(&slice);
    jr_slice_free(&slice);
    jr_mailbox_empty(&pairing->mailbox);
    pairing->mailbox.unmatched = NULL;
    if (!jr_routes_close(&pairing->routes))
        jr_fail_memory(error);
    count_unpaired(pairing);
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
    pairing->has_work = jr_may_have_messages(catalogue);
    pairing->routes = (struct jr_routes){catalogue, answer_write, .context = pairing};
    pairing->callers = (struct jr_request_callers){catalogue, .error = &pairing->error};
    jr_questions_init(&pairing->questions, &pairing->error);
    if (((JR_EXTEND(pairing->is_live, catalogue->threads.count) &&
          JR_EXTEND(pairing->unpaired_writes, catalogue->jvms.count)) ||
         jr_fail_memory(error)) &&
        run_first_pass(pairing, error))
        return &pairing->source;
    close_pairing(&pairing->source);
    return NULL;
}
