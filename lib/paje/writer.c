#include "paje/writer.h"

#include "base/strings.h"

#include <inttypes.h>

static void mark_incomplete(struct jr_paje_writer *writer, const struct jr_jvm *jvm,
                            uint32_t jvm_row, uint64_t time)
{
    const uint32_t row = jr_canvas_create(&writer->canvas, time, JR_ROW_NOTICE, jvm_row,
                                          jr_sprintf("INCOMPLETE: %s", jr_jvm_shortfall(jvm)));
    jr_canvas_push(&writer->canvas, time, row, "inc");
    jr_paje_schedule(writer, JR_MAX(time, jvm->end), (struct jr_due_line){.row = row});
}

const struct jr_jvm_rows *jr_paje_jvm_rows(struct jr_paje_writer *writer, uint32_t jvm,
                                           uint64_t time)
{
    struct jr_jvm_rows *rows = &writer->jvms.items[jvm];
    if (rows->jvm != 0)
        return rows;
    struct jr_canvas *canvas = &writer->canvas;
    const struct jr_jvm *entry = &writer->catalogue->jvms.items[jvm];
    rows->jvm = jr_canvas_create(canvas, time, JR_ROW_JVM, JR_PROGRAM_ROW,
                                 strdup(jvm != 0 ? entry->label : ""));
    if (!jr_jvm_is_complete(entry))
        mark_incomplete(writer, entry, rows->jvm, time);
    rows->heap = jr_canvas_create(canvas, time, JR_ROW_HEAP, rows->jvm, strdup("Heap"));
    rows->gc = jr_canvas_create(canvas, time, JR_ROW_GC, rows->jvm, strdup("GC"));
    return rows;
}

uint32_t jr_paje_add_row(struct jr_paje_writer *writer, uint32_t jvm, uint64_t time,
                         enum jr_row_type type, char *name)
{
    const uint32_t parent = jr_paje_jvm_rows(writer, jvm, time)->jvm;
    return jr_canvas_create(&writer->canvas, time, type, parent, name);
}

void jr_paje_add_thread_rows(struct jr_paje_writer *writer, uint32_t thread, uint64_t time,
                             const char *name)
{
    struct jr_thread_rows *rows = &writer->threads.items[thread];
    const struct jr_thread *entry = &writer->catalogue->threads.items[thread];
    if (writer->path->count > 0 && rows->path == 0)
        rows->path =
            jr_paje_add_row(writer, entry->jvm, time, JR_ROW_PATH, jr_sprintf("%s path", name));
    rows->thread = jr_paje_add_row(writer, entry->jvm, time, JR_ROW_THREAD, strdup(name));
    if (writer->serves[thread])
        rows->requests = jr_paje_add_row(writer, entry->jvm, time, JR_ROW_REQUESTS,
                                         jr_sprintf("%s requests", name));
    if (entry->calls > 0 && jr_budget_shows_calls(writer->budget, thread))
        rows->stack =
            jr_paje_add_row(writer, entry->jvm, time, JR_ROW_STACK, jr_sprintf("%s stack", name));
}

struct jr_thread_rows *jr_paje_thread_rows(struct jr_paje_writer *writer, uint32_t thread,
                                           uint64_t time)
{
    struct jr_short_text spare;
    if (writer->threads.items[thread].thread == 0)
        jr_paje_add_thread_rows(writer, thread, time,
                                jr_thread_label(&writer->catalogue->threads.items[thread], &spare));
    return &writer->threads.items[thread];
}

void jr_paje_count_thread(struct jr_paje_writer *writer, uint64_t thread)
{
    struct jr_thread_rows *rows = &writer->threads.items[thread];
    writer->counts->owners.of += !rows->counted;
    rows->counted = true;
}

void jr_paje_schedule(struct jr_paje_writer *writer, uint64_t time, struct jr_due_line line)
{
    const size_t index = writer->vacant_lines.count > 0
                             ? writer->vacant_lines.items[--writer->vacant_lines.count]
                             : writer->due_lines.count;
    if (!JR_EXTEND(writer->due_lines, index + 1) ||
        !jr_heap_push(&writer->due_times, JR_MIN(time, writer->selection->to), index)) {
        jr_paje_fail_memory(writer);
        return;
    }
    writer->due_lines.items[index] = line;
    writer->next_due = JR_MIN(writer->next_due, writer->due_times.items[0].key);
}

/* An arrow joins this part of the path to the part before. */
static void begin_path_part(struct jr_paje_writer *writer, size_t place)
{
    const struct jr_interval *part = &writer->path->items[place];
    const uint32_t row = writer->threads.items[part->thread].path;
    const uint32_t from = place > 0 ? writer->threads.items[part[-1].thread].path : 0;
    jr_canvas_push(&writer->canvas, part->start, row, "on");
    if (from == 0)
        return;
    jr_canvas_line(&writer->canvas, JR_LINE_START_LINK, part->start, JR_PROGRAM_ROW, "LP",
                   " c%u ap p%zu\n", from, place);
    jr_canvas_line(&writer->canvas, JR_LINE_END_LINK, part->start, JR_PROGRAM_ROW, "LP",
                   " c%u ap p%zu\n", row, place);
}

static void write_line(struct jr_paje_writer *writer, uint64_t time, const struct jr_due_line *line)
{
    if (line->part != 0)
        begin_path_part(writer, line->part - 1);
    else if (line->arrow_key == 0)
        jr_canvas_pop(&writer->canvas, time, line->row);
    else
        jr_paje_arrow_line(writer, JR_LINE_END_LINK, time, line, line->arrow_to);
}

void jr_paje_arrow_line(struct jr_paje_writer *writer, int number, uint64_t time,
                        const struct jr_due_line *arrow, uint32_t thread)
{
    const uint32_t row = jr_paje_thread_rows(writer, thread, time)->thread;
    const struct jr_short_text type =
        jr_canvas_arrow_type(&writer->canvas, (enum jr_arrow_kind)arrow->arrow_kind);
    jr_canvas_line(&writer->canvas, number, time, arrow->row, type.text, " c%u a%u k%" PRIu64 "\n",
                   row, arrow->arrow_kind, arrow->arrow_key);
}

void jr_paje_write_due(struct jr_paje_writer *writer, uint64_t time)
{
    if (writer->just_woken != NULL && writer->just_woken->state_since < time)
        jr_paje_draw_just_woken(writer);
    while (writer->due_times.count > 0 && writer->due_times.items[0].key <= time) {
        const struct jr_heap_entry due = jr_heap_pop(&writer->due_times);
        write_line(writer, due.key, &writer->due_lines.items[due.value]);
        if (!JR_PUSH(writer->vacant_lines, (uint32_t)due.value))
            jr_paje_fail_memory(writer);
    }
    writer->next_due = writer->due_times.count > 0 ? writer->due_times.items[0].key : UINT64_MAX;
    if (writer->just_woken != NULL)
        writer->next_due = JR_MIN(writer->next_due, time + 1);
}
