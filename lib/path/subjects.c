#include "path/subjects.h"

#include "base/glob.h"
#include "base/hash.h"
#include "base/strings.h"

#include <stdlib.h>

struct ranker {
    struct jr_sink sink;
    struct jr_ranking *ranking;
    size_t wanted;
    const struct jr_catalogue *catalogue;
    bool *methods, *probes; /* by id, those that match */
    uint64_t end;           /* of the window */
    uint64_t least_duration, least_kept;
    uint64_t sample_mask; /* the sample has those whose hash has none of these bits */
    struct jr_error *error;
};

static bool matches_probe(const struct jr_catalogue *catalogue, size_t id, const char *glob)
{
    const char *provider = jr_name(catalogue, catalogue->probes.items[id].provider);
    const char *name = jr_name(catalogue, catalogue->probes.items[id].name);
    char *label = jr_sprintf("%s:%s", provider, name);
    const bool matches = jr_glob_match_method(glob, provider, name) || jr_glob_match(glob, name) ||
                         (label != NULL && jr_glob_match(glob, label));
    free(label);
    return matches;
}

/* The marks may be NULL. A method's label counts only if the usual form matches nothing. */
static bool mark_matches(const struct jr_catalogue *catalogue, const char *glob, bool *methods,
                         bool *probes)
{
    bool has_match = false;
    for (int by_label = 0; by_label <= 1 && !has_match; by_label++) {
        for (size_t id = 1; id < catalogue->methods.count; id++) {
            const struct jr_method *method = &catalogue->methods.items[id];
            const bool matches =
                by_label ? jr_glob_match(glob, method->label)
                         : jr_glob_match_method(glob, jr_name(catalogue, method->class_name),
                                                jr_name(catalogue, method->name));
            has_match |= matches;
            if (methods != NULL)
                methods[id] = matches;
        }
    }
    for (size_t id = 1; id < catalogue->probes.count; id++) {
        const bool matches = matches_probe(catalogue, id, glob);
        has_match |= matches;
        if (probes != NULL)
            probes[id] = matches;
    }
    return has_match;
}

bool jr_glob_names_a_call(const struct jr_catalogue *catalogue, const char *glob)
{
    return mark_matches(catalogue, glob, NULL, NULL);
}

static int compare_subjects(const void *left, const void *right)
{
    const struct jr_subject *a = left;
    const struct jr_subject *b = right;
    if (a->duration != b->duration)
        return jr_compare(b->duration, a->duration);
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    if (a->thread != b->thread)
        return jr_compare(a->thread, b->thread);
    return jr_compare(jr_map_pair(a->method, a->probe), jr_map_pair(b->method, b->probe));
}

static void keep_the_slowest(jr_subjects *subjects, size_t wanted)
{
    if (subjects->count > 0)
        qsort(subjects->items, subjects->count, sizeof *subjects->items, compare_subjects);
    while (subjects->count > wanted)
        free(subjects->items[--subjects->count].values);
}

static bool is_sampled(const struct ranker *ranker, uint64_t start, uint64_t duration,
                       uint32_t thread)
{
    return (jr_digest(start + thread, duration) >> 24 & ranker->sample_mask) == 0;
}

static void halve_sample(struct ranker *ranker)
{
    jr_subjects *sample = &ranker->ranking->sample;
    ranker->sample_mask = ranker->sample_mask << 1 | 1;
    size_t kept = 0;
    for (const struct jr_subject *each = sample->items; each < sample->items + sample->count;
         each++)
        if (is_sampled(ranker, each->start, each->duration, each->thread))
            sample->items[kept++] = *each;
    sample->count = kept;
}

/* `caller` is the thread, if the subject is its innermost call. */
static void add(struct ranker *ranker, struct jr_subject subject,
                const struct jr_live_thread *caller)
{
    struct jr_ranking *ranking = ranker->ranking;
    if (subject.duration < ranker->least_duration)
        return;
    ranking->count++;
    if (is_sampled(ranker, subject.start, subject.duration, subject.thread) &&
        !JR_PUSH(ranking->sample, subject))
        jr_fail_memory(ranker->error);
    if (ranking->sample.count == 3 * (size_t)JR_LEAST_SAMPLED)
        halve_sample(ranker);
    if (subject.duration < ranker->least_kept)
        return;
    const bool has_values = caller != NULL && jr_call_has_values(&caller->values, caller->depth);
    if (has_values)
        subject.values = jr_call_values_text(ranker->catalogue, &caller->values, caller->depth);
    if ((has_values && subject.values == NULL) || !JR_PUSH(ranking->slowest, subject)) {
        free(subject.values);
        jr_fail_memory(ranker->error);
    }
    if (ranking->slowest.count / 2 >= ranker->wanted) {
        keep_the_slowest(&ranking->slowest, ranker->wanted);
        ranker->least_kept = ranking->slowest.items[ranker->wanted - 1].duration;
    }
}

/* It stays out of line, so that `leave` needs no stack frame. */
__attribute__((noinline)) static void add_call(struct ranker *ranker, struct jr_live_thread *thread,
                                               const struct jr_frame *frame, uint64_t time,
                                               enum jr_exit how)
{
    add(ranker,
        (struct jr_subject){frame->start, time - frame->start, thread->id, frame->method,
                            .is_open = how == JR_EXIT_OPEN},
        thread);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct ranker *ranker = (struct ranker *)sink;
    const uint64_t duration = time - frame->start;
    if (!ranker->methods[frame->method])
        return;
    if (duration >= ranker->least_kept || is_sampled(ranker, frame->start, duration, thread->id))
        add_call(ranker, thread, frame, time, how);
    else
        ranker->ranking->count += duration >= ranker->least_duration;
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct ranker *ranker = (struct ranker *)sink;
    if (event->kind == JR_EVENT_PROBE_SPAN && thread != NULL &&
        ranker->probes[event->probe_span.probe])
        add(ranker,
            (struct jr_subject){event->time, event->probe_span.duration, thread->id, 0,
                                (uint32_t)event->probe_span.probe,
                                jr_event_end(event) >= ranker->end, NULL},
            NULL);
}

static void add_calls(struct ranker *ranker, const char *glob, struct jr_trace *trace,
                      const struct jr_selection *selection)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct jr_selection every_call = *selection;
    every_call.all_methods = true;
    every_call.min_duration = 0;
    struct jr_history_reader reader = jr_history_reader(&ranker->ranking->history, catalogue,
                                                        &every_call, selection, ranker->error);
    ranker->sink = (struct jr_sink){.leave = leave, .event = take_event};
    struct jr_sink *const sinks[] = {&reader.sink, &ranker->sink};
    ranker->methods = calloc(catalogue->methods.count, sizeof(bool));
    ranker->probes = calloc(catalogue->probes.count, sizeof(bool));
    if (ranker->methods == NULL || ranker->probes == NULL)
        jr_fail_memory(ranker->error);
    else if (mark_matches(catalogue, glob, ranker->methods, ranker->probes))
        jr_replay_all(trace, &every_call, sinks, JR_COUNT(sinks), ranker->error);
    free(ranker->methods);
    free(ranker->probes);
}

/* Its duration is zero if the thread is not wanted. */
static struct jr_subject whole_thread(const struct jr_catalogue *catalogue,
                                      const struct jr_selection *selection, uint32_t id)
{
    const struct jr_thread *thread = &catalogue->threads.items[id];
    const uint64_t start = JR_MAX(thread->start, selection->from);
    const uint64_t end = JR_MIN(thread->end, selection->to);
    const bool is_main = thread->name != NULL && strcmp(thread->name, "main") == 0;
    const bool is_wanted = selection->threads[id] && thread->kind != JR_THREAD_SYSTEM &&
                           start < end && (is_main || selection->filter.threads != NULL);
    return (struct jr_subject){start, is_wanted ? end - start : 0, .thread = id};
}

bool jr_has_whole_thread(const struct jr_catalogue *catalogue, const struct jr_selection *selection)
{
    for (uint32_t id = 1; id < catalogue->threads.count; id++)
        if (whole_thread(catalogue, selection, id).duration > 0)
            return true;
    return false;
}

static void add_threads(struct ranker *ranker, const struct jr_catalogue *catalogue,
                        const struct jr_selection *selection)
{
    for (uint32_t id = 1; id < catalogue->threads.count; id++) {
        const struct jr_subject subject = whole_thread(catalogue, selection, id);
        if (subject.duration > 0)
            add(ranker, subject, NULL);
    }
}

bool jr_ranking_find(struct jr_ranking *ranking, const char *glob, size_t wanted,
                     struct jr_trace *trace, const struct jr_selection *selection,
                     struct jr_error *error)
{
    struct ranker ranker = {.ranking = ranking,
                            .wanted = wanted,
                            .catalogue = jr_trace_catalogue(trace),
                            .end = selection->to,
                            .least_duration = selection->min_duration,
                            .error = error};
    if (glob != NULL)
        add_calls(&ranker, glob, trace, selection);
    else
        add_threads(&ranker, jr_trace_catalogue(trace), selection);
    keep_the_slowest(&ranking->slowest, wanted);
    keep_the_slowest(&ranking->sample, SIZE_MAX);
    return !jr_failed(error);
}

void jr_ranking_free(struct jr_ranking *ranking)
{
    keep_the_slowest(&ranking->slowest, 0);
    free(ranking->slowest.items);
    free(ranking->sample.items);
    jr_history_free(&ranking->history);
}
