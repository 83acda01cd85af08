/* A row for each of the most contended locks, which shows when any thread waits for it. */
#include "paje/writer.h"

#include <stdlib.h>

enum {
    /* For each JVM. ViTE squeezes every row into its window. */
    MOST_MONITORS = 10
};

struct monitor {
    uint32_t row;
    uint32_t waiters;
    uint64_t since, ticket;
};

struct jr_paje_monitors {
    JR_ARRAY(struct monitor) shown;
    struct jr_map places; /* a lock, to its index plus one */
};

/* Returns the monitor's place, or zero if its JVM has no more room. */
static uint64_t show(struct jr_paje_writer *writer, uint32_t lock)
{
    struct jr_paje_monitors *monitors = writer->monitors;
    uint32_t *spare = &writer->jvms.items[writer->catalogue->locks.items[lock].jvm].spare_monitors;
    if (*spare == 0)
        return 0;
    --*spare;
    if (JR_PUSH(monitors->shown, (struct monitor){0}) &&
        jr_map_set(&monitors->places, lock, monitors->shown.count))
        return monitors->shown.count;
    jr_paje_fail_memory(writer);
    return 0;
}

static void add_room(struct jr_paje_writer *writer)
{
    for (size_t jvm = 1; jvm < writer->jvms.count; jvm++)
        writer->jvms.items[jvm].spare_monitors += MOST_MONITORS;
}

struct lock_meter {
    struct jr_sink sink;
    uint64_t *wait_ns;
};

static void meter_share(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    ((struct lock_meter *)sink)->wait_ns[thread->lock] += time - thread->share_since;
}

bool jr_paje_is_partial(const struct jr_selection *selection, const struct jr_catalogue *catalogue)
{
    return selection->from > catalogue->start || selection->to < catalogue->end ||
           !selection->all_threads;
}

uint64_t *jr_paje_measure_locks(struct jr_trace *trace, struct jr_selection *selection,
                                struct jr_error *error)
{
    struct lock_meter meter = {{.share_end = meter_share},
                               calloc(jr_trace_catalogue(trace)->locks.count, sizeof(uint64_t))};
    if (meter.wait_ns == NULL)
        jr_fail_memory(error);
    else
        jr_replay(trace, selection, &meter.sink, error);
    return meter.wait_ns;
}

bool jr_paje_monitors_open(struct jr_paje_writer *writer)
{
    const struct jr_catalogue *catalogue = writer->catalogue;
    const struct jr_selection *selection = writer->selection;
    writer->monitors = calloc(1, sizeof *writer->monitors);
    jr_heap ranking = {0};
    bool done = writer->monitors != NULL;
    for (size_t lock = 1; done && lock < catalogue->locks.count; lock++) {
        const struct jr_lock *whole = &catalogue->locks.items[lock];
        const uint64_t wait_ns =
            writer->lock_waits != NULL ? writer->lock_waits[lock] : whole->wait_ns;
        if (whole->waits > 0)
            done = jr_heap_push(&ranking, UINT64_MAX - wait_ns, lock);
    }
    add_room(writer);
    while (done && ranking.count > 0)
        show(writer, (uint32_t)jr_heap_pop(&ranking).value);
    free(ranking.items);
    /* With only the whole run's totals, in a part of it the first others met get rows too. */
    if (writer->lock_waits == NULL && jr_paje_is_partial(selection, catalogue))
        add_room(writer);
    return done;
}

static char *row_name(const struct jr_paje_writer *writer, uint32_t lock)
{
    char *label = jr_lock_label(writer->catalogue, lock);
    const char *dot = label != NULL ? strrchr(label, '.') : NULL;
    if (dot != NULL && writer->budget->options->short_names)
        memmove(label, dot + 1, strlen(dot + 1) + 1);
    return label;
}

void jr_paje_begin_lock_wait(struct jr_paje_writer *writer, uint32_t lock, uint64_t time)
{
    uint64_t place = jr_map_get(&writer->monitors->places, lock);
    if (place == 0)
        place = show(writer, lock);
    if (place == 0)
        return;
    struct monitor *monitor = &writer->monitors->shown.items[place - 1];
    if (monitor->waiters++ > 0)
        return;
    monitor->since = time;
    monitor->ticket = jr_budget_begin(writer->budget);
    if (!jr_is_drawn(monitor->ticket))
        return;
    if (monitor->row == 0)
        monitor->row = jr_paje_add_row(writer, writer->catalogue->locks.items[lock].jvm, time,
                                       JR_ROW_MONITOR, row_name(writer, lock));
    jr_canvas_push(&writer->canvas, time, monitor->row, "con");
}

void jr_paje_end_lock_wait(struct jr_paje_writer *writer, uint32_t lock, uint64_t time)
{
    const uint64_t place = jr_map_get(&writer->monitors->places, lock);
    if (place == 0)
        return;
    struct monitor *monitor = &writer->monitors->shown.items[place - 1];
    if (--monitor->waiters > 0)
        return;
    jr_budget_end(writer->budget, monitor->ticket, time - monitor->since, 0, false);
    if (jr_is_drawn(monitor->ticket))
        jr_canvas_pop(&writer->canvas, time, monitor->row);
}

void jr_paje_monitors_free(struct jr_paje_monitors *monitors)
{
    if (monitors == NULL)
        return;
    free(monitors->shown.items);
    jr_map_free(&monitors->places);
    free(monitors);
}
