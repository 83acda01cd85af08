#include "model/clock.h"

#include "base/units.h"
#include "format/limits.h"

bool jr_clock_add(jr_clock *clock, uint64_t ticks, uint64_t monotonic, uint64_t wall)
{
    if (clock->count > 0 && (ticks <= clock->items[clock->count - 1].ticks ||
                             monotonic <= clock->items[clock->count - 1].monotonic))
        return true;
    return JR_PUSH(*clock,
                   (struct jr_clock_piece){.ticks = ticks, .monotonic = monotonic, .wall = wall});
}

/* A piece's rate has 32 bits, too few to follow a drift for much longer than a minute. */
bool jr_clock_make_steady(jr_clock *clock, struct jr_clock_piece start, uint64_t last_ticks)
{
    enum {
        MOST_PIECES = 1024
    };
    const uint64_t length = last_ticks - JR_MIN(last_ticks, start.ticks);
    const uint64_t step = JR_MAX(60 * JR_SECOND, length / MOST_PIECES);
    for (uint64_t at = 0;; at = JR_MIN(at + step, length)) {
        if (!jr_clock_add(clock, start.ticks + at, start.monotonic + at, start.wall + at))
            return false;
        if (at == length)
            return true;
    }
}

static uint64_t scale_between(const struct jr_clock_piece *from, const struct jr_clock_piece *to)
{
    if (from == to)
        return JR_UNIT_SCALE;
    const __uint128_t scale =
        ((__uint128_t)(to->time - from->time) << 32) / (to->ticks - from->ticks);
    return (uint64_t)JR_MIN(scale, (__uint128_t)UINT64_MAX);
}

void jr_clock_fit(jr_clock *clock)
{
    struct jr_clock_piece *last = &clock->items[clock->count - 1];
    for (struct jr_clock_piece *piece = clock->items; piece < last; piece++) {
        piece[1].time = JR_MAX(piece[1].time, piece->time);
        piece->end_ticks = piece[1].ticks;
        piece->scale = scale_between(piece, piece + 1);
    }
    last->scale = scale_between(clock->items, last);
    const __uint128_t reach =
        ((__uint128_t)(JR_MAX_TIME - last->time) << 32) / JR_MAX(last->scale, 1);
    last->end_ticks = (uint64_t)JR_MIN(last->ticks + reach, (__uint128_t)UINT64_MAX);
}

/* The last piece that starts at or before the value, or else the first. */
static const struct jr_clock_piece *piece_at(const jr_clock *clock, uint64_t value, bool is_ticks)
{
    size_t low = 0;
    for (size_t high = clock->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if ((is_ticks ? clock->items[middle].ticks : clock->items[middle].monotonic) <= value)
            low = middle;
        else
            high = middle;
    }
    return &clock->items[low];
}

const struct jr_clock_piece *jr_clock_piece_at(const jr_clock *clock, uint64_t ticks)
{
    return piece_at(clock, ticks, true);
}

uint64_t jr_clock_time(const jr_clock *clock, uint64_t ticks)
{
    const struct jr_clock_piece *piece = piece_at(clock, ticks, true);
    return jr_piece_time(piece, JR_MIN(JR_MAX(ticks, piece->ticks), piece->end_ticks));
}

uint64_t jr_clock_time_of_monotonic(const jr_clock *clock, uint64_t monotonic)
{
    const struct jr_clock_piece *piece = piece_at(clock, monotonic, false);
    __uint128_t since = monotonic - JR_MIN(monotonic, piece->monotonic);
    if (piece != &clock->items[clock->count - 1])
        since = since * (piece[1].time - piece->time) / (piece[1].monotonic - piece->monotonic);
    return (uint64_t)JR_MIN(piece->time + since, (__uint128_t)JR_MAX_TIME);
}
