#include "paje/paje.h"

#include "paje/fit/fit.h"
#include "paje/writer.h"

#include <stdlib.h>

static bool prepare(struct jr_paje_writer *writer)
{
    jr_paje_follow_threads(writer);
    jr_paje_follow_events(writer);
    return (JR_EXTEND(writer->jvms, writer->catalogue->jvms.count) &&
            JR_EXTEND(writer->threads, writer->catalogue->threads.count) &&
            jr_paje_monitors_open(writer) &&
            (!jr_view_has(writer->view, JR_ROW_OBJECT) || jr_paje_follow_objects(writer))) ||
           jr_fail_memory(writer->canvas.output->error);
}

static bool begin_picture(struct jr_paje_writer *writer)
{
    const struct jr_selection *selection = writer->selection;
    if (!jr_canvas_open(&writer->canvas, writer->view))
        return false;
    if (writer->path->count > 0)
        jr_paje_define_path(writer->canvas.output);
    writer->canvas.is_at_edge = selection->from > 0;
    writer->canvas.edge_time = selection->from;
    jr_canvas_create(&writer->canvas, selection->from, JR_ROW_PROGRAM, 0, strdup("Program"));
    for (uint32_t id = 1; id < writer->jvms.count; id++) {
        const struct jr_jvm *jvm = &writer->catalogue->jvms.items[id];
        if (selection->jvms[id] && jvm->start <= selection->to && jvm->end >= selection->from)
            jr_paje_jvm_rows(writer, id, selection->from);
    }
    if (writer->view == JR_VIEW_THREADS && !jr_paje_order_threads(writer))
        return false;
    jr_paje_mark_path(writer);
    return true;
}

/* Damage is known only once it has been read. */
static void end_picture(struct jr_paje_writer *writer, const struct jr_trace *trace)
{
    const uint64_t end = writer->selection->to;
    jr_paje_write_due(writer, UINT64_MAX);
    if (jr_failed(jr_trace_damage(trace)))
        jr_canvas_create(&writer->canvas, end, JR_ROW_JVM, JR_PROGRAM_ROW,
                         strdup("INCOMPLETE: the trace is damaged"));
}

static void release(struct jr_paje_writer *writer)
{
    jr_canvas_close(&writer->canvas, writer->selection->to);
    free(writer->jvms.items);
    free(writer->threads.items);
    jr_map_free(&writer->variable_rows);
    jr_bands_free(&writer->bands);
    jr_paje_monitors_free(writer->monitors);
    jr_paje_objects_free(writer->objects);
    free(writer->due_times.items);
    free(writer->due_lines.items);
    free(writer->vacant_lines.items);
}

/* What earlier replays have found. */
struct findings {
    bool *serves;
    uint64_t *lock_waits;
    jr_intervals path;
    struct jr_map long_arrows;
};

struct server_finder {
    struct jr_sink sink;
    bool *serves;
};

static void mark_server(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct server_finder *)sink)->serves[thread->id] = true;
}

static bool run_pass(struct jr_trace *trace, struct jr_selection *selection,
                     struct jr_budget *budget, const struct findings *found,
                     struct jr_output *output, struct jr_paje_counts *counts)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const bool draws = budget->pass != JR_PASS_MEASURE;
    struct jr_paje_writer writer = {
        .sink = {.ordered = true, .marks_calls = true},
        .canvas = {.output = output,
                   .catalogue = catalogue,
                   .origin = budget->options->rebase ? selection->from : 0},
        .catalogue = catalogue,
        .selection = selection,
        .budget = budget,
        .counts = counts,
        .view = budget->options->view,
        .serves = found->serves,
        .lock_waits = found->lock_waits,
        .path = &found->path,
        .long_arrows = &found->long_arrows,
        .next_due = UINT64_MAX,
    };
    const bool done = prepare(&writer) && (!draws || begin_picture(&writer)) &&
                      jr_replay(trace, selection, &writer.sink, output->error);
    if (done && draws)
        end_picture(&writer, trace);
    release(&writer);
    return done;
}

static bool write_fitted(struct jr_trace *trace, struct jr_selection *selection,
                         struct jr_output *output, struct jr_paje_counts *counts)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    *counts = (struct jr_paje_counts){.shortest_state =
                                          (selection->to - selection->from) / JR_FIT_COLUMNS + 1};
    struct jr_fit fit = {
        trace,
        catalogue,
        selection,
        output->error,
        counts,
        counts->shortest_state,
        .threads = calloc(catalogue->threads.count, sizeof *fit.threads),
        .samples = {.catalogue = catalogue, .selection = selection, .error = output->error}};
    if ((fit.threads != NULL || jr_fail_memory(fit.error)) && jr_fit_choose_rows(&fit) &&
        jr_fit_fill_rows(&fit))
        jr_fit_draw(&fit, output);
    for (size_t i = 0; i < fit.row_count; i++) {
        free(fit.rows[i].strip.states.items);
        free(fit.rows[i].levels);
    }
    free(fit.threads);
    free(fit.sample_phases);
    jr_map_free(&fit.long_calls);
    jr_stack_tree_free(&fit.samples);
    return !jr_failed(fit.error);
}

/*
 * The catalogue counts calls and lock waits, so a picture that is too large is mostly known before
 * its first line. A window or a filter of calls may make it small, so then the lines are counted.
 */
static uint64_t plan_warning(const struct jr_catalogue *catalogue,
                             const struct jr_selection *selection,
                             const struct jr_paje_options *options)
{
    enum {
        /* Past these, ViTE needs gigabytes and seconds for each zoom, or its rows are hairlines. */
        MOST_STATES = 500000,
        MOST_THREADS = 500
    };
    if (options->warn_of_size == NULL || options->max_states != 0)
        return UINT64_MAX;
    const bool is_whole = selection->from == catalogue->start && selection->to == catalogue->end;
    const bool has_every_call = is_whole && selection->all_methods &&
                                selection->min_duration == 0 && options->view != JR_VIEW_CARRIERS;
    uint64_t states = 0;
    size_t threads = 0;
    for (size_t id = 1; id < catalogue->threads.count; id++) {
        const struct jr_thread *thread = &catalogue->threads.items[id];
        states += has_every_call && selection->threads[id] ? thread->calls : 0;
        threads += selection->threads[id] && options->view == JR_VIEW_THREADS &&
                   thread->start <= selection->to && thread->end >= selection->from;
    }
    for (size_t id = 1; is_whole && selection->all_threads && id < catalogue->locks.count; id++)
        states += catalogue->locks.items[id].waits;
    if (states <= MOST_STATES && threads <= MOST_THREADS)
        return MOST_STATES;
    options->warn_of_size();
    return UINT64_MAX;
}

bool jr_paje_write(struct jr_trace *trace, struct jr_selection *selection,
                   const struct jr_paje_options *options, struct jr_output *output,
                   struct jr_paje_counts *counts)
{
    if (options->fits_screen)
        return write_fitted(trace, selection, output, counts);
    const bool thins = options->max_states != 0;
    struct jr_budget budget = {.pass = thins ? JR_PASS_MEASURE : JR_PASS_COMPLETE,
                               .options = options,
                               .error = output->error};
    struct jr_paje_counts unused = {0};
    *counts = unused;
    struct findings found = {0};
    if (options->has_path &&
        !jr_paje_find_path(&found.path, trace, selection, options, output->error)) {
        free(found.path.items);
        return false;
    }
    budget.warns_at = plan_warning(jr_trace_catalogue(trace), selection, options);
    found.serves = calloc(jr_trace_catalogue(trace)->threads.count, sizeof *found.serves);
    if (found.serves == NULL)
        jr_fail_memory(output->error);
    else if (options->has_path && !thins)
        jr_replay(trace, selection,
                  &(struct server_finder){{.work_end = mark_server}, found.serves}.sink,
                  output->error);
    if (thins && jr_paje_is_partial(selection, jr_trace_catalogue(trace)))
        found.lock_waits = jr_paje_measure_locks(trace, selection, output->error);
    const bool chooses_arrows =
        options->arrows == JR_ARROWS_LONG && options->view == JR_VIEW_THREADS;
    const bool done =
        !jr_failed(output->error) &&
        (!thins || (run_pass(trace, selection, &budget, &found, output, &unused) &&
                    jr_budget_choose(&budget, counts))) &&
        (!chooses_arrows || jr_paje_choose_arrows(&found.long_arrows, trace, selection, &budget)) &&
        run_pass(trace, selection, &budget, &found, output, counts);
    counts->states = (struct jr_paje_count){thins ? budget.next : budget.begun, budget.begun};
    counts->owners.drawn = thins ? budget.owners.count : counts->owners.of;
    jr_budget_free(&budget);
    free(found.serves);
    free(found.lock_waits);
    free(found.path.items);
    jr_map_free(&found.long_arrows);
    return done;
}
