#include "analysis/stack_tree.h"

#include "format/limits.h"

#include <stdlib.h>

enum {
    RECENT_CHILDREN = 1 << 14
};

/* A map holds no zero, so a correction, which may be negative, is stored with this added. */
#define BIAS (UINT64_C(1) << 63)

/* The result is the parent itself once the tree is full. */
static uint32_t find_child(struct jr_stack_tree *tree, uint32_t parent, uint32_t key)
{
    const uint64_t known = jr_map_get(&tree->children, jr_map_pair(parent, key));
    if (known != 0)
        return (uint32_t)known;
    const size_t child = tree->nodes.count;
    tree->is_full |= child >= (tree->most_nodes != 0 ? tree->most_nodes : UINT32_MAX);
    if (tree->is_full)
        return parent;
    if (JR_PUSH(tree->nodes, (struct jr_stack_node){0, parent, key}) &&
        jr_map_set(&tree->children, jr_map_pair(parent, key), child))
        return (uint32_t)child;
    jr_fail_memory(tree->error);
    return parent;
}

static inline uint32_t child_of(struct jr_stack_tree *tree, uint32_t parent, uint32_t key)
{
    const uint32_t odd = 0x9e3779b1;
    struct jr_stack_edge *edge =
        &tree->recent_children[(parent + (key * odd >> 16)) % RECENT_CHILDREN];
    if (edge->parent != parent || edge->key != key || edge->child == 0) {
        const bool has_alias = tree->aliases != NULL;
        *edge = (struct jr_stack_edge){
            parent, key, find_child(tree, parent, has_alias ? tree->aliases[key] : key)};
    }
    return edge->child;
}

static void correct(struct jr_stack_tree *tree, uint32_t node, enum jr_activity activity,
                    uint64_t amount)
{
    if (activity == tree->usual || !tree->splits_activities)
        return;
    const uint64_t key = jr_map_pair(node, activity);
    const uint64_t known = jr_map_get(&tree->corrections, key);
    if (!jr_map_set(&tree->corrections, key, (known != 0 ? known : BIAS) + amount))
        jr_fail_memory(tree->error);
}

static enum jr_activity free_activity(const struct jr_live_thread *thread)
{
    return thread->has_cpu ? JR_ACTIVITY_CPU : JR_ACTIVITY_RUNNING;
}

static uint32_t root_of(const struct jr_stack_tree *tree, uint32_t thread)
{
    return tree->roots != NULL ? tree->roots[thread] : 0;
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct jr_stack_position *position = jr_thread_state_of(sink, thread);
    position->node = root_of((struct jr_stack_tree *)sink, thread->id);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_stack_position *position = jr_thread_state_of(sink, thread);
    const uint32_t parent = position->node;
    if (position->unlisted == 0)
        position->node = child_of((struct jr_stack_tree *)sink, parent, frame->method);
    position->unlisted += position->node == parent;
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_stack_tree *tree = (struct jr_stack_tree *)sink;
    struct jr_stack_position *position = jr_thread_state_of(sink, thread);
    struct jr_stack_node *node = &tree->nodes.items[position->node];
    const uint64_t self_ns = time - frame->start - frame->child_ns;
    node->amount += self_ns;
    if (__builtin_expect(free_activity(thread) != tree->usual, 0))
        correct(tree, position->node, free_activity(thread), self_ns);
    if (position->unlisted > 0)
        position->unlisted--;
    else
        position->node = node->parent;
}

/* A call's self time counts as running freely, less these stretches. */
static void split_call(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->depth == 0 || jr_runs_freely(thread))
        return;
    const struct jr_stack_position *position = jr_thread_state_of(sink, thread);
    const uint64_t length = time - thread->activity_since;
    correct((struct jr_stack_tree *)sink, position->node, thread->activity, length);
    correct((struct jr_stack_tree *)sink, position->node, free_activity(thread), 0 - length);
}

uint32_t jr_stack_tree_find(struct jr_stack_tree *tree, uint32_t thread, uint32_t frame)
{
    const struct jr_stack_frame *frames = tree->catalogue->stack_frames.items;
    uint32_t node = root_of(tree, thread);
    const uint64_t stack = jr_map_pair(node, frame);
    const uint64_t known = jr_map_get(&tree->stacks, stack);
    if (known != 0)
        return (uint32_t)known - 1;
    uint32_t ids[JR_MAX_STACK_FRAMES];
    size_t depth = 0;
    do {
        ids[depth++] = frame;
        frame = frames[frame].parent;
    } while (frame != 0 && depth < JR_MAX_STACK_FRAMES);
    while (depth-- > 0) {
        const uint32_t method = frames[ids[depth]].method;
        const uint32_t parent = node;
        if (tree->selection->methods[method] &&
            (node = child_of(tree, parent, tree->keeps_lines ? ids[depth] : method)) == parent)
            break;
    }
    const bool has_room = tree->most_nodes == 0 || tree->stacks.count < tree->most_nodes;
    if (has_room && !jr_map_set(&tree->stacks, stack, (uint64_t)node + 1))
        jr_fail_memory(tree->error);
    return node;
}

void jr_stack_tree_add(struct jr_stack_tree *tree, uint32_t thread, uint32_t frame,
                       enum jr_activity activity, uint64_t amount)
{
    const uint32_t node = jr_stack_tree_find(tree, thread, frame);
    tree->nodes.items[node].amount += amount;
    correct(tree, node, activity, amount);
}

static void add_allocation(struct jr_sink *sink, struct jr_live_thread *thread,
                           const struct jr_event *event)
{
    (void)thread;
    struct jr_stack_tree *tree = (struct jr_stack_tree *)sink;
    if (event->kind == JR_EVENT_ALLOC && event->alloc.object == 0)
        jr_stack_tree_add(tree, event->thread, (uint32_t)event->alloc.frame, tree->usual,
                          event->alloc.bytes);
}

static void add_sample(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_stack_tree *tree = (struct jr_stack_tree *)sink;
    if (event->kind == JR_EVENT_SAMPLE)
        jr_stack_tree_add(tree, event->thread, (uint32_t)event->sample.frame,
                          thread != NULL ? free_activity(thread) : tree->usual,
                          event->sample.cpu_ns);
}

static void add_wait(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->activity != JR_ACTIVITY_CPU && thread->activity != JR_ACTIVITY_RUNNING)
        jr_stack_tree_add((struct jr_stack_tree *)sink, thread->id,
                          thread->current_wait != NULL ? thread->current_wait->frame : 0,
                          thread->activity, time - thread->activity_since);
}

bool jr_stack_tree_open(struct jr_stack_tree *tree, enum jr_stack_source source)
{
    const struct jr_catalogue *catalogue = tree->catalogue;
    if (source == JR_STACKS_OF_CALLS)
        tree->sink = (struct jr_sink){.thread_state_size = sizeof(struct jr_stack_position),
                                      .thread_begin = begin_thread,
                                      .enter = enter,
                                      .leave = leave,
                                      .activity_end = tree->splits_activities ? split_call : NULL};
    else if (source == JR_STACKS_OF_ALLOCATION)
        tree->sink = (struct jr_sink){.event = add_allocation};
    else if (catalogue->stack_frames.count > 1)
        tree->sink = (struct jr_sink){
            .event = add_sample,
            .activity_end = source == JR_STACKS_OF_SAMPLES_AND_WAITS ? add_wait : NULL};
    tree->usual = catalogue->jvms.count > 1 && jr_jvm_has_cpu(catalogue, 1) ? JR_ACTIVITY_CPU
                                                                            : JR_ACTIVITY_RUNNING;
    tree->root_count = JR_MAX(tree->root_count, 1);
    tree->recent_children = calloc(RECENT_CHILDREN, sizeof *tree->recent_children);
    return (tree->recent_children != NULL && JR_EXTEND(tree->nodes, tree->root_count)) ||
           jr_fail_memory(tree->error);
}

void jr_stack_tree_list(const struct jr_stack_tree *tree, jr_amount_handler *handle, void *context)
{
    for (uint32_t node = 0; node < tree->nodes.count; node++)
        handle(context, node, tree->usual, tree->nodes.items[node].amount);
    for (size_t i = 0; i < tree->corrections.capacity; i++) {
        const struct jr_map_slot slot = tree->corrections.slots[i];
        if (slot.value == 0)
            continue;
        handle(context, (uint32_t)(slot.key >> 32), (enum jr_activity)(uint32_t)slot.key,
               slot.value - BIAS);
        handle(context, (uint32_t)(slot.key >> 32), tree->usual, BIAS - slot.value);
    }
}

uint64_t *jr_stack_tree_totals(const struct jr_stack_tree *tree)
{
    uint64_t *totals = calloc(tree->nodes.count, sizeof *totals);
    for (size_t node = tree->nodes.count; totals != NULL && node-- > 0;) {
        totals[node] += tree->nodes.items[node].amount;
        if (node >= tree->root_count)
            totals[tree->nodes.items[node].parent] += totals[node];
    }
    return totals;
}

void jr_stack_tree_free(struct jr_stack_tree *tree)
{
    free(tree->nodes.items);
    free(tree->recent_children);
    jr_map_free(&tree->children);
    jr_map_free(&tree->stacks);
    jr_map_free(&tree->corrections);
}
