/* The executions to find paths for, and what is learnt for those paths while they are chosen. */
#ifndef JR_PATH_CHOSEN_H
#define JR_PATH_CHOSEN_H

#include "analysis/ranking.h"
#include "path/history.h"

struct jr_chosen {
    struct jr_ranking ranking;
    struct jr_history history;
};

/* Replays the trace, and fails with JR_ERROR_USAGE if it finds fewer than `rank`. Free `chosen`
 * even then. */
bool jr_choose(struct jr_chosen *chosen, struct jr_ranking_options options, size_t rank,
               struct jr_trace *trace, const struct jr_selection *selection,
               struct jr_error *error);
void jr_chosen_free(struct jr_chosen *chosen);

/* For jr_paths. Threads are chosen without a replay, so they have none. */
static inline const struct jr_history *jr_chosen_history(const struct jr_chosen *chosen)
{
    return chosen->ranking.options.choice != JR_CHOOSE_THREADS ? &chosen->history : NULL;
}

/* What one of the chosen is called in a sentence. */
static inline const char *jr_noun_of(enum jr_choice choice)
{
    return choice == JR_CHOOSE_THREADS    ? "thread"
           : choice == JR_CHOOSE_REQUESTS ? "request"
                                          : "call";
}

#endif
