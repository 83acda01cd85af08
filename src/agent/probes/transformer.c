/* Passes classes through the rewriter, with the probes that the sources plan. */
#include "agent/jvm/snapshot.h"
#include "agent/probes/hooks.h"
#include "agent/probes/probe.h"
#include "agent/probes/retransform.h"
#include "agent/probes/visibility.h"
#include "agent/recording/lifetimes.h"
#include "agent/recording/recording.h"
#include "agent/recording/sources.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "base/strings.h"
#include "classfile/outline.h"

#include <stdlib.h>

struct job {
    struct jr_recording *recording;
    struct jr_class class;
    uint64_t planners;
    jr_class_hooks hooks;
};

/* The hook is enabled a moment before it has what it needs. */
static atomic_bool is_ready;

/* Later JDKs hide these classes from agents; JDK 8 does not. */
static bool is_hidden(const char *name)
{
    const char *form = jr_after_prefix(name, "java/lang/invoke/LambdaForm$");
    return strstr(name, "$$Lambda$") != NULL || (form != NULL && strstr(form, "MH") != NULL);
}

static bool may_have_probes(const char *name)
{
    return name != NULL && !jr_probe_owns_class(name) && !is_hidden(name);
}

static uint64_t planners_of(struct jr_recording *recording, const struct jr_class *class)
{
    uint64_t planners = 0;
    for (size_t i = 0; i < recording->chosen_count; i++) {
        const struct jr_source *source = jr_sources_at(recording, i)->source;
        if (source != NULL && source->wants_class != NULL && source->wants_class(recording, class))
            planners |= UINT64_C(1) << i;
    }
    return planners;
}

static void plan_method(void *context, const struct jr_method_info *method,
                        struct jr_method_plan *plan)
{
    const struct job *job = context;
    for (size_t i = 0; i < job->recording->chosen_count; i++)
        if (job->planners >> i & 1)
            jr_sources_at(job->recording, i)
                ->source->plan(job->recording, &job->class, method, plan);
    jr_hooks_plan(&job->hooks, method, plan);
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

static void add_probes(struct job *job, struct jr_revision *revision)
{
    const struct jr_rewriter rewriter = {JR_PROBE_CLASS, plan_method, list_skipped, job};
    const struct jr_rewrite_result result =
        jr_rewrite_class(&rewriter, revision->bytes.bytes, revision->bytes.size);
    if (result.status == JR_REWRITE_FAILED)
        revision->obstacle = result.cause;
    if (result.status == JR_REWRITE_DONE)
        jr_revision_replace(revision,
                            (struct jr_buffer){.bytes = result.bytes, .size = result.size});
}

/* A loader need not name the class that it defines. For free(); NULL if the file is damaged. */
static char *read_name(struct jr_chunk bytes)
{
    struct jr_outline file;
    char *copy = NULL;
    if (jr_outline_read(&file, bytes) == NULL) {
        const struct jr_chunk name = jr_pool_class_name(&file.pool, file.class_index);
        copy = strndup((const char *)name.bytes, name.size);
    }
    jr_pool_close(&file.pool);
    return copy;
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    if (!is_ready)
        return;
    struct jr_revision revision = {.bytes = {.bytes = bytes, .size = (size_t)size}};
    char *own_name = name == NULL ? read_name(revision.bytes) : NULL;
    struct jr_recording *recording = jr_recording_current();
    struct job job = {.recording = recording,
                      .class = {name != NULL ? name : own_name, jr_vm_is_jdk_loader(jni, loader)}};
    const bool is_loaded = jr_class_is_named(redefined, name);
    if (recording != NULL && !jr_store_halted(&recording->store) &&
        may_have_probes(job.class.name) &&
        jvmti == recording->sources[JR_SOURCE_transformer].jvmti) {
        job.planners = planners_of(recording, &job.class);
        job.hooks = jr_hooks_choose(recording, jni, job.class.name, is_loaded ? redefined : NULL,
                                    revision.bytes);
    }
    const bool is_wanted = job.planners != 0 || job.hooks.count > 0;

    if (is_loaded) {
        jr_sources_expect_redefinition(recording);
        jr_retransform_review(jni, redefined, is_wanted, &revision);
    }
    if (is_wanted && revision.obstacle == NULL)
        revision.obstacle = is_loaded ? jr_visibility_of_loaded(jni, loader, redefined)
                                      : jr_visibility_of_new(jni, loader, domain);
    jr_holds holds = {0};
    jr_holds *outer_holds = jr_holds_collect(&holds);
    if (is_wanted && revision.obstacle == NULL)
        add_probes(&job, &revision);
    if (!jr_revision_submit(&revision, new_size, new_bytes))
        revision.obstacle = "out of memory";
    if (is_wanted && revision.obstacle != NULL && *revision.obstacle != '\0')
        skip_class(recording, job.class.name, revision.obstacle);
    (void)jr_holds_collect(outer_holds);
    jr_lifetimes_add(jni, loader, holds);
    free(job.hooks.items);
    free(own_name);
}

static bool is_wanted(void *recording, JNIEnv *jni, jclass class)
{
    jobject loader = NULL;
    (void)(*jr_vm.jvmti)->GetClassLoader(jr_vm.jvmti, class, &loader);
    char *name = jr_vm_class_name(class);
    const bool wanted =
        may_have_probes(name) &&
        (planners_of(recording, &(struct jr_class){name, jr_vm_is_jdk_loader(jni, loader)}) != 0 ||
         jr_hooks_may_want(recording, jni, name, class));
    jr_vm_free(name);
    (*jni)->DeleteLocalRef(jni, loader);
    return wanted;
}

static void list_untouched(void *recording, jclass class, const char *reason)
{
    char *name = jr_vm_class_name(class);
    jobject loader = NULL;
    (void)(*jr_vm.jvmti)->GetClassLoader(jr_vm.jvmti, class, &loader);
    jr_holds holds = {0};
    jr_holds *outer_holds = jr_holds_collect(&holds);
    skip_class(recording, name, reason);
    (void)jr_holds_collect(outer_holds);
    JNIEnv *jni = jr_vm_jni();
    jr_lifetimes_add(jni, loader, holds);
    (*jni)->DeleteLocalRef(jni, loader);
    jr_vm_free(name);
}

static bool can_be_probed(void *recording, JNIEnv *jni, jclass class)
{
    if (!is_wanted(recording, jni, class))
        return false;
    jobject loader = NULL;
    (void)(*jr_vm.jvmti)->GetClassLoader(jr_vm.jvmti, class, &loader);
    const char *obstacle = jr_visibility_of_loaded(jni, loader, class);
    (void)jr_vm_caught(jni);
    (*jni)->DeleteLocalRef(jni, loader);
    if (obstacle != NULL)
        list_untouched(recording, class, obstacle);
    return obstacle == NULL;
}

static bool probe_loaded_classes(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jr_hooks_start(recording);
    is_ready = jr_visibility_start(jni) && jr_retransform_start(jni);
    if (recording->attached)
        jr_clock_pause(JR_TIME_TO_LOAD_NS);
    return is_ready &&
           jr_retransform_loaded(
               jvmti, jni, &(struct jr_class_choice){can_be_probed, list_untouched, recording});
}

static void warn_of_idle_probes(void *recording, jclass class, const char *reason)
{
    char *name = jr_vm_class_name(class);
    if (name != NULL && !((const struct jr_recording *)recording)->options.quiet)
        jr_warn("%s keeps its probes, which now record nothing: %s", name, reason);
    jr_vm_free(name);
}

static void remove_probes(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    jr_retransform_finish(jni,
                          &(struct jr_class_choice){is_wanted, warn_of_idle_probes, recording});
    jr_visibility_finish();
    is_ready = false;
}

const struct jr_source jr_source_transformer = {
    .name = "probes in classes",
    .extent = JR_EXTENT_WHOLE,
    .serves = JR_GROUP_METHODS,
    .stage = JR_STAGE_PROBES,
    .capabilities = {.can_retransform_classes = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, on_class_file)},
    .start = probe_loaded_classes,
    .finish = remove_probes,
};
