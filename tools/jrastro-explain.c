/* jrastro-explain: why a call took so long. */
#include "explain/gains.h"
#include "explain/tail.h"
#include "tools/common/reading.h"

static char *call_glob, *request_glob, *rank_text, *format_text;
static const char **what_ifs;
static int tail, gains;

static struct poptOption options[] = {
    {"request", '\0', POPT_ARG_STRING, &request_glob, 0,
     "the slowest request of this route, such as 'GET /orders/*', or with this trace id", "GLOB"},
    {"call", 'c', POPT_ARG_STRING, &call_glob, 0,
     "the slowest call of CLASS::METHOD, or span of PROVIDER:PROBE (default: the main thread)",
     "GLOB"},
    {"rank", 'r', POPT_ARG_STRING, &rank_text, 0, "the Nth slowest instead", "N"},
    {"tail", 't', POPT_ARG_NONE, &tail, 0, "compare the slowest 1% with the middle half", NULL},
    {"gains", 'g', POPT_ARG_NONE, &gains, 0,
     "list the changes most worth making, with the time that each would give; with --tail, the p99",
     NULL},
    {"what-if", 'w', POPT_ARG_ARGV, (void *)&what_ifs, 0,
     "predict the time after method:GLOB=PERCENT, sql:GLOB=PERCENT, gc=PERCENT, lock:GLOB=off or "
     "pool:GLOB=THREADS; repeatable",
     "CHANGE"},
    {"format", 'f', POPT_ARG_STRING, &format_text, 0,
     "table (the default), or csv or json with every step", "FORMAT"},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-explain",
    .usage = "[OPTION...] [INPUT...]",
    .summary =
        "Says why a request or a call was slow, following its waits across threads and JVMs.",
    .examples =
        "  jrastro-explain run.rst\n"
        "  jrastro-explain --request 'GET /orders/{id}' run.rst\n"
        "  jrastro-explain --request '*' --tail run.rst\n"
        "  jrastro-explain --call '*Orders::serve' run.rst\n"
        "  jrastro-explain --call shop:request --rank 3 --format csv run.rst\n"
        "  jrastro-explain --gains run.rst\n"
        "  jrastro-explain --call '*Orders::serve' --tail --what-if 'method:*::reload=0%' run.rst\n"
        "  jrastro-explain --thread worker-1 --from 2s --to 3s run.rst\n"
        "\n"
        "Here --from, --to, --thread, --jvm and --min-duration choose what to explain; its\n"
        "path may go through any thread. -i and -x choose which methods may name a step.\n",
    .options = options,
    .prints_last = true,
};

static struct jr_explain_options parse_options(const struct reading *reading)
{
    static const char *const formats[] = {"table", "csv", "json", NULL};
    struct jr_explain_options chosen = {call_glob != NULL ? JR_CHOOSE_NAMED : JR_CHOOSE_THREADS,
                                        call_glob,
                                        1,
                                        JR_REPORT_TABLE,
                                        reading_width(reading),
                                        &reading->source};
    if (call_glob != NULL && request_glob != NULL)
        command_misuse("give --request or --call, but not both");
    if (request_glob != NULL) {
        chosen.choice = JR_CHOOSE_REQUESTS;
        chosen.glob = request_glob;
    }
    if (format_text != NULL)
        chosen.format = (enum jr_report_format)command_choice("--format", format_text, formats);
    if (rank_text != NULL)
        chosen.rank = command_count("--rank", rank_text);
    if (tail && rank_text != NULL)
        command_misuse("--tail compares many calls, so it takes no --rank");
    if (tail && chosen.glob == NULL && reading->filter.threads == NULL)
        command_misuse("--tail needs --request or --call, to say what to compare");
    return chosen;
}

static bool check_call(const struct jr_catalogue *catalogue, struct jr_error *error)
{
    return call_glob == NULL || jr_mark_named_calls(catalogue, call_glob, NULL, NULL) ||
           reading_refuse_unmatched(call_glob, catalogue, error);
}

static jr_changes parse_changes(void)
{
    jr_changes changes = {0};
    struct jr_error error = {0};
    if (gains && what_ifs != NULL)
        command_misuse("--gains finds its own changes, so it takes no --what-if");
    for (const char **text = what_ifs; text != NULL && *text != NULL; text++)
        if (!jr_changes_parse(&changes, *text, &error))
            command_misuse("%s", error.message);
    return changes;
}

static void answer(struct jr_output *output, const struct jr_explain_options *chosen,
                   const jr_changes *changes, struct jr_query *query)
{
    if (gains || changes->count > 0)
        jr_gains_write(output, chosen, changes, tail, query);
    else
        (tail ? jr_tail_write : jr_explain_write)(output, chosen, query);
}

int main(int argc, char **argv)
{
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    const struct jr_explain_options chosen = parse_options(&reading);
    jr_changes changes = parse_changes();
    struct jr_query query = {0};
    reading.source.rewindable = reading.needs_matches = true;
    if (reading_open(&reading) && check_call(jr_trace_catalogue(reading.trace), &reading.error) &&
        jr_query_init(&query, reading.trace, &reading.selection, &reading.error))
        answer(reading.output, &chosen, &changes, &query);
    for (size_t i = 0; i < query.warnings.count; i++)
        command_say("warning: %s", query.warnings.items[i]);
    jr_query_free(&query);
    jr_changes_free(&changes);
    return reading_close(&reading);
}
