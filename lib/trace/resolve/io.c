/* Gives each I/O operation its end, bytes and frame, and joins a wait to the transfer after it. */
#include "trace/resolve/rules.h"

/* The JDK goes on at once when a socket is ready, unless the thread is stopped or has no CPU. */
#define LONGEST_GAP_NS (250 * JR_MILLISECOND)

enum {
    /* In the place of an outcome. */
    NO_OPERATION = JR_UNKNOWN_VALUE,
    /* Among the thread's open spans, so that it ends with the thread. It has one IO at a time. */
    SPAN_KEY = JR_EVENT_IO,
};

static void answer_end(struct jr_resolver *resolver, uint64_t question, uint32_t outcome)
{
    jr_question_answer(&resolver->questions, question, resolver->now, outcome);
}

static void answer_details(struct jr_resolver *resolver, const struct resolver_io *io)
{
    jr_question_answer(&resolver->questions, io->details_question, io->frame, io->bytes);
}

static bool goes_on(const struct resolver_io *io, const struct jr_event *event)
{
    return io->is_unfinished && io->operation == event->io.operation &&
           io->target == event->io.target && event->time - io->ended_at <= LONGEST_GAP_NS;
}

static void start_operation(struct jr_resolver *resolver, struct resolver_thread *thread,
                            struct jr_event event)
{
    struct jr_answer end;
    struct jr_answer details;
    thread->io = (struct resolver_io){.operation = event.io.operation, .target = event.io.target};
    thread->io.end_question = ask(resolver, JR_QUESTION_SPAN, thread->id, &end);
    thread->io.details_question = ask(resolver, JR_QUESTION_IO, thread->id, &details);
    if (end.value == NO_OPERATION)
        return;
    event.io.duration = (end.is_known ? end.time : jvm_of(resolver, thread->id)->end) - event.time;
    event.io.outcome = end.value;
    event.io.bytes = details.value;
    event.io.frame = details.time;
    resolver->next->event(resolver->next, &event);
    jr_resolve_activity_of_io(thread, &event);
}

static void begin(struct jr_resolver *resolver, struct resolver_thread *thread,
                  const struct jr_event *event)
{
    answer_end(resolver, jr_map_take(&thread->open_spans, SPAN_KEY), JR_OUTCOME_NONE);
    if (goes_on(&thread->io, event))
        thread->io.has_waited = true;
    else
        start_operation(resolver, thread, *event);
    thread->io.is_unfinished = false;
    check_memory(resolver, jr_map_set(&thread->open_spans, SPAN_KEY, thread->io.end_question));
}

static void end(struct jr_resolver *resolver, struct resolver_thread *thread,
                const struct jr_event *event)
{
    struct resolver_io *io = &thread->io;
    const uint64_t result = event->io_end.result;
    /* Its beginning was lost. */
    if (jr_map_take(&thread->open_spans, SPAN_KEY) == 0) {
        *io = (struct resolver_io){0};
        return;
    }
    io->is_unfinished = result == JR_IO_UNFINISHED;
    io->ended_at = event->time;
    io->bytes = (uint32_t)event->io_end.bytes;
    /* A connect needs no transfer after its wait. */
    const bool is_ok =
        result == JR_IO_DONE || (io->is_unfinished && io->operation == JR_IO_CONNECT);
    uint32_t outcome = is_ok ? JR_OUTCOME_OK : JR_OUTCOME_ERROR;
    if (result == JR_IO_WOULD_BLOCK && !io->has_waited)
        outcome = NO_OPERATION;
    answer_end(resolver, io->end_question, outcome);
    if (io->bytes != 0)
        answer_details(resolver, io);
}

void jr_resolve_io(struct jr_resolver *resolver, struct resolver_thread *thread,
                   const struct jr_event *event)
{
    if (event->kind == JR_EVENT_IO_END) {
        end(resolver, thread, event);
    } else if (event->io.duration == JR_UNTIL_END) {
        begin(resolver, thread, event);
    } else {
        jr_resolve_span(resolver, *event);
        jr_resolve_activity_of_io(thread, event);
    }
}

void jr_resolve_io_stack(struct jr_resolver *resolver, const struct jr_event *event)
{
    const uint64_t named = event->wait_stack.thread;
    struct resolver_thread *thread = live_thread(resolver, named != 0 ? named : event->thread);
    if (thread == NULL || jr_map_get(&thread->open_spans, SPAN_KEY) == 0)
        return;
    thread->io.frame = (uint32_t)event->wait_stack.frame;
    answer_details(resolver, &thread->io);
}
