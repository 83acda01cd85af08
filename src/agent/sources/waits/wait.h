/* What parks, sleeps and Object.wait have in common. */
#ifndef JR_AGENT_SOURCES_WAITS_WAIT_H
#define JR_AGENT_SOURCES_WAITS_WAIT_H

#include "agent/recording/thread.h"
#include "base/units.h"

#define JR_NO_DEADLINE UINT64_MAX

enum {
    /* Before it, a notified thread sleeps on until its notifier leaves the monitor. */
    JR_FIRST_JDK_THAT_WAKES_AT_NOTIFY = 26
};

/* What a thread is waiting for. Only the thread itself uses it. */
struct jr_wait {
    /* The event that began the wait: WAIT, PARK or SLEEP. Zero while there is none. */
    enum jr_event_kind kind;
    /* The monitor that the thread is trying to enter. */
    uint32_t blocked_on;
    /* Of a park or sleep, on the monotonic clock. */
    uint64_t deadline;
    /* The virtual thread that it is joining. */
    uint64_t joined;
    /* Whether it has parked since it last left a synchronizer's queue. */
    bool has_parked;

    /* Its last unpark in the trace: the target's Java id, and that thread's parks by then. */
    uint64_t unparked;
    uint32_t parks_of_unparked;

    /* In Object.wait: the monitor. */
    uint32_t waits_on;
    /* Whether the wrapper will see it return, and why and when the JVM woke it. */
    bool sees_return;
    enum jr_wake_cause cause;
    uint64_t woken_at;
};

/* For a thread of a recording that has the group `locks`. */
static inline struct jr_wait *jr_wait_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_waits);
}

/* The running thread; NULL unless that source is recording. Wrappers outlast a recording. */
struct jr_java_thread *jr_wait_thread(JNIEnv *jni, size_t source);
/* The same without calling the JVM. It is NULL too for a thread that has had no event yet. */
struct jr_java_thread *jr_wait_known_thread(size_t source);

/* On the monotonic clock. */
uint64_t jr_wait_deadline(jlong nanoseconds);
bool jr_wait_is_overdue(struct jr_java_thread *thread);

void jr_wait_begin(struct jr_java_thread *thread, const struct jr_event *event, uint64_t deadline);
/* Does nothing unless the thread is in a wait of that kind. */
void jr_wait_end(struct jr_java_thread *thread, enum jr_event_kind kind, enum jr_wake_cause cause);

/*
 * Under `light`, a wake-up that can wake nobody is left out. These say whether the running thread's
 * notification or unpark is to be written. A notifier holds the monitor.
 */
bool jr_notify_matters(struct jr_java_thread *self, uint32_t lock, bool all);
bool jr_unpark_matters(struct jr_java_thread *self, uint64_t target);

/* The `wants_class` of the sources that hook VirtualThread, which uses none of the natives. */
bool jr_wait_is_virtual_class(struct jr_recording *recording, const struct jr_class *class);
bool jr_wait_is_method(const struct jr_method_info *method, const char *name,
                       const char *descriptor);

#endif
