/* What the parts of the Pajé writer share during one pass. */
#ifndef JR_PAJE_WRITER_H
#define JR_PAJE_WRITER_H

#include "base/hash.h"
#include "paje/budget.h"
#include "paje/canvas.h"
#include "path/path.h"
#include "replay/replay.h"
#include "timeline/bands.h"

/* Rows are made when first needed, and are zero until then. */
struct jr_jvm_rows {
    uint32_t jvm, heap, gc, events;
    uint32_t spare_monitors;
};

struct jr_thread_rows {
    uint32_t thread, stack, requests, path;
    bool counted;
    /* The end of its latest wait that was drawn, plus one; UINT64_MAX during it. */
    uint64_t wait_drawn_until;
};

/* The second line of a span or arrow, or the start of a part of the path, kept until its time
 * comes. */
struct jr_due_line {
    uint32_t row;
    uint32_t arrow_kind, arrow_to;
    uint64_t arrow_key; /* zero for a span */
    uint32_t part;      /* its place in the path, plus one */
};

struct jr_paje_writer {
    struct jr_sink sink;
    struct jr_canvas canvas;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_budget *budget;
    struct jr_paje_counts *counts;
    enum jr_paje_view view;
    /* By thread, whether it is known to work for requests. Its row for them is then made early. */
    bool *serves;
    const uint64_t *lock_waits; /* by lock, within the selection; or NULL */
    const jr_intervals *path;   /* empty without --path */
    /* By jr_paje_arrow_key. If it is empty, --arrows long leaves none out. */
    const struct jr_map *long_arrows;

    JR_ARRAY(struct jr_jvm_rows) jvms;
    JR_ARRAY(struct jr_thread_rows) threads;
    struct jr_map variable_rows; /* by JVM and probe */
    struct jr_bands bands;
    struct jr_paje_monitors *monitors;
    struct jr_paje_objects *objects;

    /* A thread that began to run at this instant. Its activity is drawn if no other follows. */
    const struct jr_live_thread *just_woken;
    enum jr_activity woken_activity;
    uint64_t next_due;
    jr_heap due_times; /* times, with indexes into due_lines */
    JR_ARRAY(struct jr_due_line) due_lines;
    JR_ARRAY(uint32_t) vacant_lines;
};

static inline struct jr_paje_writer *jr_paje_writer_of(struct jr_sink *sink)
{
    return (struct jr_paje_writer *)sink;
}

static inline void jr_paje_fail_memory(struct jr_paje_writer *writer)
{
    jr_fail_memory(writer->canvas.output->error);
}

static inline uint32_t jr_paje_jvm_of(const struct jr_paje_writer *writer, uint64_t thread)
{
    return writer->catalogue->threads.items[thread].jvm;
}

/*
 * A span or arrow arrives whole at its start, but its end is a line of its own, which is scheduled
 * for later. Each callback first catches up with those, so that lines stay in time order.
 */
void jr_paje_schedule(struct jr_paje_writer *writer, uint64_t time, struct jr_due_line line);
void jr_paje_write_due(struct jr_paje_writer *writer, uint64_t time);
/* One end of an arrow, on the row of `thread`. */
void jr_paje_arrow_line(struct jr_paje_writer *writer, int number, uint64_t time,
                        const struct jr_due_line *arrow, uint32_t thread);

static inline void jr_paje_catch_up(struct jr_paje_writer *writer, uint64_t time)
{
    if (__builtin_expect(time >= writer->next_due, 0))
        jr_paje_write_due(writer, time);
}

/* Each makes the rows if they are new. ViTE shows rows in the order of their creation. */
const struct jr_jvm_rows *jr_paje_jvm_rows(struct jr_paje_writer *writer, uint32_t jvm,
                                           uint64_t time);
struct jr_thread_rows *jr_paje_thread_rows(struct jr_paje_writer *writer, uint32_t thread,
                                           uint64_t time);
void jr_paje_add_thread_rows(struct jr_paje_writer *writer, uint32_t thread, uint64_t time,
                             const char *name);
/* Counts a thread as one that could have rows, once. */
void jr_paje_count_thread(struct jr_paje_writer *writer, uint64_t thread);
/* Frees the name. */
uint32_t jr_paje_add_row(struct jr_paje_writer *writer, uint32_t jvm, uint64_t time,
                         enum jr_row_type type, char *name);

/* threads.c: sets the callbacks for threads and states, and for calls in the threads view. */
void jr_paje_follow_threads(struct jr_paje_writer *writer);
void jr_paje_draw_just_woken(struct jr_paje_writer *writer);
/* For each WORK event. */
void jr_paje_draw_work(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                       uint64_t time);
/* For each ACTIVITY event. */
void jr_paje_draw_activity(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                           uint64_t time);

/* order.c */
bool jr_paje_order_threads(struct jr_paje_writer *writer);

static inline uint64_t jr_paje_arrow_key(uint64_t from, uint64_t to, uint64_t end)
{
    return jr_digest(jr_digest(from, to), end);
}

/* arrows.c: replays the trace, once the budget has chosen the threads. */
bool jr_paje_choose_arrows(struct jr_map *chosen, struct jr_trace *trace,
                           struct jr_selection *selection, const struct jr_budget *budget);

/* path.c: finding the path also narrows the selection to its threads. */
bool jr_paje_find_path(jr_intervals *outline, struct jr_trace *trace,
                       struct jr_selection *selection, const struct jr_paje_options *options,
                       struct jr_error *error);
void jr_paje_mark_path(struct jr_paje_writer *writer);

/* events.c */
void jr_paje_follow_events(struct jr_paje_writer *writer);

/* monitors.c */
bool jr_paje_is_partial(const struct jr_selection *selection, const struct jr_catalogue *catalogue);
/* Replays the trace for the wait time of each lock. The caller frees the result. */
uint64_t *jr_paje_measure_locks(struct jr_trace *trace, struct jr_selection *selection,
                                struct jr_error *error);
bool jr_paje_monitors_open(struct jr_paje_writer *writer);
/* A thread begins or ends a lock wait. */
void jr_paje_begin_lock_wait(struct jr_paje_writer *writer, uint32_t lock, uint64_t time);
void jr_paje_end_lock_wait(struct jr_paje_writer *writer, uint32_t lock, uint64_t time);
void jr_paje_monitors_free(struct jr_paje_monitors *monitors);

/* objects.c: sets the callbacks for calls in the objects and classes views. */
bool jr_paje_follow_objects(struct jr_paje_writer *writer);
/* Ignores all events but those that name or free an object. */
void jr_paje_track_object(struct jr_paje_writer *writer, const struct jr_event *event);
/* The row of the thread's innermost call, or zero. */
uint32_t jr_paje_object_row(const struct jr_paje_writer *writer,
                            const struct jr_live_thread *thread);
void jr_paje_objects_free(struct jr_paje_objects *objects);

#endif
