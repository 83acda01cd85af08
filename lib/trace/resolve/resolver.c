/* Runs the passes. dispatch.c says what each event does. */
#include "trace/resolve/resolver.h"

#include "stages/prefetch.h"
#include "stages/prune.h"
#include "trace/messages/pairing.h"
#include "trace/resolve/rules.h"

/* One raw slice can make very many shares of lock waits, and is then split. */
enum {
    MOST_EVENTS_A_SLICE = 1 << 15
};

struct resolver_source {
    struct jr_slice_source source;
    struct jr_resolver_input input;
    jr_progress *progress;
    bool has_ended;

    /* Resolved calls and events go through the pruner to the output. */
    struct jr_pruner pruner;
    uint64_t *dropped_calls; /* by JVM */
    struct output {
        struct jr_gatherer gatherer;
        struct jr_catalogue *catalogue;
    } output;

    /* The first pass decodes on another core. Later ones run there whole, so they need not. */
    struct jr_prefetch *prefetch;
    uint64_t entries_and_exits;
    struct jr_slice raw;
    bool is_mid_slice;

    struct jr_resolver resolver;
};

static void count_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                        size_t count)
{
    ((struct output *)flow)->catalogue->threads.items[thread].calls +=
        jr_count_entries(calls, count);
}

static void gather_for_pairing(struct jr_flow *flow, const struct jr_event *event)
{
    const struct jr_gatherer *gatherer = (struct jr_gatherer *)flow;
    if (jr_pairing_needs(event) && !jr_slice_add_event(gatherer->slice, event))
        jr_fail_memory(gatherer->error);
}

static void start_pass(struct resolver_source *self)
{
    struct jr_resolver *resolver = &self->resolver;
    self->is_mid_slice = self->has_ended = false;
    self->output = (struct output){jr_gather(NULL, &resolver->error), resolver->catalogue};
    struct jr_flow *output = &self->output.gatherer.flow;
    if (is_first_pass(resolver)) {
        output->calls = count_calls;
        output->event = gather_for_pairing;
    }
    struct jr_threshold threshold = {.is_per_jvm = true};
    for (uint32_t i = 0; i < self->input.jvm_count; i++) {
        const struct jr_jvm *jvm = &resolver->catalogue->jvms.items[self->input.first_jvm + i];
        threshold.duration = JR_MAX(threshold.duration, jvm->min_duration);
    }
    jr_pruner_free(&self->pruner);
    resolver->next = jr_pruner_init(&self->pruner, resolver->catalogue, threshold,
                                    self->dropped_calls, output, &resolver->error);
}

/* NULL at the end or on failure. */
static struct jr_slice *next_raw(struct resolver_source *self, struct jr_error *error)
{
    struct jr_slice_source *slices = self->input.slices;
    if (!is_first_pass(&self->resolver)) {
        jr_slice_clear(&self->raw);
        return slices->next(slices, &self->raw, error) ? &self->raw : NULL;
    }
    if (self->prefetch == NULL && (self->prefetch = jr_prefetch_start(slices, error)) == NULL)
        return NULL;
    struct jr_slice *raw = jr_prefetch_next(self->prefetch, &self->source.damage, error);
    if (raw == NULL) {
        jr_prefetch_stop(self->prefetch);
        self->prefetch = NULL;
    } else if (self->progress != NULL) {
        self->entries_and_exits += raw->calls.count;
        self->progress("Surveying", (double)raw->end / (double)(self->resolver.catalogue->end + 1),
                       self->entries_and_exits / 2);
    }
    return raw;
}

/* Resolves the rest of the raw slice, or enough to fill `slice`. Returns the time it got to. */
static uint64_t resolve_some(struct resolver_source *self, const struct jr_slice *slice)
{
    struct jr_walk *walk = &self->resolver.walk;
    const jr_events *events = &walk->slice->events;
    for (; walk->next_event < events->count; jr_walk_event(walk)) {
        const uint64_t time = events->items[walk->next_event].time;
        jr_resolve_timers(&self->resolver, time);
        if (slice->events.count >= MOST_EVENTS_A_SLICE && time > self->resolver.now) {
            jr_walk_until(walk, time);
            return time;
        }
    }
    jr_resolve_timers(&self->resolver, walk->slice->end);
    jr_walk_until(walk, UINT64_MAX);
    self->is_mid_slice = false;
    return walk->slice->end;
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct resolver_source *self = (struct resolver_source *)source;
    struct jr_resolver *resolver = &self->resolver;
    if (self->has_ended)
        return false;
    self->output.gatherer.slice = slice;
    slice->end = 0;
    if (!self->is_mid_slice) {
        struct jr_slice *raw = next_raw(self, error);
        self->is_mid_slice = raw != NULL;
        if (raw != NULL)
            jr_resolve_slice(resolver, raw);
    }
    if (!jr_pass_on(error, &resolver->error))
        return false;
    self->has_ended = !self->is_mid_slice;
    if (self->has_ended) {
        resolver->next->cut(resolver->next, resolver->catalogue->end);
        jr_questions_check_count(&resolver->questions);
    } else {
        resolver->next->advance(resolver->next, resolve_some(self, slice));
    }
    return (jr_slice_seal(slice) || jr_fail_memory(error)) && jr_pass_on(error, &resolver->error);
}

static bool report_damage(const struct jr_raw_directory *directory, struct jr_error *damage)
{
    bool is_damaged = jr_raw_file_report(&directory->names, damage);
    for (size_t i = 0; i < directory->streams.count; i++)
        is_damaged |= jr_raw_file_report(&directory->streams.items[i], damage);
    return is_damaged;
}

static void complete_catalogue(struct resolver_source *self)
{
    const struct jr_resolver_input *input = &self->input;
    jr_resolve_conclude(&self->resolver);
    for (uint32_t i = 0; i < input->jvm_count; i++) {
        struct jr_jvm *jvm = &self->resolver.catalogue->jvms.items[input->first_jvm + i];
        jvm->dropped_calls += self->dropped_calls[input->first_jvm + i];
        if (input->directories == NULL)
            continue;
        jr_unknown_add(&self->resolver.catalogue->unknown,
                       jr_directory_unknown(&input->directories[i]));
        if (report_damage(&input->directories[i], &self->source.damage))
            jvm->flaws |= JR_FLAW_DAMAGED;
    }
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct resolver_source *self = (struct resolver_source *)source;
    if (is_first_pass(&self->resolver))
        complete_catalogue(self);
    jr_resolve_rewind(&self->resolver);
    start_pass(self);
    return self->input.slices->seek(self->input.slices, time, error) &&
           jr_pass_on(error, &self->resolver.error);
}

static void close_source(struct jr_slice_source *source)
{
    struct resolver_source *self = (struct resolver_source *)source;
    jr_prefetch_stop(self->prefetch);
    self->input.slices->close(self->input.slices);
    jr_resolve_free(&self->resolver);
    jr_pruner_free(&self->pruner);
    jr_slice_free(&self->raw);
    free(self->dropped_calls);
    free(self);
}

struct jr_slice_source *jr_resolver_open(struct jr_resolver_input input,
                                         struct jr_catalogue *catalogue, jr_progress *progress,
                                         struct jr_error *error)
{
    struct resolver_source *self = calloc(1, sizeof *self);
    uint64_t *dropped_calls = calloc(catalogue->jvms.count, sizeof *dropped_calls);
    if (self == NULL || dropped_calls == NULL) {
        input.slices->close(input.slices);
        free(self);
        free(dropped_calls);
        jr_fail_memory(error);
        return NULL;
    }
    self->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_source};
    self->input = input;
    self->progress = progress;
    self->dropped_calls = dropped_calls;
    jr_resolve_init(&self->resolver, catalogue, input.directories);
    start_pass(self);
    return &self->source;
}
