/* Each object of a selected class, and the arrays that selected methods make. Its tag is its id. */
#include "agent/probes/probe.h"
#include "agent/recording/intern.h"
#include "agent/sources/calls/methods.h"
#include "agent/sources/calls/throttling.h"
#include "agent/sources/calls/untraceable.h"

struct objects {
    struct jr_tagging tagging;
    uint32_t last_id; /* under the tagging's mutex */
};

/* The running thread's view of this source; its environment is NULL if there is nothing to do. */
struct tagger {
    struct jr_recording *recording;
    jvmtiEnv *jvmti;
    JNIEnv *jni;
};

static jvmtiEnv *environment_of(const struct jr_recording *recording)
{
    const struct jr_source_instance *state = &recording->sources[JR_SOURCE_objects];
    return state->source != NULL ? state->jvmti : NULL;
}

static struct tagger current_tagger(JNIEnv *jni)
{
    const struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread == NULL)
        return (struct tagger){0};
    return (struct tagger){thread->recording, environment_of(thread->recording), jni};
}

struct new_object {
    struct jr_store *store;
    struct objects *objects;
    struct jr_event record;
};

/* The record is written here, so that no other thread's use of the id precedes it. */
static uint32_t define_object(void *context)
{
    struct new_object *object = context;
    if (object->objects->last_id == UINT32_MAX) {
        jr_store_halt(object->store, JR_ENDING_MAX_SIZE);
        return 0;
    }
    object->record.object.object = ++object->objects->last_id;
    jr_stream_put(jr_self.stream, &object->record);
    return object->objects->last_id;
}

/* `kind` is the record for an object that has no id yet: ALLOC if it is new, or else OBJECT. */
static uint32_t identify(struct tagger tagger, jobject object, enum jr_event_kind kind)
{
    if (tagger.jvmti == NULL)
        return 0;
    if (jr_store_halted(&tagger.recording->store)) {
        jr_store_lose(&tagger.recording->store, kind == JR_EVENT_ALLOC);
        return 0;
    }
    const struct jr_tag_place place = {.jvmti = tagger.jvmti};
    const uint32_t id = jr_tag_get_id(place, object);
    if (id != 0)
        return id;
    struct jr_event record = {.kind = kind,
                              .object.class_name =
                                  jr_intern_class_of(tagger.recording, tagger.jni, object)};
    jlong size = 0;
    if (kind == JR_EVENT_ALLOC &&
        (*tagger.jvmti)->GetObjectSize(tagger.jvmti, object, &size) == JVMTI_ERROR_NONE)
        record.alloc.bytes = (uint64_t)size;

    struct objects *objects = tagger.recording->sources[JR_SOURCE_objects].state;
    return jr_tag_assign_id(&objects->tagging, tagger.jni, place, object, define_object,
                            &(struct new_object){&tagger.recording->store, objects, record});
}

JR_PROBE(jint, enterOn, jobject receiver, jint method)
{
    const struct tagger tagger = current_tagger(jni);
    if (tagger.recording == NULL || jr_throttling_skips(jni, (uint32_t)method))
        return jr_unrecorded_call((uint32_t)method);
    const uint32_t id = identify(tagger, receiver, JR_EVENT_OBJECT);
    return jr_stream_enter(jr_self.stream, (uint32_t)method, id);
}

/* `overflows` counts up for as long as the JVM lives. */
static void count_overflows(jint overflows)
{
    static _Atomic jint counted;
    struct jr_recording *recording = overflows > counted ? jr_recording_current() : NULL;
    const jint before = recording != NULL ? atomic_exchange(&counted, overflows) : overflows;
    if (before < overflows)
        jr_store_lose(&recording->store, (uint64_t)(overflows - before));
}

/* Each constructor in an object's chain comes here, that of its topmost selected class first. */
JR_PROBE(void, newObject, jobject receiver, jint depth, jint overflows)
{
    count_overflows(overflows);
    const uint32_t id = identify(current_tagger(jni), receiver, JR_EVENT_ALLOC);
    if (id != 0 && depth >= 0 && jr_self.stream->track->depth == (uint32_t)depth + 1)
        jr_stream_put(jr_self.stream,
                      &(struct jr_event){.kind = JR_EVENT_CONSTRUCTED, .constructed = {id}});
}

static bool is_array_of_arrays(JNIEnv *jni, jobject array)
{
    jclass class = (*jni)->GetObjectClass(jni, array);
    char *name = jr_vm_class_name(class);
    const bool nested = name != NULL && name[1] == '[';
    jr_vm_free(name);
    (*jni)->DeleteLocalRef(jni, class);
    return nested;
}

/* One instruction makes all of `new int[2][3]`; the rows of `new int[2][]` are all null. */
static void identify_array(struct tagger tagger, jobject array)
{
    JNIEnv *jni = tagger.jni;
    if (identify(tagger, array, JR_EVENT_ALLOC) == 0 || !is_array_of_arrays(jni, array))
        return;
    jr_vm_expect_references(jni, 1);
    const jsize length = (*jni)->GetArrayLength(jni, array);
    for (jsize i = 0; i < length; i++) {
        jobject row = (*jni)->GetObjectArrayElement(jni, array, i);
        if (row == NULL)
            return;
        identify_array(tagger, row);
        (*jni)->DeleteLocalRef(jni, row);
    }
}

JR_PROBE(void, newArray, jobject array, jint overflows)
{
    count_overflows(overflows);
    identify_array(current_tagger(jni), array);
}

static void JNICALL on_free(jvmtiEnv *jvmti, jlong tag)
{
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL && jvmti == environment_of(recording))
        jr_emit_system(recording,
                       &(struct jr_event){.kind = JR_EVENT_FREE, .free = {(uint64_t)tag}});
}

/* A class's objects are followed even if only some of its other methods are selected. */
static void plan_objects(struct jr_recording *recording, const struct jr_class *class,
                         const struct jr_method_info *method, struct jr_method_plan *plan)
{
    plan->arrays = jr_methods_choose(recording, class, method, plan);
    plan->receiver = plan->calls ||
                     (strcmp(method->name, "<init>") == 0 && jr_untraceable(class, method) == NULL);
}

const struct jr_source jr_source_objects = {
    .name = "objects",
    .group = JR_GROUP_OBJECTS,
    .extent = JR_EXTENT_WHOLE,
    .follows = JR_SOURCE_SET(throttling) | JR_SOURCE_SET(exceptions),
    .capabilities = {.can_tag_objects = 1, .can_generate_object_free_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_OBJECT_FREE, on_free)},
    .state_size = sizeof(struct objects),
    .wants_class = jr_methods_want_class,
    .plan = plan_objects,
};
