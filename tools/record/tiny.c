#include "tools/record/tiny.h"

#include "replay/replay.h"

#include <stdlib.h>

enum {
    LARGE_TRACE_CALLS = 1000000,
    /* The sample is about that many calls, in windows spread over the run. */
    WINDOWS = 32,
    FEW_METHODS = 50,
    TINY_NS = 1000,
};

struct tally {
    uint64_t calls;
    uint64_t tiny_calls;
    uint32_t method;
};

struct sample {
    struct jr_sink sink;
    struct tally *tallies; /* by method */
    uint64_t calls;
};

static void count_call(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                       uint64_t time, enum jr_exit how)
{
    (void)thread;
    if (how == JR_EXIT_OPEN)
        return;
    struct sample *sample = (struct sample *)sink;
    struct tally *tally = &sample->tallies[frame->method];
    tally->method = frame->method;
    tally->calls++;
    tally->tiny_calls += time - frame->start < TINY_NS;
    sample->calls++;
}

static bool take_sample(struct jr_trace *trace, struct sample *sample)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const uint64_t stride = (catalogue->end - catalogue->start) / WINDOWS;
    const uint64_t width = stride / (catalogue->calls / LARGE_TRACE_CALLS);
    struct jr_error error = {0};
    for (uint64_t i = 0; i < WINDOWS && !jr_failed(&error); i++) {
        const uint64_t from = catalogue->start + i * stride;
        const struct jr_filter filter = {.from = {.given = true, .time = from},
                                         .to = {.given = true, .time = from + width}};
        struct jr_selection selection = {0};
        if (jr_select(&selection, &filter, catalogue, &error))
            jr_replay(trace, &selection, &sample->sink, &error);
        jr_selection_free(&selection);
    }
    return !jr_failed(&error) && sample->calls > 0;
}

/* A method is tiny if nine in ten of its calls are, since a mean would suffer from any pause. */
static uint64_t calls_if_tiny(const struct tally *tally)
{
    return tally->tiny_calls * 10 >= tally->calls * 9 ? tally->calls : 0;
}

static int busiest_tiny_first(const void *a, const void *b)
{
    return jr_compare(calls_if_tiny(b), calls_if_tiny(a));
}

static bool judge(struct sample *sample, size_t methods, struct tiny_methods *tiny)
{
    qsort(sample->tallies, methods, sizeof *sample->tallies, busiest_tiny_first);
    uint64_t calls = 0;
    for (size_t i = 0; i < JR_MIN(methods, FEW_METHODS); i++) {
        calls += calls_if_tiny(&sample->tallies[i]);
        *tiny = (struct tiny_methods){i + 1, sample->tallies[0].method,
                                      (uint32_t)(100 * calls / sample->calls)};
        if (tiny->percent > 50)
            return true;
    }
    return false;
}

bool tiny_methods_dominate(struct jr_trace *trace, struct tiny_methods *tiny)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    if (catalogue->calls < LARGE_TRACE_CALLS)
        return false;
    struct sample sample = {.sink = {.leave = count_call},
                            .tallies = calloc(catalogue->methods.count, sizeof *sample.tallies)};
    const bool dominate = sample.tallies != NULL && take_sample(trace, &sample) &&
                          judge(&sample, catalogue->methods.count, tiny);
    free(sample.tallies);
    return dominate;
}
