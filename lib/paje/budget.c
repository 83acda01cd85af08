#include "paje/budget.h"

#include "base/heap.h"
#include "base/top.h"

#include <stdlib.h>

enum {
    SHOWN = 1,
    CALLS_SHOWN = 2
};

static int by_number(const void *a, const void *b)
{
    return jr_compare(((const struct jr_measured_state *)a)->number,
                      ((const struct jr_measured_state *)b)->number);
}

static int longest_first(const void *a, const void *b, void *context)
{
    (void)context;
    const int order = jr_compare(((const struct jr_measured_state *)b)->duration,
                                 ((const struct jr_measured_state *)a)->duration);
    return order != 0 ? order : by_number(a, b);
}

static struct jr_top longest_of(const struct jr_budget *budget)
{
    return (struct jr_top){budget->options->max_states, sizeof(struct jr_measured_state),
                           .compare = longest_first};
}

void jr_budget_consider(struct jr_budget *budget, struct jr_measured_state candidate)
{
    if (!JR_PUSH(budget->candidates, candidate))
        jr_fail_memory(budget->error);
    const struct jr_top longest = longest_of(budget);
    if (jr_top_trim(&longest, budget->candidates.items, &budget->candidates.count))
        budget->shortest = budget->candidates.items[longest.wanted - 1].duration;
}

static bool add_up_owners(const struct jr_budget *budget, struct jr_map *totals)
{
    for (size_t i = 0; i < budget->candidates.count; i++) {
        const struct jr_measured_state *state = &budget->candidates.items[i];
        const uint64_t total = jr_map_get(totals, state->owner) + state->duration + 1;
        if (state->owner != 0 && !jr_map_set(totals, state->owner, JR_MAX(total, 1)))
            return false;
    }
    return true;
}

/* The owners that get rows are those whose long states add up to most. */
static bool choose_owners(struct jr_budget *budget)
{
    struct jr_map totals = {0};
    jr_heap ranking = {0};
    bool done = add_up_owners(budget, &totals);
    for (size_t i = 0; done && i < totals.capacity; i++)
        if (totals.slots[i].value != 0)
            done = jr_heap_push(&ranking, UINT64_MAX - totals.slots[i].value, totals.slots[i].key);
    while (done && ranking.count > 0 && budget->owners.count < budget->options->max_owners)
        done = jr_map_set(&budget->owners, jr_heap_pop(&ranking).value, SHOWN);
    free(ranking.items);
    jr_map_free(&totals);
    return done;
}

bool jr_budget_choose(struct jr_budget *budget, struct jr_paje_counts *counts)
{
    const struct jr_top longest = longest_of(budget);
    jr_top_cut(&longest, budget->candidates.items, &budget->candidates.count);
    if (!choose_owners(budget))
        return jr_fail_memory(budget->error);
    size_t kept = 0;
    for (size_t i = 0; i < budget->candidates.count; i++) {
        const struct jr_measured_state state = budget->candidates.items[i];
        if (state.owner != 0 && jr_map_get(&budget->owners, state.owner) == 0)
            continue;
        if (state.is_call)
            jr_map_slot(&budget->owners, state.owner)->value |= CALLS_SHOWN;
        if (kept == 0 || state.duration < counts->shortest_state)
            counts->shortest_state = state.duration;
        budget->candidates.items[kept++] = state;
    }
    budget->candidates.count = kept;
    if (kept > 0)
        qsort(budget->candidates.items, kept, sizeof(struct jr_measured_state), by_number);
    budget->pass = JR_PASS_CHOSEN;
    budget->begun = 0;
    return true;
}

bool jr_budget_shows(const struct jr_budget *budget, uint64_t owner)
{
    return budget->pass == JR_PASS_COMPLETE || jr_map_get(&budget->owners, owner) != 0;
}

bool jr_budget_shows_calls(const struct jr_budget *budget, uint64_t owner)
{
    return budget->pass == JR_PASS_COMPLETE ||
           (jr_map_get(&budget->owners, owner) & CALLS_SHOWN) != 0;
}

bool jr_budget_samples(struct jr_budget *budget, uint32_t kind)
{
    if (budget->pass == JR_PASS_MEASURE)
        budget->measured[kind]++;
    if (budget->pass != JR_PASS_CHOSEN)
        return budget->pass == JR_PASS_COMPLETE;
    const uint64_t stride =
        1 + (JR_MAX(budget->measured[kind], 1) - 1) / budget->options->max_states;
    return budget->met[kind]++ % stride == 0;
}

void jr_budget_free(struct jr_budget *budget)
{
    free(budget->candidates.items);
    jr_map_free(&budget->owners);
}
