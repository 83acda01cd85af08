#include "table/diff.h"
#include "table/write.h"
#include "tests/unit/unit.h"

#include <stdio.h>

typedef void writer(struct jr_output *output, const struct jr_table *table, size_t rows);

static const struct jr_heading headings[] = {
    {"name", JR_ROLE_KEY, .type = JR_CELL_TEXT},
    {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
    {"calls", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
    {"self_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
    {0},
};

static struct jr_error error;
static struct jr_table run, base, diff;

static void set_up(void)
{
    jr_table_init(&run, headings, &error);
    jr_table_init(&base, headings, &error);
    jr_diff_init(&diff, &run);
}

static void tear_down(void)
{
    jr_table_free(&run);
    jr_table_free(&base);
    jr_table_free(&diff);
}

static void add(struct jr_table *table, const char *name, uint64_t calls, uint64_t self)
{
    JR_ADD_ROW(table, jr_text_cell(name),
               jr_minor_if(true, jr_text_cell(table == &run ? "Main 2@h" : "Main 1@h")),
               jr_count_cell(calls), jr_time_cell(self));
}

static void write_narrow(struct jr_output *output, const struct jr_table *table, size_t rows)
{
    jr_write_aligned(output, table, rows, (struct jr_screen){.width = 50});
}

static const char *written(writer *write, const struct jr_table *table)
{
    static char text[1024];
    struct jr_output *output = jr_output_open("table.txt", false, &error);
    ck_assert_ptr_nonnull(output);
    write(output, table, table->row_count);
    ck_assert(jr_output_close(output));
    FILE *file = fopen("table.txt", "r");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    ck_assert_int_eq(fclose(file), 0);
    return text;
}

START_TEST(columns_align_as_a_terminal_draws_them)
{
    add(&run, "日本語", 1234567, 1500);
    add(&run, "e\u0301\n", 1, 0);
    ck_assert_str_eq(written(write_narrow, &run), "name        calls     self\n"
                                                  "日本語  1,234,567  1.50 us\n"
                                                  "e\u0301\\n             1        0\n");
}
END_TEST

START_TEST(a_long_name_keeps_its_end_within_the_page)
{
    add(&run, "org.example.a.very.long.package.name.Account.transfer", 1, 2);
    add(&run, "語語語語語語語語語語語語語語語語語語語語語語", 1, 2);
    ck_assert_str_eq(written(write_narrow, &run),
                     "name                                   calls  self\n"
                     "...long.package.name.Account.transfer      1  2 ns\n"
                     "...語語語語語語語語語語語語語語語語語      1  2 ns\n");
}
END_TEST

START_TEST(ties_sort_the_same_in_any_order_of_arrival)
{
    static const char *const names[] = {"b", "c", "a"};
    for (int i = 0; i < 3; i++) {
        const char *name = names[(i + _i) % 3];
        add(&run, name, *name == 'c' ? 10 : 9, 0);
    }
    jr_table_sort(&run, (const struct jr_sort_key[]){{"CALLS", JR_DESCENDING}, {0}});
    ck_assert_str_eq(written(jr_write_csv, &run),
                     "name,jvm,calls,self_ns\nc,Main 2@h,10,0\na,Main 2@h,9,0\nb,Main 2@h,9,0\n");
}
END_TEST

START_TEST(a_diff_joins_across_pids_and_keeps_unpaired_rows)
{
    add(&run, "twin", 5, 50);
    add(&run, "new", 1, 10);
    add(&run, "twin", 4, 40);
    add(&base, "gone", 2, 20);
    add(&base, "twin", 7, 30);
    jr_diff_join(&diff, &run, &base);
    ck_assert_str_eq(written(jr_write_csv, &diff),
                     "name,jvm,calls,self_ns,calls_base,calls_delta,self_ns_base,self_ns_delta\n"
                     "twin,Main 2@h,5,50,7,-2,30,20\n"
                     "new,Main 2@h,1,10,0,1,0,10\n"
                     "twin,Main 2@h,4,40,0,4,0,40\n"
                     "gone,Main 1@h,0,0,2,-2,20,-20\n");
}
END_TEST

START_TEST(people_see_a_diffs_headlines_with_signs)
{
    add(&run, "up", 1, 30);
    add(&base, "up", 1, 20);
    add(&base, "down", 1, 2000);
    jr_diff_join(&diff, &run, &base);
    jr_table_sort(&diff, (const struct jr_sort_key[]){{"self_delta", JR_BY_MAGNITUDE}, {0}});
    ck_assert_str_eq(written(write_narrow, &diff), "name   self  self_base  self_delta\n"
                                                   "down      0    2.00 us    -2.00 us\n"
                                                   "up    30 ns      20 ns      +10 ns\n");
}
END_TEST

START_TEST(an_unknown_number_is_null_or_empty)
{
    ck_assert_str_eq(written(jr_write_json, &run), "[]\n");
    JR_ADD_ROW(&run, jr_text_cell("-\""), jr_text_cell(NULL), {.type = JR_CELL_NONE},
               jr_time_cell(UINT64_MAX));
    ck_assert_str_eq(written(jr_write_json, &run),
                     "[\n{\"name\":\"-\\\"\",\"jvm\":\"\",\"calls\":null,\"self_ns\":-1}\n]\n");
    ck_assert_str_eq(written(jr_write_csv, &run), "name,jvm,calls,self_ns\n\"'-\"\"\",,,-1\n");
}
END_TEST

static const struct jr_heading statement_headings[] = {
    {"sql", JR_ROLE_KEY, .type = JR_CELL_TEXT},
    {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
    {"trace_id", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
    {"count", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
    {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
    {0},
};

static void add_statement(const char *sql, const char *descriptor, const char *id)
{
    if (run.row_count == 0)
        jr_table_init(&run, statement_headings, &error);
    JR_ADD_ROW(&run, jr_text_cell(sql), jr_minor_if(true, jr_text_cell(descriptor)),
               jr_text_cell(id), jr_count_cell(1), jr_time_cell(2));
}

START_TEST(long_texts_keep_what_tells_them_apart)
{
    add_statement("SELECT a, b, c, d, e, f FROM orders WHERE some_long_column = ?", "", "");
    add_statement("SELECT a, b, c, d, e, f FROM people WHERE some_long_column = ?", "", "");
    add_statement("UPDATE a_table_with_a_long_name SET price = ? WHERE id = ?", "", "");
    ck_assert_str_eq(written(write_narrow, &run),
                     "sql                                   count  total\n"
                     "..., e, f FROM orders WHERE some_...      1   2 ns\n"
                     "..., e, f FROM people WHERE some_...      1   2 ns\n"
                     "UPDATE a_table_with_a_...HERE id = ?      1   2 ns\n");
}
END_TEST

START_TEST(a_hidden_column_shows_where_rows_would_look_alike)
{
    add_statement("f", "(I)V", "");
    add_statement("f", "(J)V", "");
    ck_assert_str_eq(written(write_narrow, &run), "sql  descriptor  count  total\n"
                                                  "f    (I)V            1   2 ns\n"
                                                  "f    (J)V            1   2 ns\n");
}
END_TEST

static void write_ranked(struct jr_output *output, const struct jr_table *table, size_t rows)
{
    jr_write_aligned(output, table, rows, (struct jr_screen){.width = 40, .focus = 1U << 4});
}

START_TEST(an_id_stays_whole_and_the_main_figure_stays_in_view)
{
    add_statement("COMMIT", "", "4bf92f3577b34da6a3ce929d0e0e4736");
    ck_assert_str_eq(written(write_ranked, &run),
                     "total  sql     trace_id\n"
                     " 2 ns  COMMIT  4bf92f3577b34da6a3ce929d0e0e4736\n"
                     "No room for count; --format csv has every column.\n");
}
END_TEST

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("table");
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_test(cases, columns_align_as_a_terminal_draws_them);
    tcase_add_test(cases, a_long_name_keeps_its_end_within_the_page);
    tcase_add_loop_test(cases, ties_sort_the_same_in_any_order_of_arrival, 0, 3);
    tcase_add_test(cases, a_diff_joins_across_pids_and_keeps_unpaired_rows);
    tcase_add_test(cases, people_see_a_diffs_headlines_with_signs);
    tcase_add_test(cases, an_unknown_number_is_null_or_empty);
    tcase_add_test(cases, long_texts_keep_what_tells_them_apart);
    tcase_add_test(cases, a_hidden_column_shows_where_rows_would_look_alike);
    tcase_add_test(cases, an_id_stays_whole_and_the_main_figure_stays_in_view);
    suite_add_tcase(suite, cases);
}
