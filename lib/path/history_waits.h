/* Turns the replay's finished waits into those of a history. */
#ifndef JR_PATH_HISTORY_WAITS_H
#define JR_PATH_HISTORY_WAITS_H

#include "path/history_sink.h"

/* Sets the callbacks of the reader's sink that have to do with waits. */
void jr_history_watch_waits(struct jr_history_reader *reader);

/* Takes a SEND or a RECEIVE. */
void jr_history_take_message(struct jr_sink *sink, const struct jr_live_thread *thread,
                             const struct jr_event *event);

#endif
