#include "trace/messages/callers.h"

#include "base/hash.h"

/* `request` is zero if the writes that a read got were for no request, or for several. */
struct written_for {
    uint32_t thread;
    uint64_t request, trace_high, trace_low;
};

struct calling_thread {
    uint64_t request; /* that it works for */
    uint64_t socket;  /* of its last read */
    struct written_for read;
};

void jr_request_callers_take_write(struct jr_request_callers *callers, const struct jr_event *write,
                                   uint32_t reader, uint64_t read_time)
{
    /* A clock that is a little off puts the read first, and its request has then begun already. */
    if (read_time <= write->time)
        return;
    const struct calling_thread *thread = jr_slot_find(&callers->threads, write->thread);
    const struct jr_request *request =
        jr_requests_find(&callers->requests, callers->catalogue->threads.items[write->thread].jvm,
                         thread != NULL ? thread->request : 0);
    struct written_for purpose = {0};
    if (request != NULL)
        purpose = (struct written_for){write->thread, request->id, request->trace_high,
                                       request->trace_low};
    const uint64_t key = jr_digest(reader, read_time);
    struct written_for *known = jr_map_pointer(jr_map_get(&callers->in_flight, key));
    if (known != NULL) {
        known->request = known->request == purpose.request ? purpose.request : 0;
    } else if ((known = malloc(sizeof *known)) != NULL &&
               jr_map_set(&callers->in_flight, key, (uintptr_t)known)) {
        *known = purpose;
    } else {
        free(known);
        jr_fail_memory(callers->error);
    }
}

static void take_read(struct jr_request_callers *callers, struct calling_thread *thread,
                      const struct jr_event *read)
{
    struct written_for *purpose =
        jr_map_pointer(jr_map_take(&callers->in_flight, jr_digest(read->thread, read->time)));
    /* A long write takes several reads. */
    if (purpose != NULL || read->socket_read.socket != thread->socket)
        thread->read = purpose != NULL && thread->request == 0 ? *purpose : (struct written_for){0};
    thread->socket = read->socket_read.socket;
    free(purpose);
}

bool jr_request_callers_take(struct jr_request_callers *callers, const struct jr_event *event,
                             struct jr_event *caller)
{
    if (event->kind == JR_EVENT_THREAD_END)
        jr_slot_drop(&callers->threads, event->thread, free);
    struct jr_request *request =
        jr_describes_request(event)
            ? jr_requests_take(&callers->requests, callers->catalogue, event, callers->error)
            : NULL;
    if (request != NULL && request->has_totals)
        jr_requests_remove(&callers->requests, request);
    if (event->kind != JR_EVENT_WORK && event->kind != JR_EVENT_SOCKET_READ &&
        event->kind != JR_EVENT_REQUEST)
        return false;
    struct calling_thread *thread = jr_slot_get(&callers->threads, event->thread, sizeof *thread);
    if (thread == NULL)
        return jr_fail_memory(callers->error);
    if (event->kind == JR_EVENT_SOCKET_READ) {
        take_read(callers, thread, event);
        return false;
    }
    /* Only the first request of a read is sure to have come from its first write. */
    const struct written_for read = thread->read;
    thread->read.request = 0;
    if (event->kind == JR_EVENT_WORK)
        thread->request = event->work.request;
    if (event->kind == JR_EVENT_WORK || read.request == 0)
        return false;
    *caller = (struct jr_event){.time = event->time,
                                .text = "",
                                .kind = JR_EVENT_REQUEST_CALLER,
                                .thread = event->thread,
                                .position = event->position,
                                .request_caller = {event->request.id, read.thread, read.request,
                                                   read.trace_high, read.trace_low}};
    (void)jr_requests_take(&callers->requests, callers->catalogue, caller, callers->error);
    return true;
}

void jr_request_callers_free(struct jr_request_callers *callers)
{
    for (size_t i = 0; i < callers->in_flight.capacity; i++)
        free(jr_map_pointer(callers->in_flight.slots[i].value));
    jr_map_free(&callers->in_flight);
    jr_slots_free(&callers->threads, free);
    jr_requests_free(&callers->requests);
}
