#include "html/spans.h"

#include "base/top.h"

#include <stdlib.h>

/* Each span takes about 25 bytes of the page. */
enum {
    MOST_CALLS = 80000,
    MOST_STRETCHES = 70000,
    MOST_WORK = 30000,
    MOST_ARROWS = 10000,
    MOST_PAUSES = 5000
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
                               .work.most = MOST_WORK + unbounded,
                               .pauses.most = MOST_PAUSES + unbounded,
                               .arrows.most = MOST_ARROWS + unbounded,
                               .most_stretches = MOST_STRETCHES + unbounded};
    return spans->tracks != NULL || jr_fail_memory(error);
}

void jr_spans_free(struct jr_spans *spans)
{
    for (size_t row = 0; spans->tracks != NULL && row < spans->rows->all.count; row++)
        free(spans->tracks[row].stretches.items);
    free(spans->tracks);
    free(spans->calls.all.items);
    free(spans->work.all.items);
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
                        const struct jr_frame *frame, uint64_t time)
{
    const uint64_t duration = time - frame->start;
    const uint32_t row = spans->rows->numbers[thread->id];
    if (row != 0)
        add_span(&spans->calls,
                 (struct jr_span){frame->start, duration, duration, row, thread->depth,
                                  .what = frame->method},
                 spans->error);
}

static void mix(struct jr_stretch *into, const struct jr_stretch *next)
{
    if (!into->is_mixed) {
        const struct jr_stretch plain = *into;
        *into = (struct jr_stretch){plain.start, .is_mixed = true, .mixed_ns = {0}};
        into->mixed_ns[plain.activity] = (float)plain.duration;
    }
    for (size_t i = 0; next->is_mixed && i < JR_ACTIVITIES; i++)
        into->mixed_ns[i] += next->mixed_ns[i];
    if (!next->is_mixed)
        into->mixed_ns[next->activity] += (float)next->duration;
    into->duration = next->start + next->duration - into->start;
}

static void mix_short_stretches(struct jr_spans *spans, struct jr_row_stretches *track)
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

/* The loop ends, since at worst each row has one stretch, and there are fewer rows than the bound.
 */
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

static bool is_of_wait(const struct jr_stretch *stretch)
{
    return !stretch->is_mixed && jr_stretch_is_wait(stretch->activity);
}

/* The stretch that `next` goes on with, or NULL. Only a wait goes on across other stretches. */
static struct jr_stretch *continued_stretch(const struct jr_row_stretches *track,
                                            const struct jr_stretch *next)
{
    for (size_t i = track->stretches.count; i-- > 0;) {
        struct jr_stretch *last = &track->stretches.items[i];
        const bool is_alike = !last->is_mixed && last->activity == next->activity &&
                              last->wait.start == next->wait.start;
        if (!is_of_wait(next))
            return is_alike && last->start + last->duration == next->start ? last : NULL;
        if (is_alike)
            return last;
        if (last->start <= next->wait.start ||
            (last->activity != JR_ACTIVITY_CPU && last->activity != JR_ACTIVITY_READY) ||
            last->is_mixed)
            break;
    }
    return NULL;
}

void jr_spans_add_stretch(struct jr_spans *spans, const struct jr_live_thread *thread,
                          uint64_t time)
{
    const uint32_t row = spans->rows->numbers[thread->id];
    if (row == 0)
        return;
    struct jr_row_stretches *track = &spans->tracks[row];
    struct jr_stretch stretch = {thread->activity_since, time - thread->activity_since,
                                 thread->activity, .wait = {0}};
    if (is_of_wait(&stretch))
        stretch.wait.start =
            thread->current_wait != NULL ? thread->current_wait->start : stretch.start;
    struct jr_stretch *last = continued_stretch(track, &stretch);
    if (last != NULL) {
        const size_t count = (size_t)(last - track->stretches.items) + 1;
        last->duration = time - last->start;
        spans->stretch_count -= track->stretches.count - count;
        track->stretches.count = count;
    } else if (!JR_PUSH(track->stretches, stretch)) {
        jr_fail_memory(spans->error);
    } else if (++spans->stretch_count > 2 * spans->most_stretches) {
        coarsen(spans);
    }
}

static void add_arrow(struct jr_spans *spans, uint64_t from, uint64_t to, struct jr_span arrow)
{
    arrow.row = spans->rows->numbers[from];
    arrow.place = spans->rows->numbers[to];
    if (arrow.row != 0 && arrow.place != 0)
        add_span(&spans->arrows, arrow, spans->error);
}

static void describe_wait(const struct jr_spans *spans, struct jr_stretch *stretch,
                          const struct jr_wait *wait)
{
    const struct jr_catalogue *catalogue = spans->catalogue;
    const bool *methods = spans->rows->selection->methods;
    stretch->wait.start = wait->start;
    stretch->wait.end = wait->end;
    stretch->wait.woken_at = wait->woken_at;
    stretch->wait.hold_start = wait->longest_hold_start;
    stretch->wait.hold_end = wait->longest_hold_end;
    stretch->wait.lock = wait->lock;
    stretch->wait.object = wait->object;
    stretch->wait.waker = wait->waker;
    stretch->wait.holder = wait->longest_holder;
    stretch->wait.site = jr_site_of(catalogue, wait->frame, wait->method, methods);
    stretch->wait.waker_site =
        jr_site_of(catalogue, wait->waker_frame, wait->waker_method, methods);
    stretch->wait.ending = (uint8_t)wait->ending;
    stretch->wait.is_inferred = wait->is_inferred;
    stretch->wait.is_waker_inferred = wait->is_waker_inferred;
    stretch->wait.is_longer = wait->starts_earlier || wait->ends_later;
}

void jr_spans_add_wait(struct jr_spans *spans, uint32_t thread, const struct jr_wait *wait)
{
    const struct jr_row_stretches *track = &spans->tracks[spans->rows->numbers[thread]];
    for (size_t i = track->stretches.count;
         i-- > 0 && track->stretches.items[i].start >= wait->start;) {
        struct jr_stretch *stretch = &track->stretches.items[i];
        if (is_of_wait(stretch) && stretch->start < wait->end)
            describe_wait(spans, stretch, wait);
    }
    /* An arrow matters as much as the wait that it ends, unless that was a wait for work. */
    const uint64_t since = wait->activity == JR_ACTIVITY_IDLE ? wait->woken_at : wait->start;
    add_arrow(
        spans, wait->waker, thread,
        (struct jr_span){wait->woken_at, wait->end - wait->woken_at, .weight = wait->end - since});
}

void jr_spans_add_work(struct jr_spans *spans, const struct jr_live_thread *thread, uint64_t time)
{
    const uint64_t duration = time - thread->request_since;
    const uint32_t row = spans->rows->numbers[thread->id];
    if (row != 0 && duration > 0)
        add_span(&spans->work,
                 (struct jr_span){thread->request_since, duration, duration, row, 0, thread->route,
                                  jr_page_request(thread->request)},
                 spans->error);
}

void jr_spans_add_event(struct jr_spans *spans, const struct jr_event *event)
{
    const uint64_t duration = jr_event_end(event) - event->time;
    struct jr_span span = {event->time, duration, .weight = duration};
    if (event->kind == JR_EVENT_GC) {
        span.row = spans->catalogue->threads.items[event->thread].jvm;
        add_span(&spans->pauses, span, spans->error);
    } else if (event->kind == JR_EVENT_ARROW &&
               (event->arrow.kind == JR_ARROW_START || event->arrow.kind >= JR_ARROW_MESSAGE)) {
        /* These need not end a wait. */
        add_arrow(spans, event->arrow.from, event->arrow.to, span);
    }
}

void jr_spans_finish(struct jr_spans *spans)
{
    drop_lightest(&spans->calls);
    drop_lightest(&spans->work);
    drop_lightest(&spans->pauses);
    drop_lightest(&spans->arrows);
    coarsen(spans);
}
