#include "agent/jvm/unsafe.h"

#include "agent/hotspot/structs.h"

static jobject unsafe;
static jmethodID get_long, put_long;
/* The JVM keeps a class's Klass in a hidden field of its Class object. */
static const int32_t *klass_offset;

void jr_unsafe_start(JNIEnv *jni)
{
    const bool is_8 = jr_vm.version == 8;
    jobject found =
        jr_vm_read_static(jni, is_8 ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe", "theUnsafe",
                          is_8 ? "Lsun/misc/Unsafe;" : "Ljdk/internal/misc/Unsafe;");
    if (found == NULL || unsafe != NULL)
        return;
    klass_offset = (const int32_t *)jr_hotspot_static("java_lang_Class", "_klass_offset");
    jclass class = (*jni)->GetObjectClass(jni, found);
    get_long = (*jni)->GetMethodID(jni, class, "getLong", "(Ljava/lang/Object;J)J");
    if (get_long != NULL)
        put_long = (*jni)->GetMethodID(jni, class, "putLong", "(Ljava/lang/Object;JJ)V");
    if (!jr_vm_caught(jni))
        unsafe = (*jni)->NewGlobalRef(jni, found);
    (*jni)->DeleteLocalRef(jni, class);
    (*jni)->DeleteLocalRef(jni, found);
}

const uint8_t *jr_klass_of(JNIEnv *jni, jclass class)
{
    if (unsafe == NULL || klass_offset == NULL)
        return NULL;
    const jlong klass = (*jni)->CallLongMethod(jni, unsafe, get_long, class, (jlong)*klass_offset);
    if (!(*jni)->ExceptionCheck(jni))
        return (const uint8_t *)klass;
    jr_vm_drop_own_failure(jni);
    return NULL;
}

bool jr_unsafe_put_long(JNIEnv *jni, jobject object, jlong offset, jlong value)
{
    if (unsafe != NULL)
        (*jni)->CallVoidMethod(jni, unsafe, put_long, object, offset, value);
    return unsafe != NULL && !(*jni)->ExceptionCheck(jni);
}
