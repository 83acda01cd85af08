/* The natives of Meddler: what a debugger does to threads and classes, on any JDK. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#define NATIVE(name, ...)                                                                 \
    JNIEXPORT jint JNICALL Java_Meddler_##name(JNIEnv *jni, jclass meddler, __VA_ARGS__); \
    JNIEXPORT jint JNICALL Java_Meddler_##name(                                           \
        JNIEnv *jni __attribute__((unused)), jclass meddler __attribute__((unused)), __VA_ARGS__)

static jvmtiEnv *jvmti;

static jvmtiError(JNICALL *real_stack_trace)(jvmtiEnv *, jthread, jint, jint, jvmtiFrameInfo *,
                                             jint *);
static atomic_int spoiled_stacks;

/* Gives every other stack a method id from freed memory, as a race in JDK 17 and 21 rarely does. */
static jvmtiError JNICALL spoil_stack_trace(jvmtiEnv *env, jthread thread, jint start, jint most,
                                            jvmtiFrameInfo *frames, jint *count)
{
    static atomic_uint stacks;
    const jvmtiError error = real_stack_trace(env, thread, start, most, frames, count);
    if (error == JVMTI_ERROR_NONE && *count > 0 && stacks++ % 2 == 1) {
        frames[*count / 2].method = (jmethodID)UINT64_C(0x5a5a5a5a5a5a5a58);
        spoiled_stacks++;
    }
    return error;
}

/* All environments share one table of functions. Returns how many stacks it has spoiled. */
NATIVE(spoilStacks, jboolean begins)
{
    if (begins) {
        real_stack_trace = (*jvmti)->GetStackTrace;
        ((struct jvmtiInterface_1_ *)*jvmti)->GetStackTrace = spoil_stack_trace;
    }
    return spoiled_stacks;
}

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

/* It also finds a thread that the program's own lists leave out. Null if there is none. */
JNIEXPORT jthread JNICALL Java_Meddler_find(JNIEnv *jni, jclass meddler, jstring name);
JNIEXPORT jthread JNICALL Java_Meddler_find(JNIEnv *jni, jclass meddler, jstring name)
{
    (void)meddler;
    const char *wanted = (*jni)->GetStringUTFChars(jni, name, NULL);
    jint count = 0;
    jthread *threads = NULL;
    jthread found = NULL;
    (void)(*jvmti)->GetAllThreads(jvmti, &count, &threads);
    for (jint i = 0; i < count; i++) {
        jvmtiThreadInfo info = {0};
        if ((*jvmti)->GetThreadInfo(jvmti, threads[i], &info) == JVMTI_ERROR_NONE &&
            strcmp(info.name, wanted) == 0)
            found = threads[i];
        (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    (*jni)->ReleaseStringUTFChars(jni, name, wanted);
    return found;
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
