/*
 * Lets code that reads a trace twice know how something will end, such as whether an unpark will
 * wake its thread. Both passes ask the same questions in the same order. The first pass records an
 * answer when it reaches it, and later passes get that answer as soon as they ask.
 *
 * So whether a question is asked must never depend on an answer. Each question is stored with its
 * kind, time and thread, and a pass that asks another in its place fails with JR_ERROR_INTERNAL.
 */
#ifndef JR_STAGES_QUESTIONS_H
#define JR_STAGES_QUESTIONS_H

#include "base/error.h"

#include <stdint.h>

enum jr_question_kind {
    JR_QUESTION_START,   /* When does the thread that was started begin to run? */
    JR_QUESTION_JOIN,    /* When does the joiner of an ended thread wake? */
    JR_QUESTION_UNPARK,  /* When does this unpark end a park? */
    JR_QUESTION_NOTIFY,  /* When does the waiter wake, and was this notify the cause? */
    JR_QUESTION_REENTRY, /* Does the woken thread still have to wait for its monitor? */
    JR_QUESTION_SPAN,    /* When does this span end, and how? */
    JR_QUESTION_WAKE,    /* When does an unpark or a deadline end this wait? */
    JR_QUESTION_READY,   /* When does the kernel wake this blocked thread? */
    JR_QUESTION_CLOCK,   /* What comes before the next reading of this CPU clock? */
    JR_QUESTION_POLL,    /* When is the last switch or CPU time of this JVM? */
    JR_QUESTION_MESSAGE, /* When and where is this message received? */
    JR_QUESTION_TASK,    /* When and where does this task start, or why does it not? */
    /* Which stack is taken of this wait, of its waker, or of this lock's next holder? */
    JR_QUESTION_OWN_STACK,
    JR_QUESTION_WAKER_STACK,
    JR_QUESTION_HOLDER_STACK,
    JR_QUESTION_REQUEST, /* With what status does this request end? */
    JR_QUESTION_QUERY,   /* When does this query end, and its transaction? */
    JR_QUESTION_IO,      /* How many bytes does this operation move, and in which frame? */
};

struct jr_question {
    enum jr_question_kind kind;
    uint64_t time;
    uint32_t thread;
};

struct jr_answer {
    uint64_t time;
    uint32_t value;
    bool is_known;
    /* The question that it belongs to. */
    uint8_t kind;
    uint16_t time_and_thread; /* a hash */
};

enum {
    JR_ANSWERS_A_PAGE = 1 << 15
};

/* One page of answers is in memory. The others, if there are any, are in a temporary file. */
struct jr_questions {
    bool is_first_pass;
    uint64_t asked, asked_in_first_pass;
    int descriptor;
    struct jr_error *error;
    struct jr_answer page[JR_ANSWERS_A_PAGE];
};

void jr_questions_init(struct jr_questions *questions, struct jr_error *error);

/* Returns the question's id, which is never zero. In the first pass, no answer is known. */
uint64_t jr_question_ask(struct jr_questions *questions, struct jr_question question,
                         struct jr_answer *answer);
/* Does nothing for id zero, or after the first pass. */
void jr_question_answer(struct jr_questions *questions, uint64_t id, uint64_t time, uint32_t value);

/* For a pass that has reached the trace's end: fails if it asked too few. */
void jr_questions_check_count(const struct jr_questions *questions);
/* Starts another pass. */
void jr_questions_rewind(struct jr_questions *questions);
void jr_questions_close(struct jr_questions *questions);

#endif
