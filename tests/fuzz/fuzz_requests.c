/* The text that a server's clients choose: a request's target and traceparent, and SQL. */
#include "agent/sources/requests/http.h"
#include "agent/sources/requests/sql.h"
#include "tests/fuzz/consume.h"

#include <stdlib.h>
#include <string.h>

static void check_one_line(const char *text, size_t size, const char *forbidden)
{
    if (strnlen(text, size) == size || strpbrk(text, forbidden) != NULL)
        abort();
    for (; *text != '\0'; text++)
        if ((uint8_t)*text < ' ')
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    check_one_line(jr_route_of("GET", text).text, JR_ROUTE_SIZE, "?#;=&@%:\"'<>");
    check_one_line(jr_route_of(text, "/").text, JR_ROUTE_SIZE, "0123456789");
    check_one_line(jr_route_of(NULL, text).text, JR_ROUTE_SIZE, "?#;=&@%:\"'<> ");
    check_one_line(jr_literal_target(text).text, JR_TARGET_SIZE, " ");
    const struct jr_trace_context context = jr_parse_traceparent(text);
    if (((context.trace_high | context.trace_low) == 0) != (context.parent_span == 0))
        abort();
    char line[JR_SQL_SIZE];
    jr_sql_without_literals(text, line);
    /* Only a name between backticks may keep a quote. */
    check_one_line(line, sizeof line, strchr(line, '`') == NULL ? "'" : "");
    (void)jr_sql_effect_of(line);
    jr_sql_with_literals(text, line);
    check_one_line(line, sizeof line, "");
    free(text);
    return 0;
}
