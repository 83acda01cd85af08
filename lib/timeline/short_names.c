#include "timeline/pools.h"

#include "base/hash.h"

#include <ctype.h>

enum {
    /* A name that is not unique gets back at most this many words, and then all of them. */
    MOST_WORDS_BACK = 4
};

struct shortening {
    const struct jr_catalogue *catalogue;
    const struct jr_pool_member *members;
    size_t count;
    size_t *cuts; /* how much each name loses */
};

static const char *name_at(const struct shortening *names, size_t place,
                           struct jr_short_text *spare)
{
    return jr_thread_label(&names->catalogue->threads.items[names->members[place].thread], spare);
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

static size_t shared_length(const struct shortening *names, size_t place, size_t other)
{
    if (other >= names->count)
        return 0;
    struct jr_short_text spares[2];
    const char *a = name_at(names, place, &spares[0]);
    const char *b = name_at(names, other, &spares[1]);
    size_t length = 0;
    while (a[length] != '\0' && a[length] == b[length])
        length++;
    return length;
}

/* Gives a word back to each short name that stands for several. */
static bool lengthen_clashes(struct shortening *names, bool restores_all)
{
    enum {
        SEVERAL = 1
    };
    struct jr_map bearers = {0};
    struct jr_short_text spare;
    bool fits = true;
    for (size_t i = 0; i < names->count && fits; i++) {
        const char *name = name_at(names, i, &spare);
        const uint64_t key = jr_hash_text(name + names->cuts[i], 0);
        const uint64_t whole = jr_hash_text(name, 0) | 2;
        const uint64_t known = jr_map_get(&bearers, key);
        fits = jr_map_set(&bearers, key, known == 0 || known == whole ? whole : SEVERAL);
    }
    for (size_t i = 0; i < names->count && fits; i++) {
        const char *name = name_at(names, i, &spare);
        size_t *cut = &names->cuts[i];
        if (*cut > 0 && jr_map_get(&bearers, jr_hash_text(name + *cut, 0)) == SEVERAL)
            *cut = restores_all ? 0 : word_at_or_before(name, *cut - 1);
    }
    jr_map_free(&bearers);
    return fits;
}

bool jr_shorten_names(const struct jr_catalogue *catalogue, const struct jr_pool_member *members,
                      size_t count, size_t *cuts)
{
    struct shortening *names = &(struct shortening){catalogue, members, count, cuts};
    for (size_t i = 0; i < names->count; i++) {
        struct jr_short_text spare;
        const size_t before = shared_length(names, i, i - 1);
        const size_t after = shared_length(names, i, i + 1);
        const char *name = name_at(names, i, &spare);
        /* All that tells apart the threads that have no names is their ids. */
        names->cuts[i] = name == spare.text && JR_MAX(before, after) >= jr_pool_name_length(name)
                             ? jr_pool_name_length(name)
                             : word_at_or_before(name, JR_MAX(before, after));
    }
    bool fits = true;
    for (size_t round = 0; round <= MOST_WORDS_BACK && fits; round++)
        fits = lengthen_clashes(names, round == MOST_WORDS_BACK);
    return fits;
}
