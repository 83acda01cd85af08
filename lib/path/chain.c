#include "path/chain.h"

#include <stdlib.h>

static bool check_memory(const struct jr_follower *follower, bool has_memory)
{
    return has_memory || jr_fail_memory(follower->links.error);
}

bool jr_follower_open(struct jr_follower *follower)
{
    follower->places = calloc(follower->catalogue->threads.count, sizeof *follower->places);
    return check_memory(follower, follower->places != NULL && JR_EXTEND(*follower->links.links, 1));
}

jr_segments jr_follower_close(struct jr_follower *follower)
{
    free(follower->places);
    free(follower->chain.items);
    free(follower->steps.items);
    jr_map_free(&follower->links.ids);
    return follower->segments;
}

/* A task that ran at once, in the thread that handed it over, starts at that very time. */
static const struct jr_past_task *task_of(const struct jr_follower *follower, uint32_t thread,
                                          uint64_t time)
{
    const struct jr_past_task *task = jr_history_task(follower->history, thread, time);
    return task != NULL && task == follower->left_task && task->at.start == time ? NULL : task;
}

void jr_chain_push(struct jr_follower *follower, struct jr_chain_entry entry, uint64_t acted_at)
{
    const struct jr_chain_entry fresh = {entry.link,
                                         entry.thread,
                                         entry.earliest,
                                         entry.asked_at,
                                         entry.request,
                                         entry.least_length,
                                         entry.stays,
                                         acted_at,
                                         entry.stays ? NULL
                                                     : task_of(follower, entry.thread, acted_at),
                                         .hidden_place = follower->places[entry.thread]};
    if (check_memory(follower, JR_PUSH(follower->chain, fresh)))
        follower->places[entry.thread] = (uint32_t)follower->chain.count;
}

void jr_chain_pop(struct jr_follower *follower)
{
    const struct jr_chain_entry *last = &follower->chain.items[--follower->chain.count];
    follower->places[last->thread] = last->hidden_place;
}

/* A request that was left off goes on in whichever thread works for it. */
size_t jr_chain_return_length(const struct jr_follower *follower, uint32_t thread, uint64_t time)
{
    const uint32_t least = jr_chain_last(follower)->least_length;
    if (least == 1 && follower->chain.items->is_suspended &&
        jr_works_for(follower->history, follower->catalogue, follower->execution, thread, time))
        return 1;
    return follower->places[thread] >= least ? follower->places[thread] : 0;
}

const struct jr_chain_entry *jr_chain_waiter(const struct jr_follower *follower, uint32_t thread)
{
    const uint32_t place = follower->places[thread];
    if (place == 0 || place == follower->chain.count)
        return NULL;
    const struct jr_chain_entry *entry = &follower->chain.items[place - 1];
    return !entry->is_suspended && entry->wait.at.start < follower->now ? entry : NULL;
}

void jr_chain_move(struct jr_follower *follower, uint32_t thread, uint64_t acted_at,
                   enum jr_via via)
{
    const size_t length = jr_chain_return_length(follower, thread, acted_at);
    while (length != 0 && follower->chain.count > length)
        jr_chain_pop(follower);
    struct jr_chain_entry entry = *jr_chain_last(follower);
    if (entry.thread != thread)
        entry.link = jr_link_replace(&follower->links, entry.link, thread, via);
    if (jr_follower_thread(follower, thread)->jvm !=
        jr_follower_thread(follower, entry.thread)->jvm)
        entry.request = 0;
    entry.thread = thread;
    jr_chain_pop(follower);
    jr_chain_push(follower, entry, acted_at);
}

/* Moves the present back to `start`, and gives the time that this passes. */
static uint64_t go_back(struct jr_follower *follower, uint64_t start)
{
    const uint64_t end = follower->now;
    follower->now = JR_MIN(end, JR_MAX(start, jr_chain_last(follower)->earliest));
    return end - follower->now;
}

static void add_segment(struct jr_follower *follower, uint64_t start, struct jr_segment segment)
{
    segment.end = follower->now;
    if (go_back(follower, start) == 0)
        return;
    segment.start = follower->now;
    segment.samples_until = JR_MAX(segment.end, segment.samples_until);
    segment.thread = follower->links.links->items[segment.link].thread;
    check_memory(follower, JR_PUSH(follower->segments, segment));
}

/* The last thread's time at a safepoint goes to the thread that held that up. */
void jr_chain_add_segment(struct jr_follower *follower, uint64_t start, uint32_t link,
                          enum jr_reason reason)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    struct jr_segment segment = {.link = link, .reason = reason};
    if (link != last->link) {
        add_segment(follower, start, segment);
        return;
    }
    segment.samples_until = JR_MIN(last->acted_at, jr_execution_end(follower->execution));
    start = JR_MAX(start, last->earliest);
    while (follower->now > start) {
        const struct jr_past_stop *stop =
            JR_LAST_BEFORE(follower->history->stops, last->thread, follower->now);
        add_segment(follower, stop != NULL ? JR_MAX(start, stop->at.end) : start, segment);
        if (stop == NULL || follower->now == start)
            return;
        const struct jr_link last_to_stop = {link, stop->at.other, JR_VIA_SAFEPOINT,
                                             .wait.activity = JR_ACTIVITY_SAFEPOINT};
        add_segment(
            follower, JR_MAX(start, stop->at.start),
            (struct jr_segment){.frame = stop->frame,
                                .link = jr_link_extend(&follower->links, last_to_stop, true)});
    }
}

void jr_chain_add_step(struct jr_follower *follower, uint64_t start, uint32_t link,
                       enum jr_reason reason, const struct jr_action *action)
{
    const uint64_t duration = go_back(follower, start);
    const struct jr_step step = {follower->now, duration, link, reason, *action};
    check_memory(follower, duration == 0 || JR_PUSH(follower->steps, step));
}

void jr_chain_add_waiting(struct jr_follower *follower, const struct jr_chain_entry *entry,
                          uint64_t start, enum jr_reason reason)
{
    start = JR_MAX(start, JR_MAX(entry->wait.first_start, entry->asked_at));
    if (entry->is_suspended)
        jr_chain_add_step(follower, start, entry->link, reason, &entry->wait.action);
    else
        jr_chain_add_segment(follower, start, entry->link, reason);
}

static uint32_t queue_link(struct jr_follower *follower, uint32_t thread, enum jr_via via,
                           uint32_t executor)
{
    const struct jr_link link = {jr_chain_last(follower)->link, thread, via,
                                 .wait.object = executor};
    return jr_link_extend(&follower->links, link, true);
}

void jr_chain_add_queueing(struct jr_follower *follower, uint64_t start, enum jr_via via,
                           uint32_t executor)
{
    if (start < follower->now)
        jr_chain_add_segment(follower, start,
                             queue_link(follower, jr_chain_last(follower)->thread, via, executor),
                             JR_REASON_NONE);
}

/* The time goes to the threads that ran meanwhile on the carrier that this one got in the end. */
static void add_unmounted(struct jr_follower *follower, uint64_t start, uint32_t carrier,
                          enum jr_reason reason)
{
    while (follower->now > start) {
        const struct jr_interval *other =
            JR_LAST_BEFORE(follower->history->carried, carrier, follower->now);
        jr_chain_add_segment(follower, other != NULL ? JR_MAX(start, other->end) : start,
                             jr_chain_last(follower)->link, reason);
        if (other != NULL && follower->now > start)
            jr_chain_add_segment(follower, JR_MAX(start, other->start),
                                 queue_link(follower, other->other, JR_VIA_CARRIER, 0),
                                 JR_REASON_NONE);
    }
}

void jr_chain_add_running(struct jr_follower *follower, uint64_t start, enum jr_reason reason)
{
    const struct jr_chain_entry *last = jr_chain_last(follower);
    const struct jr_history *history = follower->history;
    start = JR_MAX(start, last->earliest);
    while (follower->now > start) {
        const struct jr_interval *mount =
            JR_LAST_BEFORE(history->mounts, last->thread, follower->now);
        const struct jr_interval *next =
            JR_FIRST_FROM(history->mounts, last->thread, follower->now);
        if (mount != NULL && mount->end >= follower->now)
            jr_chain_add_segment(follower, JR_MAX(start, mount->start), last->link, reason);
        else
            add_unmounted(follower, mount != NULL ? JR_MAX(start, mount->end) : start,
                          next != NULL ? next->other : 0, reason);
    }
}
