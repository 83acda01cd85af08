#include "path/history_sink.h"

enum {
    /* They take some 20 MB. */
    MOST_IN_WHOLE_HISTORY = 250000
};

bool jr_history_keeps(struct jr_history_reader *reader, uint64_t start, uint64_t end)
{
    struct jr_history *history = reader->history;
    if (history->is_whole && reader->record_count++ == MOST_IN_WHOLE_HISTORY) {
        const struct jr_map pollers = history->pollers;
        history->pollers = (struct jr_map){0};
        jr_history_free(history);
        history->pollers = pollers;
    }
    return history->is_whole ||
           (reader->periods != NULL && jr_periods_overlap(reader->periods, start, end));
}

void jr_instant_add(const struct jr_history_reader *reader, struct jr_instants *instants,
                    uint64_t key, uint64_t time, uint32_t thread)
{
    jr_history_check(reader, thread == 0 || (jr_map_set(&instants->times, key, time + 1) &&
                                             jr_map_set(&instants->threads, key, thread)));
}

uint32_t jr_instant_take(struct jr_instants *instants, uint64_t key, uint64_t *time)
{
    const uint32_t thread = (uint32_t)jr_map_take(&instants->threads, key);
    if (thread != 0)
        *time = jr_map_take(&instants->times, key) - 1;
    return thread;
}
