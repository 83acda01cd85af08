/* java.util.Timer. Its thread's loop is one method, so the hooks are in its queue. */
#include "agent/sources/tasks/runs.h"
#include "agent/writer/clock.h"
#include "base/units.h"

#define QUEUE "java/util/TaskQueue"

enum {
    CANCELLED = 3
};

static int64_t delay_until(jlong wall_ms)
{
    const int64_t now = (int64_t)jr_clock_ns(CLOCK_REALTIME);
    return wall_ms < INT64_MAX / (int64_t)JR_MILLISECOND ? (wall_ms * (int64_t)JR_MILLISECOND) - now
                                                         : INT64_MAX;
}

/* The queue is a heap in an array, whose first place is not used. */
static struct jr_hook_values first_task(JNIEnv *jni, const struct jr_hook_values *values)
{
    return (struct jr_hook_values){
        .objects = {values->objects[0], (*jni)->GetObjectArrayElement(jni, values->objects[1], 1)}};
}

/* (queue, its array) */
static void taken(JNIEnv *jni, const struct jr_hook_values *values)
{
    const struct jr_hook_values first = first_task(jni, values);
    jr_task_taken(jni, &first);
}

/* (queue, its array), once the first task has its next time and before it sinks in the heap. */
static void repeated(JNIEnv *jni, const struct jr_hook_values *values)
{
    const struct jr_hook_values first = first_task(jni, values);
    jr_task_repeated(jni, &first);
}

static const struct jr_hook_site sites[] = {
    {QUEUE, "add(Ljava/util/TimerTask;)", .entry = JR_CALL(jr_task_scheduled, JR_THIS, 1)},
    {QUEUE, "isEmpty()", .entry = {jr_worker_idle}},
    {QUEUE, "removeMin()", .fields = {"queue"}, .entry = JR_CALL(taken, JR_THIS, JR_FIELD(0))},
    {QUEUE, "rescheduleMin(J)", .fields = {"queue"}, .entry = JR_CALL(taken, JR_THIS, JR_FIELD(0))},
    {QUEUE, "rescheduleMin(J)", .callee = "fixDown(", .fields = {"queue"},
     .entry = JR_CALL(repeated, JR_THIS, JR_FIELD(0))},
    {"java/util/TimerTask", "cancel()", .exit = JR_CALL(jr_task_cancelled, JR_THIS)},
};

static bool is_cancelled(jint state)
{
    return state == CANCELLED;
}

static const struct jr_task_rule rules[] = {
    {"java/util/TimerTask;", .state = "state", .is_done = is_cancelled, .due = "nextExecutionTime",
     .delay_until = delay_until},
    {0},
};

static const struct jr_idle_frame idle_frames[] = {
    {"java/util/TimerThread", "mainLoop", .also_runs_tasks = true},
    {0},
};

const struct jr_task_family jr_family_timers = {
    .hooks = JR_HOOK_TABLE("tasks of java.util.Timer", sites),
    .rules = rules,
    .idle_frames = idle_frames,
};
