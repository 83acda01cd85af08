#include "agent/probes/natives.h"

#include "agent/hotspot/metadata.h"
#include "agent/jvm/unsafe.h"
#include "agent/probes/probe.h"

#include <dlfcn.h>
#include <string.h>

static _Thread_local const struct jr_native *pending;

/* NULL unless that is in a library. The id and the library show that the layout is as assumed. */
static void *bound_function(JNIEnv *jni, jclass class, jmethodID id)
{
    const uint8_t *klass = jr_metadata_start() ? jr_klass_of(jni, class) : NULL;
    for (size_t i = 0; klass != NULL && i < jr_metadata_method_count(klass); i++) {
        const uint8_t *method = jr_metadata_method(klass, i);
        if (jr_metadata_method_id(klass, method) != id)
            continue;
        void *function = jr_metadata_native_function(method);
        Dl_info library;
        return dladdr(function, &library) != 0 ? function : NULL;
    }
    return NULL;
}

/* Called from the probe class, since the JVM warns when any but the JDK's code does this. */
JR_PROBE(void, registerWrapper, jclass class)
{
    if (pending == NULL)
        return;
    JNINativeMethod method = {(char *)pending->name, (char *)pending->descriptor, NULL};
    memcpy(&method.fnPtr, &pending->wrapper, sizeof method.fnPtr);
    (void)(*jni)->RegisterNatives(jni, class, &method, 1);
}

static bool rebind(JNIEnv *jni, jclass class, const struct jr_native *native)
{
    jclass probe = jr_vm_find_class(jni, JR_PROBE_CLASS);
    jmethodID wrap = probe != NULL
                         ? (*jni)->GetStaticMethodID(jni, probe, "wrap", "(Ljava/lang/Class;)V")
                         : NULL;
    pending = native;
    if (wrap != NULL)
        (*jni)->CallStaticVoidMethod(jni, probe, wrap, class);
    pending = NULL;
    const bool failed = jr_vm_caught(jni);
    (*jni)->DeleteLocalRef(jni, probe);
    return !failed;
}

bool jr_native_wrap(JNIEnv *jni, const struct jr_native *native)
{
    void **original = native->original;
    if (*original != NULL)
        return true;
    jclass class = jr_vm_find_class(jni, native->class_name);
    jmethodID method = NULL;
    if (class != NULL)
        method = (native->is_static ? (*jni)->GetStaticMethodID : (*jni)->GetMethodID)(
            jni, class, native->name, native->descriptor);
    jboolean is_native = JNI_FALSE;
    if (!jr_vm_caught(jni) && method != NULL)
        (*jr_vm.jvmti)->IsMethodNative(jr_vm.jvmti, method, &is_native);
    if (is_native)
        *original = bound_function(jni, class, method);
    if (*original != NULL && !rebind(jni, class, native))
        *original = NULL;
    (*jni)->DeleteLocalRef(jni, class);
    return *original != NULL;
}
