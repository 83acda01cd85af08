/* Classes: their loading, preparing and unloading, and the running of their initialisers. */
#include "agent/jvm/loaded.h"
#include "agent/jvm/method_ids.h"
#include "agent/probes/probe.h"
#include "agent/recording/intern.h"
#include "agent/sources/vm/phases.h"
#include "agent/writer/clock.h"

#include <stdlib.h>

enum {
    MAX_NESTED_LOADS = 32
};

struct load {
    uint32_t class_name; /* zero if its loader gave none */
    uint64_t monotonic;
};

/* The loads that a thread has begun. It is a ring, since the JVM reports no end for one that fails.
 */
struct loads {
    struct load *ring; /* NULL until the first, as most threads load no class */
    size_t count;
};

static void begin_load(struct loads *loads, uint32_t class_name)
{
    if (loads->ring == NULL)
        loads->ring = calloc(MAX_NESTED_LOADS, sizeof *loads->ring);
    if (loads->ring != NULL)
        loads->ring[loads->count++ % MAX_NESTED_LOADS] =
            (struct load){class_name, jr_clock_ns(CLOCK_MONOTONIC)};
}

static void free_loads(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    const struct loads *loads = jr_source_thread_state(thread, JR_SOURCE_classes);
    free(loads->ring);
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, const jint *new_size,
                                  unsigned char **new_bytes)
{
    (void)jvmti, (void)loader, (void)domain;
    (void)size, (void)bytes, (void)new_size, (void)new_bytes;
    struct jr_java_thread *thread = redefined == NULL ? jr_thread_current(jni) : NULL;
    struct loads *loads = jr_source_thread_state(thread, JR_SOURCE_classes);
    if (loads != NULL)
        begin_load(loads, name != NULL ? jr_names_class(&thread->recording->names, name) : 0);
}

/* Returns when the load began, or zero if that was not seen, as for a hidden class. */
static uint64_t end_load(struct jr_java_thread *thread, uint32_t class_name)
{
    struct loads *loads = jr_source_thread_state(thread, JR_SOURCE_classes);
    for (size_t back = 1; loads != NULL && back <= JR_MIN(loads->count, MAX_NESTED_LOADS); back++) {
        struct load *load = &loads->ring[(loads->count - back) % MAX_NESTED_LOADS];
        if (load->class_name == class_name) {
            loads->count -= back;
            load->class_name = 0;
            return load->monotonic;
        }
    }
    return 0;
}

/*
 * Tags a class with its name, so that the JVM reports its unloading. Returns the name, or zero for
 * a class seen before: the JVM reports it again for each loader that delegates for it.
 */
static uint32_t tag_class(struct jr_recording *recording, jvmtiEnv *jvmti, jclass class)
{
    jlong tag = 0;
    jboolean is_array = JNI_FALSE;
    (void)(*jvmti)->GetTag(jvmti, class, &tag);
    (void)(*jvmti)->IsArrayClass(jvmti, class, &is_array);
    if (tag != 0 || is_array)
        return 0;
    const uint32_t name = jr_intern_class(recording, class);
    (void)(*jvmti)->SetTag(jvmti, class, name);
    return name;
}

static uint32_t loader_of(struct jr_recording *recording, JNIEnv *jni, jclass class)
{
    jobject loader = NULL;
    (void)(*jr_vm.jvmti)->GetClassLoader(jr_vm.jvmti, class, &loader);
    return loader != NULL ? jr_intern_class_of(recording, jni, loader)
                          : jr_names_text(&recording->names, "boot");
}

static void JNICALL on_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread current, jclass class)
{
    (void)current;
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    struct jr_java_thread *thread = jr_thread_current(jni);
    const uint32_t name = thread != NULL ? tag_class(thread->recording, jvmti, class) : 0;
    if (name == 0)
        return;
    const uint64_t began = end_load(thread, name);
    const uint64_t start = began != 0 ? began : now;
    jr_emit_late(thread->recording, thread->track.id, start,
                 &(struct jr_event){
                     .kind = JR_EVENT_CLASS_LOAD,
                     .class_load = {name, now - start, loader_of(thread->recording, jni, class)}});
}

static void JNICALL on_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread current, jclass class)
{
    (void)jvmti;
    (void)current;
    struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread != NULL)
        jr_emit(thread,
                &(struct jr_event){
                    .kind = JR_EVENT_CLASS_PHASE,
                    .class_phase = {jr_intern_class(thread->recording, class), JR_PHASE_PREPARED}});
}

static void JNICALL on_unload(jvmtiEnv *jvmti, jlong name)
{
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL && jvmti == recording->sources[JR_SOURCE_classes].jvmti)
        jr_emit_system(recording,
                       &(struct jr_event){.kind = JR_EVENT_CLASS_PHASE,
                                          .class_phase = {(uint64_t)name, JR_PHASE_UNLOADED}});
}

static void tag_earlier_class(void *context, JNIEnv *jni, jclass class)
{
    (void)jni;
    struct jr_recording *recording = context;
    (void)tag_class(recording, recording->sources[JR_SOURCE_classes].jvmti, class);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    return jr_visit_classes(jni, tag_earlier_class, recording);
}

/* Only a class that is being loaded: most of the others have been initialised. */
static bool is_loading(struct jr_recording *recording, const struct jr_class *class)
{
    const struct loads *loads =
        jr_source_thread_state(jr_thread_known(recording), JR_SOURCE_classes);
    if (loads == NULL || loads->count == 0)
        return false;
    const struct load *load = &loads->ring[(loads->count - 1) % MAX_NESTED_LOADS];
    return load->class_name == 0 ||
           load->class_name == jr_names_class(&recording->names, class->name);
}

static void plan_initialiser(struct jr_recording *recording, const struct jr_class *class,
                             const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (strcmp(method->name, "<clinit>") != 0)
        return;
    jr_plan_add_hook(plan, (struct jr_hook){.entry = {.name = "initialising"},
                                            .exit = {.name = "initialised"},
                                            .thrown = "initialisationFailed"});
}

/* The name of the class whose initialiser has called a hook, or zero. */
static uint32_t calling_class(struct jr_recording *recording)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    jmethodID method = NULL;
    jlocation location = 0;
    jclass class = NULL;
    if (!jr_recording_has(recording, JR_SOURCE_classes) ||
        (*jvmti)->GetFrameLocation(jvmti, NULL, 1, &method, &location) != JVMTI_ERROR_NONE ||
        !jr_method_id_is_valid(method) ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return 0;
    return jr_intern_class(recording, class);
}

/* The outcome is JR_OUTCOME_NONE at the initialiser's start. */
static void mark_initialiser(JNIEnv *jni, enum jr_outcome outcome)
{
    struct jr_java_thread *thread = jr_thread_current(jni);
    const uint32_t name = thread != NULL ? calling_class(thread->recording) : 0;
    if (name == 0)
        return;
    if (outcome == JR_OUTCOME_NONE) {
        jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_CLASS_INIT,
                                           .class_init = {name, JR_UNTIL_END}});
        return;
    }
    jr_emit(thread,
            &(struct jr_event){.kind = JR_EVENT_END, .end = {JR_EVENT_CLASS_INIT, name, outcome}});
    jr_phases_end_initialiser(thread->recording, name, outcome);
}

JR_PROBE(void, initialising)
{
    mark_initialiser(jni, JR_OUTCOME_NONE);
}

JR_PROBE(void, initialised)
{
    mark_initialiser(jni, JR_OUTCOME_OK);
}

JR_PROBE(void, initialisationFailed)
{
    mark_initialiser(jni, JR_OUTCOME_ERROR);
}

/* It cannot retransform, so the JVM shows it each class file before the transformer. */
const struct jr_source jr_source_classes = {
    .name = "class loading and initialisation",
    .group = JR_GROUP_CLASSES,
    .extent = JR_EXTENT_WHOLE,
    .capabilities = {.can_tag_objects = 1, .can_generate_object_free_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, on_class_file),
                  JR_CALLBACK(JVMTI_EVENT_CLASS_LOAD, on_load),
                  JR_CALLBACK(JVMTI_EVENT_CLASS_PREPARE, on_prepare),
                  JR_CALLBACK(JVMTI_EVENT_OBJECT_FREE, on_unload)},
    .thread_state_size = sizeof(struct loads),
    .start = start,
    .close_thread = free_loads,
    .wants_class = is_loading,
    .plan = plan_initialiser,
};
