#include "export/export.h"
#include "html/html.h"
#include "tools/common/reading.h"

static char *format_text;
static int wants_samples;
static const char **activity_lists;

static struct poptOption options[] = {
    {"format", '\0', POPT_ARG_STRING, &format_text, 0,
     "html (a page for a browser), perfetto (trace-event JSON), folded (stacks for flame graphs) "
     "or csv (one row a span)",
     "FORMAT"},
    {"samples", '\0', POPT_ARG_NONE, &wants_samples, 0,
     "fold the sampled stacks, with their CPU time, and not the traced calls", NULL},
    {"activity", '\0', POPT_ARG_ARGV, &activity_lists, 0,
     "fold only these activities, such as cpu,ready; active is all but idle", "LIST"},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-export",
    .usage = "--format FORMAT [OPTION...] [INPUT...]",
    .summary = "Convert a trace for a browser, Perfetto, a flame graph or a database.",
    .examples =
        "  jrastro-export --format html -o run.html run.rst\n"
        "  jrastro-export --format perfetto --min-duration 50us -o run.json run.rst\n"
        "  jrastro-export --format folded run.rst | flamegraph.pl --countname ns > run.svg\n"
        "  jrastro-export --format csv -o run.csv.gz run.rst\n",
    .options = options,
};

static struct reading reading;

static bool export_html(struct jr_trace *trace, struct jr_selection *selection,
                        struct jr_output *output)
{
    return jr_export_html(trace, selection, &reading.source, output);
}

int main(int argc, char **argv)
{
    static const char *const formats[] = {"perfetto", "folded", "csv", "html", NULL};
    static jr_exporter *const exporters[] = {jr_export_perfetto, jr_export_folded, jr_export_csv,
                                             export_html};
    reading_parse(&reading, &command, argc, argv);
    if (format_text == NULL)
        command_misuse("no format: give --format html, perfetto, folded or csv");
    jr_exporter *export = exporters[command_choice("--format", format_text, formats)];
    if (wants_samples && export != jr_export_folded)
        command_misuse("--samples needs --format folded");
    if (activity_lists != NULL && export != jr_export_folded)
        command_misuse("--activity needs --format folded");
    reading_take_activities(&reading, activity_lists);
    if (wants_samples)
        export = jr_export_samples;
    reading.source.rewindable = export == export_html;
    if (reading_open(&reading))
        export(reading.trace, &reading.selection, reading.output);
    return reading_close(&reading);
}
