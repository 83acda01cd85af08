#include "agent/jvm/fields.h"

#include "agent/hotspot/structs.h"
#include "agent/kernel/memory.h"
#include "base/array.h"

static struct {
    size_t size;
    uint64_t base;
    uint64_t shift;
} encoding;

static uint64_t peek_field(uint64_t object, jfieldID field, size_t size)
{
    return object != 0 ? jr_memory_peek(object + jr_fields_offset(field), size) : 0;
}

uint64_t jr_fields_address(jobject reference)
{
    return jr_memory_peek((uintptr_t)reference >> JR_JNI_FLAG_BITS << JR_JNI_FLAG_BITS,
                          sizeof(uint64_t));
}

uint64_t jr_fields_object(uint64_t object, jfieldID field)
{
    const uint64_t encoded = peek_field(object, field, encoding.size);
    return encoded != 0 ? encoding.base + (encoded << encoding.shift) : 0;
}

uint64_t jr_fields_long(uint64_t object, jfieldID field)
{
    return peek_field(object, field, sizeof(uint64_t));
}

static void assume_compression(void)
{
    static const char *const places[][3] = {
        {"CompressedOops", "_base", "_shift"},
        {"CompressedOops", "_narrow_oop._base", "_narrow_oop._shift"},
        {"Universe", "_narrow_oop._base", "_narrow_oop._shift"},
    };
    encoding.size = sizeof(uint32_t);
    for (size_t i = 0; i < JR_COUNT(places); i++) {
        const uint8_t *base = jr_hotspot_static(places[i][0], places[i][1]);
        const uint8_t *shift = jr_hotspot_static(places[i][0], places[i][2]);
        if (base != NULL && shift != NULL) {
            encoding.base = jr_hotspot_word(base, 0);
            encoding.shift = jr_memory_peek((uintptr_t)shift, sizeof(int32_t));
            return;
        }
    }
}

static bool leads_to(jthread thread, jstring name)
{
    const uint64_t found = jr_fields_object(jr_fields_address(thread), jr_vm.thread_name);
    return found != 0 && found == jr_fields_address(name);
}

/* Tries each encoding on a field whose value JNI gives too. */
bool jr_fields_start(JNIEnv *jni)
{
    jthread thread = jr_vm_current_thread(jni);
    jstring name = (*jni)->GetObjectField(jni, thread, jr_vm.thread_name);
    encoding.size = sizeof(uint64_t);
    encoding.base = encoding.shift = 0;
    if (!leads_to(thread, name))
        assume_compression();
    const bool works =
        leads_to(thread, name) &&
        jr_fields_long(jr_fields_address(thread), jr_vm.thread_id) == jr_vm_thread_id(jni, thread);
    (*jni)->DeleteLocalRef(jni, name);
    (*jni)->DeleteLocalRef(jni, thread);
    return works;
}
