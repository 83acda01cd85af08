#include "paje/paje.h"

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
    jr_canvas_create(&writer->canvas, selection->from, JR_ROW_PROGRAM, 0, strdup("Program"));
    for (uint32_t id = 1; id < writer->jvms.count; id++) {
        const struct jr_jvm *jvm = &writer->catalogue->jvms.items[id];
        if (selection->jvms[id] && jvm->start <= selection->to && jvm->end >= selection->from)
            jr_paje_jvm_rows(writer, id, selection->from);
    }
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

static bool run_pass(struct jr_trace *trace, struct jr_selection *selection,
                     struct jr_budget *budget, const uint64_t *lock_waits, struct jr_output *output,
                     struct jr_paje_counts *counts)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const bool draws = budget->pass != JR_PASS_MEASURE;
    struct jr_paje_writer writer = {
        .sink = {.ordered = true},
        .canvas = {.output = output,
                   .catalogue = catalogue,
                   .origin = budget->options->rebase ? selection->from : 0},
        .catalogue = catalogue,
        .selection = selection,
        .budget = budget,
        .counts = counts,
        .view = budget->options->view,
        .lock_waits = lock_waits,
        .next_due = UINT64_MAX,
    };
    const bool done = prepare(&writer) && (!draws || begin_picture(&writer)) &&
                      jr_replay(trace, selection, &writer.sink, output->error);
    if (done && draws)
        end_picture(&writer, trace);
    release(&writer);
    return done;
}

bool jr_paje_write(struct jr_trace *trace, struct jr_selection *selection,
                   const struct jr_paje_options *options, struct jr_output *output,
                   struct jr_paje_counts *counts)
{
    const bool thins = options->max_states != 0;
    struct jr_budget budget = {.pass = thins ? JR_PASS_MEASURE : JR_PASS_COMPLETE,
                               .options = options,
                               .error = output->error};
    struct jr_paje_counts unused = {0};
    *counts = unused;
    uint64_t *lock_waits = thins && jr_paje_is_partial(selection, jr_trace_catalogue(trace))
                               ? jr_paje_measure_locks(trace, selection, output->error)
                               : NULL;
    const bool done =
        !jr_failed(output->error) &&
        (!thins || (run_pass(trace, selection, &budget, lock_waits, output, &unused) &&
                    jr_budget_choose(&budget, counts))) &&
        run_pass(trace, selection, &budget, lock_waits, output, counts);
    counts->states = (struct jr_paje_count){thins ? budget.next : budget.begun, budget.begun};
    counts->subjects.drawn = thins ? budget.subjects.count : counts->subjects.of;
    jr_budget_free(&budget);
    free(lock_waits);
    return done;
}
