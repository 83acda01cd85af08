#include "path/causes.h"

#include "base/hash.h"
#include "base/strings.h"

#include <stdlib.h>

enum {
    /* A cause is told if it has this part of the whole, and a method this part of its cause. */
    LEAST_PART = 50,
    MOST_METHODS = 3
};

/* The time of the steps with one key. Keys are hashes, of 64 bits. */
struct sum {
    uint64_t key, duration;
    const struct jr_step *longest;
};

struct sums {
    JR_ARRAY(struct sum) list;
    struct jr_map places;
};

struct finder {
    const struct jr_catalogue *catalogue;
    const struct jr_paths *paths;
    const jr_steps *steps;
    /* By link. Chains of one shape differ only in their threads, and in which lock of a class. */
    uint64_t *shapes;
    bool is_out_of_memory;
};

static void add(struct finder *finder, struct sums *sums, uint64_t key, const struct jr_step *step)
{
    uint64_t place = jr_map_get(&sums->places, key);
    if (place == 0) {
        place = sums->list.count + 1;
        if (!JR_PUSH(sums->list, (struct sum){key, 0, step}) ||
            !jr_map_set(&sums->places, key, place)) {
            finder->is_out_of_memory = true;
            return;
        }
    }
    struct sum *sum = &sums->list.items[place - 1];
    sum->duration += step->duration;
    if (step->duration > sum->longest->duration)
        sum->longest = step;
}

static int compare_sums(const void *left, const void *right)
{
    const struct sum *a = left;
    const struct sum *b = right;
    return a->duration != b->duration ? jr_compare(b->duration, a->duration)
                                      : jr_compare(a->longest->start, b->longest->start);
}

/* The largest comes first. After this, nothing more can be added. */
static void sort_sums(struct sums *sums)
{
    jr_map_free(&sums->places);
    if (sums->list.count > 0)
        qsort(sums->list.items, sums->list.count, sizeof(struct sum), compare_sums);
}

static uint64_t shape_of_deed(const struct finder *finder, uint64_t digest, struct jr_deed deed)
{
    if (deed.lock != 0)
        deed.name = finder->catalogue->locks.items[deed.lock].class_name;
    deed.lock = deed.frame = 0;
    return jr_deed_hash(digest, &deed);
}

static void find_shapes(const struct finder *finder)
{
    const jr_links *links = &finder->paths->links;
    for (size_t id = 1; id < links->count; id++) {
        const struct jr_link *link = &links->items[id];
        const uint64_t before = finder->shapes[link->parent];
        finder->shapes[id] = jr_link_repeats(links, link)
                                 ? before
                                 : shape_of_deed(finder, jr_digest(before, link->via), link->wait);
    }
}

/* Work is one cause however many methods it is spread over. */
static uint64_t cause_of(const struct finder *finder, const struct jr_step *step)
{
    const uint64_t chain = jr_digest(finder->shapes[step->link], step->stay);
    return jr_is_work(step->deed.activity) ? jr_digest(chain, step->deed.activity)
                                           : shape_of_deed(finder, chain, step->deed);
}

/* A method's longest step may have no line, though others do. */
static const struct jr_step *step_of_main_line(const struct sums *sites, const struct sum *method)
{
    for (size_t i = 0; i < sites->list.count; i++) {
        const struct jr_step *step = sites->list.items[i].longest;
        if (step->deed.site.method == method->key && step->deed.site.line != 0)
            return step;
    }
    return method->longest;
}

static const char *remedy_for(const struct finder *finder, const struct jr_step *step,
                              bool lacks_site)
{
    const struct jr_catalogue *catalogue = finder->catalogue;
    const uint32_t thread = finder->paths->links.items[step->link].thread;
    const char *groups =
        jr_name(catalogue, catalogue->jvms.items[catalogue->threads.items[thread].jvm].groups);
    const bool is_vague =
        step->deed.activity == JR_ACTIVITY_RUNNING || step->deed.activity == JR_ACTIVITY_OTHER;
    if (step->stay == JR_STAY_UNRECORDED)
        return NULL;
    if (is_vague && !jr_has_word(groups, "locks"))
        return "This trace has no waits, so the path stays in its thread: record the group locks.";
    if (step->deed.activity == JR_ACTIVITY_RUNNING || (is_vague && !jr_has_word(groups, "io")))
        return "This trace cannot tell work from I/O, or from waiting for a CPU: record the "
               "groups cpu and io.";
    if (step->stay == JR_STAY_NO_WAKER && step->deed.activity == JR_ACTIVITY_SOCKET)
        return "If a peer is a JVM, record it too, and the path will go on there.";
    if (!lacks_site)
        return NULL;
    return jr_has_word(groups, "stacks")
               ? "Some time has no place in the code, as no stack was taken in it: record its "
                 "methods with -i."
               : "Some time has no place in the code: record the group stacks.";
}

struct parts {
    struct sums threads, methods, sites;
};

static struct parts parts_of(struct finder *finder, uint64_t cause)
{
    struct parts parts = {0};
    for (size_t i = 0; i < finder->steps->count; i++) {
        const struct jr_step *step = &finder->steps->items[i];
        if (cause_of(finder, step) != cause)
            continue;
        add(finder, &parts.threads, finder->paths->links.items[step->link].thread, step);
        add(finder, &parts.methods, step->deed.site.method, step);
        add(finder, &parts.sites, jr_site_key(step->deed.site), step);
    }
    sort_sums(&parts.threads);
    sort_sums(&parts.methods);
    sort_sums(&parts.sites);
    return parts;
}

static void tell(struct finder *finder, struct jr_teller teller, const struct sum *sum,
                 const struct parts *parts)
{
    const struct sum *methods = parts->methods.list.items;
    struct jr_step step = *parts->threads.list.items[0].longest;
    const bool has_methods =
        step.deed.activity == JR_ACTIVITY_CPU || step.deed.activity == JR_ACTIVITY_RUNNING;
    const bool lists_methods = has_methods && parts->methods.list.count > 1;
    if (jr_is_work(step.deed.activity))
        step.deed = has_methods && !lists_methods
                        ? step_of_main_line(&parts->sites, methods)->deed
                        : (struct jr_deed){.activity = step.deed.activity};
    bool is_told = jr_tell_step(teller, &step, parts->threads.list.count - 1, lists_methods);
    for (size_t i = 0; lists_methods && i < JR_MIN(parts->methods.list.count, MOST_METHODS) &&
                       (i == 0 || methods[i].duration >= sum->duration / LEAST_PART);
         i++)
        is_told &= jr_tell_method(teller, methods[i].duration,
                                  &step_of_main_line(&parts->sites, &methods[i])->deed);
    finder->is_out_of_memory |= !is_told;
}

static void describe(struct finder *finder, const struct jr_subject *subject, const struct sum *sum,
                     struct jr_cause *cause)
{
    const struct parts parts = parts_of(finder, sum->key);
    cause->duration = sum->duration;
    if (!finder->is_out_of_memory && parts.methods.list.count > 0 && parts.threads.list.count > 0) {
        const enum jr_activity activity = sum->longest->deed.activity;
        tell(finder,
             (struct jr_teller){finder->catalogue, &finder->paths->links, subject, &cause->lines},
             sum, &parts);
        cause->remedy = remedy_for(finder, sum->longest,
                                   parts.methods.list.items[0].key == 0 &&
                                       sum->duration >= subject->duration / 10 &&
                                       activity != JR_ACTIVITY_READY && activity != JR_ACTIVITY_GC);
    }
    free(parts.threads.list.items);
    free(parts.methods.list.items);
    free(parts.sites.list.items);
}

bool jr_causes_find(struct jr_causes *causes, const struct jr_catalogue *catalogue,
                    const struct jr_paths *paths, size_t subject)
{
    *causes = (struct jr_causes){0};
    struct finder finder = {catalogue, paths, &paths->steps[subject],
                            .shapes = calloc(paths->links.count, sizeof(uint64_t))};
    if (finder.shapes == NULL)
        return false;
    find_shapes(&finder);
    struct sums sums = {0};
    for (size_t i = 0; i < finder.steps->count; i++)
        add(&finder, &sums, cause_of(&finder, &finder.steps->items[i]), &finder.steps->items[i]);
    sort_sums(&sums);
    for (size_t i = 0; i < sums.list.count; i++) {
        const struct sum *sum = &sums.list.items[i];
        if (i == 0 || (i < JR_MOST_CAUSES &&
                       sum->duration >= paths->subjects[subject].duration / LEAST_PART)) {
            describe(&finder, &paths->subjects[subject], sum, &causes->largest[causes->count++]);
        } else {
            causes->smaller_count++;
            causes->smaller_duration += sum->duration;
        }
    }
    free(sums.list.items);
    free(finder.shapes);
    return !finder.is_out_of_memory;
}

void jr_causes_free(struct jr_causes *causes)
{
    for (size_t i = 0; i < causes->count; i++) {
        jr_sentence *lines = &causes->largest[i].lines;
        for (size_t line = 0; line < lines->count; line++)
            free(lines->items[line]);
        free((void *)lines->items);
    }
}
