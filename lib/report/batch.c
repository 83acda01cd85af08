/*
 * A report keeps its sink on its own stack while it waits for the replay. So each report's call of
 * jr_collect starts the next report, and the last one replays the trace into all their sinks.
 */
#include "report/batch.h"

#include <stdlib.h>

struct batch {
    struct jr_sink *sinks[JR_MOST_IN_BATCH];
    size_t sink_count;
    const struct jr_request *requests;
    struct jr_query *queries;
    size_t count, started;
};

static void add_sink(struct batch *batch, struct jr_sink *sink)
{
    batch->sinks[batch->sink_count++] = sink;
}

static void start_the_rest(struct batch *batch);

static void join_batch(struct jr_query *query, struct jr_sink *sink)
{
    query->replay = NULL;
    add_sink(query->batch, sink);
    start_the_rest(query->batch);
}

static void start_the_rest(struct batch *batch)
{
    while (batch->started < batch->count) {
        struct jr_query *query = &batch->queries[batch->started];
        query->replay = join_batch;
        query->batch = batch;
        jr_report_fill(query, &batch->requests[batch->started++]);
        const bool has_joined = query->replay == NULL;
        query->replay = NULL;
        if (has_joined)
            return;
    }
    const struct jr_query *query = batch->queries;
    if (!jr_failed(query->error))
        jr_replay_all(query->trace, query->selection, batch->sinks, batch->sink_count,
                      query->error);
}

bool jr_batch_fill(const struct jr_request *requests, struct jr_query *queries, size_t count,
                   struct jr_sink *const *also)
{
    struct batch batch = {.requests = requests, .queries = queries, .count = count};
    for (; *also != NULL; also++)
        add_sink(&batch, *also);
    start_the_rest(&batch);
    return !jr_failed(queries->error);
}
