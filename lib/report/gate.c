#include "report/gate.h"

#include "analysis/event_groups.h"
#include "analysis/gaps.h"
#include "base/glob.h"
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

/* Only traced calls give the events of these groups. */
#define FROM_CALLS (JR_IN(METHODS) | JR_IN(EXCEPTIONS) | JR_IN(VALUES))

/* One condition, held against one trace. */
struct check {
    const struct jr_gate *gate;
    const struct jr_condition *condition;
    struct jr_query *query;
    const struct jr_result *result;
    struct jr_error *error;
};

#define LACKS(check, format, ...)                                                       \
    jr_fail((check)->error, JR_ERROR_MISSING, "--fail-if '%s' cannot pass: %s " format, \
            (check)->condition->text, (check)->gate->trace_name, __VA_ARGS__)

static jr_activity_set activities_tested(const struct check *check)
{
    const struct jr_condition *condition = check->condition;
    jr_activity_set named = 0;
    if (condition->heading.words == JR_FIELD_ACTIVITY && condition->if_equal &&
        jr_activities_parse(condition->glob, &named, &(struct jr_error){0}))
        return named;
    return check->query->selection->filter.activities;
}

/* Time that no group tells apart counts as `running`, so a sum that includes that is whole. */
static jr_group_set groups_of_activities(jr_activity_set activities)
{
    jr_group_set groups = 0;
    for (enum jr_activity activity = 0; activity < (enum jr_activity)JR_ACTIVITIES; activity++) {
        if (!jr_activity_is_in(activity, activities))
            continue;
        switch (activity) {
        case JR_ACTIVITY_RUNNING:
            return 0;
        case JR_ACTIVITY_GC:
        case JR_ACTIVITY_SAFEPOINT:
            groups |= JR_IN(GC);
            break;
        case JR_ACTIVITY_SOCKET:
        case JR_ACTIVITY_FILE:
            groups |= JR_IN(IO);
            break;
        case JR_ACTIVITY_LOCK:
        case JR_ACTIVITY_WAIT:
        case JR_ACTIVITY_SLEEP:
        case JR_ACTIVITY_IDLE:
            groups |= JR_IN(LOCKS);
            break;
        default:
            groups |= JR_IN(CPU);
        }
    }
    return groups;
}

/* The condition needs every one of these groups, in every selected JVM. */
static jr_group_set groups_needed(const struct check *check)
{
    const struct jr_report *report = check->result->report;
    jr_group_set groups = report->needs;
    if ((report->filters & JR_BY_ACTIVITY) != 0) {
        const jr_group_set of_activities = groups_of_activities(activities_tested(check));
        groups = of_activities != 0 ? of_activities : groups;
    } else {
        /* The groups of such a report stand in for each other, so one will do. */
        for (jr_group_set rest = groups; rest != 0; rest &= rest - 1)
            if (jr_query_has(check->query, rest & -rest))
                groups = rest & -rest;
        groups &= -groups;
    }
    /* A trace of an earlier release does not list these options, but its rows show them. */
    if (check->result->table.row_count > 0)
        groups &= ~JR_OPTION_GROUPS;
    return groups | check->condition->heading.needs;
}

static bool has_groups(const struct check *check, jr_group_set groups)
{
    for (; groups != 0; groups &= groups - 1)
        if (!jr_query_has(check->query, groups & -groups))
            return LACKS(check,
                         "has no '%s' events to test; record them, in a JVM that can give them",
                         jr_group_name(groups));
    return true;
}

/* A recording that ended early is whole up to then. */
static bool is_whole_in_window(const struct jr_query *query, const struct jr_jvm *jvm)
{
    struct jr_jvm so_far = *jvm;
    if (query->selection->to < jvm->end)
        so_far.ending = JR_ENDING_EXITED;
    return jr_jvm_is_complete(&so_far);
}

/* A call that lasts longer than the condition's limit was too long to be dropped. */
static bool may_lack_short_calls(const struct check *check, const struct jr_jvm *jvm)
{
    const struct jr_condition *condition = check->condition;
    const bool tests_long_calls = condition->heading.is_one_call && !condition->if_less &&
                                  !condition->is_delta &&
                                  condition->number >= (int64_t)jvm->min_duration;
    return jvm->dropped_calls > 0 && jvm->min_duration > check->query->selection->min_duration &&
           !tests_long_calls;
}

static void check_jvm(const struct check *check, const struct jr_jvm *jvm, jr_group_set groups)
{
    const jr_group_set absent = groups & (~jvm->recorded | jvm->unavailable) & ~JR_OPTION_GROUPS;
    if (!is_whole_in_window(check->query, jvm))
        LACKS(check, "is incomplete for %s: %s", jvm->label, jr_jvm_shortfall(jvm));
    else if (absent != 0)
        LACKS(check, "has no '%s' events of %s; record them, or choose the other JVMs with --jvm",
              jr_group_name(absent), jvm->label);
    else if ((groups & FROM_CALLS) != 0 && may_lack_short_calls(check, jvm))
        LACKS(check, "lacks the calls under %s; record them, or give --min-duration here too",
              jr_format_time(jvm->min_duration).text);
}

/* The report of methods adds the calls that were counted but not timed. */
static bool is_counted(const struct check *check, uint32_t method)
{
    return check->result->report != &jr_callers_report &&
           check->result->report != &jr_threads_report &&
           jr_has_prefix(check->condition->heading.name, "calls") &&
           jr_map_get(&check->query->counted, method) != 0;
}

static void check_remark(const struct check *check, const struct jr_remark *remark,
                         jr_group_set groups)
{
    const struct jr_query *query = check->query;
    const char *text = jr_name(query->catalogue, remark->text);
    const char *method = query->catalogue->methods.items[remark->method].label;
    const bool tests_method = (groups & FROM_CALLS) != 0 && jr_query_wants(query, remark->method);
    if (remark->kind == JR_REMARK_UNAVAILABLE && remark->extent != JR_EXTENT_DETAIL &&
        (jr_group_bit(remark->group) & (groups | JR_IN(ALWAYS))) != 0)
        LACKS(check, "lacks %s", text);
    else if (remark->kind == JR_REMARK_SKIPPED && tests_method)
        LACKS(check, "has no calls of %s, which was skipped (%s); -x leaves it out", method, text);
    else if (remark->kind == JR_REMARK_THROTTLED && tests_method &&
             !is_counted(check, remark->method))
        LACKS(check, "lacks calls of %s, which was throttled; -x leaves it out", method);
    else if (remark->kind == JR_REMARK_UNBLAMED &&
             jr_has_prefix(check->condition->heading.name, "holder"))
        LACKS(check, "names no holder for the waits in %s", "its longest queues");
}

static void check_cells(const struct check *check)
{
    const struct jr_heading *heading = &check->condition->heading;
    const struct jr_table *table = &check->result->table;
    if (heading->type == JR_CELL_TEXT && heading->needs == JR_IN(STACKS) &&
        check->result->lacks_stacks)
        LACKS(check, "lacks the stacks of some waits, and so their %s", heading->name);
    if (check->condition->is_key)
        return;
    const size_t column = jr_table_find(table, heading->name);
    if ((check->result->partial_columns >> column & 1) != 0)
        LACKS(check, "lacks some or all of what %s needs", heading->name);
    for (size_t row = 0; heading->role >= JR_ROLE_MEASURE && row < table->row_count; row++)
        if (jr_table_row(table, row)[column].type == JR_CELL_NONE)
            LACKS(check, "cannot tell %s", heading->name);
}

struct called_methods {
    struct jr_sink sink;
    bool *is_called; /* by id */
};

static void mark_called(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    (void)thread;
    ((struct called_methods *)sink)->is_called[frame->method] = true;
}

static bool names_methods(const struct jr_condition *condition)
{
    return condition->heading.type == JR_CELL_TEXT && condition->if_equal &&
           (jr_has_suffix(condition->heading.name, "method") ||
            strcmp(condition->heading.name, "caller") == 0);
}

static bool is_named(const struct check *check, uint32_t method)
{
    const struct jr_selection *selection = check->query->selection;
    if (!jr_query_wants(check->query, method))
        return false;
    if (names_methods(check->condition))
        return jr_glob_match(check->condition->glob,
                             check->query->catalogue->methods.items[method].label);
    return selection->filter.includes != NULL;
}

static uint64_t name_key(const struct jr_method *method)
{
    return jr_map_pair(method->class_name, method->name);
}

/*
 * A method that a stack shows, and that has no call, ran untraced. Overloads and bridges count as
 * one. A glob such as '*::get' is not meant for the JDK, unless it matches nothing else.
 */
static uint32_t find_untraced(const struct check *check, const bool *is_called)
{
    const struct jr_catalogue *catalogue = check->query->catalogue;
    struct jr_map called = {0};
    bool names_traced = false;
    for (uint32_t id = 1; id < catalogue->methods.count; id++) {
        if (is_called[id] && !jr_map_set(&called, name_key(&catalogue->methods.items[id]), true))
            jr_fail_memory(check->query->error);
        names_traced |= is_called[id] && is_named(check, id);
    }
    uint32_t untraced = 0;
    for (size_t id = 1; id < catalogue->stack_frames.count && untraced == 0; id++) {
        const struct jr_stack_frame *frame = &catalogue->stack_frames.items[id];
        const struct jr_method *method = &catalogue->methods.items[frame->method];
        if (frame->method != 0 && !(frame->in_jdk && names_traced) &&
            jr_map_get(&called, name_key(method)) == 0 && is_named(check, frame->method) &&
            strstr(method->label, "$$Lambda") == NULL)
            untraced = frame->method;
    }
    jr_map_free(&called);
    return untraced;
}

/* The method's calls may only lie outside the selection, so the whole trace has the last word. */
static void check_traced(const struct check *check, struct called_methods *called)
{
    struct jr_query *query = check->query;
    if (called->is_called == NULL || find_untraced(check, called->is_called) == 0)
        return;
    struct jr_selection whole;
    if (jr_select(&whole, &(struct jr_filter){0}, query->catalogue, query->error))
        jr_replay(query->trace, &whole, &called->sink, query->error);
    jr_selection_free(&whole);
    const uint32_t untraced = find_untraced(check, called->is_called);
    if (untraced != 0)
        LACKS(check, "has no calls of %s, which ran untraced; record it, or leave it out with -x",
              query->catalogue->methods.items[untraced].label);
}

static void check_amounts(const struct check *check, jr_group_set groups,
                          struct called_methods *called)
{
    struct jr_query *query = check->query;
    for (size_t id = 1; id < query->catalogue->jvms.count; id++)
        if (query->selection->jvms[id])
            check_jvm(check, &query->catalogue->jvms.items[id], groups);
    for (size_t i = 0; i < query->catalogue->remarks.count; i++)
        if (query->selection->jvms[query->catalogue->remarks.items[i].jvm])
            check_remark(check, &query->catalogue->remarks.items[i], groups);
    const char *unmatched = jr_gaps_find(query).unmatched_globs;
    if ((groups & (FROM_CALLS | JR_IN(WATCH))) != 0 && *unmatched != '\0' &&
        query->selection->filter.includes == NULL)
        LACKS(check, "was recorded with a glob that matched nothing: %s", unmatched);
    if ((groups & FROM_CALLS) != 0 && !jr_failed(check->error))
        check_traced(check, called);
}

static bool may_name_untraced(const struct jr_gate *gate, const struct jr_query *query)
{
    bool names = query->selection->filter.includes != NULL;
    for (size_t i = 0; i < gate->count; i++)
        names |= names_methods(&gate->conditions[i]);
    return names && query->catalogue->stack_frames.count > 1;
}

bool jr_gate_run(const struct jr_gate *gate, struct jr_query *query, struct jr_result *result,
                 struct jr_error *doubt)
{
    struct called_methods called = {.sink.enter = mark_called};
    if (gate->count > 0 && may_name_untraced(gate, query))
        called.is_called = jr_query_allocate(query, query->catalogue->methods.count, sizeof(bool));
    jr_reports_run(query, result, 1,
                   (struct jr_sink *const[]){called.is_called != NULL ? &called.sink : NULL, NULL});
    for (size_t i = 0; i < gate->count && !jr_failed(query->error); i++) {
        struct check check = {gate, &gate->conditions[i], query, result, query->error};
        const jr_group_set groups = groups_needed(&check);
        if (!has_groups(&check, groups))
            break;
        check.error = doubt;
        check_cells(&check);
        if (!result->report->is_about_trace && !check.condition->heading.is_about_trace)
            check_amounts(&check, groups, &called);
    }
    free(called.is_called);
    return !jr_failed(query->error);
}
