#include "base/strings.h"
#include "html/html.h"
#include "tools/common/reading.h"

#include <stdio.h>

static void export_page(const struct jr_export_job *job)
{
    jr_export_html(job->trace, job->selection, job->source, job->output);
}

static const struct jr_export html_export = {"html", "a page for a browser", .rewinds = true,
                                             .write = export_page};

static const struct jr_export *const exports[] = {
    &html_export,   &jr_perfetto_export, &jr_folded_export,
    &jr_csv_export, &jr_jfr_export,      &jr_otlp_export,
};

static char *format_text;
static char format_help[512];
static int given_options;
static const char **activity_lists;

static struct poptOption options[] = {
    {"format", '\0', POPT_ARG_STRING, &format_text, 0, format_help, "FORMAT"},
    {"samples", '\0', POPT_BIT_SET, &given_options, JR_EXPORT_SAMPLES,
     "fold the sampled stacks, with their CPU time, and not the traced calls", NULL},
    {"alloc", '\0', POPT_BIT_SET, &given_options, JR_EXPORT_ALLOC,
     "fold the stacks that allocated, with their bytes; record with -e +alloc", NULL},
    {"activity", '\0', POPT_ARG_ARGV, &activity_lists, 0,
     "fold only these activities, such as cpu,ready; active is all but idle", "LIST"},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-export",
    .usage = "--format FORMAT [OPTION...] [INPUT...]",
    .summary = "Convert a trace for a browser, Perfetto, a flame graph, a database, Flight "
               "Recorder or OpenTelemetry.",
    .examples =
        "  jrastro-export --format html -o run.html run.rst\n"
        "  jrastro-export --format perfetto --min-duration 50us -o run.json run.rst\n"
        "  jrastro-export --format folded run.rst | flamegraph.pl --countname ns > run.svg\n"
        "  jrastro-export --format csv -o run.csv.gz run.rst\n"
        "  jrastro-export --format jfr -o run.jfr run.rst\n",
    .options = options,
};

static void check_option(const struct jr_export *export, const char *name, uint32_t option)
{
    char takers[128] = "";
    for (size_t i = 0; i < JR_COUNT(exports); i++)
        if (exports[i]->options & option)
            jr_list_add(takers, sizeof takers, " or ", exports[i]->name);
    if ((uint32_t)given_options & option & ~export->options)
        command_misuse("--%s needs --format %s", name, takers);
}

int main(int argc, char **argv)
{
    const char *names[JR_COUNT(exports) + 1] = {0};
    for (size_t i = 0; i < JR_COUNT(exports); i++) {
        char entry[128];
        names[i] = exports[i]->name;
        (void)snprintf(entry, sizeof entry, "%s (%s)", names[i], exports[i]->summary);
        jr_list_add(format_help, sizeof format_help, ", ", entry);
    }
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    if (format_text == NULL)
        command_misuse("no format: give --format %s", format_help);
    const struct jr_export *export = exports[command_choice("--format", format_text, names)];
    given_options |= activity_lists != NULL ? JR_EXPORT_ACTIVITY : 0;
    check_option(export, "samples", JR_EXPORT_SAMPLES);
    check_option(export, "alloc", JR_EXPORT_ALLOC);
    check_option(export, "activity", JR_EXPORT_ACTIVITY);
    reading_take_activities(&reading, activity_lists);
    return reading_export(&reading, export, (uint32_t)given_options);
}
