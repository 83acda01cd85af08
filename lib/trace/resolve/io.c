#include "trace/resolve/io.h"

#include "trace/resolve/stacks.h"
#include "trace/resolve/threads.h"

/* The JDK goes on at once when a socket is ready, unless the thread is stopped or has no CPU. */
#define LONGEST_GAP_NS (250 * JR_MILLISECOND)

/* This takes the place of an outcome. */
enum {
    NO_OPERATION = JR_UNKNOWN_VALUE
};

struct thread_io {
    struct latest_io latest;
    uint64_t operation, target;
    uint64_t end_question, details_question;
    uint64_t started_at, ended_at;
    uint32_t bytes, stack;
    bool is_unfinished, has_waited;
};

/* These hold the question and the time of the latest WAKEUP of each selector's channel. */
struct jvm_io {
    struct jr_map wakeups, wakeup_times;
};

static void answer_details(struct jr_resolver *resolver, const struct thread_io *io)
{
    jr_question_answer(&resolver->questions, io->details_question, io->stack, io->bytes);
}

static void show(struct jr_resolver *resolver, struct resolved_thread *thread,
                 struct jr_event *event)
{
    struct latest_io *latest = &thread->io->latest;
    if (event->io.operation == JR_IO_ACCEPT || event->io.operation == JR_IO_POLL)
        latest->activity = JR_ACTIVITY_IDLE;
    else
        latest->activity = event->io.kind == JR_IO_SOCKET ? JR_ACTIVITY_SOCKET : JR_ACTIVITY_FILE;
    event->io.duration = JR_MIN(event->io.duration, thread->jvm->entry->end - event->time);
    latest->target = (uint32_t)event->io.target;
    latest->frame = (uint32_t)event->io.frame;
    latest->end = jr_event_end(event);
    pass_on(resolver, event);
}

static void start_operation(struct jr_resolver *resolver, struct resolved_thread *thread,
                            struct jr_event event)
{
    struct jr_answer end;
    struct jr_answer details;
    struct thread_io *io = thread->io;
    *io = (struct thread_io){io->latest, event.io.operation, event.io.target,
                             .started_at = event.time};
    io->end_question = ask(resolver, JR_QUESTION_SPAN, thread->id, &end);
    io->details_question = ask(resolver, JR_QUESTION_IO, thread->id, &details);
    if (!end.is_known || end.value == NO_OPERATION)
        return;
    event.io.duration = end.time - event.time;
    event.io.outcome = end.value;
    event.io.bytes = details.value;
    jr_put_stack(details.time, &event.io.frame, &event.io.inferred);
    show(resolver, thread, &event);
}

static void take_start(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    struct thread_io *io = thread->io;
    if (event->io.duration != JR_UNTIL_END) {
        struct jr_event whole = *event;
        show(resolver, thread, &whole);
        return;
    }
    if (io->latest.is_open)
        answer_now(resolver, io->end_question, JR_OUTCOME_NONE);
    if (io->is_unfinished && io->operation == event->io.operation &&
        io->target == event->io.target && event->time - io->ended_at <= LONGEST_GAP_NS)
        io->has_waited = true;
    else
        start_operation(resolver, thread, *event);
    io->is_unfinished = false;
    io->latest.is_open = true;
}

static void take_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    struct thread_io *io = thread->io;
    const uint64_t result = event->io_end.result;
    io->is_unfinished = io->latest.is_open && result == JR_IO_UNFINISHED;
    if (!io->latest.is_open)
        return;
    io->latest.is_open = false;
    io->ended_at = event->time;
    io->bytes = (uint32_t)event->io_end.bytes;
    /* A connect needs no transfer after its wait. */
    const bool is_ok =
        result == JR_IO_DONE || (io->is_unfinished && io->operation == JR_IO_CONNECT);
    uint32_t outcome = is_ok ? JR_OUTCOME_OK : JR_OUTCOME_ERROR;
    if (result == JR_IO_WOULD_BLOCK && !io->has_waited)
        outcome = NO_OPERATION;
    answer_now(resolver, io->end_question, outcome);
    if (io->bytes != 0)
        answer_details(resolver, io);
    if (event->io_end.ended_by != JR_POLL_WAKEUP)
        return;
    const uint64_t wakeup = jr_map_take(&thread->jvm->io->wakeups, event->io_end.channel);
    if (jr_map_take(&thread->jvm->io->wakeup_times, event->io_end.channel) > io->started_at)
        answer_now(resolver, wakeup, thread->id);
}

static void take_wakeup(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    struct jr_answer end;
    struct jvm_io *jvm = thread->jvm->io;
    const uint64_t question = ask(resolver, JR_QUESTION_UNPARK, thread->id, &end);
    check_memory(resolver,
                 jr_map_set(&jvm->wakeups, event->wakeup.channel, question) &&
                     jr_map_set(&jvm->wakeup_times, event->wakeup.channel, event->time + 1));
    if (end.is_known)
        jr_emit_arrow(resolver, JR_ARROW_UNPARK, thread->id, end.value, end.time);
}

/* The JVM writes a sum, and names the thread that it is of. */
static void take_sum(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    struct jr_event sum = *event;
    thread = live_thread(resolver, event->io_sum.thread);
    emit(resolver, thread != NULL && !thread->is_hidden ? thread->id : event->thread, &sum);
}

static void take_stack(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    if (event->wait_stack.thread != 0)
        thread = live_thread(resolver, event->wait_stack.thread);
    if (thread == NULL || thread->is_hidden || !thread->io->latest.is_open)
        return;
    thread->io->stack = jr_stack_from(event->wait_stack.frame, event->wait_stack.inferred);
    answer_details(resolver, thread->io);
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    if (thread->io->latest.is_open)
        jr_question_answer(&resolver->questions, thread->io->end_question, thread->end,
                           JR_OUTCOME_NONE);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    jr_map_free(&jvm->io->wakeups);
    jr_map_free(&jvm->io->wakeup_times);
}

const struct jr_stage jr_io_stage = {
    .jvm_size = sizeof(struct jvm_io),
    .thread_size = sizeof(struct thread_io),
    {{take_start, {JR_EVENT_IO}, .takes_event = true},
     {take_end, .kinds = {JR_EVENT_IO_END}},
     {take_wakeup, .kinds = {JR_EVENT_WAKEUP}},
     {take_sum, {JR_EVENT_IO_SUM}, .takes_event = true, .needs_no_thread = true},
     {take_stack, {JR_EVENT_WAIT_STACK}, .needs_no_thread = true}},
    .end_thread = end_thread,
    .free_jvm = free_jvm,
};
