/* Finds the paths' legs, and then replays their threads to say what each did on them. */
#include "path/path.h"

#include "base/slots.h"
#include "path/follow.h"

#include <string.h>

enum {
    /* Stretches that may wait for a sample to name them. */
    MOST_UNNAMED = 4096
};

struct stretch {
    uint64_t start, end;
    struct jr_deed deed;
};

struct sample {
    uint64_t time;
    uint32_t frame; /* zero if there is none */
};

/* A thread that some path goes through. Its time before `since` has been made into stretches. */
struct path_thread {
    uint64_t since, grain;
    /* Its last entry or exit, if there was one since then, and what ran just before that. */
    bool has_called;
    uint32_t last_method;
    uint64_t last_call;

    uint32_t blocker;
    struct stretch io;
    /* Its work since the last call, wait or sample. */
    JR_ARRAY(struct stretch) unnamed;
    struct sample last_sample;

    /* They overlap where subjects do. */
    struct jr_leg *next_leg, *legs_end;
    jr_legs open_legs;
};

struct namer {
    struct jr_sink sink;
    struct jr_paths *paths;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_error *error;
    jr_slots threads;
};

static bool continues(const struct jr_step *last, const struct jr_step *next)
{
    return last->start + last->duration == next->start && last->link == next->link &&
           last->stay == next->stay && jr_deeds_read_alike(&last->deed, &next->deed);
}

static void add_step(struct namer *namer, struct jr_leg *leg, uint64_t end, struct jr_deed deed,
                     enum jr_stay stay)
{
    if (end <= leg->named_until)
        return;
    const struct jr_link *link = &namer->paths->links.items[leg->link];
    if (link->via == JR_VIA_QUEUE) {
        deed.lock = 0;
        deed.name = link->wait.name;
    }
    const struct jr_step step = {leg->named_until, end - leg->named_until, leg->link,
                                 jr_is_work(deed.activity) ? JR_STAY_BUSY : stay, deed};
    leg->named_until = end;
    if (namer->paths->take_step != NULL) {
        namer->paths->take_step(namer->paths, leg->subject, &step);
        return;
    }
    jr_steps *steps = &namer->paths->steps[leg->subject];
    if (steps->count > 0 && continues(&steps->items[steps->count - 1], &step))
        steps->items[steps->count - 1].duration += step.duration;
    else if (!JR_PUSH(*steps, step))
        jr_fail_memory(namer->error);
}

/* For time that no stretch covers: the thread had yet to run, had ended, or was lost to damage. */
static void fill_leg(struct namer *namer, struct jr_leg *leg, uint64_t end)
{
    if (end <= leg->named_until)
        return;
    if (namer->paths->links.items[leg->link].parent != 0)
        add_step(namer, leg, JR_MIN(end, namer->catalogue->threads.items[leg->thread].start),
                 (struct jr_deed){.activity = JR_ACTIVITY_READY}, JR_STAY_BUSY);
    add_step(namer, leg, end, (struct jr_deed){.activity = JR_ACTIVITY_OTHER}, JR_STAY_UNRECORDED);
}

/* A sample from outside a leg says nothing of it. */
static uint32_t frame_within(const struct jr_leg *leg, struct sample next, struct sample last)
{
    if (next.frame != 0 && next.time <= leg->end)
        return next.frame;
    return last.time >= leg->start ? last.frame : 0;
}

static void share_out(struct namer *namer, struct path_thread *thread,
                      const struct stretch *stretch, struct sample next_sample)
{
    jr_legs *open = &thread->open_legs;
    for (; thread->next_leg < thread->legs_end && thread->next_leg->start < stretch->end;
         thread->next_leg++)
        if (!JR_PUSH(*open, *thread->next_leg))
            jr_fail_memory(namer->error);
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        struct jr_leg *leg = &open->items[i];
        struct jr_deed deed = stretch->deed;
        if (deed.frame == 0)
            deed.frame = frame_within(leg, next_sample, thread->last_sample);
        deed.site =
            jr_selected_site(namer->catalogue, namer->selection, deed.frame, deed.site.method);
        fill_leg(namer, leg, JR_MIN(stretch->start, leg->end));
        add_step(namer, leg, JR_MIN(stretch->end, leg->end), deed, leg->stay);
        if (leg->named_until < leg->end)
            open->items[kept++] = *leg;
    }
    open->count = kept;
}

/* A sample names the work on both sides of it, as far as the next call, wait or sample. */
static void name_work(struct namer *namer, struct path_thread *thread, struct sample sample)
{
    for (size_t i = 0; i < thread->unnamed.count; i++)
        share_out(namer, thread, &thread->unnamed.items[i], sample);
    thread->unnamed.count = 0;
    thread->last_sample = sample;
}

static struct jr_deed deed_of(const struct path_thread *thread, const struct jr_live_thread *live,
                              uint32_t method, bool is_in_io)
{
    struct jr_deed deed = {live->activity, .name = live->io_target, .frame = live->io_frame,
                           .site = {method, 0}};
    if (is_in_io) {
        deed.name = thread->io.deed.name;
        deed.frame = thread->io.deed.frame;
    } else if (live->state != JR_RUNNING) {
        deed.lock = live->lock;
        deed.name = live->state == JR_PARKED && live->lock == 0 ? thread->blocker : 0;
    }
    if (deed.frame == 0 && live->state != JR_RUNNING)
        deed.frame = live->wait_frame;
    return deed;
}

static void add_stretch(struct namer *namer, const struct jr_live_thread *live, uint64_t time,
                        uint32_t method)
{
    struct path_thread *thread = namer->threads.items[live->id];
    while (thread->since < time) {
        const bool is_in_io = thread->since < thread->io.end;
        const struct stretch stretch = {thread->since,
                                        is_in_io ? JR_MIN(time, thread->io.end) : time,
                                        deed_of(thread, live, method, is_in_io)};
        thread->since = stretch.end;
        const bool is_work = live->state == JR_RUNNING && !is_in_io &&
                             (jr_is_work(live->activity) || live->activity == JR_ACTIVITY_OTHER);
        if (!is_work || thread->unnamed.count == MOST_UNNAMED)
            name_work(namer, thread, (struct sample){0});
        if (!is_work)
            share_out(namer, thread, &stretch, (struct sample){0});
        else if (!JR_PUSH(thread->unnamed, stretch))
            jr_fail_memory(namer->error);
    }
}

/* `method` is what has run since the thread's last call. */
static void catch_up(struct namer *namer, const struct jr_live_thread *live, uint64_t time,
                     uint32_t method)
{
    struct path_thread *thread = namer->threads.items[live->id];
    if (thread->has_called) {
        thread->has_called = false;
        name_work(namer, thread, (struct sample){0});
        if (time - thread->last_call >= thread->grain) {
            add_stretch(namer, live, thread->last_call, thread->last_method);
            name_work(namer, thread, (struct sample){0});
        }
    }
    add_stretch(namer, live, time, method);
}

static inline void pass_call(struct jr_sink *sink, const struct jr_live_thread *live, uint64_t time,
                             uint32_t method)
{
    struct path_thread *thread = ((struct namer *)sink)->threads.items[live->id];
    if (time - thread->since >= thread->grain)
        catch_up((struct namer *)sink, live, time, method);
    thread->has_called = true;
    thread->last_call = time;
    thread->last_method = method;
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

static void activity_end(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    catch_up((struct namer *)sink, live, time, jr_innermost(live));
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *live,
                       const struct jr_event *event)
{
    struct namer *namer = (struct namer *)sink;
    if (live == NULL)
        return;
    struct path_thread *thread = namer->threads.items[live->id];
    if (event->kind == JR_EVENT_PARK) {
        thread->blocker = (uint32_t)event->park.blocker;
    } else if (event->kind == JR_EVENT_IO) {
        catch_up(namer, live, event->time, jr_innermost(live));
        thread->io = (struct stretch){
            event->time,
            jr_event_end(event),
            {.name = (uint32_t)event->io.target, .frame = (uint32_t)event->io.frame}};
    } else if (event->kind == JR_EVENT_SAMPLE && live->state == JR_RUNNING) {
        catch_up(namer, live, event->time, jr_innermost(live));
        name_work(namer, thread, (struct sample){event->time, (uint32_t)event->sample.frame});
    }
}

static void thread_begin(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    /* Only threads that have legs are selected. */
    struct path_thread *thread = ((struct namer *)sink)->threads.items[live->id];
    thread->since = time;
    thread->has_called = false;
    thread->io.end = 0;
}

static void thread_end(struct jr_sink *sink, struct jr_live_thread *live, uint64_t time)
{
    (void)time;
    name_work((struct namer *)sink, ((struct namer *)sink)->threads.items[live->id],
              (struct sample){0});
}

static int compare_legs(const void *left, const void *right)
{
    const struct jr_leg *a = left;
    const struct jr_leg *b = right;
    if (a->thread != b->thread)
        return jr_compare(a->thread, b->thread);
    return a->start != b->start ? jr_compare(a->start, b->start)
                                : jr_compare(a->subject, b->subject);
}

/* Gives each thread its legs, and selects just those threads. */
static bool deal_legs(struct namer *namer, jr_legs *legs, struct jr_selection *window)
{
    const struct jr_paths *paths = namer->paths;
    const uint32_t resolution = paths->resolution != 0 ? paths->resolution : JR_USUAL_RESOLUTION;
    if (legs->count > 0)
        qsort(legs->items, legs->count, sizeof *legs->items, compare_legs);
    memset(window->threads, 0, namer->catalogue->threads.count * sizeof *window->threads);
    window->all_threads = false;
    for (size_t i = 0; i < legs->count; i++) {
        struct jr_leg *leg = &legs->items[i];
        struct path_thread *thread = jr_slot_get(&namer->threads, leg->thread, sizeof *thread);
        if (thread == NULL)
            return jr_fail_memory(namer->error);
        if (!window->threads[leg->thread])
            *thread = (struct path_thread){.grain = UINT64_MAX, .next_leg = leg};
        window->threads[leg->thread] = true;
        thread->legs_end = leg + 1;
        const uint64_t grain = JR_MAX(paths->subjects[leg->subject].duration / resolution, 1);
        thread->grain = JR_MIN(thread->grain, grain);
    }
    return true;
}

static void release_thread(void *slot)
{
    struct path_thread *thread = slot;
    free(thread->unnamed.items);
    free(thread->open_legs.items);
    free(thread);
}

static void name_legs(struct jr_paths *paths, jr_legs *legs, struct jr_trace *trace,
                      struct jr_selection *window, struct jr_error *error)
{
    struct namer namer = {{.thread_begin = thread_begin,
                           .thread_end = thread_end,
                           .enter = enter,
                           .leave = leave,
                           .activity_end = activity_end,
                           .event = take_event},
                          paths,
                          jr_trace_catalogue(trace),
                          window,
                          error,
                          {0}};
    if (deal_legs(&namer, legs, window) && jr_replay(trace, window, &namer.sink, error)) {
        const struct stretch after_all = {.start = UINT64_MAX, .end = UINT64_MAX};
        for (size_t id = 0; id < namer.threads.count; id++)
            if (namer.threads.items[id] != NULL)
                share_out(&namer, namer.threads.items[id], &after_all, (struct sample){0});
    }
    jr_slots_free(&namer.threads, release_thread);
}

static int compare_steps(const void *left, const void *right)
{
    return jr_compare(((const struct jr_step *)left)->start,
                      ((const struct jr_step *)right)->start);
}

static void put_in_order(jr_steps *steps)
{
    if (steps->count == 0)
        return;
    qsort(steps->items, steps->count, sizeof *steps->items, compare_steps);
    struct jr_step *last = steps->items;
    for (const struct jr_step *step = last + 1; step < steps->items + steps->count; step++) {
        if (continues(last, step))
            last->duration += step->duration;
        else
            *++last = *step;
    }
    steps->count = (size_t)(last - steps->items) + 1;
}

/* It goes one instant further, since a window leaves out the arrows that reach its end. */
static struct jr_filter window_of(const struct jr_paths *paths)
{
    struct jr_filter filter = {.from = {true, false, UINT64_MAX}, .to.given = true};
    for (size_t i = 0; i < paths->count; i++) {
        const struct jr_subject *subject = &paths->subjects[i];
        filter.from.time = JR_MIN(filter.from.time, subject->start);
        filter.to.time = JR_MAX(filter.to.time, subject->start + subject->duration + 1);
    }
    return filter;
}

static bool find_legs(struct jr_paths *paths, jr_legs *legs, struct jr_trace *trace,
                      const struct jr_selection *naming, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const struct jr_filter filter = window_of(paths);
    struct jr_selection window = {0};
    struct jr_history history = {0};
    if (jr_select(&window, &filter, catalogue, error) &&
        jr_history_read(&history, paths->history, trace, &window, naming, paths->subjects,
                        paths->count, error) &&
        !jr_follow(catalogue, &history, paths->subjects, paths->count, legs, &paths->links))
        jr_fail_memory(error);
    for (size_t i = 0; i < history.skips.count; i++) {
        paths->missing_stacks += history.skips.items[i].missing;
        paths->inferred_stacks += history.skips.items[i].inferred;
    }
    jr_history_free(&history);
    jr_selection_free(&window);
    return !jr_failed(error);
}

bool jr_paths_find(struct jr_paths *paths, struct jr_trace *trace,
                   const struct jr_selection *selection, struct jr_error *error)
{
    if (paths->count == 0)
        return true;
    if (paths->take_step == NULL &&
        (paths->steps = calloc(paths->count, sizeof *paths->steps)) == NULL)
        return jr_fail_memory(error);
    struct jr_filter filter = window_of(paths);
    filter.includes = selection->filter.includes;
    filter.excludes = selection->filter.excludes;
    struct jr_selection window = {0};
    jr_legs legs = {0};
    if (find_legs(paths, &legs, trace, selection, error) &&
        jr_select(&window, &filter, jr_trace_catalogue(trace), error))
        name_legs(paths, &legs, trace, &window, error);
    for (size_t i = 0; paths->steps != NULL && i < paths->count; i++)
        put_in_order(&paths->steps[i]);
    free(legs.items);
    jr_selection_free(&window);
    return !jr_failed(error);
}

void jr_paths_free(struct jr_paths *paths)
{
    for (size_t i = 0; paths->steps != NULL && i < paths->count; i++)
        free(paths->steps[i].items);
    free(paths->steps);
    free(paths->links.items);
}
