#include "tools/check/check.h"

#include "output/print.h"
#include "tools/common/progress.h"

struct counts {
    struct jr_sink sink;
    uint64_t threads, calls, events;
};

static void count_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)thread, (void)time;
    ((struct counts *)sink)->threads++;
}

static void count_call(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    (void)thread, (void)frame;
    ((struct counts *)sink)->calls++;
}

static void count_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread, (void)event;
    ((struct counts *)sink)->events++;
}

static void print_count(struct jr_output *output, const char *lead, uint64_t count,
                        const char *noun)
{
    jr_print(output, "%s%s %s%s", lead, jr_format_count(count).text, noun, count == 1 ? "" : "s");
}

static void print_verdict(struct jr_output *output, const struct jr_trace *trace,
                          const struct jr_selection *selection, const struct counts *counts)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const char *shortfall = NULL;
    uint64_t jvms = 0;
    for (size_t id = 1; id < catalogue->jvms.count; id++) {
        jvms += selection->jvms[id];
        if (selection->jvms[id] && shortfall == NULL)
            shortfall = jr_jvm_shortfall(&catalogue->jvms.items[id]);
    }
    if (jr_failed(jr_trace_damage(trace)))
        jr_print_text(output, "damaged");
    else if (shortfall != NULL)
        jr_print(output, "incomplete (%s)", shortfall);
    else
        jr_print_text(output, "ok");
    print_count(output, ": trace, ", jvms, "JVM");
    print_count(output, ", ", counts->threads, "thread");
    print_count(output, ", ", counts->calls, "call");
    print_count(output, ", ", counts->events, "other event");
    jr_print(output, ", %s", jr_format_time(selection->to - selection->from).text);
}

void check_trace(const struct reading *reading, const char *input, struct jr_error *error)
{
    struct jr_trace_options source = reading->source;
    source.inputs = &input;
    source.input_count = 1;
    struct counts counts = {
        .sink = {.thread_begin = count_thread, .enter = count_call, .event = count_event}};
    struct jr_selection selection = {0};
    struct jr_trace *trace = jr_trace_open(&source, error);
    const bool read = trace != NULL &&
                      jr_select(&selection, &reading->filter, jr_trace_catalogue(trace), error) &&
                      jr_replay(trace, &selection, &counts.sink, error);
    progress_clear();
    if (read) {
        print_verdict(reading->output, trace, &selection, &counts);
        *error = *jr_trace_damage(trace);
    } else {
        jr_print_text(reading->output, "unreadable");
    }
    jr_selection_free(&selection);
    jr_trace_close(trace);
}
