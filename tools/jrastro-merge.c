#include "merge/merge.h"
#include "tools/common/reading.h"

#include <stddef.h>

static const struct command command = {
    .name = "jrastro-merge",
    .usage = "[OPTION...] INPUT...",
    .summary = "Merge traces into one file; with filters, cut a smaller one.",
    .examples = "  jrastro-merge -o run.rst run.rst.d\n"
                "  jrastro-merge --from 1.2s --to 1.21s -o small.rst run.rst\n"
                "  jrastro-merge --thread 'worker-*' run.rst | jrastro2paje > workers.paje\n",
};

int main(int argc, char **argv)
{
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    reading.writes_a_trace = true;
    if (reading_open(&reading))
        jr_merge(reading.trace, &reading.selection, reading.output);
    return reading_close(&reading);
}
