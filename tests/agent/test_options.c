#include "agent/options/option_string.h"
#include "base/strings.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct jr_options parsed(const char *text)
{
    struct jr_options options = {0};
    struct jr_error error = {0};
    ck_assert_msg(jr_options_parse(&options, text, &error), "%s", error.message);
    return options;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    ck_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(defaults)
{
    const struct jr_options options = parsed("");
    ck_assert_str_eq(jr_options_out(&options), "run.rst.d");
    ck_assert_uint_eq(jr_options_max_size(&options), UINT64_C(4) << 30);
    ck_assert(jr_options_has_group(&options, JR_GROUP_METHODS));
}
END_TEST

START_TEST(values)
{
    struct jr_options options =
        parsed("OUT=a=b, include=x.*,include=y::z,,events=GC+locks,max-size=1M");
    ck_assert_str_eq(jr_options_out(&options), "a=b");
    ck_assert_uint_eq(options.includes.count, 2);
    ck_assert_str_eq(jr_options_group_names(&options, "+").text, "locks+gc");
    ck_assert_uint_eq(jr_options_max_size(&options), 1 << 20);
    jr_options_free(&options);
}
END_TEST

static const char *const group_changes[][2] = {
    {"events=+alloc", "+alloc"},
    {"events=+alloc,+jit,-io,light", "+jit+alloc-io"},
    {"events=-IO -tasks + jit", "+jit-io-tasks"},
    {"events=-io,events=+io", ""},
    {"events=all-objects", "+classes+jit+alloc"},
};

START_TEST(signs_change_the_default_groups)
{
    struct jr_options options = parsed(group_changes[_i][0]);
    options.light = false;
    char changes[2][128] = {"", ""};
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++) {
        const bool is_on = jr_options_has_group(&options, group);
        const struct jr_options alone = {.groups = 1U << group};
        if (is_on != jr_options_has_group(&(struct jr_options){0}, group))
            (void)snprintf(strchr(changes[is_on], '\0'), 16, "%c%.14s", is_on ? '+' : '-',
                           jr_options_group_names(&alone, "").text);
    }
    jr_list_add(changes[true], sizeof changes[true], "", changes[false]);
    ck_assert_str_eq(changes[true], group_changes[_i][1]);
    jr_options_free(&options);
}
END_TEST

START_TEST(modes)
{
    struct jr_options options = parsed("min-duration=250us,throttle,ring=1M,watch=a.B.c,watch=D.e");
    ck_assert_uint_eq(options.min_duration, 250000);
    ck_assert(options.throttle);
    ck_assert_uint_eq(options.ring, 1 << 20);
    ck_assert_uint_eq(options.watches.count, 2);
    ck_assert_str_eq(options.watches.items[1], "D.e");
    jr_options_free(&options);
}
END_TEST

START_TEST(file_as_an_editor_saves_it)
{
    write_file("a.conf", "\xef\xbb\xbfout = a,b\r\n\r\n# note\r\nquiet # too\r\nevents=gc, locks");
    struct jr_options options = parsed("config=a.conf");
    ck_assert_str_eq(jr_options_out(&options), "a,b");
    ck_assert_str_eq(jr_options_group_names(&options, "+").text, "locks+gc");
    jr_options_free(&options);
}
END_TEST

static const char *const spellings[][2] = {
    {"out=~/trace", "/home/me/trace"},
    {"out = \"~/my trace\"  # where to", "/home/me/my trace"},
    {"out='a # b' # it's here", "a # b"},
    {"out=\u201ctrace\u201d", "trace"},
    {"out=trace\t# \"here\"", "trace"},
    {"out=\u00a0my trace\u00a0 ", "my trace"},
    {"out=run#2", "run#2"},
    {"out=it's", "it's"},
    {"out=./~", "./~"},
};

START_TEST(value_as_a_user_types_it)
{
    ck_assert(setenv("HOME", "/home/me", 1) == 0);
    write_file("typed.conf", spellings[_i][0]);
    struct jr_options options = parsed("config=typed.conf");
    ck_assert_str_eq(jr_options_out(&options), spellings[_i][1]);
    jr_options_free(&options);
}
END_TEST

static const char *const ten_microseconds[] = {"10\u03bcs", "10\u00b5s", "10us ", " 10 US",
                                               "10\u00a0us"};

START_TEST(time_as_a_user_types_it)
{
    struct jr_options options = {0};
    ck_assert(
        jr_options_set(&options, "min-duration", ten_microseconds[_i], &(struct jr_error){0}));
    ck_assert_uint_eq(options.min_duration, 10000);
}
END_TEST

static const char *const refusals[][2] = {
    {"inclde=a", "'inclde'; choose from out, config, include"},
    {"out", "give out=DIR"},
    {"include=", "give include=GLOB"},
    {"exclude=a::", "CLASS::METHOD"},
    {"events=gc+lock", "'lock'; choose from methods"},
    {"events=+", "choose from methods"},
    {"events=-io+lock", "'lock'; choose from methods"},
    {"max-size=1", "at least 64K"},
    {"max-size=big", "'big'"},
    {"ring=4K", "at least 16K"},
    {"min-duration=soon", "'soon'; give a time"},
    {"watch=total", "give CLASS.FIELD"},
    {"watch=Bank.", "give CLASS.FIELD"},
    {"out=~someone/trace", "cannot expand"},
    {"out=$HOME/trace", "cannot expand"},
    {"include=\"a,b\"", "the quotes of"},
    {"include='a' 'b'", "the quotes of"},
    {"quiet=yes", "takes no value"},
    {"config=absent.conf", "absent.conf: cannot open"},
    {"config=loop.conf", "loop.conf:2: config:"},
};

START_TEST(refusal)
{
    write_file("loop.conf", "quiet\nConfig = loop.conf\n");
    struct jr_options options = {0};
    struct jr_error error = {0};
    ck_assert(!jr_options_parse(&options, refusals[_i][0], &error));
    ck_assert_msg(strstr(error.message, refusals[_i][1]) != NULL, "%s", error.message);
    jr_options_free(&options);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("options");
    tcase_add_test(cases, defaults);
    tcase_add_test(cases, values);
    tcase_add_loop_test(cases, signs_change_the_default_groups, 0, (int)JR_COUNT(group_changes));
    tcase_add_test(cases, modes);
    tcase_add_test(cases, file_as_an_editor_saves_it);
    tcase_add_loop_test(cases, value_as_a_user_types_it, 0, (int)JR_COUNT(spellings));
    tcase_add_loop_test(cases, time_as_a_user_types_it, 0, (int)JR_COUNT(ten_microseconds));
    tcase_add_loop_test(cases, refusal, 0, (int)JR_COUNT(refusals));
    suite_add_tcase(suite, cases);
}
