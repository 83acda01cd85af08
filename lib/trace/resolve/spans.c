#include "trace/resolve/spans.h"

#include "trace/resolve/coverage.h"

/* Both lists of open spans are by key and kind, and hold the questions of their ends. */
struct thread_spans {
    struct jr_map open;
};

struct jvm_spans {
    struct jr_map open;           /* an application's, and the JVM's own */
    struct jr_map starts;         /* of those, plus one, by question */
    struct jr_map object_classes; /* by object: a name, plus one */
};

static struct jr_map *open_spans(const struct jr_resolver *resolver, uint32_t id, uint64_t kind)
{
    struct resolved_thread *thread = live_thread(resolver, id);
    return thread != NULL && kind != JR_EVENT_PROBE_SPAN && kind != JR_EVENT_TRANSACTION
               ? &thread->spans->open
               : &jvm_of(resolver, id)->spans->open;
}

void jr_keep_span_open(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                       enum jr_event_kind kind, uint64_t key, uint64_t question, uint64_t start)
{
    struct jvm_spans *spans = jvm->spans;
    if (jr_map_get(&spans->open, key << JR_KIND_BITS | kind) == 0)
        check_memory(resolver, jr_map_set(&spans->open, key << JR_KIND_BITS | kind, question) &&
                                   jr_map_set(&spans->starts, question, start + 1));
}

void jr_end_span(struct jr_resolver *resolver, uint32_t thread, uint64_t kind, uint64_t key,
                 uint32_t value)
{
    const uint64_t question =
        jr_map_take(open_spans(resolver, thread, kind), key << JR_KIND_BITS | kind);
    (void)jr_map_take(&jvm_of(resolver, thread)->spans->starts, question);
    answer_now(resolver, question, value);
}

/* A span whose END is missing lasted only for as long as an END would have been recorded. */
static void end_unseen(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                       uint64_t question)
{
    const uint64_t start = jr_map_take(&jvm->spans->starts, question);
    jr_question_answer(&resolver->questions, question,
                       start != 0 ? jr_known_until(resolver, jvm, start - 1) : resolver->now, 0);
}

void jr_resolve_span(struct jr_resolver *resolver, const struct jr_event *span)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, span->thread);
    struct jr_event event = *span;
    uint64_t *duration = &event.field[JR_DURATION_FIELD];
    if (*duration == JR_UNTIL_END) {
        struct jr_answer end;
        const uint64_t key = event.field[0] << JR_KIND_BITS | event.kind;
        struct jr_map *open = open_spans(resolver, event.thread, event.kind);
        const uint64_t question = ask(resolver, JR_QUESTION_SPAN, event.thread, &end);
        /* A span that was never ended cannot outlast the next of its kind and key. */
        end_unseen(resolver, jvm, jr_map_take(open, key));
        if (open == &jvm->spans->open)
            jr_keep_span_open(resolver, jvm, event.kind, event.field[0], question, event.time);
        else
            check_memory(resolver, jr_map_set(open, key, question));
        *duration = JR_MAX(end.time, event.time) - event.time;
        if (event.kind == JR_EVENT_CLASS_INIT)
            event.class_init.outcome = end.value;
        if (event.kind == JR_EVENT_PROBE_SPAN)
            event.probe_span.closer = end.value;
    }
    *duration = JR_MIN(*duration, jvm->entry->end - event.time);
    pass_on(resolver, &event);
}

static void take_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    (void)thread;
    jr_end_span(resolver, event->thread, event->end.kind, event->end.key,
                event->end.kind == JR_EVENT_PROBE_SPAN ? event->thread
                                                       : (uint32_t)event->end.outcome);
}

/* OBJECT and FREE go on the system thread, so that no choice of threads loses them. */
static void take_object(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    const struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    struct jr_map *classes = &jvm->spans->object_classes;
    const uint64_t object = event->object.object;
    if (event->kind == JR_EVENT_FREE) {
        const uint64_t known = jr_map_take(classes, object);
        emit(resolver, jvm->entry->system_thread,
             &(struct jr_event){.kind = JR_EVENT_FREE,
                                .free = {object, known != 0 ? known - 1 : event->free.class_name}});
    } else if (object != 0 && jr_map_get(classes, object) == 0) {
        check_memory(resolver, jr_map_set(classes, object, event->object.class_name + 1));
        emit(resolver, jvm->entry->system_thread,
             &(struct jr_event){.kind = JR_EVENT_OBJECT, .object = event->object});
    }
    if (event->kind == JR_EVENT_ALLOC)
        pass_on(resolver, event);
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    const struct jr_map *open = &thread->spans->open;
    for (size_t i = 0; i < open->capacity; i++)
        jr_question_answer(&resolver->questions, open->slots[i].value, thread->end, 0);
}

static void end_jvm(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    for (size_t i = 0; i < jvm->spans->open.capacity; i++)
        end_unseen(resolver, jvm, jvm->spans->open.slots[i].value);
}

static void free_thread(struct resolved_thread *thread)
{
    jr_map_free(&thread->spans->open);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    jr_map_free(&jvm->spans->open);
    jr_map_free(&jvm->spans->starts);
    jr_map_free(&jvm->spans->object_classes);
}

const struct jr_stage jr_spans_stage = {
    .jvm_size = sizeof(struct jvm_spans),
    .thread_size = sizeof(struct thread_spans),
    {{take_end, {JR_EVENT_END}, .needs_no_thread = true},
     {take_object, {JR_EVENT_ALLOC, JR_EVENT_OBJECT, JR_EVENT_FREE}, true, true}},
    .end_thread = end_thread,
    .end_jvm = end_jvm,
    .free_thread = free_thread,
    .free_jvm = free_jvm,
};
