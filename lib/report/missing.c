#include "report/missing.h"

#include "base/strings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* By how the agent's remark begins. One that is not listed is shown under every report. */
static const struct source {
    const char *name;
    const char *group; /* of the reports that suffer; NULL if none does */
    bool is_whole_group;
} sources[] = {
    {"method calls", "methods", true},
    {"exceptions", "exceptions", true},
    {"GC pauses", "gc", true},
    {"application probes", "probes", true},
    {"the probes of an altered jrastro.jar", "probes", false},
    {"class loading and initialisation", "classes", true},
    {"compilations", "jit", true},
    {"the times and tiers of compilations", "jit", false},
    {"allocation samples", "alloc", true},
    {"objects", "objects", true},
    {"watched fields", "watch", true},
    {"I/O targets", "io", false},
    {"I/O that began", "io", false},
    {"I/O through", "io", false},
    {"I/O", "io", true},
    {"tasks", "tasks", true},
    {"the values", "methods", false},
    {"monitor waits", "locks", false},
    {"monitor holders", "locks", false},
    {"holders during long waits", "locks", false},
    {"locks of java.util.concurrent", "locks", false},
    {"parks and unparks", "locks", false},
    {"re-entry after Object.wait", "locks", false},
    {"sleeps", "locks", false},
    {"the phases of class initialisation", "locks", false},
    {"waits that began before the recording", "locks", false},
    {"samples, and the stacks of holders and open waits", "stacks", false},
    {"stacks", "stacks", true},
    {"CPU time", "cpu", false},
    {"some waits for a CPU", "cpu", false},
    {"data dump requests", NULL, false},
    {"heap use", NULL, false},
    {"notifications", NULL, false},
    {"resource exhaustion", NULL, false},
    {"the removal of throttled probes", NULL, false},
    {"throttling", NULL, false},
    {"who starts each thread", NULL, false},
};

static const struct source *find_source(const char *remark)
{
    for (size_t i = 0; i < JR_COUNT(sources); i++)
        if (jr_has_prefix(remark, sources[i].name))
            return &sources[i];
    return NULL;
}

/* A JVM that was killed at once may list no group. --watch is an option, and is never listed. */
static bool was_asked_for(const struct jr_query *query, size_t jvm, const char *group)
{
    const char *list = jr_name_cell(query, query->catalogue->jvms.items[jvm].groups).text;
    return *list == '\0' || strcmp(group, "watch") == 0 || jr_has_word(list, group);
}

/* Adds to the map each JVM that could give nothing of the group. */
static void find_unable(const struct jr_query *query, const char *group, struct jr_map *jvms)
{
    for (size_t i = 0; i < query->catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &query->catalogue->remarks.items[i];
        if (remark->kind != JR_REMARK_UNAVAILABLE)
            continue;
        const struct source *source = find_source(jr_name_cell(query, remark->text).text);
        if (source != NULL && source->is_whole_group && strcmp(source->group, group) == 0 &&
            !jr_map_set(jvms, remark->jvm, true))
            jr_fail_memory(query->error);
    }
}

struct jr_coverage jr_group_coverage(const struct jr_query *query, const char *group,
                                     const char *other_group)
{
    const char *const groups[] = {group, other_group != NULL ? other_group : group};
    struct jr_map unable[JR_COUNT(groups)] = {0};
    for (size_t i = 0; i < JR_COUNT(groups); i++)
        find_unable(query, groups[i], &unable[i]);
    struct jr_coverage coverage = {0};
    for (size_t jvm = 1; jvm < query->catalogue->jvms.count; jvm++) {
        if (!query->selection->jvms[jvm])
            continue;
        bool asked = false;
        bool given = false;
        for (size_t i = 0; i < JR_COUNT(groups); i++) {
            const bool asked_for_this = was_asked_for(query, jvm, groups[i]);
            asked |= asked_for_this;
            given |= asked_for_this && jr_map_get(&unable[i], jvm) == 0;
        }
        coverage.jvms++;
        coverage.not_recorded += !asked;
        coverage.unavailable += asked && !given;
    }
    for (size_t i = 0; i < JR_COUNT(groups); i++)
        jr_map_free(&unable[i]);
    return coverage;
}

const char *jr_groups_not_recorded(struct jr_query *query)
{
    static const char *const usual[] = {"methods", "threads", "locks", "exceptions", "gc"};
    char item[80];
    char list[JR_COUNT(usual) * sizeof item] = "";
    for (size_t i = 0; i < JR_COUNT(usual); i++) {
        const struct jr_coverage coverage = jr_group_coverage(query, usual[i], NULL);
        (void)snprintf(item, sizeof item, "%s (in %" PRIu64 " of %" PRIu64 " JVMs)", usual[i],
                       coverage.not_recorded, coverage.jvms);
        if (coverage.not_recorded > 0)
            jr_list_add(list, sizeof list, ", ",
                        coverage.not_recorded == coverage.jvms ? usual[i] : item);
    }
    return jr_table_keep(&query->table, strdup(list));
}

static bool same_group(const char *a, const char *b)
{
    return a != NULL && b != NULL && strcmp(a, b) == 0;
}

/* The first heading that needs the group, or NULL. */
static const struct jr_heading *first_to_need(const struct jr_heading *headings, const char *group)
{
    for (; headings->name != NULL; headings++)
        if (same_group(headings->group, group))
            return headings;
    return NULL;
}

/* `columns` are the headings to name, or NULL if whole rows are missing. */
static void warn_if_not_recorded(struct jr_query *query, const char *group, const char *other_group,
                                 const struct jr_heading *columns)
{
    const struct jr_coverage coverage = jr_group_coverage(query, group, other_group);
    if (coverage.not_recorded == 0)
        return;
    char where[80] = "";
    if (coverage.not_recorded < coverage.jvms)
        (void)snprintf(where, sizeof where, " in %" PRIu64 " of %" PRIu64 " JVMs",
                       coverage.not_recorded, coverage.jvms);
    char names[256] = "";
    for (; columns != NULL && columns->name != NULL; columns++)
        if (same_group(columns->group, group))
            jr_list_add(names, sizeof names, ", ", columns->name);
    const bool is_off_under_light = same_group(group, "methods") || same_group(group, "exceptions");
    jr_query_warn(query,
                  "the event group '%s' was not recorded%s: add it to jrastro-record -e%s%s%s",
                  group, where, is_off_under_light ? " (under --light, name methods with -i)" : "",
                  *names != '\0' ? " to measure " : "", names);
}

/* Such a column has no number in it, and its report is as good as it was without it. */
static bool is_plainly_empty(const struct jr_query *query, const struct jr_heading *heading)
{
    return heading->is_new && heading->type == JR_CELL_TIME &&
           jr_covers_nothing(jr_group_coverage(query, heading->group, NULL));
}

void jr_warn_of_missing(struct jr_query *query, const char *group, const char *other_group,
                        const struct jr_heading *headings)
{
    if (group != NULL)
        warn_if_not_recorded(query, group, other_group, NULL);
    for (const struct jr_heading *heading = headings; heading->name != NULL; heading++)
        if (first_to_need(headings, heading->group) == heading && !is_plainly_empty(query, heading))
            warn_if_not_recorded(query, heading->group, NULL, heading);

    struct jr_map told = {0};
    for (size_t i = 0; i < query->catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &query->catalogue->remarks.items[i];
        if (remark->kind != JR_REMARK_UNAVAILABLE || !query->selection->jvms[remark->jvm] ||
            jr_map_get(&told, remark->text) != 0 || !jr_map_set(&told, remark->text, true))
            continue;
        const char *text = jr_name_cell(query, remark->text).text;
        const struct source *source = find_source(text);
        if (source == NULL || same_group(source->group, group) ||
            same_group(source->group, other_group) ||
            first_to_need(headings, source->group) != NULL)
            jr_query_warn(query, "unavailable in this JVM: %s", text);
    }
    jr_map_free(&told);
}
