/* A path for people: its steps summed into a few causes, each told as a sentence. */
#ifndef JR_PATH_CAUSES_H
#define JR_PATH_CAUSES_H

#include "path/path.h"
#include "path/sentence.h"

enum {
    JR_MOST_CAUSES = 5
};

struct jr_cause {
    uint64_t duration;
    /* A line for each thread of the chain, then the methods that worked most. Not yet escaped. */
    jr_sentence lines;
    const char *remedy; /* a sentence on what the trace cannot tell and what would; or NULL */
};

struct jr_causes {
    struct jr_cause largest[JR_MOST_CAUSES]; /* the first is the largest */
    size_t count;
    uint64_t smaller_count, smaller_duration; /* all the others */
};

/* For one subject of paths that have their steps. False when out of memory. */
bool jr_causes_find(struct jr_causes *causes, const struct jr_catalogue *catalogue,
                    const struct jr_paths *paths, size_t subject);
void jr_causes_free(struct jr_causes *causes);

#endif
