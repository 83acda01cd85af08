#include "tools/common/command.h"

#include "base/mapping.h"
#include "base/strings.h"
#include "base/text.h"
#include "base/units.h"
#include "config.h"
#include "format/limits.h"
#include "tools/common/progress.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *command_name = PACKAGE_TARNAME;
static poptContext context; /* owns the operands */

static void say(const char *format, va_list arguments)
{
    char message[4096];
    (void)vsnprintf(message, sizeof message, format, arguments);
    char *printable = jr_text_escape(message, JR_TEXT_PRINTABLE);
    progress_clear();
    (void)fprintf(stderr, "%s: %s\n", command_name,
                  printable != NULL ? printable : "out of memory");
    free(printable);
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

_Noreturn void command_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "Try '%s --help'.\n", command_name);
    exit(EXIT_USAGE);
}

int command_report(const struct jr_error *error)
{
    if (error->status == JR_OK || error->status == JR_ERROR_PIPE)
        return EXIT_SUCCESS;
    if (error->status == JR_ERROR_USAGE)
        command_misuse("%s", error->message);
    command_say("%s", error->message);
    return EXIT_BAD_INPUT;
}

const char *const *command_parse(const struct command *command, int argc, char **argv)
{
    enum {
        HELP = 1,
        SHOW_VERSION
    };
    static struct poptOption general[] = {
        {"help", 'h', POPT_ARG_NONE, NULL, HELP, "show this help", NULL},
        {"version", '\0', POPT_ARG_NONE, NULL, SHOW_VERSION, "show the version", NULL},
        POPT_TABLEEND,
    };
    static struct poptOption all[] = {
        {NULL, '\0', POPT_ARG_INCLUDE_TABLE, NULL, 0, NULL, NULL},
        {NULL, '\0', POPT_ARG_INCLUDE_TABLE, general, 0, "General:", NULL},
        POPT_TABLEEND,
    };
    static const char *const none[] = {NULL};
    command_name = command->name;
    jr_mappings_guard();
    all[0].arg = command->options;
    context = poptGetContext(command->name, argc, (const char **)argv, all,
                             command->runs_a_command ? POPT_CONTEXT_POSIXMEHARDER : 0);
    const int found = poptGetNextOpt(context);
    if (found < -1)
        command_misuse("%s: %s", poptBadOption(context, 0), poptStrerror(found));
    if (found == HELP) {
        (void)printf("%s\n\n", command->summary);
        poptSetOtherOptionHelp(context, command->usage);
        poptPrintHelp(context, stdout, 0);
        (void)printf("\nExamples:\n%s", command->examples);
    } else if (found == SHOW_VERSION) {
        (void)printf("%s (%s) %s, trace format %d\n", command->name, PACKAGE_NAME, PACKAGE_VERSION,
                     JR_FORMAT_VERSION);
    }
    if (found > 0)
        exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_BAD_INPUT);
    const char *const *operands = poptGetArgs(context);
    return operands != NULL ? operands : none;
}

uint64_t command_time(const char *option, const char *text)
{
    uint64_t time = 0;
    if (!jr_parse_time(text, &time))
        command_misuse("%s: '%s' is not " JR_TIME_HINT, option, text);
    return time;
}

uint64_t command_count(const char *option, const char *text)
{
    char *end = NULL;
    errno = 0;
    const int64_t count = strtoll(text, &end, 10);
    if (*end != '\0' || errno != 0 || count < 1)
        command_misuse("%s: '%s' is not a whole number above zero, such as 20", option, text);
    return (uint64_t)count;
}

size_t command_choice(const char *option, const char *text, const char *const *choices)
{
    char list[512] = "";
    for (size_t i = 0; choices[i] != NULL; i++) {
        if (strcasecmp(text, choices[i]) == 0)
            return i;
        jr_list_add(list, sizeof list, ", ", choices[i]);
    }
    command_misuse("%s: '%s' is not one of %s", option, text, list);
}
