#include "agent/probes/probe.h"

#include "classfile/rewrite.h"

static const uint8_t class_file[] = {
#include "src/java/probe.inc"
};

/* Looking a native up runs Java code, which fails on a full stack and may have probes itself. */
static void link_native(JNIEnv *jni, jclass class, jmethodID method)
{
    static const jvalue zeros[JR_MAX_HOOK_ARGUMENTS];
    jboolean is_native = JNI_FALSE;
    (*jr_vm.jvmti)->IsMethodNative(jr_vm.jvmti, method, &is_native);
    if (is_native)
        (*jni)->CallStaticVoidMethodA(jni, class, method, zeros);
}

bool jr_probe_define(JNIEnv *jni)
{
    jclass class = (*jni)->DefineClass(jni, JR_PROBE_CLASS, NULL, (const jbyte *)class_file,
                                       sizeof class_file);
    /* Asking for a method prepares the class, which JVMTI needs in order to list them. */
    if (class != NULL)
        (void)(*jni)->GetStaticMethodID(jni, class, "exit", "(I)V");
    jint count = 0;
    jmethodID *methods = NULL;
    bool linked =
        !jr_vm_caught(jni) &&
        (*jr_vm.jvmti)->GetClassMethods(jr_vm.jvmti, class, &count, &methods) == JVMTI_ERROR_NONE;
    for (jint i = 0; linked && i < count; i++) {
        link_native(jni, class, methods[i]);
        linked = !jr_vm_caught(jni);
    }
    jr_vm_free((void *)methods);
    return linked;
}
