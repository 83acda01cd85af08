#include "agent/probes/probe.h"

#include "agent/hotspot/structs.h"
#include "agent/jvm/fields.h"
#include "agent/jvm/unsafe.h"
#include "base/array.h"
#include "classfile/bytes.h"
#include "classfile/plan.h"

#include <stdlib.h>

#define DOWNCALLS_CLASS "java/lang/invoke/JRastroDowncalls"
#define ANNOTATION(name) "Ljdk/internal/vm/annotation/" name ";"

enum {
    /* Those whose way of calling a downcall's stub is known here. */
    FIRST_JDK_WITH_DOWNCALLS = 21,
    LAST_JDK_WITH_DOWNCALLS = 27,
    /*
     * Earlier JDKs have critical natives too, but lock the collector out while a thread is in one,
     * so that System.gc() does nothing.
     */
    FIRST_JDK_WITH_SAFE_CRITICAL_NATIVES = 16,
    LAST_JDK_WITH_CRITICAL_NATIVES = 17,
    /* A native is compiled after some 250 calls, or 10,000 without tiered compilation. */
    CALLS_UNTIL_COMPILED = 20000,
    CRITICAL_PROBES = 3,
    UTF8_TAG = 1,
};

static const uint8_t probe_class_file[] = {
#include "src/java/probe.inc"
};

static const uint8_t downcalls_class_file[] = {
#include "src/java/downcalls.inc"
};

/* What the probe class's source names, and what that was called up to some JDK. */
static const struct {
    const char *name;
    const char *older_name;
    int32_t last_jdk;
} older_names[] = {
    {"jdk/internal/misc/Unsafe", "sun/misc/Unsafe", 8},
    {"Ljdk/internal/misc/Unsafe;", "Lsun/misc/Unsafe;", 8},
    {"()Ljdk/internal/misc/Unsafe;", "()Lsun/misc/Unsafe;", 8},
    /* JDK 8 goes through JNI, where one more call in front of a probe costs more than it saves. */
    {ANNOTATION("DontInline"), "Ljava/lang/invoke/ForceInline;", 8},
    {ANNOTATION("ForceInline"), "Ljava/lang/invoke/ForceInline;", 8},
    {ANNOTATION("Stable"), "Ljava/lang/invoke/Stable;", 8},
    {ANNOTATION("Hidden"), "Ljava/lang/invoke/LambdaForm$Hidden;", 12},
    {"currentCarrierThread", "currentThread", JR_FIRST_JDK_WITH_CARRIERS - 1},
};

/* Only under the second names does the JVM find critical natives for them. */
static const char *const plain_probes[CRITICAL_PROBES] = {"tryEnter", "tryExit", "tryLeaf"};
static const char *const critical_natives[CRITICAL_PROBES] = {"criticalEnter", "criticalExit",
                                                              "criticalLeaf"};

static bool has_downcalls;

static bool must_use_jni(void)
{
#if defined(__x86_64__)
    const char *way = getenv("JRASTRO_PROBE_CALL");
    return jr_vm.is_untested || (way != NULL && strcmp(way, "jni") == 0);
#else
    /* On AArch64, HotSpot aborts as it compiles a critical native, and its downcalls differ. */
    return true;
#endif
}

static ptrdiff_t pending_exception_offset(void)
{
    return jr_hotspot_offset("ThreadShadow", "_pending_exception");
}

static bool has_critical_natives(void)
{
    return jr_vm.version >= FIRST_JDK_WITH_SAFE_CRITICAL_NATIVES &&
           jr_vm.version <= LAST_JDK_WITH_CRITICAL_NATIVES && !must_use_jni() &&
           pending_exception_offset() > 0;
}

JR_PROBE(jlong, pendingExceptionOffset)
{
    (void)jni;
    return has_critical_natives() ? pending_exception_offset() : 0;
}

JR_PROBE(jlong, vmThreadOffset)
{
    (void)jni;
    return (jlong)jr_fields_offset(jr_vm.vm_thread);
}

JR_PROBE(void, throwPending)
{
    (void)jni;
}

/* Calls each probe until it answers as a critical one, up to so many times. */
static bool are_critical(JNIEnv *jni, jclass class, const char *const *names, uint32_t attempts)
{
    bool critical = true;
    for (size_t i = 0; critical && i < CRITICAL_PROBES; i++) {
        jmethodID method = (*jni)->GetStaticMethodID(jni, class, names[i], "(I)I");
        critical = false;
        for (uint32_t left = attempts; !jr_vm_caught(jni) && !critical && left > 0; left--)
            critical =
                (*jni)->CallStaticIntMethod(jni, class, method, JR_PROBE_CHECK) == JR_PROBE_CHECK;
    }
    return critical;
}

/* The JVM reads the flag when it compiles a native, so it is on only until ours are compiled. */
bool jr_probe_make_critical(JNIEnv *jni)
{
    bool *flag = has_critical_natives() ? jr_hotspot_flag("CriticalJNINatives") : NULL;
    jclass class = flag != NULL ? (*jni)->FindClass(jni, JR_PROBE_CLASS) : NULL;
    if (class == NULL)
        return has_downcalls;
    const bool before = *flag;
    *flag = true;
    const bool compiled = are_critical(jni, class, critical_natives, CALLS_UNTIL_COMPILED);
    *flag = before;
    return compiled;
}

jobject jr_probe_entry_point(JNIEnv *jni, jr_downcall *function)
{
    jclass class = (*jni)->FindClass(jni, "jdk/internal/foreign/abi/NativeEntryPoint");
    jfieldID address =
        class != NULL ? (*jni)->GetFieldID(jni, class, "downcallStubAddress", "J") : NULL;
    jobject entry_point = address != NULL ? (*jni)->AllocObject(jni, class) : NULL;
    return entry_point != NULL &&
                   jr_unsafe_put_long(jni, entry_point, (jlong)jr_fields_offset(address),
                                      (jlong)function)
               ? entry_point
               : NULL;
}

static bool define_downcalls(JNIEnv *jni)
{
    if (jr_vm.version < FIRST_JDK_WITH_DOWNCALLS || jr_vm.version > LAST_JDK_WITH_DOWNCALLS ||
        must_use_jni())
        return false;
    jclass class =
        (*jni)->DefineClass(jni, DOWNCALLS_CLASS, NULL, (const jbyte *)downcalls_class_file,
                            sizeof downcalls_class_file);
    return !jr_vm_caught(jni) && are_critical(jni, class, plain_probes, 1);
}

static void add_constant(struct jr_buffer *out, const char *text)
{
    jr_buffer_u1(out, UTF8_TAG);
    jr_buffer_u2(out, strlen(text));
    jr_buffer_chunk(out, jr_chunk_of(text));
}

static void rename_constant(struct jr_buffer *class_file, const char *name, const char *new_name)
{
    struct jr_buffer constant = {0};
    add_constant(&constant, name);
    const uint8_t *found =
        constant.failed || class_file->failed
            ? NULL
            : memmem(class_file->bytes, class_file->size, constant.bytes, constant.size);
    struct jr_buffer renamed = {.failed = found == NULL};
    if (found != NULL) {
        struct jr_chunk rest = jr_buffer_contents(class_file);
        jr_buffer_chunk(&renamed, jr_chunk_take(&rest, (size_t)(found - class_file->bytes)));
        jr_chunk_take(&rest, constant.size);
        add_constant(&renamed, new_name);
        jr_buffer_chunk(&renamed, rest);
    }
    jr_buffer_close(&constant);
    jr_buffer_close(class_file);
    *class_file = renamed;
}

static jclass define_probe_class(JNIEnv *jni)
{
    struct jr_buffer bytes = {0};
    jr_buffer_append(&bytes, probe_class_file, sizeof probe_class_file);
    for (size_t i = 0; i < JR_COUNT(older_names); i++)
        if (jr_vm.version <= older_names[i].last_jdk)
            rename_constant(&bytes, older_names[i].name, older_names[i].older_name);
    for (size_t i = 0; has_critical_natives() && i < CRITICAL_PROBES; i++)
        rename_constant(&bytes, plain_probes[i], critical_natives[i]);
    if (!has_downcalls)
        rename_constant(&bytes, DOWNCALLS_CLASS, JR_PROBE_CLASS);
    jclass class = bytes.failed
                       ? NULL
                       : (*jni)->DefineClass(jni, JR_PROBE_CLASS, NULL, (const jbyte *)bytes.bytes,
                                             (jsize)bytes.size);
    jr_buffer_close(&bytes);
    return class;
}

/* Looking a native up runs Java code, which fails on a full stack and may have probes itself. */
static void link_native(JNIEnv *jni, jclass class, jmethodID method)
{
    static const jvalue zeros[JR_MAX_HOOK_ARGUMENTS + 1];
    jboolean is_native = JNI_FALSE;
    (*jr_vm.jvmti)->IsMethodNative(jr_vm.jvmti, method, &is_native);
    if (is_native)
        (*jni)->CallStaticVoidMethodA(jni, class, method, zeros);
}

bool jr_probe_define(JNIEnv *jni)
{
    has_downcalls = define_downcalls(jni);
    jclass class = define_probe_class(jni);
    /* Asking for a method prepares the class, which JVMTI needs in order to list them. */
    if (class != NULL)
        (void)(*jni)->GetStaticMethodID(jni, class, "exit", "(I)V");
    jint count = 0;
    jmethodID *methods = NULL;
    bool linked =
        !jr_vm_caught(jni) && class != NULL &&
        (*jr_vm.jvmti)->GetClassMethods(jr_vm.jvmti, class, &count, &methods) == JVMTI_ERROR_NONE;
    for (jint i = 0; linked && i < count; i++) {
        link_native(jni, class, methods[i]);
        linked = !jr_vm_caught(jni);
    }
    jr_vm_free((void *)methods);
    return linked;
}

bool jr_probe_owns_class(const char *name)
{
    return strcmp(name, JR_PROBE_CLASS) == 0 || strcmp(name, DOWNCALLS_CLASS) == 0;
}
