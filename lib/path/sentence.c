#include "path/sentence.h"

#include "format/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Of a longer chain, only the start and the end are told. */
    FIRST_LINKS = 3,
    LAST_LINKS = 4
};

bool jr_link_repeats(const jr_links *links, const struct jr_link *link)
{
    const struct jr_link *parent = &links->items[link->parent];
    return link->via == JR_VIA_WAKE && parent->via == JR_VIA_WAKE && !link->came_before &&
           !parent->came_before && link->wait.name == parent->wait.name &&
           link->wait.lock == parent->wait.lock && link->wait.site.method != 0 &&
           jr_site_key(link->wait.site) == jr_site_key(parent->wait.site);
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

/* The reader's own code is taken to be the package of the call, or of its JVM's main class. */
static bool is_own_code(const struct jr_teller *teller, uint32_t method)
{
    const struct jr_catalogue *catalogue = teller->catalogue;
    const uint32_t jvm = catalogue->threads.items[teller->subject->thread].jvm;
    const char *class_name = class_of(catalogue, method);
    return is_in_package_of(class_name, class_of(catalogue, teller->subject->method)) ||
           is_in_package_of(class_name, jr_name(catalogue, catalogue->jvms.items[jvm].main_class));
}

static void put_site(FILE *text, const struct jr_catalogue *catalogue, struct jr_site site)
{
    (void)fputs(catalogue->methods.items[site.method].label, text);
    if (site.line != 0)
        (void)fprintf(text, ":%u", site.line);
}

/* Lines are kept apart by NUL, which no name holds. */
static void end_line(FILE *text)
{
    (void)fputc('\0', text);
}

/* Where the reader's own code called the library that the site is in; zeroed if it did not. */
static struct jr_site own_caller(const struct jr_teller *teller, const struct jr_deed *deed)
{
    uint32_t frame = is_own_code(teller, deed->site.method) ? 0 : deed->frame;
    for (uint32_t depth = 0; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &teller->catalogue->stack_frames.items[frame];
        if (!row->in_jdk && row->method != 0 && is_own_code(teller, row->method))
            return (struct jr_site){row->method, row->line};
        frame = row->parent;
    }
    return (struct jr_site){0};
}

static void put_place(FILE *text, const struct jr_teller *teller, const struct jr_deed *deed)
{
    if (deed->site.method == 0)
        return;
    (void)fputs(" in ", text);
    put_site(text, teller->catalogue, deed->site);
    const struct jr_site caller = own_caller(teller, deed);
    if (caller.method != 0) {
        end_line(text);
        (void)fputs("    called from ", text);
        put_site(text, teller->catalogue, caller);
    }
}

static const struct phrase {
    const char *alone, *before_detail;
} phrases[JR_ACTIVITIES] = {
    [JR_ACTIVITY_RUNNING] = {"ran", NULL},
    [JR_ACTIVITY_CPU] = {"ran on a CPU", NULL},
    [JR_ACTIVITY_READY] = {"was ready to run, but had no CPU", NULL},
    [JR_ACTIVITY_GC] = {"was stopped by the garbage collector", NULL},
    [JR_ACTIVITY_SOCKET] = {"waited on a socket", "waited on the socket to"},
    [JR_ACTIVITY_FILE] = {"waited on a file", "waited on the file"},
    [JR_ACTIVITY_LOCK] = {"waited for a lock", "waited for the lock"},
    [JR_ACTIVITY_WAIT] = {"waited", "waited on"},
    [JR_ACTIVITY_SLEEP] = {"slept", NULL},
    [JR_ACTIVITY_IDLE] = {"waited for work", NULL},
    [JR_ACTIVITY_OTHER] = {"was off the CPU for an unknown reason", NULL},
};

/* The JDK's inner classes, such as CompletableFuture$Signaller, are known by their outer one. */
static void put_awaited(FILE *text, const char *class_name)
{
    if (strncmp(class_name, "java.util.concurrent.", strlen("java.util.concurrent.")) != 0) {
        (void)fputs(class_name, text);
        return;
    }
    const char *name = class_name + package_length(class_name);
    if (strstr(name, "$ConditionObject") != NULL)
        name = "Condition";
    (void)fprintf(text, "a %.*s", (int)strcspn(name, "$"), name);
}

static void put_deed(FILE *text, const struct jr_teller *teller, const struct jr_deed *deed)
{
    const struct phrase *phrase = &phrases[deed->activity];
    char *detail = jr_deed_detail(teller->catalogue, deed);
    if (detail == NULL || *detail == '\0' || phrase->before_detail == NULL) {
        (void)fputs(phrase->alone, text);
    } else {
        (void)fprintf(text, "%s ", phrase->before_detail);
        if (deed->activity == JR_ACTIVITY_WAIT && deed->lock == 0)
            put_awaited(text, detail);
        else
            (void)fputs(detail, text);
    }
    free(detail);
    put_place(text, teller, deed);
}

/* What a link's parent did. */
static void put_wait(FILE *text, const struct jr_teller *teller, const struct jr_link *link)
{
    const char *executor = jr_name(teller->catalogue, link->wait.name);
    if (link->via == JR_VIA_QUEUE)
        (void)fprintf(text, "had the task waiting in the queue of %s", executor);
    else if (link->via == JR_VIA_TASK)
        (void)fputs("was yet to be given its task", text);
    else if (link->came_before)
        (void)fputs("was yet to be started", text);
    else if (link->via == JR_VIA_JOIN || link->wait.activity == JR_ACTIVITY_RUNNING)
        put_deed(text, teller,
                 &(struct jr_deed){JR_ACTIVITY_WAIT, .frame = link->wait.frame,
                                   .site = link->wait.site});
    else
        put_deed(text, teller, &link->wait);
}

static void put_thread(FILE *text, const struct jr_teller *teller, const struct jr_link *link,
                       size_t others)
{
    static const char *const leads[] = {[JR_VIA_LOCK] = "held by",
                                        [JR_VIA_WAKE] = "for",
                                        [JR_VIA_JOIN] = "for the end of",
                                        [JR_VIA_SOCKET] = "for data from",
                                        [JR_VIA_MESSAGE] = "for a message from"};
    if (link->via == JR_VIA_NOTHING || link->via == JR_VIA_QUEUE) {
        (void)fputs(link->via == JR_VIA_QUEUE ? "while it " : "It ", text);
        return;
    }
    const struct jr_catalogue *catalogue = teller->catalogue;
    const struct jr_thread *thread = &catalogue->threads.items[link->thread];
    struct jr_short_text spare;
    (void)fprintf(text, "%s %s", link->came_before ? "by" : leads[link->via],
                  jr_thread_label(thread, &spare));
    if (thread->jvm != catalogue->threads.items[teller->links->items[link->parent].thread].jvm)
        (void)fprintf(text, " of %s", catalogue->jvms.items[thread->jvm].label);
    if (others > 0)
        (void)fprintf(text, " and %s", jr_format_counted(others, "other").text);
    (void)fputs(others > 0 ? ", each of which " : ", which ", text);
}

static const char *ending_of(const struct jr_step *step)
{
    const bool is_read = step->deed.activity == JR_ACTIVITY_SOCKET;
    switch (step->stay) {
    case JR_STAY_WOKEN:
        return is_read ? "while the data was on its way" : "and had been woken, but had yet to run";
    case JR_STAY_NO_WAKER:
        if (step->deed.activity == JR_ACTIVITY_LOCK)
            return "whose holder the trace does not show";
        if (step->deed.activity == JR_ACTIVITY_IDLE)
            return NULL;
        return is_read ? "for data that no traced thread is known to have sent"
                       : "until a timeout, an interrupt, or something that the trace does not show";
    case JR_STAY_RELAY:
        return "for a timer, or for something from outside the trace";
    case JR_STAY_DEADLOCK:
        return "in a deadlock";
    default:
        return NULL;
    }
}

static bool keep_lines(FILE *text, char *const *buffer, const size_t *size, jr_sentence *lines)
{
    bool is_kept = fclose(text) == 0;
    for (size_t at = 0; is_kept && at < *size; at += strlen(*buffer + at) + 1) {
        char *line = strdup(*buffer + at);
        is_kept = line != NULL && JR_PUSH(*lines, line);
        if (!is_kept)
            free(line);
    }
    free(*buffer);
    return is_kept;
}

static void put_step(FILE *text, const struct jr_teller *teller, struct jr_step step,
                     bool lists_methods)
{
    if (teller->links->items[step.link].via == JR_VIA_QUEUE)
        step.deed.name = 0;
    if (step.stay == JR_STAY_UNRECORDED)
        (void)fputs("is missing from the trace", text);
    else
        put_deed(text, teller, &step.deed);
    if (lists_methods)
        (void)fputc(':', text);
    if (ending_of(&step) != NULL) {
        end_line(text);
        (void)fputs(ending_of(&step), text);
    }
}

bool jr_tell_step(struct jr_teller teller, const struct jr_step *step, size_t others,
                  bool lists_methods)
{
    /* From the step's thread back to the subject's. */
    JR_ARRAY(struct jr_link) chain = {0};
    bool is_whole = true;
    for (uint32_t id = step->link; id != 0; id = teller.links->items[id].parent) {
        is_whole &= JR_PUSH(chain, teller.links->items[id]);
        while (jr_link_repeats(teller.links, &teller.links->items[id]))
            id = teller.links->items[id].parent;
    }
    char *buffer = NULL;
    size_t size = 0;
    FILE *text = is_whole ? open_memstream(&buffer, &size) : NULL;
    const size_t last_named = chain.count > 1 && chain.items[0].via == JR_VIA_QUEUE;
    for (size_t i = chain.count; text != NULL && i-- > 0;) {
        if (chain.count - i > FIRST_LINKS && i > LAST_LINKS) {
            (void)fprintf(text, "and so on, through %zu more threads,", i + 1 - LAST_LINKS);
            i = LAST_LINKS;
        } else {
            put_thread(text, &teller, &chain.items[i], i == last_named ? others : 0);
            if (i > 0)
                put_wait(text, &teller, &chain.items[i - 1]);
            else
                put_step(text, &teller, *step, lists_methods);
        }
        end_line(text);
    }
    free(chain.items);
    return text != NULL && keep_lines(text, &buffer, &size, teller.lines);
}

bool jr_tell_method(struct jr_teller teller, uint64_t duration, const struct jr_deed *deed)
{
    char *buffer = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&buffer, &size);
    if (text == NULL)
        return false;
    (void)fprintf(text, "    %s in ", jr_format_time(duration).text);
    if (deed->site.method != 0)
        put_site(text, teller.catalogue, deed->site);
    else
        (void)fputs("code that the trace does not name", text);
    end_line(text);
    return keep_lines(text, &buffer, &size, teller.lines);
}
