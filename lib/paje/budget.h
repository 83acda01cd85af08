/*
 * Which states to draw. Under --max-states the replay runs twice. The first pass numbers the states
 * as they begin and measures them; the second draws the longest. Ties go to the earlier state, so
 * a call is never drawn without its caller.
 */
#ifndef JR_PAJE_BUDGET_H
#define JR_PAJE_BUDGET_H

#include "model/catalogue.h"
#include "paje/options.h"

struct jr_measured_state {
    uint64_t duration, number;
    /* The thread, object or carrier on whose rows it lies; zero for the JVM's own. */
    uint64_t owner;
    bool is_call;
};

enum jr_budget_pass {
    JR_PASS_COMPLETE,
    JR_PASS_MEASURE,
    JR_PASS_CHOSEN,
};

struct jr_budget {
    enum jr_budget_pass pass;
    const struct jr_paje_options *options;
    struct jr_error *error;
    uint64_t begun;
    /* The value of `begun` at which to call warn_of_size. Other lines bring it nearer. */
    uint64_t warns_at;
    JR_ARRAY(struct jr_measured_state) candidates;
    uint64_t shortest; /* no shorter state can still be chosen */
    size_t next;       /* the candidate that will begin next */
    struct jr_map owners;
    /* By kind of event: how many the first pass met, and the second so far. */
    uint64_t measured[JR_EVENT_KINDS], met[JR_EVENT_KINDS];
};

/* Returns a ticket for jr_budget_end, which is odd if the state is to be drawn. */
static inline uint64_t jr_budget_begin(struct jr_budget *budget)
{
    const uint64_t number = budget->begun++;
    if (__builtin_expect(number == budget->warns_at, 0))
        budget->options->warn_of_size();
    if (budget->pass != JR_PASS_CHOSEN)
        return number << 1 | (budget->pass == JR_PASS_COMPLETE);
    if (budget->next == budget->candidates.count ||
        budget->candidates.items[budget->next].number != number)
        return 0;
    budget->next++;
    return 1;
}

static inline bool jr_is_drawn(uint64_t ticket)
{
    return (ticket & 1) != 0;
}

void jr_budget_consider(struct jr_budget *budget, struct jr_measured_state candidate);

static inline void jr_budget_end(struct jr_budget *budget, uint64_t ticket, uint64_t duration,
                                 uint64_t owner, bool is_call)
{
    if (budget->pass == JR_PASS_MEASURE && duration >= budget->shortest)
        jr_budget_consider(budget,
                           (struct jr_measured_state){duration, ticket >> 1, owner, is_call});
}

/* Ends the first pass. */
bool jr_budget_choose(struct jr_budget *budget, struct jr_paje_counts *counts);

/* Whether it gets a row, and whether any call of it is drawn. */
bool jr_budget_shows(const struct jr_budget *budget, uint64_t owner);
bool jr_budget_shows_calls(const struct jr_budget *budget, uint64_t owner);

/* Thins the events of one kind evenly, to as many as there may be states. */
bool jr_budget_samples(struct jr_budget *budget, uint32_t kind);

void jr_budget_free(struct jr_budget *budget);

#endif
