/* One replay fills the reports, the timeline and the flame graphs. The page only draws them. */
#include "html/html.h"

#include "base/strings.h"
#include "html/flame.h"
#include "html/slow.h"
#include "html/tables.h"
#include "path/history_reader.h"

#include <libgen.h>
#include <stdlib.h>

struct page {
    struct jr_sink sink;
    struct jr_query query;
    struct jr_result results[JR_PAGE_TABLES];
    struct jr_rows rows;
    struct jr_spans spans;
    struct jr_stack_tree calls, samples, memory;
    struct jr_slow_calls slow;
    uint64_t activity_ns[JR_ACTIVITIES];
};

static void end_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait)
{
    jr_spans_add_wait(&((struct page *)sink)->spans, thread->id, wait);
}

static void end_work(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    jr_spans_add_work(&((struct page *)sink)->spans, thread, time);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_spans *spans = &((struct page *)sink)->spans;
    jr_spans_add_call(spans, thread, frame, time);
    sink->shortest_call = spans->calls.least;
}

static void end_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct page *page = (struct page *)sink;
    const uint64_t duration = time - thread->activity_since;
    page->activity_ns[thread->activity] += duration;
    if (thread->activity != JR_ACTIVITY_IDLE)
        page->rows.all.items[page->rows.numbers[thread->id]].active_ns += duration;
    jr_spans_add_stretch(&page->spans, thread, time);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    jr_spans_add_event(&((struct page *)sink)->spans, event);
}

static bool collect(struct page *page, struct jr_trace *trace, struct jr_selection *selection,
                    struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    jr_tables_prepare(page->results);
    if (!jr_query_init(&page->query, trace, selection, error))
        return false;
    if (!jr_rows_choose(&page->rows, catalogue, selection))
        return jr_fail_memory(error);
    const struct jr_ranking_options notable = {JR_CHOOSE_NOTABLE, JR_MOST_SLOW_CALLS,
                                               .skips_phases = true};
    struct jr_history_reader reader;
    jr_history_reader_open(&reader, &page->slow.history, catalogue, selection, selection, error);
    struct jr_sink *const sinks[] = {&page->sink,
                                     &page->calls.sink,
                                     &page->samples.sink,
                                     &page->memory.sink,
                                     &page->slow.ranking.sink,
                                     &reader.sink,
                                     NULL};
    if (jr_ranking_open(&page->slow.ranking, notable, catalogue, selection, error) &&
        jr_spans_init(&page->spans, catalogue, &page->rows, true, error) &&
        jr_flame_open(&page->calls, JR_STACKS_OF_CALLS, catalogue, &page->rows, error) &&
        jr_flame_open(&page->samples, JR_STACKS_OF_SAMPLES_AND_WAITS, catalogue, &page->rows,
                      error) &&
        jr_flame_open(&page->memory, JR_STACKS_OF_ALLOCATION, catalogue, &page->rows, error) &&
        jr_reports_run(&page->query, page->results, JR_PAGE_TABLES, sinks))
        jr_spans_finish(&page->spans);
    jr_history_reader_close(&reader);
    return !jr_failed(error);
}

static void write_globs(struct jr_json *json, const char *option, const char *const *globs)
{
    for (; globs != NULL && *globs != NULL; globs++) {
        jr_json_text(json, NULL, option);
        jr_json_text(json, NULL, *globs);
    }
}

/* A page is made to be sent to others, so it names a file without the folders above it. */
static void write_file_name(struct jr_json *json, const char *path)
{
    char *copy = strdup(path);
    const char *name = copy != NULL ? basename(copy) : "-";
    jr_json_text(json, NULL, strcmp(name, "-") == 0 || *name == '.' ? "TRACE" : name);
    free(copy);
}

/* What a command needs besides a window, to select the same. */
static void write_arguments(struct jr_json *json, const struct jr_filter *filter,
                            const struct jr_trace_options *source)
{
    jr_json_open(json, "filters", '[');
    write_globs(json, "--thread", filter->threads);
    write_globs(json, "--jvm", filter->jvms);
    write_globs(json, "-i", filter->includes);
    write_globs(json, "-x", filter->excludes);
    if (source->sync_path != NULL) {
        jr_json_text(json, NULL, "--sync");
        write_file_name(json, source->sync_path);
    }
    if (filter->min_duration > 0) {
        jr_json_text(json, NULL, "--min-duration");
        jr_json_text_and_free(json, NULL, jr_sprintf("%juns", (uintmax_t)filter->min_duration));
    }
    jr_json_close(json, ']');
    jr_json_open(json, "inputs", '[');
    for (size_t i = 0; i < source->input_count; i++)
        write_file_name(json, source->inputs[i]);
    jr_json_close(json, ']');
}

static void write_jvms(struct jr_json *json, const struct jr_catalogue *catalogue,
                       const struct jr_selection *selection)
{
    jr_json_open(json, "jvms", '[');
    for (size_t id = 1; id < catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &catalogue->jvms.items[id];
        if (!selection->jvms[id])
            continue;
        jr_json_open(json, NULL, '{');
        jr_json_count(json, "id", id);
        jr_json_text(json, "label", jvm->label);
        jr_json_text(json, "mainClass", jr_name(catalogue, jvm->main_class));
        jr_json_text(json, "version", jr_name(catalogue, jvm->version));
        jr_json_text(json, "groups", jr_name(catalogue, jvm->groups));
        jr_json_text(json, "shortfall", jr_jvm_shortfall(jvm));
        jr_json_count(json, "startedMs", jvm->wall / JR_MILLISECOND);
        jr_json_close(json, '}');
    }
    jr_json_close(json, ']');
}

static void write_run(struct jr_json *json, const struct page *page)
{
    const struct jr_query *query = &page->query;
    jr_json_count(json, "from", query->selection->from);
    jr_json_count(json, "to", query->selection->to);
    jr_json_number(json, "isWindow",
                   query->selection->filter.from.given || query->selection->filter.to.given);
    jr_json_number(json, "isDamaged", jr_failed(jr_trace_damage(query->trace)));
    write_jvms(json, query->catalogue, query->selection);
    jr_json_open(json, "activities", '[');
    for (uint64_t activity = 0; activity < JR_ACTIVITIES; activity++)
        jr_json_text(json, NULL, jr_value_name(JR_FIELD_ACTIVITY, activity));
    jr_json_close(json, ']');
    jr_json_open(json, "activityTimes", '[');
    jr_json_counts(json, page->activity_ns, JR_ACTIVITIES);
    jr_json_close(json, ']');
    jr_page_tables_write(page->results, json);
}

static void write_page(struct page *page, const struct jr_trace_options *source,
                       struct jr_output *output)
{
    struct jr_query *query = &page->query;
    struct jr_json json = {.output = output, .is_in_page = true};
    struct jr_labels labels = {query->catalogue, .error = output->error};
    jr_slow_calls_choose(&page->slow, &page->rows);

    jr_print_text(output, (const char *)jr_html_page);
    jr_print_text(output, "<script type=\"application/json\" id=\"trace\">");
    jr_json_open(&json, NULL, '{');
    write_run(&json, page);
    write_arguments(&json, &query->selection->filter, source);
    jr_rows_write(&page->rows, query->catalogue, &json);
    jr_flame_write(&page->calls, &labels, &json, "callFlame");
    jr_flame_write(&page->samples, &labels, &json, "sampleFlame");
    jr_flame_write(&page->memory, &labels, &json, "memoryFlame");
    jr_spans_write(&page->spans, &labels, &json, "coarse");
    jr_slow_calls_write_detail(&page->slow, &page->spans, query, &labels, &json);
    jr_slow_calls_write(&page->slow, &page->rows, query, &labels, &json);
    jr_labels_write(&labels, &json);
    jr_json_close(&json, '}');
    jr_print_text(output, "</script>\n</body>\n</html>\n");
}

bool jr_export_html(struct jr_trace *trace, struct jr_selection *selection,
                    const struct jr_trace_options *source, struct jr_output *output)
{
    struct page page = {.sink = {.wants_whole_waits = true,
                                 .wait_end = end_wait,
                                 .work_end = end_work,
                                 .leave = leave,
                                 .activity_end = end_stretch,
                                 .event = take_event}};
    if (collect(&page, trace, selection, output->error))
        write_page(&page, source, output);
    jr_stack_tree_free(&page.memory);
    jr_stack_tree_free(&page.samples);
    jr_stack_tree_free(&page.calls);
    jr_ranking_free(&page.slow.ranking);
    jr_history_free(&page.slow.history);
    jr_spans_free(&page.spans);
    jr_rows_free(&page.rows);
    for (size_t i = 0; i < JR_PAGE_TABLES; i++)
        jr_result_free(&page.results[i]);
    jr_query_free(&page.query);
    return !jr_failed(output->error);
}
