#include "export/export.h"

#include "base/strings.h"
#include "base/wall_time.h"
#include "export/printer.h"
#include "format/varint.h"
#include "model/site.h"
#include "timeline/caption.h"

#include <inttypes.h>

struct dump {
    struct jr_printer printer;
    bool prints_wall_clock;
};

static void write_time(struct jr_printer *printer, uint64_t time)
{
    if (((struct dump *)printer)->prints_wall_clock)
        jr_print_text(printer->output, jr_format_wall_time(printer->catalogue->origin + time).text);
    else
        printer->output->at =
            jr_put_seconds(jr_output_reserve(printer->output, JR_NUMBER_ROOM), time);
}

static struct jr_fragment *method_details(struct jr_printer *printer, uint32_t id)
{
    return jr_printer_signature(printer, "\tmethod=$\tdescriptor=$", id);
}

static void write_call(struct jr_printer *printer, const struct jr_live_thread *thread,
                       const struct jr_frame *frame, const char *event)
{
    jr_printer_thread(printer, thread);
    jr_print_text(printer->output, event);
    jr_printer_method(printer, frame->method, method_details);
    jr_printer_number(printer, "\tdepth=", thread->depth);
    if (frame->receiver != 0)
        jr_printer_number(printer, "\treceiver=", frame->receiver);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_printer *printer = jr_printer_of(sink);
    write_time(printer, frame->start);
    write_call(printer, thread, frame, "enter");
    jr_print_text(printer->output, "\n");
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct jr_printer *printer = jr_printer_of(sink);
    write_time(printer, time);
    write_call(printer, thread, frame, "exit");
    jr_printer_number(printer, "\tduration_ns=", time - frame->start);
    jr_print_text(printer->output, "\thow=");
    jr_print_text(printer->output, jr_exit_word(how));
    jr_print_text(printer->output, "\n");
}

/* For the caller to free. */
static char *field_text(const struct jr_printer *printer, const struct jr_event *event,
                        enum jr_field_type type, uint64_t value)
{
    const struct jr_catalogue *catalogue = printer->catalogue;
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
    case JR_FIELD_FRAME:
        return jr_site_label(catalogue,
                             jr_site_of(catalogue, value, 0, printer->selection->methods));
    default:
        if (jr_field_table(type) != JR_TABLE_NONE)
            return jr_sprintf("%" PRIu64, value);
        return strdup(jr_value_name(type, value));
    }
}

static void write_field(struct jr_printer *printer, const struct jr_event *event, size_t index)
{
    const struct jr_field_info *field = &jr_event_infos[event->kind].fields[index];
    const uint64_t value = event->field[index];
    const bool is_id =
        jr_field_table(field->type) != JR_TABLE_NONE || field->type == JR_FIELD_OBJECT;
    /* Few stacks are inferred, so only those are marked. */
    if (value == 0 && (is_id || jr_has_suffix(field->name, "inferred")))
        return;
    jr_print(printer->output, "\t%s%s=", field->name,
             field->type == JR_FIELD_DURATION ? "_ns" : "");
    jr_printer_text_and_free(printer, field_text(printer, event, field->type, value));
    if (field->type == JR_FIELD_THREAD || field->type == JR_FIELD_JAVA_THREAD)
        jr_print(printer->output, "\t%s_id=%" PRIu64, field->name,
                 printer->catalogue->threads.items[value].java_id);
}

/* They are in hexadecimal, as in a traceparent header, so that a search for one finds it. */
static void write_trace_ids(struct jr_printer *printer, const uint64_t *ids, bool has_parent)
{
    if ((ids[0] | ids[1]) != 0)
        jr_print(printer->output, "\ttrace_id=%016" PRIx64 "%016" PRIx64, ids[0], ids[1]);
    if (has_parent && ids[2] != 0)
        jr_print(printer->output, "\tparent_span=%016" PRIx64, ids[2]);
}

static void write_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    struct jr_printer *printer = jr_printer_of(sink);
    write_time(printer, event->time);
    jr_printer_event_thread(printer, thread, event);
    jr_print_text(printer->output, jr_event_word(event->kind).text);
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    const bool has_ids = event->kind == JR_EVENT_REQUEST || event->kind == JR_EVENT_REQUEST_CALLER;
    for (size_t i = 0; i < info->field_count; i++) {
        if (has_ids && strcmp(info->fields[i].name, "trace_high") == 0) {
            write_trace_ids(printer, &event->field[i], event->kind == JR_EVENT_REQUEST);
            i += event->kind == JR_EVENT_REQUEST ? 2 : 1;
        } else {
            write_field(printer, event, i);
        }
    }
    if (event->text_length > 0) {
        jr_print_text(printer->output, "\ttext=");
        jr_printer_text_and_free(printer, strndup(event->text, event->text_length));
    }
    jr_print_text(printer->output, "\n");
}

static void export_events(const struct jr_export_job *job)
{
    struct dump dump = {{.sink = {.enter = enter, .leave = leave, .event = write_event},
                         .output = job->output,
                         .style = JR_TEXT_PRINTABLE,
                         .thread_pattern = "\t$\t$\t$\t"},
                        (job->options & JR_EXPORT_WALL_CLOCK) != 0};
    if (dump.prints_wall_clock && jr_trace_catalogue(job->trace)->origin == 0)
        jr_fail(job->output->error, JR_ERROR_USAGE, "--wall-clock: this trace's clock was not set");
    else
        jr_printer_replay(&dump.printer, job->trace, job->selection);
}

const struct jr_export jr_dump_export = {"dump", "one line an event", JR_EXPORT_WALL_CLOCK,
                                         .write = export_events};
