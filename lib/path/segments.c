#include "path/segments.h"

#include "base/slots.h"

#include <string.h>

enum {
    /* So many stretches may wait for a sample to name them. */
    MOST_IN_BATCH = 1024,
    /* A batch is summed once for all the segments that cover it, if it has few distinct actions. */
    MOST_SUMS = 32
};

struct stretch {
    uint64_t start, end;
    struct jr_action action;
    bool needs_sample;
};

struct sample {
    uint64_t time;
    uint32_t frame; /* zero if there is none */
};

struct open_segment {
    const struct jr_segment *segment;
    uint64_t done_until;
};

/* A thread that has segments. */
struct segmented_thread {
    uint64_t resolution_ns;
    /* These are its stretches since the last call, sample or wait for work. */
    JR_ARRAY(struct stretch) batch;
    struct sample last_sample;
    struct jr_query_in_progress query;

    const struct jr_segment *next_segment, *segments_end;
    JR_ARRAY(struct open_segment) open;
};

/* This is what each call touches. The thread's time before `since` has been made into stretches. */
struct live_state {
    uint64_t since, resolution_ns;
    /* This is its last entry or exit, if there was one since then, and what ran just before. */
    uint64_t last_call;
    uint32_t last_method;
    bool has_called;
};

struct segment_replay {
    struct jr_sink sink;
    struct jr_segment_sink *steps;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_error *error;
    jr_slots threads;
};

static struct segmented_thread *thread_of(const struct jr_sink *sink,
                                          const struct jr_live_thread *live)
{
    /* Only threads that have segments are selected. */
    return ((const struct segment_replay *)sink)->threads.items[live->id];
}

static struct jr_action named_action(const struct segment_replay *replay,
                                     const struct stretch *stretch, uint32_t sampled_frame)
{
    struct jr_action action = stretch->action;
    if (stretch->needs_sample)
        action.frame = sampled_frame;
    action.site =
        jr_selected_site(replay->catalogue, replay->selection, action.frame, action.site.method);
    return action;
}

static void add_step(const struct segment_replay *replay, struct open_segment *open, uint64_t end,
                     const struct jr_action *action)
{
    end = JR_MIN(end, open->segment->end);
    if (end <= open->done_until)
        return;
    replay->steps->take_step(replay->steps, open->segment, open->done_until, end - open->done_until,
                             action);
    open->done_until = end;
}

/* A sample from outside a thread's part in a path says nothing of it. */
static uint32_t frame_for(const struct jr_segment *segment, struct sample next, struct sample last)
{
    if (segment->frame != 0)
        return segment->frame;
    if (next.frame != 0 && next.time <= segment->samples_until)
        return next.frame;
    return last.time >= segment->start ? last.frame : 0;
}

static void add_stretches(const struct segment_replay *replay,
                          const struct segmented_thread *thread, struct open_segment *open,
                          uint32_t frame)
{
    size_t first = 0;
    for (size_t high = thread->batch.count; first < high;) {
        const size_t middle = first + (high - first) / 2;
        if (thread->batch.items[middle].end <= open->done_until)
            first = middle + 1;
        else
            high = middle;
    }
    for (size_t i = first; i < thread->batch.count && open->done_until < open->segment->end; i++) {
        const struct jr_action action = named_action(replay, &thread->batch.items[i], frame);
        add_step(replay, open, thread->batch.items[i].end, &action);
    }
}

/* Each sum is a stretch that starts at zero. There are none if the actions are too many. */
struct sums {
    struct stretch items[MOST_SUMS];
    size_t count;
    uint32_t frame;
};

static void sum_batch(const struct segment_replay *replay, const struct segmented_thread *thread,
                      struct sums *sums)
{
    for (size_t i = 0; i < thread->batch.count; i++) {
        const struct stretch *stretch = &thread->batch.items[i];
        const struct jr_action action = named_action(replay, stretch, sums->frame);
        size_t place = 0;
        while (place < sums->count && !jr_actions_read_alike(&sums->items[place].action, &action))
            place++;
        if (place == MOST_SUMS) {
            sums->count = 0;
            return;
        }
        if (place == sums->count)
            sums->items[sums->count++] = (struct stretch){.action = action};
        sums->items[place].end += stretch->end - stretch->start;
    }
}

static void open_segments_before(const struct segment_replay *replay,
                                 struct segmented_thread *thread, uint64_t time)
{
    for (; thread->next_segment < thread->segments_end && thread->next_segment->start < time;
         thread->next_segment++)
        if (!JR_PUSH(thread->open,
                     (struct open_segment){thread->next_segment, thread->next_segment->start}))
            jr_fail_memory(replay->error);
}

/* A sample names the work since the last one, as far back as a call or a wait for work. */
static void share_out(const struct segment_replay *replay, struct segmented_thread *thread,
                      struct sample sample)
{
    const struct sample last_sample = thread->last_sample;
    thread->last_sample = sample;
    if (thread->batch.count == 0)
        return;
    const uint64_t start = thread->batch.items[0].start;
    const uint64_t end = thread->batch.items[thread->batch.count - 1].end;
    open_segments_before(replay, thread, end);
    struct sums sums;
    sums.count = 0;
    sums.frame = sample.frame != 0 ? sample.frame : last_sample.frame;
    if (replay->steps->takes_sums && thread->open.count > 1)
        sum_batch(replay, thread, &sums);
    size_t kept = 0;
    for (size_t i = 0; i < thread->open.count; i++) {
        struct open_segment *open = &thread->open.items[i];
        const uint32_t frame = frame_for(open->segment, sample, last_sample);
        add_step(replay, open, start, NULL);
        if (sums.count > 0 && open->done_until == start && open->segment->end >= end &&
            frame == sums.frame)
            for (const struct stretch *sum = sums.items; sum < JR_END(sums); sum++)
                add_step(replay, open, open->done_until + sum->end, &sum->action);
        else
            add_stretches(replay, thread, open, frame);
        if (open->done_until < open->segment->end)
            thread->open.items[kept++] = *open;
    }
    thread->open.count = kept;
    thread->batch.count = 0;
}

static void add_stretch(const struct segment_replay *replay, const struct jr_live_thread *live,
                        uint64_t time, uint32_t method)
{
    struct segmented_thread *thread = thread_of(&replay->sink, live);
    struct live_state *state = jr_thread_state_of(&replay->sink, live);
    if (time <= state->since)
        return;
    const struct jr_wait *wait = live->current_wait;
    struct stretch stretch = {
        state->since, time, {.activity = live->activity}, .needs_sample = wait == NULL};
    if (wait != NULL)
        stretch.action = jr_action_of_wait(wait, live->activity, &thread->query);
    stretch.action.site.method = method;
    state->since = time;
    if (!JR_PUSH(thread->batch, stretch))
        jr_fail_memory(replay->error);
    if (live->activity == JR_ACTIVITY_IDLE)
        share_out(replay, thread, (struct sample){0});
    else if (thread->batch.count == MOST_IN_BATCH)
        share_out(replay, thread, thread->last_sample);
}

/* `method` is what has run since the thread's last call. */
static void catch_up(struct jr_sink *sink, const struct jr_live_thread *live, uint64_t time,
                     uint32_t method)
{
    const struct segment_replay *replay = (struct segment_replay *)sink;
    struct segmented_thread *thread = thread_of(sink, live);
    struct live_state *state = jr_thread_state_of(sink, live);
    if (state->has_called) {
        state->has_called = false;
        share_out(replay, thread, (struct sample){0});
        if (time - state->last_call >= state->resolution_ns) {
            add_stretch(replay, live, state->last_call, state->last_method);
            share_out(replay, thread, (struct sample){0});
        }
    }
    add_stretch(replay, live, time, method);
}

static inline void pass_call(struct jr_sink *sink, const struct jr_live_thread *live, uint64_t time,
                             uint32_t method)
{
    struct live_state *state = jr_thread_state_of(sink, live);
    if (time - state->since >= state->resolution_ns)
        catch_up(sink, live, time, method);
    state->has_called = true;
    state->last_call = time;
    state->last_method = method;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *live, struct jr_frame *frame)
{
    pass_call(sink, live, frame->start, live->depth > 1 ? frame[-1].method : 0);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *live, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    pass_call(sink, live, time, frame->method);
}

static void end_stretch(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    catch_up(sink, live, time, jr_innermost(live));
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *live,
                       const struct jr_event *event)
{
    if (live != NULL && event->kind == JR_EVENT_QUERY) {
        catch_up(sink, live, event->time, jr_innermost(live));
        thread_of(sink, live)->query = jr_query_in_progress(event);
    }
    if (live == NULL || event->kind != JR_EVENT_SAMPLE || live->state != JR_RUNNING)
        return;
    catch_up(sink, live, event->time, jr_innermost(live));
    share_out((struct segment_replay *)sink, thread_of(sink, live),
              (struct sample){event->time, (uint32_t)event->sample.frame});
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    *(struct live_state *)jr_thread_state_of(sink, live) =
        (struct live_state){time, .resolution_ns = thread_of(sink, live)->resolution_ns};
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    (void)time;
    struct segmented_thread *thread = thread_of(sink, live);
    share_out((struct segment_replay *)sink, thread, (struct sample){0});
    free(thread->batch.items);
    memset(&thread->batch, 0, sizeof thread->batch);
}

static int compare_segments(const void *left, const void *right)
{
    const struct jr_segment *a = left;
    const struct jr_segment *b = right;
    if (a->thread != b->thread)
        return jr_compare(a->thread, b->thread);
    return a->start != b->start ? jr_compare(a->start, b->start)
                                : jr_compare(a->execution, b->execution);
}

/* Gives each thread its segments, and selects just those threads. */
static bool deal_segments(struct segment_replay *replay, const jr_segments *segments,
                          struct jr_selection *window)
{
    memset(window->threads, 0, replay->catalogue->threads.count * sizeof *window->threads);
    window->all_threads = false;
    for (const struct jr_segment *each = segments->items; each < JR_END(*segments); each++) {
        struct segmented_thread *thread =
            jr_slot_get(&replay->threads, each->thread, sizeof *thread);
        if (thread == NULL)
            return jr_fail_memory(replay->error);
        if (!window->threads[each->thread])
            *thread = (struct segmented_thread){.resolution_ns = UINT64_MAX, .next_segment = each};
        window->threads[each->thread] = true;
        thread->segments_end = each + 1;
        thread->resolution_ns = JR_MIN(thread->resolution_ns, JR_MAX(each->resolution_ns, 1));
    }
    return true;
}

static void finish_thread(const struct segment_replay *replay, struct segmented_thread *thread)
{
    open_segments_before(replay, thread, UINT64_MAX);
    for (size_t i = 0; i < thread->open.count; i++)
        add_step(replay, &thread->open.items[i], UINT64_MAX, NULL);
}

static void release_thread(void *slot)
{
    free(((struct segmented_thread *)slot)->open.items);
    free(slot);
}

static struct jr_filter filter_for(const jr_segments *segments, const struct jr_selection *naming)
{
    struct jr_filter filter = {{true, .time = UINT64_MAX},
                               {.given = true},
                               .includes = naming->filter.includes,
                               .excludes = naming->filter.excludes};
    for (size_t i = 0; i < segments->count; i++) {
        filter.from.time = JR_MIN(filter.from.time, segments->items[i].start);
        filter.to.time = JR_MAX(filter.to.time, segments->items[i].samples_until + 1);
    }
    return filter;
}

bool jr_segments_replay(jr_segments *segments, struct jr_segment_sink *sink, struct jr_trace *trace,
                        const struct jr_selection *naming, struct jr_error *error)
{
    if (segments->count == 0)
        return true;
    qsort(segments->items, segments->count, sizeof *segments->items, compare_segments);
    const struct jr_filter filter = filter_for(segments, naming);
    struct jr_selection window = {0};
    struct segment_replay replay = {{.thread_state_size = sizeof(struct live_state),
                                     .thread_begin = begin_thread,
                                     .thread_end = end_thread,
                                     .enter = enter,
                                     .leave = leave,
                                     .activity_end = end_stretch,
                                     .event = take_event},
                                    sink,
                                    jr_trace_catalogue(trace),
                                    &window,
                                    .error = error};
    if (jr_select(&window, &filter, replay.catalogue, error) &&
        deal_segments(&replay, segments, &window) && jr_replay(trace, &window, &replay.sink, error))
        for (size_t id = 0; id < replay.threads.count; id++)
            if (replay.threads.items[id] != NULL)
                finish_thread(&replay, replay.threads.items[id]);
    jr_slots_free(&replay.threads, release_thread);
    jr_selection_free(&window);
    return !jr_failed(error);
}
