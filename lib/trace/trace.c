#include "trace/trace.h"

#include "model/bounds.h"
#include "stages/prefetch.h"
#include "trace/import/import.h"
#include "trace/merged/source.h"

#include <stdlib.h>

struct jr_trace {
    struct jr_catalogue catalogue;
    jr_inputs inputs;
    struct jr_trace_import import;
    struct jr_slice_source *source;
    struct jr_prefetch *prefetch;
    struct jr_error damage;
    uint32_t unsynced_host; /* a name */
    jr_progress *progress;
    uint64_t entries_and_exits; /* in this pass */
    struct jr_unknown unknown;  /* in the slices of this pass */
};

static struct jr_slice_source *open_merged(struct jr_trace *trace, bool rewindable,
                                           struct jr_error *error)
{
    const struct jr_input *input = trace->inputs.items;
    const int descriptor = jr_input_open(input, rewindable, error);
    return descriptor < 0
               ? NULL
               : jr_merged_open(descriptor, jr_input_name(input), &trace->catalogue, error);
}

/* A lone merged file has its final ids, times and arrows, so it can seek and come from a pipe. */
static struct jr_slice_source *
open_source(struct jr_trace *trace, const struct jr_trace_options *options, struct jr_error *error)
{
    if (options->sync_path == NULL && trace->inputs.count == 1 &&
        trace->inputs.items[0].kind == JR_INPUT_MERGED)
        return open_merged(trace, options->rewindable, error);
    trace->import =
        (struct jr_trace_import){&trace->catalogue, trace->progress, .damage = &trace->damage};
    return jr_import_open(&trace->import, &trace->inputs, options->sync_path, &trace->unsynced_host,
                          error);
}

static bool open_inputs(struct jr_trace *trace, const struct jr_trace_options *options,
                        struct jr_error *error)
{
    for (size_t i = 0; i < options->input_count; i++)
        if (!jr_inputs_add(&trace->inputs, options->inputs[i], error))
            return false;
    trace->source = open_source(trace, options, error);
    if (trace->source == NULL)
        return false;
    if (!jr_pass_on(&trace->damage, &trace->source->damage))
        jr_import_flag_damage(&trace->import);
    return jr_check_label_sizes(&trace->catalogue, jr_input_name(trace->inputs.items), error) &&
           (jr_catalogue_finish(&trace->catalogue) || jr_fail_memory(error));
}

struct jr_trace *jr_trace_open(const struct jr_trace_options *options, struct jr_error *error)
{
    struct jr_trace *trace = calloc(1, sizeof *trace);
    if (trace == NULL || !jr_catalogue_init(&trace->catalogue)) {
        jr_fail_memory(error);
    } else {
        trace->progress = options->progress;
        if (open_inputs(trace, options, error))
            return trace;
    }
    jr_trace_close(trace);
    return NULL;
}

void jr_trace_close(struct jr_trace *trace)
{
    if (trace == NULL)
        return;
    jr_prefetch_stop(trace->prefetch);
    if (trace->source != NULL)
        trace->source->close(trace->source);
    jr_import_free(&trace->import);
    jr_inputs_free(&trace->inputs);
    jr_catalogue_free(&trace->catalogue);
    free(trace);
}

const struct jr_catalogue *jr_trace_catalogue(const struct jr_trace *trace)
{
    return &trace->catalogue;
}

const struct jr_error *jr_trace_damage(const struct jr_trace *trace)
{
    return &trace->damage;
}

struct jr_unknown jr_trace_unknown(const struct jr_trace *trace)
{
    struct jr_unknown sum = trace->catalogue.unknown;
    jr_unknown_add(&sum, trace->unknown);
    return sum;
}

const char *jr_trace_unsynced_host(const struct jr_trace *trace)
{
    return trace->unsynced_host != 0 ? jr_name(&trace->catalogue, trace->unsynced_host) : NULL;
}

bool jr_trace_seek(struct jr_trace *trace, uint64_t time, struct jr_error *error)
{
    jr_prefetch_stop(trace->prefetch);
    trace->prefetch = NULL;
    trace->entries_and_exits = 0;
    trace->unknown = (struct jr_unknown){0};
    return trace->source->seek(trace->source, time, error);
}

const struct jr_slice *jr_trace_next(struct jr_trace *trace, struct jr_error *error)
{
    if (trace->prefetch == NULL &&
        (trace->prefetch = jr_prefetch_start(trace->source, error)) == NULL)
        return NULL;
    const struct jr_slice *slice = jr_prefetch_next(trace->prefetch, &trace->damage, error);
    if (jr_failed(&trace->damage))
        jr_import_flag_damage(&trace->import);
    if (slice != NULL)
        jr_unknown_add(&trace->unknown, slice->unknown);
    if (slice != NULL && trace->progress != NULL) {
        trace->entries_and_exits += slice->calls.count;
        const uint64_t calls = JR_MIN(trace->entries_and_exits / 2, trace->catalogue.calls);
        trace->progress("Reading", (double)calls / (double)(trace->catalogue.calls + 1), calls);
    }
    return slice;
}
