/* jrastro-stat: the overview and the reports. */
#include "report/gaps.h"
#include "report/overview.h"
#include "tools/common/reading.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REPORT_NAME(name) #name,
#define REPORT_ADDRESS(name) &jr_##name##_report,
#define REPORT_WORD(name) " " #name

enum {
    WIDTH_OFF_TERMINAL = 160
};

static char *report_text, *format_text, *sort_text, *top_text, *base_path;

static struct poptOption options[] = {
    {"report", 'r', POPT_ARG_STRING, &report_text, 0, "one of" JR_REPORTS(REPORT_WORD), "NAME"},
    {"format", 'f', POPT_ARG_STRING, &format_text, 0, "table (the default), csv or json", "FORMAT"},
    {"sort", 's', POPT_ARG_STRING, &sort_text, 0, "numbers descending, text ascending", "COLUMN"},
    {"top", 'n', POPT_ARG_STRING, &top_text, 0, "only the first N rows", "N"},
    {"diff", '\0', POPT_ARG_STRING, &base_path, 0, "compare with the trace BASE", "BASE"},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-stat",
    .usage = "[OPTION...] [INPUT...]",
    .summary = "Prints an overview of a trace, or one of its reports.",
    .examples = "  jrastro-stat run.rst\n"
                "  jrastro-stat --report locks run.rst\n"
                "  jrastro-stat --report methods --sort calls --top 10 run.rst\n"
                "  jrastro-stat --report stacks --to 1.5s --thread 'worker-*' run.rst\n"
                "  jrastro-stat --report threads --format csv -o threads.csv run.rst\n"
                "  jrastro-stat --report methods --diff before.rst after.rst\n",
    .options = options,
    .prints_last = true,
};

/* NULL stands for the overview. */
static const struct jr_report *chosen_report(enum jr_report_format format)
{
    static const char *const names[] = {JR_REPORTS(REPORT_NAME) NULL};
    static const struct jr_report *const reports[] = {JR_REPORTS(REPORT_ADDRESS)};
    if (report_text != NULL)
        return reports[command_choice("--report", report_text, names)];
    if (format != JR_REPORT_TABLE)
        return &jr_summary_report;
    return base_path != NULL || sort_text != NULL ? &jr_methods_report : NULL;
}

static struct jr_request parse_request(const struct reading *reading)
{
    static const char *const formats[] = {"table", "csv", "json", NULL};
    struct jr_request request = {.sort = sort_text, .width = WIDTH_OFF_TERMINAL};
    if (format_text != NULL)
        request.format = (enum jr_report_format)command_choice("--format", format_text, formats);
    if (top_text != NULL)
        request.top = command_count("--top", top_text);
    request.report = chosen_report(request.format);
    struct winsize window;
    if (reading->output_path == NULL && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 &&
        window.ws_col > 0)
        request.width = window.ws_col;
    struct jr_error error = {0};
    if (request.report != NULL && !jr_request_check(&request, base_path != NULL, &error))
        command_misuse("%s", error.message);
    for (size_t i = 0; base_path != NULL && i < reading->source.input_count; i++)
        if (strcmp(base_path, "-") == 0 && strcmp(reading->source.inputs[i], "-") == 0)
            command_misuse("--diff: only one of the two traces can come from standard input");
    return request;
}

/* Returns the exit status that the base's own damage calls for. */
static int write_diff(struct reading *reading, const struct jr_request *request,
                      struct jr_query *query)
{
    const char *const input = base_path;
    const struct jr_trace_options source = {&input, 1, .progress = reading->source.progress};
    struct jr_trace *trace = jr_trace_open(&source, &reading->error);
    struct jr_selection selection = {0};
    struct jr_query base = {0};
    int status = 0;
    if (trace != NULL &&
        jr_select(&selection, &reading->filter, jr_trace_catalogue(trace), &reading->error) &&
        jr_query_init(&base, trace, &selection, &reading->error)) {
        jr_report_write(reading->output, request, query, &base);
        const struct jr_jvm *incomplete = jr_gaps_find(&base).incomplete_jvm;
        if (incomplete != NULL)
            command_say("warning: %s is incomplete: %s", base_path, jr_jvm_shortfall(incomplete));
        status = command_report(jr_trace_damage(trace));
    }
    jr_query_free(&base);
    jr_selection_free(&selection);
    jr_trace_close(trace);
    return status;
}

int main(int argc, char **argv)
{
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    const struct jr_request request = parse_request(&reading);
    struct jr_query query = {0};
    int base_status = 0;
    if (reading_open(&reading) &&
        jr_query_init(&query, reading.trace, &reading.selection, &reading.error)) {
        if (base_path != NULL)
            base_status = write_diff(&reading, &request, &query);
        else if (request.report != NULL)
            jr_report_write(reading.output, &request, &query, NULL);
        else
            jr_overview_write(reading.output, &request, &query,
                              reading.source.input_count == 1 ? *reading.source.inputs : NULL);
    }
    jr_query_free(&query);
    const int status = reading_close(&reading);
    return status != 0 ? status : base_status;
}
