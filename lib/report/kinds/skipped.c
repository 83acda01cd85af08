/* The skipped report: the selected methods that were not traced, or throttled. */
#include "report/gaps.h"
#include "report/report.h"

static void add_skipped(struct jr_query *query, const struct jr_group *remark)
{
    const uint32_t *id = remark->key.id;
    struct jr_cell reason = jr_name_cell(query, id[JR_REMARK_KEY_TEXT]);
    if (id[JR_REMARK_KEY_KIND] == JR_REMARK_THROTTLED)
        reason = jr_text_cell("throttled");
    else if (id[JR_REMARK_KEY_KIND] != JR_REMARK_SKIPPED)
        return;
    JR_ADD_ROW(&query->table, jr_method_cell(query, id[JR_REMARK_KEY_METHOD]), reason,
               jr_descriptor_cell(query, id[JR_REMARK_KEY_METHOD]));
}

static void fill(struct jr_query *query)
{
    struct jr_collector collector = {.query = query};
    jr_remarks_group(query, &collector.groups);
    jr_collect(&collector, add_skipped);
}

const struct jr_report jr_skipped_report = {
    .name = "skipped",
    .headings = {{"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"reason", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"method", JR_ASCENDING}},
    .group = "methods",
    .nothing = "No selected method was skipped or throttled.",
    .fill = fill,
};
