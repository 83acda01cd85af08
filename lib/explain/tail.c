#include "explain/tail.h"

#include "output/print.h"
#include "table/write.h"

#include <stdlib.h>

enum {
    LEAST_IN_TAIL = 5,
    MOST_IN_TAIL = 10000,
    RESOLUTION = 1000,
    MOST_ROWS_FOR_PEOPLE = 12
};

/* A cause's key. A lock counts by its class, and work by its method, with no line or detail. */
enum {
    ACTIVITY,
    VIA,
    METHOD,
    LINE,
    DETAIL
};

/* A cause's sums. */
enum {
    TAIL_NS,
    TYPICAL_NS,
    ONLY_LOCK /* or SEVERAL_LOCKS */
};
#define SEVERAL_LOCKS UINT64_MAX

struct comparison {
    struct jr_paths paths;
    struct jr_query *query;
    struct jr_table table;
    size_t tail_count; /* the tail's subjects come first, and in their rank's order */
    struct jr_aggregates causes;
    /* In the tail, the time of each cause by subject, and by line. */
    struct jr_aggregates by_subject, by_line;
};

/* What the tail's groups say of one cause. */
struct example {
    uint64_t calls, most_in_call, most_at_line;
    uint32_t subject, line;
};

static void take_step(struct jr_paths *paths, size_t subject, const struct jr_step *step)
{
    struct comparison *comparison = (struct comparison *)paths;
    const struct jr_query *query = comparison->query;
    const struct jr_deed *deed = &step->deed;
    const enum jr_via via = paths->links.items[step->link].via;
    struct jr_aggregate_key key =
        JR_KEY(deed->activity, via, deed->site.method, deed->site.line,
               deed->lock != 0 ? query->catalogue->locks.items[deed->lock].class_name : deed->name);
    const bool is_work = jr_is_work(deed->activity);
    if (is_work)
        key.id[LINE] = 0;
    if (is_work && via != JR_VIA_QUEUE)
        key.id[DETAIL] = 0;
    /* The method has no part in these. */
    if (deed->activity == JR_ACTIVITY_READY || deed->activity == JR_ACTIVITY_GC)
        key.id[METHOD] = 0;
    struct jr_aggregate *cause = jr_aggregate_at(&comparison->causes, key, query->error);
    if (jr_failed(query->error))
        return;
    const bool is_in_tail = subject < comparison->tail_count;
    cause->sum[is_in_tail ? TAIL_NS : TYPICAL_NS] += step->duration;
    if (!is_work && deed->lock != 0 && cause->sum[ONLY_LOCK] != deed->lock)
        cause->sum[ONLY_LOCK] = cause->sum[ONLY_LOCK] == 0 ? deed->lock : SEVERAL_LOCKS;
    if (!is_in_tail)
        return;
    const uint32_t place = (uint32_t)(cause - comparison->causes.list.items);
    jr_aggregate_at(&comparison->by_subject, JR_KEY(place, (uint32_t)subject), query->error)
        ->sum[0] += step->duration;
    if (deed->site.line != 0 && key.id[METHOD] != 0)
        jr_aggregate_at(&comparison->by_line, JR_KEY(place, deed->site.line), query->error)
            ->sum[0] += step->duration;
}

static void find_examples(const struct comparison *comparison, struct example *examples)
{
    for (size_t i = 0; i < comparison->by_subject.list.count; i++) {
        const struct jr_aggregate *group = &comparison->by_subject.list.items[i];
        struct example *example = &examples[group->key.id[0]];
        example->calls++;
        if (group->sum[0] > example->most_in_call ||
            (group->sum[0] == example->most_in_call && group->key.id[1] < example->subject)) {
            example->most_in_call = group->sum[0];
            example->subject = group->key.id[1];
        }
    }
    for (size_t i = 0; i < comparison->by_line.list.count; i++) {
        const struct jr_aggregate *group = &comparison->by_line.list.items[i];
        struct example *example = &examples[group->key.id[0]];
        if (group->sum[0] > example->most_at_line) {
            example->most_at_line = group->sum[0];
            example->line = group->key.id[1];
        }
    }
}

static uint64_t mean(const struct comparison *comparison, const struct jr_aggregate *cause,
                     size_t sum)
{
    const size_t count =
        sum == TAIL_NS ? comparison->tail_count : comparison->paths.count - comparison->tail_count;
    return count == 0 ? 0 : (cause->sum[sum] + count / 2) / count;
}

static int64_t excess(const struct comparison *comparison, const struct jr_aggregate *cause)
{
    return (int64_t)mean(comparison, cause, TAIL_NS) - (int64_t)mean(comparison, cause, TYPICAL_NS);
}

static int compare_causes(const void *left, const void *right, void *context)
{
    const struct comparison *comparison = context;
    const struct jr_aggregate *a = &comparison->causes.list.items[*(const uint32_t *)left];
    const struct jr_aggregate *b = &comparison->causes.list.items[*(const uint32_t *)right];
    if (excess(comparison, a) != excess(comparison, b))
        return excess(comparison, a) > excess(comparison, b) ? -1 : 1;
    return memcmp(&a->key, &b->key, sizeof a->key);
}

static void add_row(struct comparison *comparison, const struct jr_aggregate *cause,
                    const struct example *example)
{
    struct jr_query *query = comparison->query;
    const uint32_t *id = cause->key.id;
    const uint64_t lock = cause->sum[ONLY_LOCK];
    const struct jr_site site = {id[METHOD], id[LINE] != 0 ? id[LINE] : example->line};
    const struct jr_cell unknown = {.type = JR_CELL_NONE};
    const char *values = comparison->paths.subjects[example->subject].values;
    JR_ADD_ROW(&comparison->table, jr_text_cell(jr_activity_name((enum jr_activity)id[ACTIVITY])),
               jr_site_cell(query, jr_query_number_site(query, site)),
               lock != 0 && lock != SEVERAL_LOCKS ? jr_lock_cell(query, lock)
                                                  : jr_name_cell(query, id[DETAIL]),
               jr_text_cell(jr_via_name((enum jr_via)id[VIA])), jr_count_cell(example->calls),
               jr_time_cell(mean(comparison, cause, TAIL_NS)),
               jr_time_cell(mean(comparison, cause, TYPICAL_NS)),
               example->calls > 0 ? jr_count_cell(example->subject + 1U) : unknown,
               jr_minor_if(values == NULL, jr_text_cell(example->calls > 0 ? values : NULL)));
}

/* Returns how many rows add enough to the tail for people to want them. */
static size_t fill_table(struct comparison *comparison)
{
    struct jr_query *query = comparison->query;
    const struct jr_aggregate *causes = comparison->causes.list.items;
    const size_t count = comparison->causes.list.count;
    struct example *examples = jr_query_allocate(query, count + 1, sizeof *examples);
    uint32_t *order = jr_query_allocate(query, count + 1, sizeof *order);
    size_t notable = 0;
    if (examples != NULL && order != NULL) {
        find_examples(comparison, examples);
        for (uint32_t i = 0; i < count; i++)
            order[i] = i;
        qsort_r(order, count, sizeof *order, compare_causes, comparison);
        for (size_t i = 0; i < count; i++) {
            add_row(comparison, &causes[order[i]], &examples[order[i]]);
            notable += excess(comparison, &causes[order[i]]) >
                       JR_MAX(excess(comparison, &causes[order[0]]) / 100, 0);
        }
    }
    free(examples);
    free(order);
    return JR_MIN(notable, MOST_ROWS_FOR_PEOPLE);
}

static uint64_t mean_duration(const struct jr_subject *subjects, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += subjects[i].duration;
    return count == 0 ? 0 : sum / count;
}

static void write_table(struct jr_output *output, const struct jr_explain_request *request,
                        const struct comparison *comparison, uint64_t count, size_t rows)
{
    const struct jr_subject *subjects = comparison->paths.subjects;
    const size_t tail = comparison->tail_count;
    const struct jr_table *table = &comparison->table;
    jr_print(output, "The slowest %s of %s took %s on average, and the middle half %s.\n",
             jr_format_count(tail).text,
             jr_format_counted(count, request->call != NULL ? "call" : "thread").text,
             jr_format_time(mean_duration(subjects, tail)).text,
             jr_format_time(mean_duration(subjects + tail, comparison->paths.count - tail)).text);
    if (rows == 0) {
        jr_print_text(output, "They have no cause that the others lack.\n");
        return;
    }
    jr_print_text(output, "These causes add most to them; the times are means for a call.\n\n");
    jr_write_aligned(output, table, rows, (struct jr_screen){.width = request->width});
    if (rows < table->row_count)
        jr_print(output, "\nShowing %zu of %s; --format csv has all.", rows,
                 jr_format_counted(table->row_count, "cause").text);
    jr_print_text(output, "\nTo explain an example: ");
    jr_print_explain_command(output, request->call, comparison->query->selection);
    jr_print(output, " --rank %jd",
             (intmax_t)jr_table_row(table, 0)[jr_table_find(table, "example_rank")].number);
    jr_print_inputs(output, request->source);
}

static bool choose_subjects(struct comparison *comparison, const struct jr_ranking *ranking,
                            jr_subjects *subjects)
{
    const uint64_t hundredth = JR_MAX((ranking->count + 99) / 100, LEAST_IN_TAIL);
    const size_t quarter = ranking->sample.count / 4;
    comparison->tail_count = JR_MIN(hundredth, ranking->slowest.count);
    if (hundredth > MOST_IN_TAIL)
        jr_query_warn(comparison->query, "the tail is the slowest %s calls, which is under 1%%",
                      jr_format_count(MOST_IN_TAIL).text);
    if (ranking->sample.count < ranking->count)
        jr_query_warn(comparison->query, "typical times come from an even sample of %s calls",
                      jr_format_count(ranking->sample.count - 2 * quarter).text);
    bool has_room = true;
    for (size_t i = 0; i < comparison->tail_count; i++)
        has_room &= JR_PUSH(*subjects, ranking->slowest.items[i]);
    for (size_t i = quarter; i < ranking->sample.count - quarter; i++)
        has_room &= JR_PUSH(*subjects, ranking->sample.items[i]);
    comparison->paths.subjects = subjects->items;
    comparison->paths.count = subjects->count;
    return has_room || jr_fail_memory(comparison->query->error);
}

void jr_tail_write(struct jr_output *output, const struct jr_explain_request *request,
                   struct jr_query *query)
{
    struct jr_heading headings[] = {
        {"activity", .type = JR_CELL_TEXT},
        {"method", .type = JR_CELL_TEXT},
        {"detail", .type = JR_CELL_TEXT},
        {"via", .type = JR_CELL_TEXT},
        {"calls", .type = JR_CELL_COUNT},
        {"tail_ns", .type = JR_CELL_TIME},
        {"typical_ns", .type = JR_CELL_TIME},
        {"example_rank", .type = JR_CELL_COUNT},
        {request->format == JR_REPORT_TABLE ? "example_values" : NULL, .type = JR_CELL_TEXT},
        {0}};
    struct jr_ranking ranking = {0};
    struct comparison comparison = {
        {.resolution = RESOLUTION, .history = &ranking.history, .take_step = take_step},
        .query = query};
    jr_subjects subjects = {0};
    if (jr_explain_rank(&ranking, request, MOST_IN_TAIL, query) &&
        choose_subjects(&comparison, &ranking, &subjects) &&
        jr_explain_find(&comparison.paths, query)) {
        jr_table_init(&comparison.table, headings, query->error);
        const size_t rows = fill_table(&comparison);
        if (request->format != JR_REPORT_TABLE)
            (request->format == JR_REPORT_CSV ? jr_write_csv : jr_write_json)(
                output, &comparison.table, comparison.table.row_count);
        else if (!jr_failed(query->error))
            write_table(output, request, &comparison, ranking.count, rows);
    }
    jr_table_free(&comparison.table);
    jr_aggregates_free(&comparison.causes);
    jr_aggregates_free(&comparison.by_subject);
    jr_aggregates_free(&comparison.by_line);
    jr_paths_free(&comparison.paths);
    free(subjects.items);
    jr_ranking_free(&ranking);
}
