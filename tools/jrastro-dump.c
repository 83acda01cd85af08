#include "tools/common/reading.h"

static int given_options;

static struct poptOption options[] = {
    {"wall-clock", '\0', POPT_BIT_SET, &given_options, JR_EXPORT_WALL_CLOCK,
     "print times of day, in UTC, in place of seconds", NULL},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-dump",
    .usage = "[OPTION...] [INPUT...]",
    .summary = "Print a trace as text, one line an event, in time order. Tabs separate the\n"
               "columns: seconds, JVM, thread, thread id, event, then NAME=VALUE details.",
    .examples = "  jrastro-dump run.rst | less\n"
                "  jrastro-dump --from -10ms --thread 'worker-*' run.rst\n"
                "  jrastro-dump run.rst | awk -F'\\t' '$5 == \"exception\"'\n",
    .options = options,
};

int main(int argc, char **argv)
{
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    return reading_export(&reading, &jr_dump_export, (uint32_t)given_options);
}
