#include "export/export.h"

#include "base/strings.h"
#include "export/pen.h"
#include "format/varint.h"
#include "timeline/caption.h"

#include <inttypes.h>

static void write_time(struct jr_pen *pen, uint64_t time)
{
    pen->output->at = jr_put_seconds(jr_output_reserve(pen->output, JR_NUMBER_ROOM), time);
}

static struct jr_phrase *method_details(struct jr_pen *pen, uint32_t id)
{
    return jr_pen_signature(pen, "\tmethod=$\tdescriptor=$", id);
}

static void write_call(struct jr_pen *pen, const struct jr_live_thread *thread,
                       const struct jr_frame *frame, const char *event)
{
    jr_pen_write(pen, thread->mark);
    jr_print_text(pen->output, event);
    jr_pen_method(pen, frame->method, method_details);
    jr_pen_number(pen, "\tdepth=", thread->depth);
    if (frame->receiver != 0)
        jr_pen_number(pen, "\treceiver=", frame->receiver);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_pen *pen = jr_pen_of(sink);
    write_time(pen, frame->start);
    write_call(pen, thread, frame, "enter");
    jr_print_text(pen->output, "\n");
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct jr_pen *pen = jr_pen_of(sink);
    write_time(pen, time);
    write_call(pen, thread, frame, "exit");
    jr_pen_number(pen, "\tduration_ns=", time - frame->start);
    jr_print_text(pen->output, "\thow=");
    jr_print_text(pen->output, jr_exit_word(how));
    jr_print_text(pen->output, "\n");
}

/* For the caller to free. */
static char *field_text(const struct jr_catalogue *catalogue, const struct jr_event *event,
                        enum jr_field_type type, uint64_t value)
{
    struct jr_short_text spare;
    switch (type) {
    case JR_FIELD_NUMBER:
    case JR_FIELD_DURATION:
    case JR_FIELD_OBJECT:
        return jr_sprintf("%" PRIu64, value);
    case JR_FIELD_SIGNED:
        return jr_sprintf("%" PRId64, jr_unzigzag(value));
    case JR_FIELD_DOUBLE:
        return jr_sprintf("%.15g", jr_event_level(event));
    case JR_FIELD_NAME:
        return strdup(jr_name(catalogue, value));
    case JR_FIELD_METHOD:
        return strdup(catalogue->methods.items[value].label);
    case JR_FIELD_THREAD:
    case JR_FIELD_JAVA_THREAD:
        return strdup(jr_thread_label(&catalogue->threads.items[value], &spare));
    case JR_FIELD_LOCK:
        return jr_lock_label(catalogue, value);
    case JR_FIELD_PROBE:
        return jr_probe_caption(catalogue, value);
    default:
        if (jr_field_table(type) != JR_TABLE_NONE)
            return jr_sprintf("%" PRIu64, value);
        return strdup(jr_value_name(type, value));
    }
}

static void write_field(struct jr_pen *pen, const struct jr_event *event, size_t index)
{
    const struct jr_field_info *field = &jr_event_infos[event->kind].fields[index];
    const uint64_t value = event->field[index];
    const bool is_id =
        jr_field_table(field->type) != JR_TABLE_NONE || field->type == JR_FIELD_OBJECT;
    if (is_id && value == 0)
        return;
    jr_print(pen->output, "\t%s%s=", field->name, field->type == JR_FIELD_DURATION ? "_ns" : "");
    jr_pen_spend(pen, field_text(pen->catalogue, event, field->type, value));
    if (field->type == JR_FIELD_THREAD || field->type == JR_FIELD_JAVA_THREAD)
        jr_print(pen->output, "\t%s_id=%" PRIu64, field->name,
                 pen->catalogue->threads.items[value].java_id);
}

static void write_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    struct jr_pen *pen = jr_pen_of(sink);
    write_time(pen, event->time);
    jr_pen_event_thread(pen, thread, event);
    jr_print_text(pen->output, jr_event_word(event->kind).text);
    for (size_t i = 0; i < jr_event_infos[event->kind].field_count; i++)
        write_field(pen, event, i);
    if (event->text_length > 0) {
        jr_print_text(pen->output, "\ttext=");
        jr_pen_spend(pen, strndup(event->text, event->text_length));
    }
    jr_print_text(pen->output, "\n");
}

bool jr_export_dump(struct jr_trace *trace, struct jr_selection *selection,
                    struct jr_output *output)
{
    struct jr_pen pen = {
        .sink = {.enter = enter, .leave = leave, .event = write_event},
        .output = output,
        .style = JR_TEXT_PRINTABLE,
        .thread_pattern = "\t$\t$\t$\t",
    };
    return jr_pen_replay(&pen, trace, selection);
}
