/* The option `events`, which chooses among the groups. */
#include "agent/options/options.h"

#include "base/strings.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define GROUP_ROW(CONSTANT, name, by_default) [JR_GROUP_##CONSTANT] = {name, by_default},
static const struct {
    const char *name;
    bool by_default;
} groups[JR_GROUP_COUNT] = {JR_GROUPS(GROUP_ROW)};

static bool refuse_group(const char *name, struct jr_error *error)
{
    return jr_fail(error, JR_ERROR_USAGE, "events: unknown group '%.200s'; choose from %s, or all",
                   name, jr_options_group_names(NULL, ", ").text);
}

/* Zero for an unknown name. */
static uint32_t groups_named(const char *name)
{
    uint32_t named = 0;
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++)
        if (strcasecmp(name, groups[group].name) == 0 || strcasecmp(name, "all") == 0)
            named |= 1U << group;
    return named;
}

static uint32_t default_groups(void)
{
    uint32_t defaults = 0;
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++)
        defaults |= (uint32_t)jr_options_has_group(&(struct jr_options){0}, group) << group;
    return defaults;
}

/* `-io,tasks` could mean either, so a name after one that is taken away needs its own sign. */
static bool change_groups(struct jr_options *options, const char *list, struct jr_error *error)
{
    bool has_any = false;
    bool removes = false;
    for (const char *at = list + strspn(list, "," JR_BLANKS); *at != '\0';
         at += strspn(at, "," JR_BLANKS)) {
        const bool has_sign = *at == '+' || *at == '-';
        if (removes && !has_sign)
            return jr_fail(error, JR_ERROR_USAGE,
                           "events: is '%.200s' to be added or left out? Put + or - before it", at);
        removes = *at == '-';
        at += has_sign;
        const size_t length = strcspn(at, "+-,");
        char name[200];
        (void)snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length;
        const char *trimmed = jr_trim(name);
        if (*trimmed == '\0')
            continue;
        const uint32_t named = groups_named(trimmed);
        if (named == 0)
            return refuse_group(trimmed, error);
        options->groups = removes ? options->groups & ~named : options->groups | named;
        has_any = true;
    }
    return has_any || refuse_group(list, error);
}

/* The bit of JR_GROUP_ALWAYS shows that a choice was made, even if no group is left. */
bool jr_options_add_groups(struct jr_options *options, const char *value, struct jr_error *error)
{
    const char *list = jr_skip_blanks(value);
    if (options->groups == 0 && (*list == '+' || *list == '-'))
        options->groups = default_groups();
    options->groups |= 1U << JR_GROUP_ALWAYS;
    return change_groups(options, list, error);
}

bool jr_options_has_group(const struct jr_options *options, enum jr_group_id group)
{
    if (group == JR_GROUP_ALWAYS)
        return true;
    /* These see only the selected methods, and a trace must not claim to have what it lacks. */
    if (options->light && options->includes.count + options->value_globs.count == 0 &&
        (group == JR_GROUP_METHODS || group == JR_GROUP_EXCEPTIONS || group == JR_GROUP_OBJECTS))
        return false;
    return options->groups == 0 ? groups[group].by_default : (options->groups >> group & 1) != 0;
}

struct jr_name_list jr_options_group_names(const struct jr_options *options, const char *separator)
{
    struct jr_name_list list = {""};
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++)
        if (options == NULL || jr_options_has_group(options, group))
            jr_list_add(list.text, sizeof list.text, separator, groups[group].name);
    return list;
}
