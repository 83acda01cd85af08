/* What reports and explanations read: a trace, the selected part of it, and its names as cells. */
#ifndef JR_ANALYSIS_QUERY_H
#define JR_ANALYSIS_QUERY_H

#include "analysis/aggregates.h"
#include "model/site.h"
#include "replay/replay.h"
#include "table/table.h"

/* Sentences with no capital and no full stop. */
typedef JR_ARRAY(char *) jr_warnings;
void jr_warnings_free(jr_warnings *warnings);

struct jr_query {
    struct jr_trace *trace;
    const struct jr_catalogue *catalogue;
    struct jr_selection *selection;
    struct jr_error *error;
    JR_ARRAY(char *) kept;
    bool *namesakes; /* by thread: another has its name */
    /* By id, the labels that had to be made. */
    const char **thread_labels, **lock_labels;
    /* By method: one more than the calls that were counted but not timed, if all such were. */
    struct jr_map counted;
    /* The labels of the sites that have been numbered, and their numbers. */
    JR_ARRAY(const char *) site_labels;
    struct jr_map site_numbers;
    /* What the reader must be told, and the output had no place for. */
    jr_warnings warnings;
};

bool jr_query_init(struct jr_query *query, struct jr_trace *trace, struct jr_selection *selection,
                   struct jr_error *error);
void jr_query_free(struct jr_query *query);

/* A throttled method's calls that were counted but not timed, as far as the selection has them. */
static inline uint64_t jr_query_counted_calls(const struct jr_query *query, uint64_t method)
{
    const uint64_t counted = jr_map_get(&query->counted, method);
    return counted != 0 ? counted - 1 : 0;
}

/* The sum of those. It warns if the selection leaves any out, so ask once. */
uint64_t jr_query_all_counted_calls(struct jr_query *query);

/* Takes over allocated text, or NULL from an allocation that failed, until the query is freed. */
const char *jr_query_keep(struct jr_query *query, char *text);

/* Zeroed items for the caller to free; NULL after failing the query's error. */
void *jr_query_allocate(struct jr_query *query, size_t count, size_t size);

struct jr_period {
    uint64_t start, duration;
    /* The time just before it, in which an attach was putting its probes in. */
    uint64_t attach;
};

/* The part of the window from the first selected JVM's start to the last one's end. */
struct jr_period jr_query_period(const struct jr_query *query);

/*
 * Finds the next deadlock that had formed by the window's end and touches a selected thread, as a
 * range of the catalogue's deadlocks. Start with a zeroed one; false when there are no more.
 */
struct jr_cycle {
    size_t first, end;
};
bool jr_cycle_next(const struct jr_query *query, struct jr_cycle *cycle);

void jr_query_warn(struct jr_query *query, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether -i and -x let this method, which may be zero, through. */
bool jr_query_wants(const struct jr_query *query, uint64_t method);

/* The method that an event names, or else the one that it happened in. */
static inline uint32_t jr_event_site(const struct jr_live_thread *thread, uint64_t named)
{
    return named == 0 && thread != NULL ? jr_innermost(thread) : (uint32_t)named;
}

/*
 * A number for the site of a stack, or of `traced_method` if `frame` is zero; zero if unknown.
 * Sites that read alike have the same one. See model/site.h.
 */
uint32_t jr_query_site(struct jr_query *query, uint64_t frame, uint32_t traced_method);
uint32_t jr_query_number_site(struct jr_query *query, struct jr_site site);

/* An id of zero gives an empty cell. */
struct jr_cell jr_name_cell(const struct jr_query *query, uint64_t name);
struct jr_cell jr_method_cell(const struct jr_query *query, uint64_t method);
struct jr_cell jr_site_cell(const struct jr_query *query, uint64_t site);
struct jr_cell jr_descriptor_cell(const struct jr_query *query, uint64_t method);
struct jr_cell jr_partial_cell(const struct jr_query *query, uint64_t method);
/* The same for a row whose calls include the counted ones. */
struct jr_cell jr_partial_count_cell(const struct jr_query *query, uint64_t method);
struct jr_cell jr_thread_cell(struct jr_query *query, uint64_t thread);
struct jr_cell jr_thread_id_cell(const struct jr_query *query, uint64_t thread);
struct jr_cell jr_jvm_cell(const struct jr_query *query, uint64_t jvm);
struct jr_cell jr_thread_jvm_cell(const struct jr_query *query, uint64_t thread);
struct jr_cell jr_lock_cell(struct jr_query *query, uint64_t lock);
struct jr_cell jr_lock_kind_cell(const struct jr_query *query, uint64_t lock);

/* The time of day at an instant of the trace. */
static inline struct jr_cell jr_started_at_cell(const struct jr_query *query, uint64_t time)
{
    const uint64_t origin = query->catalogue->origin;
    return jr_known_if(origin != 0, jr_number_cell(JR_CELL_WALL_TIME, origin + time));
}

static inline struct jr_cell jr_word_cell(enum jr_field_type type, uint64_t value)
{
    return jr_text_cell(jr_value_name(type, value));
}

#endif
