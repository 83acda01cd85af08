#include "trace/resolve/source.h"

#include "stages/prefetch.h"
#include "stages/prune.h"
#include "trace/raw/slicer.h"
#include "trace/resolve/resolver.h"

/* One raw slice can make very many shares of lock waits, and then is split. */
enum {
    MOST_EVENTS_A_SLICE = 1 << 15
};

struct resolver_source {
    struct jr_slice_source source;
    struct jr_slice_source *slicer;
    struct jr_slice raw;
    bool is_mid_slice, has_ended;
    struct jr_gatherer gatherer;
    struct jr_pruner pruner;
    uint64_t *dropped_calls;
    struct jr_resolver resolver;
};

static void start_pass(struct resolver_source *self, struct jr_flow *last)
{
    struct jr_resolver *resolver = &self->resolver;
    jr_pruner_free(&self->pruner);
    jr_resolver_start(resolver, jr_pruner_init(&self->pruner, resolver->catalogue, 0,
                                               self->dropped_calls, last, &resolver->error));
}

static void read_first_pass(struct resolver_source *self, jr_progress *progress,
                            struct jr_error *error)
{
    struct jr_resolver *resolver = &self->resolver;
    struct jr_prefetch *prefetch = jr_prefetch_start(self->slicer, error);
    struct jr_slice *raw = NULL;
    uint64_t halves = 0;
    while (jr_pass_on(error, &self->resolver.error) &&
           (raw = jr_prefetch_next(prefetch, &self->source.damage, error)) != NULL) {
        jr_resolver_take(resolver, raw);
        if (jr_failed(&resolver->error))
            continue;
        jr_walk_until(&resolver->walk, UINT64_MAX);
        resolver->next->advance(resolver->next, raw->end);
        halves += raw->calls.count;
        if (progress != NULL)
            progress("Surveying", (double)raw->end / (double)(resolver->catalogue->end + 1),
                     halves / 2);
    }
    jr_prefetch_stop(prefetch);
}

static void report_faults(struct resolver_source *self, const struct jr_recording *recording)
{
    bool damaged = jr_raw_file_report(&recording->names, &self->source.damage);
    for (size_t i = 0; i < recording->streams.count; i++)
        damaged |= jr_raw_file_report(&recording->streams.items[i], &self->source.damage);
    struct jr_jvm *jvm = &self->resolver.catalogue->jvms.items[recording->jvm];
    jr_unknown_add(&self->resolver.catalogue->unknown, jr_recording_unknown(recording));
    jvm->flaws |= damaged ? JR_FLAW_DAMAGED : 0;
    jvm->dropped_calls += self->dropped_calls[recording->jvm];
}

struct call_counter {
    struct jr_flow flow;
    struct jr_catalogue *catalogue;
};

static void count_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                        size_t count)
{
    ((struct call_counter *)flow)->catalogue->threads.items[thread].calls +=
        jr_count_entries(calls, count);
}

static void ignore_event(struct jr_flow *flow, const struct jr_event *event)
{
    (void)flow;
    (void)event;
}

static bool run_first_pass(struct resolver_source *self, jr_progress *progress,
                           struct jr_error *error)
{
    struct jr_resolver *resolver = &self->resolver;
    struct call_counter counter = {
        {count_calls, ignore_event, jr_flow_ignore_time, jr_flow_ignore_time}, resolver->catalogue};
    start_pass(self, &counter.flow);
    read_first_pass(self, progress, error);
    resolver->next->cut(resolver->next, resolver->catalogue->end);
    jr_resolver_conclude(resolver);
    for (size_t i = 0; i < resolver->recordings->count; i++)
        report_faults(self, &resolver->recordings->items[i]);
    return jr_pass_on(error, &self->resolver.error);
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct resolver_source *self = (struct resolver_source *)source;
    self->is_mid_slice = self->has_ended = false;
    self->gatherer = jr_gather(NULL, &self->resolver.error);
    start_pass(self, &self->gatherer.flow);
    return self->slicer->seek(self->slicer, time, error) &&
           jr_pass_on(error, &self->resolver.error);
}

/* Returns the time that it got to. */
static uint64_t resolve_some(struct resolver_source *self, const struct jr_slice *slice)
{
    struct jr_walk *walk = &self->resolver.walk;
    const jr_events *events = &self->raw.events;
    for (; walk->next_event < events->count; jr_walk_event(walk)) {
        const uint64_t time = events->items[walk->next_event].time;
        if (slice->events.count >= MOST_EVENTS_A_SLICE && time > self->resolver.now) {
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
    struct resolver_source *self = (struct resolver_source *)source;
    struct jr_flow *flow = self->resolver.next;
    if (self->has_ended)
        return false;
    self->gatherer.slice = slice;
    slice->end = 0;
    if (!self->is_mid_slice) {
        jr_slice_clear(&self->raw);
        self->is_mid_slice = self->slicer->next(self->slicer, &self->raw, error);
        if (self->is_mid_slice)
            jr_resolver_take(&self->resolver, &self->raw);
    }
    if (!jr_pass_on(error, &self->resolver.error))
        return false;
    self->has_ended = !self->is_mid_slice;
    if (self->has_ended)
        flow->cut(flow, self->resolver.catalogue->end);
    else
        flow->advance(flow, resolve_some(self, slice));
    return (jr_slice_seal(slice) || jr_fail_memory(error)) &&
           jr_pass_on(error, &self->resolver.error);
}

static void close_source(struct jr_slice_source *source)
{
    struct resolver_source *self = (struct resolver_source *)source;
    if (self->slicer != NULL)
        self->slicer->close(self->slicer);
    jr_resolver_free(&self->resolver);
    jr_pruner_free(&self->pruner);
    jr_slice_free(&self->raw);
    free(self->dropped_calls);
    free(self);
}

struct jr_slice_source *jr_resolver_open(jr_recordings *recordings, struct jr_catalogue *catalogue,
                                         jr_progress *progress, struct jr_error *error)
{
    struct resolver_source *self = calloc(1, sizeof *self);
    if (self == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    self->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_source};
    self->resolver.catalogue = catalogue;
    self->resolver.recordings = recordings;
    self->dropped_calls = calloc(catalogue->jvms.count, sizeof *self->dropped_calls);
    self->slicer = jr_slicer_open(recordings, catalogue, error);
    if (self->slicer != NULL && (self->dropped_calls != NULL || jr_fail_memory(error)) &&
        run_first_pass(self, progress, error) && restart(&self->source, 0, error))
        return &self->source;
    close_source(&self->source);
    return NULL;
}
