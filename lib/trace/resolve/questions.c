#include "trace/resolve/questions.h"

#include "base/files.h"

#include <string.h>
#include <unistd.h>

void jr_questions_init(struct jr_questions *questions, struct jr_error *error)
{
    questions->are_final = false;
    questions->asked = 0;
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
    if (!questions->are_final && questions->asked > 0)
        store(questions, page_start(questions), questions->page, sizeof questions->page);
    if (!questions->are_final)
        memset(questions->page, 0, sizeof questions->page);
    else if (questions->descriptor >= 0 &&
             pread(questions->descriptor, questions->page, sizeof questions->page,
                   (off_t)(questions->asked * sizeof *questions->page)) !=
                 (ssize_t)sizeof questions->page)
        jr_scratch_fail(questions->error);
}

uint64_t jr_question_ask(struct jr_questions *questions, struct jr_answer *answer)
{
    if (questions->asked % JR_ANSWERS_A_PAGE == 0)
        turn_page(questions);
    *answer = questions->page[questions->asked % JR_ANSWERS_A_PAGE];
    return ++questions->asked;
}

void jr_question_answer(struct jr_questions *questions, uint64_t id, uint64_t time, uint32_t value)
{
    if (id == 0 || questions->are_final)
        return;
    const struct jr_answer answer = {time, value, true};
    if (id > page_start(questions))
        questions->page[(id - 1) % JR_ANSWERS_A_PAGE] = answer;
    else
        store(questions, id - 1, &answer, sizeof answer);
}

void jr_questions_rewind(struct jr_questions *questions)
{
    if (!questions->are_final && questions->descriptor >= 0)
        store(questions, page_start(questions), questions->page, sizeof questions->page);
    questions->are_final = true;
    questions->asked = 0;
}

void jr_questions_close(struct jr_questions *questions)
{
    if (questions->descriptor >= 0)
        (void)close(questions->descriptor);
}
