/* The slow calls that the page lists, with their critical paths and the detail around them. */
#ifndef JR_HTML_SLOW_H
#define JR_HTML_SLOW_H

#include "analysis/query.h"
#include "analysis/ranking.h"
#include "html/spans.h"
#include "path/history.h"

enum {
    JR_MOST_SLOW_CALLS = 20
};

struct jr_slow_calls {
    struct jr_ranking ranking;
    struct jr_history history;
};

/* A time that is quicker to seek over than to replay: that of about half a million calls. */
static inline uint64_t jr_long_gap(const struct jr_catalogue *catalogue)
{
    return catalogue->end / (catalogue->calls / 500000 + 1);
}

/* Finishes the ranking, and leaves out the calls of threads that the page has no row for. */
void jr_slow_calls_choose(struct jr_slow_calls *slow, const struct jr_rows *rows);

/* Each of these replays the part of the query's trace in which the calls lie. */
void jr_slow_calls_write(struct jr_slow_calls *slow, const struct jr_rows *rows,
                         struct jr_query *query, struct jr_labels *labels, struct jr_json *json);
/* Writes, for the time around each call, what `coarse` left out. */
void jr_slow_calls_write_detail(const struct jr_slow_calls *slow, const struct jr_spans *coarse,
                                const struct jr_query *query, struct jr_labels *labels,
                                struct jr_json *json);

#endif
