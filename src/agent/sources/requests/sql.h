/* What may be recorded of an SQL statement, in any database's dialect. */
#ifndef JR_AGENT_SOURCES_REQUESTS_SQL_H
#define JR_AGENT_SOURCES_REQUESTS_SQL_H

#include <stddef.h>

enum {
    JR_SQL_SIZE = 4096
};

enum jr_sql_effect {
    JR_SQL_PLAIN,
    JR_SQL_BEGINS_TRANSACTION,
    JR_SQL_ENDS_TRANSACTION,
};

/*
 * Writes the statement on one line, with ? for each literal and no comments. Where dialects
 * disagree on the end of a literal, the rest is left out. `safe` has JR_SQL_SIZE bytes.
 */
void jr_sql_without_literals(const char *sql, char *safe);
/* The same, but it only shortens the statement and puts it on one line. */
void jr_sql_with_literals(const char *sql, char *line);
/* Takes what jr_sql_without_literals wrote. */
enum jr_sql_effect jr_sql_effect_of(const char *safe);

#endif
