/* The jvms report: each JVM, and how its trace ended. */
#include "analysis/gaps.h"
#include "format/limits.h"
#include "report/report.h"

static void add_jvm(struct jr_collector *collector, size_t id)
{
    const struct jr_query *query = collector->query;
    const struct jr_jvm *jvm = &query->catalogue->jvms.items[id];
    const uint64_t dropped = jr_dropped_calls(query, id);
    const bool unshifted = jvm->clock_shift == 0 && jvm->clock_uncertainty == 0;
    const bool is_bounded = jvm->clock_uncertainty < JR_MAX_TIME;
    /* The label repeats the host, pid and main class. */
    JR_ADD_ROW(collector->table, jr_text_cell(jvm->label),
               jr_minor_if(true, jr_name_cell(query, jvm->host)),
               jr_minor_if(true, jr_number_cell(JR_CELL_ID, jvm->pid)),
               jr_minor_if(true, jr_name_cell(query, jvm->main_class)),
               jr_name_cell(query, jvm->version), jr_word_cell(JR_FIELD_ENDING, jvm->ending),
               jr_word_cell(JR_FIELD_FLAG, jr_jvm_is_complete(jvm)),
               jr_number_cell(JR_CELL_INSTANT, jvm->start), jr_time_cell(jvm->end - jvm->start),
               jr_minor_if(jvm->lost_events == 0, jr_count_cell(jvm->lost_events)),
               jr_minor_if(dropped == 0, jr_count_cell(dropped)),
               jr_minor_if(jvm->inferred_exits == 0, jr_count_cell(jvm->inferred_exits)),
               jr_minor_if(jvm->repairs == 0, jr_count_cell(jvm->repairs)),
               jr_minor_if(unshifted, jr_time_cell((uint64_t)jvm->clock_shift)),
               jr_minor_if(unshifted, jr_number_cell(is_bounded ? JR_CELL_TIME : JR_CELL_NONE,
                                                     jvm->clock_uncertainty)),
               jr_name_cell(query, jvm->groups), jr_started_at_cell(query, jvm->start));
}

/* The catalogue has the rows, but only a replay finds damage. */
static void finish(struct jr_collector *collector)
{
    for (size_t id = 1; id < collector->query->catalogue->jvms.count; id++)
        if (collector->query->selection->jvms[id])
            add_jvm(collector, id);
}

const struct jr_report jr_jvms_report = {
    .name = "jvms",
    .headings = {{"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"host", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"pid", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"main_class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"version", JR_ROLE_FLAG, .type = JR_CELL_TEXT},
                 {"ending", JR_ROLE_FLAG, .type = JR_CELL_TEXT, .words = JR_FIELD_ENDING},
                 {"complete", JR_ROLE_FLAG, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"lost_events", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"dropped_calls", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"inferred_exits", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"repairs", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"clock_shift_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"clock_uncertainty_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"events", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"started_at", JR_ROLE_DETAIL, .type = JR_CELL_WALL_TIME, .is_appended = true}},
    .order = {{"start_ns", JR_ASCENDING}},
    .nothing = "No JVMs.",
    .filters = JR_BY_DURATION,
    .is_about_trace = true,
    .finish = finish,
};
