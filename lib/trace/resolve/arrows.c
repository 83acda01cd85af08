/* Arrows, and the two kinds that come from threads' lives: start and join. */
#include "trace/resolve/rules.h"

void jr_resolve_arrow(struct jr_resolver *resolver, enum jr_arrow_kind kind, uint32_t from,
                      uint32_t to, uint64_t end)
{
    /* The event goes on the thread that acts now, where its place among the calls is known. */
    const bool is_at_target = kind == JR_ARROW_HAND_OFF || live_thread(resolver, from) == NULL;
    emit(resolver, is_at_target ? to : from,
         (struct jr_event){.kind = JR_EVENT_ARROW,
                           .arrow = {kind, end - JR_MIN(end, resolver->now), from, to}});
}

uint64_t jr_resolve_ask_arrow(struct jr_resolver *resolver, enum jr_question_kind question,
                              enum jr_arrow_kind kind, uint32_t from, uint32_t to)
{
    struct jr_answer answer;
    const uint64_t id = ask(resolver, question, to, &answer);
    if (answer.is_known)
        jr_resolve_arrow(resolver, kind, from, to, answer.time);
    return id;
}

void jr_resolve_spawn(struct jr_resolver *resolver, const struct jr_event *event)
{
    const uint32_t child = (uint32_t)event->spawn.child;
    if (child == 0 || live_thread(resolver, event->thread) == NULL ||
        jr_map_get(&resolver->start_questions, child) != 0)
        return;
    const uint64_t question =
        jr_resolve_ask_arrow(resolver, JR_QUESTION_START, JR_ARROW_START, event->thread, child);
    check_memory(resolver, jr_map_set(&resolver->start_questions, child, question));
}

void jr_resolve_await(struct jr_resolver *resolver, struct resolver_thread *thread, uint32_t joined)
{
    struct resolver_thread *awaited = live_thread(resolver, joined);
    thread->joined = joined;
    /* A thread's end is recorded a moment before a joiner can see it. */
    if (has_ended(resolver, joined))
        thread->join_question =
            jr_resolve_ask_arrow(resolver, JR_QUESTION_JOIN, JR_ARROW_JOIN, joined, thread->id);
    else if (awaited == NULL && joined != 0)
        check_memory(resolver, jr_map_set(&resolver->early_joiners, joined, thread->id));
    else if (awaited != NULL && (awaited->joiners.count == 0 ||
                                 awaited->joiners.items[awaited->joiners.count - 1] != thread->id))
        check_memory(resolver, JR_PUSH(awaited->joiners, thread->id));
}

static void release_joiner(struct jr_resolver *resolver, uint32_t ended,
                           struct resolver_thread *joiner)
{
    if (joiner != NULL && joiner->joined == ended && joiner->join_question == 0)
        joiner->join_question =
            jr_resolve_ask_arrow(resolver, JR_QUESTION_JOIN, JR_ARROW_JOIN, ended, joiner->id);
}

void jr_resolve_release_joiners(struct jr_resolver *resolver, const struct resolver_thread *ended)
{
    release_joiner(resolver, ended->id,
                   live_thread(resolver, jr_map_take(&resolver->early_joiners, ended->id)));
    for (size_t i = 0; i < ended->joiners.count; i++)
        release_joiner(resolver, ended->id, live_thread(resolver, ended->joiners.items[i]));
}
