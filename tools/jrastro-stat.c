/* jrastro-stat: the overview and the reports. */
#include "analysis/gaps.h"
#include "report/overview/overview.h"
#include "tools/common/reading.h"
#include "trace/inputs.h"

#include <stdlib.h>
#include <string.h>

#define REPORT_NAME(name) #name,
#define REPORT_ADDRESS(name) &jr_##name##_report,
#define REPORT_WORD(name) " " #name

enum {
    EXIT_CONDITION_MET = 3
};

static char *report_text, *format_text, *sort_text, *top_text;
static const char **base_paths, **condition_texts, **activity_lists;
static int each;

static struct poptOption options[] = {
    {"report", 'r', POPT_ARG_STRING, &report_text, 0, "one of" JR_REPORTS(REPORT_WORD), "NAME"},
    {"format", 'f', POPT_ARG_STRING, &format_text, 0, "table (the default), csv or json", "FORMAT"},
    {"sort", 's', POPT_ARG_STRING, &sort_text, 0, "numbers descending, text ascending", "COLUMN"},
    {"top", 'n', POPT_ARG_STRING, &top_text, 0, "only the first N rows", "N"},
    {"activity", '\0', POPT_ARG_ARGV, &activity_lists, 0,
     "in time, waits and parallelism, only these activities, such as cpu,ready; active is all but "
     "idle",
     "LIST"},
    {"diff", '\0', POPT_ARG_ARGV, &base_paths, 0, "compare with the trace BASE", "BASE"},
    {"each", '\0', POPT_ARG_NONE, &each, 0,
     "take each input, or each trace in a folder, as a run of its own; with --diff, compare "
     "medians",
     NULL},
    {"fail-if", '\0', POPT_ARG_ARGV, &condition_texts, 0,
     "print the rows that meet CONDITION, such as 'p99_ns>20ms', and exit with 3 if there are any",
     "CONDITION"},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-stat",
    .usage = "[OPTION...] [INPUT...]",
    .summary = "Prints an overview of a trace, or one of its reports.",
    .examples = "  jrastro-stat run.rst\n"
                "  jrastro-stat --report locks run.rst\n"
                "  jrastro-stat --report time --activity active run.rst\n"
                "  jrastro-stat --report methods --sort calls --top 10 run.rst\n"
                "  jrastro-stat --report stacks --to 1.5s --thread 'worker-*' run.rst\n"
                "  jrastro-stat --report threads --format csv -o threads.csv run.rst\n"
                "  jrastro-stat --report methods --diff before.rst after.rst\n"
                "  jrastro-stat --each --diff before/ --fail-if 'total_ns_delta>10%' after/\n"
                "  jrastro-stat --fail-if 'deadlocks>0' --fail-if complete=no run.rst\n"
                "  jrastro-stat --diff before.rst --fail-if 'calls_delta>10%' after.rst\n",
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
    if (activity_lists != NULL)
        return &jr_time_report;
    if (format != JR_REPORT_TABLE)
        return &jr_summary_report;
    if (base_paths != NULL || sort_text != NULL)
        return &jr_methods_report;
    return condition_texts != NULL || each ? &jr_summary_report : NULL;
}

/* Without --report, conditions that fit only the other of `summary` and `methods` choose it. */
static void check_options(struct jr_report_options *asked)
{
    struct jr_error error = {0};
    if (asked->report == NULL || jr_report_options_check(asked, &error))
        return;
    asked->report = asked->report == &jr_summary_report ? &jr_methods_report : &jr_summary_report;
    if (report_text != NULL || condition_texts == NULL || activity_lists != NULL ||
        !jr_report_options_check(asked, &(struct jr_error){0}))
        command_misuse("%s", error.message);
}

static void refuse_filters(const struct jr_filter *filter, const struct jr_report *report)
{
    const char *option = jr_filter_beyond(filter, report->filters);
    if (option != NULL && strcmp(option, "--activity") == 0)
        command_misuse("--activity: the %s report has no activities; use --report time or waits",
                       report->name);
    if (option != NULL)
        command_misuse("the %s report cannot apply %s; leave that out", report->name, option);
}

static struct jr_report_options parse_options(const struct reading *reading)
{
    static const char *const formats[] = {"table", "csv", "json", NULL};
    struct jr_report_options asked = {.sort = sort_text,
                                      .width = reading_width(reading),
                                      .fail_if = condition_texts,
                                      .is_diff = base_paths != NULL,
                                      .is_for_each = each};
    if (format_text != NULL)
        asked.format = (enum jr_report_format)command_choice("--format", format_text, formats);
    if (top_text != NULL)
        asked.top = command_count("--top", top_text);
    asked.report = chosen_report(asked.format);
    check_options(&asked);
    if (asked.report != NULL)
        refuse_filters(&reading->filter, asked.report);
    if (base_paths != NULL && base_paths[1] != NULL && !each)
        command_misuse("--diff: give one base, or --each to compare two sets of runs");
    return asked;
}

/* `trace` names a query that is not of the main input, or is NULL. */
static void say_warnings(const struct jr_query *query, const char *trace)
{
    for (size_t i = 0; i < query->warnings.count; i++)
        command_say("warning: %s%s%s", trace != NULL ? trace : "", trace != NULL ? ": " : "",
                    query->warnings.items[i]);
}

/* Returns the exit status. A row that fails settles it, whatever else the trace lacks. */
static int say_verdict(const struct jr_report_runs *runs)
{
    const struct jr_report_options *asked = runs->options;
    int status = 0;
    for (size_t i = 0; i < asked->condition_count; i++) {
        if (runs->rows_met[i] == 0)
            continue;
        command_say("failed: %s, in %s", asked->conditions[i].text,
                    jr_format_counted(runs->rows_met[i], "row").text);
        status = EXIT_CONDITION_MET;
    }
    return status != 0 ? status : command_report(&runs->doubt);
}

/* Under --each, a folder stands for the runs in it. */
static jr_run_paths list_runs(const char *const *paths)
{
    jr_run_paths runs = {0};
    struct jr_error error = {0};
    for (; paths != NULL && *paths != NULL; paths++)
        if (!(each ? jr_run_paths_search : jr_run_paths_add)(&runs, *paths, &error))
            exit(command_report(&error));
    return runs;
}

static void refuse_two_pipes(const struct reading *reading)
{
    size_t pipes = 0;
    for (size_t i = 0; i < reading->source.input_count; i++)
        pipes = (each ? pipes : pipes > 0) + (strcmp(reading->source.inputs[i], "-") == 0);
    for (const char *const *path = base_paths; path != NULL && *path != NULL; path++)
        pipes += strcmp(*path, "-") == 0;
    if (pipes > 1 && (each || base_paths != NULL))
        command_misuse("only one of the traces can come from standard input");
}

/* Reads a run after the first. Returns the exit status that its own damage calls for. */
static int add_run(struct reading *reading, struct jr_report_runs *runs, const char *input,
                   bool is_base)
{
    struct jr_trace_options source = reading->source;
    source.inputs = &input;
    source.input_count = 1;
    source.sync_path = is_base ? NULL : source.sync_path;
    jr_output_restrict(reading->output, input);
    struct jr_trace *trace = jr_trace_open(&source, &reading->error);
    struct jr_selection selection = {0};
    struct jr_query query = {0};
    int status = 0;
    if (trace != NULL &&
        jr_select(&selection, &reading->filter, jr_trace_catalogue(trace), &reading->error) &&
        (selection.unmatched == NULL || is_base || !reading->needs_matches ||
         reading_refuse_unmatched(selection.unmatched, jr_trace_catalogue(trace),
                                  &reading->error)) &&
        jr_query_init(&query, trace, &selection, &reading->error) &&
        jr_runs_add(runs, &query, input, is_base)) {
        say_warnings(&query, input);
        const struct jr_jvm *incomplete = jr_gaps_find(&query).incomplete_jvm;
        if (incomplete != NULL)
            command_say("warning: %s is incomplete: %s", input, jr_jvm_shortfall(incomplete));
        status = command_report(jr_trace_damage(trace));
    }
    jr_query_free(&query);
    jr_selection_free(&selection);
    jr_trace_close(trace);
    return status;
}

/* The reading has opened the first of the inputs, or all of them as one run. */
static int write_report(struct reading *reading, struct jr_report_runs *runs,
                        struct jr_query *query, const jr_run_paths *inputs,
                        const jr_run_paths *bases)
{
    int status = 0;
    if (jr_runs_add(runs, query, *reading->source.inputs, false) && each) {
        say_warnings(query, *reading->source.inputs);
        jr_warnings_free(&query->warnings);
    }
    for (size_t i = 1; i < inputs->count && !jr_failed(&reading->error); i++)
        status |= add_run(reading, runs, inputs->items[i], false);
    for (size_t i = 0; i < bases->count && !jr_failed(&reading->error); i++)
        status |= add_run(reading, runs, bases->items[i], true);
    if (!jr_failed(&reading->error))
        jr_runs_write(runs, reading->output, query);
    return status;
}

int main(int argc, char **argv)
{
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    reading_take_activities(&reading, activity_lists);
    const struct jr_report_options asked = parse_options(&reading);
    refuse_two_pipes(&reading);
    jr_run_paths inputs = list_runs(each ? reading.source.inputs : NULL);
    jr_run_paths bases = list_runs(base_paths);
    if (each) {
        reading.source.inputs = (const char *const *)inputs.items;
        reading.source.input_count = 1;
    }
    struct jr_query query = {0};
    struct jr_report_runs runs = {.options = &asked};
    int others_status = 0;
    reading.needs_matches = asked.condition_count > 0;
    reading.source.rewindable = asked.condition_count > 0 || asked.report == NULL;
    if (reading_open(&reading) &&
        jr_query_init(&query, reading.trace, &reading.selection, &reading.error)) {
        if (asked.report != NULL)
            others_status = write_report(&reading, &runs, &query, &inputs, &bases);
        else
            jr_overview_write(reading.output, &asked, &query, &reading.source);
    }
    say_warnings(&query, NULL);
    jr_query_free(&query);
    const int status = reading_close(&reading);
    const int gate_status = say_verdict(&runs);
    jr_runs_free(&runs);
    jr_run_paths_free(&inputs);
    jr_run_paths_free(&bases);
    return status != 0 ? status : others_status != 0 ? others_status : gate_status;
}
