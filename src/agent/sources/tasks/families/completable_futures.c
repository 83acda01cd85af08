/*
 * The stages of a CompletableFuture. A stage that cannot run yet is a callback. The thread that
 * completes its source runs it, or hands it to its executor.
 */
#include "agent/sources/tasks/runs.h"

#define FUTURE JR_CONCURRENT "CompletableFuture"

enum {
    /* tryFire's mode when an executor runs the stage. */
    ASYNC = 1
};

/* (stage). One with no function only passes a result on. */
static void registered(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task stage;
    if (jr_task_context_of(jni, &context) && jr_task_of(&context, values->objects[0], &stage) &&
        stage.class->inner[0] != NULL)
        jr_callback_register(&context, stage, stage);
}

/* (stage). A known executor has taken the callback already, and the stage is its task. */
static void start_callback(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task stage;
    struct jr_pending_task pending;
    if (jr_task_context_of(jni, &context) && context.own->levels->depth > 0 &&
        jr_task_of(&context, values->objects[0], &stage) &&
        jr_callback_take(&context, stage, stage, &pending))
        jr_run_start(&context, &pending);
}

/* (stage, mode) */
static void firing(JNIEnv *jni, const struct jr_hook_values *values)
{
    jr_level_entered(jni, values);
    if (values->number == ASYNC)
        start_callback(jni, values);
}

/* (stage, whether this thread is to run it) */
static void claimed(JNIEnv *jni, const struct jr_hook_values *values)
{
    if (values->number != 0)
        start_callback(jni, values);
}

/* clang-format off */
#define STAGE(name) \
    {FUTURE "$" name, "tryFire(I)", .entry = JR_CALL(firing, JR_THIS, 1), .exit = {jr_level_left}}

static const struct jr_hook_site sites[] = {
    {FUTURE, "push(L", .entry = JR_CALL(registered, 1), .last_jdk = 8},
    {FUTURE, "bipush(L", .entry = JR_CALL(registered, 2)},
    {FUTURE, "orpush(L", .entry = JR_CALL(registered, 2)},
    /* bipush calls unipush too, so the hook is on the other calls of it. */
#define UNIPUSH(caller, how_needed) \
    {FUTURE, caller "(", .callee = "unipush(", .entry = JR_CALL(registered, JR_OPERAND(1)), \
     .need = (how_needed), .first_jdk = 9}
    UNIPUSH("uniApplyStage", JR_SITE_REQUIRED),
    UNIPUSH("uniAcceptStage", JR_SITE_REQUIRED),
    UNIPUSH("uniRunStage", JR_SITE_REQUIRED),
    UNIPUSH("uniWhenCompleteStage", JR_SITE_REQUIRED),
    UNIPUSH("uniHandleStage", JR_SITE_REQUIRED),
    UNIPUSH("uniExceptionallyStage", JR_SITE_REQUIRED),
    UNIPUSH("uniComposeStage", JR_SITE_REQUIRED),
    UNIPUSH("uniComposeExceptionallyStage", JR_SITE_OPTIONAL),
    {FUTURE "$UniCompletion", "claim()Z", .exit = JR_CALL(claimed, JR_THIS, JR_RESULT)},
    STAGE("UniApply"), STAGE("UniAccept"), STAGE("UniRun"), STAGE("UniWhenComplete"),
    STAGE("UniHandle"), STAGE("UniExceptionally"), STAGE("UniCompose"),
    STAGE("UniComposeExceptionally"), STAGE("BiApply"), STAGE("BiAccept"), STAGE("BiRun"),
    STAGE("OrApply"), STAGE("OrAccept"), STAGE("OrRun"),
};
/* clang-format on */

static const struct jr_task_rule rules[] = {
    {FUTURE "$UniCompletion;", .traits = JR_TASK_IS_CALLBACK},
    {0},
};

const struct jr_task_family jr_family_completable_futures = {
    .hooks = JR_HOOK_TABLE("stages of CompletableFuture", sites),
    .rules = rules,
};
