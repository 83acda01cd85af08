#include "explain/remedy.h"

#include "base/strings.h"

#include <string.h>

static const char *advice_on_groups(const struct jr_catalogue *catalogue, uint32_t thread,
                                    const struct jr_step *step, bool is_large)
{
    const char *groups =
        jr_name(catalogue, catalogue->jvms.items[catalogue->threads.items[thread].jvm].groups);
    const enum jr_activity activity = step->action.activity;
    const bool is_vague = activity == JR_ACTIVITY_RUNNING || activity == JR_ACTIVITY_OTHER;
    if (is_vague && !jr_has_word(groups, "locks"))
        return "This trace has no waits, so the path stays in its thread: record the group locks.";
    if (is_vague && !(jr_has_word(groups, "cpu") && jr_has_word(groups, "io")))
        return "This trace cannot tell work from I/O, or from waiting for a CPU: record the "
               "groups cpu and io.";
    if (step->reason == JR_REASON_NO_WAKER && activity == JR_ACTIVITY_SOCKET &&
        !step->action.is_query)
        return "If a peer is a JVM, record it too, and the path will go on there.";
    if (!is_large || step->action.site.method != 0 || activity == JR_ACTIVITY_READY ||
        activity == JR_ACTIVITY_GC || activity == JR_ACTIVITY_SAFEPOINT ||
        activity == JR_ACTIVITY_IDLE)
        return NULL;
    return jr_has_word(groups, "stacks")
               ? "Some time has no place in the code, as no stack was taken in it: record its "
                 "methods with -i."
               : "Some time has no place in the code: record the group stacks.";
}

char *jr_remedy_for(const struct jr_catalogue *catalogue, const struct jr_paths *paths,
                    const struct jr_step *step, bool is_large)
{
    if (step->reason == JR_REASON_UNRECORDED)
        return NULL;
    const char *advice =
        advice_on_groups(catalogue, paths->links.items[step->link].thread, step, is_large);
    return advice != NULL ? strdup(advice) : NULL;
}
