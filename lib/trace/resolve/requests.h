/* When each request begins and ends, which threads work for it, and what that adds up to. */
#ifndef JR_TRACE_RESOLVE_REQUESTS_H
#define JR_TRACE_RESOLVE_REQUESTS_H

#include "trace/resolve/stage.h"

struct queued_time {
    uint64_t start, end;
};

/* Only the passes after the first have all of this. */
struct open_request {
    uint64_t id, key;
    uint64_t start, begun, end;
    uint32_t route, thread, closer;
    uint64_t end_question, fate_question;
    uint64_t queue_ns, cpu_ns, queries;
    /* The latest times in queues, in order and apart. Those before `queued_before` are forgotten.
     */
    JR_ARRAY(struct queued_time) queued;
    uint64_t queued_before;
    JR_ARRAY(uint64_t) sockets; /* that it has written to */
    struct thread_requests *workers;
    struct open_request *prev, *next;
};

/* These two are NULL unless the request is open. */
struct open_request *jr_request_of(const struct resolved_jvm *jvm, uint64_t id);
struct open_request *jr_request_with_key(const struct resolved_jvm *jvm, uint64_t key);

/* Takes a REQUEST_BEGIN whose request arrived at `start`. The result is NULL when out of memory. */
struct open_request *jr_begin_request(struct jr_resolver *resolver, const struct jr_event *event,
                                      uint64_t start);
/* The thread works for the request from now on, or for none if that is NULL. */
void jr_work_for(struct jr_resolver *resolver, struct resolved_thread *thread,
                 struct open_request *request);
/* Some of the request's work waited from `start` to `end`. Time in which several did counts once.
 */
void jr_add_queue_time(struct jr_resolver *resolver, struct open_request *request, uint64_t start,
                       uint64_t end);

/* A read answers the last write on its socket, unless several requests share the socket. */
void jr_note_write(struct jr_resolver *resolver, const struct resolved_thread *thread,
                   uint64_t socket);
struct open_request *jr_note_read(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                                  uint64_t socket);

#endif
