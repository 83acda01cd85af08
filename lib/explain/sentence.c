#include "explain/sentence.h"

#include "base/heap.h"
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TRANSACTIONS = 3
};

static void put(const struct jr_sentence *sentence, const char *text)
{
    (void)fputs(text, sentence->text);
}

void jr_write_line(const struct jr_sentence *sentence, const char *text)
{
    (void)fputc('\0', sentence->text);
    put(sentence, text);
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
    jr_write_line(sentence, "    called from ");
    jr_write_site(sentence, caller);
}

void jr_write_part(const struct jr_sentence *sentence, uint64_t duration, const char *words)
{
    jr_write_line(sentence, "    ");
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
    const char *name = strrchr(class_name, '.') + 1;
    if (strstr(name, "$ConditionObject") != NULL)
        name = "Condition";
    (void)fprintf(sentence->text, "%s %.*s", strchr("AEIO", *name) != NULL ? "an" : "a",
                  (int)strcspn(name, "$"), name);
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
    } else if (action->is_query) {
        (void)fprintf(sentence->text, "waited for the query \"%s\"", detail);
        if (action->site.method != 0)
            jr_write_line(sentence, "   ");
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
                      : wait.object != 0          ? " in the queue of "
                                                  : " in a queue");
        put(sentence, link->via == JR_VIA_QUEUE ? jr_name(sentence->catalogue, wait.object) : "");
        return;
    }
    if (link->first_via == JR_VIA_JOIN || wait.activity == JR_ACTIVITY_RUNNING) {
        wait.activity = JR_ACTIVITY_WAIT;
        wait.lock = wait.object = 0;
    }
    put_action(sentence, &wait);
    jr_write_caller(sentence, jr_callers_of(sentence->callers, parent->thread, &wait).own);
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
    const struct jr_history *history = &sentence->paths->history;
    const struct jr_past_work *work = jr_history_work(history, thread, time);
    const struct jr_past_task *task = jr_history_task(history, thread, time);
    if (work != NULL &&
        !jr_works_for(history, sentence->catalogue, sentence->execution, thread, time))
        (void)fprintf(sentence->text, "%s on ", jr_name(sentence->catalogue, work->route));
    else if (names_task && task != NULL && task->name != 0)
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
        [JR_VIA_SOCKET] = "for data from ", [JR_VIA_MESSAGE] = "for a message from ",
        [JR_VIA_SAFEPOINT] = "held up by "};
    if (jr_via_is_queue(link->via))
        return "behind ";
    return link->is_earlier && link->first_via != JR_VIA_LOCK && link->route == 0
               ? "for earlier work by "
               : leads[link->first_via];
}

static void put_subject(const struct jr_sentence *sentence, const struct jr_link *link,
                        uint64_t time, size_t others)
{
    jr_write_line(sentence, lead_of(link));
    const struct jr_thread *threads = sentence->catalogue->threads.items;
    const uint32_t waiter = sentence->paths->links.items[link->parent].thread;
    const bool names_route = link->route != 0 && (link->contention != JR_VIA_NOTHING ||
                                                  threads[link->thread].jvm != threads[waiter].jvm);
    /* The holder of a coroutines' lock is a request, which is on no one thread. */
    const bool names_thread = !names_route || !link->is_earlier || link->first_via != JR_VIA_LOCK;
    if (jr_via_is_queue(link->via))
        put_work(sentence, link->thread, time, true);
    else if (names_route)
        (void)fprintf(sentence->text, "%s%s", jr_name(sentence->catalogue, link->route),
                      names_thread ? " on " : "");
    if (names_thread)
        put_thread(sentence, link->thread, waiter);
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
    } else if (step->action.activity == JR_ACTIVITY_IDLE && step->reason == JR_REASON_NONE &&
               jr_is_service_thread(&sentence->catalogue->threads
                                         .items[sentence->paths->links.items[step->link].thread])) {
        put(sentence, "was blocked in native code, as for a child process");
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
        if (step->action.activity == JR_ACTIVITY_IDLE || step->action.is_query)
            return NULL;
        return is_read ? "for data that no traced thread is known to have sent"
                       : "until a timeout, an interrupt, or something that the trace does not show";
    case JR_REASON_TIMEOUT:
        return "until that timed out";
    case JR_REASON_OUTSIDE:
        return "for a timer, or for something from outside the trace";
    case JR_REASON_SOCKET:
        return "until a socket was ready, as for a slow client or peer, or a later request";
    case JR_REASON_UNANSWERED:
        return "with no thread at work for it: in a queue, for a timer or a peer, or forgotten";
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
    jr_write_line(sentence, "held by ");
    put_work(sentence, wait->at.other, time, false);
    put_thread(sentence, wait->at.other, thread);
    const struct jr_past_wait *holders = jr_history_wait(history, wait->at.other, time);
    if (holders == NULL)
        return;
    const struct jr_callers callers =
        jr_callers_of(sentence->callers, wait->at.other, &holders->action);
    put(sentence, ", which ");
    put_action(sentence, &holders->action);
    jr_write_caller(sentence, callers.own);
    jr_write_caller(sentence, callers.outer);
}

static void put_transaction(const struct jr_sentence *sentence,
                            const struct jr_past_transaction *transaction, uint64_t query_ns,
                            uint64_t query_end)
{
    const uint64_t apart =
        JR_MAX(transaction->at.end, query_end) - JR_MIN(transaction->at.end, query_end);
    jr_write_line(sentence, "while ");
    if (transaction->route != 0)
        put(sentence, jr_name(sentence->catalogue, transaction->route));
    else
        put_thread(sentence, transaction->at.thread, transaction->at.thread);
    put(sentence, " had a transaction open");
    put(sentence, apart <= query_ns / 10 ? " until just then" : "");
    put_site_of(sentence, ", begun in ", &transaction->action);
    const struct jr_callers callers =
        jr_callers_of(sentence->callers, transaction->at.thread, &transaction->action);
    jr_write_caller(sentence, callers.own);
    jr_write_caller(sentence, callers.outer);
}

/* The database is not traced, but a transaction that was open before a query may have held it up.
 */
static void put_open_transactions(const struct jr_sentence *sentence, uint32_t thread,
                                  uint64_t time)
{
    const struct jr_history *history = &sentence->paths->history;
    const struct jr_past_query *query = JR_LAST_BEFORE(history->queries, thread, time + 1);
    const struct jr_past_work *work = jr_history_work(history, thread, time);
    const struct jr_thread *threads = sentence->catalogue->threads.items;
    jr_heap nearest = {0};
    for (size_t i = 0; query != NULL && i < history->transactions.count; i++) {
        const struct jr_past_transaction *each = &history->transactions.items[i];
        const bool is_own =
            threads[each->at.thread].jvm == threads[thread].jvm &&
            (each->id == query->transaction ||
             (work != NULL ? each->request == work->request : each->at.thread == thread));
        if (!is_own && each->at.start <= query->at.start && each->at.end > time)
            (void)jr_heap_push(
                &nearest, JR_MAX(each->at.end, query->at.end) - JR_MIN(each->at.end, query->at.end),
                i);
    }
    for (size_t shown = 0; shown < MOST_TRANSACTIONS && nearest.count > 0; shown++)
        put_transaction(sentence, &history->transactions.items[jr_heap_pop(&nearest).value],
                        query->at.end - query->at.start, query->at.end);
    if (nearest.count > 0) {
        jr_write_line(sentence, "and ");
        put(sentence, jr_format_counted(nearest.count, "more open transaction").text);
    }
    free(nearest.items);
}

void jr_write_reason(const struct jr_sentence *sentence, const struct jr_step *step)
{
    const struct jr_link *link = &sentence->paths->links.items[step->link];
    if (words_for(step) != NULL)
        jr_write_line(sentence, words_for(step));
    else if (step->action.is_query && step->action.activity == JR_ACTIVITY_SOCKET)
        put_open_transactions(sentence, link->thread, middle_of(step));
    else if (jr_via_is_queue(link->via) && step->action.activity == JR_ACTIVITY_LOCK)
        put_holder(sentence, link->thread, middle_of(step));
}
