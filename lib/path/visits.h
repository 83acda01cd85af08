/* A path as a picture needs it: only which thread it is in, and when. */
#ifndef JR_PATH_VISITS_H
#define JR_PATH_VISITS_H

#include "path/path.h"

struct jr_visit {
    uint64_t start, duration;
    uint32_t thread;
};

typedef JR_ARRAY(struct jr_visit) jr_visits;

/*
 * The visits tile the subject's time. Of a path that changes threads over a thousand times, those
 * too short to see are joined to the visit before. False when out of memory.
 */
bool jr_visits_list(jr_visits *visits, const struct jr_paths *paths, size_t subject);

#endif
