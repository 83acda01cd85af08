#include "agent/recording/intern.h"

#include "agent/jvm/members.h"

#include <stdlib.h>

uint32_t jr_intern_string(struct jr_recording *recording, JNIEnv *jni, jstring string)
{
    char *text = jr_vm_copy_string(jni, string);
    const uint32_t id = text != NULL ? jr_names_text(&recording->names, text) : 0;
    free(text);
    return id;
}

uint32_t jr_intern_class(struct jr_recording *recording, jclass class)
{
    char *name = jr_vm_class_name(class);
    const uint32_t id = name != NULL ? jr_names_class(&recording->names, name) : 0;
    jr_vm_free(name);
    return id;
}

uint32_t jr_intern_class_of(struct jr_recording *recording, JNIEnv *jni, jobject object)
{
    jclass class = (*jni)->GetObjectClass(jni, object);
    const uint32_t id = jr_intern_class(recording, class);
    (*jni)->DeleteLocalRef(jni, class);
    return id;
}

uint32_t jr_intern_method(struct jr_recording *recording, JNIEnv *jni, jmethodID method)
{
    struct jr_method_names names;
    const uint32_t id =
        jr_method_names_read(&names, jni, method)
            ? jr_names_method(&recording->names, names.class_name, names.name, names.descriptor)
            : 0;
    jr_method_names_free(&names);
    return id;
}

/*
 * An object's tag has its monitor's id in the low half, and its other lock's in the high. A shared
 * side is in the tags of the source that meets those.
 */
static uint32_t tag_shift(enum jr_lock_kind kind)
{
    return kind == JR_LOCK_MONITOR ? 0 : 32;
}

static jvmtiEnv *tags_for(const struct jr_recording *recording, enum jr_lock_kind kind)
{
    return kind == JR_LOCK_JUC_SHARED ? recording->sources[JR_SOURCE_synchronizers].jvmti
                                      : recording->jvmti;
}

static uint64_t tag_of(jvmtiEnv *tags, jobject object)
{
    jlong tag = 0;
    (*tags)->GetTag(tags, object, &tag);
    return (uint64_t)tag;
}

uint32_t jr_intern_find_lock(struct jr_recording *recording, jobject object, enum jr_lock_kind kind)
{
    return (uint32_t)(tag_of(tags_for(recording, kind), object) >> tag_shift(kind));
}

uint32_t jr_intern_lock(struct jr_recording *recording, JNIEnv *jni, jobject object,
                        enum jr_lock_kind kind)
{
    uint32_t id = jr_intern_find_lock(recording, object, kind);
    if (id != 0 || jr_store_halted(&recording->store))
        return id;
    const struct jr_event lock = {
        .kind = JR_EVENT_LOCK,
        .lock = {.class_name = jr_intern_class_of(recording, jni, object), .kind = kind}};

    pthread_mutex_lock(&recording->tagging);
    jvmtiEnv *tags = tags_for(recording, kind);
    const uint64_t tag = tag_of(tags, object);
    id = (uint32_t)(tag >> tag_shift(kind));
    if (id == 0) {
        id = jr_names_define(&recording->names, lock);
        (*tags)->SetTag(tags, object, (jlong)(tag | (uint64_t)id << tag_shift(kind)));
    }
    pthread_mutex_unlock(&recording->tagging);
    return id;
}
