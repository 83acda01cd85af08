/*
 * A second agent, as an independent witness. Given a prefix of class signatures, it counts their
 * calls by JVMTI's method events into witness.tsv. It also holds the natives of Outsider.
 */
#include "base/array.h"
#include "base/map.h"

#include <jvmti.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tally {
    char *label; /* NULL for a method that is not counted */
    uint64_t calls;
    uint64_t thrown;
};

static JavaVM *java_vm;
static jvmtiEnv *agent;
static char *prefix;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct jr_map positions;
static JR_ARRAY(struct tally) tallies;

static char *label_of(jmethodID method)
{
    jclass class = NULL;
    jboolean is_native = JNI_FALSE;
    char *owner = NULL;
    char *name = NULL;
    char *descriptor = NULL;
    char *label = NULL;
    if ((*agent)->IsMethodNative(agent, method, &is_native) != JVMTI_ERROR_NONE || is_native ||
        (*agent)->GetMethodDeclaringClass(agent, method, &class) != JVMTI_ERROR_NONE ||
        (*agent)->GetClassSignature(agent, class, &owner, NULL) != JVMTI_ERROR_NONE ||
        strncmp(owner + 1, prefix, strlen(prefix)) != 0 || strstr(owner, "$$Lambda") != NULL ||
        (*agent)->GetMethodName(agent, method, &name, &descriptor, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    for (char *at = owner; (at = strpbrk(at, "/;")) != NULL;)
        *at = '.';
    return asprintf(&label, "%s%s\t%s", owner + 1, name, descriptor) < 0 ? NULL : label;
}

static void count(jmethodID method, uint64_t calls, uint64_t thrown)
{
    pthread_mutex_lock(&mutex);
    if (jr_map_get(&positions, (uintptr_t)method) == 0 &&
        !(JR_PUSH(tallies, (struct tally){.label = label_of(method)}) &&
          jr_map_set(&positions, (uintptr_t)method, tallies.count)))
        abort();
    struct tally *tally = &tallies.items[jr_map_get(&positions, (uintptr_t)method) - 1];
    tally->calls += calls;
    tally->thrown += thrown;
    pthread_mutex_unlock(&mutex);
}

static void JNICALL on_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method)
{
    (void)jvmti, (void)jni, (void)thread;
    count(method, 1, 0);
}

static void JNICALL on_exit_method(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                   jboolean by_exception, jvalue result)
{
    (void)jvmti, (void)jni, (void)thread, (void)result;
    if (by_exception)
        count(method, 0, 1);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    FILE *file = fopen("witness.tsv", "we");
    if (file == NULL)
        abort();
    pthread_mutex_lock(&mutex);
    for (const struct tally *tally = tallies.items; tally < tallies.items + tallies.count; tally++)
        if (tally->label != NULL)
            (void)fprintf(file, "%s\t%lu\t%lu\n", tally->label, tally->calls, tally->thrown);
    pthread_mutex_unlock(&mutex);
    (void)fclose(file);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    java_vm = vm;
    const bool counts = options != NULL;
    const jvmtiCapabilities capabilities = {.can_retransform_classes = 1,
                                            .can_generate_method_entry_events = counts,
                                            .can_generate_method_exit_events = counts};
    if ((*vm)->GetEnv(vm, (void **)&agent, JVMTI_VERSION_1_2) != JNI_OK ||
        (*agent)->AddCapabilities(agent, &capabilities) != JVMTI_ERROR_NONE)
        return JNI_ERR;
    if (!counts)
        return JNI_OK;
    prefix = strdup(options);
    const jvmtiEventCallbacks callbacks = {
        .MethodEntry = on_entry, .MethodExit = on_exit_method, .VMDeath = on_death};
    (*agent)->SetEventCallbacks(agent, &callbacks, sizeof callbacks);
    (*agent)->SetEventNotificationMode(agent, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, NULL);
    (*agent)->SetEventNotificationMode(agent, JVMTI_ENABLE, JVMTI_EVENT_METHOD_EXIT, NULL);
    (*agent)->SetEventNotificationMode(agent, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    return JNI_OK;
}

JNIEXPORT jint JNICALL Java_Outsider_retransform(JNIEnv *jni, jclass class);
JNIEXPORT jint JNICALL Java_Outsider_retransform(JNIEnv *jni, jclass class)
{
    (void)jni;
    return (jint)(*agent)->RetransformClasses(agent, 1, &class);
}

/* One OS thread is two Java threads in turn. */
static void *visit_twice(void *class)
{
    for (int32_t visit = 0; visit < 2; visit++) {
        JNIEnv *jni = NULL;
        JavaVMAttachArgs arguments = {JNI_VERSION_1_6, visit == 0 ? "first" : "second", NULL};
        if ((*java_vm)->AttachCurrentThread(java_vm, (void **)&jni, &arguments) != JNI_OK)
            abort();
        (*jni)->CallStaticVoidMethod(jni, class,
                                     (*jni)->GetStaticMethodID(jni, class, "visit", "()V"));
        (*java_vm)->DetachCurrentThread(java_vm);
    }
    return NULL;
}

JNIEXPORT void JNICALL Java_Outsider_attachThreads(JNIEnv *jni, jclass class);
JNIEXPORT void JNICALL Java_Outsider_attachThreads(JNIEnv *jni, jclass class)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, visit_twice, (*jni)->NewGlobalRef(jni, class)) != 0)
        abort();
    pthread_join(thread, NULL);
}
