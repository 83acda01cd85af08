/* The chain that leads to a step, in words. */
#ifndef JR_EXPLAIN_SENTENCE_H
#define JR_EXPLAIN_SENTENCE_H

#include "explain/callers.h"
#include "path/path.h"

#include <stdio.h>

/* Lines are written with a NUL after each, which no name holds. */
struct jr_sentence {
    FILE *text;
    const struct jr_catalogue *catalogue;
    const struct jr_paths *paths;
    const struct jr_execution *execution;
    const struct jr_call_graph *callers;
};

/* Writes the chain, up to and with the step's action. `others` more threads did the same. */
void jr_write_chain(const struct jr_sentence *sentence, const struct jr_step *step, size_t others);
/* These each begin a new line, if they have anything to say. */
void jr_write_line(const struct jr_sentence *sentence, const char *text);
void jr_write_caller(const struct jr_sentence *sentence, struct jr_site caller);
void jr_write_reason(const struct jr_sentence *sentence, const struct jr_step *step);
void jr_write_part(const struct jr_sentence *sentence, uint64_t duration, const char *words);

void jr_write_site(const struct jr_sentence *sentence, struct jr_site site);

#endif
