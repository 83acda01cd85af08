/*
 * Takes the idle probes out of throttled methods, so that the JIT can inline them again.
 * Retransforming a class throws its compiled code away, so that waits until it is worth it.
 */
#include "agent/intern.h"
#include "agent/modes/throttle.h"
#include "base/units.h"

#include <stdlib.h>
#include <time.h>

#define ROUND_NS (100 * JR_MILLISECOND)

enum {
    /* So many calls of idle probes cost about as much as compiling a class again. */
    WORTHWHILE_CALLS = 200000,
    LONGEST_PAUSE_ROUNDS = 16,
    MAX_FRAMES = 1024,
    /* Bytes of code; the most that HotSpot inlines. */
    SMALL_METHOD = 325,
};

struct batch {
    struct jr_recording *recording;
    struct jr_throttle *throttle;
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    /* Idle calls by class key. */
    struct jr_map idle_calls;
};

static bool is_due(const struct batch *batch, uint32_t class_key)
{
    return jr_map_get(&batch->idle_calls, class_key) * JR_IDLE_CALL_UNIT >= WORTHWHILE_CALLS;
}

static bool add_up_idle_calls(struct batch *batch)
{
    bool any_due = false;
    for (uint32_t method = 1; method <= batch->throttle->last_method; method++) {
        const struct jr_heat *heat = &batch->throttle->heat[method];
        const uint64_t calls = heat->idle_calls;
        if (calls > 0 && jr_map_set(&batch->idle_calls, heat->class_key,
                                    jr_map_get(&batch->idle_calls, heat->class_key) + calls))
            any_due |= is_due(batch, heat->class_key);
    }
    return any_due;
}

static uint32_t key_of(jclass class)
{
    char *name = jr_jvm_class_name(class);
    const uint32_t key = name != NULL ? jr_throttle_class_key(name) : 0;
    jr_jvm_free(name);
    return key;
}

static bool returns_soon(const struct batch *batch, jmethodID method)
{
    jlocation first = 0;
    jlocation last = 0;
    return (*batch->jvmti)->GetMethodLocation(batch->jvmti, method, &first, &last) ==
               JVMTI_ERROR_NONE &&
           last < SMALL_METHOD &&
           jr_throttle_has(batch->throttle, jr_intern_method(batch->recording, batch->jni, method));
}

static void spare_class_of(struct batch *batch, jmethodID method)
{
    jclass class = NULL;
    if ((*batch->jvmti)->GetMethodDeclaringClass(batch->jvmti, method, &class) != JVMTI_ERROR_NONE)
        return;
    const uint32_t key = key_of(class);
    if (is_due(batch, key) && !returns_soon(batch, method))
        jr_map_take(&batch->idle_calls, key);
    (*batch->jni)->DeleteLocalRef(batch->jni, class);
}

/*
 * A running method of a retransformed class is interpreted until it returns, which for a main
 * loop is never. So a class that is on a stack waits for a later batch.
 */
static bool spare_running_classes(struct batch *batch)
{
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    if ((*batch->jvmti)->GetAllStackTraces(batch->jvmti, MAX_FRAMES, &stacks, &count) !=
        JVMTI_ERROR_NONE)
        return false;
    jr_jvm_expect_references(batch->jni, count);
    struct jr_map seen = {0};
    for (jint i = 0; i < count; i++) {
        for (jint frame = 0; frame < stacks[i].frame_count; frame++) {
            jmethodID method = stacks[i].frame_buffer[frame].method;
            if (jr_map_get(&seen, (uintptr_t)method) == 0)
                spare_class_of(batch, method);
            (void)jr_map_set(&seen, (uintptr_t)method, 1);
        }
    }
    jr_map_free(&seen);
    jr_jvm_free(stacks);
    return true;
}

/* If the JVM refuses, the probes merely stay idle. Returns how many classes it was given. */
static jint retransform_due_classes(struct batch *batch)
{
    jint count = 0;
    jclass *classes = NULL;
    if (!spare_running_classes(batch) ||
        (*batch->jvmti)->GetLoadedClasses(batch->jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return 0;
    jr_jvm_expect_references(batch->jni, count);
    jint due = 0;
    for (jint i = 0; i < count; i++)
        if (is_due(batch, key_of(classes[i])))
            classes[due++] = classes[i];
    if (due > 0)
        (void)(*batch->jvmti)->RetransformClasses(batch->jvmti, due, classes);
    jr_jvm_free((void *)classes);
    for (uint32_t method = 1; method <= batch->throttle->last_method; method++)
        if (is_due(batch, batch->throttle->heat[method].class_key))
            batch->throttle->heat[method].idle_calls = 0;
    return due;
}

/* Whether it stopped the program's threads to look at them. */
static bool run_batch(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct batch batch = {recording, recording->store.modes.throttle, jvmti, jni, {0}};
    const bool due = add_up_idle_calls(&batch) && (*jni)->PushLocalFrame(jni, 0) == JNI_OK;
    if (due) {
        retransform_due_classes(&batch);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    (void)jr_jvm_caught(jni);
    jr_map_free(&batch.idle_calls);
    return due;
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *own_recording)
{
    uint32_t pause = 1;
    for (uint32_t waited = 1; jr_recording_current() == own_recording; waited++) {
        if (waited >= pause && run_batch(own_recording, jvmti, jni)) {
            pause = JR_MIN(2 * pause, (uint32_t)LONGEST_PAUSE_ROUNDS);
            waited = 0;
        }
        (void)nanosleep(&(struct timespec){.tv_nsec = ROUND_NS}, NULL);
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
    jr_jvm_free((void *)groups);
    return jr_jvm_caught(jni) ? NULL : thread;
}

/* A JVMTI agent thread is a daemon that no Java API lists. */
static bool start_thread(struct jr_recording *recording, jvmtiEnv *none, JNIEnv *jni)
{
    (void)none;
    if (recording->store.modes.throttle == NULL)
        return true;
    jvmtiEnv *jvmti = recording->sources[JR_SOURCE_transformer].jvmti;
    jthread thread = jvmti != NULL ? new_thread(jvmti, jni) : NULL;
    return thread != NULL &&
           (*jvmti)->RunAgentThread(jvmti, thread, run, recording, JVMTI_THREAD_NORM_PRIORITY) ==
               JVMTI_ERROR_NONE;
}

const struct jr_source jr_source_unprobing = {
    .name = "the removal of throttled probes",
    .start = start_thread,
};
