#include "explain/tail.h"

#include "explain/command.h"
#include "output/print.h"

#include <stdlib.h>

enum {
    LEAST_IN_TAIL = 5,
    MOST_IN_TAIL = 10000,
    RESOLUTION = 1000,
    /* They take some 50 MB. */
    MOST_SEGMENTS = 1000000,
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
    const jr_executions *slowest;
    /* The tail and the typical ones alternate, so that the list is fair wherever it is cut. */
    jr_executions executions;
    JR_ARRAY(uint32_t) ranks; /* by execution: from 1, or zero for a typical one */
    /* These are by TAIL_NS and TYPICAL_NS. */
    uint64_t counts[2], total_ns[2];
    struct jr_aggregates causes;
    /* In the tail, the time of each cause by rank, and by line. */
    struct jr_aggregates by_rank, by_line;
};

/* What the tail's groups say of one cause. */
struct example {
    uint64_t calls, most_in_call, most_at_line;
    uint32_t rank, line;
};

static void take_step(struct jr_paths *paths, size_t execution, const struct jr_step *step)
{
    struct comparison *comparison = (struct comparison *)paths;
    const struct jr_query *query = comparison->query;
    const struct jr_action shown = jr_step_action(paths, step);
    const struct jr_action *action = &shown;
    const enum jr_via via = paths->links.items[step->link].via;
    struct jr_aggregate_key key =
        JR_KEY(action->activity, via, action->site.method, action->site.line, action->object);
    const bool is_work = jr_is_work(action->activity);
    if (is_work)
        key.id[LINE] = 0;
    if (is_work && via != JR_VIA_QUEUE)
        key.id[DETAIL] = 0;
    /* The method has no part in these. */
    if (action->activity == JR_ACTIVITY_READY || action->activity == JR_ACTIVITY_GC ||
        action->activity == JR_ACTIVITY_SAFEPOINT)
        key.id[METHOD] = 0;
    struct jr_aggregate *cause = jr_aggregate_at(&comparison->causes, key, query->error);
    if (jr_failed(query->error))
        return;
    const uint32_t rank = comparison->ranks.items[execution];
    cause->sum[rank != 0 ? TAIL_NS : TYPICAL_NS] += step->duration;
    if (!is_work && action->lock != 0 && cause->sum[ONLY_LOCK] != action->lock)
        cause->sum[ONLY_LOCK] = cause->sum[ONLY_LOCK] == 0 ? action->lock : SEVERAL_LOCKS;
    if (rank == 0)
        return;
    const uint32_t place = (uint32_t)(cause - comparison->causes.list.items);
    jr_aggregate_at(&comparison->by_rank, JR_KEY(place, rank), query->error)->sum[0] +=
        step->duration;
    if (action->site.line != 0 && key.id[METHOD] != 0)
        jr_aggregate_at(&comparison->by_line, JR_KEY(place, action->site.line), query->error)
            ->sum[0] += step->duration;
}

static void find_examples(const struct comparison *comparison, struct example *examples)
{
    for (size_t i = 0; i < comparison->by_rank.list.count; i++) {
        const struct jr_aggregate *group = &comparison->by_rank.list.items[i];
        struct example *example = &examples[group->key.id[0]];
        example->calls++;
        if (group->sum[0] > example->most_in_call ||
            (group->sum[0] == example->most_in_call && group->key.id[1] < example->rank)) {
            example->most_in_call = group->sum[0];
            example->rank = group->key.id[1];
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
    const uint64_t count = comparison->counts[sum];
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
    const char *values =
        example->rank != 0 ? comparison->slowest->items[example->rank - 1].values : NULL;
    JR_ADD_ROW(&comparison->table, jr_text_cell(jr_activity_name((enum jr_activity)id[ACTIVITY])),
               jr_site_cell(query, jr_query_number_site(query, site)),
               lock != 0 && lock != SEVERAL_LOCKS ? jr_lock_cell(query, lock)
                                                  : jr_name_cell(query, id[DETAIL]),
               jr_text_cell(jr_via_name((enum jr_via)id[VIA])), jr_count_cell(example->calls),
               jr_time_cell(mean(comparison, cause, TAIL_NS)),
               jr_time_cell(mean(comparison, cause, TYPICAL_NS)),
               example->calls > 0 ? jr_count_cell(example->rank) : unknown,
               jr_minor_if(values == NULL, jr_text_cell(values)));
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

static uint64_t mean_duration(const struct comparison *comparison, size_t sum)
{
    return comparison->total_ns[sum] / JR_MAX(comparison->counts[sum], 1);
}

static void write_table(struct jr_output *output, const struct jr_explain_options *options,
                        const struct comparison *comparison, uint64_t count, size_t rows)
{
    const struct jr_table *table = &comparison->table;
    jr_print(output, "The slowest %s of %s took %s on average, and the middle half %s.\n",
             jr_format_count(comparison->counts[TAIL_NS]).text,
             jr_format_counted(count, jr_noun_of(options->choice)).text,
             jr_format_time(mean_duration(comparison, TAIL_NS)).text,
             jr_format_time(mean_duration(comparison, TYPICAL_NS)).text);
    if (rows == 0) {
        jr_print_text(output, "They have no cause that the others lack.\n");
        return;
    }
    jr_print(output, "These causes add most to them; the times are means for a %s.\n\n",
             jr_noun_of(options->choice));
    jr_write_aligned(output, table, rows, (struct jr_screen){.width = options->width});
    if (rows < table->row_count)
        jr_print(output, "\nShowing %zu of %s; --format csv has all.", rows,
                 jr_format_counted(table->row_count, "cause").text);
    jr_print_text(output, "\nTo explain an example: ");
    jr_print_explain_command(output, options->choice, options->glob, comparison->query->selection);
    jr_print(output, " --rank %jd",
             (intmax_t)jr_table_row(table, 0)[jr_table_find(table, "example_rank")].number);
    jr_print_inputs(output, options->source);
}

static bool add_execution(struct comparison *comparison, struct jr_execution execution, size_t rank)
{
    return (JR_PUSH(comparison->executions, execution) &&
            JR_PUSH(comparison->ranks, (uint32_t)rank)) ||
           jr_fail_memory(comparison->query->error);
}

static bool choose_executions(struct comparison *comparison, const struct jr_ranking *ranking)
{
    /* This prime is more than a sample holds, so its multiples visit each one in a mixed order. */
    const uint64_t stride = 1000003;
    const uint64_t hundredth = JR_MAX((ranking->count + 99) / 100, LEAST_IN_TAIL);
    const size_t quarter = ranking->sample.count / 4;
    const size_t typical = ranking->sample.count - 2 * quarter;
    bool has_room = true;
    size_t rank = jr_ranking_next_outer(ranking, 0);
    for (size_t i = 0; has_room && (rank != 0 || i < typical); i++) {
        has_room =
            (rank == 0 || add_execution(comparison, ranking->slowest.items[rank - 1], rank)) &&
            (i >= typical ||
             add_execution(comparison, ranking->sample.items[quarter + i * stride % typical], 0));
        rank = rank != 0 && i + 1 < hundredth ? jr_ranking_next_outer(ranking, rank) : 0;
    }
    comparison->slowest = &ranking->slowest;
    comparison->paths.executions = comparison->executions.items;
    comparison->paths.count = comparison->executions.count;
    return has_room;
}

/* Paths that are very long may have left some of the chosen out. */
static void count_executions(struct comparison *comparison, const struct jr_ranking *ranking,
                             const char *noun)
{
    for (size_t i = 0; i < comparison->paths.count; i++) {
        const size_t sum = comparison->ranks.items[i] != 0 ? TAIL_NS : TYPICAL_NS;
        comparison->counts[sum]++;
        comparison->total_ns[sum] += comparison->executions.items[i].duration;
    }
    if (comparison->counts[TAIL_NS] < (ranking->count + 99) / 100)
        jr_query_warn(comparison->query, "the tail is the slowest %s, which is under 1%%",
                      jr_format_counted(comparison->counts[TAIL_NS], noun).text);
    if (comparison->counts[TYPICAL_NS] < ranking->count / 2)
        jr_query_warn(comparison->query, "typical times come from an even sample of %s",
                      jr_format_counted(comparison->counts[TYPICAL_NS], noun).text);
}

void jr_tail_write(struct jr_output *output, const struct jr_explain_options *options,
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
        {options->format == JR_REPORT_TABLE ? "example_values" : NULL, .type = JR_CELL_TEXT},
        {0}};
    struct jr_chosen chosen;
    struct comparison comparison = {
        {.resolution = RESOLUTION, .take_step = take_step, .most_segments = MOST_SEGMENTS},
        .query = query};
    jr_table_init(&comparison.table, headings, query->error);
    const bool is_chosen = jr_explain_choose(&chosen, options, MOST_IN_TAIL, query);
    comparison.paths.earlier = jr_chosen_history(&chosen);
    if (is_chosen && choose_executions(&comparison, &chosen.ranking) &&
        jr_paths_find(&comparison.paths, query->trace, query->selection, query->error)) {
        count_executions(&comparison, &chosen.ranking, jr_noun_of(options->choice));
        const size_t rows = fill_table(&comparison);
        if (options->format != JR_REPORT_TABLE)
            (options->format == JR_REPORT_CSV ? jr_write_csv : jr_write_json)(
                output, &comparison.table, comparison.table.row_count);
        else if (!jr_failed(query->error))
            write_table(output, options, &comparison, chosen.ranking.count, rows);
    }
    jr_table_free(&comparison.table);
    jr_aggregates_free(&comparison.causes);
    jr_aggregates_free(&comparison.by_rank);
    jr_aggregates_free(&comparison.by_line);
    jr_paths_free(&comparison.paths);
    free(comparison.executions.items);
    free(comparison.ranks.items);
    jr_chosen_free(&chosen);
}
