#include "report/overview.h"

#include "analysis/event_groups.h"
#include "analysis/gaps.h"
#include "base/strings.h"
#include "explain/command.h"
#include "output/print.h"
#include "table/fit.h"
#include "table/write.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SCREEN_LINES = 24,
    FEWEST_METHODS = 3,
    MOST_METHODS = 10,
    MOST_DEADLOCK_LINES = 5,
    MOST_BLAMES = 2,
    NOTABLE_PROBE_PERCENT = 10,
    WIDEST_TABLE = 100,
    NAME_WIDTH = 56,
    LIST_WIDTH = 2000
};

/* The reports that the overview is made from. */
enum part {
    SUMMARY,
    TIME,
    THREADS,
    METHODS,
    WAITS,
    HOT,
    LOCKS,
    DEADLOCKS,
    GC,
    EXCEPTIONS,
    PARTS
};

/* Its own sink hears what no report has. */
struct overview {
    struct jr_sink sink;
    struct jr_output *output;
    struct jr_query *query;
    struct jr_result results[PARTS];
    struct jr_gaps gaps;
    bool has_cpu;
    uint32_t exhausted; /* the name of the first resource to run out, or zero */
    struct jr_ranking notable;
    struct jr_map method_rows; /* by the address of a label, from 1 */
    /* The time that was not idle. */
    uint64_t active_ns;
    size_t lines; /* written so far */
};

static const struct jr_table *table_of(const struct overview *page, enum part part)
{
    return &page->results[part].table;
}

static const char *text_at(const struct jr_table *table, size_t row, const char *column)
{
    return jr_table_cell(table, row, column).text;
}

static uint64_t number_at(const struct jr_table *table, size_t row, const char *column)
{
    return (uint64_t)jr_table_cell(table, row, column).number;
}

/* In a table of two columns that matter, the number of the row that has this text; or zero. */
static uint64_t look_up(const struct jr_table *table, const char *key_column, const char *key,
                        const char *column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (strcmp(text_at(table, row, key_column), key) == 0)
            return number_at(table, row, column);
    return 0;
}

static uint64_t summary_value(const struct overview *page, const char *key)
{
    return look_up(table_of(page, SUMMARY), "key", key, "value");
}

static size_t all_rows(const struct jr_table *table)
{
    return table->row_count + table->omitted_rows;
}

/* Folds the table by the columns that `keys` names, which ends with NULL, and sorts the result. */
static void sum_by(struct jr_table *sums, const struct jr_table *table, const char *const *keys,
                   const char *amount)
{
    uint64_t columns = 0;
    for (; *keys != NULL; keys++)
        columns |= UINT64_C(1) << jr_table_find(table, *keys);
    jr_table_fold(sums, table, columns);
    jr_table_sort(sums, (const struct jr_sort_key[]){{amount, JR_DESCENDING}, {0}});
}

/* Whether two rows, each of a table with the same columns, have the same text in those of `keys`.
 */
static bool agree(const struct jr_table *a, size_t a_row, const struct jr_table *b, size_t b_row,
                  const char *const *keys)
{
    while (*keys != NULL && strcmp(text_at(a, a_row, *keys), text_at(b, b_row, *keys)) == 0)
        keys++;
    return *keys == NULL;
}

static void end_line(struct overview *page, const char *text)
{
    jr_print(page->output, "%s\n", text);
    page->lines++;
}

static void put_name(struct overview *page, const char *before, struct jr_cell name)
{
    if (*name.text != '\0') {
        jr_print_text(page->output, before);
        jr_print_fitted(page->output, name.text, NAME_WIDTH);
    }
}

/* The id shows only where another thread has the same name. */
static void put_thread(struct overview *page, const char *before, struct jr_cell name,
                       struct jr_cell id)
{
    put_name(page, before, name);
    if (!id.minor && id.type != JR_CELL_NONE)
        jr_print(page->output, " #%" PRId64, id.number);
}

static void put_count(struct overview *page, const char *before, uint64_t count, const char *noun)
{
    jr_print(page->output, "%s%s", before, jr_format_counted(count, noun).text);
}

static void put_jvm(struct overview *page, const struct jr_table *table, size_t row)
{
    if (page->gaps.jvms > 1)
        put_name(page, " in ", jr_table_cell(table, row, "jvm"));
}

static uint32_t percent(uint64_t part, uint64_t whole)
{
    return (uint32_t)(((__uint128_t)part * 100 + whole / 2) / whole);
}

static void write_heading(struct overview *page)
{
    const struct jr_period period = jr_query_period(page->query);
    if (page->gaps.jvms == 1)
        put_name(page, "", jr_text_cell(page->gaps.jvm->label));
    else
        put_count(page, "", page->gaps.jvms, "JVM");
    jr_print(page->output, ": %s", jr_format_time(period.duration).text);
    if (period.duration < page->query->catalogue->end)
        jr_print(page->output, " from %s", jr_format_time(period.start).text);
    put_count(page, ", ", summary_value(page, "threads"), "thread");
    put_count(page, ", ", summary_value(page, "calls"), "call");
    end_line(page, "");
    if (period.attach > 0) {
        jr_print(page->output, "The attach took the first %s to put its probes in",
                 jr_format_time(period.attach).text);
        end_line(page, ".");
    }
}

static void write_deadlock(struct overview *page)
{
    const struct jr_table *edges = table_of(page, DEADLOCKS);
    if (edges->row_count == 0)
        return;
    size_t threads = 0;
    while (threads < edges->row_count &&
           number_at(edges, threads, "cycle") == number_at(edges, 0, "cycle"))
        threads++;
    end_line(page, "");
    put_count(page, "Deadlock of ", threads, "thread");
    put_jvm(page, edges, 0);
    jr_print(page->output, " since %s", jr_format_time(number_at(edges, 0, "since_ns")).text);
    if (summary_value(page, "deadlocks") > 1)
        put_count(page, ", and ", summary_value(page, "deadlocks") - 1, "other deadlock");
    end_line(page, ":");
    const size_t shown = threads > MOST_DEADLOCK_LINES ? MOST_DEADLOCK_LINES - 1 : threads;
    for (size_t row = 0; row < shown; row++) {
        put_thread(page, "  ", jr_table_cell(edges, row, "thread"),
                   jr_table_cell(edges, row, "thread_id"));
        put_name(page, " in ", jr_table_cell(edges, row, "method"));
        put_name(page, " waits for ", jr_table_cell(edges, row, "lock"));
        put_thread(page, ", held by ", jr_table_cell(edges, row, "holder"),
                   jr_table_cell(edges, row, "holder_id"));
        end_line(page, "");
    }
    if (shown < threads) {
        put_count(page, "  and ", threads - shown, "more thread");
        end_line(page, "");
    }
}

static bool is_idle(const struct jr_table *table, size_t row)
{
    return strcmp(text_at(table, row, "activity"), jr_activity_name(JR_ACTIVITY_IDLE)) == 0;
}

static uint64_t time_in(const struct overview *page, enum jr_activity activity)
{
    return look_up(table_of(page, TIME), "activity", jr_activity_name(activity), "time_ns");
}

static bool has_many_methods(const struct overview *page)
{
    return all_rows(table_of(page, METHODS)) > FEWEST_METHODS;
}

/* Where there is room, small ones count too: much of a server's time is waiting for input. */
static bool is_notable(const struct overview *page, uint64_t time)
{
    return time >= page->active_ns / (has_many_methods(page) ? 100 : 1000);
}

/* The causes of waits and of CPU time, largest first. One with a site stands for all its objects.
 */
static void find_causes(const struct overview *page, struct jr_table *causes)
{
    static const struct jr_heading headings[] = {
        {"activity", JR_ROLE_KEY, .type = JR_CELL_TEXT},
        {"place", JR_ROLE_KEY, .type = JR_CELL_TEXT},
        {"site", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
        {"object", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
        {"objects", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
        {"time_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {0},
    };
    const struct jr_table *waits = table_of(page, WAITS);
    const struct jr_table *hot = table_of(page, HOT);
    struct jr_table all;
    jr_table_init(&all, headings, page->query->error);
    for (size_t row = 0; row < waits->row_count; row++) {
        const struct jr_cell site = jr_table_cell(waits, row, "site");
        const struct jr_cell object = jr_table_cell(waits, row, "object");
        const struct jr_cell activity = jr_table_cell(waits, row, "activity");
        if ((*site.text != '\0' || *object.text != '\0') &&
            strcmp(activity.text, jr_activity_name(JR_ACTIVITY_READY)) != 0 &&
            strcmp(activity.text, jr_activity_name(JR_ACTIVITY_GC)) != 0)
            JR_ADD_ROW(&all, activity, *site.text != '\0' ? site : object, site, object,
                       jr_count_cell(1), jr_table_cell(waits, row, "total_ns"));
    }
    for (size_t row = 0; row < hot->row_count; row++) {
        const struct jr_cell site = jr_table_cell(hot, row, "site");
        if (*site.text != '\0')
            JR_ADD_ROW(&all, jr_word_cell(JR_FIELD_ACTIVITY, JR_ACTIVITY_CPU), site, site,
                       jr_text_cell(""), jr_count_cell(0), jr_table_cell(hot, row, "self_ns"));
    }
    sum_by(causes, &all, (const char *const[]){"activity", "place", NULL}, "time_ns");
    jr_table_free(&all);
}

/* Returns how many it wrote. */
static size_t write_causes(struct overview *page, const struct jr_table *causes,
                           const char *activity, size_t most)
{
    size_t written = 0;
    for (size_t row = 0; row < causes->row_count && written < most; row++) {
        const uint64_t time = number_at(causes, row, "time_ns");
        if (!is_notable(page, time) || strcmp(text_at(causes, row, "activity"), activity) != 0)
            continue;
        jr_print(page->output, "  %-6s %8s ", written++ == 0 ? activity : "",
                 jr_format_time(time).text);
        put_name(page, " in ", jr_table_cell(causes, row, "site"));
        put_name(page, " on ", jr_table_cell(causes, row, "object"));
        if (number_at(causes, row, "objects") > 1)
            put_count(page, " and ", number_at(causes, row, "objects") - 1, "other");
        end_line(page, "");
    }
    return written;
}

/* A table of many methods tells of the CPU, and needs the room. */
static void write_all_causes(struct overview *page)
{
    enum {
        LINES_WITH_MANY_METHODS = 3,
        MOST_LINES = 12,
        LINES_AROUND_METHODS = 2,
        CAUSES_OF_AN_ACTIVITY = 3
    };
    const struct jr_table *time = table_of(page, TIME);
    const size_t methods = all_rows(table_of(page, METHODS));
    const bool has_many = has_many_methods(page);
    size_t lines = has_many ? LINES_WITH_MANY_METHODS
                            : MOST_LINES - (methods > 0 ? methods + LINES_AROUND_METHODS : 0);
    struct jr_table causes;
    find_causes(page, &causes);
    const char *listed[JR_ACTIVITIES];
    size_t count = 0;
    for (size_t row = 0; row < time->row_count; row++) {
        const char *activity = text_at(time, row, "activity");
        const uint64_t largest = look_up(&causes, "activity", activity, "time_ns");
        if (!is_idle(time, row) && largest > 0 && is_notable(page, largest) &&
            !(has_many && strcmp(activity, jr_activity_name(JR_ACTIVITY_CPU)) == 0))
            listed[count++] = activity;
    }
    for (size_t i = 0; i < count; i++) {
        /* What is left is shared among the rest, and the larger get the odd lines. */
        const size_t share = (lines + count - i - 1) / (count - i);
        lines -= write_causes(page, &causes, listed[i], JR_MIN(share, CAUSES_OF_AN_ACTIVITY));
    }
    jr_table_free(&causes);
}

static void write_activities(struct overview *page)
{
    const struct jr_table *time = table_of(page, TIME);
    end_line(page, "");
    jr_print(page->output, "Thread time that was not idle: %s",
             jr_format_time(page->active_ns).text);
    const char *before = " (";
    for (size_t row = 0; row < time->row_count; row++) {
        const uint32_t share = percent(number_at(time, row, "time_ns"), page->active_ns);
        if (share == 0 || is_idle(time, row))
            continue;
        jr_print(page->output, "%s%" PRIu32 "%% %s", before, share, text_at(time, row, "activity"));
        before = ", ";
    }
    end_line(page, ")");
    write_all_causes(page);
}

static void write_probe_share(struct overview *page)
{
    const uint64_t cpu_ns = time_in(page, JR_ACTIVITY_CPU);
    const uint64_t probe_ns = jr_table_total(table_of(page, METHODS), "probe_ns");
    const uint32_t share = cpu_ns > 0 ? percent(probe_ns, cpu_ns) : 0;
    if (share < NOTABLE_PROBE_PERCENT)
        return;
    jr_print(page->output,
             "Probes took about %" PRIu32 "%% of the CPU time; for truer times, record with "
             "--throttle or --light",
             share);
    end_line(page, ".");
}

/* Each row is the waiting that is blamed on the lock's holders in one method, or on none. */
static void find_blames(const struct overview *page, const struct jr_table *locks,
                        struct jr_table *blames)
{
    static const struct jr_heading headings[] = {
        {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
        {"is_known", JR_ROLE_KEY, .type = JR_CELL_ID},
        {"holder", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
        {"holder_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
        {"holders", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
        {"wait_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {0},
    };
    const struct jr_table *shares = table_of(page, LOCKS);
    struct jr_table all;
    jr_table_init(&all, headings, page->query->error);
    for (size_t row = 0; row < shares->row_count; row++) {
        const struct jr_cell holder = jr_table_cell(shares, row, "holder");
        if (agree(shares, row, locks, 0, (const char *const[]){"lock", "jvm", NULL}))
            JR_ADD_ROW(&all, jr_table_cell(shares, row, "holder_method"),
                       jr_number_cell(JR_CELL_ID, *holder.text != '\0'), holder,
                       jr_table_cell(shares, row, "holder_id"), jr_count_cell(1),
                       jr_table_cell(shares, row, "wait_ns"));
    }
    sum_by(blames, &all, (const char *const[]){"method", "is_known", NULL}, "wait_ns");
    jr_table_free(&all);
}

static void write_blames(struct overview *page, const struct jr_table *locks)
{
    struct jr_table blames;
    find_blames(page, locks, &blames);
    for (size_t row = 0; row < JR_MIN(blames.row_count, (size_t)MOST_BLAMES); row++) {
        if (number_at(&blames, row, "wait_ns") == 0)
            break;
        jr_print(page->output, "  %3" PRIu32 "%%",
                 percent(number_at(&blames, row, "wait_ns"), number_at(locks, 0, "wait_ns")));
        if (number_at(&blames, row, "is_known") == 0)
            jr_print_text(page->output, page->has_cpu
                                            ? " holder unknown, or woken and waiting for a CPU"
                                            : " holder unknown");
        put_thread(page, " held by ", jr_table_cell(&blames, row, "holder"),
                   jr_table_cell(&blames, row, "holder_id"));
        if (number_at(&blames, row, "holders") > 1)
            put_count(page, " and ", number_at(&blames, row, "holders") - 1, "other");
        put_name(page, " in ", jr_table_cell(&blames, row, "method"));
        end_line(page, "");
    }
    jr_table_free(&blames);
}

static void write_worst_lock(struct overview *page)
{
    const uint64_t all_ns = jr_table_total(table_of(page, LOCKS), "wait_ns");
    struct jr_table locks;
    sum_by(&locks, table_of(page, LOCKS), (const char *const[]){"lock", "jvm", NULL}, "wait_ns");
    if (locks.row_count > 0 && all_ns > 0) {
        const uint64_t wait_ns = number_at(&locks, 0, "wait_ns");
        end_line(page, "");
        put_name(page, "Worst lock: ", jr_table_cell(&locks, 0, "lock"));
        put_jvm(page, &locks, 0);
        jr_print(page->output, ", %s", jr_format_time(wait_ns).text);
        put_count(page, " in ", number_at(&locks, 0, "count"), "wait");
        if (locks.row_count > 1)
            jr_print(page->output, " (%" PRIu32 "%% of all)", percent(wait_ns, all_ns));
        end_line(page, "");
        write_blames(page, &locks);
    }
    jr_table_free(&locks);
}

static void write_methods(struct overview *page, size_t rows, size_t width)
{
    const struct jr_table *methods = table_of(page, METHODS);
    const char *rank = page->results[METHODS].sort;
    const struct jr_heading headings[] = {
        {"costliest methods", JR_ROLE_KEY, .type = JR_CELL_TEXT},
        {rank, JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {"self_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {"total_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {"calls", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
        {"partial", JR_ROLE_FLAG, .type = JR_CELL_TEXT},
        {0},
    };
    struct jr_table table;
    jr_table_init(&table, headings, page->query->error);
    for (size_t row = 0; row < JR_MIN(rows, methods->row_count); row++)
        JR_ADD_ROW(&table, jr_table_cell(methods, row, "method"), jr_table_cell(methods, row, rank),
                   jr_table_cell(methods, row, "self_ns"), jr_table_cell(methods, row, "total_ns"),
                   jr_table_cell(methods, row, "calls"), jr_table_cell(methods, row, "partial"));
    end_line(page, "");
    jr_write_aligned(page->output, &table, table.row_count,
                     (struct jr_screen){.width = JR_MIN(width, WIDEST_TABLE)});
    jr_table_free(&table);
}

static void write_states(struct overview *page)
{
    const char *before = "Thread time: ";
    for (size_t state = 0; state < JR_THREAD_STATES; state++) {
        const char *name = jr_value_name(JR_FIELD_THREAD_STATE, state);
        const uint64_t time = jr_table_total(table_of(page, THREADS), name);
        if (time == 0)
            continue;
        jr_print(page->output, "%s%s %s", before, jr_format_time(time).text, name);
        before = ", ";
    }
    if (*before == ',')
        end_line(page, "");
}

static void write_totals(struct overview *page)
{
    const uint64_t pauses = all_rows(table_of(page, GC));
    const uint64_t exceptions = jr_table_total(table_of(page, EXCEPTIONS), "count");
    if (page->active_ns == 0)
        write_states(page);
    if (pauses > 0) {
        put_count(page, "Also: ", pauses, "GC pause");
        jr_print(page->output, " (%s)",
                 jr_format_time(jr_table_total(table_of(page, GC), "duration_ns")).text);
    }
    if (exceptions > 0)
        put_count(page, pauses > 0 ? ", " : "Also: ", exceptions, "exception");
    if (pauses + exceptions > 0)
        end_line(page, "");
}

static void write_incomplete(struct overview *page)
{
    const struct jr_gaps *gaps = &page->gaps;
    if (jr_gaps_complete(gaps))
        return;
    jr_print_text(page->output, "The trace is incomplete");
    if (gaps->jvms > 1 && gaps->incomplete_jvm != NULL)
        put_name(page, " for ", jr_text_cell(gaps->incomplete_jvm->label));
    jr_print(page->output, ": %s",
             gaps->incomplete_jvm ? jr_jvm_shortfall(gaps->incomplete_jvm) : "it is damaged");
    if (gaps->incomplete_jvms > 1)
        put_count(page, "; also for ", gaps->incomplete_jvms - 1, "other JVM");
    end_line(page, ".");
}

static void write_losses(struct overview *page)
{
    const struct jr_gaps *gaps = &page->gaps;
    const struct {
        uint64_t count;
        const char *noun;
    } losses[] = {
        {gaps->lost_events, "lost event"},
        {gaps->dropped_calls, "dropped short call"},
        {gaps->inferred_exits, "inferred exit"},
        {gaps->skipped_methods, "skipped method"},
        {gaps->throttled_methods, "throttled method"},
        {gaps->repairs, "repair"},
        {gaps->unmatched_messages, "unmatched message"},
        {gaps->ignored_log_lines, "ignored log line"},
        {gaps->unblamed_holders, "unblamed lock holder"},
    };
    size_t named = 0;
    for (size_t i = 0; i < JR_COUNT(losses); i++)
        if (losses[i].count > 0)
            put_count(page, named++ == 0 ? "Gaps: " : ", ", losses[i].count, losses[i].noun);
    if (named > 0)
        end_line(page, "");
}

static void write_list(struct overview *page, const char *title, const char *list)
{
    if (*list != '\0') {
        jr_print_text(page->output, title);
        jr_print_fitted(page->output, list, LIST_WIDTH);
        end_line(page, "");
    }
}

static void write_closing(struct overview *page)
{
    end_line(page, "");
    write_probe_share(page);
    write_totals(page);
    write_list(page, "The JVM ran out of: ", jr_name_cell(page->query, page->exhausted).text);
    write_losses(page);
    write_list(page, "Not recorded: ", page->gaps.not_recorded);
    write_list(page, "Unavailable in this JVM: ", page->gaps.unavailable);
    write_list(page, "Matched nothing: ", page->gaps.unmatched_globs);
}

static const char *report_on(const struct overview *page, enum jr_activity activity)
{
    switch (activity) {
    case JR_ACTIVITY_CPU:
        return summary_value(page, "calls") > 0 ? "methods --sort self_cpu_ns" : "hot";
    case JR_ACTIVITY_GC:
        return "gc";
    case JR_ACTIVITY_SOCKET:
    case JR_ACTIVITY_FILE:
        return "io";
    case JR_ACTIVITY_LOCK:
        return "locks";
    case JR_ACTIVITY_WAIT:
    case JR_ACTIVITY_SLEEP:
        return "waits --activity active";
    default:
        return "time --activity active";
    }
}

static const char *next_report(const struct overview *page)
{
    if (table_of(page, DEADLOCKS)->row_count > 0)
        return "stacks";
    /* Waiting for locks is worth a look from a twentieth of the running time. */
    if (jr_table_total(table_of(page, LOCKS), "wait_ns") >
        jr_table_total(table_of(page, THREADS), "running_ns") / 20)
        return "locks";
    enum jr_activity largest = JR_ACTIVITY_RUNNING;
    for (enum jr_activity activity = 0; activity < (enum jr_activity)JR_ACTIVITIES; activity++)
        if (activity != JR_ACTIVITY_IDLE && time_in(page, activity) > time_in(page, largest))
            largest = activity;
    if (page->active_ns > 0)
        return report_on(page, largest);
    return summary_value(page, "calls") > 0 ? "slowest" : "threads";
}

static struct jr_call_totals totals_of(const void *context, uint32_t method)
{
    const struct overview *page = context;
    const struct jr_table *methods = table_of(page, METHODS);
    const uint64_t row = jr_map_get(&page->method_rows,
                                    (uintptr_t)page->query->catalogue->methods.items[method].label);
    if (row == 0)
        return (struct jr_call_totals){0};
    return (struct jr_call_totals){number_at(methods, row - 1, "calls") -
                                       jr_query_counted_calls(page->query, method),
                                   number_at(methods, row - 1, "total_ns")};
}

/* With no call to name, the command takes `main`. */
static void write_explain_command(struct overview *page, const char *input)
{
    struct jr_query *query = page->query;
    const struct jr_table *methods = table_of(page, METHODS);
    for (size_t row = 0; row < methods->row_count; row++)
        if (!jr_map_set(&page->method_rows, (uintptr_t)text_at(methods, row, "method"), row + 1))
            jr_fail_memory(query->error);
    const struct jr_execution *outlier = jr_ranking_outlier(&page->notable, totals_of, page);
    if (outlier == NULL && !jr_has_whole_thread(query->catalogue, query->selection))
        return;
    jr_print_text(page->output, "Why slow: ");
    jr_print_explain_command(
        page->output, outlier != NULL ? jr_choice_of(outlier) : JR_CHOOSE_THREADS,
        outlier != NULL ? jr_query_keep(query, jr_execution_glob(query->catalogue, outlier)) : NULL,
        query->selection);
    jr_print(page->output, " %s\n", input);
}

/* A path that a shell would not take as it is gets a placeholder. */
static void write_next(struct overview *page, const char *input)
{
    const bool usable = input != NULL && *input != '-' && jr_is_shell_word(input);
    jr_print(page->output, "Next: jrastro-stat --report %s %s\n", next_report(page),
             usable ? input : "TRACE");
    write_explain_command(page, usable ? input : "TRACE");
}

/* The methods take what the rest leaves of the screen. */
static size_t method_rows(const struct overview *page)
{
    enum {
        OTHER_LINES = 11 /* blanks, titles, the closing as it usually is, and the prompt */
    };
    const size_t used = page->lines + OTHER_LINES;
    if (used + FEWEST_METHODS > SCREEN_LINES)
        return FEWEST_METHODS;
    return JR_MIN(SCREEN_LINES - used, MOST_METHODS);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct overview *page = (struct overview *)sink;
    if (event->kind == JR_EVENT_EXHAUSTED && page->exhausted == 0)
        page->exhausted = (uint32_t)event->exhausted.resource;
}

static bool run_reports(struct overview *page)
{
    /* Methods are ranked by CPU or running time, or else those that only sleep would lead. */
    const struct jr_result results[PARTS] = {
        [SUMMARY] = {&jr_summary_report},
        [TIME] = {&jr_time_report},
        [THREADS] = {&jr_threads_report},
        [METHODS] = {&jr_methods_report, .sort = page->has_cpu ? "self_cpu_ns" : "self_running_ns"},
        [WAITS] = {&jr_waits_report},
        [HOT] = {&jr_hot_report},
        [LOCKS] = {&jr_locks_report},
        [DEADLOCKS] = {&jr_deadlocks_report},
        [GC] = {&jr_gc_report, .limit = 1},
        [EXCEPTIONS] = {&jr_exceptions_report, .limit = 1},
    };
    for (size_t i = 0; i < PARTS; i++) {
        page->results[i] = results[i];
        page->results[i].audience = JR_FOR_OVERVIEW;
    }
    const struct jr_query *query = page->query;
    return jr_ranking_open(&page->notable,
                           (struct jr_ranking_options){JR_CHOOSE_NOTABLE, .wanted = 1},
                           query->catalogue, query->selection, query->error) &&
           jr_reports_run(page->query, page->results, PARTS,
                          (struct jr_sink *const[]){&page->sink, &page->notable.sink, NULL});
}

void jr_overview_write(struct jr_output *output, const struct jr_report_options *options,
                       struct jr_query *query, const char *input)
{
    struct overview page = {
        {.event = take_event}, output, query, .has_cpu = jr_query_has(query, JR_IN(CPU))};
    if (run_reports(&page)) {
        const jr_warnings *warnings = &page.results[SUMMARY].warnings;
        for (size_t i = 0; i < warnings->count; i++)
            jr_query_warn(query, "%s", warnings->items[i]);
        page.gaps = jr_gaps_find(query);
        write_heading(&page);
        write_incomplete(&page);
        write_deadlock(&page);
        if (page.has_cpu)
            page.active_ns =
                jr_table_total(table_of(&page, TIME), "time_ns") - time_in(&page, JR_ACTIVITY_IDLE);
        if (page.active_ns > 0)
            write_activities(&page);
        write_worst_lock(&page);
        if (summary_value(&page, "calls") > 0)
            write_methods(&page, options->top > 0 ? options->top : method_rows(&page),
                          options->width);
        write_closing(&page);
        write_next(&page, input);
    }
    for (size_t i = 0; i < PARTS; i++)
        jr_result_free(&page.results[i]);
    jr_ranking_free(&page.notable);
    jr_map_free(&page.method_rows);
}
