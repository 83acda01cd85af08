#include "explain/explain.h"

#include "explain/advice.h"
#include "explain/command.h"
#include "output/print.h"
#include "timeline/caption.h"

#include <inttypes.h>
#include <string.h>

enum {
    STATES_DRAWN = 20000,
    /* Where a cause's sentence starts. */
    INDENT = 17
};

static void print_name(struct jr_output *output, const char *name)
{
    jr_print_escaped(output, name, JR_TEXT_PRINTABLE);
}

const char *jr_explain_label(struct jr_query *query, const struct jr_execution *execution)
{
    switch (execution->kind) {
    case JR_EXECUTION_CALL:
        return jr_method_cell(query, execution->name).text;
    case JR_EXECUTION_SPAN:
        return jr_query_keep(query, jr_probe_caption(query->catalogue, execution->name));
    case JR_EXECUTION_REQUEST:
        return jr_name(query->catalogue, execution->name);
    default:
        return "The thread";
    }
}

static void print_duration(struct jr_output *output, const struct jr_execution *execution)
{
    const bool is_cut = execution->starts_earlier || execution->ends_later;
    jr_print(output, " took %s%s", is_cut ? "at least " : "",
             jr_format_time(execution->duration).text);
    if (is_cut)
        jr_print(output, " and had %s,",
                 !execution->ends_later      ? "begun earlier"
                 : execution->starts_earlier ? "begun earlier and not ended"
                                             : "not ended");
}

static void print_execution(struct jr_output *output, struct jr_query *query,
                            const struct jr_execution *execution)
{
    const bool is_thread = execution->kind == JR_EXECUTION_THREAD;
    print_name(output, jr_explain_label(query, execution));
    if (!is_thread)
        print_duration(output, execution);
    jr_print_text(output, is_thread ? " " : " on ");
    print_name(output, jr_thread_cell(query, execution->thread).text);
    const struct jr_cell jvm = jr_thread_jvm_cell(query, execution->thread);
    if (!jvm.minor) {
        jr_print_text(output, " of ");
        print_name(output, jvm.text);
    }
    if (is_thread)
        print_duration(output, execution);
    jr_print(output, ", from %" PRIu64 ".%06" PRIu64 " s.\n", execution->start / JR_SECOND,
             execution->start % JR_SECOND / JR_MICROSECOND);
    if (execution->values != NULL) {
        jr_print_text(output, "Values: ");
        print_name(output, execution->values);
        jr_print_text(output, "\n");
    }
}

static void print_rank(struct jr_output *output, const struct jr_explain_options *options,
                       const struct jr_ranking *ranking)
{
    if (ranking->slowest.items[options->rank - 1].is_nested) {
        jr_print_text(output, "Another of the chosen requests made it.\n");
        return;
    }
    if (ranking->count < 2 || ranking->sample.count == 0)
        return;
    size_t place = 0;
    for (size_t i = 0; i < options->rank; i++)
        place += !ranking->slowest.items[i].is_nested;
    if (place == 1)
        jr_print_text(output, "It is the slowest");
    else
        jr_print(output, "It is number %s among the slowest", jr_format_count(place).text);
    jr_print(output, " of %s; the median took %s.\n",
             jr_format_counted(ranking->count, jr_noun_of(options->choice)).text,
             jr_format_time(ranking->sample.items[ranking->sample.count / 2].duration).text);
}

static void print_queue_time(struct jr_output *output, const struct jr_causes *causes,
                             uint64_t whole)
{
    static const char *const names[] = {"a pool's worker", "an event loop", "a carrier"};
    const uint64_t times[] = {causes->queue_ns, causes->loop_ns, causes->carrier_ns};
    const uint64_t total = times[0] + times[1] + times[2];
    if (total <= whole / 50)
        return;
    jr_print(output, "It spent %s (%.0f%%) in queues", jr_format_time(total).text,
             100.0 * (double)total / (double)whole);
    const char *separator = ": ";
    for (size_t i = 0; i < JR_COUNT(times); i++) {
        if (times[i] > total - total / 100) {
            jr_print(output, ", waiting for %s", names[i]);
        } else if (times[i] >= total / 100 && times[i] > 0) {
            jr_print(output, "%s%s for %s", separator, jr_format_time(times[i]).text, names[i]);
            separator = ", ";
        }
    }
    jr_print_text(output, ".\n");
}

static void print_share(struct jr_output *output, uint64_t part, uint64_t whole)
{
    jr_print(output, "%9s %4.0f%%  ", jr_format_time(part).text,
             100.0 * (double)part / (double)whole);
}

/* The sentence may be NULL. */
static void print_line(struct jr_output *output, const char *before, const char *sentence)
{
    if (sentence == NULL)
        return;
    jr_print_text(output, before);
    print_name(output, sentence);
    jr_print_text(output, "\n");
}

static void print_causes(struct jr_output *output, const struct jr_causes *causes,
                         const struct jr_advice *advice, uint64_t whole)
{
    for (size_t i = 0; i < causes->count; i++) {
        const struct jr_cause *cause = &causes->largest[i];
        jr_print_text(output, "\n");
        print_share(output, cause->duration, whole);
        for (size_t line = 0; line < cause->lines.count; line++) {
            jr_print(output, "%*s", line > 0 ? INDENT : 0, "");
            print_name(output, cause->lines.items[line]);
            jr_print_text(output, "\n");
        }
        jr_print(output, "%*s", advice->gains[i] != NULL ? INDENT : 0, "");
        print_line(output, "", advice->gains[i]);
    }
    if (causes->smaller_count > 0) {
        jr_print_text(output, "\n");
        print_share(output, causes->smaller_duration, whole);
        jr_print(output, "%s; --format csv has every step.\n",
                 jr_format_counted(causes->smaller_count, "smaller cause").text);
    }
    const char *gap = "\n";
    for (size_t i = 0; i < causes->count; i++) {
        const char *remedy = causes->largest[i].remedy;
        for (size_t earlier = 0; earlier < i && remedy != NULL; earlier++)
            if (causes->largest[earlier].remedy != NULL &&
                strcmp(remedy, causes->largest[earlier].remedy) == 0)
                remedy = NULL;
        if (remedy != NULL) {
            print_line(output, gap, remedy);
            gap = "";
        }
    }
    print_line(output, gap,
               advice->is_skipped
                   ? "Too much led up to it to work out gains unasked; --gains does that."
                   : advice->doubt);
}

static void print_drawing_command(struct jr_output *output,
                                  const struct jr_explain_options *options, struct jr_query *query,
                                  const struct jr_paths *paths)
{
    const struct jr_execution *execution = paths->executions;
    const struct jr_thread *thread = &query->catalogue->threads.items[execution->thread];
    jr_print_text(output, "\nTo draw it: jrastro2paje");
    if (execution->kind == JR_EXECUTION_CALL || execution->kind == JR_EXECUTION_THREAD) {
        jr_print(output,
                 " --from %" PRIu64 "ns --to %" PRIu64 "ns --rebase --path %" PRIu64 ":%" PRIu64,
                 execution->start, jr_execution_end(execution),
                 query->catalogue->jvms.items[thread->jvm].pid, thread->java_id);
    } else {
        jr_print_choice(output, options->choice, options->glob, query->selection);
        jr_print(output, " --rank %zu --rebase", options->rank);
    }
    jr_print(output, " --short-names --max-states %d -o path.paje", STATES_DRAWN);
    jr_print_inputs(output, options->source);
}

static void write_table(struct jr_output *output, const struct jr_explain_options *options,
                        struct jr_query *query, const struct jr_ranking *ranking,
                        const struct jr_paths *paths)
{
    struct jr_causes causes;
    if (jr_causes_find(&causes, query->catalogue, paths, 0, query->error)) {
        print_execution(output, query, paths->executions);
        print_rank(output, options, ranking);
        print_queue_time(output, &causes, paths->executions->duration);
        const struct jr_advice advice = jr_advice_for(paths->executions, &causes, query);
        print_line(output, "", advice.best);
        print_line(output, "", advice.pair);
        print_causes(output, &causes, &advice, paths->executions->duration);
        if (causes.count > 0)
            print_drawing_command(output, options, query, paths);
    }
    jr_causes_free(&causes);
}

/* Steps may differ only in what a row does not show. */
static bool read_alike(const struct jr_paths *paths, const struct jr_step *a,
                       const struct jr_step *b)
{
    const struct jr_link *links = paths->links.items;
    const struct jr_action actions[] = {jr_step_action(paths, a), jr_step_action(paths, b)};
    return links[a->link].thread == links[b->link].thread &&
           links[a->link].via == links[b->link].via &&
           jr_actions_read_alike(&actions[0], &actions[1]);
}

static void write_steps(struct jr_output *output, enum jr_report_format format,
                        struct jr_query *query, const struct jr_paths *paths)
{
    static const struct jr_heading headings[] = {{"start_ns", .type = JR_CELL_INSTANT},
                                                 {"duration_ns", .type = JR_CELL_TIME},
                                                 {"jvm", .type = JR_CELL_TEXT},
                                                 {"thread", .type = JR_CELL_TEXT},
                                                 {"method", .type = JR_CELL_TEXT},
                                                 {"activity", .type = JR_CELL_TEXT},
                                                 {"detail", .type = JR_CELL_TEXT},
                                                 {"via", .type = JR_CELL_TEXT},
                                                 {0}};
    struct jr_table table;
    jr_table_init(&table, headings, query->error);
    for (size_t i = 0; i < paths->steps->count && !jr_failed(query->error); i++) {
        const struct jr_step *step = &paths->steps->items[i];
        const struct jr_link *link = &paths->links.items[step->link];
        const struct jr_action action = jr_step_action(paths, step);
        uint64_t duration = step->duration;
        while (i + 1 < paths->steps->count && read_alike(paths, step, &paths->steps->items[i + 1]))
            duration += paths->steps->items[++i].duration;
        JR_ADD_ROW(&table, jr_number_cell(JR_CELL_INSTANT, step->start), jr_time_cell(duration),
                   jr_thread_jvm_cell(query, link->thread), jr_thread_cell(query, link->thread),
                   jr_site_cell(query, jr_query_number_site(query, action.site)),
                   jr_text_cell(jr_activity_name(action.activity)),
                   action.lock != 0 ? jr_lock_cell(query, action.lock)
                                    : jr_name_cell(query, action.object),
                   jr_text_cell(jr_via_name(link->via)));
    }
    (format == JR_REPORT_CSV ? jr_write_csv : jr_write_json)(output, &table, table.row_count);
    jr_table_free(&table);
}

void jr_explain_write(struct jr_output *output, const struct jr_explain_options *options,
                      struct jr_query *query)
{
    struct jr_chosen chosen;
    const struct jr_ranking *ranking = &chosen.ranking;
    if (jr_explain_choose(&chosen, options, options->rank, query)) {
        struct jr_paths paths = {&ranking->slowest.items[options->rank - 1], .count = 1,
                                 .earlier = jr_chosen_history(&chosen)};
        const bool is_found = jr_paths_find(&paths, query->trace, query->selection, query->error);
        if (is_found && options->format == JR_REPORT_TABLE)
            write_table(output, options, query, ranking, &paths);
        else if (is_found)
            write_steps(output, options->format, query, &paths);
        jr_paths_free(&paths);
    }
    jr_chosen_free(&chosen);
}
