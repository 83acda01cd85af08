#include "report/overview.h"

#include "base/strings.h"
#include "output/print.h"
#include "report/explain.h"
#include "report/fit.h"
#include "report/gaps.h"
#include "report/overview_data.h"
#include "report/write.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SCREEN_LINES = 24,
    FEWEST_METHODS = 3,
    MOST_METHODS = 10,
    MOST_DEADLOCK_LINES = 5,
    NOTABLE_PROBE_PERCENT = 10,
    WIDEST_TABLE = 100,
    NAME_WIDTH = 56,
    LIST_WIDTH = 2000
};

struct overview {
    struct jr_output *output;
    struct jr_query *query;
    const struct jr_overview_data *data;
    struct jr_gaps gaps;
    bool deadlocked;
    /* The time that was not idle, and its activities, largest first. */
    uint64_t active_ns;
    enum jr_activity activities[JR_ACTIVITIES];
    size_t activity_count;
    size_t lines; /* written so far */
};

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

static void put_thread(struct overview *page, const char *before, uint32_t thread)
{
    put_name(page, before, jr_thread_cell(page->query, thread));
    if (page->query->namesakes[thread])
        jr_print(page->output, " #%" PRIu64, page->query->catalogue->threads.items[thread].java_id);
}

static void put_count(struct overview *page, const char *before, uint64_t count, const char *noun)
{
    jr_print(page->output, "%s%s", before, jr_format_counted(count, noun).text);
}

static void put_jvm_of(struct overview *page, uint32_t lock)
{
    const struct jr_catalogue *catalogue = page->query->catalogue;
    if (page->gaps.jvms > 1)
        put_name(page, " in ",
                 jr_text_cell(catalogue->jvms.items[catalogue->locks.items[lock].jvm].label));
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
    put_count(page, ", ", page->data->threads, "thread");
    put_count(page, ", ", page->data->calls, "call");
    end_line(page, "");
    if (period.attach > 0) {
        jr_print(page->output, "The attach took the first %s to put its probes in",
                 jr_format_time(period.attach).text);
        end_line(page, ".");
    }
}

static void write_cycle(struct overview *page, struct jr_cycle cycle, uint64_t other_cycles)
{
    const struct jr_deadlock *edges = page->query->catalogue->deadlocks.items;
    const size_t threads = cycle.end - cycle.first;
    end_line(page, "");
    put_count(page, "Deadlock of ", threads, "thread");
    put_jvm_of(page, edges[cycle.first].lock);
    jr_print(page->output, " since %s", jr_format_time(edges[cycle.first].since).text);
    if (other_cycles > 0)
        put_count(page, ", and ", other_cycles, "other deadlock");
    end_line(page, ":");
    const size_t shown = threads > MOST_DEADLOCK_LINES ? MOST_DEADLOCK_LINES - 1 : threads;
    for (size_t i = cycle.first; i < cycle.first + shown; i++) {
        const uint32_t method = page->data->waiters[edges[i].thread].end_method;
        put_thread(page, "  ", edges[i].thread);
        put_name(page, " in ", jr_method_cell(page->query, method));
        put_name(page, " waits for ", jr_lock_cell(page->query, edges[i].lock));
        put_thread(page, ", held by ", edges[i].holder);
        end_line(page, "");
    }
    if (shown < threads) {
        put_count(page, "  and ", threads - shown, "more thread");
        end_line(page, "");
    }
}

static void write_deadlock(struct overview *page)
{
    struct jr_cycle first = {0};
    page->deadlocked = jr_cycle_next(page->query, &first);
    uint64_t others = 0;
    for (struct jr_cycle cycle = first; jr_cycle_next(page->query, &cycle);)
        others++;
    if (page->deadlocked)
        write_cycle(page, first, others);
}

static void rank_activities(struct overview *page)
{
    const uint64_t *time = page->data->activity_ns;
    for (enum jr_activity activity = 0; activity <= JR_ACTIVITY_OTHER; activity++) {
        if (activity == JR_ACTIVITY_IDLE || time[activity] == 0)
            continue;
        page->active_ns += time[activity];
        size_t place = page->activity_count++;
        for (; place > 0 && time[page->activities[place - 1]] < time[activity]; place--)
            page->activities[place] = page->activities[place - 1];
        page->activities[place] = activity;
    }
}

static bool has_many_methods(const struct overview *page)
{
    return page->data->called_methods > FEWEST_METHODS;
}

/* Where there is room, small ones count too: much of a server's time is waiting for input. */
static bool is_notable(const struct overview *page, const struct jr_group *cause)
{
    return cause->sum[JR_CAUSE_NS] >= page->active_ns / (has_many_methods(page) ? 100 : 1000);
}

/* Returns how many it wrote. */
static size_t write_causes(struct overview *page, enum jr_activity activity, size_t most)
{
    size_t written = 0;
    for (size_t i = 0; i < page->data->causes.list.count && written < most; i++) {
        const struct jr_group *cause = &page->data->causes.list.items[i];
        if (!is_notable(page, cause))
            break;
        if (cause->key.id[JR_CAUSE_ACTIVITY] != activity)
            continue;
        jr_print(page->output, "  %-6s %8s ", written++ == 0 ? jr_activity_name(activity) : "",
                 jr_format_time(cause->sum[JR_CAUSE_NS]).text);
        put_name(page, " in ", jr_site_cell(page->query, cause->key.id[JR_CAUSE_SITE]));
        put_name(page, " on ", jr_name_cell(page->query, cause->key.id[JR_CAUSE_OBJECT]));
        if (cause->sum[JR_CAUSE_OTHER_OBJECTS] > 0)
            put_count(page, " and ", cause->sum[JR_CAUSE_OTHER_OBJECTS], "other");
        end_line(page, "");
    }
    return written;
}

static bool has_notable_cause(const struct overview *page, enum jr_activity activity)
{
    for (size_t i = 0; i < page->data->causes.list.count; i++) {
        const struct jr_group *cause = &page->data->causes.list.items[i];
        if (cause->key.id[JR_CAUSE_ACTIVITY] == activity)
            return is_notable(page, cause);
    }
    return false;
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
    const size_t methods = page->data->called_methods;
    const bool has_many = has_many_methods(page);
    size_t lines = has_many ? LINES_WITH_MANY_METHODS
                            : MOST_LINES - (methods > 0 ? methods + LINES_AROUND_METHODS : 0);
    enum jr_activity listed[JR_ACTIVITIES];
    size_t count = 0;
    for (size_t i = 0; i < page->activity_count; i++)
        if (has_notable_cause(page, page->activities[i]) &&
            !(has_many && page->activities[i] == JR_ACTIVITY_CPU))
            listed[count++] = page->activities[i];
    for (size_t i = 0; i < count; i++) {
        /* What is left is shared among the rest, and the larger get the odd lines. */
        const size_t share = (lines + count - i - 1) / (count - i);
        lines -= write_causes(page, listed[i], JR_MIN(share, CAUSES_OF_AN_ACTIVITY));
    }
}

static void write_activities(struct overview *page)
{
    const uint64_t *time = page->data->activity_ns;
    end_line(page, "");
    jr_print(page->output, "Thread time that was not idle: %s",
             jr_format_time(page->active_ns).text);
    for (size_t i = 0; i < page->activity_count; i++) {
        const uint32_t share = percent(time[page->activities[i]], page->active_ns);
        if (share > 0)
            jr_print(page->output, "%s%" PRIu32 "%% %s", i == 0 ? " (" : ", ", share,
                     jr_activity_name(page->activities[i]));
    }
    end_line(page, ")");
    write_all_causes(page);
}

static void write_probe_share(struct overview *page)
{
    const uint64_t cpu_ns = page->data->activity_ns[JR_ACTIVITY_CPU];
    const uint32_t share = cpu_ns > 0 ? percent(page->data->probe_ns, cpu_ns) : 0;
    if (share < NOTABLE_PROBE_PERCENT)
        return;
    jr_print(page->output,
             "Probes took about %" PRIu32 "%% of the CPU time; for truer times, record with "
             "--throttle or --light",
             share);
    end_line(page, ".");
}

static void write_blame(struct overview *page, const struct jr_blame *blame)
{
    jr_print(page->output, "  %3" PRIu32 "%%", percent(blame->wait_ns, page->data->worst.wait_ns));
    if (blame->holder == 0)
        jr_print_text(page->output, page->data->profile.has_cpu
                                        ? " holder unknown, or woken and waiting for a CPU"
                                        : " holder unknown");
    put_thread(page, " held by ", blame->holder);
    if (blame->holders > 1)
        put_count(page, " and ", blame->holders - 1, "other");
    put_name(page, " in ", jr_method_cell(page->query, blame->method));
    end_line(page, "");
}

static void write_worst_lock(struct overview *page)
{
    const struct jr_worst_lock *worst = &page->data->worst;
    if (worst->lock == 0)
        return;
    end_line(page, "");
    put_name(page, "Worst lock: ", jr_lock_cell(page->query, worst->lock));
    put_jvm_of(page, worst->lock);
    jr_print(page->output, ", %s", jr_format_time(worst->wait_ns).text);
    put_count(page, " in ", worst->waits, "wait");
    if (worst->locks > 1)
        jr_print(page->output, " (%" PRIu32 "%% of all)",
                 percent(worst->wait_ns, worst->all_wait_ns));
    end_line(page, "");
    for (size_t i = 0; i < JR_COUNT(worst->blames) && worst->blames[i].wait_ns > 0; i++)
        write_blame(page, &worst->blames[i]);
}

/* Ranked by CPU time or running time, or else methods that only sleep or idle would fill the list.
 */
static void write_methods(struct overview *page, size_t rows, size_t width)
{
    const struct jr_profile *profile = &page->data->profile;
    const char *rank = profile->has_cpu ? "self_cpu_ns" : "self_running_ns";
    const struct jr_heading headings[] = {
        {"costliest methods", JR_ROLE_KEY, .type = JR_CELL_TEXT},
        {rank, JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {"self_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {"total_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
        {"calls", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
        {"partial", JR_ROLE_FLAG, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG},
        {0},
    };
    const struct jr_sort_key order[] = {{rank, JR_DESCENDING}, {"self_ns", JR_DESCENDING}, {0}};
    struct jr_table table;
    jr_table_init(&table, headings, page->query->error);
    for (size_t id = 0; id < page->query->catalogue->methods.count; id++) {
        const struct jr_method_sums *sums = &page->data->profile.methods[id];
        if (sums->durations.count > 0)
            JR_ADD_ROW(
                &table, jr_method_cell(page->query, id),
                jr_time_cell(profile->has_cpu ? jr_profile_self_cpu_ns(profile, sums)
                                              : sums->self_ns - sums->self_idle_ns),
                jr_time_cell(sums->self_ns), jr_time_cell(sums->total_ns),
                jr_count_cell(sums->durations.count + jr_query_counted_calls(page->query, id)),
                jr_partial_count_cell(page->query, id));
    }
    jr_table_sort(&table, order);
    end_line(page, "");
    jr_write_aligned(page->output, &table, JR_MIN(rows, table.row_count),
                     (struct jr_page){.width = JR_MIN(width, WIDEST_TABLE)});
    jr_table_free(&table);
}

static void write_totals(struct overview *page)
{
    const struct jr_overview_data *data = page->data;
    const char *before = "Thread time: ";
    for (size_t state = 0; state < JR_THREAD_STATES && page->active_ns == 0; state++) {
        if (data->state_ns[state] == 0)
            continue;
        jr_print(page->output, "%s%s %s", before, jr_format_time(data->state_ns[state]).text,
                 jr_value_name(JR_FIELD_THREAD_STATE, state));
        before = ", ";
    }
    if (*before == ',')
        end_line(page, "");
    if (data->pauses > 0) {
        put_count(page, "Also: ", data->pauses, "GC pause");
        jr_print(page->output, " (%s)", jr_format_time(data->pause_ns).text);
    }
    if (data->exceptions > 0)
        put_count(page, data->pauses > 0 ? ", " : "Also: ", data->exceptions, "exception");
    if (data->pauses + data->exceptions > 0)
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
    write_list(page, "The JVM ran out of: ", jr_name_cell(page->query, page->data->exhausted).text);
    write_losses(page);
    write_list(page, "Not recorded: ", page->gaps.not_recorded);
    write_list(page, "Unavailable in this JVM: ", page->gaps.unavailable);
    write_list(page, "Matched nothing: ", page->gaps.unmatched_globs);
}

static const char *report_on(const struct overview *page, enum jr_activity activity)
{
    switch (activity) {
    case JR_ACTIVITY_CPU:
        return page->data->calls > 0 ? "methods --sort self_cpu_ns" : "hot";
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
    const struct jr_overview_data *data = page->data;
    if (page->deadlocked)
        return "stacks";
    /* Waiting for locks is worth a look from a twentieth of the running time. */
    if (data->worst.all_wait_ns > data->state_ns[JR_RUNNING] / 20)
        return "locks";
    if (page->active_ns > 0)
        return report_on(page, page->activities[0]);
    return data->calls > 0 ? "slowest" : "threads";
}

/* A program's own spans say best what a request is. With no call to name, it takes `main`. */
static void write_explain_command(const struct overview *page, const char *input)
{
    struct jr_query *query = page->query;
    const struct jr_catalogue *catalogue = query->catalogue;
    const struct jr_probe *probe = &catalogue->probes.items[page->data->longest_probe];
    const struct jr_method *method = &catalogue->methods.items[page->data->odd_method];
    char *call = NULL;
    if (page->data->longest_probe != 0)
        call = jr_sprintf("%s:%s", jr_name(catalogue, probe->provider),
                          jr_name(catalogue, probe->name));
    else if (page->data->odd_method != 0)
        call = jr_sprintf("%s::%s", jr_name(catalogue, method->class_name),
                          jr_name(catalogue, method->name));
    else if (!jr_has_whole_thread(catalogue, query->selection))
        return;
    jr_print_text(page->output, "Why slow: ");
    jr_print_explain_command(page->output, call, query->selection);
    jr_print(page->output, " %s\n", input);
    free(call);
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

void jr_overview_write(struct jr_output *output, const struct jr_request *request,
                       struct jr_query *query, const char *input)
{
    struct jr_overview_data data;
    if (jr_overview_data_collect(&data, query)) {
        struct overview page = {output, query, &data, .gaps = jr_gaps_find(query)};
        write_heading(&page);
        write_incomplete(&page);
        write_deadlock(&page);
        if (data.profile.has_cpu)
            rank_activities(&page);
        if (page.active_ns > 0)
            write_activities(&page);
        write_worst_lock(&page);
        if (data.calls > 0)
            write_methods(&page, request->top > 0 ? request->top : method_rows(&page),
                          request->width);
        write_closing(&page);
        write_next(&page, input);
    }
    jr_overview_data_free(&data);
}
