/*
 * Sampled allocation, anywhere in the JVM. Before JDK 25, the JVM samples some objects more often
 * than it is asked to, so the weights are tied to the bytes that it has counted for each thread.
 */
#include "agent/hotspot/threads.h"
#include "agent/recording/intern.h"
#include "agent/sources/memory/survivors.h"
#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"
#include "base/units.h"

#define GOLDEN_RATIO_STEP UINT32_C(0x9e3779b9)
/* How far the budget may be overdrawn, in the time that it takes to pay that back. */
#define CREDIT_NS (20 * JR_SECOND)
/* A sample that took longer was waiting for a CPU or a collection. */
#define LONGEST_SAMPLE_NS (200 * JR_MICROSECOND)
#define ADJUSTMENT_NS (200 * JR_MILLISECOND)

enum {
    /* The mean number of bytes between two samples. The first is JVMTI's own. */
    DEFAULT_GAP = 512 << 10,
    SHORTEST_GAP = 16 << 10,
    LONGEST_GAP = 16 << 20,
    /* Samples may take this fraction of one CPU. */
    BUDGET_DIVISOR = 50,
    /* The gap grows with the live heap, so that about so many of its objects are followed. */
    LIVE_SAMPLES = 8192,
    HALVINGS = 32,
    /* It samples large objects too often, so each stands for as many as fit since the last sample.
     */
    LAST_JDK_THAT_OVERSAMPLES = 11,
    /* The place of SetHeapSamplingInterval among JVMTI's functions, which JDK 8's header lacks. */
    SET_INTERVAL_FUNCTION = 155,
};

struct allocation {
    _Atomic uint32_t dither, gap;
    _Atomic uint64_t paid_until;
    _Atomic uint64_t next_adjustment_ns, owed_before;
    /* What ended threads allocated after their last samples. It goes to a new thread's first. */
    _Atomic int64_t left_over;
};

struct thread_allocation {
    /* The gap at its last sample, by which the JVM drew the next. */
    uint32_t gap;
    bool has_sample;
    /* The JVM's count of its bytes at its last sample, and how much of that samples have covered.
     */
    int64_t at_last_sample, covered;
};

/* Gaps are exponential, so this is 1 - exp(-size / gap); by doubling, which needs no libm. */
static double chance_of_sample(double size, double gap)
{
    double chance = size / gap / (double)(UINT64_C(1) << HALVINGS);
    for (int32_t i = 0; i < HALVINGS; i++)
        chance *= 2 - chance;
    return chance;
}

/* Rounds up as often as the fraction says, so that sums stay unbiased. */
static uint64_t round_fairly(struct allocation *state, double value)
{
    const uint32_t dither = atomic_fetch_add(&state->dither, GOLDEN_RATIO_STEP);
    return (uint64_t)(value + (double)dither / (double)(UINT64_C(1) << 32));
}

/*
 * A large object is weighted by how unlikely its sample was. A small one stands for all of its
 * thread's bytes that are not yet covered. A virtual thread's are counted for its carrier.
 */
static uint64_t objects_for_sample(struct allocation *state, int64_t size)
{
    struct thread_allocation *own = jr_source_thread_state(jr_self.platform, JR_SOURCE_alloc);
    const int64_t allocated = jr_hotspot_allocated_bytes(jr_self.platform->vm_thread);
    const uint32_t gap = own->gap != 0 ? own->gap : DEFAULT_GAP;
    if (!own->has_sample)
        own->covered -= atomic_exchange(&state->left_over, 0);
    const bool is_large = size >= gap / 2;
    uint64_t objects;
    if (allocated < 0 || (is_large && jr_vm.version > LAST_JDK_THAT_OVERSAMPLES))
        objects = round_fairly(state, 1 / chance_of_sample((double)size, gap));
    else if (is_large)
        objects = (uint64_t)JR_MAX((allocated - own->at_last_sample) / size, (int64_t)1);
    else
        objects =
            round_fairly(state, (double)JR_MAX(allocated - own->covered, size) / (double)size);
    *own = (struct thread_allocation){state->gap, true, allocated,
                                      own->covered + (int64_t)objects * size};
    return objects;
}

static bool set_gap(struct jr_recording *recording, uint32_t gap)
{
    jvmtiEnv *jvmti = recording->sources[JR_SOURCE_alloc].jvmti;
    typedef jvmtiError JNICALL setter(jvmtiEnv * jvmti, jint interval);
    if (((setter *const *)*jvmti)[SET_INTERVAL_FUNCTION](jvmti, (jint)gap) != JVMTI_ERROR_NONE)
        return false;
    ((struct allocation *)recording->sources[JR_SOURCE_alloc].state)->gap = gap;
    return true;
}

/* The gap doubles while samples are over their budget, and halves once they are well within it. */
static void adjust_gap(struct jr_recording *recording, struct allocation *state, uint64_t now)
{
    uint64_t due = state->next_adjustment_ns;
    if (now < due ||
        !atomic_compare_exchange_strong(&state->next_adjustment_ns, &due, now + ADJUSTMENT_NS))
        return;
    const uint64_t owed = state->paid_until - JR_MIN(state->paid_until, now);
    const bool owes_more = owed > state->owed_before;
    state->owed_before = owed;
    uint64_t gap = state->gap;
    if (owed > CREDIT_NS && owes_more)
        gap *= 2;
    else if (owed < CREDIT_NS / 2)
        gap /= 2;
    const uint64_t least =
        JR_MAX(jr_survivors_bytes(recording) / LIVE_SAMPLES, (uint64_t)SHORTEST_GAP);
    (void)set_gap(recording, (uint32_t)JR_MIN(JR_MAX(gap, least), (uint64_t)LONGEST_GAP));
}

static void JNICALL on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                              jclass class, jlong size)
{
    (void)jvmti, (void)thread;
    struct jr_java_thread *self = jr_thread_current(jni);
    struct allocation *state =
        self != NULL ? jr_source_state(self->recording, JR_SOURCE_alloc) : NULL;
    if (state == NULL || size <= 0 || jr_store_halted(&self->recording->store))
        return;
    const uint64_t start = jr_clock_ns(CLOCK_MONOTONIC);
    if (state->gap < SHORTEST_GAP)
        (void)set_gap(self->recording, SHORTEST_GAP);
    const uint64_t objects = objects_for_sample(state, size);
    const uint32_t frame = jr_stack_take(jni, self);
    const struct jr_event sample = {.kind = JR_EVENT_ALLOC,
                                    .alloc = {.class_name = jr_intern_class(self->recording, class),
                                              .bytes = objects * (uint64_t)size,
                                              .objects = objects,
                                              .frame = frame}};
    jr_emit(self, &sample);
    jr_survivors_add(self->recording, object, &sample);
    const uint64_t took = jr_clock_ns(CLOCK_MONOTONIC) - start;
    const uint64_t paid_until = state->paid_until;
    state->paid_until =
        JR_MAX(paid_until, start) + JR_MIN(took, LONGEST_SAMPLE_NS) * BUDGET_DIVISOR;
    adjust_gap(self->recording, state, start);
}

/* What a thread allocated before its first event in this recording has no sample. */
static void start_counting(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    const struct allocation *state = jr_source_state(thread->recording, JR_SOURCE_alloc);
    const int64_t allocated = jr_hotspot_allocated_bytes(thread->vm_thread);
    *(struct thread_allocation *)jr_source_thread_state(thread, JR_SOURCE_alloc) =
        (struct thread_allocation){allocated == 0 ? state->gap : 0, false, allocated, allocated};
}

/*
 * JDK 11 draws a thread's first gap from its address, which the next thread often has too. So a run
 * of short threads may get no sample at all, unless the gap is shortened until one comes.
 */
static void hasten_sample(struct jr_recording *recording, struct allocation *state)
{
    const uint64_t fraction = atomic_fetch_add(&state->dither, GOLDEN_RATIO_STEP);
    (void)set_gap(recording, JR_MAX((uint32_t)(state->gap * fraction >> 32), 1U));
}

static void keep_left_over(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    struct allocation *state = jr_source_state(thread->recording, JR_SOURCE_alloc);
    const struct thread_allocation *own = jr_source_thread_state(thread, JR_SOURCE_alloc);
    if (thread->kind != JR_THREAD_PLATFORM)
        return;
    /* More than this was made of large objects, whose weights make up for those that were missed.
     */
    const int64_t most = 8 * (int64_t)JR_MAX(state->gap, (uint32_t)SHORTEST_GAP);
    const int64_t uncovered = jr_hotspot_allocated_bytes(thread->vm_thread) - own->covered;
    state->left_over += JR_MAX(JR_MIN(uncovered, most), -most);
    if (jr_vm.version <= LAST_JDK_THAT_OVERSAMPLES && state->left_over > most)
        hasten_sample(thread->recording, state);
}

static bool start_closely(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    return set_gap(recording, SHORTEST_GAP);
}

static void restore_gap(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    (void)set_gap(recording, DEFAULT_GAP);
}

const struct jr_source jr_source_alloc = {
    .name = "allocation samples",
    .group = JR_GROUP_ALLOC,
    .extent = JR_EXTENT_WHOLE,
    .stage = JR_STAGE_AFTER_PROBES,
    .needs = JR_SOURCE_SET(frames),
    .follows = JR_SOURCE_SET(survivors),
    .newer_capabilities = JR_CAN_SAMPLE_ALLOCATION,
    .callbacks = {JR_CALLBACK(JR_JVMTI_SAMPLED_OBJECT_ALLOC, on_sample)},
    .state_size = sizeof(struct allocation),
    .thread_state_size = sizeof(struct thread_allocation),
    .load = start_closely,
    .first_event = start_counting,
    .thread_end = keep_left_over,
    .finish = restore_gap,
};
