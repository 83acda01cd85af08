/* Arranges the sinks so that a callback costs nothing for those that lack it. */
#include "replay/state.h"

#include <stdalign.h>

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

/* Gives each sink its places in a thread's state and in a call's marks. */
static void lay_out_states(struct replay *replay, struct jr_sink *const *sinks, size_t count)
{
    replay->thread_size = aligned(sizeof(struct replayed_thread));
    for (size_t i = 0; i < count; i++) {
        sinks[i]->thread_state_offset = replay->thread_size;
        replay->thread_size += aligned(sinks[i]->thread_state_size);
        sinks[i]->mark_index = replay->marks_per_call;
        replay->marks_per_call += sinks[i]->marks_calls;
    }
}

struct jr_sink **jr_replay_list_sinks(struct replay *replay, struct jr_sink *const *sinks,
                                      size_t count)
{
#define NUMBER(callback) CALLBACK_##callback,
    enum {
        CALLBACKS(NUMBER) CALLBACK_COUNT
    };
    struct jr_sink **lists = calloc(CALLBACK_COUNT * (count + 1), sizeof(struct jr_sink *));
    if (lists == NULL)
        return NULL;
#define FILL_LIST(callback)                                       \
    replay->callback = lists + CALLBACK_##callback * (count + 1); \
    for (size_t i = 0, listed = 0; i < count; i++)                \
        if (sinks[i]->callback != NULL)                           \
            replay->callback[listed++] = sinks[i];
    CALLBACKS(FILL_LIST)
    lay_out_states(replay, sinks, count);
    return lists;
}
