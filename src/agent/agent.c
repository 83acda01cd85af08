/* The entry point, and the JVM's life as the agent sees it. */
#include "agent/clock.h"
#include "agent/host.h"
#include "agent/probe.h"
#include "agent/recording.h"

#include <unistd.h>

/* Made at load time, and started once the JVM is live. */
static struct jr_recording *first_recording;

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    (void)thread;
    if (jr_jvm_start(jni) && jr_probe_define(jni)) {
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
        jr_recording_end(recording, JR_ENDING_EXITED);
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

/* NOLINTNEXTLINE(readability-non-const-parameter): as jvmti.h declares it */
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
    if (!jr_jvm_load(vm) || !follow_jvm(jr_jvm.jvmti)) {
        jr_warn("this JVM has no JVMTI 1.2; use a HotSpot JDK, version 8 or later");
        return JNI_ERR;
    }
    jr_clock_choose();
    struct jr_error error = {0};
    first_recording = jr_recording_create(text, &error);
    if (first_recording == NULL)
        jr_warn("%s", error.message);
    return first_recording != NULL ? JNI_OK : JNI_ERR;
}
