/* Each thread's activity, from its state, its I/O, and whether it has a CPU. */
#include "model/activity.h"
#include "trace/resolve/cpus.h"
#include "trace/resolve/tasks.h"

static bool has_come(const struct jr_resolver *resolver, uint64_t time)
{
    return time != 0 && time <= resolver->now;
}

/* The result is why the thread's own events would take it off its CPU, or else running. */
static enum jr_activity cause_of(const struct jr_resolver *resolver,
                                 const struct resolved_thread *thread)
{
    const struct thread_scheduling *own = thread->scheduling;
    if (resolver->now < jr_io_of(thread)->end)
        return own->is_service || (jr_is_idle_worker(thread) &&
                                   jr_io_of(thread)->activity == JR_ACTIVITY_SOCKET)
                   ? JR_ACTIVITY_IDLE
                   : jr_io_of(thread)->activity;
    if (jr_is_idle_worker(thread) && jr_state_of(thread)->state != JR_RUNNING)
        return JR_ACTIVITY_IDLE;
    return jr_activity_of_state(jr_state_of(thread)->state, jr_state_of(thread)->lock,
                                own->is_service);
}

static enum jr_activity while_blocked(const struct jr_resolver *resolver,
                                      const struct resolved_thread *thread, enum jr_activity cause)
{
    const struct thread_scheduling *own = thread->scheduling;
    const struct os_thread *os_thread = own->os_thread;
    const enum jr_activity stop = thread->jvm->scheduling->stop;
    if (resolver->now < os_thread->stalled_until)
        return JR_ACTIVITY_GC;
    /* What the thread's waker says is exact, and what the kernel says is an estimate. */
    if (has_come(resolver, own->woken_at != 0 ? own->woken_at : os_thread->woken_at))
        return stop != JR_ACTIVITY_RUNNING ? stop : JR_ACTIVITY_READY;
    if (cause != JR_ACTIVITY_RUNNING)
        return cause;
    if (own->is_service || jr_is_idle_worker(thread))
        return JR_ACTIVITY_IDLE;
    if (stop == JR_ACTIVITY_RUNNING)
        return resolver->now < os_thread->paused_until ? os_thread->paused_as : JR_ACTIVITY_OTHER;
    /* A thread that has slept through a pause is blocked by something else. */
    const uint64_t last_end = thread->jvm->scheduling->last_pause_end;
    return !os_thread->has_switches || os_thread->since >= last_end ? stop : JR_ACTIVITY_OTHER;
}

static enum jr_activity activity_of(const struct jr_resolver *resolver,
                                    const struct resolved_thread *thread, enum jr_activity cause)
{
    const struct thread_scheduling *own = thread->scheduling;
    const struct os_thread *os_thread = own->os_thread;
    if (own->is_unmounted &&
        (jr_state_of(thread)->state == JR_RUNNING || has_come(resolver, own->woken_at)))
        return JR_ACTIVITY_READY;
    if (os_thread == NULL)
        return cause;
    /* A carrier's time is its virtual thread's. */
    if (os_thread->mounted != NULL && os_thread->mounted != thread)
        return JR_ACTIVITY_IDLE;
    if (os_thread->has_switches ? thread->jvm->scheduling->lacks_switches
                                : !os_thread->clock.is_known)
        return own->is_service && cause == JR_ACTIVITY_RUNNING ? JR_ACTIVITY_IDLE : cause;
    if (os_thread->how == JR_SWITCH_IN)
        return JR_ACTIVITY_CPU;
    if (os_thread->how == JR_SWITCH_PREEMPTED)
        return JR_ACTIVITY_READY;
    return while_blocked(resolver, thread, cause);
}

static bool shows_running(const struct resolved_thread *thread)
{
    const struct thread_state *state = jr_state_of(thread);
    return state->state == JR_RUNNING || (state->shows_wake && !jr_is_contending(state));
}

static void show(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    struct thread_scheduling *own = thread->scheduling;
    const enum jr_activity cause = cause_of(resolver, thread);
    const enum jr_activity now = activity_of(resolver, thread, cause);
    const enum jr_activity wait = shows_running(thread) ? JR_ACTIVITY_RUNNING : cause;
    const bool names_io = resolver->now < jr_io_of(thread)->end && now != JR_ACTIVITY_CPU;
    const uint32_t target = names_io ? jr_io_of(thread)->target : 0;
    const uint32_t frame = names_io ? jr_io_of(thread)->frame : 0;
    if (now == own->activity && wait == own->wait && target == own->target && frame == own->frame)
        return;
    if (now != own->activity && own->activity == JR_ACTIVITY_CPU)
        own->earlier_cpu_ns += resolver->now - own->activity_since;
    if (now != own->activity)
        own->activity_since = resolver->now;
    own->has_activity = true;
    own->activity = now;
    own->wait = wait;
    own->target = target;
    own->frame = frame;
    emit(resolver, thread->id,
         &(struct jr_event){.kind = JR_EVENT_ACTIVITY, .activity = {now, wait, target, frame}});
}

static uint64_t sooner(const struct jr_resolver *resolver, uint64_t next, uint64_t time)
{
    return time > resolver->now ? JR_MIN(next, time) : next;
}

void jr_update_activity(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    struct thread_scheduling *own = thread->scheduling;
    struct os_thread *os_thread = own->os_thread;
    const bool has_cpu =
        os_thread != NULL && (os_thread->mounted == NULL || os_thread->mounted == thread);
    uint64_t next =
        has_cpu && !os_thread->has_switches ? jr_cpu_clock_infer(resolver, os_thread) : UINT64_MAX;
    if (is_first_pass(resolver) || thread->is_hidden)
        return;
    show(resolver, thread);
    next = sooner(resolver, sooner(resolver, next, jr_io_of(thread)->end), own->woken_at);
    if (has_cpu)
        next = sooner(resolver, next, os_thread->stalled_until);
    if (has_cpu)
        next =
            sooner(resolver, sooner(resolver, next, os_thread->woken_at), os_thread->paused_until);
    if (next != UINT64_MAX && next != own->timer)
        set_timer(resolver, JR_STAGE_scheduling, next, thread->id);
    own->timer = next;
}

void jr_update_activity_of_state(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    struct thread_scheduling *own = thread->scheduling;
    const struct thread_state *state = jr_state_of(thread);
    own->wait = jr_activity_of_state(shows_running(thread) ? JR_RUNNING : state->state, state->lock,
                                     own->has_service_role);
    if (!own->has_activity)
        own->activity = own->wait;
    if (!is_first_pass(resolver) || (own->os_thread != NULL && !own->os_thread->has_switches))
        jr_update_activity(resolver, thread);
}
