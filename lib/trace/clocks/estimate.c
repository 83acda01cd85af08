/* Offsets: each link is a bound on the difference of two, and the bounds spread as paths do. */
#include "trace/clocks/estimate.h"

#include <math.h>
#include <stdlib.h>

struct range {
    double least, most;
};

struct solver {
    struct jr_estimate *hosts;
    size_t count;
    const jr_links *links;
    double *transits; /* by link: the least, with no offsets */
    /* What each offset may be, given the hosts placed so far, and given the references alone. */
    struct range *open, *possible;
    double slack; /* how far back a message may go, when the messages contradict each other */
};

static double corrected(const struct jr_estimate *host, double time)
{
    return time + host->offset + host->drift * time;
}

double jr_link_least_transit(const struct jr_link *link, const struct jr_estimate *hosts)
{
    double least = INFINITY;
    for (size_t i = 0; i < link->transits.count; i++) {
        const struct jr_transit *transit = &link->transits.items[i];
        const double time = corrected(&hosts[link->to], transit->received) -
                            corrected(&hosts[link->from], transit->sent);
        least = JR_MIN(least, time);
    }
    return least;
}

/* Returns whether a range got narrower. Under a nanosecond is rounding. */
static bool narrow_once(const struct solver *solver, struct range *ranges)
{
    bool narrowed = false;
    for (size_t i = 0; i < solver->links->count; i++) {
        const struct jr_link *link = &solver->links->items[i];
        struct range *from = &ranges[link->from];
        struct range *to = &ranges[link->to];
        const double transit = solver->transits[i] + solver->slack;
        if (solver->hosts[link->from].is_fixed && solver->hosts[link->to].is_fixed)
            continue;
        narrowed |= from->least - transit > to->least + 1 || to->most + transit < from->most - 1;
        to->least = JR_MAX(to->least, from->least - transit);
        from->most = JR_MIN(from->most, to->most + transit);
    }
    return narrowed;
}

/* False if the bounds contradict each other. */
static bool pin(const struct solver *solver, struct range *ranges, size_t host, double offset)
{
    ranges[host] = (struct range){offset, offset};
    for (size_t round = 0; narrow_once(solver, ranges); round++)
        for (size_t i = 0; i < solver->count; i++)
            if (ranges[i].least > ranges[i].most + 1 || round > solver->count)
                return false;
    return true;
}

static double choose(struct range range)
{
    if (range.least <= 0 && range.most >= 0)
        return 0;
    if (isinf(range.least) || isinf(range.most))
        return isinf(range.least) ? range.most : range.least;
    return (range.least + range.most) / 2;
}

static bool place(const struct solver *solver, size_t id)
{
    struct jr_estimate *host = &solver->hosts[id];
    const struct range open = solver->open[id];
    const bool is_reference = host->is_fixed || (isinf(open.least) && isinf(open.most));
    host->offset = is_reference ? 0 : choose(open);
    if ((is_reference && !pin(solver, solver->possible, id, 0)) ||
        (host->is_fixed && choose(open) != 0))
        return false;
    const struct range possible = solver->possible[id];
    host->uncertainty =
        JR_MAX(host->offset - possible.least, possible.most - host->offset) + solver->slack;
    return pin(solver, solver->open, id, host->offset);
}

static bool solve(const struct solver *solver)
{
    for (size_t id = 0; id < solver->count; id++) {
        solver->hosts[id].offset = 0;
        solver->open[id] = solver->possible[id] = (struct range){-INFINITY, INFINITY};
    }
    for (size_t i = 0; i < solver->links->count; i++)
        solver->transits[i] = jr_link_least_transit(&solver->links->items[i], solver->hosts);
    bool agrees = true;
    for (size_t id = 0; agrees && id < solver->count; id++)
        agrees = !solver->hosts[id].is_fixed || place(solver, id);
    for (size_t id = 0; agrees && id < solver->count; id++)
        agrees = solver->hosts[id].is_fixed || place(solver, id);
    return agrees;
}

bool jr_estimate_clocks(struct jr_estimate *hosts, size_t count, const jr_links *links)
{
    struct solver solver = {.hosts = hosts,
                            .count = count,
                            .links = links,
                            .transits = calloc(links->count + 1, sizeof *solver.transits),
                            .open = calloc(count, sizeof *solver.open),
                            .possible = calloc(count, sizeof *solver.possible)};
    bool has_memory = solver.transits != NULL && solver.open != NULL && solver.possible != NULL;
    if (has_memory && !solve(&solver)) {
        has_memory = jr_estimate_drifts(hosts, count, links);
        while (!solve(&solver))
            solver.slack = JR_MAX(2 * solver.slack, (double)JR_MICROSECOND);
    }
    free(solver.transits);
    free(solver.open);
    free(solver.possible);
    return has_memory;
}
