/* What the programs here cannot do in Java. */
#include <jni.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define NATIVE(type, name)                                                 \
    JNIEXPORT type JNICALL Java_Natives_##name(JNIEnv *jni, jclass class); \
    JNIEXPORT type JNICALL Java_Natives_##name(JNIEnv *jni, jclass class)

enum {
    VISITORS = 8,
    VISITS = 25,
};

static JavaVM *java_vm;

NATIVE(void, crash)
{
    (void)jni, (void)class;
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *forbidden = 0;
}

NATIVE(jlong, allocatedBytes)
{
    (void)jni, (void)class;
    const struct mallinfo2 heap = mallinfo2();
    return (jlong)(heap.uordblks + heap.hblkhd);
}

/* Each visit is a new Java thread. The last one ends without detaching. */
static void *visit(void *class)
{
    for (int32_t left = VISITS; left > 0; left--) {
        JNIEnv *jni = NULL;
        if ((*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&jni, NULL) != JNI_OK)
            abort();
        (*jni)->CallStaticVoidMethod(jni, class,
                                     (*jni)->GetStaticMethodID(jni, class, "visit", "()V"));
        if (left > 1)
            (*java_vm)->DetachCurrentThread(java_vm);
    }
    return NULL;
}

NATIVE(void, attachThreads)
{
    (*jni)->GetJavaVM(jni, &java_vm);
    pthread_t threads[VISITORS];
    for (size_t i = 0; i < VISITORS; i++)
        if (pthread_create(&threads[i], NULL, visit, (*jni)->NewGlobalRef(jni, class)) != 0)
            abort();
    for (size_t i = 0; i < VISITORS; i++)
        pthread_join(threads[i], NULL);
}
