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
 * In the recording's tags, an object has its monitor's id in the low half, and its other lock's in
 * the high. The id of a lock's read side is in `shared_lock_tags`.
 */
static struct jr_tag_place place_of(const struct jr_recording *recording, enum jr_lock_kind kind)
{
    return (struct jr_tag_place){kind == JR_LOCK_JUC_SHARED ? recording->shared_lock_tags
                                                            : recording->jvmti,
                                 kind == JR_LOCK_MONITOR ? 0 : 32};
}

uint32_t jr_intern_find_lock(struct jr_recording *recording, jobject object, enum jr_lock_kind kind)
{
    const uint32_t id = jr_tag_get_id(place_of(recording, kind), object);
    return jr_names_renew(&recording->names, JR_TABLE_LOCK, id) ? id : 0;
}

struct new_lock {
    struct jr_names *names;
    struct jr_event definition;
};

static uint32_t define_lock(void *context)
{
    const struct new_lock *lock = context;
    return jr_names_define(lock->names, lock->definition);
}

uint32_t jr_intern_lock(struct jr_recording *recording, JNIEnv *jni, jobject object,
                        enum jr_lock_kind kind)
{
    const uint32_t id = jr_tag_get_id(place_of(recording, kind), object);
    if (jr_names_renew(&recording->names, JR_TABLE_LOCK, id) || jr_store_halted(&recording->store))
        return id;
    struct new_lock lock = {
        &recording->names,
        {.kind = JR_EVENT_LOCK, .lock = {id, jr_intern_class_of(recording, jni, object), kind}}};
    if (id == 0)
        return jr_tag_assign_id(&recording->tagging, jni, place_of(recording, kind), object,
                                define_lock, &lock);
    /* A ring has dropped it, and it comes back under its old number. */
    jr_names_restore(&recording->names, &lock.definition);
    return id;
}
