#include "trace/settle/settler.h"

#include "trace/raw/slicer.h"

void jr_settle_emit(struct jr_settler *settler, uint32_t thread, struct jr_event event)
{
    jr_walk_thread(&settler->walk, thread, settler->now);
    event.time = settler->now;
    event.thread = thread;
    settler->next->event(settler->next, &event);
}

static void end_jvm(struct jr_settler *settler, uint32_t jvm)
{
    const jr_id_table *ids = &settler->recordings->items[jvm - 1].thread_ids;
    if (is_first_pass(settler))
        jr_settle_deadlocks(settler, ids);
    for (size_t i = 0; i < ids->count; i++) {
        struct settled_thread *thread = live_thread(settler, ids->items[i]);
        if (thread == NULL)
            continue;
        jr_walk_thread(&settler->walk, thread->id, settler->now + 1);
        jr_settle_end(settler, thread, true);
    }
}

/* Events that only a thread of the program, while it lives, can have. */
static void take_thread_event(struct jr_settler *settler, struct settled_thread *thread,
                              const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_STACK:
        jr_settle_stack(settler, thread, event);
        break;
    case JR_EVENT_CONSTRUCTED:
        jr_settle_constructed(settler, thread, event);
        break;
    case JR_EVENT_THREAD_END:
        jr_settle_end(settler, thread, false);
        break;
    default:
        settler->next->event(settler->next, event);
        jr_settle_wait_event(settler, thread, event);
    }
}

static void take_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct jr_settler *settler = (struct jr_settler *)flow;
    if (event->time > jvm_of(settler, event->thread)->end || jr_failed(&settler->error))
        return;
    settler->now = event->time;
    if (jvm_of(settler, event->thread)->is_settled) {
        jr_settle_again(settler, event);
        return;
    }
    struct settled_thread *thread = live_thread(settler, event->thread);
    switch (event->kind) {
    case JR_EVENT_JVM_END:
        end_jvm(settler, settler->catalogue->threads.items[event->thread].jvm);
        break;
    case JR_EVENT_SWITCH:
        jr_settle_switch(settler, event);
        break;
    case JR_EVENT_THREAD_START: /* its first switch has begun it */
    case JR_EVENT_STATE:
    case JR_EVENT_ARROW:
        break;
    case JR_EVENT_STACK:
    case JR_EVENT_CONSTRUCTED:
    case JR_EVENT_THREAD_END:
    case JR_EVENT_BLOCK:
    case JR_EVENT_ACQUIRE:
    case JR_EVENT_WAIT:
    case JR_EVENT_PARK:
    case JR_EVENT_SLEEP:
    case JR_EVENT_WAKE:
    case JR_EVENT_NOTIFY:
    case JR_EVENT_UNPARK:
        if (thread != NULL)
            take_thread_event(settler, thread, event);
        break;
    case JR_EVENT_OWNER:
        settler->next->event(settler->next, event);
        jr_settle_holder(settler, (uint32_t)event->owner.lock, (uint32_t)event->owner.holder);
        break;
    case JR_EVENT_SPAWN:
        settler->next->event(settler->next, event);
        jr_settle_spawn(settler, event);
        break;
    case JR_EVENT_SEND:
    case JR_EVENT_RECEIVE:
        settler->next->event(settler->next, event);
        jr_settle_message(settler, event);
        break;
    case JR_EVENT_ALLOC:
    case JR_EVENT_OBJECT:
    case JR_EVENT_FREE:
        jr_settle_object(settler, *event);
        break;
    case JR_EVENT_END:
        jr_settle_span_end(settler, event);
        break;
    default:
        if (jr_event_is_span(event))
            jr_settle_span(settler, *event);
        else
            settler->next->event(settler->next, event);
    }
}

static void forget_pass(struct jr_settler *settler)
{
    jr_slots_free(&settler->threads, jr_settle_release_thread);
    jr_slots_free(&settler->locks, free);
    jr_map_free(&settler->start_notes);
    jr_map_free(&settler->early_joiners);
    jr_map_free(&settler->jvm_spans);
    jr_map_free(&settler->object_classes);
    jr_settle_drop_messages(settler);
    settler->ended.count = settler->shares_spent = settler->shares_earned =
        settler->next_late_receiver = 0;
}

void jr_settler_start(struct jr_settler *settler, struct jr_flow *next)
{
    if (settler->next == NULL) {
        settler->flow = (struct jr_flow){.calls = jr_settle_calls, .event = take_event};
        jr_notes_init(&settler->notes, &settler->error);
    } else {
        forget_pass(settler);
        jr_notes_rewind(&settler->notes);
    }
    settler->next = next;
}

void jr_settler_take(struct jr_settler *settler, struct jr_slice *raw)
{
    jr_settle_place_receivers(settler, raw);
    check_memory(settler, jr_walk_start(&settler->walk, raw, &settler->flow));
}

void jr_settler_conclude(struct jr_settler *settler)
{
    jr_settle_drop_messages(settler);
    jr_settle_remark_on_blur(settler);
    jr_settle_sort_receivers(settler);
}

void jr_settler_free(struct jr_settler *settler)
{
    if (settler->next == NULL)
        return;
    forget_pass(settler);
    jr_notes_close(&settler->notes);
    jr_walk_free(&settler->walk);
    free(settler->ended.items);
    free(settler->blurred_changes.items);
    free(settler->late_receivers.items);
}
