/* A JVM from a merged file passes through: filters may have cut away the evidence behind it. */
#include "trace/raw/slicer.h"
#include "trace/resolve/resolver.h"

static void end_jvm(struct jr_resolver *resolver, const jr_id_table *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        const uint32_t id = ids->items[i];
        if (live_thread(resolver, id) == NULL)
            continue;
        jr_walk_thread(&resolver->walk, id, resolver->now + 1);
        jr_resolve_emit(resolver, id,
                        (struct jr_event){.kind = JR_EVENT_THREAD_END, .thread_end = {true}});
        jr_slot_drop(&resolver->threads, id, jr_resolve_release_thread);
    }
}

/* Unpacking left the span's end in place of its duration, so that both ends get one correction. */
static void pass_span(struct jr_resolver *resolver, struct jr_event event)
{
    const jr_clock *clock = &recording_of(resolver, event.thread)->clock;
    const uint64_t end = jr_clock_time(clock, event.field[JR_DURATION_FIELD]);
    event.field[JR_DURATION_FIELD] = end - JR_MIN(end, event.time);
    resolver->next->event(resolver->next, &event);
}

void jr_resolve_again(struct jr_resolver *resolver, const struct jr_event *event)
{
    if (event->kind == JR_EVENT_JVM_END)
        end_jvm(resolver, &recording_of(resolver, event->thread)->thread_ids);
    else if (jr_event_is_span(event))
        pass_span(resolver, *event);
    else if (jr_is_event(event->kind))
        resolver->next->event(resolver->next, event);

    if (event->kind == JR_EVENT_THREAD_START || event->kind == JR_EVENT_THREAD_END)
        jr_slot_drop(&resolver->threads, event->thread, jr_resolve_release_thread);
    if (event->kind == JR_EVENT_THREAD_START)
        check_memory(resolver, jr_slot_get(&resolver->threads, event->thread,
                                           sizeof(struct resolver_thread)) != NULL);
    if (event->kind == JR_EVENT_SEND || event->kind == JR_EVENT_RECEIVE)
        jr_resolve_message(resolver, event);
}
