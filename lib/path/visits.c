#include "path/visits.h"

enum {
    MOST_VISITS = 1000
};

/* Each visit lasts `shortest` or more, unless the next is too long to join it. */
static bool list(jr_visits *visits, const struct jr_paths *paths, size_t subject, uint64_t shortest)
{
    const jr_steps *steps = &paths->steps[subject];
    visits->count = 0;
    for (size_t i = 0; i < steps->count; i++) {
        const struct jr_step *step = &steps->items[i];
        const struct jr_visit next = {step->start, step->duration,
                                      paths->links.items[step->link].thread};
        struct jr_visit *last = visits->count > 0 ? &visits->items[visits->count - 1] : NULL;
        if (last != NULL &&
            (last->thread == next.thread || last->duration + next.duration < shortest))
            last->duration += next.duration;
        else if (!JR_PUSH(*visits, next))
            return false;
    }
    return true;
}

bool jr_visits_list(jr_visits *visits, const struct jr_paths *paths, size_t subject)
{
    return list(visits, paths, subject, 0) &&
           (visits->count <= MOST_VISITS ||
            list(visits, paths, subject, 2 * paths->subjects[subject].duration / MOST_VISITS));
}
