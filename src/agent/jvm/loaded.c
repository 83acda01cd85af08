#include "agent/jvm/loaded.h"

typedef jvmtiError JNICALL lister(jvmtiEnv *jvmti, jint *count, jobject **items);

static bool visit_all(JNIEnv *jni, lister *list, jr_visitor *visit, void *context)
{
    if ((*jni)->PushLocalFrame(jni, 1) != JNI_OK)
        return false;
    jint count = 0;
    jobject *items = NULL;
    const bool listed = list(jr_vm.jvmti, &count, &items) == JVMTI_ERROR_NONE;
    jr_vm_expect_references(jni, count);
    for (jint i = 0; i < count; i++)
        visit(context, jni, items[i]);
    jr_vm_free((void *)items);
    (*jni)->PopLocalFrame(jni, NULL);
    return listed;
}

bool jr_visit_classes(JNIEnv *jni, jr_visitor *visit, void *context)
{
    return visit_all(jni, (*jr_vm.jvmti)->GetLoadedClasses, visit, context);
}

bool jr_visit_threads(JNIEnv *jni, jr_visitor *visit, void *context)
{
    return visit_all(jni, (*jr_vm.jvmti)->GetAllThreads, visit, context);
}
