#include "agent/sources/vm/stragglers.h"

#include "agent/hotspot/structs.h"
#include "agent/hotspot/threads.h"
#include "agent/writer/clock.h"

/* Gives the Java id of the thread that it runs, which may be a virtual one. */
static bool has_not_stopped(struct jr_java_thread *thread, void *java_id)
{
    const int32_t state = jr_hotspot_state_of(thread->vm_thread);
    if (state != JR_HOTSPOT_IN_JAVA && state != JR_HOTSPOT_IN_VM)
        return false;
    *(uint64_t *)java_id = thread->is_carrying ? thread->locking_java_id : thread->java_id;
    return true;
}

static bool list_if_running(struct jr_java_thread *thread, void *context)
{
    struct jr_stragglers *self = context;
    if (has_not_stopped(thread, &(uint64_t){0}))
        self->running[self->running_count++] = thread->java_id;
    return self->running_count == JR_MOST_STRAGGLERS;
}

void jr_stragglers_look(struct jr_stragglers *stragglers, struct jr_threads *threads,
                        pthread_mutex_t *mutex)
{
    const uint64_t safepoints = jr_hotspot_word(stragglers->safepoints, 0);
    const uint64_t reach_time = jr_hotspot_word(stragglers->reach_time, 0);
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    const bool is_new = safepoints != stragglers->last_safepoints;
    if (is_new || reach_time != stragglers->last_reach_time)
        stragglers->running_count = 0;
    if (is_new) {
        stragglers->first_look = now;
        (void)jr_threads_search(threads, list_if_running, stragglers);
    }
    stragglers->last_safepoints = safepoints;
    stragglers->last_reach_time = reach_time;

    uint64_t java_id = 0;
    size_t kept = 0;
    for (size_t i = 0; i < stragglers->running_count; i++)
        if (jr_threads_visit_one(threads, stragglers->running[i], has_not_stopped, &java_id))
            stragglers->running[kept++] = stragglers->running[i];
    stragglers->running_count = kept;
    /* Once the safepoint is over, threads run again. */
    if (kept == 0 || jr_hotspot_word(stragglers->reach_time, 0) != reach_time)
        return;
    pthread_mutex_lock(mutex);
    stragglers->sightings[safepoints % JR_SIGHTINGS] =
        (struct jr_straggler){java_id, stragglers->first_look, now};
    pthread_mutex_unlock(mutex);
}

uint64_t jr_stragglers_find(const struct jr_stragglers *stragglers, uint64_t start,
                            uint64_t reach_ns)
{
    struct jr_straggler latest = {0};
    for (size_t i = 0; i < JR_SIGHTINGS; i++) {
        const struct jr_straggler *sighting = &stragglers->sightings[i];
        if (sighting->from <= start + reach_ns && sighting->until >= start + reach_ns / 2 &&
            sighting->until > latest.until)
            latest = *sighting;
    }
    return latest.java_id;
}
