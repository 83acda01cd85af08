#include "agent/jvm/jvm.h"

#include "agent/hotspot/references.h"
#include "agent/hotspot/structs.h"
#include "base/array.h"
#include "format/limits.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPARE_REFERENCES = 64,
    FIRST_JDK_WITH_MODULES = 9,
    FIRST_JDK_WITH_INTERRUPTED_FIELD = 14,
};

struct jr_vm jr_vm;

/* The natives behind Thread.currentThread and Thread.currentCarrierThread. */
static jthread(JNICALL *current_thread)(JNIEnv *jni, jclass unused);
static jthread(JNICALL *current_carrier)(JNIEnv *jni, jclass unused);

static jboolean(JNICALL *holds_lock)(JNIEnv *jni, jclass unused, jobject object);
static jclass(JNICALL *find_boot_class)(JNIEnv *jni, const char *name);

jvmtiEnv *jr_vm_new_environment(void)
{
    void *jvmti = NULL;
    return (*jr_vm.vm)->GetEnv(jr_vm.vm, &jvmti, JVMTI_VERSION_1_2) == JNI_OK ? jvmti : NULL;
}

JNIEnv *jr_vm_jni(void)
{
    void *jni = NULL;
    return (*jr_vm.vm)->GetEnv(jr_vm.vm, &jni, JNI_VERSION_1_6) == JNI_OK ? jni : NULL;
}

bool jr_vm_load(JavaVM *vm)
{
    jr_vm.vm = vm;
    jr_hotspot_open(vm);
    jr_vm.jvmti = jr_vm_new_environment();
    jint version = 0;
    if (jr_vm.jvmti == NULL ||
        (*jr_vm.jvmti)->GetVersionNumber(jr_vm.jvmti, &version) != JVMTI_ERROR_NONE)
        return false;
    /* JVMTI has had the JDK's number since 9. */
    const int32_t major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    jr_vm.version = major == 1 ? 8 : major;
    const char *chosen = getenv(JR_TESTED_JDK_VARIABLE);
    jr_vm.is_untested =
        jr_vm.version > (chosen != NULL ? strtol(chosen, NULL, 10) : JR_NEWEST_TESTED_JDK);
    return true;
}

bool jr_vm_caught(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    (*jni)->ExceptionClear(jni);
    return true;
}

/* Naming the class runs no Java code, and so works on a full stack or heap. */
static bool is_failure_of_jni(JNIEnv *jni, jthrowable throwable)
{
    static const char *const failures[] = {"java/lang/LinkageError", "java/lang/OutOfMemoryError",
                                           "java/lang/StackOverflowError"};
    bool found = false;
    for (jclass class = (*jni)->GetObjectClass(jni, throwable); class != NULL;) {
        char *name = jr_vm_class_name(class);
        for (size_t i = 0; name != NULL && i < JR_COUNT(failures); i++)
            found |= strcmp(name, failures[i]) == 0;
        jr_vm_free(name);
        class = jr_vm_move_to_superclass(jni, class);
    }
    return found;
}

void jr_vm_drop_own_failure(JNIEnv *jni)
{
    jthrowable pending = (*jni)->ExceptionOccurred(jni);
    if (pending == NULL)
        return;
    (*jni)->ExceptionClear(jni);
    if (!is_failure_of_jni(jni, pending))
        (void)(*jni)->Throw(jni, pending);
    (*jni)->DeleteLocalRef(jni, pending);
}

void jr_vm_expect_references(JNIEnv *jni, jint count)
{
    if ((*jni)->EnsureLocalCapacity(jni, count + SPARE_REFERENCES) != JNI_OK)
        jr_vm_drop_own_failure(jni);
}

bool jr_vm_refers_to(JNIEnv *jni, jweak weak, jobject object)
{
    /* On JDK 8, JNI's comparison marks both objects for G1's collection that is under way. */
    if (jr_vm.version > 8 || jr_references_update_lazily())
        return (*jni)->IsSameObject(jni, weak, object);
    for (;;) {
        const uint32_t collections = jr_collections_started();
        /* A JNI call waits for a pause to end. */
        (void)(*jni)->IsSameObject(jni, NULL, NULL);
        const uintptr_t first = weak != NULL ? jr_weak_address(weak) : 0;
        const uintptr_t second = object != NULL ? jr_local_address(object) : 0;
        atomic_thread_fence(memory_order_acquire);
        if (collections == jr_collections_started())
            return first == second;
    }
}

jclass jr_vm_move_to_superclass(JNIEnv *jni, jclass class)
{
    jclass parent = (*jni)->GetSuperclass(jni, class);
    (*jni)->DeleteLocalRef(jni, class);
    return parent;
}

jclass jr_vm_find_class(JNIEnv *jni, const char *name)
{
    jclass class = find_boot_class(jni, name);
    (void)jr_vm_caught(jni);
    return class;
}

jclass jr_vm_keep_class(JNIEnv *jni, const char *name)
{
    jclass local = jr_vm_find_class(jni, name);
    jclass global = (*jni)->NewGlobalRef(jni, local);
    (*jni)->DeleteLocalRef(jni, local);
    return global;
}

jfieldID jr_vm_find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type)
{
    jclass class = jr_vm_find_class(jni, class_name);
    jfieldID field = class != NULL ? (*jni)->GetFieldID(jni, class, name, type) : NULL;
    if (field == NULL)
        jr_vm_drop_own_failure(jni);
    (*jni)->DeleteLocalRef(jni, class);
    return field;
}

jobject jr_vm_read_static(JNIEnv *jni, const char *class_name, const char *name, const char *type)
{
    jclass class = jr_vm_find_class(jni, class_name);
    jfieldID field = class != NULL ? (*jni)->GetStaticFieldID(jni, class, name, type) : NULL;
    jobject value = !jr_vm_caught(jni) && field != NULL
                        ? (*jni)->GetStaticObjectField(jni, class, field)
                        : NULL;
    (*jni)->DeleteLocalRef(jni, class);
    return value;
}

static bool find_thread_field(JNIEnv *jni, jfieldID *field, const char *name, const char *type)
{
    return (*field = jr_vm_find_field(jni, "java/lang/Thread", name, type)) != NULL;
}

/* The extension loader is an ancestor of the system loader, which a program may replace. */
static jobject extension_loader(JNIEnv *jni)
{
    static const char type[] = "Ljava/lang/ClassLoader;";
    jfieldID parent = jr_vm_find_field(jni, "java/lang/ClassLoader", "parent", type);
    jobject loader =
        parent != NULL ? jr_vm_read_static(jni, "java/lang/ClassLoader", "scl", type) : NULL;
    while (!jr_vm_is_jdk_loader(jni, loader)) {
        jobject child = loader;
        loader = (*jni)->GetObjectField(jni, child, parent);
        (*jni)->DeleteLocalRef(jni, child);
    }
    return loader;
}

/* By fields, since ClassLoader's methods would ask a security manager. */
static jobject keep_platform_loader(JNIEnv *jni)
{
    jobject loader =
        jr_vm.version >= FIRST_JDK_WITH_MODULES
            ? jr_vm_read_static(jni, "jdk/internal/loader/ClassLoaders", "PLATFORM_LOADER",
                                "Ljdk/internal/loader/ClassLoaders$PlatformClassLoader;")
            : extension_loader(jni);
    jobject kept = (*jni)->NewGlobalRef(jni, loader);
    (*jni)->DeleteLocalRef(jni, loader);
    return kept;
}

bool jr_vm_start(JNIEnv *jni)
{
    *(void **)&current_thread = jr_hotspot_symbol("JVM_CurrentThread");
    *(void **)&current_carrier = jr_hotspot_symbol("JVM_CurrentCarrierThread");
    *(void **)&find_boot_class = jr_hotspot_symbol("JVM_FindClassFromBootLoader");
    *(void **)&holds_lock = jr_hotspot_symbol("JVM_HoldsLock");
    if (current_thread == NULL || holds_lock == NULL || find_boot_class == NULL)
        return false;
    jr_references_start(jr_vm.version);
    if (jr_vm.platform_loader == NULL)
        jr_vm.platform_loader = keep_platform_loader(jni);
    return find_thread_field(jni, &jr_vm.thread_id, "tid", "J") &&
           find_thread_field(jni, &jr_vm.vm_thread, "eetop", "J") &&
           find_thread_field(jni, &jr_vm.thread_name, "name", "Ljava/lang/String;") &&
           find_thread_field(jni, &jr_vm.park_blocker, "parkBlocker", "Ljava/lang/Object;") &&
           (jr_vm.version < FIRST_JDK_WITH_INTERRUPTED_FIELD ||
            find_thread_field(jni, &jr_vm.interrupted, "interrupted", "Z"));
}

void jr_vm_free(void *memory)
{
    (*jr_vm.jvmti)->Deallocate(jr_vm.jvmti, memory);
}

char *jr_vm_class_name(jclass class)
{
    char *name = NULL;
    if ((*jr_vm.jvmti)->GetClassSignature(jr_vm.jvmti, class, &name, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    if (name[0] == 'L') {
        const size_t length = strlen(name) - strlen("L;");
        memmove(name, name + 1, length);
        name[length] = '\0';
    }
    return name;
}

bool jr_vm_is_jdk_loader(JNIEnv *jni, jobject loader)
{
    if (loader == NULL)
        return true;
    jclass class = (*jni)->GetObjectClass(jni, loader);
    char *name = jr_vm_class_name(class);
    const bool found = name != NULL &&
                       (strcmp(name, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") == 0 ||
                        strcmp(name, "sun/misc/Launcher$ExtClassLoader") == 0);
    jr_vm_free(name);
    (*jni)->DeleteLocalRef(jni, class);
    return found;
}

char *jr_vm_copy_string(JNIEnv *jni, jstring string)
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

enum jr_thread_state jr_vm_state_of(jint state)
{
    if ((state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0)
        return JR_BLOCKED;
    if ((state & JVMTI_THREAD_STATE_SLEEPING) != 0)
        return JR_SLEEPING;
    if ((state & JVMTI_THREAD_STATE_PARKED) != 0)
        return JR_PARKED;
    return (state & JVMTI_THREAD_STATE_WAITING) != 0 ? JR_WAITING : JR_RUNNING;
}

jthread jr_vm_current_thread(JNIEnv *jni)
{
    return current_thread(jni, NULL);
}

jthread jr_vm_current_platform_thread(JNIEnv *jni)
{
    return (current_carrier != NULL ? current_carrier : current_thread)(jni, NULL);
}

char *jr_vm_thread_name(JNIEnv *jni, jthread thread)
{
    jstring name = (*jni)->GetObjectField(jni, thread, jr_vm.thread_name);
    char *text = jr_vm_copy_string(jni, name);
    (*jni)->DeleteLocalRef(jni, name);
    return text;
}

bool jr_vm_holds_lock(JNIEnv *jni, jobject object)
{
    return holds_lock(jni, NULL, object);
}

bool jr_vm_is_interrupted(JNIEnv *jni, jthread thread)
{
    if (jr_vm.interrupted != NULL)
        return (*jni)->GetBooleanField(jni, thread, jr_vm.interrupted);
    jint state = 0;
    (*jr_vm.jvmti)->GetThreadState(jr_vm.jvmti, thread, &state);
    return (state & JVMTI_THREAD_STATE_INTERRUPTED) != 0;
}

uint64_t jr_vm_thread_id(JNIEnv *jni, jthread thread)
{
    return (uint64_t)(*jni)->GetLongField(jni, thread, jr_vm.thread_id);
}

const uint8_t *jr_vm_vm_thread(JNIEnv *jni, jthread thread)
{
    return (const uint8_t *)(*jni)->GetLongField(jni, thread, jr_vm.vm_thread);
}
