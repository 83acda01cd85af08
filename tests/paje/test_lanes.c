#include "tests/unit/unit.h"
#include "timeline/lanes.h"

#include <stdlib.h>

enum {
    SPANS = 600
};

struct span {
    uint64_t start, end;
    size_t lane;
};

static void place_random_spans(struct span *spans, uint16_t seed, bool nestable)
{
    uint16_t state[3] = {seed, 1, 2};
    struct jr_lanes lanes = {0};
    uint64_t time = 0;
    size_t used = 0;
    for (struct span *span = spans; span < spans + SPANS; span++) {
        time += (uint64_t)nrand48(state) % 3;
        *span = (struct span){time, time + (uint64_t)nrand48(state) % (10U * seed), 0};
        ck_assert(jr_lanes_place(&lanes, span->start, span->end, nestable, &span->lane));
        ck_assert_uint_le(span->lane, used);
        used = JR_MAX(used, span->lane + 1);
    }
    jr_lanes_free(&lanes);
}

START_TEST(spans_of_one_lane_nest_or_are_apart)
{
    static struct span spans[SPANS];
    const bool nestable = _i % 2 == 0;
    place_random_spans(spans, (uint16_t)_i, nestable);
    size_t clashes = 0;
    for (size_t later = 0; later < SPANS; later++)
        for (size_t i = 0; i < later; i++)
            clashes += spans[i].lane == spans[later].lane && spans[i].end > spans[later].start &&
                       !(nestable && spans[later].end <= spans[i].end);
    ck_assert_uint_eq(clashes, 0);
}
END_TEST

START_TEST(free_lanes_are_used_again)
{
    struct jr_lanes lanes = {0};
    size_t lane = 0;
    size_t highest = 0;
    for (uint64_t start = 0; start < 1000; start++) {
        ck_assert(jr_lanes_place(&lanes, start, start + 20, true, &lane));
        highest = JR_MAX(highest, lane);
    }
    ck_assert_uint_eq(highest, 19);
    jr_lanes_free(&lanes);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *lanes = tcase_create("lanes");
    tcase_add_loop_test(lanes, spans_of_one_lane_nest_or_are_apart, 1, 21);
    tcase_add_test(lanes, free_lanes_are_used_again);
    suite_add_tcase(suite, lanes);
}
