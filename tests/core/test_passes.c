/* Raw input is read twice, and the two passes must agree. */
#include "base/hash.h"
#include "stages/questions.h"
#include "tests/core/improvise.h"
#include "tests/unit/unit.h"
#include "trace/trace.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* So many that most answers go to a page that has left memory. */
enum {
    QUESTIONS = 2 * JR_ANSWERS_A_PAGE + 5
};

static struct jr_error error;
static struct jr_questions questions;

static struct jr_answer ask(struct jr_question question)
{
    struct jr_answer answer;
    ck_assert_uint_ne(jr_question_ask(&questions, question, &answer), 0);
    return answer;
}

static struct jr_question unpark_at(uint32_t time)
{
    return (struct jr_question){JR_QUESTION_UNPARK, time, 1};
}

/* Answers the even questions, after all have been asked. */
static void run_first_pass(uint32_t count)
{
    error = (struct jr_error){0};
    jr_questions_init(&questions, &error);
    struct jr_answer answer;
    for (uint32_t i = 0; i < count; i++)
        (void)jr_question_ask(&questions, unpark_at(i), &answer);
    for (uint32_t i = 0; i < count; i += 2)
        jr_question_answer(&questions, i + 1, i + 100, i);
    jr_questions_rewind(&questions);
}

START_TEST(every_later_pass_has_the_answers)
{
    run_first_pass(QUESTIONS);
    for (int pass = 0; pass < 2; pass++) {
        size_t right = 0;
        for (uint32_t i = 0; i < QUESTIONS; i++) {
            struct jr_answer answer;
            (void)jr_question_ask(&questions, unpark_at(i), &answer);
            right += i % 2 == 0 ? answer.is_known && answer.time == i + 100 && answer.value == i
                                : !answer.is_known;
        }
        ck_assert_uint_eq(right, QUESTIONS);
        jr_questions_check_count(&questions);
        jr_questions_rewind(&questions);
    }
    ck_assert_int_eq(error.status, JR_OK);
    jr_questions_close(&questions);
}
END_TEST

static const struct jr_question others[] = {
    {JR_QUESTION_JOIN, 0, 1}, {JR_QUESTION_UNPARK, 1, 1}, {JR_QUESTION_UNPARK, 0, 2}};

START_TEST(another_kind_time_or_thread_is_an_internal_error)
{
    run_first_pass(QUESTIONS);
    ck_assert(!ask(others[_i]).is_known);
    ck_assert_int_eq(error.status, JR_ERROR_INTERNAL);
    jr_questions_close(&questions);
}
END_TEST

START_TEST(a_question_too_many_or_too_few_is_an_internal_error)
{
    run_first_pass(1);
    ck_assert(ask(unpark_at(0)).is_known && !jr_failed(&error));
    ck_assert(!ask(unpark_at(1)).is_known);
    ck_assert_int_eq(error.status, JR_ERROR_INTERNAL);

    run_first_pass(1);
    jr_questions_check_count(&questions);
    ck_assert_int_eq(error.status, JR_ERROR_INTERNAL);
}
END_TEST

static struct jr_trace *open_trace(const char *path)
{
    struct jr_trace *trace =
        jr_trace_open(&(struct jr_trace_options){.inputs = &path, .input_count = 1}, &error);
    ck_assert_msg(trace != NULL, "%s", error.message);
    return trace;
}

/* Reads the trace through, and closes it. */
static uint64_t digest_of(struct jr_trace *trace)
{
    uint64_t digest = 0;
    for (const struct jr_slice *slice = NULL; (slice = jr_trace_next(trace, &error)) != NULL;) {
        digest = jr_digest(digest, slice->calls.count);
        for (size_t i = 0; i < slice->events.count; i++) {
            const struct jr_event *event = &slice->events.items[i];
            digest = jr_digest(jr_digest(digest, event->kind), jr_event_end(event));
        }
    }
    ck_assert_msg(!jr_failed(&error), "%s", error.message);
    ck_assert(!jr_failed(jr_trace_damage(trace)));
    jr_trace_close(trace);
    return digest;
}

/* In place, as a JVM would add to them. */
static void write_over(const char *old_files, const char *new_files)
{
    glob_t old;
    glob_t new;
    ck_assert(glob(old_files, 0, NULL, &old) == 0 && glob(new_files, 0, NULL, &new) == 0);
    ck_assert_uint_eq(old.gl_pathc, new.gl_pathc);
    for (size_t i = 0; i < old.gl_pathc; i++) {
        const int to = open(old.gl_pathv[i], O_WRONLY);
        const int from = open(new.gl_pathv[i], O_RDONLY);
        ck_assert_int_gt(sendfile(to, from, NULL, INT32_MAX), 0);
        ck_assert(close(to) == 0 && close(from) == 0);
    }
    globfree(&old);
    globfree(&new);
}

/* With the same seed, a longer run begins as the shorter one does. */
START_TEST(a_directory_that_grows_between_the_passes_is_read_as_it_was)
{
    error = (struct jr_error){0};
    improvise("growing.d", 4, 6, 5000, 1);
    improvise("grown.d", 4, 6, 40000, 1);
    const uint64_t before = digest_of(open_trace("growing.d"));
    struct jr_trace *trace = open_trace("growing.d");
    write_over("growing.d/*/*", "grown.d/*/*");
    ck_assert_uint_eq(digest_of(trace), before);
    ck_assert_uint_ne(digest_of(open_trace("growing.d")), before);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("passes");
    tcase_add_test(cases, every_later_pass_has_the_answers);
    tcase_add_loop_test(cases, another_kind_time_or_thread_is_an_internal_error, 0,
                        JR_COUNT(others));
    tcase_add_test(cases, a_question_too_many_or_too_few_is_an_internal_error);
    tcase_add_test(cases, a_directory_that_grows_between_the_passes_is_read_as_it_was);
    suite_add_tcase(suite, cases);
}
