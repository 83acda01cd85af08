/*
 * The walk cannot loop. A thread that waits further up the chain is never entered again, and a move
 * to the thread that started this one, or gave it its task, always goes back in time.
 */
#include "path/follow.h"

#include "base/hash.h"
#include "base/strings.h"

#include <stdlib.h>

/* The path's stay in one thread. What lies between `from` and `now` is still to be explained. */
struct visit {
    uint64_t from, now;
    uint32_t link, thread;
    uint32_t waiter;                 /* the link that waits for this one; zero for the subject's */
    uint32_t held_lock;              /* if that is why */
    uint64_t entered;                /* `now`, as the path came */
    const struct jr_past_task *task; /* that it was running then, or NULL */
};

struct follower {
    const struct jr_catalogue *catalogue;
    const struct jr_history *history;
    jr_legs *legs;
    jr_links *links;
    struct jr_map link_ids;
    JR_ARRAY(struct visit) visits;
    bool *is_visited; /* by thread */
    uint32_t subject;
    uint64_t subject_start, subject_end;
    bool is_out_of_memory;
};

static bool equal_links(const struct jr_link *a, const struct jr_link *b)
{
    return a->parent == b->parent && a->thread == b->thread && a->via == b->via &&
           a->came_before == b->came_before && memcmp(&a->wait, &b->wait, sizeof a->wait) == 0;
}

static uint32_t link_id(struct follower *follower, struct jr_link link)
{
    uint64_t hash =
        jr_deed_hash(jr_digest(link.via, jr_map_pair(link.parent, link.thread)), &link.wait);
    for (uint64_t id = 0; (id = jr_map_get(&follower->link_ids, hash)) != 0; hash++)
        if (equal_links(&follower->links->items[id], &link))
            return (uint32_t)id;
    const size_t id = follower->links->count;
    if (JR_PUSH(*follower->links, link) && jr_map_set(&follower->link_ids, hash, id))
        return (uint32_t)id;
    follower->is_out_of_memory = true;
    return 0;
}

/* Puts the visit's time since `start` down to a link. */
static void add_leg(struct follower *follower, struct visit *visit, uint64_t start, uint32_t link,
                    enum jr_stay stay)
{
    start = JR_MAX(start, visit->from);
    if (start >= visit->now)
        return;
    const struct jr_leg leg = {
        start, visit->now, start, follower->subject, link, follower->links->items[link].thread,
        stay};
    follower->is_out_of_memory |= !JR_PUSH(*follower->legs, leg);
    visit->now = start;
}

static void begin_visit(struct follower *follower, struct visit visit)
{
    visit.entered = visit.now;
    if (visit.waiter != 0 && visit.held_lock == 0)
        visit.task = jr_history_task(follower->history, visit.thread, visit.now);
    follower->is_visited[visit.thread] = true;
    follower->is_out_of_memory |= !JR_PUSH(follower->visits, visit);
}

static void end_visit(struct follower *follower)
{
    follower->is_visited[follower->visits.items[--follower->visits.count].thread] = false;
}

static bool can_visit(const struct follower *follower, uint32_t thread)
{
    const struct jr_thread *entry = &follower->catalogue->threads.items[thread];
    return thread != 0 && !follower->is_visited[thread] && entry->kind != JR_THREAD_SYSTEM;
}

/* So that a path is the same whichever other subjects widened the window. */
static bool is_within_subject(const struct follower *follower, const struct jr_past_arrow *arrow)
{
    return arrow->at.start >= follower->subject_start && arrow->at.end <= follower->subject_end;
}

static bool could_end(const struct jr_past_arrow *arrow, const struct jr_past_wait *wait)
{
    const bool is_read = wait->deed.activity == JR_ACTIVITY_SOCKET;
    const bool is_lock = wait->deed.activity == JR_ACTIVITY_LOCK;
    const bool ends_within = arrow->at.end > wait->at.start && arrow->at.end <= wait->at.end;
    switch (arrow->kind) {
    case JR_ARROW_SOCKET:
        return is_read && ends_within;
    case JR_ARROW_UNPARK:
        /* A share of a lock wait may end before its thread runs. */
        return !is_read && (is_lock ? arrow->at.end >= wait->at.end : ends_within);
    case JR_ARROW_JOIN:
        return !is_read && ends_within;
    case JR_ARROW_NOTIFY:
        return !is_read && !is_lock && arrow->at.start == wait->at.end;
    case JR_ARROW_MESSAGE:
        return !is_lock && wait->deed.activity != JR_ACTIVITY_SLEEP &&
               arrow->at.end >= wait->at.end;
    default:
        return false;
    }
}

static bool is_service_thread(const struct follower *follower, uint32_t thread)
{
    return jr_is_service_thread(&follower->catalogue->threads.items[thread]);
}

/* The arrow that ended a wait. A message counts only where no other names a waker of its own. */
static const struct jr_past_arrow *ending_arrow(const struct follower *follower,
                                                const struct jr_past_wait *wait)
{
    const struct jr_past_arrow *second_best = NULL;
    for (const struct jr_past_arrow *arrow = jr_history_arrow(
             follower->history, wait->at.thread, JR_MAX(wait->at.start, follower->subject_start));
         arrow != NULL && arrow->at.start <= wait->at.end;
         arrow = jr_history_next_arrow(follower->history, arrow)) {
        if (!is_within_subject(follower, arrow) || !could_end(arrow, wait))
            continue;
        if (arrow->kind != JR_ARROW_MESSAGE && !is_service_thread(follower, arrow->at.other))
            return arrow;
        if (second_best == NULL ||
            (arrow->kind == JR_ARROW_MESSAGE && second_best->kind != JR_ARROW_MESSAGE))
            second_best = arrow;
    }
    return second_best;
}

static enum jr_via via_of(const struct jr_past_wait *wait, const struct jr_past_arrow *arrow)
{
    if (wait->deed.activity == JR_ACTIVITY_LOCK || arrow == NULL)
        return JR_VIA_LOCK;
    if (arrow->kind == JR_ARROW_JOIN)
        return JR_VIA_JOIN;
    if (arrow->kind == JR_ARROW_SOCKET)
        return JR_VIA_SOCKET;
    return arrow->kind == JR_ARROW_MESSAGE ? JR_VIA_MESSAGE : JR_VIA_WAKE;
}

/* Whether a wait that no thread ended is for work, or is that of a timer of the JDK's. */
static bool is_relays_wait(const struct follower *follower, const struct jr_past_wait *wait)
{
    const char *name = follower->catalogue->threads.items[wait->at.thread].name;
    return wait->deed.activity == JR_ACTIVITY_IDLE ||
           (wait->deed.activity == JR_ACTIVITY_WAIT && name != NULL &&
            (jr_has_prefix(name, "Timer-") || jr_has_suffix(name, "elayScheduler")));
}

static bool is_deadlocked(const struct follower *follower, const struct jr_past_wait *wait)
{
    for (size_t i = 0; i < follower->catalogue->deadlocks.count; i++) {
        const struct jr_deadlock *member = &follower->catalogue->deadlocks.items[i];
        if (member->thread == wait->at.thread && member->lock == wait->deed.lock &&
            member->since <= wait->at.end)
            return true;
    }
    return false;
}

static void stay_in_wait(struct follower *follower, struct visit *visit,
                         const struct jr_past_wait *wait, uint64_t start)
{
    const enum jr_activity activity = wait->deed.activity;
    if (visit->waiter != 0 && visit->held_lock == 0 && is_relays_wait(follower, wait))
        add_leg(follower, visit, visit->from, visit->waiter, JR_STAY_RELAY);
    else if (activity == JR_ACTIVITY_SLEEP || activity == JR_ACTIVITY_RUNNING)
        add_leg(follower, visit, start, visit->link, JR_STAY_BUSY);
    else
        add_leg(follower, visit, start, visit->link, JR_STAY_NO_WAKER);
}

/* Holders are read now and then, so one may have let go: it is idle, or waits for the same lock. */
static bool has_let_go(const struct visit *visit, const struct jr_past_wait *wait)
{
    return visit->held_lock != 0 &&
           (wait->deed.lock == visit->held_lock || wait->deed.activity == JR_ACTIVITY_IDLE);
}

/* Explains the visit's time back to `start`, all of which is in this wait. */
static void cross_wait(struct follower *follower, struct visit *visit,
                       const struct jr_past_wait *wait, uint64_t start)
{
    if (has_let_go(visit, wait)) {
        add_leg(follower, visit, start, visit->waiter, JR_STAY_NO_WAKER);
        return;
    }
    const struct jr_past_arrow *arrow = ending_arrow(follower, wait);
    const uint32_t holder = wait->at.other;
    const uint32_t waker = holder != 0 || arrow == NULL ? holder : arrow->at.other;
    if (waker == 0) {
        stay_in_wait(follower, visit, wait, start);
        return;
    }
    if (arrow != NULL)
        add_leg(follower, visit, JR_MAX(start, arrow->at.start), visit->link, JR_STAY_WOKEN);
    if (visit->now == start)
        return;
    if (!can_visit(follower, waker)) {
        add_leg(follower, visit, start, visit->link,
                is_deadlocked(follower, wait) ? JR_STAY_DEADLOCK : JR_STAY_NO_WAKER);
    } else if (holder == 0 && is_service_thread(follower, waker)) {
        add_leg(follower, visit, start, visit->link, JR_STAY_RELAY);
    } else {
        const enum jr_via via = via_of(wait, arrow);
        const struct visit next = {
            .from = start,
            .now = visit->now,
            .link = link_id(follower, (struct jr_link){visit->link, waker, via, false, wait->deed}),
            .thread = waker,
            .waiter = visit->link,
            .held_lock = holder != 0 ? wait->deed.lock : 0};
        visit->now = start;
        begin_visit(follower, next);
    }
}

/* Hands all that is left of the visit to the thread that set this one going. */
static void go_to_origin(struct follower *follower, struct visit *visit, uint32_t origin,
                         enum jr_via via, struct jr_deed deed)
{
    if (visit->now == visit->entered)
        add_leg(follower, visit, visit->now - 1, visit->link, JR_STAY_BUSY);
    if (visit->now == visit->from)
        return;
    struct visit next = *visit;
    if (origin != visit->thread &&
        (!can_visit(follower, origin) || is_service_thread(follower, origin))) {
        add_leg(follower, visit, visit->from, visit->waiter,
                origin == 0 ? JR_STAY_NO_WAKER : JR_STAY_RELAY);
        return;
    }
    next.link = link_id(follower, (struct jr_link){visit->link, origin, via, true, deed});
    next.thread = origin;
    end_visit(follower);
    begin_visit(follower, next);
}

static void cross_queue(struct follower *follower, struct visit *visit)
{
    const struct jr_past_task *task = visit->task;
    const struct jr_deed queue = {.name = task->executor};
    add_leg(
        follower, visit, task->submitted,
        link_id(follower, (struct jr_link){visit->link, visit->thread, JR_VIA_QUEUE, true, queue}),
        JR_STAY_BUSY);
    go_to_origin(follower, visit, task->at.other, JR_VIA_TASK, queue);
}

static void cross_start(struct follower *follower, struct visit *visit)
{
    const struct jr_past_arrow *arrow = jr_history_arrow(follower->history, visit->thread, 0);
    while (arrow != NULL && arrow->kind != JR_ARROW_START && arrow->at.start <= visit->now)
        arrow = jr_history_next_arrow(follower->history, arrow);
    if (arrow == NULL || arrow->kind != JR_ARROW_START || !is_within_subject(follower, arrow) ||
        visit->held_lock != 0) {
        add_leg(follower, visit, visit->from, visit->waiter, JR_STAY_NO_WAKER);
        return;
    }
    add_leg(follower, visit, arrow->at.start, visit->link, JR_STAY_WOKEN);
    go_to_origin(follower, visit, arrow->at.other, JR_VIA_WAKE, (struct jr_deed){0});
}

static void step_back(struct follower *follower, struct visit *visit)
{
    const struct jr_thread *thread = &follower->catalogue->threads.items[visit->thread];
    uint64_t floor = visit->from;
    if (visit->waiter != 0) {
        add_leg(follower, visit, thread->end, visit->waiter, JR_STAY_NO_WAKER);
        floor = JR_MAX(floor, visit->task != NULL ? visit->task->at.start : thread->start);
    }
    if (visit->now == visit->from) {
        end_visit(follower);
    } else if (visit->now <= floor) {
        (visit->task != NULL ? cross_queue : cross_start)(follower, visit);
    } else {
        const struct jr_past_wait *wait =
            jr_history_wait(follower->history, visit->thread, visit->now);
        if (wait != NULL && wait->at.end >= visit->now)
            cross_wait(follower, visit, wait, JR_MAX(floor, wait->at.start));
        else
            add_leg(follower, visit, wait != NULL ? JR_MAX(floor, wait->at.end) : floor,
                    visit->link, JR_STAY_BUSY);
    }
}

bool jr_follow(const struct jr_catalogue *catalogue, const struct jr_history *history,
               const struct jr_subject *subjects, size_t count, jr_legs *legs, jr_links *links)
{
    struct follower follower = {catalogue, history, legs, links,
                                .is_visited = calloc(catalogue->threads.count, sizeof(bool))};
    follower.is_out_of_memory = follower.is_visited == NULL || !JR_EXTEND(*links, 1);
    for (; follower.subject < count && !follower.is_out_of_memory; follower.subject++) {
        const struct jr_subject *subject = &subjects[follower.subject];
        follower.subject_start = subject->start;
        follower.subject_end = subject->start + subject->duration;
        const uint32_t link = link_id(&follower, (struct jr_link){.thread = subject->thread});
        begin_visit(&follower, (struct visit){follower.subject_start, follower.subject_end, link,
                                              .thread = subject->thread});
        while (follower.visits.count > 0 && !follower.is_out_of_memory)
            step_back(&follower, &follower.visits.items[follower.visits.count - 1]);
    }
    free(follower.is_visited);
    free(follower.visits.items);
    jr_map_free(&follower.link_ids);
    return !follower.is_out_of_memory;
}
