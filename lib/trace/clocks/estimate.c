/*
 * The quickest message from a to b bounds how far b's clock can be behind a's. Such bounds add up
 * along chains of hosts, as the lengths of shortest paths do, and leave each host a range of
 * offsets. Drifts are tried only if no offsets fit.
 */
#include "trace/clocks/estimate.h"

#include <math.h>
#include <stdlib.h>

struct offset_range {
    double least, most;
};

struct solver {
    struct jr_estimate *hosts;
    size_t count;
    const jr_host_links *links;
    double *transits; /* by link: the least, with no offsets */
    /* What each offset may be, given the hosts placed so far, and given the references alone. */
    struct offset_range *open, *possible;
    double slack; /* how far back a message may go, when the messages contradict each other */
};

static double corrected(const struct jr_estimate *host, double time)
{
    return time + host->offset + host->drift * time;
}

/* How long the link's quickest message took by these estimates; negative if it went backwards. */
static double least_transit(const struct jr_host_link *link, const struct jr_estimate *hosts)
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
static bool narrow_once(const struct solver *solver, struct offset_range *ranges)
{
    bool narrowed = false;
    for (size_t i = 0; i < solver->links->count; i++) {
        const struct jr_host_link *link = &solver->links->items[i];
        struct offset_range *from = &ranges[link->from];
        struct offset_range *to = &ranges[link->to];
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
static bool pin(const struct solver *solver, struct offset_range *ranges, size_t host,
                double offset)
{
    ranges[host] = (struct offset_range){offset, offset};
    for (size_t round = 0; narrow_once(solver, ranges); round++)
        for (size_t i = 0; i < solver->count; i++)
            if (ranges[i].least > ranges[i].most + 1 || round > solver->count)
                return false;
    return true;
}

static double choose(struct offset_range range)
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
    const struct offset_range open = solver->open[id];
    const bool is_reference = host->is_fixed || (isinf(open.least) && isinf(open.most));
    host->offset = is_reference ? 0 : choose(open);
    if ((is_reference && !pin(solver, solver->possible, id, 0)) ||
        (host->is_fixed && choose(open) != 0))
        return false;
    const struct offset_range possible = solver->possible[id];
    host->uncertainty =
        JR_MAX(host->offset - possible.least, possible.most - host->offset) + solver->slack;
    return pin(solver, solver->open, id, host->offset);
}

static bool solve(const struct solver *solver)
{
    for (size_t id = 0; id < solver->count; id++) {
        solver->hosts[id].offset = 0;
        solver->open[id] = solver->possible[id] = (struct offset_range){-INFINITY, INFINITY};
    }
    for (size_t i = 0; i < solver->links->count; i++)
        solver->transits[i] = least_transit(&solver->links->items[i], solver->hosts);
    bool agrees = true;
    for (size_t id = 0; agrees && id < solver->count; id++)
        agrees = !solver->hosts[id].is_fixed || place(solver, id);
    for (size_t id = 0; agrees && id < solver->count; id++)
        agrees = solver->hosts[id].is_fixed || place(solver, id);
    return agrees;
}

/* Twenty times what NTP will correct. */
#define MOST_DRIFT 0.01

enum {
    SEARCH_STEPS = 60
};

/* Finds one host's drift: the rate that leaves the most room between its sends and its receives. */
struct clock_fit {
    struct jr_estimate *hosts;
    uint32_t host;
    jr_host_links links;        /* borrowed: those between it and the hosts that are placed */
    double least_in, least_out; /* transits, at the drift last tried */
};

/* The width of the range of offsets that suit this drift. It is concave in the drift. */
static double room_at(struct clock_fit *fit, double drift)
{
    fit->hosts[fit->host].offset = 0;
    fit->hosts[fit->host].drift = drift;
    fit->least_in = fit->least_out = INFINITY;
    for (size_t i = 0; i < fit->links.count; i++) {
        double *least = fit->links.items[i].to == fit->host ? &fit->least_in : &fit->least_out;
        const double transit = least_transit(&fit->links.items[i], fit->hosts);
        *least = JR_MIN(*least, transit);
    }
    return fit->least_in + fit->least_out;
}

static double roomiest_drift(struct clock_fit *fit)
{
    double low = -MOST_DRIFT;
    double high = MOST_DRIFT;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        const double third = (high - low) / 3;
        if (room_at(fit, low + third) < room_at(fit, high - third))
            low += third;
        else
            high -= third;
    }
    return (low + high) / 2;
}

static double least_drift_towards(struct clock_fit *fit, double enough)
{
    double too_little = 0;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        const double middle = (too_little + enough) / 2;
        *(room_at(fit, middle) >= 0 ? &enough : &too_little) = middle;
    }
    return enough;
}

static double choose_drift(struct clock_fit *fit)
{
    if (room_at(fit, 0) >= 0)
        return 0;
    const double best = roomiest_drift(fit);
    /* No steady drift explains these messages, so none is made up. */
    if (room_at(fit, best) < 0)
        return 0;
    const bool is_unbounded = room_at(fit, best < 0 ? -MOST_DRIFT : MOST_DRIFT) >= 0;
    return is_unbounded ? least_drift_towards(fit, best) : best;
}

static bool fit_host(struct clock_fit *fit, const jr_host_links *links, const bool *placed)
{
    fit->links.count = 0;
    for (const struct jr_host_link *link = links->items; link < JR_END(*links); link++)
        if (((link->to == fit->host && placed[link->from]) ||
             (link->from == fit->host && placed[link->to])) &&
            !JR_PUSH(fit->links, *link))
            return false;
    double *offset = &fit->hosts[fit->host].offset;
    if (!isinf(room_at(fit, choose_drift(fit))))
        *offset = (fit->least_out - fit->least_in) / 2;
    else if (fit->links.count > 0)
        *offset = isinf(fit->least_in) ? fit->least_out : -fit->least_in;
    return true;
}

/* A neighbour of a placed host, or else the first that is left; `count` when none is. */
static size_t next_host(const jr_host_links *links, const bool *placed, size_t count)
{
    for (const struct jr_host_link *link = links->items; link < JR_END(*links); link++)
        if (placed[link->from] != placed[link->to])
            return placed[link->from] ? link->to : link->from;
    size_t host = 0;
    while (host < count && placed[host])
        host++;
    return host;
}

/* Gives a drift to each host that no offset alone would suit. False when out of memory. */
static bool estimate_drifts(struct jr_estimate *hosts, size_t count, const jr_host_links *links)
{
    bool *placed = calloc(count, sizeof *placed);
    struct clock_fit fit = {.hosts = hosts};
    bool has_memory = placed != NULL;
    for (size_t host = 0; has_memory && host < count; host++)
        placed[host] = hosts[host].is_fixed;
    while (has_memory && (fit.host = (uint32_t)next_host(links, placed, count)) < count) {
        has_memory = fit_host(&fit, links, placed);
        placed[fit.host] = true;
    }
    free(fit.links.items);
    free(placed);
    return has_memory;
}

bool jr_estimate_clocks(struct jr_estimate *hosts, size_t count, const jr_host_links *links)
{
    struct solver solver = {.hosts = hosts,
                            .count = count,
                            .links = links,
                            .transits = calloc(links->count + 1, sizeof *solver.transits),
                            .open = calloc(count, sizeof *solver.open),
                            .possible = calloc(count, sizeof *solver.possible)};
    bool has_memory = solver.transits != NULL && solver.open != NULL && solver.possible != NULL;
    if (has_memory && !solve(&solver)) {
        has_memory = estimate_drifts(hosts, count, links);
        while (!solve(&solver))
            solver.slack = JR_MAX(2 * solver.slack, (double)JR_MICROSECOND);
    }
    free(solver.transits);
    free(solver.open);
    free(solver.possible);
    return has_memory;
}
