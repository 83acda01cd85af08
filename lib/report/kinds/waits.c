/* The waits report: where threads waited, for what, and where the thread that ended it was. */
#include "base/slots.h"
#include "base/units.h"
#include "report/report.h"

enum {
    ACTIVITY,
    OBJECT,
    SITE,
    WAKER_SITE
};

enum {
    COUNT,
    TOTAL,
    LONGEST
};

/* What the latest wait has put into one row so far. */
struct part {
    size_t row;     /* its place among the groups, plus one */
    uint64_t since; /* of the wait */
    uint64_t end, time;
};

struct waiter {
    /* The class that it is about to park for, and the same for its present state. */
    uint32_t next_blocker, blocker;
    struct part waiting, ready;
};

struct waits {
    struct jr_collector collector;
    jr_slots waiters; /* by thread */
};

static struct waiter *waiter_of(struct jr_sink *sink, const struct jr_live_thread *thread)
{
    struct waiter *waiter =
        jr_slot_get(&((struct waits *)sink)->waiters, thread->id, sizeof *waiter);
    if (waiter == NULL)
        jr_fail_memory(jr_collector_of(sink)->query->error);
    return waiter;
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    jr_count_skipped_stacks(jr_collector_of(sink)->query, event);
    if (thread == NULL || (event->kind != JR_EVENT_PARK && event->kind != JR_EVENT_STATE))
        return;
    struct waiter *waiter = waiter_of(sink, thread);
    if (waiter != NULL && event->kind == JR_EVENT_PARK) {
        waiter->next_blocker = (uint32_t)event->park.blocker;
    } else if (waiter != NULL) {
        waiter->blocker = waiter->next_blocker;
        waiter->next_blocker = 0;
    }
}

static bool is_io(const struct jr_live_thread *thread)
{
    return thread->activity == JR_ACTIVITY_SOCKET || thread->activity == JR_ACTIVITY_FILE ||
           (thread->activity == JR_ACTIVITY_IDLE && (thread->io_target | thread->io_frame) != 0);
}

/* Once woken, a thread that is not yet on a CPU is no longer its waker's fault. */
static struct jr_group_key key_of(struct jr_query *query, const struct jr_live_thread *thread,
                                  const struct waiter *waiter)
{
    const uint32_t frame = is_io(thread) && thread->io_frame != 0 ? thread->io_frame
                           : thread->state != JR_RUNNING          ? thread->wait_frame
                                                                  : 0;
    const uint32_t site = jr_query_site(query, frame, jr_innermost(thread));
    if (is_io(thread))
        return JR_KEY(thread->activity, 0, site, 0);
    return JR_KEY(thread->activity,
                  thread->lock != 0 ? query->catalogue->locks.items[thread->lock].class_name
                                    : waiter->blocker,
                  site,
                  thread->activity == JR_ACTIVITY_READY
                      ? 0
                      : jr_query_site(query, thread->waker_frame, thread->holder_method));
}

static void add_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_collector *collector = jr_collector_of(sink);
    const bool is_waiting = thread->state != JR_RUNNING && thread->activity != JR_ACTIVITY_CPU;
    if ((!is_waiting && !is_io(thread)) ||
        !jr_wants_activity(collector->query->selection, thread->activity))
        return;
    struct waiter *waiter = waiter_of(sink, thread);
    if (waiter == NULL)
        return;
    struct jr_group *group = jr_groups_at(
        &collector->groups, key_of(collector->query, thread, waiter), collector->query->error);
    if (jr_failed(collector->query->error))
        return;

    struct part *part = thread->activity == JR_ACTIVITY_READY ? &waiter->ready : &waiter->waiting;
    const size_t row = (size_t)(group - collector->groups.list.items) + 1;
    const bool goes_on = part->row == row && (is_io(thread) ? part->end == thread->activity_since
                                                            : part->since == thread->state_since);
    const uint64_t stretch = time - thread->activity_since;
    *part = (struct part){row, thread->state_since, time, (goes_on ? part->time : 0) + stretch};
    group->sum[COUNT] += !goes_on;
    group->sum[TOTAL] += stretch;
    group->sum[LONGEST] = JR_MAX(group->sum[LONGEST], part->time);
}

static void forget_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    jr_slot_drop(&((struct waits *)sink)->waiters, thread->id, free);
}

static void add_row(struct jr_query *query, const struct jr_group *group)
{
    const uint32_t *key = group->key.id;
    JR_ADD_ROW(&query->table, jr_word_cell(JR_FIELD_ACTIVITY, key[ACTIVITY]),
               jr_name_cell(query, key[OBJECT]), jr_site_cell(query, key[SITE]),
               jr_site_cell(query, key[WAKER_SITE]), jr_count_cell(group->sum[COUNT]),
               jr_time_cell(group->sum[TOTAL]), jr_time_cell(group->sum[LONGEST]));
}

static bool is_idle(const struct jr_group *group)
{
    return group->key.id[ACTIVITY] == JR_ACTIVITY_IDLE;
}

/* A server's idle workers would lead the table, above the waits that someone can act on. */
static void add_rows(struct jr_query *query, const struct jr_groups *groups)
{
    bool omits_idle = false;
    for (size_t i = 0; i < groups->list.count; i++)
        omits_idle |= query->may_omit_idle && !is_idle(&groups->list.items[i]);
    uint64_t omitted_time = 0;
    for (size_t i = 0; i < groups->list.count && !jr_failed(query->error); i++) {
        const struct jr_group *group = &groups->list.items[i];
        if (omits_idle && is_idle(group))
            omitted_time += group->sum[TOTAL];
        else
            add_row(query, group);
    }
    if (omitted_time > 0)
        jr_query_warn(query, "this leaves out %s of waiting for work; --activity idle shows it",
                      jr_format_time(omitted_time).text);
}

static void fill(struct jr_query *query)
{
    struct waits waits = {
        .collector = {
            {.activity_end = add_stretch, .event = take_event, .thread_end = forget_thread},
            .query = query}};
    if (jr_collect(&waits.collector, NULL)) {
        jr_map_free(&waits.collector.groups.places);
        add_rows(query, &waits.collector.groups);
        jr_warn_of_skipped_stacks(query);
    }
    jr_groups_free(&waits.collector.groups);
    jr_slots_free(&waits.waiters, free);
}

const struct jr_report jr_waits_report = {
    .name = "waits",
    .headings = {{"activity", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_ACTIVITY},
                 {"object", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .group = "stacks"},
                 {"waker_site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .group = "stacks"},
                 {"count", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME}},
    .order = {{"total_ns", JR_DESCENDING}},
    .group = "locks",
    .other_group = "io",
    .takes_activity = true,
    .nothing = "No thread waited.",
    .fill = fill,
};
