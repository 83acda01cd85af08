/* Arrows, and the two kinds that come from threads' lives: start and join. */
#include "trace/settle/settler.h"

void jr_settle_arrow(struct jr_settler *settler, enum jr_arrow_kind kind, uint32_t from,
                     uint32_t to, uint64_t end)
{
    /* It goes with the end that is acting now, whose order with its calls is known. */
    const bool is_at_target = kind == JR_ARROW_HAND_OFF || live_thread(settler, from) == NULL;
    jr_settle_emit(settler, is_at_target ? to : from,
                   (struct jr_event){.kind = JR_EVENT_ARROW,
                                     .arrow = {kind, end - JR_MIN(end, settler->now), from, to}});
}

uint64_t jr_settle_hope(struct jr_settler *settler, enum jr_arrow_kind kind, uint32_t from,
                        uint32_t to)
{
    struct jr_note note;
    const uint64_t id = jr_note_open(&settler->notes, &note);
    if (note.is_answered)
        jr_settle_arrow(settler, kind, from, to, note.time);
    return id;
}

void jr_settle_spawn(struct jr_settler *settler, const struct jr_event *event)
{
    const uint32_t child = (uint32_t)event->spawn.child;
    if (child == 0 || live_thread(settler, event->thread) == NULL ||
        jr_map_get(&settler->start_notes, child) != 0)
        return;
    const uint64_t note = jr_settle_hope(settler, JR_ARROW_START, event->thread, child);
    check_memory(settler, jr_map_set(&settler->start_notes, child, note));
}

void jr_settle_await(struct jr_settler *settler, struct settled_thread *thread, uint32_t joined)
{
    struct settled_thread *awaited = live_thread(settler, joined);
    thread->joined = joined;
    /* A thread's end is recorded a moment before a joiner can see it. */
    if (has_ended(settler, joined))
        thread->join_note = jr_settle_hope(settler, JR_ARROW_JOIN, joined, thread->id);
    else if (awaited == NULL && joined != 0)
        check_memory(settler, jr_map_set(&settler->early_joiners, joined, thread->id));
    else if (awaited != NULL && (awaited->joiners.count == 0 ||
                                 awaited->joiners.items[awaited->joiners.count - 1] != thread->id))
        check_memory(settler, JR_PUSH(awaited->joiners, thread->id));
}

static void release_joiner(struct jr_settler *settler, uint32_t ended,
                           struct settled_thread *joiner)
{
    if (joiner != NULL && joiner->joined == ended && joiner->join_note == 0)
        joiner->join_note = jr_settle_hope(settler, JR_ARROW_JOIN, ended, joiner->id);
}

void jr_settle_release_joiners(struct jr_settler *settler, const struct settled_thread *ended)
{
    release_joiner(settler, ended->id,
                   live_thread(settler, jr_map_take(&settler->early_joiners, ended->id)));
    for (size_t i = 0; i < ended->joiners.count; i++)
        release_joiner(settler, ended->id, live_thread(settler, ended->joiners.items[i]));
}
