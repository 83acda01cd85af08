/* Spans, arrows, instants and variables. */
#include "paje/writer.h"

#include "timeline/caption.h"

#include <float.h>
#include <math.h>

static const enum jr_row_type band_rows[] = {
    [JR_BAND_GC] = JR_ROW_GC,           [JR_BAND_COMPILER] = JR_ROW_COMPILER,
    [JR_BAND_CARRIER] = JR_ROW_CARRIER, [JR_BAND_CLASSES] = JR_ROW_CLASSES,
    [JR_BAND_PROBES] = JR_ROW_SPANS,
};

static uint32_t span_row(struct jr_paje_writer *writer, const struct jr_event *span,
                         enum jr_row_type type)
{
    const uint32_t jvm = jr_paje_jvm_of(writer, span->thread);
    /* A JVM's pauses never overlap. */
    if (type == JR_ROW_GC)
        return jr_paje_jvm_rows(writer, jvm, span->time)->gc;
    uint32_t *row = jr_bands_place(&writer->bands, writer->catalogue, span);
    if (row == NULL) {
        jr_paje_fail_memory(writer);
        return 0;
    }
    if (*row == 0)
        *row = jr_paje_add_row(writer, jvm, span->time, type,
                               jr_band_caption(writer->catalogue, span));
    return *row;
}

static void draw_span(struct jr_paje_writer *writer, const struct jr_event *span)
{
    /* The later bands have no rows, since a thread's own states and activities show them. */
    if (jr_band_kind_of(span) >= JR_COUNT(band_rows))
        return;
    const enum jr_row_type type = band_rows[jr_band_kind_of(span)];
    if (!jr_view_has(writer->view, type))
        return;
    if (type == JR_ROW_CARRIER)
        jr_paje_count_thread(writer, span->mount.carrier);
    const uint64_t ticket = jr_budget_begin(writer->budget);
    jr_budget_end(writer->budget, ticket, jr_event_end(span) - span->time, jr_band_thread(span),
                  false);
    if (!jr_is_drawn(ticket))
        return;
    const uint32_t row = span_row(writer, span, type);
    struct jr_short_text value = {"gc"};
    if (type != JR_ROW_GC)
        value = jr_canvas_value(&writer->canvas, jr_row_infos[type].state_alias,
                                jr_event_caption(writer->catalogue, span));
    jr_canvas_push(&writer->canvas, span->time, row, value.text);
    jr_paje_schedule(writer, jr_event_end(span), (struct jr_due_line){.row = row});
}

/* When thinning, an arrow needs both its rows, and one that ends a wait needs that wait. */
static bool shows_arrow(struct jr_paje_writer *writer, const struct jr_event *event)
{
    struct jr_budget *budget = writer->budget;
    const uint64_t kind = event->arrow.kind;
    if (budget->options->arrows == JR_ARROWS_NONE)
        return false;
    if (writer->long_arrows->count > 0)
        return jr_map_get(writer->long_arrows, jr_paje_arrow_key(event->arrow.from, event->arrow.to,
                                                                 jr_event_end(event))) != 0;
    if (jr_arrow_crosses_jvms(kind) && !jr_budget_samples(budget, JR_EVENT_ARROW))
        return false;
    if (!jr_budget_shows(budget, event->arrow.from) || !jr_budget_shows(budget, event->arrow.to))
        return false;
    return budget->pass == JR_PASS_COMPLETE || kind == JR_ARROW_START ||
           jr_arrow_crosses_jvms(kind) ||
           writer->threads.items[event->arrow.to].wait_drawn_until > event->time;
}

static void draw_arrow(struct jr_paje_writer *writer, const struct jr_event *event)
{
    if (writer->view != JR_VIEW_THREADS || event->arrow.from == 0 || event->arrow.to == 0)
        return;
    writer->counts->arrows.of++;
    if (!shows_arrow(writer, event))
        return;
    const uint32_t jvm = jr_paje_jvm_of(writer, event->arrow.from);
    const uint32_t jvm_row = jr_paje_jvm_rows(writer, jvm, event->time)->jvm;
    const struct jr_due_line arrow = {
        .row = jr_arrow_crosses_jvms(event->arrow.kind) ? JR_PROGRAM_ROW : jvm_row,
        .arrow_kind = (uint32_t)event->arrow.kind,
        .arrow_to = (uint32_t)event->arrow.to,
        .arrow_key = ++writer->counts->arrows.drawn,
    };
    jr_paje_arrow_line(writer, JR_LINE_START_LINK, event->time, &arrow,
                       (uint32_t)event->arrow.from);
    jr_paje_schedule(writer, jr_event_end(event), arrow);
}

static bool shows_point(struct jr_paje_writer *writer, const struct jr_event *event, bool has_row)
{
    const bool shown = jr_budget_samples(writer->budget, event->kind) && has_row;
    writer->counts->points.of++;
    writer->counts->points.drawn += shown;
    return shown;
}

static void draw_jvm_instant(struct jr_paje_writer *writer, const struct jr_event *event)
{
    if (!shows_point(writer, event, true))
        return;
    const uint32_t jvm = jr_paje_jvm_of(writer, event->thread);
    uint32_t *row = &writer->jvms.items[jvm].events;
    if (*row == 0)
        *row = jr_paje_add_row(writer, jvm, event->time, JR_ROW_EVENTS, strdup("JVM events"));
    jr_canvas_instant(&writer->canvas, event->time, *row, "JE",
                      jr_event_caption(writer->catalogue, event));
}

static void draw_thread_instant(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                                const struct jr_event *event)
{
    const bool on_object = writer->objects != NULL && event->kind == JR_EVENT_EXCEPTION;
    if (writer->view != JR_VIEW_THREADS && !on_object)
        return;
    const uint32_t row =
        on_object ? jr_paje_object_row(writer, thread) : writer->threads.items[thread->id].thread;
    if (!shows_point(writer, event, row != 0))
        return;
    struct jr_canvas *canvas = &writer->canvas;
    char *caption = jr_event_caption(writer->catalogue, event);
    if (event->kind == JR_EVENT_EXCEPTION)
        jr_canvas_line(canvas, JR_LINE_NEW_EVENT, event->time, row, "EX", " %s\n",
                       jr_canvas_value(canvas, "EX", caption).text);
    else
        jr_canvas_instant(canvas, event->time, row,
                          event->kind == JR_EVENT_PROBE_FIRE ? "PE" : "EV", caption);
}

static uint32_t probe_row(struct jr_paje_writer *writer, uint32_t jvm, const struct jr_event *event)
{
    const uint64_t key = jr_map_pair(jvm, (uint32_t)event->probe_set.probe);
    uint32_t row = (uint32_t)jr_map_get(&writer->variable_rows, key);
    if (row != 0)
        return row;
    row = jr_paje_add_row(writer, jvm, event->time, JR_ROW_VARIABLE,
                          jr_event_caption(writer->catalogue, event));
    if (row != 0 && !jr_map_set(&writer->variable_rows, key, row))
        jr_paje_fail_memory(writer);
    return row;
}

static void draw_variable(struct jr_paje_writer *writer, const struct jr_event *event)
{
    const double level = jr_event_level(event);
    /* PajeNG keeps a float, and no reader takes NaN. */
    if (!shows_point(writer, event, fabs(level) <= FLT_MAX))
        return;
    const uint32_t jvm = jr_paje_jvm_of(writer, event->thread);
    struct jr_short_text type = {"HU"};
    uint32_t row = jr_paje_jvm_rows(writer, jvm, event->time)->heap;
    if (event->kind == JR_EVENT_PROBE_SET) {
        type = jr_canvas_variable(&writer->canvas, jr_event_caption(writer->catalogue, event));
        row = probe_row(writer, jvm, event);
    }
    jr_canvas_line(&writer->canvas, JR_LINE_SET_VARIABLE, event->time, row, type.text, " %.9g\n",
                   level);
}

static void draw_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    const enum jr_shape shape = jr_event_shape(event);
    jr_paje_catch_up(writer, event->time);
    if (shape != JR_SHAPE_NONE && shape != JR_SHAPE_SPAN &&
        writer->budget->warns_at > writer->budget->begun)
        writer->budget->warns_at--;
    if (writer->objects != NULL)
        jr_paje_track_object(writer, event);
    if (event->kind == JR_EVENT_ACTIVITY && thread != NULL)
        jr_paje_draw_activity(writer, thread, event->time);
    else if (event->kind == JR_EVENT_WORK && thread != NULL)
        jr_paje_draw_work(writer, thread, event->time);
    else if (shape == JR_SHAPE_SPAN)
        draw_span(writer, event);
    else if (shape == JR_SHAPE_ARROW)
        draw_arrow(writer, event);
    else if (shape == JR_SHAPE_VARIABLE)
        draw_variable(writer, event);
    else if (shape == JR_SHAPE_INSTANT && thread == NULL)
        draw_jvm_instant(writer, event);
    else if (shape == JR_SHAPE_INSTANT)
        draw_thread_instant(writer, thread, event);
}

void jr_paje_follow_events(struct jr_paje_writer *writer)
{
    writer->sink.event = draw_event;
}
