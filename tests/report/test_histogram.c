#include "analysis/histogram.h"
#include "base/array.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum {
    SEEDS = 100,
    MOST_VALUES = 3000
};

static uint64_t next_random(unsigned short *seed)
{
    const uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

static int compare_values(const void *a, const void *b)
{
    return jr_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* As the hot path does it. */
static void add(struct jr_histogram *histogram, uint64_t value)
{
    if (!jr_histogram_try_add(histogram, value) && !jr_histogram_add(histogram, value))
        ck_abort_msg("out of memory");
}

START_TEST(every_percentile_is_within_one_percent)
{
    static uint64_t values[MOST_VALUES];
    unsigned short seed[3] = {1, 2, (unsigned short)_i};
    const size_t count = 1 + next_random(seed) % MOST_VALUES;
    const uint64_t least_shift = next_random(seed) % 64;
    struct jr_histogram histogram = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t shift = least_shift + next_random(seed) % (64 - least_shift);
        values[i] = next_random(seed) >> shift;
        add(&histogram, values[i]);
    }
    qsort(values, count, sizeof *values, compare_values);
    ck_assert_uint_eq(histogram.count, count);
    ck_assert_uint_eq(histogram.min, values[0]);
    ck_assert_uint_eq(histogram.max, values[count - 1]);
    for (uint32_t percent = 1; percent <= 100; percent++) {
        const uint64_t exact = values[(count * percent + 99) / 100 - 1];
        const uint64_t found = jr_histogram_percentile(&histogram, percent);
        ck_assert_uint_le(JR_MAX(exact, found) - JR_MIN(exact, found), exact / 100);
    }
    jr_histogram_free(&histogram);
}
END_TEST

START_TEST(counts_survive_the_wrapping_of_a_counter)
{
    struct jr_histogram histogram = {0};
    for (size_t i = 0; i < 3 << 16; i++)
        add(&histogram, 70);
    for (size_t i = 0; i < 1 << 16; i++)
        add(&histogram, i % 2 == 0 ? 5 : 100);
    ck_assert_uint_eq(jr_histogram_percentile(&histogram, 12), 5);
    ck_assert_uint_eq(jr_histogram_percentile(&histogram, 13), 70);
    ck_assert_uint_eq(jr_histogram_percentile(&histogram, 87), 70);
    ck_assert_uint_eq(jr_histogram_percentile(&histogram, 88), 100);
    jr_histogram_free(&histogram);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("histogram");
    tcase_add_loop_test(cases, every_percentile_is_within_one_percent, 0, SEEDS);
    tcase_add_test(cases, counts_survive_the_wrapping_of_a_counter);
    suite_add_tcase(suite, cases);
}
