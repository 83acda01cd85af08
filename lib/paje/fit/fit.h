/*
 * --fit: a picture for one screen of ViTE. A first replay chooses its rows, a second fills them,
 * and then they are written.
 */
#ifndef JR_PAJE_FIT_FIT_H
#define JR_PAJE_FIT_FIT_H

#include "analysis/stack_tree.h"
#include "base/hash.h"
#include "output/output.h"
#include "paje/fit/strip.h"
#include "paje/schema.h"

enum {
    JR_FIT_COLUMNS = 500,
    JR_FIT_ARROWS = 24,
    JR_FIT_LEGEND = 6,
    JR_FIT_ROWS = 40,
    /* On a thread's row, a value is its state plus one, or this plus its activity. */
    JR_FIT_ACTIVITY = 16
};

struct jr_fit_row {
    enum jr_row_type type;
    uint32_t jvm;
    uint32_t id; /* its thread or lock; for the curve of a pool, a thread of it */
    struct jr_strip strip;
    /* A curve has the last value of each column plus one, or for a pool its threads' time there. */
    uint64_t *levels;
    uint32_t waiters; /* of a lock, since `since` */
    uint64_t since;
};

struct jr_fit_arrow {
    uint64_t start, end, weight;
    uint32_t from, to; /* threads */
    enum jr_arrow_kind kind;
};

/* Each is the number of a row, from 1, or zero. */
struct jr_fit_thread {
    uint8_t states, phases, pool_curve;
    bool has_requests, has_calls, has_samples;
};

struct jr_fit {
    struct jr_trace *trace;
    const struct jr_catalogue *catalogue;
    struct jr_selection *selection;
    struct jr_error *error;
    struct jr_paje_counts *counts;
    uint64_t resolution;

    struct jr_fit_row rows[JR_FIT_ROWS];
    size_t row_count;
    struct jr_fit_thread *threads;
    /* The calls that are too long to be a phase, by jr_fit_call_key. */
    struct jr_map long_calls;
    struct jr_stack_tree samples;
    uint32_t *sample_phases; /* by node of `samples`, a method */
    struct jr_fit_arrow arrows[JR_FIT_ARROWS];
};

static inline uint64_t jr_fit_call_key(const struct jr_live_thread *thread,
                                       const struct jr_frame *frame)
{
    return jr_digest(jr_map_pair(thread->id, thread->depth), frame->start);
}

bool jr_fit_choose_rows(struct jr_fit *fit);
bool jr_fit_fill_rows(struct jr_fit *fit);
void jr_fit_draw(const struct jr_fit *fit, struct jr_output *output);

#endif
