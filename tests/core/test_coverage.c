/*
 * Each stream of a whole trace is cut at seeded places, as by a ring, a live copy or damage. What
 * is left may say less than the whole, but nothing in it may be longer, and no fate different.
 */
#include "replay/replay.h"
#include "tests/core/script.h"
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    SEEDS = 60,
    THREADS = 10,
    STEPS = 3000,
    SHARED_KEY = 1,
};

/* A step takes this long, so that a copy's streams differ by more than a kill's would. */
#define STEP_NS JR_MILLISECOND

static const char *const names[THREADS] = {"main", "t1",  "t2",  "t3",  "t4",
                                           "t5",   "~v6", "~v7", "~v8", "~v9"};

struct scripted_thread {
    const char *end_of_wait; /* the line that ends it, or NULL */
    uint32_t depth;
    bool is_parked, has_task, is_dead;
};

struct program {
    FILE *script;
    uint16_t random[3];
    uint64_t time;
    struct scripted_thread threads[THREADS];
    uint32_t queue[STEPS], submitted, started;
    uint32_t spans, spans_ended, messages, received, requests, answered;
};

static uint32_t pick(struct program *program, uint32_t choices)
{
    return (uint32_t)(nrand48(program->random) >> 4) % choices;
}

__attribute__((format(printf, 3, 4))) static void say(struct program *program, uint32_t thread,
                                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(program->script, "%" PRIu64 " %s ", program->time, names[thread]);
    (void)vfprintf(program->script, format, arguments);
    (void)fputc('\n', program->script);
    va_end(arguments);
}

static void use_executor(struct program *program, uint32_t id)
{
    struct scripted_thread *thread = &program->threads[id];
    const uint32_t next = program->queue[program->started];
    if (thread->has_task) {
        say(program, id, "task_end");
        thread->has_task = false;
    } else if (id == 0 || program->started == program->submitted || pick(program, 3) == 0) {
        const uint32_t key = id == 0 ? SHARED_KEY : SHARED_KEY + 1 + program->submitted;
        say(program, id, "task_submit key=%u executor=1 executor_name=pool task=Job", key);
        program->queue[program->submitted++] = key;
    } else if (next != SHARED_KEY && pick(program, 6) == 0) {
        say(program, id, "task_drop key=%u executor=1 reason=cancelled", next);
        program->started++;
    } else {
        say(program, id, "task_start key=%u executor=1 executor_name=pool task=Job", next);
        program->started++;
        thread->has_task = true;
    }
}

static void begin_wait(struct program *program, uint32_t id)
{
    static const char *const waits[][2] = {
        {"sleep", "wake cause=timeout"},
        {"block lock=L@1", "acquire lock=L@1"},
        {"io operation=read duration=open kind=socket target=peer", "io_end bytes=1"},
        {"query_begin sql=select", "query_end"},
        {"park", "wake"}};
    const uint32_t wait = pick(program, JR_COUNT(waits));
    say(program, id, "%s", waits[wait][0]);
    program->threads[id].end_of_wait = waits[wait][1];
    program->threads[id].is_parked = wait == JR_COUNT(waits) - 1;
}

static void step(struct program *program, uint32_t id)
{
    struct scripted_thread *thread = &program->threads[id];
    const uint32_t other = pick(program, THREADS);
    const uint32_t choice = pick(program, 23);
    if (thread->end_of_wait != NULL) {
        say(program, id, "%s", thread->end_of_wait);
        thread->end_of_wait = NULL;
    } else if (program->threads[other].is_parked) {
        say(program, id, "unpark target=%s", names[other]);
        program->threads[other].is_parked = false;
    } else if (choice < 3 && thread->depth < 3) {
        say(program, id, "enter A::m%u", thread->depth++);
    } else if (choice < 8 && thread->depth > 0) {
        say(program, id, "return");
        thread->depth--;
    } else if (choice < 11 && id != 0) {
        begin_wait(program, id);
    } else if (choice < 16) {
        use_executor(program, id);
    } else if (choice == 16) {
        say(program, id, "probe_span key=%u duration=open probe=app:work", ++program->spans);
    } else if (choice == 17 && program->spans_ended < program->spans) {
        say(program, id, "end kind=probe_span key=%u", ++program->spans_ended);
    } else if (choice == 18 && program->received < program->messages) {
        say(program, id, "receive probe=app:mail id=%u", ++program->received);
    } else if (choice == 20) {
        say(program, id, "request_begin key=%u route=/a", ++program->requests);
    } else if (choice > 20 && program->answered < program->requests) {
        say(program, id, "request_end key=%u fate=%u", ++program->answered, choice - 21);
    } else if (id > THREADS / 2 && thread->depth == 0 && pick(program, 15) == 0) {
        say(program, id, "thread_end");
        thread->is_dead = true;
    } else {
        say(program, id, "send probe=app:mail id=%u", ++program->messages);
    }
}

/* The seed chooses the kind of cut too: the streams' starts, their ends, or holes as well. */
static void cut_streams(struct program *program, uint32_t seed)
{
    for (uint32_t id = 0; id < 4; id++) {
        const uint64_t early = pick(program, STEPS / 2) * STEP_NS + 1;
        const uint64_t late = (STEPS / 2 + id * 130 + pick(program, 100)) * STEP_NS;
        const uint64_t hole = early + pick(program, 100) * STEP_NS;
        const char *name = names[(id + seed / 4) % 4];
        if (seed % 4 != 1)
            (void)fprintf(program->script, "0 lose %s %" PRIu64 "\n", name, early);
        if (seed % 4 == 3)
            (void)fprintf(program->script, "%" PRIu64 " lose %s %" PRIu64 "\n", hole, name,
                          hole + (1 + pick(program, 200)) * STEP_NS);
        if (seed % 4 != 0)
            (void)fprintf(program->script, "%" PRIu64 " lose %s end\n", late, name);
    }
}

static void record(const char *directory, uint32_t seed, bool is_cut)
{
    static struct program program;
    program = (struct program){.script = tmpfile(), .random = {7, (uint16_t)seed}};
    ck_assert_ptr_nonnull(program.script);
    for (uint32_t id = 0; id < THREADS; id++)
        say(&program, id, "thread_start");
    for (uint32_t i = 1; i <= STEPS; i++) {
        const uint32_t id = pick(&program, THREADS);
        program.time = i * STEP_NS;
        if (!program.threads[id].is_dead && !program.threads[id].is_parked)
            step(&program, id);
    }
    if (is_cut)
        cut_streams(&program, seed);
    ck_assert_int_eq(fseek(program.script, 0, SEEK_SET), 0);
    script_record(program.script, directory);
    ck_assert_int_eq(fclose(program.script), 0);
}

enum fact_kind {
    LIFE,
    CALL,
    STATE,
    SPAN,
    QUEUE,
    ARROW,
    FATE,
    REQUEST,
    ANSWER,
    FACT_KINDS
};

struct fact {
    enum fact_kind kind;
    uint32_t thread;
    uint64_t what, start, end;
};

struct facts {
    struct jr_sink sink;
    JR_ARRAY(struct fact) all;
    uint64_t whole_until;
};

static void note(struct jr_sink *sink, struct fact fact)
{
    if (!JR_PUSH(((struct facts *)sink)->all, fact))
        abort();
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    *(uint64_t *)jr_thread_state_of(sink, thread) = time;
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    note(sink,
         (struct fact){LIFE, thread->id, 0, *(uint64_t *)jr_thread_state_of(sink, thread), time});
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    note(sink, (struct fact){CALL, thread->id, frame->method, frame->start, time});
}

/* A thread whose record begins late is Running until its first wait, for want of another state. */
static void end_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->state != JR_RUNNING)
        note(sink, (struct fact){STATE, thread->id, thread->state, thread->state_since, time});
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    const uint64_t time = event->time;
    if (event->kind == JR_EVENT_ARROW && event->arrow.kind != JR_ARROW_TASK &&
        event->arrow.kind != JR_ARROW_HAND_OFF)
        note(sink, (struct fact){ARROW, (uint32_t)event->arrow.from, event->arrow.to, time,
                                 jr_event_end(event)});
    if (event->kind != JR_EVENT_ARROW && jr_event_is_span(event))
        note(sink, (struct fact){SPAN, event->thread, event->kind, time, jr_event_end(event)});
    if (event->kind == JR_EVENT_TASK && event->task.from != 0) {
        const uint32_t from = (uint32_t)event->task.from;
        const uint64_t given = time - event->task.queue_ns;
        note(sink, (struct fact){QUEUE, from, event->thread, given, time});
        /* Until it starts or is dropped, a task is truly pending. */
        note(sink, (struct fact){FATE, from, JR_TASK_PENDING, given, time});
    }
    if (event->kind == JR_EVENT_TASK_NOT_RUN && event->task_not_run.reason != JR_UNKNOWN_VALUE) {
        const bool is_pending = event->task_not_run.reason == JR_TASK_PENDING;
        note(sink, (struct fact){FATE, event->thread, event->task_not_run.reason, time,
                                 is_pending ? ((struct facts *)sink)->whole_until : time});
    }
}

static void end_request(struct jr_sink *sink, const struct jr_request *request)
{
    const uint64_t start = request->start;
    note(sink, (struct fact){REQUEST, request->thread, 0, start, request->end});
    if (!jr_request_is_open(request))
        note(sink, (struct fact){ANSWER, request->thread, request->end << 2 | request->fate,
                                 request->begun, request->begun});
    else if (request->fate == JR_REQUEST_UNANSWERED)
        note(sink, (struct fact){REQUEST, request->thread, 0, start,
                                 ((struct facts *)sink)->whole_until});
}

static struct facts facts_of(const char *directory)
{
    struct facts facts = {.sink = {.thread_state_size = sizeof(uint64_t),
                                   .thread_begin = begin_thread,
                                   .thread_end = end_thread,
                                   .leave = leave,
                                   .state_end = end_state,
                                   .request_end = end_request,
                                   .event = take_event}};
    struct jr_error error = {0};
    struct jr_selection selection = {0};
    struct jr_trace *trace =
        jr_trace_open(&(struct jr_trace_options){.inputs = &directory, .input_count = 1}, &error);
    ck_assert_msg(trace != NULL, "%s", error.message);
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    facts.whole_until = jr_jvm_whole_until(&catalogue->jvms.items[1]);
    ck_assert_msg(jr_select(&selection, &(struct jr_filter){0}, catalogue, &error) &&
                      jr_replay(trace, &selection, &facts.sink, &error),
                  "%s", error.message);
    jr_selection_free(&selection);
    jr_trace_close(trace);
    return facts;
}

static bool lies_within(const struct fact *part, const struct fact *whole)
{
    /* The time of a cancellation is not known, but it may come after the copy. */
    const bool may_be_pending = part->kind == FATE && part->what == JR_TASK_PENDING &&
                                whole->what == JR_TASK_CANCELLED && part->start == whole->start &&
                                part->end < STEPS * STEP_NS;
    return part->kind == whole->kind && part->thread == whole->thread &&
           (may_be_pending ||
            (part->what == whole->what && part->start >= whole->start && part->end <= whole->end));
}

START_TEST(a_cut_trace_claims_nothing_that_the_whole_does_not)
{
    char directories[2][32];
    struct facts facts[2];
    for (size_t is_cut = 0; is_cut < 2; is_cut++) {
        (void)snprintf(directories[is_cut], sizeof *directories, "%zu-%d.d", is_cut, _i);
        record(directories[is_cut], (uint32_t)_i, is_cut);
        facts[is_cut] = facts_of(directories[is_cut]);
    }
    size_t counts[FACT_KINDS] = {0};
    for (const struct fact *part = facts[1].all.items;
         part < facts[1].all.items + facts[1].all.count; part++) {
        size_t i = 0;
        while (i < facts[0].all.count && !lies_within(part, &facts[0].all.items[i]))
            i++;
        if (i == facts[0].all.count)
            ck_abort_msg("invented: kind %d on thread %u, %" PRIu64 " from %" PRIu64 " to %" PRIu64,
                         part->kind, part->thread, part->what, part->start, part->end);
        counts[part->kind]++;
    }
    /* Something was cut, and something of each kind is left. */
    ck_assert_uint_lt(facts[1].all.count, facts[0].all.count);
    for (size_t kind = 0; kind < FACT_KINDS; kind++)
        ck_assert_uint_gt(counts[kind], 0);
    free(facts[0].all.items);
    free(facts[1].all.items);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("coverage");
    tcase_add_loop_test(cases, a_cut_trace_claims_nothing_that_the_whole_does_not, 0, SEEDS);
    suite_add_tcase(suite, cases);
}
