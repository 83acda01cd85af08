#include "analysis/execution.h"

#include "base/strings.h"

#include <string.h>

char *jr_execution_glob(const struct jr_catalogue *catalogue, const struct jr_execution *execution)
{
    switch (execution->kind) {
    case JR_EXECUTION_CALL: {
        const struct jr_method *method = &catalogue->methods.items[execution->name];
        return jr_sprintf("%s::%s", jr_name(catalogue, method->class_name),
                          jr_name(catalogue, method->name));
    }
    case JR_EXECUTION_SPAN: {
        const struct jr_probe *probe = &catalogue->probes.items[execution->name];
        return jr_sprintf("%s:%s", jr_name(catalogue, probe->provider),
                          jr_name(catalogue, probe->name));
    }
    case JR_EXECUTION_REQUEST:
        return strdup(jr_name(catalogue, execution->name));
    default:
        return NULL;
    }
}

/* Passes one letter of a descriptor, or one reference type, which it gives as L. */
static char next_erased(const char **descriptor)
{
    const char first = **descriptor;
    *descriptor += strspn(*descriptor, "[");
    if (**descriptor == 'L')
        *descriptor += strcspn(*descriptor, ";");
    *descriptor += **descriptor != '\0';
    return first == '[' ? 'L' : first;
}

/* A bridge differs from its target only in the classes of its parameters and result. */
bool jr_methods_may_bridge(const struct jr_catalogue *catalogue, uint32_t caller, uint32_t callee)
{
    const struct jr_method *bridge = &catalogue->methods.items[caller];
    const struct jr_method *target = &catalogue->methods.items[callee];
    if (caller == callee || bridge->class_name != target->class_name ||
        bridge->name != target->name)
        return false;
    const char *left = jr_name(catalogue, bridge->descriptor);
    const char *right = jr_name(catalogue, target->descriptor);
    while (*left != '\0')
        if (next_erased(&left) != next_erased(&right))
            return false;
    return *right == '\0';
}
