#include "merge/redact.h"

#include "base/glob.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stacks that differ only in methods that were left out become one. */
static bool map_frames(struct jr_redactor *redactor)
{
    const struct jr_catalogue *catalogue = redactor->catalogue;
    struct jr_map sites = {0};
    struct jr_map stacks = {0};
    bool fits = true;
    for (uint32_t id = 1; fits && id < catalogue->stack_frames.count; id++) {
        const struct jr_stack_frame *frame = &catalogue->stack_frames.items[id];
        redactor->frames[id] = redactor->frames[frame->parent];
        if (redactor->selection->all_methods)
            redactor->frames[id] = id;
        if (redactor->selection->all_methods ||
            (frame->method != 0 && !redactor->selection->methods[frame->method]))
            continue;
        const uint64_t site = jr_map_pair(frame->method, frame->line);
        fits = jr_map_get(&sites, site) != 0 || jr_map_set(&sites, site, id);
        const uint64_t stack = jr_map_pair(jr_map_get(&sites, site), redactor->frames[id]);
        fits = fits && (jr_map_get(&stacks, stack) != 0 || jr_map_set(&stacks, stack, id));
        redactor->frames[id] = (uint32_t)jr_map_get(&stacks, stack);
    }
    jr_map_free(&sites);
    jr_map_free(&stacks);
    return fits;
}

/* A task is named by its class, or by the method behind its lambda. */
static bool matches_task(const char *const *globs, const char *name)
{
    const char *dot = strrchr(name, '.');
    char class_name[1024];
    (void)snprintf(class_name, sizeof class_name, "%.*s", dot != NULL ? (int)(dot - name) : 0,
                   name);
    for (; globs != NULL && *globs != NULL; globs++)
        if (jr_glob_match_method(*globs, name, "run") ||
            (dot != NULL && jr_glob_match_method(*globs, class_name, dot + 1)))
            return true;
    return false;
}

static void redact_task_name(const struct jr_redactor *redactor, uint64_t *name)
{
    const struct jr_filter *filter = &redactor->selection->filter;
    const char *text = jr_name(redactor->catalogue, *name);
    if ((filter->includes != NULL && !matches_task(filter->includes, text)) ||
        matches_task(filter->excludes, text))
        *name = 0;
}

/* The result says whether the event may stay. */
static bool redact_by_kind(const struct jr_redactor *redactor, struct jr_event *event)
{
    const struct jr_selection *selection = redactor->selection;
    const bool has_all_threads = selection->filter.threads == NULL;
    /* These stacks and methods are another thread's than the event's. */
    if (event->kind == JR_EVENT_STATE && !has_all_threads &&
        !selection->threads[event->state.holder])
        event->state.holder_method = event->state.waker_frame = 0;
    if (event->kind == JR_EVENT_TASK && !has_all_threads && !selection->threads[event->task.from])
        event->task.frame = event->task.method = 0;
    if (event->kind == JR_EVENT_RELEASE && !has_all_threads &&
        !selection->threads[event->release.asker])
        event->release.frame = 0;
    if (event->kind == JR_EVENT_PAUSE && !has_all_threads &&
        !selection->threads[event->pause.last_thread])
        event->pause.frame = event->pause.method = 0;
    if (event->kind == JR_EVENT_OWNER)
        return has_all_threads || selection->threads[event->owner.holder];
    if (event->kind != JR_EVENT_DUMPED_THREAD)
        return true;
    event->text_length = selection->all_methods ? event->text_length : 0;
    return has_all_threads || selection->threads[event->dumped_thread.thread];
}

static void redact_event(struct jr_flow *flow, const struct jr_event *original)
{
    const struct jr_redactor *redactor = (struct jr_redactor *)flow;
    const struct jr_selection *selection = redactor->selection;
    const struct jr_event_info *info = &jr_event_infos[original->kind];
    struct jr_event event = *original;
    if (!redact_by_kind(redactor, &event))
        return;
    for (size_t i = 0; !selection->all_methods && i < info->field_count; i++) {
        const enum jr_field_type type = info->fields[i].type;
        uint64_t *id = &event.field[i];
        if (type == JR_FIELD_FRAME)
            *id = redactor->frames[*id];
        else if (type == JR_FIELD_METHOD && !selection->methods[*id])
            *id = 0;
        else if (type == JR_FIELD_NAME && strcmp(info->fields[i].name, "task") == 0)
            redact_task_name(redactor, id);
    }
    redactor->next->event(redactor->next, &event);
}

static void pass_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                       size_t count)
{
    struct jr_flow *next = ((struct jr_redactor *)flow)->next;
    next->calls(next, thread, calls, count);
}

static void pass_advance(struct jr_flow *flow, uint64_t time)
{
    struct jr_flow *next = ((struct jr_redactor *)flow)->next;
    next->advance(next, time);
}

static void pass_cut(struct jr_flow *flow, uint64_t time)
{
    struct jr_flow *next = ((struct jr_redactor *)flow)->next;
    next->cut(next, time);
}

bool jr_redactor_init(struct jr_redactor *redactor, const struct jr_catalogue *catalogue,
                      const struct jr_selection *selection, struct jr_flow *next)
{
    *redactor = (struct jr_redactor){{pass_calls, redact_event, pass_advance, pass_cut},
                                     next,
                                     catalogue,
                                     selection,
                                     calloc(catalogue->stack_frames.count, sizeof(uint32_t))};
    return redactor->frames != NULL && map_frames(redactor);
}
