/* Follows paths backwards through a history, and says which thread each is on at each time. */
#ifndef JR_PATH_FOLLOW_H
#define JR_PATH_FOLLOW_H

#include "path/history.h"

/* A part of one path that stays on one thread. */
struct jr_leg {
    uint64_t start, end;
    uint64_t named_until; /* it has steps up to here; at first its start */
    uint32_t subject, link, thread;
    enum jr_stay stay;
};

typedef JR_ARRAY(struct jr_leg) jr_legs;

/* Each subject's legs tile its time. False when out of memory. */
bool jr_follow(const struct jr_catalogue *catalogue, const struct jr_history *history,
               const struct jr_subject *subjects, size_t count, jr_legs *legs, jr_links *links);

#endif
