/*
 * Rows for spans other than calls and thread states. A band holds the spans of one kind and owner,
 * such as a thread's class loading. Where they overlap without nesting, it has several rows: lanes.
 */
#ifndef JR_TIMELINE_BANDS_H
#define JR_TIMELINE_BANDS_H

#include "model/catalogue.h"
#include "timeline/lanes.h"

enum jr_band_kind {
    JR_BAND_GC,       /* a JVM's */
    JR_BAND_COMPILER, /* one for each compiler of a JVM */
    JR_BAND_CARRIER,  /* the rest are a thread's */
    JR_BAND_CLASSES,
    JR_BAND_PROBES,
    JR_BAND_TASKS,
    JR_BAND_DATABASE,
    JR_BAND_IO,
};

struct jr_band {
    struct jr_lanes lanes;
    JR_ARRAY(uint32_t) rows; /* by lane: the writer's own numbers, zero at first */
};

/* A zeroed one is empty. */
struct jr_bands {
    JR_ARRAY(struct jr_band) all;
    JR_ARRAY(uint32_t) vacant;
    struct jr_map places; /* to an index in `all`, plus one */
};

/* These take an event of JR_SHAPE_SPAN, or an IO. */
enum jr_band_kind jr_band_kind_of(const struct jr_event *span);
/* The thread whose band it is, or zero. */
uint32_t jr_band_thread(const struct jr_event *span);
/* Such as "main spans", for the caller to free. */
char *jr_band_caption(const struct jr_catalogue *catalogue, const struct jr_event *span);

/* Where the row of the span's lane is kept, until the next call; NULL when out of memory. */
uint32_t *jr_bands_place(struct jr_bands *bands, const struct jr_catalogue *catalogue,
                         const struct jr_event *span);

/* Frees the bands of a thread that will open no more spans. */
void jr_bands_retire(struct jr_bands *bands, uint32_t thread);
void jr_bands_free(struct jr_bands *bands);

#endif
