#include "html/spans.h"

#include "base/top.h"

#include <stdlib.h>

/* Each takes about 25 bytes of the page. */
enum {
    MOST_CALLS = 80000,
    MOST_STRETCHES = 70000,
    MOST_ARROWS = 10000,
    MOST_PAUSES = 5000,
    /* A wait that has just ended may be followed by `ready` and `cpu`. */
    STRETCHES_AFTER_WAKING = 3
};

bool jr_spans_init(struct jr_spans *spans, const struct jr_catalogue *catalogue,
                   const struct jr_rows *rows, bool is_bounded, struct jr_error *error)
{
    const size_t unbounded = is_bounded ? 0 : SIZE_MAX / 4;
    *spans = (struct jr_spans){catalogue,
                               rows,
                               error,
                               calloc(rows->all.count, sizeof *spans->tracks),
                               .calls.most = MOST_CALLS + unbounded,
                               .pauses.most = MOST_PAUSES + unbounded,
                               .arrows.most = MOST_ARROWS + unbounded,
                               .most_stretches = MOST_STRETCHES + unbounded};
    return spans->tracks != NULL || jr_fail_memory(error);
}

void jr_spans_free(struct jr_spans *spans)
{
    for (size_t row = 0; spans->tracks != NULL && row < spans->rows->all.count; row++) {
        free(spans->tracks[row].stretches.items);
        free(spans->tracks[row].milestones.items);
    }
    free(spans->tracks);
    free(spans->calls.all.items);
    free(spans->pauses.all.items);
    free(spans->arrows.all.items);
}

static int heaviest_first(const void *left, const void *right, void *context)
{
    (void)context;
    return jr_compare(((const struct jr_span *)right)->weight,
                      ((const struct jr_span *)left)->weight);
}

/* `least` climbs by fixed steps, so the result does not depend on the order of the spans. */
static void drop_lightest(struct jr_span_list *list)
{
    const struct jr_top top = {list->most + 1, sizeof(struct jr_span), .compare = heaviest_first};
    if (!jr_top_cut(&top, list->all.items, &list->all.count))
        return;
    while (list->least <= list->all.items[list->most].weight)
        list->least += list->least / 2 + 1;
    size_t kept = 0;
    for (size_t i = 0; i < list->all.count; i++)
        if (list->all.items[i].weight >= list->least)
            list->all.items[kept++] = list->all.items[i];
    list->all.count = kept;
}

static void add_span(struct jr_span_list *list, struct jr_span span, struct jr_error *error)
{
    if (span.weight >= list->least && !JR_PUSH(list->all, span))
        jr_fail_memory(error);
    if (list->all.count > 2 * list->most)
        drop_lightest(list);
}

void jr_spans_keep_call(struct jr_spans *spans, const struct jr_live_thread *thread,
                        const struct jr_frame *frame, uint64_t time, enum jr_exit how)
{
    const uint64_t duration = time - frame->start;
    const uint32_t row = spans->rows->numbers[thread->id];
    if ((thread->calls - thread->depth + 1) % JR_MILESTONE_CALLS == 0 &&
        !JR_PUSH(spans->tracks[row].milestones, time))
        jr_fail_memory(spans->error);
    if (row != 0)
        add_span(&spans->calls,
                 (struct jr_span){frame->start, duration, duration, row, thread->depth,
                                  frame->method, how == JR_EXIT_OPEN},
                 spans->error);
}

static void mix(struct jr_stretch *into, const struct jr_stretch *next)
{
    if (!into->is_mixed) {
        const struct jr_stretch plain = *into;
        *into = (struct jr_stretch){plain.start, .is_mixed = true};
        into->mixed_ns[plain.activity] = (float)plain.duration;
    }
    for (size_t i = 0; i < JR_ACTIVITIES; i++)
        into->mixed_ns[i] += next->mixed_ns[i];
    if (!next->is_mixed)
        into->mixed_ns[next->activity] += (float)next->duration;
    into->duration = next->start + next->duration - into->start;
}

static void mix_short_stretches(struct jr_spans *spans, struct jr_track *track)
{
    struct jr_stretch *all = track->stretches.items;
    size_t kept = 0;
    for (size_t i = 0; i < track->stretches.count; i++) {
        if (kept > 0 && all[i].start + all[i].duration - all[kept - 1].start < spans->resolution)
            mix(&all[kept - 1], &all[i]);
        else
            all[kept++] = all[i];
    }
    spans->stretch_count -= track->stretches.count - kept;
    track->stretches.count = kept;
    /* Threads that were busy in turn would each keep room for all the stretches. */
    struct jr_stretch *fitted = kept > 0 ? realloc(all, kept * sizeof *all) : NULL;
    if (fitted != NULL) {
        track->stretches.items = fitted;
        track->stretches.capacity = kept;
    }
}

/* There are fewer rows than the bound, so this ends. */
static void coarsen(struct jr_spans *spans)
{
    for (;;) {
        for (size_t row = 0; row < spans->rows->all.count; row++)
            mix_short_stretches(spans, &spans->tracks[row]);
        if (spans->stretch_count <= spans->most_stretches)
            return;
        spans->resolution = JR_MAX(2 * spans->resolution, JR_MICROSECOND);
    }
}

/* A lock's holder stays its cause, whoever hands the lock over. */
static void blame(struct jr_stretch *stretch, const struct jr_span *arrow)
{
    const uint64_t end = stretch->start + stretch->duration;
    if (arrow->row == 0 || stretch->is_mixed || !jr_stretch_is_wait(stretch->activity) ||
        stretch->waker != 0 || arrow->start + arrow->duration < end)
        return;
    stretch->waker = arrow->row;
    stretch->woken = arrow->start;
}

static bool continues(const struct jr_stretch *last, const struct jr_stretch *next)
{
    return !last->is_mixed && last->start + last->duration == next->start &&
           last->activity == next->activity && last->lock == next->lock &&
           last->target == next->target && last->frame == next->frame &&
           last->method == next->method && last->waker == next->waker;
}

static struct jr_stretch stretch_of(const struct jr_spans *spans,
                                    const struct jr_live_thread *thread, uint64_t time)
{
    struct jr_stretch stretch = {thread->activity_since, time - thread->activity_since,
                                 .activity = thread->activity};
    if (!jr_stretch_is_wait(thread->activity))
        return stretch;
    stretch.lock = thread->lock;
    stretch.target = thread->io_target;
    stretch.frame = thread->io_frame != 0 ? thread->io_frame : thread->wait_frame;
    stretch.method = jr_innermost(thread);
    stretch.waker_frame = thread->waker_frame;
    if (jr_in_lock_wait(thread)) {
        stretch.waker = spans->rows->numbers[thread->holder];
        stretch.woken = time;
    }
    return stretch;
}

void jr_spans_add_stretch(struct jr_spans *spans, const struct jr_live_thread *thread,
                          uint64_t time)
{
    const uint32_t row = spans->rows->numbers[thread->id];
    if (row == 0)
        return;
    struct jr_track *track = &spans->tracks[row];
    struct jr_stretch stretch = stretch_of(spans, thread, time);
    blame(&stretch, stretch.activity == JR_ACTIVITY_SOCKET ? &track->write : &track->wake);
    const size_t count = track->stretches.count;
    if (count > 0 && continues(&track->stretches.items[count - 1], &stretch)) {
        track->stretches.items[count - 1].duration += stretch.duration;
        track->stretches.items[count - 1].woken = stretch.woken;
    } else if (!JR_PUSH(track->stretches, stretch)) {
        jr_fail_memory(spans->error);
    } else if (++spans->stretch_count > 2 * spans->most_stretches) {
        coarsen(spans);
    }
}

/* An arrow may start at the instant at which its wait ends, or after the thread became ready. */
static void blame_ended_wait(struct jr_track *track, const struct jr_span *arrow)
{
    const size_t count = track->stretches.count;
    for (size_t i = 1; i <= JR_MIN(count, (size_t)STRETCHES_AFTER_WAKING); i++) {
        struct jr_stretch *stretch = &track->stretches.items[count - i];
        const uint64_t end = stretch->start + stretch->duration;
        const bool is_of_this_wait = track->live->state != JR_RUNNING
                                         ? stretch->start >= track->live->state_since
                                         : end == arrow->start + arrow->duration;
        if (is_of_this_wait && stretch->activity != JR_ACTIVITY_SOCKET)
            blame(stretch, arrow);
    }
}

/* Returns how long the thread that it leads to has been kept from its work. */
static uint64_t note_arrow(struct jr_track *track, const struct jr_span *arrow)
{
    const struct jr_live_thread *target = track->live;
    if (target == NULL || arrow->what == JR_ARROW_START || arrow->what == JR_ARROW_MESSAGE)
        return 0;
    if (arrow->what == JR_ARROW_SOCKET) {
        if (arrow->start + arrow->duration > track->io_end)
            return 0;
        track->write = *arrow;
        return arrow->start - JR_MIN(track->io_start, arrow->start);
    }
    /* A task may wait in a queue while its worker waits for other things. */
    if (arrow->what > JR_ARROW_SOCKET && target->wait != JR_ACTIVITY_IDLE)
        return 0;
    track->wake = *arrow;
    blame_ended_wait(track, arrow);
    if (target->state != JR_RUNNING)
        return target->wait != JR_ACTIVITY_IDLE ? arrow->start - target->state_since : 0;
    const size_t count = track->stretches.count;
    const struct jr_stretch *last = count > 0 ? &track->stretches.items[count - 1] : NULL;
    return last != NULL && last->waker == arrow->row && last->woken == arrow->start ? last->duration
                                                                                    : 0;
}

static void add_arrow(struct jr_spans *spans, const struct jr_event *event)
{
    struct jr_span arrow = {
        event->time, event->arrow.duration, .row = spans->rows->numbers[event->arrow.from],
        .place = spans->rows->numbers[event->arrow.to], .what = (uint32_t)event->arrow.kind};
    if (arrow.row == 0 || arrow.place == 0)
        return;
    arrow.weight = arrow.duration + note_arrow(&spans->tracks[arrow.place], &arrow);
    add_span(&spans->arrows, arrow, spans->error);
}

void jr_spans_add_event(struct jr_spans *spans, const struct jr_event *event)
{
    struct jr_track *track = &spans->tracks[spans->rows->numbers[event->thread]];
    if (event->kind == JR_EVENT_IO) {
        track->io_start = event->time;
        track->io_end = event->time + event->io.duration;
    } else if (event->kind == JR_EVENT_ARROW) {
        add_arrow(spans, event);
    } else if (event->kind == JR_EVENT_GC) {
        const struct jr_span pause = {event->time, event->gc.duration, event->gc.duration,
                                      .row = spans->catalogue->threads.items[event->thread].jvm};
        add_span(&spans->pauses, pause, spans->error);
    }
}

void jr_spans_finish(struct jr_spans *spans)
{
    drop_lightest(&spans->calls);
    drop_lightest(&spans->pauses);
    drop_lightest(&spans->arrows);
    coarsen(spans);
}
