/*
 * Pairs each hand-over with the start of its task. The agent numbers the task's object, so the
 * hand-overs of one object to one executor wait in a line, and the oldest starts first.
 */
#include "base/hash.h"
#include "format/limits.h"
#include "model/site.h"
#include "trace/resolve/rules.h"

/* In the place of a frame: the task was handed over from several sites. */
#define SEVERAL_SITES UINT64_MAX

/* In an answer's value, beside the worker or the reason. */
#define NEVER_RAN (UINT32_C(1) << 31)

/* One that has not started. Each line is a circle, which the map holds by its newest. */
struct hand_over {
    struct hand_over *older, *newer;
    uint64_t question;
    uint64_t due;
    struct task_origin origin;
};

static uint64_t in_jvm(const struct resolver_thread *thread, uint64_t key)
{
    return jr_digest(thread->jvm, key);
}

static struct hand_over *as_hand_over(uint64_t value)
{
    return (struct hand_over *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
}

static void join_line(struct jr_resolver *resolver, uint64_t line, struct hand_over contents)
{
    struct hand_over *older = as_hand_over(jr_map_get(&resolver->tasks.lines, line));
    struct hand_over *newest = malloc(sizeof *newest);
    if (newest == NULL || !jr_map_set(&resolver->tasks.lines, line, (uintptr_t)newest)) {
        free(newest);
        jr_fail_memory(&resolver->error);
        return;
    }
    *newest = contents;
    newest->older = older != NULL ? older : newest;
    newest->newer = older != NULL ? older->newer : newest;
    newest->older->newer = newest->newer->older = newest;
}

/* Zeros if the line is empty. */
static struct hand_over leave_line(struct jr_resolver *resolver, uint64_t line, bool takes_newest)
{
    struct hand_over *newest = as_hand_over(jr_map_get(&resolver->tasks.lines, line));
    if (newest == NULL)
        return (struct hand_over){0};
    struct hand_over *leaving = takes_newest ? newest : newest->newer;
    if (leaving->older == leaving)
        (void)jr_map_take(&resolver->tasks.lines, line);
    else if (leaving == newest)
        check_memory(resolver, jr_map_set(&resolver->tasks.lines, line, (uintptr_t)newest->older));
    leaving->older->newer = leaving->newer;
    leaving->newer->older = leaving->older;
    const struct hand_over contents = *leaving;
    free(leaving);
    return contents;
}

static uint64_t line_of(const struct resolver_thread *thread, uint64_t key, uint64_t executor)
{
    return jr_digest(in_jvm(thread, key), executor);
}

/* Only a worker knows what an executor is called, so the first pass learns that for all. */
static uint32_t name_executor(const struct jr_resolver *resolver,
                              const struct resolver_thread *thread, uint64_t executor,
                              uint64_t name)
{
    const uint64_t known = jr_map_get(&resolver->tasks.executor_names, in_jvm(thread, executor));
    return (uint32_t)(known != 0 ? known : name);
}

static bool is_same_site(const struct jr_resolver *resolver, uint64_t a, uint64_t b)
{
    return a == b || jr_site_key(jr_site_of(resolver->catalogue, a, 0, NULL)) ==
                         jr_site_key(jr_site_of(resolver->catalogue, b, 0, NULL));
}

/* The agent cannot afford every stack. One that it left out is that of its like, if they agree. */
static uint32_t frame_of(struct jr_resolver *resolver, const struct resolver_thread *thread,
                         struct task_origin origin)
{
    struct resolver_tasks *tasks = &resolver->tasks;
    const uint64_t kind = in_jvm(thread, jr_map_pair(origin.task, origin.method));
    const uint64_t known = jr_map_get(&tasks->frames, kind);
    if (!is_first_pass(resolver))
        return origin.frame != 0 || known == SEVERAL_SITES ? origin.frame : (uint32_t)known;
    if (origin.frame == 0 && tasks->frames.count > 0)
        check_memory(resolver, JR_EXTEND(tasks->without_stack, thread->jvm + 1U) &&
                                   ++tasks->without_stack.items[thread->jvm] > 0);
    if (origin.frame != 0 && known == 0)
        check_memory(resolver, jr_map_set(&tasks->frames, kind, origin.frame));
    else if (origin.frame != 0 && known != SEVERAL_SITES &&
             !is_same_site(resolver, known, origin.frame))
        check_memory(resolver, jr_map_set(&tasks->frames, kind, SEVERAL_SITES));
    return origin.frame;
}

static struct task_origin origin_here(struct jr_resolver *resolver,
                                      const struct resolver_thread *thread, uint64_t task,
                                      uint64_t frame)
{
    struct task_origin origin = {
        .from = thread->id, .task = (uint32_t)task, .frame = (uint32_t)frame};
    if (!thread->is_lost && thread->stack.count > 0)
        origin.method = thread->stack.items[thread->stack.count - 1].step - JR_STEP_ENTRY;
    origin.frame = frame_of(resolver, thread, origin);
    return origin;
}

static void hand_over(struct jr_resolver *resolver, const struct resolver_thread *thread,
                      uint64_t line, struct hand_over contents, bool has_arrow)
{
    const struct task_origin origin = contents.origin;
    struct jr_answer answer;
    contents.question = ask(resolver, JR_QUESTION_TASK, thread->id, &answer);
    join_line(resolver, line, contents);
    if (!answer.is_known || (answer.value & NEVER_RAN) != 0)
        emit(resolver, thread->id,
             (struct jr_event){.kind = JR_EVENT_TASK_NOT_RUN,
                               .task_not_run = {origin.executor, answer.value & ~NEVER_RAN,
                                                origin.task, origin.frame, origin.method}});
    else if (has_arrow && answer.value != thread->id)
        jr_resolve_arrow(resolver, JR_ARROW_TASK, thread->id, answer.value, answer.time);
}

static void submit(struct jr_resolver *resolver, struct resolver_thread *thread,
                   const struct jr_event *event)
{
    const bool repeats = event->task_submit.repeats != 0;
    struct task_origin origin = {.task = (uint32_t)event->task_submit.task};
    if (!repeats)
        origin = origin_here(resolver, thread, event->task_submit.task, event->task_submit.frame);
    else if (thread->tasks.count > 0)
        origin = thread->tasks.items[thread->tasks.count - 1].origin;
    origin.executor = name_executor(resolver, thread, event->task_submit.executor,
                                    event->task_submit.executor_name);
    const uint64_t due = event->time + JR_MIN(event->task_submit.delay_ns, JR_MAX_TIME);
    hand_over(resolver, thread,
              line_of(thread, event->task_submit.key, event->task_submit.executor),
              (struct hand_over){.due = due, .origin = origin}, !repeats);
}

/* No executor has the id zero. */
static uint64_t line_of_child(const struct resolver_thread *thread, uint64_t child)
{
    return line_of(thread, child, 0);
}

static void spawn(struct jr_resolver *resolver, const struct resolver_thread *thread,
                  const struct jr_event *event)
{
    struct task_origin origin =
        origin_here(resolver, thread, event->task_spawn.task, event->task_spawn.frame);
    origin.executor = (uint32_t)event->task_spawn.executor_name;
    hand_over(resolver, thread, line_of_child(thread, event->task_spawn.child),
              (struct hand_over){.due = event->time, .origin = origin}, true);
}

void jr_resolve_end_tasks(struct jr_resolver *resolver, struct resolver_thread *thread,
                          uint64_t depth)
{
    while (thread->tasks.count > 0 && thread->tasks.items[thread->tasks.count - 1].depth >= depth)
        jr_question_answer(&resolver->questions,
                           thread->tasks.items[--thread->tasks.count].question, resolver->now, 0);
    thread->is_idle = thread->is_worker && thread->tasks.count == 0;
}

static void run(struct jr_resolver *resolver, struct resolver_thread *thread,
                const struct hand_over *source, uint64_t depth)
{
    const struct task_origin origin = source->origin;
    struct jr_answer end;
    jr_question_answer(&resolver->questions, source->question, resolver->now, thread->id);
    const struct running_task task = {ask(resolver, JR_QUESTION_SPAN, thread->id, &end), depth,
                                      origin};
    check_memory(resolver, JR_PUSH(thread->tasks, task));
    thread->is_idle = false;
    const uint64_t end_time = end.is_known ? end.time : jvm_of(resolver, thread->id)->end;
    const uint64_t due = source->question != 0 ? JR_MIN(source->due, resolver->now) : resolver->now;
    emit(
        resolver, thread->id,
        (struct jr_event){.kind = JR_EVENT_TASK,
                          .task = {origin.executor, end_time - resolver->now, origin.task,
                                   origin.from, resolver->now - due, origin.frame, origin.method}});
}

static void start(struct jr_resolver *resolver, struct resolver_thread *thread,
                  const struct jr_event *event)
{
    const uint64_t executor = event->task_start.executor;
    const uint64_t name = event->task_start.executor_name;
    thread->is_worker |= event->task_start.by_worker != 0;
    if (event->task_start.by_worker != 0 && name != 0 && is_first_pass(resolver))
        check_memory(resolver,
                     jr_map_set(&resolver->tasks.executor_names, in_jvm(thread, executor), name));
    jr_resolve_end_tasks(resolver, thread, event->task_start.depth);
    struct hand_over source =
        leave_line(resolver, line_of(thread, event->task_start.key, executor), false);
    source.origin.task = (uint32_t)event->task_start.task;
    source.origin.executor = name_executor(resolver, thread, executor, name);
    run(resolver, thread, &source, event->task_start.depth);
}

void jr_resolve_task_of_thread(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    const struct hand_over source = leave_line(resolver, line_of_child(thread, thread->id), false);
    if (source.question != 0)
        run(resolver, thread, &source, 0);
}

static void drop(struct jr_resolver *resolver, const struct resolver_thread *thread,
                 const struct jr_event *event)
{
    const uint64_t reason = event->task_drop.reason;
    const struct hand_over dropped =
        leave_line(resolver, line_of(thread, event->task_drop.key, event->task_drop.executor),
                   reason == JR_TASK_REJECTED);
    jr_question_answer(&resolver->questions, dropped.question, resolver->now,
                       NEVER_RAN | (uint32_t)reason);
}

static void become_worker(struct resolver_thread *thread)
{
    if (thread == NULL)
        return;
    thread->is_worker = true;
    thread->is_idle = thread->tasks.count == 0;
}

/* An attach finds it idle once the hooks are in, but it has been since its wait began. */
static void find_idle(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    become_worker(thread);
    if (thread != NULL && thread->state != JR_RUNNING && is_first_pass(resolver))
        check_memory(resolver, jr_map_set(&resolver->tasks.idle_since, thread->id, thread->since));
}

void jr_resolve_wait_for_work(const struct jr_resolver *resolver, struct resolver_thread *thread)
{
    const uint64_t since = jr_map_get(&resolver->tasks.idle_since, thread->id);
    if (since != 0 && since <= resolver->now)
        become_worker(thread);
}

void jr_resolve_task_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                           const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_TASK_SUBMIT:
        submit(resolver, thread, event);
        break;
    case JR_EVENT_TASK_SPAWN:
        spawn(resolver, thread, event);
        break;
    case JR_EVENT_TASK_START:
        start(resolver, thread, event);
        break;
    case JR_EVENT_TASK_END:
        jr_resolve_end_tasks(resolver, thread, event->task_end.depth);
        break;
    case JR_EVENT_TASK_DROP:
        drop(resolver, thread, event);
        break;
    default:
        if (event->worker.thread != 0)
            find_idle(resolver, live_thread(resolver, event->worker.thread));
        else
            become_worker(thread);
    }
}

void jr_resolve_remark_on_tasks(struct jr_resolver *resolver)
{
    for (uint32_t jvm = 0; jvm < resolver->tasks.without_stack.count; jvm++) {
        const struct jr_event remark = {
            .kind = JR_EVENT_REMARK,
            .remark = {JR_REMARK_TASK_STACKS, .count = resolver->tasks.without_stack.items[jvm]}};
        if (remark.remark.count > 0)
            check_memory(resolver, jr_catalogue_add_remark(resolver->catalogue, jvm, &remark));
    }
}

void jr_resolve_forget_hand_overs(struct jr_resolver *resolver)
{
    struct jr_map *lines = &resolver->tasks.lines;
    for (size_t i = 0; i < lines->capacity; i++) {
        struct hand_over *next = as_hand_over(lines->slots[i].value);
        if (next != NULL)
            next->older->newer = NULL;
        while (next != NULL) {
            struct hand_over *done = next;
            next = next->newer;
            free(done);
        }
    }
    jr_map_free(lines);
}

void jr_resolve_free_tasks(struct jr_resolver *resolver)
{
    jr_map_free(&resolver->tasks.executor_names);
    jr_map_free(&resolver->tasks.frames);
    jr_map_free(&resolver->tasks.idle_since);
    free(resolver->tasks.without_stack.items);
}
