#include "tools/record/flags.h"

#include "agent/options/options.h"

#include <stdio.h>
#include <string.h>

static char events_help[3 * sizeof(struct jr_name_list)];

/* Each is named as the agent names it. */
static const struct flag {
    const char *name;
    char letter;
    const char *value; /* NULL if it takes none */
    const char *help;
} flags[] = {
    {"light", '\0', NULL, "for production: trace no methods but those named, and all the rest"},
    {"include", 'i', "GLOB", "trace these methods; repeatable (default: all but the JDK's own)"},
    {"exclude", 'x', "GLOB", "do not trace these; repeatable, and wins over --include"},
    {"events", 'e', "LIST", events_help},
    {"min-duration", '\0', "TIME", "keep only calls at least this long, and calls still open"},
    {"throttle", '\0', NULL, "stop recording methods that prove tiny and hot"},
    {"count", '\0', NULL, "as --throttle, but go on counting their calls"},
    {"max-size", '\0', "SIZE", "end each JVM's trace at this raw size (default: 4G)"},
    {"ring", '\0', "SIZE", "keep only the latest SIZE of each thread's stream"},
    {"keep", '\0', "TIME", "keep only the latest TIME of every thread"},
    {"trigger", '\0', "TIME",
     "save a snapshot when a request, a span or a call that -i names has lasted TIME, or a "
     "deadlock forms; implies --keep 30s"},
    {"max-snapshots", '\0', "N", "keep the latest N snapshots (default: 10)"},
    {"values", '\0', "SPEC",
     "record these calls with their values; repeatable. SPEC is GLOB, or "
     "GLOB=PATH,... with paths like arg1, this.sql and return"},
    {"literals", '\0', NULL, "keep the ids in paths, query strings, and the literals in SQL"},
    {"watch", '\0', "CLASS.FIELD", "record reads and writes of a field; repeatable"},
};

static struct given {
    const char **values;
    int is_set;
} given[JR_COUNT(flags)];

struct poptOption *flags_options(void)
{
    static struct poptOption options[JR_COUNT(flags) + 1];
    const struct jr_options defaults = {0};
    (void)snprintf(events_help, sizeof events_help,
                   "all, or any of %s (default: %s); +GROUP,-GROUP changes the default",
                   jr_options_group_names(NULL, ", ").text,
                   jr_options_group_names(&defaults, ", ").text);
    for (size_t i = 0; i < JR_COUNT(flags); i++) {
        const bool has_value = flags[i].value != NULL;
        options[i] = (struct poptOption){
            .longName = flags[i].name,
            .shortName = flags[i].letter,
            .argInfo = has_value ? POPT_ARG_ARGV : POPT_ARG_NONE,
            .arg = has_value ? (void *)&given[i].values : &given[i].is_set,
            .descrip = flags[i].help,
            .argDescrip = flags[i].value,
        };
    }
    return options;
}

static void add_line(FILE *config, struct jr_options *checked, const char *name, const char *value,
                     struct jr_error *error)
{
    struct jr_error cause = {0};
    if (value != NULL && strpbrk(value, "\r\n") != NULL)
        jr_fail(error, JR_ERROR_USAGE, "--%s: has a line break; give one value at a time", name);
    else if (!jr_options_set(checked, name, value, &cause))
        jr_fail(error, cause.status, "--%s", cause.message);
    else if (value != NULL)
        (void)fprintf(config, "%s=%s\n", name, value);
    else
        (void)fprintf(config, "%s\n", name);
}

char *flags_config(uint64_t *most_snapshots, struct jr_error *error)
{
    char *text = NULL;
    size_t length = 0;
    FILE *config = open_memstream(&text, &length);
    if (config == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    struct jr_options checked = {0};
    /* The closing lines give the agent's warnings, once for all JVMs. */
    add_line(config, &checked, "quiet", NULL, error);
    for (size_t i = 0; i < JR_COUNT(flags); i++) {
        if (given[i].is_set)
            add_line(config, &checked, flags[i].name, NULL, error);
        for (const char **value = given[i].values; value != NULL && *value != NULL; value++)
            add_line(config, &checked, flags[i].name, *value, error);
    }
    struct jr_error cause = {0};
    if (!jr_options_check(&checked, &cause))
        jr_fail(error, cause.status, "--%s", cause.message);
    *most_snapshots = checked.trigger != 0 ? jr_options_max_snapshots(&checked) : 0;
    jr_options_free(&checked);
    if (fclose(config) != 0)
        jr_fail_memory(error);
    return text;
}
