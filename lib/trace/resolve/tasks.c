/*
 * The agent numbers a task's object, so the hand-overs of one object to one executor wait in a
 * queue, and the oldest starts first.
 */
#include "trace/resolve/tasks.h"

#include "base/hash.h"
#include "format/limits.h"
#include "model/site.h"
#include "trace/resolve/coverage.h"
#include "trace/resolve/stacks.h"
#include "trace/resolve/states.h"
#include "trace/resolve/threads.h"

#include <utlist.h>

/* This takes the place of a frame if the task was handed over from several sites. */
#define SEVERAL_SITES UINT64_MAX

/* An answer's value has this beside the fate, or else is the worker. */
#define NEVER_RAN (UINT32_C(1) << 31)

/* `from` is zero if the task's hand-over is not in the trace. */
struct task_origin {
    uint32_t from, stack, method;
    uint32_t executor, task;  /* names */
    uint64_t parent, request; /* the task that asked for this one, and the request that it served */
};

/* `asker` is zero unless the task is a callback whose registration is in the trace. */
struct callback {
    uint32_t asker, blocker;
    uint32_t releaser_frame;
    uint64_t asked_at;
};

/* A callback that has not been released waits as one of these, with no executor and no question. */
struct hand_over {
    struct hand_over *prev, *next;
    uint64_t question;
    uint64_t time, due;
    uint64_t queue_since; /* when its queue was last empty */
    struct task_origin origin;
    struct callback callback;
    bool is_fork;
};

struct running_task {
    struct task_run run;
    uint64_t question, depth;
    struct task_origin origin;
};

struct thread_tasks {
    JR_ARRAY(struct running_task) running; /* outermost first */
    bool is_worker;
    /* An attach found it waiting in old code, which has no hook for the task that it takes next. */
    bool is_in_old_code;
};

struct jvm_tasks {
    struct jr_map queues; /* of hand-overs, by task and executor */
    uint64_t last_id, without_stack;
    /* Until then, such a worker may have run a task unseen. */
    uint64_t unseen_until;
};

/* The first pass learns these for the later ones. */
struct resolver_tasks {
    struct jr_map executor_names; /* by JVM and executor */
    struct jr_map idle_since;     /* by a worker that an attach found waiting */
    struct jr_map summed;         /* the tasks that have a TASK_SUM, by JVM and name */
    struct jr_map frames;         /* by JVM, task and traced method */
    struct jr_map last_unpaired;  /* when a task last started with no key, by JVM and name */
};

bool jr_is_idle_worker(const struct resolved_thread *thread)
{
    return thread->tasks->is_worker && thread->tasks->running.count == 0;
}

const struct task_run *jr_task_of(const struct resolved_thread *thread, size_t nesting)
{
    return nesting < thread->tasks->running.count ? &thread->tasks->running.items[nesting].run
                                                  : NULL;
}

static const struct running_task *innermost_task(const struct resolved_thread *thread)
{
    const size_t count = thread->tasks->running.count;
    return count > 0 ? &thread->tasks->running.items[count - 1] : NULL;
}

/* The result is zeros if the queue is empty. */
static struct hand_over dequeue(struct jr_resolver *resolver, struct jvm_tasks *tasks, uint64_t key,
                                bool takes_newest)
{
    struct hand_over *queue = jr_map_pointer(jr_map_take(&tasks->queues, key));
    if (queue == NULL)
        return (struct hand_over){0};
    struct hand_over *leaving = takes_newest ? queue->prev : queue;
    DL_DELETE(queue, leaving);
    check_memory(resolver, queue == NULL || jr_map_set(&tasks->queues, key, (uintptr_t)queue));
    const struct hand_over contents = *leaving;
    free(leaving);
    return contents;
}

/*
 * Where starts may be missing, there is no telling which of several hand-overs is the next. A lone
 * one may have had others after it too, if its own thread's record has a gap.
 */
static struct hand_over dequeue_oldest(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                                       uint64_t key)
{
    struct hand_over oldest = dequeue(resolver, jvm->tasks, key, false);
    const struct resolved_thread *from = live_thread(resolver, oldest.origin.from);
    if (jr_map_get(&jvm->tasks->queues, key) == 0 &&
        (from == NULL || from->is_virtual || (!from->is_hidden && from->start <= oldest.time)))
        return oldest;
    for (; oldest.question != 0 && !jr_is_whole_since(jvm, oldest.time);
         oldest = dequeue(resolver, jvm->tasks, key, false))
        answer_now(resolver, oldest.question, NEVER_RAN | JR_UNKNOWN_VALUE);
    return oldest;
}

/* Only a worker knows what an executor is called, so the first pass learns that for all. */
static uint32_t name_executor(const struct jr_resolver *resolver,
                              const struct resolved_thread *thread, uint64_t executor,
                              uint64_t name)
{
    const uint64_t known =
        jr_map_get(&resolver->tasks->executor_names, jr_digest(thread->jvm->id, executor));
    return (uint32_t)(known != 0 ? known : name);
}

static bool is_same_site(const struct jr_resolver *resolver, uint64_t a, uint64_t b)
{
    return a == b || jr_site_key(jr_site_of(resolver->catalogue, a, 0, NULL)) ==
                         jr_site_key(jr_site_of(resolver->catalogue, b, 0, NULL));
}

/* A hand-over with no stack borrows that of the same task's others, if they agree on their site. */
static struct task_origin origin_here(struct jr_resolver *resolver,
                                      const struct resolved_thread *thread, uint64_t task,
                                      uint64_t frame)
{
    struct task_origin origin = {thread->id, (uint32_t)frame, innermost_method(thread),
                                 .task = (uint32_t)task, .request = thread->request};
    origin.parent = innermost_task(thread) != NULL ? innermost_task(thread)->run.id : 0;
    struct jr_map *frames = &resolver->tasks->frames;
    const uint64_t key = jr_digest(thread->jvm->id, jr_map_pair(task, origin.method));
    const uint64_t known = jr_map_get(frames, key);
    thread->jvm->tasks->without_stack += frame == 0 && frames->count > 0;
    if (frame == 0 && known != SEVERAL_SITES)
        origin.stack = jr_stack_from(known, true);
    else if (frame != 0 && is_first_pass(resolver) && known != SEVERAL_SITES &&
             (known == 0 || !is_same_site(resolver, known, frame)))
        check_memory(resolver, jr_map_set(frames, key, known == 0 ? frame : SEVERAL_SITES));
    return origin;
}

static void enqueue(struct jr_resolver *resolver, struct jvm_tasks *tasks, uint64_t key,
                    const struct hand_over *contents)
{
    struct hand_over *queue = jr_map_pointer(jr_map_get(&tasks->queues, key));
    struct hand_over *newest = malloc(sizeof *newest);
    if (newest == NULL || (queue == NULL && !jr_map_set(&tasks->queues, key, (uintptr_t)newest))) {
        free(newest);
        jr_fail_memory(&resolver->error);
        return;
    }
    *newest = *contents;
    newest->time = resolver->now;
    newest->queue_since = queue != NULL ? queue->queue_since : resolver->now;
    DL_APPEND(queue, newest);
}

static void take_callback(struct jr_resolver *resolver, struct resolved_thread *thread,
                          const struct jr_event *event)
{
    const struct hand_over callback = {
        .origin =
            origin_here(resolver, thread, event->task_callback.task, event->task_callback.frame),
        .callback = {thread->id, (uint32_t)event->task_callback.blocker, .asked_at = event->time}};
    enqueue(resolver, thread->jvm->tasks, jr_digest(event->task_callback.key, 0), &callback);
}

/* The work is the asker's, and comes from this thread. `callback` is zero for a plain hand-over. */
static struct hand_over hand_over_here(struct jr_resolver *resolver,
                                       const struct resolved_thread *thread, uint64_t task,
                                       uint64_t frame, uint64_t callback)
{
    if (callback == 0)
        return (struct hand_over){.origin = origin_here(resolver, thread, task, frame)};
    struct hand_over released =
        dequeue(resolver, thread->jvm->tasks, jr_digest(callback, 0), false);
    released.origin.from = thread->id;
    released.origin.task = (uint32_t)task;
    released.callback.releaser_frame = (uint32_t)frame;
    released.time = released.due = resolver->now;
    return released;
}

/* A fork that was listed may start once its like are summed, and then its start is not. */
static bool ran_unlisted(const struct jr_resolver *resolver, const struct resolved_thread *thread,
                         const struct hand_over *hand_over)
{
    return hand_over->is_fork &&
           jr_map_get(&resolver->tasks->summed,
                      jr_digest(thread->jvm->id, hand_over->origin.task)) != 0;
}

/* The agent may fail to find a task's hand-over after a collection, and then gives it no key. */
static bool may_have_run_unpaired(const struct jr_resolver *resolver,
                                  const struct resolved_thread *thread, uint32_t task)
{
    return jr_map_get(&resolver->tasks->last_unpaired, jr_digest(thread->jvm->id, task)) >
           resolver->now;
}

static void take_sum(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    (void)thread;
    if (is_first_pass(resolver))
        check_memory(
            resolver,
            jr_map_set(&resolver->tasks->summed,
                       jr_digest(jvm_of(resolver, event->thread)->id, event->task_sum.task), 1));
}

static void hand_over(struct jr_resolver *resolver, const struct resolved_thread *thread,
                      uint64_t key, struct hand_over contents, bool has_arrow)
{
    struct jr_answer start;
    contents.question = ask(resolver, JR_QUESTION_TASK, thread->id, &start);
    enqueue(resolver, thread->jvm->tasks, key, &contents);
    if (start.value == (NEVER_RAN | JR_TASK_WITHDRAWN))
        return;
    if (start.value == (NEVER_RAN | JR_TASK_PENDING) && ran_unlisted(resolver, thread, &contents)) {
        emit(resolver, thread->id,
             &(struct jr_event){.kind = JR_EVENT_TASK_SUM,
                                .task_sum = {contents.origin.executor, contents.origin.task, 1}});
    } else if ((start.value & NEVER_RAN) != 0) {
        const struct task_origin *origin = &contents.origin;
        struct jr_event event = {.kind = JR_EVENT_TASK_NOT_RUN,
                                 .task_not_run = {origin->executor, start.value & ~NEVER_RAN,
                                                  origin->task, .method = origin->method}};
        if (event.task_not_run.reason == JR_TASK_PENDING &&
            may_have_run_unpaired(resolver, thread, origin->task))
            event.task_not_run.reason = JR_UNKNOWN_VALUE;
        jr_put_stack(origin->stack, &event.task_not_run.frame, &event.task_not_run.inferred);
        emit(resolver, thread->id, &event);
    } else if (start.is_known && has_arrow && start.value != thread->id) {
        jr_emit_arrow(resolver, JR_ARROW_TASK, thread->id, start.value, start.time);
    }
}

static void take_submit(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    const bool repeats = event->task_submit.repeats != 0;
    struct hand_over contents = {.origin.task = (uint32_t)event->task_submit.task};
    if (!repeats)
        contents = hand_over_here(resolver, thread, event->task_submit.task,
                                  event->task_submit.frame, event->task_submit.callback);
    else if (innermost_task(thread) != NULL)
        contents.origin = innermost_task(thread)->origin;
    /* Only the first run of a periodic task is for the request that scheduled it. */
    contents.origin.request = repeats ? 0 : contents.origin.request;
    contents.origin.executor = name_executor(resolver, thread, event->task_submit.executor,
                                             event->task_submit.executor_name);
    contents.is_fork = event->task_submit.is_fork != 0;
    contents.due = event->time + JR_MIN(event->task_submit.delay_ns, JR_MAX_TIME);
    hand_over(resolver, thread, jr_digest(event->task_submit.key, event->task_submit.executor),
              contents, !repeats);
}

/* No executor has this id, so it stands for a thread that is made for one task. */
#define NEW_THREAD UINT64_MAX

static void take_spawn(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    struct hand_over contents = hand_over_here(resolver, thread, event->task_spawn.task,
                                               event->task_spawn.frame, event->task_spawn.callback);
    contents.origin.executor = (uint32_t)event->task_spawn.executor_name;
    contents.due = event->time;
    hand_over(resolver, thread, jr_digest(event->task_spawn.child, NEW_THREAD), contents, true);
}

static void end_tasks(struct jr_resolver *resolver, struct resolved_thread *thread, uint64_t depth,
                      uint64_t time)
{
    for (const struct running_task *task;
         (task = innermost_task(thread)) != NULL && task->depth >= depth;
         thread->tasks->running.count--)
        jr_question_answer(&resolver->questions, task->question, time, 0);
}

static void run(struct jr_resolver *resolver, struct resolved_thread *thread,
                const struct hand_over *source, uint64_t depth, uint64_t kind)
{
    const struct task_origin *origin = &source->origin;
    const uint64_t now = resolver->now;
    struct jr_answer end;
    answer_now(resolver, source->question, thread->id);
    struct running_task task = {.depth = depth, .origin = *origin};
    task.question = ask(resolver, JR_QUESTION_SPAN, thread->id, &end);
    task.run = (struct task_run){
        ++thread->jvm->tasks->last_id, kind != JR_TASK_SHARED ? origin->request : 0,
        source->question != 0 ? JR_MIN(source->due, now) : now, now, JR_MAX(end.time, now)};
    check_memory(resolver, JR_PUSH(thread->tasks->running, task));
    struct jr_event event = {
        .kind = JR_EVENT_TASK,
        .task = {origin->executor, task.run.end - now, origin->task, origin->from,
                 now - task.run.due, .method = origin->method, .id = task.run.id,
                 .parent = origin->parent, .kind = kind,
                 .delay_ns = source->question != 0 ? task.run.due - source->time : 0}};
    jr_put_stack(origin->stack, &event.task.frame, &event.task.inferred);
    emit(resolver, thread->id, &event);
    const struct callback *callback = &source->callback;
    if (callback->asker != 0)
        emit(resolver, thread->id,
             &(struct jr_event){.kind = JR_EVENT_RELEASE,
                                .release = {callback->asker, source->time - callback->asked_at,
                                            callback->blocker, callback->releaser_frame}});
}

static void take_start(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    const uint64_t executor = event->task_start.executor;
    const uint64_t name = event->task_start.executor_name;
    thread->tasks->is_worker |= event->task_start.by_worker != 0;
    struct jr_map *names = &resolver->tasks->executor_names;
    if (event->task_start.by_worker != 0 && executor != 0 && is_first_pass(resolver) &&
        jr_map_get(names, jr_digest(thread->jvm->id, executor)) == 0 && name != 0)
        check_memory(resolver, jr_map_set(names, jr_digest(thread->jvm->id, executor), name));
    end_tasks(resolver, thread, event->task_start.depth, event->time);
    const uint64_t key = event->task_start.key;
    if (key == 0 && is_first_pass(resolver))
        check_memory(resolver,
                     jr_map_set(&resolver->tasks->last_unpaired,
                                jr_digest(thread->jvm->id, event->task_start.task), event->time));
    struct hand_over source = event->task_start.kind == JR_TASK_CALLBACK
                                  ? hand_over_here(resolver, thread, event->task_start.task, 0, key)
                                  : dequeue_oldest(resolver, thread->jvm, jr_digest(key, executor));
    source.origin.task = (uint32_t)event->task_start.task;
    source.origin.executor = name_executor(resolver, thread, executor, name);
    run(resolver, thread, &source, event->task_start.depth, event->task_start.kind);
}

static void take_end(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    end_tasks(resolver, thread, event->task_end.depth, event->time);
}

static void take_drop(struct jr_resolver *resolver, struct resolved_thread *thread,
                      const struct jr_event *event)
{
    const uint64_t key = jr_digest(event->task_drop.key, event->task_drop.executor);
    const struct hand_over dropped =
        event->task_drop.reason == JR_TASK_REJECTED || event->task_drop.reason == JR_TASK_WITHDRAWN
            ? dequeue(resolver, thread->jvm->tasks, key, true)
            : dequeue_oldest(resolver, thread->jvm, key);
    answer_now(resolver, dropped.question, NEVER_RAN | (uint32_t)event->task_drop.reason);
}

/* A virtual thread may have begun earlier, and waited for a carrier until its first switch. */
static void take_switch(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    if (event->switch_to.sequence != 0)
        return;
    const struct hand_over source =
        dequeue(resolver, thread->jvm->tasks, jr_digest(thread->id, NEW_THREAD), false);
    if (source.question != 0)
        run(resolver, thread, &source, 0, JR_TASK_PLAIN);
}

/* An attach finds a worker idle once the hooks are in, but it has been since its wait began. */
static void take_worker(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    if (event->kind != JR_EVENT_WORKER) {
        const uint64_t since = jr_map_get(&resolver->tasks->idle_since, thread->id);
        thread->tasks->is_worker |= since != 0 && since <= event->time;
        return;
    }
    if (event->worker.thread != 0 && (thread = live_thread(resolver, event->worker.thread)) == NULL)
        return;
    if (event->worker.thread == 0 && thread->tasks->is_in_old_code)
        thread->jvm->tasks->unseen_until = event->time;
    thread->tasks->is_in_old_code = event->worker.thread != 0 && !thread->tasks->is_worker;
    thread->tasks->is_worker = true;
    const struct thread_state *state = jr_state_of(thread);
    if (event->worker.thread != 0 && state->state != JR_RUNNING && is_first_pass(resolver))
        check_memory(resolver, jr_map_set(&resolver->tasks->idle_since, thread->id, state->since));
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    end_tasks(resolver, thread, 0, thread->end);
}

/* A task is known not to have started only if every thread's record covers its whole wait. */
static void end_jvm(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    const struct jr_map *queues = &jvm->tasks->queues;
    for (size_t i = 0; i < queues->capacity; i++)
        for (struct hand_over *at = jr_map_pointer(queues->slots[i].value); at != NULL;
             at = at->next)
            answer_now(resolver, at->question,
                       NEVER_RAN | (jr_jvm_is_whole_at(jvm->entry, at->time) &&
                                            at->queue_since >= jvm->tasks->unseen_until
                                        ? JR_TASK_PENDING
                                        : JR_UNKNOWN_VALUE));
}

static void conclude(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    if (jvm->tasks->without_stack > 0)
        add_remark(resolver, jvm, JR_REMARK_TASK_STACKS, jvm->tasks->without_stack);
}

static void free_thread(struct resolved_thread *thread)
{
    free(thread->tasks->running.items);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    struct jr_map *queues = &jvm->tasks->queues;
    for (size_t i = 0; i < queues->capacity; i++) {
        for (struct hand_over *at = jr_map_pointer(queues->slots[i].value), *next; at != NULL;
             at = next) {
            next = at->next;
            free(at);
        }
    }
    jr_map_free(queues);
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    if (!is_last)
        return;
    jr_map_free(&resolver->tasks->executor_names);
    jr_map_free(&resolver->tasks->frames);
    jr_map_free(&resolver->tasks->summed);
    jr_map_free(&resolver->tasks->last_unpaired);
    jr_map_free(&resolver->tasks->idle_since);
}

const struct jr_stage jr_tasks_stage = {
    sizeof(struct resolver_tasks),
    sizeof(struct jvm_tasks),
    sizeof(struct thread_tasks),
    {{take_submit, .kinds = {JR_EVENT_TASK_SUBMIT}},
     {take_spawn, .kinds = {JR_EVENT_TASK_SPAWN}},
     {take_callback, .kinds = {JR_EVENT_TASK_CALLBACK}},
     {take_sum, .kinds = {JR_EVENT_TASK_SUM}, .needs_no_thread = true},
     {take_start, .kinds = {JR_EVENT_TASK_START}},
     {take_end, .kinds = {JR_EVENT_TASK_END}},
     {take_drop, .kinds = {JR_EVENT_TASK_DROP}},
     {take_switch, .kinds = {JR_EVENT_SWITCH}},
     {take_worker,
      .kinds = {JR_EVENT_WORKER, JR_EVENT_BLOCK, JR_EVENT_WAIT, JR_EVENT_PARK, JR_EVENT_SLEEP}}},
    .end_thread = end_thread,
    .end_jvm = end_jvm,
    .conclude = conclude,
    .free_thread = free_thread,
    .free_jvm = free_jvm,
    .end_pass = end_pass,
};
