/* Fills a history from a replay. */
#ifndef JR_PATH_HISTORY_READER_H
#define JR_PATH_HISTORY_READER_H

#include "path/history_sink.h"

/*
 * Makes a sink to join a replay that is needed anyway, before any execution is chosen. That spares
 * a later one, if it leaves `history` whole: it has to select everything, in a trace of not too
 * many waits. `naming` has the methods that may name a site.
 */
void jr_history_reader_open(struct jr_history_reader *reader, struct jr_history *history,
                            const struct jr_catalogue *catalogue,
                            const struct jr_selection *replayed, const struct jr_selection *naming,
                            struct jr_error *error);
void jr_history_reader_close(struct jr_history_reader *reader);

/*
 * Gives a sorted history of all threads in the periods: from `earlier` if that is whole, or else by
 * a replay. `earlier` may be NULL, and the periods must have been joined.
 */
bool jr_history_read(struct jr_history *history, const struct jr_history *earlier,
                     const jr_intervals *periods, struct jr_trace *trace,
                     const struct jr_selection *naming, struct jr_error *error);

#endif
