/* Spans and arrows arrive whole at their start, but each end is a line of its own. */
#include "paje/writer.h"

#include <inttypes.h>

void jr_paje_schedule(struct jr_paje_writer *writer, uint64_t time, struct jr_due_line line)
{
    const size_t index = writer->vacant_lines.count > 0
                             ? writer->vacant_lines.items[--writer->vacant_lines.count]
                             : writer->due_lines.count;
    if (!JR_EXTEND(writer->due_lines, index + 1) ||
        !jr_heap_push(&writer->agenda, JR_MIN(time, writer->selection->to), index)) {
        jr_paje_fail_memory(writer);
        return;
    }
    writer->due_lines.items[index] = line;
    writer->next_due = writer->agenda.items[0].key;
}

static void write_line(struct jr_paje_writer *writer, uint64_t time, const struct jr_due_line *line)
{
    if (line->arrow_key == 0)
        jr_canvas_pop(&writer->canvas, time, line->row);
    else
        jr_paje_arrow_line(writer, JR_LINE_END_LINK, time, line, line->arrow_to);
}

void jr_paje_arrow_line(struct jr_paje_writer *writer, int number, uint64_t time,
                        const struct jr_due_line *arrow, uint32_t thread)
{
    const uint32_t row = jr_paje_thread_rows(writer, thread, time)->thread;
    const char type[] = {'L', (char)('0' + arrow->arrow_kind), '\0'};
    jr_canvas_line(&writer->canvas, number, time, arrow->row, type, " c%u a%u k%" PRIu64 "\n", row,
                   arrow->arrow_kind, arrow->arrow_key);
}

void jr_paje_write_due(struct jr_paje_writer *writer, uint64_t time)
{
    while (writer->agenda.count > 0 && writer->agenda.items[0].key <= time) {
        const struct jr_heap_entry due = jr_heap_pop(&writer->agenda);
        write_line(writer, due.key, &writer->due_lines.items[due.value]);
        if (!JR_PUSH(writer->vacant_lines, (uint32_t)due.value))
            jr_paje_fail_memory(writer);
    }
    writer->next_due = writer->agenda.count > 0 ? writer->agenda.items[0].key : UINT64_MAX;
}
