/* A sink that writes text in one style, and escapes each hot name only once. */
#ifndef JR_EXPORT_PEN_H
#define JR_EXPORT_PEN_H

#include "output/print.h"
#include "replay/replay.h"

/* Ready for output. */
struct jr_phrase {
    size_t length;
    char text[];
};

struct jr_pen {
    struct jr_sink sink;
    struct jr_output *output;
    enum jr_text_style style;
    /* If given, a live thread's mark is this phrase of its JVM, name and id. */
    const char *thread_pattern;
    /* The rest is set by jr_pen_replay. */
    const struct jr_catalogue *catalogue;
    JR_ARRAY(struct { struct jr_phrase *phrase; }) methods;
};

/* Makes what an export writes for a method, or NULL when out of memory. */
typedef struct jr_phrase *jr_method_phraser(struct jr_pen *pen, uint32_t method);

/*
 * `pattern`, with each `$` replaced by the next of `names`, escaped. The caller frees it.
 * Out of memory, it fails the output and is NULL.
 */
struct jr_phrase *jr_pen_phrase(struct jr_pen *pen, const char *pattern, const char *const *names,
                                size_t count);

/* The phrase of a method's name and descriptor. */
struct jr_phrase *jr_pen_signature(struct jr_pen *pen, const char *pattern, uint32_t method);

/* Writes `thread_pattern` for an event, whether or not its thread is live. */
void jr_pen_event_thread(struct jr_pen *pen, const struct jr_live_thread *thread,
                         const struct jr_event *event);

/* Writes and frees a text, which is NULL if memory ran out. */
void jr_pen_spend(struct jr_pen *pen, char *text);

/* Replays into the pen in time order. */
bool jr_pen_replay(struct jr_pen *pen, struct jr_trace *trace, struct jr_selection *selection);

static inline struct jr_pen *jr_pen_of(struct jr_sink *sink)
{
    return (struct jr_pen *)sink;
}

static inline void jr_pen_write(struct jr_pen *pen, const struct jr_phrase *phrase)
{
    if (phrase != NULL)
        jr_output_write(pen->output, phrase->text, phrase->length);
}

static inline void jr_pen_method(struct jr_pen *pen, uint32_t method, jr_method_phraser *make)
{
    if (!JR_EXTEND(pen->methods, (size_t)method + 1)) {
        jr_fail_memory(pen->output->error);
        return;
    }
    if (pen->methods.items[method].phrase == NULL)
        pen->methods.items[method].phrase = make(pen, method);
    jr_pen_write(pen, pen->methods.items[method].phrase);
}

/* A short text of our own, then a number. */
static inline void jr_pen_number(struct jr_pen *pen, const char *lead, uint64_t number)
{
    const size_t length = strlen(lead);
    char *out = jr_output_reserve(pen->output, length + JR_NUMBER_ROOM);
    pen->output->at = jr_put_decimal(mempcpy(out, lead, length), number);
}

#endif
