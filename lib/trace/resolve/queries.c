/* Gives each query and each transaction its end, its site and its request. */
#include "trace/resolve/requests.h"
#include "trace/resolve/spans.h"
#include "trace/resolve/stacks.h"

/* A query asks these in turn. */
enum {
    ASK_END,             /* its end; its outcome */
    ASK_TRANSACTION,     /* the transaction that stays open after it */
    ASK_TRANSACTION_END, /* known only if the query began that transaction */
    QUESTIONS
};

struct thread_queries {
    uint64_t first_question, start; /* of the open query; the first is zero if there is none */
};

struct jvm_queries {
    struct jr_map frames; /* the latest, by statement and route, and by statement alone */
};

/* A query with no stack borrows that of the statement's latest, on the same route if it can. */
static uint32_t stack_of(struct jr_resolver *resolver, struct jr_map *frames,
                         const struct jr_event *begin, uint32_t route)
{
    const uint64_t keys[] = {jr_map_pair(begin->query_begin.sql, route),
                             jr_map_pair(begin->query_begin.sql, UINT32_MAX)};
    const uint64_t frame = begin->query_begin.frame;
    if (frame == 0)
        return jr_stack_from(jr_map_get(frames, keys[jr_map_get(frames, keys[0]) == 0]), true);
    check_memory(resolver,
                 jr_map_set(frames, keys[0], frame) && jr_map_set(frames, keys[1], frame));
    return (uint32_t)frame;
}

static void end_query(struct jr_resolver *resolver, struct resolved_thread *thread, uint64_t time,
                      enum jr_outcome outcome)
{
    jr_question_answer(&resolver->questions, thread->queries->first_question, time, outcome);
    thread->queries->first_question = 0;
}

static void take_begin(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    struct jr_answer answers[QUESTIONS];
    end_query(resolver, thread, event->time, JR_OUTCOME_NONE);
    thread->queries->start = event->time;
    for (size_t i = 0; i < QUESTIONS; i++)
        thread->queries->first_question =
            ask(resolver, JR_QUESTION_QUERY, thread->id, &answers[i]) - i;
    if (!answers[ASK_END].is_known)
        return;
    struct open_request *request = jr_request_of(thread->jvm, thread->request);
    const uint32_t route = request != NULL ? request->route : 0;
    if (request != NULL)
        request->queries++;
    struct jr_event query = {.kind = JR_EVENT_QUERY,
                             .query = {event->query_begin.sql, answers[ASK_END].time - event->time,
                                       thread->request, route, .method = innermost_method(thread),
                                       .outcome = answers[ASK_END].value,
                                       .transaction = answers[ASK_TRANSACTION].time}};
    jr_put_stack(stack_of(resolver, &thread->jvm->queries->frames, event, route),
                 &query.query.frame, &query.query.inferred);
    if (answers[ASK_TRANSACTION_END].is_known)
        emit(resolver, thread->id,
             &(struct jr_event){.kind = JR_EVENT_TRANSACTION,
                                .transaction = {query.query.transaction,
                                                answers[ASK_TRANSACTION_END].time - event->time,
                                                thread->request, route, query.query.frame,
                                                query.query.method, query.query.inferred}});
    emit(resolver, thread->id, &query);
}

static void take_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    const uint64_t first = thread->queries->first_question;
    const uint64_t transaction = event->query_end.transaction;
    end_query(resolver, thread, event->time,
              event->query_end.failed != 0 ? JR_OUTCOME_ERROR : JR_OUTCOME_OK);
    if (first == 0 || transaction == 0)
        return;
    jr_question_answer(&resolver->questions, first + ASK_TRANSACTION, transaction, 0);
    jr_keep_span_open(resolver, thread->jvm, JR_EVENT_TRANSACTION, transaction,
                      first + ASK_TRANSACTION_END, thread->queries->start);
}

static void take_transaction_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                                 const struct jr_event *event)
{
    (void)thread;
    jr_end_span(resolver, event->thread, JR_EVENT_TRANSACTION, event->transaction_end.transaction,
                0);
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    end_query(resolver, thread, thread->end, JR_OUTCOME_NONE);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    jr_map_free(&jvm->queries->frames);
}

const struct jr_stage jr_queries_stage = {
    .jvm_size = sizeof(struct jvm_queries),
    .thread_size = sizeof(struct thread_queries),
    {{take_begin, .kinds = {JR_EVENT_QUERY_BEGIN}},
     {take_end, .kinds = {JR_EVENT_QUERY_END}},
     {take_transaction_end, {JR_EVENT_TRANSACTION_END}, .needs_no_thread = true}},
    .end_thread = end_thread,
    .free_jvm = free_jvm,
};
