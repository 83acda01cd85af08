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

/* A connection's or a statement's value in the table. A connection needs only its id. */
struct jdbc_object {
    uint64_t id;
    uint64_t connection;
    struct jr_statement prepared; /* no name unless it is a PreparedStatement */
};

struct queries {
    struct jr_weak_table *_Atomic objects;
    struct jr_transactions transactions;
    struct jr_statements statements;
    _Atomic int32_t stacks_left;
    /* By their names. */
    _Atomic uint32_t statements_with_stack[1024];
};

struct thread_query {
    uint32_t depth;
    enum jr_sql_effect effect;
    uintptr_t native_frame; /* of the outermost call */
    uint64_t connection;    /* of the innermost statement; zero if unknown */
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
    return queries != NULL && queries->objects != NULL && jr_layout_read(jni, type, object, NULL);
}

/* All zeros if it has none. */
static struct jdbc_object find(const struct jdbc_hook *hook, jobject object)
{
    struct jdbc_object value = {0};
    (void)jr_weak_get(hook->queries->objects, hook->jni, (struct jr_weak_key){.object = object},
                      &value);
    return value;
}

static uint64_t id_of_connection(const struct jdbc_hook *hook, jobject connection)
{
    struct jdbc_object value = find(hook, connection);
    if (value.id == 0)
        (void)jr_weak_add(hook->queries->objects, hook->jni,
                          (struct jr_weak_key){.object = connection}, &value);
    return value.id;
}

static void write_transaction_end(struct jr_java_thread *thread, uint64_t transaction)
{
    if (transaction != 0 && thread != NULL)
        jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_TRANSACTION_END,
                                           .transaction_end = {transaction}});
}

/* Takes the connection, the new statement and, if that is prepared, its text. */
static void see_statement(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (values->objects[1] == NULL ||
        !begin_hook(jni, &connection_layout, values->objects[0], &hook))
        return;
    struct jdbc_object value = {.connection = id_of_connection(&hook, values->objects[0])};
    if (values->objects[2] != NULL)
        value.prepared = jr_statement_of(&hook.queries->statements, hook.thread->recording, jni,
                                         values->objects[2]);
    (void)jr_weak_add(hook.queries->objects, jni,
                      (struct jr_weak_key){.object = values->objects[1]}, &value);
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
    *own = (struct thread_query){.depth = 1, .native_frame = native_frame};
    return true;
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
    if (!begin_hook(jni, &statement_layout, values->objects[0], &hook))
        return;
    const bool is_outermost = enter_call(&hook);
    const struct jdbc_object statement = find(&hook, values->objects[0]);
    if (statement.connection != 0)
        hook.own->connection = statement.connection;
    if (!is_outermost)
        return;
    if (values->objects[1] != NULL)
        write_begin(&hook, jr_statement_of(&hook.queries->statements, hook.thread->recording, jni,
                                           values->objects[1]));
    else if (statement.prepared.name != 0)
        write_begin(&hook, statement.prepared);
    else
        write_begin(&hook, named(&hook, statement.id != 0 ? "[batch]" : "[prepared earlier]"));
}

static void leave_call(const struct jdbc_hook *hook, bool has_failed)
{
    struct thread_query *own = hook->own;
    if (own->depth == 0 || --own->depth > 0)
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
        leave_call(&hook, false);
}

static void fail_query(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jdbc_hook hook;
    if (begin_hook(jni, &statement_layout, values->objects[0], &hook))
        leave_call(&hook, true);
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
    const uint64_t id = find(&hook, connection).id;
    if (id != 0)
        write_transaction_end(hook.thread, jr_transaction_end(&hook.queries->transactions, id));
    leave_call(&hook, has_failed);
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
    const uint64_t id = begin_hook(jni, &connection_layout, values->objects[0], &hook)
                            ? id_of_connection(&hook, values->objects[0])
                            : 0;
    if (id != 0)
        write_transaction_end(hook.thread, jr_transaction_set_mode(&hook.queries->transactions, id,
                                                                   values->number == 0));
}

static void forget_object(void *recording, const void *value, uint32_t count)
{
    (void)count;
    const struct jdbc_object *object = value;
    struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    if (object->connection == 0)
        write_transaction_end(jr_thread_known(recording),
                              jr_transaction_forget(&queries->transactions, object->id));
}

static void close_object(JNIEnv *jni, struct jr_layout *type, jobject object)
{
    struct jdbc_hook hook;
    struct jdbc_object value;
    if (begin_hook(jni, type, object, &hook) &&
        jr_weak_take(hook.queries->objects, jni, (struct jr_weak_key){.object = object}, &value))
        forget_object(hook.thread->recording, &value, 1);
}

static void close_statement(JNIEnv *jni, const struct jr_hook_values *values)
{
    close_object(jni, &statement_layout, values->objects[0]);
}

static void close_connection(JNIEnv *jni, const struct jr_hook_values *values)
{
    close_object(jni, &connection_layout, values->objects[0]);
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
    {"+" STATEMENT, "close()", .exit = JR_CALL(close_statement, JR_THIS)},
    {"+" CONNECTION, "createStatement(", .exit = JR_CALL(see_statement, JR_THIS, JR_RESULT)},
    {"+" CONNECTION, "prepareStatement" TEXT,
     .exit = JR_CALL(see_statement, JR_THIS, JR_RESULT, 1)},
    {"+" CONNECTION, "prepareCall" TEXT, .exit = JR_CALL(see_statement, JR_THIS, JR_RESULT, 1)},
    ENDING("commit()", begin_commit),
    ENDING("rollback()", begin_rollback),
    {"+" CONNECTION, "setAutoCommit(Z)", .exit = JR_CALL(see_mode, JR_THIS, 1)},
    {"+" CONNECTION, "getAutoCommit()Z", .exit = JR_CALL(see_mode, JR_THIS, JR_RESULT)},
    {"+" CONNECTION, "close()", .exit = JR_CALL(close_connection, JR_THIS)},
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
    queries->objects = jr_weak_table_open(jr_gc_pause_edges(recording), sizeof(struct jdbc_object),
                                          forget_object, recording);
    return queries->objects != NULL ||
           jr_source_fail(recording, JR_SOURCE_queries, "out of memory");
}

static void afford_more_stacks(struct jr_recording *recording)
{
    struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    if (queries->stacks_left < allowed_stacks(recording, STACKS_AT_ONCE))
        queries->stacks_left += allowed_stacks(recording, STACKS_A_TICK);
}

static void forget_objects(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const struct queries *queries = jr_source_state(recording, JR_SOURCE_queries);
    jr_weak_table_clear(queries->objects, jni);
}

static void close_queries(void *state, JNIEnv *jni)
{
    struct queries *queries = state;
    jr_weak_table_close(queries->objects, jni);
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
    .finish = forget_objects,
    .close = close_queries,
};
