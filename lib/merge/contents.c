#include "merge/contents.h"

#include "format/varint.h"

#include <stdlib.h>
#include <string.h>

bool jr_contents_init(struct jr_contents *contents, const struct jr_catalogue *catalogue,
                      const struct jr_selection *selection)
{
    *contents = (struct jr_contents){.catalogue = catalogue, .selection = selection};
    contents->calls = calloc(catalogue->threads.count, sizeof *contents->calls);
    if (jr_selects_every_call(selection) && selection->from == catalogue->start &&
        !catalogue->has_earlier_records && selection->to == catalogue->end)
        return contents->calls != NULL;
    bool fits = contents->calls != NULL;
    for (enum jr_table_kind table = JR_TABLE_NONE + 1; fits && table < JR_TABLE_COUNT; table++) {
        contents->used[table] = calloc(jr_catalogue_rows(catalogue, table), sizeof(bool));
        fits = contents->used[table] != NULL;
    }
    return fits;
}

static bool is_used(const struct jr_contents *contents, enum jr_table_kind table, size_t id)
{
    return jr_contents_are_whole(contents) || contents->used[table][id];
}

static void mark_fields(void *context, const struct jr_event *event)
{
    struct jr_contents *contents = context;
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++) {
        const enum jr_table_kind table = jr_field_table(info->fields[i].type);
        if (table != JR_TABLE_NONE)
            contents->used[table][event->field[i]] = true;
    }
}

void jr_contents_mark_used(struct jr_contents *contents, const struct jr_slice *slice)
{
    if (jr_contents_are_whole(contents))
        return;
    for (size_t i = 0; i < slice->calls.count; i++)
        if (jr_call_is_entry(&slice->calls.items[i]))
            contents->used[JR_TABLE_METHOD][slice->calls.items[i].step - JR_STEP_ENTRY] = true;
    for (size_t i = 0; i < slice->events.count; i++) {
        contents->used[JR_TABLE_THREAD][slice->events.items[i].thread] = true;
        mark_fields(contents, &slice->events.items[i]);
    }
}

void jr_contents_free(struct jr_contents *contents)
{
    free(contents->calls);
    for (size_t table = 0; table < JR_TABLE_COUNT; table++)
        free(contents->used[table]);
}

struct listing {
    const struct jr_contents *contents;
    jr_definition_handler *handle;
    void *context;
};

static void list_one(const struct listing *listing, struct jr_event definition, const char *text)
{
    definition.text = text;
    definition.text_length = text != NULL ? (uint32_t)strlen(text) : 0;
    listing->handle(listing->context, &definition);
}

static void list_methods(const struct listing *listing)
{
    const struct jr_contents *contents = listing->contents;
    for (size_t id = 1; id < contents->catalogue->methods.count; id++) {
        const struct jr_method *method =
            &contents->catalogue->methods.items[is_used(contents, JR_TABLE_METHOD, id) ? id : 0];
        list_one(listing,
                 (struct jr_event){.kind = JR_EVENT_METHOD,
                                   .method = {id, method->class_name, method->name,
                                              method->descriptor, method->overloaded}},
                 NULL);
    }
}

static void list_jvm(const struct listing *listing, size_t id)
{
    const struct jr_contents *contents = listing->contents;
    const struct jr_jvm *jvm = &contents->catalogue->jvms.items[id];
    /* The timeline still counts from the clocks of a JVM that is left out. */
    const struct jr_jvm left_out = {.start = jvm->start,
                                    .end = jvm->end,
                                    .wall = jvm->wall,
                                    .ending = jvm->ending,
                                    .flaws = JR_FLAW_LEFT_OUT};
    if (!contents->selection->jvms[id])
        jvm = &left_out;
    const uint64_t flaws = jvm->flaws | (contents->has_gaps ? JR_FLAW_DAMAGED : 0);
    list_one(listing,
             (struct jr_event){
                 .kind = JR_EVENT_JVM,
                 .jvm = {jvm->pid, jvm->host, jvm->boot, jvm->main_class, jvm->version, jvm->groups,
                         JR_MAX(jvm->min_duration, contents->selection->min_duration)}},
             NULL);
    list_one(listing,
             (struct jr_event){.kind = JR_EVENT_JVM_SPAN,
                               .jvm_span = {jvm->uid, jvm->start, jvm->end, jvm->wall,
                                            jvm->monotonic, jvm->ending, flaws,
                                            jvm->partial_head_ns, jvm->partial_tail_ns}},
             NULL);
    list_one(listing,
             (struct jr_event){
                 .kind = JR_EVENT_JVM_TOTALS,
                 .jvm_totals = {jvm->lost_events,
                                jvm->dropped_calls + contents->selection->dropped_calls[id],
                                jvm->inferred_exits, jvm->repairs, jvm->unmatched_messages,
                                jr_zigzag(jvm->clock_shift), jvm->clock_uncertainty}},
             NULL);
}

static struct jr_event row_of(const struct jr_contents *contents, enum jr_table_kind table,
                              uint32_t id)
{
    struct jr_event row = jr_catalogue_row(contents->catalogue, table, id);
    if (!is_used(contents, table, id))
        return (struct jr_event){.kind = row.kind, .field = {id}};
    if (table == JR_TABLE_FRAME && contents->frames != NULL)
        row.stack_frame.parent = contents->frames[row.stack_frame.parent];
    return row;
}

/* Of a thread that was filtered out, only its id stays, and only if another's event needs it. */
static void list_thread(const struct listing *listing, size_t id)
{
    const struct jr_contents *contents = listing->contents;
    struct jr_thread thread = contents->catalogue->threads.items[id];
    const bool is_needed = is_used(contents, JR_TABLE_THREAD, id);
    if (!is_needed || !contents->selection->threads[id])
        thread = (struct jr_thread){
            .java_id = is_needed ? thread.java_id : 0, .jvm = thread.jvm, .kind = thread.kind};
    list_one(listing,
             (struct jr_event){.kind = JR_EVENT_THREAD,
                               .thread_def = {id, thread.java_id, thread.kind, thread.jvm,
                                              thread.start, thread.end, contents->calls[id],
                                              thread.role, thread.gaps}},
             thread.name);
}

static void list_lock(const struct listing *listing, size_t id)
{
    struct jr_lock lock = listing->contents->catalogue->locks.items[id];
    if (!is_used(listing->contents, JR_TABLE_LOCK, id))
        lock = (struct jr_lock){.jvm = lock.jvm};
    list_one(listing,
             (struct jr_event){.kind = JR_EVENT_LOCK,
                               .lock = {id, lock.class_name, lock.kind, lock.jvm, lock.number,
                                        lock.waits, lock.wait_ns}},
             NULL);
}

static void list_remarks(const struct listing *listing)
{
    const struct jr_catalogue *catalogue = listing->contents->catalogue;
    const struct jr_selection *selection = listing->contents->selection;
    for (size_t i = 0; i < catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &catalogue->remarks.items[i];
        if (!selection->jvms[remark->jvm] ||
            (remark->method != 0 && !selection->methods[remark->method]) ||
            (remark->kind == JR_REMARK_COUNTED && !jr_selects_counts(selection, catalogue)))
            continue;
        list_one(listing,
                 (struct jr_event){.kind = JR_EVENT_REMARK,
                                   .remark = {remark->kind, remark->method, remark->count,
                                              remark->jvm, remark->group, remark->extent}},
                 jr_name(catalogue, remark->text));
    }
}

/* A cycle stays whole if one of its threads is selected. */
static void list_deadlocks(const struct listing *listing)
{
    const struct jr_selection *selection = listing->contents->selection;
    const struct jr_deadlock *edges = listing->contents->catalogue->deadlocks.items;
    const size_t count = listing->contents->catalogue->deadlocks.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_selected = false;
        for (; end < count && edges[end].cycle == edges[first].cycle; end++)
            is_selected |=
                selection->threads[edges[end].thread] && edges[end].since <= selection->to;
        for (const struct jr_deadlock *edge = edges + first; is_selected && edge < edges + end;
             edge++)
            list_one(listing,
                     (struct jr_event){.kind = JR_EVENT_DEADLOCK,
                                       .deadlock = {edge->cycle, edge->thread, edge->lock,
                                                    edge->holder, edge->since}},
                     NULL);
    }
}

/* A row refers only to earlier tables and rows, so one pass from the back finds all that is used.
 */
static void mark_definitions(struct jr_contents *contents)
{
#define PLAIN_TABLE(KIND, name, limit) JR_TABLE_##KIND,
    static const enum jr_table_kind plain[] = {JR_PLAIN_TABLES(PLAIN_TABLE)};
    const struct jr_catalogue *catalogue = contents->catalogue;
    const struct listing marking = {contents, mark_fields, contents};
    list_deadlocks(&marking);
    list_remarks(&marking);
    for (size_t i = JR_COUNT(plain); i-- > 0;)
        for (uint32_t id = (uint32_t)jr_catalogue_rows(catalogue, plain[i]); id-- > 1;)
            list_one(&marking, row_of(contents, plain[i], id), NULL);
    for (size_t id = 1; id < catalogue->locks.count; id++)
        list_lock(&marking, id);
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        list_jvm(&marking, id);
    list_methods(&marking);
}

void jr_list_definitions(struct jr_contents *contents, jr_definition_handler *handle, void *context)
{
    const struct jr_catalogue *catalogue = contents->catalogue;
    if (!jr_contents_are_whole(contents))
        mark_definitions(contents);
    const struct listing listing = {contents, handle, context};
    for (size_t id = 1; id < catalogue->names.count; id++)
        list_one(&listing, (struct jr_event){.kind = JR_EVENT_NAME, .name = {id}},
                 is_used(contents, JR_TABLE_NAME, id) ? jr_name(catalogue, id) : NULL);
    list_methods(&listing);
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        list_jvm(&listing, id);
    for (size_t id = 1; id < catalogue->threads.count; id++)
        list_thread(&listing, id);
    for (size_t id = 1; id < catalogue->locks.count; id++)
        list_lock(&listing, id);
#define LIST_ROWS(KIND, name, limit)                           \
    for (uint32_t id = 1; id < catalogue->name##s.count; id++) \
        list_one(&listing, row_of(contents, JR_TABLE_##KIND, id), NULL);
    JR_PLAIN_TABLES(LIST_ROWS)
    const struct jr_unknown unknown = contents->unknown;
    if (jr_unknown_any(unknown))
        list_one(&listing,
                 (struct jr_event){.kind = JR_EVENT_UNKNOWN,
                                   .unknown = {unknown.records, unknown.fields, unknown.values}},
                 NULL);
    list_remarks(&listing);
    list_deadlocks(&listing);
}
