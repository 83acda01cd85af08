#include "paje/fit/strip.h"

#include <stdlib.h>

static bool fill_until(struct jr_strip *strip, uint64_t end, uint32_t value)
{
    const struct jr_strip_state state = {strip->column_start, end, value};
    const size_t count = strip->states.count;
    strip->column_start = strip->time = end;
    if (value == 0 || state.start == end)
        return true;
    if (count == 0 || strip->states.items[count - 1].value != value ||
        strip->states.items[count - 1].end != state.start)
        return JR_PUSH(strip->states, state);
    strip->states.items[count - 1].end = end;
    return true;
}

bool jr_strip_end_column(struct jr_strip *strip)
{
    size_t most = 0;
    for (size_t i = 1; i < JR_STRIP_VALUES; i++)
        if (strip->shares[i].owed_ns > strip->shares[most].owed_ns)
            most = i;
    strip->shares[most].owed_ns -= (int64_t)(strip->time - strip->column_start);
    return fill_until(strip, strip->time, strip->shares[most].value);
}

/* A new value takes the place of the one that is owed least. */
static void owe(struct jr_strip *strip, uint32_t value, uint64_t length)
{
    size_t place = 0;
    for (size_t i = 1; i < JR_STRIP_VALUES && strip->shares[place].value != value; i++)
        if (strip->shares[i].value == value ||
            llabs(strip->shares[i].owed_ns) < llabs(strip->shares[place].owed_ns))
            place = i;
    strip->shares[place].value = value;
    strip->shares[place].owed_ns += (int64_t)length;
}

static bool extend(struct jr_strip *strip, uint64_t end, uint32_t value)
{
    if (end <= strip->time)
        return true;
    if (end - strip->time >= strip->resolution) {
        const bool fits = jr_strip_end_column(strip) && fill_until(strip, end, value);
        /* No value may be drawn far from where it was. */
        for (size_t i = 0; i < JR_STRIP_VALUES; i++)
            strip->shares[i].owed_ns = 0;
        return fits;
    }
    owe(strip, value, end - strip->time);
    strip->time = end;
    return end - strip->column_start < strip->resolution || jr_strip_end_column(strip);
}

bool jr_strip_add(struct jr_strip *strip, uint64_t start, uint64_t end, uint32_t value)
{
    return extend(strip, start, 0) && extend(strip, end, value);
}
