#include "export/pen.h"

#include <stdlib.h>

static bool append_escaped(jr_bytes *bytes, const char *name, enum jr_text_style style)
{
    char *escaped = name != NULL ? jr_text_escape(name, style) : NULL;
    const bool done = escaped != NULL && jr_bytes_append(bytes, escaped, strlen(escaped));
    free(escaped);
    return done;
}

struct jr_phrase *jr_pen_phrase(struct jr_pen *pen, const char *pattern, const char *const *names,
                                size_t count)
{
    jr_bytes bytes = {0};
    bool done = JR_EXTEND(bytes, sizeof(struct jr_phrase));
    for (size_t next = 0; done && *pattern != '\0'; pattern++)
        done = *pattern == '$' && next < count ? append_escaped(&bytes, names[next++], pen->style)
                                               : jr_bytes_append(&bytes, pattern, 1);
    if (!done) {
        free(bytes.items);
        jr_fail_memory(pen->output->error);
        return NULL;
    }
    struct jr_phrase *phrase = (void *)bytes.items;
    phrase->length = bytes.count - sizeof *phrase;
    return phrase;
}

struct jr_phrase *jr_pen_signature(struct jr_pen *pen, const char *pattern, uint32_t method)
{
    const struct jr_method *entry = &pen->catalogue->methods.items[method];
    const char *const names[] = {entry->label, jr_name(pen->catalogue, entry->descriptor)};
    return jr_pen_phrase(pen, pattern, names, JR_COUNT(names));
}

static struct jr_phrase *thread_phrase(struct jr_pen *pen, uint32_t thread)
{
    const struct jr_thread *entry = &pen->catalogue->threads.items[thread];
    struct jr_short_text spare;
    char id[JR_NUMBER_ROOM];
    *jr_put_decimal(id, entry->java_id) = '\0';
    const char *name = entry->kind == JR_THREAD_SYSTEM ? "(JVM)" : jr_thread_label(entry, &spare);
    const char *const names[] = {pen->catalogue->jvms.items[entry->jvm].label, name, id};
    return jr_pen_phrase(pen, pen->thread_pattern, names, JR_COUNT(names));
}

void jr_pen_event_thread(struct jr_pen *pen, const struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    struct jr_phrase *own = thread == NULL ? thread_phrase(pen, event->thread) : NULL;
    jr_pen_write(pen, thread != NULL ? thread->mark : own);
    free(own);
}

void jr_pen_spend(struct jr_pen *pen, char *text)
{
    if (text == NULL)
        jr_fail_memory(pen->output->error);
    else
        jr_print_escaped(pen->output, text, pen->style);
    free(text);
}

static void name_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    thread->mark = thread_phrase(jr_pen_of(sink), thread->id);
}

static void forget_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)sink, (void)time;
    free(thread->mark);
}

bool jr_pen_replay(struct jr_pen *pen, struct jr_trace *trace, struct jr_selection *selection)
{
    pen->catalogue = jr_trace_catalogue(trace);
    pen->sink.ordered = true;
    if (pen->thread_pattern != NULL) {
        pen->sink.thread_begin = name_thread;
        pen->sink.thread_end = forget_thread;
    }
    const bool done = jr_replay(trace, selection, &pen->sink, pen->output->error);
    for (size_t i = 0; i < pen->methods.count; i++)
        free(pen->methods.items[i].phrase);
    free(pen->methods.items);
    return done;
}
