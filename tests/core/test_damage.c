/* Damaged and cut input. */
#include "tests/core/audit.h"
#include "tests/core/improvise.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREADS = 5
};

/* Returns a descriptor of the merged file. */
static int improvise_merged(const char *directory, const char *path, uint64_t steps)
{
    improvise(directory, 1, THREADS, steps, 1);
    ck_assert_int_eq(merge_trace(directory, NULL, path).status, JR_OK);
    return open(path, O_RDWR);
}

static void flip(int file, off_t offset, uint32_t bit)
{
    uint8_t byte = 0;
    ck_assert_int_eq(pread(file, &byte, 1, offset), 1);
    byte ^= (uint8_t)(1U << bit);
    ck_assert_int_eq(pwrite(file, &byte, 1, offset), 1);
}

static enum jr_status verdict(const char *path)
{
    const struct audit audit = audit_trace(path, NULL);
    return jr_failed(&audit.error) ? audit.error.status : audit.damage.status;
}

START_TEST(any_flipped_bit_is_found)
{
    const int file = improvise_merged("flip.d", "flip.rst", 30);
    for (off_t bit = 8 * lseek(file, 0, SEEK_END); bit-- > 0;) {
        flip(file, bit / 8, (uint32_t)bit % 8);
        ck_assert_int_eq(verdict("flip.rst"), JR_ERROR_DAMAGED);
        flip(file, bit / 8, (uint32_t)bit % 8);
    }
    ck_assert_int_eq(verdict("flip.rst"), JR_OK);
}
END_TEST

START_TEST(a_cut_is_found_at_every_offset)
{
    const int file = improvise_merged("cut.d", "cut.rst", 30);
    for (off_t size = lseek(file, 0, SEEK_END); size-- > 0;) {
        ck_assert_int_eq(ftruncate(file, size), 0);
        ck_assert_int_eq(verdict("cut.rst"), size == 0 ? JR_ERROR_EMPTY : JR_ERROR_CUT);
    }
}
END_TEST

START_TEST(reading_resumes_at_the_next_checkpoint)
{
    const int file = improvise_merged("resume.d", "resume.rst", 600000);
    const struct audit whole = audit_trace("resume.rst", NULL);
    flip(file, lseek(file, 0, SEEK_END) / 2, 0);
    const struct audit damaged = audit_trace("resume.rst", NULL);
    ck_assert_int_eq(damaged.damage.status, JR_ERROR_DAMAGED);
    ck_assert_uint_eq(damaged.last_return, whole.last_return);
    ck_assert(damaged.returns < whole.returns && damaged.returns > whole.returns / 2);

    /* Merging what is left makes a sound file of the same calls. */
    ck_assert_int_eq(merge_trace("resume.rst", NULL, "mended.rst").status, JR_OK);
    const struct audit mended = audit_trace("mended.rst", NULL);
    ck_assert(!jr_failed(&mended.damage) && mended.calls == damaged.calls &&
              mended.returns == damaged.returns);
}
END_TEST

START_TEST(raw_damage_never_unbalances_a_replay)
{
    improvise("raw.d", 2, THREADS, 1500, 1);
    glob_t files;
    ck_assert_int_eq(glob("raw.d/*/*", 0, NULL, &files), 0);
    uint16_t seed[3] = {4, 5, 6};
    size_t noticed = 0;
    for (size_t round = 0; round < 300; round++) {
        const int file = open(files.gl_pathv[round % files.gl_pathc], O_RDWR);
        const off_t offset = nrand48(seed) % (round % 5 == 0 ? 64 : 1000);
        const uint32_t bit = (uint32_t)nrand48(seed) % 8;
        flip(file, offset, bit);
        const enum jr_status status = verdict("raw.d");
        noticed += status != JR_OK;
        if (merge_trace("raw.d", NULL, "raw.rst").status == JR_OK)
            ck_assert_int_eq(verdict("raw.rst"), JR_OK);
        flip(file, offset, bit);
        ck_assert_int_eq(close(file), 0);
    }
    ck_assert_uint_gt(noticed, 30);
    globfree(&files);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("damage");
    tcase_add_test(cases, any_flipped_bit_is_found);
    tcase_add_test(cases, a_cut_is_found_at_every_offset);
    tcase_add_test(cases, reading_resumes_at_the_next_checkpoint);
    tcase_add_test(cases, raw_damage_never_unbalances_a_replay);
    suite_add_tcase(suite, cases);
}
