#include "tests/core/audit.h"

#include "merge/merge.h"

#include <stdlib.h>

static void pass(struct jr_sink *sink, uint64_t time, int64_t opened)
{
    struct audit *audit = (struct audit *)sink;
    audit->open += opened;
    if (time < audit->time || audit->open < 0)
        abort();
    audit->time = time;
}

static void on_begin(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)thread;
    pass(sink, time, 1);
}

static void on_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)thread;
    pass(sink, time, -1);
}

static void on_enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    ((struct audit *)sink)->calls++;
    on_begin(sink, thread, frame->start);
}

static void on_leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                     uint64_t time, enum jr_exit how)
{
    struct audit *audit = (struct audit *)sink;
    if (frame->child_ns > time - frame->start)
        abort();
    audit->returns += how == JR_EXIT_RETURN;
    audit->last_return = how == JR_EXIT_RETURN ? time : audit->last_return;
    on_end(sink, thread, time);
}

static void on_event(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_event *event)
{
    (void)thread;
    pass(sink, event->time, 0);
}

static struct jr_trace *open_trace(const char *path, const struct jr_filter *filter,
                                   struct jr_selection *selection, struct jr_error *error)
{
    struct jr_trace *trace =
        jr_trace_open(&(struct jr_trace_options){.inputs = &path, .input_count = 1}, error);
    if (trace != NULL)
        jr_select(selection, filter != NULL ? filter : &(struct jr_filter){0},
                  jr_trace_catalogue(trace), error);
    return trace;
}

struct audit audit_trace(const char *path, const struct jr_filter *filter)
{
    struct audit audit = {.sink = {.ordered = true,
                                   .thread_begin = on_begin,
                                   .thread_end = on_end,
                                   .enter = on_enter,
                                   .leave = on_leave,
                                   .state_begin = on_begin,
                                   .state_end = on_end,
                                   .event = on_event}};
    struct jr_selection selection = {0};
    struct jr_trace *trace = open_trace(path, filter, &selection, &audit.error);
    if (!jr_failed(&audit.error) && jr_replay(trace, &selection, &audit.sink, &audit.error) &&
        audit.open != 0)
        abort();
    if (trace != NULL)
        audit.damage = *jr_trace_damage(trace);
    jr_selection_free(&selection);
    jr_trace_close(trace);
    return audit;
}

struct jr_error merge_trace(const char *path, const struct jr_filter *filter,
                            const char *merged_path)
{
    struct jr_error error = {0};
    struct jr_selection selection = {0};
    struct jr_trace *trace = open_trace(path, filter, &selection, &error);
    struct jr_output *output = jr_failed(&error) ? NULL : jr_output_open(merged_path, true, &error);
    if (output != NULL) {
        jr_merge(trace, &selection, output);
        jr_output_close(output);
    }
    jr_selection_free(&selection);
    jr_trace_close(trace);
    return error;
}
