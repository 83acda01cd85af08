/* The waits that lie across the edges of a window, as the whole trace has them. */
#ifndef JR_REPLAY_EDGES_H
#define JR_REPLAY_EDGES_H

#include "replay/sink.h"

struct jr_edge_waits {
    struct jr_sink sink;
    const struct jr_selection *window;
    struct jr_error *error;
    JR_ARRAY(struct jr_wait) all;
    struct jr_map places; /* by edge_key, plus one */
};

/* The sink is then ready for a replay of the whole trace. */
void jr_edge_waits_open(struct jr_edge_waits *edges, const struct jr_selection *window,
                        struct jr_error *error);
void jr_edge_waits_free(struct jr_edge_waits *edges);

/* Gives a wait that the window has cut its true start, end and waker. */
void jr_edge_waits_complete(const struct jr_edge_waits *edges, uint32_t thread,
                            struct jr_wait *wait);

#endif
