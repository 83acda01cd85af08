#include "tools/check/check.h"

#include "output/print.h"
#include "report/census.h"
#include "report/gaps.h"
#include "tools/common/progress.h"

static void print_verdict(struct jr_output *output, struct jr_query *query,
                          const struct jr_census *census)
{
    const struct jr_gaps gaps = jr_gaps_find(query);
    if (gaps.damaged)
        jr_print_text(output, "damaged");
    else if (gaps.incomplete_jvm != NULL)
        jr_print(output, "incomplete (%s)", jr_jvm_shortfall(gaps.incomplete_jvm));
    else
        jr_print_text(output, "ok");
    jr_print(output, ": trace, %s, %s, %s, %s, %s", jr_format_counted(gaps.jvms, "JVM").text,
             jr_format_counted(census->threads, "thread").text,
             jr_format_counted(census->calls, "call").text,
             jr_format_counted(census->events, "other event").text,
             jr_format_time(jr_query_period(query).duration).text);
    const struct jr_unknown unknown = jr_trace_unknown(query->trace);
    if (jr_unknown_any(unknown))
        jr_print(output, "; skipped as unknown: %s, %s, %s",
                 jr_format_counted(unknown.records, "record").text,
                 jr_format_counted(unknown.fields, "field").text,
                 jr_format_counted(unknown.values, "value").text);
}

void check_trace(const struct reading *reading, const char *input, struct jr_error *error)
{
    struct jr_trace_options source = reading->source;
    source.inputs = &input;
    source.input_count = 1;
    struct jr_selection selection = {0};
    struct jr_query query = {0};
    struct jr_census census;
    struct jr_trace *trace = jr_trace_open(&source, error);
    const bool read = trace != NULL &&
                      jr_select(&selection, &reading->filter, jr_trace_catalogue(trace), error) &&
                      jr_query_init(&query, trace, &selection, error) &&
                      jr_census_take(&census, &query);
    progress_clear();
    if (read) {
        print_verdict(reading->output, &query, &census);
        jr_pass_on(error, jr_trace_damage(trace));
    } else {
        jr_print_text(reading->output, "unreadable");
    }
    jr_query_free(&query);
    jr_selection_free(&selection);
    jr_trace_close(trace);
}
