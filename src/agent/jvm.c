#include "agent/jvm.h"

#include <string.h>

enum {
    SPARE_REFERENCES = 64
};

struct jr_jvm jr_jvm;

jvmtiEnv *jr_jvm_new_environment(void)
{
    void *jvmti = NULL;
    return (*jr_jvm.vm)->GetEnv(jr_jvm.vm, &jvmti, JVMTI_VERSION_1_2) == JNI_OK ? jvmti : NULL;
}

bool jr_jvm_load(JavaVM *vm)
{
    jr_jvm.vm = vm;
    jr_jvm.jvmti = jr_jvm_new_environment();
    jint version = 0;
    if (jr_jvm.jvmti == NULL ||
        (*jr_jvm.jvmti)->GetVersionNumber(jr_jvm.jvmti, &version) != JVMTI_ERROR_NONE)
        return false;
    /* JVMTI has had the JDK's number since 9. */
    const int32_t major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    jr_jvm.version = major == 1 ? 8 : major;
    return true;
}

bool jr_jvm_caught(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    (*jni)->ExceptionClear(jni);
    return true;
}

void jr_jvm_expect_references(JNIEnv *jni, jint count)
{
    (void)(*jni)->EnsureLocalCapacity(jni, count + SPARE_REFERENCES);
    (void)jr_jvm_caught(jni);
}

bool jr_jvm_start(JNIEnv *jni)
{
    jclass thread = (*jni)->FindClass(jni, "java/lang/Thread");
    if (thread != NULL)
        jr_jvm.thread_id = (*jni)->GetFieldID(jni, thread, "tid", "J");
    if (jr_jvm.thread_id != NULL)
        jr_jvm.vm_thread = (*jni)->GetFieldID(jni, thread, "eetop", "J");
    return !jr_jvm_caught(jni);
}

void jr_jvm_free(void *memory)
{
    (*jr_jvm.jvmti)->Deallocate(jr_jvm.jvmti, memory);
}

char *jr_jvm_class_name(jclass class)
{
    char *name = NULL;
    if ((*jr_jvm.jvmti)->GetClassSignature(jr_jvm.jvmti, class, &name, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    if (name[0] == 'L') {
        const size_t length = strlen(name) - strlen("L;");
        memmove(name, name + 1, length);
        name[length] = '\0';
    }
    return name;
}

uint64_t jr_jvm_thread_id(JNIEnv *jni, jthread thread)
{
    return (uint64_t)(*jni)->GetLongField(jni, thread, jr_jvm.thread_id);
}

const uint8_t *jr_jvm_vm_thread(JNIEnv *jni, jthread thread)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): Java keeps the address in a long */
    return (const uint8_t *)(*jni)->GetLongField(jni, thread, jr_jvm.vm_thread);
}
