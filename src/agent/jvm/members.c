#include "agent/jvm/members.h"

#include "agent/jvm/method_ids.h"

#include "base/strings.h"

#include <string.h>

jfieldID jr_declared_field(jclass class, const char *name)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    jint count = 0;
    jfieldID *fields = NULL;
    if ((*jvmti)->GetClassFields(jvmti, class, &count, &fields) != JVMTI_ERROR_NONE)
        return NULL;
    jfieldID found = NULL;
    for (jint i = 0; i < count && found == NULL; i++) {
        char *own = NULL;
        if ((*jvmti)->GetFieldName(jvmti, class, fields[i], &own, NULL, NULL) == JVMTI_ERROR_NONE &&
            strcmp(own, name) == 0)
            found = fields[i];
        jr_vm_free(own);
    }
    jr_vm_free((void *)fields);
    return found;
}

bool jr_class_name_fits(const char *pattern, const char *name)
{
    return *pattern == '/' ? jr_has_suffix(name, pattern) : strcmp(name, pattern) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as types extend each other */
jclass jr_find_supertype(JNIEnv *jni, jclass class, const char *pattern)
{
    char *name = jr_vm_class_name(class);
    const bool fits = name != NULL && jr_class_name_fits(pattern, name);
    jr_vm_free(name);
    if (fits)
        return (*jni)->NewLocalRef(jni, class);
    if ((*jni)->PushLocalFrame(jni, 2) != JNI_OK) {
        jr_vm_drop_own_failure(jni);
        return NULL;
    }
    jint count = 0;
    jclass *interfaces = NULL;
    (void)(*jr_vm.jvmti)->GetImplementedInterfaces(jr_vm.jvmti, class, &count, &interfaces);
    jr_vm_expect_references(jni, count);
    jclass superclass = (*jni)->GetSuperclass(jni, class);
    jclass found = superclass != NULL ? jr_find_supertype(jni, superclass, pattern) : NULL;
    for (jint i = 0; i < count && found == NULL; i++)
        found = jr_find_supertype(jni, interfaces[i], pattern);
    jr_vm_free((void *)interfaces);
    return (*jni)->PopLocalFrame(jni, found);
}

bool jr_method_names_read(struct jr_method_names *names, JNIEnv *jni, jmethodID method)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    jclass class = NULL;
    *names = (struct jr_method_names){0};
    if (!jr_method_id_is_valid(method) ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return false;
    names->class_name = jr_vm_class_name(class);
    (*jni)->DeleteLocalRef(jni, class);
    return names->class_name != NULL &&
           (*jvmti)->GetMethodName(jvmti, method, &names->name, &names->descriptor, NULL) ==
               JVMTI_ERROR_NONE;
}

void jr_method_names_free(const struct jr_method_names *names)
{
    jr_vm_free(names->class_name);
    jr_vm_free(names->name);
    jr_vm_free(names->descriptor);
}
