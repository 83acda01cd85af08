#include "agent/groups/vm/members.h"

bool jr_visit_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni, jr_class_visitor *visit)
{
    jint count = 0;
    jclass *classes = NULL;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return false;
    jr_jvm_expect_references(jni, count);
    for (jint i = 0; i < count; i++) {
        visit(jvmti, jni, NULL, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    jr_jvm_free((void *)classes);
    return true;
}

jfieldID jr_declared_field(jclass class, const char *name)
{
    jvmtiEnv *jvmti = jr_jvm.jvmti;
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
        jr_jvm_free(own);
    }
    jr_jvm_free((void *)fields);
    return found;
}

char *jr_with_dots(char *class_name)
{
    for (char *slash = class_name; (slash = strchr(slash, '/')) != NULL;)
        *slash = '.';
    return class_name;
}

char *jr_copy_string(JNIEnv *jni, jstring string)
{
    const char *characters = (*jni)->GetStringUTFChars(jni, string, NULL);
    if (jr_jvm_caught(jni) || characters == NULL)
        return NULL;
    char *copy = strdup(characters);
    (*jni)->ReleaseStringUTFChars(jni, string, characters);
    return copy;
}
