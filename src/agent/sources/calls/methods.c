/* Which methods get call probes. The probes themselves are in calls.c. */
#include "agent/sources/calls/methods.h"

#include "agent/sources/calls/throttling.h"
#include "agent/sources/calls/untraceable.h"

/* A call near the minimum is left to the reader, which knows the clock's rate better. */
#define SURELY_SHORTER 0.99

struct methods {
    enum jr_leaves leaves;
};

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
    const struct methods *self = jr_source_state(recording, JR_SOURCE_methods);
    plan->calls = jr_methods_choose(recording, class, method, plan);
    if (jr_throttling_has_gate(recording, plan->id))
        plan->gating = recording->options.count ? JR_COUNTED : JR_GATED;
    plan->leaves = self->leaves;
}

/* A leaf that throws calls the exception's constructor, which must show inside it if traced. */
static bool choose_leaves(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    static const char *const thrown_by_leaves[] = {
        "java/lang/Throwable",
        "java/lang/Exception",
        "java/lang/RuntimeException",
        "java/lang/ArithmeticException",
        "java/lang/ArrayIndexOutOfBoundsException",
        "java/lang/ArrayStoreException",
        "java/lang/IndexOutOfBoundsException",
        "java/lang/NullPointerException",
    };
    struct methods *self = jr_source_state(recording, JR_SOURCE_methods);
    self->leaves = JR_LEAVES_ALL;
    for (size_t i = 0; i < JR_COUNT(thrown_by_leaves); i++)
        if (jr_methods_want_class(recording, &(struct jr_class){thrown_by_leaves[i], true}))
            self->leaves = JR_LEAVES_THAT_CANNOT_THROW;
    return true;
}

const struct jr_source jr_source_methods = {
    .name = "method calls",
    .group = JR_GROUP_METHODS,
    .extent = JR_EXTENT_WHOLE,
    .state_size = sizeof(struct methods),
    .load = choose_leaves,
    .wants_class = jr_methods_want_class,
    .plan = plan_calls,
};

/* Turns the options for recording less into what streams go by. */
static bool set_modes(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    const struct jr_options *options = &recording->options;
    struct jr_modes *modes = &recording->store.modes;
    if (options->min_duration != 0)
        modes->min_ticks =
            (uint64_t)((double)jr_clock_ticks_in(options->min_duration) * SURELY_SHORTER);
    recording->store.status->overwrites = modes->ring_size != 0 || modes->min_ticks != 0;
    return true;
}

const struct jr_source jr_source_modes = {
    .load = set_modes,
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
