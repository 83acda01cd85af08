/* Drifts: host by host, the rate that leaves the most room between its sends and its receives. */
#include "trace/clocks/estimate.h"

#include <math.h>
#include <stdlib.h>

/* Twenty times what NTP will correct. */
#define MOST_DRIFT 0.01

enum {
    SEARCH_STEPS = 60
};

struct fit {
    struct jr_estimate *hosts;
    uint32_t host;
    jr_links links;             /* borrowed: those between it and the hosts that are placed */
    double least_in, least_out; /* transits, at the drift last tried */
};

/* The width of the range of offsets that suit this drift. It is concave in the drift. */
static double room_at(struct fit *fit, double drift)
{
    fit->hosts[fit->host].offset = 0;
    fit->hosts[fit->host].drift = drift;
    fit->least_in = fit->least_out = INFINITY;
    for (size_t i = 0; i < fit->links.count; i++) {
        double *least = fit->links.items[i].to == fit->host ? &fit->least_in : &fit->least_out;
        const double transit = jr_link_least_transit(&fit->links.items[i], fit->hosts);
        *least = JR_MIN(*least, transit);
    }
    return fit->least_in + fit->least_out;
}

static double roomiest_drift(struct fit *fit)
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

static double least_drift_towards(struct fit *fit, double enough)
{
    double too_little = 0;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        const double middle = (too_little + enough) / 2;
        *(room_at(fit, middle) >= 0 ? &enough : &too_little) = middle;
    }
    return enough;
}

static double choose_drift(struct fit *fit)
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

static bool fit_host(struct fit *fit, const jr_links *links, const bool *placed)
{
    fit->links.count = 0;
    for (const struct jr_link *link = links->items; link < links->items + links->count; link++)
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
static size_t next_host(const jr_links *links, const bool *placed, size_t count)
{
    for (const struct jr_link *link = links->items; link < links->items + links->count; link++)
        if (placed[link->from] != placed[link->to])
            return placed[link->from] ? link->to : link->from;
    size_t host = 0;
    while (host < count && placed[host])
        host++;
    return host;
}

bool jr_estimate_drifts(struct jr_estimate *hosts, size_t count, const jr_links *links)
{
    bool *placed = calloc(count, sizeof *placed);
    struct fit fit = {.hosts = hosts};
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
