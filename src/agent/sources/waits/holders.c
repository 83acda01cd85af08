#include "agent/sources/waits/holders.h"

#include "agent/recording/unavailable.h"
#include "agent/sources/waits/owner.h"
#include "agent/sources/waits/synchronizer.h"

#include <utlist.h>

enum {
    /* A wait is long from its second tick on. */
    TICKS_TO_BE_LONG = 2,
    /* The work of one tick, in waiters. A sweep that needs more goes on in the next tick. */
    WORK_PER_TICK = 16384,
    /* Reading a synchronizer takes system calls, and counts as this many waiters. */
    WORK_OF_SYNCHRONIZER = 64,
    CHANGE_COUNTERS = 1024,
};

/* A thread's state. It changes under the mutex of `struct holders`. */
struct waiter {
    struct jr_watch watch; /* its lock is zero unless it is listed */
    uint64_t java_id;
    uint64_t first_tick;
    /* The holder that was last written for it, and its lock's count of changes at that time. */
    bool is_written;
    uint32_t changes;
    uint64_t holder;
    struct waiter *prev;
    struct waiter *next;
};

struct holders {
    /* Held for one waiter at a time, and not while a holder is looked for. */
    pthread_mutex_t mutex;
    struct waiter *waiters; /* oldest first */
    uint64_t ticks;
    /* Where the sweep goes on, and the waiter being read; NULL once that one's wait has ended. */
    struct waiter *next;
    struct waiter *current;

    /* By lock id. Locks may share a counter, which at worst repeats a record. */
    _Atomic uint32_t changes[CHANGE_COUNTERS];

    /* The rest is for the agent's thread alone. */
    struct jr_map swept_locks;
    bool has_reported_delay;
};

void jr_holders_refresh(struct jr_recording *recording, uint32_t lock)
{
    struct holders *holders = jr_source_state(recording, JR_SOURCE_holders);
    if (holders != NULL)
        atomic_fetch_add_explicit(&holders->changes[lock % CHANGE_COUNTERS], 1,
                                  memory_order_relaxed);
}

/* Under the mutex. Returns the watch's reference, for the caller to delete outside it. */
static jobject unlist(struct holders *holders, struct waiter *waiter)
{
    if (holders->next == waiter)
        holders->next = waiter->next;
    if (holders->current == waiter)
        holders->current = NULL;
    DL_DELETE(holders->waiters, waiter);
    jobject synchronizer = waiter->watch.synchronizer;
    *waiter = (struct waiter){0};
    return synchronizer;
}

void jr_holders_forget(JNIEnv *jni, struct jr_java_thread *thread)
{
    struct holders *holders = jr_source_state(thread->recording, JR_SOURCE_holders);
    struct waiter *waiter = jr_source_thread_state(thread, JR_SOURCE_holders);
    const uint32_t lock = holders != NULL ? waiter->watch.lock : 0;
    if (lock == 0)
        return;
    pthread_mutex_lock(&holders->mutex);
    jobject synchronizer = waiter->watch.lock != 0 ? unlist(holders, waiter) : NULL;
    pthread_mutex_unlock(&holders->mutex);
    jr_holders_refresh(thread->recording, lock);
    if (synchronizer != NULL)
        (*jni)->DeleteGlobalRef(jni, synchronizer);
}

void jr_holders_add(struct jr_java_thread *thread, struct jr_watch watch)
{
    struct holders *holders = jr_source_state(thread->recording, JR_SOURCE_holders);
    struct waiter *waiter = jr_source_thread_state(thread, JR_SOURCE_holders);
    if (holders == NULL || watch.lock == 0)
        return;
    pthread_mutex_lock(&holders->mutex);
    *waiter =
        (struct waiter){.watch = watch, .java_id = thread->java_id, .first_tick = holders->ticks};
    DL_APPEND(holders->waiters, waiter);
    pthread_mutex_unlock(&holders->mutex);
    jr_holders_refresh(thread->recording, watch.lock);
}

void jr_holders_watch(JNIEnv *jni, struct jr_java_thread *thread, struct jr_watch watch)
{
    jr_holders_forget(jni, thread);
    jr_holders_add(thread, watch);
}

/* The JVM may free the monitor once the wait has ended, so it is read under the mutex. */
static struct jr_monitor_owner read_monitor(const struct jr_recording *recording,
                                            struct holders *holders, const struct jr_watch *watch)
{
    struct jr_monitor_owner owner = {0};
    pthread_mutex_lock(&holders->mutex);
    if (holders->current != NULL)
        owner = jr_monitor_read_owner(watch->platform != NULL
                                          ? jr_monitor_waited_on(recording, watch->platform)
                                          : watch->monitor);
    pthread_mutex_unlock(&holders->mutex);
    return owner;
}

/* False if the lock is free. The last holder then keeps the blame until a waiter has taken over. */
static bool read_holder(struct jr_recording *recording, struct holders *holders,
                        const struct jr_watch *watch, uint64_t *holder)
{
    if (watch->synchronizer != NULL)
        return (*holder = jr_synchronizer_peek_owner(recording, watch->synchronizer)) != 0;
    const struct jr_monitor_owner owner = read_monitor(recording, holders, watch);
    return jr_monitor_identify(recording, owner, holder) &&
           jr_monitor_is_same_owner(owner, read_monitor(recording, holders, watch));
}

struct reading {
    struct jr_watch watch;
    struct jr_monitor_owner owner;
};

static bool read_watch(struct jr_java_thread *thread, void *context)
{
    struct holders *holders = jr_source_state(thread->recording, JR_SOURCE_holders);
    const struct waiter *waiter = jr_source_thread_state(thread, JR_SOURCE_holders);
    if (holders == NULL)
        return false;
    pthread_mutex_lock(&holders->mutex);
    *(struct reading *)context =
        (struct reading){waiter->watch, jr_monitor_read_owner(waiter->watch.monitor)};
    pthread_mutex_unlock(&holders->mutex);
    return true;
}

size_t jr_holders_list_oldest(struct jr_recording *recording, uint64_t *waiters, size_t most)
{
    struct holders *holders = jr_source_state(recording, JR_SOURCE_holders);
    size_t count = 0;
    if (holders == NULL)
        return 0;
    pthread_mutex_lock(&holders->mutex);
    for (const struct waiter *waiter = holders->waiters;
         waiter != NULL && count < most && holders->ticks - waiter->first_tick >= TICKS_TO_BE_LONG;
         waiter = waiter->next)
        waiters[count++] = waiter->java_id;
    pthread_mutex_unlock(&holders->mutex);
    return count;
}

uint32_t jr_holders_lock_of(struct jr_recording *recording, uint64_t waiter)
{
    struct reading reading = {0};
    (void)jr_threads_visit_one(&recording->threads, waiter, read_watch, &reading);
    return reading.watch.lock;
}

uint64_t jr_holders_read(struct jr_recording *recording, uint64_t waiter, uint32_t lock)
{
    struct reading reading;
    uint64_t holder = 0;
    if (!jr_threads_visit_one(&recording->threads, waiter, read_watch, &reading) ||
        reading.watch.lock != lock)
        return 0;
    if (reading.watch.synchronizer != NULL)
        return jr_synchronizer_peek_owner(recording, reading.watch.synchronizer);
    if (jr_monitor_identify(recording, reading.owner, &holder))
        return holder;
    /* Only the first can be a mere mark, and if unmounted it is on no carrier to be found. */
    return reading.owner.object != 0 ? reading.watch.first_holder : 0;
}

/* Writes nothing, and returns false, if the trace has this already or the wait has ended. */
static bool write_holder(struct jr_recording *recording, struct holders *holders, uint64_t holder,
                         uint32_t changes)
{
    pthread_mutex_lock(&holders->mutex);
    struct waiter *waiter = holders->current;
    const bool is_new = waiter != NULL && (!waiter->is_written || waiter->holder != holder ||
                                           waiter->changes != changes);
    if (is_new) {
        waiter->is_written = true;
        waiter->holder = holder;
        waiter->changes = changes;
        jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_OWNER,
                                                     .owner = {waiter->watch.lock, holder}});
    }
    pthread_mutex_unlock(&holders->mutex);
    return is_new;
}

/* The holder may change before its record is stamped, so each record is checked afterwards. */
static void sample(struct jr_recording *recording, struct holders *holders,
                   const struct jr_watch *watch)
{
    enum {
        MOST_RECORDS = 3
    };
    const uint32_t changes = holders->changes[watch->lock % CHANGE_COUNTERS];
    uint64_t holder = 0;
    for (int i = 0; i < MOST_RECORDS; i++)
        if (!read_holder(recording, holders, watch, &holder) ||
            !write_holder(recording, holders, holder, changes))
            return;
}

/* Moves on to the next long wait, and returns a copy of its watch. At the end, it has no lock. */
static struct jr_watch advance(struct holders *holders)
{
    pthread_mutex_lock(&holders->mutex);
    struct waiter *waiter = holders->next;
    const bool is_long = waiter != NULL && holders->ticks - waiter->first_tick >= TICKS_TO_BE_LONG;
    holders->current = is_long ? waiter : NULL;
    holders->next = is_long ? waiter->next : NULL;
    const struct jr_watch watch = is_long ? waiter->watch : (struct jr_watch){0};
    pthread_mutex_unlock(&holders->mutex);
    return watch;
}

/* A sweep reads each lock once, for its oldest wait. */
static void sample_long_waits(struct jr_recording *recording)
{
    struct holders *holders = jr_source_state(recording, JR_SOURCE_holders);
    pthread_mutex_lock(&holders->mutex);
    holders->ticks++;
    const bool starts_sweep = holders->next == NULL;
    if (starts_sweep)
        holders->next = holders->waiters;
    pthread_mutex_unlock(&holders->mutex);
    if (starts_sweep)
        jr_map_free(&holders->swept_locks);

    for (uint32_t work = 0; work < WORK_PER_TICK; work++) {
        const struct jr_watch watch = advance(holders);
        if (watch.lock == 0)
            return;
        if (jr_map_get(&holders->swept_locks, watch.lock) == 0 &&
            jr_map_set(&holders->swept_locks, watch.lock, 1)) {
            sample(recording, holders, &watch);
            work += watch.synchronizer != NULL ? WORK_OF_SYNCHRONIZER : 0;
        }
    }
    if (!holders->has_reported_delay)
        jr_say_unavailable(recording, JR_GROUP_LOCKS, JR_EXTENT_DETAIL,
                           "holders during long waits every 20 ms (so many threads "
                           "waited at once that their locks were read in turn)");
    holders->has_reported_delay = true;
}

/* Threads that are still parked will wake in no recording, or another. */
static void forget_all(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct holders *holders = jr_source_state(recording, JR_SOURCE_holders);
    jr_map_free(&holders->swept_locks);
    for (bool is_empty = false; !is_empty;) {
        pthread_mutex_lock(&holders->mutex);
        is_empty = holders->waiters == NULL;
        jobject synchronizer = is_empty ? NULL : unlist(holders, holders->waiters);
        pthread_mutex_unlock(&holders->mutex);
        if (synchronizer != NULL)
            (*jni)->DeleteGlobalRef(jni, synchronizer);
    }
}

const struct jr_source jr_source_holders = {
    .name = "holders during long waits",
    .group = JR_GROUP_LOCKS,
    .extent = JR_EXTENT_DETAIL,
    .follows = JR_SOURCE_SET(earlier_waits),
    .state_size = sizeof(struct holders),
    .thread_state_size = sizeof(struct waiter),
    .thread_end = jr_holders_forget,
    .tick = sample_long_waits,
    .finish = forget_all,
    .close_thread = jr_holders_forget,
};
