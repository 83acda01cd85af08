#include "analysis/gaps.h"

#include "analysis/event_groups.h"

#include <stdlib.h>
#include <string.h>

uint64_t jr_dropped_calls(const struct jr_query *query, size_t jvm)
{
    return query->catalogue->jvms.items[jvm].dropped_calls + query->selection->dropped_calls[jvm];
}

void jr_remarks_aggregate(const struct jr_query *query, struct jr_aggregates *remarks)
{
    for (size_t i = 0; i < query->catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &query->catalogue->remarks.items[i];
        if (!query->selection->jvms[remark->jvm] ||
            (remark->method != 0 && !jr_query_wants(query, remark->method)))
            continue;
        const struct jr_aggregate_key key = JR_KEY(remark->kind, remark->method, remark->text);
        uint64_t *sum = jr_aggregate_at(remarks, key, query->error)->sum;
        sum[JR_REMARK_COUNT] += remark->count;
        sum[JR_REMARK_JVMS] += sum[JR_REMARK_LAST_JVM] != remark->jvm;
        sum[JR_REMARK_LAST_JVM] = remark->jvm;
    }
}

static const char *list_remarks(struct jr_query *query, const struct jr_aggregates *remarks,
                                enum jr_remark_kind kind, uint64_t jvms)
{
    jr_bytes list = {0};
    bool fits = true;
    for (size_t i = 0; i < remarks->list.count && fits; i++) {
        const uint32_t *id = remarks->list.items[i].key.id;
        const char *text = jr_name_cell(query, id[JR_REMARK_KEY_TEXT]).text;
        if (id[JR_REMARK_KEY_KIND] == kind && jr_remark_stands(&remarks->list.items[i], jvms))
            fits = (list.count == 0 || jr_bytes_append(&list, "; ", 2)) &&
                   jr_bytes_append(&list, text, strlen(text));
    }
    if (!fits || !JR_PUSH(list, '\0')) {
        free(list.items);
        list.items = NULL;
    }
    return jr_query_keep(query, (char *)list.items);
}

static void add_remarks(struct jr_query *query, struct jr_gaps *gaps)
{
    struct jr_aggregates remarks = {0};
    jr_remarks_aggregate(query, &remarks);
    for (size_t i = 0; i < remarks.list.count; i++) {
        const uint32_t kind = remarks.list.items[i].key.id[JR_REMARK_KEY_KIND];
        const uint64_t *sum = remarks.list.items[i].sum;
        gaps->jvms_with_cpu += kind == JR_REMARK_CPU_CLOCK ? sum[JR_REMARK_JVMS] : 0;
        gaps->jvms_with_switches += kind == JR_REMARK_CPU_SWITCHES ? sum[JR_REMARK_JVMS] : 0;
        gaps->cpu_by_clock_ns += kind == JR_REMARK_CPU_CLOCK ? sum[JR_REMARK_COUNT] : 0;
        gaps->switch_overflows += kind == JR_REMARK_SWITCH_OVERFLOWS ? sum[JR_REMARK_COUNT] : 0;
        gaps->skipped_triggers += kind == JR_REMARK_SKIPPED_TRIGGERS ? sum[JR_REMARK_COUNT] : 0;
        gaps->failed_snapshots += kind == JR_REMARK_FAILED_SNAPSHOTS ? sum[JR_REMARK_COUNT] : 0;
        gaps->skipped_methods += kind == JR_REMARK_SKIPPED;
        gaps->throttled_methods += kind == JR_REMARK_THROTTLED;
        gaps->jvms_with_critical_probes +=
            kind == JR_REMARK_CRITICAL_PROBES ? remarks.list.items[i].sum[JR_REMARK_JVMS] : 0;
        gaps->has_sockets |= kind == JR_REMARK_SOCKETS;
        gaps->unpaired_writes +=
            kind == JR_REMARK_SOCKETS ? remarks.list.items[i].sum[JR_REMARK_COUNT] : 0;
        gaps->ignored_log_lines +=
            kind == JR_REMARK_IGNORED ? remarks.list.items[i].sum[JR_REMARK_COUNT] : 0;
        gaps->unblamed_holders +=
            kind == JR_REMARK_UNBLAMED ? remarks.list.items[i].sum[JR_REMARK_COUNT] : 0;
    }
    gaps->unavailable = list_remarks(query, &remarks, JR_REMARK_UNAVAILABLE, gaps->jvms);
    gaps->switches_refused = list_remarks(query, &remarks, JR_REMARK_SWITCHES_REFUSED, gaps->jvms);
    gaps->unmatched_globs = list_remarks(query, &remarks, JR_REMARK_UNMATCHED, gaps->jvms);
    jr_aggregates_free(&remarks);
}

struct jr_gaps jr_gaps_find(struct jr_query *query)
{
    struct jr_gaps gaps = {.damaged = jr_failed(jr_trace_damage(query->trace))};
    for (size_t id = 1; id < query->catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &query->catalogue->jvms.items[id];
        if (!query->selection->jvms[id])
            continue;
        if (gaps.jvms++ == 0)
            gaps.jvm = jvm;
        if (!jr_jvm_is_complete(jvm) && gaps.incomplete_jvms++ == 0)
            gaps.incomplete_jvm = jvm;
        gaps.lost_events += jvm->lost_events;
        gaps.dropped_calls += jr_dropped_calls(query, id);
        gaps.inferred_exits += jvm->inferred_exits;
        gaps.repairs += jvm->repairs;
        gaps.unmatched_messages += jvm->unmatched_messages;
    }
    gaps.not_recorded = jr_groups_not_recorded(query);
    add_remarks(query, &gaps);
    return gaps;
}
