#include "agent/jvm/loaded.h"

#include "base/array.h"

#include <stdlib.h>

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

/* Global references: -Xcheck:jni would count local ones against the hook that runs under them. */
struct batch {
    const struct jr_retransformation *job;
    JR_ARRAY(jclass) classes;
    bool is_short;
};

static void add_if_wanted(void *context, JNIEnv *jni, jclass class)
{
    struct batch *batch = context;
    if (batch->job->wants(batch->job->context, jni, class))
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        batch->is_short |= !JR_PUSH(batch->classes, (*jni)->NewGlobalRef(jni, class));
}

/* One refused class fails its whole batch, which is then halved until that class is alone. */
static void retransform(JNIEnv *jni, const struct jr_retransformation *job, const jclass *classes,
                        jint count)
{
    if (count == 0 ||
        (*job->jvmti)->RetransformClasses(job->jvmti, count, classes) == JVMTI_ERROR_NONE)
        return;
    if (count > 1) {
        retransform(jni, job, classes, count / 2);
        retransform(jni, job, classes + count / 2, count - count / 2);
    } else if (job->refused != NULL) {
        job->refused(job->context, jni, classes[0]);
    }
}

bool jr_retransform_classes(JNIEnv *jni, const struct jr_retransformation *job)
{
    struct batch batch = {.job = job};
    const bool listed = jr_visit_classes(jni, add_if_wanted, &batch) && !batch.is_short;
    if (listed)
        retransform(jni, job, batch.classes.items, (jint)batch.classes.count);
    for (size_t i = 0; i < batch.classes.count; i++)
        (*jni)->DeleteGlobalRef(jni, batch.classes.items[i]);
    free((void *)batch.classes.items);
    return listed;
}
