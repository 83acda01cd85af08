#include "timeline/caption.h"

#include "base/strings.h"
#include "format/varint.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *method_label(const struct jr_catalogue *catalogue, uint64_t method)
{
    return method == 0 ? "unknown" : catalogue->methods.items[method].label;
}

char *jr_method_caption(const struct jr_catalogue *catalogue, uint64_t method)
{
    const struct jr_method *entry = &catalogue->methods.items[method];
    return jr_sprintf("%s%s", method_label(catalogue, method),
                      entry->overloaded ? jr_name(catalogue, entry->descriptor) : "");
}

char *jr_probe_caption(const struct jr_catalogue *catalogue, uint64_t probe)
{
    const struct jr_probe *entry = &catalogue->probes.items[probe];
    return jr_sprintf("%s:%s", jr_name(catalogue, entry->provider),
                      jr_name(catalogue, entry->name));
}

/* Adds the event's text to `subject`, which it frees. */
static char *with_text(char *subject, const struct jr_event *event)
{
    if (subject == NULL || event->text_length == 0)
        return subject;
    char *whole = jr_sprintf("%s = %.*s", subject, (int)event->text_length, event->text);
    free(subject);
    return whole;
}

static char *fire_caption(const struct jr_catalogue *catalogue, const struct jr_event *event)
{
    char *probe = jr_probe_caption(catalogue, event->probe_fire.probe);
    if (probe == NULL || event->probe_fire.has_value == 0)
        return with_text(probe, event);
    char *whole = jr_sprintf("%s = %" PRId64, probe, jr_unzigzag(event->probe_fire.value));
    free(probe);
    return whole;
}

static char *compile_caption(const struct jr_catalogue *catalogue, const struct jr_event *event)
{
    const char *method = method_label(catalogue, event->compile.method);
    if (event->compile.tier == 0)
        return jr_sprintf("compile %s", method);
    return jr_sprintf("compile %s (tier %" PRIu64 ")", method, event->compile.tier);
}

static char *act(const struct jr_catalogue *catalogue, const char *verb, uint64_t name)
{
    return jr_sprintf("%s %s", verb, jr_name(catalogue, name));
}

char *jr_event_caption(const struct jr_catalogue *catalogue, const struct jr_event *event)
{
    struct jr_short_text spare;
    switch (event->kind) {
    case JR_EVENT_ARROW:
        return strdup(jr_value_name(JR_FIELD_ARROW_KIND, event->arrow.kind));
    case JR_EVENT_MOUNT:
        return strdup(jr_thread_label(&catalogue->threads.items[event->thread], &spare));
    case JR_EVENT_GC:
        return strdup("Collecting");
    case JR_EVENT_HEAP:
        return strdup("Heap used (MiB)");
    case JR_EVENT_EXCEPTION:
        return strdup(jr_name(catalogue, event->exception.class_name));
    case JR_EVENT_CATCH:
        return act(catalogue, "catch", event->caught.class_name);
    case JR_EVENT_ALLOC:
        return act(catalogue, event->alloc.object != 0 ? "new" : "sampled new",
                   event->alloc.class_name);
    case JR_EVENT_FREE:
        return act(catalogue, "free", event->free.class_name);
    case JR_EVENT_CLASS_LOAD:
        return act(catalogue, "load", event->class_load.class_name);
    case JR_EVENT_CLASS_INIT:
        return act(catalogue,
                   event->class_init.outcome == JR_OUTCOME_ERROR ? "failed init" : "init",
                   event->class_init.class_name);
    case JR_EVENT_CLASS_PHASE:
        return act(catalogue, jr_value_name(JR_FIELD_CLASS_PHASE, event->class_phase.phase),
                   event->class_phase.class_name);
    case JR_EVENT_COMPILE:
        return compile_caption(catalogue, event);
    case JR_EVENT_CODE:
        return jr_sprintf("%s %s", jr_value_name(JR_FIELD_CODE_CHANGE, event->code.change),
                          event->code.name != 0 ? jr_name(catalogue, event->code.name)
                                                : method_label(catalogue, event->code.method));
    case JR_EVENT_EXHAUSTED:
        return act(catalogue, "exhausted", event->exhausted.resource);
    case JR_EVENT_FIELD:
        return with_text(act(catalogue, event->field_access.write != 0 ? "write" : "read",
                             event->field_access.field),
                         event);
    case JR_EVENT_PROBE_FIRE:
        return fire_caption(catalogue, event);
    case JR_EVENT_PROBE_SPAN:
        return jr_probe_caption(catalogue, event->probe_span.probe);
    case JR_EVENT_PROBE_SET:
        return jr_probe_caption(catalogue, event->probe_set.probe);
    case JR_EVENT_IO:
        return jr_sprintf("%s%s%s", jr_value_name(JR_FIELD_IO_OPERATION, event->io.operation),
                          event->io.target != 0 ? " " : "", jr_name(catalogue, event->io.target));
    case JR_EVENT_QUERY:
        return strdup(jr_name(catalogue, event->query.sql));
    case JR_EVENT_TASK:
        return act(catalogue, "task", event->task.task);
    case JR_EVENT_THROTTLE:
        return jr_sprintf("throttled %s", method_label(catalogue, event->throttle.method));
    default:
        return strdup(jr_event_word(event->kind).text);
    }
}

double jr_event_level(const struct jr_event *event)
{
    if (event->kind == JR_EVENT_HEAP)
        return (double)event->heap.used_bytes / (1 << 20);
    double level = 0;
    memcpy(&level, &event->probe_set.value, sizeof level);
    return level;
}

struct jr_short_text jr_event_word(uint32_t kind)
{
    struct jr_short_text word = {""};
    const char *label = jr_event_infos[kind].label;
    for (size_t i = 0; label[i] != '\0'; i++)
        word.text[i] = (char)tolower(label[i]);
    return word;
}

const char *jr_activity_caption(enum jr_activity activity)
{
    static const char *const captions[JR_ACTIVITIES] = {
        [JR_ACTIVITY_READY] = "Ready",         [JR_ACTIVITY_GC] = "Collecting",
        [JR_ACTIVITY_SOCKET] = "Socket",       [JR_ACTIVITY_FILE] = "File",
        [JR_ACTIVITY_IDLE] = "Idle",           [JR_ACTIVITY_OTHER] = "Off CPU",
        [JR_ACTIVITY_SAFEPOINT] = "Safepoint",
    };
    return captions[activity];
}
