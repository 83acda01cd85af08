#include "trace/settle/source.h"

#include "model/prefetch.h"
#include "model/prune.h"
#include "trace/raw/slicer.h"
#include "trace/settle/settler.h"

/* One raw slice can make very many shares of lock waits, and then goes out in parts. */
enum {
    EVENTS_A_PART = 1 << 15
};

struct settled_source {
    struct jr_slice_source source;
    struct jr_slice_source *slicer;
    struct jr_slice raw;
    bool is_mid_slice, has_ended;
    struct jr_gatherer gatherer;
    struct jr_pruner pruner;
    uint64_t *dropped_calls;
    struct jr_settler settler;
};

static void start_pass(struct settled_source *self, struct jr_flow *last)
{
    struct jr_settler *settler = &self->settler;
    jr_pruner_free(&self->pruner);
    jr_settler_start(settler, jr_pruner_init(&self->pruner, settler->catalogue, 0,
                                             self->dropped_calls, last, &settler->error));
}

static void survey_slices(struct settled_source *self, jr_progress *progress,
                          struct jr_error *error)
{
    struct jr_settler *settler = &self->settler;
    struct jr_prefetch *prefetch = jr_prefetch_start(self->slicer, error);
    struct jr_slice *raw = NULL;
    uint64_t halves = 0;
    while (jr_pass_on(error, &self->settler.error) &&
           (raw = jr_prefetch_next(prefetch, &self->source.damage, error)) != NULL) {
        jr_settler_take(settler, raw);
        if (jr_failed(&settler->error))
            continue;
        jr_walk_until(&settler->walk, UINT64_MAX);
        settler->next->advance(settler->next, raw->end);
        halves += raw->calls.count;
        if (progress != NULL)
            progress("Surveying", (double)raw->end / (double)(settler->catalogue->end + 1),
                     halves / 2);
    }
    jr_prefetch_stop(prefetch);
}

static void report_faults(struct settled_source *self, const struct jr_recording *recording)
{
    bool damaged = jr_raw_file_report(&recording->names, &self->source.damage);
    for (size_t i = 0; i < recording->streams.count; i++)
        damaged |= jr_raw_file_report(&recording->streams.items[i], &self->source.damage);
    struct jr_jvm *jvm = &self->settler.catalogue->jvms.items[recording->jvm];
    jvm->flaws |= damaged ? JR_FLAW_DAMAGED : 0;
    jvm->dropped_calls += self->dropped_calls[recording->jvm];
}

struct census {
    struct jr_flow flow;
    struct jr_catalogue *catalogue;
};

static void count_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                        size_t count)
{
    ((struct census *)flow)->catalogue->threads.items[thread].calls +=
        jr_count_entries(calls, count);
}

static void ignore_event(struct jr_flow *flow, const struct jr_event *event)
{
    (void)flow;
    (void)event;
}

static bool survey(struct settled_source *self, jr_progress *progress, struct jr_error *error)
{
    struct jr_settler *settler = &self->settler;
    struct census census = {{count_calls, ignore_event, jr_flow_ignore_time, jr_flow_ignore_time},
                            settler->catalogue};
    start_pass(self, &census.flow);
    survey_slices(self, progress, error);
    settler->next->cut(settler->next, settler->catalogue->end);
    jr_settler_conclude(settler);
    for (size_t i = 0; i < settler->recordings->count; i++)
        report_faults(self, &settler->recordings->items[i]);
    return jr_pass_on(error, &self->settler.error);
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct settled_source *self = (struct settled_source *)source;
    self->is_mid_slice = self->has_ended = false;
    self->gatherer = jr_gather(NULL, &self->settler.error);
    start_pass(self, &self->gatherer.flow);
    return self->slicer->seek(self->slicer, time, error) && jr_pass_on(error, &self->settler.error);
}

/* Returns the time that it got to. */
static uint64_t settle_part(struct settled_source *self, const struct jr_slice *slice)
{
    struct jr_walk *walk = &self->settler.walk;
    const jr_events *events = &self->raw.events;
    for (; walk->next_event < events->count; jr_walk_event(walk)) {
        const uint64_t time = events->items[walk->next_event].time;
        if (slice->events.count >= EVENTS_A_PART && time > self->settler.now) {
            jr_walk_until(walk, time);
            return time;
        }
    }
    jr_walk_until(walk, UINT64_MAX);
    self->is_mid_slice = false;
    return self->raw.end;
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct settled_source *self = (struct settled_source *)source;
    struct jr_flow *flow = self->settler.next;
    if (self->has_ended)
        return false;
    self->gatherer.slice = slice;
    slice->end = 0;
    if (!self->is_mid_slice) {
        jr_slice_clear(&self->raw);
        self->is_mid_slice = self->slicer->next(self->slicer, &self->raw, error);
        if (self->is_mid_slice)
            jr_settler_take(&self->settler, &self->raw);
    }
    if (!jr_pass_on(error, &self->settler.error))
        return false;
    self->has_ended = !self->is_mid_slice;
    if (self->has_ended)
        flow->cut(flow, self->settler.catalogue->end);
    else
        flow->advance(flow, settle_part(self, slice));
    return (jr_slice_seal(slice) || jr_fail_memory(error)) &&
           jr_pass_on(error, &self->settler.error);
}

static void close_source(struct jr_slice_source *source)
{
    struct settled_source *self = (struct settled_source *)source;
    if (self->slicer != NULL)
        self->slicer->close(self->slicer);
    jr_settler_free(&self->settler);
    jr_pruner_free(&self->pruner);
    jr_slice_free(&self->raw);
    free(self->dropped_calls);
    free(self);
}

struct jr_slice_source *jr_settled_open(jr_recordings *recordings, struct jr_catalogue *catalogue,
                                        jr_progress *progress, struct jr_error *error)
{
    struct settled_source *self = calloc(1, sizeof *self);
    if (self == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    self->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_source};
    self->settler.catalogue = catalogue;
    self->settler.recordings = recordings;
    self->dropped_calls = calloc(catalogue->jvms.count, sizeof *self->dropped_calls);
    self->slicer = jr_slicer_open(recordings, catalogue, error);
    if (self->slicer != NULL && (self->dropped_calls != NULL || jr_fail_memory(error)) &&
        survey(self, progress, error) && restart(&self->source, 0, error))
        return &self->source;
    close_source(&self->source);
    return NULL;
}
