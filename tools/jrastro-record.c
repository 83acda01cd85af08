#include "tools/common/command.h"
#include "tools/record/attach.h"
#include "tools/record/finish.h"
#include "tools/record/flags.h"
#include "tools/record/launch.h"
#include "tools/record/locate.h"

#include <stdlib.h>
#include <unistd.h>

static const char *output = "run.rst";
static int stays_raw;
static const char *pid_text;
static const char *duration_text;

static struct poptOption options[] = {
    {NULL, '\0', POPT_ARG_INCLUDE_TABLE, NULL, 0, "What to record:", NULL},
    {"output", 'o', POPT_ARG_STRING, &output, 0, "write the trace to PATH (default: run.rst)",
     "PATH"},
    {"raw", '\0', POPT_ARG_NONE, &stays_raw, 0, "leave the raw directory at PATH, unmerged", NULL},
    {"pid", '\0', POPT_ARG_STRING, &pid_text, 0, "record a running JVM, in place of a COMMAND",
     "PID"},
    {"duration", '\0', POPT_ARG_STRING, &duration_text, 0,
     "with --pid, stop after TIME (default: at Ctrl-C, or when the JVM exits)", "TIME"},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro-record",
    .usage = "[OPTION...] {[--] COMMAND [ARG...] | --pid PID [--duration TIME]}",
    .summary = "Traces every JVM that COMMAND starts, or a running one, into one merged file.",
    .examples =
        "  jrastro-record -o run.rst -- java -jar app.jar\n"
        "  jrastro-record -i 'com.acme.*' -x '*::get*' -- mvn test\n"
        "  jrastro-record -e threads,locks,gc -- ./start-server.sh\n"
        "  jrastro-record --pid 4242 --duration 10s -i 'com.acme.*'\n"
        "\n"
        "GLOB is CLASS or CLASS::METHOD, where * stands for any text.\n"
        "TIME is like 250us or 1.5s, and SIZE like 64M.\n"
        "\n"
        "The exit status is COMMAND's. If that is 0 but no JVM was traced or the merge failed, it\n"
        "is 125, and any raw files stay in PATH.d. With --pid it is 0 or 125.\n",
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

static int record_process(const struct session *session, const char *agent, struct process *process,
                          uint64_t duration)
{
    struct jr_error error = {0};
    if (!attach_start(process, agent, session, &error)) {
        (void)command_report(&error);
        session_close(session);
        (void)rmdir(session->raw);
        return EXIT_NOT_RECORDED;
    }
    attach_await(process, session, duration);
    return finish_recording(session, false) ? EXIT_SUCCESS : EXIT_NOT_RECORDED;
}

/* Zero if there is a command to run. */
static pid_t chosen_pid(const char *const *operands)
{
    if (pid_text == NULL && *operands == NULL)
        command_misuse("no command: give one, such as: jrastro-record -- java -jar app.jar");
    if (pid_text == NULL)
        return 0;
    if (*operands != NULL)
        command_misuse("--pid: give that or a command, not both");
    const uint64_t pid = command_count("--pid", pid_text);
    if (pid == 0 || pid > INT32_MAX)
        command_misuse("--pid: %s is no process id; jps lists your JVMs", pid_text);
    return (pid_t)pid;
}

/* Zero for no limit. */
static uint64_t chosen_duration(void)
{
    if (duration_text == NULL)
        return 0;
    const uint64_t duration = command_time("--duration", duration_text);
    if (duration == 0 || pid_text == NULL)
        command_misuse("--duration: give a time above zero, together with --pid");
    return duration;
}

int main(int argc, char **argv)
{
    options[0].arg = flags_options();
    const char *const *operands = command_parse(&command, argc, argv);
    const pid_t pid = chosen_pid(operands);
    const uint64_t duration = chosen_duration();

    struct jr_error error = {0};
    struct session session;
    char *settings = flags_config(&error);
    char *agent = locate_agent(&error);
    int status = EXIT_NOT_RECORDED;
    struct process process;
    if (!jr_failed(&error) && (pid == 0 || process_inspect(&process, pid, &error)) &&
        session_open(&session, output, !stays_raw, settings, &error))
        status = pid != 0 ? record_process(&session, agent, &process, duration)
                          : record_command(&session, agent, operands);
    (void)command_report(&error);
    free(settings);
    free(agent);
    return status;
}
