#include "agent/jvm/method_ids.h"

#include "agent/hotspot/structs.h"
#include "agent/kernel/memory.h"

enum {
    FIRST_JDK_WITH_SOUND_METHOD_IDS = 23 /* JDK-8313332 */
};

/* The first virtual function of every Method. Zero if ids need no check. */
static uint64_t function_of_methods;
static bool can_peek;

/* Without peeking, the word could be unmapped between the check and the read, but only if its class
 * were unloaded in that moment. */
static uint64_t read_word(uint64_t address)
{
    if (can_peek)
        return jr_memory_peek(address, sizeof address);
    return address % sizeof address == 0 && jr_memory_is_readable(address)
               ? jr_hotspot_word((const uint8_t *)address, 0)
               : 0;
}

/* An id leads to a Method, that to its table of virtual functions, and that to the first. */
static uint64_t first_virtual_function(jmethodID method)
{
    return read_word(read_word(read_word((uintptr_t)method)));
}

void jr_method_ids_start(JNIEnv *jni)
{
    jclass class = jr_vm_find_class(jni, "java/lang/Thread");
    jmethodID run = class != NULL ? (*jni)->GetMethodID(jni, class, "run", "()V") : NULL;
    can_peek = jr_memory_peek((uintptr_t)&jr_vm.version, sizeof jr_vm.version) != 0;
    if (!jr_vm_caught(jni) && jr_vm.version < FIRST_JDK_WITH_SOUND_METHOD_IDS)
        function_of_methods = first_virtual_function(run);
    (*jni)->DeleteLocalRef(jni, class);
}

/*
 * When two threads take stacks with a method that has been redefined, one may free the class's
 * table of ids while the other reads it. That one then gets any bytes as an id.
 */
bool jr_method_id_is_valid(jmethodID method)
{
    return function_of_methods == 0 || ((uintptr_t)method % sizeof(void *) == 0 &&
                                        first_virtual_function(method) == function_of_methods);
}
