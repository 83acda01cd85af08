#include "gains/prediction.h"

#include "base/strings.h"
#include "gains/scenario.h"

#include <string.h>

enum {
    /* A queue that an execution waited in has built up within so many times its length. */
    LOOK_BACK = 20,
    MOST_PATHS = 20,
    MOST_CHOICES = 6,
    BASELINE_ERROR_DIVISOR = 100,
};

struct timed_target {
    uint64_t duration;
    size_t number;
};

static int compare_durations(const void *left, const void *right)
{
    const struct timed_target *a = left;
    const struct timed_target *b = right;
    return a->duration != b->duration ? jr_compare(a->duration, b->duration)
                                      : jr_compare(a->number, b->number);
}

/* A point may lie a fixed time after its node, so only the nodes' shifts count. */
static uint64_t duration_in(const struct jr_graph *graph, const struct jr_simulation *simulation,
                            const struct jr_target *target)
{
    if (simulation == NULL)
        return target->end - target->start;
    const uint32_t from = jr_graph_node(graph, target->from);
    const uint32_t to = jr_graph_node(graph, target->to);
    const uint64_t end = target->end + simulation->nodes[to].time + graph->nodes.items[from].time;
    const uint64_t start =
        target->start + simulation->nodes[from].time + graph->nodes.items[to].time;
    return end - JR_MIN(start, end);
}

/* With no simulation, the result is the recorded p99. */
static uint64_t p99_of(struct jr_predictor *predictor, const struct jr_simulation *simulation,
                       bool finds_path)
{
    const size_t count = predictor->targets.count;
    struct timed_target *all = calloc(count, sizeof *all);
    if (all == NULL)
        return jr_fail_memory(predictor->graph.error);
    for (size_t i = 0; i < count; i++)
        all[i] = (struct timed_target){
            duration_in(&predictor->graph, simulation, &predictor->targets.items[i]), i};
    qsort(all, count, sizeof *all, compare_durations);
    const size_t place = (count * 99 + 99) / 100 - 1;
    if (finds_path) {
        jr_candidates_clear(&predictor->candidates);
        const size_t paths = JR_MIN(count - place, (size_t)MOST_PATHS);
        for (size_t i = 0; i < paths; i++)
            jr_candidates_add_path(
                &predictor->candidates, simulation,
                &predictor->targets.items[all[place + i * (count - place) / paths].number]);
        for (size_t i = 0; i < predictor->candidates.list.count; i++)
            predictor->candidates.list.items[i].time /= paths;
        jr_candidates_sort(&predictor->candidates);
    }
    const uint64_t p99 = all[place].duration;
    free(all);
    return p99;
}

void jr_find_recorded_path(struct jr_predictor *predictor)
{
    p99_of(predictor, &predictor->baseline, true);
}

static bool build_graph(struct jr_predictor *predictor)
{
    struct jr_graph *graph = &predictor->graph;
    jr_find_pieces(graph);
    if (jr_failed(graph->error))
        return false;
    jr_link_starts(graph);
    jr_link_waits(graph);
    jr_link_awaited(graph, predictor->targets.items, predictor->targets.count);
    jr_hold_locks(graph);
    jr_fit_queues(graph);
    if (!jr_failed(graph->error))
        jr_graph_connect(graph);
    if (!jr_failed(graph->error))
        jr_fit_cpus(graph);
    return !jr_failed(graph->error);
}

static bool simulate(const struct jr_predictor *predictor, struct jr_simulation *simulation,
                     struct jr_scenario *scenario)
{
    scenario->keeps_probes = predictor->keeps_probes;
    return jr_simulate(simulation, &predictor->graph, scenario);
}

/* If the baseline has moved further than the probes' whole cost, another thread has won a race. */
static bool has_changed_order(struct jr_predictor *predictor)
{
    const uint64_t recorded_ns = p99_of(predictor, NULL, false);
    uint64_t explained_ns = recorded_ns / BASELINE_ERROR_DIVISOR;
    for (size_t i = 0; i < predictor->graph.nodes.count; i++)
        explained_ns += predictor->graph.nodes.items[i].probe_ns;
    return predictor->baseline_ns + explained_ns < recorded_ns ||
           predictor->baseline_ns > recorded_ns + explained_ns;
}

static bool run_baseline(struct jr_predictor *predictor)
{
    struct jr_matched_changes none;
    jr_simulation_free(&predictor->baseline);
    if (jr_changes_match(&none, &predictor->graph, NULL, 0) &&
        simulate(predictor, &predictor->baseline, &none.scenario))
        predictor->baseline_ns = p99_of(predictor, &predictor->baseline, false);
    jr_matched_changes_free(&none);
    return !jr_failed(predictor->graph.error);
}

static struct jr_target target_of(const struct jr_catalogue *catalogue,
                                  const struct jr_execution *execution)
{
    const uint32_t jvm = catalogue->threads.items[execution->thread].jvm;
    return (struct jr_target){
        execution->start,
        jr_execution_end(execution),
        execution->thread,
        execution->end_thread != 0 ? execution->end_thread : execution->thread,
        .request =
            jr_request_key(jvm, execution->kind == JR_EXECUTION_REQUEST ? execution->request : 0),
        .lacks_answer = execution->kind == JR_EXECUTION_REQUEST && execution->end_thread == 0};
}

bool jr_predictor_open(struct jr_predictor *predictor, struct jr_trace *trace,
                       struct jr_prediction_options options, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    *predictor = (struct jr_predictor){.graph = {&predictor->workload, catalogue, error}};
    uint64_t from = catalogue->end;
    uint64_t to = catalogue->start;
    for (const struct jr_execution *each = options.executions;
         each < options.executions + options.count; each++) {
        if (!JR_PUSH(predictor->targets, target_of(catalogue, each)))
            return jr_fail_memory(error);
        from = JR_MIN(from, each->start - JR_MIN(each->duration,
                                                 (each->start - catalogue->start) / LOOK_BACK) *
                                              LOOK_BACK);
        to = JR_MAX(to, each->start + each->duration);
        predictor->doubts |= each->starts_earlier || each->ends_later ? JR_DOUBT_INCOMPLETE : 0;
        predictor->doubts |= each->was_cancelled ? JR_DOUBT_CANCELLED : 0;
    }
    from = from - catalogue->start < LOOK_BACK ? catalogue->start : from;
    predictor->measured_ns =
        options.measured_ns != 0 ? options.measured_ns : p99_of(predictor, NULL, false);
    if (!jr_workload_read(&predictor->workload, trace, from, JR_MIN(to + 1, catalogue->end),
                          options.most_demands, error) ||
        !build_graph(predictor) || !run_baseline(predictor))
        return false;
    predictor->keeps_probes = has_changed_order(predictor);
    if (predictor->keeps_probes && !run_baseline(predictor))
        return false;
    predictor->doubts |= jr_doubts_of_trace(&predictor->graph, trace);
    jr_candidates_open(&predictor->candidates, &predictor->graph, options.naming);
    return !jr_failed(error);
}

void jr_predictor_close(struct jr_predictor *predictor)
{
    jr_candidates_free(&predictor->candidates);
    jr_simulation_free(&predictor->baseline);
    free(predictor->targets.items);
    jr_graph_free(&predictor->graph);
    jr_workload_free(&predictor->workload);
}

static bool refuse_unmatched(struct jr_predictor *predictor, const struct jr_change *change)
{
    static const char *const kinds[] = {"method", "statement", "pause", "lock that was waited for",
                                        "pool"};
    struct jr_candidates *candidates = &predictor->candidates;
    char choices[700] = "";
    jr_candidates_clear(candidates);
    jr_candidates_add_all(candidates);
    jr_candidates_sort(candidates);
    for (size_t i = 0, listed = 0; i < candidates->list.count && listed < MOST_CHOICES; i++) {
        if (candidates->list.items[i].kind != change->kind)
            continue;
        const struct jr_change choice =
            jr_change_for(&predictor->graph, &candidates->list.items[i]);
        jr_list_add(choices, sizeof choices, change->kind == JR_CHANGE_SQL ? "; " : ", ",
                    choice.glob != NULL ? choice.glob : "");
        free(choice.glob);
        listed++;
    }
    char *text = jr_changes_text(change, 1);
    jr_fail(predictor->graph.error, JR_ERROR_USAGE,
            "--what-if '%.200s' names no %s that took time in this part of the trace; %s%s",
            text != NULL ? text : "", kinds[change->kind],
            *choices != '\0' ? "those with the most are "
                             : "there is none, and --gains lists what there is",
            choices);
    free(text);
    return false;
}

/* The baseline is without the probes' cost too, so that this is not taken for a gain. */
static uint64_t scale_to_measured(const struct jr_predictor *predictor, uint64_t simulated_ns)
{
    if (predictor->baseline_ns == 0)
        return predictor->measured_ns;
    return (uint64_t)((unsigned __int128)simulated_ns * predictor->measured_ns /
                      predictor->baseline_ns);
}

bool jr_predict(struct jr_predictor *predictor, const struct jr_change *changes, size_t count,
                bool finds_path, jr_predictions *predictions)
{
    const struct jr_graph *graph = &predictor->graph;
    struct jr_matched_changes matched;
    struct jr_simulation simulation = {0};
    if (jr_changes_match(&matched, graph, changes, count) &&
        simulate(predictor, &simulation, &matched.scenario)) {
        const uint64_t simulated_ns = p99_of(predictor, &simulation, finds_path);
        const struct jr_prediction prediction = {
            .change = jr_changes_text(changes, count),
            .predicted_ns = scale_to_measured(predictor, simulated_ns),
            .doubts = predictor->doubts | jr_doubts_of_change(graph, &matched.scenario,
                                                              &predictor->baseline, &simulation,
                                                              simulated_ns)};
        if (prediction.change == NULL || !JR_PUSH(*predictions, prediction)) {
            free(prediction.change);
            jr_fail_memory(graph->error);
        }
    }
    for (size_t i = 0; i < count && !finds_path && !jr_failed(graph->error); i++)
        if (!(matched.used >> i & 1))
            refuse_unmatched(predictor, &changes[i]);
    jr_simulation_free(&simulation);
    jr_matched_changes_free(&matched);
    return !jr_failed(graph->error);
}

void jr_predictions_free(jr_predictions *predictions)
{
    for (size_t i = 0; i < predictions->count; i++)
        free(predictions->items[i].change);
    free(predictions->items);
    *predictions = (jr_predictions){0};
}
