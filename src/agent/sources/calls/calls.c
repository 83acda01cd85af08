/* The probes of a traced call: the agent's hot path. */
#include "agent/probes/probe.h"
#include "agent/recording/thread.h"
#include "agent/sources/exceptions.h"
#include "agent/writer/clock.h"

#define LIKELY(condition) __builtin_expect(!!(condition), true)
#define OFF_THE_HOT_PATH __attribute__((noinline))

/* A stream that has not halted is the current recording's, which spares asking for that. */
static inline struct jr_stream *own_stream(JNIEnv *jni)
{
    const struct jr_stream *stream = jr_self.stream;
    const bool ready = stream != NULL && !jr_store_halted(stream->store);
    return ready || jr_thread_current(jni) != NULL ? jr_self.stream : NULL;
}

static OFF_THE_HOT_PATH jint enter_slowly(JNIEnv *jni, jint method)
{
    struct jr_stream *stream = own_stream(jni);
    if (stream == NULL || jr_stream_skips(stream, (uint32_t)method))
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

static OFF_THE_HOT_PATH void exit_slowly(JNIEnv *jni, jint depth)
{
    if (return_to(jni, depth))
        jr_stream_exit(jr_self.stream, JR_EXIT_RETURN);
}

JR_PROBE(jint, enter, jint method)
{
    struct jr_stream *stream = jr_self.stream;
    if (!LIKELY(stream != NULL && stream->is_plain))
        return enter_slowly(jni, method);
    const uint64_t now = jr_clock_counter();
    const uint64_t delta = now - stream->ticks;
    struct jr_track *track = stream->track;
    const uint32_t depth = track->depth;
    if (!LIKELY(jr_stream_takes_call(stream, delta) && depth < track->capacity))
        return enter_slowly(jni, method);
    track->methods[depth] = (uint32_t)method;
    track->depth = depth + 1;
    stream->ticks = now;
    stream->file.at = jr_raw_put_entry(stream->file.at, (uint32_t)method, delta);
    return (jint)depth;
}

JR_PROBE(void, exit, jint depth)
{
    struct jr_stream *stream = jr_self.stream;
    if (depth < 0)
        return;
    if (LIKELY(stream != NULL && stream->is_plain)) {
        const uint64_t now = jr_clock_counter();
        const uint64_t delta = now - stream->ticks;
        struct jr_track *track = stream->track;
        if (LIKELY(jr_stream_takes_call(stream, delta) && track->depth == (uint32_t)depth + 1)) {
            track->depth = (uint32_t)depth;
            stream->ticks = now;
            stream->file.at = jr_raw_put_return(stream->file.at, delta);
            return;
        }
    }
    exit_slowly(jni, depth);
}

JR_PROBE(void, thrown, jthrowable throwable, jint depth)
{
    const bool is_open = return_to(jni, depth);
    jr_exceptions_see(jni, throwable, (struct jr_sighting){depth, false});
    if (is_open && return_to(jni, depth))
        jr_stream_exit(jr_self.stream, JR_EXIT_THROW);
}

JR_PROBE(void, caught, jthrowable throwable, jint depth)
{
    (void)return_to(jni, depth);
    jr_exceptions_see(jni, throwable, (struct jr_sighting){depth, true});
}
