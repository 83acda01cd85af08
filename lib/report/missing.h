/* The event groups and sources that a trace lacks, so that no report shows a silent zero. */
#ifndef JR_REPORT_MISSING_H
#define JR_REPORT_MISSING_H

#include "report/query.h"

/* Of the selected JVMs. */
struct jr_coverage {
    uint64_t jvms;
    uint64_t not_recorded; /* were not asked for the group */
    uint64_t unavailable;  /* were, but could give none of it */
};

/* `other_group` would do instead, or is NULL. */
struct jr_coverage jr_group_coverage(const struct jr_query *query, const char *group,
                                     const char *other_group);

static inline bool jr_covers_nothing(struct jr_coverage coverage)
{
    return coverage.jvms > 0 && coverage.not_recorded + coverage.unavailable == coverage.jvms;
}

/* The default groups that some JVM did not record, as a list that the query's table keeps. */
const char *jr_groups_not_recorded(struct jr_query *query);

/*
 * Warns of all that a report with these headings lacks. Its rows need `group` or `other_group`,
 * which may be NULL.
 */
void jr_warn_of_missing(struct jr_query *query, const char *group, const char *other_group,
                        const struct jr_heading *headings);

#endif
