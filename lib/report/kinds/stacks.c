/* The stacks report: what was open at the end. */
#include "report/report.h"

/* A thread with no open call still gets a row, at depth zero. */
static void add_stack(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct jr_query *query = jr_collector_of(sink)->query;
    const uint32_t holder = jr_in_lock_wait(thread) ? thread->holder : 0;
    const struct jr_cell name = jr_thread_cell(query, thread->id);
    const struct jr_cell lock = jr_lock_cell(query, thread->lock);
    const struct jr_cell holder_name = jr_thread_cell(query, holder);
    for (uint32_t depth = thread->depth > 0; depth <= thread->depth; depth++) {
        const uint32_t method = depth > 0 ? thread->frames[depth - 1].method : 0;
        const bool repeated = depth < thread->depth;
        JR_ADD_ROW(jr_collector_of(sink)->table, name,
                   jr_minor_if(repeated, jr_word_cell(JR_FIELD_THREAD_STATE, thread->state)),
                   jr_minor_if(repeated, lock), jr_count_cell(depth), jr_method_cell(query, method),
                   jr_thread_jvm_cell(query, thread->id), jr_thread_id_cell(query, thread->id),
                   jr_minor_if(repeated, holder_name), jr_thread_id_cell(query, holder),
                   jr_descriptor_cell(query, method));
    }
}

const struct jr_report jr_stacks_report = {
    .name = "stacks",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"state", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_THREAD_STATE,
                  .needs = JR_IN(LOCKS)},
                 {"lock", JR_ROLE_LOCK, .type = JR_CELL_TEXT, .needs = JR_IN(LOCKS)},
                 {"depth", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT, .needs = JR_IN(METHODS)},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(METHODS)},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"holder", JR_ROLE_THREAD, .type = JR_CELL_TEXT, .needs = JR_IN(LOCKS)},
                 {"holder_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"jvm", JR_ASCENDING},
              {"thread_id", JR_ASCENDING},
              {"thread", JR_ASCENDING},
              {"depth", JR_DESCENDING}},
    .nothing = "No thread was alive at the end; --to TIME shows an earlier moment.",
    .filters = JR_BY_CALLS,
    .sink.thread_open_at_end = add_stack,
};
