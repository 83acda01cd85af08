/*
 * Queries and transactions, for any JDBC driver. Pools wrap a driver's objects in their own, so
 * calls nest: the outermost is the query, and the innermost knows the real connection.
 */
#include "agent/jvm/layouts.h"
#include "agent/jvm/weak_table.h"
#include "agent/probes/hooks.h"
#include "agent/sources/requests/statements.h"
#include "agent/sources/requests/transactions.h"
#include "agent/sources/vm/gc.h"
#include "agent/stacks/stacks.h"
#include "base/strings.h"

#include <stdlib.h>

#define STATEMENT "java/sql/Statement"
#define CONNECTION "java/sql/Connection"
#define TEXT "(Ljava/lang/String;"

enum {
    /* So many stacks may be taken at once, and as many more for statements that have had none. */
    STACKS_AT_ONCE = 250,
    STACKS_A_TICK = 1,
    /* Without `light`. */
    STACKS_MULTIPLE = 10,
    /* A call that begins this much higher up the native stack is inside no other. */
    NESTING_MARGIN = 16 << 10,
};

/* What is known of a statement that the program has. */
struct open_statement {
    uint64_t id;
    uint64_t connection;          /* the id of the driver's own */
    struct jr_statement prepared; /* no name unless it is a PreparedStatement */
};

struct queries {
    /* A connection's value is only its id. */
    struct jr_weak_table *connections;
    struct jr_weak_table *_Atomic open_statements;
    struct jr_transactions transactions;
    struct jr_statements statements;
    _Atomic int32_t stacks_left;
    /* By their names. */
    _Atomic uint32_t statements_with_stack[1024];
};

/* The JDBC call that a thread is in. */
struct thread_query {
    uint32_t depth;
    enum jr_sql_effect effect;
    uintptr_t native_frame;      /* of the outermost call */
    uint64_t connection;         /* zero if unknown */
    struct jr_weak_cache *cache; /* a platform thread's, which those that it carries use too */
};

struct jdbc_hook {
    JNIEnv *jni;
    struct jr_java_thread *thread;
    struct queries *queries;
    struct thread_query *own;
};

static struct jr_layout statement_layout = {.supertype = STATEMENT};
static struct jr_layout connection_layout = {.supertype = CONNECTION};

/* False if nothing is to be recorded, or the object is not of that type after all. */
static bool begin_hook(JNIEnv *jni, struct jr_layout *type, jobject object, struct jdbc_hook *hook)
{
    struct jr_java_thread *thread = jr_thread_current(jni);
    struct queries *queries =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_queries) : NULL;
    *hook =
        (struct jdbc_hook){jni, thread, queries, jr_source_thread_state(thread, JR_SOURCE_queries)};
    return queries != NULL && hook->own != NULL && queries->open_statements != NULL &&
           jr_layout_read(jni, type, object, NULL);
}

/* Zero if it has none. */
static uint64_t find_connection(const struct jdbc_hook *hook, jobject connection)
{
    struct thread_query *platform = jr_source_thread_state(jr_self.platform, JR_SOURCE_queries);
    if (platform->cache == NULL)
        platform->cache = calloc(1, sizeof *platform->cache);
    const uint64_t *id =
        platform->cache != NULL
            ? jr_weak_find(hook->queries->connections, platform->cache, hook->jni, connection)
            : NULL;
    return id != NULL ? *id : 0;
}

/* The same, but it spares the search while no connection can have a transaction. */
static uint64_t find_if_in_transactions(const struct jdbc_hook *hook, jobject connection)
{
    return hook->queries->transactions.has_any ? find_connection(hook, connection) : 0;
}

static uint64_t id_of_connection(const struct jdbc_hook *hook, jobject connection)
{
    uint64_t id = find_connection(hook, connection);
    if (id == 0)
        (void)jr_weak_add(hook->queries->connections, hook->jni,
                          (struct jr_weak_key){.object = connection}, &id);
    return id;
}

static void write_transaction_end(struct jr_java_thread *thread, uint64_t transaction)
{
    if (transaction != 0 && thread != NULL)
        jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_TRANSACTION_END,
                                           .transaction_end = {transaction}});
}

static int32_t allowed_stacks(const struct jr_recording *recording, int32_t under_light)
{
    return recording->options.light ? under_light : under_light * STACKS_MULTIPLE;
}

/* The site of a query is in the program, not in what it reaches its database through. */
static bool is_data_library(const char *class_name)
{
    static const char *const packages[] = {"com/sun/proxy/",
                                           "com/zaxxer/hikari/",
                                           "jdk/",
                                           "org/apache/commons/dbcp",
                                           "org/apache/ibatis/",
                                           "org/apache/tomcat/dbcp/",
                                           "org/apache/tomcat/jdbc/",
                                           "org/eclipse/persistence/",
                                           "org/hibernate/",
                                           "org/jdbi/",
                                           "org/jooq/",
                                           "org/mybatis/",
                                           "org/springframework/",
                                           "sun/reflect/"};
    for (size_t i = 0; i < JR_COUNT(packages); i++)
        if (jr_has_prefix(class_name, packages[i]))
            return true;
    return false;
}

/* A query with no stack is taken to come from where the statement's last one did. */
static uint32_t take_stack(const struct jdbc_hook *hook, uint32_t statement)
{
    struct queries *queries = hook->queries;
    _Atomic uint32_t *with_stack =
        &queries->statements_with_stack[statement % JR_COUNT(queries->statements_with_stack)];
    if (queries->stacks_left <= (*with_stack == statement ? 0 : -STACKS_AT_ONCE))
        return 0;
    queries->stacks_left--;
    *with_stack = statement;
    /* The two innermost frames are the hook and the JDBC method. */
    return jr_stack_take_outside(hook->jni, hook->thread,
                                 (struct jr_library_frames){2, is_data_library});
}

/* Returns whether the call is the outermost. A full stack can make a call lose its exit hook. */
static bool enter_call(const struct jdbc_hook *hook)
{
    struct thread_query *own = hook->own;
    const uintptr_t native_frame = (uintptr_t)__builtin_frame_address(0);
    if (own->depth > 0 && (hook->thread->kind != JR_THREAD_PLATFORM ||
                           native_frame < own->native_frame + NESTING_MARGIN)) {
        own->depth++;
        return false;
    }
    *own = (struct thread_query){.depth = 1, .native_frame = native_frame, .cache = own->cache};
    return true;
}

/* Returns whether the call was the outermost. */
static bool leave_call(const struct jdbc_hook *hook)
{
    return hook->own->depth > 0 && --hook->own->depth == 0;
}

static void begin_statement(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (begin_hook(jni, &connection_layout, values->objects[0], &hook))
        (void)enter_call(&hook);
}

/* Takes the connection, the new statement or null, and its text if it is prepared. */
static void end_statement(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (!begin_hook(jni, &connection_layout, values->objects[0], &hook))
        return;
    if (hook.own->connection == 0)
        hook.own->connection = id_of_connection(&hook, values->objects[0]);
    if (!leave_call(&hook) || values->objects[1] == NULL)
        return;
    struct open_statement statement = {.connection = hook.own->connection};
    if (values->objects[2] != NULL)
        statement.prepared = jr_statement_of(&hook.queries->statements, hook.thread->recording, jni,
                                             values->objects[2]);
    (void)jr_weak_add(hook.queries->open_statements, jni,
                      (struct jr_weak_key){.object = values->objects[1]}, &statement);
}

static void write_begin(const struct jdbc_hook *hook, struct jr_statement statement)
{
    hook->own->effect = statement.effect;
    const uint32_t frame = take_stack(hook, statement.name);
    jr_emit(hook->thread, &(struct jr_event){.kind = JR_EVENT_QUERY_BEGIN,
                                             .query_begin = {statement.name, frame}});
}

static struct jr_statement named(const struct jdbc_hook *hook, const char *text)
{
    return (struct jr_statement){
        jr_statement_named(&hook->queries->statements, hook->thread->recording, text),
        JR_SQL_PLAIN};
}

/* Takes the statement, and its text if the call has one. */
static void begin_query(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (!begin_hook(jni, &statement_layout, values->objects[0], &hook) || !enter_call(&hook))
        return;
    struct open_statement statement = {0};
    (void)jr_weak_get(hook.queries->open_statements, jni,
                      (struct jr_weak_key){.object = values->objects[0]}, &statement);
    hook.own->connection = statement.connection;
    if (values->objects[1] != NULL)
        write_begin(&hook, jr_statement_of(&hook.queries->statements, hook.thread->recording, jni,
                                           values->objects[1]));
    else if (statement.prepared.name != 0)
        write_begin(&hook, statement.prepared);
    else
        write_begin(&hook, named(&hook, statement.id != 0 ? "[batch]" : "[prepared earlier]"));
}

static void leave_query(const struct jdbc_hook *hook, bool has_failed)
{
    const struct thread_query *own = hook->own;
    if (!leave_call(hook))
        return;
    struct jr_transactions *transactions = &hook->queries->transactions;
    uint64_t open = 0;
    if (own->connection != 0 && own->effect == JR_SQL_ENDS_TRANSACTION)
        write_transaction_end(hook->thread, jr_transaction_end(transactions, own->connection));
    else if (own->connection != 0)
        open = jr_transaction_join(transactions, own->connection,
                                   own->effect == JR_SQL_BEGINS_TRANSACTION && !has_failed);
    jr_emit(hook->thread,
            &(struct jr_event){.kind = JR_EVENT_QUERY_END, .query_end = {has_failed, open}});
}

static void end_query(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (begin_hook(jni, &statement_layout, values->objects[0], &hook))
        leave_query(&hook, false);
}

static void fail_query(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (begin_hook(jni, &statement_layout, values->objects[0], &hook))
        leave_query(&hook, true);
}

static void begin_ending(JNIEnv *jni, jobject connection, const char *text)
{
    struct jdbc_hook hook;
    if (begin_hook(jni, &connection_layout, connection, &hook) && enter_call(&hook))
        write_begin(&hook, (struct jr_statement){named(&hook, text).name, JR_SQL_ENDS_TRANSACTION});
}

static void begin_commit(JNIEnv *jni, const struct jr_hook_values *values)
{
    begin_ending(jni, values->objects[0], "COMMIT");
}

static void begin_rollback(JNIEnv *jni, const struct jr_hook_values *values)
{
    begin_ending(jni, values->objects[0], "ROLLBACK");
}

/* A commit that fails ends its transaction too. */
static void finish_ending(JNIEnv *jni, jobject connection, bool has_failed)
{
    struct jdbc_hook hook;
    if (!begin_hook(jni, &connection_layout, connection, &hook))
        return;
    const uint64_t id = find_connection(&hook, connection);
    if (id != 0)
        write_transaction_end(hook.thread, jr_transaction_end(&hook.queries->transactions, id));
    leave_query(&hook, has_failed);
}

static void end_ending(JNIEnv *jni, const struct jr_hook_values *values)
{
    finish_ending(jni, values->objects[0], false);
}

static void fail_ending(JNIEnv *jni, const struct jr_hook_values *values)
{
    finish_ending(jni, values->objects[0], true);
}

/* What getAutoCommit returns tells the mode of a connection that is older than an attach. */
static void see_mode(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (!begin_hook(jni, &connection_layout, values->objects[0], &hook))
        return;
    const bool commits_by_hand = values->number == 0;
    const uint64_t id = commits_by_hand ? id_of_connection(&hook, values->objects[0])
                                        : find_if_in_transactions(&hook, values->objects[0]);
    if (id != 0)
        write_transaction_end(
            hook.thread, jr_transaction_set_mode(&hook.queries->transactions, id, commits_by_hand));
}

static void forget_connection(void *recording, const void *id, uint32_t count)
{
    (void)count;
    struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    write_transaction_end(jr_thread_known(recording),
                          jr_transaction_forget(&queries->transactions, *(const uint64_t *)id));
}

static void close_connection(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    const uint64_t id = begin_hook(jni, &connection_layout, values->objects[0], &hook)
                            ? find_if_in_transactions(&hook, values->objects[0])
                            : 0;
    if (id != 0)
        forget_connection(hook.thread->recording, &id, 1);
}

static void close_statement(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (begin_hook(jni, &statement_layout, values->objects[0], &hook))
        (void)jr_weak_take(hook.queries->open_statements, jni,
                           (struct jr_weak_key){.object = values->objects[0]},
                           &(struct open_statement){0});
}

#define MAKING(method, ...)                                                  \
    {                                                                        \
        "+" CONNECTION, method, .entry = JR_CALL(begin_statement, JR_THIS),  \
                                .exit = JR_CALL(end_statement, __VA_ARGS__), \
                                .thrown = end_statement                      \
    }
#define QUERY(method, ...)                                                               \
    {                                                                                    \
        "+" STATEMENT, method, .entry = JR_CALL(begin_query, __VA_ARGS__),               \
                               .exit = JR_CALL(end_query, JR_THIS), .thrown = fail_query \
    }
#define ENDING(method, begin)                                                               \
    {                                                                                       \
        "+" CONNECTION, method, .entry = JR_CALL(begin, JR_THIS),                           \
                                .exit = JR_CALL(end_ending, JR_THIS), .thrown = fail_ending \
    }

static const struct jr_hook_site sites[] = {
    QUERY("execute" TEXT, JR_THIS, 1),
    QUERY("executeQuery" TEXT, JR_THIS, 1),
    QUERY("executeUpdate" TEXT, JR_THIS, 1),
    QUERY("executeLargeUpdate" TEXT, JR_THIS, 1),
    QUERY("execute()", JR_THIS),
    QUERY("executeQuery()", JR_THIS),
    QUERY("executeUpdate()", JR_THIS),
    QUERY("executeLargeUpdate()", JR_THIS),
    QUERY("executeBatch()", JR_THIS),
    QUERY("executeLargeBatch()", JR_THIS),
    {"+" STATEMENT, "close()", .exit = JR_CALL(close_statement, JR_THIS),
     .need = JR_SITE_COMPANION},
    MAKING("createStatement(", JR_THIS, JR_RESULT),
    MAKING("prepareStatement" TEXT, JR_THIS, JR_RESULT, 1),
    MAKING("prepareCall" TEXT, JR_THIS, JR_RESULT, 1),
    ENDING("commit()", begin_commit),
    ENDING("rollback()", begin_rollback),
    {"+" CONNECTION, "setAutoCommit(Z)", .exit = JR_CALL(see_mode, JR_THIS, 1)},
    {"+" CONNECTION, "getAutoCommit()Z", .exit = JR_CALL(see_mode, JR_THIS, JR_RESULT)},
    {"+" CONNECTION, "close()", .exit = JR_CALL(close_connection, JR_THIS),
     .need = JR_SITE_COMPANION},
};

static const struct jr_hook_table jdbc_hooks = JR_HOOK_TABLE("queries", sites);
static const struct jr_hook_table *const hook_tables[] = {&jdbc_hooks, NULL};

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    if (recording->options.literals)
        jr_names_remark(&recording->names, JR_REMARK_LITERALS, 0, "literals");
    queries->stacks_left = allowed_stacks(recording, STACKS_AT_ONCE);
    const _Atomic uint32_t *pause_edges = jr_gc_pause_edges(recording);
    queries->connections =
        jr_weak_table_open(pause_edges, sizeof(uint64_t), forget_connection, recording);
    if (queries->connections != NULL)
        queries->open_statements =
            jr_weak_table_open(pause_edges, sizeof(struct open_statement), NULL, NULL);
    return queries->open_statements != NULL ||
           jr_source_fail(recording, JR_SOURCE_queries, "out of memory");
}

static void afford_more_stacks(struct jr_recording *recording)
{
    struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    if (queries->stacks_left < allowed_stacks(recording, STACKS_AT_ONCE))
        queries->stacks_left += allowed_stacks(recording, STACKS_A_TICK);
}

static void forget_statements(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    jr_weak_table_clear(queries->open_statements, jni);
}

static void free_cache(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    const struct thread_query *own = jr_source_thread_state(thread, JR_SOURCE_queries);
    free(own->cache);
}

static void close_queries(void *state, JNIEnv *jni)
{
    struct queries *queries = state;
    jr_weak_table_close(queries->connections, jni);
    jr_weak_table_close(queries->open_statements, jni);
    jr_map_free(&queries->transactions.by_connection);
}

const struct jr_source jr_source_queries = {
    .name = "queries",
    .group = JR_GROUP_REQUESTS,
    .needs = JR_SOURCE_SET(pauses) | JR_SOURCE_SET(transformer),
    .stage = JR_STAGE_AFTER_PROBES,
    .state_size = sizeof(struct queries),
    .thread_state_size = sizeof(struct thread_query),
    .hook_tables = hook_tables,
    .start = start,
    .tick = afford_more_stacks,
    .finish = forget_statements,
    .close_thread = free_cache,
    .close = close_queries,
};
