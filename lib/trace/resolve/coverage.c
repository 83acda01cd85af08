/*
 * A platform thread writes to one stream, so its silence counts while that stream is whole. A
 * virtual thread that has left its carrier may go on in any stream. Whether it did shows only at
 * its next switch, so the first pass notes where its records stopped, and later ones hide it there.
 */
#include "trace/resolve/coverage.h"

#include <utlist.h>

struct resolver_coverage {
    JR_ARRAY(struct thread_coverage *) streams; /* the threads that each was the last to hold */
    JR_ARRAY(struct jr_heap_entry) early_ends;  /* a time and a thread, from the first pass */
};

/* The latest stretch in which records are missing, and the end of the one before it. */
struct jvm_coverage {
    uint64_t from, until, earlier_until;
};

struct thread_coverage {
    struct resolved_thread *thread;
    struct thread_coverage *prev, *next;
    uint32_t stream;
    bool is_mounted;
};

bool jr_is_whole_since(const struct resolved_jvm *jvm, uint64_t time)
{
    return time >= jvm->coverage->until;
}

uint64_t jr_known_until(const struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                        uint64_t since)
{
    if (jr_is_whole_since(jvm, since))
        return resolver->now;
    return since < jvm->coverage->earlier_until ? since : JR_MAX(since, jvm->coverage->from);
}

static void note_loss(struct jr_resolver *resolver, const struct resolved_jvm *jvm, uint64_t from,
                      uint64_t until)
{
    struct jvm_coverage *loss = jvm->coverage;
    struct jr_jvm *entry = jvm->entry;
    if (until <= loss->until)
        return;
    if (from > loss->until)
        *loss = (struct jvm_coverage){from, .earlier_until = loss->until};
    loss->until = until;
    if (is_first_pass(resolver) && from < jr_jvm_whole_until(entry) && until > entry->start)
        entry->partial_head_ns = JR_MIN(until, entry->end) - entry->start;
    emit(resolver, entry->system_thread,
         &(struct jr_event){.kind = JR_EVENT_GAP,
                            .gap = {JR_MAX(until, resolver->now) - resolver->now}});
}

static void move_to_stream(struct jr_resolver *resolver, struct resolved_thread *thread,
                           uint32_t stream)
{
    struct resolver_coverage *coverage = resolver->coverage;
    struct thread_coverage *own = thread->coverage;
    if (own->stream == stream)
        return;
    if (own->stream != 0)
        DL_DELETE(coverage->streams.items[own->stream], own);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers */
    check_memory(resolver, JR_EXTEND(coverage->streams, stream + 1U));
    own->thread = thread;
    own->stream = jr_failed(&resolver->error) ? 0 : stream;
    if (own->stream != 0)
        DL_APPEND(coverage->streams.items[stream], own);
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    move_to_stream(resolver, thread, 0);
}

static void hide(struct jr_resolver *resolver, uint32_t id)
{
    struct resolved_thread *thread = live_thread(resolver, id);
    if (thread == NULL || thread->is_hidden)
        return;
    jr_walk_thread(&resolver->walk, id, resolver->now + 1);
    emit(resolver, id, &(struct jr_event){.kind = JR_EVENT_THREAD_END, .thread_end = {true}});
    thread->is_hidden = true;
    thread->end = resolver->now;
}

void jr_find_end(struct jr_resolver *resolver, struct resolved_thread *thread, bool has_jump)
{
    if (has_jump && jr_is_whole_since(thread->jvm, thread->last_record))
        note_loss(resolver, thread->jvm, thread->last_record, resolver->now);
    if (thread->is_hidden)
        return;
    if (has_jump)
        thread->end = thread->last_record;
    else if (thread->is_virtual && !thread->coverage->is_mounted)
        thread->end = jr_known_until(resolver, thread->jvm, thread->last_record);
    else
        thread->end = resolver->now;
    if (thread->end < resolver->now && is_first_pass(resolver))
        check_memory(resolver, JR_PUSH(resolver->coverage->early_ends,
                                       (struct jr_heap_entry){thread->end, thread->id}));
}

/* A virtual thread's records may have stopped at an earlier loss, which jr_find_end works out. */
static void lose(struct jr_resolver *resolver, const struct resolved_thread *thread,
                 uint64_t whole_from)
{
    if (!thread->is_virtual || thread->coverage->is_mounted || thread->last_record >= whole_from)
        hide(resolver, thread->id);
}

static void take_loss(struct jr_resolver *resolver, struct resolved_thread *thread,
                      const struct jr_event *event)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    const struct resolver_coverage *coverage = resolver->coverage;
    const uint64_t stream = event->loss.stream;
    const uint64_t whole_from = jvm->coverage->until;
    note_loss(resolver, jvm, event->time,
              JR_MIN(event->loss.duration, jvm->entry->end + 1 - event->time) + event->time);
    if (thread != NULL)
        lose(resolver, thread, whole_from);
    while (stream < coverage->streams.count && coverage->streams.items[stream] != NULL) {
        thread = coverage->streams.items[stream]->thread;
        lose(resolver, thread, whole_from);
        move_to_stream(resolver, thread, 0);
    }
}

static void take_move(struct jr_resolver *resolver, struct resolved_thread *thread,
                      const struct jr_event *event)
{
    if (event->kind == JR_EVENT_SWITCH)
        move_to_stream(resolver, thread, (uint32_t)event->switch_to.stream);
    else if (event->kind == JR_EVENT_MOUNT || event->end.kind == JR_EVENT_MOUNT)
        thread->coverage->is_mounted =
            event->kind == JR_EVENT_MOUNT && event->mount.duration == JR_UNTIL_END;
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    struct resolver_coverage *coverage = resolver->coverage;
    coverage->streams.count = 0;
    for (size_t i = 0; !is_last && i < coverage->early_ends.count; i++)
        set_timer(resolver, JR_STAGE_coverage, coverage->early_ends.items[i].key,
                  (uint32_t)coverage->early_ends.items[i].value);
    if (is_last) {
        free(coverage->streams.items);
        free(coverage->early_ends.items);
    }
}

const struct jr_stage jr_coverage_stage = {
    sizeof(struct resolver_coverage),
    sizeof(struct jvm_coverage),
    sizeof(struct thread_coverage),
    {{take_loss,
      {JR_EVENT_LOSS},
      .takes_event = true,
      .needs_no_thread = true,
      .changes_threads = true},
     {take_move, .kinds = {JR_EVENT_SWITCH, JR_EVENT_MOUNT, JR_EVENT_END}}},
    .end_thread = end_thread,
    .timer = hide,
    .end_pass = end_pass,
};
