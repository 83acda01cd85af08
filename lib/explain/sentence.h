/* The chain that leads to a step, in words. */
#ifndef JR_EXPLAIN_SENTENCE_H
#define JR_EXPLAIN_SENTENCE_H

#include "path/path.h"

#include <stdio.h>

/* Lines are written with a NUL after each, which no name holds. */
struct jr_sentence {
    FILE *text;
    const struct jr_catalogue *catalogue;
    const struct jr_paths *paths;
    const struct jr_execution *execution;
    /* By method: the one method that all stacks show calling it, or JR_SEVERAL_CALLERS. */
    const uint32_t *callers;
};

#define JR_SEVERAL_CALLERS UINT32_MAX

/* For the caller to free; NULL when out of memory. */
uint32_t *jr_find_callers(const struct jr_catalogue *catalogue);

/* Where an action was asked for, if its site does not tell. Either may be unknown. */
struct jr_callers {
    struct jr_site own;   /* the program's innermost frame, if the site is in a library */
    struct jr_site outer; /* the caller of that, or of the site, if that is a helper */
};

struct jr_callers jr_callers_of(const struct jr_sentence *sentence, uint32_t thread,
                                const struct jr_action *action);

/* Writes the chain, up to and with the step's action. `others` more threads did the same. */
void jr_write_chain(const struct jr_sentence *sentence, const struct jr_step *step, size_t others);
/* These each begin a new line, if they have anything to say. */
void jr_write_caller(const struct jr_sentence *sentence, struct jr_site caller);
void jr_write_reason(const struct jr_sentence *sentence, const struct jr_step *step);
void jr_write_part(const struct jr_sentence *sentence, uint64_t duration, const char *words);

void jr_write_site(const struct jr_sentence *sentence, struct jr_site site);

#endif
