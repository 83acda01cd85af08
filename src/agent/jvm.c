#include "agent/jvm.h"

#include "agent/hotspot/structs.h"
#include "base/array.h"
#include "format/limits.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPARE_REFERENCES = 64,
    FIRST_JDK_WITH_INTERRUPTED_FIELD = 14,
};

struct jr_jvm jr_jvm;

/* The natives behind Thread.currentThread and Thread.currentCarrierThread. */
static jthread(JNICALL *current_thread)(JNIEnv *jni, jclass unused);
static jthread(JNICALL *current_carrier)(JNIEnv *jni, jclass unused);

jvmtiEnv *jr_jvm_new_environment(void)
{
    void *jvmti = NULL;
    return (*jr_jvm.vm)->GetEnv(jr_jvm.vm, &jvmti, JVMTI_VERSION_1_2) == JNI_OK ? jvmti : NULL;
}

JNIEnv *jr_jvm_jni(void)
{
    void *jni = NULL;
    return (*jr_jvm.vm)->GetEnv(jr_jvm.vm, &jni, JNI_VERSION_1_6) == JNI_OK ? jni : NULL;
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

jfieldID jr_jvm_find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type)
{
    jclass class = (*jni)->FindClass(jni, class_name);
    jfieldID field = class != NULL ? (*jni)->GetFieldID(jni, class, name, type) : NULL;
    (void)jr_jvm_caught(jni);
    (*jni)->DeleteLocalRef(jni, class);
    return field;
}

static bool find_thread_field(JNIEnv *jni, jfieldID *field, const char *name, const char *type)
{
    return (*field = jr_jvm_find_field(jni, "java/lang/Thread", name, type)) != NULL;
}

bool jr_jvm_start(JNIEnv *jni)
{
    *(void **)&current_thread = jr_hotspot_symbol("JVM_CurrentThread");
    *(void **)&current_carrier = jr_hotspot_symbol("JVM_CurrentCarrierThread");
    return current_thread != NULL && find_thread_field(jni, &jr_jvm.thread_id, "tid", "J") &&
           find_thread_field(jni, &jr_jvm.vm_thread, "eetop", "J") &&
           find_thread_field(jni, &jr_jvm.thread_name, "name", "Ljava/lang/String;") &&
           find_thread_field(jni, &jr_jvm.park_blocker, "parkBlocker", "Ljava/lang/Object;") &&
           (jr_jvm.version < FIRST_JDK_WITH_INTERRUPTED_FIELD ||
            find_thread_field(jni, &jr_jvm.interrupted, "interrupted", "Z"));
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

char *jr_jvm_copy_string(JNIEnv *jni, jstring string)
{
    enum {
        MOST_BYTES_A_CHAR = 3
    };
    if (string == NULL)
        return NULL;
    const jsize whole = (*jni)->GetStringLength(jni, string);
    const jsize length = JR_MIN(whole, JR_MAX_TEXT);
    char *text = calloc((size_t)length * MOST_BYTES_A_CHAR + 1, 1);
    if (text != NULL)
        (*jni)->GetStringUTFRegion(jni, string, 0, length, text);
    return text;
}

enum jr_thread_state jr_jvm_state_of(jint state)
{
    if ((state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0)
        return JR_BLOCKED;
    if ((state & JVMTI_THREAD_STATE_SLEEPING) != 0)
        return JR_SLEEPING;
    if ((state & JVMTI_THREAD_STATE_PARKED) != 0)
        return JR_PARKED;
    return (state & JVMTI_THREAD_STATE_WAITING) != 0 ? JR_WAITING : JR_RUNNING;
}

jthread jr_jvm_current_thread(JNIEnv *jni)
{
    return current_thread(jni, NULL);
}

jthread jr_jvm_current_platform_thread(JNIEnv *jni)
{
    return (current_carrier != NULL ? current_carrier : current_thread)(jni, NULL);
}

char *jr_jvm_thread_name(JNIEnv *jni, jthread thread)
{
    jstring name = (*jni)->GetObjectField(jni, thread, jr_jvm.thread_name);
    char *text = jr_jvm_copy_string(jni, name);
    (*jni)->DeleteLocalRef(jni, name);
    return text;
}

bool jr_jvm_is_interrupted(JNIEnv *jni, jthread thread)
{
    if (jr_jvm.interrupted != NULL)
        return (*jni)->GetBooleanField(jni, thread, jr_jvm.interrupted);
    jint state = 0;
    (*jr_jvm.jvmti)->GetThreadState(jr_jvm.jvmti, thread, &state);
    return (state & JVMTI_THREAD_STATE_INTERRUPTED) != 0;
}

uint64_t jr_jvm_thread_id(JNIEnv *jni, jthread thread)
{
    return (uint64_t)(*jni)->GetLongField(jni, thread, jr_jvm.thread_id);
}

const uint8_t *jr_jvm_vm_thread(JNIEnv *jni, jthread thread)
{
    return (const uint8_t *)(*jni)->GetLongField(jni, thread, jr_jvm.vm_thread);
}
