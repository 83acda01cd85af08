/* Runs the passes, and hands each raw event to the stages' rules. */
#include "trace/resolve/resolver.h"

#include "stages/prefetch.h"
#include "stages/prune.h"
#include "trace/messages/pairing.h"
#include "trace/resolve/receivers.h"
#include "trace/resolve/scheduling.h"
#include "trace/resolve/spans.h"
#include "trace/resolve/threads.h"

#include <assert.h>

/* One raw slice can make very many shares of lock waits, and is then split. */
enum {
    MOST_EVENTS_A_SLICE = 1 << 15
};

#define STAGE_ADDRESS(name) &jr_##name##_stage,
const struct jr_stage *const jr_stages[JR_STAGE_COUNT] = {JR_STAGES(STAGE_ADDRESS)};

struct resolver_source {
    struct jr_slice_source source;
    struct jr_slice_source *input;
    jr_progress *progress;
    bool has_ended;

    /* Resolved calls and events go through the pruner to the output. */
    struct jr_pruner pruner;
    uint64_t *dropped_calls; /* by JVM */
    struct resolver_output {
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

void *jr_new_with_parts(struct jr_resolver *resolver, size_t size, bool is_thread)
{
    size_t offsets[JR_STAGE_COUNT];
    for (size_t i = 0; i < JR_STAGE_COUNT; i++) {
        offsets[i] = size;
        size += ((is_thread ? jr_stages[i]->thread_size : jr_stages[i]->jvm_size) + 7) / 8 * 8;
    }
    void **parts = calloc(1, size);
    check_memory(resolver, parts != NULL);
    for (size_t i = 0; parts != NULL && i < JR_STAGE_COUNT; i++)
        parts[i] = (char *)parts + offsets[i];
    return parts;
}

static void add_rule(struct jr_kind_rules *rules, const struct jr_rule *rule)
{
    assert(rules->count < JR_RULES_A_KIND);
    rules->items[rules->count++] = rule;
    rules->is_taken |= rule->takes_event;
}

static void add_stage(struct jr_resolver *resolver, size_t number)
{
    const struct jr_stage *stage = jr_stages[number];
    if (stage->change_state != NULL)
        resolver->change_state = stage->change_state;
    check_memory(resolver, (resolver->parts[number] = calloc(1, stage->size + 1)) != NULL);
    for (const struct jr_rule *rule = stage->rules; rule < stage->rules + JR_RULES_A_STAGE; rule++)
        for (uint32_t kind = 1; kind < JR_EVENT_KINDS; kind++)
            for (size_t i = 0; i < JR_COUNT(rule->kinds) && rule->kinds[i] != 0; i++)
                if (rule->kinds[i] == kind || rule->kinds[i] == JR_EVERY_KIND)
                    add_rule(&resolver->rules[kind], rule);
}

static struct resolved_thread *recorded_thread(const struct jr_resolver *resolver, uint32_t id)
{
    return is_hidden(resolver, id) ? NULL : live_thread(resolver, id);
}

static void take_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct jr_resolver *resolver = (struct jr_resolver *)flow;
    if (jr_failed(&resolver->error) || event->time > jvm_of(resolver, event->thread)->entry->end)
        return;
    resolver->now = event->time;
    const struct jr_kind_rules *rules = &resolver->rules[event->kind];
    if (!rules->is_taken && jr_is_event(event->kind))
        (jr_event_is_span(event) ? jr_resolve_span : pass_on)(resolver, event);
    struct resolved_thread *thread = recorded_thread(resolver, event->thread);
    for (const struct jr_rule *const *rule = rules->items; *rule != NULL; rule++) {
        if (thread != NULL || (*rule)->needs_no_thread)
            (*rule)->apply(resolver, thread, event);
        if ((*rule)->changes_threads)
            thread = recorded_thread(resolver, event->thread);
    }
    if (thread != NULL || (thread = live_thread(resolver, event->thread)) != NULL)
        thread->last_record = event->time;
}

static void take_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count)
{
    struct jr_resolver *resolver = (struct jr_resolver *)flow;
    if (jr_resolve_calls(resolver, id, calls, count) && is_first_pass(resolver))
        jr_scheduling_see_calls(live_thread(resolver, id), calls, count);
}

static void run_timers(struct jr_resolver *resolver, uint64_t until)
{
    while (resolver->timers.count > 0 && resolver->timers.items[0].key < until) {
        const struct jr_heap_entry timer = jr_heap_pop(&resolver->timers);
        resolver->now = JR_MAX(resolver->now, timer.key);
        jr_stages[(uint32_t)timer.value]->timer(resolver, (uint32_t)(timer.value >> 32));
    }
}

static void count_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                        size_t count)
{
    ((struct resolver_output *)flow)->catalogue->threads.items[thread].calls +=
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
    self->output = (struct resolver_output){jr_gather(NULL, &resolver->error), resolver->catalogue};
    struct jr_flow *output = &self->output.gatherer.flow;
    if (is_first_pass(resolver)) {
        output->calls = count_calls;
        output->event = gather_for_pairing;
    }
    struct jr_threshold threshold = {.is_per_jvm = true};
    const uint32_t end = resolver->first_jvm + resolver->jvm_count;
    check_memory(resolver, JR_EXTEND(resolver->jvms, end));
    for (uint32_t id = resolver->first_jvm; id < end && !jr_failed(&resolver->error); id++) {
        struct resolved_jvm *jvm = resolver->jvms.items[id] =
            jr_new_with_parts(resolver, sizeof *jvm, false);
        if (jvm == NULL)
            break;
        jvm->id = id;
        jvm->entry = &resolver->catalogue->jvms.items[id];
        threshold.duration = JR_MAX(threshold.duration, jvm->entry->min_duration);
    }
    jr_pruner_free(&self->pruner);
    resolver->next = jr_pruner_init(&self->pruner, resolver->catalogue, threshold,
                                    self->dropped_calls, output, &resolver->error);
}

/* NULL at the end or on failure. */
static struct jr_slice *next_raw(struct resolver_source *self, struct jr_error *error)
{
    struct jr_slice_source *slices = self->input;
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
        self->progress("First pass", (double)raw->end / (double)(self->resolver.catalogue->end + 1),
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
        run_timers(&self->resolver, time);
        if (slice->events.count >= MOST_EVENTS_A_SLICE && time > self->resolver.now) {
            jr_walk_until(walk, time);
            return time;
        }
    }
    run_timers(&self->resolver, walk->slice->end);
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
        if (raw != NULL) {
            jr_place_receivers(resolver, raw);
            check_memory(resolver, jr_walk_start(&resolver->walk, raw, &resolver->flow));
        }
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

static void free_jvm(void *jvm)
{
    JR_TELL_STAGES(free_jvm, jvm);
    free(jvm);
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    jr_slots_free(&resolver->live_threads, jr_free_thread);
    resolver->timers.count = resolver->now = 0;
    for (size_t i = 0; i < JR_STAGE_COUNT; i++)
        if (jr_stages[i]->end_pass != NULL && resolver->parts[i] != NULL)
            jr_stages[i]->end_pass(resolver, is_last);
    jr_slots_free(&resolver->jvms, free_jvm);
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct resolver_source *self = (struct resolver_source *)source;
    struct jr_resolver *resolver = &self->resolver;
    for (uint32_t i = 0; is_first_pass(resolver) && i < resolver->jvm_count; i++) {
        struct resolved_jvm *jvm = resolver->jvms.items[resolver->first_jvm + i];
        jvm->entry->dropped_calls += self->dropped_calls[jvm->id];
        JR_TELL_STAGES(conclude, resolver, jvm);
    }
    end_pass(resolver, false);
    jr_questions_rewind(&resolver->questions);
    start_pass(self);
    const bool restarted = self->input->seek(self->input, time, error);
    jr_pass_on(&source->damage, &self->input->damage);
    return restarted && jr_pass_on(error, &resolver->error);
}

static void close_source(struct jr_slice_source *source)
{
    struct resolver_source *self = (struct resolver_source *)source;
    struct jr_resolver *resolver = &self->resolver;
    jr_prefetch_stop(self->prefetch);
    self->input->close(self->input);
    end_pass(resolver, true);
    for (size_t i = 0; i < JR_STAGE_COUNT; i++)
        free(resolver->parts[i]);
    free(resolver->timers.items);
    jr_questions_close(&resolver->questions);
    jr_walk_free(&resolver->walk);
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
    if (self == NULL) {
        input.slices->close(input.slices);
        jr_fail_memory(error);
        return NULL;
    }
    struct jr_resolver *resolver = &self->resolver;
    self->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_source};
    self->input = input.slices;
    self->progress = progress;
    self->dropped_calls = calloc(catalogue->jvms.count, sizeof *self->dropped_calls);
    check_memory(resolver, self->dropped_calls != NULL);
    resolver->flow = (struct jr_flow){.calls = take_calls, .event = take_event};
    resolver->catalogue = catalogue;
    resolver->first_jvm = input.first_jvm;
    resolver->jvm_count = input.jvm_count;
    jr_questions_init(&resolver->questions, &resolver->error);
    for (size_t i = 0; i < JR_STAGE_COUNT; i++)
        add_stage(resolver, i);
    start_pass(self);
    if (jr_pass_on(error, &resolver->error))
        return &self->source;
    close_source(&self->source);
    return NULL;
}
