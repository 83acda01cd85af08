#include "base/glob.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/strings.h"
#include "base/text.h"
#include "base/top.h"
#include "base/units.h"
#include "format/raw.h"
#include "merge/huffman.h"
#include "output/print.h"
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

static uint16_t seed[3] = {1, 2, 3};

/* Of any width up to `bits`. */
static uint64_t random_number(uint32_t bits)
{
    const uint64_t all = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
    return all >> (63 - (uint32_t)nrand48(seed) % bits);
}

static int compare_numbers(const void *left, const void *right, void *context)
{
    (void)context;
    return jr_compare(*(const uint64_t *)left, *(const uint64_t *)right);
}

START_TEST(the_top_is_the_start_of_the_sorted_whole)
{
    enum {
        COUNT = 1000
    };
    uint64_t all[COUNT];
    uint64_t kept[COUNT];
    size_t count = 0;
    const struct jr_top top = {(size_t)(_i * _i), sizeof *kept, .compare = compare_numbers};
    for (size_t i = 0; i < COUNT; i++) {
        kept[count++] = all[i] = random_number((uint32_t)_i);
        const bool is_cut = jr_top_trim(&top, kept, &count);
        ck_assert_uint_lt(count, 2 * top.wanted);
        for (size_t earlier = 0; is_cut && earlier < count; earlier++)
            ck_assert_uint_le(kept[earlier], kept[count - 1]);
    }
    jr_top_finish(&top, kept, &count);
    qsort_r(all, COUNT, sizeof *all, compare_numbers, NULL);
    ck_assert_uint_eq(count, JR_MIN(top.wanted, (size_t)COUNT));
    ck_assert_mem_eq(kept, all, count * sizeof *all);
}
END_TEST

START_TEST(a_map_agrees_with_an_array)
{
    enum {
        KEYS = 500
    };
    uint64_t expected[KEYS] = {0};
    struct jr_map map = {0};
    for (uint64_t step = 1; step < 20000; step++) {
        const uint64_t key = (uint64_t)nrand48(seed) % KEYS;
        const bool takes = nrand48(seed) % 2 == 0;
        ck_assert_uint_eq(takes ? jr_map_take(&map, key << 32) : jr_map_get(&map, key << 32),
                          expected[key]);
        expected[key] = takes ? 0 : step;
        ck_assert(takes || jr_map_set(&map, key << 32, step));
    }
    jr_map_free(&map);
}
END_TEST

START_TEST(a_heap_orders_by_key_then_value)
{
    jr_heap heap = {0};
    for (size_t i = 0; i < 1000; i++)
        ck_assert(jr_heap_push(&heap, random_number(4), random_number(20)));
    for (struct jr_heap_entry last = {0, 0}; heap.count > 0;) {
        const struct jr_heap_entry next = jr_heap_pop(&heap);
        ck_assert(!jr_heap_less(next, last));
        last = next;
    }
    free(heap.items);
}
END_TEST

static const struct {
    const char *text, *printable, *json, *csv;
} escapes[] = {
    {"a,\"b\"", "a,\"b\"", "a,\\\"b\\\"", "\"a,\"\"b\"\"\""},
    {"a\nb\x1b", "a\\nb\\u001b", "a\\nb\\u001b", "\"a\nb\\u001b\""},
    {"=1+1", "=1+1", "=1+1", "'=1+1"},
    {"a;=1;b", "a;=1;b", "a;=1;b", "a;'=1;b"},
    {"a\t+1\n@b", "a\\t+1\\n@b", "a\\t+1\\n@b", "\"a\t'+1\n'@b\""},
    {"a;\"=1", "a;\"=1", "a;\\\"=1", "\"a;'\"\"=1\""},
    {"a=1; b=-2", "a=1; b=-2", "a=1; b=-2", "a=1; b=-2"},
    {"\xc0\x80", "\\u0000", "\\u0000", "\\u0000"},
    {"\xed\xa0\xbd\xed\xb8\x80", "\xf0\x9f\x98\x80", "\xf0\x9f\x98\x80", "\xf0\x9f\x98\x80"},
    {"\xed\xa0\xbd!", "\\ud83d!", "\\\\ud83d!", "\\ud83d!"},
    {"\xc2\x9b\xe2", "\\u009b\xef\xbf\xbd", "\\u009b\xef\xbf\xbd", "\\u009b\xef\xbf\xbd"},
};

static void check_escape(const char *text, enum jr_text_style style, const char *expected)
{
    char *escaped = jr_text_escape(text, style);
    ck_assert_str_eq(escaped, expected);
    free(escaped);
}

START_TEST(text_stays_text)
{
    check_escape(escapes[_i].text, JR_TEXT_PRINTABLE, escapes[_i].printable);
    check_escape(escapes[_i].text, JR_TEXT_JSON, escapes[_i].json);
    check_escape(escapes[_i].text, JR_TEXT_CSV, escapes[_i].csv);
}
END_TEST

START_TEST(globs_match_classes_and_methods)
{
    ck_assert(jr_glob_match_method("com.acme.*", "com/acme/a/B", "run"));
    ck_assert(jr_glob_match_method("*Dao::find*", "x.UserDao", "findAll"));
    ck_assert(!jr_glob_match_method("*Dao::find*", "x.UserDao", "save"));
    ck_assert(!jr_glob_match_method("*Dao", "x.DaoFactory", "save"));
    ck_assert(jr_glob_match_class("a/Bank$Account::add", "a.Bank$Account"));
    ck_assert(jr_glob_match("w*-*1", "worker-1-21"));
    ck_assert(!jr_glob_match("a/b", "a.b"));
    ck_assert(jr_glob_match("*\xf0\x9f\x98\x80", "t\xed\xa0\xbd\xed\xb8\x80"));
}
END_TEST

START_TEST(times_and_sizes_parse_exactly)
{
    static const char *const wrong[] = {"",     "s",   "-1",        "1.2.3",
                                        "1,5s", "1e3", "5 parsecs", "9999999999h"};
    uint64_t value = 0;
    ck_assert(jr_parse_time("1.000000001", &value) && value == JR_SECOND + 1);
    ck_assert(jr_parse_time("250 US", &value) && value == 250 * JR_MICROSECOND);
    ck_assert(jr_parse_time(".5ms", &value) && value == 500 * JR_MICROSECOND);
    ck_assert(jr_parse_size("1.5k", &value) && value == 1536);
    ck_assert(jr_parse_size("4GiB", &value) && value == UINT64_C(4) << 30);
    for (size_t i = 0; i < JR_COUNT(wrong); i++)
        ck_assert_msg(!jr_parse_time(wrong[i], &value), "%s", wrong[i]);
    ck_assert_int_eq(strcmp(jr_format_time(1254999).text, "1.25 ms"), 0);
    ck_assert_int_eq(strcmp(jr_format_time(999).text, "999 ns"), 0);
    ck_assert_int_eq(strcmp(jr_format_count(1234567).text, "1,234,567"), 0);
}
END_TEST

static bool join_line(void *joined, char *line, struct jr_error *error)
{
    if (strcmp(line, "bad") == 0)
        return jr_fail(error, JR_ERROR_USAGE, "no good");
    return jr_bytes_append(joined, line, strlen(line)) && jr_bytes_append(joined, "|", 1);
}

START_TEST(lines_read_however_they_were_saved)
{
    char text[] = "\xef\xbb\xbfone\r\n\r\n# note\n\t two words \rbad";
    jr_bytes joined = {0};
    struct jr_error error = {0};
    ck_assert(!jr_split_lines(text, "f", join_line, &joined, &error));
    ck_assert_mem_eq(joined.items, "one|two words|", joined.count);
    ck_assert_str_eq(error.message, "f:5: no good");
    free(joined.items);
}
END_TEST

START_TEST(numbers_print_as_printf_does)
{
    for (size_t i = 0; i < 2000; i++) {
        const uint64_t value = random_number(64);
        char expected[64];
        char actual[64];
        (void)snprintf(expected, sizeof expected, "%" PRIu64, value);
        *jr_put_decimal(actual, value) = '\0';
        ck_assert_str_eq(actual, expected);
        (void)snprintf(expected, sizeof expected, "%" PRIu64 ".%09" PRIu64, value / JR_SECOND,
                       value % JR_SECOND);
        *jr_put_seconds(actual, value) = '\0';
        ck_assert_str_eq(actual, expected);
    }
}
END_TEST

START_TEST(short_calls_decode_as_written)
{
    for (size_t i = 0; i < 5000; i++) {
        uint8_t bytes[16] = {0};
        const uint64_t delta = random_number(21);
        const uint64_t method = random_number(24);
        const bool is_leaf = method != 0 && i % 2 == 0;
        const uint8_t *end = method == 0 ? jr_raw_put_return(bytes, delta)
                             : is_leaf   ? jr_raw_put_leaf(bytes, method, delta)
                                         : jr_raw_put_entry(bytes, method, delta);
        const struct jr_short_call call = jr_raw_get_call(bytes);
        ck_assert(call.delta == delta && call.method == method);
        ck_assert(call.enters == (method != 0) && call.returns == (method == 0 || is_leaf));
        ck_assert(bytes + call.size == end && *end == 0 && call.size <= JR_LONGEST_SHORT_CALL);
        /* A leaf is never larger than the two forms that it stands for. */
        ck_assert(jr_raw_put_return(jr_raw_put_entry(bytes, method, delta), 0) >= end);
    }
}
END_TEST

START_TEST(records_decode_as_written_and_never_from_a_part)
{
    if (!jr_is_known_kind((uint64_t)_i))
        return;
    struct jr_event event = {.kind = (uint32_t)_i, .text = "text", .text_length = 4};
    for (size_t i = 0; i < jr_event_infos[_i].field_count; i++) {
        const bool has_words = jr_value_name(jr_event_infos[_i].fields[i].type, 1) != NULL;
        event.field[i] = has_words ? 1 : random_number(64);
    }
    if (event.kind == JR_EVENT_END)
        event.end.kind = JR_EVENT_GC;
    struct jr_unknown unknown = {0};
    uint8_t bytes[256];
    const size_t size = (size_t)(jr_record_put(bytes, &event, 1234) - bytes);
    ck_assert_uint_le(size, jr_record_bound(&event));
    struct jr_event decoded;
    uint64_t delta = 0;
    for (size_t part = 0; part <= size; part++) {
        struct jr_reader reader = jr_reader_of(bytes, part);
        ck_assert(jr_record_get(&reader, &decoded, &delta, &unknown) == (part == size));
    }
    ck_assert(decoded.kind == event.kind && delta == 1234 && decoded.text_length == 4);
    ck_assert_mem_eq(decoded.field, event.field, sizeof event.field);
    ck_assert(!jr_unknown_any(unknown));
}
END_TEST

START_TEST(a_newer_record_is_passed_over)
{
    static const uint8_t newer_kind_then_newer_field[] = {63 << 2, 3, 5, 1, 9, JR_EVENT_HEAP << 2,
                                                          4,       0, 2, 7, 8};
    struct jr_reader reader =
        jr_reader_of(newer_kind_then_newer_field, sizeof newer_kind_then_newer_field);
    struct jr_event event;
    uint64_t delta = 0;
    struct jr_unknown unknown = {0};
    ck_assert(jr_record_get(&reader, &event, &delta, &unknown) && event.kind == 0 && delta == 5);
    ck_assert(jr_record_get(&reader, &event, &delta, &unknown) && event.heap.used_bytes == 7 &&
              event.text_length == 0);
    ck_assert(unknown.records == 1 && unknown.fields == 1 && unknown.values == 0);
}
END_TEST

/* From one value alone, through counts that halve and so need long codes, to all values alike. */
START_TEST(zlib_inflates_a_huffman_block)
{
    enum {
        MOST = 1 << 18
    };
    static uint8_t bytes[MOST];
    static uint8_t inflated[MOST + 1];
    static const uint8_t empty_last_block[] = {1, 0, 0, 0xff, 0xff};
    const size_t size = _i < 3 ? (size_t)_i + 1 : MOST - (size_t)_i;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(_i % 3 == 0   ? 7
                             : _i % 3 == 1 ? (size_t)__builtin_ctzl(i + 1)
                                           : i * 31);
    uint8_t *block = malloc(jr_huffman_bound(size) + sizeof empty_last_block);
    const uint8_t *end =
        mempcpy(jr_huffman_put(block, bytes, size), empty_last_block, sizeof empty_last_block);

    z_stream stream = {.next_in = block,
                       .avail_in = (uInt)(end - block),
                       .next_out = inflated,
                       .avail_out = sizeof inflated};
    ck_assert_int_eq(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    ck_assert_int_eq(inflate(&stream, Z_FINISH), Z_STREAM_END);
    ck_assert(stream.total_out == size && memcmp(inflated, bytes, size) == 0);
    const size_t bits_a_byte[] = {1, 2, 8};
    ck_assert_uint_le(stream.total_in, 160 + size * bits_a_byte[_i % 3] / 8 * 101 / 100);
    inflateEnd(&stream);
    free(block);
}
END_TEST

START_TEST(strings_are_cut_trimmed_and_listed)
{
    char text[] = " \ta/b/\xc3\xa9\t ";
    const char *name = jr_replace(jr_trim(text), '/', '.');
    ck_assert_str_eq(name, "a.b.\xc3\xa9");
    ck_assert_uint_eq(jr_length_within(name, 5), 4);
    ck_assert_uint_eq(jr_length_within(name, 6), 6);
    ck_assert_str_eq(jr_after_prefix(name, "a.b"), ".\xc3\xa9");
    ck_assert(!jr_has_prefix("a", "a.") && !jr_has_suffix("a", ".a"));
    char list[8] = "";
    jr_list_add(list, sizeof list, ", ", "one");
    jr_list_add(list, sizeof list, ", ", "two");
    ck_assert_str_eq(list, "one, tw");
    ck_assert(jr_is_shell_word("/a-b/c.rst") && !jr_is_shell_word("a b") &&
              !jr_is_shell_word("$a"));
}
END_TEST

START_TEST(text_hashes_as_the_published_fnv_vectors)
{
    ck_assert(jr_hash_text("a", 0) == UINT64_C(0xaf63dc4c8601ec8c));
    ck_assert(jr_hash_text("foobar", 0) == UINT64_C(0x85944171f73967e8));
    ck_assert(jr_hash_text("a", 1) != jr_hash_text("a", 0));
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("base");
    tcase_add_test(cases, a_map_agrees_with_an_array);
    tcase_add_test(cases, a_heap_orders_by_key_then_value);
    tcase_add_loop_test(cases, the_top_is_the_start_of_the_sorted_whole, 1, 35);
    tcase_add_loop_test(cases, text_stays_text, 0, JR_COUNT(escapes));
    tcase_add_test(cases, strings_are_cut_trimmed_and_listed);
    tcase_add_test(cases, text_hashes_as_the_published_fnv_vectors);
    tcase_add_test(cases, globs_match_classes_and_methods);
    tcase_add_test(cases, times_and_sizes_parse_exactly);
    tcase_add_test(cases, lines_read_however_they_were_saved);
    tcase_add_test(cases, numbers_print_as_printf_does);
    tcase_add_test(cases, short_calls_decode_as_written);
    tcase_add_loop_test(cases, zlib_inflates_a_huffman_block, 0, 9);
    tcase_add_loop_test(cases, records_decode_as_written_and_never_from_a_part, 1, JR_EVENT_KINDS);
    tcase_add_test(cases, a_newer_record_is_passed_over);
    suite_add_tcase(suite, cases);
}
