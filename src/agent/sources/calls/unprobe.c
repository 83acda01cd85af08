/*
 * Takes the idle probes out of throttled methods, so that the JIT can inline them again.
 * Retransforming throws away all code that has inlined the class, so it is done in few batches.
 */
#include "agent/jvm/loaded.h"
#include "agent/recording/recording.h"
#include "agent/sources/calls/loops.h"
#include "agent/writer/clock.h"
#include "agent/writer/throttle.h"
#include "base/units.h"

#define ROUND_NS (50 * JR_MILLISECOND)

enum {
    /*
     * The idle calls that a batch must be worth. By the first, methods called once in a few
     * thousand calls have proved hot too. After it, the JIT has much more to lose.
     */
    FIRST_WORTH = 1 << 24,
    LATER_WORTH = 1 << 27,
};

struct unprober {
    struct jr_throttle *throttle;
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    uint64_t worth;
    /* The idle calls of the classes that the last look left out. */
    uint64_t left_out;
};

/* Leaves out the classes with a key in `looping`. If there is a `batch`, it gets the other keys. */
static uint64_t idle_calls(const struct jr_throttle *throttle, const struct jr_map *looping,
                           struct jr_map *batch)
{
    uint64_t total = 0;
    for (uint32_t method = 1; method <= throttle->last_method; method++) {
        const struct jr_heat *heat = &throttle->heat[method];
        if (heat->idle_calls > 0 && jr_map_get(looping, heat->class_key) == 0 &&
            (batch == NULL || jr_map_set(batch, heat->class_key, 1)))
            total += heat->idle_calls;
    }
    return total * JR_IDLE_CALL_UNIT;
}

static bool is_in_batch(void *batch, JNIEnv *jni, jclass class)
{
    (void)jni;
    return jr_map_get(batch, jr_loops_class_key(class)) != 0;
}

/* If the JVM refuses, the probes merely stay idle. */
static void retransform(const struct unprober *self, struct jr_map *batch)
{
    (void)jr_retransform_classes(
        self->jni, &(struct jr_retransformation){self->jvmti, is_in_batch, NULL, batch});
    for (uint32_t method = 1; method <= self->throttle->last_method; method++)
        if (jr_map_get(batch, self->throttle->heat[method].class_key) != 0)
            self->throttle->heat[method].idle_calls = 0;
}

static uint64_t all_idle_calls(const struct unprober *self)
{
    return idle_calls(self->throttle, &(struct jr_map){0}, NULL);
}

static void try_batch(struct unprober *self)
{
    struct jr_map looping = {0};
    struct jr_map batch = {0};
    const uint64_t calls = jr_loops_find(self->jvmti, self->jni, &looping)
                               ? idle_calls(self->throttle, &looping, &batch)
                               : 0;
    if (calls >= self->worth / 2) {
        retransform(self, &batch);
        self->worth = LATER_WORTH;
    }
    self->left_out = all_idle_calls(self);
    jr_map_free(&looping);
    jr_map_free(&batch);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *own_recording)
{
    const struct jr_recording *recording = jr_recording_current();
    if (recording != own_recording)
        return;
    struct unprober self = {recording->store.modes.throttle, jvmti, jni, FIRST_WORTH, 0};
    while (!jr_store_halted(&recording->store)) {
        if (all_idle_calls(&self) >= self.left_out + self.worth &&
            (*jni)->PushLocalFrame(jni, 0) == JNI_OK) {
            try_batch(&self);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        (void)jr_vm_caught(jni);
        jr_clock_pause(ROUND_NS);
    }
}

static jthread new_thread(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor =
        class == NULL ? NULL
                      : (*jni)->GetMethodID(jni, class, "<init>",
                                            "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jstring name = constructor == NULL ? NULL : (*jni)->NewStringUTF(jni, "JRastro throttle");
    if (name == NULL || (*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) != JVMTI_ERROR_NONE)
        return NULL;
    jthread thread = (*jni)->NewObject(jni, class, constructor, groups[0], name);
    jr_vm_free((void *)groups);
    return jr_vm_caught(jni) ? NULL : thread;
}

/* A JVMTI agent thread is a daemon that no Java API lists. */
static bool start_thread(struct jr_recording *recording, jvmtiEnv *none, JNIEnv *jni)
{
    (void)none;
    if (recording->store.modes.throttle == NULL)
        return true;
    jvmtiEnv *jvmti = recording->sources[JR_SOURCE_transformer].jvmti;
    if (jvmti == NULL ||
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_get_bytecodes = 1}) !=
            JVMTI_ERROR_NONE)
        return false;
    jthread thread = new_thread(jvmti, jni);
    if (thread == NULL)
        return false;
    recording->threads.own_java_id = jr_vm_thread_id(jni, thread);
    return (*jvmti)->RunAgentThread(jvmti, thread, run, recording, JVMTI_THREAD_NORM_PRIORITY) ==
           JVMTI_ERROR_NONE;
}

const struct jr_source jr_source_unprobing = {
    .name = "the removal of throttled probes",
    .start = start_thread,
};
