/* Which methods get call probes. The probes themselves are in calls.c. */
#include "agent/sources/calls/methods.h"

#include "agent/sources/calls/untraceable.h"
#include "agent/writer/throttle.h"

bool jr_methods_want_class(struct jr_recording *recording, const struct jr_class *class)
{
    return jr_selection_has_class(&recording->selection, class);
}

bool jr_methods_choose(struct jr_recording *recording, const struct jr_class *class,
                       const struct jr_method_info *method, struct jr_method_plan *plan)
{
    if (plan->id != 0)
        return true;
    if (!jr_selection_has_method(&recording->selection, class, method->name) ||
        (method->access & JR_ACC_NATIVE) != 0)
        return false;
    const uint32_t id =
        jr_names_method(&recording->names, class->name, method->name, method->descriptor);
    const char *obstacle = jr_untraceable(class, method);
    if (obstacle != NULL)
        jr_names_skip(&recording->names, id, obstacle);
    else
        plan->id = id;
    return plan->id != 0;
}

static void plan_calls(struct jr_recording *recording, const struct jr_class *class,
                       const struct jr_method_info *method, struct jr_method_plan *plan)
{
    struct jr_throttle *throttle = recording->store.modes.throttle;
    plan->calls = jr_methods_choose(recording, class, method, plan) &&
                  (throttle == NULL || jr_throttle_admit(throttle, plan->id, class->name));
}

const struct jr_source jr_source_methods = {
    .name = "method calls",
    .group = JR_GROUP_METHODS,
    .wants_class = jr_methods_want_class,
    .plan = plan_calls,
};

static bool globs_were_tried(const struct jr_recording *recording)
{
    for (size_t i = 0; i < JR_SOURCE_COUNT; i++)
        if (jr_recording_has(recording, i) &&
            recording->sources[i].source->wants_class == jr_methods_want_class)
            return true;
    return false;
}

static void report_unmatched_globs(struct jr_recording *recording)
{
    if (!globs_were_tried(recording))
        return;
    size_t cursor = 0;
    for (const char *glob; (glob = jr_selection_next_unmatched(&recording->selection, &cursor));)
        jr_recording_unmatched(recording, glob, "a glob names a class in full, as in com.acme.*");
}

const struct jr_source jr_source_unmatched_globs = {
    .stop = report_unmatched_globs,
};
