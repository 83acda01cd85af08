/* The event groups that a trace lacks, so that no report shows a silent zero. */
#ifndef JR_ANALYSIS_EVENT_GROUPS_H
#define JR_ANALYSIS_EVENT_GROUPS_H

#include "analysis/query.h"

/* How many of the selected JVMs gave none of some groups. */
struct jr_absence {
    uint64_t jvms;
    uint64_t not_recorded; /* were asked for none of them */
    uint64_t unavailable;  /* were asked, but could give none */
};

struct jr_absence jr_absence_of(const struct jr_query *query, jr_group_set groups);

/* Whether any selected JVM gave any of the groups. */
bool jr_query_has(const struct jr_query *query, jr_group_set groups);

/* The name of the first group in the set. */
const char *jr_group_name(jr_group_set groups);

/* The default groups that some JVM did not record, as a list that the query keeps. */
const char *jr_groups_not_recorded(struct jr_query *query);

/* Warns of all that a report with these headings lacks. Its rows need any one of `groups`. */
void jr_warn_of_absent_groups(struct jr_query *query, jr_group_set groups,
                              const struct jr_heading *headings);

#endif
