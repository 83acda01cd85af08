#include "agent/modes/loops.h"

#include "agent/modes/throttle.h"
#include "base/units.h"
#include "classfile/opcodes.h"

#include <time.h>

#define LOOK_GAP_NS (2 * JR_MILLISECOND)

enum {
    /* A loop is lasting if it is there at each of so many looks. */
    LOOKS = 3,
    MAX_FRAMES = 1024,
};

uint32_t jr_loops_class_key(jclass class)
{
    char *name = jr_jvm_class_name(class);
    const uint32_t key = name != NULL ? jr_throttle_class_key(name) : 0;
    jr_jvm_free(name);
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

static bool note_if_loop(jvmtiEnv *jvmti, jmethodID method, struct jr_map *classes)
{
    jint size = 0;
    unsigned char *code = NULL;
    if ((*jvmti)->GetBytecodes(jvmti, method, &size, &code) != JVMTI_ERROR_NONE)
        return true;
    const bool loops = jumps_back(code, size);
    jr_jvm_free(code);
    jclass class = NULL;
    return !loops || ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) == JVMTI_ERROR_NONE &&
                      jr_map_set(classes, jr_loops_class_key(class), 1));
}

/* Counts this look for each method on a stack that all earlier looks saw too. */
static bool look(jvmtiEnv *jvmti, JNIEnv *jni, uint64_t earlier_looks, struct jr_map *looks)
{
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    if ((*jvmti)->GetAllStackTraces(jvmti, MAX_FRAMES, &stacks, &count) != JVMTI_ERROR_NONE)
        return false;
    jr_jvm_expect_references(jni, count);
    bool counted = true;
    for (jint i = 0; i < count; i++) {
        for (jint frame = 0; frame < stacks[i].frame_count; frame++) {
            const uintptr_t method = (uintptr_t)stacks[i].frame_buffer[frame].method;
            if (jr_map_get(looks, method) == earlier_looks)
                counted &= jr_map_set(looks, method, earlier_looks + 1);
        }
    }
    jr_jvm_free(stacks);
    return counted;
}

bool jr_loops_find(jvmtiEnv *jvmti, JNIEnv *jni, struct jr_map *classes)
{
    struct jr_map looks = {0};
    bool found = look(jvmti, jni, 0, &looks);
    for (uint64_t done = 1; found && done < LOOKS; done++) {
        (void)nanosleep(&(struct timespec){.tv_nsec = LOOK_GAP_NS}, NULL);
        found = look(jvmti, jni, done, &looks);
    }
    jr_jvm_expect_references(jni, (jint)looks.count);
    for (size_t i = 0; found && i < looks.capacity; i++)
        if (looks.slots[i].value == LOOKS)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds integers */
            found = note_if_loop(jvmti, (jmethodID)looks.slots[i].key, classes);
    jr_map_free(&looks);
    return found;
}
