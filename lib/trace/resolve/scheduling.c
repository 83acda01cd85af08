#include "trace/resolve/scheduling.h"

#include "model/activity.h"
#include "trace/resolve/cpus.h"
#include "trace/resolve/threads.h"

#include <utlist.h>

/* A shorter wait for a CPU or a carrier is not worth a state, or a share of a lock wait. */
#define DELAY_WORTH_A_STATE_NS JR_MILLISECOND
#define DELAY_WORTH_A_SHARE_NS (5 * JR_MILLISECOND)
/* After a pause, the JVM wakes the threads that it stopped one by one. */
#define LONGEST_RESUMPTION_NS (2 * JR_MILLISECOND)
/* The agent has written each switch by so long after it. */
#define LONGEST_POLL_GAP_NS (120 * JR_MILLISECOND)

void jr_scheduling_see_calls(const struct resolved_thread *thread, const struct jr_call *calls,
                             size_t count)
{
    struct os_thread *os_thread = thread->scheduling->os_thread;
    if (os_thread != NULL && !os_thread->has_switches && running_on(os_thread) == thread)
        jr_cpu_clock_calls(os_thread, calls, count);
}

uint64_t jr_cpu_time_of(const struct jr_resolver *resolver, const struct resolved_thread *thread)
{
    const struct thread_scheduling *own = thread->scheduling;
    const uint64_t now =
        thread->is_hidden ? JR_MAX(thread->end, own->activity_since) : resolver->now;
    return own->earlier_cpu_ns + (own->activity == JR_ACTIVITY_CPU ? now - own->activity_since : 0);
}

uint64_t jr_awaited_carrier_since(const struct resolved_thread *thread)
{
    return thread->jvm->scheduling->has_cpu ? thread->scheduling->awaited_carrier_since
                                            : UINT64_MAX;
}

static bool has_cpu(struct jr_resolver *resolver, const struct resolved_jvm *jvm)
{
    const struct jr_jvm *entry = jvm->entry;
    if (jvm->scheduling->has_cpu || !jr_jvm_has_cpu(resolver->catalogue, jvm->id))
        return jvm->scheduling->has_cpu;
    struct jr_answer last;
    jvm->scheduling->poll_question = ask(resolver, JR_QUESTION_POLL, entry->system_thread, &last);
    if (last.is_known && entry->ending != JR_ENDING_EXITED && entry->ending != JR_ENDING_STOPPED)
        set_timer(resolver, JR_STAGE_scheduling,
                  JR_MAX(last.time, entry->end - JR_MIN(LONGEST_POLL_GAP_NS, entry->end)),
                  entry->system_thread);
    return jvm->scheduling->has_cpu = true;
}

static void begin_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    const struct jr_thread *entry = &resolver->catalogue->threads.items[thread->id];
    struct thread_scheduling *own = thread->scheduling;
    own->is_service = own->has_service_role = jr_is_service_thread(entry);
    if (!has_cpu(resolver, thread->jvm) || entry->kind != JR_THREAD_PLATFORM)
        return;
    struct os_thread *os_thread = own->os_thread = calloc(1, sizeof *os_thread);
    check_memory(resolver, os_thread != NULL);
    if (os_thread == NULL)
        return;
    os_thread->owner = thread;
    own->owns_os_thread = true;
    DL_APPEND(thread->jvm->scheduling->os_threads, os_thread);
    jr_cpu_clock_start(resolver, os_thread, NULL);
    jr_update_activity(resolver, thread);
}

/* A virtual thread waits for its first carrier, unless a ring has lost its first records. */
static void take_spawn(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    const uint32_t id = (uint32_t)event->spawn.child;
    if (resolver->catalogue->threads.items[id].kind != JR_THREAD_VIRTUAL ||
        !thread->jvm->scheduling->has_cpu || thread->jvm->entry->flaws & JR_FLAW_WRAPPED ||
        jr_has_ended(resolver, id) || live_thread(resolver, id) != NULL)
        return;
    struct resolved_thread *child = jr_begin_thread(resolver, id, false);
    if (child == NULL)
        return;
    child->scheduling->is_unmounted = true;
    jr_update_activity(resolver, child);
}

/* Ends the stretch since its last switch or reading. `reading` may be NULL. */
static void end_stretch(struct jr_resolver *resolver, struct os_thread *os_thread,
                        const struct jr_event *reading)
{
    if (!os_thread->has_switches)
        jr_cpu_clock_end(resolver, os_thread, reading);
    else if (os_thread->how == JR_SWITCH_IN)
        os_thread->owner->jvm->scheduling->switched_ns += resolver->now - os_thread->since;
    os_thread->since = resolver->now;
    os_thread->ready_question = os_thread->woken_at = os_thread->paused_until = 0;
}

static void unmount(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    struct os_thread *carrier = thread->scheduling->os_thread;
    if (carrier == NULL || carrier->mounted != thread)
        return;
    /* Its calls so far belong to the carrier's time. */
    jr_walk_thread(&resolver->walk, thread->id, resolver->now);
    carrier->mounted = NULL;
    thread->scheduling->os_thread = NULL;
    jr_update_activity(resolver, carrier->owner);
}

static void mount(struct jr_resolver *resolver, struct resolved_thread *thread,
                  struct resolved_thread *carrier)
{
    struct thread_scheduling *own = thread->scheduling;
    const bool has_waited = own->is_unmounted && own->activity == JR_ACTIVITY_READY;
    own->awaited_carrier_since = has_waited ? own->activity_since : resolver->now;
    unmount(resolver, thread);
    own->is_unmounted = false;
    struct os_thread *os_thread = carrier != NULL ? carrier->scheduling->os_thread : NULL;
    if (os_thread == NULL || os_thread->owner != carrier || thread->scheduling->os_thread != NULL)
        return;
    struct resolved_thread *earlier = os_thread->mounted;
    if (earlier != NULL) {
        unmount(resolver, earlier);
        jr_update_activity(resolver, earlier);
    }
    os_thread->mounted = thread;
    thread->scheduling->os_thread = os_thread;
    carrier->scheduling->is_service = true;
    jr_update_activity(resolver, carrier);
}

/* The first pass notes the earliest cause in `woken_at`, and answers when the wait ends. */
static void note_wake(struct jr_resolver *resolver, struct resolved_thread *thread, uint64_t time)
{
    struct thread_scheduling *own = thread->scheduling;
    time = JR_MAX(time, jr_state_of(thread)->since);
    if (is_first_pass(resolver) && own->wake_question != 0)
        own->woken_at = own->woken_at == 0 ? time : JR_MIN(own->woken_at, time);
}

static void end_wait(struct jr_resolver *resolver, struct thread_scheduling *own)
{
    if (own->woken_at != 0)
        jr_question_answer(&resolver->questions, own->wake_question, own->woken_at,
                           (uint32_t)JR_MIN(resolver->now - own->woken_at, (uint64_t)UINT32_MAX));
    own->wake_question = own->woken_at = 0;
}

static void begin_wait(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    struct thread_scheduling *own = thread->scheduling;
    end_wait(resolver, own);
    struct jr_answer answer;
    own->wake_question = ask(resolver, JR_QUESTION_WAKE, thread->id, &answer);
    own->woken_at = answer.time;
    own->wake_delay = answer.value;
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    if (thread->end == resolver->now)
        end_wait(resolver, thread->scheduling);
    unmount(resolver, thread);
    struct os_thread *os_thread = thread->scheduling->os_thread;
    if (os_thread == NULL)
        return;
    end_stretch(resolver, os_thread, NULL);
    if (os_thread->mounted != NULL)
        os_thread->mounted->scheduling->os_thread = NULL;
    DL_DELETE(thread->jvm->scheduling->os_threads, os_thread);
}

/*
 * A woken waiter that has yet to run is no holder's fault, and a virtual thread that waits for a
 * carrier is Running.
 */
static void update(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    const struct thread_scheduling *own = thread->scheduling;
    const struct os_thread *os_thread = own->os_thread;
    /* The first pass shows nothing, and follows only the threads whose CPU time it must infer. */
    if (is_first_pass(resolver)) {
        if (os_thread != NULL && !os_thread->has_switches)
            jr_update_activity(resolver, thread);
        return;
    }
    const struct thread_state *state = jr_state_of(thread);
    uint64_t woken_at = own->woken_at;
    uint64_t delay = own->wake_delay;
    if (woken_at == 0 && os_thread != NULL && state->state == JR_BLOCKED) {
        woken_at = os_thread->woken_at;
        delay = os_thread->wake_delay;
    }
    const bool is_woken =
        woken_at != 0 && woken_at <= resolver->now &&
        delay >= (jr_is_contending(state) ? DELAY_WORTH_A_SHARE_NS : DELAY_WORTH_A_STATE_NS);
    /* A woken waiter mostly wins the lock. Only if it blocks again is a holder to blame. */
    const bool is_blocked_again = os_thread != NULL && state->state == JR_BLOCKED &&
                                  os_thread->has_switches && os_thread->how == JR_SWITCH_BLOCKED;
    const bool can_show =
        jr_is_contending(state) || (own->is_unmounted && state->state != JR_RUNNING);
    if (can_show && is_woken != state->shows_wake && (is_woken || is_blocked_again))
        jr_show_wake(resolver, thread, is_woken);
    jr_update_activity(resolver, thread);
}

static void take_switch(struct jr_resolver *resolver, struct os_thread *os_thread,
                        const struct jr_event *event)
{
    const enum jr_cpu_switch how = (enum jr_cpu_switch)event->cpu_switch.how;
    if (os_thread->has_switches && how == os_thread->how)
        return;
    const uint64_t ready = JR_MIN(event->cpu_switch.ready_ns, resolver->now - os_thread->since);
    if (how == JR_SWITCH_IN)
        jr_question_answer(&resolver->questions, os_thread->ready_question, resolver->now - ready,
                           (uint32_t)JR_MIN(ready, (uint64_t)UINT32_MAX));
    /* The first switch only says how things stand. */
    if (os_thread->has_switches)
        jr_cpu_clock_ready(resolver, os_thread, ready);
    end_stretch(resolver, os_thread, NULL);
    os_thread->has_switches = os_thread->owner->jvm->scheduling->has_switches = true;
    os_thread->how = how;
    if (how != JR_SWITCH_BLOCKED)
        return;
    struct jr_answer answer;
    os_thread->ready_question = ask(resolver, JR_QUESTION_READY, os_thread->owner->id, &answer);
    os_thread->woken_at = answer.time;
    os_thread->wake_delay = answer.value;
}

static void take_cpu_event(struct jr_resolver *resolver, struct resolved_thread *owner,
                           const struct jr_event *event)
{
    owner = live_thread(resolver, event->field[0]);
    struct os_thread *os_thread = owner != NULL ? owner->scheduling->os_thread : NULL;
    if (os_thread == NULL || os_thread->owner != owner)
        return;
    owner->jvm->scheduling->last_poll = resolver->now;
    if (event->kind == JR_EVENT_CPU_SWITCH) {
        take_switch(resolver, os_thread, event);
    } else {
        end_stretch(resolver, os_thread, event);
        os_thread->has_switches = false;
        owner->jvm->scheduling->overflows += event->cpu_time.dropped;
        jr_cpu_clock_start(resolver, os_thread, event);
    }
    update(resolver, running_on(os_thread));
}

static bool is_stopped(enum jr_activity activity)
{
    return activity == JR_ACTIVITY_GC || activity == JR_ACTIVITY_SAFEPOINT;
}

static void update_stop(struct jr_resolver *resolver, const struct resolved_jvm *of)
{
    struct jvm_scheduling *jvm = of->scheduling;
    const enum jr_activity stop = jvm->is_collecting ? JR_ACTIVITY_GC : jvm->safepoint;
    const bool is_paused = jvm->is_collecting || (stop != JR_ACTIVITY_RUNNING && jvm->is_reached);
    if (!has_cpu(resolver, of) || (stop == jvm->stop && is_paused == jvm->is_paused))
        return;
    /* Pauses that follow at once on one another are one to the threads that they stop. */
    if (jvm->stop == JR_ACTIVITY_RUNNING && resolver->now > jvm->resumed_at + LONGEST_RESUMPTION_NS)
        jvm->last_pause_end = jvm->resumed_at;
    jvm->stop = stop;
    jvm->is_paused = is_paused;
    for (struct os_thread *os_thread = jvm->os_threads; os_thread != NULL;
         os_thread = os_thread->next) {
        struct resolved_thread *thread = running_on(os_thread);
        const enum jr_activity activity = thread->scheduling->activity;
        if (stop == JR_ACTIVITY_RUNNING && is_stopped(activity) &&
            os_thread->woken_at <= resolver->now + LONGEST_RESUMPTION_NS) {
            os_thread->paused_until = os_thread->woken_at;
            os_thread->paused_as = activity;
        }
        if (jr_state_of(thread)->state == JR_RUNNING || activity == JR_ACTIVITY_READY ||
            is_stopped(activity))
            jr_update_activity(resolver, thread);
    }
    if (stop == JR_ACTIVITY_RUNNING)
        jvm->resumed_at = resolver->now;
}

static void set_collecting(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                           bool is_collecting)
{
    jvm->scheduling->is_collecting = is_collecting;
    update_stop(resolver, jvm);
}

void jr_scheduling_stop(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                        enum jr_activity activity, bool is_reached)
{
    jvm->scheduling->safepoint = activity;
    jvm->scheduling->is_reached = is_reached;
    update_stop(resolver, jvm);
}

void jr_scheduling_stall(struct jr_resolver *resolver, struct resolved_thread *thread,
                         uint64_t until)
{
    struct os_thread *os_thread = thread->scheduling->os_thread;
    if (os_thread == NULL)
        return;
    os_thread->stalled_until = until;
    jr_update_activity(resolver, running_on(os_thread));
}

static void take_pause(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    if (event->kind == JR_EVENT_GC ? event->gc.duration == JR_UNTIL_END
                                   : event->end.kind == JR_EVENT_GC)
        set_collecting(resolver, jvm_of(resolver, event->thread), event->kind == JR_EVENT_GC);
}

/* The records that are missing may be any thread's switches, or the end of a pause. */
static void take_loss(struct jr_resolver *resolver, struct resolved_thread *thread,
                      const struct jr_event *event)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    (void)thread;
    if (event->thread != jvm->entry->system_thread && event->loss.stream == 0)
        return;
    set_collecting(resolver, jvm, false);
    for (struct os_thread *os_thread = jvm->scheduling->os_threads;
         os_thread != NULL && event->time < jr_jvm_whole_until(jvm->entry);
         os_thread = os_thread->next) {
        if (!os_thread->has_switches && !os_thread->clock.has_reading)
            continue;
        end_stretch(resolver, os_thread, NULL);
        os_thread->has_switches = false;
        jr_cpu_clock_start(resolver, os_thread, NULL);
        update(resolver, running_on(os_thread));
    }
}

/* These are the frequent kinds that cannot change the activity of their own thread. */
static bool leaves_activity(uint32_t kind)
{
    return kind == JR_EVENT_SWITCH || kind == JR_EVENT_UNPARK || kind == JR_EVENT_NOTIFY ||
           kind == JR_EVENT_WAIT_STACK || kind == JR_EVENT_SOCKET_READ ||
           kind == JR_EVENT_SOCKET_WRITE || kind == JR_EVENT_TASK_SUBMIT;
}

/* Any event of a thread may change its activity, and bounds a gap in which it lacked a CPU. */
static void take_any(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    struct resolved_thread *target = NULL;
    switch (thread->jvm->scheduling->has_cpu ? event->kind : 0) {
    case JR_EVENT_PARK:
    case JR_EVENT_SLEEP:
        begin_wait(resolver, thread);
        break;
    case JR_EVENT_UNPARK:
        target = live_thread(resolver, event->unpark.target);
        if (target != NULL && jr_state_of(target)->state == JR_PARKED)
            note_wake(resolver, target, resolver->now);
        break;
    case JR_EVENT_OVERDUE:
        note_wake(resolver, thread, resolver->now - JR_MIN(event->overdue.late_ns, resolver->now));
        break;
    case JR_EVENT_MOUNT:
        mount(resolver, thread, live_thread(resolver, event->mount.carrier));
        break;
    case JR_EVENT_END:
        if (event->end.kind == JR_EVENT_MOUNT) {
            unmount(resolver, thread);
            thread->scheduling->is_unmounted = thread->scheduling->os_thread == NULL;
        }
        break;
    default:
        break;
    }
    if (jr_state_of(thread)->state != JR_PARKED && jr_state_of(thread)->state != JR_SLEEPING)
        end_wait(resolver, thread->scheduling);
    if (is_first_pass(resolver) || !leaves_activity(event->kind))
        update(resolver, thread);
}

/* A system thread's timer says that its JVM has no switches from here on. */
static void take_timer(struct jr_resolver *resolver, uint32_t id)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, id);
    struct resolved_thread *thread = live_thread(resolver, id);
    if (thread != NULL && thread->scheduling->timer == resolver->now)
        update(resolver, thread);
    if (id != jvm->entry->system_thread)
        return;
    jvm->scheduling->lacks_switches = true;
    for (struct os_thread *at = jvm->scheduling->os_threads; at != NULL; at = at->next)
        jr_update_activity(resolver, running_on(at));
}

static void conclude(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    const struct jvm_scheduling *own = jvm->scheduling;
    jr_question_answer(&resolver->questions, own->poll_question, own->last_poll, 0);
    if (own->has_cpu)
        add_remark(resolver, jvm, JR_REMARK_CPU_CLOCK, own->clocked_ns);
    if (own->has_switches)
        add_remark(resolver, jvm, JR_REMARK_CPU_SWITCHES, own->switched_ns);
    if (own->overflows > 0)
        add_remark(resolver, jvm, JR_REMARK_SWITCH_OVERFLOWS, own->overflows);
}

static void free_thread(struct resolved_thread *thread)
{
    if (thread->scheduling->owns_os_thread)
        free(thread->scheduling->os_thread);
}

const struct jr_stage jr_scheduling_stage = {
    .jvm_size = sizeof(struct jvm_scheduling),
    .thread_size = sizeof(struct thread_scheduling),
    {{take_spawn, .kinds = {JR_EVENT_SPAWN}},
     {take_cpu_event, {JR_EVENT_CPU_SWITCH, JR_EVENT_CPU_TIME}, .needs_no_thread = true},
     {take_pause, {JR_EVENT_GC, JR_EVENT_END}, .needs_no_thread = true},
     {take_loss, {JR_EVENT_LOSS}, .needs_no_thread = true},
     {take_any, .kinds = {JR_EVERY_KIND}}},
    .begin_thread = begin_thread,
    .change_state = jr_update_activity_of_state,
    .end_thread = end_thread,
    .timer = take_timer,
    .conclude = conclude,
    .free_thread = free_thread,
};
