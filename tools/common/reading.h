/* The frame of a command that reads traces: its inputs, filters and output. */
#ifndef JR_TOOLS_READING_H
#define JR_TOOLS_READING_H

#include "export/export.h"
#include "tools/common/command.h"

struct reading {
    struct jr_trace_options source; /* set `rewindable` before opening, to replay twice */
    struct jr_filter filter;
    const char *output_path;
    bool writes_a_trace; /* so the output is for its owner only, and never for a terminal */
    bool is_binary;
    bool needs_matches; /* a glob that matches nothing is an error, and not a warning */
    struct jr_error error;
    /* Set by reading_open. */
    struct jr_trace *trace;
    struct jr_selection selection;
    struct jr_output *output;
};

/*
 * A main is: reading_parse; check its own options; if (reading_open) write; return reading_close.
 * `command->options` are the command's own, or NULL; the shared ones are added.
 */
void reading_parse(struct reading *reading, const struct command *command, int argc, char **argv);
/* For a command that has --activity. `lists` ends with NULL, or is NULL. */
void reading_take_activities(struct reading *reading, const char *const *lists);
bool reading_open(struct reading *reading);

/* The columns that a table for people may take. */
size_t reading_width(const struct reading *reading);

/* Fails with the nearest names: of methods and probes, unless it is a shared option's glob. */
bool reading_refuse_unmatched(const char *glob, const struct jr_catalogue *catalogue,
                              struct jr_error *error);

/* Warns of what the trace lacks, reports any failure or damage, and returns the exit status. */
int reading_close(struct reading *reading);

/* Opens, writes the export with these jr_export_options, and closes. */
int reading_export(struct reading *reading, const struct jr_export *export, uint32_t options);

#endif
