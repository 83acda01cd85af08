/* The rows of JVMs and threads. ViTE shows rows in the order of their creation. */
#include "paje/writer.h"

#include "base/strings.h"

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

struct jr_thread_rows *jr_paje_thread_rows(struct jr_paje_writer *writer, uint32_t thread,
                                           uint64_t time)
{
    struct jr_thread_rows *rows = &writer->threads.items[thread];
    if (rows->thread != 0)
        return rows;
    const struct jr_thread *entry = &writer->catalogue->threads.items[thread];
    struct jr_short_text spare;
    const char *name = jr_thread_label(entry, &spare);
    rows->thread = jr_paje_add_row(writer, entry->jvm, time, JR_ROW_THREAD, strdup(name));
    if (entry->calls > 0 && jr_budget_shows_calls(writer->budget, thread))
        rows->stack =
            jr_paje_add_row(writer, entry->jvm, time, JR_ROW_STACK, jr_sprintf("%s stack", name));
    return rows;
}

void jr_paje_count_thread(struct jr_paje_writer *writer, uint64_t thread)
{
    struct jr_thread_rows *rows = &writer->threads.items[thread];
    writer->tally->subjects.of += !rows->counted;
    rows->counted = true;
}
