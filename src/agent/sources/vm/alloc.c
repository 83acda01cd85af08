/* Sampled allocation, anywhere in the JVM. Each sample is weighted by how unlikely it was. */
#include "agent/recording/intern.h"

/* JVMTI's default mean gap between samples, in bytes. */
#define MEAN_GAP (512.0 * 1024)
#define GOLDEN_RATIO_STEP UINT32_C(0x9e3779b9)

enum {
    HALVINGS = 32
};

struct allocation {
    _Atomic uint32_t dither;
};

/* Gaps are exponential, so this is 1 - exp(-size / MEAN_GAP); by doubling, which needs no libm. */
static double chance_of_sample(double size)
{
    double chance = size / MEAN_GAP / (double)(UINT64_C(1) << HALVINGS);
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

static void JNICALL on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                              jclass class, jlong size)
{
    (void)jvmti;
    (void)thread;
    (void)object;
    struct jr_java_thread *self = jr_thread_current(jni);
    struct allocation *state =
        self != NULL ? jr_source_state(self->recording, JR_SOURCE_alloc) : NULL;
    if (state == NULL || size <= 0)
        return;
    const uint64_t objects = round_fairly(state, 1 / chance_of_sample((double)size));
    jr_emit(self,
            &(struct jr_event){.kind = JR_EVENT_ALLOC,
                               .alloc = {.class_name = jr_intern_class(self->recording, class),
                                         .bytes = objects * (uint64_t)size,
                                         .objects = objects}});
}

const struct jr_source jr_source_alloc = {
    .name = "allocation samples",
    .group = JR_GROUP_ALLOC,
    .extent = JR_EXTENT_WHOLE,
    .newer_capabilities = JR_CAN_SAMPLE_ALLOCATION,
    .callbacks = {JR_CALLBACK(JR_JVMTI_SAMPLED_OBJECT_ALLOC, on_sample)},
    .state_size = sizeof(struct allocation),
};
