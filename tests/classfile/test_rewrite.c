/* The rewriter's contract with its caller, on small classes that are built here. */
#include "classfile/bytes.h"
#include "classfile/opcodes.h"
#include "classfile/rewrite.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

/* The constants of every class that is built. */
enum {
    CLASS_NAME = 1,
    METHOD_NAME,
    DESCRIPTOR,
    CODE,
    THIS_CLASS,
    CONSTANT_COUNT,
};

enum {
    NOT_SKIPPED = -1
};

/* A class with one method, which just returns if its code is left empty. */
struct sample {
    const char *class_name;
    const char *name;
    uint16_t version;
    uint16_t minor_version;
    uint16_t access;
    uint16_t max_stack;
    struct jr_chunk code;
    size_t handlers; /* each covers the first byte, and starts at the second */
};

struct outcome {
    struct jr_method_plan plan;
    size_t planned;
    int reason;
    struct jr_rewrite_result result;
};

#define CODE_OF(...)                                                                            \
    {                                                                                           \
        .bytes = (const uint8_t[]){__VA_ARGS__}, .size = sizeof((const uint8_t[]){__VA_ARGS__}) \
    }

static const struct jr_method_plan calls = {.calls = true};

static void add_utf8(struct jr_buffer *out, const char *text)
{
    jr_buffer_u1(out, 1);
    jr_buffer_u2(out, strlen(text));
    jr_buffer_chunk(out, jr_chunk_of(text));
}

static void add_numbers(struct jr_buffer *out, const size_t numbers[static 4])
{
    for (size_t i = 0; i < 4; i++)
        jr_buffer_u2(out, numbers[i]);
}

static void add_code(struct jr_buffer *out, const struct sample *sample)
{
    static const uint8_t lone_return[] = {JR_OP_RETURN};
    const struct jr_chunk code =
        sample->code.size > 0 ? sample->code : (struct jr_chunk){.bytes = lone_return, .size = 1};
    const size_t mark = jr_buffer_begin_attribute(out, CODE);
    add_numbers(out, (size_t[]){sample->max_stack, 1, 0, code.size});
    jr_buffer_chunk(out, code);
    jr_buffer_u2(out, sample->handlers);
    for (size_t i = 0; i < sample->handlers; i++)
        add_numbers(out, (size_t[]){0, 1, 1, 0});
    jr_buffer_u2(out, 0);
    jr_buffer_end_attribute(out, mark);
}

static struct jr_buffer build(struct sample sample)
{
    struct jr_buffer out = {0};
    add_numbers(&out, (size_t[]){0xCAFE, 0xBABE, sample.minor_version,
                                 sample.version != 0 ? sample.version : 49});
    jr_buffer_u2(&out, CONSTANT_COUNT);
    add_utf8(&out, sample.class_name != NULL ? sample.class_name : "Sample");
    add_utf8(&out, sample.name != NULL ? sample.name : "run");
    add_utf8(&out, "()V");
    add_utf8(&out, "Code");
    jr_buffer_u1(&out, 7);
    jr_buffer_u2(&out, CLASS_NAME);
    add_numbers(&out, (size_t[]){0, THIS_CLASS, 0, 0}); /* no superclass or interfaces */
    jr_buffer_u4(&out, 1);                              /* no fields, one method */
    add_numbers(&out, (size_t[]){sample.access, METHOD_NAME, DESCRIPTOR, 1});
    add_code(&out, &sample);
    jr_buffer_u2(&out, 0);
    return out;
}

static void give_plan(void *context, const struct jr_method_info *method,
                      struct jr_method_plan *plan)
{
    struct outcome *outcome = context;
    ck_assert_str_eq(method->descriptor, "()V");
    *plan = outcome->plan;
    outcome->planned++;
}

static void keep_reason(void *context, const struct jr_method_info *method,
                        const struct jr_method_plan *plan, enum jr_skip_reason reason)
{
    struct outcome *outcome = context;
    ck_assert_str_eq(method->descriptor, "()V");
    ck_assert_uint_eq(plan->id, outcome->plan.id);
    ck_assert_str_ne(jr_skip_reason_text(reason), "");
    outcome->reason = (int)reason;
}

static struct outcome rewrite_bytes(const uint8_t *bytes, size_t size, struct jr_method_plan plan)
{
    struct outcome outcome = {.plan = plan, .reason = NOT_SKIPPED};
    const struct jr_rewriter rewriter = {"Probes", give_plan, keep_reason, &outcome};
    outcome.result = jr_rewrite_class(&rewriter, bytes, size);
    return outcome;
}

static struct outcome rewrite(struct sample sample, struct jr_method_plan plan)
{
    struct jr_buffer input = build(sample);
    const struct outcome outcome = rewrite_bytes(input.bytes, input.size, plan);
    jr_buffer_close(&input);
    return outcome;
}

static void assert_skipped(struct sample sample, struct jr_method_plan plan, int reason)
{
    const struct outcome outcome = rewrite(sample, plan);
    ck_assert_int_eq(outcome.reason, reason);
    ck_assert_int_eq(outcome.result.status, JR_REWRITE_UNCHANGED);
    ck_assert_ptr_null(outcome.result.bytes);
}

static void assert_holds(struct sample sample, struct jr_method_plan plan, struct jr_chunk part)
{
    const struct jr_rewrite_result result = rewrite(sample, plan).result;
    ck_assert_int_eq(result.status, JR_REWRITE_DONE);
    ck_assert_ptr_nonnull(memmem(result.bytes, result.size, part.bytes, part.size));
    free(result.bytes);
}

START_TEST(a_plan_with_nothing_to_probe_changes_nothing)
{
    assert_skipped((struct sample){0}, (struct jr_method_plan){0}, NOT_SKIPPED);
    assert_skipped((struct sample){0}, (struct jr_method_plan){.arrays = true}, NOT_SKIPPED);
    ck_assert_uint_eq(rewrite((struct sample){.access = JR_ACC_ABSTRACT}, calls).planned, 0);
}
END_TEST

START_TEST(small_ids_are_operands_and_large_ones_constants)
{
    assert_holds((struct sample){0}, (struct jr_method_plan){.calls = true, .id = 0x7fff},
                 (struct jr_chunk)CODE_OF(JR_OP_SIPUSH, 0x7f, 0xff, JR_OP_INVOKESTATIC));
    assert_holds((struct sample){0}, (struct jr_method_plan){.calls = true, .id = JR_MAX_METHOD_ID},
                 (struct jr_chunk)CODE_OF(3, 1, 0, 0, 0));
}
END_TEST

START_TEST(a_future_version_is_rewritten_with_frames)
{
    assert_holds((struct sample){.version = 99}, calls, jr_chunk_of("StackMapTable"));
}
END_TEST

/* As the JVM hands over a class that it did not verify, for retransformation. */
START_TEST(a_method_whose_frames_were_dropped_gets_none)
{
    const struct sample sample = {.version = 65, .code = CODE_OF(JR_OP_GOTO, 0, 3, JR_OP_RETURN)};
    const struct jr_rewrite_result result = rewrite(sample, calls).result;
    ck_assert_int_eq(result.status, JR_REWRITE_DONE);
    ck_assert_ptr_null(memmem(result.bytes, result.size, "StackMap", 8));
    free(result.bytes);
}
END_TEST

START_TEST(methods_that_the_jvm_treats_specially_are_skipped)
{
    assert_skipped((struct sample){.access = JR_ACC_NATIVE}, calls, JR_SKIP_NATIVE);
    assert_skipped((struct sample){.name = "finalize"}, calls, JR_SKIP_EMPTY_FINALIZER);
    assert_skipped((struct sample){.class_name = "java/lang/Object", .name = "<init>"}, calls,
                   JR_SKIP_OBJECT_CONSTRUCTOR);
    assert_skipped((struct sample){.name = "<init>", .version = 70, .minor_version = 0xffff}, calls,
                   JR_SKIP_PREVIEW_CONSTRUCTOR);
}
END_TEST

START_TEST(full_tables_are_skipped)
{
    assert_skipped((struct sample){.max_stack = UINT16_MAX}, calls, JR_SKIP_FRAME_SIZE);
    assert_skipped(
        (struct sample){.code = CODE_OF(JR_OP_RETURN, JR_OP_ATHROW), .handlers = UINT16_MAX - 1},
        calls, JR_SKIP_HANDLER_COUNT);
}
END_TEST

START_TEST(malformed_code_is_skipped)
{
    const struct jr_chunk codes[] = {
        CODE_OF(JR_OP_JSR_W + 1),
        CODE_OF(JR_OP_SIPUSH, 0),
        CODE_OF(JR_OP_GOTO, 0, 1),
        CODE_OF(JR_OP_GOTO, 0, 3),
        CODE_OF(JR_OP_GOTO, 0xff, 0xff),
        CODE_OF(JR_OP_WIDE, JR_OP_NOP, 0, 0, JR_OP_RETURN),
        CODE_OF(JR_OP_LOOKUPSWITCH, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff),
        CODE_OF(JR_OP_ICONST_M1, JR_OP_IRETURN),
    };
    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++)
        assert_skipped((struct sample){.code = codes[i]}, calls, JR_SKIP_MALFORMED_CODE);
    assert_skipped((struct sample){.name = "<init>"}, calls, JR_SKIP_UNUSUAL_CODE);
}
END_TEST

START_TEST(a_plan_that_does_not_fit_is_skipped)
{
    const struct jr_method_plan plans[] = {
        {.calls = true, .id = JR_MAX_METHOD_ID + 1},
        {.hook_count = JR_MAX_HOOKS + 1},
        {.hook_count = 1, .hooks[0].entry = {"hook", 1, {JR_HOOK_THIS}}},
        {.hook_count = 1, .hooks[0].entry = {"hook", 1, {1}}},
        {.hook_count = 1, .hooks[0].entry = {"hook", JR_MAX_HOOK_ARGUMENTS + 1, {0}}},
        {.hook_count = 1, .hooks[0].exit = {"hook", 1, {JR_HOOK_THIS}}},
        {.hook_count = 1, .hooks[0].exit = {"hook", 1, {1}}},
    };
    for (size_t i = 0; i < sizeof plans / sizeof plans[0]; i++)
        assert_skipped((struct sample){.access = JR_ACC_STATIC}, plans[i], JR_SKIP_BAD_PLAN);
}
END_TEST

START_TEST(probes_are_recognised_by_their_calls)
{
    const struct jr_rewrite_result once = rewrite((struct sample){0}, calls).result;
    const struct outcome twice = rewrite_bytes(once.bytes, once.size, calls);
    ck_assert_int_eq(twice.result.status, JR_REWRITE_ALREADY_PROBED);
    ck_assert_uint_eq(twice.planned, 0);
    ck_assert_int_eq(rewrite((struct sample){.class_name = "Probes"}, calls).result.status,
                     JR_REWRITE_ALREADY_PROBED);
    free(once.bytes);
}
END_TEST

START_TEST(a_class_cut_anywhere_fails_before_any_callback)
{
    struct jr_buffer input = build((struct sample){0});
    for (size_t size = 0; size < input.size; size++) {
        const struct outcome outcome = rewrite_bytes(input.bytes, size, calls);
        ck_assert_int_eq(outcome.result.status, JR_REWRITE_FAILED);
        ck_assert_ptr_nonnull(outcome.result.cause);
        ck_assert_uint_eq(outcome.planned, 0);
    }
    input.bytes[10] = 2;
    ck_assert_str_eq(rewrite_bytes(input.bytes, input.size, calls).result.cause,
                     "unknown kind of constant");
    input.bytes[0] = 'P';
    ck_assert_str_eq(rewrite_bytes(input.bytes, input.size, calls).result.cause,
                     "not a class file");
    jr_buffer_close(&input);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("rewrite");
    tcase_add_test(cases, a_plan_with_nothing_to_probe_changes_nothing);
    tcase_add_test(cases, small_ids_are_operands_and_large_ones_constants);
    tcase_add_test(cases, a_future_version_is_rewritten_with_frames);
    tcase_add_test(cases, a_method_whose_frames_were_dropped_gets_none);
    tcase_add_test(cases, methods_that_the_jvm_treats_specially_are_skipped);
    tcase_add_test(cases, full_tables_are_skipped);
    tcase_add_test(cases, malformed_code_is_skipped);
    tcase_add_test(cases, a_plan_that_does_not_fit_is_skipped);
    tcase_add_test(cases, probes_are_recognised_by_their_calls);
    tcase_add_test(cases, a_class_cut_anywhere_fails_before_any_callback);
    suite_add_tcase(suite, cases);
}
