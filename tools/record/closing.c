#include "tools/record/closing.h"

#include "tools/common/command.h"
#include "tools/record/tiny.h"

#include <ftw.h>
#include <string.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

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

static void say_totals(const struct jr_catalogue *catalogue, const char *path)
{
    uint64_t threads = 0;
    for (size_t id = 1; id < catalogue->threads.count; id++)
        threads += catalogue->threads.items[id].kind != JR_THREAD_SYSTEM;
    const size_t jvms = catalogue->jvms.count - 1;
    command_say("%s: %s call%s on %s thread%s of %zu JVM%s in %s, %s", path,
                jr_format_count(catalogue->calls).text, plural(catalogue->calls),
                jr_format_count(threads).text, plural(threads), jvms, plural(jvms),
                jr_format_time(catalogue->end - catalogue->start).text,
                jr_format_size(size_of(path)).text);
}

static void say_count(uint64_t count, const char *noun, const char *fate)
{
    if (count > 0)
        command_say("%s %s%s %s", jr_format_count(count).text, noun, plural(count), fate);
}

static void say_endings(const struct jr_catalogue *catalogue, const struct session *session)
{
    uint64_t lost = 0;
    uint64_t dropped = 0;
    for (size_t id = 1; id < catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &catalogue->jvms.items[id];
        lost += jvm->lost_events;
        dropped += jvm->dropped_calls;
        if (jvm->ending == JR_ENDING_STOPPED)
            command_say("%s runs on, and has stopped recording", jvm->label);
        /* A merge has said this already. */
        if (!session->merges && !jr_jvm_is_complete(jvm))
            command_say("warning: the trace of %s is incomplete: %s", jvm->label,
                        jr_jvm_shortfall(jvm));
    }
    say_count(lost, "event", "lost");
    say_count(dropped, "call", "left out by --min-duration");
}

/* How many remarks, from the `first` one on, say the same as `remark`. */
static size_t count_alike(const struct jr_catalogue *catalogue, size_t first,
                          const struct jr_remark *remark)
{
    size_t count = 0;
    for (size_t i = first; i < catalogue->remarks.count; i++)
        count += catalogue->remarks.items[i].kind == remark->kind &&
                 catalogue->remarks.items[i].text == remark->text;
    return count;
}

static void say_remarks(const struct jr_catalogue *catalogue)
{
    uint64_t skipped = 0;
    uint64_t throttled = 0;
    for (size_t i = 0; i < catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &catalogue->remarks.items[i];
        const char *text = jr_name(catalogue, remark->text);
        skipped += remark->kind == JR_REMARK_SKIPPED;
        throttled += remark->kind == JR_REMARK_THROTTLED;
        if (remark->kind == JR_REMARK_UNAVAILABLE && count_alike(catalogue, i, remark) == 1)
            command_say("warning: unavailable: %s", text);
        /* A build tool's own JVM lacks the classes of the tests that it forks. */
        if (remark->kind == JR_REMARK_UNMATCHED &&
            count_alike(catalogue, i, remark) == catalogue->jvms.count - 1)
            command_say("warning: '%s' matched nothing", text);
    }
    say_count(skipped, "method", "skipped: see --report skipped");
    say_count(throttled, "method", "throttled, with partial counts: see --report skipped");
}

static void say_tiny_methods(struct jr_trace *trace)
{
    struct tiny_methods tiny;
    if (!tiny_methods_dominate(trace, &tiny))
        return;
    command_say("about %u%% of the calls go to %zu tiny method%s, led by %s; "
                "--throttle or -x would make the trace smaller and the run faster",
                tiny.percent, tiny.count, plural(tiny.count),
                jr_trace_catalogue(trace)->methods.items[tiny.busiest].label);
}

static void say_next_command(const struct jr_catalogue *catalogue, const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./@%+=:,-";
    const size_t deadlocked = catalogue->deadlocks.count;
    say_count(deadlocked, "thread", "in a deadlock");
    const char *quote = path[strspn(path, plain)] == '\0' ? "" : strchr(path, '\'') ? "\"" : "'";
    command_say("try: jrastro-stat %s%s%s%s%s", deadlocked > 0 ? "--report deadlocks " : "", quote,
                *path == '-' ? "./" : "", path, quote);
}

void closing_lines(struct jr_trace *trace, const struct session *session)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    say_totals(catalogue, session->output);
    say_endings(catalogue, session);
    say_remarks(catalogue);
    /* A raw run has no index to sample by, and --raw is a request to be quick. */
    if (session->merges)
        say_tiny_methods(trace);
    say_next_command(catalogue, session->output);
}
