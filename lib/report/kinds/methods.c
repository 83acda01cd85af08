/* The methods report: calls and times by method. */
#include "analysis/event_groups.h"
#include "report/profile.h"
#include "report/report.h"

static struct jr_cell percentile_cell(const struct jr_profile *profile,
                                      const struct jr_method_sums *sums, uint32_t percent)
{
    return jr_time_cell(
        profile->with_percentiles ? jr_histogram_percentile(&sums->durations, percent) : 0);
}

static void add_row(const struct jr_profile *profile, size_t method, bool has_io)
{
    struct jr_query *query = profile->collector.query;
    const struct jr_method_sums *sums = &profile->methods[method];
    const struct jr_histogram *durations = &sums->durations;
    JR_ADD_ROW(
        profile->collector.table, jr_method_cell(query, method), jr_descriptor_cell(query, method),
        jr_count_cell(durations->count + jr_query_counted_calls(query, method)),
        jr_count_cell(sums->thrown), jr_time_cell(sums->total_ns), jr_time_cell(sums->self_ns),
        jr_time_cell(sums->self_ns - sums->self_idle_ns), jr_time_cell(durations->min),
        jr_time_cell(durations->max), percentile_cell(profile, sums, 50),
        percentile_cell(profile, sums, 99), jr_partial_count_cell(query, method),
        jr_known_if(profile->has_cpu, jr_time_cell(jr_profile_self_cpu_ns(profile, sums))),
        jr_minor_if(sums->self_io_ns == 0, jr_known_if(has_io, jr_time_cell(sums->self_io_ns))),
        jr_known_if(profile->probe_ns > 0, jr_time_cell(jr_profile_probe_ns(profile, sums))));
}

static void finish(struct jr_collector *collector)
{
    const struct jr_profile *profile = (struct jr_profile *)collector;
    struct jr_query *query = collector->query;
    const bool has_io = jr_query_has(query, JR_IN(IO));
    for (size_t id = 0; id < query->catalogue->methods.count; id++)
        if (profile->methods[id].durations.count + jr_query_counted_calls(query, id) > 0)
            add_row(profile, id, has_io);
    (void)jr_query_all_counted_calls(query);
}

const struct jr_report jr_methods_report = {
    .name = "methods",
    .headings = {{"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"calls", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"thrown", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"self_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"self_running_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .needs = JR_IN(LOCKS)},
                 {"min_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"p50_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"p99_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"partial", JR_ROLE_FLAG, .type = JR_CELL_TEXT, .words = JR_FIELD_PARTIAL,
                  .is_about_trace = true},
                 {"self_cpu_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .needs = JR_IN(CPU),
                  .stays_empty = true, .is_appended = true},
                 {"self_io_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .needs = JR_IN(IO),
                  .stays_empty = true},
                 {"probe_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME}},
    .order = {{"self_ns", JR_DESCENDING}},
    .nothing = "No calls.",
    .needs = JR_IN(METHODS),
    .filters = JR_BY_CALLS,
    .size = sizeof(struct jr_profile),
    .open = jr_profile_open,
    .finish = finish,
    .close = jr_profile_close,
};
