#include "path/chosen.h"

#include "base/strings.h"
#include "path/history_reader.h"

enum {
    MOST_ROUTES_NAMED = 8
};

/* -i, -x and --min-duration leave no call out here: a history needs them all. */
static void rank_by_replay(struct jr_chosen *chosen, struct jr_trace *trace)
{
    struct jr_ranking *ranking = &chosen->ranking;
    struct jr_selection every_call = *ranking->selection;
    every_call.all_methods = true;
    every_call.min_duration = 0;
    struct jr_history_reader reader;
    jr_history_reader_open(&reader, &chosen->history, ranking->catalogue, &every_call,
                           ranking->selection, ranking->error);
    struct jr_sink *const sinks[] = {&ranking->sink, &reader.sink};
    jr_replay_all(trace, &every_call, sinks, JR_COUNT(sinks), ranking->error);
    jr_history_reader_close(&reader);
}

static bool refuse_unmatched_route(const struct jr_ranking *ranking)
{
    if (ranking->routes.count == 0)
        return jr_fail(
            ranking->error, JR_ERROR_USAGE,
            "no request is in the chosen threads and window; jrastro-stat --report "
            "routes says whether any were recorded, and --call chooses a method instead");
    char list[600] = "";
    for (size_t i = 0; i < JR_MIN(ranking->routes.count, (size_t)MOST_ROUTES_NAMED); i++)
        jr_list_add(list, sizeof list, ", ", jr_name(ranking->catalogue, ranking->routes.items[i]));
    return jr_fail(ranking->error, JR_ERROR_USAGE,
                   "'%.200s' matches no route or trace id%s; the routes are %s%s",
                   ranking->options.glob,
                   ranking->selection->min_duration > 0 ? " of a request that long" : "", list,
                   ranking->routes.count > MOST_ROUTES_NAMED
                       ? " and more, which jrastro-stat --report routes lists"
                       : "");
}

bool jr_choose(struct jr_chosen *chosen, struct jr_ranking_options options, size_t rank,
               struct jr_trace *trace, const struct jr_selection *selection, struct jr_error *error)
{
    options.keeps_sample = true;
    chosen->history = (struct jr_history){0};
    if (jr_ranking_open(&chosen->ranking, options, jr_trace_catalogue(trace), selection, error) &&
        options.choice != JR_CHOOSE_THREADS)
        rank_by_replay(chosen, trace);
    jr_ranking_finish(&chosen->ranking);
    const uint64_t count = chosen->ranking.count + chosen->ranking.nested_count;
    if (count > 0 && rank > count)
        return jr_fail(
            error, JR_ERROR_USAGE, "--rank %zu is past the last: the trace has %s such %s%s", rank,
            jr_format_count(count).text, jr_noun_of(options.choice), count == 1 ? "" : "s");
    if (chosen->ranking.count > 0)
        return !jr_failed(error);
    if (options.choice == JR_CHOOSE_REQUESTS)
        return refuse_unmatched_route(&chosen->ranking);
    if (options.choice == JR_CHOOSE_THREADS)
        return jr_fail(error, JR_ERROR_USAGE,
                       "no %s thread lives in this part of the trace; choose one with --thread, "
                       "a request with --request, or a call with --call",
                       selection->filter.threads != NULL ? "such" : "main");
    return jr_fail(error, JR_ERROR_USAGE,
                   "no call of '%.200s' is in the chosen threads and window; a method has calls "
                   "only if it was recorded, as with jrastro-record -i or --values",
                   options.glob);
}

void jr_chosen_free(struct jr_chosen *chosen)
{
    jr_ranking_free(&chosen->ranking);
    jr_history_free(&chosen->history);
}
