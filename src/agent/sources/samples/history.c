#include "agent/sources/samples/history.h"

#include "agent/kernel/seccomp.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/cpu/kernel.h"
#include "agent/sources/samples/code_map.h"
#include "base/units.h"

#include <stdio.h>

/* A thread may end before the next round, so until then its pointers are this close together. */
#define FIRST_PERIOD_NS (300 * JR_MICROSECOND)

enum {
    /* A thread that was not found running for so many rounds gives its channel up. */
    ROUNDS_TO_KEEP = 200,
    /* A stub's frame is so small that it has no room for stale addresses. */
    WORDS_OF_A_STUB = 3,
};

void jr_history_open(struct jr_history *history, struct jr_recording *recording)
{
    history->recording = recording;
    if (!jr_recording_has(recording, JR_SOURCE_code_map))
        return;
    history->method = &jr_pointers_by_perf;
    if (history->method->check() == NULL)
        return;
    history->method = &jr_pointers_by_timer;
    const char *cause = history->method->check();
    if (cause == NULL)
        return;
    history->method = NULL;
    char text[256];
    (void)snprintf(text, sizeof text, "%s (%s)", jr_source_code_map.name, cause);
    jr_say_unavailable(recording, JR_GROUP_STACKS, JR_EXTENT_DETAIL, text);
}

static void add(struct jr_history *history, const struct jr_followed_thread *thread,
                const struct jr_pointer *sample, uint64_t credit_ns)
{
    struct jr_past_pointer *past = &history->pointers[history->count++ % JR_HISTORY_SIZE];
    *past = (struct jr_past_pointer){
        .tid = thread->tid,
        .round = history->round,
        .credit_ns = credit_ns,
        .at = {sample->address, jr_code_map_root(history->recording, sample->address)}};
    size_t callers = 0;
    for (size_t i = 0; i < JR_COUNT(sample->stack) && callers < JR_CALLERS_KEPT; i++) {
        /* A call is the instruction before the one that it returns to. */
        const uint64_t call = sample->stack[i] - 1;
        jmethodID root = jr_code_map_root(history->recording, call);
        if (root == NULL || root == past->at.root)
            continue;
        past->knows_caller |= past->at.root == NULL && i < WORDS_OF_A_STUB;
        past->callers[callers++] = (struct jr_code_address){call, root};
    }
}

/* A new thread's first pointers come faster than they are kept, so they share its CPU time. */
static void read_channel(struct jr_history *history, size_t channel, uint64_t shared_ns)
{
    const struct jr_followed_thread *thread = &history->followed[channel];
    struct jr_pointer samples[JR_POINTERS_KEPT];
    const size_t count = history->method->read(channel, samples);
    for (size_t i = 0; i < count; i++)
        add(history, thread, &samples[i],
            JR_MAX(thread->period_ns * (samples[i].missed_periods + UINT64_C(1)),
                   shared_ns / count));
}

static void open_channel(struct jr_history *history, size_t channel, pid_t tid, uint64_t period_ns)
{
    uint64_t cpu_ns = 0;
    if (jr_kernel_cpu_time(tid, &cpu_ns) && history->method->open(channel, tid, period_ns))
        history->followed[channel] =
            (struct jr_followed_thread){tid, period_ns, history->round, cpu_ns};
}

static void close_channel(struct jr_history *history, size_t channel)
{
    history->method->close(channel);
    history->followed[channel].tid = 0;
}

void jr_history_advance(struct jr_history *history)
{
    history->round++;
    for (size_t channel = 0; channel < JR_POINTER_CHANNELS; channel++) {
        const struct jr_followed_thread thread = history->followed[channel];
        const bool is_new = thread.period_ns == FIRST_PERIOD_NS;
        if (thread.tid == 0 || (!is_new && history->round - thread.last_round < ROUNDS_TO_KEEP))
            continue;
        uint64_t cpu_ns = thread.first_cpu_ns;
        (void)jr_kernel_cpu_time(thread.tid, &cpu_ns);
        if (is_new)
            read_channel(history, channel, cpu_ns - thread.first_cpu_ns);
        close_channel(history, channel);
        if (is_new)
            open_channel(history, channel, thread.tid, JR_POINTER_PERIOD_NS);
    }
}

void jr_history_update(struct jr_history *history, pid_t tid)
{
    size_t unused = JR_POINTER_CHANNELS;
    for (size_t channel = 0; channel < JR_POINTER_CHANNELS; channel++) {
        if (history->followed[channel].tid == tid) {
            history->followed[channel].last_round = history->round;
            read_channel(history, channel, 0);
            return;
        }
        if (history->followed[channel].tid == 0)
            unused = channel;
    }
    if (history->method == NULL || unused == JR_POINTER_CHANNELS ||
        history->last_opening == history->round)
        return;
    history->last_opening = history->round;
    open_channel(history, unused, tid, FIRST_PERIOD_NS);
    /* The program may have added a seccomp filter since the start. */
    if (history->followed[unused].tid == 0 && history->method == &jr_pointers_by_perf &&
        jr_seccomp_is_on()) {
        jr_history_close(history);
        jr_history_open(history, history->recording);
    }
}

void jr_history_close(struct jr_history *history)
{
    for (size_t channel = 0; channel < JR_POINTER_CHANNELS; channel++)
        if (history->followed[channel].tid != 0)
            close_channel(history, channel);
}
