#include "export/export.h"

#include "analysis/stack_tree.h"
#include "base/strings.h"
#include "output/print.h"

#include <inttypes.h>
#include <stdlib.h>

struct link {
    uint32_t first_child, next_sibling;
};

struct folded {
    struct jr_stack_tree tree;
    bool has_samples;
    JR_ARRAY(char *) labels;    /* by method */
    JR_ARRAY(uint32_t) aliases; /* by method, the one that stands for all those of its label */
    /* By node, with the children in the order of their labels. */
    JR_ARRAY(struct link) links;
    JR_ARRAY(uint64_t) amounts; /* by node, of the wanted activities; empty if all are wanted */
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
    if (!JR_EXTEND(folded->labels, count) || !JR_EXTEND(folded->aliases, count))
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
        folded->aliases.items[order[i]] = twin ? folded->aliases.items[order[i - 1]] : order[i];
    }
    free(order);
    return true;
}

static void add_if_wanted(void *context, uint32_t node, enum jr_activity activity, uint64_t part)
{
    struct folded *folded = context;
    /* A sample stands for CPU time even where the group `cpu` was not recorded. */
    if (folded->has_samples && activity == JR_ACTIVITY_RUNNING)
        activity = JR_ACTIVITY_CPU;
    if (jr_wants_activity(folded->tree.selection, activity))
        folded->amounts.items[node] += part;
}

static int compare_nodes(const void *a, const void *b, void *context)
{
    const struct jr_stack_node *nodes = ((const struct folded *)context)->tree.nodes.items;
    return compare_methods(&nodes[*(const uint32_t *)a].key, &nodes[*(const uint32_t *)b].key,
                           context);
}

/* In the order of their labels, which does not depend on how the threads were interleaved. */
static bool link_children(struct folded *folded)
{
    const size_t count = folded->tree.nodes.count;
    uint32_t *order = sorted_numbers(count, compare_nodes, folded);
    const bool fits = order != NULL && JR_EXTEND(folded->links, count);
    for (size_t i = count; fits && i-- > 0;) {
        uint32_t *first =
            &folded->links.items[folded->tree.nodes.items[order[i]].parent].first_child;
        if (order[i] == 0)
            continue;
        folded->links.items[order[i]].next_sibling = *first;
        *first = order[i];
    }
    free(order);
    return fits;
}

/* The next node depth first, or zero. Takes the frames that it leaves off the path. */
static uint32_t advance(const struct folded *folded, uint32_t at, jr_bytes *path)
{
    const struct jr_stack_node *nodes = folded->tree.nodes.items;
    if (folded->links.items[at].first_child != 0)
        return folded->links.items[at].first_child;
    for (; at != 0; at = nodes[at].parent) {
        path->count -= strlen(folded->labels.items[nodes[at].key]) + 1;
        if (folded->links.items[at].next_sibling != 0)
            return folded->links.items[at].next_sibling;
    }
    return 0;
}

static bool write_stacks(struct folded *folded, struct jr_output *output)
{
    jr_map_free(&folded->tree.children);
    const bool splits = folded->tree.splits_activities;
    bool done =
        link_children(folded) && (!splits || JR_EXTEND(folded->amounts, folded->tree.nodes.count));
    if (done && splits)
        jr_stack_tree_list(&folded->tree, add_if_wanted, folded);
    jr_bytes path = {0};
    for (uint32_t at = 0;
         done && !jr_failed(output->error) && (at = advance(folded, at, &path)) != 0;) {
        const struct jr_stack_node *node = &folded->tree.nodes.items[at];
        const char *label = folded->labels.items[node->key];
        const uint64_t amount = splits ? folded->amounts.items[at] : node->amount;
        done = jr_bytes_append(&path, label, strlen(label)) && jr_bytes_append(&path, ";", 1);
        if (done && amount > 0) {
            jr_output_write(output, path.items, path.count - 1);
            jr_print(output, " %" PRIu64 "\n", amount);
        }
    }
    free(path.items);
    return done;
}

static void fold(const struct jr_export_job *job, enum jr_stack_source source)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(job->trace);
    struct jr_error *error = job->output->error;
    struct folded folded = {.tree = {.catalogue = catalogue,
                                     .selection = job->selection,
                                     .error = error,
                                     .splits_activities = job->selection->filter.activities != 0}};
    folded.has_samples = source == JR_STACKS_OF_SAMPLES_AND_WAITS;
    const bool is_named = name_methods(&folded, catalogue);
    folded.tree.aliases = folded.aliases.items;
    if (!is_named || !jr_stack_tree_open(&folded.tree, source) ||
        !jr_replay(job->trace, job->selection, &folded.tree.sink, error) ||
        !write_stacks(&folded, job->output))
        jr_fail_memory(error);
    for (size_t id = 0; id < folded.labels.count; id++)
        free(folded.labels.items[id]);
    free(folded.labels.items);
    free(folded.aliases.items);
    free(folded.links.items);
    free(folded.amounts.items);
    jr_stack_tree_free(&folded.tree);
}

static void export_allocation(const struct jr_export_job *job)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(job->trace);
    bool was_recorded = false;
    for (size_t jvm = 1; jvm < catalogue->jvms.count; jvm++)
        was_recorded |= (catalogue->jvms.items[jvm].recorded & JR_IN(ALLOC)) != 0;
    if (job->options != JR_EXPORT_ALLOC || job->selection->filter.min_duration > 0)
        jr_fail(
            job->output->error, JR_ERROR_USAGE,
            "--alloc shows bytes, so it cannot go with --samples, --activity or --min-duration");
    else if (!was_recorded)
        jr_fail(job->output->error, JR_ERROR_USAGE,
                "--alloc: the trace has no allocation samples; record it with -e +alloc");
    else
        fold(job, JR_STACKS_OF_ALLOCATION);
}

static bool lacks_activities(const struct jr_export_job *job)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(job->trace);
    const jr_activity_set wanted = job->selection->filter.activities;
    bool lacks = wanted != 0 && (wanted & ~(1U << JR_ACTIVITY_CPU | 1U << JR_ACTIVITY_READY)) == 0;
    for (uint32_t jvm = 1; jvm < catalogue->jvms.count; jvm++)
        lacks &= !job->selection->jvms[jvm] || !jr_jvm_has_cpu(catalogue, jvm);
    return lacks;
}

static void export_stacks(const struct jr_export_job *job)
{
    const struct jr_filter *filter = &job->selection->filter;
    struct jr_error *error = job->output->error;
    if ((job->options & JR_EXPORT_ALLOC) != 0)
        export_allocation(job);
    else if ((job->options & JR_EXPORT_SAMPLES) == 0 && lacks_activities(job))
        jr_fail(error, JR_ERROR_USAGE,
                "--activity: the trace lacks the event group 'cpu'; give running, or record that "
                "group");
    else if ((job->options & JR_EXPORT_SAMPLES) == 0)
        fold(job, JR_STACKS_OF_CALLS);
    else if (filter->min_duration > 0)
        jr_fail(error, JR_ERROR_USAGE,
                "--samples shows no calls, so it cannot apply --min-duration");
    else if (jr_trace_catalogue(job->trace)->stack_frames.count <= 1)
        jr_fail(error, JR_ERROR_USAGE,
                "--samples: the trace has no stacks; record it with the event group 'stacks'");
    else
        fold(job, filter->activities != 0 ? JR_STACKS_OF_SAMPLES_AND_WAITS : JR_STACKS_OF_SAMPLES);
}

const struct jr_export jr_folded_export = {"folded", "stacks for flame graphs",
                                           JR_EXPORT_SAMPLES | JR_EXPORT_ACTIVITY | JR_EXPORT_ALLOC,
                                           .write = export_stacks};
