#include "agent/jvm/snapshot.h"

#include "agent/hotspot/metadata.h"
#include "agent/hotspot/structs.h"
#include "agent/jvm/unsafe.h"

static jfieldID redefinition_count;
static jclass object_class;

/* The JVM exports these for the old verifier. They number a class's methods as its Klass does. */
static jint(JNICALL *count_handlers)(JNIEnv *jni, jclass class, jint method);
static void(JNICALL *read_handler)(JNIEnv *jni, jclass class, jint method, jint index,
                                   jint *handler);
static bool shows_tables;

bool jr_snapshots_start(JNIEnv *jni)
{
    if (object_class != NULL)
        return true;
    *(void **)&count_handlers = jr_hotspot_symbol("JVM_GetMethodIxExceptionTableLength");
    *(void **)&read_handler = jr_hotspot_symbol("JVM_GetMethodIxExceptionTableEntry");
    shows_tables =
        count_handlers != NULL && read_handler != NULL && jr_metadata_start() && !jr_vm.is_untested;
    const jvmtiCapabilities needed = {.can_get_bytecodes = 1, .can_get_constant_pool = 1};
    redefinition_count = jr_vm_find_field(jni, "java/lang/Class", "classRedefinedCount", "I");
    if (redefinition_count != NULL &&
        (*jr_vm.jvmti)->AddCapabilities(jr_vm.jvmti, &needed) == JVMTI_ERROR_NONE)
        object_class = jr_vm_keep_class(jni, "java/lang/Object");
    return object_class != NULL;
}

bool jr_class_is_named(jclass class, const char *name)
{
    char *own = class != NULL && name != NULL ? jr_vm_class_name(class) : NULL;
    const bool is_named = own != NULL && strcmp(own, name) == 0;
    jr_vm_free(own);
    return is_named;
}

bool jr_class_is_linked(jclass class)
{
    jint status = 0;
    (void)(*jr_vm.jvmti)->GetClassStatus(jr_vm.jvmti, class, &status);
    return (status & JVMTI_CLASS_STATUS_PREPARED) != 0;
}

/* The JVM's count takes in those of the superclasses, and an interface's that of Object. */
int32_t jr_class_version(JNIEnv *jni, jclass class)
{
    if ((*jni)->IsSameObject(jni, class, object_class))
        return (*jni)->GetIntField(jni, class, redefinition_count);
    jclass superclass = (*jni)->GetSuperclass(jni, class);
    jclass parent = superclass != NULL ? superclass : object_class;
    jint inherited;
    jint all;
    do {
        inherited = (*jni)->GetIntField(jni, parent, redefinition_count);
        all = (*jni)->GetIntField(jni, class, redefinition_count);
    } while (inherited != (*jni)->GetIntField(jni, parent, redefinition_count));
    (*jni)->DeleteLocalRef(jni, superclass);
    return all - inherited;
}

bool jr_snapshot_pool(struct jr_snapshot *snapshot, jclass class)
{
    *snapshot = (struct jr_snapshot){0};
    jint count = 0;
    jint size = 0;
    unsigned char *bytes = NULL;
    if ((*jr_vm.jvmti)->GetConstantPool(jr_vm.jvmti, class, &count, &size, &bytes) !=
        JVMTI_ERROR_NONE)
        return false;
    jr_buffer_u2(&snapshot->pool, (size_t)count);
    jr_buffer_append(&snapshot->pool, bytes, (size_t)size);
    jr_vm_free(bytes);
    struct jr_chunk input = jr_buffer_contents(&snapshot->pool);
    return jr_pool_read(&snapshot->class.pool, &input) == NULL;
}

/* `method` holds what is known of it so far. The class takes over its handlers. */
static bool add_method(struct jr_live_class *class, jmethodID id, struct jr_live_method method)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    jint size = 0;
    unsigned char *code = NULL;
    const jvmtiError error = (*jvmti)->GetBytecodes(jvmti, id, &size, &code);
    method.code = (struct jr_chunk){.bytes = code, .size = (size_t)size};
    char *name = NULL;
    char *descriptor = NULL;
    const bool added =
        (error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_NATIVE_METHOD) &&
        !method.handlers.failed &&
        (*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL) == JVMTI_ERROR_NONE &&
        jr_live_add(class, name, descriptor, method);
    if (!added) {
        jr_vm_free(code);
        jr_buffer_close(&method.handlers);
    }
    jr_vm_free(name);
    jr_vm_free(descriptor);
    return added;
}

bool jr_snapshot_methods(struct jr_snapshot *snapshot, jclass class)
{
    jint count = 0;
    jmethodID *methods = NULL;
    bool read =
        (*jr_vm.jvmti)->GetClassMethods(jr_vm.jvmti, class, &count, &methods) == JVMTI_ERROR_NONE;
    for (jint i = 0; read && i < count; i++)
        read = add_method(&snapshot->class, methods[i], (struct jr_live_method){0});
    jr_vm_free((void *)methods);
    return read;
}

static void copy_handlers(JNIEnv *jni, jclass class, jint method, struct jr_buffer *out)
{
    const jint count = count_handlers(jni, class, method);
    for (jint i = 0; i < count; i++) {
        jint handler[4];
        read_handler(jni, class, method, i, handler);
        for (size_t part = 0; part < JR_COUNT(handler); part++)
            jr_buffer_u2(out, (size_t)handler[part]);
    }
}

bool jr_snapshot_all(struct jr_snapshot *snapshot, JNIEnv *jni, jclass class, bool with_parameters)
{
    const uint8_t *klass = shows_tables ? jr_klass_of(jni, class) : NULL;
    if (klass == NULL)
        return jr_snapshot_methods(snapshot, class);
    /* Listing the methods gives an id to each but those that the JVM has added itself. */
    jint count = 0;
    jmethodID *ids = NULL;
    bool read =
        (*jr_vm.jvmti)->GetClassMethods(jr_vm.jvmti, class, &count, &ids) == JVMTI_ERROR_NONE;
    jr_vm_free((void *)ids);
    for (size_t i = 0; read && i < jr_metadata_method_count(klass); i++) {
        const uint8_t *method = jr_metadata_method(klass, i);
        jmethodID id = jr_metadata_method_id(klass, method);
        if (id == NULL)
            continue;
        struct jr_live_method live = {0};
        if (with_parameters)
            live.parameters = jr_metadata_parameters(method, &live.parameter_count);
        jr_metadata_annotate_method(method, &live);
        copy_handlers(jni, class, (jint)i, &live.handlers);
        read = add_method(&snapshot->class, id, live);
    }
    snapshot->class.has_tables = true;
    return read && jr_metadata_annotate_class(klass, &snapshot->class);
}

void jr_snapshot_free(struct jr_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->class.methods.count; i++)
        jr_vm_free((void *)snapshot->class.methods.items[i].code.bytes);
    jr_live_close(&snapshot->class);
    jr_buffer_close(&snapshot->pool);
}
