/* Hands each raw event to its rule. */
#include "trace/resolve/rules.h"

#include "trace/raw/slicer.h"

/* A JVM's threads follow its system thread in the catalogue. */
static void end_jvm(struct jr_resolver *resolver, uint32_t system_thread)
{
    const struct jr_thread *threads = resolver->catalogue->threads.items;
    uint32_t end = system_thread + 1;
    while (end < resolver->catalogue->threads.count &&
           threads[end].jvm == threads[system_thread].jvm)
        end++;
    if (is_first_pass(resolver))
        jr_resolve_deadlocks(resolver, system_thread + 1, end);
    for (uint32_t id = system_thread + 1; id < end; id++) {
        struct resolver_thread *thread = live_thread(resolver, id);
        if (thread == NULL)
            continue;
        jr_walk_thread(&resolver->walk, id, resolver->now + 1);
        jr_resolve_end(resolver, thread, true);
    }
}

/* Events that only a thread of the program, while it lives, can have. */
static void take_thread_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                              const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_STACK:
        jr_resolve_stack(resolver, thread, event);
        break;
    case JR_EVENT_CONSTRUCTED:
        jr_resolve_constructed(resolver, thread, event);
        break;
    case JR_EVENT_THREAD_END:
        jr_resolve_end(resolver, thread, false);
        break;
    default:
        resolver->next->event(resolver->next, event);
        jr_resolve_wait_for_work(resolver, thread);
        jr_resolve_wait_event(resolver, thread, event);
    }
}

static void take_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct jr_resolver *resolver = (struct jr_resolver *)flow;
    if (event->time > jvm_of(resolver, event->thread)->end || jr_failed(&resolver->error))
        return;
    resolver->now = event->time;
    struct resolver_thread *thread = live_thread(resolver, event->thread);
    switch (event->kind) {
    case JR_EVENT_JVM_END:
        end_jvm(resolver, event->thread);
        break;
    case JR_EVENT_SWITCH:
        jr_resolve_switch(resolver, event);
        break;
    case JR_EVENT_THREAD_START: /* its first switch has begun it */
    case JR_EVENT_STATE:
    case JR_EVENT_ACTIVITY:
    case JR_EVENT_ARROW:
    case JR_EVENT_CPU_SWITCH:
    case JR_EVENT_CPU_TIME:
    case JR_EVENT_OVERDUE:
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
            take_thread_event(resolver, thread, event);
        break;
    case JR_EVENT_IO:
    case JR_EVENT_IO_END:
        if (thread != NULL)
            jr_resolve_io(resolver, thread, event);
        break;
    case JR_EVENT_TASK_SUBMIT:
    case JR_EVENT_TASK_SPAWN:
    case JR_EVENT_TASK_START:
    case JR_EVENT_TASK_END:
    case JR_EVENT_TASK_DROP:
    case JR_EVENT_WORKER:
        if (thread != NULL)
            jr_resolve_task_event(resolver, thread, event);
        break;
    case JR_EVENT_VALUE:
        if (thread != NULL && !thread->is_lost && thread->stack.count > 0)
            resolver->next->event(resolver->next, event);
        break;
    case JR_EVENT_OWNER:
        resolver->next->event(resolver->next, event);
        jr_resolve_holder(resolver, (uint32_t)event->owner.lock, (uint32_t)event->owner.holder);
        break;
    case JR_EVENT_WAIT_STACK:
        jr_resolve_stack_event(resolver, event);
        jr_resolve_io_stack(resolver, event);
        break;
    case JR_EVENT_SAMPLE:
    case JR_EVENT_HOLDER_STACK:
        jr_resolve_stack_event(resolver, event);
        break;
    case JR_EVENT_SPAWN:
        resolver->next->event(resolver->next, event);
        jr_resolve_spawn(resolver, event);
        jr_resolve_spawned(resolver, (uint32_t)event->spawn.child);
        break;
    case JR_EVENT_ALLOC:
    case JR_EVENT_OBJECT:
    case JR_EVENT_FREE:
        jr_resolve_object(resolver, *event);
        break;
    case JR_EVENT_END:
        jr_resolve_span_end(resolver, event);
        break;
    default:
        if (jr_event_is_span(event))
            jr_resolve_span(resolver, *event);
        else
            resolver->next->event(resolver->next, event);
    }
    jr_resolve_scheduling(resolver, event);
}

static void forget_pass(struct jr_resolver *resolver)
{
    jr_slots_free(&resolver->threads, jr_resolve_release_thread);
    jr_slots_free(&resolver->locks, free);
    jr_slots_free(&resolver->jvms, free);
    resolver->timers.count = 0;
    jr_slots_free(&resolver->lock_stacks, free);
    jr_resolve_forget_hand_overs(resolver);
    jr_map_free(&resolver->start_questions);
    jr_map_free(&resolver->early_joiners);
    jr_map_free(&resolver->jvm_spans);
    jr_map_free(&resolver->object_classes);
    resolver->ended.count = resolver->shares_spent = resolver->shares_earned =
        resolver->next_late_receiver = 0;
}

void jr_resolve_init(struct jr_resolver *resolver, struct jr_catalogue *catalogue,
                     const struct jr_raw_directory *directories)
{
    resolver->flow = (struct jr_flow){.calls = jr_resolve_calls, .event = take_event};
    resolver->catalogue = catalogue;
    resolver->directories = directories;
    jr_questions_init(&resolver->questions, &resolver->error);
}

void jr_resolve_slice(struct jr_resolver *resolver, struct jr_slice *raw)
{
    jr_resolve_place_receivers(resolver, raw);
    check_memory(resolver, jr_walk_start(&resolver->walk, raw, &resolver->flow));
}

void jr_resolve_conclude(struct jr_resolver *resolver)
{
    jr_resolve_remark_on_unblamed(resolver);
    jr_resolve_remark_on_tasks(resolver);
    jr_resolve_remark_on_cpu(resolver);
    jr_resolve_sort_receivers(resolver);
}

void jr_resolve_rewind(struct jr_resolver *resolver)
{
    forget_pass(resolver);
    jr_questions_rewind(&resolver->questions);
}

void jr_resolve_free(struct jr_resolver *resolver)
{
    forget_pass(resolver);
    jr_resolve_free_tasks(resolver);
    jr_questions_close(&resolver->questions);
    jr_walk_free(&resolver->walk);
    free(resolver->ended.items);
    free(resolver->timers.items);
    free(resolver->unblamed_changes.items);
    free(resolver->late_receivers.items);
}
