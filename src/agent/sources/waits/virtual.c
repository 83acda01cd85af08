/* Virtual threads: a carrier's stream follows whichever is mounted on it. */
#include "agent/hotspot/structs.h"
#include "agent/jvm/loaded.h"
#include "agent/sources/waits/owner.h"

#define MOUNT_EVENT "com.sun.hotspot.events.VirtualThreadMount"
#define UNMOUNT_EVENT "com.sun.hotspot.events.VirtualThreadUnmount"

/* Without them, as under -XX:-VMContinuations, each virtual thread has an OS thread of its own. */
static bool has_continuations;

/* NULL for a callback that an earlier recording asked for. */
static struct jr_java_thread *running_thread(const jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct jr_java_thread *self = jr_thread_current(jni);
    return self != NULL && self->recording->sources[JR_SOURCE_virtual_threads].jvmti == jvmti
               ? self
               : NULL;
}

/* A thread starts at its first mount, which also finds those that are older than the recording. */
static void JNICALL on_mount(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    const struct jr_java_thread *self = running_thread(jvmti, jni);
    if (self != NULL)
        jr_thread_mount(jr_thread_of(self->recording, jni, thread));
}

static void JNICALL on_unmount(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)thread;
    const struct jr_java_thread *self = running_thread(jvmti, jni);
    if (self == NULL)
        return;
    jr_monitor_tag_held(self);
    jr_thread_unmount();
}

static void JNICALL on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    const struct jr_java_thread *self = running_thread(jvmti, jni);
    if (self == NULL)
        return;
    /* For a thread with its own OS thread, HotSpot passes something that is no JNI reference. */
    struct jr_java_thread *ended =
        has_continuations ? jr_thread_of(self->recording, jni, thread) : jr_self.platform;
    if (ended == NULL)
        return;
    jr_thread_unmount();
    jr_stream_switch(jr_self.stream, &ended->track);
    jr_stream_unwind(jr_self.stream, 0);
    jr_thread_end(jni, ended);
}

static void free_description(const jvmtiExtensionEventInfo *event)
{
    for (jint i = 0; i < event->param_count; i++)
        jr_vm_free(event->params[i].name);
    jr_vm_free(event->params);
    jr_vm_free(event->id);
    jr_vm_free(event->short_description);
}

/* Zero if the JVM has no such event. */
static jint extension_event(jvmtiEnv *jvmti, const char *id)
{
    jint count = 0;
    jvmtiExtensionEventInfo *events = NULL;
    if ((*jvmti)->GetExtensionEvents(jvmti, &count, &events) != JVMTI_ERROR_NONE)
        return 0;
    jint index = 0;
    for (jint i = 0; i < count; i++) {
        if (strcmp(events[i].id, id) == 0)
            index = events[i].extension_event_index;
        free_description(&events[i]);
    }
    jr_vm_free(events);
    return index;
}

static bool follow(jvmtiEnv *jvmti, const char *id, void (*callback)(void))
{
    const jint index = extension_event(jvmti, id);
    return index != 0 &&
           (*jvmti)->SetExtensionEventCallback(jvmti, index, (jvmtiExtensionEvent)callback) ==
               JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, (jvmtiEvent)index, NULL) ==
               JVMTI_ERROR_NONE;
}

static bool ask_for_continuations(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)recording;
    (void)jvmti;
    has_continuations = jr_hotspot_flag_is_set("VMContinuations");
    return true;
}

/* The JDK loads this class when it makes its first virtual thread. */
static void report_if_continuation(void *recording, JNIEnv *jni, jclass class)
{
    (void)jni;
    char *name = jr_vm_class_name(class);
    if (name != NULL && strcmp(name, "java/lang/VirtualThread$VThreadContinuation") == 0)
        jr_names_unavailable(
            &((struct jr_recording *)recording)->names, JR_GROUP_LOCKS, JR_EXTENT_PART,
            "waits that began before the recording, of virtual threads (the JVM does "
            "not list them, so each appears when it next runs)");
    jr_vm_free(name);
}

/* Unmounts come first: one that was missed would leave a thread on two carriers. */
static bool follow_mounts(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (recording->attached && jr_recording_has(recording, JR_SOURCE_earlier_waits))
        (void)jr_visit_classes(jni, report_if_continuation, recording);
    recording->threads.sees_unmounts = follow(jvmti, UNMOUNT_EVENT, (void (*)(void))on_unmount);
    return (recording->threads.sees_unmounts &&
            follow(jvmti, MOUNT_EVENT, (void (*)(void))on_mount)) ||
           jr_source_fail(recording, JR_SOURCE_virtual_threads,
                          "this JVM does not report their mounts");
}

/* While any of these is on, the JVM keeps state of its own for every virtual thread. */
static void stop_following(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jni;
    static const char *const ids[] = {MOUNT_EVENT, UNMOUNT_EVENT};
    for (size_t i = 0; i < JR_COUNT(ids); i++)
        (void)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE,
                                                 (jvmtiEvent)extension_event(jvmti, ids[i]), NULL);
}

const struct jr_source jr_source_virtual_threads = {
    .name = "virtual threads",
    .stage = JR_STAGE_THREADS,
    .first_jdk = 21,
    .newer_capabilities = JR_CAN_SUPPORT_VIRTUAL_THREADS,
    .callbacks = {JR_CALLBACK(JR_JVMTI_VIRTUAL_THREAD_END, on_end)},
    .load = ask_for_continuations,
    .start = follow_mounts,
    .finish = stop_following,
};
