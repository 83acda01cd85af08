#include "agent/sources/calls/loops.h"

#include "agent/writer/clock.h"
#include "agent/writer/throttle.h"
#include "base/units.h"
#include "classfile/opcodes.h"

#define LOOK_GAP_NS (15 * JR_MILLISECOND)

enum {
    /* A loop is lasting if one thread is in it at each of so many looks. */
    LOOKS = 8,
    MAX_FRAMES = 1024,
    ADDRESS_BITS = 48,
};

uint32_t jr_loops_class_key(jclass class)
{
    char *name = jr_vm_class_name(class);
    const uint32_t key = name != NULL ? jr_throttle_class_key(name) : 0;
    jr_vm_free(name);
    return key;
}

/* Takes every byte for an opcode, which errs only on the safe side. */
static bool jumps_back(const uint8_t *code, jint size)
{
    for (jint at = 0; at + 2 < size; at++) {
        const int16_t offset = (int16_t)(code[at + 1] << 8 | code[at + 2]);
        if (offset < 0 && at + offset >= 0 && jr_opcode_branches(code[at]))
            return true;
    }
    return false;
}

static bool note_if_loop(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method, struct jr_map *classes)
{
    jint size = 0;
    unsigned char *code = NULL;
    if ((*jvmti)->GetBytecodes(jvmti, method, &size, &code) != JVMTI_ERROR_NONE)
        return true;
    const bool loops = jumps_back(code, size);
    jr_vm_free(code);
    jclass class = NULL;
    if (!loops || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return true;
    const uint32_t key = jr_loops_class_key(class);
    (*jni)->DeleteLocalRef(jni, class);
    return jr_map_set(classes, key, 1);
}

struct search {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    uint64_t looks;
    /* For each thread and method, how many looks have seen them together, from the first on. */
    struct jr_map sightings;
    struct jr_map examined_methods;
    struct jr_map *classes;
};

static bool see_frame(struct search *search, uint64_t thread_id, jmethodID method)
{
    /* Addresses leave the top bits free. Threads that share those are taken for one. */
    const uint64_t key = thread_id << ADDRESS_BITS ^ (uintptr_t)method;
    if (jr_map_get(&search->sightings, key) != search->looks - 1)
        return true;
    if (search->looks < LOOKS)
        return jr_map_set(&search->sightings, key, search->looks);
    return jr_map_get(&search->examined_methods, (uintptr_t)method) != 0 ||
           (jr_map_set(&search->examined_methods, (uintptr_t)method, 1) &&
            note_if_loop(search->jvmti, search->jni, method, search->classes));
}

static bool look(struct search *search)
{
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    if ((*search->jvmti)->GetAllStackTraces(search->jvmti, MAX_FRAMES, &stacks, &count) !=
        JVMTI_ERROR_NONE)
        return false;
    jr_vm_expect_references(search->jni, count);
    bool seen = true;
    for (jint i = 0; i < count; i++) {
        const uint64_t thread_id = jr_vm_thread_id(search->jni, stacks[i].thread);
        (*search->jni)->DeleteLocalRef(search->jni, stacks[i].thread);
        for (jint frame = 0; frame < stacks[i].frame_count; frame++)
            seen &= see_frame(search, thread_id, stacks[i].frame_buffer[frame].method);
    }
    jr_vm_free(stacks);
    return seen;
}

bool jr_loops_find(jvmtiEnv *jvmti, JNIEnv *jni, struct jr_map *classes)
{
    struct search search = {.jvmti = jvmti, .jni = jni, .classes = classes};
    bool found = true;
    while (found && search.looks++ < LOOKS) {
        jr_clock_pause(LOOK_GAP_NS);
        found = look(&search);
    }
    jr_map_free(&search.sightings);
    jr_map_free(&search.examined_methods);
    return found;
}
