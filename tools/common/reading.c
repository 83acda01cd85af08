#include "tools/common/reading.h"

#include "base/strings.h"
#include "base/wall_time.h"
#include "tools/common/progress.h"
#include "tools/common/warnings.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static char *from_text, *to_text, *min_duration_text, *output_text, *sync_text;
static const char **thread_globs, **jvm_globs, **include_globs, **exclude_globs;

#define OUTPUT_OPTION                                                         \
    {                                                                         \
        "output", 'o', POPT_ARG_STRING, &output_text, 0,                      \
            "write FILE instead of stdout; gzipped if it ends in .gz", "FILE" \
    }

static struct poptOption output_options[] = {OUTPUT_OPTION, POPT_TABLEEND};

static struct poptOption shared_options[] = {
    OUTPUT_OPTION,
    {"from", '\0', POPT_ARG_STRING, &from_text, 0,
     "start at TIME (250us, 1.5s, or 12:03:07.250); if negative, before the end", "TIME"},
    {"to", '\0', POPT_ARG_STRING, &to_text, 0, "stop at TIME", "TIME"},
    {"thread", '\0', POPT_ARG_ARGV, &thread_globs, 0, "only threads of this name or id", "GLOB"},
    {"jvm", '\0', POPT_ARG_ARGV, &jvm_globs, 0, "only JVMs of this main class, pid or host",
     "GLOB"},
    {"include", 'i', POPT_ARG_ARGV, &include_globs, 0, "only calls of CLASS or CLASS::METHOD",
     "GLOB"},
    {"exclude", 'x', POPT_ARG_ARGV, &exclude_globs, 0, "leave these calls out", "GLOB"},
    {"min-duration", '\0', POPT_ARG_STRING, &min_duration_text, 0, "leave shorter calls out",
     "TIME"},
    {"sync", '\0', POPT_ARG_STRING, &sync_text, 0, "correct the hosts' clocks from FILE", "FILE"},
    POPT_TABLEEND,
};

static struct jr_bound parse_bound(const char *option, const char *text)
{
    if (text == NULL)
        return (struct jr_bound){0};
    if (jr_is_time_of_day(text))
        return (struct jr_bound){true, .time_of_day = text};
    const bool from_end = *text == '-';
    return (struct jr_bound){true, from_end, .time = command_time(option, text + from_end)};
}

void reading_parse(struct reading *reading, const struct command *command, int argc, char **argv)
{
    static const char *const standard_input[] = {"-", NULL};
    static struct poptOption options[] = {
        {NULL, '\0', POPT_ARG_INCLUDE_TABLE, NULL, 0, NULL, NULL},
        {NULL, '\0', POPT_ARG_INCLUDE_TABLE, shared_options, 0, "Input and output:", NULL},
        POPT_TABLEEND,
    };
    options[0].arg = command->options;
    if (command->takes_no_filters)
        options[1].arg = output_options;
    struct command whole = *command;
    whole.options = command->options != NULL ? options : options + 1;
    const char *const *inputs = command_parse(&whole, argc, argv);
    if (*inputs == NULL && isatty(STDIN_FILENO) == 1)
        command_misuse("no input: name a trace, such as run.rst, or pipe one in");

    *reading = (struct reading){
        .source = {.inputs = *inputs != NULL ? inputs : standard_input, .sync_path = sync_text},
        .filter = {parse_bound("--from", from_text), parse_bound("--to", to_text), thread_globs,
                   jvm_globs, include_globs, exclude_globs,
                   min_duration_text ? command_time("--min-duration", min_duration_text) : 0},
        .output_path = output_text,
    };
    while (reading->source.inputs[reading->source.input_count] != NULL)
        reading->source.input_count++;
    /* Output on the terminal is its own sign of progress, and the two would mix. */
    if (output_text != NULL || isatty(STDOUT_FILENO) != 1 || command->prints_last)
        reading->source.progress = progress_show;
}

size_t reading_width(const struct reading *reading)
{
    enum {
        WIDTH_OFF_TERMINAL = 160
    };
    struct winsize window;
    return reading->output_path == NULL && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 &&
                   window.ws_col > 0
               ? window.ws_col
               : WIDTH_OFF_TERMINAL;
}

void reading_take_activities(struct reading *reading, const char *const *lists)
{
    for (; lists != NULL && *lists != NULL; lists++)
        if (!jr_activities_parse(*lists, &reading->filter.activities, &reading->error))
            command_misuse("%s", reading->error.message);
}

static const char *volatile unfinished_path;

static void remove_unfinished(int signal_number)
{
    if (unfinished_path != NULL)
        (void)unlink(unfinished_path);
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < JR_COUNT(fatal); i++)
        if (signal(fatal[i], remove_unfinished) == SIG_IGN)
            (void)signal(fatal[i], SIG_IGN);
    /* These become failed writes. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

enum {
    MOST_SUGGESTIONS = 5
};

struct suggestion {
    char name[160];
    size_t score;
};

/* Keeps the names that have most of the glob's letters and pairs of letters, best first. */
static void suggest(struct suggestion *best, const char *glob, const char *name, const char *method)
{
    struct suggestion next = {.score = 1};
    (void)snprintf(next.name, sizeof next.name, "%s%s%s", name, *method != '\0' ? "::" : "",
                   method);
    for (const char *at = glob; *at != '\0'; at++) {
        next.score += strcasestr(next.name, (const char[]){at[0], '\0'}) != NULL;
        next.score += strcasestr(next.name, (const char[]){at[0], at[1], '\0'}) != NULL;
    }
    for (size_t i = 0; i < MOST_SUGGESTIONS && strcmp(best[i].name, next.name) != 0; i++) {
        if (next.score > best[i].score) {
            memmove(&best[i + 1], &best[i], (MOST_SUGGESTIONS - 1 - i) * sizeof *best);
            best[i] = next;
            return;
        }
    }
}

static bool is_among(const char *glob, const char *const *globs)
{
    while (globs != NULL && *globs != NULL && *globs != glob)
        globs++;
    return globs != NULL && *globs != NULL;
}

bool reading_refuse_unmatched(const char *glob, const struct jr_catalogue *catalogue,
                              struct jr_error *error)
{
    struct suggestion best[MOST_SUGGESTIONS] = {0};
    struct jr_short_text spare;
    if (is_among(glob, jvm_globs)) {
        for (size_t id = 1; id < catalogue->jvms.count; id++)
            suggest(best, glob, catalogue->jvms.items[id].label, "");
    } else if (is_among(glob, thread_globs)) {
        for (size_t id = 1; id < catalogue->threads.count; id++)
            if (catalogue->threads.items[id].kind != JR_THREAD_SYSTEM)
                suggest(best, glob, jr_thread_label(&catalogue->threads.items[id], &spare), "");
    } else {
        for (size_t id = 1; id < catalogue->methods.count; id++)
            suggest(best, glob, jr_name(catalogue, catalogue->methods.items[id].class_name),
                    jr_name(catalogue, catalogue->methods.items[id].name));
        const bool takes_probes = !is_among(glob, include_globs) && !is_among(glob, exclude_globs);
        for (size_t id = 1; takes_probes && id < catalogue->probes.count; id++)
            suggest(best, glob, jr_name(catalogue, catalogue->probes.items[id].provider),
                    jr_name(catalogue, catalogue->probes.items[id].name));
    }
    char list[sizeof best] = "";
    for (size_t i = 0; i < MOST_SUGGESTIONS && best[i].score > 0; i++)
        jr_list_add(list, sizeof list, ", ", best[i].name);
    return jr_fail(error, JR_ERROR_USAGE, "'%s' matches nothing in the trace%s%s", glob,
                   *list != '\0' ? "; the nearest names are " : "", list);
}

bool reading_open(struct reading *reading)
{
    struct jr_error *error = &reading->error;
    handle_signals();
    reading->output = jr_output_open(reading->output_path, reading->writes_a_trace, error);
    if (reading->output == NULL)
        return false;
    unfinished_path = jr_output_temporary_path(reading->output);
    for (size_t i = 0; i < reading->source.input_count; i++)
        jr_output_restrict(reading->output, reading->source.inputs[i]);
    if ((reading->writes_a_trace || reading->is_binary) && reading->output->is_terminal)
        return jr_fail(error, JR_ERROR_USAGE, "the output is binary: give -o FILE, or redirect it");

    reading->trace = jr_trace_open(&reading->source, error);
    if (reading->trace == NULL || !jr_select(&reading->selection, &reading->filter,
                                             jr_trace_catalogue(reading->trace), error))
        return false;
    if (reading->selection.unmatched != NULL && reading->needs_matches)
        return reading_refuse_unmatched(reading->selection.unmatched,
                                        jr_trace_catalogue(reading->trace), error);
    if (reading->selection.unmatched != NULL)
        command_say("warning: '%s' matches nothing in the trace", reading->selection.unmatched);
    return true;
}

int reading_close(struct reading *reading)
{
    progress_clear();
    unfinished_path = NULL;
    if (reading->output != NULL)
        jr_output_close(reading->output);
    const bool done = !jr_failed(&reading->error);
    if (done) {
        warn_of_clocks(reading->trace, reading->selection.jvms);
        warn_of_unknown(reading->trace);
        warn_of_shortfalls(jr_trace_catalogue(reading->trace), reading->selection.jvms);
    }
    /* What a glob or a window did not find may have been lost to damage. */
    const bool is_damaged = reading->trace != NULL && jr_failed(jr_trace_damage(reading->trace));
    const bool blames_damage = done || (is_damaged && reading->error.status == JR_ERROR_USAGE);
    if (blames_damage && !done)
        command_say("%s", reading->error.message);
    const int status =
        command_report(blames_damage ? jr_trace_damage(reading->trace) : &reading->error);
    jr_selection_free(&reading->selection);
    jr_trace_close(reading->trace);
    return status;
}

int reading_export(struct reading *reading, const struct jr_export *export, uint32_t options)
{
    reading->source.rewindable = export->rewinds;
    reading->is_binary = export->is_binary;
    if (reading_open(reading))
        export->write(&(struct jr_export_job){reading->trace, &reading->source, &reading->selection,
                                              options, reading->output});
    return reading_close(reading);
}
