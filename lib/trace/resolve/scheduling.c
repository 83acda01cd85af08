/* Which thread is on a CPU or a carrier, and which has been woken and waits for one. */
#include "base/units.h"
#include "model/activity.h"
#include "trace/resolve/rules.h"

#include <utlist.h>

/* A shorter wait for a CPU or a carrier is not worth a state, or a share of a lock wait. */
#define DELAY_WORTH_A_STATE_NS JR_MILLISECOND
#define DELAY_WORTH_A_SHARE_NS (5 * JR_MILLISECOND)
/* After a pause, the JVM wakes the threads that it stopped one by one. */
#define LONGEST_RESUMPTION_NS (2 * JR_MILLISECOND)
/* The agent has written each switch by so long after it. */
#define LONGEST_POLL_GAP_NS (120 * JR_MILLISECOND)

static void expect_last_poll(struct jr_resolver *resolver, struct resolver_jvm *jvm, uint32_t id)
{
    const struct jr_jvm *entry = &resolver->catalogue->jvms.items[id];
    struct jr_answer last;
    jvm->poll_question = ask(resolver, JR_QUESTION_POLL, entry->system_thread, &last);
    if (!last.is_known || entry->ending == JR_ENDING_EXITED || entry->ending == JR_ENDING_STOPPED)
        return;
    const uint64_t time = JR_MAX(last.time, entry->end - JR_MIN(LONGEST_POLL_GAP_NS, entry->end));
    check_memory(resolver, jr_heap_push(&resolver->timers, time, entry->system_thread));
}

static struct resolver_jvm *jvm_with_cpu(struct jr_resolver *resolver, uint32_t id)
{
    struct resolver_jvm *jvm = jr_slot_find(&resolver->jvms, id);
    if (jvm != NULL || !jr_jvm_has_cpu(resolver->catalogue, id))
        return jvm;
    jvm = jr_slot_get(&resolver->jvms, id, sizeof *jvm);
    check_memory(resolver, jvm != NULL);
    if (jvm != NULL)
        expect_last_poll(resolver, jvm, id);
    return jvm;
}

void jr_resolve_scheduling_begin(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    const struct jr_thread *entry = &resolver->catalogue->threads.items[thread->id];
    struct thread_activity *activity = &thread->activity;
    activity->is_service = activity->has_service_name = jr_is_service_thread(entry);
    activity->jvm = jvm_with_cpu(resolver, thread->jvm);
    if (activity->jvm == NULL || entry->kind != JR_THREAD_PLATFORM)
        return;
    struct os_thread *os_thread = activity->os_thread = calloc(1, sizeof *os_thread);
    check_memory(resolver, os_thread != NULL);
    if (os_thread == NULL)
        return;
    os_thread->owner = thread;
    activity->owns_os_thread = true;
    DL_APPEND(activity->jvm->os_threads, os_thread);
    jr_resolve_clock_start(resolver, os_thread, NULL);
    jr_resolve_activity(resolver, thread);
}

/* Ends the stretch since its last switch or reading. `reading` may be NULL. */
static void settle(struct jr_resolver *resolver, struct os_thread *os_thread,
                   const struct jr_event *reading)
{
    if (!os_thread->has_switches)
        jr_resolve_clock_end(resolver, os_thread, reading);
    else if (os_thread->how == JR_SWITCH_IN)
        os_thread->owner->activity.jvm->switched_ns += resolver->now - os_thread->since;
    os_thread->since = resolver->now;
    os_thread->ready_question = os_thread->woken_at = os_thread->paused_until = 0;
}

static void unmount(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    struct os_thread *carrier = thread->activity.os_thread;
    if (carrier == NULL || carrier->mounted != thread)
        return;
    /* Its calls so far belong to the carrier's time. */
    jr_walk_thread(&resolver->walk, thread->id, resolver->now);
    carrier->mounted = NULL;
    thread->activity.os_thread = NULL;
    jr_resolve_activity(resolver, carrier->owner);
}

static void mount(struct jr_resolver *resolver, struct resolver_thread *thread,
                  struct resolver_thread *carrier)
{
    unmount(resolver, thread);
    thread->activity.is_unmounted = false;
    struct os_thread *os_thread = carrier != NULL ? carrier->activity.os_thread : NULL;
    if (os_thread == NULL || os_thread->owner != carrier || thread->activity.os_thread != NULL)
        return;
    struct resolver_thread *earlier = os_thread->mounted;
    if (earlier != NULL) {
        unmount(resolver, earlier);
        jr_resolve_activity(resolver, earlier);
    }
    os_thread->mounted = thread;
    thread->activity.os_thread = os_thread;
    carrier->activity.is_service = true;
    jr_resolve_activity(resolver, carrier);
}

/* The first pass notes the earliest cause in `woken_at`, and answers when the wait ends. */
static void note_wake(struct jr_resolver *resolver, struct resolver_thread *thread, uint64_t time)
{
    struct thread_activity *activity = &thread->activity;
    time = JR_MAX(time, thread->since);
    if (is_first_pass(resolver) && activity->wake_question != 0)
        activity->woken_at = activity->woken_at == 0 ? time : JR_MIN(activity->woken_at, time);
}

static void end_wait(struct jr_resolver *resolver, struct thread_activity *activity)
{
    if (activity->woken_at != 0)
        jr_question_answer(
            &resolver->questions, activity->wake_question, activity->woken_at,
            (uint32_t)JR_MIN(resolver->now - activity->woken_at, (uint64_t)UINT32_MAX));
    activity->wake_question = activity->woken_at = 0;
}

static void begin_wait(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    struct thread_activity *activity = &thread->activity;
    end_wait(resolver, activity);
    struct jr_answer answer;
    activity->wake_question = ask(resolver, JR_QUESTION_WAKE, thread->id, &answer);
    activity->woken_at = answer.time;
    activity->wake_delay = answer.value;
}

void jr_resolve_scheduling_end(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    end_wait(resolver, &thread->activity);
    unmount(resolver, thread);
    struct os_thread *os_thread = thread->activity.os_thread;
    if (os_thread == NULL)
        return;
    settle(resolver, os_thread, NULL);
    if (os_thread->mounted != NULL)
        os_thread->mounted->activity.os_thread = NULL;
    DL_DELETE(thread->activity.jvm->os_threads, os_thread);
}

/*
 * A woken waiter that has yet to run is no holder's fault, and a virtual thread that waits for a
 * carrier is Running.
 */
static void update(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    const struct thread_activity *activity = &thread->activity;
    const struct os_thread *os_thread = activity->os_thread;
    uint64_t woken_at = activity->woken_at;
    uint64_t delay = activity->wake_delay;
    if (woken_at == 0 && os_thread != NULL && thread->state == JR_BLOCKED) {
        woken_at = os_thread->woken_at;
        delay = os_thread->wake_delay;
    }
    const bool is_woken =
        !is_first_pass(resolver) && woken_at != 0 && woken_at <= resolver->now &&
        delay >= (is_in_lock_wait(thread) ? DELAY_WORTH_A_SHARE_NS : DELAY_WORTH_A_STATE_NS);
    /* Once it has its CPU it will mostly win the lock, and only if not is a holder to blame again.
     */
    const bool is_blocked_again = os_thread != NULL && thread->state == JR_BLOCKED &&
                                  os_thread->has_switches && os_thread->how == JR_SWITCH_BLOCKED;
    if (is_woken != activity->state_shows_wake && (is_woken || is_blocked_again))
        jr_resolve_show_wake(resolver, thread, is_woken);
    jr_resolve_activity(resolver, thread);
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
        jr_resolve_clock_ready(resolver, os_thread, ready);
    settle(resolver, os_thread, NULL);
    os_thread->has_switches = os_thread->owner->activity.jvm->has_switches = true;
    os_thread->how = how;
    if (how != JR_SWITCH_BLOCKED)
        return;
    struct jr_answer answer;
    os_thread->ready_question = ask(resolver, JR_QUESTION_READY, os_thread->owner->id, &answer);
    os_thread->woken_at = answer.time;
    os_thread->wake_delay = answer.value;
}

static void take_cpu_event(struct jr_resolver *resolver, const struct jr_event *event)
{
    const struct resolver_thread *owner = live_thread(resolver, event->field[0]);
    struct os_thread *os_thread = owner != NULL ? owner->activity.os_thread : NULL;
    if (os_thread == NULL || os_thread->owner != owner)
        return;
    owner->activity.jvm->last_poll = resolver->now;
    if (event->kind == JR_EVENT_CPU_SWITCH) {
        take_switch(resolver, os_thread, event);
    } else {
        settle(resolver, os_thread, event);
        os_thread->has_switches = false;
        owner->activity.jvm->overflows += event->cpu_time.dropped;
        jr_resolve_clock_start(resolver, os_thread, event);
    }
    update(resolver, running_on(os_thread));
}

static void set_paused(struct jr_resolver *resolver, uint32_t system_thread, bool is_paused)
{
    struct resolver_jvm *jvm =
        jvm_with_cpu(resolver, resolver->catalogue->threads.items[system_thread].jvm);
    if (jvm == NULL || jvm->is_paused == is_paused)
        return;
    jvm->is_paused = is_paused;
    for (struct os_thread *os_thread = jvm->os_threads; os_thread != NULL;
         os_thread = os_thread->next) {
        struct resolver_thread *thread = running_on(os_thread);
        if (!is_paused && thread->activity.shown == JR_ACTIVITY_GC &&
            os_thread->woken_at <= resolver->now + LONGEST_RESUMPTION_NS)
            os_thread->paused_until = os_thread->woken_at;
        if (thread->state == JR_RUNNING || thread->activity.shown == JR_ACTIVITY_READY ||
            thread->activity.shown == JR_ACTIVITY_GC)
            jr_resolve_activity(resolver, thread);
    }
    if (!is_paused)
        jvm->last_pause_end = resolver->now;
}

static void take_thread_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                              const struct jr_event *event)
{
    struct resolver_thread *target = NULL;
    switch (event->kind) {
    case JR_EVENT_IO:
    case JR_EVENT_IO_END:
        thread->activity.is_in_io =
            event->kind == JR_EVENT_IO && event->io.duration == JR_UNTIL_END;
        break;
    case JR_EVENT_PARK:
    case JR_EVENT_SLEEP:
        begin_wait(resolver, thread);
        break;
    case JR_EVENT_UNPARK:
        target = live_thread(resolver, event->unpark.target);
        if (target != NULL && target->state == JR_PARKED)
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
            thread->activity.is_unmounted = thread->activity.os_thread == NULL;
        }
        break;
    default:
        break;
    }
    if (thread->state != JR_PARKED && thread->state != JR_SLEEPING)
        end_wait(resolver, &thread->activity);
}

void jr_resolve_scheduling(struct jr_resolver *resolver, const struct jr_event *event)
{
    struct resolver_thread *thread = live_thread(resolver, event->thread);
    if (event->kind == JR_EVENT_CPU_SWITCH || event->kind == JR_EVENT_CPU_TIME)
        take_cpu_event(resolver, event);
    else if (event->kind == JR_EVENT_GC && event->gc.duration == JR_UNTIL_END)
        set_paused(resolver, event->thread, true);
    else if (event->kind == JR_EVENT_END && event->end.kind == JR_EVENT_GC)
        set_paused(resolver, event->thread, false);
    if (thread == NULL)
        return;
    if (event->kind == JR_EVENT_ACTIVITY) {
        thread->activity.is_given = true;
        resolver->next->event(resolver->next, event);
    }
    if (thread->activity.jvm != NULL)
        take_thread_event(resolver, thread, event);
    update(resolver, thread);
}

static void run_out_of_switches(struct jr_resolver *resolver, uint32_t id, uint64_t time)
{
    struct resolver_jvm *jvm = jr_slot_find(&resolver->jvms, id);
    resolver->now = JR_MAX(resolver->now, time);
    jvm->lacks_switches = true;
    for (struct os_thread *os_thread = jvm->os_threads; os_thread != NULL;
         os_thread = os_thread->next)
        jr_resolve_activity(resolver, running_on(os_thread));
}

void jr_resolve_timers(struct jr_resolver *resolver, uint64_t time)
{
    while (resolver->timers.count > 0 && resolver->timers.items[0].key < time) {
        const struct jr_heap_entry timer = jr_heap_pop(&resolver->timers);
        const struct jr_thread *entry = &resolver->catalogue->threads.items[timer.value];
        if (entry->kind == JR_THREAD_SYSTEM) {
            run_out_of_switches(resolver, entry->jvm, timer.key);
            continue;
        }
        struct resolver_thread *thread = live_thread(resolver, timer.value);
        if (thread == NULL || thread->activity.timer != timer.key)
            continue;
        resolver->now = timer.key;
        update(resolver, thread);
    }
}

static void add_remark(struct jr_resolver *resolver, uint32_t jvm, enum jr_remark_kind kind,
                       uint64_t count)
{
    const struct jr_event remark = {.kind = JR_EVENT_REMARK,
                                    .remark = {.kind = kind, .count = count}};
    check_memory(resolver, jr_catalogue_add_remark(resolver->catalogue, jvm, &remark));
}

void jr_resolve_remark_on_cpu(struct jr_resolver *resolver)
{
    for (uint32_t id = 0; id < resolver->jvms.count; id++) {
        const struct resolver_jvm *jvm = resolver->jvms.items[id];
        if (jvm == NULL)
            continue;
        jr_question_answer(&resolver->questions, jvm->poll_question, jvm->last_poll, 0);
        add_remark(resolver, id, JR_REMARK_CPU_CLOCK, jvm->clocked_ns);
        if (jvm->has_switches)
            add_remark(resolver, id, JR_REMARK_CPU_SWITCHES, jvm->switched_ns);
        if (jvm->overflows > 0)
            add_remark(resolver, id, JR_REMARK_SWITCH_OVERFLOWS, jvm->overflows);
    }
}
