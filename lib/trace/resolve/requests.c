#include "trace/resolve/requests.h"

#include "trace/resolve/coverage.h"
#include "trace/resolve/scheduling.h"

#include <utlist.h>

enum {
    /* A stream may stay open for millions of tasks. */
    MOST_QUEUED_TIMES = 1024,
    /* A socket's entry is twice its request's id, plus this until it has been read from. */
    AWAITS_ANSWER = 1,
};

#define SHARED_SOCKET UINT64_MAX

struct jvm_requests {
    struct open_request *open;
    struct jr_map by_id, by_key, sockets;
    jr_heap unseen_ends; /* the ids of requests whose end has no record, by when they end */
    uint64_t last_id;
};

struct thread_requests {
    struct resolved_thread *thread;
    struct open_request *request;
    uint64_t cpu_ns; /* the thread's, when it began to work for the request */
    struct thread_requests *prev, *next;
};

struct open_request *jr_request_of(const struct resolved_jvm *jvm, uint64_t id)
{
    return jr_map_pointer(jr_map_get(&jvm->requests->by_id, id));
}

struct open_request *jr_request_with_key(const struct resolved_jvm *jvm, uint64_t key)
{
    return jr_map_pointer(jr_map_get(&jvm->requests->by_key, key));
}

void jr_work_for(struct jr_resolver *resolver, struct resolved_thread *thread,
                 struct open_request *request)
{
    struct thread_requests *own = thread->requests;
    if (request == own->request || is_first_pass(resolver))
        return;
    const uint64_t cpu_ns = jr_cpu_time_of(resolver, thread);
    if (own->request != NULL) {
        own->request->cpu_ns += cpu_ns - own->cpu_ns;
        DL_DELETE(own->request->workers, own);
    }
    *own = (struct thread_requests){thread, request, .cpu_ns = cpu_ns};
    if (request != NULL)
        DL_APPEND(request->workers, own);
    thread->request = request != NULL ? request->id : 0;
    emit(resolver, thread->id,
         &(struct jr_event){.kind = JR_EVENT_WORK,
                            .work = {thread->request, request != NULL ? request->route : 0}});
}

void jr_add_queue_time(struct jr_resolver *resolver, struct open_request *request, uint64_t start,
                       uint64_t end)
{
    if (request == NULL)
        return;
    struct queued_time time = {JR_MAX(start, request->queued_before), end};
    for (; time.start < end && request->queued.count > 0; request->queued.count--) {
        const struct queued_time last = request->queued.items[request->queued.count - 1];
        if (last.end < time.start)
            break;
        time = (struct queued_time){JR_MIN(time.start, last.start), JR_MAX(time.end, last.end)};
        request->queue_ns -= last.end - last.start;
    }
    if (time.start >= end)
        return;
    request->queue_ns += time.end - time.start;
    check_memory(resolver, JR_PUSH(request->queued, time));
    if (request->queued.count < MOST_QUEUED_TIMES)
        return;
    size_t forgotten = MOST_QUEUED_TIMES / 2;
    request->queued_before = request->queued.items[forgotten - 1].end;
    (void)JR_DROP_FRONT(request->queued, &forgotten);
}

void jr_note_write(struct jr_resolver *resolver, const struct resolved_thread *thread,
                   uint64_t socket)
{
    struct jr_map *sockets = &thread->jvm->requests->sockets;
    struct open_request *request = thread->requests->request;
    const uint64_t last = jr_map_get(sockets, socket);
    if ((last & AWAITS_ANSWER) != 0 && last / 2 != thread->request)
        check_memory(resolver, jr_map_set(sockets, socket, SHARED_SOCKET));
    else if (request == NULL)
        (void)jr_map_take(sockets, socket);
    else
        check_memory(resolver, (last / 2 == request->id || JR_PUSH(request->sockets, socket)) &&
                                   jr_map_set(sockets, socket, 2 * request->id + AWAITS_ANSWER));
}

struct open_request *jr_note_read(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                                  uint64_t socket)
{
    const uint64_t last = jr_map_get(&jvm->requests->sockets, socket);
    if (last == 0 || last == SHARED_SOCKET)
        return NULL;
    check_memory(resolver, jr_map_set(&jvm->requests->sockets, socket, last / 2 * 2));
    return jr_request_of(jvm, last / 2);
}

static void forget(struct jvm_requests *requests, struct open_request *request)
{
    for (size_t i = 0; i < request->sockets.count; i++)
        if (jr_map_get(&requests->sockets, request->sockets.items[i]) / 2 == request->id)
            (void)jr_map_take(&requests->sockets, request->sockets.items[i]);
    (void)jr_map_take(&requests->by_id, request->id);
    (void)jr_map_take(&requests->by_key, request->key);
    DL_DELETE(requests->open, request);
    free(request->queued.items);
    free(request->sockets.items);
    free(request);
}

/* The thread that began the request may have ended, and the totals go to it all the same. */
static void finish(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                   struct open_request *request)
{
    while (request->workers != NULL)
        jr_work_for(resolver, request->workers->thread, NULL);
    jr_walk_thread(&resolver->walk, request->thread, resolver->now);
    pass_on(resolver, &(struct jr_event){.time = resolver->now,
                                         .kind = JR_EVENT_REQUEST_TOTALS,
                                         .thread = request->thread,
                                         .request_totals = {request->id, request->queue_ns,
                                                            request->cpu_ns, request->queries}});
    forget(jvm->requests, request);
}

/* A request is known to have had no answer only if every thread's record covers its time. */
static void finish_unseen(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                          struct open_request *request)
{
    const bool is_unanswered =
        resolver->now == jvm->entry->end && jr_jvm_is_whole_at(jvm->entry, request->begun);
    jr_question_answer(&resolver->questions, request->end_question,
                       jr_known_until(resolver, jvm, request->begun), 0);
    jr_question_answer(&resolver->questions, request->fate_question, 0,
                       is_unanswered ? JR_REQUEST_UNANSWERED : JR_UNKNOWN_VALUE);
    finish(resolver, jvm, request);
}

struct open_request *jr_begin_request(struct jr_resolver *resolver, const struct jr_event *event,
                                      uint64_t start)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    struct jvm_requests *requests = jvm->requests;
    struct open_request *request = jr_request_with_key(jvm, event->request_begin.key);
    if (request != NULL)
        finish_unseen(resolver, jvm, request);
    check_memory(resolver, (request = calloc(1, sizeof *request)) != NULL);
    if (request == NULL)
        return NULL;
    struct jr_answer end;
    struct jr_answer fate;
    request->end_question = ask(resolver, JR_QUESTION_SPAN, event->thread, &end);
    request->fate_question = ask(resolver, JR_QUESTION_REQUEST, event->thread, &fate);
    request->id = ++requests->last_id;
    request->key = event->request_begin.key;
    request->start = request->queued_before = start;
    request->begun = event->time;
    request->end = JR_MAX(end.time, event->time);
    request->route = (uint32_t)event->request_begin.route;
    request->thread = event->thread;
    request->closer = end.value;
    DL_APPEND(requests->open, request);
    check_memory(resolver, jr_map_set(&requests->by_id, request->id, (uintptr_t)request) &&
                               jr_map_set(&requests->by_key, request->key, (uintptr_t)request));
    if (end.is_known && request->closer == 0) {
        check_memory(resolver, jr_heap_push(&requests->unseen_ends, request->end, request->id));
        set_timer(resolver, JR_STAGE_requests, request->end, event->thread);
    }
    emit(resolver, event->thread,
         &(struct jr_event){.text = event->text,
                            .text_length = event->text_length,
                            .kind = JR_EVENT_REQUEST,
                            .request = {request->id, request->route, event->time - start,
                                        request->end - event->time, fate.time, fate.value,
                                        request->closer, event->request_begin.trace_high,
                                        event->request_begin.trace_low,
                                        event->request_begin.parent_span}});
    return request;
}

static void take_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    (void)thread;
    const struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    struct open_request *request = jr_request_with_key(jvm, event->request_end.key);
    if (request == NULL)
        return;
    answer_now(resolver, request->end_question, event->thread);
    jr_question_answer(&resolver->questions, request->fate_question, event->request_end.status,
                       (uint32_t)event->request_end.fate);
    finish(resolver, jvm, request);
}

static void take_timer(struct jr_resolver *resolver, uint32_t thread)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, thread);
    struct open_request *request =
        jr_request_of(jvm, jr_heap_pop(&jvm->requests->unseen_ends).value);
    if (request != NULL)
        finish(resolver, jvm, request);
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    jr_work_for(resolver, thread, NULL);
}

static void end_jvm(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    while (jvm->requests->open != NULL)
        finish_unseen(resolver, jvm, jvm->requests->open);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    struct jvm_requests *requests = jvm->requests;
    while (requests->open != NULL)
        forget(requests, requests->open);
    jr_map_free(&requests->by_id);
    jr_map_free(&requests->by_key);
    jr_map_free(&requests->sockets);
    free(requests->unseen_ends.items);
}

const struct jr_stage jr_requests_stage = {
    .jvm_size = sizeof(struct jvm_requests),
    .thread_size = sizeof(struct thread_requests),
    {{take_end, {JR_EVENT_REQUEST_END}, .needs_no_thread = true}},
    .end_thread = end_thread,
    .end_jvm = end_jvm,
    .timer = take_timer,
    .free_jvm = free_jvm,
};
