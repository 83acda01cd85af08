#include "stages/questions.h"

#include "base/files.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

/* The bytes of a jr_answer that answering writes. The question's own stay as they were asked. */
enum {
    ANSWER_SIZE = offsetof(struct jr_answer, kind)
};

void jr_questions_init(struct jr_questions *questions, struct jr_error *error)
{
    questions->is_first_pass = true;
    questions->asked = questions->asked_in_first_pass = 0;
    questions->descriptor = -1;
    questions->error = error;
}

static void store(struct jr_questions *questions, uint64_t index, const struct jr_answer *first,
                  size_t size)
{
    if (questions->descriptor < 0)
        questions->descriptor = jr_scratch_open(questions->error);
    if (pwrite(questions->descriptor, first, size, (off_t)(index * sizeof *first)) != (ssize_t)size)
        jr_scratch_fail(questions->error);
}

static uint64_t page_start(const struct jr_questions *questions)
{
    return (questions->asked - 1) / JR_ANSWERS_A_PAGE * JR_ANSWERS_A_PAGE;
}

static void turn_page(struct jr_questions *questions)
{
    const size_t size = sizeof questions->page;
    if (questions->is_first_pass && questions->asked > 0)
        store(questions, page_start(questions), questions->page, size);
    else if (questions->descriptor >= 0 &&
             pread(questions->descriptor, questions->page, size,
                   (off_t)(questions->asked * sizeof *questions->page)) != (ssize_t)size)
        jr_scratch_fail(questions->error);
}

static void fail_out_of_step(const struct jr_questions *questions)
{
    jr_fail(questions->error, JR_ERROR_INTERNAL,
            "internal error: two passes over the trace differ at question %" PRIu64
            "; unless a file was rewritten while it was read, please report this",
            questions->asked + 1);
}

uint64_t jr_question_ask(struct jr_questions *questions, struct jr_question question,
                         struct jr_answer *answer)
{
    *answer =
        (struct jr_answer){.kind = (uint8_t)question.kind,
                           .time_and_thread = (uint16_t)jr_digest(question.time, question.thread)};
    const bool is_extra =
        !questions->is_first_pass && questions->asked >= questions->asked_in_first_pass;
    if (questions->asked % JR_ANSWERS_A_PAGE == 0 && !is_extra)
        turn_page(questions);
    struct jr_answer *stored = &questions->page[questions->asked % JR_ANSWERS_A_PAGE];
    if (questions->is_first_pass)
        *stored = *answer;
    else if (is_extra || stored->kind != answer->kind ||
             stored->time_and_thread != answer->time_and_thread)
        fail_out_of_step(questions);
    else
        *answer = *stored;
    return ++questions->asked;
}

void jr_question_answer(struct jr_questions *questions, uint64_t id, uint64_t time, uint32_t value)
{
    if (id == 0 || !questions->is_first_pass)
        return;
    const struct jr_answer answer = {.time = time, .value = value, .is_known = true};
    if (id > page_start(questions))
        memcpy(&questions->page[(id - 1) % JR_ANSWERS_A_PAGE], &answer, ANSWER_SIZE);
    else
        store(questions, id - 1, &answer, ANSWER_SIZE);
}

void jr_questions_check_count(const struct jr_questions *questions)
{
    if (questions->asked < questions->asked_in_first_pass)
        fail_out_of_step(questions);
}

void jr_questions_rewind(struct jr_questions *questions)
{
    if (questions->is_first_pass) {
        if (questions->descriptor >= 0)
            store(questions, page_start(questions), questions->page, sizeof questions->page);
        questions->asked_in_first_pass = questions->asked;
    }
    questions->is_first_pass = false;
    questions->asked = 0;
}

void jr_questions_close(struct jr_questions *questions)
{
    if (questions->descriptor >= 0)
        (void)close(questions->descriptor);
}
