#include "model/request.h"

#include "format/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct jr_counted_text jr_request_trace_id(const struct jr_request *request)
{
    struct jr_counted_text id = {""};
    if ((request->trace_high | request->trace_low) != 0)
        (void)snprintf(id.text, sizeof id.text, "%016" PRIx64 "%016" PRIx64, request->trace_high,
                       request->trace_low);
    return id;
}

static uint64_t key_of(uint32_t jvm, uint64_t id)
{
    return id * (JR_MAX_JVMS + 1) + jvm;
}

struct jr_request *jr_requests_find(const struct jr_open_requests *requests, uint32_t jvm,
                                    uint64_t id)
{
    return jr_map_pointer(jr_map_get(&requests->places, key_of(jvm, id)));
}

void jr_requests_remove(struct jr_open_requests *requests, struct jr_request *request)
{
    (void)jr_map_take(&requests->places, key_of(request->jvm, request->id));
    DL_DELETE(requests->first, request);
    free(request);
}

/* The target follows the request in memory. */
static struct jr_request *add(struct jr_open_requests *requests, uint32_t jvm,
                              const struct jr_event *event, struct jr_error *error)
{
    struct jr_request *request = malloc(sizeof *request + event->text_length + 1);
    if (request == NULL ||
        !jr_map_set(&requests->places, key_of(jvm, event->request.id), (uintptr_t)request)) {
        free(request);
        jr_fail_memory(error);
        return NULL;
    }
    *request =
        (struct jr_request){.id = event->request.id,
                            .jvm = jvm,
                            .route = (uint32_t)event->request.route,
                            .start = event->time - JR_MIN(event->request.age_ns, event->time),
                            .end = event->time + JR_MIN(event->request.left_ns, JR_MAX_TIME),
                            .thread = event->thread,
                            .begun = event->time,
                            .closer = (uint32_t)event->request.closer,
                            .status = event->request.status,
                            .fate = (enum jr_request_fate)event->request.fate,
                            .trace_high = event->request.trace_high,
                            .trace_low = event->request.trace_low,
                            .parent_span = event->request.parent_span};
    if (event->text_length > 0) {
        request->target = memcpy(request + 1, event->text, event->text_length);
        request->target[event->text_length] = '\0';
    }
    DL_APPEND(requests->first, request);
    return request;
}

struct jr_request *jr_requests_take(struct jr_open_requests *requests,
                                    const struct jr_catalogue *catalogue,
                                    const struct jr_event *event, struct jr_error *error)
{
    const uint32_t jvm = catalogue->threads.items[event->thread].jvm;
    struct jr_request *request = jr_requests_find(requests, jvm, event->request.id);
    if (request == NULL)
        return event->kind == JR_EVENT_REQUEST ? add(requests, jvm, event, error) : NULL;
    if (event->kind == JR_EVENT_REQUEST_TOTALS) {
        request->has_totals = true;
        request->queue_ns = event->request_totals.queue_ns;
        request->cpu_ns = event->request_totals.cpu_ns;
        request->queries = event->request_totals.queries;
    } else if (event->kind == JR_EVENT_REQUEST_CALLER) {
        request->caller = (uint32_t)event->request_caller.caller;
        request->caller_request = event->request_caller.caller_request;
        if ((request->trace_high | request->trace_low) == 0) {
            request->trace_high = event->request_caller.trace_high;
            request->trace_low = event->request_caller.trace_low;
        }
    }
    return request;
}

void jr_requests_restate(const struct jr_open_requests *requests, uint64_t time,
                         struct jr_flow *flow)
{
    for (const struct jr_request *at = requests->first; at != NULL; at = at->next) {
        flow->event(flow,
                    &(struct jr_event){
                        .time = time,
                        .text = at->target,
                        .text_length = at->target != NULL ? (uint32_t)strlen(at->target) : 0,
                        .kind = JR_EVENT_REQUEST,
                        .thread = at->thread,
                        .request = {at->id, at->route, time - JR_MIN(at->start, time),
                                    at->end - JR_MIN(at->end, time), at->status, at->fate,
                                    at->closer, at->trace_high, at->trace_low, at->parent_span}});
        if (at->caller != 0)
            flow->event(flow, &(struct jr_event){
                                  .time = time,
                                  .kind = JR_EVENT_REQUEST_CALLER,
                                  .thread = at->thread,
                                  .request_caller = {at->id, at->caller, at->caller_request}});
    }
}

void jr_requests_free(struct jr_open_requests *requests)
{
    while (requests->first != NULL)
        jr_requests_remove(requests, requests->first);
    jr_map_free(&requests->places);
}
