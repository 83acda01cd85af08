#include "paje/paje.h"
#include "tools/common/reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_ROWS = 100,
    /* How many of its own lengths a window may start after zero, and still be seen. */
    LATE_WINDOW = 4,
    /* What --fit means for a path, or for another view than the threads'. */
    FITTED_STATES = 20000,
    FITTED_ROWS = 12
};

static char *view_text, *max_states_text, *max_rows_text, *arrows_text, *path_text;
static char *request_glob, *call_glob, *rank_text;
static int fit, rebase, short_names;

static struct poptOption own_options[] = {
    {"fit", '\0', POPT_ARG_NONE, &fit, 0,
     "draw what reads well on one screen of ViTE, from a trace of any size", NULL},
    {"view", '\0', POPT_ARG_STRING, &view_text, 0,
     "what gets rows: threads (default), objects, classes or carriers", "VIEW"},
    {"max-states", '\0', POPT_ARG_STRING, &max_states_text, 0,
     "keep the longest N states, and thin rows and arrows to match", "N"},
    {"max-rows", '\0', POPT_ARG_STRING, &max_rows_text, 0,
     "with --max-states: draw at most N threads, objects or carriers (default 100)", "N"},
    {"arrows", '\0', POPT_ARG_STRING, &arrows_text, 0,
     "all, long or none; the default is long with --max-states", "WHICH"},
    {"short-names", '\0', POPT_ARG_NONE, &short_names, 0,
     "drop the start that a row's name shares with its neighbours'", NULL},
    {"path", '\0', POPT_ARG_STRING, &path_text, 0,
     "draw only this thread's critical path through the window, and mark it", "PID:THREAD_ID"},
    {"request", '\0', POPT_ARG_STRING, &request_glob, 0,
     "the same for the slowest request of this route, or with this trace id", "GLOB"},
    {"call", '\0', POPT_ARG_STRING, &call_glob, 0, "the same for the slowest such call or span",
     "GLOB"},
    {"rank", '\0', POPT_ARG_STRING, &rank_text, 0, "with those two: the Nth slowest instead", "N"},
    {"rebase", '\0', POPT_ARG_NONE, &rebase, 0,
     "count time from the window's start, so that it fills ViTE's screen", NULL},
    POPT_TABLEEND,
};

static const struct command command = {
    .name = "jrastro2paje",
    .usage = "[OPTION...] [INPUT...]",
    .summary = "Convert a trace to a Pajé timeline, for ViTE and PajeNG.",
    .examples = "  jrastro2paje --fit run.rst > run.paje && vite run.paje\n"
                "  jrastro2paje run.rst | pj_dump -l 9\n"
                "  jrastro2paje --from 1.5s --to 1.502s --rebase -o window.paje run.rst\n"
                "  jrastro2paje --view objects -i com.acme.Account -o objects.paje run.rst\n",
    .options = own_options,
};

static void parse_path(struct jr_paje_options *options)
{
    static const char digits[] = "0123456789";
    const char *colon = path_text + strspn(path_text, digits);
    if (colon == path_text || *colon != ':' || colon[1] == '\0' ||
        colon[1 + strspn(colon + 1, digits)] != '\0')
        command_misuse("--path: '%s' is not PID:THREAD_ID, such as 4242:31", path_text);
    if (options->view != JR_VIEW_THREADS)
        command_misuse("--path needs the threads view");
    options->has_path = true;
    options->path_pid = strtoull(path_text, NULL, 10);
    options->path_thread = strtoull(colon + 1, NULL, 10);
}

static void parse_choice(struct jr_paje_options *options)
{
    if ((request_glob != NULL) + (call_glob != NULL) + (path_text != NULL) > 1)
        command_misuse("give only one of --request, --call and --path");
    if (request_glob == NULL && call_glob == NULL) {
        if (rank_text != NULL)
            command_misuse("--rank needs --request or --call");
        return;
    }
    if (options->view != JR_VIEW_THREADS)
        command_misuse("--request and --call need the threads view");
    options->has_path = true;
    options->chosen =
        (struct jr_ranking_options){request_glob != NULL ? JR_CHOOSE_REQUESTS : JR_CHOOSE_NAMED,
                                    rank_text != NULL ? command_count("--rank", rank_text) : 1,
                                    .glob = request_glob != NULL ? request_glob : call_glob};
}

static void warn_of_size(void)
{
    command_say("warning: this picture is too large for ViTE; --fit gives one that reads well");
}

static void apply_fit(struct jr_paje_options *options)
{
    if (max_states_text != NULL || max_rows_text != NULL || arrows_text != NULL)
        command_misuse("--fit chooses the states, rows and arrows itself; leave out --max-states, "
                       "--max-rows and --arrows");
    options->rebase = options->short_names = true;
    options->fits_screen = options->view == JR_VIEW_THREADS && !options->has_path;
    options->max_states = options->fits_screen ? 0 : FITTED_STATES;
    options->max_owners = FITTED_ROWS;
}

static struct jr_paje_options parse_options(const struct jr_filter *filter)
{
    static const char *const views[] = {"threads", "objects", "classes", "carriers", NULL};
    static const char *const arrows[] = {"all", "long", "none", NULL};
    struct jr_paje_options options = {.rebase = rebase != 0,
                                      .short_names = short_names != 0,
                                      .max_owners = DEFAULT_MAX_ROWS,
                                      .warn_of_size = warn_of_size};
    if (view_text != NULL)
        options.view = (enum jr_paje_view)command_choice("--view", view_text, views);
    if (max_states_text != NULL)
        options.max_states = command_count("--max-states", max_states_text);
    if (max_rows_text != NULL)
        options.max_owners = command_count("--max-rows", max_rows_text);
    if (max_rows_text != NULL && max_states_text == NULL && fit == 0)
        command_misuse("--max-rows needs --max-states");
    if (path_text != NULL)
        parse_path(&options);
    parse_choice(&options);
    if (fit != 0)
        apply_fit(&options);
    const char *of_calls = jr_filter_beyond(filter, JR_BY_WINDOW | JR_BY_THREAD);
    if (options.view == JR_VIEW_CARRIERS && of_calls != NULL)
        command_misuse("--view carriers shows no calls, so it cannot apply %s", of_calls);
    if (arrows_text != NULL && options.view != JR_VIEW_THREADS)
        command_misuse("--arrows needs the threads view");
    if (arrows_text != NULL)
        options.arrows = (enum jr_paje_arrows)command_choice("--arrows", arrows_text, arrows);
    else if (options.has_path)
        options.arrows = JR_ARROWS_NONE;
    else if (options.max_states != 0)
        options.arrows = JR_ARROWS_LONG;
    return options;
}

static void say_left_out(struct jr_paje_count count, const char *what, const char *remark)
{
    if (count.drawn < count.of)
        command_say("left out %s of %s %s%s", jr_format_count(count.of - count.drawn).text,
                    jr_format_count(count.of).text, what, remark);
}

static void advise(const struct jr_paje_options *options, const struct jr_paje_counts *counts)
{
    static const char *const owners[] = {"threads", "objects", "objects", "carriers"};
    if (options->fits_screen) {
        say_left_out(counts->owners, "threads", "; --thread chooses others");
        say_left_out(counts->arrows, "arrows", "");
        say_left_out(counts->points, "instants", "");
        command_say("left out the calls within each phase, and spans; states under %s are drawn by "
                    "their shares",
                    jr_format_time(counts->shortest_state).text);
        return;
    }
    if (options->view == JR_VIEW_CARRIERS && counts->owners.of == 0)
        command_say("warning: no virtual thread ran here, so there are no carrier rows");
    if (options->arrows != JR_ARROWS_NONE)
        say_left_out(counts->arrows, "arrows",
                     options->arrows == JR_ARROWS_LONG ? "; see --arrows" : "");
    if (options->max_states == 0)
        return;
    char remark[64];
    (void)snprintf(remark, sizeof remark, "; the shortest kept lasts %s",
                   jr_format_time(counts->shortest_state).text);
    say_left_out(counts->states, "states", remark);
    say_left_out(counts->owners, owners[options->view],
                 counts->owners.drawn == options->max_owners ? "; see --max-rows" : "");
    say_left_out(counts->points, "instants and values of variables", "");
}

int main(int argc, char **argv)
{
    struct reading reading;
    struct jr_paje_counts counts;
    reading_parse(&reading, &command, argc, argv);
    const struct jr_paje_options options = parse_options(&reading.filter);
    reading.source.rewindable = jr_paje_reads_twice(&options);
    const bool written = reading_open(&reading) && jr_paje_write(reading.trace, &reading.selection,
                                                                 &options, reading.output, &counts);
    const uint64_t from = reading.selection.from;
    const bool late = !options.rebase && from / LATE_WINDOW > reading.selection.to - from;
    const int status = reading_close(&reading);
    if (!written || jr_failed(&reading.error))
        return status;
    if (late)
        command_say("ViTE draws from time zero, so this window will be a sliver: try --rebase");
    advise(&options, &counts);
    return status;
}
