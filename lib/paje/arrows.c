/* Chooses the arrows of --arrows long. ViTE draws them all in white, so many would hide the rest.
 */
#include "paje/writer.h"

#include <stdlib.h>

enum {
    /* The window is cut into this many columns, and each keeps one arrow. */
    COLUMNS = 40,
    /* A picture with no more than this keeps them all. */
    FEW_ARROWS = 100
};

/* A thread's latest wait. */
struct wait {
    const struct jr_live_thread *live;
    uint64_t start, end;
};

struct chooser {
    struct jr_sink sink;
    const struct jr_selection *selection;
    const struct jr_budget *budget;
    struct wait *waits; /* by thread */
    uint64_t met, candidates;
    struct {
        uint64_t number, weight; /* the number counts from 1 */
    } columns[COLUMNS];
};

static void begin_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct wait *wait = &((struct chooser *)sink)->waits[thread->id];
    wait->live = thread;
    if (thread->state != JR_RUNNING)
        *wait = (struct wait){thread, time, UINT64_MAX};
    else if (wait->end == UINT64_MAX)
        wait->end = time;
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct chooser *)sink)->waits[thread->id] = (struct wait){0};
}

/* Its own duration, and that of the wait that it ends, unless that was a wait for work. */
static uint64_t weigh(const struct wait *wait, const struct jr_event *arrow)
{
    const bool ends_wait = wait->live != NULL && wait->end >= arrow->time &&
                           wait->live->wait != JR_ACTIVITY_IDLE &&
                           wait->live->activity != JR_ACTIVITY_IDLE;
    return arrow->arrow.duration + (ends_wait ? arrow->time - wait->start : 0);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct chooser *chooser = (struct chooser *)sink;
    if (event->kind == JR_EVENT_IO && thread != NULL)
        chooser->waits[thread->id] = (struct wait){thread, event->time, jr_event_end(event)};
    if (event->kind != JR_EVENT_ARROW || event->arrow.from == 0 || event->arrow.to == 0)
        return;
    chooser->met++;
    if (!jr_budget_shows(chooser->budget, event->arrow.from) ||
        !jr_budget_shows(chooser->budget, event->arrow.to))
        return;
    chooser->candidates++;
    const struct jr_selection *window = chooser->selection;
    const size_t column =
        (event->time - window->from) / ((window->to - window->from) / COLUMNS + 1);
    const uint64_t weight = weigh(&chooser->waits[event->arrow.to], event) + 1;
    if (weight > chooser->columns[column].weight) {
        chooser->columns[column].number = chooser->met;
        chooser->columns[column].weight = weight;
    }
}

bool jr_paje_choose_arrows(struct jr_map *chosen, struct jr_trace *trace,
                           struct jr_selection *selection, const struct jr_budget *budget)
{
    struct chooser chooser = {
        {.state_begin = begin_state, .thread_end = end_thread, .event = take_event},
        selection,
        budget,
        .waits = calloc(jr_trace_catalogue(trace)->threads.count, sizeof(struct wait))};
    if (chooser.waits == NULL)
        return jr_fail_memory(budget->error);
    jr_replay(trace, selection, &chooser.sink, budget->error);
    free(chooser.waits);
    for (size_t i = 0; i < COLUMNS && chooser.candidates > FEW_ARROWS; i++)
        if (chooser.columns[i].number != 0 && !jr_map_set(chosen, chooser.columns[i].number, true))
            jr_fail_memory(budget->error);
    return !jr_failed(budget->error);
}
