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
    JR_MAX_HOOKS = 4,
    JR_MAX_VALUE_PROBES = 256,
    JR_MAX_HOOK_ARGUMENTS = 4,
    JR_HOOK_THIS = 0,
    JR_HOOK_RESULT = 256,
};

enum jr_access {
    JR_ACC_STATIC = 0x0008,
    JR_ACC_SYNCHRONIZED = 0x0020,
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
 * A call to `static void name(...)` of the probe class. Each argument is JR_HOOK_THIS,
 * JR_HOOK_RESULT, or n for the method's nth parameter. References are passed as Object, primitives
 * as declared. The name must last until jr_rewrite_class returns.
 */
struct jr_hook_call {
    const char *name; /* NULL for no call */
    uint8_t argument_count;
    uint16_t arguments[JR_MAX_HOOK_ARGUMENTS];
};

static inline bool jr_hook_takes(const struct jr_hook_call *call, uint16_t argument)
{
    for (size_t i = 0; i < call->argument_count; i++)
        if (call->arguments[i] == argument)
            return true;
    return false;
}

/* What one source of events wants called around a method's body. */
struct jr_hook {
    struct jr_hook_call entry;
    /* At every exit, but at no thrown one if it takes the result. It may take no parameter. */
    struct jr_hook_call exit;
    const char *thrown; /* if not NULL, the name that `exit` has at a thrown exit */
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
