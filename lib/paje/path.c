/* --path and --request: a white line that runs above each thread while the critical path is in it.
 */
#include "paje/writer.h"
#include "path/chosen.h"

#include <inttypes.h>
#include <stdlib.h>

static uint32_t find_thread(const struct jr_catalogue *catalogue,
                            const struct jr_selection *selection,
                            const struct jr_paje_options *options)
{
    for (uint32_t id = 1; id < catalogue->threads.count; id++) {
        const struct jr_thread *thread = &catalogue->threads.items[id];
        if (thread->kind != JR_THREAD_SYSTEM && thread->java_id == options->path_thread &&
            catalogue->jvms.items[thread->jvm].pid == options->path_pid && selection->threads[id] &&
            thread->start < selection->to && thread->end > selection->from)
            return id;
    }
    return 0;
}

static void select_path(struct jr_selection *selection, const struct jr_catalogue *catalogue,
                        const jr_intervals *outline)
{
    selection->all_threads = false;
    memset(selection->threads, 0, catalogue->threads.count * sizeof *selection->threads);
    memset(selection->jvms, 0, catalogue->jvms.count * sizeof *selection->jvms);
    for (size_t i = 0; i < outline->count; i++) {
        const uint32_t jvm = catalogue->threads.items[outline->items[i].thread].jvm;
        selection->jvms[jvm] = true;
        selection->threads[catalogue->jvms.items[jvm].system_thread] = true;
        selection->threads[outline->items[i].thread] = true;
    }
}

static bool find_outline(jr_intervals *outline, struct jr_paths paths, struct jr_trace *trace,
                         struct jr_selection *selection, struct jr_error *error)
{
    if (jr_paths_find(&paths, trace, selection, error) &&
        (jr_path_outline(outline, &paths, 0) || jr_fail_memory(error))) {
        select_path(selection, jr_trace_catalogue(trace), outline);
        if (paths.executions->kind != JR_EXECUTION_THREAD) {
            selection->from = paths.executions->start;
            selection->to = jr_execution_end(paths.executions);
        }
    }
    jr_paths_free(&paths);
    return !jr_failed(error);
}

static bool find_chosen_path(jr_intervals *outline, struct jr_trace *trace,
                             struct jr_selection *selection, const struct jr_paje_options *options,
                             struct jr_error *error)
{
    struct jr_chosen chosen;
    const size_t rank = options->chosen.wanted;
    if (jr_choose(&chosen, options->chosen, rank, trace, selection, error))
        find_outline(outline,
                     (struct jr_paths){&chosen.ranking.slowest.items[rank - 1], 1,
                                       .earlier = &chosen.history},
                     trace, selection, error);
    jr_chosen_free(&chosen);
    return !jr_failed(error);
}

bool jr_paje_find_path(jr_intervals *outline, struct jr_trace *trace,
                       struct jr_selection *selection, const struct jr_paje_options *options,
                       struct jr_error *error)
{
    if (options->chosen.glob != NULL)
        return find_chosen_path(outline, trace, selection, options, error);
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const uint32_t id = find_thread(catalogue, selection, options);
    if (id == 0)
        return jr_fail(error, JR_ERROR_USAGE,
                       "--path: the process %" PRIu64 " has no thread with the id %" PRIu64
                       " in this part of the trace; jrastro-stat --report threads --format csv "
                       "lists them",
                       options->path_pid, options->path_thread);
    const struct jr_execution execution = jr_thread_execution(catalogue, selection, id);
    return find_outline(outline, (struct jr_paths){&execution, .count = 1}, trace, selection,
                        error);
}

void jr_paje_mark_path(struct jr_paje_writer *writer)
{
    for (size_t i = 0; i < writer->path->count; i++) {
        const struct jr_interval *part = &writer->path->items[i];
        const uint32_t row = writer->threads.items[part->thread].path;
        if (row == 0)
            continue;
        jr_paje_schedule(writer, part->start, (struct jr_due_line){row, .part = (uint32_t)i + 1});
        jr_paje_schedule(writer, part->end, (struct jr_due_line){.row = row});
    }
}
