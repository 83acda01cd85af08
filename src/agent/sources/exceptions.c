#include "agent/sources/exceptions.h"

#include "agent/recording/intern.h"
#include "agent/sources/calls/methods.h"

enum {
    /* While one exception is on its way, its handlers may throw and catch others. */
    REMEMBERED = 4
};

struct memory {
    jweak throwable;
    uint32_t class_name;
    struct jr_sighting last;
};

/* The latest first. Name ids outlast a recording, so these may too. */
static _Thread_local struct memory memories[REMEMBERED];

/* The class of the latest one, since naming a class costs more than all the rest. */
static _Thread_local struct {
    jweak class;
    uint32_t name;
} named;

static jfieldID backtrace_field;

/*
 * Compiled code throws one shared object with no stack trace for each null pointer, and programs
 * do the like. Such an object is the same exception only while it moves outwards.
 */
static bool is_thrown_anew(JNIEnv *jni, jthrowable throwable, struct jr_sighting last,
                           struct jr_sighting now)
{
    const bool moves_on = last.is_catch ? !now.is_catch && now.depth == last.depth
                                        : last.depth < 0 || now.depth < last.depth;
    if (moves_on)
        return false;
    jobject backtrace = (*jni)->GetObjectField(jni, throwable, backtrace_field);
    return backtrace == NULL;
}

/* Brings the throwable's memory to the front, in the oldest one's place if it has none. */
static bool recall(JNIEnv *jni, jthrowable throwable)
{
    size_t index = 0;
    bool found = false;
    while (index < REMEMBERED && !found) {
        jweak known = memories[index++].throwable;
        found = known != NULL && (*jni)->IsSameObject(jni, known, throwable);
    }
    const struct memory memory = memories[index - 1];
    memmove(&memories[1], &memories[0], (index - 1) * sizeof memory);
    memories[0] = memory;
    return found;
}

/* `object` may be NULL. */
static void refer_weakly(JNIEnv *jni, jweak *reference, jobject object)
{
    if (*reference != NULL)
        (*jni)->DeleteWeakGlobalRef(jni, *reference);
    *reference = object != NULL ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (object != NULL && *reference == NULL)
        (void)jr_vm_caught(jni);
}

static void memorise(struct jr_recording *recording, JNIEnv *jni, jthrowable throwable)
{
    jclass class = (*jni)->GetObjectClass(jni, throwable);
    if (named.name == 0 || !(*jni)->IsSameObject(jni, class, named.class)) {
        refer_weakly(jni, &named.class, class);
        named.name = jr_intern_class(recording, class);
    }
    refer_weakly(jni, &memories[0].throwable, throwable);
    memories[0].class_name = named.name;
}

void jr_exceptions_see(JNIEnv *jni, jthrowable throwable, struct jr_sighting sighting)
{
    const struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread == NULL || !jr_recording_has(thread->recording, JR_SOURCE_exceptions))
        return;
    struct memory *memory = &memories[0];
    const bool known = recall(jni, throwable);
    if (!known)
        memorise(thread->recording, jni, throwable);
    const uint32_t method = sighting.depth < 0 ? (uint32_t)(-1 - sighting.depth) : 0;
    if (!known || is_thrown_anew(jni, throwable, memory->last, sighting))
        jr_stream_put(jr_self.stream,
                      &(struct jr_event){.kind = JR_EVENT_EXCEPTION,
                                         .exception = {memory->class_name, method}});
    if (sighting.is_catch)
        jr_stream_put(jr_self.stream, &(struct jr_event){.kind = JR_EVENT_CATCH,
                                                         .caught = {memory->class_name, method}});
    memory->last = sighting;
}

static void forget_all(JNIEnv *jni, struct jr_java_thread *thread)
{
    if (thread->kind != JR_THREAD_PLATFORM)
        return;
    for (size_t i = 0; i < REMEMBERED; i++)
        refer_weakly(jni, &memories[i].throwable, NULL);
    refer_weakly(jni, &named.class, NULL);
}

static bool find_backtrace(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jvmti;
    backtrace_field =
        jr_vm_find_field(jni, "java/lang/Throwable", "backtrace", "Ljava/lang/Object;");
    return backtrace_field != NULL;
}

static void plan_exceptions(struct jr_recording *recording, const struct jr_class *class,
                            const struct jr_method_info *method, struct jr_method_plan *plan)
{
    plan->exceptions = jr_methods_choose(recording, class, method, plan);
}

const struct jr_source jr_source_exceptions = {
    .name = "exceptions",
    .group = JR_GROUP_EXCEPTIONS,
    .start = find_backtrace,
    .thread_end = forget_all,
    .wants_class = jr_methods_want_class,
    .plan = plan_exceptions,
};
