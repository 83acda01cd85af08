/* The probes of a traced call: the agent's hot path. */
#include "agent/clock.h"
#include "agent/probe.h"
#include "agent/thread.h"

#define LIKELY(condition) __builtin_expect(!!(condition), true)
#define OFF_THE_HOT_PATH __attribute__((noinline))

static OFF_THE_HOT_PATH jint enter_slowly(JNIEnv *jni, jint method)
{
    if (jr_thread_current(jni) == NULL)
        return -1;
    return jr_stream_enter(jr_self.stream, (uint32_t)method, 0);
}

/* Ends the calls above the one entered at `depth`. False if the trace has no such call open. */
static bool return_to(JNIEnv *jni, jint depth)
{
    const struct jr_thread *thread = depth < 0 ? NULL : jr_thread_current(jni);
    if (thread == NULL || thread->track.depth <= (uint32_t)depth)
        return false;
    jr_stream_unwind(jr_self.stream, (uint32_t)depth + 1);
    return true;
}

static OFF_THE_HOT_PATH void exit_slowly(JNIEnv *jni, jint depth, enum jr_exit how)
{
    if (return_to(jni, depth))
        jr_stream_exit(jr_self.stream, how);
}

JR_PROBE(jint, enter, jint method)
{
    struct jr_stream *stream = jr_self.stream;
    if (!LIKELY(stream != NULL && jr_clock.uses_counter))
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
    if (LIKELY(stream != NULL && jr_clock.uses_counter && depth >= 0)) {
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
    exit_slowly(jni, depth, JR_EXIT_RETURN);
}

JR_PROBE(void, thrown, jthrowable throwable, jint depth)
{
    (void)throwable;
    exit_slowly(jni, depth, JR_EXIT_THROW);
}

JR_PROBE(void, caught, jthrowable throwable, jint depth)
{
    (void)throwable;
    (void)return_to(jni, depth);
}
