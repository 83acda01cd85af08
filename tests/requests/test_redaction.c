/* What is kept of a request's head and of a statement. */
#include "agent/sources/requests/http.h"
#include "agent/sources/requests/sql.h"
#include "base/array.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define SPAN "00f067aa0ba902b7"

static const struct {
    const char *method, *target, *route;
} routes[] = {
    {"GET", "/orders/123?token=abc#x", "GET /orders/{id}"},
    {"GET", "/", "GET /"},
    {"GET", "", "GET /"},
    {"GET", "?a=b", "GET /"},
    {"OPTIONS", "*", "OPTIONS *"},
    {"PUT", "/api/v2/orders/-7/lines/", "PUT /api/v2/orders/{id}/lines/"},
    {"GET", "/v1beta2/v1.1/v123/v1x/oauth2/u42", "GET /v1beta2/v1.1/{id}/{id}/oauth2/{id}"},
    {"GET", "/a/550e8400-e29b-41d4-a716-446655440000", "GET /a/{id}"},
    {"GET", "/a/deadbeefcafe/b", "GET /a/{id}/b"},
    {"GET", "/a/xKqPzLmWvNrT", "GET /a/{id}"},
    {"GET", "/a/qzxwvtrkplmn", "GET /a/{id}"},
    {"GET", "/a/eyJhbGciOiJub.eyJzdWIi.Ok", "GET /a/{id}"},
    {"GET", "/u/ann@example.com/ann%40example.com", "GET /u/{id}/{id}"},
    {"GET", "/h/10.0.0.1/::1/db.example.com/ab:cd:ef", "GET /h/{id}/{id}/{id}/{id}"},
    {"GET", "/cart;jsessionid=secret/items;a=b", "GET /cart/items"},
    {"GET", "/.well-known/openid-configuration", "GET /.well-known/openid-configuration"},
    {"GET", "/static/index.html", "GET /static/index.html"},
    {"GET", "/getCustomerOrderHistory/recommendations",
     "GET /getCustomerOrderHistory/recommendations"},
    {"GET", "/rx-slow/_health/API/HEALTHCHECK", "GET /rx-slow/_health/API/HEALTHCHECK"},
    {"GET", "http://ann:secret@host:80/a/1?b", "GET /a/{id}"},
    {"GET", "http://host?b=/c", "GET /"},
    {"CONNECT", "example.com:443", "CONNECT {id}"},
    {"GET", "/<script>/\"\n\x1b[2J/caf\xc3\xa9", "GET /{id}/{id}/{id}"},
    {"=cmd", "/", "{method} /"},
    {NULL, "shop.v1.Stock/Check2", "shop.v1.Stock/Check2"},
    {NULL, "orders/123?x", "orders/{id}"},
};

START_TEST(routes_keep_only_words)
{
    ck_assert_str_eq(jr_route_of(routes[_i].method, routes[_i].target).text, routes[_i].route);
}

static char *repeated(const char *start, const char *piece, size_t count)
{
    char *text = malloc(strlen(start) + (strlen(piece) * count) + 1);
    ck_assert_ptr_nonnull(text);
    char *end = stpcpy(text, start);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, piece);
    return text;
}

static void assert_cut_within(const char *text, size_t size)
{
    ck_assert_uint_gt(strlen(text), size - 16);
    ck_assert_uint_lt(strlen(text), size);
    ck_assert_str_eq(text + strlen(text) - 3, "...");
}

START_TEST(long_texts_are_cut_and_say_so)
{
    char line[JR_SQL_SIZE];
    char *path = repeated("", "/word", 10000);
    assert_cut_within(jr_route_of("GET", path).text, JR_ROUTE_SIZE);
    assert_cut_within(jr_literal_target(path).text, JR_TARGET_SIZE);
    char *sql = repeated("select", " caf\xc3\xa9,", 10000);
    jr_sql_without_literals(sql, line);
    assert_cut_within(line, JR_SQL_SIZE);
    jr_sql_with_literals(sql, line);
    assert_cut_within(line, JR_SQL_SIZE);
    ck_assert_ptr_null(strstr(line, "\xc3."));
    free(path);
    free(sql);
}

START_TEST(literal_texts_are_one_printable_line)
{
    char line[JR_SQL_SIZE];
    ck_assert_str_eq(jr_literal_target("http://a:b@c/d/1?e=\xff \n").text, "/d/1?e=%ff%20%0a");
    jr_sql_with_literals("  select 'a'\r\n\tfrom\x1b t ", line);
    ck_assert_str_eq(line, "select 'a' from t");
}

START_TEST(a_traceparent_gives_its_ids)
{
    static const char *const valid[] = {"00-" TRACE "-" SPAN "-01", " \t00-" TRACE "-" SPAN "-00 ",
                                        "cc-" TRACE "-" SPAN "-09-more"};
    for (size_t i = 0; i < JR_COUNT(valid); i++) {
        const struct jr_trace_context context = jr_parse_traceparent(valid[i]);
        ck_assert_uint_eq(context.trace_high, 0x4bf92f3577b34da6);
        ck_assert_uint_eq(context.trace_low, 0xa3ce929d0e0e4736);
        ck_assert_uint_eq(context.parent_span, 0x00f067aa0ba902b7);
    }
}

static const char *const malformed[] = {
    "",
    "00-" TRACE,
    "00-" TRACE "-" SPAN "-0",
    "00-" TRACE "-" SPAN "-01-more",
    "cc-" TRACE "-" SPAN "-01more",
    "ff-" TRACE "-" SPAN "-01",
    "00-4BF92F3577B34DA6A3CE929D0E0E4736-" SPAN "-01",
    "00-00000000000000000000000000000000-" SPAN "-01",
    "00-" TRACE "-0000000000000000-01",
    "00_" TRACE "_" SPAN "_01",
};

START_TEST(a_malformed_traceparent_gives_nothing)
{
    const struct jr_trace_context context = jr_parse_traceparent(malformed[_i]);
    ck_assert_uint_eq(context.trace_high | context.trace_low | context.parent_span, 0);
}

static const struct {
    const char *sql, *safe;
} statements[] = {
    {"select a1 from t2 where b = 7 and c='it''s'", "select a1 from t2 where b = ? and c=?"},
    {"values (-1.5e-3, .5, 0xFF, +2, a-1, TRUE, null)", "values (?, ?, ?, +?, a-?, ?, null)"},
    {"select N'a', x'ff', E'b\\'c', U&'d', _utf8'e'", "select ?, ?, ?, U&?, _utf8?"},
    {"select $$a'b$$, $x$c$$d$x$, $1, v$session", "select ?, ?, $1, v$session"},
    {"select q'[a']', Q'!b'c!' from dual", "select ?, ? from dual"},
    {" select /* a /* b */ c */\r\n\t1 -- d's\n, 2 # e\n", "select ? , ?"},
    {"select 1 /* never closed", "select ?"},
    {"select `it's` from t where a = 'b'", "select `it's` from t where a = ?"},
    {"select \"t\".\"a\" from \"t\" where \"b\" = \"c\"",
     "select \"t\".\"a\" from \"t\" where \"b\" = ?"},
    {"insert into t values (\"a\", \"b c\")", "insert into t values (?, ?)"},
    {"where a = 'b\\' and c = 'd'", "where a = ?..."},
    {"where a = 'b\\\\' and c = 'd'", "where a = ? and c = ?"},
    {"where a like 'b' escape '\\' and c = 1", "where a like ? escape ? and c = ?"},
    {"select [it's] from t where a = 'b'", "select [it?..."},
    {"create user a identified by b", "create user a identified by ?"},
    {"where a in (1, 2, ?) or b in (select 1)", "where a in (?, ?, ?) or b in (select ?)"},
    {"where a IN (1,2,3,4,5,6,7,8,9,10) and b", "where a IN (?,?,?,?,?,?,?,?,...) and b"},
    {"{call p(:name, 'caf\xc3\xa9')}", "{call p(:name, ?)}"},
    {"", ""},
};

START_TEST(statements_lose_their_literals)
{
    char safe[JR_SQL_SIZE];
    jr_sql_without_literals(statements[_i].sql, safe);
    ck_assert_str_eq(safe, statements[_i].safe);
}

/* Each dialect's way to write a string whose text has quotes, and the marks of comments. */
START_TEST(no_mixture_of_literals_leaks)
{
    static const char *const pieces[] = {
        "'SECRET'",
        "'''SECRET'",
        "'a\\'SECRET'",
        "'SECRET\\'",
        "E'\\'SECRET'",
        "\"a' SECRET\"",
        "$$'SECRET$$",
        "q'('SECRET)'",
        "/*'SECRET*/",
        "--'SECRET\n",
        "'--SECRET'",
        "'/*SECRET'",
        "'$$SECRET'",
        "\"\\\"SECRET\"",
        "1SECRET",
        "name",
        "`a'b`",
        "?",
        "(",
        "=",
    };
    uint32_t seed = 1;
    for (size_t round = 0; round < 20000; round++) {
        char sql[256] = "";
        char safe[JR_SQL_SIZE];
        char *end = sql;
        for (size_t i = 0; i < 6; i++)
            end = stpcpy(stpcpy(end, pieces[(size_t)rand_r(&seed) % JR_COUNT(pieces)]), " ");
        jr_sql_without_literals(sql, safe);
        if (strstr(safe, "SECRET") != NULL)
            ck_abort_msg("%s gives %s", sql, safe);
    }
}

START_TEST(statements_that_bound_a_transaction_are_known)
{
    ck_assert_int_eq(jr_sql_effect_of("BEGIN"), JR_SQL_BEGINS_TRANSACTION);
    ck_assert_int_eq(jr_sql_effect_of("start transaction read only"), JR_SQL_BEGINS_TRANSACTION);
    ck_assert_int_eq(jr_sql_effect_of("commit;"), JR_SQL_ENDS_TRANSACTION);
    ck_assert_int_eq(jr_sql_effect_of("Rollback work"), JR_SQL_ENDS_TRANSACTION);
    ck_assert_int_eq(jr_sql_effect_of("rollback to a"), JR_SQL_PLAIN);
    ck_assert_int_eq(jr_sql_effect_of("begin p(?); end;"), JR_SQL_PLAIN);
    ck_assert_int_eq(jr_sql_effect_of("begin; select ?; commit"), JR_SQL_PLAIN);
    ck_assert_int_eq(jr_sql_effect_of(""), JR_SQL_PLAIN);
}

void unit_add_cases(Suite *suite)
{
    TCase *cases = tcase_create("redaction");
    tcase_add_loop_test(cases, routes_keep_only_words, 0, JR_COUNT(routes));
    tcase_add_test(cases, long_texts_are_cut_and_say_so);
    tcase_add_test(cases, literal_texts_are_one_printable_line);
    tcase_add_test(cases, a_traceparent_gives_its_ids);
    tcase_add_loop_test(cases, a_malformed_traceparent_gives_nothing, 0, JR_COUNT(malformed));
    tcase_add_loop_test(cases, statements_lose_their_literals, 0, JR_COUNT(statements));
    tcase_add_test(cases, no_mixture_of_literals_leaks);
    tcase_add_test(cases, statements_that_bound_a_transaction_are_known);
    suite_add_tcase(suite, cases);
}
