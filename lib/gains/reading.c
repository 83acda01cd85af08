/* The sink that makes a workload of a trace. */
#include "gains/reading.h"

#include "format/limits.h"

enum {
    /* With more calls than this, the window is cut into so many cells, and each is one call's. */
    MOST_EXACT_CALLS = 200000,
    CELLS = 50000,
};

static uint32_t number_call(struct jr_workload *workload, uint32_t caller, uint32_t method)
{
    const uint64_t key = jr_map_pair(caller, method);
    const uint32_t known = (uint32_t)jr_map_get(&workload->call_numbers, key);
    if (known != 0)
        return known;
    if (!JR_PUSH(workload->calls, (struct jr_open_call){caller, method}) ||
        !jr_map_set(&workload->call_numbers, key, workload->calls.count - 1))
        return jr_fail_memory(workload->error);
    workload->is_traced[method] = !workload->catalogue->methods.items[method].throttled;
    return (uint32_t)workload->calls.count - 1;
}

/* A call's mark is its number, once a demand has needed that. */
static uint32_t number_calls(struct jr_workload *workload, const struct jr_live_thread *live,
                             uint32_t depth)
{
    uint32_t known = depth;
    while (known > 0 && *jr_call_mark(&workload->sink, &live->frames[known - 1]) == 0)
        known--;
    uint32_t call =
        known > 0 ? (uint32_t)*jr_call_mark(&workload->sink, &live->frames[known - 1]) : 0;
    for (; known < depth; known++) {
        call = number_call(workload, call, live->frames[known].method);
        *jr_call_mark(&workload->sink, &live->frames[known]) = call;
    }
    return call;
}

static void name_work(struct reading_thread *thread, uint32_t frame)
{
    for (; thread->unsampled < thread->load->demands.count; thread->unsampled++) {
        struct jr_demand *demand = &thread->load->demands.items[thread->unsampled];
        if (demand->kind == JR_DEMAND_WORK)
            demand->frame = frame;
    }
}

/* A burst's end goes by its last sample. A burst with none goes by the thread's next. */
static void end_burst(struct reading_thread *thread)
{
    if (thread->burst_frame != 0)
        name_work(thread, thread->burst_frame);
    thread->burst_frame = 0;
}

static enum jr_demand_kind kind_of(enum jr_activity activity)
{
    switch (activity) {
    case JR_ACTIVITY_RUNNING:
    case JR_ACTIVITY_CPU:
    case JR_ACTIVITY_READY:
        return JR_DEMAND_WORK;
    case JR_ACTIVITY_GC:
        return JR_DEMAND_PAUSE;
    default:
        return JR_DEMAND_DELAY;
    }
}

static bool join_demands(struct jr_demand *last, struct jr_demand next)
{
    if (last->kind != next.kind || last->call != next.call || last->frame != next.frame ||
        last->sql != next.sql || last->activity != next.activity ||
        last->probe_ns > UINT32_MAX - next.probe_ns)
        return false;
    last->probe_ns += next.probe_ns;
    return true;
}

static void add_demand(struct jr_workload *workload, struct reading_thread *thread,
                       struct jr_demand demand)
{
    struct jr_thread_load *load = thread->load;
    if (load->demands.count > 0 &&
        join_demands(&load->demands.items[load->demands.count - 1], demand))
        return;
    if (++workload->demand_count > workload->most_demands)
        jr_fail(workload->error, JR_ERROR_LIMIT,
                "over %s waits and bursts of work lie before the end of what is explained, which "
                "is too "
                "many to predict from; narrow the trace with --from and --to",
                jr_format_count(workload->most_demands).text);
    else
        check(workload, JR_PUSH(load->demands, demand));
}

/* Gives the thread's time until `time` to its calls up to `depth`. */
static void catch_up(struct jr_workload *workload, const struct jr_live_thread *live,
                     uint32_t depth, uint64_t time)
{
    struct reading_thread *thread = jr_thread_state_of(&workload->sink, live);
    if (time <= thread->since || thread->load == NULL)
        return;
    struct jr_demand demand = {thread->since, number_calls(workload, live, depth),
                               .kind = kind_of(live->activity), .activity = live->activity};
    if (demand.kind == JR_DEMAND_WORK) {
        const uint32_t jvm = workload->catalogue->threads.items[live->id].jvm;
        const uint64_t probe_ns =
            (live->calls - thread->calls_charged) * workload->probe_ps[jvm] / 1000;
        demand.probe_ns = (uint32_t)JR_MIN(JR_MIN(probe_ns, time - thread->since), UINT32_MAX);
        demand.activity = JR_ACTIVITY_CPU;
        thread->calls_charged = live->calls;
        thread->work_since_wait += live->activity != JR_ACTIVITY_READY ? time - thread->since : 0;
        workload->ready_ns += live->activity == JR_ACTIVITY_READY ? time - thread->since : 0;
    } else if (demand.activity == JR_ACTIVITY_SAFEPOINT) {
        demand.call = workload->pause.call;
        demand.frame = workload->pause.frame;
    } else if (demand.kind == JR_DEMAND_DELAY) {
        end_burst(thread);
        demand.frame = live->current_wait != NULL ? live->current_wait->frame : 0;
        thread->blocked_until = time;
    }
    if (thread->since < thread->query_end) {
        demand.sql = thread->sql;
        add_demand(workload, thread, demand);
        demand = (struct jr_demand){thread->query_end, demand.call,    demand.frame, 0, 0,
                                    demand.kind,       demand.activity};
    }
    if (demand.start < time)
        add_demand(workload, thread, demand);
    thread->since = thread->load->end = time;
}

/* A cell goes to the call that runs at its end, which gives each method its share on average. */
static inline void pass_call(struct jr_sink *sink, const struct jr_live_thread *live,
                             uint32_t depth, uint64_t time)
{
    struct jr_workload *workload = (struct jr_workload *)sink;
    struct reading_thread *thread = jr_thread_state_of(sink, live);
    if (time < thread->next_cell)
        return;
    thread->next_cell = time - time % workload->grain + workload->grain;
    catch_up(workload, live, depth, thread->next_cell - workload->grain);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *live, struct jr_frame *frame)
{
    *jr_call_mark(sink, frame) = 0;
    pass_call(sink, live, live->depth - 1, frame->start);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *live, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)frame, (void)how;
    pass_call(sink, live, live->depth, time);
}

static void end_activity(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    catch_up((struct jr_workload *)sink, live, live->depth, time);
}

static struct jr_thread_load *load_for(struct jr_workload *workload, uint64_t thread)
{
    struct jr_thread_load *load = jr_slot_get(&workload->threads, thread, sizeof *load);
    check(workload, load != NULL);
    return load;
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    struct jr_workload *workload = (struct jr_workload *)sink;
    struct reading_thread *thread = jr_thread_state_of(sink, live);
    thread->load = load_for(workload, live->id);
    thread->since = time;
    if (thread->load == NULL)
        return;
    /* What a thread did in a gap is not known, so the gap keeps its length. */
    if (thread->load->demands.count > 0 && thread->load->end < time)
        add_demand(workload, thread,
                   (struct jr_demand){thread->load->end, .kind = JR_DEMAND_DELAY,
                                      .activity = JR_ACTIVITY_OTHER});
    thread->unsampled = thread->load->demands.count;
    thread->load->end = time;
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    (void)time;
    end_burst(jr_thread_state_of(sink, live));
}

static void take_arrow(struct jr_workload *workload, const struct jr_event *event)
{
    const struct jr_load_arrow arrow = {jr_event_end(event), event->time,
                                        (uint32_t)event->arrow.from,
                                        (enum jr_arrow_kind)event->arrow.kind};
    if (arrow.kind != JR_ARROW_START && arrow.kind != JR_ARROW_TASK &&
        !jr_arrow_crosses_jvms(arrow.kind))
        return;
    struct jr_thread_load *load = load_for(workload, event->arrow.to);
    check(workload, load == NULL || JR_PUSH(load->arrows, arrow));
}

static void take_read(struct jr_workload *workload, struct reading_thread *thread,
                      const struct jr_event *event)
{
    const uint64_t socket = event->socket_read.socket;
    const uint64_t arrival = event->time - JR_MIN(event->socket_read.waited_ns, event->time);
    struct jr_load_read read = {thread->read_start, JR_MIN(arrival, thread->read_start),
                                jr_map_get(&workload->last_writes, socket) - 1,
                                (uint32_t)jr_map_get(&workload->last_writers, socket)};
    if (event->time < thread->unread_channel_end) {
        read.start = thread->load->reads.items[--thread->load->reads.count].start;
        read.arrival = JR_MIN(read.arrival, read.start);
        thread->unread_channel_end = 0;
    } else if (read.start < thread->task_end) {
        return;
    }
    check(workload, JR_PUSH(thread->load->reads, read));
}

/* A socket that is ready with nothing to read has connected, which its listener had asked for. */
static void take_release(struct reading_thread *thread, const struct jr_event *event)
{
    if (event->time >= thread->unread_channel_end)
        return;
    struct jr_load_read *read = &thread->load->reads.items[thread->load->reads.count - 1];
    const uint64_t asked = event->time - JR_MIN(event->release.waited_ns, event->time);
    if (asked < read->start && (read->writer == 0 || asked > read->written_at))
        *read = (struct jr_load_read){read->start, asked, asked, (uint32_t)event->release.asker};
}

static void take_task(struct jr_workload *workload, struct reading_thread *thread,
                      const struct jr_event *event)
{
    const struct jr_load_task task = {event->time,
                                      jr_event_end(event),
                                      event->time - JR_MIN(event->task.queue_ns, event->time),
                                      event->task.delay_ns,
                                      0,
                                      (uint32_t)event->task.from,
                                      (uint32_t)event->task.executor};
    check(workload, JR_PUSH(thread->load->tasks, task));
    if (event->task.kind == JR_TASK_CHANNEL && task.start >= thread->task_end) {
        thread->load->handles_channels = true;
        if (JR_PUSH(thread->load->reads, (struct jr_load_read){task.start, task.start, 0, 0}))
            thread->unread_channel_end = task.end;
        else
            jr_fail_memory(workload->error);
    }
    thread->task_end = JR_MAX(thread->task_end, task.end);
}

static void take_request(struct jr_workload *workload, struct jr_thread_load *load,
                         const struct jr_event *event)
{
    const uint32_t jvm = workload->catalogue->threads.items[event->thread].jvm;
    const struct jr_load_request request = {
        event->time, event->time - JR_MIN(event->request.age_ns, event->time),
        event->time + JR_MIN(event->request.left_ns, JR_MAX_TIME),
        jr_request_key(jvm, event->request.id), event->thread};
    check(workload, JR_PUSH(load->requests, request));
}

/* A task belongs to the first request that it works for. */
static void take_work(const struct jr_workload *workload, const struct jr_thread_load *load,
                      const struct jr_live_thread *live, uint64_t time)
{
    struct jr_load_task *task =
        load->tasks.count > 0 ? &load->tasks.items[load->tasks.count - 1] : NULL;
    if (task != NULL && task->request == 0 && time < task->end)
        task->request =
            jr_request_key(workload->catalogue->threads.items[live->id].jvm, live->request);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *live,
                       const struct jr_event *event)
{
    struct jr_workload *workload = (struct jr_workload *)sink;
    if (event->kind == JR_EVENT_ARROW)
        take_arrow(workload, event);
    if (event->kind == JR_EVENT_PAUSE)
        workload->pause =
            (struct jr_demand){.call = event->pause.method != 0
                                           ? number_call(workload, 0, (uint32_t)event->pause.method)
                                           : 0,
                               .frame = (uint32_t)event->pause.frame};
    struct reading_thread *thread = live != NULL ? jr_thread_state_of(sink, live) : NULL;
    if (thread == NULL || thread->load == NULL)
        return;
    thread->has_acted |= event->kind == JR_EVENT_ARROW && event->arrow.from == live->id;
    thread->has_acted |= event->kind == JR_EVENT_TASK || event->kind == JR_EVENT_WORK;
    switch (event->kind) {
    case JR_EVENT_SAMPLE:
        catch_up(workload, live, live->depth, event->time);
        thread->burst_frame = (uint32_t)event->sample.frame;
        name_work(thread, thread->burst_frame);
        break;
    case JR_EVENT_TASK:
        take_task(workload, thread, event);
        break;
    case JR_EVENT_RELEASE:
        take_release(thread, event);
        break;
    case JR_EVENT_WORK:
        take_work(workload, thread->load, live, event->time);
        break;
    case JR_EVENT_REQUEST:
        take_request(workload, thread->load, event);
        break;
    case JR_EVENT_QUERY:
        catch_up(workload, live, live->depth, event->time);
        thread->sql = (uint32_t)event->query.sql;
        thread->query_end = jr_event_end(event);
        break;
    case JR_EVENT_IO:
        thread->read_start = event->time;
        if (event->io.operation == JR_IO_CONNECT)
            jr_workload_add_connect(workload, event);
        break;
    case JR_EVENT_SOCKET_READ:
        take_read(workload, thread, event);
        break;
    case JR_EVENT_SOCKET_WRITE:
        check(workload,
              jr_map_set(&workload->last_writers, event->socket_write.socket, live->id) &&
                  jr_map_set(&workload->last_writes, event->socket_write.socket, event->time + 1));
        break;
    default:
        break;
    }
}

static int compare_arrows(const void *left, const void *right)
{
    const struct jr_load_arrow *a = left;
    const struct jr_load_arrow *b = right;
    if (a->end != b->end)
        return jr_compare(a->end, b->end);
    return a->start != b->start ? jr_compare(a->start, b->start) : jr_compare(a->from, b->from);
}

static bool prepare(struct jr_workload *workload, uint64_t duration)
{
    const struct jr_catalogue *catalogue = workload->catalogue;
    const double share = (double)duration / (double)JR_MAX(catalogue->end - catalogue->start, 1);
    workload->grain =
        (double)catalogue->calls * share > MOST_EXACT_CALLS ? duration / CELLS + 1 : 1;
    workload->is_traced = calloc(catalogue->methods.count, sizeof *workload->is_traced);
    workload->probe_ps = calloc(catalogue->jvms.count, sizeof *workload->probe_ps);
    if (workload->is_traced == NULL || workload->probe_ps == NULL || !JR_EXTEND(workload->calls, 1))
        return jr_fail_memory(workload->error);
    /* A call has two probes. */
    for (size_t i = 0; i < catalogue->remarks.count; i++)
        if (catalogue->remarks.items[i].kind == JR_REMARK_PROBE_COST)
            workload->probe_ps[catalogue->remarks.items[i].jvm] =
                2 * JR_MIN(catalogue->remarks.items[i].count, JR_MILLISECOND);
    return true;
}

bool jr_workload_read(struct jr_workload *workload, struct jr_trace *trace, uint64_t from,
                      uint64_t to, size_t most_demands, struct jr_error *error)
{
    *workload = (struct jr_workload){.sink = {.thread_state_size = sizeof(struct reading_thread),
                                              .marks_calls = true,
                                              .thread_begin = begin_thread,
                                              .thread_end = end_thread,
                                              .enter = enter,
                                              .leave = leave,
                                              .share_end = jr_workload_end_share,
                                              .activity_end = end_activity,
                                              .wait_end = jr_workload_end_wait,
                                              .event = take_event},
                                     .catalogue = jr_trace_catalogue(trace),
                                     .error = error,
                                     .most_demands = most_demands};
    struct jr_selection window = {0};
    if (prepare(workload, to - from) &&
        jr_select(&window, &(struct jr_filter){0}, workload->catalogue, error)) {
        window.from = from;
        window.to = to;
        jr_replay(trace, &window, &workload->sink, error);
    }
    jr_selection_free(&window);
    for (size_t id = 0; id < workload->threads.count; id++) {
        struct jr_thread_load *load = workload->threads.items[id];
        if (load != NULL && load->arrows.count > 1)
            qsort(load->arrows.items, load->arrows.count, sizeof *load->arrows.items,
                  compare_arrows);
    }
    jr_map_free(&workload->call_numbers);
    jr_map_free(&workload->last_holds);
    jr_map_free(&workload->last_writers);
    jr_map_free(&workload->last_writes);
    jr_map_free(&workload->first_connects);
    jr_map_free(&workload->last_connects);
    free(workload->connects.items);
    return !jr_failed(error);
}
