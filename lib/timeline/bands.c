#include "timeline/bands.h"

#include "base/strings.h"

#include <stdlib.h>

enum jr_band_kind jr_band_kind_of(const struct jr_event *span)
{
    switch (span->kind) {
    case JR_EVENT_GC:
        return JR_BAND_GC;
    case JR_EVENT_COMPILE:
        return JR_BAND_COMPILER;
    case JR_EVENT_MOUNT:
        return JR_BAND_CARRIER;
    case JR_EVENT_PROBE_SPAN:
        return JR_BAND_PROBES;
    case JR_EVENT_TASK:
        return JR_BAND_TASKS;
    case JR_EVENT_QUERY:
    case JR_EVENT_TRANSACTION:
        return JR_BAND_DATABASE;
    case JR_EVENT_IO:
        return JR_BAND_IO;
    default:
        return JR_BAND_CLASSES;
    }
}

uint32_t jr_band_thread(const struct jr_event *span)
{
    const enum jr_band_kind kind = jr_band_kind_of(span);
    if (kind == JR_BAND_CARRIER)
        return (uint32_t)span->mount.carrier;
    return kind == JR_BAND_GC || kind == JR_BAND_COMPILER ? 0 : span->thread;
}

char *jr_band_caption(const struct jr_catalogue *catalogue, const struct jr_event *span)
{
    struct jr_short_text spare;
    const char *thread = jr_thread_label(&catalogue->threads.items[jr_band_thread(span)], &spare);
    switch (jr_band_kind_of(span)) {
    case JR_BAND_GC:
        return jr_sprintf("GC");
    case JR_BAND_COMPILER:
        return jr_sprintf("%s compiler", span->compile.compiler != 0
                                             ? jr_name(catalogue, span->compile.compiler)
                                             : "JIT");
    case JR_BAND_CARRIER:
        return jr_sprintf("%s carrier", thread);
    case JR_BAND_CLASSES:
        return jr_sprintf("%s classes", thread);
    case JR_BAND_TASKS:
        return jr_sprintf("%s tasks", thread);
    case JR_BAND_DATABASE:
        return jr_sprintf("%s queries", thread);
    case JR_BAND_IO:
        return jr_sprintf("%s I/O", thread);
    default:
        return jr_sprintf("%s spans", thread);
    }
}

static uint64_t key_of(enum jr_band_kind kind, uint32_t jvm, uint32_t owner)
{
    return jr_map_pair((uint64_t)jvm << 8 | kind, owner);
}

static struct jr_band *band_at(struct jr_bands *bands, uint64_t key)
{
    uint64_t place = jr_map_get(&bands->places, key);
    if (place != 0)
        return &bands->all.items[place - 1];
    if (bands->vacant.count > 0)
        place = bands->vacant.items[--bands->vacant.count];
    else if (JR_EXTEND(bands->all, bands->all.count + 1))
        place = bands->all.count;
    return place != 0 && jr_map_set(&bands->places, key, place) ? &bands->all.items[place - 1]
                                                                : NULL;
}

uint32_t *jr_bands_place(struct jr_bands *bands, const struct jr_catalogue *catalogue,
                         const struct jr_event *span)
{
    const enum jr_band_kind kind = jr_band_kind_of(span);
    const uint32_t thread = jr_band_thread(span);
    const uint32_t jvm = catalogue->threads.items[span->thread].jvm;
    const uint32_t compiler = kind == JR_BAND_COMPILER ? (uint32_t)span->compile.compiler : 0;
    struct jr_band *band =
        band_at(bands, thread != 0 ? key_of(kind, 0, thread) : key_of(kind, jvm, compiler));
    /* Two compilations that overlap are on two threads: neither is part of the other. */
    const bool nestable = kind == JR_BAND_CLASSES || kind == JR_BAND_PROBES ||
                          kind == JR_BAND_TASKS || kind == JR_BAND_DATABASE;
    size_t lane = 0;
    if (band == NULL ||
        !jr_lanes_place(&band->lanes, span->time, jr_event_end(span), nestable, &lane) ||
        !JR_EXTEND(band->rows, lane + 1))
        return NULL;
    return &band->rows.items[lane];
}

static void clear(struct jr_band *band)
{
    jr_lanes_free(&band->lanes);
    free(band->rows.items);
    *band = (struct jr_band){0};
}

void jr_bands_retire(struct jr_bands *bands, uint32_t thread)
{
    for (enum jr_band_kind kind = JR_BAND_CLASSES; kind <= JR_BAND_IO; kind++) {
        const uint64_t place = jr_map_take(&bands->places, key_of(kind, 0, thread));
        if (place == 0)
            continue;
        clear(&bands->all.items[place - 1]);
        /* Short of memory, the place merely stays unused. */
        (void)JR_PUSH(bands->vacant, (uint32_t)place);
    }
}

void jr_bands_free(struct jr_bands *bands)
{
    for (size_t i = 0; i < bands->all.count; i++)
        clear(&bands->all.items[i]);
    free(bands->all.items);
    free(bands->vacant.items);
    jr_map_free(&bands->places);
}
