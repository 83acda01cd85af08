/* Plans for tests of the rewriter, made from a set of probe kinds. */
#ifndef JR_TESTS_CLASSFILE_PLANS_H
#define JR_TESTS_CLASSFILE_PLANS_H

#include "classfile/rewrite.h"

#include <string.h>

enum probe_kind {
    PROBE_CALLS = 1,
    PROBE_RECEIVER = 2,
    PROBE_ARRAYS = 4,
    PROBE_EXCEPTIONS = 8,
    PROBE_HOOKS = 16,
    PROBE_LEAVES = 32,
};

/*
 * Hooks get `this` where there is one. A method named "hooked" passes on parameters too, and has a
 * second hook. A method that takes an object has hooks around its calls of append.
 */
static inline void plan_hooks(const struct jr_method_info *method, struct jr_method_plan *plan)
{
    const bool has_this = (method->access & JR_ACC_STATIC) == 0 && method->name[0] != '<';
    const bool is_hooked = strcmp(method->name, "hooked") == 0;
    struct jr_hook hook = {.entry = {"before", has_this, .arguments = {JR_HOOK_THIS}},
                           .exit = {"after", has_this, .arguments = {JR_HOOK_THIS}}};
    if (is_hooked)
        hook.entry = (struct jr_hook_call){"before", 4, .arguments = {3, JR_HOOK_THIS, 1, 2}};
    jr_plan_add_hook(plan, hook);
    if (is_hooked)
        jr_plan_add_hook(
            plan,
            (struct jr_hook){.entry.name = "before", .exit.name = "after", .thrown = "failed"});
    if (method->descriptor[1] == 'L')
        jr_plan_add_hook(
            plan,
            (struct jr_hook){.entry = {"aroundCall", 2, {JR_HOOK_OPERAND + 1, 1}, .number = 1},
                             .exit = {"aroundCall", 1, {JR_HOOK_RESULT}, .number = 2},
                             .callee = "append(Ljava/lang/String;)L"});
}

static inline void plan_probes(unsigned kinds, const struct jr_method_info *method,
                               struct jr_method_plan *plan)
{
    plan->calls = (kinds & PROBE_CALLS) != 0;
    plan->receiver = (kinds & PROBE_RECEIVER) != 0;
    plan->arrays = (kinds & PROBE_ARRAYS) != 0;
    plan->exceptions = (kinds & PROBE_EXCEPTIONS) != 0;
    plan->leaves = (kinds & PROBE_LEAVES) != 0 ? JR_LEAVES_ALL : JR_LEAVES_NONE;
    if ((kinds & PROBE_HOOKS) != 0)
        plan_hooks(method, plan);
}

#endif
