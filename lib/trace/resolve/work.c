/*
 * Which request each piece of a thread's work belongs to. A piece is a task's run, or the thread's
 * time outside any task. docs/requests.md has the rules. No question depends on them, so they may
 * use what the first pass learnt of the future.
 */
#include "trace/resolve/coverage.h"
#include "trace/resolve/io.h"
#include "trace/resolve/requests.h"
#include "trace/resolve/scheduling.h"
#include "trace/resolve/tasks.h"

/* A thread or a task that goes on for so long after a request was not made for that request alone.
 */
#define LONGEST_AFTERMATH_NS JR_SECOND
/* A read that takes longer has waited for its data. */
#define LONGEST_READY_READ_NS JR_MILLISECOND

/* How a piece came by its request. */
enum claim {
    INHERITED,
    BY_SERVER, /* a REQUEST_BEGIN or a REQUEST_TURN named it */
    BY_READ,
};

struct piece {
    uint64_t task, request;
    enum claim claim;
    /* The task has had no request and no wait, so it was queued for whatever it now begins. */
    bool is_fresh;
};

struct thread_work {
    struct piece outside;
    JR_ARRAY(struct piece) tasks; /* outermost first */
};

struct jvm_work {
    struct jr_map children; /* the request of each thread that is about to begin */
};

static struct piece *piece_of(const struct resolved_thread *thread)
{
    struct thread_work *work = thread->work;
    return work->tasks.count > 0 ? &work->tasks.items[work->tasks.count - 1] : &work->outside;
}

/* The result is NULL outside any task. */
static const struct task_run *task_of(const struct resolved_thread *thread)
{
    return jr_task_of(thread, thread->work->tasks.count - 1);
}

static void assign(struct jr_resolver *resolver, struct resolved_thread *thread,
                   struct open_request *request, enum claim claim)
{
    struct piece *piece = piece_of(thread);
    *piece = (struct piece){piece->task, request != NULL ? request->id : 0, claim,
                            piece->is_fresh && request == NULL};
    jr_work_for(resolver, thread, request);
}

static bool outlives(const struct resolved_jvm *jvm, uint64_t end,
                     const struct open_request *request)
{
    return end > request->end &&
           (end == jvm->entry->end || end - request->end > LONGEST_AFTERMATH_NS);
}

/* Ends and begins pieces until they match the thread's tasks. */
static void follow_tasks(struct jr_resolver *resolver, struct resolved_thread *thread,
                         const struct jr_event *event)
{
    struct thread_work *work = thread->work;
    if (is_first_pass(resolver) ||
        (event->kind == JR_EVENT_SWITCH && event->switch_to.sequence > 0))
        return;
    while (work->tasks.count > 0 &&
           (task_of(thread) == NULL || task_of(thread)->id != piece_of(thread)->task))
        work->tasks.count--;
    for (const struct task_run *task;
         (task = jr_task_of(thread, work->tasks.count)) != NULL && !jr_failed(&resolver->error);) {
        jr_add_queue_time(resolver, jr_request_of(thread->jvm, task->request), task->due,
                          task->start);
        check_memory(resolver, JR_PUSH(work->tasks, (struct piece){task->id, task->request,
                                                                   INHERITED, task->request == 0}));
    }
    /* A worker's start is no hand-over. */
    if (jr_is_idle_worker(thread) && work->outside.claim == INHERITED)
        work->outside.request = 0;
    jr_work_for(resolver, thread, jr_request_of(thread->jvm, piece_of(thread)->request));
}

static void take_begin(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    const uint64_t age = JR_MIN(event->request_begin.waited_ns,
                                event->time - JR_MIN(thread->jvm->entry->start, event->time));
    /* After a loss, a task may seem fresh only because its own request's beginning is missing. */
    const struct task_run *task =
        piece_of(thread)->is_fresh && jr_is_whole_since(thread->jvm, 0) ? task_of(thread) : NULL;
    const uint64_t start = JR_MIN(event->time - age, task != NULL ? task->due : UINT64_MAX);
    struct open_request *request = jr_begin_request(resolver, event, start);
    jr_add_queue_time(resolver, request, start, task != NULL ? task->start : event->time);
    assign(resolver, thread, request, BY_SERVER);
}

/* A fresh task that takes up a request was queued for it, though another thread handed it over. */
static void take_up(struct jr_resolver *resolver, struct resolved_thread *thread,
                    struct open_request *request, enum claim claim)
{
    if (piece_of(thread)->is_fresh)
        jr_add_queue_time(resolver, request, task_of(thread)->due, task_of(thread)->start);
    assign(resolver, thread, request, claim);
}

static void take_turn(struct jr_resolver *resolver, struct resolved_thread *thread,
                      const struct jr_event *event)
{
    const uint64_t key = event->request_turn.key;
    take_up(resolver, thread, key != 0 ? jr_request_with_key(thread->jvm, key) : NULL, BY_SERVER);
}

static void take_transfer(struct jr_resolver *resolver, struct resolved_thread *thread,
                          const struct jr_event *event)
{
    if (event->kind == JR_EVENT_SOCKET_WRITE) {
        if (event->socket_write.withdrawn == 0)
            jr_note_write(resolver, thread, event->socket_write.socket);
        return;
    }
    struct open_request *request = jr_note_read(resolver, thread->jvm, event->socket_read.socket);
    if (thread->request != 0 && piece_of(thread)->claim != BY_READ)
        return;
    take_up(resolver, thread, request, BY_READ);
    jr_add_queue_time(resolver, request,
                      event->time - JR_MIN(event->socket_read.waited_ns, event->time), event->time);
}

/* What a loop does after it has waited for work is not for the request that set the loop going. */
static void take_wait(struct jr_resolver *resolver, struct resolved_thread *thread,
                      const struct jr_event *event)
{
    struct piece *piece = piece_of(thread);
    const struct open_request *request = jr_request_of(thread->jvm, thread->request);
    const bool is_io = event->kind == JR_EVENT_IO;
    const bool polls =
        is_io && (event->io.operation == JR_IO_POLL || event->io.operation == JR_IO_ACCEPT);
    if (event->kind == JR_EVENT_PARK && event->park.lock != 0)
        return;
    if (!is_io || polls ||
        (event->io.kind == JR_IO_SOCKET &&
         jr_io_of(thread)->end > event->time + LONGEST_READY_READ_NS))
        piece->is_fresh = false;
    if (request == NULL || piece->claim == BY_SERVER)
        return;
    const struct task_run *task = task_of(thread);
    const bool is_loop =
        task != NULL && thread->id != request->closer && outlives(thread->jvm, task->end, request);
    if (polls || (!is_io && is_loop))
        assign(resolver, thread, NULL, INHERITED);
}

static void begin_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    const uint64_t request = jr_map_take(&thread->jvm->work->children, thread->id);
    assign(resolver, thread, jr_request_of(thread->jvm, request), INHERITED);
}

/* A thread that a request starts is for it, unless it stays on as a lazily started worker does. */
static void take_spawn(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    const uint64_t id = event->spawn.child;
    const struct open_request *request = jr_request_of(thread->jvm, thread->request);
    const struct jr_thread *entry = &resolver->catalogue->threads.items[id];
    if (request == NULL || entry->gaps != 0 || entry->end < event->time ||
        outlives(thread->jvm, entry->end, request))
        return;
    check_memory(resolver, jr_map_set(&thread->jvm->work->children, id, request->id));
    if (live_thread(resolver, id) != NULL)
        begin_thread(resolver, live_thread(resolver, id));
}

static void take_mount(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    jr_add_queue_time(resolver, jr_request_of(thread->jvm, thread->request),
                      jr_awaited_carrier_since(thread), event->time);
}

static void free_thread(struct resolved_thread *thread)
{
    free(thread->work->tasks.items);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    jr_map_free(&jvm->work->children);
}

const struct jr_stage jr_work_stage = {
    .jvm_size = sizeof(struct jvm_work),
    .thread_size = sizeof(struct thread_work),
    {{follow_tasks,
      .kinds = {JR_EVENT_TASK_START, JR_EVENT_TASK_END, JR_EVENT_WORKER, JR_EVENT_SWITCH}},
     {take_begin, .kinds = {JR_EVENT_REQUEST_BEGIN}},
     {take_turn, .kinds = {JR_EVENT_REQUEST_TURN}},
     {take_transfer, .kinds = {JR_EVENT_SOCKET_WRITE, JR_EVENT_SOCKET_READ}},
     {take_wait, .kinds = {JR_EVENT_IO, JR_EVENT_WAIT, JR_EVENT_PARK, JR_EVENT_SLEEP}},
     {take_spawn, .kinds = {JR_EVENT_SPAWN}},
     {take_mount, .kinds = {JR_EVENT_MOUNT}}},
    .begin_thread = begin_thread,
    .free_thread = free_thread,
    .free_jvm = free_jvm,
};
