#include "explain/sentence.h"

#include "base/strings.h"
#include "format/limits.h"

#include <stdlib.h>
#include <string.h>

static void put(const struct jr_sentence *sentence, const char *text)
{
    (void)fputs(text, sentence->text);
}

static void begin_line(const struct jr_sentence *sentence, const char *text)
{
    (void)fputc('\0', sentence->text);
    put(sentence, text);
}

static const char *class_of(const struct jr_catalogue *catalogue, uint32_t method)
{
    return jr_name(catalogue, catalogue->methods.items[method].class_name);
}

static size_t package_length(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot != NULL ? (size_t)(dot - class_name) + 1 : 0;
}

static bool is_in_package_of(const char *class_name, const char *model)
{
    const size_t length = package_length(model);
    return length == 0 ? *model != '\0' && package_length(class_name) == 0
                       : strncmp(class_name, model, length) == 0;
}

/* The program's own code is taken to be the package of the call, or of the JVM's main class. */
static bool is_own_code(const struct jr_sentence *sentence, uint32_t thread, uint32_t method)
{
    const struct jr_catalogue *catalogue = sentence->catalogue;
    const struct jr_jvm *jvm = &catalogue->jvms.items[catalogue->threads.items[thread].jvm];
    const char *class_name = class_of(catalogue, method);
    return (sentence->execution->kind == JR_EXECUTION_CALL &&
            is_in_package_of(class_name, class_of(catalogue, sentence->execution->name))) ||
           is_in_package_of(class_name, jr_name(catalogue, jvm->main_class));
}

/* The innermost frame, from this one outwards, that is outside the JDK and not in `method`. */
static const struct jr_stack_frame *frame_outside(const struct jr_catalogue *catalogue,
                                                  uint32_t frame, uint32_t method)
{
    for (uint32_t depth = 0; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[frame];
        if (!row->in_jdk && row->method != 0 && row->method != method)
            return row;
        frame = row->parent;
    }
    return NULL;
}

uint32_t *jr_find_callers(const struct jr_catalogue *catalogue)
{
    uint32_t *callers = calloc(catalogue->methods.count, sizeof *callers);
    for (size_t id = 1; callers != NULL && id < catalogue->stack_frames.count; id++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[id];
        const struct jr_stack_frame *parent = &catalogue->stack_frames.items[row->parent];
        uint32_t *known = &callers[row->method];
        if (!parent->in_jdk && parent->method != 0 && parent->method != row->method)
            *known = *known == 0 || *known == parent->method ? parent->method : JR_SEVERAL_CALLERS;
    }
    return callers;
}

/* A helper's line says little by itself: it has several callers, or one in another of our classes.
 */
static bool is_helper_of(const struct jr_sentence *sentence, uint32_t thread, uint32_t method,
                         uint32_t caller)
{
    const struct jr_method *methods = sentence->catalogue->methods.items;
    return sentence->callers[method] == JR_SEVERAL_CALLERS ||
           (methods[method].class_name != methods[caller].class_name &&
            is_own_code(sentence, thread, caller));
}

struct jr_callers jr_callers_of(const struct jr_sentence *sentence, uint32_t thread,
                                const struct jr_action *action)
{
    const struct jr_catalogue *catalogue = sentence->catalogue;
    struct jr_callers callers = {0};
    const struct jr_stack_frame *site = frame_outside(catalogue, action->frame, 0);
    while (site != NULL && site->method != action->site.method)
        site = frame_outside(catalogue, site->parent, 0);
    const struct jr_stack_frame *own = site;
    while (own != NULL && !is_own_code(sentence, thread, own->method))
        own = frame_outside(catalogue, own->parent, 0);
    if (own != NULL && own != site)
        callers.own = (struct jr_site){own->method, own->line};
    const struct jr_stack_frame *inner = own != NULL ? own : site;
    const struct jr_stack_frame *outer =
        inner != NULL ? frame_outside(catalogue, inner->parent, inner->method) : NULL;
    if (outer != NULL && is_helper_of(sentence, thread, inner->method, outer->method))
        callers.outer = (struct jr_site){outer->method, outer->line};
    return callers;
}

void jr_write_site(const struct jr_sentence *sentence, struct jr_site site)
{
    put(sentence, site.method != 0 ? sentence->catalogue->methods.items[site.method].label
                                   : "code that the trace does not name");
    if (site.line != 0)
        (void)fprintf(sentence->text, ":%u", site.line);
}

void jr_write_caller(const struct jr_sentence *sentence, struct jr_site caller)
{
    if (caller.method == 0)
        return;
    begin_line(sentence, "    called from ");
    jr_write_site(sentence, caller);
}

void jr_write_part(const struct jr_sentence *sentence, uint64_t duration, const char *words)
{
    begin_line(sentence, "    ");
    (void)fprintf(sentence->text, "%s %s", jr_format_time(duration).text, words);
}

static const struct phrase {
    const char *alone, *before_detail;
} phrases[JR_ACTIVITIES] = {
    [JR_ACTIVITY_RUNNING] = {"ran", NULL},
    [JR_ACTIVITY_CPU] = {"ran on a CPU", NULL},
    [JR_ACTIVITY_READY] = {"was ready to run, but had no CPU", NULL},
    [JR_ACTIVITY_GC] = {"was stopped by the garbage collector", NULL},
    [JR_ACTIVITY_SAFEPOINT] = {"was stopped by the JVM at a safepoint", NULL},
    [JR_ACTIVITY_SOCKET] = {"waited on a socket", "waited on the socket to "},
    [JR_ACTIVITY_FILE] = {"waited on a file", "waited on the file "},
    [JR_ACTIVITY_LOCK] = {"waited for a lock", "waited for the lock "},
    [JR_ACTIVITY_WAIT] = {"waited", "waited on "},
    [JR_ACTIVITY_SLEEP] = {"slept", NULL},
    [JR_ACTIVITY_IDLE] = {"waited for work", NULL},
    [JR_ACTIVITY_OTHER] = {"was off the CPU for an unknown reason", NULL},
};

/* The JDK's inner classes, such as CompletableFuture$Signaller, are known by their outer one. */
static void put_blocker(const struct jr_sentence *sentence, const char *class_name)
{
    if (!jr_has_prefix(class_name, "java.util.concurrent.")) {
        put(sentence, class_name);
        return;
    }
    const char *name = class_name + package_length(class_name);
    if (strstr(name, "$ConditionObject") != NULL)
        name = "Condition";
    (void)fprintf(sentence->text, "a %.*s", (int)strcspn(name, "$"), name);
}

static void put_site_of(const struct jr_sentence *sentence, const char *words,
                        const struct jr_action *action)
{
    if (action->site.method == 0)
        return;
    put(sentence, words);
    jr_write_site(sentence, action->site);
    if (action->is_inferred)
        put(sentence, " (inferred)");
}

static void put_action(const struct jr_sentence *sentence, const struct jr_action *action)
{
    const struct phrase *phrase = &phrases[action->activity];
    char *detail = jr_action_detail(sentence->catalogue, action);
    if (detail == NULL || *detail == '\0' || phrase->before_detail == NULL) {
        put(sentence, phrase->alone);
    } else {
        put(sentence, phrase->before_detail);
        (action->activity == JR_ACTIVITY_WAIT && action->lock == 0 ? put_blocker : put)(sentence,
                                                                                        detail);
    }
    free(detail);
    put_site_of(sentence, " in ", action);
}

/* Writes what a link's parent did. */
static void put_wait(const struct jr_sentence *sentence, const struct jr_link *link)
{
    const struct jr_link *parent = &sentence->paths->links.items[link->parent];
    struct jr_action wait = link->wait;
    if (jr_via_is_queue(link->via)) {
        put(sentence,
            parent->parent == 0 || link->via == JR_VIA_CARRIER ? "waited" : "had the task waiting");
        put(sentence, link->via == JR_VIA_CARRIER ? " for a carrier"
                      : link->via == JR_VIA_LOOP  ? " for the event loop"
                                                  : " in the queue of ");
        put(sentence, link->via == JR_VIA_QUEUE ? jr_name(sentence->catalogue, wait.object) : "");
        return;
    }
    if (link->first_via == JR_VIA_JOIN || wait.activity == JR_ACTIVITY_RUNNING) {
        wait.activity = JR_ACTIVITY_WAIT;
        wait.lock = wait.object = 0;
    }
    put_action(sentence, &wait);
    jr_write_caller(sentence, jr_callers_of(sentence, parent->thread, &wait).own);
}

static void put_thread(const struct jr_sentence *sentence, uint32_t id, uint32_t known_thread)
{
    const struct jr_catalogue *catalogue = sentence->catalogue;
    const struct jr_thread *thread = &catalogue->threads.items[id];
    struct jr_short_text spare;
    put(sentence, jr_thread_label(thread, &spare));
    if (thread->jvm != catalogue->threads.items[known_thread].jvm)
        (void)fprintf(sentence->text, " of %s", catalogue->jvms.items[thread->jvm].label);
}

/* Names what was in the way, if it is more than a thread. */
static void put_work(const struct jr_sentence *sentence, uint32_t thread, uint64_t time,
                     bool names_task)
{
    const struct jr_past_task *task = jr_history_task(&sentence->paths->history, thread, time);
    if (names_task && task != NULL && task->name != 0)
        (void)fprintf(sentence->text, "the task %s on ", jr_name(sentence->catalogue, task->name));
}

static uint64_t middle_of(const struct jr_step *step)
{
    return step->start + step->duration / 2;
}

static const char *lead_of(const struct jr_link *link)
{
    static const char *const leads[] = {
        [JR_VIA_LOCK] = "held by ",         [JR_VIA_WAKE] = "for ",
        [JR_VIA_JOIN] = "for the end of ",  [JR_VIA_TASK] = "for ",
        [JR_VIA_SOCKET] = "for data from ", [JR_VIA_MESSAGE] = "for a message from "};
    if (jr_via_is_queue(link->via))
        return "behind ";
    return link->is_earlier ? "for earlier work by " : leads[link->via];
}

static void put_subject(const struct jr_sentence *sentence, const struct jr_link *link,
                        uint64_t time, size_t others)
{
    begin_line(sentence, lead_of(link));
    put_work(sentence, link->thread, time, jr_via_is_queue(link->via));
    put_thread(sentence, link->thread, sentence->paths->links.items[link->parent].thread);
    if (others > 0)
        (void)fprintf(sentence->text, " and %s", jr_format_counted(others, "other").text);
    put(sentence, others > 0 ? ", each of which " : ", which ");
}

static void put_step(const struct jr_sentence *sentence, const struct jr_step *step)
{
    if (step->reason == JR_REASON_UNRECORDED) {
        put(sentence, "is missing from the trace");
    } else if (step->reason == JR_REASON_TIMER) {
        put(sentence, "waited for a timer");
        put_site_of(sentence, " that was set in ", &step->action);
    } else if (step->action.activity == JR_ACTIVITY_IDLE &&
               jr_via_is_queue(sentence->paths->links.items[step->link].via)) {
        put(sentence, "had yet to wake up");
    } else {
        put_action(sentence, &step->action);
    }
}

void jr_write_chain(const struct jr_sentence *sentence, const struct jr_step *step, size_t others)
{
    const struct jr_link *links = sentence->paths->links.items;
    const struct jr_link *chain[JR_MOST_LINKS + 2];
    size_t count = 0;
    for (uint32_t id = step->link; id != 0 && count < JR_COUNT(chain); id = links[id].parent)
        chain[count++] = &links[id];
    put(sentence, "It ");
    while (count-- > 1) {
        put_wait(sentence, chain[count - 1]);
        put_subject(sentence, chain[count - 1], middle_of(step), count == 1 ? others : 0);
    }
    put_step(sentence, step);
}

static const char *words_for(const struct jr_step *step)
{
    const bool is_read = step->action.activity == JR_ACTIVITY_SOCKET;
    switch (step->reason) {
    case JR_REASON_WOKEN:
        return is_read ? "while the data was on its way" : "and had been woken, but had yet to run";
    case JR_REASON_NO_WAKER:
        if (step->action.activity == JR_ACTIVITY_LOCK)
            return "whose holder the trace does not show";
        if (step->action.activity == JR_ACTIVITY_IDLE)
            return NULL;
        return is_read ? "for data that no traced thread is known to have sent"
                       : "until a timeout, an interrupt, or something that the trace does not show";
    case JR_REASON_OUTSIDE:
        return "for a timer, or for something from outside the trace";
    case JR_REASON_DEADLOCK:
        return "in a deadlock";
    default:
        return NULL;
    }
}

/* A path does not follow the waits of what was ahead in a queue, but a lock's holder is worth a
 * word. */
static void put_holder(const struct jr_sentence *sentence, uint32_t thread, uint64_t time)
{
    const struct jr_history *history = &sentence->paths->history;
    const struct jr_past_wait *wait = jr_history_wait(history, thread, time);
    if (wait == NULL || wait->at.other == 0)
        return;
    begin_line(sentence, "held by ");
    put_work(sentence, wait->at.other, time, false);
    put_thread(sentence, wait->at.other, thread);
    const struct jr_past_wait *holders = jr_history_wait(history, wait->at.other, time);
    if (holders == NULL)
        return;
    const struct jr_callers callers = jr_callers_of(sentence, wait->at.other, &holders->action);
    put(sentence, ", which ");
    put_action(sentence, &holders->action);
    jr_write_caller(sentence, callers.own);
    jr_write_caller(sentence, callers.outer);
}

void jr_write_reason(const struct jr_sentence *sentence, const struct jr_step *step)
{
    const struct jr_link *link = &sentence->paths->links.items[step->link];
    if (words_for(step) != NULL)
        begin_line(sentence, words_for(step));
    else if (jr_via_is_queue(link->via) && step->action.activity == JR_ACTIVITY_LOCK)
        put_holder(sentence, link->thread, middle_of(step));
}
