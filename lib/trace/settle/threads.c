/* When threads begin and end, and the repair of their stacks. */
#include "format/limits.h"
#include "model/stack.h"
#include "trace/settle/settler.h"

static void count_inferred(struct jr_settler *settler, uint32_t id, const struct jr_call *calls,
                           size_t count)
{
    uint64_t inferred = 0;
    for (size_t i = 0; i < count; i++)
        inferred += calls[i].step == JR_EXIT_INFERRED;
    jvm_of(settler, id)->inferred_exits += inferred;
}

void jr_settle_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count)
{
    struct jr_settler *settler = (struct jr_settler *)flow;
    struct settled_thread *thread = live_thread(settler, id);
    if (thread == NULL || thread->is_lost) {
        tally(settler, &jvm_of(settler, id)->lost_events, count);
        return;
    }
    if (is_first_pass(settler) && !jvm_of(settler, id)->is_settled)
        count_inferred(settler, id, calls, count);
    for (size_t done = 0; done < count; done++) {
        const size_t balanced =
            jr_stack_apply(&thread->stack, calls + done, count - done, &settler->error);
        if (balanced > 0)
            settler->next->calls(settler->next, id, calls + done, balanced);
        done += balanced;
        /* What stopped it is an exit with no entry. */
        tally(settler, &jvm_of(settler, id)->repairs, done < count);
    }
}

static struct settled_thread *begin(struct jr_settler *settler, uint32_t id, bool resumed)
{
    struct settled_thread *thread = jr_slot_get(&settler->threads, id, sizeof *thread);
    check_memory(settler, thread != NULL);
    if (thread == NULL)
        return NULL;
    struct jr_thread *entry = &settler->catalogue->threads.items[id];
    thread->id = id;
    thread->jvm = entry->jvm;
    if (is_first_pass(settler))
        entry->start = settler->now;
    jr_note_answer(&settler->notes, jr_map_take(&settler->start_notes, id), settler->now, 0);
    jr_settle_emit(settler, id,
                   (struct jr_event){.kind = JR_EVENT_THREAD_START, .thread_start = {resumed}});
    return thread;
}

void jr_settle_release_thread(void *slot)
{
    struct settled_thread *thread = slot;
    free(thread->stack.items);
    free(thread->joiners.items);
    jr_map_free(&thread->open_spans);
    free(thread);
}

void jr_settle_end(struct jr_settler *settler, struct settled_thread *thread, bool open)
{
    const uint32_t id = thread->id;
    if (!open) {
        jr_settle_release_joiners(settler, thread);
        /* A thread that has ended is in no call, so these lost their exits to an exception. */
        while (thread->stack.count > 0 && !thread->is_lost && !jr_failed(&settler->error))
            jr_settle_calls(&settler->flow, id,
                            &(struct jr_call){settler->now, JR_EXIT_INFERRED, 0}, 1);
    }
    jr_settle_leave_queue(settler, thread);
    for (size_t i = 0; i < thread->open_spans.capacity; i++)
        jr_note_answer(&settler->notes, thread->open_spans.slots[i].value, settler->now, 0);
    jr_settle_emit(settler, id,
                   (struct jr_event){.kind = JR_EVENT_THREAD_END, .thread_end = {open}});
    if (is_first_pass(settler))
        settler->catalogue->threads.items[id].end = settler->now;
    check_memory(settler, JR_EXTEND(settler->ended, id + 1U) && (settler->ended.items[id] = true));
    jr_slot_drop(&settler->threads, id, jr_settle_release_thread);
}

static void fall_into_hole(struct jr_settler *settler, struct settled_thread *thread,
                           uint64_t depth)
{
    struct jr_jvm *jvm = jvm_of(settler, thread->id);
    tally(settler, &jvm->lost_events, !thread->is_lost && (jvm->flaws & JR_FLAW_WRAPPED) == 0);
    if (thread->state != JR_RUNNING)
        jr_settle_state(settler, thread, JR_RUNNING, 0, 0);
    while (thread->stack.count > 0 && !thread->is_lost && !jr_failed(&settler->error))
        jr_settle_calls(&settler->flow, thread->id,
                        &(struct jr_call){settler->now, JR_EXIT_OPEN, 0}, 1);
    thread->notify_note = thread->join_note = thread->unpark_note = thread->reentry_note = 0;
    thread->stack.count = 0;
    thread->lost_depth = depth;
    thread->is_lost = depth > 0;
}

void jr_settle_switch(struct jr_settler *settler, const struct jr_event *event)
{
    const uint64_t sequence = event->switch_to.sequence;
    struct settled_thread *thread = live_thread(settler, event->thread);
    /* An ended thread may be switched to again, for an event that comes after its end. */
    if (has_ended(settler, event->thread))
        return;
    if (thread == NULL)
        thread = begin(settler, event->thread, sequence != 0);
    if (thread == NULL)
        return;
    if (thread->is_lost || sequence != thread->next_sequence ||
        event->switch_to.depth != thread->stack.count)
        fall_into_hole(settler, thread, event->switch_to.depth);
    thread->next_sequence = sequence + 1;
}

void jr_settle_stack(struct jr_settler *settler, struct settled_thread *thread,
                     const struct jr_event *event)
{
    if (!thread->is_lost || event->stack.first != thread->stack.count ||
        event->stack.depth != thread->lost_depth || thread->lost_depth > JR_MAX_DEPTH)
        return;
    const jr_id_table *methods = &settler->recordings->items[thread->jvm - 1].method_ids;
    struct jr_reader reader = jr_reader_of(event->text, event->text_length);
    while (reader.at < reader.end && thread->stack.count < thread->lost_depth) {
        const uint64_t method = jr_get_varint(&reader);
        if (method == 0 || method >= methods->count)
            return;
        check_memory(
            settler,
            JR_PUSH(thread->stack, (struct jr_call){0, methods->items[method] + JR_STEP_ENTRY, 0}));
    }
    if (thread->stack.count < thread->lost_depth)
        return;
    for (size_t i = 0; i < thread->stack.count; i++)
        thread->stack.items[i].time = settler->now;
    settler->next->calls(settler->next, thread->id, thread->stack.items, thread->stack.count);
    thread->is_lost = false;
}
