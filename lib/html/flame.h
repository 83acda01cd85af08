/* The page's flame graphs: a tree of stacks for each row, with self times by activity. */
#ifndef JR_HTML_FLAME_H
#define JR_HTML_FLAME_H

#include "html/rows.h"
#include "replay/replay.h"

struct jr_flame_node {
    uint64_t self_ns; /* of every activity */
    uint32_t parent, method;
    enum jr_activity rest; /* of the time that is not classified: `cpu` or `running` */
};

struct jr_flame_edge {
    uint32_t parent, method, child;
};

enum {
    JR_FLAME_CACHE_BITS = 14
};

/* The first nodes are the roots, one for each row. A node comes after its parent. */
struct jr_flame {
    const struct jr_rows *rows;
    struct jr_error *error;
    JR_ARRAY(struct jr_flame_node) nodes;
    struct jr_map children;
    struct jr_flame_edge *cache; /* of `children`: the last of each hash */
    /* By node and activity, one more than that part of self_ns. */
    struct jr_map activity_ns;
    struct jr_map stack_nodes; /* by root and FRAME, plus one */
    bool is_full;              /* new stacks were put down to their callers */
};

bool jr_flame_init(struct jr_flame *flame, const struct jr_catalogue *catalogue,
                   const struct jr_rows *rows, struct jr_error *error);
void jr_flame_free(struct jr_flame *flame);

static inline uint32_t jr_flame_root(const struct jr_flame *flame, uint32_t thread)
{
    return flame->rows->all.items[flame->rows->numbers[thread]].flame_row;
}

static inline struct jr_flame_edge *jr_flame_cached(const struct jr_flame *flame, uint32_t parent,
                                                    uint32_t method)
{
    const uint32_t odd = 0x9e3779b1;
    return &flame->cache[(parent + (method * odd >> 16)) & ((1U << JR_FLAME_CACHE_BITS) - 1)];
}

/* Gives the parent itself once the tree is full. */
uint32_t jr_flame_find_child(struct jr_flame *flame, uint32_t parent, uint32_t method);

static inline uint32_t jr_flame_child(struct jr_flame *flame, uint32_t parent, uint32_t method)
{
    const struct jr_flame_edge *edge = jr_flame_cached(flame, parent, method);
    return edge->parent == parent && edge->method == method && edge->child != 0
               ? edge->child
               : jr_flame_find_child(flame, parent, method);
}

/* The node of a sampled stack, with only the selected methods. A missing one has no method. */
uint32_t jr_flame_stack(struct jr_flame *flame, uint32_t root, uint32_t frame,
                        const struct jr_catalogue *catalogue, const struct jr_selection *selection);

/* Says of a part of the node's self time that it was this activity. */
void jr_flame_classify(struct jr_flame *flame, uint32_t node, enum jr_activity activity,
                       uint64_t time);

/* Leaves out the smallest frames, whose time stays in their callers. */
void jr_flame_write(struct jr_flame *flame, struct jr_labels *labels, struct jr_json *json,
                    const char *key);

#endif
