/* Passes classes through the rewriter, with the probes that the sources plan. */
#include "agent/jvm/loaded.h"
#include "agent/probes/probe.h"
#include "agent/recording/recording.h"
#include "agent/writer/clock.h"
#include "base/strings.h"
#include "base/units.h"

#include <stdlib.h>

/* A class that passed the hook just before it was turned on or off is not yet listed as loaded. */
#define TIME_TO_LOAD_NS (20 * JR_MILLISECOND)

_Static_assert(JR_SOURCE_COUNT <= 64, "a set of sources is one word");

struct job {
    struct jr_recording *recording;
    struct jr_class class;
    /* Whether `planners` is known. The JVM may leave a class's name to be read from its bytes. */
    bool named;
    uint64_t planners;
};

static bool is_jdk_loader(JNIEnv *jni, jobject loader)
{
    if (loader == NULL)
        return true;
    jclass class = (*jni)->GetObjectClass(jni, loader);
    char *name = jr_vm_class_name(class);
    const bool found = name != NULL &&
                       (strcmp(name, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") == 0 ||
                        strcmp(name, "sun/misc/Launcher$ExtClassLoader") == 0);
    jr_vm_free(name);
    (*jni)->DeleteLocalRef(jni, class);
    return found;
}

/* Later JDKs hide these classes from agents; JDK 8 does not. */
static bool is_hidden(const char *name)
{
    const char *form = jr_after_prefix(name, "java/lang/invoke/LambdaForm$");
    return strstr(name, "$$Lambda$") != NULL || (form != NULL && strstr(form, "MH") != NULL);
}

static uint64_t planners_of(struct jr_recording *recording, const struct jr_class *class)
{
    if (strcmp(class->name, JR_PROBE_CLASS) == 0 || is_hidden(class->name))
        return 0;
    uint64_t planners = 0;
    for (size_t i = 0; i < JR_SOURCE_COUNT; i++) {
        const struct jr_source *source = recording->sources[i].source;
        if (source != NULL && source->wants_class != NULL && source->wants_class(recording, class))
            planners |= UINT64_C(1) << i;
    }
    return planners;
}

static void plan_method(void *context, const struct jr_method_info *method,
                        struct jr_method_plan *plan)
{
    struct job *job = context;
    const struct jr_class class = {method->class_name, job->class.has_jdk_loader};
    if (!job->named)
        job->planners = planners_of(job->recording, &class);
    job->named = true;
    for (size_t i = 0; i < JR_SOURCE_COUNT; i++)
        if (job->planners >> i & 1)
            job->recording->sources[i].source->plan(job->recording, &class, method, plan);
}

static void list_skipped(void *context, const struct jr_method_info *method,
                         const struct jr_method_plan *plan, enum jr_skip_reason reason)
{
    (void)plan;
    struct jr_names *names = &((struct job *)context)->recording->names;
    if (reason != JR_SKIP_NATIVE)
        jr_names_skip(names,
                      jr_names_method(names, method->class_name, method->name, method->descriptor),
                      jr_skip_reason_text(reason));
}

static void skip_class(struct jr_recording *recording, const char *name, const char *reason)
{
    jr_names_skip(&recording->names,
                  jr_names_method(&recording->names, name != NULL ? name : "?", "*", ""), reason);
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    (void)redefined;
    (void)domain;
    struct jr_recording *recording = jr_recording_current();
    if (recording == NULL || jr_store_halted(&recording->store) ||
        jvmti != recording->sources[JR_SOURCE_transformer].jvmti)
        return;
    struct job job = {recording, {name, is_jdk_loader(jni, loader)}, name != NULL, 0};
    if (job.named && (job.planners = planners_of(recording, &job.class)) == 0)
        return;

    const struct jr_rewriter rewriter = {JR_PROBE_CLASS, plan_method, list_skipped, &job};
    const struct jr_rewrite_result result = jr_rewrite_class(&rewriter, bytes, (size_t)size);
    if (result.status == JR_REWRITE_FAILED)
        skip_class(recording, name, result.cause);
    if (result.status != JR_REWRITE_DONE)
        return;
    if ((*jvmti)->Allocate(jvmti, (jlong)result.size, new_bytes) == JVMTI_ERROR_NONE) {
        memcpy(*new_bytes, result.bytes, result.size);
        *new_size = (jint)result.size;
    } else {
        skip_class(recording, name, "out of memory");
    }
    free(result.bytes);
}

static bool is_wanted(void *recording, JNIEnv *jni, jclass class)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    jboolean modifiable = JNI_FALSE;
    jobject loader = NULL;
    if ((*jvmti)->IsModifiableClass(jvmti, class, &modifiable) != JVMTI_ERROR_NONE || !modifiable ||
        (*jvmti)->GetClassLoader(jvmti, class, &loader) != JVMTI_ERROR_NONE)
        return false;
    char *name = jr_vm_class_name(class);
    const bool wanted =
        name != NULL &&
        planners_of(recording, &(struct jr_class){name, is_jdk_loader(jni, loader)}) != 0;
    jr_vm_free(name);
    (*jni)->DeleteLocalRef(jni, loader);
    return wanted;
}

static void list_refused(void *recording, JNIEnv *jni, jclass class)
{
    (void)jni;
    char *name = jr_vm_class_name(class);
    skip_class(recording, name, "the JVM refused to retransform its class");
    jr_vm_free(name);
}

static bool transform_loaded_classes(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (recording->attached)
        jr_clock_pause(TIME_TO_LOAD_NS);
    return jr_retransform_classes(
        jni, &(struct jr_retransformation){jvmti, is_wanted, list_refused, recording});
}

/* With the hook disabled, retransforming leaves what the classes and any other agents had. */
static void restore_classes(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)transform_loaded_classes(recording, jvmti, jni);
}

const struct jr_source jr_source_transformer = {
    .name = "probes in classes",
    .capabilities = {.can_retransform_classes = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, on_class_file)},
    .start = transform_loaded_classes,
    .finish = restore_classes,
};
