/* Predictions against a job whose times follow from arithmetic, with and without the change. */
#include "base/strings.h"
#include "tests/core/improvise.h"
#include "tests/core/script.h"
#include "tests/gains/fidelity.h"
#include "tests/unit/unit.h"

#include <inttypes.h>

enum {
    MOST_TASKS = 24,
    MOST_WORKERS = 16,
    MOST_LINES = 1000,
    /* Each step is a multiple of this, so that its percentages are whole. */
    UNIT = 1000000,
};

/* The main thread hands tasks to a pool, and awaits them. Each saves under a lock, and then sends.
 */
struct job {
    size_t tasks, workers;
    bool has_lock;
    uint64_t submit[MOST_TASKS], save[MOST_TASKS], send[MOST_TASKS];
    /* These follow. */
    uint64_t start[MOST_TASKS], acquire[MOST_TASKS], end[MOST_TASKS];
    size_t worker[MOST_TASKS];
    uint64_t done;
};

static unsigned int seed;

static uint64_t under(uint64_t limit)
{
    return (uint64_t)rand_r(&seed) % JR_MAX(limit, 1);
}

static void schedule(struct job *job)
{
    uint64_t free_at[MOST_WORKERS] = {0};
    job->done = 0;
    for (size_t i = 0; i < job->tasks; i++) {
        size_t first = 0;
        for (size_t worker = 1; worker < job->workers; worker++)
            first = free_at[worker] < free_at[first] ? worker : first;
        job->worker[i] = first;
        job->start[i] = job->acquire[i] = JR_MAX(job->submit[i], free_at[first]);
        if (job->has_lock && i > 0)
            job->acquire[i] = JR_MAX(job->start[i], job->acquire[i - 1] + job->save[i - 1]);
        free_at[first] = job->end[i] = job->acquire[i] + job->save[i] + job->send[i];
        job->done = JR_MAX(job->done, job->end[i]);
    }
}

static struct job invent_job(void)
{
    struct job job = {
        .tasks = 8 + under(MOST_TASKS - 8), .workers = 2 + under(3), .has_lock = true};
    for (size_t i = 0; i < job.tasks; i++) {
        job.submit[i] = 100 * (i + 1);
        job.save[i] = (1 + under(30)) * UNIT + 100 * under(1000);
        job.send[i] = (1 + under(90)) * UNIT + 100 * under(1000);
    }
    schedule(&job);
    return job;
}

static struct line {
    uint64_t time;
    size_t number;
    char *text;
} lines[MOST_LINES];
static size_t line_count;

#define AT(time, ...) \
    (lines[line_count] = (struct line){time, line_count, jr_sprintf(__VA_ARGS__)}, line_count++)

static void write_sleep(size_t worker, uint64_t start, uint64_t end, const char *stack)
{
    AT(start, "pool-%zu sleep", worker);
    AT(end, "pool-%zu wait_stack frame=%s", worker, stack);
    AT(end, "pool-%zu wake cause=timeout", worker);
}

/* The trace shows a holder only while another task waits. */
static void write_task(const struct job *job, size_t i)
{
    const size_t worker = job->worker[i];
    AT(job->submit[i], "main task_submit key=%zu executor=1 executor_name=pool task=Job.run",
       i + 1);
    AT(job->start[i],
       "pool-%zu task_start key=%zu executor=1 executor_name=pool task=Job.run by_worker=1", worker,
       i + 1);
    if (job->acquire[i] > job->start[i]) {
        size_t holder = i - 1;
        while (job->acquire[holder] > job->start[i])
            holder--;
        AT(job->start[i], "pool-%zu block lock=Ledger@1 holder=pool-%zu", worker,
           job->worker[holder]);
        AT(job->start[i] + 1,
           "- holder_stack lock=Ledger@1 holder=pool-%zu frame=Job::run:2;Job::save:5",
           job->worker[holder]);
        AT(job->acquire[i], "pool-%zu wait_stack frame=Job::run:1", worker);
        AT(job->acquire[i], "pool-%zu acquire lock=Ledger@1", worker);
    } else {
        AT(job->start[i], "- owner lock=Ledger@1 holder=pool-%zu", worker);
    }
    write_sleep(worker, job->acquire[i], job->acquire[i] + job->save[i], "Job::run:2;Job::save:5");
    write_sleep(worker, job->acquire[i] + job->save[i], job->end[i], "Job::run:3;Job::send:8");
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    return a->time != b->time ? jr_compare(a->time, b->time) : jr_compare(a->number, b->number);
}

/* The futures are awaited from a random one on, so that many are done already. */
static void record(const struct job *job, const char *directory, const char *ending)
{
    bool is_awaited[MOST_TASKS] = {0};
    uint64_t now = job->submit[job->tasks - 1];
    const size_t first = under(job->tasks);
    line_count = 0;
    AT(0, "- jvm pid=1 host=host main_class=Job groups=threads+locks+stacks+io+tasks");
    AT(0, "main thread_start");
    for (size_t worker = 0; worker < job->workers; worker++)
        AT(0, "pool-%zu worker", worker);
    for (size_t n = 0; n < job->tasks; n++) {
        const size_t i = (first + n) % job->tasks;
        is_awaited[i] = job->end[i] > now;
        now = JR_MAX(now, job->end[i]);
    }
    for (size_t i = 0; i < job->tasks; i++) {
        write_task(job, i);
        if (is_awaited[i])
            AT(job->end[i], "pool-%zu unpark target=main", job->worker[i]);
        AT(job->end[i], "pool-%zu task_end", job->worker[i]);
    }
    now = job->submit[job->tasks - 1];
    for (size_t n = 0; n < job->tasks; n++) {
        const size_t i = (first + n) % job->tasks;
        if (!is_awaited[i])
            continue;
        AT(now + 1, "main park blocker=FutureTask");
        now = job->end[i];
        AT(now + 1, "main wake");
    }
    AT(job->done + UNIT, "main thread_end");
    AT(job->done + UNIT, "%s", ending);
    qsort(lines, line_count, sizeof *lines, compare_lines);
    FILE *script = tmpfile();
    for (size_t i = 0; i < line_count; i++) {
        fprintf(script, "%" PRIu64 " %s\n", lines[i].time, lines[i].text);
        free(lines[i].text);
    }
    rewind(script);
    script_record(script, directory);
    fclose(script);
}

static struct jr_prediction predict(struct jr_predictor *predictor, const char *text)
{
    jr_changes changes = {0};
    jr_predictions predictions = {0};
    ck_assert(jr_changes_parse(&changes, text, predictor->graph.error));
    ck_assert_msg(jr_predict(predictor, changes.items, changes.count, false, &predictions), "%s",
                  predictor->graph.error->message);
    ck_assert_str_eq(predictions.items[0].change, text);
    const struct jr_prediction prediction = predictions.items[0];
    jr_predictions_free(&predictions);
    jr_changes_free(&changes);
    return prediction;
}

START_TEST(a_prediction_is_the_changed_jobs_time)
{
    char path[32];
    (void)snprintf(path, sizeof path, "job-%d.d", _i);
    seed = (unsigned int)_i;
    const struct job job = invent_job();
    struct opened_trace opened;
    record(&job, path, "exit");
    open_predictor(&opened, path, "main");
    ck_assert_uint_eq(worst_error_ns(&opened.predictor), 0);
    for (int trial = 0; trial < 12; trial++) {
        struct job changed = job;
        const uint64_t save = 1 + under(150);
        const uint64_t send = 1 + under(150);
        changed.workers = 1 + under(MOST_WORKERS);
        changed.has_lock = under(2) == 0;
        for (size_t i = 0; i < job.tasks; i++) {
            changed.save[i] = job.save[i] * save / 100;
            changed.send[i] = job.send[i] * send / 100;
        }
        schedule(&changed);
        char *text = jr_sprintf(
            "method:Job::save=%" PRIu64 "%% + method:*::send=%" PRIu64 "%% + pool:pool=%zu%s", save,
            send, changed.workers, changed.has_lock ? "" : " + lock:Ledger=off");
        const struct jr_prediction prediction = predict(&opened.predictor, text);
        /* The last wake-up takes a nanosecond, if the recording has it. */
        ck_assert_msg(changed.done + UNIT - prediction.predicted_ns <= 1,
                      "%s: %" PRIu64 ", not %" PRIu64, text, prediction.predicted_ns,
                      changed.done + UNIT);
        ck_assert_uint_eq(prediction.doubts, 0);
        free(text);
    }
    close_predictor(&opened);
}
END_TEST

START_TEST(a_killed_trace_gives_no_estimate)
{
    seed = 1;
    const struct job job = invent_job();
    struct opened_trace opened;
    record(&job, "killed.d", "kill");
    open_predictor(&opened, "killed.d", "main");
    ck_assert(predict(&opened.predictor, "method:Job::send=0%").doubts & JR_DOUBT_INCOMPLETE);
    close_predictor(&opened);
}
END_TEST

/* The waiter asks a moment after the holder is first seen, so the probes' cost decides the race. */
static void record_race(const char *directory, const char *holder_before, const char *holder_after)
{
    FILE *script = tmpfile();
    fprintf(script,
            "0 - jvm pid=1 host=host main_class=Job groups=methods+threads+locks+stacks+io+tasks\n"
            "0 - remark kind=probe-cost count=20000\n"
            "0 main thread_start\n"
            "0 holder thread_start\n"
            "10 main enter Job::work\n"
            "%s"
            "2000000 main exit\n"
            "2000000 main block lock=Ledger@1 holder=holder\n"
            "%s"
            "30000001 main acquire lock=Ledger@1\n"
            "31000000 main thread_end\n"
            "31000000 holder thread_end\n"
            "31000000 exit\n",
            holder_before, holder_after);
    rewind(script);
    script_record(script, directory);
    fclose(script);
}

START_TEST(a_waiter_does_not_overtake_the_holder_that_it_met)
{
    const char *path = _i == 0 ? "sleeping.d" : "working.d";
    record_race(path, _i == 0 ? "1000000 holder sleep\n" : "",
                _i == 0 ? "30000000 holder wake cause=timeout\n" : "");
    struct opened_trace opened;
    open_predictor(&opened, path, "main");
    ck_assert_uint_ge(opened.predictor.baseline_ns, 30 * (uint64_t)UNIT);
    const uint64_t predicted = predict(&opened.predictor, "lock:Ledger=off").predicted_ns;
    ck_assert_uint_eq((predicted + UNIT / 2) / UNIT, 3);
    close_predictor(&opened);
}
END_TEST

START_TEST(any_trace_replays_as_recorded_and_every_change_ends)
{
    char path[32];
    (void)snprintf(path, sizeof path, "any-%d.d", _i);
    improvise(path, (uint32_t)_i, 6, 3000, 1);
    struct opened_trace opened;
    open_predictor(&opened, path, "*");
    ck_assert_uint_eq(worst_error_ns(&opened.predictor), 0);
    ck_assert_uint_eq(predict(&opened.predictor, "method:*=100%").predicted_ns,
                      opened.predictor.measured_ns);
    const struct jr_prediction faster = predict(&opened.predictor, "method:*=10%");
    ck_assert_uint_lt(faster.predicted_ns, opened.predictor.measured_ns);
    close_predictor(&opened);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("predictions");
    tcase_add_loop_test(cases, a_prediction_is_the_changed_jobs_time, 1, 41);
    tcase_add_test(cases, a_killed_trace_gives_no_estimate);
    tcase_add_loop_test(cases, a_waiter_does_not_overtake_the_holder_that_it_met, 0, 2);
    tcase_add_loop_test(cases, any_trace_replays_as_recorded_and_every_change_ends, 1, 21);
    suite_add_tcase(suite, cases);
}
