/* The overview's lines on all threads together: deadlocks, activities and the worst lock. */
#include "report/overview/view.h"

enum {
    MOST_CAUSE_LINES = 6,
    CAUSES_OF_AN_ACTIVITY = 3,
    /* The lines that the overview has written before a part has to be brief. */
    CROWDED_LINES = 8,
    MOST_DEADLOCK_LINES = 5,
    MOST_BLAMES = 2
};

/* Whether two rows, each of a table with the same columns, have the same text in those of `keys`.
 */
static bool agree(const struct jr_table *a, size_t a_row, const struct jr_table *b, size_t b_row,
                  const char *const *keys)
{
    while (*keys != NULL && strcmp(text_at(a, a_row, *keys), text_at(b, b_row, *keys)) == 0)
        keys++;
    return *keys == NULL;
}

void jr_overview_write_deadlock(struct jr_overview *view)
{
    const struct jr_table *edges = table_of(view, PART_DEADLOCKS);
    if (edges->row_count == 0)
        return;
    suggest(view, "stacks");
    size_t threads = 0;
    while (threads < edges->row_count &&
           number_at(edges, threads, "cycle") == number_at(edges, 0, "cycle"))
        threads++;
    end_line(view, "");
    put_count(view, "Deadlock of ", threads, "thread");
    put_jvm_label(view, jr_table_cell(edges, 0, "jvm"));
    jr_print(view->output, " since %s", jr_format_time(number_at(edges, 0, "since_ns")).text);
    if (summary_value(view, "deadlocks") > 1)
        put_count(view, ", and ", summary_value(view, "deadlocks") - 1, "other deadlock");
    end_line(view, ":");
    const size_t shown = threads > MOST_DEADLOCK_LINES ? MOST_DEADLOCK_LINES - 1 : threads;
    for (size_t row = 0; row < shown; row++) {
        put_thread(view, "  ", jr_table_cell(edges, row, "thread"),
                   jr_table_cell(edges, row, "thread_id"));
        put_name(view, " in ", jr_table_cell(edges, row, "method"));
        put_name(view, " waits for ", jr_table_cell(edges, row, "lock"));
        put_thread(view, ", held by ", jr_table_cell(edges, row, "holder"),
                   jr_table_cell(edges, row, "holder_id"));
        end_line(view, "");
    }
    if (shown < threads) {
        put_count(view, "  and ", threads - shown, "more thread");
        end_line(view, "");
    }
}

static bool is_idle(const struct jr_table *table, size_t row)
{
    return strcmp(text_at(table, row, "activity"), jr_activity_name(JR_ACTIVITY_IDLE)) == 0;
}

static bool is_notable(const struct jr_overview *view, uint64_t time)
{
    return time > 0 && time >= JR_MAX(view->active_ns, view->period.duration) / 100;
}

/* The causes of waits and of CPU time, largest first. One with a site stands for all its objects.
 */
static void find_causes(const struct jr_overview *view, struct jr_table *causes)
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
    const struct jr_table *waits = table_of(view, PART_WAITS);
    const struct jr_table *hot = table_of(view, PART_HOT);
    struct jr_table all;
    jr_table_init(&all, headings, view->query->error);
    for (size_t row = 0; row < waits->row_count; row++) {
        const struct jr_cell site = jr_table_cell(waits, row, "site");
        const struct jr_cell object = jr_table_cell(waits, row, "object");
        const struct jr_cell activity = jr_table_cell(waits, row, "activity");
        if ((*site.text != '\0' || *object.text != '\0') &&
            strcmp(activity.text, jr_activity_name(JR_ACTIVITY_READY)) != 0 &&
            strcmp(activity.text, jr_activity_name(JR_ACTIVITY_GC)) != 0 &&
            strcmp(activity.text, jr_activity_name(JR_ACTIVITY_SAFEPOINT)) != 0)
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
static size_t write_causes(struct jr_overview *view, const struct jr_table *causes,
                           const char *activity, size_t most)
{
    size_t written = 0;
    for (size_t row = 0; row < causes->row_count && written < most; row++) {
        const uint64_t time = number_at(causes, row, "time_ns");
        if (!is_notable(view, time) || strcmp(text_at(causes, row, "activity"), activity) != 0)
            continue;
        jr_print(view->output, "  %-6s %8s ", written++ == 0 ? activity : "",
                 jr_format_time(time).text);
        put_name(view, " in ", jr_table_cell(causes, row, "site"));
        put_name(view, " on ", jr_table_cell(causes, row, "object"));
        if (number_at(causes, row, "objects") > 1)
            put_count(view, " and ", number_at(causes, row, "objects") - 1, "other");
        end_line(view, "");
    }
    return written;
}

/* A table of many methods tells of the CPU, and needs the room. */
static void write_all_causes(struct jr_overview *view)
{
    const struct jr_table *time = table_of(view, PART_TIME);
    const bool has_many = all_rows(table_of(view, PART_METHODS)) > CAUSES_OF_AN_ACTIVITY;
    size_t lines =
        has_many || view->lines > CROWDED_LINES ? CAUSES_OF_AN_ACTIVITY : MOST_CAUSE_LINES;
    struct jr_table causes;
    find_causes(view, &causes);
    const char *listed[JR_ACTIVITIES];
    size_t count = 0;
    for (size_t row = 0; row < time->row_count; row++) {
        const char *activity = text_at(time, row, "activity");
        const uint64_t largest = look_up(&causes, "activity", activity, "time_ns");
        if (!is_idle(time, row) && is_notable(view, largest) &&
            !(has_many && strcmp(activity, jr_activity_name(JR_ACTIVITY_CPU)) == 0))
            listed[count++] = activity;
    }
    for (size_t i = 0; i < count; i++) {
        /* What is left is shared among the rest, and the larger get the odd lines. */
        const size_t share = (lines + count - i - 1) / (count - i);
        lines -= write_causes(view, &causes, listed[i], JR_MIN(share, CAUSES_OF_AN_ACTIVITY));
    }
    jr_table_free(&causes);
}

void jr_overview_write_activities(struct jr_overview *view)
{
    const struct jr_table *time = table_of(view, PART_TIME);
    end_line(view, "");
    jr_print(view->output, "Thread time %s: %s",
             view->query->selection->filter.threads != NULL ? "that was not idle" : "at work",
             jr_format_time(view->active_ns).text);
    const char *before = " (";
    for (size_t row = 0; row < time->row_count; row++) {
        const uint32_t share = percent(number_at(time, row, "time_ns"), view->active_ns);
        if (share == 0 || is_idle(time, row))
            continue;
        jr_print(view->output, "%s%" PRIu32 "%% %s", before, share, text_at(time, row, "activity"));
        before = ", ";
    }
    end_line(view, ")");
    write_all_causes(view);
}

/* Each row is the waiting that is blamed on the lock's holders in one method, or on none. */
static void find_blames(const struct jr_overview *view, const struct jr_table *locks,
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
    const struct jr_table *shares = table_of(view, PART_LOCKS);
    struct jr_table all;
    jr_table_init(&all, headings, view->query->error);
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

static void write_blames(struct jr_overview *view, const struct jr_table *locks)
{
    struct jr_table blames;
    find_blames(view, locks, &blames);
    for (size_t row = 0; row < JR_MIN(blames.row_count, (size_t)MOST_BLAMES); row++) {
        if (number_at(&blames, row, "wait_ns") == 0)
            break;
        jr_print(view->output, "  %3" PRIu32 "%%",
                 percent(number_at(&blames, row, "wait_ns"), number_at(locks, 0, "wait_ns")));
        if (number_at(&blames, row, "is_known") == 0)
            jr_print_text(view->output, view->has_cpu
                                            ? " holder unknown, or woken and waiting for a CPU"
                                            : " holder unknown");
        put_thread(view, " held by ", jr_table_cell(&blames, row, "holder"),
                   jr_table_cell(&blames, row, "holder_id"));
        if (number_at(&blames, row, "holders") > 1)
            put_count(view, " and ", number_at(&blames, row, "holders") - 1, "other");
        put_name(view, " in ", jr_table_cell(&blames, row, "method"));
        end_line(view, "");
    }
    jr_table_free(&blames);
}

void jr_overview_write_worst_lock(struct jr_overview *view)
{
    const uint64_t all_ns = jr_table_total(table_of(view, PART_LOCKS), "wait_ns");
    struct jr_table locks;
    sum_by(&locks, table_of(view, PART_LOCKS), (const char *const[]){"lock", "jvm", NULL},
           "wait_ns");
    const uint64_t wait_ns = locks.row_count > 0 ? number_at(&locks, 0, "wait_ns") : 0;
    /* A lock gets a line from a hundredth of the period, and a report from a twentieth of the
     * running time. */
    if (wait_ns > view->period.duration / 100) {
        if (all_ns > jr_table_total(table_of(view, PART_THREADS), "running_ns") / 20)
            suggest(view, "locks");
        end_line(view, "");
        put_name(view, "Worst lock: ", jr_table_cell(&locks, 0, "lock"));
        put_jvm_label(view, jr_table_cell(&locks, 0, "jvm"));
        jr_print(view->output, ", %s", jr_format_time(wait_ns).text);
        put_count(view, " in ", number_at(&locks, 0, "count"), "wait");
        if (locks.row_count > 1)
            jr_print(view->output, " (%" PRIu32 "%% of all)", percent(wait_ns, all_ns));
        end_line(view, "");
        write_blames(view, &locks);
    }
    jr_table_free(&locks);
}
