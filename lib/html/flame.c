#include "html/flame.h"

#include "format/limits.h"

#include <stdlib.h>

enum {
    MOST_NODES = 500000,
    MOST_WRITTEN = 30000
};

bool jr_flame_init(struct jr_flame *flame, const struct jr_catalogue *catalogue,
                   const struct jr_rows *rows, struct jr_error *error)
{
    *flame = (struct jr_flame){.rows = rows, .error = error};
    flame->cache = calloc(1U << JR_FLAME_CACHE_BITS, sizeof *flame->cache);
    if (flame->cache == NULL || !JR_EXTEND(flame->nodes, rows->all.count))
        return jr_fail_memory(error);
    for (size_t row = 0; row < rows->all.count; row++) {
        /* The threads that have no row are taken to be like the last that has. */
        const uint32_t thread = rows->all.items[row != 0 ? row : rows->all.count - 1].thread;
        if (thread != 0 && jr_jvm_has_cpu(catalogue, catalogue->threads.items[thread].jvm))
            flame->nodes.items[row].rest = JR_ACTIVITY_CPU;
    }
    return true;
}

void jr_flame_free(struct jr_flame *flame)
{
    free(flame->nodes.items);
    free(flame->cache);
    jr_map_free(&flame->children);
    jr_map_free(&flame->activity_ns);
    jr_map_free(&flame->stack_nodes);
}

uint32_t jr_flame_find_child(struct jr_flame *flame, uint32_t parent, uint32_t method)
{
    const uint64_t key = jr_map_pair(parent, method);
    uint64_t child = jr_map_get(&flame->children, key);
    if (child == 0) {
        child = flame->nodes.count;
        flame->is_full |= child >= MOST_NODES;
        if (flame->is_full)
            return parent;
        const struct jr_flame_node node = {
            .parent = parent, .method = method, .rest = flame->nodes.items[parent].rest};
        if (!JR_PUSH(flame->nodes, node) || !jr_map_set(&flame->children, key, child)) {
            jr_fail_memory(flame->error);
            return parent;
        }
    }
    *jr_flame_cached(flame, parent, method) =
        (struct jr_flame_edge){parent, method, (uint32_t)child};
    return (uint32_t)child;
}

uint32_t jr_flame_stack(struct jr_flame *flame, uint32_t root, uint32_t frame,
                        const struct jr_catalogue *catalogue, const struct jr_selection *selection)
{
    const uint64_t key = jr_map_pair(root, frame);
    const uint64_t known = jr_map_get(&flame->stack_nodes, key);
    if (known != 0)
        return (uint32_t)known - 1;
    uint32_t methods[JR_MAX_STACK_FRAMES];
    size_t depth = 0;
    do {
        methods[depth++] = catalogue->stack_frames.items[frame].method;
        frame = catalogue->stack_frames.items[frame].parent;
    } while (frame != 0 && depth < JR_MAX_STACK_FRAMES);
    uint32_t node = root;
    while (depth-- > 0) {
        if (!selection->all_methods && !selection->methods[methods[depth]])
            continue;
        const uint32_t parent = node;
        if ((node = jr_flame_child(flame, parent, methods[depth])) == parent)
            break;
    }
    if (flame->stack_nodes.count < MOST_NODES &&
        !jr_map_set(&flame->stack_nodes, key, (uint64_t)node + 1))
        jr_fail_memory(flame->error);
    return node;
}

void jr_flame_classify(struct jr_flame *flame, uint32_t node, enum jr_activity activity,
                       uint64_t time)
{
    if (activity == flame->nodes.items[node].rest)
        return;
    const uint64_t key = jr_map_pair(node, activity);
    const uint64_t sum = JR_MAX(jr_map_get(&flame->activity_ns, key), 1) + time;
    if (!jr_map_set(&flame->activity_ns, key, sum))
        jr_fail_memory(flame->error);
}

/* The least total that leaves few enough nodes. A node's total is no more than its parent's. */
static uint64_t least_total(const struct jr_flame *flame, const uint64_t *totals)
{
    for (uint64_t least = 1;; least += least / 2 + 1) {
        size_t count = 0;
        for (size_t i = flame->rows->all.count; i < flame->nodes.count; i++)
            count += totals[i] >= least;
        if (count <= MOST_WRITTEN)
            return least;
    }
}

typedef uint64_t activity_times[JR_ACTIVITIES];

/*
 * Writes the parent and the label of each node that is kept. `places` gets, for every node, the
 * number of the nearest that is. Returns how many numbers there are, the roots' included.
 */
static size_t write_nodes(const struct jr_flame *flame, struct jr_labels *labels,
                          struct jr_json *json, uint64_t *places)
{
    const struct jr_flame_node *nodes = flame->nodes.items;
    const size_t roots = flame->rows->all.count;
    uint64_t *totals = places;
    for (size_t i = flame->nodes.count; i-- > roots;) {
        totals[i] += nodes[i].self_ns;
        totals[nodes[i].parent] += totals[i];
    }
    const uint64_t least = least_total(flame, totals);
    jr_json_number(json, "smallest", least > 1 ? (int64_t)least : 0);
    jr_json_number(json, "isFull", flame->is_full);
    jr_json_open(json, "nodes", '[');
    size_t count = 0;
    for (size_t i = 0; i < flame->nodes.count; i++) {
        const bool is_kept = i < roots || totals[i] >= least;
        places[i] = is_kept ? count++ : places[nodes[i].parent];
        if (is_kept && i >= roots)
            JR_JSON_COUNTS(json, places[nodes[i].parent],
                           jr_label_of_method(labels, nodes[i].method));
    }
    jr_json_close(json, ']');
    return count;
}

static void sum_times(const struct jr_flame *flame, const uint64_t *places, activity_times *times)
{
    const struct jr_flame_node *nodes = flame->nodes.items;
    for (size_t i = 0; i < flame->nodes.count; i++)
        times[places[i]][nodes[i].rest] += nodes[i].self_ns;
    for (size_t i = 0; i < flame->activity_ns.capacity; i++) {
        const struct jr_map_slot *slot = &flame->activity_ns.slots[i];
        if (slot->value == 0)
            continue;
        uint64_t *own = times[places[slot->key >> 32]];
        own[(uint32_t)slot->key] += slot->value - 1;
        own[nodes[slot->key >> 32].rest] -= slot->value - 1;
    }
}

static void write_times(const struct jr_flame *flame, struct jr_json *json, const uint64_t *places,
                        size_t count)
{
    activity_times *times = calloc(count, sizeof *times);
    if (times == NULL) {
        jr_fail_memory(flame->error);
        return;
    }
    sum_times(flame, places, times);
    jr_json_open(json, "times", '[');
    for (size_t node = 0; node < count; node++)
        for (size_t activity = 0; activity < JR_ACTIVITIES; activity++)
            if ((int64_t)times[node][activity] > 0)
                JR_JSON_COUNTS(json, node, activity, times[node][activity]);
    jr_json_close(json, ']');
    free(times);
}

void jr_flame_write(struct jr_flame *flame, struct jr_labels *labels, struct jr_json *json,
                    const char *key)
{
    jr_map_free(&flame->children);
    uint64_t *places = calloc(flame->nodes.count, sizeof *places);
    if (places == NULL) {
        jr_fail_memory(flame->error);
        return;
    }
    jr_json_open(json, key, '{');
    write_times(flame, json, places, write_nodes(flame, labels, json, places));
    jr_json_close(json, '}');
    free(places);
}
