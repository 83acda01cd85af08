#include "path/history.h"

#include <stdlib.h>
#include <string.h>

static int compare_intervals(const void *left, const void *right)
{
    const struct jr_interval *a = left;
    const struct jr_interval *b = right;
    if (a->thread != b->thread)
        return jr_compare(a->thread, b->thread);
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    return a->end != b->end ? jr_compare(b->end, a->end) : jr_compare(a->other, b->other);
}

#define SORT(type, name)         \
    if (history->name.count > 0) \
        qsort(history->name.items, history->name.count, sizeof(type), compare_intervals);

const void *jr_history_find(const void *items, size_t count, size_t size, uint32_t thread,
                            uint64_t time, bool wants_next)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const struct jr_interval *at = (const void *)((const char *)items + middle * size);
        if (at->thread < thread || (at->thread == thread && at->start < time))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == (wants_next ? count : 0))
        return NULL;
    const struct jr_interval *found =
        (const void *)((const char *)items + (wants_next ? low : low - 1) * size);
    return found->thread == thread ? found : NULL;
}

bool jr_periods_overlap(const jr_intervals *periods, uint64_t start, uint64_t end)
{
    const struct jr_interval *period = JR_LAST_BEFORE(*periods, 0, end + 1);
    return period != NULL && period->end >= start;
}

void jr_periods_join(jr_intervals *periods)
{
    if (periods->count == 0)
        return;
    qsort(periods->items, periods->count, sizeof *periods->items, compare_intervals);
    struct jr_interval *last = periods->items;
    for (const struct jr_interval *next = last + 1; next < JR_END(*periods); next++) {
        if (next->start <= last->end)
            last->end = JR_MAX(last->end, next->end);
        else
            *++last = *next;
    }
    periods->count = (size_t)(last - periods->items) + 1;
}

bool jr_history_copy(struct jr_history *history, const struct jr_history *whole,
                     const jr_intervals *periods)
{
    bool has_room = true;
#define COPY(type, name)                                                    \
    for (size_t i = 0; i < whole->name.count; i++) {                        \
        const struct jr_interval *at = (const void *)&whole->name.items[i]; \
        has_room &= !jr_periods_overlap(periods, at->start, at->end) ||     \
                    JR_PUSH(history->name, whole->name.items[i]);           \
    }
    JR_HISTORY_LISTS(COPY)
    return has_room;
}

const struct jr_past_wait *jr_history_wait(const struct jr_history *history, uint32_t thread,
                                           uint64_t time)
{
    const struct jr_past_wait *last = JR_LAST_BEFORE(history->waits, thread, time + 1);
    return last != NULL && last->at.end > time ? last : NULL;
}

const struct jr_past_work *jr_history_work(const struct jr_history *history, uint32_t thread,
                                           uint64_t time)
{
    const struct jr_past_work *last = JR_LAST_BEFORE(history->work, thread, time);
    return last != NULL && last->at.end >= time ? last : NULL;
}

const struct jr_interval *jr_history_last_work(const struct jr_history *history,
                                               const struct jr_catalogue *catalogue, uint32_t jvm,
                                               uint64_t request, uint64_t time)
{
    const struct jr_interval *last = JR_LAST_BEFORE(history->request_work, (uint32_t)request, time);
    while (last != NULL && catalogue->threads.items[last->other].jvm != jvm)
        last =
            last > history->request_work.items && last[-1].thread == last->thread ? last - 1 : NULL;
    return last;
}

const struct jr_interval *jr_history_final_work(const struct jr_history *history,
                                                const struct jr_catalogue *catalogue, uint32_t jvm,
                                                uint64_t request, uint64_t time)
{
    const struct jr_interval *final = jr_history_last_work(history, catalogue, jvm, request, time);
    for (const struct jr_interval *work = final; work != NULL && final->end < time;
         work = jr_history_last_work(history, catalogue, jvm, request, work->start))
        final = work->end > final->end ? work : final;
    return final;
}

static const struct jr_past_task *task_around(const struct jr_past_task *task, uint64_t time)
{
    while (task->at.end < time && task->outer != 0)
        task -= task->outer;
    return task->at.end >= time ? task : NULL;
}

const struct jr_past_task *jr_history_task(const struct jr_history *history, uint32_t thread,
                                           uint64_t time)
{
    const struct jr_past_task *last = JR_LAST_BEFORE(history->tasks, thread, time);
    if (last != NULL && task_around(last, time) != NULL)
        return task_around(last, time);
    const struct jr_past_task *next = JR_FIRST_FROM(history->tasks, thread, time);
    return next != NULL && next->at.start == time ? next : NULL;
}

static void nest_tasks(struct jr_history *history)
{
    for (size_t i = 1; i < history->tasks.count; i++) {
        struct jr_past_task *task = &history->tasks.items[i];
        const struct jr_past_task *outer = task[-1].at.thread == task->at.thread
                                               ? task_around(task - 1, task->at.start + 1)
                                               : NULL;
        task->outer = outer != NULL ? (uint32_t)(task - outer) : 0;
    }
}

/* A park may reach beyond the operation that it began in, and a quiet time may hold short waits. */
static void separate_waits(struct jr_history *history)
{
    size_t kept = 0;
    for (size_t i = 0; i < history->waits.count; i++) {
        struct jr_past_wait wait = history->waits.items[i];
        if (kept > 0 && history->waits.items[kept - 1].at.thread == wait.at.thread)
            wait.at.start = JR_MAX(wait.at.start, history->waits.items[kept - 1].at.end);
        if (wait.at.start < wait.at.end)
            history->waits.items[kept++] = wait;
    }
    history->waits.count = kept;
}

bool jr_history_sort(struct jr_history *history)
{
    if (!JR_EXTEND(history->carried, history->mounts.count) ||
        !JR_EXTEND(history->request_work, history->work.count))
        return false;
    for (size_t i = 0; i < history->mounts.count; i++) {
        const struct jr_interval *at = &history->mounts.items[i];
        history->carried.items[i] = (struct jr_interval){at->start, at->end, at->other, at->thread};
    }
    for (size_t i = 0; i < history->work.count; i++) {
        const struct jr_past_work *work = &history->work.items[i];
        history->request_work.items[i] = (struct jr_interval){
            work->at.start, work->at.end, (uint32_t)work->request, work->at.thread};
    }
    JR_HISTORY_LISTS(SORT)
    SORT(struct jr_interval, carried)
    SORT(struct jr_interval, request_work)
    separate_waits(history);
    nest_tasks(history);
    return true;
}

void jr_history_free(struct jr_history *history)
{
#define FREE(type, name) free(history->name.items);
    JR_HISTORY_LISTS(FREE)
    free(history->carried.items);
    free(history->request_work.items);
    jr_map_free(&history->pollers);
    memset(history, 0, sizeof *history);
}
