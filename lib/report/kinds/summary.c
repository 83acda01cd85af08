/* The summary report: totals, and all that the trace lacks. */
#include "report/gaps.h"
#include "report/report.h"

static void add_keys(struct jr_query *query, const struct jr_counts *counts)
{
    const struct jr_gaps gaps = jr_gaps_find(query);
    const struct {
        const char *key;
        struct jr_cell value;
    } rows[] = {
        {"jvms", jr_count_cell(gaps.jvms)},
        {"threads", jr_count_cell(counts->threads)},
        {"calls", jr_count_cell(counts->calls)},
        {"duration_ns", jr_time_cell(jr_query_period(query).duration)},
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

    const struct jr_unknown unknown = jr_trace_unknown(query->trace);
    if (jr_unknown_any(unknown)) {
        JR_ADD_ROW(&query->table, jr_text_cell("unknown_records"), jr_count_cell(unknown.records));
        JR_ADD_ROW(&query->table, jr_text_cell("unknown_fields"), jr_count_cell(unknown.fields));
        JR_ADD_ROW(&query->table, jr_text_cell("unknown_values"), jr_count_cell(unknown.values));
    }
}

static void fill(struct jr_query *query)
{
    struct jr_counts counts;
    if (jr_query_count(query, &counts))
        add_keys(query, &counts);
}

const struct jr_report jr_summary_report = {
    .name = "summary",
    .headings = {{"key", JR_ROLE_KEY}, {"value", JR_ROLE_HEADLINE}},
    .fill = fill,
};
