/* Names the filled rows, colours their phases, and writes their lines in time order. */
#include "paje/fit/fit.h"

#include "base/heap.h"
#include "base/strings.h"
#include "paje/canvas.h"
#include "paje/names.h"
#include "timeline/caption.h"
#include "timeline/pools.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Rarer phases share one value, which bounds the file whatever the length of their names. */
    MOST_PHASES = 1000,
    /* For a place in the legend, a server's routes outweigh the phases of its start. */
    ROUTE_WEIGHT = 16
};

struct line {
    int number;
    uint32_t row;
    char type[12];
    char rest[36];
};

struct drawing {
    const struct jr_fit *fit;
    struct jr_canvas canvas;
    struct jr_map taken; /* see jr_paje_legible_name */
    uint32_t containers[JR_FIT_ROWS];
    struct jr_map jvm_containers;
    /* By row type and value, a phase's place in `aliases` plus one. */
    struct jr_map phases;
    JR_ARRAY(struct jr_short_text) aliases;
    JR_ARRAY(struct line) lines;
    jr_heap times; /* with indexes into `lines` */
};

__attribute__((format(printf, 6, 7))) static void add_line(struct drawing *drawing, int number,
                                                           uint64_t time, uint32_t row,
                                                           const char *type, const char *format,
                                                           ...)
{
    struct line line = {number, .row = row};
    (void)snprintf(line.type, sizeof line.type, "%s", type);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line.rest, sizeof line.rest, format, arguments);
    va_end(arguments);
    if (!jr_heap_push(&drawing->times, time, drawing->lines.count) ||
        !JR_PUSH(drawing->lines, line))
        jr_fail_memory(drawing->fit->error);
}

/* Frees the name. */
static uint32_t create(struct drawing *drawing, enum jr_row_type type, uint32_t parent, char *name,
                       const char *suffix)
{
    char *legible = name != NULL ? jr_paje_legible_name(&drawing->taken, name, suffix) : NULL;
    free(name);
    return jr_canvas_create(&drawing->canvas, drawing->fit->selection->from, type, parent, legible);
}

/* The text, which this frees, from its last dot on. */
static char *last_part(char *text)
{
    const char *dot = text != NULL ? strrchr(text, '.') : NULL;
    if (dot != NULL && dot[1] != '\0')
        memmove(text, dot + 1, strlen(dot + 1) + 1);
    return text;
}

static uint32_t jvm_container(struct drawing *drawing, uint32_t id)
{
    const struct jr_jvm *jvm = &drawing->fit->catalogue->jvms.items[id];
    const char *main_class = jr_name(drawing->fit->catalogue, jvm->main_class);
    const char *start = strrchr(main_class, jr_has_suffix(main_class, ".jar") ? '/' : '.');
    uint32_t container = (uint32_t)jr_map_get(&drawing->jvm_containers, id);
    if (container != 0)
        return container;
    container = create(drawing, JR_ROW_JVM, JR_PROGRAM_ROW,
                       strdup(jvm->label + (start != NULL ? start + 1 - main_class : 0)), "");
    if (container != 0 && !jr_map_set(&drawing->jvm_containers, id, container))
        jr_fail_memory(drawing->fit->error);
    return container;
}

/* `name` is what is left of its thread's name, if it has a thread. */
static uint32_t create_row(struct drawing *drawing, const struct jr_fit_row *row, const char *name)
{
    const struct jr_catalogue *catalogue = drawing->fit->catalogue;
    const uint32_t jvm = jvm_container(drawing, row->jvm);
    struct jr_short_text spare;
    switch (row->type) {
    case JR_ROW_THREAD:
        return create(drawing, row->type, jvm, strdup(name), "");
    case JR_ROW_STACK:
        return create(drawing, row->type, jvm, strdup(name), " stack");
    case JR_ROW_REQUESTS:
        return create(drawing, row->type, jvm, strdup(name), " requests");
    case JR_ROW_VARIABLE:
        name = jr_thread_label(&catalogue->threads.items[row->id], &spare);
        return create(drawing, row->type, jvm,
                      jr_sprintf("all %.*s*", (int)jr_pool_name_length(name), name), "");
    case JR_ROW_MONITOR:
        return create(drawing, row->type, jvm, last_part(jr_lock_label(catalogue, row->id)), "");
    case JR_ROW_NOTICE:
        return create(
            drawing, row->type, jvm,
            jr_sprintf("INCOMPLETE: %s", jr_jvm_shortfall(&catalogue->jvms.items[row->jvm])), "");
    default:
        return create(drawing, row->type, jvm, strdup(jr_row_infos[row->type].name), "");
    }
}

static void create_rows(struct drawing *drawing)
{
    const struct jr_fit *fit = drawing->fit;
    struct jr_pool_member members[JR_FIT_ROWS];
    size_t cuts[JR_FIT_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < fit->row_count; i++)
        if (fit->rows[i].type == JR_ROW_THREAD)
            members[count++].thread = fit->rows[i].id;
    if (!jr_shorten_names(fit->catalogue, members, count, cuts)) {
        jr_fail_memory(fit->error);
        return;
    }
    struct jr_short_text spare;
    const char *name = "";
    for (size_t i = 0, threads = 0; i < fit->row_count; i++) {
        const struct jr_fit_row *row = &fit->rows[i];
        if (row->type == JR_ROW_THREAD)
            name =
                jr_thread_label(&fit->catalogue->threads.items[row->id], &spare) + cuts[threads++];
        drawing->containers[i] = create_row(drawing, row, name);
    }
}

static bool shows_phases(const struct jr_fit_row *row)
{
    return row->type == JR_ROW_STACK || row->type == JR_ROW_REQUESTS;
}

static bool rank_phases(const struct jr_fit *fit, jr_heap *ranking)
{
    struct jr_map totals = {0};
    bool fits = true;
    for (const struct jr_fit_row *row = fit->rows; row < fit->rows + fit->row_count; row++) {
        const uint64_t weight = row->type == JR_ROW_REQUESTS ? ROUTE_WEIGHT : 1;
        for (size_t i = 0; fits && shows_phases(row) && i < row->strip.states.count; i++) {
            const struct jr_strip_state *state = &row->strip.states.items[i];
            const uint64_t key = jr_map_pair(row->type, state->value);
            fits = jr_map_set(&totals, key,
                              jr_map_get(&totals, key) + weight * (state->end - state->start));
        }
    }
    for (size_t i = 0; fits && i < totals.capacity; i++)
        if (totals.slots[i].value != 0)
            fits = jr_heap_push(ranking, UINT64_MAX - totals.slots[i].value, totals.slots[i].key);
    jr_map_free(&totals);
    return fits;
}

/* ViTE writes no text on a state, so rows at the bottom name the colours of the largest phases. */
static void add_to_legend(struct drawing *drawing, uint32_t *legend, char *name, char *caption,
                          const char *colour)
{
    const struct jr_selection *window = drawing->fit->selection;
    if (*legend == 0)
        *legend = create(drawing, JR_ROW_JVM, JR_PROGRAM_ROW, strdup("Legend"), "");
    const uint32_t row = create(drawing, JR_ROW_LEGEND, *legend, name, "");
    add_line(drawing, JR_LINE_PUSH_STATE, window->from, row, "YS", " %s\n",
             jr_canvas_coloured_value(&drawing->canvas, "YS", caption, colour).text);
    add_line(drawing, JR_LINE_POP_STATE, window->from + (window->to - window->from) / 25, row, "YS",
             "\n");
}

/* A phase's key is its row's type, and its method or route. */
static char *phase_caption(const struct jr_catalogue *catalogue, uint64_t key)
{
    return key >> 32 == JR_ROW_STACK ? jr_method_caption(catalogue, (uint32_t)key)
                                     : strdup(jr_name(catalogue, (uint32_t)key));
}

static char *legend_name(const struct jr_catalogue *catalogue, uint64_t key)
{
    if (key >> 32 == JR_ROW_REQUESTS) {
        const char *route = jr_name(catalogue, (uint32_t)key);
        return strdup(strchr(route, '/') != NULL ? strchr(route, '/') : route);
    }
    const struct jr_method *method = &catalogue->methods.items[(uint32_t)key];
    const char *name = jr_name(catalogue, method->name);
    return *name == '<' ? last_part(strdup(jr_name(catalogue, method->class_name)))
                        : jr_sprintf("%s()", name);
}

static void define_phases(struct drawing *drawing)
{
    static const char *const colours[JR_FIT_LEGEND] = {
        "0.15 0.72 0.20", "0.85 0.10 0.75", "0.62 1.00 0.65",
        "0.00 0.42 0.35", "0.10 0.95 0.90", "0.48 0.42 0.12",
    };
    const struct jr_fit *fit = drawing->fit;
    jr_heap ranking = {0};
    bool fits = rank_phases(fit, &ranking);
    const bool has_others = ranking.count > JR_FIT_LEGEND;
    uint32_t legend = 0;
    for (size_t rank = 0; fits && ranking.count > 0; rank++) {
        const uint64_t key = jr_heap_pop(&ranking).value;
        const char *colour = colours[JR_MIN(rank, (size_t)JR_FIT_LEGEND - 1)];
        char *caption = rank < MOST_PHASES ? phase_caption(fit->catalogue, key) : strdup("other");
        if (caption != NULL && rank < JR_FIT_LEGEND) {
            const bool is_rest = has_others && rank + 1 == JR_FIT_LEGEND;
            add_to_legend(drawing, &legend,
                          is_rest ? strdup("all others") : legend_name(fit->catalogue, key),
                          strdup(is_rest ? "all others" : caption), colour);
        }
        const struct jr_short_text alias = jr_canvas_coloured_value(
            &drawing->canvas, jr_row_infos[key >> 32].state_alias, caption, colour);
        fits = JR_PUSH(drawing->aliases, alias) &&
               jr_map_set(&drawing->phases, key, drawing->aliases.count);
    }
    free(ranking.items);
    if (!fits)
        jr_fail_memory(fit->error);
}

static struct jr_short_text alias_of(struct drawing *drawing, const struct jr_fit_row *row,
                                     uint32_t value)
{
    struct jr_short_text alias;
    if (shows_phases(row))
        return drawing->aliases
            .items[jr_map_get(&drawing->phases, jr_map_pair(row->type, value)) - 1];
    if (row->type == JR_ROW_THREAD && value >= JR_FIT_ACTIVITY)
        return jr_canvas_activity(&drawing->canvas, (enum jr_activity)(value - JR_FIT_ACTIVITY));
    if (row->type == JR_ROW_THREAD)
        (void)snprintf(alias.text, sizeof alias.text, "s%u", value - 1);
    else
        (void)snprintf(alias.text, sizeof alias.text, "%s",
                       row->type == JR_ROW_GC       ? "gc"
                       : row->type == JR_ROW_NOTICE ? "inc"
                                                    : "con");
    return alias;
}

static void add_curve(struct drawing *drawing, const struct jr_fit_row *row, uint32_t container)
{
    const struct jr_fit *fit = drawing->fit;
    const bool is_heap = row->type == JR_ROW_HEAP;
    const struct jr_short_text type =
        is_heap ? (struct jr_short_text){"HU"}
                : jr_canvas_variable(&drawing->canvas, strdup("Threads with work"));
    for (size_t column = 0; column < JR_FIT_COLUMNS; column++) {
        const uint64_t time = fit->selection->from + column * fit->resolution;
        const double level =
            (double)row->levels[column] / (is_heap ? 1 << 20 : (double)fit->resolution);
        if (time <= fit->selection->to && (!is_heap || row->levels[column] != 0))
            add_line(drawing, JR_LINE_SET_VARIABLE, time, container, type.text, " %.6g\n", level);
    }
}

static void add_states(struct drawing *drawing, const struct jr_fit_row *row, uint32_t container)
{
    const char *type = jr_row_infos[row->type].state_alias;
    for (size_t i = 0; i < row->strip.states.count; i++) {
        const struct jr_strip_state *state = &row->strip.states.items[i];
        add_line(drawing, JR_LINE_PUSH_STATE, state->start, container, type, " %s\n",
                 alias_of(drawing, row, state->value).text);
        add_line(drawing, JR_LINE_POP_STATE, state->end, container, type, "\n");
    }
}

static void add_arrow(struct drawing *drawing, const struct jr_fit_arrow *arrow)
{
    const struct jr_fit *fit = drawing->fit;
    const uint32_t owner =
        jr_arrow_crosses_jvms(arrow->kind)
            ? JR_PROGRAM_ROW
            : jvm_container(drawing, fit->catalogue->threads.items[arrow->to].jvm);
    const struct jr_short_text type = jr_canvas_arrow_type(&drawing->canvas, arrow->kind);
    const size_t key = ++fit->counts->arrows.drawn;
    add_line(drawing, JR_LINE_START_LINK, arrow->start, owner, type.text, " c%u a%u k%zu\n",
             drawing->containers[fit->threads[arrow->from].states - 1], arrow->kind, key);
    add_line(drawing, JR_LINE_END_LINK, arrow->end, owner, type.text, " c%u a%u k%zu\n",
             drawing->containers[fit->threads[arrow->to].states - 1], arrow->kind, key);
}

void jr_fit_draw(const struct jr_fit *fit, struct jr_output *output)
{
    const struct jr_selection *window = fit->selection;
    struct drawing drawing = {fit, .canvas = {output, fit->catalogue, .origin = window->from}};
    if (jr_canvas_open(&drawing.canvas, JR_VIEW_THREADS)) {
        create(&drawing, JR_ROW_PROGRAM, 0, strdup("Program"), "");
        create_rows(&drawing);
        define_phases(&drawing);
    }
    if (jr_failed(jr_trace_damage(fit->trace)))
        create(&drawing, JR_ROW_JVM, JR_PROGRAM_ROW, strdup("INCOMPLETE: the trace is damaged"),
               "");
    for (size_t i = 0; i < fit->row_count && !jr_failed(fit->error); i++)
        (fit->rows[i].levels != NULL ? add_curve : add_states)(&drawing, &fit->rows[i],
                                                               drawing.containers[i]);
    for (size_t i = 0; i < JR_FIT_ARROWS && !jr_failed(fit->error); i++)
        if (fit->arrows[i].weight != 0)
            add_arrow(&drawing, &fit->arrows[i]);
    while (drawing.times.count > 0 && !jr_failed(fit->error)) {
        const struct jr_heap_entry next = jr_heap_pop(&drawing.times);
        const struct line *line = &drawing.lines.items[next.value];
        jr_canvas_line(&drawing.canvas, line->number, next.key, line->row, line->type, "%s",
                       line->rest);
    }
    jr_canvas_close(&drawing.canvas, window->to);
    jr_map_free(&drawing.taken);
    jr_map_free(&drawing.jvm_containers);
    jr_map_free(&drawing.phases);
    free(drawing.aliases.items);
    free(drawing.lines.items);
    free(drawing.times.items);
}
