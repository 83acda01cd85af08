/* The methods report: calls and times by method. */
#include "report/missing.h"
#include "report/profile.h"
#include "report/report.h"

static struct jr_cell time_if(bool is_known, uint64_t time)
{
    return jr_number_cell(is_known ? JR_CELL_TIME : JR_CELL_NONE, is_known ? time : 0);
}

static void add_row(const struct jr_profile *profile, size_t method, bool has_io)
{
    struct jr_query *query = profile->collector.query;
    const struct jr_method_sums *sums = &profile->methods[method];
    const struct jr_histogram *durations = &sums->durations;
    JR_ADD_ROW(
        &query->table, jr_method_cell(query, method), jr_descriptor_cell(query, method),
        jr_count_cell(durations->count + jr_query_counted_calls(query, method)),
        jr_count_cell(sums->thrown), jr_time_cell(sums->total_ns), jr_time_cell(sums->self_ns),
        jr_time_cell(sums->self_ns - sums->self_idle_ns), jr_time_cell(durations->min),
        jr_time_cell(durations->max), jr_time_cell(jr_histogram_percentile(durations, 50)),
        jr_time_cell(jr_histogram_percentile(durations, 99)), jr_partial_count_cell(query, method),
        time_if(profile->has_cpu, jr_profile_self_cpu_ns(profile, sums)),
        jr_minor_if(sums->self_io_ns == 0, time_if(has_io, sums->self_io_ns)),
        time_if(profile->probe_ns > 0, jr_profile_probe_ns(profile, sums)));
}

static void fill(struct jr_query *query)
{
    const bool has_io = !jr_covers_nothing(jr_group_coverage(query, "io", NULL));
    struct jr_profile profile;
    jr_profile_init(&profile, query, true);
    if (jr_collect(&profile.collector, NULL))
        for (size_t id = 0; id < query->catalogue->methods.count; id++)
            if (profile.methods[id].durations.count + jr_query_counted_calls(query, id) > 0)
                add_row(&profile, id, has_io);
    (void)jr_query_all_counted_calls(query);
    jr_profile_free(&profile);
}

const struct jr_report jr_methods_report = {
    .name = "methods",
    .headings = {{"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"calls", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"thrown", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"self_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"self_running_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .group = "locks"},
                 {"min_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"p50_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"p99_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"partial", JR_ROLE_FLAG, .type = JR_CELL_TEXT, .words = JR_FIELD_PARTIAL},
                 {"self_cpu_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .group = "cpu", .is_new = true},
                 {"self_io_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .group = "io", .is_new = true},
                 {"probe_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .is_new = true}},
    .order = {{"self_ns", JR_DESCENDING}},
    .group = "methods",
    .nothing = "No calls.",
    .fill = fill,
};
