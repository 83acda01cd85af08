/* What part of a trace is wanted. */
#ifndef JR_FILTER_FILTER_H
#define JR_FILTER_FILTER_H

#include "model/activity.h"

/* A time since the trace's start, a time before its end, or a time of day. */
struct jr_bound {
    bool given;
    bool from_end;
    uint64_t time;
    const char *time_of_day; /* as it was typed, or NULL */
};

/* A zeroed filter wants everything. Each list of globs ends with NULL, or is NULL. */
struct jr_filter {
    struct jr_bound from, to;
    const char *const *threads;
    const char *const *jvms;
    const char *const *includes;
    const char *const *excludes;
    uint64_t min_duration;
    /* The replay passes on all activities. Outputs that take --activity ask jr_wants_activity. */
    jr_activity_set activities;
};

/* An output says with these bits which parts of a filter it applies. All can choose JVMs. */
enum jr_filter_kind {
    JR_BY_WINDOW = 1,
    JR_BY_THREAD = 2,
    JR_BY_METHOD = 4,
    JR_BY_DURATION = 8,
    JR_BY_ACTIVITY = 16,
    JR_BY_CALLS = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD | JR_BY_DURATION,
};

/* An option, such as "--thread", that the filter has and that is not of these kinds; or NULL. */
const char *jr_filter_beyond(const struct jr_filter *filter, uint32_t kinds);

/* A filter applied to one catalogue. */
struct jr_selection {
    struct jr_filter filter; /* that made it */
    uint64_t from, to;
    uint64_t min_duration;
    /* By id. A JVM's system thread is wanted when its JVM is. */
    bool *jvms, *threads, *methods;
    bool all_threads, all_methods;
    /* The first glob that matched nothing, or NULL. */
    const char *unmatched;
    /* By JVM, the calls that min_duration left out: filled in by each replay. */
    uint64_t *dropped_calls;
};

/* Whether nothing but the window leaves calls out. */
static inline bool jr_selects_every_call(const struct jr_selection *selection)
{
    return selection->all_threads && selection->all_methods && selection->min_duration == 0;
}

static inline bool jr_wants_activity(const struct jr_selection *selection,
                                     enum jr_activity activity)
{
    return selection->filter.activities == 0 ||
           jr_activity_is_in(activity, selection->filter.activities);
}

/* The counted calls of throttled methods have no thread, time or duration to be selected by. */
static inline bool jr_selects_counts(const struct jr_selection *selection,
                                     const struct jr_catalogue *catalogue)
{
    return selection->from == catalogue->start && selection->to == catalogue->end &&
           (selection->filter.threads == NULL || *selection->filter.threads == NULL) &&
           selection->filter.min_duration == 0;
}

/* Fails with JR_ERROR_USAGE if the window is backwards, or outside the trace. */
bool jr_select(struct jr_selection *selection, const struct jr_filter *filter,
               const struct jr_catalogue *catalogue, struct jr_error *error);
void jr_selection_free(struct jr_selection *selection);

#endif
