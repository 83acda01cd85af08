/* Chooses the arrows of --arrows long. ViTE draws them in white, so many would hide the states. */
#include "paje/writer.h"

enum {
    /* The window is cut into this many columns, and each keeps one arrow. */
    COLUMNS = 40,
    /* A picture with no more than this keeps them all. */
    FEW_ARROWS = 100
};

struct chooser {
    struct jr_sink sink;
    const struct jr_selection *selection;
    const struct jr_budget *budget;
    uint64_t candidates;
    struct {
        uint64_t key, weight;
    } columns[COLUMNS];
};

static bool offer(struct chooser *chooser, uint64_t from, uint64_t to, uint64_t end,
                  uint64_t weight)
{
    const struct jr_selection *window = chooser->selection;
    if (from == 0 || to == 0 || !window->threads[from] || !jr_budget_shows(chooser->budget, from) ||
        !jr_budget_shows(chooser->budget, to))
        return false;
    const size_t column = (end - window->from) / ((window->to - window->from) / COLUMNS + 1);
    if (weight >= chooser->columns[column].weight) {
        chooser->columns[column].key = jr_paje_arrow_key(from, to, end);
        chooser->columns[column].weight = weight + 1;
    }
    return true;
}

static void end_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait)
{
    if (wait->activity != JR_ACTIVITY_IDLE && !wait->ends_later)
        offer((struct chooser *)sink, wait->waker, thread->id, wait->end, wait->end - wait->start);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct chooser *chooser = (struct chooser *)sink;
    if (event->kind == JR_EVENT_ARROW)
        chooser->candidates += offer(chooser, event->arrow.from, event->arrow.to,
                                     jr_event_end(event), event->arrow.duration);
}

bool jr_paje_choose_arrows(struct jr_map *chosen, struct jr_trace *trace,
                           struct jr_selection *selection, const struct jr_budget *budget)
{
    struct chooser chooser = {
        {.wait_end = end_wait, .event = take_event}, selection, .budget = budget};
    jr_replay(trace, selection, &chooser.sink, budget->error);
    for (size_t i = 0; i < COLUMNS && chooser.candidates > FEW_ARROWS; i++)
        if (chooser.columns[i].weight != 0 && !jr_map_set(chosen, chooser.columns[i].key, true))
            jr_fail_memory(budget->error);
    return !jr_failed(budget->error);
}
