#include "tools/common/warnings.h"

#include "format/limits.h"
#include "tools/common/command.h"

enum {
    MOST_NAMED = 5
};

static void tell_of_shift(const struct jr_jvm *jvm, const char *host)
{
    const struct jr_short_text shift = jr_format_time(
        jvm->clock_shift < 0 ? 0 - (uint64_t)jvm->clock_shift : (uint64_t)jvm->clock_shift);
    const char *way = jvm->clock_shift < 0 ? "back" : "forward";
    if (jvm->clock_uncertainty >= JR_MAX_TIME)
        command_say("the clock of %s is set %s by %s, the least that its messages need; they went "
                    "one way only, so it may be further off",
                    host, way, shift.text);
    else
        command_say("the clock of %s is set %s by %s, give or take %s, to fit its messages", host,
                    way, shift.text, jr_format_time(jvm->clock_uncertainty).text);
}

void warn_of_clocks(const struct jr_trace *trace, const bool *selected)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    if (jr_trace_unsynced_host(trace) != NULL)
        command_say("warning: the sync file has no line for the host '%s'",
                    jr_trace_unsynced_host(trace));
    struct jr_map told = {0};
    for (size_t id = 1; id < catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &catalogue->jvms.items[id];
        if (selected[id] && jvm->clock_uncertainty != 0 && jr_map_get(&told, jvm->host) == 0 &&
            jr_map_set(&told, jvm->host, true) && told.count <= MOST_NAMED)
            tell_of_shift(jvm, jr_name(catalogue, jvm->host));
    }
    if (told.count > MOST_NAMED)
        command_say("so are those of %zu more hosts", told.count - MOST_NAMED);
    jr_map_free(&told);
}

void warn_of_shortfalls(const struct jr_catalogue *catalogue, const bool *selected)
{
    size_t incomplete = 0;
    for (size_t id = 1; id < catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &catalogue->jvms.items[id];
        if (selected[id] && !jr_jvm_is_complete(jvm) && incomplete++ < MOST_NAMED)
            command_say("warning: the trace of %s is incomplete: %s", jvm->label,
                        jr_jvm_shortfall(jvm));
    }
    if (incomplete > MOST_NAMED)
        command_say("warning: so are those of %zu more JVMs", incomplete - MOST_NAMED);
}

void warn_of_unknown(const struct jr_trace *trace)
{
    const struct jr_unknown unknown = jr_trace_unknown(trace);
    if (jr_unknown_any(unknown))
        command_say("warning: skipped %s, %s and %s that this release does not know; a later "
                    "JRastro can read them from the original trace",
                    jr_format_counted(unknown.records, "record").text,
                    jr_format_counted(unknown.fields, "field").text,
                    jr_format_counted(unknown.values, "value").text);
}
