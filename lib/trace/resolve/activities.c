/* Each thread's activity, from its state, its I/O, and whether it has a CPU. */
#include "format/limits.h"
#include "model/activity.h"
#include "trace/resolve/rules.h"

static bool is_in_io(const struct jr_resolver *resolver, const struct thread_activity *activity)
{
    return resolver->now < activity->io_end;
}

static bool has_come(const struct jr_resolver *resolver, uint64_t time)
{
    return time != 0 && time <= resolver->now;
}

/* Why it would be off its CPU, by its own events; running if they give no reason. */
static enum jr_activity cause_of(const struct jr_resolver *resolver,
                                 const struct resolver_thread *thread)
{
    const struct thread_activity *activity = &thread->activity;
    if (is_in_io(resolver, activity))
        return activity->is_service ? JR_ACTIVITY_IDLE : activity->io;
    if (thread->is_idle && thread->state != JR_RUNNING)
        return JR_ACTIVITY_IDLE;
    return jr_activity_of_state(thread->state, thread->lock, activity->is_service);
}

static enum jr_activity while_blocked(const struct jr_resolver *resolver,
                                      const struct resolver_thread *thread, enum jr_activity cause)
{
    const struct thread_activity *activity = &thread->activity;
    const struct os_thread *os_thread = activity->os_thread;
    const bool is_paused = activity->jvm->is_paused;
    /* What the thread's waker says is exact, and what the kernel says is an estimate. */
    if (has_come(resolver, activity->woken_at != 0 ? activity->woken_at : os_thread->woken_at))
        return is_paused ? JR_ACTIVITY_GC : JR_ACTIVITY_READY;
    if (cause != JR_ACTIVITY_RUNNING)
        return cause;
    if (activity->is_service)
        return JR_ACTIVITY_IDLE;
    /* One that has slept through a pause is blocked by something else. */
    const bool is_stopped =
        is_paused ? !os_thread->has_switches || os_thread->since >= activity->jvm->last_pause_end
                  : resolver->now < os_thread->paused_until;
    return is_stopped ? JR_ACTIVITY_GC : JR_ACTIVITY_OTHER;
}

static enum jr_activity activity_of(const struct jr_resolver *resolver,
                                    const struct resolver_thread *thread, enum jr_activity cause)
{
    const struct thread_activity *activity = &thread->activity;
    const struct os_thread *os_thread = activity->os_thread;
    if (activity->is_unmounted &&
        (thread->state == JR_RUNNING || has_come(resolver, activity->woken_at)))
        return JR_ACTIVITY_READY;
    if (os_thread == NULL)
        return cause;
    /* Its time is the virtual thread's. */
    if (os_thread->mounted != NULL && os_thread->mounted != thread)
        return JR_ACTIVITY_IDLE;
    if (os_thread->has_switches ? activity->jvm->lacks_switches : !os_thread->clock.is_known)
        return activity->is_service && cause == JR_ACTIVITY_RUNNING ? JR_ACTIVITY_IDLE : cause;
    if (os_thread->how == JR_SWITCH_IN)
        return JR_ACTIVITY_CPU;
    if (os_thread->how == JR_SWITCH_PREEMPTED)
        return JR_ACTIVITY_READY;
    return while_blocked(resolver, thread, cause);
}

static void show(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    struct thread_activity *activity = &thread->activity;
    const enum jr_activity cause = cause_of(resolver, thread);
    const enum jr_activity now = activity_of(resolver, thread, cause);
    const bool shows_running =
        thread->state == JR_RUNNING || (activity->state_shows_wake && !is_in_lock_wait(thread));
    const enum jr_activity wait = shows_running ? JR_ACTIVITY_RUNNING : cause;
    const bool names_io = is_in_io(resolver, activity) && now != JR_ACTIVITY_CPU;
    const uint32_t target = names_io ? activity->io_target : 0;
    const uint32_t frame = names_io ? activity->io_frame : 0;
    if (now == activity->shown && wait == activity->shown_wait &&
        target == activity->shown_target && frame == activity->shown_frame)
        return;
    activity->has_own = true;
    activity->shown = now;
    activity->shown_wait = wait;
    activity->shown_target = target;
    activity->shown_frame = frame;
    emit(resolver, thread->id,
         (struct jr_event){.kind = JR_EVENT_ACTIVITY, .activity = {now, wait, target, frame}});
}

static uint64_t sooner(const struct jr_resolver *resolver, uint64_t next, uint64_t time)
{
    return time > resolver->now ? JR_MIN(next, time) : next;
}

void jr_resolve_activity(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    struct thread_activity *activity = &thread->activity;
    struct os_thread *os_thread = activity->os_thread;
    const bool has_cpu =
        os_thread != NULL && (os_thread->mounted == NULL || os_thread->mounted == thread);
    uint64_t next =
        has_cpu && !os_thread->has_switches ? jr_resolve_clock(resolver, os_thread) : UINT64_MAX;
    if (is_first_pass(resolver) || activity->is_given)
        return;
    show(resolver, thread);
    next = sooner(resolver, sooner(resolver, next, activity->io_end), activity->woken_at);
    if (has_cpu)
        next =
            sooner(resolver, sooner(resolver, next, os_thread->woken_at), os_thread->paused_until);
    if (next != UINT64_MAX && next != activity->timer)
        check_memory(resolver, jr_heap_push(&resolver->timers, next, thread->id));
    activity->timer = next;
}

void jr_resolve_activity_of_state(struct jr_resolver *resolver, struct resolver_thread *thread,
                                  enum jr_thread_state state)
{
    struct thread_activity *activity = &thread->activity;
    activity->shown_wait = jr_activity_of_state(state, thread->lock, activity->has_service_name);
    if (!activity->has_own)
        activity->shown = activity->shown_wait;
    /* Timelines draw on top of Running at an ACTIVITY, so one that goes on is said again. */
    else if (state == JR_RUNNING && activity->shown != JR_ACTIVITY_CPU &&
             activity->shown != JR_ACTIVITY_RUNNING)
        activity->shown_wait = activity->shown;
    jr_resolve_activity(resolver, thread);
}

void jr_resolve_activity_of_io(struct resolver_thread *thread, const struct jr_event *io)
{
    struct thread_activity *activity = &thread->activity;
    if (io->io.operation == JR_IO_ACCEPT || io->io.operation == JR_IO_POLL)
        activity->io = JR_ACTIVITY_IDLE;
    else
        activity->io = io->io.kind == JR_IO_SOCKET ? JR_ACTIVITY_SOCKET : JR_ACTIVITY_FILE;
    activity->io_target = (uint32_t)io->io.target;
    activity->io_frame = (uint32_t)io->io.frame;
    activity->io_end = io->time + JR_MIN(io->io.duration, (uint64_t)JR_MAX_TIME);
}
