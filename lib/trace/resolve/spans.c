/* Gives each span its duration, and each object its class. */
#include "trace/resolve/rules.h"

/* A thread's spans end with it. An application's, and the JVM's own, end with the JVM. */
static struct jr_map *open_spans(struct jr_resolver *resolver, uint32_t id, uint64_t kind,
                                 uint64_t *key)
{
    enum {
        JVM_BITS = 17
    };
    struct resolver_thread *thread = live_thread(resolver, id);
    *key = *key << JR_KIND_BITS | kind;
    if (thread != NULL && kind != JR_EVENT_PROBE_SPAN)
        return &thread->open_spans;
    *key = *key << JVM_BITS | resolver->catalogue->threads.items[id].jvm;
    return &resolver->jvm_spans;
}

void jr_resolve_span(struct jr_resolver *resolver, struct jr_event event)
{
    const uint64_t jvm_end = jvm_of(resolver, event.thread)->end;
    uint64_t *duration = &event.field[JR_DURATION_FIELD];
    if (*duration == JR_UNTIL_END) {
        struct jr_answer answer;
        uint64_t key = event.field[0];
        struct jr_map *spans = open_spans(resolver, event.thread, event.kind, &key);
        /* One that was never ended cannot outlast the next of its kind and key. */
        jr_question_answer(&resolver->questions, jr_map_get(spans, key), event.time, 0);
        check_memory(resolver, jr_map_set(spans, key,
                                          ask(resolver, JR_QUESTION_SPAN, event.thread, &answer)));
        *duration = (answer.is_known ? answer.time : jvm_end) - event.time;
        if (event.kind == JR_EVENT_CLASS_INIT)
            event.class_init.outcome = answer.value;
    }
    *duration = JR_MIN(*duration, jvm_end - event.time);
    resolver->next->event(resolver->next, &event);
}

void jr_resolve_span_end(struct jr_resolver *resolver, const struct jr_event *event)
{
    uint64_t key = event->end.key;
    struct jr_map *spans = open_spans(resolver, event->thread, event->end.kind, &key);
    jr_question_answer(&resolver->questions, jr_map_take(spans, key), event->time,
                       (uint32_t)event->end.outcome);
}

/* OBJECT and FREE go on the system thread, so that no choice of threads loses them. */
void jr_resolve_object(struct jr_resolver *resolver, struct jr_event event)
{
    const uint32_t system_thread = jvm_of(resolver, event.thread)->system_thread;
    const uint64_t key = jr_map_pair(system_thread, (uint32_t)event.object.object);
    if (event.kind == JR_EVENT_FREE) {
        const uint64_t known = jr_map_take(&resolver->object_classes, key);
        event.free.class_name = known != 0 ? known - 1 : event.free.class_name;
        emit(resolver, system_thread, event);
        return;
    }
    if (event.object.object != 0 && jr_map_get(&resolver->object_classes, key) == 0) {
        check_memory(resolver,
                     jr_map_set(&resolver->object_classes, key, event.object.class_name + 1));
        emit(resolver, system_thread,
             (struct jr_event){.kind = JR_EVENT_OBJECT, .object = event.object});
    }
    if (event.kind == JR_EVENT_ALLOC)
        resolver->next->event(resolver->next, &event);
}
