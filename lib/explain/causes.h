/* A path for people: its steps summed into a few causes, each with a sentence. */
#ifndef JR_EXPLAIN_CAUSES_H
#define JR_EXPLAIN_CAUSES_H

#include "path/path.h"

enum {
    JR_MOST_CAUSES = 5
};

struct jr_cause {
    uint64_t duration;
    /* The step that the sentence describes, and where its helper method was mostly called from. */
    struct jr_step step;
    struct jr_site caller;
    /*
     * There is a line for each thread of the chain, and one that starts with spaces belongs to the
     * line before it. They are not escaped.
     */
    JR_ARRAY(char *) lines;
    char *remedy; /* a sentence on what the trace cannot tell and what would; or NULL */
};

struct jr_causes {
    struct jr_cause largest[JR_MOST_CAUSES]; /* the first is the largest */
    size_t count;
    uint64_t smaller_count, smaller_duration; /* all the others */
    /* The execution's own time in queues for workers, for event loops and for carriers. */
    uint64_t queue_ns, loop_ns, carrier_ns;
};

/* For one execution of paths that have their steps. Free the causes even if this fails. */
bool jr_causes_find(struct jr_causes *causes, const struct jr_catalogue *catalogue,
                    const struct jr_paths *paths, size_t execution, struct jr_error *error);
void jr_causes_free(struct jr_causes *causes);

#endif
