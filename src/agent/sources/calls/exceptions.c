#include "agent/sources/calls/exceptions.h"

#include "agent/recording/intern.h"
#include "agent/sources/calls/methods.h"

enum {
    /* While one exception is on its way, its handlers may throw and catch others. */
    REMEMBERED = 4
};

struct recent {
    jweak throwable;
    uint32_t class_name;
    struct jr_sighting last;
};

struct thread_exceptions {
    struct recent recent[REMEMBERED]; /* the latest first */
    /* The class of the latest one, since naming a class costs more than all the rest. */
    jweak class;
    uint32_t class_name;
};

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

/* Moves the throwable's entry to the front. If it has none, moves the oldest, and returns false. */
static bool move_to_front(JNIEnv *jni, struct recent *recent, jthrowable throwable)
{
    size_t index = 0;
    bool found = false;
    while (index < REMEMBERED && !found) {
        jweak known = recent[index++].throwable;
        found = known != NULL && jr_vm_refers_to(jni, known, throwable);
    }
    const struct recent entry = recent[index - 1];
    memmove(&recent[1], &recent[0], (index - 1) * sizeof entry);
    recent[0] = entry;
    return found;
}

/* `object` may be NULL. */
static void refer_weakly(JNIEnv *jni, jweak *reference, jobject object)
{
    if (*reference != NULL)
        (*jni)->DeleteWeakGlobalRef(jni, *reference);
    *reference = object != NULL ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (object != NULL && *reference == NULL)
        jr_vm_drop_own_failure(jni);
}

static void remember(struct jr_recording *recording, JNIEnv *jni, struct thread_exceptions *seen,
                     jthrowable throwable)
{
    jclass class = (*jni)->GetObjectClass(jni, throwable);
    if (!jr_names_renew(&recording->names, JR_TABLE_NAME, seen->class_name) ||
        !jr_vm_refers_to(jni, seen->class, class)) {
        refer_weakly(jni, &seen->class, class);
        seen->class_name = jr_intern_class(recording, class);
    }
    refer_weakly(jni, &seen->recent[0].throwable, throwable);
    seen->recent[0].class_name = seen->class_name;
}

void jr_exceptions_see(JNIEnv *jni, jthrowable throwable, struct jr_sighting sighting)
{
    struct jr_java_thread *thread = jr_thread_current(jni);
    struct thread_exceptions *seen = jr_source_thread_state(thread, JR_SOURCE_exceptions);
    if (seen == NULL || !jr_recording_has(thread->recording, JR_SOURCE_exceptions))
        return;
    const bool known = move_to_front(jni, seen->recent, throwable);
    if (!known)
        remember(thread->recording, jni, seen, throwable);
    else if (!jr_names_renew(&thread->recording->names, JR_TABLE_NAME, seen->recent[0].class_name))
        seen->recent[0].class_name = jr_intern_class_of(thread->recording, jni, throwable);
    struct recent *entry = &seen->recent[0];
    const uint32_t method = sighting.depth < 0 ? (uint32_t)(-1 - sighting.depth) : 0;
    if (!known || is_thrown_anew(jni, throwable, entry->last, sighting))
        jr_stream_put(jr_self.stream, &(struct jr_event){.kind = JR_EVENT_EXCEPTION,
                                                         .exception = {entry->class_name, method}});
    if (sighting.is_catch)
        jr_stream_put(jr_self.stream, &(struct jr_event){.kind = JR_EVENT_CATCH,
                                                         .caught = {entry->class_name, method}});
    entry->last = sighting;
}

static void delete_references(JNIEnv *jni, struct jr_java_thread *thread)
{
    struct thread_exceptions *seen = jr_source_thread_state(thread, JR_SOURCE_exceptions);
    for (size_t i = 0; i < REMEMBERED; i++)
        refer_weakly(jni, &seen->recent[i].throwable, NULL);
    refer_weakly(jni, &seen->class, NULL);
}

static bool find_backtrace(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    backtrace_field =
        jr_vm_find_field(jni, "java/lang/Throwable", "backtrace", "Ljava/lang/Object;");
    return backtrace_field != NULL || jr_source_fail(recording, JR_SOURCE_exceptions,
                                                     "this JDK's Throwable has no field backtrace");
}

static void plan_exceptions(struct jr_recording *recording, const struct jr_class *class,
                            const struct jr_method_info *method, struct jr_method_plan *plan)
{
    plan->exceptions = jr_methods_choose(recording, class, method, plan);
}

const struct jr_source jr_source_exceptions = {
    .name = "exceptions",
    .group = JR_GROUP_EXCEPTIONS,
    .extent = JR_EXTENT_WHOLE,
    .follows = JR_SOURCE_SET(methods),
    .thread_state_size = sizeof(struct thread_exceptions),
    .start = find_backtrace,
    .close_thread = delete_references,
    .wants_class = jr_methods_want_class,
    .plan = plan_exceptions,
};
