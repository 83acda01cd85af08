/*
 * The probes of a traced call: the agent's hot path.
 *
 * Each first tries a critical call, which the JVM makes without leaving Java's state. That may
 * neither block nor use JNI, so it answers JR_PROBE_RETRY when a thread is new or its block is
 * full, and the probe class then calls the slow native.
 */
#include "agent/probes/probe.h"
#include "agent/recording/thread.h"
#include "agent/sources/calls/exceptions.h"
#include "agent/sources/calls/throttling.h"

#include <stdlib.h>

enum {
    CALLS_TO_MEASURE = 500,
    ROUNDS_TO_MEASURE = 5,
    PICOSECONDS_A_NANOSECOND = 1000
};

#define LIKELY(condition) __builtin_expect(!!(condition), true)
#define OFF_THE_HOT_PATH __attribute__((noinline))

/* With a ring, a minimum duration or a throttle, or long after the last record. */
static OFF_THE_HOT_PATH jint try_enter_in_any_mode(struct jr_stream *stream, jint method)
{
    if (!jr_stream_has_room(stream) || stream->track->depth == stream->track->capacity)
        return JR_PROBE_RETRY;
    const uint16_t gate = jr_throttle_gate(stream->store->modes.throttle, (uint32_t)method);
    if (gate == JR_GATE_UNCOUNTED)
        return jr_unrecorded_call((uint32_t)method);
    return gate == JR_GATE_OPEN ? jr_stream_enter(stream, (uint32_t)method, 0) : JR_PROBE_RETRY;
}

static OFF_THE_HOT_PATH jint try_exit_in_any_mode(struct jr_stream *stream, jint depth)
{
    if (depth < 0)
        return 0;
    if (!jr_stream_has_room(stream) || stream->track->depth != (uint32_t)depth + 1)
        return JR_PROBE_RETRY;
    jr_stream_exit(stream, JR_EXIT_RETURN);
    return 0;
}

static OFF_THE_HOT_PATH jint try_leaf_in_any_mode(struct jr_stream *stream, jint method)
{
    if (!jr_stream_has_room(stream))
        return JR_PROBE_RETRY;
    const uint16_t gate = jr_throttle_gate(stream->store->modes.throttle, (uint32_t)method);
    return gate == JR_GATE_UNCOUNTED ||
                   (gate == JR_GATE_OPEN && jr_stream_try_leaf(stream, (uint32_t)method))
               ? 0
               : JR_PROBE_RETRY;
}

static inline jint try_enter(jint method)
{
    struct jr_stream *stream = jr_self.stream;
    if (!LIKELY(stream != NULL && stream->is_plain))
        return try_enter_in_any_mode(stream, method);
    const uint64_t now = jr_clock_counter();
    const uint64_t delta = now - stream->ticks;
    struct jr_track *track = stream->track;
    const uint32_t depth = track->depth;
    if (!LIKELY(jr_stream_takes_call(stream, delta) && depth < track->capacity))
        return try_enter_in_any_mode(stream, method);
    track->methods[depth] = (uint32_t)method;
    track->depth = depth + 1;
    stream->ticks = now;
    stream->chain.at = jr_raw_put_entry(stream->chain.at, (uint32_t)method, delta);
    return (jint)depth;
}

static inline jint try_exit(jint depth)
{
    struct jr_stream *stream = jr_self.stream;
    if (!LIKELY(stream != NULL && stream->is_plain && depth >= 0))
        return try_exit_in_any_mode(stream, depth);
    const uint64_t now = jr_clock_counter();
    const uint64_t delta = now - stream->ticks;
    struct jr_track *track = stream->track;
    if (!LIKELY(jr_stream_takes_call(stream, delta) && track->depth == (uint32_t)depth + 1))
        return try_exit_in_any_mode(stream, depth);
    track->depth = (uint32_t)depth;
    stream->ticks = now;
    stream->chain.at = jr_raw_put_return(stream->chain.at, delta);
    return 0;
}

static inline jint try_leaf(jint method)
{
    struct jr_stream *stream = jr_self.stream;
    if (!LIKELY(stream != NULL && stream->is_plain))
        return try_leaf_in_any_mode(stream, method);
    const uint64_t now = jr_clock_counter();
    const uint64_t delta = now - stream->ticks;
    if (!LIKELY(jr_stream_takes_call(stream, delta)))
        return try_leaf_in_any_mode(stream, method);
    stream->ticks = now;
    stream->chain.at = jr_raw_put_leaf(stream->chain.at, (uint32_t)method, delta);
    return 0;
}

/*
 * The ways into one of those: JNI, a critical native before and after it is compiled, and a
 * downcall. HotSpot passes Java's first argument where C has its second, so a downcall needs no
 * stub in between.
 */
#define CRITICAL_PROBE(Name, function)                                                \
    JR_PROBE(jint, try##Name, jint argument)                                          \
    {                                                                                 \
        (void)jni;                                                                    \
        return function(argument);                                                    \
    }                                                                                 \
    JR_PROBE(jint, critical##Name, jint argument)                                     \
    {                                                                                 \
        (void)jni;                                                                    \
        return LIKELY(argument != JR_PROBE_CHECK) ? function(argument) : 0;           \
    }                                                                                 \
    JNIEXPORT jint JavaCritical_java_lang_JRastroProbe_critical##Name(jint argument); \
    JNIEXPORT jint JavaCritical_java_lang_JRastroProbe_critical##Name(jint argument)  \
    {                                                                                 \
        return LIKELY(argument != JR_PROBE_CHECK) ? function(argument) : argument;    \
    }                                                                                 \
    static jint downcall_##function(const void *unused, jint argument)                \
    {                                                                                 \
        (void)unused;                                                                 \
        return LIKELY(argument != JR_PROBE_CHECK) ? function(argument) : argument;    \
    }

CRITICAL_PROBE(Enter, try_enter)
CRITICAL_PROBE(Exit, try_exit)
CRITICAL_PROBE(Leaf, try_leaf)

JNIEXPORT jobject Java_java_lang_invoke_JRastroDowncalls_entryPoint(JNIEnv *jni, jclass class,
                                                                    jint index);
JNIEXPORT jobject Java_java_lang_invoke_JRastroDowncalls_entryPoint(JNIEnv *jni, jclass class,
                                                                    jint index)
{
    (void)class;
    jr_downcall *const downcalls[] = {downcall_try_enter, downcall_try_exit, downcall_try_leaf};
    return jr_probe_entry_point(jni, downcalls[index]);
}

/* A stream that has not halted is the current recording's, which spares asking for that. */
static struct jr_stream *own_stream(JNIEnv *jni)
{
    const struct jr_stream *stream = jr_self.stream;
    const bool ready = stream != NULL && !jr_store_halted(stream->store);
    return ready || jr_thread_current(jni) != NULL ? jr_self.stream : NULL;
}

static jint enter(JNIEnv *jni, jint method)
{
    struct jr_stream *stream = own_stream(jni);
    if (stream == NULL || jr_throttling_skips(jni, (uint32_t)method))
        return jr_unrecorded_call((uint32_t)method);
    return jr_stream_enter(stream, (uint32_t)method, 0);
}

/* Ends the calls above the one entered at `depth`. False if the trace has no such call open. */
static bool return_to(JNIEnv *jni, jint depth)
{
    struct jr_stream *stream = depth < 0 ? NULL : own_stream(jni);
    if (stream == NULL || stream->track->depth <= (uint32_t)depth)
        return false;
    if (stream->track->depth > (uint32_t)depth + 1)
        jr_stream_unwind(stream, (uint32_t)depth + 1);
    return true;
}

static void exit_by_throw(JNIEnv *jni, jthrowable throwable, jint depth)
{
    const bool is_open = return_to(jni, depth);
    jr_exceptions_see(jni, throwable, (struct jr_sighting){depth, false});
    if (is_open && return_to(jni, depth))
        jr_stream_exit(jr_self.stream, JR_EXIT_THROW);
}

JR_PROBE(jint, enterSlowly, jint method)
{
    return enter(jni, method);
}

JR_PROBE(void, exitSlowly, jint depth)
{
    if (return_to(jni, depth))
        jr_stream_exit(jr_self.stream, JR_EXIT_RETURN);
}

JR_PROBE(void, leafSlowly, jint method)
{
    struct jr_stream *stream = own_stream(jni);
    if (stream != NULL && !jr_throttling_skips(jni, (uint32_t)method))
        jr_stream_leaf(stream, (uint32_t)method);
}

JR_PROBE(void, thrown, jthrowable throwable, jint depth)
{
    exit_by_throw(jni, throwable, depth);
}

JR_PROBE(void, leafThrown, jthrowable throwable, jint method)
{
    exit_by_throw(jni, throwable, enter(jni, method));
}

JR_PROBE(void, caught, jthrowable throwable, jint depth)
{
    (void)return_to(jni, depth);
    jr_exceptions_see(jni, throwable, (struct jr_sighting){depth, true});
}

/* Nanoseconds for CALLS_TO_MEASURE calls, which go to a stream of no recording. */
static uint64_t time_calls(struct jr_stream *stream, uint8_t *block, size_t size)
{
    jr_downcall *volatile enter_call = downcall_try_enter;
    jr_downcall *volatile exit_call = downcall_try_exit;
    stream->chain.at = block;
    stream->limit = block + size - JR_RECORD_BOUND;
    stream->ticks = jr_clock_ticks();
    const uint64_t start = jr_clock_ns(CLOCK_MONOTONIC);
    for (int32_t i = 0; i < CALLS_TO_MEASURE; i++)
        (void)exit_call(NULL, enter_call(NULL, 1));
    return jr_clock_ns(CLOCK_MONOTONIC) - start;
}

/* The best round, since others were interrupted. What the JVM adds to each probe is left out. */
static void measure_probes(struct jr_recording *recording)
{
    struct scratch {
        struct jr_store store;
        struct jr_stream stream;
        struct jr_track track;
        uint32_t method;
        uint8_t block[(2 * CALLS_TO_MEASURE + JR_RECORD_BOUND) * JR_LONGEST_SHORT_CALL];
    } *scratch = calloc(1, sizeof *scratch);
    if (scratch == NULL)
        return;
    scratch->track = (struct jr_track){.capacity = 1, .methods = &scratch->method};
    scratch->stream.store = &scratch->store;
    scratch->stream.track = &scratch->track;
    scratch->stream.is_plain = jr_clock.uses_counter;
    struct jr_stream *own = jr_self.stream;
    jr_self.stream = &scratch->stream;
    uint64_t best = UINT64_MAX;
    for (int32_t round = 0; round < ROUNDS_TO_MEASURE; round++) {
        scratch->track.depth = 0;
        const uint64_t time = time_calls(&scratch->stream, scratch->block, sizeof scratch->block);
        best = JR_MIN(best, time);
    }
    jr_self.stream = own;
    free(scratch);
    jr_names_remark(&recording->names, JR_REMARK_PROBE_COST,
                    best * PICOSECONDS_A_NANOSECOND / 2 / CALLS_TO_MEASURE, "");
}

static bool make_probes_critical(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    if (jr_recording_has(recording, JR_SOURCE_methods))
        measure_probes(recording);
    if (jr_probe_make_critical(jni))
        jr_names_remark(&recording->names, JR_REMARK_CRITICAL_PROBES, 0, "");
    return true;
}

const struct jr_source jr_source_critical_probes = {
    /* Retransforming may throw compiled natives away. */
    .stage = JR_STAGE_AFTER_PROBES,
    .start = make_probes_critical,
};
