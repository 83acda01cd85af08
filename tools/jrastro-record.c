#include "tools/common/command.h"
#include "tools/record/finish.h"
#include "tools/record/flags.h"
#include "tools/record/launch.h"
#include "tools/record/locate.h"

#include <stdlib.h>

static const char *output = "run.rst";
static int stays_raw;

static struct poptOption options[] = {
    {NULL, '\0', POPT_ARG_INCLUDE_TABLE, NULL, 0, "What to record:", NULL},
    {"output", 'o', POPT_ARG_STRING, &output, 0, "write the trace to PATH (default: run.rst)",
     "PATH"},
    {"raw", '\0', POPT_ARG_NONE, &stays_raw, 0, "leave the raw directory at PATH, unmerged", NULL},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-record",
    .usage = "[OPTION...] [--] COMMAND [ARG...]",
    .summary =
        "Runs COMMAND, traces every JVM that it starts, and merges the traces into one file.",
    .examples =
        "  jrastro-record -o run.rst -- java -jar app.jar\n"
        "  jrastro-record -i 'com.acme.*' -x '*::get*' -- mvn test\n"
        "  jrastro-record -e threads,locks,gc -- ./start-server.sh\n"
        "\n"
        "GLOB is CLASS or CLASS::METHOD, where * stands for any text.\n"
        "TIME is like 250us or 1.5s, and SIZE like 64M.\n"
        "\n"
        "The exit status is COMMAND's. If that is 0 but no JVM was traced or the merge failed, it\n"
        "is 125, and any raw files stay in PATH.d.\n",
    .options = options,
    .runs_a_command = true,
};

static int record_command(const struct session *session, const char *agent,
                          const char *const *operands)
{
    struct jr_error error = {0};
    const int status = launch_command(operands, agent, session->config, &error);
    (void)command_report(&error);
    const bool recorded = finish_recording(session, status == EXIT_SUCCESS);
    return recorded || status != EXIT_SUCCESS ? status : EXIT_NOT_RECORDED;
}

int main(int argc, char **argv)
{
    options[0].arg = flags_options();
    const char *const *operands = command_parse(&command, argc, argv);
    if (*operands == NULL)
        command_misuse("no command: give one, such as: jrastro-record -- java -jar app.jar");

    struct jr_error error = {0};
    struct session session;
    char *settings = flags_config(&error);
    char *agent = locate_agent(&error);
    int status = EXIT_NOT_RECORDED;
    if (!jr_failed(&error) && session_open(&session, output, !stays_raw, settings, &error))
        status = record_command(&session, agent, operands);
    (void)command_report(&error);
    free(settings);
    free(agent);
    return status;
}
