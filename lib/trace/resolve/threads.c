#include "trace/resolve/threads.h"

#include "format/limits.h"
#include "stages/stack.h"
#include "trace/resolve/coverage.h"

#include <string.h>

struct resolver_threads {
    JR_ARRAY(bool) has_ended;
};

struct thread_threads {
    uint64_t next_sequence; /* of its next SWITCH; any other number means that records were lost */
    /* While this is not zero, the thread's stack has so many calls, of which `known` are known. */
    uint64_t unknown_depth;
    jr_calls known;
};

bool jr_has_ended(const struct jr_resolver *resolver, uint32_t id)
{
    return id < resolver->threads->has_ended.count && resolver->threads->has_ended.items[id];
}

void jr_emit_arrow(struct jr_resolver *resolver, enum jr_arrow_kind kind, uint32_t from,
                   uint32_t to, uint64_t end)
{
    /* The event goes on the thread that acts now, where its place among the calls is known. */
    const bool is_at_target = kind == JR_ARROW_HAND_OFF || live_thread(resolver, from) == NULL;
    /* A task's arrow ends at a record of its worker, which may have begun again by then. */
    if (!is_hidden(resolver, from) && (kind == JR_ARROW_TASK || !is_hidden(resolver, to)))
        emit(resolver, is_at_target ? to : from,
             &(struct jr_event){.kind = JR_EVENT_ARROW,
                                .arrow = {kind, end - JR_MIN(end, resolver->now), from, to}});
}

bool jr_resolve_calls(struct jr_resolver *resolver, uint32_t id, const struct jr_call *calls,
                      size_t count)
{
    struct resolved_thread *thread = live_thread(resolver, id);
    struct jr_jvm *jvm = jvm_of(resolver, id)->entry;
    if (thread != NULL)
        thread->last_record = JR_MAX(thread->last_record, calls[count - 1].time);
    if (thread == NULL || thread->is_hidden || thread->threads->unknown_depth > 0) {
        tally(resolver, &jvm->lost_events, count);
        return false;
    }
    uint64_t inferred = 0;
    for (size_t i = 0, end = is_first_pass(resolver) ? count : 0; i < end; i++)
        inferred += calls[i].step == JR_EXIT_INFERRED;
    tally(resolver, &jvm->inferred_exits, inferred);
    for (size_t done = 0; done < count; done++) {
        const size_t balanced =
            jr_stack_apply(&thread->stack, calls + done, count - done, &resolver->error);
        if (balanced > 0)
            resolver->next->calls(resolver->next, id, calls + done, balanced);
        done += balanced;
        /* What stopped the batch is an exit with no entry. */
        tally(resolver, &jvm->repairs, done < count);
    }
    return true;
}

struct resolved_thread *jr_begin_thread(struct jr_resolver *resolver, uint32_t id, bool resumed)
{
    check_memory(resolver, JR_EXTEND(resolver->live_threads, id + 1U));
    struct resolved_thread *thread =
        jr_failed(&resolver->error) ? NULL : jr_new_with_parts(resolver, sizeof *thread, true);
    if (thread == NULL)
        return NULL;
    struct jr_thread *entry = &resolver->catalogue->threads.items[id];
    resolver->live_threads.items[id] = thread;
    thread->id = id;
    thread->is_virtual = entry->kind == JR_THREAD_VIRTUAL;
    thread->jvm = jvm_of(resolver, id);
    thread->start = thread->last_record = resolver->now;
    if (is_first_pass(resolver) && (entry->gaps & JR_THREAD_HAS_GAPS) == 0) {
        entry->start = resolver->now;
        entry->gaps = resumed ? JR_THREAD_BEGINS_LATE : 0;
    }
    emit(resolver, id,
         &(struct jr_event){.kind = JR_EVENT_THREAD_START, .thread_start = {resumed}});
    JR_TELL_STAGES(begin_thread, resolver, thread);
    return thread;
}

void jr_free_thread(void *thread)
{
    JR_TELL_STAGES(free_thread, thread);
    free(thread);
}

static void free_thread(struct resolved_thread *thread)
{
    free(thread->stack.items);
    free(thread->threads->known.items);
}

/* The thread's `end` is set. If `is_open`, the thread goes on unrecorded. */
static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread, bool is_open)
{
    JR_TELL_STAGES(end_thread, resolver, thread);
    /* A thread that has ended is in no call, so these lost their exits to an exception. */
    for (size_t depth = thread->stack.count; !is_open && depth > 0; depth--)
        jr_resolve_calls(resolver, thread->id,
                         &(struct jr_call){resolver->now, JR_EXIT_INFERRED, 0}, 1);
    emit(resolver, thread->id,
         &(struct jr_event){.kind = JR_EVENT_THREAD_END, .thread_end = {is_open}});
    if (is_first_pass(resolver))
        resolver->catalogue->threads.items[thread->id].end = thread->end;
    jr_slot_drop(&resolver->live_threads, thread->id, jr_free_thread);
}

static void take_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    check_memory(resolver, JR_EXTEND(resolver->threads->has_ended, thread->id + 1U) &&
                               (resolver->threads->has_ended.items[thread->id] = true));
    thread->end = event->time;
    end_thread(resolver, thread, false);
}

static void take_jvm_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                         const struct jr_event *event)
{
    struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    struct jr_thread *entries = resolver->catalogue->threads.items;
    uint32_t end = event->thread + 1;
    for (; end < resolver->catalogue->threads.count && entries[end].jvm == jvm->id; end++) {
        if ((thread = live_thread(resolver, end)) != NULL) {
            jr_walk_thread(&resolver->walk, end, resolver->now + 1);
            jr_find_end(resolver, thread, false);
        }
        if (!is_first_pass(resolver))
            continue;
        if (thread != NULL && thread->end < resolver->now)
            entries[end].gaps |= JR_THREAD_ENDS_EARLY;
        if (thread == NULL && !jr_has_ended(resolver, end) && !jr_is_whole_since(jvm, 0))
            entries[end].gaps = JR_THREAD_BEGINS_LATE | JR_THREAD_ENDS_EARLY;
    }
    JR_TELL_STAGES(end_jvm, resolver, jvm);
    for (uint32_t id = event->thread + 1; id < end; id++)
        if ((thread = live_thread(resolver, id)) != NULL)
            end_thread(resolver, thread, true);
}

static bool has_jump(const struct resolved_thread *thread, const struct jr_event *event)
{
    return event->switch_to.sequence != thread->threads->next_sequence ||
           (thread->threads->unknown_depth == 0 && event->switch_to.depth != thread->stack.count);
}

static void take_switch(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    /* An ended thread may be switched to again, for an event that comes after its end. */
    if (jr_has_ended(resolver, event->thread))
        return;
    bool resumed = event->switch_to.sequence != 0;
    thread = live_thread(resolver, event->thread);
    if (thread != NULL && (thread->is_hidden || has_jump(thread, event))) {
        struct jr_jvm *jvm = thread->jvm->entry;
        tally(resolver, &jvm->lost_events, jr_jvm_is_complete(jvm));
        if (is_first_pass(resolver))
            resolver->catalogue->threads.items[thread->id].gaps |= JR_THREAD_HAS_GAPS;
        jr_find_end(resolver, thread, true);
        end_thread(resolver, thread, true);
        thread = NULL;
        resumed = true;
    }
    if (thread == NULL && (thread = jr_begin_thread(resolver, event->thread, resumed)) == NULL)
        return;
    thread->threads->next_sequence = event->switch_to.sequence + 1;
    thread->threads->unknown_depth = thread->stack.count == 0 ? event->switch_to.depth : 0;
    thread->threads->known.count = 0;
}

static void take_stack(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    jr_calls *known = &thread->threads->known;
    const uint64_t depth = thread->threads->unknown_depth;
    if (depth == 0 || depth > JR_MAX_DEPTH || event->stack.depth != depth ||
        event->stack.first != known->count)
        return;
    uint32_t method = 0;
    for (size_t at = 0; at < event->text_length && known->count < depth; at += sizeof method) {
        memcpy(&method, event->text + at, sizeof method);
        check_memory(resolver, JR_PUSH(*known, (struct jr_call){0, method + JR_STEP_ENTRY, 0}));
    }
    if (known->count < depth)
        return;
    for (size_t i = 0; i < depth; i++)
        known->items[i].time = resolver->now;
    thread->threads->unknown_depth = 0;
    jr_resolve_calls(resolver, thread->id, known->items, depth);
}

/* A thread's first SWITCH has begun it, and a value needs its call. */
static void take_start_or_value(struct jr_resolver *resolver, struct resolved_thread *thread,
                                const struct jr_event *event)
{
    if (event->kind == JR_EVENT_VALUE && thread->stack.count > 0)
        pass_on(resolver, event);
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    resolver->threads->has_ended.count = 0;
    if (is_last)
        free(resolver->threads->has_ended.items);
}

const struct jr_stage jr_threads_stage = {
    .size = sizeof(struct resolver_threads),
    .thread_size = sizeof(struct thread_threads),
    {{take_switch, {JR_EVENT_SWITCH}, .needs_no_thread = true, .changes_threads = true},
     {take_jvm_end, {JR_EVENT_JVM_END}, .needs_no_thread = true},
     {take_stack, .kinds = {JR_EVENT_STACK}},
     {take_end, {JR_EVENT_THREAD_END}, .takes_event = true, .changes_threads = true},
     {take_start_or_value, {JR_EVENT_THREAD_START, JR_EVENT_VALUE}, .takes_event = true}},
    .free_thread = free_thread,
    .end_pass = end_pass,
};
