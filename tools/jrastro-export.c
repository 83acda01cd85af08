#include "export/export.h"
#include "tools/common/reading.h"

static char *format_text;
static int wants_samples;

static struct poptOption options[] = {
    {"format", '\0', POPT_ARG_STRING, &format_text, 0,
     "perfetto (trace-event JSON), folded (stacks for flame graphs) or csv (one row a span)",
     "FORMAT"},
    {"samples", '\0', POPT_ARG_NONE, &wants_samples, 0,
     "fold the sampled stacks, with their CPU time, and not the traced calls", NULL},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-export",
    .usage = "--format FORMAT [OPTION...] [INPUT...]",
    .summary = "Convert a trace for Perfetto, a flame graph or a database.",
    .examples =
        "  jrastro-export --format perfetto --min-duration 50us -o run.json run.rst\n"
        "  jrastro-export --format folded run.rst | flamegraph.pl --countname ns > run.svg\n"
        "  jrastro-export --format csv -o run.csv.gz run.rst\n",
    .options = options,
};

int main(int argc, char **argv)
{
    static const char *const formats[] = {"perfetto", "folded", "csv", NULL};
    static jr_exporter *const exporters[] = {jr_export_perfetto, jr_export_folded, jr_export_csv};
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    if (format_text == NULL)
        command_misuse("no format: give --format perfetto, folded or csv");
    jr_exporter *export = exporters[command_choice("--format", format_text, formats)];
    if (wants_samples && export != jr_export_folded)
        command_misuse("--samples needs --format folded");
    if (wants_samples)
        export = jr_export_samples;
    if (reading_open(&reading))
        export(reading.trace, &reading.selection, reading.output);
    return reading_close(&reading);
}
