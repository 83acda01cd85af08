#include "agent/sources/tasks/lambdas.h"

#include "agent/jvm/snapshot.h"
#include "base/strings.h"
#include "classfile/code.h"

/* What a lambda's class does around its call: it boxes and unboxes, or goes through a handle. */
static bool only_adapts(struct jr_member call)
{
    static const char *const adapters[] = {
        "java/lang/Boolean", "java/lang/Byte",    "java/lang/Character",
        "java/lang/Short",   "java/lang/Integer", "java/lang/Long",
        "java/lang/Float",   "java/lang/Double",  "java/lang/Number"};
    const size_t suffix = strlen("Value");
    const bool converts = jr_chunk_equals(call.name, "valueOf") ||
                          (call.name.size > suffix &&
                           memcmp(call.name.bytes + call.name.size - suffix, "Value", suffix) == 0);
    for (size_t i = 0; converts && i < JR_COUNT(adapters); i++)
        if (jr_chunk_equals(call.owner, adapters[i]))
            return true;
    return jr_chunk_equals(call.owner, "java/lang/invoke/MethodHandle") ||
           (jr_chunk_equals(call.name, "<init>") &&
            jr_chunk_equals(call.owner, "java/lang/Object")) ||
           memmem(call.owner.bytes, call.owner.size, JR_LAMBDA_MARK, strlen(JR_LAMBDA_MARK)) !=
               NULL ||
           jr_chunk_equals(call.owner, "java/lang/invoke/SerializedLambda") ||
           jr_chunk_equals(call.owner, "java/io/NotSerializableException");
}

static char *first_call_in(const struct jr_pool *pool, struct jr_chunk instructions)
{
    struct jr_code code = {0};
    char *target = NULL;
    const bool is_read = instructions.size > 0 && jr_code_decode(&code, instructions);
    for (size_t i = 0; is_read && i < code.count && target == NULL; i++) {
        if (!jr_opcode_invokes(code.instructions[i].opcode))
            continue;
        const struct jr_member call = jr_pool_member(pool, code.instructions[i].operand);
        if (call.owner.size > 0 && !only_adapts(call))
            target = jr_sprintf("%.*s.%.*s", (int)call.owner.size, (const char *)call.owner.bytes,
                                (int)call.name.size, (const char *)call.name.bytes);
    }
    jr_code_free(&code);
    return target;
}

char *jr_method_behind(jclass lambda)
{
    struct jr_snapshot snapshot;
    char *target = NULL;
    if (jr_snapshot_pool(&snapshot, lambda) && jr_snapshot_methods(&snapshot, lambda))
        for (size_t i = 0; i < snapshot.class.methods.count && target == NULL; i++)
            target = first_call_in(&snapshot.class.pool, snapshot.class.methods.items[i].code);
    jr_snapshot_free(&snapshot);
    return target;
}
