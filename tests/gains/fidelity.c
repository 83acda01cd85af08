#include "tests/gains/fidelity.h"

#include "analysis/ranking.h"
#include "gains/scenario.h"

#include <err.h>

void open_predictor(struct opened_trace *opened, const char *path, const char *threads)
{
    *opened = (struct opened_trace){0};
    opened->trace = jr_trace_open(
        &(struct jr_trace_options){.inputs = &path, .input_count = 1, .rewindable = true},
        &opened->error);
    if (opened->trace == NULL)
        errx(EXIT_FAILURE, "%s", opened->error.message);
    const struct jr_catalogue *catalogue = jr_trace_catalogue(opened->trace);
    const struct jr_filter filter = {.threads = (const char *const[]){threads, NULL}};
    JR_ARRAY(struct jr_execution) lives = {0};
    jr_select(&opened->selection, &filter, catalogue, &opened->error);
    for (uint32_t id = 1; id < catalogue->threads.count; id++) {
        const struct jr_execution life = jr_thread_execution(catalogue, &opened->selection, id);
        if (life.duration > 0 && opened->selection.threads[id] &&
            catalogue->threads.items[id].kind != JR_THREAD_SYSTEM && !JR_PUSH(lives, life))
            abort();
    }
    const struct jr_prediction_options options = {lives.items, lives.count, 0,
                                                  opened->selection.methods, JR_MOST_DEMANDS};
    if (lives.count == 0 ||
        !jr_predictor_open(&opened->predictor, opened->trace, options, &opened->error))
        errx(EXIT_FAILURE, "%s has no such thread, or: %s", path, opened->error.message);
    free(lives.items);
}

void close_predictor(struct opened_trace *opened)
{
    jr_predictor_close(&opened->predictor);
    jr_selection_free(&opened->selection);
    jr_trace_close(opened->trace);
}

uint64_t worst_error_ns(const struct jr_predictor *predictor)
{
    const struct jr_graph *graph = &predictor->graph;
    struct jr_matched_changes none;
    struct jr_simulation simulation;
    if (!jr_changes_match(&none, graph, NULL, 0))
        abort();
    none.scenario.keeps_probes = true;
    if (!jr_simulate(&simulation, graph, &none.scenario))
        abort();
    uint64_t worst = simulation.broke_deadlock ? UINT64_MAX : 0;
    for (size_t i = 1; i + 1 < graph->nodes.count; i++) {
        const struct jr_node *node = &graph->nodes.items[i];
        /* A node in the middle of a wait has no time of its own, and nothing depends on it. */
        if (node->demand != NULL && node->first_edge == node[1].first_edge)
            continue;
        const uint64_t recorded = graph->nodes.items[i].time;
        const uint64_t simulated = simulation.nodes[i].time;
        worst = JR_MAX(worst, JR_MAX(recorded, simulated) - JR_MIN(recorded, simulated));
    }
    jr_simulation_free(&simulation);
    jr_matched_changes_free(&none);
    return worst;
}
