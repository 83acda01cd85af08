#include "agent/sources/io/sums.h"

#include "agent/sources/io/operation.h"
#include "agent/writer/clock.h"
#include "base/hash.h"

/* A quick operation takes less than this, and the next of its burst begins as soon. */
#define QUICK_NS (100 * JR_MICROSECOND)

enum {
    WINDOW_MS = 10,
    LISTED_IN_A_WINDOW = 4,
};

static bool is_for(const struct jr_io_sum *sum, uint64_t java_id, int number,
                   struct jr_description description, enum jr_io_operation what)
{
    return sum->java_id == java_id && sum->number == number && sum->what == what &&
           sum->description.generation == description.generation &&
           sum->description.target == description.target;
}

/* Whether the operation goes on with a burst that has had its share of records. */
static bool extend_burst(const struct jr_io *io, struct jr_io_sum *sum, uint64_t now)
{
    if (now - sum->last_start > jr_io_ticks(io, QUICK_NS) ||
        now - sum->window_start > WINDOW_MS * io->ticks_per_ms) {
        sum->window_start = now;
        sum->in_window = 0;
    }
    sum->last_start = now;
    return ++sum->in_window > LISTED_IN_A_WINDOW;
}

struct jr_io_sum *jr_sum_join(struct jr_java_thread *thread, int number,
                              struct jr_description description, enum jr_io_operation what,
                              uint64_t now)
{
    struct jr_io *io = jr_io_of(thread);
    const uint64_t hash = jr_digest(jr_digest(0, thread->java_id), ((uint64_t)number * 2) + what);
    struct jr_io_sum *sum = &io->sums[hash % JR_IO_SUMS];
    if (pthread_mutex_trylock(&sum->mutex) != 0)
        return NULL;
    bool is_own = is_for(sum, thread->java_id, number, description, what);
    if (!is_own && sum->count == 0 && sum->running_since == 0) {
        sum->java_id = thread->java_id;
        sum->track = thread->track.id;
        sum->number = number;
        sum->description = description;
        sum->what = what;
        sum->last_start = 0;
        is_own = true;
    }
    const bool joins = is_own && extend_burst(io, sum, now);
    if (joins) {
        sum->running_since = now;
        sum->is_announced = false;
        jr_thread_io_of(thread)->has_sums = true;
    }
    pthread_mutex_unlock(&sum->mutex);
    return joins ? sum : NULL;
}

enum jr_sum_outcome jr_sum_leave(const struct jr_io *io, struct jr_io_sum *sum,
                                 enum jr_io_result result, uint64_t bytes, uint64_t now)
{
    pthread_mutex_lock(&sum->mutex);
    const uint64_t ticks = now - sum->running_since;
    enum jr_sum_outcome outcome = sum->is_announced ? JR_SUM_ANNOUNCED : JR_SUM_REFUSED;
    if (!sum->is_announced && result == JR_IO_DONE && ticks < jr_io_ticks(io, QUICK_NS)) {
        outcome = JR_SUMMED;
        sum->count++;
        sum->bytes += bytes;
        sum->ticks += ticks;
    }
    sum->running_since = 0;
    pthread_mutex_unlock(&sum->mutex);
    return outcome;
}

/*
 * An operation that hangs must show, also after a kill. Its start is dated a little late, so that
 * it cannot come before the end of the thread's last one.
 */
static void announce(struct jr_recording *recording, const struct jr_io_sum *sum)
{
    const struct jr_event now = jr_clock_reading();
    const uint64_t age = jr_io_nanoseconds(jr_source_state(recording, JR_SOURCE_io),
                                           now.clock.ticks - sum->running_since);
    const struct jr_event start =
        jr_operation_event(sum->what, jr_io_kind_of(sum->description), sum->description.target);
    jr_emit_late(recording, sum->track, now.clock.monotonic - age + (age / 64), &start);
}

static void write_sum(struct jr_recording *recording, const struct jr_io_sum *sum)
{
    const uint64_t total_ns =
        jr_io_nanoseconds(jr_source_state(recording, JR_SOURCE_io), sum->ticks);
    jr_emit_system(recording,
                   &(struct jr_event){.kind = JR_EVENT_IO_SUM,
                                      .io_sum = {sum->what, jr_io_kind_of(sum->description),
                                                 sum->description.target, sum->count, sum->bytes,
                                                 total_ns, sum->java_id}});
}

void jr_sums_write(struct jr_recording *recording, uint64_t java_id)
{
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    const uint64_t long_ago = jr_clock_ticks() - (WINDOW_MS * io->ticks_per_ms);
    for (size_t i = 0; recording->options.light && i < JR_IO_SUMS; i++) {
        struct jr_io_sum *sum = &io->sums[i];
        struct jr_io_sum taken = {.count = 0};
        pthread_mutex_lock(&sum->mutex);
        const bool is_chosen = java_id == 0 || java_id == sum->java_id;
        const bool hangs = is_chosen && !sum->is_announced && sum->running_since != 0 &&
                           sum->running_since < long_ago;
        if (hangs || (is_chosen && sum->count > 0)) {
            memcpy(&taken, sum, sizeof taken);
            sum->count = sum->bytes = sum->ticks = 0;
            sum->is_announced |= hangs;
        }
        pthread_mutex_unlock(&sum->mutex);
        if (hangs)
            announce(recording, &taken);
        if (taken.count > 0)
            write_sum(recording, &taken);
    }
}
