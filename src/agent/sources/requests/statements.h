/* Gives SQL statements their names, of which there is a bounded number. */
#ifndef JR_AGENT_SOURCES_REQUESTS_STATEMENTS_H
#define JR_AGENT_SOURCES_REQUESTS_STATEMENTS_H

#include "agent/recording/state.h"
#include "agent/sources/requests/sql.h"
#include "agent/sources/requests/vocabulary.h"

/* A zeroed one is empty. */
struct jr_statements {
    struct jr_vocabulary safe, literal;
    atomic_flag has_too_many, has_too_many_literals;
    /* The latest results, by a hash of the program's own text. */
    _Atomic uint64_t recent[1024];
};

struct jr_statement {
    uint32_t name;
    enum jr_sql_effect effect;
};

struct jr_statement jr_statement_of(struct jr_statements *statements,
                                    struct jr_recording *recording, JNIEnv *jni, jstring sql);
/* The name of what stands for a statement, such as COMMIT. */
uint32_t jr_statement_named(struct jr_statements *statements, struct jr_recording *recording,
                            const char *text);

#endif
