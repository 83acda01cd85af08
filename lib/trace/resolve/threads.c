/* When threads begin and end, and the repair of their stacks. */
#include "format/limits.h"
#include "stages/stack.h"
#include "trace/resolve/rules.h"

static void count_inferred(struct jr_resolver *resolver, uint32_t id, const struct jr_call *calls,
                           size_t count)
{
    uint64_t inferred = 0;
    for (size_t i = 0; i < count; i++)
        inferred += calls[i].step == JR_EXIT_INFERRED;
    jvm_of(resolver, id)->inferred_exits += inferred;
}

void jr_resolve_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count)
{
    struct jr_resolver *resolver = (struct jr_resolver *)flow;
    struct resolver_thread *thread = live_thread(resolver, id);
    if (thread == NULL || thread->is_lost) {
        tally(resolver, &jvm_of(resolver, id)->lost_events, count);
        return;
    }
    if (is_first_pass(resolver)) {
        struct os_thread *os_thread = thread->activity.os_thread;
        count_inferred(resolver, id, calls, count);
        if (os_thread != NULL && !os_thread->has_switches && running_on(os_thread) == thread)
            jr_resolve_clock_calls(os_thread, calls, count);
    }
    for (size_t done = 0; done < count; done++) {
        const size_t balanced =
            jr_stack_apply(&thread->stack, calls + done, count - done, &resolver->error);
        if (balanced > 0)
            resolver->next->calls(resolver->next, id, calls + done, balanced);
        done += balanced;
        /* What stopped it is an exit with no entry. */
        tally(resolver, &jvm_of(resolver, id)->repairs, done < count);
    }
}

static struct resolver_thread *begin(struct jr_resolver *resolver, uint32_t id, bool resumed)
{
    struct resolver_thread *thread = jr_slot_get(&resolver->threads, id, sizeof *thread);
    check_memory(resolver, thread != NULL);
    if (thread == NULL)
        return NULL;
    struct jr_thread *entry = &resolver->catalogue->threads.items[id];
    thread->id = id;
    thread->jvm = entry->jvm;
    if (is_first_pass(resolver))
        entry->start = resolver->now;
    emit(resolver, id, (struct jr_event){.kind = JR_EVENT_THREAD_START, .thread_start = {resumed}});
    jr_resolve_scheduling_begin(resolver, thread);
    return thread;
}

void jr_resolve_spawned(struct jr_resolver *resolver, uint32_t child)
{
    const struct jr_thread *entry = &resolver->catalogue->threads.items[child];
    /* In a ring, the child's first records may be gone. */
    if (entry->kind != JR_THREAD_VIRTUAL || jr_slot_find(&resolver->jvms, entry->jvm) == NULL ||
        jvm_of(resolver, child)->flaws & JR_FLAW_WRAPPED || has_ended(resolver, child) ||
        live_thread(resolver, child) != NULL)
        return;
    struct resolver_thread *thread = begin(resolver, child, false);
    if (thread == NULL)
        return;
    thread->activity.is_unmounted = true;
    jr_resolve_activity(resolver, thread);
}

void jr_resolve_release_thread(void *slot)
{
    struct resolver_thread *thread = slot;
    if (thread->activity.owns_os_thread)
        free(thread->activity.os_thread);
    free(thread->stack.items);
    free(thread->joiners.items);
    free(thread->tasks.items);
    jr_map_free(&thread->open_spans);
    free(thread);
}

void jr_resolve_end(struct jr_resolver *resolver, struct resolver_thread *thread, bool open)
{
    const uint32_t id = thread->id;
    if (!open) {
        jr_resolve_release_joiners(resolver, thread);
        /* A thread that has ended is in no call, so these lost their exits to an exception. */
        while (thread->stack.count > 0 && !thread->is_lost && !jr_failed(&resolver->error))
            jr_resolve_calls(&resolver->flow, id,
                             &(struct jr_call){resolver->now, JR_EXIT_INFERRED, 0}, 1);
    }
    jr_resolve_end_tasks(resolver, thread, 0);
    jr_resolve_leave_queue(resolver, thread);
    jr_resolve_scheduling_end(resolver, thread);
    for (size_t i = 0; i < thread->open_spans.capacity; i++)
        jr_question_answer(&resolver->questions, thread->open_spans.slots[i].value, resolver->now,
                           0);
    emit(resolver, id, (struct jr_event){.kind = JR_EVENT_THREAD_END, .thread_end = {open}});
    if (is_first_pass(resolver))
        resolver->catalogue->threads.items[id].end = resolver->now;
    check_memory(resolver,
                 JR_EXTEND(resolver->ended, id + 1U) && (resolver->ended.items[id] = true));
    jr_slot_drop(&resolver->threads, id, jr_resolve_release_thread);
}

/* Some of the thread's records are missing, so its open calls and its wait end here. */
static void lose_track(struct jr_resolver *resolver, struct resolver_thread *thread, uint64_t depth)
{
    struct jr_jvm *jvm = jvm_of(resolver, thread->id);
    tally(resolver, &jvm->lost_events, !thread->is_lost && (jvm->flaws & JR_FLAW_WRAPPED) == 0);
    if (thread->state != JR_RUNNING)
        jr_resolve_state(resolver, thread, JR_RUNNING, 0, 0);
    while (thread->stack.count > 0 && !thread->is_lost && !jr_failed(&resolver->error))
        jr_resolve_calls(&resolver->flow, thread->id,
                         &(struct jr_call){resolver->now, JR_EXIT_OPEN, 0}, 1);
    jr_resolve_end_tasks(resolver, thread, 0);
    thread->notify_question = thread->join_question = thread->unpark_question =
        thread->reentry_question = 0;
    jr_resolve_stacks_end(resolver, thread, false);
    thread->activity.is_in_io = false;
    thread->stack.count = 0;
    thread->lost_depth = depth;
    thread->is_lost = depth > 0;
}

void jr_resolve_switch(struct jr_resolver *resolver, const struct jr_event *event)
{
    const uint64_t sequence = event->switch_to.sequence;
    struct resolver_thread *thread = live_thread(resolver, event->thread);
    /* An ended thread may be switched to again, for an event that comes after its end. */
    if (has_ended(resolver, event->thread))
        return;
    if (thread == NULL)
        thread = begin(resolver, event->thread, sequence != 0);
    if (thread == NULL)
        return;
    if (thread->next_sequence == 0)
        jr_question_answer(&resolver->questions,
                           jr_map_take(&resolver->start_questions, thread->id), resolver->now, 0);
    if (thread->is_lost || sequence != thread->next_sequence ||
        event->switch_to.depth != thread->stack.count)
        lose_track(resolver, thread, event->switch_to.depth);
    /* A virtual thread may have begun earlier, and waited for a carrier. */
    if (sequence == 0)
        jr_resolve_task_of_thread(resolver, thread);
    thread->next_sequence = sequence + 1;
}

void jr_resolve_stack(struct jr_resolver *resolver, struct resolver_thread *thread,
                      const struct jr_event *event)
{
    if (!thread->is_lost || event->stack.first != thread->stack.count ||
        event->stack.depth != thread->lost_depth || thread->lost_depth > JR_MAX_DEPTH)
        return;
    const jr_id_table *methods =
        &resolver->directories[thread->jvm - resolver->directories->jvm].method_ids;
    struct jr_reader reader = jr_reader_of(event->text, event->text_length);
    while (reader.at < reader.end && thread->stack.count < thread->lost_depth) {
        const uint64_t method = jr_get_varint(&reader);
        if (method >= methods->count || methods->items[method] == 0)
            return;
        check_memory(
            resolver,
            JR_PUSH(thread->stack, (struct jr_call){0, methods->items[method] + JR_STEP_ENTRY, 0}));
    }
    if (thread->stack.count < thread->lost_depth)
        return;
    for (size_t i = 0; i < thread->stack.count; i++)
        thread->stack.items[i].time = resolver->now;
    resolver->next->calls(resolver->next, thread->id, thread->stack.items, thread->stack.count);
    thread->is_lost = false;
}
