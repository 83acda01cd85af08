/* Times of day as logs print them. A wall time is in nanoseconds since 1970, in UTC. */
#ifndef JR_BASE_WALL_TIME_H
#define JR_BASE_WALL_TIME_H

#include "base/error.h"
#include "base/units.h"

#define JR_WALL_TIME_HINT "a time of day such as 12:03:07.250 or '2026-12-31 12:03:07,250'"

/* A time of day has a colon, and a length of time has none. */
bool jr_is_time_of_day(const char *text);

/*
 * Finds the wall time from `first` to `last` that the text stands for, which may lack its date,
 * year or zone. A text such as 12:03 also stands for `first`, if that lies in its minute. This
 * fails with JR_ERROR_USAGE unless there is exactly one. `option` starts the message.
 */
bool jr_find_wall_time(const char *option, const char *text, uint64_t first, uint64_t last,
                       uint64_t *wall, struct jr_error *error);

/* ISO 8601 in UTC, to the microsecond: 2026-12-31T12:03:07.250000Z */
struct jr_short_text jr_format_wall_time(uint64_t wall);

#endif
