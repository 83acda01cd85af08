/* The summary report: totals, and all that the trace lacks. */
#include "analysis/event_groups.h"
#include "analysis/gaps.h"
#include "report/report.h"

#include <string.h>

struct summary {
    struct jr_collector collector;
    uint64_t threads, calls, requests;
    bool holds_values;
    struct jr_gaps gaps;
    struct jr_unknown unknown;
    struct jr_period period;
    const char *started_at;
    uint64_t deadlocks;
    uint64_t counted_calls;
    bool lacks_locks, lacks_requests;
};

struct key {
    const char *name;
    struct jr_cell value;
    enum jr_field_type words;
    jr_group_set needs;
    bool is_about_program, is_hidden;
};

/* Of several JVMs, the least exact one that has any. */
static const char *cpu_source(const struct jr_gaps *gaps)
{
    if (gaps->jvms_with_cpu == 0)
        return "none";
    return gaps->jvms_with_switches == gaps->jvms_with_cpu ? "switches" : "clock";
}

/* Returns how many there are. */
static size_t list_keys(const struct summary *summary, struct key keys[JR_MOST_KEYS])
{
    const struct jr_gaps *gaps = &summary->gaps;
    const struct jr_unknown *unknown = &summary->unknown;
    const bool all_known = !jr_unknown_any(*unknown);
    const bool lacks_cpu = gaps->jvms_with_cpu == 0;
    const struct key all[] = {
        {"jvms", .value = jr_count_cell(gaps->jvms)},
        {"threads", jr_count_cell(summary->threads), .is_about_program = true},
        {"calls", jr_count_cell(summary->calls + summary->counted_calls), .needs = JR_IN(METHODS),
         .is_about_program = true},
        {"duration_ns", jr_time_cell(summary->period.duration), .is_about_program = true},
        {"lost_events", .value = jr_count_cell(gaps->lost_events)},
        {"dropped_calls", .value = jr_count_cell(gaps->dropped_calls)},
        {"inferred_exits", .value = jr_count_cell(gaps->inferred_exits)},
        {"skipped_methods", .value = jr_count_cell(gaps->skipped_methods)},
        {"unavailable", .value = jr_text_cell(gaps->unavailable)},
        {"complete", jr_word_cell(JR_FIELD_FLAG, jr_gaps_complete(gaps)), .words = JR_FIELD_FLAG},
        {"throttled_methods", .value = jr_count_cell(gaps->throttled_methods)},
        {"repairs", .value = jr_count_cell(gaps->repairs)},
        {"unmatched_messages", jr_count_cell(gaps->unmatched_messages), .needs = JR_IN(PROBES)},
        {"ignored_log_lines", .value = jr_count_cell(gaps->ignored_log_lines)},
        {"unblamed_holders", jr_count_cell(gaps->unblamed_holders), .needs = JR_IN(LOCKS)},
        {"unmatched_globs", .value = jr_text_cell(gaps->unmatched_globs)},
        {"deadlocks",
         jr_number_cell(summary->lacks_locks ? JR_CELL_NONE : JR_CELL_COUNT, summary->deadlocks),
         .needs = JR_IN(LOCKS), .is_about_program = true},
        {"not_recorded", .value = jr_text_cell(gaps->not_recorded)},
        {"attach_ns", jr_time_cell(summary->period.attach),
         .is_hidden = summary->period.attach == 0},
        {"counted_calls", jr_count_cell(summary->counted_calls),
         .is_hidden = summary->counted_calls == 0},
        {"probe_call",
         .value = jr_text_cell(
             gaps->jvms > 0 && gaps->jvms_with_critical_probes == gaps->jvms ? "critical" : "jni")},
        {"holds_values", jr_word_cell(JR_FIELD_FLAG, summary->holds_values),
         .words = JR_FIELD_FLAG},
        {"unpaired_writes", jr_count_cell(gaps->unpaired_writes), .needs = JR_IN(IO),
         .is_hidden = !gaps->has_sockets},
        {"cpu_source", .value = jr_text_cell(cpu_source(gaps))},
        {"cpu_by_clock_ns", jr_time_cell(gaps->cpu_by_clock_ns), .needs = JR_IN(CPU),
         .is_hidden = lacks_cpu},
        {"switch_overflows", jr_count_cell(gaps->switch_overflows), .needs = JR_IN(CPU),
         .is_hidden = lacks_cpu},
        {"switches_refused", jr_text_cell(gaps->switches_refused), .needs = JR_IN(CPU),
         .is_hidden = lacks_cpu},
        {"started_at", .value = jr_text_cell(summary->started_at)},
        {"requests", jr_known_if(!summary->lacks_requests, jr_count_cell(summary->requests)),
         .needs = JR_IN(REQUESTS), .is_about_program = true},
        {"skipped_triggers", jr_count_cell(gaps->skipped_triggers),
         .is_hidden = gaps->skipped_triggers == 0},
        {"failed_snapshots", jr_count_cell(gaps->failed_snapshots),
         .is_hidden = gaps->failed_snapshots == 0},
        {"unknown_records", jr_count_cell(unknown->records), .is_hidden = all_known},
        {"unknown_fields", jr_count_cell(unknown->fields), .is_hidden = all_known},
        {"unknown_values", jr_count_cell(unknown->values), .is_hidden = all_known},
    };
    _Static_assert(JR_COUNT(all) <= JR_MOST_KEYS, "too many keys");
    memcpy(keys, all, sizeof all);
    return JR_COUNT(all);
}

static void describe_keys(struct jr_heading headings[JR_MOST_KEYS])
{
    struct key keys[JR_MOST_KEYS];
    const size_t count = list_keys(&(struct summary){0}, keys);
    for (size_t i = 0; i < count; i++) {
        const enum jr_cell_type type = keys[i].value.type;
        headings[i] = (struct jr_heading){
            keys[i].name,  type == JR_CELL_TEXT ? JR_ROLE_FLAG : JR_ROLE_MEASURE,
            type,          keys[i].words,
            keys[i].needs, .is_about_trace = !keys[i].is_about_program};
    }
}

static void count_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct summary *)sink)->threads += !thread->begins_again;
    ((struct summary *)sink)->calls += thread->calls;
}

static void count_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    ((struct summary *)sink)->holds_values |= event->kind == JR_EVENT_VALUE;
}

static void count_request(struct jr_sink *sink, const struct jr_request *request)
{
    ((struct summary *)sink)->requests++;
    ((struct summary *)sink)->holds_values |= request->target != NULL;
}

/* A gate must see the keys that are left out for being zero, too. */
static void finish(struct jr_collector *collector)
{
    struct summary *summary = (struct summary *)collector;
    struct jr_query *query = collector->query;
    summary->period = jr_query_period(query);
    if (query->catalogue->origin != 0)
        summary->started_at = jr_query_keep(
            query, strdup(jr_format_wall_time(query->catalogue->origin + summary->period.start -
                                              summary->period.attach)
                              .text));
    summary->lacks_requests = !jr_query_has(query, JR_IN(REQUESTS));
    summary->lacks_locks = !jr_query_has(query, JR_IN(LOCKS));
    summary->counted_calls = jr_query_all_counted_calls(query);
    summary->gaps = jr_gaps_find(query);
    summary->unknown = jr_trace_unknown(query->trace);
    for (struct jr_cycle cycle = {0}; jr_cycle_next(query, &cycle);)
        summary->deadlocks++;
    struct key keys[JR_MOST_KEYS];
    const size_t count = list_keys(summary, keys);
    for (size_t i = 0; i < count; i++)
        if (!keys[i].is_hidden || collector->result->audience == JR_FOR_GATE)
            JR_ADD_ROW(collector->table, jr_text_cell(keys[i].name), keys[i].value);
}

const struct jr_report jr_summary_report = {
    .name = "summary",
    .headings = {{"key", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"value", JR_ROLE_HEADLINE, .type = JR_CELL_NONE}},
    .describe_keys = describe_keys,
    .filters = JR_BY_CALLS,
    .size = sizeof(struct summary),
    .sink = {.thread_end = count_thread, .request_end = count_request, .event = count_event},
    .finish = finish,
};
