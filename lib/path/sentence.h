/* The chain that leads to a step, in words. */
#ifndef JR_PATH_SENTENCE_H
#define JR_PATH_SENTENCE_H

#include "path/step.h"

/* Lines, without their line ends. One that starts with spaces belongs to the line before it. */
typedef JR_ARRAY(char *) jr_sentence;

struct jr_teller {
    const struct jr_catalogue *catalogue;
    const jr_links *links;
    const struct jr_subject *subject;
    jr_sentence *lines;
};

/* Whether its parent was itself reached by such a wait, as in a line for a pool. It is not told. */
bool jr_link_repeats(const jr_links *links, const struct jr_link *link);

/* These add lines, and are false when out of memory. `others` threads did the same. */
bool jr_tell_step(struct jr_teller teller, const struct jr_step *step, size_t others,
                  bool lists_methods);
bool jr_tell_method(struct jr_teller teller, uint64_t duration, const struct jr_deed *deed);

#endif
