#include "report/overview_data.h"

#include <stdlib.h>
#include <string.h>

/* The places in a share's key and sums. */
enum {
    SHARE_LOCK,
    SHARE_HOLDER,
    SHARE_HOLDER_METHOD
};
enum {
    SHARE_WAIT_NS,
    SHARE_WAITS_BEGUN /* the waits that it had the first part in */
};

/* The slowest call of a method with fewer is mostly its first, which loaded classes. */
enum {
    CALLS_OF_A_REQUEST = 100
};

static struct jr_overview_data *data_of(struct jr_sink *sink)
{
    return (struct jr_overview_data *)sink;
}

static void begin(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    data_of(sink)->threads += !thread->begins_again;
}

static void open_at_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    data_of(sink)->waiters[thread->id].end_method = jr_innermost(thread);
}

static void state_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    data_of(sink)->state_ns[thread->state] += time - thread->state_since;
}

static void add_cause(struct jr_overview_data *data, struct jr_group_key key, uint64_t time)
{
    if (key.id[JR_CAUSE_SITE] != 0 || key.id[JR_CAUSE_OBJECT] != 0)
        jr_groups_at(&data->causes, key, data->profile.collector.query->error)->sum[JR_CAUSE_NS] +=
            time;
}

static void activity_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    const jr_activity_set has_sites = 1U << JR_ACTIVITY_SOCKET | 1U << JR_ACTIVITY_FILE |
                                      1U << JR_ACTIVITY_LOCK | 1U << JR_ACTIVITY_WAIT |
                                      1U << JR_ACTIVITY_SLEEP | 1U << JR_ACTIVITY_OTHER;
    struct jr_overview_data *data = data_of(sink);
    struct jr_query *query = data->profile.collector.query;
    const uint64_t length = time - thread->activity_since;
    jr_profile_activity_end(sink, thread, time);
    data->activity_ns[thread->activity] += length;
    for (uint32_t i = 0; thread->activity == JR_ACTIVITY_IDLE && i < thread->depth; i++)
        data->has_idled[thread->frames[i].method] = true;
    if (!data->profile.has_cpu || !jr_activity_is_in(thread->activity, has_sites))
        return;
    const uint32_t wait_frame = thread->state != JR_RUNNING ? thread->wait_frame : 0;
    const uint32_t site = jr_query_site(
        query, thread->io_frame != 0 ? thread->io_frame : wait_frame, jr_innermost(thread));
    const uint32_t object = thread->io_target != 0
                                ? thread->io_target
                                : query->catalogue->locks.items[thread->lock].class_name;
    add_cause(data, JR_KEY(thread->activity, site, object), length);
}

static int compare_causes(const void *a, const void *b)
{
    const struct jr_group *first = a;
    const struct jr_group *second = b;
    const int order = jr_compare(second->sum[JR_CAUSE_NS], first->sum[JR_CAUSE_NS]);
    return order != 0 ? order : memcmp(&first->key, &second->key, sizeof first->key);
}

static void sort_causes(struct jr_groups *causes)
{
    if (causes->list.count > 0)
        qsort(causes->list.items, causes->list.count, sizeof *causes->list.items, compare_causes);
}

/* Or else a server's one line would fill the list, once for each of its clients. */
static void join_causes_by_site(struct jr_groups *causes, struct jr_error *error)
{
    struct jr_map places = {0};
    size_t kept = 0;
    sort_causes(causes);
    for (size_t i = 0; i < causes->list.count; i++) {
        const struct jr_group cause = causes->list.items[i];
        const uint32_t site = cause.key.id[JR_CAUSE_SITE];
        const uint64_t key = jr_map_pair(cause.key.id[JR_CAUSE_ACTIVITY], site);
        const uint64_t place = site != 0 ? jr_map_get(&places, key) : 0;
        if (place != 0) {
            causes->list.items[place - 1].sum[JR_CAUSE_NS] += cause.sum[JR_CAUSE_NS];
            causes->list.items[place - 1].sum[JR_CAUSE_OTHER_OBJECTS]++;
            continue;
        }
        causes->list.items[kept++] = cause;
        if (site != 0 && !jr_map_set(&places, key, kept))
            jr_fail_memory(error);
    }
    causes->list.count = kept;
    sort_causes(causes);
    jr_map_free(&places);
}

static void share_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    uint64_t *sum = jr_sums(sink, JR_KEY(thread->lock, thread->holder, thread->holder_method));
    struct jr_waiter *waiter = &data_of(sink)->waiters[thread->id];
    sum[SHARE_WAIT_NS] += time - thread->share_since;
    /* A window may open in the middle of a wait. */
    sum[SHARE_WAITS_BEGUN] += !thread->share_continues || !waiter->has_waited;
    waiter->has_waited = true;
}

static void count_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    struct jr_overview_data *data = data_of(sink);
    data->exceptions += event->kind == JR_EVENT_EXCEPTION;
    if (event->kind == JR_EVENT_GC) {
        data->pauses++;
        data->pause_ns += event->gc.duration;
    } else if (event->kind == JR_EVENT_SAMPLE) {
        const uint32_t site = jr_query_site(data->profile.collector.query, event->sample.frame, 0);
        add_cause(data, JR_KEY(JR_ACTIVITY_CPU, site), event->sample.cpu_ns);
    } else if (event->kind == JR_EVENT_PROBE_SPAN &&
               event->probe_span.duration > data->longest_span_ns) {
        data->longest_span_ns = event->probe_span.duration;
        data->longest_probe = (uint32_t)event->probe_span.probe;
    } else if (event->kind == JR_EVENT_EXHAUSTED && data->exhausted == 0) {
        data->exhausted = (uint32_t)event->exhausted.resource;
    }
}

/* Groups are listed in the order of their first event, so ties break the same way every time. */
static const struct jr_group *longest(const struct jr_groups *groups)
{
    const struct jr_group *found = NULL;
    for (size_t i = 0; i < groups->list.count; i++) {
        const struct jr_group *group = &groups->list.items[i];
        if (group->sum[SHARE_WAIT_NS] > (found != NULL ? found->sum[SHARE_WAIT_NS] : 0))
            found = group;
    }
    return found;
}

static void add_to(struct jr_groups *groups, struct jr_group_key key, const struct jr_group *share,
                   struct jr_error *error)
{
    uint64_t *sum = jr_groups_at(groups, key, error)->sum;
    sum[SHARE_WAIT_NS] += share->sum[SHARE_WAIT_NS];
    sum[SHARE_WAITS_BEGUN] += share->sum[SHARE_WAITS_BEGUN];
}

static void find_worst_lock(struct jr_worst_lock *worst, const struct jr_groups *shares,
                            struct jr_error *error)
{
    struct jr_groups locks = {0};
    for (size_t i = 0; i < shares->list.count; i++) {
        const struct jr_group *share = &shares->list.items[i];
        add_to(&locks, JR_KEY(share->key.id[SHARE_LOCK]), share, error);
        worst->all_wait_ns += share->sum[SHARE_WAIT_NS];
    }
    const struct jr_group *lock = longest(&locks);
    if (lock != NULL) {
        worst->lock = lock->key.id[0];
        worst->waits = lock->sum[SHARE_WAITS_BEGUN];
        worst->wait_ns = lock->sum[SHARE_WAIT_NS];
        worst->locks = locks.list.count;
    }
    jr_groups_free(&locks);
}

/* Unknown holders are a site of their own. */
static struct jr_group_key site_of(const struct jr_group *share)
{
    return JR_KEY(share->key.id[SHARE_HOLDER_METHOD], share->key.id[SHARE_HOLDER] != 0);
}

static struct jr_blame blame_at(const struct jr_group *site, uint32_t lock,
                                const struct jr_groups *shares, struct jr_error *error)
{
    struct jr_groups holders = {0};
    for (size_t i = 0; i < shares->list.count; i++) {
        const struct jr_group *share = &shares->list.items[i];
        const struct jr_group_key key = site_of(share);
        if (share->key.id[SHARE_LOCK] == lock && key.id[0] == site->key.id[0] &&
            key.id[1] == site->key.id[1])
            add_to(&holders, JR_KEY(share->key.id[SHARE_HOLDER]), share, error);
    }
    const struct jr_group *holder = longest(&holders);
    const struct jr_blame blame = {site->sum[SHARE_WAIT_NS], site->key.id[0],
                                   holder != NULL ? holder->key.id[0] : 0, holders.list.count};
    jr_groups_free(&holders);
    return blame;
}

static void find_blames(struct jr_worst_lock *worst, const struct jr_groups *shares,
                        struct jr_error *error)
{
    struct jr_groups sites = {0};
    for (size_t i = 0; i < shares->list.count; i++)
        if (shares->list.items[i].key.id[SHARE_LOCK] == worst->lock)
            add_to(&sites, site_of(&shares->list.items[i]), &shares->list.items[i], error);
    const struct jr_group *site = NULL;
    for (size_t i = 0; i < JR_COUNT(worst->blames) && (site = longest(&sites)) != NULL; i++) {
        worst->blames[i] = blame_at(site, worst->lock, shares, error);
        jr_groups_at(&sites, site->key, error)->sum[SHARE_WAIT_NS] = 0;
    }
    jr_groups_free(&sites);
}

/* Of the methods with so many calls, the one whose slowest is furthest above its mean. */
static uint32_t find_odd_method(const struct jr_overview_data *data, size_t method_count,
                                uint64_t fewest_calls)
{
    uint32_t found = 0;
    uint64_t most = 0;
    for (uint32_t id = 1; id < method_count; id++) {
        const struct jr_method_sums *sums = &data->profile.methods[id];
        if (sums->durations.count < fewest_calls || data->has_idled[id])
            continue;
        const uint64_t mean = sums->total_ns / sums->durations.count;
        if (sums->durations.max > mean + most) {
            most = sums->durations.max - mean;
            found = id;
        }
    }
    return found;
}

bool jr_overview_data_collect(struct jr_overview_data *data, struct jr_query *query)
{
    *data = (struct jr_overview_data){
        .waiters = jr_query_allocate(query, query->catalogue->threads.count, sizeof *data->waiters),
        .has_idled = jr_query_allocate(query, query->catalogue->methods.count, sizeof(bool))};
    jr_profile_init(&data->profile, query, false);
    struct jr_collector *collector = &data->profile.collector;
    collector->sink.thread_begin = begin;
    collector->sink.thread_open_at_end = open_at_end;
    collector->sink.state_end = state_end;
    collector->sink.activity_end = activity_end;
    collector->sink.share_end = share_end;
    collector->sink.event = count_event;
    if (!jr_collect(collector, NULL))
        return false;
    for (size_t id = 0; id < query->catalogue->methods.count; id++) {
        data->calls += data->profile.methods[id].durations.count;
        data->called_methods += data->profile.methods[id].durations.count > 0;
        data->probe_ns += jr_profile_probe_ns(&data->profile, &data->profile.methods[id]);
    }
    join_causes_by_site(&data->causes, query->error);
    data->calls += jr_query_all_counted_calls(query);
    data->odd_method = find_odd_method(data, query->catalogue->methods.count, CALLS_OF_A_REQUEST);
    if (data->odd_method == 0)
        data->odd_method = find_odd_method(data, query->catalogue->methods.count, 2);
    find_worst_lock(&data->worst, &collector->groups, query->error);
    find_blames(&data->worst, &collector->groups, query->error);
    return !jr_failed(query->error);
}

void jr_overview_data_free(struct jr_overview_data *data)
{
    jr_groups_free(&data->profile.collector.groups);
    jr_groups_free(&data->causes);
    jr_profile_free(&data->profile);
    free(data->waiters);
    free(data->has_idled);
}
