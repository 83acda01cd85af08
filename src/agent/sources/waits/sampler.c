#include "agent/sources/waits/sampler.h"

#include "agent/sources/waits/owner.h"
#include "agent/sources/waits/synchronizer.h"

#include <utlist.h>

void jr_sampler_refresh(struct jr_recording *recording)
{
    atomic_store_explicit(&recording->threads.watches_changed, true, memory_order_relaxed);
}

void jr_sampler_forget(JNIEnv *jni, struct jr_java_thread *thread)
{
    if (thread->watch.lock == 0)
        return;
    struct jr_threads *threads = &thread->recording->threads;
    pthread_mutex_lock(&threads->watch_mutex);
    DL_DELETE2(threads->watched, thread, watch.prev, watch.next);
    jobject synchronizer = thread->watch.synchronizer;
    thread->watch = (struct jr_watch){0};
    pthread_mutex_unlock(&threads->watch_mutex);
    jr_sampler_refresh(thread->recording);
    if (synchronizer != NULL)
        (*jni)->DeleteGlobalRef(jni, synchronizer);
}

void jr_sampler_list(struct jr_java_thread *thread, struct jr_watch watch)
{
    thread->watch = watch;
    DL_APPEND2(thread->recording->threads.watched, thread, watch.prev, watch.next);
    jr_sampler_refresh(thread->recording);
}

void jr_sampler_watch(JNIEnv *jni, struct jr_java_thread *thread, struct jr_watch watch)
{
    jr_sampler_forget(jni, thread);
    if (watch.lock == 0)
        return;
    pthread_mutex_lock(&thread->recording->threads.watch_mutex);
    jr_sampler_list(thread, watch);
    pthread_mutex_unlock(&thread->recording->threads.watch_mutex);
}

/* False if the lock is free. The last holder then keeps the blame until a waiter has taken over. */
static bool read_holder(const struct jr_java_thread *waiter, uint64_t *holder)
{
    struct jr_recording *recording = waiter->recording;
    const struct jr_watch *watch = &waiter->watch;
    if (watch->synchronizer != NULL)
        return (*holder = jr_synchronizer_peek_owner(recording, watch->synchronizer)) != 0;
    const uint8_t *monitor =
        watch->platform != NULL ? jr_monitor_waited_on(recording, watch->platform) : watch->monitor;
    return jr_monitor_owner(recording, monitor, holder);
}

/* The holder may change before its record is stamped, so each record is checked afterwards. */
static void sample(struct jr_java_thread *waiter, bool is_stale)
{
    enum {
        MOST_RECORDS = 3
    };
    struct jr_watch *watch = &waiter->watch;
    uint64_t holder = 0;
    for (int i = 0; i < MOST_RECORDS && read_holder(waiter, &holder); i++) {
        if (holder == watch->holder && (i > 0 || !is_stale))
            return;
        watch->holder = holder;
        jr_emit_system(waiter->recording,
                       &(struct jr_event){.kind = JR_EVENT_OWNER, .owner = {watch->lock, holder}});
    }
}

/* A wait is long from its second tick on. Each lock is read for its oldest wait alone. */
static void sample_long_waits(struct jr_recording *recording)
{
    struct jr_threads *threads = &recording->threads;
    struct jr_map sampled = {0};
    pthread_mutex_lock(&threads->watch_mutex);
    const bool changed = atomic_exchange(&threads->watches_changed, false);
    for (struct jr_java_thread *waiter = threads->watched; waiter != NULL;
         waiter = waiter->watch.next) {
        struct jr_watch *watch = &waiter->watch;
        const bool is_long = watch->ticks++ > 0;
        if (is_long && jr_map_get(&sampled, watch->lock) == 0 &&
            jr_map_set(&sampled, watch->lock, 1))
            sample(waiter, changed || watch->ticks == 2);
    }
    pthread_mutex_unlock(&threads->watch_mutex);
    jr_map_free(&sampled);
}

/* Threads that are still parked will wake in no recording, or another. */
static void drop_references(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct jr_threads *threads = &recording->threads;
    pthread_mutex_lock(&threads->watch_mutex);
    for (struct jr_java_thread *waiter = threads->watched; waiter != NULL;
         waiter = waiter->watch.next) {
        if (waiter->watch.synchronizer != NULL)
            (*jni)->DeleteGlobalRef(jni, waiter->watch.synchronizer);
        waiter->watch.synchronizer = NULL;
    }
    pthread_mutex_unlock(&threads->watch_mutex);
}

const struct jr_source jr_source_sampler = {
    .name = "holders during long waits",
    .group = JR_GROUP_LOCKS,
    .thread_end = jr_sampler_forget,
    .tick = sample_long_waits,
    .finish = drop_references,
};
