/* gRPC's two queues, which one task of another executor drains for many calls. */
#include "agent/sources/tasks/runs.h"

#define SERIALIZER "/grpc/internal/SerializingExecutor"
#define WRITE_QUEUE "/grpc/netty/WriteQueue"

/* (queue, task). Each call or connection has its own queue, so their class is the executor. */
static void enqueued(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task queue;
    struct jr_task task;
    if (jr_task_context_of(jni, &context) && jr_task_of(&context, values->objects[0], &queue) &&
        jr_task_of(&context, values->objects[1], &task) &&
        (task.class->traits & JR_TASK_IS_HIDDEN) == 0)
        jr_task_hand_over(&context, &queue.class->self, task, JR_TASK_AT_ONCE);
}

static const struct jr_hook_site sites[] = {
    {SERIALIZER, "execute(" JR_RUNNABLE ")", .entry = JR_CALL(enqueued, JR_THIS, 1)},
    {SERIALIZER, "run()", .entry = {jr_level_entered}, .exit = {jr_level_left}},
    {SERIALIZER, "run()", .callee = "run()", .entry = JR_CALL(jr_task_started, JR_OPERAND(0)),
     .exit = {jr_task_ended}},
    {WRITE_QUEUE, "enqueue(", .callee = "add(", .entry = JR_CALL(enqueued, JR_THIS, JR_OPERAND(1))},
    {WRITE_QUEUE, "flush()", .entry = {jr_level_entered}, .exit = {jr_level_left}},
    {WRITE_QUEUE, "flush()", .callee = "run(L", .entry = JR_CALL(jr_task_started, JR_OPERAND(0)),
     .exit = {jr_task_ended}},
};

static const struct jr_task_rule rules[] = {
    {SERIALIZER ";", .traits = JR_TASK_IS_SHARED},
    {WRITE_QUEUE "$1;", .traits = JR_TASK_IS_SHARED},
    {WRITE_QUEUE "$RunnableCommand;", .inner = "runnable"},
    {"/grpc/Context$", .inner = JR_ANY_TASK_FIELD},
    {0},
};

const struct jr_task_family jr_family_grpc = {
    .hooks = JR_HOOK_TABLE("tasks of gRPC", sites),
    .rules = rules,
    .packages = {SERIALIZER, WRITE_QUEUE},
};
