/* What every command shares: its command line, messages and exit status. */
#ifndef JR_TOOLS_COMMAND_H
#define JR_TOOLS_COMMAND_H

#include "base/error.h"

#include <popt.h>
#include <stdint.h>

enum {
    EXIT_BAD_INPUT = 1,
    EXIT_USAGE = 2
};

struct command {
    const char *name;
    const char *usage;    /* what follows the name */
    const char *summary;  /* a sentence */
    const char *examples; /* indented lines, and any other closing text of --help */
    struct poptOption *options;
    /* Options end at the first operand, which starts another command line. */
    bool runs_a_command;
    /* It writes nothing until it has read everything. */
    bool prints_last;
    /* It reads each trace whole. */
    bool takes_no_filters;
};

/* Returns the operands, ended by NULL. Exits after --help, --version or wrong usage. */
const char *const *command_parse(const struct command *command, int argc, char **argv);

/* One printable line on stderr, after the command's name. */
void command_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says what is wrong, points to --help, and exits. */
_Noreturn void command_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says what the error holds, if anything, and returns the exit status for it. */
int command_report(const struct jr_error *error);

/* These take an option's text, and exit if it is wrong. */
uint64_t command_time(const char *option, const char *text);
uint64_t command_count(const char *option, const char *text);
/* An index into `choices`, which ends with NULL. Letter case does not matter. */
size_t command_choice(const char *option, const char *text, const char *const *choices);

#endif
