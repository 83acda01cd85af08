#include "html/rows.h"

#include "timeline/pools.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 12000,
    /* Each thread of a larger pool would have too small a part of the flame graph to keep. */
    LARGE_POOL = 64
};

typedef JR_ARRAY(struct jr_pool_member) members;

/* Platform threads first, and then those that lived longest. */
static int compare_importance(const void *left, const void *right, void *context)
{
    const struct jr_thread *threads = context;
    const struct jr_thread *a = &threads[((const struct jr_pool_member *)left)->thread];
    const struct jr_thread *b = &threads[((const struct jr_pool_member *)right)->thread];
    if (a->kind != b->kind)
        return jr_compare(a->kind, b->kind);
    const int by_life = jr_compare(b->end - b->start, a->end - a->start);
    return by_life != 0 ? by_life : jr_compare(a->java_id, b->java_id);
}

static void number_rows(struct jr_rows *rows, const members *chosen)
{
    for (size_t first = 0, end = 0; first < chosen->count; first = end) {
        while (end < chosen->count && chosen->items[end].pool == chosen->items[first].pool)
            end++;
        for (size_t i = first; i < end; i++) {
            const size_t flame = end - first > LARGE_POOL ? first : i;
            rows->all.items[i + 1] =
                (struct jr_row){.thread = chosen->items[i].thread, .pool = (uint32_t)first + 1};
            rows->flame_rows[chosen->items[i].thread] = (uint32_t)flame + 1;
            rows->numbers[chosen->items[i].thread] = (uint32_t)i + 1;
        }
    }
}

bool jr_rows_choose(struct jr_rows *rows, const struct jr_catalogue *catalogue,
                    const struct jr_selection *selection)
{
    members chosen = {0};
    rows->selection = selection;
    rows->numbers = calloc(catalogue->threads.count, sizeof *rows->numbers);
    rows->flame_rows = calloc(catalogue->threads.count, sizeof *rows->flame_rows);
    bool fits = rows->numbers != NULL && rows->flame_rows != NULL;
    for (uint32_t id = 1; id < catalogue->threads.count && fits; id++) {
        const struct jr_thread *thread = &catalogue->threads.items[id];
        if (selection->threads[id] && thread->kind != JR_THREAD_SYSTEM &&
            thread->start <= selection->to && thread->end >= selection->from)
            fits = JR_PUSH(chosen, (struct jr_pool_member){.thread = id});
    }
    if (chosen.count > MOST_ROWS) {
        qsort_r(chosen.items, chosen.count, sizeof *chosen.items, compare_importance,
                catalogue->threads.items);
        rows->left_out = chosen.count - MOST_ROWS;
        chosen.count = MOST_ROWS;
    }
    jr_pools_sort(chosen.items, chosen.count, catalogue);
    fits = fits && JR_EXTEND(rows->all, chosen.count + 1);
    if (fits)
        number_rows(rows, &chosen);
    free(chosen.items);
    return fits;
}

void jr_rows_write(const struct jr_rows *rows, const struct jr_catalogue *catalogue,
                   struct jr_json *json)
{
    jr_json_count(json, "threadsLeftOut", rows->left_out);
    jr_json_open(json, "threads", '[');
    for (size_t i = 1; i < rows->all.count; i++) {
        const struct jr_row *row = &rows->all.items[i];
        const struct jr_thread *thread = &catalogue->threads.items[row->thread];
        struct jr_short_text spare;
        jr_json_open(json, NULL, '[');
        jr_json_text(json, NULL, jr_thread_label(thread, &spare));
        /* Older traces show a service thread's wait for work as `running`. */
        JR_JSON_COUNTS(json, thread->java_id, thread->jvm, row->pool, rows->flame_rows[row->thread],
                       jr_is_service_thread(thread) ? 0 : row->active_ns);
        jr_json_close(json, ']');
    }
    jr_json_close(json, ']');
}

void jr_rows_free(struct jr_rows *rows)
{
    free(rows->all.items);
    free(rows->numbers);
    free(rows->flame_rows);
}
