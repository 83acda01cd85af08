/*
 * The lines of a Pajé file. A row is a container, known by a number that is never reused.
 * Each `char *` parameter is freed here, and is NULL if memory ran out in making it.
 * Failures go to the output's error.
 */
#ifndef JR_PAJE_CANVAS_H
#define JR_PAJE_CANVAS_H

#include "model/catalogue.h"
#include "output/print.h"
#include "paje/edge.h"
#include "paje/schema.h"

enum {
    JR_PROGRAM_ROW = 1
};

/* Part of a line, copied whole and then advanced over by its length. */
struct jr_snippet {
    char text[15];
    uint8_t length;
};

struct jr_canvas {
    struct jr_output *output;
    const struct jr_catalogue *catalogue;
    uint64_t origin;                     /* the time that is written as zero */
    jr_bytes rows;                       /* each one's type; JR_ROW_NONE once it is destroyed */
    JR_ARRAY(struct jr_snippet) methods; /* empty until defined */
    struct jr_map names;
    struct jr_map values; /* the hash of a type and a text, to the number in its alias */
    bool defines_row[JR_ROW_TYPES];
    bool defines_arrow[JR_ARROW_KINDS];
    bool is_at_edge; /* no line is later than a window's start yet */
    uint64_t edge_time;
    struct jr_window_edge edge;
    bool defines_activity[JR_ACTIVITIES];
};

/* Writes the header. */
bool jr_canvas_open(struct jr_canvas *canvas, enum jr_paje_view view);
/* Destroys the rows that are left, if it was opened. */
void jr_canvas_close(struct jr_canvas *canvas, uint64_t time);

/* Zero on failure. The parent of the Program row is zero. */
uint32_t jr_canvas_create(struct jr_canvas *canvas, uint64_t time, enum jr_row_type type,
                          uint32_t parent, char *name);
void jr_canvas_destroy(struct jr_canvas *canvas, uint64_t time, uint32_t row);

/* The alias of a value of a state or event type, which is defined if it is new. */
struct jr_short_text jr_canvas_coloured_value(struct jr_canvas *canvas, const char *type,
                                              char *text, const char *colour);

/* The same, in the colour that its text has in every trace. */
static inline struct jr_short_text jr_canvas_value(struct jr_canvas *canvas, const char *type,
                                                   char *text)
{
    return jr_canvas_coloured_value(canvas, type, text, NULL);
}

/* These too give an alias, which they define at its first use. */
struct jr_short_text jr_canvas_activity(struct jr_canvas *canvas, enum jr_activity activity);
struct jr_short_text jr_canvas_arrow_type(struct jr_canvas *canvas, enum jr_arrow_kind kind);
/* Defines a variable type for Variable rows if it is new, and returns its alias. */
struct jr_short_text jr_canvas_variable(struct jr_canvas *canvas, char *name);

/* Starts a line with its number, time, row and type; `format` gives the rest. */
void jr_canvas_line(struct jr_canvas *canvas, int number, uint64_t time, uint32_t row,
                    const char *type, const char *format, ...)
    __attribute__((format(printf, 6, 7)));

enum {
    JR_LINE_SET_VARIABLE = 8,
    JR_LINE_SET_STATE = 11,
    JR_LINE_PUSH_STATE,
    JR_LINE_POP_STATE,
    JR_LINE_START_LINK,
    JR_LINE_END_LINK,
    JR_LINE_NEW_EVENT,
};

void jr_canvas_push(struct jr_canvas *canvas, uint64_t time, uint32_t row, const char *value);
void jr_canvas_pop(struct jr_canvas *canvas, uint64_t time, uint32_t row);
/* Its value is not defined first, so that any number of different texts costs no memory. */
void jr_canvas_instant(struct jr_canvas *canvas, uint64_t time, uint32_t row, const char *type,
                       char *text);

/* The rest draws calls, the hot path. `place` is from jr_canvas_call_place. */
struct jr_snippet jr_canvas_call_place(uint32_t row);
void jr_canvas_define_method(struct jr_canvas *canvas, uint32_t method);
/* The slow way, for a window's edge. `alias` is NULL for an exit. */
void jr_canvas_call_at_edge(struct jr_canvas *canvas, uint64_t time, const struct jr_snippet *place,
                            const struct jr_snippet *alias);

static inline char *jr_put_snippet(char *out, const struct jr_snippet *snippet)
{
    memcpy(out, snippet, sizeof *snippet);
    return out + snippet->length;
}

static inline char *jr_canvas_begin_call_line(struct jr_canvas *canvas, const char number[4],
                                              uint64_t time, const struct jr_snippet *place)
{
    char *out = jr_output_reserve(canvas->output, 2 * (JR_NUMBER_ROOM + sizeof *place));
    memcpy(out, number, 4);
    return jr_put_snippet(jr_put_seconds(out + 3, time - canvas->origin), place);
}

static inline void jr_canvas_enter(struct jr_canvas *canvas, uint64_t time,
                                   const struct jr_snippet *place, uint32_t method)
{
    const struct jr_snippet *alias = &canvas->methods.items[method];
    if (__builtin_expect(alias->length == 0, 0))
        jr_canvas_define_method(canvas, method);
    if (__builtin_expect(canvas->is_at_edge, 0))
        jr_canvas_call_at_edge(canvas, time, place, alias);
    else
        canvas->output->at =
            jr_put_snippet(jr_canvas_begin_call_line(canvas, "12 ", time, place), alias);
}

static inline void jr_canvas_leave(struct jr_canvas *canvas, uint64_t time,
                                   const struct jr_snippet *place)
{
    if (__builtin_expect(canvas->is_at_edge, 0)) {
        jr_canvas_call_at_edge(canvas, time, place, NULL);
        return;
    }
    char *out = jr_canvas_begin_call_line(canvas, "13 ", time, place);
    *out++ = '\n';
    canvas->output->at = out;
}

#endif
