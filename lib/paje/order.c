/* Makes the threads' rows before any other, since ViTE shows rows in the order of their making. */
#include "paje/writer.h"

#include "timeline/pools.h"

#include <stdlib.h>

static bool is_shown(const struct jr_paje_writer *writer, uint32_t id)
{
    const struct jr_selection *window = writer->selection;
    const struct jr_thread *thread = &writer->catalogue->threads.items[id];
    return window->threads[id] && thread->end >= window->from &&
           (thread->start < window->to || window->to == writer->catalogue->end) &&
           jr_budget_shows(writer->budget, id);
}

bool jr_paje_order_threads(struct jr_paje_writer *writer)
{
    const struct jr_catalogue *catalogue = writer->catalogue;
    const bool shortens = writer->budget->options->short_names;
    JR_ARRAY(struct jr_pool_member) members = {0};
    JR_ARRAY(size_t) cuts = {0};
    bool fits = true;
    /* Threads that are not shown are neighbours too, so that every picture has the same names. */
    for (uint32_t id = 1; fits && id < catalogue->threads.count; id++)
        if (catalogue->threads.items[id].kind != JR_THREAD_SYSTEM &&
            (shortens || is_shown(writer, id)))
            fits = JR_PUSH(members, (struct jr_pool_member){.thread = id});
    jr_pools_sort(members.items, members.count, catalogue);
    fits = fits &&
           (!shortens || (JR_EXTEND(cuts, members.count) &&
                          jr_shorten_names(catalogue, members.items, members.count, cuts.items)));
    for (size_t i = 0; i < members.count && fits; i++) {
        const uint32_t id = members.items[i].thread;
        struct jr_short_text spare;
        if (is_shown(writer, id))
            jr_paje_add_thread_rows(writer, id, writer->selection->from,
                                    jr_thread_label(&catalogue->threads.items[id], &spare) +
                                        (shortens ? cuts.items[i] : 0));
    }
    free(members.items);
    free(cuts.items);
    return fits || jr_fail_memory(writer->canvas.output->error);
}
