#include "agent/sources/trigger/trigger.h"

#include "agent/recording/recording.h"
#include "agent/recording/thread.h"
#include "agent/sources/trigger/deadlocks.h"
#include "agent/writer/clock.h"
#include "base/hash.h"
#include "base/units.h"
#include "format/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>

/* A snapshot comes so long after the slow thing ends, or after the limit if it goes on. */
#define AFTER_THE_END_NS JR_SECOND
#define AFTER_THE_LIMIT_NS (5 * JR_SECOND)
#define SPACING_NS (10 * JR_SECOND)
/* A span or request that never ends gives its slot up, so long after the limit. */
#define FORGOTTEN_NS (10 * JR_SECOND)
/* A JVM that ended so long before the slow thing began is no part of the snapshot. */
#define RECENT_END_NS (30 * JR_SECOND)

enum {
    SLOTS = 1 << 13,
    SLOTS_A_KEY = 16,
    THREADS_A_TICK = 4096,
    /* The mark of a timer that gave no snapshot. Each snapshot has one of the others. */
    SKIPPED = JR_TIMER_MARKS - 1,
    /* Whoever holds the past may be killed, so a hold runs out by itself. */
    HOLD_MS = 60000,
};

struct slot {
    _Atomic uint64_t key; /* zero if free */
    jr_timer timer;
};

struct trigger {
    struct jr_timers timers;
    struct slot *slots;
    double ticks_a_nanosecond;

    /* The rest is for the agent's thread. */
    struct jr_recording *recording;
    /* The directory of all the JVMs. NULL if jrastro-record takes the snapshots instead. */
    char *out;
    uint64_t now; /* in ticks */
    size_t next_thread;
    bool has_overdue_call;
    struct jr_deadlocks deadlocks;

    /* The snapshot to come: whether there is one, its mark, and when its limit was crossed. */
    bool is_pending;
    uint32_t mark;
    uint64_t crossed_at, next_allowed;
    struct jr_descriptor claim;
    atomic_bool is_copying;
    bool has_warned;
};

static struct trigger *trigger_of(const struct jr_recording *recording)
{
    struct trigger *self = jr_source_state(recording, JR_SOURCE_trigger);
    return self != NULL && self->slots != NULL ? self : NULL;
}

static uint64_t ticks_in(const struct trigger *self, uint64_t nanoseconds)
{
    return (uint64_t)((double)nanoseconds * self->ticks_a_nanosecond);
}

static uint64_t slot_key(enum jr_timed_kind kind, uint64_t key)
{
    return jr_digest(kind, key) | 1;
}

static struct slot *slot_at(const struct trigger *self, uint64_t key, size_t rank)
{
    return &self->slots[((key >> 32) + rank) % SLOTS];
}

/* With thousands open at once, one may find no slot. The others are then slow too. */
void jr_trigger_begin(struct jr_recording *recording, enum jr_timed_kind kind, uint64_t key,
                      uint64_t waited_ns)
{
    const struct trigger *self = trigger_of(recording);
    key = slot_key(kind, key);
    for (size_t rank = 0; self != NULL && rank < SLOTS_A_KEY; rank++) {
        struct slot *slot = slot_at(self, key, rank);
        if (slot->key == 0 && atomic_compare_exchange_strong(&slot->key, &(uint64_t){0}, key)) {
            jr_timer_start(&slot->timer, jr_clock_ticks() - ticks_in(self, waited_ns));
            return;
        }
    }
}

void jr_trigger_end(struct jr_recording *recording, enum jr_timed_kind kind, uint64_t key)
{
    struct trigger *self = trigger_of(recording);
    key = slot_key(kind, key);
    for (size_t rank = 0; self != NULL && rank < SLOTS_A_KEY; rank++) {
        struct slot *slot = slot_at(self, key, rank);
        if (slot->key == key && jr_timer_stop(&self->timers, &slot->timer, jr_clock_ticks())) {
            slot->key = 0;
            return;
        }
    }
}

static void hold(const struct trigger *self, uint32_t milliseconds)
{
    __atomic_store_n(&self->recording->store.status->hold_ms, milliseconds, __ATOMIC_RELAXED);
    if (self->out != NULL)
        jr_snapshot_hold(self->out, milliseconds);
}

static void count_failure(struct trigger *self)
{
    const struct jr_recording *recording = self->recording;
    const char *cause = strerror(errno);
    __atomic_fetch_add(&recording->store.status->failed_snapshots, 1, __ATOMIC_RELAXED);
    if (!self->has_warned && !recording->attached && !recording->options.quiet)
        jr_warn("%s: cannot save a snapshot: %s; the recording goes on", self->out, cause);
    self->has_warned = true;
}

/* Whether a snapshot is to come, that will have what crosses the limit now. */
static bool expect_snapshot(struct trigger *self)
{
    if (self->is_pending || self->is_copying || self->now < self->next_allowed)
        return self->is_pending;
    const int claim = self->out != NULL ? jr_snapshot_claim(self->out, SPACING_NS) : -1;
    if (self->out != NULL && claim < 0) {
        const bool is_anothers_turn = errno == EWOULDBLOCK;
        if (!is_anothers_turn)
            count_failure(self);
        self->next_allowed = self->now + (is_anothers_turn ? 1 : ticks_in(self, SPACING_NS));
        return false;
    }
    self->claim = jr_descriptor_keep(claim);
    self->is_pending = true;
    self->crossed_at = self->now;
    self->mark = self->mark % (SKIPPED - 1) + 1;
    self->timers.running[self->mark] = 0;
    hold(self, HOLD_MS);
    return true;
}

static void count_skipped(const struct trigger *self, uint64_t count)
{
    __atomic_fetch_add(&self->recording->store.status->skipped_triggers, count, __ATOMIC_RELAXED);
}

/* A timer that stops before it has its mark counts itself as missed. */
static void check_timer(struct trigger *self, jr_timer *timer)
{
    uint64_t word = *timer;
    if (word == 0 || jr_timer_mark(word) != 0 ||
        jr_timer_age(word, self->now) < self->timers.limit_ticks)
        return;
    const uint64_t mark = self->is_pending ? self->mark : SKIPPED;
    if (!atomic_compare_exchange_strong(timer, &word, word | mark << JR_TIMER_TICK_BITS))
        return;
    self->timers.running[mark]++;
    count_skipped(self, mark == SKIPPED);
}

static bool is_overdue(const struct trigger *self, const jr_timer *timer)
{
    const uint64_t word = *timer;
    return word != 0 && jr_timer_mark(word) == 0 &&
           jr_timer_age(word, self->now) >= self->timers.limit_ticks;
}

static void check_slots(struct trigger *self)
{
    const uint64_t forgotten = self->timers.limit_ticks + ticks_in(self, FORGOTTEN_NS);
    for (struct slot *slot = self->slots; slot < self->slots + SLOTS; slot++) {
        uint64_t word = atomic_load_explicit(&slot->timer, memory_order_relaxed);
        if (word == 0)
            continue;
        if (is_overdue(self, &slot->timer)) {
            (void)expect_snapshot(self);
            check_timer(self, &slot->timer);
        } else if (jr_timer_age(word, self->now) > forgotten &&
                   atomic_compare_exchange_strong(&slot->timer, &word, 0)) {
            slot->key = 0;
        }
    }
}

static bool has_overdue_call(struct jr_java_thread *thread, void *self)
{
    const jr_timer *timers = thread->track.timers;
    for (size_t depth = 0; timers != NULL && depth < JR_TIMED_DEPTHS && timers[depth] != 0; depth++)
        if (is_overdue(self, &timers[depth]))
            return ((struct trigger *)self)->has_overdue_call = true;
    return false;
}

static bool check_calls_of(struct jr_java_thread *thread, void *self)
{
    jr_timer *timers = thread->track.timers;
    for (size_t depth = 0; timers != NULL && depth < JR_TIMED_DEPTHS && timers[depth] != 0; depth++)
        check_timer(self, &timers[depth]);
    return false;
}

/* Claiming a snapshot takes system calls, which a visitor of threads must not make. */
static void check_calls(struct trigger *self)
{
    struct jr_threads *threads = &self->recording->threads;
    size_t first = self->next_thread;
    self->has_overdue_call = false;
    jr_threads_sweep(threads, &self->next_thread, THREADS_A_TICK, has_overdue_call, self);
    if (!self->has_overdue_call)
        return;
    (void)expect_snapshot(self);
    jr_threads_sweep(threads, &first, THREADS_A_TICK, check_calls_of, self);
}

static void take_snapshot(struct trigger *self)
{
    const struct jr_options *options = &self->recording->options;
    const struct jr_snapshot snapshot = {self->out,
                                         jr_clock_ns(CLOCK_REALTIME) - options->trigger -
                                             AFTER_THE_LIMIT_NS - RECENT_END_NS,
                                         jr_options_max_snapshots(options)};
    const bool has_claim = jr_descriptor_is_ours(&self->claim);
    errno = EBADF;
    if (!has_claim || !jr_snapshot_take(&snapshot, self->claim.number))
        count_failure(self);
    hold(self, 1);
    /* A child that the program has just forked has the descriptor too. */
    if (has_claim)
        (void)flock(self->claim.number, LOCK_UN);
    jr_descriptor_close(&self->claim);
    self->is_copying = false;
}

/* The recording's end waits for it, so the recording stays in memory. */
static void *run_copier(void *recording)
{
    (void)pthread_setname_np(pthread_self(), "JRastro copier");
    take_snapshot(trigger_of(recording));
    return NULL;
}

static void begin_snapshot(struct trigger *self, bool is_at_the_end)
{
    struct jr_recording *recording = self->recording;
    self->is_pending = false;
    self->next_allowed = self->now + ticks_in(self, SPACING_NS);
    jr_store_show_life(&recording->store);
    if (self->out == NULL) {
        __atomic_fetch_add(&recording->store.status->wanted_snapshots, 1, __ATOMIC_RELEASE);
        return;
    }
    self->is_copying = true;
    if (is_at_the_end || !jr_recording_start_thread(run_copier, recording))
        take_snapshot(self);
}

static bool is_due(const struct trigger *self)
{
    const uint64_t latest = self->crossed_at + ticks_in(self, AFTER_THE_LIMIT_NS);
    if (self->timers.running[self->mark] > 0)
        return self->now >= latest;
    const uint64_t end = JR_MAX(self->crossed_at, self->timers.last_stop);
    return self->now >= JR_MIN(end, latest) + ticks_in(self, AFTER_THE_END_NS);
}

static void check_missed(struct trigger *self)
{
    const uint32_t missed = atomic_exchange(&self->timers.missed, 0);
    if (missed > 0 && !expect_snapshot(self))
        count_skipped(self, missed);
}

static void tick(struct jr_recording *recording)
{
    struct trigger *self = trigger_of(recording);
    if (self == NULL)
        return;
    self->now = jr_clock_ticks();
    check_slots(self);
    if (recording->store.modes.timers != NULL)
        check_calls(self);
    check_missed(self);
    /* A deadlock lasts, so it is not skipped, but waits for its turn. */
    if (jr_deadlocks_have_new(&self->deadlocks, recording) && expect_snapshot(self))
        jr_deadlocks_accept(&self->deadlocks);
    if (self->is_pending && is_due(self))
        begin_snapshot(self, false);
}

static void stop(struct jr_recording *recording)
{
    struct trigger *self = trigger_of(recording);
    if (self == NULL)
        return;
    self->now = jr_clock_ticks();
    check_missed(self);
    if (self->is_pending)
        begin_snapshot(self, true);
    while (self->is_copying)
        jr_clock_pause(JR_MILLISECOND);
}

static bool load(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct trigger *self = jr_source_state(recording, JR_SOURCE_trigger);
    const struct jr_options *options = &recording->options;
    const char *directory = recording->store.directory;
    if (options->trigger == 0)
        return true;
    self->recording = recording;
    self->timers.limit_ticks = jr_clock_ticks_in(options->trigger);
    self->ticks_a_nanosecond = (double)self->timers.limit_ticks / (double)options->trigger;
    if (directory != NULL &&
        (self->out = strndup(directory, (size_t)(strrchr(directory, '/') - directory))) == NULL)
        return false;
    /* Where every method is traced, `main` would be the first to pass any limit. */
    if (options->includes.count + options->value_globs.count > 0)
        recording->store.modes.timers = &self->timers;
    return (self->slots = calloc(SLOTS, sizeof *self->slots)) != NULL;
}

static void close_trigger(void *state, JNIEnv *jni)
{
    (void)jni;
    struct trigger *self = state;
    free(self->slots);
    free(self->out);
    jr_deadlocks_free(&self->deadlocks);
}

const struct jr_source jr_source_trigger = {
    .name = "snapshots",
    /* At the end, these write what they hold back before the last snapshot is taken. */
    .follows = JR_SOURCE_SET(cpu) | JR_SOURCE_SET(process_cpu) | JR_SOURCE_SET(safepoints),
    .state_size = sizeof(struct trigger),
    .load = load,
    .tick = tick,
    .stop = stop,
    .close = close_trigger,
};
