#include "analysis/query.h"

#include "base/hash.h"
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right, void *context)
{
    const struct jr_thread *threads = context;
    const struct jr_thread *a = &threads[*(const uint32_t *)left];
    const struct jr_thread *b = &threads[*(const uint32_t *)right];
    return a->jvm != b->jvm ? jr_compare(a->jvm, b->jvm) : strcmp(a->name, b->name);
}

static void find_namesakes(struct jr_query *query, uint32_t *named)
{
    struct jr_thread *threads = query->catalogue->threads.items;
    size_t count = 0;
    for (uint32_t id = 1; id < query->catalogue->threads.count; id++)
        if (threads[id].name != NULL && *threads[id].name != '\0')
            named[count++] = id;
    qsort_r(named, count, sizeof *named, compare_names, threads);
    for (size_t i = 1; i < count; i++)
        if (compare_names(&named[i - 1], &named[i], threads) == 0)
            query->namesakes[named[i - 1]] = query->namesakes[named[i]] = true;
}

static bool selects_remark(const struct jr_query *query, const struct jr_remark *remark,
                           enum jr_remark_kind kind)
{
    return remark->kind == kind && query->selection->jvms[remark->jvm] &&
           query->selection->methods[remark->method];
}

/* A method that one JVM counted and another only throttled has no exact count. */
static bool sum_counted_calls(struct jr_query *query)
{
    const struct jr_remark *remarks = query->catalogue->remarks.items;
    const size_t count = query->catalogue->remarks.count;
    struct jr_map counted_in = {0};
    bool fits = true;
    for (size_t i = 0; i < count && fits; i++)
        if (selects_remark(query, &remarks[i], JR_REMARK_COUNTED))
            fits =
                jr_map_set(&counted_in, jr_map_pair(remarks[i].jvm, remarks[i].method), 1) &&
                jr_map_set(&query->counted, remarks[i].method,
                           jr_query_counted_calls(query, remarks[i].method) + remarks[i].count + 1);
    for (size_t i = 0; i < count; i++)
        if (selects_remark(query, &remarks[i], JR_REMARK_THROTTLED) &&
            jr_map_get(&counted_in, jr_map_pair(remarks[i].jvm, remarks[i].method)) == 0)
            jr_map_take(&query->counted, remarks[i].method);
    jr_map_free(&counted_in);
    return fits;
}

uint64_t jr_query_all_counted_calls(struct jr_query *query)
{
    uint64_t calls = 0;
    bool left_out = false;
    for (size_t i = 0; i < query->catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &query->catalogue->remarks.items[i];
        if (!selects_remark(query, remark, JR_REMARK_COUNTED))
            continue;
        calls += jr_map_get(&query->counted, remark->method) != 0 ? remark->count : 0;
        left_out = !jr_selects_counts(query->selection, query->catalogue);
    }
    if (left_out)
        jr_query_warn(query, "the counted calls of throttled methods belong to the whole run, and "
                             "are left out under a window, --thread or --min-duration");
    return calls;
}

bool jr_query_init(struct jr_query *query, struct jr_trace *trace, struct jr_selection *selection,
                   struct jr_error *error)
{
    *query = (struct jr_query){.trace = trace,
                               .catalogue = jr_trace_catalogue(trace),
                               .selection = selection,
                               .error = error};
    const size_t threads = query->catalogue->threads.count;
    query->namesakes = jr_query_allocate(query, threads, sizeof(bool));
    query->thread_labels = jr_query_allocate(query, threads, sizeof(char *));
    query->lock_labels = jr_query_allocate(query, query->catalogue->locks.count, sizeof(char *));
    uint32_t *named = jr_query_allocate(query, threads, sizeof *named);
    if (query->namesakes != NULL && named != NULL)
        find_namesakes(query, named);
    free(named);
    if (jr_selects_counts(selection, query->catalogue) && !sum_counted_calls(query))
        jr_fail_memory(error);
    return !jr_failed(error);
}

void jr_warnings_free(jr_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->items[i]);
    free((void *)warnings->items);
    *warnings = (jr_warnings){0};
}

void jr_query_free(struct jr_query *query)
{
    for (size_t i = 0; i < query->kept.count; i++)
        free(query->kept.items[i]);
    free((void *)query->kept.items);
    free(query->namesakes);
    jr_map_free(&query->counted);
    free((void *)query->thread_labels);
    free((void *)query->lock_labels);
    free((void *)query->site_labels.items);
    jr_map_free(&query->site_numbers);
    jr_warnings_free(&query->warnings);
}

const char *jr_query_keep(struct jr_query *query, char *text)
{
    if (text != NULL && JR_PUSH(query->kept, text))
        return text;
    free(text);
    jr_fail_memory(query->error);
    return "";
}

void *jr_query_allocate(struct jr_query *query, size_t count, size_t size)
{
    void *items = calloc(count, size);
    if (items == NULL)
        jr_fail_memory(query->error);
    return items;
}

/* When the first selected JVM had all its probes in. */
static uint64_t first_ready_time(const struct jr_query *query)
{
    const struct jr_catalogue *catalogue = query->catalogue;
    struct jr_map attach_times = {0};
    for (size_t i = 0; i < catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &catalogue->remarks.items[i];
        if (remark->kind == JR_REMARK_ATTACH &&
            !jr_map_set(&attach_times, remark->jvm, JR_MIN(remark->count, catalogue->end)))
            jr_fail_memory(query->error);
    }
    uint64_t first = UINT64_MAX;
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        if (query->selection->jvms[id])
            first = JR_MIN(first, catalogue->jvms.items[id].start + jr_map_get(&attach_times, id));
    jr_map_free(&attach_times);
    return first;
}

struct jr_period jr_query_period(const struct jr_query *query)
{
    const struct jr_selection *selection = query->selection;
    uint64_t start = selection->to;
    uint64_t end = selection->from;
    for (size_t id = 1; id < query->catalogue->jvms.count; id++) {
        if (!selection->jvms[id])
            continue;
        start = JR_MIN(start, query->catalogue->jvms.items[id].start);
        end = JR_MAX(end, query->catalogue->jvms.items[id].end);
    }
    start = JR_MAX(start, selection->from);
    end = JR_MIN(end, selection->to);
    const uint64_t ready = JR_MAX(start, JR_MIN(first_ready_time(query), end));
    return (struct jr_period){ready, end - JR_MIN(ready, end), ready - start};
}

bool jr_cycle_next(const struct jr_query *query, struct jr_cycle *cycle)
{
    const struct jr_deadlock *edges = query->catalogue->deadlocks.items;
    const size_t count = query->catalogue->deadlocks.count;
    while ((cycle->first = cycle->end) < count) {
        const struct jr_deadlock *first = &edges[cycle->first];
        bool selected = false;
        for (; cycle->end < count && edges[cycle->end].cycle == first->cycle; cycle->end++)
            selected |= query->selection->threads[edges[cycle->end].thread];
        if (selected && first->since <= query->selection->to)
            return true;
    }
    return false;
}

void jr_query_warn(struct jr_query *query, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = jr_vsprintf(format, arguments);
    va_end(arguments);
    if (text == NULL || !JR_PUSH(query->warnings, text)) {
        free(text);
        jr_fail_memory(query->error);
    }
}

bool jr_query_wants(const struct jr_query *query, uint64_t method)
{
    return query->selection->all_methods || (method != 0 && query->selection->methods[method]);
}

uint32_t jr_query_site(struct jr_query *query, uint64_t frame, uint32_t traced_method)
{
    const struct jr_selection *selection = query->selection;
    return jr_query_number_site(query,
                                jr_site_of(query->catalogue, frame, traced_method,
                                           selection->all_methods ? NULL : selection->methods));
}

uint32_t jr_query_number_site(struct jr_query *query, struct jr_site site)
{
    if (site.method == 0)
        return 0;
    const struct jr_method *method = &query->catalogue->methods.items[site.method];
    const uint64_t key =
        jr_digest(jr_digest(0, jr_map_pair(method->class_name, method->name)), site.line);
    const uint64_t number = jr_map_get(&query->site_numbers, key);
    if (number != 0)
        return (uint32_t)number;
    const char *label = jr_query_keep(query, jr_site_label(query->catalogue, site));
    if (JR_PUSH(query->site_labels, label) &&
        jr_map_set(&query->site_numbers, key, query->site_labels.count))
        return (uint32_t)query->site_labels.count;
    jr_fail_memory(query->error);
    return 0;
}

struct jr_cell jr_name_cell(const struct jr_query *query, uint64_t name)
{
    return jr_text_cell(jr_name(query->catalogue, name));
}

struct jr_cell jr_method_cell(const struct jr_query *query, uint64_t method)
{
    return jr_text_cell(method == 0 ? "" : query->catalogue->methods.items[method].label);
}

struct jr_cell jr_site_cell(const struct jr_query *query, uint64_t site)
{
    return jr_text_cell(site == 0 ? "" : query->site_labels.items[site - 1]);
}

struct jr_cell jr_descriptor_cell(const struct jr_query *query, uint64_t method)
{
    const struct jr_method *entry = &query->catalogue->methods.items[method];
    return jr_minor_if(!entry->overloaded, jr_name_cell(query, entry->descriptor));
}

struct jr_cell jr_partial_cell(const struct jr_query *query, uint64_t method)
{
    const bool throttled = query->catalogue->methods.items[method].throttled;
    return jr_minor_if(!throttled, jr_word_cell(JR_FIELD_PARTIAL, throttled));
}

struct jr_cell jr_partial_count_cell(const struct jr_query *query, uint64_t method)
{
    return jr_map_get(&query->counted, method) != 0
               ? jr_word_cell(JR_FIELD_PARTIAL, JR_PARTIAL_TIMING)
               : jr_partial_cell(query, method);
}

struct jr_cell jr_thread_cell(struct jr_query *query, uint64_t thread)
{
    if (thread == 0)
        return jr_text_cell("");
    struct jr_short_text spare;
    const char *label = jr_thread_label(&query->catalogue->threads.items[thread], &spare);
    if (label != spare.text)
        return jr_text_cell(label);
    if (query->thread_labels[thread] == NULL)
        query->thread_labels[thread] = jr_query_keep(query, strdup(label));
    return jr_text_cell(query->thread_labels[thread]);
}

struct jr_cell jr_thread_id_cell(const struct jr_query *query, uint64_t thread)
{
    const struct jr_thread *entry = &query->catalogue->threads.items[thread];
    if (thread == 0 || entry->kind == JR_THREAD_SYSTEM)
        return (struct jr_cell){0};
    return jr_minor_if(!query->namesakes[thread], jr_number_cell(JR_CELL_ID, entry->java_id));
}

struct jr_cell jr_jvm_cell(const struct jr_query *query, uint64_t jvm)
{
    const bool only_one = query->catalogue->jvms.count <= 2;
    return jr_minor_if(only_one, jr_text_cell(query->catalogue->jvms.items[jvm].label));
}

struct jr_cell jr_thread_jvm_cell(const struct jr_query *query, uint64_t thread)
{
    return jr_jvm_cell(query, query->catalogue->threads.items[thread].jvm);
}

struct jr_cell jr_lock_cell(struct jr_query *query, uint64_t lock)
{
    if (lock != 0 && query->lock_labels[lock] == NULL)
        query->lock_labels[lock] = jr_query_keep(query, jr_lock_label(query->catalogue, lock));
    return jr_text_cell(query->lock_labels[lock]);
}

struct jr_cell jr_lock_kind_cell(const struct jr_query *query, uint64_t lock)
{
    return jr_word_cell(JR_FIELD_LOCK_KIND, query->catalogue->locks.items[lock].kind);
}
