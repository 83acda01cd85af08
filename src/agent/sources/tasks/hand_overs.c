#include "agent/sources/tasks/hand_overs.h"

#include "agent/stacks/stacks.h"

/* The keys of records tell the table's ids, which are even there, from tasks' serial numbers. */
static uint64_t key_of_id(uint64_t id)
{
    return 2 * id;
}

static uint64_t key_of_serial(JNIEnv *jni, struct jr_task task)
{
    return (2 * (uint64_t)(*jni)->GetLongField(jni, task.object, task.class->serial)) + 1;
}

/* The tag is an executor's id, or the id of a callback's class. Those never coincide. */
static struct jr_weak_key place_of(struct jr_task task, uint64_t tag)
{
    return (struct jr_weak_key){task.object, task.class->self.id / JR_WEAK_GROUPS, tag};
}

void jr_task_put_drop(const struct jr_pending_task *pending, enum jr_task_fate fate)
{
    jr_task_put(&(struct jr_event){.kind = JR_EVENT_TASK_DROP,
                                   .task_drop = {pending->key, pending->executor, fate}});
}

static void abandon(void *recording, const void *value, uint32_t count)
{
    struct jr_pending_task pending = *(const struct jr_pending_task *)value;
    pending.key = key_of_id(pending.key);
    /* One object may have been discarded any number of times, and this thread is the program's. */
    const uint32_t most_records = 16;
    for (uint32_t i = 0; i < JR_MIN(count, most_records) && jr_thread_known(recording) != NULL; i++)
        jr_task_put_drop(&pending, JR_TASK_PENDING);
}

bool jr_hand_overs_start(struct jr_recording *recording, struct jr_tasks *tasks,
                         const _Atomic uint32_t *pause_edges)
{
    tasks->pending =
        jr_weak_table_open(pause_edges, sizeof(struct jr_pending_task), abandon, recording);
    return tasks->pending != NULL;
}

static bool passes_tasks_on(const char *class_name)
{
    for (size_t i = 0; jr_task_families[i] != NULL; i++) {
        const struct jr_task_family *family = jr_task_families[i];
        for (size_t k = 0; k < JR_COUNT(family->packages) && family->packages[k] != NULL; k++)
            if (strstr(class_name, family->packages[k]) != NULL)
                return true;
    }
    return false;
}

/* The first task of a class always gets a stack. */
static uint32_t take_stack(const struct jr_task_context *context, struct jr_task_class *class)
{
    const bool can_afford = context->tasks->stacks_left > 0 && context->tasks->stacks_left-- > 0;
    if (!can_afford && class->has_stack)
        return 0;
    class->has_stack = true;
    return jr_stack_take_outside(context->jni, context->thread,
                                 (struct jr_library_frames){0, passes_tasks_on});
}

static bool add(const struct jr_task_context *context, struct jr_weak_key place,
                struct jr_pending_task *pending)
{
    struct jr_pending_task stored = *pending;
    if (!jr_weak_add(context->tasks->pending, context->jni, place, &stored)) {
        jr_store_lose(&context->recording->store, 1);
        return false;
    }
    pending->key = key_of_id(stored.key);
    return true;
}

static bool take(const struct jr_task_context *context, struct jr_weak_key place,
                 struct jr_pending_task *pending)
{
    if (!jr_weak_take(context->tasks->pending, context->jni, place, pending))
        return false;
    pending->key = key_of_id(pending->key);
    return true;
}

void jr_callback_register(const struct jr_task_context *context, struct jr_task owner,
                          struct jr_task task)
{
    struct jr_task_class *innermost = jr_task_describe(context, task).innermost;
    struct jr_pending_task pending = {.name = innermost->self.name, .kind = JR_TASK_CALLBACK};
    if (add(context, place_of(owner, task.class->self.id), &pending))
        jr_task_put(&(struct jr_event){.kind = JR_EVENT_TASK_CALLBACK,
                                       .task_callback = {pending.key, pending.name,
                                                         take_stack(context, innermost),
                                                         context->own->blocker}});
}

bool jr_callback_take(const struct jr_task_context *context, struct jr_task owner,
                      struct jr_task task, struct jr_pending_task *pending)
{
    return take(context, place_of(owner, task.class->self.id), pending);
}

void jr_callback_withdraw(const struct jr_task_context *context, struct jr_task owner,
                          struct jr_task task)
{
    struct jr_pending_task pending;
    if (jr_callback_take(context, owner, task, &pending))
        jr_task_put_drop(&pending, JR_TASK_WITHDRAWN);
}

/* The key of the callback that handing the task over releases, or zero. */
static uint64_t release_callback(const struct jr_task_context *context, struct jr_task task)
{
    struct jr_pending_task callback;
    return task.object != NULL && jr_callback_take(context, task, task, &callback) ? callback.key
                                                                                   : 0;
}

static struct jr_pending_task pending_of(const struct jr_task_context *context,
                                         const struct jr_executor *executor,
                                         const struct jr_task_class *innermost)
{
    return (struct jr_pending_task){
        .executor = executor->id,
        .executor_name = executor->name,
        .name = innermost->self.name,
        .thread = context->thread->track.id,
        .kind = (innermost->traits & JR_TASK_IS_SHARED) != 0 ? JR_TASK_SHARED : JR_TASK_PLAIN};
}

static struct jr_event record_of(const struct jr_pending_task *pending)
{
    return (struct jr_event){
        .kind = JR_EVENT_TASK_SUBMIT,
        .task_submit = {pending->key, pending->executor, pending->executor_name, pending->name}};
}

/* A decorated task may hide its time. Then none of its wait counts as queueing. */
static uint64_t delay_of(const struct jr_task_context *context,
                         const struct jr_task_description *description)
{
    const uint64_t told = context->own->delay;
    context->own->delay = 0;
    if (description->has_delay)
        return description->delay;
    return told != 0 ? told : JR_MAX_TIME;
}

void jr_task_hand_over(const struct jr_task_context *context, struct jr_executor *executor,
                       struct jr_task task, enum jr_task_timing timing)
{
    if (executor == NULL || executor->is_virtual)
        return;
    const struct jr_task_description description = jr_task_describe(context, task);
    if ((description.innermost->traits & JR_TASK_IS_VIRTUAL) != 0) {
        executor->is_virtual = true;
        return;
    }
    const uint64_t callback = release_callback(context, description.callback);
    struct jr_pending_task pending = pending_of(context, executor, description.innermost);
    if (task.class->serial != NULL)
        pending.key = key_of_serial(context->jni, task);
    else if (!add(context, place_of(task, executor->id), &pending))
        return;
    struct jr_event record = record_of(&pending);
    record.task_submit.callback = callback;
    record.task_submit.is_fork = timing == JR_TASK_FORKED;
    record.task_submit.repeats = timing == JR_TASK_REPEATED;
    if (timing != JR_TASK_REPEATED)
        record.task_submit.frame = take_stack(context, description.innermost);
    if (timing == JR_TASK_SCHEDULED || timing == JR_TASK_REPEATED)
        record.task_submit.delay_ns = delay_of(context, &description);
    jr_task_put(&record);
}

struct jr_pending_task jr_task_hand_over_briefly(const struct jr_task_context *context,
                                                 const struct jr_executor *executor,
                                                 struct jr_task task)
{
    struct jr_task_class *innermost = jr_task_describe(context, task).innermost;
    struct jr_pending_task pending = pending_of(context, executor, innermost);
    pending.key = ~context->thread->java_id;
    struct jr_event record = record_of(&pending);
    record.task_submit.frame = take_stack(context, innermost);
    jr_task_put(&record);
    return pending;
}

bool jr_task_take_pending(const struct jr_task_context *context, const struct jr_executor *executor,
                          struct jr_task task, struct jr_pending_task *pending)
{
    if (task.class->serial == NULL)
        return take(context, place_of(task, executor != NULL ? executor->id : 0), pending);
    if (executor == NULL)
        return false;
    *pending = pending_of(context, executor, jr_task_describe(context, task).innermost);
    pending->key = key_of_serial(context->jni, task);
    return true;
}

void jr_task_drop(const struct jr_task_context *context, const struct jr_executor *executor,
                  struct jr_task task, enum jr_task_fate fate)
{
    struct jr_pending_task pending;
    if ((executor == NULL || !executor->is_virtual) &&
        jr_task_take_pending(context, executor, task, &pending))
        jr_task_put_drop(&pending, fate);
}

/* What a hook that passes (executor, task) has. */
struct offer {
    struct jr_task_context context;
    struct jr_executor *executor;
    struct jr_task task;
};

static bool read_offer(JNIEnv *jni, const struct jr_hook_values *values, struct offer *offer)
{
    return jr_task_context_of(jni, &offer->context) &&
           (offer->executor = jr_executor_of(&offer->context, values->objects[0])) != NULL &&
           !offer->executor->is_virtual &&
           jr_task_of(&offer->context, values->objects[1], &offer->task) &&
           (offer->task.class->traits & JR_TASK_IS_HIDDEN) == 0;
}

static void submit(JNIEnv *jni, const struct jr_hook_values *values, enum jr_task_timing timing)
{
    struct offer offer;
    if (read_offer(jni, values, &offer))
        jr_task_hand_over(&offer.context, offer.executor, offer.task, timing);
}

void jr_task_submitted(JNIEnv *jni, const struct jr_hook_values *values)
{
    submit(jni, values, JR_TASK_AT_ONCE);
}

void jr_task_scheduled(JNIEnv *jni, const struct jr_hook_values *values)
{
    submit(jni, values, JR_TASK_SCHEDULED);
}

void jr_task_repeated(JNIEnv *jni, const struct jr_hook_values *values)
{
    submit(jni, values, JR_TASK_REPEATED);
}

void jr_task_rejected(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct offer offer;
    if (read_offer(jni, values, &offer))
        jr_task_drop(&offer.context, offer.executor, offer.task, JR_TASK_REJECTED);
}

void jr_task_removed(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct offer offer;
    if (read_offer(jni, values, &offer))
        jr_task_drop(&offer.context, offer.executor, offer.task, JR_TASK_CANCELLED);
}

void jr_task_cancelled(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (jr_task_context_of(jni, &context) && jr_task_of(&context, values->objects[0], &task))
        jr_task_drop(&context, jr_executor_of(&context, values->objects[1]), task,
                     JR_TASK_CANCELLED);
}

void jr_task_spawned(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    jthread child = values->objects[1];
    if (child == NULL || !jr_task_context_of(jni, &context) ||
        !jr_task_of(&context, values->objects[0], &task) ||
        (task.class->traits & JR_TASK_IS_HIDDEN) != 0)
        return;
    const struct jr_task_description description = jr_task_describe(&context, task);
    struct jr_task_class *innermost = description.innermost;
    const uint64_t callback = release_callback(&context, description.callback);
    const uint32_t frame = take_stack(&context, innermost);
    jr_task_put(&(struct jr_event){.kind = JR_EVENT_TASK_SPAWN,
                                   .task_spawn = {jr_vm_thread_id(jni, child),
                                                  jr_executor_name(context.recording, jni, child),
                                                  innermost->self.name, frame, callback}});
}
