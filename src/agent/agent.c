/* The entry points, and the JVM's life as the agent sees it. */
#include "agent/jvm/headers.h"
#include "agent/jvm/method_ids.h"
#include "agent/jvm/roles.h"
#include "agent/jvm/unsafe.h"
#include "agent/options/option_string.h"
#include "agent/probes/probe.h"
#include "agent/recording/recording.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "base/strings.h"
#include "format/attach.h"

#include <stdlib.h>
#include <unistd.h>

/* Made at load time, and started once the JVM is live. */
static struct jr_recording *first_recording;

static bool has_probes(JNIEnv *jni)
{
    static bool defined;
    if (!defined && jr_vm_start(jni)) {
        jr_headers_start(jni);
        jr_method_ids_start(jni);
        jr_unsafe_start(jni);
        jr_roles_start(jni);
        defined = jr_probe_define(jni);
    }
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

/* The JVM has no other thread at work yet, and has not copied its environment for Java. */
static void pass_agent_to_children(void)
{
    const char *options = getenv(JR_CHILD_OPTIONS_VARIABLE);
    if (options != NULL && setenv(JR_JVM_OPTIONS_VARIABLE, options, 1) == 0)
        (void)unsetenv(JR_CHILD_OPTIONS_VARIABLE);
}

static bool has_ended(const char *session)
{
    return session != NULL && access(session, R_OK) != 0;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    const char *text = options != NULL ? options : "";
    const char *session = jr_options_session(text);
    if (session != NULL)
        pass_agent_to_children();
    if (has_ended(session))
        return JNI_OK;
    if (first_recording != NULL) {
        jr_warn("the agent is loaded twice; recording once, with the first options, in %s",
                first_recording->store.directory);
        return JNI_OK;
    }
    struct jr_error error = {0};
    if (initialise(vm, &error) &&
        (first_recording = jr_recording_create(text, NULL, &error)) != NULL)
        return JNI_OK;
    if (has_ended(session))
        return JNI_OK;
    /* Only a wrong option stops the JVM, and jrastro-record has checked its own. */
    const bool runs_on = session != NULL || error.status == JR_ERROR_NO_ROOM;
    jr_warn("%s%s", error.message, runs_on ? "; this JVM runs untraced" : "");
    return runs_on ? JNI_OK : JNI_ERR;
}

static enum jr_attach_result attach(JavaVM *vm, const struct jr_recorder *recorder,
                                    struct jr_error *error)
{
    JNIEnv *jni = initialise(vm, error) ? jr_vm_jni() : NULL;
    if (jni == NULL)
        return JR_ATTACH_FAILED;
    if (!has_probes(jni))
        return JR_ATTACH_NO_PROBES;
    struct jr_recording *recording = jr_recording_create("", recorder, error);
    if (recording == NULL)
        return JR_ATTACH_FAILED;
    jr_recording_start(recording, jni);
    return JR_ATTACH_DONE;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (jr_recording_is_under_way())
        jr_recording_withdraw(jr_vm_jni());
    if (jr_recording_is_under_way())
        return JR_ATTACH_BUSY;
    if (options == NULL || *options == '\0')
        return JR_ATTACH_DONE;
    const char *socket = jr_after_prefix(options, JR_ATTACH_OPTION);
    struct jr_recorder recorder;
    if (socket == NULL || !jr_recorder_connect(&recorder, socket))
        return JR_ATTACH_NO_SOCKET;
    struct jr_error error = {0};
    const enum jr_attach_result result = attach(vm, &recorder, &error);
    if (jr_failed(&error))
        jr_recorder_fail(&recorder, error.message);
    if (result != JR_ATTACH_DONE)
        jr_descriptor_close(&recorder.socket);
    return (jint)result;
}
