#include "agent/jvm/layouts.h"

#include "agent/jvm/headers.h"
#include "agent/jvm/members.h"
#include "base/strings.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Entries are never freed. Further classes are looked up at each use. */
    MOST_CLASSES = 128,
    STATIC_MODIFIER = 0x0008,
};

struct jr_layout_class {
    struct jr_layout_class *_Atomic next;
    _Atomic uint64_t key; /* the last that its class had */
    bool fits;
    jweak class;
    jfieldID fields[JR_LAYOUT_FIELDS];
};

static bool holds_type(jclass class, jfieldID field, const char *type)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    char *descriptor = NULL;
    jint modifiers = STATIC_MODIFIER;
    (void)(*jvmti)->GetFieldName(jvmti, class, field, NULL, &descriptor, NULL);
    (void)(*jvmti)->GetFieldModifiers(jvmti, class, field, &modifiers);
    const bool holds =
        descriptor != NULL && jr_has_prefix(descriptor, type) && (modifiers & STATIC_MODIFIER) == 0;
    jr_vm_free(descriptor);
    return holds;
}

/* The program's subclass may hide the library's field, so the highest declaration counts. */
static jfieldID find_field(JNIEnv *jni, jclass start, const char *name, const char *type)
{
    jfieldID found = NULL;
    for (jclass class = (*jni)->NewLocalRef(jni, start); class != NULL;
         class = jr_vm_move_to_superclass(jni, class)) {
        jfieldID field = jr_declared_field(class, name);
        if (field != NULL && holds_type(class, field, type))
            found = field;
    }
    return found;
}

static struct jr_layout_class look_up(JNIEnv *jni, const struct jr_layout *layout, jclass class)
{
    struct jr_layout_class found = {.fits = false};
    if ((*jni)->PushLocalFrame(jni, 8) != JNI_OK) {
        jr_vm_drop_own_failure(jni);
        return found;
    }
    jclass supertype =
        layout->supertype != NULL ? jr_find_supertype(jni, class, layout->supertype) : class;
    found.fits = supertype != NULL;
    for (size_t i = 0; found.fits && i < JR_LAYOUT_FIELDS && layout->fields[i].name != NULL; i++) {
        found.fields[i] = find_field(jni, class, layout->fields[i].name, layout->fields[i].type);
        found.fits = found.fields[i] != NULL;
    }
    (void)(*jni)->PopLocalFrame(jni, NULL);
    return found;
}

/* A new class goes last, so that the classes of a server's first requests stay quick to find. */
static void remember(JNIEnv *jni, struct jr_layout_class *_Atomic *end, jclass class,
                     struct jr_layout_class found)
{
    struct jr_layout_class *entry = malloc(sizeof *entry);
    if (entry == NULL)
        return;
    *entry = found;
    entry->class = (*jni)->NewWeakGlobalRef(jni, class);
    struct jr_layout_class *none = NULL;
    if (entry->class == NULL)
        jr_vm_drop_own_failure(jni);
    else if (atomic_compare_exchange_strong(end, &none, entry))
        return;
    else
        (*jni)->DeleteWeakGlobalRef(jni, entry->class);
    free(entry);
}

/* The result is an entry of the layout, or else `spare`. */
static const struct jr_layout_class *class_of(JNIEnv *jni, struct jr_layout *layout, jobject object,
                                              struct jr_layout_class *spare)
{
    const uint64_t key = jr_class_key(jni, object);
    struct jr_layout_class *known;
    for (known = layout->classes; key != 0 && known != NULL; known = known->next)
        if (known->key == key)
            return known;
    jclass class = (*jni)->GetObjectClass(jni, object);
    struct jr_layout_class *_Atomic *link = &layout->classes;
    size_t count = 0;
    for (; (known = *link) != NULL && !jr_vm_refers_to(jni, known->class, class); count++)
        link = &known->next;
    if (known == NULL)
        *spare = look_up(jni, layout, class);
    else if (key != 0)
        known->key = key;
    if (known == NULL && count < MOST_CLASSES)
        remember(jni, link, class, *spare);
    (*jni)->DeleteLocalRef(jni, class);
    return known != NULL ? known : spare;
}

bool jr_layout_read(JNIEnv *jni, struct jr_layout *layout, jobject object, jvalue *values)
{
    if (object == NULL)
        return false;
    struct jr_layout_class spare;
    const struct jr_layout_class *class = class_of(jni, layout, object, &spare);
    for (size_t i = 0; class->fits && i < JR_LAYOUT_FIELDS && class->fields[i] != NULL; i++) {
        if (*layout->fields[i].type == 'I')
            values[i].i = (*jni)->GetIntField(jni, object, class->fields[i]);
        else if (*layout->fields[i].type == 'Z')
            values[i].z = (*jni)->GetBooleanField(jni, object, class->fields[i]);
        else
            values[i].l = (*jni)->GetObjectField(jni, object, class->fields[i]);
    }
    return class->fits;
}

jobject jr_layout_follow(JNIEnv *jni, struct jr_layout *layout, jobject object)
{
    jvalue value = {.l = NULL};
    return jr_layout_read(jni, layout, object, &value) ? value.l : NULL;
}
