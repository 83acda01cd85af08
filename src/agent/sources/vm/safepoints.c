/*
 * Safepoints, and stalls for memory. The JVM's log has each one, exactly. Without it, as on JDK 8,
 * the JVM's counters have the totals: a collection then has its exact place, and so has a safepoint
 * that the agent asks for. The others are summed, and placed to within a tick.
 */
#include "agent/sources/vm/safepoints.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/structs.h"
#include "agent/hotspot/threads.h"
#include "agent/sources/vm/log.h"
#include "agent/sources/vm/stragglers.h"
#include "agent/writer/clock.h"
#include "base/strings.h"
#include "base/units.h"

#include <stdio.h>

/* Less than this waits until it adds up, since a collection's safepoint leaves a little too. */
#define SHORTEST_SUM_NS (200 * JR_MICROSECOND)
/* A thread may have been seen running by chance in a shorter time. */
#define SHORTEST_BLAMED_REACH_NS JR_MILLISECOND

enum {
    FIRST_JDK_WITH_LOG = 11,
    LONGEST_CAUSE = 80,
};

/* Times are on the monotonic clock. */
struct safepoint {
    enum jr_pause_kind kind;
    uint64_t start, duration, reach_ns;
    char cause[LONGEST_CAUSE];
};

/* The counters at one moment. */
struct counter_reading {
    uint64_t monotonic, safepoints, total_ns, reach_ns;
};

/* HotSpot's counters count nanoseconds, on Linux. */
struct counted_safepoints {
    const uint8_t *total_time, *last_cause, *young, *full;
    /* How much of each counter is in the trace. */
    uint64_t total_ns, reach_ns, young_count, full_count;
    uint64_t last_look;
    bool is_collecting;
    /* When the agent asked for the stack that it awaits; or zeros. */
    struct counter_reading request;
};

struct safepoints {
    struct jr_recording *recording;
    struct jr_log log;
    atomic_bool uses_counters;
    struct jr_stragglers stragglers;

    pthread_mutex_t mutex; /* for what follows, which a collector's callbacks use too */
    struct jr_stream stream;
    struct jr_track track;
    struct counted_safepoints counted;
    /* What is known of the one under way. */
    struct safepoint present;
};

static void write_safepoint(struct safepoints *self, const struct safepoint *safepoint)
{
    const uint64_t straggler =
        safepoint->reach_ns >= SHORTEST_BLAMED_REACH_NS
            ? jr_stragglers_find(&self->stragglers, safepoint->start, safepoint->reach_ns)
            : 0;
    const uint32_t cause =
        safepoint->cause[0] != '\0' ? jr_names_text(&self->recording->names, safepoint->cause) : 0;
    jr_stream_put_at(&self->stream,
                     &(struct jr_event){.kind = JR_EVENT_PAUSE,
                                        .pause = {safepoint->kind, safepoint->duration, cause,
                                                  safepoint->reach_ns, straggler}},
                     jr_clock_ticks_at(safepoint->start));
}

static void set_cause(struct safepoint *safepoint, const char *cause)
{
    (void)snprintf(safepoint->cause, sizeof safepoint->cause, "%.*s", LONGEST_CAUSE - 1, cause);
}

struct stalled_thread {
    uint64_t os_id;
    uint32_t id;
};

static bool is_stalled_thread(struct jr_java_thread *thread, void *context)
{
    struct stalled_thread *stalled = context;
    stalled->id = thread->track.id;
    return thread->os_id == stalled->os_id;
}

/* The JVM's own threads stall too, and one of the program's may have ended since. */
static void write_stall(struct jr_recording *recording, const struct jr_log_line *line)
{
    struct stalled_thread thread = {.os_id = line->os_thread};
    if (!jr_threads_search(&recording->threads, is_stalled_thread, &thread))
        thread.id = JR_RAW_SYSTEM_THREAD;
    jr_emit_late(recording, thread.id, line->monotonic - line->duration,
                 &(struct jr_event){.kind = JR_EVENT_PAUSE,
                                    .pause = {JR_PAUSE_STALL, line->duration,
                                              jr_names_text(&recording->names, line->name)}});
}

/* A safepoint's own line comes last. It may hold several collections, of which the last counts. */
static void take_line(struct jr_recording *recording, const struct jr_log_line *line)
{
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    struct safepoint *present = &self->present;
    if (line->kind == JR_LOG_STALL) {
        write_stall(recording, line);
        return;
    }
    if (line->name != NULL && (line->kind == JR_LOG_COLLECTION || present->cause[0] == '\0')) {
        present->kind = line->pause_kind;
        set_cause(present, line->name);
    }
    if (line->kind != JR_LOG_SAFEPOINT)
        return;
    present->start = line->monotonic - line->duration;
    present->duration = line->duration;
    present->reach_ns = line->reach_ns;
    write_safepoint(self, present);
    *present = (struct safepoint){0};
}

/* Takes what the counter has gained on `*written`, up to `most`. */
static uint64_t take_gain(const uint8_t *counter, uint64_t *written, uint64_t most)
{
    const uint64_t value = counter != NULL ? jr_hotspot_word(counter, 0) : 0;
    const uint64_t gain = JR_MIN(value - JR_MIN(*written, value), most);
    *written += gain;
    return gain;
}

/* Writes the safepoints that have ended since the last look, as one. */
static void write_sum(struct safepoints *self, uint64_t now, bool is_last)
{
    struct counted_safepoints *counted = &self->counted;
    const uint64_t middle = now - (now - counted->last_look) / 2;
    counted->last_look = now;
    if (jr_hotspot_word(counted->total_time, 0) <=
        counted->total_ns + (is_last ? 0 : SHORTEST_SUM_NS))
        return;
    struct safepoint sum = {.duration =
                                take_gain(counted->total_time, &counted->total_ns, UINT64_MAX)};
    sum.reach_ns = take_gain(self->stragglers.reach_time, &counted->reach_ns, sum.duration);
    sum.start = middle - sum.duration;
    set_cause(&sum, jr_vm.version < FIRST_JDK_WITH_LOG ? "unknown before JDK 11"
                                                       : "unknown without the JVM's log");
    write_safepoint(self, &sum);
}

static void begin_collection(struct safepoints *self, uint64_t now)
{
    write_sum(self, now, false);
    const uint64_t reach_ns =
        take_gain(self->stragglers.reach_time, &self->counted.reach_ns, UINT64_MAX);
    self->present = (struct safepoint){.start = now - reach_ns, .reach_ns = reach_ns};
}

static void end_collection(struct safepoints *self, uint64_t now)
{
    struct counted_safepoints *counted = &self->counted;
    struct safepoint *present = &self->present;
    const bool is_young = take_gain(counted->young, &counted->young_count, UINT64_MAX) > 0;
    const bool is_full = take_gain(counted->full, &counted->full_count, UINT64_MAX) > 0;
    present->kind = is_full ? JR_PAUSE_FULL : is_young ? JR_PAUSE_YOUNG : JR_PAUSE_CYCLE;
    if ((is_young || is_full) && counted->last_cause != NULL)
        set_cause(present, (const char *)counted->last_cause);
    present->duration = now - present->start;
    counted->total_ns += present->duration;
    counted->last_look = now;
    write_safepoint(self, present);
}

void jr_safepoints_see_collection(struct jr_recording *recording, bool starts)
{
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    if (self == NULL || !self->uses_counters)
        return;
    pthread_mutex_lock(&self->mutex);
    if (starts)
        begin_collection(self, jr_clock_ns(CLOCK_MONOTONIC));
    else if (self->counted.is_collecting)
        end_collection(self, jr_clock_ns(CLOCK_MONOTONIC));
    self->counted.is_collecting = starts;
    self->counted.request = (struct counter_reading){0};
    pthread_mutex_unlock(&self->mutex);
}

static struct counter_reading read_counters(const struct safepoints *self)
{
    return (struct counter_reading){jr_clock_ns(CLOCK_MONOTONIC),
                                    jr_hotspot_word(self->stragglers.safepoints, 0),
                                    jr_hotspot_word(self->counted.total_time, 0),
                                    jr_hotspot_word(self->stragglers.reach_time, 0)};
}

/* If another safepoint came meanwhile, the two cannot be told apart, and go into the next sum. */
static void write_requested(struct safepoints *self, struct counter_reading before)
{
    struct counted_safepoints *counted = &self->counted;
    const struct counter_reading now = read_counters(self);
    const uint64_t took = now.monotonic - before.monotonic;
    const uint64_t duration = now.total_ns - before.total_ns;
    if (now.safepoints != before.safepoints + 1 || duration == 0 || duration > took)
        return;
    struct safepoint own = {.start = before.monotonic + (took - duration) / 2,
                            .cause = "GetStackTrace"};
    own.duration = take_gain(counted->total_time, &counted->total_ns, duration);
    own.reach_ns = take_gain(self->stragglers.reach_time, &counted->reach_ns,
                             JR_MIN(now.reach_ns - before.reach_ns, own.duration));
    counted->last_look = now.monotonic;
    write_safepoint(self, &own);
}

void jr_safepoints_see_stack_request(struct jr_recording *recording, bool starts)
{
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    if (self == NULL || !self->uses_counters)
        return;
    struct counted_safepoints *counted = &self->counted;
    pthread_mutex_lock(&self->mutex);
    const struct counter_reading before = counted->request;
    counted->request = (struct counter_reading){0};
    if (starts && !counted->is_collecting) {
        write_sum(self, jr_clock_ns(CLOCK_MONOTONIC), false);
        counted->request = read_counters(self);
    } else if (before.monotonic != 0) {
        write_requested(self, before);
    }
    pthread_mutex_unlock(&self->mutex);
}

static void catch_up(struct safepoints *self, bool is_last)
{
    if (!self->uses_counters) {
        jr_log_read(&self->log, jr_log_length(&self->log));
        return;
    }
    pthread_mutex_lock(&self->mutex);
    if (is_last)
        self->counted.request = (struct counter_reading){0};
    if (!self->counted.is_collecting && self->counted.request.monotonic == 0)
        write_sum(self, jr_clock_ns(CLOCK_MONOTONIC), is_last);
    pthread_mutex_unlock(&self->mutex);
}

static void tick(struct jr_recording *recording)
{
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    catch_up(self, false);
    if (self->stragglers.safepoints != NULL && jr_hotspot_knows_threads())
        jr_stragglers_look(&self->stragglers, &recording->threads, &self->mutex);
}

static void use_counters(struct safepoints *self)
{
    struct counted_safepoints *counted = &self->counted;
    counted->last_cause = jr_counter_find("sun.gc.lastCause", 0);
    /* Under ZGC and Shenandoah, these count whole cycles. */
    if (!jr_hotspot_flag_is_set("UseZGC") && !jr_hotspot_flag_is_set("UseShenandoahGC")) {
        counted->young = jr_counter_find("sun.gc.collector.0.invocations", 0);
        counted->full = jr_counter_find("sun.gc.collector.1.invocations", 0);
    }
    (void)take_gain(counted->total_time, &counted->total_ns, UINT64_MAX);
    (void)take_gain(self->stragglers.reach_time, &counted->reach_ns, UINT64_MAX);
    (void)take_gain(counted->young, &counted->young_count, UINT64_MAX);
    (void)take_gain(counted->full, &counted->full_count, UINT64_MAX);
    counted->last_look = jr_clock_ns(CLOCK_MONOTONIC);
    self->uses_counters = true;
}

static void note_lack(struct jr_recording *recording, enum jr_extent extent, const char *what,
                      const char *why)
{
    char text[256];
    (void)snprintf(text, sizeof text, "%s (%s)", what, why);
    jr_names_unavailable(&recording->names, JR_GROUP_GC, extent, text);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    self->recording = recording;
    self->track.id = JR_RAW_SYSTEM_THREAD;
    self->stream = (struct jr_stream){&recording->store, .track = &self->track};
    self->stragglers.reach_time = jr_counter_find("sun.rt.safepointSyncTime", 0);
    self->counted.total_time = jr_counter_find("sun.rt.safepointTime", 0);
    if (self->stragglers.reach_time != NULL && self->counted.total_time != NULL)
        self->stragglers.safepoints = jr_counter_find("sun.rt.safepoints", 0);
    const bool has_counters = self->stragglers.safepoints != NULL;
    const char *no_log =
        jr_vm.version < FIRST_JDK_WITH_LOG
            ? "JDK 8 shows them only in its counters, which -XX:-UsePerfData turns off"
            : jr_log_open(&self->log, recording, jni, "safepoint=info,gc=info", jr_pause_line_parse,
                          take_line);
    if (no_log != NULL && !has_counters)
        return jr_source_fail(recording, JR_SOURCE_safepoints, no_log);
    if (no_log != NULL)
        use_counters(self);
    if (!has_counters)
        note_lack(recording, JR_EXTENT_DETAIL, "the threads that hold safepoints up",
                  "the JVM keeps no counters, as under -XX:-UsePerfData");
    if (no_log != NULL && jr_hotspot_flag_is_set("UseZGC"))
        note_lack(recording, JR_EXTENT_PART, "stalls", no_log);
    if (jr_hotspot_flag_is_set("UseShenandoahGC"))
        note_lack(recording, JR_EXTENT_DETAIL, "stalls", "Shenandoah does not log them");
    return true;
}

static void stop(struct jr_recording *recording)
{
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    catch_up(self, true);
    jr_log_write_count(&self->log);
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct safepoints *self = jr_source_state(recording, JR_SOURCE_safepoints);
    jr_log_close(&self->log, jni);
}

const struct jr_source jr_source_safepoints = {
    .name = "safepoints and stalls",
    .group = JR_GROUP_GC,
    .state_size = sizeof(struct safepoints),
    .start = start,
    .tick = tick,
    .ticks_when_full = true,
    .stop = stop,
    .finish = finish,
};
