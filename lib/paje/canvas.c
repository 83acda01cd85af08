#include "paje/canvas.h"

#include "base/hash.h"
#include "paje/names.h"
#include "timeline/caption.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROW_SCOPE = 0,
    /* So that a row's alias fits a snippet. */
    MOST_ROWS = 1000000000,
    LINE_ROOM = 2 * sizeof(struct jr_paje_name)
};

static struct jr_short_text seconds(const struct jr_canvas *canvas, uint64_t time)
{
    struct jr_short_text text;
    *jr_put_seconds(text.text, time - canvas->origin) = '\0';
    return text;
}

static void leave_edge_before(struct jr_canvas *canvas, uint64_t time)
{
    if (canvas->is_at_edge && time > canvas->edge_time) {
        canvas->is_at_edge = false;
        jr_edge_release(&canvas->edge, canvas->output);
    }
}

static void clear_at_edge(struct jr_canvas *canvas, uint32_t row)
{
    while (jr_edge_pop(&canvas->edge, row))
        continue;
}

bool jr_canvas_open(struct jr_canvas *canvas, enum jr_paje_view view)
{
    if (!JR_EXTEND(canvas->rows, 1) ||
        !JR_EXTEND(canvas->methods, canvas->catalogue->methods.count))
        return jr_fail_memory(canvas->output->error);
    jr_paje_write_schema(canvas->output, view);
    return true;
}

void jr_canvas_close(struct jr_canvas *canvas, uint64_t time)
{
    for (size_t row = canvas->rows.count; row-- > 0;)
        jr_canvas_destroy(canvas, time, (uint32_t)row);
    leave_edge_before(canvas, UINT64_MAX);
    free(canvas->rows.items);
    free(canvas->methods.items);
    jr_map_free(&canvas->names);
    jr_map_free(&canvas->values);
}

/* Frees the text. */
static bool clean(struct jr_canvas *canvas, struct jr_paje_name *name, char *text, bool of_row)
{
    const bool done = text != NULL && jr_paje_name_clean(name, text, of_row);
    free(text);
    if (!done)
        jr_fail_memory(canvas->output->error);
    return done;
}

static bool claim(struct jr_canvas *canvas, struct jr_paje_name *name, uint32_t scope)
{
    return jr_paje_name_claim(name, &canvas->names, scope) || jr_fail_memory(canvas->output->error);
}

uint32_t jr_canvas_create(struct jr_canvas *canvas, uint64_t time, enum jr_row_type type,
                          uint32_t parent, char *name)
{
    const uint32_t row = (uint32_t)canvas->rows.count;
    struct jr_paje_name shown;
    if (!clean(canvas, &shown, name, true) || !claim(canvas, &shown, ROW_SCOPE))
        return 0;
    if (row == MOST_ROWS || !JR_PUSH(canvas->rows, (uint8_t)type)) {
        jr_fail_memory(canvas->output->error);
        return 0;
    }
    if (type > JR_ROW_PATH && !canvas->defines_row[type])
        jr_paje_define_row(canvas->output, type);
    canvas->defines_row[type] = true;
    leave_edge_before(canvas, time);
    jr_print(canvas->output, "6 %s c%u %s %s%u \"%s\"\n", seconds(canvas, time).text, row,
             jr_row_infos[type].alias, parent != 0 ? "c" : "", parent, shown.text);
    return row;
}

void jr_canvas_destroy(struct jr_canvas *canvas, uint64_t time, uint32_t row)
{
    uint8_t *type = &canvas->rows.items[row];
    leave_edge_before(canvas, time);
    clear_at_edge(canvas, row);
    if (*type != JR_ROW_NONE)
        jr_print(canvas->output, "7 %s %s c%u\n", seconds(canvas, time).text,
                 jr_row_infos[*type].alias, row);
    *type = JR_ROW_NONE;
}

static uint32_t scope_of(const char *type)
{
    return (uint32_t)((uint8_t)type[0] << 8 | (uint8_t)type[1]);
}

/* PajeNG fails on a value that is named like the alias of another. */
static void avoid_aliases(struct jr_paje_name *name)
{
    const size_t digits = strspn(name->text + 1, "0123456789");
    if (name->text[0] == 'v' && digits > 0 && name->text[1 + digits] == '\0')
        memcpy(name->text + 1 + digits, "_", sizeof "_");
}

static struct jr_short_text alias_of(char letter, uint64_t number)
{
    struct jr_short_text alias = {{letter}};
    *jr_put_decimal(alias.text + 1, number) = '\0';
    return alias;
}

/* `line` is the number of the definition: of a value, or of a variable type. */
static void define(struct jr_canvas *canvas, int line, uint64_t number, const char *type,
                   char *text, const char *colour)
{
    struct jr_paje_name name;
    if (!clean(canvas, &name, text, false))
        return;
    avoid_aliases(&name);
    const struct jr_paje_colour own = jr_paje_colour_of(name.text);
    if (claim(canvas, &name, scope_of(type)))
        jr_print(canvas->output, "%d %s %s \"%s\" \"%s\"\n", line, alias_of('v', number).text, type,
                 name.text, colour != NULL ? colour : own.text);
}

static struct jr_short_text define_once(struct jr_canvas *canvas, int line, const char *type,
                                        char *text, const char *colour)
{
    const uint64_t key = jr_hash_text(text != NULL ? text : "", scope_of(type));
    uint64_t number = jr_map_get(&canvas->values, key);
    if (number != 0 && text != NULL) {
        free(text);
        return alias_of('v', number);
    }
    /* The lower numbers are the methods'. */
    number = canvas->methods.count + canvas->values.count;
    if (!jr_map_set(&canvas->values, key, number))
        jr_fail_memory(canvas->output->error);
    define(canvas, line, number, type, text, colour);
    return alias_of('v', number);
}

struct jr_short_text jr_canvas_coloured_value(struct jr_canvas *canvas, const char *type,
                                              char *text, const char *colour)
{
    return define_once(canvas, 5, type, text, colour);
}

struct jr_short_text jr_canvas_activity(struct jr_canvas *canvas, enum jr_activity activity)
{
    if (!canvas->defines_activity[activity])
        jr_paje_define_activity(canvas->output, activity);
    canvas->defines_activity[activity] = true;
    return alias_of('t', activity);
}

struct jr_short_text jr_canvas_arrow_type(struct jr_canvas *canvas, enum jr_arrow_kind kind)
{
    if (kind > JR_ARROW_MESSAGE && !canvas->defines_arrow[kind])
        jr_paje_define_arrow(canvas->output, kind);
    canvas->defines_arrow[kind] = true;
    return alias_of('L', kind);
}

struct jr_short_text jr_canvas_variable(struct jr_canvas *canvas, char *name)
{
    return define_once(canvas, 1, jr_row_infos[JR_ROW_VARIABLE].alias, name, NULL);
}

static struct jr_snippet snippet_of(const char *before, uint32_t number, const char *after)
{
    char text[2 * JR_NUMBER_ROOM] = "";
    const char *end = stpcpy(jr_put_decimal(stpcpy(text, before), number), after);
    struct jr_snippet snippet = {.length = (uint8_t)(end - text)};
    memcpy(snippet.text, text, sizeof snippet.text);
    return snippet;
}

struct jr_snippet jr_canvas_call_place(uint32_t row)
{
    return snippet_of(" c", row, " ME");
}

void jr_canvas_define_method(struct jr_canvas *canvas, uint32_t method)
{
    define(canvas, 5, method, "ME", jr_method_caption(canvas->catalogue, method), NULL);
    canvas->methods.items[method] = snippet_of(" v", method, "\n");
}

void jr_canvas_line(struct jr_canvas *canvas, int number, uint64_t time, uint32_t row,
                    const char *type, const char *format, ...)
{
    leave_edge_before(canvas, time);
    char *const line = jr_output_reserve(canvas->output, LINE_ROOM);
    char *out =
        jr_put_seconds(stpcpy(jr_put_decimal(line, (uint64_t)number), " "), time - canvas->origin);
    out = stpcpy(stpcpy(jr_put_decimal(stpcpy(out, " c"), row), " "), type);
    va_list arguments;
    va_start(arguments, format);
    out += vsprintf(out, format, arguments);
    va_end(arguments);
    if (!canvas->is_at_edge || number < JR_LINE_SET_STATE || number > JR_LINE_POP_STATE) {
        canvas->output->at = out;
        return;
    }
    if (number == JR_LINE_SET_STATE)
        clear_at_edge(canvas, row);
    if (number == JR_LINE_POP_STATE)
        jr_edge_pop(&canvas->edge, row);
    else if (!jr_edge_push(&canvas->edge, row, line, (size_t)(out - line)))
        jr_fail_memory(canvas->output->error);
}

void jr_canvas_call_at_edge(struct jr_canvas *canvas, uint64_t time, const struct jr_snippet *place,
                            const struct jr_snippet *alias)
{
    const uint32_t row = (uint32_t)strtoul(place->text + strlen(" c"), NULL, 10);
    if (alias != NULL)
        jr_canvas_line(canvas, JR_LINE_PUSH_STATE, time, row, "ME", "%.*s", alias->length,
                       alias->text);
    else
        jr_canvas_line(canvas, JR_LINE_POP_STATE, time, row, "ME", "\n");
}

static const char *state_type(const struct jr_canvas *canvas, uint32_t row)
{
    /* Only a row whose creation failed has none. */
    const char *alias = jr_row_infos[canvas->rows.items[row]].state_alias;
    return alias != NULL ? alias : "";
}

void jr_canvas_push(struct jr_canvas *canvas, uint64_t time, uint32_t row, const char *value)
{
    jr_canvas_line(canvas, JR_LINE_PUSH_STATE, time, row, state_type(canvas, row), " %s\n", value);
}

void jr_canvas_pop(struct jr_canvas *canvas, uint64_t time, uint32_t row)
{
    jr_canvas_line(canvas, JR_LINE_POP_STATE, time, row, state_type(canvas, row), "\n");
}

void jr_canvas_instant(struct jr_canvas *canvas, uint64_t time, uint32_t row, const char *type,
                       char *text)
{
    struct jr_paje_name name;
    if (clean(canvas, &name, text, false))
        jr_canvas_line(canvas, JR_LINE_NEW_EVENT, time, row, type, " \"%s\"\n", name.text);
}
