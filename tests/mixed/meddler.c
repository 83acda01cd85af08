/* The natives of Meddler: what a debugger does to threads and classes, on any JDK. */
#include <jvmti.h>

#define NATIVE(name, ...)                                                                 \
    JNIEXPORT jint JNICALL Java_Meddler_##name(JNIEnv *jni, jclass meddler, __VA_ARGS__); \
    JNIEXPORT jint JNICALL Java_Meddler_##name(                                           \
        JNIEnv *jni __attribute__((unused)), jclass meddler __attribute__((unused)), __VA_ARGS__)

static jvmtiEnv *jvmti;

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    const jvmtiCapabilities capabilities = {
        .can_suspend = 1,
        .can_signal_thread = 1,
        .can_redefine_classes = 1,
    };
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                   (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE
               ? JNI_OK
               : JNI_ERR;
}

NATIVE(stop, jthread thread, jthrowable throwable)
{
    return (jint)(*jvmti)->StopThread(jvmti, thread, throwable);
}

NATIVE(suspend, jthread thread)
{
    return (jint)(*jvmti)->SuspendThread(jvmti, thread);
}

NATIVE(resume, jthread thread)
{
    return (jint)(*jvmti)->ResumeThread(jvmti, thread);
}

NATIVE(redefine, jclass class, jbyteArray file)
{
    const jint size = (*jni)->GetArrayLength(jni, file);
    jbyte *bytes = (*jni)->GetByteArrayElements(jni, file, NULL);
    const jvmtiClassDefinition definition = {class, size, (const unsigned char *)bytes};
    const jvmtiError error = (*jvmti)->RedefineClasses(jvmti, 1, &definition);
    (*jni)->ReleaseByteArrayElements(jni, file, bytes, JNI_ABORT);
    return (jint)error;
}
