#include "explain/causes.h"

#include "analysis/aggregates.h"
#include "base/strings.h"
#include "explain/cpu_users.h"
#include "explain/remedy.h"
#include "explain/sentence.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A cause is shown if it has this part of the whole, and a detail this part of its cause. */
    LEAST_PART = 50,
    /* A method whose work is this part of the whole is a cause of its own. */
    LEAST_METHOD_PART = 10,
    MOST_DETAILS = 3
};

/* The places in the sums of steps. */
enum {
    TOTAL_NS,
    LONGEST_STEP /* its index */
};

/* How the path came to a step, whatever the threads were. */
enum way {
    WAY_DEPENDENCY,
    WAY_LOCK,
    WAY_QUEUE
};

struct cause_finder {
    struct jr_sentence sentence;
    const jr_steps *steps;
    struct jr_aggregate_key *causes; /* by step */
    /* This has the work in each method, and in each method for each job. */
    struct jr_aggregates method_work;
    struct jr_error *error;
};

static const struct jr_link *link_of(const struct cause_finder *finder, const struct jr_step *step)
{
    return &finder->sentence.paths->links.items[step->link];
}

static const struct jr_step *longest_of(const struct cause_finder *finder,
                                        const struct jr_aggregate *sum)
{
    return &finder->steps->items[sum->sum[LONGEST_STEP]];
}

static void add(struct cause_finder *finder, struct jr_aggregates *sums,
                struct jr_aggregate_key key, const struct jr_step *step)
{
    struct jr_aggregate *sum = jr_aggregate_at(sums, key, finder->error);
    if (sum->sum[TOTAL_NS] == 0 || step->duration > longest_of(finder, sum)->duration)
        sum->sum[LONGEST_STEP] = (uint64_t)(step - finder->steps->items);
    sum->sum[TOTAL_NS] += step->duration;
}

static int largest_first(const void *left, const void *right)
{
    const uint64_t *a = ((const struct jr_aggregate *)left)->sum;
    const uint64_t *b = ((const struct jr_aggregate *)right)->sum;
    return a[TOTAL_NS] != b[TOTAL_NS] ? jr_compare(b[TOTAL_NS], a[TOTAL_NS])
                                      : jr_compare(a[LONGEST_STEP], b[LONGEST_STEP]);
}

/* After this, nothing more can be added. */
static void sort_sums(struct jr_aggregates *sums)
{
    if (sums->list.count > 0)
        qsort(sums->list.items, sums->list.count, sizeof *sums->list.items, largest_first);
}

static bool is_in_methods(const struct jr_step *step)
{
    return step->action.activity == JR_ACTIVITY_CPU || step->action.activity == JR_ACTIVITY_RUNNING;
}

static enum way way_of(const struct cause_finder *finder, const struct jr_step *step)
{
    const enum jr_via contention = link_of(finder, step)->contention;
    return contention == JR_VIA_NOTHING ? WAY_DEPENDENCY
           : contention == JR_VIA_LOCK  ? WAY_LOCK
                                        : WAY_QUEUE;
}

static struct jr_site caller_of(const struct cause_finder *finder, const struct jr_step *step)
{
    return jr_callers_of(finder->sentence.callers, link_of(finder, step)->thread, &step->action)
        .outer;
}

/* A helper does a different job for each method that calls it. A lambda is only a way to call it.
 */
static uint32_t job_of(const struct cause_finder *finder, const struct jr_step *step)
{
    const struct jr_catalogue *catalogue = finder->sentence.catalogue;
    const uint32_t caller = caller_of(finder, step).method;
    return jr_has_prefix(jr_name(catalogue, catalogue->methods.items[caller].name), "lambda$")
               ? 0
               : caller;
}

static bool is_large(struct cause_finder *finder, struct jr_aggregate_key work)
{
    return jr_aggregate_at(&finder->method_work, work, finder->error)->sum[TOTAL_NS] >=
           finder->sentence.execution->duration / LEAST_METHOD_PART;
}

/* Work that is spread over many methods is one cause for each JVM and way. */
static struct jr_aggregate_key cause_of_work(struct cause_finder *finder,
                                             const struct jr_step *step)
{
    const uint32_t method = step->action.site.method;
    if (!is_in_methods(step))
        return JR_KEY(step->action.activity);
    if (method == 0 || !is_large(finder, JR_KEY(method)))
        return JR_KEY(step->action.activity, 0, way_of(finder, step),
                      finder->sentence.catalogue->threads.items[link_of(finder, step)->thread].jvm);
    const uint32_t job = job_of(finder, step);
    return JR_KEY(step->action.activity, method, is_large(finder, JR_KEY(method, job)) ? job : 0);
}

/* One cause is one entry however it was reached, so no key has a thread or a chain in it. */
static struct jr_aggregate_key cause_of(struct cause_finder *finder, const struct jr_step *step)
{
    const struct jr_action *action = &step->action;
    if (jr_is_work(action->activity))
        return cause_of_work(finder, step);
    const bool is_apart = step->reason == JR_REASON_WOKEN || step->reason == JR_REASON_TIMER ||
                          step->reason == JR_REASON_UNRECORDED;
    return JR_KEY(action->activity, action->site.method, action->site.line,
                  action->site.line == 0 || action->is_query ? action->object
                                                             : job_of(finder, step),
                  is_apart ? step->reason : 0);
}

/* What the steps of one cause have in common, and where they differ. */
struct details {
    /* The cause is work in any methods, which are then its parts. Else its parts are its callers.
     */
    bool is_spread;
    struct jr_aggregates parts, ways, sites;
    /* These are of the largest part. */
    struct jr_aggregates chains, threads;
    const struct jr_past_query *last_query;
    size_t queries;
};

static struct jr_aggregate_key part_of(const struct cause_finder *finder,
                                       const struct details *details, const struct jr_step *step)
{
    if (details->is_spread)
        return JR_KEY(step->action.site.method);
    const struct jr_site caller = jr_is_work(step->action.activity) && !is_in_methods(step)
                                      ? (struct jr_site){0}
                                      : caller_of(finder, step);
    return JR_KEY(caller.method, caller.line);
}

static bool equal_keys(struct jr_aggregate_key a, struct jr_aggregate_key b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static void count_query(const struct cause_finder *finder, struct details *details,
                        const struct jr_step *step)
{
    const struct jr_past_query *query = JR_LAST_BEFORE(
        finder->sentence.paths->history.queries, link_of(finder, step)->thread, step->start + 1);
    details->queries += query != details->last_query;
    details->last_query = query;
}

static void find_details(struct cause_finder *finder, struct jr_aggregate_key cause,
                         struct details *details)
{
    const struct jr_step *end = JR_END(*finder->steps);
    for (const struct jr_step *step = finder->steps->items; step < end; step++) {
        if (!equal_keys(finder->causes[step - finder->steps->items], cause))
            continue;
        add(finder, &details->parts, part_of(finder, details, step), step);
        add(finder, &details->ways, JR_KEY(way_of(finder, step)), step);
        if (step->action.is_query && step->action.activity == JR_ACTIVITY_SOCKET)
            count_query(finder, details, step);
        if (step->action.site.line != 0)
            add(finder, &details->sites, JR_KEY(step->action.site.method, step->action.site.line),
                step);
    }
    sort_sums(&details->parts);
    sort_sums(&details->ways);
    sort_sums(&details->sites);
    for (const struct jr_step *step = finder->steps->items;
         step < end && details->parts.list.count > 0; step++) {
        const struct jr_link *link = link_of(finder, step);
        if (!equal_keys(finder->causes[step - finder->steps->items], cause) ||
            !equal_keys(part_of(finder, details, step), details->parts.list.items->key))
            continue;
        const uint32_t way = way_of(finder, step);
        add(finder, &details->chains,
            JR_KEY(way, link->depth, link->wait.site.method, link->wait.site.line), step);
        if (link->parent != 0)
            add(finder, &details->threads, JR_KEY(way, link->thread), step);
    }
    sort_sums(&details->chains);
}

/* A method's longest step may have no line, though others do. */
static struct jr_site busiest_line(const struct details *details, uint32_t method)
{
    for (size_t i = 0; i < details->sites.list.count; i++)
        if (details->sites.list.items[i].key.id[0] == method)
            return (struct jr_site){method, details->sites.list.items[i].key.id[1]};
    return (struct jr_site){method, 0};
}

static size_t count_notable(const struct jr_aggregates *sums, uint64_t whole)
{
    size_t count = 1;
    while (count < JR_MIN(sums->list.count, (size_t)MOST_DETAILS) &&
           sums->list.items[count].sum[TOTAL_NS] >= whole / LEAST_PART)
        count++;
    return count;
}

static size_t count_other_threads(const struct details *details, enum way way)
{
    size_t count = 0;
    for (size_t i = 0; i < details->threads.list.count; i++)
        count += details->threads.list.items[i].key.id[0] == way;
    return count - (count > 0);
}

static void write_parts(const struct cause_finder *finder, const struct details *details,
                        const struct jr_cause *cause)
{
    const bool are_methods = details->is_spread;
    const size_t shown = count_notable(&details->parts, cause->duration);
    uint64_t rest = cause->duration;
    for (size_t i = 0; i < shown; i++) {
        const struct jr_aggregate *part = &details->parts.list.items[i];
        rest -= part->sum[TOTAL_NS];
        jr_write_part(&finder->sentence, part->sum[TOTAL_NS], are_methods ? "in " : "called from ");
        jr_write_site(&finder->sentence, are_methods
                                             ? busiest_line(details, part->key.id[0])
                                             : (struct jr_site){part->key.id[0], part->key.id[1]});
    }
    if (rest > cause->duration / LEAST_PART)
        jr_write_part(&finder->sentence, rest, "elsewhere");
}

static void write_other_ways(const struct cause_finder *finder, const struct details *details,
                             const struct jr_cause *cause)
{
    static const char *const words[] = {[WAY_DEPENDENCY] = "of this was its own",
                                        [WAY_LOCK] = "of this came through a lock or a safepoint",
                                        [WAY_QUEUE] = "of this came through a queue"};
    for (size_t i = 0; i < count_notable(&details->ways, finder->sentence.execution->duration);
         i++) {
        const struct jr_aggregate *way = &details->ways.list.items[i];
        if (way->key.id[0] != way_of(finder, &cause->step))
            jr_write_part(&finder->sentence, way->sum[TOTAL_NS], words[way->key.id[0]]);
    }
}

static void write_cause(const struct cause_finder *finder, const struct details *details,
                        struct jr_cause *cause)
{
    const struct jr_sentence *sentence = &finder->sentence;
    struct jr_step step = *longest_of(finder, details->chains.list.items);
    if (is_in_methods(&step))
        step.action.site = busiest_line(details, step.action.site.method);
    else if (jr_is_work(step.action.activity))
        step.action = (struct jr_action){.activity = step.action.activity};
    const struct jr_callers callers =
        jr_callers_of(sentence->callers, link_of(finder, &step)->thread, &step.action);
    cause->step = step;
    cause->caller = callers.outer;
    const bool lists_methods = details->is_spread && details->parts.list.count > 1;
    if (lists_methods)
        step.action = (struct jr_action){.activity = step.action.activity};
    jr_write_chain(sentence, &step, count_other_threads(details, way_of(finder, &step)));
    if (lists_methods)
        (void)fputc(':', sentence->text);
    else
        jr_write_caller(sentence, callers.own);
    if (lists_methods || count_notable(&details->parts, cause->duration) > 1)
        write_parts(finder, details, cause);
    else
        jr_write_caller(sentence, callers.outer);
    if (details->queries > 1) {
        jr_write_line(sentence, "    over ");
        (void)fprintf(sentence->text, "%s such queries", jr_format_count(details->queries).text);
    }
    jr_write_reason(sentence, &step);
    write_other_ways(finder, details, cause);
    if (step.action.activity == JR_ACTIVITY_READY)
        jr_write_cpu_users(sentence, finder->steps);
}

static void write_lines(struct cause_finder *finder, const struct details *details,
                        struct jr_cause *cause)
{
    char *buffer = NULL;
    size_t size = 0;
    bool has_memory = (finder->sentence.text = open_memstream(&buffer, &size)) != NULL;
    if (has_memory) {
        write_cause(finder, details, cause);
        has_memory = fclose(finder->sentence.text) == 0;
    }
    for (size_t at = 0; has_memory && at < size; at += strlen(buffer + at) + 1) {
        char *line = strdup(buffer + at);
        has_memory = line != NULL && JR_PUSH(cause->lines, line);
        if (!has_memory)
            free(line);
    }
    free(buffer);
    if (!has_memory)
        jr_fail_memory(finder->error);
}

static void describe(struct cause_finder *finder, const struct jr_aggregate *sum,
                     struct jr_cause *cause)
{
    struct details details = {.is_spread =
                                  is_in_methods(longest_of(finder, sum)) && sum->key.id[1] == 0};
    cause->duration = sum->sum[TOTAL_NS];
    find_details(finder, sum->key, &details);
    if (!jr_failed(finder->error) && details.chains.list.count > 0) {
        write_lines(finder, &details, cause);
        cause->remedy =
            jr_remedy_for(finder->sentence.catalogue, finder->sentence.paths, &cause->step,
                          cause->duration >= finder->sentence.execution->duration / 10);
    }
    jr_aggregates_free(&details.parts);
    jr_aggregates_free(&details.ways);
    jr_aggregates_free(&details.sites);
    jr_aggregates_free(&details.chains);
    jr_aggregates_free(&details.threads);
}

static void add_queue_time(struct jr_causes *causes, const jr_links *links,
                           const struct jr_step *step)
{
    const struct jr_link *link = &links->items[step->link];
    if (links->items[link->parent].contention != JR_VIA_NOTHING)
        return;
    causes->queue_ns += link->via == JR_VIA_QUEUE ? step->duration : 0;
    causes->loop_ns += link->via == JR_VIA_LOOP ? step->duration : 0;
    causes->carrier_ns += link->via == JR_VIA_CARRIER ? step->duration : 0;
}

static void sum_causes(struct cause_finder *finder, struct jr_aggregates *sums)
{
    const jr_steps *steps = finder->steps;
    for (const struct jr_step *step = steps->items; step < JR_END(*steps); step++) {
        if (!is_in_methods(step))
            continue;
        const uint32_t job = job_of(finder, step);
        add(finder, &finder->method_work, JR_KEY(step->action.site.method), step);
        if (job != 0)
            add(finder, &finder->method_work, JR_KEY(step->action.site.method, job), step);
    }
    for (size_t i = 0; i < steps->count; i++) {
        finder->causes[i] = cause_of(finder, &steps->items[i]);
        add(finder, sums, finder->causes[i], &steps->items[i]);
    }
}

bool jr_causes_find(struct jr_causes *causes, const struct jr_catalogue *catalogue,
                    const struct jr_paths *paths, size_t execution, struct jr_error *error)
{
    *causes = (struct jr_causes){0};
    const struct jr_execution *explained = &paths->executions[execution];
    const jr_steps *steps = &paths->steps[execution];
    for (size_t i = 0; i < steps->count; i++)
        add_queue_time(causes, &paths->links, &steps->items[i]);
    struct jr_call_graph graph;
    struct cause_finder finder = {{NULL, catalogue, paths, explained, &graph},
                                  steps,
                                  calloc(steps->count + 1, sizeof *finder.causes),
                                  .error = error};
    struct jr_aggregates sums = {0};
    if (jr_call_graph_init(&graph, catalogue,
                           explained->kind == JR_EXECUTION_CALL ? explained->name : 0) &&
        finder.causes != NULL)
        sum_causes(&finder, &sums);
    else
        jr_fail_memory(error);
    sort_sums(&sums);
    const uint64_t least = explained->duration / LEAST_PART;
    for (size_t i = 0; i < sums.list.count && !jr_failed(error); i++) {
        const struct jr_aggregate *sum = &sums.list.items[i];
        if (i == 0 || (i < JR_MOST_CAUSES && sum->sum[TOTAL_NS] >= least)) {
            describe(&finder, sum, &causes->largest[causes->count++]);
        } else {
            causes->smaller_count++;
            causes->smaller_duration += sum->sum[TOTAL_NS];
        }
    }
    jr_aggregates_free(&sums);
    jr_aggregates_free(&finder.method_work);
    free(graph.callers);
    free(finder.causes);
    return !jr_failed(error);
}

void jr_causes_free(struct jr_causes *causes)
{
    for (struct jr_cause *cause = causes->largest; cause < causes->largest + causes->count;
         cause++) {
        for (size_t line = 0; line < cause->lines.count; line++)
            free(cause->lines.items[line]);
        free((void *)cause->lines.items);
        free(cause->remedy);
    }
}
