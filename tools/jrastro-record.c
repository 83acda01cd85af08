#include "attach/agent_file.h"
#include "tools/common/command.h"
#include "tools/record/attach.h"
#include "tools/record/finish.h"
#include "tools/record/flags.h"
#include "tools/record/launch.h"

#include <stdlib.h>

static const char *output = "run.rst";
static int stays_raw;
static int waits;
static const char *pid_text;
static const char *duration_text;
static uint64_t most_snapshots;

static struct poptOption options[] = {
    {NULL, '\0', POPT_ARG_INCLUDE_TABLE, NULL, 0, "What to record:", NULL},
    {"output", 'o', POPT_ARG_STRING, &output, 0, "write the trace to PATH (default: run.rst)",
     "PATH"},
    {"raw", '\0', POPT_ARG_NONE, &stays_raw, 0, "leave the raw directory at PATH, unmerged", NULL},
    {"wait", '\0', POPT_ARG_NONE, &waits, 0,
     "after COMMAND ends, go on until what it left running has ended, or until Ctrl-C", NULL},
    {"pid", '\0', POPT_ARG_STRING, &pid_text, 0,
     "record a running JVM, in place of a COMMAND; as root, any user's or container's", "PID"},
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
        "  jrastro-record -e threads,locks,gc --wait -- ./start-server.sh\n"
        "  jrastro-record --light --trigger 500ms -- java -jar server.jar\n"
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

static int record_command(const char *const *operands, const char *agent, const char *settings,
                          struct jr_error *error)
{
    struct session session;
    if (!session_open(&session, output, !stays_raw, settings, error))
        return EXIT_NOT_RECORDED;
    struct jr_error failure = {0};
    struct snapshots snapshots = {&session, .most_kept = most_snapshots};
    const struct launch_result result = launch_command(
        &(struct launch){operands, agent, session.config, waits, &snapshots}, &failure);
    (void)command_report(&failure);
    const bool recorded = finish_recording(&snapshots, &result);
    return recorded || result.status != EXIT_SUCCESS ? result.status : EXIT_NOT_RECORDED;
}

static int record_process(pid_t pid, uint64_t duration, const char *agent, const char *settings,
                          struct jr_error *error)
{
    struct process process;
    struct session session;
    struct snapshots snapshots = {&session, .most_kept = most_snapshots};
    const bool is_ready = process_open(&process, pid, error) &&
                          session_open(&session, output, !stays_raw, settings, error);
    const enum attach_outcome outcome =
        is_ready ? attach_record(&process, agent, &snapshots, duration) : ATTACH_FAILED;
    process_close(&process);
    if (outcome != ATTACH_FAILED)
        return finish_recording(&snapshots, NULL) && outcome == ATTACH_DONE ? EXIT_SUCCESS
                                                                            : EXIT_NOT_RECORDED;
    if (is_ready && !session_remove(&session))
        command_say("warning: %s: cannot remove: %m", session.raw);
    return EXIT_NOT_RECORDED;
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
    if (waits)
        command_misuse("--wait: goes with a command; --pid records until the JVM exits");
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
    char *settings = flags_config(&most_snapshots, &error);
    char *agent = agent_file_locate(&error);
    int status = EXIT_NOT_RECORDED;
    if (!jr_failed(&error))
        status = pid != 0 ? record_process(pid, duration, agent, settings, &error)
                          : record_command(operands, agent, settings, &error);
    (void)command_report(&error);
    free(settings);
    free(agent);
    return status;
}
