/* The reports of the trace itself: summary, jvms and skipped. */
#include "format/limits.h"
#include "report/gaps.h"
#include "report/report.h"

#include <stdlib.h>

struct summary {
    struct jr_collector collector;
    struct jr_census census;
    uint64_t calls;
};

static void begin(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    jr_census_add(&((struct summary *)sink)->census, thread);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    (void)thread;
    (void)frame;
    ((struct summary *)sink)->calls++;
}

static void add_keys(struct jr_query *query, const struct summary *summary)
{
    const struct jr_gaps gaps = jr_gaps_find(query);
    const struct {
        const char *key;
        struct jr_cell value;
    } rows[] = {
        {"jvms", jr_count_cell(gaps.jvms)},
        {"threads", jr_count_cell(summary->census.threads)},
        {"calls", jr_count_cell(summary->calls)},
        {"duration_ns", jr_time_cell(query->selection->to - query->selection->from)},
        {"lost_events", jr_count_cell(gaps.lost_events)},
        {"dropped_calls", jr_count_cell(gaps.dropped_calls)},
        {"inferred_exits", jr_count_cell(gaps.inferred_exits)},
        {"skipped_methods", jr_count_cell(gaps.skipped_methods)},
        {"unavailable", jr_text_cell(gaps.unavailable)},
        {"complete", jr_word_cell(JR_FIELD_FLAG, jr_gaps_complete(&gaps))},
        {"throttled_methods", jr_count_cell(gaps.throttled_methods)},
        {"repairs", jr_count_cell(gaps.repairs)},
        {"unmatched_messages", jr_count_cell(gaps.unmatched_messages)},
        {"ignored_log_lines", jr_count_cell(gaps.ignored_log_lines)},
        {"unblamed_holders", jr_count_cell(gaps.unblamed_holders)},
        {"unmatched_globs", jr_text_cell(gaps.unmatched_globs)},
    };
    for (size_t i = 0; i < JR_COUNT(rows); i++)
        JR_ADD_ROW(&query->table, jr_text_cell(rows[i].key), rows[i].value);
}

static void fill_summary(struct jr_query *query)
{
    struct summary summary = {{{.thread_begin = begin, .enter = enter}, .query = query},
                              .census = jr_census_for(query)};
    if (jr_collect(&summary.collector, NULL))
        add_keys(query, &summary);
    free(summary.census.seen);
}

const struct jr_report jr_summary_report = {
    .name = "summary",
    .headings = {{"key", JR_ROLE_KEY}, {"value", JR_ROLE_HEADLINE}},
    .fill = fill_summary,
};

static const char *ending_name(enum jr_ending ending)
{
    static const char *const names[] = {
        [JR_ENDING_KILLED] = "killed",
        [JR_ENDING_EXITED] = "exited",
        [JR_ENDING_STOPPED] = "stopped",
        [JR_ENDING_MAX_SIZE] = "max-size",
        [JR_ENDING_WRITE_FAILED] = "write-failed",
        [JR_ENDING_RUNNING] = "running",
    };
    return (size_t)ending < JR_COUNT(names) ? names[ending] : "";
}

static void add_jvm(struct jr_query *query, size_t id)
{
    const struct jr_jvm *jvm = &query->catalogue->jvms.items[id];
    const uint64_t dropped = jr_dropped_calls(query, id);
    const bool unshifted = jvm->clock_shift == 0 && jvm->clock_uncertainty == 0;
    const bool is_bounded = jvm->clock_uncertainty < JR_MAX_TIME;
    /* The label repeats the host, pid and main class. */
    JR_ADD_ROW(&query->table, jr_text_cell(jvm->label),
               jr_minor_if(true, jr_name_cell(query, jvm->host)),
               jr_minor_if(true, jr_number_cell(JR_CELL_ID, jvm->pid)),
               jr_minor_if(true, jr_name_cell(query, jvm->main_class)),
               jr_name_cell(query, jvm->version), jr_text_cell(ending_name(jvm->ending)),
               jr_word_cell(JR_FIELD_FLAG, jr_jvm_is_complete(jvm)),
               jr_number_cell(JR_CELL_INSTANT, jvm->start), jr_time_cell(jvm->end - jvm->start),
               jr_minor_if(jvm->lost_events == 0, jr_count_cell(jvm->lost_events)),
               jr_minor_if(dropped == 0, jr_count_cell(dropped)),
               jr_minor_if(jvm->inferred_exits == 0, jr_count_cell(jvm->inferred_exits)),
               jr_minor_if(jvm->repairs == 0, jr_count_cell(jvm->repairs)),
               jr_minor_if(unshifted, jr_time_cell((uint64_t)jvm->clock_shift)),
               jr_minor_if(unshifted, jr_number_cell(is_bounded ? JR_CELL_TIME : JR_CELL_NONE,
                                                     jvm->clock_uncertainty)),
               jr_name_cell(query, jvm->groups));
}

/* The catalogue has the rows of these two, but only a replay finds damage. */
static void fill_jvms(struct jr_query *query)
{
    if (jr_collect(&(struct jr_collector){.query = query}, NULL))
        for (size_t id = 1; id < query->catalogue->jvms.count; id++)
            if (query->selection->jvms[id])
                add_jvm(query, id);
}

const struct jr_report jr_jvms_report = {
    .name = "jvms",
    .headings = {{"jvm", JR_ROLE_JVM},
                 {"host", JR_ROLE_DETAIL},
                 {"pid", JR_ROLE_DETAIL},
                 {"main_class", JR_ROLE_KEY},
                 {"version", JR_ROLE_FLAG},
                 {"ending", JR_ROLE_FLAG},
                 {"complete", JR_ROLE_FLAG},
                 {"start_ns", JR_ROLE_MEASURE},
                 {"duration_ns", JR_ROLE_HEADLINE},
                 {"lost_events", JR_ROLE_MEASURE},
                 {"dropped_calls", JR_ROLE_MEASURE},
                 {"inferred_exits", JR_ROLE_MEASURE},
                 {"repairs", JR_ROLE_MEASURE},
                 {"clock_shift_ns", JR_ROLE_MEASURE},
                 {"clock_uncertainty_ns", JR_ROLE_MEASURE},
                 {"events", JR_ROLE_DETAIL}},
    .order = {{"start_ns", JR_ASCENDING}},
    .nothing = "No JVMs.",
    .fill = fill_jvms,
};

static void add_skipped(struct jr_query *query, const struct jr_group *remark)
{
    const uint32_t *id = remark->key.id;
    struct jr_cell reason = jr_name_cell(query, id[JR_REMARK_KEY_TEXT]);
    if (id[JR_REMARK_KEY_KIND] == JR_REMARK_THROTTLED)
        reason = jr_text_cell("throttled");
    else if (id[JR_REMARK_KEY_KIND] != JR_REMARK_SKIPPED)
        return;
    JR_ADD_ROW(&query->table, jr_method_cell(query, id[JR_REMARK_KEY_METHOD]), reason,
               jr_descriptor_cell(query, id[JR_REMARK_KEY_METHOD]));
}

static void fill_skipped(struct jr_query *query)
{
    struct jr_collector collector = {.query = query};
    jr_remarks_group(query, &collector.groups);
    jr_collect(&collector, add_skipped);
}

const struct jr_report jr_skipped_report = {
    .name = "skipped",
    .headings = {{"method", JR_ROLE_KEY}, {"reason", JR_ROLE_KEY}, {"descriptor", JR_ROLE_KEY}},
    .order = {{"method", JR_ASCENDING}},
    .group = "methods",
    .nothing = "No selected method was skipped or throttled.",
    .fill = fill_skipped,
};
