#include "agent/sources/requests/statements.h"

#include "agent/recording/unavailable.h"
#include "agent/sources/requests/strings.h"
#include "base/hash.h"

#include <stdlib.h>

#define OTHER_STATEMENTS "{other}"
/* An entry of `recent` has the name in its low 32 bits, the effect in two more, and then this. */
#define HASH_BITS (UINT64_MAX << 34)

enum {
    MOST_STATEMENTS = 5000,
    /* In characters. Comments and literals take room that their statement's name does not need. */
    LONGEST_INPUT = 4 * JR_SQL_SIZE,
    SHORT_INPUT = 1024,
};

uint32_t jr_statement_named(struct jr_statements *statements, struct jr_recording *recording,
                            const char *text)
{
    return jr_vocabulary_name(&statements->safe, &recording->names, text, JR_MOST_WORDS);
}

static uint32_t name_with_literals(struct jr_statements *statements, struct jr_recording *recording,
                                   const char *sql)
{
    char line[JR_SQL_SIZE];
    jr_sql_with_literals(sql, line);
    const uint32_t name =
        jr_vocabulary_name(&statements->literal, &recording->names, line, MOST_STATEMENTS);
    if (name == 0 && !atomic_flag_test_and_set(&statements->has_too_many_literals))
        jr_say_unavailable(recording, JR_GROUP_REQUESTS, JR_EXTENT_DETAIL,
                           "the literals of statements after the first 5,000 (they show as ?)");
    return name;
}

static struct jr_statement describe(struct jr_statements *statements,
                                    struct jr_recording *recording, const char *sql)
{
    char safe[JR_SQL_SIZE];
    jr_sql_without_literals(sql, safe);
    uint32_t name =
        recording->options.literals ? name_with_literals(statements, recording, sql) : 0;
    if (name == 0)
        name = jr_vocabulary_name(&statements->safe, &recording->names, safe, MOST_STATEMENTS);
    if (name == 0 && !atomic_flag_test_and_set(&statements->has_too_many))
        jr_say_unavailable(recording, JR_GROUP_REQUESTS, JR_EXTENT_DETAIL,
                           "statements after the first 5,000 (they show as " OTHER_STATEMENTS ")");
    return (struct jr_statement){
        name != 0 ? name : jr_statement_named(statements, recording, OTHER_STATEMENTS),
        jr_sql_effect_of(safe)};
}

static struct jr_statement look_up(struct jr_statements *statements, struct jr_recording *recording,
                                   const char *sql)
{
    const uint64_t hash = jr_hash_text(sql, 0);
    _Atomic uint64_t *recent = &statements->recent[hash % JR_COUNT(statements->recent)];
    const uint64_t known = atomic_load_explicit(recent, memory_order_relaxed);
    if (known != 0 && (known & HASH_BITS) == (hash & HASH_BITS))
        return (struct jr_statement){(uint32_t)known, (enum jr_sql_effect)(known >> 32 & 3)};
    const struct jr_statement statement = describe(statements, recording, sql);
    if (statement.name != 0)
        atomic_store_explicit(
            recent, (hash & HASH_BITS) | (uint64_t)statement.effect << 32 | statement.name,
            memory_order_relaxed);
    return statement;
}

struct jr_statement jr_statement_of(struct jr_statements *statements,
                                    struct jr_recording *recording, JNIEnv *jni, jstring sql)
{
    char short_text[(3 * SHORT_INPUT) + 1];
    const size_t long_size = (3 * LONGEST_INPUT) + 1;
    char *long_text = (*jni)->GetStringLength(jni, sql) > SHORT_INPUT ? malloc(long_size) : NULL;
    char *text = long_text != NULL ? long_text : short_text;
    (void)jr_copy_string(jni, sql, text, long_text != NULL ? long_size : sizeof short_text);
    const struct jr_statement statement = look_up(statements, recording, text);
    free(long_text);
    return statement;
}
