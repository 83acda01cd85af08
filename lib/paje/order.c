/* Makes the threads' rows before any other, since ViTE shows rows in the order of their making. */
#include "paje/writer.h"

#include "base/hash.h"
#include "timeline/pools.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    /* A name that is not unique gets back at most this many words, and then all of them. */
    MOST_WORDS_BACK = 4
};

struct order {
    const struct jr_catalogue *catalogue;
    JR_ARRAY(struct jr_pool_member) members;
    JR_ARRAY(size_t) cuts; /* how much each name loses */
};

static const char *name_at(const struct order *order, size_t place, struct jr_short_text *spare)
{
    return jr_thread_label(&order->catalogue->threads.items[order->members.items[place].thread],
                           spare);
}

static bool starts_word(const char *name, size_t at)
{
    return at == 0 ||
           (strchr(" -_./:#$", name[at - 1]) != NULL && isalpha((unsigned char)name[at]));
}

/* A word starts with a letter, so a number is never left alone. */
static size_t word_at_or_before(const char *name, size_t at)
{
    while (!starts_word(name, at))
        at--;
    return at;
}

static size_t shared_length(const struct order *order, size_t place, size_t other)
{
    if (other >= order->members.count)
        return 0;
    struct jr_short_text spares[2];
    const char *a = name_at(order, place, &spares[0]);
    const char *b = name_at(order, other, &spares[1]);
    size_t length = 0;
    while (a[length] != '\0' && a[length] == b[length])
        length++;
    return length;
}

/* Gives a word back to each short name that stands for several. */
static bool lengthen_clashes(struct order *order, bool restores_all)
{
    enum {
        SEVERAL = 1
    };
    struct jr_map bearers = {0};
    struct jr_short_text spare;
    bool fits = true;
    for (size_t i = 0; i < order->members.count && fits; i++) {
        const char *name = name_at(order, i, &spare);
        const uint64_t key = jr_hash_text(name + order->cuts.items[i], 0);
        const uint64_t whole = jr_hash_text(name, 0) | 2;
        const uint64_t known = jr_map_get(&bearers, key);
        fits = jr_map_set(&bearers, key, known == 0 || known == whole ? whole : SEVERAL);
    }
    for (size_t i = 0; i < order->members.count && fits; i++) {
        const char *name = name_at(order, i, &spare);
        size_t *cut = &order->cuts.items[i];
        if (*cut > 0 && jr_map_get(&bearers, jr_hash_text(name + *cut, 0)) == SEVERAL)
            *cut = restores_all ? 0 : word_at_or_before(name, *cut - 1);
    }
    jr_map_free(&bearers);
    return fits;
}

static bool shorten_names(struct order *order)
{
    for (size_t i = 0; i < order->members.count; i++) {
        struct jr_short_text spare;
        const size_t before = shared_length(order, i, i - 1);
        const size_t after = shared_length(order, i, i + 1);
        const char *name = name_at(order, i, &spare);
        /* All that tells apart the threads that have no names is their ids. */
        order->cuts.items[i] =
            name == spare.text && JR_MAX(before, after) >= jr_pool_name_length(name)
                ? jr_pool_name_length(name)
                : word_at_or_before(name, JR_MAX(before, after));
    }
    bool fits = true;
    for (size_t round = 0; round <= MOST_WORDS_BACK && fits; round++)
        fits = lengthen_clashes(order, round == MOST_WORDS_BACK);
    return fits;
}

static bool is_shown(const struct jr_paje_writer *writer, uint32_t id)
{
    const struct jr_selection *window = writer->selection;
    const struct jr_thread *thread = &writer->catalogue->threads.items[id];
    return window->threads[id] && thread->end >= window->from &&
           (thread->start < window->to || window->to == writer->catalogue->end) &&
           jr_budget_shows(writer->budget, id);
}

/* Threads that are not shown count as neighbours too, so that every picture has the same names. */
static bool list_threads(struct order *order, const struct jr_paje_writer *writer)
{
    for (uint32_t id = 1; id < order->catalogue->threads.count; id++)
        if (order->catalogue->threads.items[id].kind != JR_THREAD_SYSTEM &&
            (writer->budget->options->short_names || is_shown(writer, id)) &&
            !JR_PUSH(order->members, (struct jr_pool_member){.thread = id}))
            return false;
    jr_pools_sort(order->members.items, order->members.count, order->catalogue);
    return JR_EXTEND(order->cuts, order->members.count);
}

bool jr_paje_order_threads(struct jr_paje_writer *writer)
{
    struct order order = {.catalogue = writer->catalogue};
    const bool fits = list_threads(&order, writer) &&
                      (!writer->budget->options->short_names || shorten_names(&order));
    for (size_t i = 0; i < order.members.count && fits; i++) {
        struct jr_short_text spare;
        if (is_shown(writer, order.members.items[i].thread))
            jr_paje_add_thread_rows(writer, order.members.items[i].thread, writer->selection->from,
                                    name_at(&order, i, &spare) + order.cuts.items[i]);
    }
    free(order.members.items);
    free(order.cuts.items);
    return fits || jr_fail_memory(writer->canvas.output->error);
}
