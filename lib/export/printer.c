#include "export/printer.h"

#include <stdlib.h>

static bool append_escaped(jr_bytes *bytes, const char *name, enum jr_text_style style)
{
    char *escaped = name != NULL ? jr_text_escape(name, style) : NULL;
    const bool done = escaped != NULL && jr_bytes_append(bytes, escaped, strlen(escaped));
    free(escaped);
    return done;
}

struct jr_fragment *jr_printer_fragment(struct jr_printer *printer, const char *pattern,
                                        const char *const *names, size_t count)
{
    jr_bytes bytes = {0};
    bool done = JR_EXTEND(bytes, sizeof(struct jr_fragment));
    for (size_t next = 0; done && *pattern != '\0'; pattern++)
        done = *pattern == '$' && next < count
                   ? append_escaped(&bytes, names[next++], printer->style)
                   : jr_bytes_append(&bytes, pattern, 1);
    if (!done) {
        free(bytes.items);
        jr_fail_memory(printer->output->error);
        return NULL;
    }
    struct jr_fragment *fragment = (void *)bytes.items;
    fragment->length = bytes.count - sizeof *fragment;
    return fragment;
}

struct jr_fragment *jr_printer_signature(struct jr_printer *printer, const char *pattern,
                                         uint32_t method)
{
    const struct jr_method *entry = &printer->catalogue->methods.items[method];
    const char *const names[] = {entry->label, jr_name(printer->catalogue, entry->descriptor)};
    return jr_printer_fragment(printer, pattern, names, JR_COUNT(names));
}

static struct jr_fragment *thread_fragment(struct jr_printer *printer, uint32_t thread)
{
    const struct jr_thread *entry = &printer->catalogue->threads.items[thread];
    struct jr_short_text spare;
    char id[JR_NUMBER_ROOM];
    *jr_put_decimal(id, entry->java_id) = '\0';
    const char *name = entry->kind == JR_THREAD_SYSTEM ? "(JVM)" : jr_thread_label(entry, &spare);
    const char *const names[] = {printer->catalogue->jvms.items[entry->jvm].label, name, id};
    return jr_printer_fragment(printer, printer->thread_pattern, names, JR_COUNT(names));
}

void jr_printer_event_thread(struct jr_printer *printer, const struct jr_live_thread *thread,
                             const struct jr_event *event)
{
    if (thread != NULL) {
        jr_printer_thread(printer, thread);
        return;
    }
    struct jr_fragment *own = thread_fragment(printer, event->thread);
    jr_printer_write(printer, own);
    free(own);
}

void jr_printer_text_and_free(struct jr_printer *printer, char *text)
{
    if (text == NULL)
        jr_fail_memory(printer->output->error);
    else
        jr_print_escaped(printer->output, text, printer->style);
    free(text);
}

static void name_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    *(struct jr_fragment **)jr_thread_state_of(sink, thread) =
        thread_fragment(jr_printer_of(sink), thread->id);
}

static void forget_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    free(*(struct jr_fragment **)jr_thread_state_of(sink, thread));
}

bool jr_printer_replay(struct jr_printer *printer, struct jr_trace *trace,
                       struct jr_selection *selection)
{
    printer->catalogue = jr_trace_catalogue(trace);
    printer->selection = selection;
    printer->sink.ordered = true;
    if (printer->thread_pattern != NULL) {
        printer->sink.thread_state_size = sizeof(struct jr_fragment *);
        printer->sink.thread_begin = name_thread;
        printer->sink.thread_end = forget_thread;
    }
    const bool done = jr_replay(trace, selection, &printer->sink, printer->output->error);
    for (size_t i = 0; i < printer->methods.count; i++)
        free(printer->methods.items[i].fragment);
    free(printer->methods.items);
    return done;
}
