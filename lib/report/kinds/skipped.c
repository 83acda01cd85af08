/* The skipped report: the selected methods that were not traced, or throttled. */
#include "analysis/gaps.h"
#include "report/report.h"

static void add_skipped(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const uint32_t *id = row->key.id;
    struct jr_cell reason = jr_name_cell(query, id[JR_REMARK_KEY_TEXT]);
    if (id[JR_REMARK_KEY_KIND] == JR_REMARK_THROTTLED)
        reason = jr_text_cell("throttled");
    else if (id[JR_REMARK_KEY_KIND] != JR_REMARK_SKIPPED)
        return;
    JR_ADD_ROW(collector->table, jr_method_cell(query, id[JR_REMARK_KEY_METHOD]), reason,
               jr_descriptor_cell(query, id[JR_REMARK_KEY_METHOD]));
}

static void list_remarks(struct jr_collector *collector)
{
    jr_remarks_aggregate(collector->query, &collector->sums);
}

const struct jr_report jr_skipped_report = {
    .name = "skipped",
    .headings = {{"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"reason", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"method", JR_ASCENDING}},
    .nothing = "No selected method was skipped or throttled.",
    .needs = JR_IN(METHODS),
    .filters = JR_BY_METHOD,
    .is_about_trace = true,
    .open = list_remarks,
    .add_row = add_skipped,
};
