/* The overview's lines on the JVM's own work: its CPU time, its pauses and its heap. */
#include "analysis/event_groups.h"
#include "report/overview/view.h"

enum {
    QUARTERS = 4,
    /* Pauses matter from this part of the period, and the collector from this part of the CPU time.
     */
    NOTABLE_PAUSE_PERCENT = 5,
    NOTABLE_COLLECTOR_PERCENT = 15,
    LEAST_GROWTH = 16 << 20
};

/* A reading below the one before it follows a collection. The key after the quarters has the
 * latest. */
void jr_overview_watch_heap(struct jr_overview *view, const struct jr_event *event)
{
    struct jr_error *error = view->query->error;
    const uint32_t jvm = view->query->catalogue->threads.items[event->thread].jvm;
    const uint64_t used = event->heap.used_bytes;
    uint64_t *latest = jr_aggregate_at(&view->heap, JR_KEY(jvm, QUARTERS), error)->sum;
    const bool has_fallen = used < *latest;
    *latest = used;
    if (!has_fallen || event->time < view->period.start)
        return;
    const uint64_t quarter =
        (event->time - view->period.start) / (view->period.duration / QUARTERS + 1);
    uint64_t *least =
        jr_aggregate_at(&view->heap, JR_KEY(jvm, (uint32_t)JR_MIN(quarter, QUARTERS - 1)), error)
            ->sum;
    *least = *least == 0 ? used : JR_MIN(*least, used);
}

/* The report `memory` ranks by live bytes where it sees the heap grow. */
static bool do_live_bytes_grow(const struct jr_overview *view)
{
    return view->results[PART_MEMORY].sort != NULL;
}

static void write_allocator(struct jr_overview *view)
{
    const struct jr_table *memory = table_of(view, PART_MEMORY);
    if (!jr_query_has(view->query, JR_IN(ALLOC)))
        end_line(view, "  To see which line allocates, record with -e +alloc.");
    if (memory->row_count == 0)
        return;
    const bool grows = do_live_bytes_grow(view);
    const char *amount = grows ? "live_bytes" : "bytes";
    jr_print(view->output, "%s: %s of %s",
             grows ? "Most of what stays in the heap" : "Most allocation",
             jr_format_size(number_at(memory, 0, amount)).text,
             jr_format_size(jr_table_total(memory, amount)).text);
    put_name(view, ", as ", jr_table_cell(memory, 0, "class"));
    put_name(view, " in ", jr_table_cell(memory, 0, "site"));
    end_line(view, "");
    suggest(view, "memory");
}

/* The heap grows if no collection could bring it back to where one had, in three quarters or more.
 */
static bool write_growth_of(struct jr_overview *view, uint32_t jvm)
{
    uint64_t first = 0;
    uint64_t last = 0;
    size_t quarters = 0;
    for (uint32_t quarter = 0; quarter < QUARTERS; quarter++) {
        const uint64_t least =
            jr_aggregate_at(&view->heap, JR_KEY(jvm, quarter), view->query->error)->sum[0];
        if (least == 0)
            continue;
        if (least < last + last / 10)
            return false;
        first = quarters++ == 0 ? least : first;
        last = least;
    }
    if (quarters < QUARTERS - 1 || last - first < LEAST_GROWTH)
        return false;
    jr_print_text(view->output, "The heap");
    put_jvm_label(view, jr_jvm_cell(view->query, jvm));
    jr_print(view->output, " grows: after collections it held %s at first, and %s at last",
             jr_format_size(first).text, jr_format_size(last).text);
    end_line(view, ".");
    return true;
}

/* Returns the collector's share, in percent. */
static uint32_t write_cpu_parts(struct jr_overview *view)
{
    const uint64_t whole = jr_table_total(table_of(view, PART_CPU), "cpu_ns");
    if (whole == 0)
        return 0;
    struct jr_table parts;
    sum_by(&parts, table_of(view, PART_CPU), (const char *const[]){"part", NULL}, "cpu_ns");
    jr_print(view->output, "CPU time of the %s: %s", view->gaps.jvms > 1 ? "processes" : "process",
             jr_format_time(whole).text);
    for (size_t row = 0; row < parts.row_count; row++) {
        const uint32_t share = percent(number_at(&parts, row, "cpu_ns"), whole);
        if (share > 0)
            jr_print(view->output, "%s%" PRIu32 "%% %s", row == 0 ? " (" : ", ", share,
                     text_at(&parts, row, "part"));
    }
    end_line(view, ")");
    const uint64_t collector =
        look_up(&parts, "part", jr_value_name(JR_FIELD_CPU_PART, JR_PART_COLLECTOR), "cpu_ns");
    jr_table_free(&parts);
    return percent(collector, whole);
}

static bool is_notable_pause(const struct jr_overview *view, uint64_t time)
{
    return time > 0 && time >= view->period.duration / 100 * NOTABLE_PAUSE_PERCENT;
}

static void write_longest_pause(struct jr_overview *view)
{
    const struct jr_table *pauses = table_of(view, PART_PAUSES);
    if (pauses->row_count == 0 || !is_notable_pause(view, number_at(pauses, 0, "duration_ns")))
        return;
    const bool was_held_up = is_notable_pause(view, number_at(pauses, 0, "reach_ns"));
    jr_print(view->output, "Longest pause: %s, %s",
             jr_format_time(number_at(pauses, 0, "duration_ns")).text, text_at(pauses, 0, "kind"));
    put_name(view, ", for ", jr_table_cell(pauses, 0, "cause"));
    if (was_held_up) {
        jr_print(view->output, "; held up for %s",
                 jr_format_time(number_at(pauses, 0, "reach_ns")).text);
        put_name(view, " by ", jr_table_cell(pauses, 0, "last_thread"));
        put_name(view, " in ", jr_table_cell(pauses, 0, "site"));
    }
    end_line(view, "");
    suggest(view, "pauses");
}

void jr_overview_write_jvm(struct jr_overview *view)
{
    const uint64_t count = all_rows(table_of(view, PART_GC));
    const uint64_t paused = jr_table_total(table_of(view, PART_GC), "duration_ns");
    const bool is_busy = write_cpu_parts(view) >= NOTABLE_COLLECTOR_PERCENT;
    const bool do_pauses_matter = is_notable_pause(view, paused);
    if (count > 0) {
        put_count(view, "Collections: ", count, "pause");
        jr_print(view->output, ", %s", jr_format_time(paused).text);
        if (do_pauses_matter && view->gaps.jvms == 1)
            jr_print(view->output, ", which is %" PRIu32 "%% of the time",
                     percent(paused, JR_MAX(view->period.duration, paused)));
        end_line(view, "");
    }
    bool grows = false;
    for (uint32_t jvm = 1; jvm < view->query->catalogue->jvms.count && !grows; jvm++)
        grows = write_growth_of(view, jvm);
    /* A thread that stalls for memory has the activity gc, and is in no pause. */
    const bool stalls =
        view->active_ns > 0 &&
        percent(time_in(view, JR_ACTIVITY_GC), view->active_ns) >= NOTABLE_COLLECTOR_PERCENT;
    if (grows || do_live_bytes_grow(view) || is_busy || do_pauses_matter || stalls)
        write_allocator(view);
    write_longest_pause(view);
}
