/* Setting a running class against a class file, on a class with one method. */
#include "classfile/live.h"
#include "classfile/opcodes.h"
#include "tests/unit/unit.h"

#define BYTES(...)                                                                             \
    ((struct jr_chunk){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}), \
                       false})

enum {
    ICONST_1 = 4,
    ICONST_2 = 5,
    IFNE = 154,
};

/* The constants, after the texts. */
enum {
    TEXT_M = 2,
    TEXT_DESCRIPTOR,
    TEXT_CODE,
    TEXT_AMOUNT = 7,
    THIS_CLASS,
    PROBE_CLASS,
    NAME_AND_TYPE,
    OWN_METHOD,
    PROBE_METHOD,
    STRING_M,
    STRING_M_AGAIN,
    STRING_CODE,
    CONSTANT_COUNT,
};

static struct jr_buffer class_with(struct jr_chunk code)
{
    static const char *const texts[] = {"C",     "m", "(I)I", "Code", "P", "MethodParameters",
                                        "amount"};
    struct jr_buffer out = {0};
    jr_buffer_chunk(&out, BYTES(0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52, 0, CONSTANT_COUNT));
    for (size_t i = 0; i < JR_COUNT(texts); i++) {
        jr_buffer_u1(&out, 1);
        jr_buffer_u2(&out, strlen(texts[i]));
        jr_buffer_chunk(&out, jr_chunk_of(texts[i]));
    }
    jr_buffer_chunk(&out, BYTES(7, 0, 1, 7, 0, 5, 12, 0, TEXT_M, 0, TEXT_DESCRIPTOR));
    jr_buffer_chunk(&out, BYTES(10, 0, THIS_CLASS, 0, NAME_AND_TYPE));
    jr_buffer_chunk(&out, BYTES(10, 0, PROBE_CLASS, 0, NAME_AND_TYPE));
    jr_buffer_chunk(&out, BYTES(8, 0, TEXT_M, 8, 0, TEXT_M, 8, 0, TEXT_CODE));
    jr_buffer_chunk(&out, BYTES(0, 0, 0, THIS_CLASS, 0, 0, 0, 0, 0, 0));
    jr_buffer_chunk(&out, BYTES(0, 1, 0, 0, 0, TEXT_M, 0, TEXT_DESCRIPTOR, 0, 1));
    const size_t mark = jr_buffer_begin_attribute(&out, TEXT_CODE);
    jr_buffer_u4(&out, 0);
    jr_buffer_u4(&out, code.size);
    jr_buffer_chunk(&out, code);
    jr_buffer_u4(&out, 0);
    jr_buffer_end_attribute(&out, mark);
    jr_buffer_u2(&out, 0);
    return out;
}

struct pair {
    struct jr_buffer bytes;
    struct jr_outline file;
    struct jr_live_class live;
};

static struct pair open_pair(struct jr_live_method running, struct jr_chunk offered)
{
    struct pair pair = {.bytes = class_with(offered)};
    struct jr_outline twin;
    ck_assert_ptr_null(jr_outline_read(&pair.file, jr_buffer_contents(&pair.bytes)));
    ck_assert_ptr_null(jr_outline_read(&twin, jr_buffer_contents(&pair.bytes)));
    pair.live.pool = twin.pool;
    ck_assert(jr_live_add(&pair.live, "m", "(I)I", running));
    return pair;
}

static void close_pair(struct pair *pair)
{
    jr_live_close(&pair->live);
    jr_pool_close(&pair->file.pool);
    jr_buffer_close(&pair->bytes);
}

static bool is_same(struct jr_chunk running, struct jr_chunk offered)
{
    struct pair pair = open_pair((struct jr_live_method){.code = running}, offered);
    const bool same = jr_live_matches(&pair.live, &pair.file, "P");
    close_pair(&pair);
    return same;
}

START_TEST(constants_count_by_value_and_not_by_index_or_width)
{
    const struct jr_chunk running = BYTES(JR_OP_LDC, STRING_M, JR_OP_IRETURN);
    ck_assert(is_same(running, BYTES(JR_OP_LDC_W, 0, STRING_M_AGAIN, JR_OP_IRETURN)));
    ck_assert(!is_same(running, BYTES(JR_OP_LDC, STRING_CODE, JR_OP_IRETURN)));
}
END_TEST

START_TEST(without_probes_every_instruction_counts)
{
    const struct jr_chunk running = BYTES(JR_OP_ILOAD, 1, JR_OP_IRETURN);
    ck_assert(is_same(running, BYTES(JR_OP_ILOAD_0 + 1, JR_OP_IRETURN)));
    ck_assert(!is_same(running, BYTES(JR_OP_ILOAD_0, JR_OP_IRETURN)));
    ck_assert(!is_same(running, BYTES(JR_OP_ILOAD, 1, JR_OP_IRETURN, JR_OP_NOP)));
    ck_assert(!is_same(running, BYTES(JR_OP_ILOAD)));
}
END_TEST

START_TEST(probes_hide_no_other_constant_branch_or_call)
{
#define PROBE JR_OP_SIPUSH, 0, 9, JR_OP_INVOKESTATIC, 0, PROBE_METHOD, JR_OP_ISTORE, 2
#define CALL JR_OP_INVOKESTATIC, 0, OWN_METHOD
    const struct jr_chunk running = BYTES(PROBE, ICONST_1, CALL, JR_OP_IFEQ, 0, 3, PROBE);
    ck_assert(is_same(running, BYTES(ICONST_1, CALL, JR_OP_IFEQ, 0, 3, JR_OP_RETURN)));
    ck_assert(!is_same(running, BYTES(ICONST_2, CALL, JR_OP_IFEQ, 0, 3, JR_OP_RETURN)));
    ck_assert(!is_same(running, BYTES(ICONST_1, CALL, IFNE, 0, 3, JR_OP_RETURN)));
    ck_assert(!is_same(running, BYTES(ICONST_1, JR_OP_IFEQ, 0, 3, JR_OP_RETURN)));
    ck_assert(!is_same(running, BYTES(ICONST_1, CALL, CALL, JR_OP_IFEQ, 0, 3, JR_OP_RETURN)));
}
END_TEST

START_TEST(parameters_are_put_back_once_and_with_no_new_constant)
{
    static const uint16_t parameters[] = {TEXT_AMOUNT, 0x10, 0, 0x1000};
    const struct jr_chunk code = BYTES(JR_OP_RETURN);
    struct pair pair = open_pair(
        (struct jr_live_method){.code = code, .parameters = parameters, .parameter_count = 2},
        code);
    struct jr_buffer once = {0};
    struct jr_buffer twice = {0};
    struct jr_outline file;
    ck_assert(jr_live_restore_parameters(&pair.live, &pair.file, &once));
    ck_assert_ptr_null(jr_outline_read(&file, jr_buffer_contents(&once)));
    ck_assert_uint_eq(file.pool.count, CONSTANT_COUNT);

    struct jr_chunk methods = file.methods;
    jr_chunk_u2(&methods);
    const struct jr_chunk attributes = jr_declaration_read(&file.pool, &methods).attributes;
    const struct jr_chunk table =
        jr_attribute_find(&file.pool, attributes, "MethodParameters").body;
    const struct jr_chunk expected = BYTES(2, 0, TEXT_AMOUNT, 0, 0x10, 0, 0, 0x10, 0);
    ck_assert_uint_eq(table.size, expected.size);
    ck_assert_mem_eq(table.bytes, expected.bytes, expected.size);

    ck_assert(jr_live_restore_parameters(&pair.live, &file, &twice));
    ck_assert_uint_eq(twice.size, 0);
    jr_pool_close(&file.pool);
    jr_buffer_close(&once);
    close_pair(&pair);
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("live");
    tcase_add_test(cases, constants_count_by_value_and_not_by_index_or_width);
    tcase_add_test(cases, without_probes_every_instruction_counts);
    tcase_add_test(cases, probes_hide_no_other_constant_branch_or_call);
    tcase_add_test(cases, parameters_are_put_back_once_and_with_no_new_constant);
    suite_add_tcase(suite, cases);
}
