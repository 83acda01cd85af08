#include "tools/record/closing.h"

#include "analysis/gaps.h"
#include "base/strings.h"
#include "tools/common/command.h"
#include "tools/common/warnings.h"
#include "tools/record/tiny.h"

#include <ftw.h>
#include <stdlib.h>

static uint64_t bytes_seen;

static int add_size(const char *path, const struct stat *status, int type)
{
    (void)path;
    bytes_seen += type == FTW_F ? (uint64_t)status->st_size : 0;
    return 0;
}

static uint64_t size_of(const char *file_or_folder)
{
    bytes_seen = 0;
    (void)ftw(file_or_folder, add_size, 1);
    return bytes_seen;
}

/* How long an attach took to put the probes in; zero for a JVM that started with the agent. */
static uint64_t attach_time(const struct jr_catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->remarks.count; i++)
        if (catalogue->remarks.items[i].kind == JR_REMARK_ATTACH)
            return JR_MIN(catalogue->remarks.items[i].count, catalogue->end - catalogue->start);
    return 0;
}

static void say_totals(const struct jr_catalogue *catalogue, const char *path)
{
    uint64_t threads = 0;
    /* A ring may have kept nothing of a thread but its name. */
    for (size_t id = 1; id < catalogue->threads.count; id++)
        threads += catalogue->threads.items[id].end != 0;
    command_say("%s: %s on %s of %s in %s, %s", path,
                jr_format_counted(catalogue->calls, "call").text,
                jr_format_counted(threads, "thread").text,
                jr_format_counted(catalogue->jvms.count - 1, "JVM").text,
                jr_format_time(catalogue->end - catalogue->start - attach_time(catalogue)).text,
                jr_format_size(size_of(path)).text);
    if (attach_time(catalogue) > 0)
        command_say("before that, putting the probes in took %s, during which the JVM paused and "
                    "calls went unseen",
                    jr_format_time(attach_time(catalogue)).text);
}

static void say_count(uint64_t count, const char *noun, const char *fate)
{
    if (count > 0)
        command_say("%s %s", jr_format_counted(count, noun).text, fate);
}

static void say_who_runs_on(const struct jr_catalogue *catalogue)
{
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        if (catalogue->jvms.items[id].ending == JR_ENDING_STOPPED)
            command_say("%s runs on, and has stopped recording", catalogue->jvms.items[id].label);
}

static void say_launch_hints(const struct launch_result *command)
{
    if (command->left_running > 0)
        command_say("the command left something running; --wait records that until it ends");
    if (command->used_variable)
        command_say(
            "JVMs announce JAVA_TOOL_OPTIONS on stderr; if a script minds, give java itself "
            "as the command, use --pid, or put \"env -u JAVA_TOOL_OPTIONS\" before its "
            "\"java -version\"");
}

static void say_dropped_calls(const struct jr_catalogue *catalogue, uint64_t dropped)
{
    if (dropped == 0)
        return;
    const uint64_t limit = catalogue->jvms.items[1].min_duration;
    command_say("%s left out by --min-duration, for lasting under %s",
                jr_format_counted(dropped, "call").text, jr_format_time(limit).text);
    if (catalogue->calls == 0 || limit > catalogue->end - catalogue->start)
        command_say("warning: --min-duration dropped every call%s; give a shorter time, with its "
                    "unit, such as 100us",
                    catalogue->calls > 0 ? " that ended" : "");
}

static void say_remarks(const struct jr_query *query, uint64_t jvms)
{
    struct jr_aggregates remarks = {0};
    jr_remarks_aggregate(query, &remarks);
    for (size_t i = 0; i < remarks.list.count; i++) {
        const uint32_t *id = remarks.list.items[i].key.id;
        const char *text = jr_name(query->catalogue, id[JR_REMARK_KEY_TEXT]);
        if (id[JR_REMARK_KEY_KIND] == JR_REMARK_UNAVAILABLE)
            command_say("warning: unavailable: %s", text);
        if (id[JR_REMARK_KEY_KIND] == JR_REMARK_UNMATCHED &&
            jr_remark_stands(&remarks.list.items[i], jvms))
            command_say("warning: '%s' matched nothing", text);
    }
    jr_aggregates_free(&remarks);
}

static void say_gaps(struct jr_trace *trace, const struct session *session)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct jr_error error = {0};
    struct jr_selection all = {0};
    struct jr_query query = {0};
    if (jr_select(&all, &(struct jr_filter){0}, catalogue, &error) &&
        jr_query_init(&query, trace, &all, &error)) {
        const struct jr_gaps gaps = jr_gaps_find(&query);
        /* A merge has said this already. */
        if (!session->merges)
            warn_of_shortfalls(catalogue, all.jvms);
        say_count(gaps.lost_events, "event", "lost");
        say_count(gaps.skipped_triggers, "trigger", "skipped, within ten seconds of a snapshot");
        say_count(gaps.failed_snapshots, "snapshot", "could not be saved; check the disk");
        say_dropped_calls(catalogue, gaps.dropped_calls);
        say_remarks(&query, gaps.jvms);
        say_count(gaps.skipped_methods, "method", "skipped: see --report skipped");
        say_count(query.counted.count, "method", "throttled: counted, but not timed");
        say_count(gaps.throttled_methods - JR_MIN(gaps.throttled_methods, query.counted.count),
                  "method", "throttled, with partial counts: see --report skipped");
    }
    (void)command_report(&error);
    jr_query_free(&query);
    jr_selection_free(&all);
}

static void say_tiny_methods(struct jr_trace *trace)
{
    struct tiny_methods tiny;
    if (!tiny_methods_dominate(trace, &tiny))
        return;
    command_say("about %u%% of the calls go to %s, led by %s; "
                "--throttle or -x would make the trace smaller and the run faster",
                tiny.percent, jr_format_counted(tiny.count, "tiny method").text,
                jr_trace_catalogue(trace)->methods.items[tiny.busiest].label);
}

static void say_next_command(const struct jr_catalogue *catalogue, const char *path)
{
    const size_t deadlocked = catalogue->deadlocks.count;
    say_count(deadlocked, "thread", "in a deadlock");
    char *word = jr_shell_word(path);
    if (word != NULL)
        command_say("try: jrastro-stat %s%s%s", deadlocked > 0 ? "--report deadlocks " : "",
                    *path == '-' ? "./" : "", word);
    free(word);
}

void closing_lines(struct jr_trace *trace, const struct session *session,
                   const struct launch_result *command)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    say_totals(catalogue, session->output);
    say_who_runs_on(catalogue);
    if (command != NULL)
        say_launch_hints(command);
    say_gaps(trace, session);
    /* A raw run has no index to sample by, and --raw is a request to be quick. */
    if (session->merges)
        say_tiny_methods(trace);
    say_next_command(catalogue, session->output);
}
