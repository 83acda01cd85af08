/* Application probes: the natives of org.jrastro.Recorder, in every loader that has a copy. */
#include "agent/jvm/loaded.h"
#include "agent/jvm/members.h"
#include "agent/recording/intern.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/trigger/trigger.h"
#include "base/strings.h"
#include "format/varint.h"

#include <stdlib.h>

#define API_PACKAGE "org/jrastro/"
#define HANDLE_MASK ((UINT64_C(1) << RECORDING_SHIFT) - 1)

enum {
    /* As in Recorder.java. */
    RECORDING_SHIFT = 40
};

/* Recordings are numbered through the JVM's life, as the program's probes outlast each one. */
static jint last_number;
/* The number of the recording that takes probes, or zero. */
static _Atomic jint live_number;

struct probes {
    _Atomic uint64_t span_count;
    pthread_mutex_t mutex;
    struct jr_map ids; /* by provider and name */
};

/* The loop keeps an old number from overwriting that of a recording which starts meanwhile. */
static void publish_number(JNIEnv *jni, jclass recorder)
{
    jfieldID field = jr_declared_field(recorder, "recording");
    for (jint told = -1; field != NULL && told != live_number;) {
        told = live_number;
        (*jni)->SetStaticIntField(jni, recorder, field, told);
        atomic_thread_fence(memory_order_seq_cst);
    }
}

/* The running thread, if the handle is of a recording that still takes probes. */
static struct jr_java_thread *writer_for(JNIEnv *jni, jclass recorder, jlong handle)
{
    struct jr_java_thread *thread = jr_thread_current(jni);
    const jint number = live_number;
    if (number == 0)
        publish_number(jni, recorder);
    return number != 0 && handle >> RECORDING_SHIFT == number ? thread : NULL;
}

static void put(JNIEnv *jni, jclass recorder, jlong handle, struct jr_event event)
{
    struct jr_java_thread *thread = writer_for(jni, recorder, handle);
    if (thread != NULL)
        jr_emit(thread, &event);
}

static uint64_t id_of(jlong handle)
{
    return (uint64_t)handle & HANDLE_MASK;
}

static jlong JNICALL define(JNIEnv *jni, jclass recorder, jstring provider, jstring name)
{
    const jint number = live_number;
    struct jr_java_thread *thread = writer_for(jni, recorder, (jlong)number << RECORDING_SHIFT);
    struct probes *probes =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_probes) : NULL;
    if (probes == NULL)
        return 0;
    const struct jr_event probe = {.kind = JR_EVENT_PROBE,
                                   .probe = {0, jr_intern_string(thread->recording, jni, provider),
                                             jr_intern_string(thread->recording, jni, name)}};
    const uint64_t key = jr_map_pair(probe.probe.provider, (uint32_t)probe.probe.name);
    pthread_mutex_lock(&probes->mutex);
    uint64_t id = jr_map_get(&probes->ids, key);
    if (id == 0 && (id = jr_names_define(&thread->recording->names, probe)) != 0)
        (void)jr_map_set(&probes->ids, key, id);
    pthread_mutex_unlock(&probes->mutex);
    return id != 0 ? (jlong)number << RECORDING_SHIFT | (jlong)id : 0;
}

static jboolean JNICALL is_live(JNIEnv *jni, jclass recorder, jlong probe)
{
    const struct jr_java_thread *thread = writer_for(jni, recorder, probe);
    return thread != NULL && !jr_store_halted(&thread->recording->store);
}

static void JNICALL fire_text(JNIEnv *jni, jclass recorder, jlong probe, jstring string)
{
    const struct jr_event event = {.kind = JR_EVENT_PROBE_FIRE, .probe_fire = {id_of(probe)}};
    char *text = jr_vm_copy_string(jni, string);
    put(jni, recorder, probe, text != NULL ? jr_with_text(event, text) : event);
    free(text);
}

static void JNICALL fire_value(JNIEnv *jni, jclass recorder, jlong probe, jlong value)
{
    put(jni, recorder, probe,
        (struct jr_event){.kind = JR_EVENT_PROBE_FIRE,
                          .probe_fire = {id_of(probe), jr_zigzag(value), true}});
}

static jlong JNICALL open_span(JNIEnv *jni, jclass recorder, jlong probe)
{
    struct probes *probes = jr_source_state(jr_recording_current(), JR_SOURCE_probes);
    const uint64_t count = probes != NULL ? atomic_fetch_add(&probes->span_count, 1) : 0;
    const uint64_t key = count % HANDLE_MASK + 1;
    jr_trigger_begin(jr_recording_current(), JR_TIMED_SPAN, key, 0);
    put(jni, recorder, probe,
        (struct jr_event){.kind = JR_EVENT_PROBE_SPAN,
                          .probe_span = {key, JR_UNTIL_END, id_of(probe)}});
    return (jlong)(((uint64_t)probe & ~HANDLE_MASK) | key);
}

static void JNICALL close_span(JNIEnv *jni, jclass recorder, jlong span)
{
    jr_trigger_end(jr_recording_current(), JR_TIMED_SPAN, id_of(span));
    put(jni, recorder, span,
        (struct jr_event){.kind = JR_EVENT_END, .end = {JR_EVENT_PROBE_SPAN, id_of(span)}});
}

static void JNICALL set_variable(JNIEnv *jni, jclass recorder, jlong probe, jdouble value)
{
    struct jr_event event = {.kind = JR_EVENT_PROBE_SET, .probe_set = {id_of(probe)}};
    memcpy(&event.probe_set.value, &value, sizeof value);
    put(jni, recorder, probe, event);
}

static void JNICALL send_message(JNIEnv *jni, jclass recorder, jlong probe, jlong id)
{
    put(jni, recorder, probe,
        (struct jr_event){.kind = JR_EVENT_SEND, .send = {id_of(probe), jr_zigzag(id)}});
}

static void JNICALL receive_message(JNIEnv *jni, jclass recorder, jlong probe, jlong id)
{
    put(jni, recorder, probe,
        (struct jr_event){.kind = JR_EVENT_RECEIVE, .receive = {id_of(probe), jr_zigzag(id)}});
}

static const JNINativeMethod natives[] = {
    {"define", "(Ljava/lang/String;Ljava/lang/String;)J", (void *)define},
    {"isLive", "(J)Z", (void *)is_live},
    {"fireText", "(JLjava/lang/String;)V", (void *)fire_text},
    {"fireValue", "(JJ)V", (void *)fire_value},
    {"open", "(J)J", (void *)open_span},
    {"close", "(J)V", (void *)close_span},
    {"set", "(JD)V", (void *)set_variable},
    {"send", "(JJ)V", (void *)send_message},
    {"receive", "(JJ)V", (void *)receive_message},
};

static void bind_if_recorder(void *unused, JNIEnv *jni, jclass class)
{
    (void)unused;
    char *name = jr_vm_class_name(class);
    const bool is_recorder = name != NULL && strcmp(name, API_PACKAGE "Recorder") == 0;
    jr_vm_free(name);
    if (!is_recorder)
        return;
    if ((*jni)->RegisterNatives(jni, class, natives, JR_COUNT(natives)) == JNI_OK) {
        publish_number(jni, class);
        return;
    }
    jr_vm_drop_own_failure(jni);
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL)
        jr_say_unavailable(
            recording, JR_GROUP_PROBES, JR_EXTENT_PART,
            "the probes of an altered jrastro.jar (its native methods are not this agent's)");
}

static void JNICALL on_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jvmti;
    (void)thread;
    bind_if_recorder(NULL, jni, class);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jvmti;
    live_number = ++last_number;
    return jr_visit_classes(jni, bind_if_recorder, NULL);
}

static void stop(struct jr_recording *recording)
{
    (void)recording;
    live_number = 0;
}

static void free_ids(void *state, JNIEnv *jni)
{
    (void)jni;
    struct probes *probes = state;
    jr_map_free(&probes->ids);
}

const struct jr_source jr_source_probes = {
    .name = "application probes",
    .group = JR_GROUP_PROBES,
    .extent = JR_EXTENT_WHOLE,
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_CLASS_PREPARE, on_prepare)},
    .state_size = sizeof(struct probes),
    .start = start,
    .stop = stop,
    .close = free_ids,
};

static bool is_api_class(struct jr_recording *recording, const struct jr_class *class)
{
    (void)recording;
    const char *rest = jr_after_prefix(class->name, API_PACKAGE);
    return rest != NULL && strchr(rest, '/') == NULL;
}

static void plan_nothing(struct jr_recording *recording, const struct jr_class *class,
                         const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    (void)method;
    *plan = (struct jr_method_plan){0};
}

/* The jar is no part of the program, so this undoes what the sources before it planned there. */
const struct jr_source jr_source_untraced_api = {
    .follows = JR_SOURCE_SET(probes),
    .wants_class = is_api_class,
    .plan = plan_nothing,
};
