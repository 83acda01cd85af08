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
        selection->to == catalogue->end)
        return contents->calls != NULL;
    contents->names = calloc(catalogue->names.count, sizeof *contents->names);
    contents->methods = calloc(catalogue->methods.count, sizeof *contents->methods);
    contents->frames = calloc(catalogue->stack_frames.count, sizeof *contents->frames);
    return contents->calls != NULL && contents->names != NULL && contents->methods != NULL &&
           contents->frames != NULL;
}

static void mark_fields(void *context, const struct jr_event *event)
{
    struct jr_contents *contents = context;
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++) {
        if (info->fields[i].type == JR_FIELD_NAME)
            contents->names[event->field[i]] = true;
        else if (info->fields[i].type == JR_FIELD_METHOD)
            contents->methods[event->field[i]] = true;
        else if (info->fields[i].type == JR_FIELD_FRAME)
            contents->frames[event->field[i]] = true;
    }
}

void jr_contents_mark_used(struct jr_contents *contents, const struct jr_slice *slice)
{
    if (contents->names == NULL)
        return;
    for (size_t i = 0; i < slice->calls.count; i++)
        if (jr_call_is_entry(&slice->calls.items[i]))
            contents->methods[slice->calls.items[i].step - JR_STEP_ENTRY] = true;
    for (size_t i = 0; i < slice->events.count; i++)
        mark_fields(contents, &slice->events.items[i]);
}

void jr_contents_free(struct jr_contents *contents)
{
    free(contents->calls);
    free(contents->names);
    free(contents->methods);
    free(contents->frames);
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
        const bool is_used = contents->methods == NULL || contents->methods[id];
        const struct jr_method *method = &contents->catalogue->methods.items[is_used ? id : 0];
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
    const uint64_t flaws = jvm->flaws | (contents->has_gaps ? JR_FLAW_DAMAGED : 0) |
                           (contents->selection->jvms[id] ? 0 : JR_FLAW_LEFT_OUT);
    list_one(listing,
             (struct jr_event){
                 .kind = JR_EVENT_JVM,
                 .jvm = {jvm->pid, jvm->host, jvm->boot, jvm->main_class, jvm->version, jvm->groups,
                         JR_MAX(jvm->min_duration, contents->selection->min_duration)}},
             NULL);
    list_one(listing,
             (struct jr_event){.kind = JR_EVENT_JVM_SPAN,
                               .jvm_span = {jvm->uid, jvm->start, jvm->end, jvm->wall,
                                            jvm->monotonic, jvm->ending, flaws}},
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

static void list_rows(const struct listing *listing, enum jr_table_kind table)
{
    const struct jr_catalogue *catalogue = listing->contents->catalogue;
    const bool *is_used = table == JR_TABLE_FRAME ? listing->contents->frames : NULL;
    for (uint32_t id = 1; id < jr_catalogue_rows(catalogue, table); id++) {
        const struct jr_event row = jr_catalogue_row(catalogue, table, id);
        const struct jr_event blank = {.kind = row.kind, .field = {id}};
        list_one(listing, is_used == NULL || is_used[id] ? row : blank, NULL);
    }
}

static void list_all_but_names_and_methods(const struct listing *listing)
{
    const struct jr_catalogue *catalogue = listing->contents->catalogue;
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        list_jvm(listing, id);
    for (size_t id = 1; id < catalogue->threads.count; id++) {
        const struct jr_thread *thread = &catalogue->threads.items[id];
        list_one(listing,
                 (struct jr_event){.kind = JR_EVENT_THREAD,
                                   .thread_def = {id, thread->java_id, thread->kind, thread->jvm,
                                                  thread->start, thread->end,
                                                  listing->contents->calls[id]}},
                 thread->name);
    }
    for (size_t id = 1; id < catalogue->locks.count; id++) {
        const struct jr_lock *lock = &catalogue->locks.items[id];
        list_one(listing,
                 (struct jr_event){.kind = JR_EVENT_LOCK,
                                   .lock = {id, lock->class_name, lock->kind, lock->jvm,
                                            lock->number, lock->waits, lock->wait_ns}},
                 NULL);
    }
#define LIST_ROWS(KIND, name, limit) list_rows(listing, JR_TABLE_##KIND);
    JR_PLAIN_TABLES(LIST_ROWS)
    const struct jr_unknown unknown = listing->contents->unknown;
    if (jr_unknown_any(unknown))
        list_one(listing,
                 (struct jr_event){.kind = JR_EVENT_UNKNOWN,
                                   .unknown = {unknown.records, unknown.fields, unknown.values}},
                 NULL);
    for (size_t i = 0; i < catalogue->remarks.count; i++) {
        const struct jr_remark *remark = &catalogue->remarks.items[i];
        if (remark->kind == JR_REMARK_COUNTED &&
            !(jr_selects_counts(listing->contents->selection, catalogue) &&
              listing->contents->selection->methods[remark->method]))
            continue;
        list_one(
            listing,
            (struct jr_event){.kind = JR_EVENT_REMARK,
                              .remark = {remark->kind, remark->method, remark->count, remark->jvm}},
            jr_name(catalogue, remark->text));
    }
    for (size_t i = 0; i < catalogue->deadlocks.count; i++) {
        const struct jr_deadlock *edge = &catalogue->deadlocks.items[i];
        list_one(listing,
                 (struct jr_event){.kind = JR_EVENT_DEADLOCK,
                                   .deadlock = {edge->cycle, edge->thread, edge->lock, edge->holder,
                                                edge->since}},
                 NULL);
    }
}

void jr_list_definitions(struct jr_contents *contents, jr_definition_handler *handle, void *context)
{
    if (contents->names != NULL) {
        /* A frame comes after its parent. */
        for (size_t id = contents->catalogue->stack_frames.count; id-- > 1;)
            if (contents->frames[id])
                contents->frames[contents->catalogue->stack_frames.items[id].parent] = true;
        const struct listing marking = {contents, mark_fields, contents};
        list_all_but_names_and_methods(&marking);
        list_methods(&marking);
    }
    const struct listing listing = {contents, handle, context};
    for (size_t id = 1; id < contents->catalogue->names.count; id++)
        list_one(&listing, (struct jr_event){.kind = JR_EVENT_NAME, .name = {id}},
                 contents->names == NULL || contents->names[id] ? jr_name(contents->catalogue, id)
                                                                : NULL);
    list_methods(&listing);
    list_all_but_names_and_methods(&listing);
}
