/*
 * Which probes a method is to get. Probes are calls to public static methods of one probe class:
 *
 *     int  enter(int id)                        returns the depth that the others pass back
 *     int  enterOn(Object self, int id)
 *     void constructed(Object self, int depth)
 *     void exit(int depth)
 *     void thrown(Throwable t, int depth)       t leaves the method
 *     void caught(Throwable t, int depth)       t reaches one of the method's own handlers
 *     void leaf(int id)                         a whole call of a trivial leaf
 *     void leafThrown(Throwable t, int id)
 *     void intValue(int v, int tag, int depth)  and so for long, float, double and object
 *     void array(Object array)
 *     void checkStack()                         overflows if array or constructed would
 *
 * docs/probes-in-bytecode.md shows where each goes, and what becomes of a probe that fails.
 */
#ifndef JR_CLASSFILE_PLAN_H
#define JR_CLASSFILE_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JR_MAX_METHOD_ID = 1 << 24,
    JR_MAX_HOOKS = 6,
    JR_MAX_VALUE_PROBES = 256,
    JR_MAX_HOOK_ARGUMENTS = 4,
    JR_MAX_HOOK_OBJECTS = 3,
    JR_MAX_HOOK_FIELDS = 3,
};

/* A hook's arguments. The number n by itself is the method's nth parameter. */
enum {
    JR_HOOK_THIS = 0,
    JR_HOOK_RESULT = 256,
    /* Plus n: the field of `this` that `fields[n]` names. The class itself must declare it. */
    JR_HOOK_FIELD,
    /* The receiver of a hooked call. Plus n: that call's nth argument. */
    JR_HOOK_OPERAND = JR_HOOK_FIELD + JR_MAX_HOOK_FIELDS,
};

enum jr_access {
    JR_ACC_STATIC = 0x0008,
    JR_ACC_SYNCHRONIZED = 0x0020,
    JR_ACC_BRIDGE = 0x0040,
    JR_ACC_NATIVE = 0x0100,
    JR_ACC_ABSTRACT = 0x0400,
};

/* Names are in modified UTF-8, end with NUL, and last until the callback returns. */
struct jr_method_info {
    const char *class_name; /* with slashes: java/lang/Thread */
    const char *name;
    const char *descriptor;
    uint16_t access;
    bool intrinsic_candidate; /* annotated so, which the JDK does from version 9 on */
    bool changes_current_thread;
    bool mount_transition;
};

/*
 * A call to `static void name(...)` of the probe class. References are passed as Object, primitives
 * as declared. The names must last until jr_rewrite_class returns.
 */
struct jr_hook_call {
    const char *name; /* NULL for no call */
    uint8_t argument_count;
    uint16_t arguments[JR_MAX_HOOK_ARGUMENTS];
    const char *fields[JR_MAX_HOOK_FIELDS];
    /*
     * If it is not zero, the probe is name(Object, Object, Object, long, int number). It gets the
     * references in order and then nulls, and at most one whole number or boolean.
     */
    uint16_t number;
};

static inline bool jr_hook_takes(const struct jr_hook_call *call, uint16_t argument)
{
    for (size_t i = 0; i < call->argument_count; i++)
        if (call->arguments[i] == argument)
            return true;
    return false;
}

/* What one source of events wants called around a method's body, or around calls that it makes. */
struct jr_hook {
    struct jr_hook_call entry;
    /* At every exit. It gets parameters as they were at the entry. */
    struct jr_hook_call exit;
    /*
     * The name or the number that `exit` has at a thrown exit, if that differs. An exit that takes
     * the result is called there only if it has such a number, with null or zero for the result.
     * One with only that number is called nowhere else.
     */
    const char *thrown;
    uint16_t thrown_number;
    /*
     * A method's name and the start of its descriptor, as in "run()". Then `entry` comes before
     * each call of it, and `exit` after its return. No handler can guard these probes.
     */
    const char *callee;
};

/* Hands over a parameter or `this` after the hooks' entries, or the result before their exits. */
struct jr_value_probe {
    uint16_t argument; /* as a hook's */
    int32_t tag;
};

/* Which trivial leaves get one probe for a whole call. */
enum jr_leaves {
    JR_LEAVES_NONE,
    JR_LEAVES_THAT_CANNOT_THROW,
    JR_LEAVES_ALL,
};

/* Under a throttle, probes have other names, since they first ask whether it is throttled. */
enum jr_gating {
    JR_UNGATED,
    JR_GATED,   /* enterGated, exitGated and leafGated */
    JR_COUNTED, /* enterCounted, exitGated and leafCounted */
};

/* The order is enter, the hooks' entries, the body, their exits in reverse, then exit or thrown. */
struct jr_method_plan {
    bool calls;      /* enter, exit, thrown and caught */
    bool receiver;   /* in a constructor, constructed; elsewhere, enterOn for enter */
    bool arrays;     /* array, after each instruction that makes one */
    bool exceptions; /* thrown and caught, even without calls */
    enum jr_gating gating;
    enum jr_leaves leaves;
    uint32_t id; /* at most JR_MAX_METHOD_ID; without calls, the depth passed is -1 - id */
    size_t hook_count;
    struct jr_hook hooks[JR_MAX_HOOKS];
    size_t value_count; /* they need `calls` */
    struct jr_value_probe values[JR_MAX_VALUE_PROBES];
};

/* A method that is given more than JR_MAX_HOOKS is skipped. */
static inline void jr_plan_add_hook(struct jr_method_plan *plan, struct jr_hook hook)
{
    if (plan->hook_count < JR_MAX_HOOKS)
        plan->hooks[plan->hook_count] = hook;
    plan->hook_count++;
}

/* The same for more than JR_MAX_VALUE_PROBES. */
static inline void jr_plan_add_value(struct jr_method_plan *plan, struct jr_value_probe value)
{
    if (plan->value_count < JR_MAX_VALUE_PROBES)
        plan->values[plan->value_count] = value;
    plan->value_count++;
}

enum jr_skip_reason {
    JR_SKIP_NATIVE,
    JR_SKIP_EMPTY_FINALIZER,
    JR_SKIP_OBJECT_CONSTRUCTOR,
    JR_SKIP_PREVIEW_CONSTRUCTOR,
    JR_SKIP_CODE_SIZE,
    JR_SKIP_JIT_SIZE,
    JR_SKIP_BRANCH_RANGE,
    JR_SKIP_POOL_FULL,
    JR_SKIP_FRAME_SIZE,
    JR_SKIP_HANDLER_COUNT,
    JR_SKIP_UNUSUAL_CODE,
    JR_SKIP_MALFORMED_CODE,
    JR_SKIP_BAD_PLAN,
};

#endif
