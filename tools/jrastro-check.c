#include "analysis/gaps.h"
#include "base/files.h"
#include "output/print.h"
#include "tools/check/paje.h"
#include "tools/common/progress.h"
#include "tools/common/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const struct command command = {
    .name = "jrastro-check",
    .usage = "[OPTION...] [INPUT...]",
    .summary = "Read each trace or Pajé file to its end, and give a verdict on it.\n"
               "The exit status is 1 if any is damaged or unreadable.",
    .examples = "  jrastro-check run.rst run.paje.gz\n"
                "  jrastro2paje run.rst | jrastro-check\n",
    .prints_last = true,
    .takes_no_filters = true,
};

struct counts {
    struct jr_sink sink;
    uint64_t threads, calls, events;
};

static void count_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct counts *)sink)->threads += !thread->begins_again;
    ((struct counts *)sink)->calls += thread->calls;
}

static void count_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    (void)event;
    ((struct counts *)sink)->events++;
}

static void print_verdict(struct jr_output *output, struct jr_query *query,
                          const struct counts *counts)
{
    const struct jr_gaps gaps = jr_gaps_find(query);
    if (gaps.damaged)
        jr_print_text(output, "damaged");
    else if (gaps.incomplete_jvm != NULL)
        jr_print(output, "incomplete (%s)", jr_jvm_shortfall(gaps.incomplete_jvm));
    else
        jr_print_text(output, "ok");
    jr_print(output, ": trace, %s, %s, %s, %s, %s", jr_format_counted(gaps.jvms, "JVM").text,
             jr_format_counted(counts->threads, "thread").text,
             jr_format_counted(counts->calls, "call").text,
             jr_format_counted(counts->events, "other event").text,
             jr_format_time(jr_query_period(query).duration).text);
    const struct jr_unknown unknown = jr_trace_unknown(query->trace);
    if (jr_unknown_any(unknown))
        jr_print(output, "; skipped as unknown: %s, %s, %s",
                 jr_format_counted(unknown.records, "record").text,
                 jr_format_counted(unknown.fields, "field").text,
                 jr_format_counted(unknown.values, "value").text);
}

static void check_trace(const struct reading *reading, const char *input, struct jr_error *error)
{
    struct jr_trace_options source = reading->source;
    source.inputs = &input;
    source.input_count = 1;
    struct jr_selection selection = {0};
    struct jr_query query = {0};
    struct counts counts = {.sink = {.thread_end = count_thread, .event = count_event}};
    struct jr_trace *trace = jr_trace_open(&source, error);
    const bool read = trace != NULL &&
                      jr_select(&selection, &reading->filter, jr_trace_catalogue(trace), error) &&
                      jr_query_init(&query, trace, &selection, error) &&
                      jr_replay(trace, &selection, &counts.sink, error);
    progress_clear();
    if (read) {
        print_verdict(reading->output, &query, &counts);
        jr_pass_on(error, jr_trace_damage(trace));
    } else {
        jr_print_text(reading->output, "unreadable");
    }
    jr_query_free(&query);
    jr_selection_free(&selection);
    jr_trace_close(trace);
}

/* A pipe's first bytes cannot be read twice, so standard input becomes a copy of it. */
static bool spool(int descriptor, const char *name, struct jr_error *error)
{
    const int copy = jr_scratch_spool(descriptor, name, error);
    if (copy < 0)
        return false;
    if (dup2(copy, STDIN_FILENO) < 0)
        jr_scratch_fail(error);
    close(copy);
    return !jr_failed(error);
}

static void check(const struct reading *reading, const char *input, struct jr_error *error)
{
    const bool standard = strcmp(input, "-") == 0;
    const char *name = standard ? "standard input" : input;
    /* If this fails, the trace reader says why. */
    const int descriptor = standard ? dup(STDIN_FILENO) : open(input, O_RDONLY | O_CLOEXEC);
    const bool piped = descriptor >= 0 && lseek(descriptor, 0, SEEK_CUR) < 0 && errno == ESPIPE;
    const int source = piped ? STDIN_FILENO : descriptor;
    jr_print_escaped(reading->output, name, JR_TEXT_PRINTABLE);
    jr_print_text(reading->output, ": ");
    if (piped && !spool(descriptor, name, error))
        jr_print_text(reading->output, "unreadable");
    else if (source >= 0 && check_looks_like_paje(source))
        check_paje(source, name, reading->output, error);
    else
        check_trace(reading, piped ? "-" : input, error);
    jr_print_text(reading->output, "\n");
    if (descriptor >= 0)
        close(descriptor);
}

int main(int argc, char **argv)
{
    struct reading reading;
    reading_parse(&reading, &command, argc, argv);
    (void)signal(SIGPIPE, SIG_IGN);
    reading.output = jr_output_open(reading.output_path, false, &reading.error);
    int status = 0;
    for (size_t i = 0; reading.output != NULL && i < reading.source.input_count; i++) {
        struct jr_error error = {0};
        jr_output_restrict(reading.output, reading.source.inputs[i]);
        check(&reading, reading.source.inputs[i], &error);
        jr_output_flush(reading.output);
        status |= command_report(&error);
    }
    if (reading.output != NULL)
        jr_output_close(reading.output);
    return status | command_report(&reading.error);
}
