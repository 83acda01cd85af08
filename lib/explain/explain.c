#include "explain/explain.h"

#include "base/strings.h"
#include "output/print.h"
#include "path/causes.h"
#include "table/write.h"
#include "timeline/caption.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STATES_DRAWN = 20000,
    /* Where a cause's sentence starts. */
    INDENT = 17
};

bool jr_explain_rank(struct jr_ranking *ranking, const struct jr_explain_request *request,
                     size_t wanted, struct jr_query *query)
{
    if (!jr_ranking_find(ranking, request->call, wanted, query->trace, query->selection,
                         query->error))
        return false;
    if (ranking->count > 0)
        return true;
    if (request->call == NULL)
        return jr_fail(query->error, JR_ERROR_USAGE,
                       "no %s thread lives in this part of the trace; choose one with --thread, "
                       "or a call with --call",
                       query->selection->filter.threads != NULL ? "such" : "main");
    return jr_fail(query->error, JR_ERROR_USAGE,
                   "no call of '%.200s' is in the chosen threads and window; a method has calls "
                   "only if it was recorded, as with jrastro-record -i or --values",
                   request->call);
}

bool jr_explain_find(struct jr_paths *paths, struct jr_query *query)
{
    if (!jr_paths_find(paths, query->trace, query->selection, query->error))
        return false;
    jr_warn_of_skipped_stacks(query, paths->missing_stacks, paths->inferred_stacks);
    return true;
}

/* A space and a word of a command, quoted for the shell if need be. */
static void print_argument(struct jr_output *output, const char *word)
{
    if (jr_is_shell_word(word)) {
        jr_print(output, " %s", word);
        return;
    }
    char *printable = jr_text_escape(word, JR_TEXT_PRINTABLE);
    if (printable == NULL) {
        jr_fail_memory(output->error);
        return;
    }
    jr_print_text(output, " '");
    for (const char *at = printable; *at != '\0'; at++)
        if (*at == '\'')
            jr_print_text(output, "'\\''");
        else
            jr_output_write(output, at, 1);
    jr_print_text(output, "'");
    free(printable);
}

void jr_print_inputs(struct jr_output *output, const struct jr_trace_options *source)
{
    if (source->sync_path != NULL) {
        jr_print_text(output, " --sync");
        print_argument(output, source->sync_path);
    }
    bool takes_options = true;
    for (size_t i = 0; i < source->input_count; i++) {
        if (takes_options && source->inputs[i][0] == '-' && source->inputs[i][1] != '\0') {
            jr_print_text(output, " --");
            takes_options = false;
        }
        print_argument(output, source->inputs[i]);
    }
    jr_print_text(output, "\n");
}

static void print_options(struct jr_output *output, const char *option, const char *const *globs)
{
    for (; globs != NULL && *globs != NULL; globs++) {
        print_argument(output, option);
        print_argument(output, *globs);
    }
}

static void print_time(struct jr_output *output, const char *option, bool is_given, uint64_t time)
{
    if (is_given)
        jr_print(output, " %s %juns", option, (uintmax_t)time);
}

void jr_print_explain_command(struct jr_output *output, const char *call,
                              const struct jr_selection *selection)
{
    const struct jr_filter *filter = &selection->filter;
    jr_print_text(output, "jrastro-explain");
    print_options(output, "--call", (const char *const[]){call, NULL});
    print_options(output, "--jvm", filter->jvms);
    print_options(output, "--thread", filter->threads);
    print_options(output, "-i", filter->includes);
    print_options(output, "-x", filter->excludes);
    print_time(output, "--from", filter->from.given, selection->from);
    print_time(output, "--to", filter->to.given, selection->to);
    print_time(output, "--min-duration", filter->min_duration > 0, filter->min_duration);
}

static void print_name(struct jr_output *output, const char *name)
{
    jr_print_escaped(output, name, JR_TEXT_PRINTABLE);
}

static void print_subject(struct jr_output *output, struct jr_query *query,
                          const struct jr_subject *subject)
{
    const bool is_thread = subject->method == 0 && subject->probe == 0;
    if (subject->probe != 0)
        print_name(output,
                   jr_query_keep(query, jr_probe_caption(query->catalogue, subject->probe)));
    else
        print_name(output, is_thread ? "The thread" : jr_method_cell(query, subject->method).text);
    if (!is_thread)
        jr_print(output, " took %s%s on", jr_format_time(subject->duration).text,
                 subject->is_open ? " and had not ended," : "");
    jr_print_text(output, " ");
    print_name(output, jr_thread_cell(query, subject->thread).text);
    const struct jr_cell jvm = jr_thread_jvm_cell(query, subject->thread);
    if (!jvm.minor) {
        jr_print_text(output, " of ");
        print_name(output, jvm.text);
    }
    if (is_thread)
        jr_print(output, " took %s", jr_format_time(subject->duration).text);
    jr_print(output, ", from %" PRIu64 ".%06" PRIu64 " s.\n", subject->start / JR_SECOND,
             subject->start % JR_SECOND / JR_MICROSECOND);
    if (subject->values != NULL) {
        jr_print_text(output, "Values: ");
        print_name(output, subject->values);
        jr_print_text(output, "\n");
    }
}

static void print_rank(struct jr_output *output, const struct jr_explain_request *request,
                       const struct jr_ranking *ranking)
{
    if (ranking->count < 2 || ranking->sample.count == 0)
        return;
    if (request->rank == 1)
        jr_print_text(output, "It is the slowest");
    else
        jr_print(output, "It is number %s among the slowest", jr_format_count(request->rank).text);
    jr_print(output, " of %s; the median took %s.\n",
             jr_format_counted(ranking->count, request->call != NULL ? "call" : "thread").text,
             jr_format_time(ranking->sample.items[ranking->sample.count / 2].duration).text);
}

static void print_share(struct jr_output *output, uint64_t part, uint64_t whole)
{
    jr_print(output, "%9s %4.0f%%  ", jr_format_time(part).text,
             100.0 * (double)part / (double)whole);
}

static void print_causes(struct jr_output *output, const struct jr_causes *causes, uint64_t whole)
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
        for (size_t earlier = 0; earlier < i; earlier++)
            remedy = remedy == causes->largest[earlier].remedy ? NULL : remedy;
        if (remedy != NULL) {
            jr_print(output, "%s%s\n", gap, remedy);
            gap = "";
        }
    }
}

static void print_drawing_command(struct jr_output *output,
                                  const struct jr_explain_request *request, struct jr_query *query,
                                  const struct jr_paths *paths)
{
    const struct jr_subject *subject = paths->subjects;
    jr_print(output, "\nTo draw it: jrastro2paje --from %" PRIu64 "ns --to %" PRIu64 "ns --rebase",
             subject->start, subject->start + subject->duration);
    const struct jr_thread *thread = &query->catalogue->threads.items[subject->thread];
    jr_print(output, " --path %" PRIu64 ":%" PRIu64 " --short-names",
             query->catalogue->jvms.items[thread->jvm].pid, thread->java_id);
    jr_print(output, " --max-states %d -o path.paje", STATES_DRAWN);
    jr_print_inputs(output, request->source);
}

static void write_table(struct jr_output *output, const struct jr_explain_request *request,
                        struct jr_query *query, const struct jr_ranking *ranking,
                        const struct jr_paths *paths)
{
    struct jr_causes causes;
    if (jr_causes_find(&causes, query->catalogue, paths, 0) || jr_fail_memory(query->error)) {
        print_subject(output, query, paths->subjects);
        print_rank(output, request, ranking);
        print_causes(output, &causes, paths->subjects->duration);
        if (causes.count > 0)
            print_drawing_command(output, request, query, paths);
    }
    jr_causes_free(&causes);
}

/* Steps may differ only in what a row does not show. */
static bool read_alike(const struct jr_paths *paths, const struct jr_step *a,
                       const struct jr_step *b)
{
    const struct jr_link *links = paths->links.items;
    return links[a->link].thread == links[b->link].thread &&
           links[a->link].via == links[b->link].via && jr_deeds_read_alike(&a->deed, &b->deed);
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
        uint64_t duration = step->duration;
        while (i + 1 < paths->steps->count && read_alike(paths, step, &paths->steps->items[i + 1]))
            duration += paths->steps->items[++i].duration;
        JR_ADD_ROW(&table, jr_number_cell(JR_CELL_INSTANT, step->start), jr_time_cell(duration),
                   jr_thread_jvm_cell(query, link->thread), jr_thread_cell(query, link->thread),
                   jr_site_cell(query, jr_query_number_site(query, step->deed.site)),
                   jr_text_cell(jr_activity_name(step->deed.activity)),
                   step->deed.lock != 0 ? jr_lock_cell(query, step->deed.lock)
                                        : jr_name_cell(query, step->deed.name),
                   jr_text_cell(jr_via_name(link->via)));
    }
    (format == JR_REPORT_CSV ? jr_write_csv : jr_write_json)(output, &table, table.row_count);
    jr_table_free(&table);
}

void jr_explain_write(struct jr_output *output, const struct jr_explain_request *request,
                      struct jr_query *query)
{
    struct jr_ranking ranking = {0};
    if (jr_explain_rank(&ranking, request, request->rank, query) && request->rank > ranking.count)
        jr_fail(
            query->error, JR_ERROR_USAGE, "--rank %zu is past the last: the trace has %s",
            request->rank,
            jr_format_counted(ranking.count, request->call != NULL ? "such call" : "such thread")
                .text);
    if (!jr_failed(query->error)) {
        struct jr_paths paths = {&ranking.slowest.items[request->rank - 1], .count = 1,
                                 .history = &ranking.history};
        const bool is_found = jr_explain_find(&paths, query);
        if (is_found && request->format == JR_REPORT_TABLE)
            write_table(output, request, query, &ranking, &paths);
        else if (is_found)
            write_steps(output, request->format, query, &paths);
        jr_paths_free(&paths);
    }
    jr_ranking_free(&ranking);
}
