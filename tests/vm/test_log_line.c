#include "agent/hotspot/log_line.h"
#include "base/array.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct example {
    const char *message;
    enum jr_log_kind kind;
    const char *name;
    uint64_t tier;
} examples[] = {
    {"   7       3       a.B::<init> (1 bytes)", JR_LOG_COMPILING, "a.B::<init>", 3},
    {"   7 %s!b  4       a.B::run @ 12 (40 bytes)", JR_LOG_COMPILING, "a.B::run", 4},
    {"   7    b        b::a name (9 bytes)", JR_LOG_COMPILING, "b::a name", 0},
    {"   7       4       B::c (9 bytes)   made not entrant", JR_LOG_NOT_ENTRANT, "B::c", 4},
    {"7  1  B::c (9 bytes)   made not entrant: not used", JR_LOG_NOT_ENTRANT, "B::c", 1},
    {"   7       4       B::c (9 bytes)   made zombie", JR_LOG_CHATTER, NULL, 0},
    {"   7       4       B::c (9 bytes)   COMPILE SKIPPED: too big", JR_LOG_CHATTER, NULL, 0},
    {"  17       4      (method)   made not entrant", JR_LOG_CHATTER, NULL, 0},
    {"   7     n 0       B::c (native)   (static)", JR_LOG_CHATTER, NULL, 0},
    {"   7       4       B::c (9 bytes)   something new", JR_LOG_UNKNOWN, NULL, 0},
    {"Installing method (3) a.B.c(La/B;)V ", JR_LOG_INSTALLED, "a.B", 3},
    {"Installing osr method (4) a.B.c()V @ 12", JR_LOG_INSTALLED, "a.B", 4},
    {"Installing method (3) nothing", JR_LOG_UNKNOWN, NULL, 0},
    {"3 Initializing 'a/B' (0x01) by thread \"main\"", JR_LOG_INITIALISER, "a/B", 0},
    {"3 Initializing 'L+0x08'(no method) (0x01)", JR_LOG_NO_INITIALISER, "L/0x08", 0},
    {"Thread \"a \"b\"\" is initializing a.B", JR_LOG_REQUIRED, "a.B", 0},
    {"Thread \"\" recursively initializing a.B", JR_LOG_RECURSIVE, "a.B", 0},
    {"Thread \"t\" waiting for initialization of a.B by thread \"u\"", JR_LOG_WAITING, "a.B", 0},
    {"Thread \"t\" found a.B already initialized", JR_LOG_INITIALISED, "a.B", 0},
    {"Thread \"t\" found a.B is in error state", JR_LOG_ERRONEOUS, "a.B", 0},
    {"Thread \"t\" found a.B asleep", JR_LOG_UNKNOWN, NULL, 0},
    {"Start class verification for: a.B", JR_LOG_CHATTER, NULL, 0},
    {"", JR_LOG_UNKNOWN, NULL, 0},
};

static char *decorated(const char *message)
{
    char *text = NULL;
    ck_assert_int_gt(asprintf(&text, "[4547900799269ns][8929  ] %s", message), 0);
    return text;
}

START_TEST(reads_each_kind_of_line)
{
    const struct example *example = &examples[_i];
    char *text = decorated(example->message);
    const struct jr_log_line line = jr_log_line_parse(text);
    ck_assert_int_eq(line.kind, example->kind);
    ck_assert(line.monotonic == 4547900799269 && line.os_thread == 8929);
    ck_assert(example->name == NULL ||
              (strcmp(line.name, example->name) == 0 && line.tier == example->tier));
    free(text);
}
END_TEST

START_TEST(splits_an_installed_method)
{
    char text[] = "[1ns][2] Installing method (4) a.B$C.two words([ILa/B;)J ";
    const struct jr_log_line line = jr_log_line_parse(text);
    ck_assert_str_eq(line.name, "a.B$C");
    ck_assert_str_eq(line.method, "two words");
    ck_assert_str_eq(line.descriptor, "([ILa/B;)J");
}
END_TEST

START_TEST(names_something_in_any_cut_line_that_it_takes)
{
    char *whole = decorated(examples[_i].message);
    for (size_t length = 0; length < strlen(whole); length++) {
        char *text = strndup(whole, length);
        const struct jr_log_line line = jr_log_line_parse(text);
        ck_assert(line.kind <= JR_LOG_CHATTER || (line.name >= text && line.name <= text + length));
        free(text);
    }
    free(whole);
}
END_TEST

static const struct pause_example {
    const char *message;
    enum jr_log_kind kind;
    enum jr_pause_kind pause_kind;
    const char *name;
    uint64_t duration, reach_ns;
} pause_examples[] = {
    {"Safepoint \"ThreadDump\", Time since last: 165 ns, Reaching safepoint: 1382 ns, Cleanup: 24 "
     "ns, At safepoint: 26710 ns, Total: 30526 ns",
     JR_LOG_SAFEPOINT, JR_PAUSE_SAFEPOINT, "ThreadDump", 30526, 1382},
    {"Safepoint \"ZMarkEndOld\", Time since last: 1 ns, Reaching safepoint: 2 ns, At safepoint: 3 "
     "ns, Leaving safepoint: 4 ns, Total: 9 ns, Threads: 1 runnable, 10 total",
     JR_LOG_SAFEPOINT, JR_PAUSE_CYCLE, "ZMarkEndOld", 9, 2},
    {"Total time for which application threads were stopped: 1,5003844 seconds, Stopping threads "
     "took: 0,0000341 seconds",
     JR_LOG_SAFEPOINT, JR_PAUSE_SAFEPOINT, NULL, 1500384400, 34100},
    {"Entering safepoint region: RevokeBias", JR_LOG_OPERATION, .name = "RevokeBias"},
    {"GC(5) Pause Young (Mixed) (G1 Evacuation Pause) (Evacuation Failure: Allocation) 7M->9M(40M) "
     "1.085ms",
     JR_LOG_COLLECTION, JR_PAUSE_MIXED, .name = "G1 Evacuation Pause"},
    {"GC(30) Pause Full (System.gc()) 23M->19M(38M) 6.444ms", JR_LOG_COLLECTION, JR_PAUSE_FULL,
     .name = "System.gc()"},
    {"GC(71) Pause Remark 32M->28M(40M) 0.461ms", JR_LOG_COLLECTION, JR_PAUSE_CYCLE,
     .name = "Remark"},
    {"GC(0) Pause Degenerated GC (Mark) 9M->8M(40M) 1.1ms", JR_LOG_COLLECTION, JR_PAUSE_FULL,
     .name = "Degenerated GC"},
    {"Allocation Stall (a (b) 9ms) 13.639ms", JR_LOG_STALL, .name = "Allocation Stall",
     .duration = 13639000},
    {"GC(3) Concurrent Mark Cycle 7.992ms", .kind = JR_LOG_CHATTER},
    {"Safepoint \"Later\", in other words", .kind = JR_LOG_UNKNOWN, .name = "Later"},
};

START_TEST(reads_safepoints_collections_and_stalls)
{
    const struct pause_example *example = &pause_examples[_i];
    char *text = decorated(example->message);
    const struct jr_log_line line = jr_pause_line_parse(text);
    ck_assert(line.kind == example->kind && line.pause_kind == example->pause_kind);
    ck_assert_pstr_eq(line.name, example->name);
    ck_assert(line.duration == example->duration && line.reach_ns == example->reach_ns);
    free(text);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("log lines");
    tcase_add_loop_test(cases, reads_each_kind_of_line, 0, (int)JR_COUNT(examples));
    tcase_add_loop_test(cases, reads_safepoints_collections_and_stalls, 0,
                        (int)JR_COUNT(pause_examples));
    tcase_add_test(cases, splits_an_installed_method);
    tcase_add_loop_test(cases, names_something_in_any_cut_line_that_it_takes, 0,
                        (int)JR_COUNT(examples));
    suite_add_tcase(suite, cases);
}
