#include "agent/jvm/headers.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/structs.h"
#include "agent/jvm/fields.h"

#include <stdatomic.h>

enum {
    MARK_OFFSET = 0,
    CLASS_OFFSET = 8,
    COMPACT_CLASS_SHIFT = 42,
    /* A thread can wait only on an inflated monitor, which the mark's low bits show. */
    LOCK_MASK = 3,
    INFLATED = 2,
};

/* The JVM's count of the classes that it has unloaded; NULL while headers are unknown. */
static const uint8_t *_Atomic unloaded_classes;
static bool is_compact;

static uint64_t word_at(JNIEnv *jni, jobject object, uint64_t offset)
{
    return (uint64_t)(*jni)->GetLongField(jni, object, jr_fields_id_at(offset));
}

static uint32_t class_word(JNIEnv *jni, jobject object)
{
    return (uint32_t)(is_compact ? word_at(jni, object, MARK_OFFSET) >> COMPACT_CLASS_SHIFT
                                 : word_at(jni, object, CLASS_OFFSET));
}

/*
 * The JVM looks a field's id up under -Xcheck:jni, and while any agent watches a field. That takes
 * a capability which stays on offer only if an agent asked for it at the start.
 */
static bool looks_fields_up(void)
{
    jvmtiCapabilities offered;
    return jr_hotspot_flag_is_set("CheckJNICalls") || jr_hotspot_flag_is_set("VerifyJNIFields") ||
           (*jr_vm.jvmti)->GetPotentialCapabilities(jr_vm.jvmti, &offered) != JVMTI_ERROR_NONE ||
           offered.can_generate_field_access_events;
}

static bool tells_classes_apart(JNIEnv *jni)
{
    jthread thread = jr_vm_current_thread(jni);
    jclass class = (*jni)->GetObjectClass(jni, thread);
    jclass class_of_classes = (*jni)->GetObjectClass(jni, class);
    const bool tells = class_word(jni, class) == class_word(jni, class_of_classes) &&
                       class_word(jni, class) != class_word(jni, thread);
    (*jni)->DeleteLocalRef(jni, class_of_classes);
    (*jni)->DeleteLocalRef(jni, class);
    (*jni)->DeleteLocalRef(jni, thread);
    return tells;
}

void jr_headers_start(JNIEnv *jni)
{
    const bool knows_ids = jr_fields_id_at(jr_fields_offset(jr_vm.thread_id)) == jr_vm.thread_id;
    is_compact = jr_hotspot_flag_is_set("UseCompactObjectHeaders");
    if (!jr_vm.is_untested && knows_ids &&
        (is_compact || jr_hotspot_flag_is_set("UseCompressedClassPointers")) &&
        !looks_fields_up() && tells_classes_apart(jni))
        unloaded_classes = jr_counter_find("java.cls.unloadedClasses", 0);
}

/* The JVM counts a class as unloaded before another can take its place. */
uint64_t jr_class_key(JNIEnv *jni, jobject object)
{
    const uint8_t *unloaded = unloaded_classes;
    return unloaded != NULL ? jr_hotspot_word(unloaded, 0) << 32 | class_word(jni, object) : 0;
}

bool jr_may_have_waiters(JNIEnv *jni, jobject object)
{
    return unloaded_classes == NULL || (word_at(jni, object, MARK_OFFSET) & LOCK_MASK) == INFLATED;
}
