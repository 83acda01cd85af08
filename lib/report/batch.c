/*
 * A report keeps its sink on its own stack while it waits for the replay. So each report's call of
 * jr_collect starts the next report, and the last one replays the trace into all their sinks.
 */
#include "report/batch.h"

#include <stdlib.h>

struct member {
    struct jr_sink *sink;
    size_t mark;                     /* its place among a thread's marks */
    const uint64_t *shortest_wanted; /* NULL if it wants every call */
};

struct sinks {
    size_t count;
    struct member items[JR_MOST_IN_BATCH];
};

/* A live thread's mark is an array, with a mark for each sink. */
struct batch {
    struct jr_sink sink;
    struct sinks all, entering, leaving;
    /* Those that want only long calls, and the least of their limits. */
    struct sinks leaving_long;
    uint64_t shortest_wanted;
    const struct jr_request *requests;
    struct jr_query *queries;
    size_t count, started;
};

#define TELL(sinks, callback, thread, ...)                        \
    void **marks = (thread)->mark;                                \
    for (size_t i = 0; marks != NULL && i < (sinks).count; i++) { \
        struct jr_sink *each = (sinks).items[i].sink;             \
        (thread)->mark = marks[(sinks).items[i].mark];            \
        if (each->callback != NULL)                               \
            each->callback(each, thread, __VA_ARGS__);            \
        marks[(sinks).items[i].mark] = (thread)->mark;            \
    }                                                             \
    (thread)->mark = marks

#define TIMED_CALLBACKS(X) \
    X(thread_begin)        \
    X(thread_open_at_end) X(thread_end) X(state_begin) X(state_end) X(share_end) X(activity_end)

#define DEFINE_TELLER(callback)                                                      \
    static void tell_##callback(struct jr_sink *sink, struct jr_live_thread *thread, \
                                uint64_t time)                                       \
    {                                                                                \
        TELL(((struct batch *)sink)->all, callback, thread, time);                   \
    }
TIMED_CALLBACKS(DEFINE_TELLER)

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    const struct batch *batch = (struct batch *)sink;
    thread->mark = jr_query_allocate(batch->queries, batch->all.count, sizeof(void *));
    tell_thread_begin(sink, thread, time);
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    tell_thread_end(sink, thread, time);
    free(thread->mark);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    const struct sinks *sinks = &((struct batch *)sink)->entering;
    void **marks = thread->mark;
    for (const struct member *each = sinks->items;
         marks != NULL && each < sinks->items + sinks->count; each++) {
        thread->mark = marks[each->mark];
        each->sink->enter(each->sink, thread, frame);
    }
    thread->mark = marks;
}

/* A sink's limit changes only in its `leave`, and only upwards. */
__attribute__((noinline)) static void leave_long_call(struct batch *batch,
                                                      struct jr_live_thread *thread,
                                                      struct jr_frame *frame, uint64_t time,
                                                      enum jr_exit how)
{
    TELL(batch->leaving_long, leave, thread, frame, time, how);
    batch->shortest_wanted = UINT64_MAX;
    for (size_t i = 0; i < batch->leaving_long.count; i++)
        batch->shortest_wanted =
            JR_MIN(batch->shortest_wanted, *batch->leaving_long.items[i].shortest_wanted);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct batch *batch = (struct batch *)sink;
    void **marks = thread->mark;
    for (const struct member *each = batch->leaving.items;
         marks != NULL && each < batch->leaving.items + batch->leaving.count; each++) {
        thread->mark = marks[each->mark];
        each->sink->leave(each->sink, thread, frame, time, how);
    }
    thread->mark = marks;
    if (time - frame->start >= batch->shortest_wanted ||
        jr_call_has_values(&thread->values, thread->depth))
        leave_long_call(batch, thread, frame, time, how);
}

static void tell_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    const struct sinks *all = &((struct batch *)sink)->all;
    if (thread != NULL) {
        TELL(*all, event, thread, event);
        return;
    }
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].sink->event != NULL)
            all->items[i].sink->event(all->items[i].sink, NULL, event);
}

static void add_sink(struct batch *batch, struct jr_sink *sink, const uint64_t *shortest_wanted)
{
    const struct member member = {sink, batch->all.count, shortest_wanted};
    batch->all.items[batch->all.count++] = member;
    if (sink->enter != NULL)
        batch->entering.items[batch->entering.count++] = member;
    struct sinks *leaving = shortest_wanted != NULL ? &batch->leaving_long : &batch->leaving;
    if (sink->leave != NULL)
        leaving->items[leaving->count++] = member;
    batch->sink.ordered |= sink->ordered;
}

static void start_the_rest(struct batch *batch);

static void join_batch(struct jr_query *query, struct jr_sink *sink)
{
    query->replay = NULL;
    add_sink(query->batch, sink, query->wants_long_calls ? &query->shortest_wanted : NULL);
    start_the_rest(query->batch);
}

static void start_the_rest(struct batch *batch)
{
    while (batch->started < batch->count) {
        struct jr_query *query = &batch->queries[batch->started];
        query->replay = join_batch;
        query->batch = batch;
        jr_report_fill(query, &batch->requests[batch->started++]);
        const bool has_joined = query->replay == NULL;
        query->replay = NULL;
        if (has_joined)
            return;
    }
    const struct jr_query *query = batch->queries;
    if (!jr_failed(query->error))
        jr_replay(query->trace, query->selection, &batch->sink, query->error);
}

bool jr_batch_fill(const struct jr_request *requests, struct jr_query *queries, size_t count,
                   struct jr_sink *const *also)
{
    struct batch batch = {{.thread_begin = begin_thread,
                           .thread_open_at_end = tell_thread_open_at_end,
                           .thread_end = end_thread,
                           .enter = enter,
                           .leave = leave,
                           .state_begin = tell_state_begin,
                           .state_end = tell_state_end,
                           .share_end = tell_share_end,
                           .activity_end = tell_activity_end,
                           .event = tell_event},
                          .requests = requests,
                          .queries = queries,
                          .count = count};
    for (; *also != NULL; also++)
        add_sink(&batch, *also, NULL);
    start_the_rest(&batch);
    return !jr_failed(queries->error);
}
