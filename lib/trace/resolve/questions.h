/*
 * Hindsight. Raw input is read twice by the same code, which opens the same questions in the same
 * order each time. The first pass answers a question when it learns how the matter ended; later
 * passes have that answer from the moment they open it.
 */
#ifndef JR_TRACE_RESOLVE_QUESTIONS_H
#define JR_TRACE_RESOLVE_QUESTIONS_H

#include "base/error.h"

#include <stdint.h>

struct jr_answer {
    uint64_t time;
    uint32_t value;
    uint32_t is_known;
};

enum {
    JR_ANSWERS_A_PAGE = 1 << 15
};

/* One page is in memory; the others, if there are any, are in a scratch file. */
struct jr_questions {
    bool are_final;
    uint64_t asked;
    int descriptor;
    struct jr_error *error;
    struct jr_answer page[JR_ANSWERS_A_PAGE];
};

void jr_questions_init(struct jr_questions *questions, struct jr_error *error);
/* Returns an id, never zero. In the first pass, the question that it gives has no answer. */
uint64_t jr_question_ask(struct jr_questions *questions, struct jr_answer *answer);
/* Does nothing for id zero, or after the first pass. */
void jr_question_answer(struct jr_questions *questions, uint64_t id, uint64_t time, uint32_t value);
/* Ends a pass. */
void jr_questions_rewind(struct jr_questions *questions);
void jr_questions_close(struct jr_questions *questions);

#endif
