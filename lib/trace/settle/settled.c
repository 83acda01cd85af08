/* A JVM from a merged file passes through: filters may have cut away the evidence behind it. */
#include "trace/raw/slicer.h"
#include "trace/settle/settler.h"

static void end_jvm(struct jr_settler *settler, const jr_id_table *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        const uint32_t id = ids->items[i];
        if (live_thread(settler, id) == NULL)
            continue;
        jr_walk_thread(&settler->walk, id, settler->now + 1);
        jr_settle_emit(settler, id,
                       (struct jr_event){.kind = JR_EVENT_THREAD_END, .thread_end = {true}});
        jr_slot_drop(&settler->threads, id, jr_settle_release_thread);
    }
}

/* Unpacking left the span's end in place of its duration, so that both ends get one correction. */
static void pass_span(struct jr_settler *settler, struct jr_event event)
{
    const jr_clock *clock = &recording_of(settler, event.thread)->clock;
    const uint64_t end = jr_clock_time(clock, event.field[JR_DURATION_FIELD]);
    event.field[JR_DURATION_FIELD] = end - JR_MIN(end, event.time);
    settler->next->event(settler->next, &event);
}

void jr_settle_again(struct jr_settler *settler, const struct jr_event *event)
{
    if (event->kind == JR_EVENT_JVM_END)
        end_jvm(settler, &recording_of(settler, event->thread)->thread_ids);
    else if (jr_event_is_span(event))
        pass_span(settler, *event);
    else if (event->kind >= JR_FIRST_EVENT)
        settler->next->event(settler->next, event);

    if (event->kind == JR_EVENT_THREAD_START || event->kind == JR_EVENT_THREAD_END)
        jr_slot_drop(&settler->threads, event->thread, jr_settle_release_thread);
    if (event->kind == JR_EVENT_THREAD_START)
        check_memory(settler, jr_slot_get(&settler->threads, event->thread,
                                          sizeof(struct settled_thread)) != NULL);
    if (event->kind == JR_EVENT_SEND || event->kind == JR_EVENT_RECEIVE)
        jr_settle_message(settler, event);
}
