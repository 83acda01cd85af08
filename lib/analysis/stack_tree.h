/* The tree of stacks behind every flame graph, with each stack's own amount by activity. */
#ifndef JR_ANALYSIS_STACK_TREE_H
#define JR_ANALYSIS_STACK_TREE_H

#include "replay/replay.h"

enum jr_stack_source {
    /* Self times of traced calls. */
    JR_STACKS_OF_CALLS,
    /* CPU time of samples. */
    JR_STACKS_OF_SAMPLES,
    /* The same, and the time of each wait at its own stack. */
    JR_STACKS_OF_SAMPLES_AND_WAITS,
    /* Bytes of allocation samples. */
    JR_STACKS_OF_ALLOCATION,
};

struct jr_stack_node {
    uint64_t amount; /* its own, of every activity */
    uint32_t parent;
    uint32_t key; /* its method, or with `keeps_lines` its FRAME */
};

struct jr_stack_edge {
    uint32_t parent, key, child;
};

/* Where a thread is in a tree of calls. */
struct jr_stack_position {
    uint32_t node;
    uint32_t unlisted; /* its open calls that a full tree had no node for */
};

/* Fill in the first part, open it, and replay into its sink. A node comes after its parent. */
struct jr_stack_tree {
    struct jr_sink sink;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_error *error;
    /* The first nodes are roots. With no `roots`, there is one; otherwise each thread names its
     * own. */
    const uint32_t *roots;
    uint32_t root_count;
    const uint32_t *aliases; /* by method, the one that stands for it; or NULL */
    size_t most_nodes;       /* or zero for any number */
    bool keeps_lines, splits_activities;

    JR_ARRAY(struct jr_stack_node) nodes;
    bool is_full;           /* later stacks count in their callers */
    enum jr_activity usual; /* of what `corrections` does not move to another */
    struct jr_map children, stacks, corrections;
    struct jr_stack_edge *recent_children;
};

bool jr_stack_tree_open(struct jr_stack_tree *tree, enum jr_stack_source source);
void jr_stack_tree_free(struct jr_stack_tree *tree);

/* In a tree of calls, the node of the thread's open calls. */
static inline uint32_t jr_stack_tree_position(const struct jr_stack_tree *tree,
                                              const struct jr_live_thread *thread)
{
    return ((const struct jr_stack_position *)jr_thread_state_of(&tree->sink, thread))->node;
}

/* The node of a stack's selected methods. A missing stack, or its cut end, has no method. */
uint32_t jr_stack_tree_find(struct jr_stack_tree *tree, uint32_t thread, uint32_t frame);
void jr_stack_tree_add(struct jr_stack_tree *tree, uint32_t thread, uint32_t frame,
                       enum jr_activity activity, uint64_t amount);

/* Hands over the nodes' amounts in parts. Those of one node and activity add up, modulo 2^64. */
typedef void jr_amount_handler(void *context, uint32_t node, enum jr_activity activity,
                               uint64_t part);
void jr_stack_tree_list(const struct jr_stack_tree *tree, jr_amount_handler *handle, void *context);

/* By node, its amount with those of all below it. The caller frees it; NULL when out of memory. */
uint64_t *jr_stack_tree_totals(const struct jr_stack_tree *tree);

#endif
