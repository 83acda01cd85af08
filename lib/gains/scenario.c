#include "gains/scenario.h"

#include "base/glob.h"

static double share_of(struct jr_scenario *scenario, const struct jr_demand *demand)
{
    struct jr_matched_changes *matched = (struct jr_matched_changes *)scenario;
    uint32_t mask = demand->kind == JR_DEMAND_PAUSE ? matched->pause_mask : 0;
    if (jr_is_own_doing(demand))
        mask = matched->call_masks[demand->call] | matched->frame_masks[demand->frame] |
               matched->name_masks[demand->sql];
    matched->used |= mask;
    double share = 1;
    for (; mask != 0; mask &= mask - 1)
        share *= matched->changes[__builtin_ctz(mask)].share;
    return share;
}

/* A method may also be named as reports print it, if the usual form matches nothing. */
static void match_methods(const struct jr_catalogue *catalogue, const char *glob, uint32_t bit,
                          uint32_t *masks)
{
    bool has_match = false;
    for (int by_label = 0; by_label <= 1 && !has_match; by_label++) {
        for (size_t id = 1; id < catalogue->methods.count; id++) {
            const struct jr_method *method = &catalogue->methods.items[id];
            if (by_label ? jr_glob_match(glob, method->label)
                         : jr_glob_match_method(glob, jr_name(catalogue, method->class_name),
                                                jr_name(catalogue, method->name))) {
                masks[id] |= bit;
                has_match = true;
            }
        }
    }
}

static bool names_lock(const struct jr_graph *graph, const char *glob, uint32_t lock)
{
    char *label = jr_lock_label(graph->catalogue, lock);
    jr_graph_check(graph, label != NULL);
    const bool matches =
        label != NULL &&
        (jr_glob_match(glob, label) ||
         jr_glob_match(glob,
                       jr_name(graph->catalogue, graph->catalogue->locks.items[lock].class_name)));
    free(label);
    return matches;
}

static void match_resources(struct jr_matched_changes *matched, const struct jr_graph *graph,
                            const struct jr_change *change, uint32_t bit)
{
    for (size_t i = 1; i < graph->resources.count; i++) {
        const struct jr_resource *resource = &graph->resources.items[i];
        if (change->kind == JR_CHANGE_LOCK
                ? resource->lock != 0 && names_lock(graph, change->glob, resource->lock)
                : jr_is_pool(resource) &&
                      jr_glob_match(change->glob, jr_name(graph->catalogue, resource->executor))) {
            matched->capacities[i] = change->threads > resource->pollers
                                         ? change->threads - resource->pollers
                                         : change->kind == JR_CHANGE_POOL;
            matched->used |= bit;
        }
    }
}

/* A caller comes before what it calls, in both tables. */
static void mark_stacks(const struct jr_matched_changes *matched, const struct jr_graph *graph,
                        const uint32_t *method_masks)
{
    const struct jr_workload *workload = graph->workload;
    for (size_t i = 1; i < workload->calls.count; i++) {
        const struct jr_open_call *call = &workload->calls.items[i];
        matched->call_masks[i] = matched->call_masks[call->caller] | method_masks[call->method];
    }
    for (size_t i = 1; i < graph->catalogue->stack_frames.count; i++) {
        const struct jr_stack_frame *frame = &graph->catalogue->stack_frames.items[i];
        matched->frame_masks[i] =
            matched->frame_masks[frame->parent] |
            (workload->is_traced[frame->method] ? 0 : method_masks[frame->method]);
    }
}

static void match_change(struct jr_matched_changes *matched, const struct jr_graph *graph,
                         size_t number, uint32_t *method_masks)
{
    const struct jr_change *change = &matched->changes[number];
    const uint32_t bit = 1U << number;
    if (change->kind == JR_CHANGE_METHOD)
        match_methods(graph->catalogue, change->glob, bit, method_masks);
    else if (change->kind == JR_CHANGE_GC)
        matched->pause_mask |= bit;
    else if (change->kind != JR_CHANGE_SQL)
        match_resources(matched, graph, change, bit);
    for (size_t name = 1; change->kind == JR_CHANGE_SQL && name < graph->catalogue->names.count;
         name++)
        matched->name_masks[name] |=
            jr_glob_match(change->glob, jr_name(graph->catalogue, name)) ? bit : 0;
}

bool jr_changes_match(struct jr_matched_changes *matched, const struct jr_graph *graph,
                      const struct jr_change *changes, size_t count)
{
    const struct jr_catalogue *catalogue = graph->catalogue;
    *matched = (struct jr_matched_changes){
        .changes = changes,
        .call_masks = calloc(graph->workload->calls.count, sizeof(uint32_t)),
        .frame_masks = calloc(catalogue->stack_frames.count, sizeof(uint32_t)),
        .name_masks = calloc(catalogue->names.count, sizeof(uint32_t)),
        .capacities = calloc(graph->resources.count, sizeof(uint32_t))};
    matched->scenario = (struct jr_scenario){share_of, matched->capacities, false};
    uint32_t *method_masks = calloc(catalogue->methods.count, sizeof *method_masks);
    if (matched->call_masks == NULL || matched->frame_masks == NULL ||
        matched->name_masks == NULL || matched->capacities == NULL || method_masks == NULL) {
        free(method_masks);
        return jr_fail_memory(graph->error);
    }
    for (size_t i = 0; i < graph->resources.count; i++)
        matched->capacities[i] = graph->resources.items[i].capacity;
    for (size_t i = 0; i < count; i++)
        match_change(matched, graph, i, method_masks);
    mark_stacks(matched, graph, method_masks);
    free(method_masks);
    return !jr_failed(graph->error);
}

void jr_matched_changes_free(struct jr_matched_changes *matched)
{
    free(matched->call_masks);
    free(matched->frame_masks);
    free(matched->name_masks);
    free(matched->capacities);
}
