/* The hot report: CPU time by method, from the samples of running threads. */
#include "format/limits.h"
#include "report/report.h"

#include <stdlib.h>

struct samples {
    uint64_t count, cpu_ns;
};

struct sampled_method {
    struct samples self;
    uint64_t total_ns;
    uint32_t last_stack; /* so that recursion counts once */
    /* The site with the most of its own time. */
    uint32_t site;
    uint64_t site_ns;
};

struct hot {
    struct jr_collector collector; /* its sums are by method and site */
    struct samples *stacks;        /* by innermost frame */
    struct sampled_method *methods;
    /* The kernel's figure for the selected threads, and how much of it samples stand for. */
    uint64_t cpu_ns, sampled_ns;
};

static void count_sample(struct jr_sink *sink, struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    (void)thread;
    if (event->kind != JR_EVENT_SAMPLE)
        return;
    struct samples *stack = &((struct hot *)sink)->stacks[event->sample.frame];
    stack->count++;
    stack->cpu_ns += event->sample.cpu_ns;
    ((struct hot *)sink)->sampled_ns += event->sample.cpu_ns;
}

static void count_cpu(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (thread->activity == JR_ACTIVITY_CPU)
        ((struct hot *)sink)->cpu_ns += time - thread->activity_since;
}

/* The time of a method that -i or -x leaves out goes to its caller, as with calls. */
static void add_stack(struct hot *hot, uint32_t innermost)
{
    struct jr_query *query = hot->collector.query;
    const struct samples samples = hot->stacks[innermost];
    bool is_self = true;
    uint32_t id = innermost;
    for (uint32_t depth = 0; id != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *frame = &query->catalogue->stack_frames.items[id];
        struct sampled_method *method = &hot->methods[frame->method];
        id = frame->parent;
        if (frame->method == 0 || !jr_query_wants(query, frame->method))
            continue;
        method->total_ns += method->last_stack != innermost ? samples.cpu_ns : 0;
        method->last_stack = innermost;
        if (!is_self)
            continue;
        is_self = false;
        method->self.count += samples.count;
        method->self.cpu_ns += samples.cpu_ns;
        const uint32_t site = jr_query_site(query, innermost, 0);
        const uint64_t site_ns = jr_sums(&hot->collector.sink, JR_KEY(frame->method, site))[0] +=
            samples.cpu_ns;
        if (site_ns > method->site_ns) {
            method->site = site;
            method->site_ns = site_ns;
        }
    }
}

static void add_row(struct jr_collector *collector, uint32_t id,
                    const struct sampled_method *method)
{
    const struct jr_query *query = collector->query;
    JR_ADD_ROW(collector->table, jr_method_cell(query, id), jr_time_cell(method->self.cpu_ns),
               jr_time_cell(method->total_ns), jr_count_cell(method->self.count),
               jr_site_cell(query, method->site), jr_descriptor_cell(query, id));
}

/* Under -i or -x, the rows are not meant to add up. */
static void add_unsampled(struct hot *hot)
{
    struct jr_collector *collector = &hot->collector;
    const struct jr_query *query = collector->query;
    if (hot->cpu_ns <= hot->sampled_ns || query->catalogue->stack_frames.count <= 1 ||
        !query->selection->all_methods || jr_is_for_overview(collector))
        return;
    const struct jr_cell time = jr_time_cell(hot->cpu_ns - hot->sampled_ns);
    JR_ADD_ROW(collector->table, jr_text_cell("[no sample]"), time, time, jr_count_cell(0),
               jr_site_cell(query, 0), jr_descriptor_cell(query, 0));
}

/* The overview names lines, so it gets a row for each site of a method. */
static void finish(struct jr_collector *collector)
{
    struct hot *hot = (struct hot *)collector;
    const struct jr_query *query = collector->query;
    for (uint32_t frame = 1; frame < query->catalogue->stack_frames.count; frame++)
        if (hot->stacks[frame].count > 0)
            add_stack(hot, frame);
    for (size_t i = 0; jr_is_for_overview(collector) && i < collector->sums.list.count; i++) {
        const struct jr_aggregate *site = &collector->sums.list.items[i];
        add_row(collector, site->key.id[0],
                &(struct sampled_method){.self.cpu_ns = site->sum[0], .site = site->key.id[1]});
    }
    for (uint32_t id = 1; !jr_is_for_overview(collector) && id < query->catalogue->methods.count;
         id++)
        if (hot->methods[id].last_stack != 0)
            add_row(collector, id, &hot->methods[id]);
    add_unsampled(hot);
}

static void open_hot(struct jr_collector *collector)
{
    struct hot *hot = (struct hot *)collector;
    struct jr_query *query = collector->query;
    hot->stacks =
        jr_query_allocate(query, query->catalogue->stack_frames.count, sizeof *hot->stacks);
    hot->methods = jr_query_allocate(query, query->catalogue->methods.count, sizeof *hot->methods);
}

static void close_hot(struct jr_collector *collector)
{
    free(((struct hot *)collector)->stacks);
    free(((struct hot *)collector)->methods);
}

const struct jr_report jr_hot_report = {
    .name = "hot",
    .headings = {{"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"self_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"total_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"samples", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"site", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"self_ns", JR_DESCENDING}, {"total_ns", JR_DESCENDING}},
    .nothing = "No running thread was sampled; a sample is taken about every 10 ms.",
    .needs = JR_IN(STACKS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .size = sizeof(struct hot),
    .sink = {.event = count_sample, .activity_end = count_cpu},
    .open = open_hot,
    .finish = finish,
    .close = close_hot,
};
