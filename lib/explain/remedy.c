#include "explain/remedy.h"

#include "base/strings.h"

#include <string.h>

static const char *advice_on_groups(const struct jr_catalogue *catalogue, uint32_t thread,
                                    const struct jr_step *step, bool is_large)
{
    const char *groups =
        jr_name(catalogue, catalogue->jvms.items[catalogue->threads.items[thread].jvm].groups);
    const enum jr_activity activity = step->action.activity;
    const bool is_vague = activity == JR_ACTIVITY_RUNNING || activity == JR_ACTIVITY_OTHER;
    if (is_vague && !jr_has_word(groups, "locks"))
        return "This trace has no waits, so the path stays in its thread: record the group locks.";
    if (is_vague && !(jr_has_word(groups, "cpu") && jr_has_word(groups, "io")))
        return "This trace cannot tell work from I/O, or from waiting for a CPU: record the "
               "groups cpu and io.";
    if (step->reason == JR_REASON_NO_WAKER && activity == JR_ACTIVITY_SOCKET &&
        !step->action.is_query)
        return "If a peer is a JVM, record it too, and the path will go on there.";
    if (!is_large || step->action.site.method != 0 || activity == JR_ACTIVITY_READY ||
        activity == JR_ACTIVITY_GC || activity == JR_ACTIVITY_SAFEPOINT ||
        activity == JR_ACTIVITY_IDLE)
        return NULL;
    return jr_has_word(groups, "stacks")
               ? "Some time has no place in the code, as no stack was taken in it: record its "
                 "methods with -i."
               : "Some time has no place in the code: record the group stacks.";
}

/* Of the threads whose rings begin after `time`, this is the last. A `jvm` of zero is any. */
static const struct jr_thread *thread_that_begins_late(const struct jr_catalogue *catalogue,
                                                       uint32_t jvm, uint64_t time, size_t *count)
{
    const struct jr_thread *latest = NULL;
    for (const struct jr_thread *each = catalogue->threads.items + 1;
         each < JR_END(catalogue->threads); each++) {
        if ((each->gaps & JR_THREAD_BEGINS_LATE) == 0 ||
            (each->start <= time && each->start != each->end) || each->kind == JR_THREAD_SYSTEM ||
            (jvm != 0 && each->jvm != jvm))
            continue;
        latest = latest == NULL || each->start > latest->start ? each : latest;
        ++*count;
    }
    return latest;
}

static char *advice_on_ring(const struct jr_thread *thread, size_t others, const char *loss)
{
    struct jr_short_text spare;
    const bool has_any = thread->start != thread->end;
    return jr_sprintf("The ring of %s begins later%s%s%s, so %s. A larger ring would reach it.",
                      jr_thread_label(thread, &spare), has_any ? ", at " : "",
                      has_any ? jr_format_time(thread->start).text : "",
                      others > 0 ? ", as do those of other threads" : "", loss);
}

char *jr_remedy_for(const struct jr_catalogue *catalogue, const struct jr_paths *paths,
                    const struct jr_step *step, bool is_large)
{
    const uint32_t id = paths->links.items[step->link].thread;
    const struct jr_thread *thread = &catalogue->threads.items[id];
    if (step->reason == JR_REASON_UNRECORDED)
        return (thread->gaps & JR_THREAD_BEGINS_LATE) != 0 &&
                       (thread->start > step->start || thread->start == thread->end)
                   ? advice_on_ring(thread, 0, "what it did then is not known")
                   : NULL;
    if (step->reason == JR_REASON_NO_WAKER || step->reason == JR_REASON_OUTSIDE ||
        step->reason == JR_REASON_SOCKET) {
        size_t count = 0;
        const struct jr_thread *late = thread_that_begins_late(
            catalogue, step->action.activity == JR_ACTIVITY_SOCKET ? 0 : thread->jvm,
            step->start + step->duration, &count);
        if (late != NULL && !step->action.is_query)
            return advice_on_ring(late, count - 1,
                                  "what ended that wait may have been overwritten");
    }
    const char *advice = advice_on_groups(catalogue, id, step, is_large);
    return advice != NULL ? strdup(advice) : NULL;
}
