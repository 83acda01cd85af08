/* A sink that writes text in one style, and escapes each hot name only once. */
#ifndef JR_EXPORT_PRINTER_H
#define JR_EXPORT_PRINTER_H

#include "output/print.h"
#include "replay/replay.h"

/* Part of a line, escaped once and then copied. */
struct jr_fragment {
    size_t length;
    char text[];
};

struct jr_printer {
    struct jr_sink sink;
    struct jr_output *output;
    enum jr_text_style style;
    /* If given, jr_printer_thread writes this fragment of a thread's JVM, name and id. */
    const char *thread_pattern;
    /* The rest is set by jr_printer_replay. */
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    JR_ARRAY(struct { struct jr_fragment *fragment; }) methods;
};

/* Makes what an export writes for a method, or NULL when out of memory. */
typedef struct jr_fragment *jr_fragment_maker(struct jr_printer *printer, uint32_t method);

/*
 * `pattern`, with each `$` replaced by the next of `names`, escaped. The caller frees it.
 * Out of memory, it fails the output and is NULL.
 */
struct jr_fragment *jr_printer_fragment(struct jr_printer *printer, const char *pattern,
                                        const char *const *names, size_t count);

/* The fragment of a method's name and descriptor. */
struct jr_fragment *jr_printer_signature(struct jr_printer *printer, const char *pattern,
                                         uint32_t method);

/* Writes `thread_pattern` for an event, whether or not its thread is live. */
void jr_printer_event_thread(struct jr_printer *printer, const struct jr_live_thread *thread,
                             const struct jr_event *event);

/* Writes and frees a text, which is NULL if memory ran out. */
void jr_printer_text_and_free(struct jr_printer *printer, char *text);

/* Replays into the printer in time order. */
bool jr_printer_replay(struct jr_printer *printer, struct jr_trace *trace,
                       struct jr_selection *selection);

static inline struct jr_printer *jr_printer_of(struct jr_sink *sink)
{
    return (struct jr_printer *)sink;
}

static inline void jr_printer_write(struct jr_printer *printer, const struct jr_fragment *fragment)
{
    if (fragment != NULL)
        jr_output_write(printer->output, fragment->text, fragment->length);
}

static inline void jr_printer_thread(struct jr_printer *printer,
                                     const struct jr_live_thread *thread)
{
    jr_printer_write(printer, *(struct jr_fragment **)jr_thread_state_of(&printer->sink, thread));
}

static inline void jr_printer_method(struct jr_printer *printer, uint32_t method,
                                     jr_fragment_maker *make)
{
    if (!JR_EXTEND(printer->methods, (size_t)method + 1)) {
        jr_fail_memory(printer->output->error);
        return;
    }
    if (printer->methods.items[method].fragment == NULL)
        printer->methods.items[method].fragment = make(printer, method);
    jr_printer_write(printer, printer->methods.items[method].fragment);
}

/* Writes `lead`, which needs no escaping, and then the number. */
static inline void jr_printer_number(struct jr_printer *printer, const char *lead, uint64_t number)
{
    const size_t length = strlen(lead);
    char *out = jr_output_reserve(printer->output, length + JR_NUMBER_ROOM);
    printer->output->at = jr_put_decimal(mempcpy(out, lead, length), number);
}

#endif
