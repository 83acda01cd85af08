/* The entry points, and the JVM's life as the agent sees it. */
#include "agent/attach.h"
#include "agent/probes/probe.h"
#include "agent/recording/recording.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"

#include <unistd.h>

/* Made at load time, and started once the JVM is live. */
static struct jr_recording *first_recording;

static bool has_probes(JNIEnv *jni)
{
    static bool defined;
    defined = defined || (jr_vm_start(jni) && jr_probe_define(jni));
    return defined;
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    (void)thread;
    if (first_recording == NULL)
        return;
    if (has_probes(jni)) {
        jr_recording_start(first_recording, jni);
        return;
    }
    jr_warn("cannot define the probe class, as when another copy of the agent is loaded; "
            "this copy records nothing");
    jr_store_remove(&first_recording->store);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL)
        (void)jr_recording_end(recording, JR_ENDING_EXITED);
}

static bool follow_jvm(jvmtiEnv *jvmti)
{
    const jvmtiEventCallbacks callbacks = {.VMInit = on_init, .VMDeath = on_death};
    return (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL) ==
               JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL) ==
               JVMTI_ERROR_NONE;
}

static bool initialise(JavaVM *vm, struct jr_error *error)
{
    static bool initialised;
    if (initialised)
        return true;
    initialised = jr_vm_load(vm) && follow_jvm(jr_vm.jvmti) && jr_pins_open();
    if (initialised)
        jr_clock_choose();
    return initialised ||
           jr_fail(error, JR_ERROR_SYSTEM,
                   "this JVM has no JVMTI 1.2; use a HotSpot JDK, version 8 or later");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    const char *text = options != NULL ? options : "";
    const char *session = jr_options_session(text);
    if (session != NULL && access(session, R_OK) != 0)
        return JNI_OK;
    if (first_recording != NULL) {
        jr_warn("the agent is loaded twice; recording once, with the first options, in %s",
                first_recording->store.directory);
        return JNI_OK;
    }
    struct jr_error error = {0};
    if (initialise(vm, &error) &&
        (first_recording = jr_recording_create(text, false, &error)) != NULL)
        return JNI_OK;
    /* Only a wrong option stops the JVM, and jrastro-record has checked its own. */
    const bool runs_on = session != NULL || error.status == JR_ERROR_NO_ROOM;
    jr_warn("%s%s", error.message, runs_on ? "; this JVM runs untraced" : "");
    return runs_on ? JNI_OK : JNI_ERR;
}

static enum jr_attach_result attach(JavaVM *vm, const char *options, struct jr_error *error)
{
    JNIEnv *jni = initialise(vm, error) ? jr_vm_jni() : NULL;
    if (jni == NULL)
        return JR_ATTACH_FAILED;
    if (!has_probes(jni))
        return JR_ATTACH_NO_PROBES;
    struct jr_recording *recording = jr_recording_create(options, true, error);
    if (recording == NULL)
        return error->status == JR_ERROR_WRITE || error->status == JR_ERROR_NO_ROOM
                   ? JR_ATTACH_CANNOT_WRITE
                   : JR_ATTACH_FAILED;
    jr_recording_start(recording, jni);
    return JR_ATTACH_DONE;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (jr_recording_is_under_way())
        return JR_ATTACH_BUSY;
    if (options == NULL || *options == '\0')
        return JR_ATTACH_DONE;
    const char *session = jr_options_session(options);
    if (session == NULL || access(session, R_OK) != 0)
        return JR_ATTACH_NO_SESSION;
    struct jr_error error = {0};
    const enum jr_attach_result result = attach(vm, options, &error);
    if (result == JR_ATTACH_FAILED)
        jr_warn("%s", error.message);
    return (jint)result;
}
