#include "analysis/event_groups.h"

#include "base/strings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct jr_absence jr_absence_of(const struct jr_query *query, jr_group_set groups)
{
    struct jr_absence absence = {0};
    for (size_t id = 1; id < query->catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &query->catalogue->jvms.items[id];
        if (!query->selection->jvms[id])
            continue;
        const jr_group_set asked = groups & jvm->recorded;
        absence.jvms++;
        absence.not_recorded += asked == 0;
        absence.unavailable += asked != 0 && (asked & ~jvm->unavailable) == 0;
    }
    return absence;
}

bool jr_query_has(const struct jr_query *query, jr_group_set groups)
{
    const struct jr_absence absence = jr_absence_of(query, groups);
    return absence.not_recorded + absence.unavailable < absence.jvms;
}

const char *jr_group_name(jr_group_set groups)
{
    return jr_value_name(JR_FIELD_GROUP, (uint64_t)__builtin_ctz(groups));
}

const char *jr_groups_not_recorded(struct jr_query *query)
{
    static const jr_group_set usual[] = {JR_IN(METHODS), JR_IN(THREADS), JR_IN(LOCKS),
                                         JR_IN(EXCEPTIONS), JR_IN(GC)};
    char item[80];
    char list[JR_COUNT(usual) * sizeof item] = "";
    for (size_t i = 0; i < JR_COUNT(usual); i++) {
        const struct jr_absence absence = jr_absence_of(query, usual[i]);
        (void)snprintf(item, sizeof item, "%s (in %" PRIu64 " of %" PRIu64 " JVMs)",
                       jr_group_name(usual[i]), absence.not_recorded, absence.jvms);
        if (absence.not_recorded > 0)
            jr_list_add(list, sizeof list, ", ",
                        absence.not_recorded == absence.jvms ? jr_group_name(usual[i]) : item);
    }
    return jr_query_keep(query, strdup(list));
}

/* `columns` are the headings to name, or NULL if whole rows are missing. */
static void warn_if_not_recorded(struct jr_query *query, jr_group_set groups,
                                 const struct jr_heading *columns)
{
    const struct jr_absence absence = jr_absence_of(query, groups);
    if (absence.not_recorded == 0)
        return;
    char where[80] = "";
    if (absence.not_recorded < absence.jvms)
        (void)snprintf(where, sizeof where, " in %" PRIu64 " of %" PRIu64 " JVMs",
                       absence.not_recorded, absence.jvms);
    char names[256] = "";
    for (; columns != NULL && columns->name != NULL; columns++)
        if (columns->needs == groups)
            jr_list_add(names, sizeof names, ", ", columns->name);
    const bool is_off_under_light = (groups & (JR_IN(METHODS) | JR_IN(EXCEPTIONS))) != 0;
    jr_query_warn(query,
                  "the event group '%s' was not recorded%s: add it to jrastro-record -e%s%s%s",
                  jr_group_name(groups), where,
                  is_off_under_light ? " (under --light, name methods with -i)" : "",
                  *names != '\0' ? " to measure " : "", names);
}

static void warn_of_unavailable(struct jr_query *query, jr_group_set groups)
{
    struct jr_map told = {0};
    for (size_t i = 0; i < query->catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &query->catalogue->remarks.items[i];
        const bool harms_all =
            remark->group == JR_GROUP_ALWAYS && remark->extent != JR_EXTENT_DETAIL;
        if (remark->kind == JR_REMARK_UNAVAILABLE && query->selection->jvms[remark->jvm] &&
            (harms_all || (jr_group_bit(remark->group) & groups) != 0) &&
            jr_map_get(&told, remark->text) == 0 && jr_map_set(&told, remark->text, true))
            jr_query_warn(query, "unavailable in this JVM: %s",
                          jr_name(query->catalogue, remark->text));
    }
    jr_map_free(&told);
}

void jr_warn_of_absent_groups(struct jr_query *query, jr_group_set groups,
                              const struct jr_heading *headings)
{
    if ((groups & ~JR_OPTION_GROUPS) != 0)
        warn_if_not_recorded(query, groups, NULL);
    jr_group_set of_columns = 0;
    for (; headings->name != NULL; headings++) {
        if ((headings->needs & ~of_columns) == 0 ||
            (headings->stays_empty && !jr_query_has(query, headings->needs)))
            continue;
        warn_if_not_recorded(query, headings->needs, headings);
        of_columns |= headings->needs;
    }
    warn_of_unavailable(query, groups | of_columns);
}
