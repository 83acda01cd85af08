#include "html/flame.h"

#include <stdlib.h>

enum {
    MOST_NODES = 500000,
    MOST_WRITTEN = 30000
};

bool jr_flame_open(struct jr_stack_tree *tree, enum jr_stack_source source,
                   const struct jr_catalogue *catalogue, const struct jr_rows *rows,
                   struct jr_error *error)
{
    *tree = (struct jr_stack_tree){.catalogue = catalogue,
                                   .selection = rows->selection,
                                   .error = error,
                                   .roots = rows->flame_rows,
                                   .root_count = (uint32_t)rows->all.count,
                                   .most_nodes = MOST_NODES,
                                   .keeps_lines = source != JR_STACKS_OF_CALLS,
                                   .splits_activities = true};
    return jr_stack_tree_open(tree, source);
}

/* The least total that leaves few enough nodes. A node's total is no more than its parent's. */
static uint64_t least_total(const struct jr_stack_tree *tree, const uint64_t *totals)
{
    for (uint64_t least = 1;; least += least / 2 + 1) {
        size_t count = 0;
        for (size_t i = tree->root_count; i < tree->nodes.count; i++)
            count += totals[i] >= least;
        if (count <= MOST_WRITTEN)
            return least;
    }
}

/*
 * Writes each node that is kept. Every node's total is replaced by the number of the nearest that
 * is. Returns how many numbers there are, the roots' included.
 */
static size_t write_nodes(const struct jr_stack_tree *tree, struct jr_labels *labels,
                          struct jr_json *json, uint64_t *places)
{
    const uint64_t least = least_total(tree, places);
    jr_json_count(json, "smallest", least > 1 ? least : 0);
    jr_json_count(json, "isFull", tree->is_full);
    jr_json_open(json, "nodes", '[');
    size_t count = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct jr_stack_node *node = &tree->nodes.items[i];
        const bool is_kept = i < tree->root_count || places[i] >= least;
        places[i] = is_kept ? count++ : places[node->parent];
        if (!is_kept || i < tree->root_count)
            continue;
        const struct jr_stack_frame frame = tree->keeps_lines
                                                ? tree->catalogue->stack_frames.items[node->key]
                                                : (struct jr_stack_frame){.method = node->key};
        JR_JSON_COUNTS(json, places[node->parent], jr_label_of_method(labels, frame.method),
                       frame.line);
    }
    jr_json_close(json, ']');
    return count;
}

struct sums {
    const uint64_t *places;
    uint64_t (*amounts)[JR_ACTIVITIES];
};

static void add_part(void *context, uint32_t node, enum jr_activity activity, uint64_t part)
{
    const struct sums *sums = context;
    sums->amounts[sums->places[node]][activity] += part;
}

void jr_flame_write(struct jr_stack_tree *tree, struct jr_labels *labels, struct jr_json *json,
                    const char *key)
{
    jr_map_free(&tree->children);
    uint64_t *places = jr_stack_tree_totals(tree);
    jr_json_open(json, key, '{');
    const size_t count = places != NULL ? write_nodes(tree, labels, json, places) : 0;
    struct sums sums = {places, count > 0 ? calloc(count, sizeof *sums.amounts) : NULL};
    if (sums.amounts != NULL)
        jr_stack_tree_list(tree, add_part, &sums);
    else
        jr_fail_memory(tree->error);
    jr_json_open(json, "times", '[');
    for (size_t node = 0; sums.amounts != NULL && node < count; node++)
        for (size_t activity = 0; activity < JR_ACTIVITIES; activity++)
            if ((int64_t)sums.amounts[node][activity] > 0)
                JR_JSON_COUNTS(json, node, activity, sums.amounts[node][activity]);
    jr_json_close(json, ']');
    jr_json_close(json, '}');
    free(sums.amounts);
    free(places);
}
