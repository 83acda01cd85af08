/* Names for a bounded number of texts. Finding one takes no lock, and a ring keeps them all. */
#ifndef JR_AGENT_SOURCES_REQUESTS_VOCABULARY_H
#define JR_AGENT_SOURCES_REQUESTS_VOCABULARY_H

#include "agent/writer/names.h"

enum {
    JR_VOCABULARY_SLOTS = 8192,
    JR_MOST_WORDS = JR_VOCABULARY_SLOTS * 3 / 4,
};

/* A zeroed one is empty. */
struct jr_vocabulary {
    _Atomic uint32_t count;
    struct {
        _Atomic uint64_t hash;
        _Atomic uint32_t name;
    } slots[JR_VOCABULARY_SLOTS];
};

/* Zero if the text is new and there are `limit` already, which is at most JR_MOST_WORDS. */
uint32_t jr_vocabulary_name(struct jr_vocabulary *vocabulary, struct jr_names *names,
                            const char *text, uint32_t limit);

#endif
