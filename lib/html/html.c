/* One replay fills the reports, the timeline and the flame graphs. The page only draws them. */
#include "html/html.h"

#include "base/strings.h"
#include "html/flame.h"
#include "html/slow.h"
#include "output/print.h"
#include "path/history_reader.h"
#include "report/report.h"

#include <libgen.h>
#include <stdlib.h>

enum {
    MOST_TABLE_ROWS = 200
};

static const struct jr_report *const reports[] = {
    &jr_summary_report, &jr_time_report,      &jr_hot_report,        &jr_waits_report,
    &jr_methods_report, &jr_slowest_report,   &jr_values_report,     &jr_locks_report,
    &jr_io_report,      &jr_tasks_report,     &jr_threads_report,    &jr_gc_report,
    &jr_probes_report,  &jr_deadlocks_report, &jr_exceptions_report, &jr_skipped_report,
    &jr_jvms_report,
};

/* Where a thread is in the flame graph of calls. */
struct position {
    uint32_t node;      /* of its innermost call */
    uint32_t uncharted; /* the open calls that a full tree had no node for */
};

struct page {
    struct jr_sink sink;
    struct jr_query query;
    struct jr_result results[JR_COUNT(reports)];
    struct jr_rows rows;
    struct jr_spans spans;
    struct jr_flame calls, samples;
    struct jr_slow_calls slow;
    uint64_t activity_ns[JR_ACTIVITIES];
};

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct page *page = (struct page *)sink;
    ((struct position *)jr_thread_state_of(sink, thread))->node =
        jr_flame_root(&page->calls, thread->id);
}

static void end_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait)
{
    jr_spans_add_wait(&((struct page *)sink)->spans, thread->id, wait);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct position *position = jr_thread_state_of(sink, thread);
    const uint32_t parent = position->node;
    if (position->uncharted == 0)
        position->node = jr_flame_child(&((struct page *)sink)->calls, parent, frame->method);
    position->uncharted += position->node == parent;
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct page *page = (struct page *)sink;
    struct position *position = jr_thread_state_of(sink, thread);
    struct jr_flame_node *node = &page->calls.nodes.items[position->node];
    node->self_ns += time - frame->start - frame->child_ns;
    if (position->uncharted > 0)
        position->uncharted--;
    else
        position->node = node->parent;
    jr_spans_add_call(&page->spans, thread, frame, time, how);
}

static void add_to_samples(struct page *page, uint32_t thread, uint32_t frame,
                           enum jr_activity activity, uint64_t time)
{
    const struct jr_query *query = &page->query;
    if (query->catalogue->stack_frames.count <= 1)
        return;
    const uint32_t node = jr_flame_stack(&page->samples, jr_flame_root(&page->samples, thread),
                                         frame, query->catalogue, query->selection);
    page->samples.nodes.items[node].self_ns += time;
    jr_flame_classify(&page->samples, node, activity, time);
}

static void end_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct page *page = (struct page *)sink;
    const uint64_t duration = time - thread->activity_since;
    page->activity_ns[thread->activity] += duration;
    if (thread->activity != JR_ACTIVITY_IDLE)
        page->rows.all.items[page->rows.numbers[thread->id]].active_ns += duration;
    jr_spans_add_stretch(&page->spans, thread, time);
    if (thread->depth > 0 && !jr_runs_freely(thread))
        jr_flame_classify(&page->calls, ((struct position *)jr_thread_state_of(sink, thread))->node,
                          thread->activity, duration);
    if (thread->activity != JR_ACTIVITY_CPU && thread->activity != JR_ACTIVITY_RUNNING)
        add_to_samples(page, thread->id,
                       thread->current_wait != NULL ? thread->current_wait->frame : 0,
                       thread->activity, duration);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct page *page = (struct page *)sink;
    if (event->kind == JR_EVENT_SAMPLE && thread != NULL)
        add_to_samples(page, event->thread, (uint32_t)event->sample.frame,
                       thread->has_cpu ? JR_ACTIVITY_CPU : JR_ACTIVITY_RUNNING,
                       event->sample.cpu_ns);
    jr_spans_add_event(&page->spans, event);
}

static bool collect(struct page *page, struct jr_trace *trace, struct jr_selection *selection,
                    struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    for (size_t i = 0; i < JR_COUNT(reports); i++)
        page->results[i] =
            (struct jr_result){reports[i], .top = MOST_TABLE_ROWS, .limit = MOST_TABLE_ROWS};
    if (!jr_query_init(&page->query, trace, selection, error))
        return false;
    if (!jr_rows_choose(&page->rows, catalogue, selection))
        return jr_fail_memory(error);
    const struct jr_ranking_options notable = {JR_CHOOSE_NOTABLE, JR_MOST_SLOW_CALLS,
                                               .skips_phases = true};
    struct jr_history_reader reader;
    jr_history_reader_open(&reader, &page->slow.history, catalogue, selection, selection, error);
    struct jr_sink *const sinks[] = {&page->sink, &page->slow.ranking.sink, &reader.sink, NULL};
    if (jr_ranking_open(&page->slow.ranking, notable, catalogue, selection, error) &&
        jr_spans_init(&page->spans, catalogue, &page->rows, true, error) &&
        jr_flame_init(&page->calls, catalogue, &page->rows, error) &&
        jr_flame_init(&page->samples, catalogue, &page->rows, error) &&
        jr_reports_run(&page->query, page->results, JR_COUNT(reports), sinks))
        jr_spans_finish(&page->spans);
    jr_history_reader_close(&reader);
    return !jr_failed(error);
}

/* Each row has its cells' values, and then their types as one text of digits. */
static void write_row(struct jr_json *json, const struct jr_cell *cells, size_t count)
{
    char types[JR_MOST_COLUMNS + 1] = "";
    jr_json_open(json, NULL, '[');
    for (size_t i = 0; i < count; i++) {
        struct jr_short_text spare;
        const struct jr_cell cell = jr_cell_as_text(cells[i], &spare);
        types[i] = (char)('0' + cell.type);
        if (cell.type == JR_CELL_TEXT)
            jr_json_text(json, NULL, cell.text);
        else if (cell.type == JR_CELL_NONE)
            jr_json_null(json, NULL);
        else
            jr_json_number(json, NULL, cell.number);
    }
    jr_json_text(json, NULL, types);
    jr_json_close(json, ']');
}

static void write_table(struct jr_json *json, const struct jr_result *result)
{
    const struct jr_report *report = result->report;
    const struct jr_table *table = &result->table;
    const size_t rows = JR_MIN(table->row_count, (size_t)MOST_TABLE_ROWS);
    jr_json_open(json, NULL, '{');
    jr_json_text(json, "name", report->name);
    jr_json_text(json, "nothing", report->nothing);
    jr_json_count(json, "rowCount", table->row_count + table->omitted_rows);
    jr_json_open(json, "columns", '[');
    for (size_t i = 0; i < table->column_count; i++) {
        bool matters = false;
        for (size_t row = 0; row < rows; row++) {
            const struct jr_cell cell = jr_table_row(table, row)[i];
            matters |= !cell.minor && cell.type != JR_CELL_NONE &&
                       (cell.type != JR_CELL_TEXT || *cell.text != '\0');
        }
        jr_json_open(json, NULL, '{');
        jr_json_text(json, "name", table->columns[i].name);
        jr_json_number(json, "matters", matters);
        jr_json_close(json, '}');
    }
    jr_json_close(json, ']');
    jr_json_open(json, "rows", '[');
    for (size_t row = 0; row < rows; row++)
        write_row(json, jr_table_row(table, row), table->column_count);
    jr_json_close(json, ']');
    jr_json_open(json, "warnings", '[');
    for (size_t i = 0; i < result->warnings.count; i++)
        jr_json_text(json, NULL, result->warnings.items[i]);
    jr_json_close(json, ']');
    jr_json_close(json, '}');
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
    jr_json_open(json, "tables", '[');
    for (size_t i = 0; i < JR_COUNT(reports); i++)
        write_table(json, &page->results[i]);
    jr_json_close(json, ']');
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
    struct page page = {.sink = {.thread_state_size = sizeof(struct position),
                                 .thread_begin = begin_thread,
                                 .wants_whole_waits = true,
                                 .wait_end = end_wait,
                                 .enter = enter,
                                 .leave = leave,
                                 .activity_end = end_stretch,
                                 .event = take_event}};
    if (collect(&page, trace, selection, output->error))
        write_page(&page, source, output);
    jr_flame_free(&page.samples);
    jr_flame_free(&page.calls);
    jr_ranking_free(&page.slow.ranking);
    jr_history_free(&page.slow.history);
    jr_spans_free(&page.spans);
    jr_rows_free(&page.rows);
    for (size_t i = 0; i < JR_COUNT(reports); i++)
        jr_result_free(&page.results[i]);
    jr_query_free(&page.query);
    return !jr_failed(output->error);
}
