#include "agent/sources/tasks/runs.h"

static uint64_t bit_of(uint64_t depth)
{
    return depth <= JR_DEEPEST_KNOWN_LEVEL ? UINT64_C(1) << depth : 0;
}

bool jr_level_has_run(const struct jr_task_context *context, uint64_t depth)
{
    return depth > JR_DEEPEST_KNOWN_LEVEL || (context->own->levels->with_run & bit_of(depth)) != 0;
}

static void put_end(uint64_t depth)
{
    jr_task_put(&(struct jr_event){.kind = JR_EVENT_TASK_END, .task_end = {depth}});
}

void jr_run_end(const struct jr_task_context *context, uint64_t depth)
{
    if (jr_level_has_run(context, depth))
        put_end(depth);
    context->own->levels->with_run &= ~bit_of(depth);
}

void jr_level_enter(const struct jr_task_context *context)
{
    context->own->levels->depth++;
}

static void announce_worker(const struct jr_task_context *context)
{
    if (!context->own->is_worker)
        jr_task_put(&(struct jr_event){.kind = JR_EVENT_WORKER});
    context->own->is_worker = true;
}

/* This also repairs the levels, if an exit's hook has failed on a full stack. */
static void become_idle(const struct jr_task_context *context)
{
    struct jr_run_levels *levels = context->own->levels;
    if (levels->with_run != 0 || levels->depth > JR_DEEPEST_KNOWN_LEVEL)
        put_end(0);
    *levels = (struct jr_run_levels){0};
    announce_worker(context);
}

static uint32_t worker_name(const struct jr_task_context *context)
{
    struct jr_thread_tasks *own = context->own;
    if (own->worker_name == 0) {
        own->worker_name =
            jr_executor_name(context->recording, context->jni, jr_vm_current_thread(context->jni));
        jr_names_hold(&context->recording->names, JR_TABLE_NAME, own->worker_name);
    }
    return own->worker_name;
}

void jr_run_start_at(const struct jr_task_context *context, uint64_t depth,
                     const struct jr_pending_task *pending, bool is_own)
{
    const bool is_callback = pending->kind == JR_TASK_CALLBACK;
    jr_task_put(&(struct jr_event){
        .kind = JR_EVENT_TASK_START,
        .task_start = {pending->key, pending->executor,
                       is_own && !is_callback ? worker_name(context) : pending->executor_name,
                       pending->name, depth, is_own && !is_callback, pending->kind}});
    context->own->levels->with_run |= bit_of(depth);
}

void jr_run_start(const struct jr_task_context *context, const struct jr_pending_task *pending)
{
    const struct jr_run_levels *levels = context->own->levels;
    jr_run_start_at(context, levels->depth, pending,
                    context->own->is_worker && (levels->with_run & ~bit_of(levels->depth)) == 0);
}

bool jr_task_describe_unseen(const struct jr_task_context *context,
                             const struct jr_executor *executor, struct jr_task task,
                             struct jr_pending_task *pending)
{
    const struct jr_task_class *innermost = jr_task_describe(context, task).innermost;
    *pending = (struct jr_pending_task){.name = innermost->self.name};
    if (executor != NULL) {
        pending->executor = executor->id;
        pending->executor_name = executor->name;
    }
    return (innermost->traits & JR_TASK_IS_VIRTUAL) == 0;
}

void jr_task_start(const struct jr_task_context *context, const struct jr_executor *executor,
                   struct jr_task task)
{
    struct jr_pending_task pending;
    if (jr_task_is_done(context->jni, task))
        jr_task_drop(context, executor, task, JR_TASK_CANCELLED);
    else if (jr_task_take_pending(context, executor, task, &pending) ||
             jr_task_describe_unseen(context, executor, task, &pending))
        jr_run_start(context, &pending);
}

static void start_unless_hidden(const struct jr_task_context *context,
                                const struct jr_executor *executor, jobject object)
{
    struct jr_task task;
    if ((executor == NULL || !executor->is_virtual) && jr_task_of(context, object, &task) &&
        (task.class->traits & JR_TASK_IS_HIDDEN) == 0)
        jr_task_start(context, executor, task);
}

void jr_worker_seen(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context))
        announce_worker(&context);
}

void jr_worker_idle(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context))
        become_idle(&context);
}

void jr_task_taken(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    if (values->objects[1] == NULL || !jr_task_context_of(jni, &context))
        return;
    become_idle(&context);
    start_unless_hidden(&context, jr_executor_of(&context, values->objects[0]), values->objects[1]);
}

void jr_level_entered(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context))
        jr_level_enter(&context);
}

void jr_level_entered_with_task(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    if (!jr_task_context_of(jni, &context))
        return;
    jr_level_enter(&context);
    start_unless_hidden(&context, NULL, values->objects[0]);
}

void jr_level_entered_with_channel(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task handler;
    if (!jr_task_context_of(jni, &context))
        return;
    jr_level_enter(&context);
    if (jr_task_of(&context, values->objects[0], &handler))
        jr_run_start_at(
            &context, context.own->levels->depth,
            &(struct jr_pending_task){.name = handler.class->self.name, .kind = JR_TASK_CHANNEL},
            true);
}

void jr_level_left(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context) && context.own->levels->depth > 0)
        jr_run_end(&context, context.own->levels->depth--);
}

void jr_task_started(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    if (!jr_task_context_of(jni, &context) || context.own->levels->depth == 0)
        return;
    /* The task before may have thrown. */
    jr_run_end(&context, context.own->levels->depth);
    start_unless_hidden(&context, NULL, values->objects[0]);
}

void jr_task_ended(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context) && context.own->levels->depth > 0)
        jr_run_end(&context, context.own->levels->depth);
}
