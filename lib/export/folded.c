#include "export/export.h"

#include "base/strings.h"
#include "format/limits.h"
#include "output/print.h"

#include <inttypes.h>
#include <stdlib.h>

/* One distinct stack. Node 0 is the empty one. */
struct node {
    uint64_t self_ns;
    uint32_t parent;
    uint32_t name; /* the method that stands for all those of its label */
    uint32_t first_child, next_sibling;
};

/* A frame's mark is its node. */
struct folded {
    struct jr_sink sink;
    struct jr_output *output;
    JR_ARRAY(char *) labels;  /* by method */
    JR_ARRAY(uint32_t) names; /* by method */
    JR_ARRAY(struct node) nodes;
    struct jr_map children;
    /* For sampled stacks. */
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_map stack_nodes; /* by innermost FRAME, plus one */
};

/* What Perl takes for a blank, and jr_text_escape leaves as it is. */
static bool is_blank(uint32_t code)
{
    return code == ' ' || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
           code == 0x202f || code == 0x205f || code == 0x3000;
}

/*
 * flamegraph.pl reads a number at the end of a name, as in "answers with 404", as a second count.
 * Spelling out the blank before it keeps it in the name. Frees the text.
 */
static char *protect_last_word(char *text)
{
    for (const char *next = text; *next != '\0';) {
        const char *blank = next;
        const uint32_t code = jr_text_next(&next);
        if (is_blank(code) && *next >= '0' && *next <= '9' &&
            next[strspn(next, "0123456789.")] == '\0') {
            char *spelled =
                jr_sprintf("%.*s\\u%04" PRIx32 "%s", (int)(blank - text), text, code, next);
            free(text);
            return spelled;
        }
    }
    return text;
}

/* A semicolon would split the frame. */
static char *frame_label(const char *label)
{
    char *text = jr_text_escape(label != NULL ? label : "", JR_TEXT_PRINTABLE);
    return text != NULL ? protect_last_word(jr_replace(text, ';', ':')) : NULL;
}

static int compare_methods(const void *a, const void *b, void *context)
{
    char *const *labels = ((const struct folded *)context)->labels.items;
    return strcmp(labels[*(const uint32_t *)a], labels[*(const uint32_t *)b]);
}

/* The numbers under `count` in order, for the caller to free. */
static uint32_t *sorted_numbers(size_t count, int (*compare)(const void *, const void *, void *),
                                struct folded *folded)
{
    uint32_t *order = malloc(count * sizeof *order);
    if (order == NULL)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare, folded);
    return order;
}

/* Overloads share a label, and so a frame. */
static bool name_methods(struct folded *folded, const struct jr_catalogue *catalogue)
{
    const size_t count = catalogue->methods.count;
    if (!JR_EXTEND(folded->labels, count) || !JR_EXTEND(folded->names, count))
        return false;
    for (size_t id = 0; id < count; id++) {
        folded->labels.items[id] =
            frame_label(id != 0 ? catalogue->methods.items[id].label : "[unknown]");
        if (folded->labels.items[id] == NULL)
            return false;
    }
    uint32_t *order = sorted_numbers(count, compare_methods, folded);
    if (order == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        const bool twin = i > 0 && compare_methods(&order[i - 1], &order[i], folded) == 0;
        folded->names.items[order[i]] = twin ? folded->names.items[order[i - 1]] : order[i];
    }
    free(order);
    return true;
}

/* Zero when out of memory. */
static uint32_t child_of(struct folded *folded, uint32_t parent, uint32_t method)
{
    const struct node node = {.parent = parent, .name = folded->names.items[method]};
    const uint64_t key = jr_map_pair(node.parent, node.name);
    const uint64_t known = jr_map_get(&folded->children, key);
    if (known != 0)
        return (uint32_t)known;
    const size_t next = folded->nodes.count;
    if (next < UINT32_MAX && JR_PUSH(folded->nodes, node) &&
        jr_map_set(&folded->children, key, next))
        return (uint32_t)next;
    jr_fail_memory(folded->output->error);
    return 0;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    *jr_call_mark(sink, frame) =
        child_of((struct folded *)sink,
                 thread->depth > 1 ? (uint32_t)*jr_call_mark(sink, frame - 1) : 0, frame->method);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)thread, (void)how;
    ((struct folded *)sink)->nodes.items[*jr_call_mark(sink, frame)].self_ns +=
        time - frame->start - frame->child_ns;
}

/* A missing stack is one unknown frame, as is the outer part of one that was cut. */
static uint32_t node_of_stack(struct folded *folded, uint32_t innermost)
{
    const uint64_t known = jr_map_get(&folded->stack_nodes, innermost);
    if (known != 0)
        return (uint32_t)known - 1;
    const struct jr_stack_frame *frames = folded->catalogue->stack_frames.items;
    uint32_t methods[JR_MAX_STACK_FRAMES];
    size_t depth = 0;
    uint32_t id = innermost;
    do {
        methods[depth++] = frames[id].method;
        id = frames[id].parent;
    } while (id != 0 && depth < JR_MAX_STACK_FRAMES);
    uint32_t node = 0;
    while (depth-- > 0)
        if (folded->selection->all_methods || folded->selection->methods[methods[depth]])
            node = child_of(folded, node, methods[depth]);
    if (!jr_map_set(&folded->stack_nodes, innermost, (uint64_t)node + 1))
        jr_fail_memory(folded->output->error);
    return node;
}

/* What a thread does when no stretch says otherwise: see jr_runs_freely. */
static bool wants_free_running(const struct folded *folded, const struct jr_live_thread *thread)
{
    return jr_wants_activity(folded->selection,
                             thread->has_cpu ? JR_ACTIVITY_CPU : JR_ACTIVITY_RUNNING);
}

static void leave_if_wanted(struct jr_sink *sink, struct jr_live_thread *thread,
                            struct jr_frame *frame, uint64_t time, enum jr_exit how)
{
    if (wants_free_running((struct folded *)sink, thread))
        leave(sink, thread, frame, time, how);
}

/* This may take a node below zero, until its call ends. */
static void correct_for_activity(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct folded *folded = (struct folded *)sink;
    if (thread->depth == 0 || jr_runs_freely(thread))
        return;
    const uint64_t length = time - thread->activity_since;
    uint64_t *self_ns =
        &folded->nodes.items[*jr_call_mark(sink, &thread->frames[thread->depth - 1])].self_ns;
    *self_ns += jr_wants_activity(folded->selection, thread->activity) ? length : 0;
    *self_ns -= wants_free_running(folded, thread) ? length : 0;
}

static void add_to_stack(struct folded *folded, uint32_t innermost, uint64_t time)
{
    const uint32_t node = node_of_stack(folded, innermost);
    folded->nodes.items[node].self_ns += time;
}

static void add_sample(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct folded *folded = (struct folded *)sink;
    if (event->kind == JR_EVENT_SAMPLE && jr_wants_activity(folded->selection, JR_ACTIVITY_CPU))
        add_to_stack(folded, (uint32_t)event->sample.frame, event->sample.cpu_ns);
}

static void add_wait(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct folded *folded = (struct folded *)sink;
    if (thread->activity != JR_ACTIVITY_CPU && thread->activity != JR_ACTIVITY_RUNNING &&
        jr_wants_activity(folded->selection, thread->activity))
        add_to_stack(folded, thread->current_wait != NULL ? thread->current_wait->frame : 0,
                     time - thread->activity_since);
}

static int compare_nodes(const void *a, const void *b, void *context)
{
    const struct node *nodes = ((const struct folded *)context)->nodes.items;
    return compare_methods(&nodes[*(const uint32_t *)a].name, &nodes[*(const uint32_t *)b].name,
                           context);
}

/* In the order of their labels, which does not depend on how the threads were interleaved. */
static bool link_children(struct folded *folded)
{
    uint32_t *order = sorted_numbers(folded->nodes.count, compare_nodes, folded);
    if (order == NULL)
        return false;
    struct node *nodes = folded->nodes.items;
    for (size_t i = folded->nodes.count; i-- > 0;) {
        if (order[i] == 0)
            continue;
        struct node *parent = &nodes[nodes[order[i]].parent];
        nodes[order[i]].next_sibling = parent->first_child;
        parent->first_child = order[i];
    }
    free(order);
    return true;
}

/* The next node depth first, or zero. Takes the frames that it leaves off the path. */
static uint32_t advance(const struct folded *folded, uint32_t at, jr_bytes *path)
{
    const struct node *nodes = folded->nodes.items;
    if (nodes[at].first_child != 0)
        return nodes[at].first_child;
    for (; at != 0; at = nodes[at].parent) {
        path->count -= strlen(folded->labels.items[nodes[at].name]) + 1;
        if (nodes[at].next_sibling != 0)
            return nodes[at].next_sibling;
    }
    return 0;
}

static bool write_stacks(const struct folded *folded)
{
    struct jr_output *output = folded->output;
    jr_bytes path = {0};
    bool done = true;
    for (uint32_t at = 0;
         done && !jr_failed(output->error) && (at = advance(folded, at, &path)) != 0;) {
        const struct node *node = &folded->nodes.items[at];
        const char *label = folded->labels.items[node->name];
        done = jr_bytes_append(&path, label, strlen(label)) && jr_bytes_append(&path, ";", 1);
        if (done && node->self_ns > 0) {
            jr_output_write(output, path.items, path.count - 1);
            jr_print(output, " %" PRIu64 "\n", node->self_ns);
        }
    }
    free(path.items);
    return done;
}

static bool fold(struct jr_trace *trace, struct jr_selection *selection, struct jr_output *output,
                 struct jr_sink sink)
{
    struct folded folded = {.sink = sink,
                            .output = output,
                            .catalogue = jr_trace_catalogue(trace),
                            .selection = selection};
    const bool done = name_methods(&folded, jr_trace_catalogue(trace)) &&
                      JR_EXTEND(folded.nodes, 1) &&
                      jr_replay(trace, selection, &folded.sink, output->error) &&
                      link_children(&folded) && write_stacks(&folded);
    for (size_t id = 0; id < folded.labels.count; id++)
        free(folded.labels.items[id]);
    free(folded.labels.items);
    free(folded.names.items);
    free(folded.nodes.items);
    jr_map_free(&folded.children);
    jr_map_free(&folded.stack_nodes);
    return done || jr_fail_memory(output->error);
}

static void export_stacks(const struct jr_export_job *job)
{
    struct jr_selection *selection = job->selection;
    struct jr_error *error = job->output->error;
    const bool is_narrowed = selection->filter.activities != 0;
    if ((job->options & JR_EXPORT_SAMPLES) == 0)
        fold(job->trace, selection, job->output,
             (struct jr_sink){.marks_calls = true,
                              .enter = enter,
                              .leave = is_narrowed ? leave_if_wanted : leave,
                              .activity_end = is_narrowed ? correct_for_activity : NULL});
    else if (selection->min_duration > 0)
        jr_fail(error, JR_ERROR_USAGE,
                "--samples shows no calls, so it cannot apply --min-duration");
    else if (jr_trace_catalogue(job->trace)->stack_frames.count <= 1)
        jr_fail(error, JR_ERROR_USAGE,
                "--samples: the trace has no stacks; record it with the event group 'stacks'");
    else
        fold(job->trace, selection, job->output,
             (struct jr_sink){.event = add_sample, .activity_end = is_narrowed ? add_wait : NULL});
}

const struct jr_export jr_folded_export = {"folded", "stacks for flame graphs",
                                           JR_EXPORT_SAMPLES | JR_EXPORT_ACTIVITY,
                                           .write = export_stacks};
