#include "trace/clocks/hosts.h"

#include "format/limits.h"
#include "trace/clocks/estimate.h"
#include "trace/messages/pairing.h"

#include <stdlib.h>

/* The JVMs that share a clock: those of one boot, in containers too, or else of one host name. */
struct host_clock {
    /* One JVM's wall time places all the host's, so a later step of that clock moves nothing. */
    const struct jr_jvm_clock *anchor;
    const struct jr_correction *synced;
    /* One of its JVMs that an earlier merge corrected, or NULL. */
    const struct jr_jvm *corrected;
};

struct setter {
    jr_jvm_clocks *clocks;
    struct jr_catalogue *catalogue;
    const struct jr_clock_evidence *evidence;
    JR_ARRAY(struct host_clock) hosts;
    struct jr_error *error;
};

static struct jr_jvm *jvm_of(const struct setter *setter, const struct jr_jvm_clock *timing)
{
    return &setter->catalogue->jvms.items[timing->jvm];
}

static bool was_corrected(const struct jr_jvm *jvm)
{
    return jvm->clock_shift != 0 || jvm->clock_uncertainty != 0;
}

/* The anchor is the earliest JVM, among those that the sync file covers if it covers any. */
static void join(const struct setter *setter, struct host_clock *host,
                 const struct jr_jvm_clock *timing)
{
    const struct jr_jvm *jvm = jvm_of(setter, timing);
    const struct jr_correction *synced =
        setter->evidence->sync != NULL
            ? jr_sync_find(setter->evidence->sync, jr_name(setter->catalogue, jvm->host))
            : NULL;
    if (host->anchor == NULL ||
        ((synced == NULL) == (host->synced == NULL)
             ? timing->clock->items->monotonic < host->anchor->clock->items->monotonic
             : synced != NULL)) {
        host->anchor = timing;
        host->synced = synced;
    }
    if (host->corrected == NULL && was_corrected(jvm))
        host->corrected = jvm;
}

static bool find_hosts(struct setter *setter)
{
    struct jr_map numbers = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < setter->clocks->count; i++) {
        struct jr_jvm_clock *timing = &setter->clocks->items[i];
        const struct jr_jvm *jvm = jvm_of(setter, timing);
        const uint64_t key = jr_map_pair(jvm->boot, jvm->boot == 0 ? jvm->host : 0);
        const uint64_t known = jr_map_get(&numbers, key);
        timing->host = (uint32_t)(known != 0 ? known - 1 : setter->hosts.count);
        has_memory = JR_EXTEND(setter->hosts, timing->host + 1U) &&
                     jr_map_set(&numbers, key, timing->host + 1U);
        if (has_memory)
            join(setter, &setter->hosts.items[timing->host], timing);
    }
    jr_map_free(&numbers);
    return has_memory || jr_fail_memory(setter->error);
}

static void correct(const struct setter *setter, struct jr_jvm_clock *timing)
{
    const struct host_clock *host = &setter->hosts.items[timing->host];
    struct jr_jvm *jvm = jvm_of(setter, timing);
    const struct jr_clock_piece *first = (jvm->boot != 0 ? host->anchor : timing)->clock->items;
    timing->wall_offset = (__int128_t)first->wall - first->monotonic;
    const __int128_t start = jr_wall_start(timing);
    if (host->synced != NULL) {
        /* An earlier correction's drift is in the times already, and must not count twice. */
        timing->correction =
            was_corrected(jvm)
                ? (struct jr_correction){.shift = jr_correct(host->synced, start) - start}
                : *host->synced;
        jvm->clock_uncertainty = 0;
    } else if (host->corrected != NULL) {
        const struct jr_jvm *model = was_corrected(jvm) ? jvm : host->corrected;
        timing->correction.shift = model->clock_shift;
        jvm->clock_uncertainty = model->clock_uncertainty;
    }
}

/* The estimate counts from the trace's zero, and comes on top of a correction with no drift. */
static void apply(const struct setter *setter, struct jr_jvm_clock *timing,
                  const struct jr_estimate *estimate, __int128_t origin)
{
    if (estimate->offset == 0 && estimate->drift == 0)
        return;
    struct jr_correction *correction = &timing->correction;
    correction->pivot = origin - correction->shift;
    correction->shift += (__int128_t)estimate->offset;
    correction->drift = estimate->drift;
    jvm_of(setter, timing)->clock_uncertainty = estimate->uncertainty < (double)JR_MAX_TIME
                                                    ? (uint64_t)JR_MAX(estimate->uncertainty, 1)
                                                    : JR_MAX_TIME;
}

static bool estimate_from(const struct setter *setter, const jr_host_links *links,
                          __int128_t origin)
{
    struct jr_estimate *estimates = calloc(setter->hosts.count, sizeof *estimates);
    if (estimates == NULL)
        return false;
    for (size_t id = 0; id < setter->hosts.count; id++) {
        const struct host_clock *host = &setter->hosts.items[id];
        estimates[id].is_fixed = host->synced != NULL || (host->corrected != NULL &&
                                                          host->corrected->clock_uncertainty == 0);
    }
    const bool estimated = jr_estimate_clocks(estimates, setter->hosts.count, links);
    for (size_t i = 0; estimated && i < setter->clocks->count; i++) {
        struct jr_jvm_clock *timing = &setter->clocks->items[i];
        apply(setter, timing, &estimates[timing->host], origin);
    }
    free(estimates);
    return estimated;
}

static bool consult_messages(const struct setter *setter, __int128_t origin)
{
    struct jr_slice_source *messages =
        setter->evidence->open_messages(setter->evidence->context, setter->error);
    if (messages == NULL)
        return false;
    jr_host_links links = {0};
    const bool done =
        jr_links_find(&links, messages, setter->clocks, setter->catalogue, setter->error) &&
        (estimate_from(setter, &links, origin) || jr_fail_memory(setter->error)) &&
        jr_align(setter->clocks, setter->catalogue, &origin, setter->error);
    jr_links_free(&links);
    messages->close(messages);
    return done;
}

static bool set_clocks(const struct setter *setter, uint32_t *unsynced)
{
    bool all_are_synced = true;
    for (size_t i = 0; i < setter->clocks->count; i++) {
        struct jr_jvm_clock *timing = &setter->clocks->items[i];
        correct(setter, timing);
        if (all_are_synced && setter->hosts.items[timing->host].synced == NULL) {
            all_are_synced = false;
            *unsynced = setter->evidence->sync != NULL ? jvm_of(setter, timing)->host : 0;
        }
    }
    __int128_t origin = 0;
    return jr_align(setter->clocks, setter->catalogue, &origin, setter->error) &&
           (all_are_synced || setter->hosts.count == 1 ||
            !jr_may_have_messages(setter->catalogue) || consult_messages(setter, origin));
}

bool jr_set_clocks(jr_jvm_clocks *clocks, struct jr_catalogue *catalogue,
                   const struct jr_clock_evidence *evidence, uint32_t *unsynced,
                   struct jr_error *error)
{
    struct setter setter = {clocks, catalogue, evidence, {0}, error};
    const bool done = find_hosts(&setter) && set_clocks(&setter, unsynced);
    free(setter.hosts.items);
    return done;
}
