#include "agent/sources/tasks/naming.h"

#include "agent/jvm/snapshot.h"
#include "base/strings.h"
#include "classfile/code.h"

#include <ctype.h>
#include <stdlib.h>

#define CONCURRENT "java/util/concurrent/"
#define LAMBDA_MARK "$$Lambda"

enum {
    MOST_WRAPPERS = 8
};

struct task_class {
    uint64_t id;
    uint32_t name;
    bool is_internal;
    /* Where a wrapper keeps its task. One has a field for a Runnable and another for a Callable. */
    jfieldID inner[2];
    jfieldID due;
    struct jr_task_state state;
};

_Static_assert(sizeof(struct task_class) <= JR_LARGEST_NOTE, "it is a note");

static bool is_task_type(const char *signature)
{
    return strcmp(signature, "Ljava/lang/Runnable;") == 0 ||
           strcmp(signature, "L" CONCURRENT "Callable;") == 0 ||
           jr_has_prefix(signature, "Ljava/util/function/");
}

static void take_field(struct task_class *note, const char *owner, jclass class, jfieldID field)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    char *name = NULL;
    char *signature = NULL;
    jint access = 0;
    if ((*jvmti)->GetFieldModifiers(jvmti, class, field, &access) != JVMTI_ERROR_NONE ||
        (access & JR_ACC_STATIC) != 0 ||
        (*jvmti)->GetFieldName(jvmti, class, field, &name, &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    const bool is_fork_join = strcmp(owner, CONCURRENT "ForkJoinTask") == 0;
    if (is_task_type(signature))
        note->inner[note->inner[0] != NULL] = field;
    else if (is_fork_join
                 ? strcmp(name, "status") == 0
                 : strcmp(owner, CONCURRENT "FutureTask") == 0 && strcmp(name, "state") == 0)
        note->state = (struct jr_task_state){field, is_fork_join};
    else if (strstr(owner, "$ScheduledFutureTask") != NULL && strcmp(name, "time") == 0 &&
             *signature == 'J')
        note->due = field;
    jr_vm_free(name);
    jr_vm_free(signature);
}

static void take_fields(struct task_class *note, const char *owner, jclass class)
{
    jint count = 0;
    jfieldID *fields = NULL;
    if ((*jr_vm.jvmti)->GetClassFields(jr_vm.jvmti, class, &count, &fields) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++)
        take_field(note, owner, class, fields[i]);
    jr_vm_free((void *)fields);
}

/* What a lambda's class does around its call: it boxes and unboxes, or goes through a handle. */
static bool only_adapts(struct jr_member call)
{
    static const char *const adapters[] = {
        "java/lang/Boolean", "java/lang/Byte",    "java/lang/Character",
        "java/lang/Short",   "java/lang/Integer", "java/lang/Long",
        "java/lang/Float",   "java/lang/Double",  "java/lang/Number"};
    const size_t suffix = strlen("Value");
    const bool converts = jr_chunk_equals(call.name, "valueOf") ||
                          (call.name.size > suffix &&
                           memcmp(call.name.bytes + call.name.size - suffix, "Value", suffix) == 0);
    for (size_t i = 0; converts && i < JR_COUNT(adapters); i++)
        if (jr_chunk_equals(call.owner, adapters[i]))
            return true;
    return jr_chunk_equals(call.owner, "java/lang/invoke/MethodHandle") ||
           (jr_chunk_equals(call.name, "<init>") &&
            jr_chunk_equals(call.owner, "java/lang/Object")) ||
           memmem(call.owner.bytes, call.owner.size, LAMBDA_MARK, strlen(LAMBDA_MARK)) != NULL ||
           jr_chunk_equals(call.owner, "java/lang/invoke/SerializedLambda") ||
           jr_chunk_equals(call.owner, "java/io/NotSerializableException");
}

static char *first_call_in(const struct jr_pool *pool, struct jr_chunk instructions)
{
    struct jr_code code = {0};
    char *target = NULL;
    const bool is_read = instructions.size > 0 && jr_code_decode(&code, instructions);
    for (size_t i = 0; is_read && i < code.count && target == NULL; i++) {
        if (!jr_opcode_invokes(code.instructions[i].opcode))
            continue;
        const struct jr_member call = jr_pool_member(pool, code.instructions[i].operand);
        if (call.owner.size > 0 && !only_adapts(call))
            target = jr_sprintf("%.*s.%.*s", (int)call.owner.size, (const char *)call.owner.bytes,
                                (int)call.name.size, (const char *)call.name.bytes);
    }
    jr_code_free(&code);
    return target;
}

/* As in com/acme/Shop.lambda$main$0, for free(); NULL if it cannot be told. */
static char *method_behind(jclass lambda)
{
    struct jr_snapshot snapshot;
    char *target = NULL;
    if (jr_snapshot_pool(&snapshot, lambda) && jr_snapshot_methods(&snapshot, lambda))
        for (size_t i = 0; i < snapshot.class.methods.count && target == NULL; i++)
            target = first_call_in(&snapshot.class.pool, snapshot.class.methods.items[i].code);
    jr_snapshot_free(&snapshot);
    return target;
}

static void describe_lambda(struct jr_recording *recording, struct task_class *note, char *name,
                            jclass class)
{
    char *target = method_behind(class);
    if (target != NULL && (strcmp(target, "java/lang/Runnable.run") == 0 ||
                           strcmp(target, CONCURRENT "Callable.call") == 0))
        take_fields(note, name, class);
    strstr(name, LAMBDA_MARK)[strlen(LAMBDA_MARK)] = '\0';
    note->name =
        jr_names_text(&recording->names, jr_replace(target != NULL ? target : name, '/', '.'));
    free(target);
}

/* Takes over the reference. A library's class that extends a FutureTask is a wrapper too. */
static void describe_class(struct jr_recording *recording, JNIEnv *jni, struct task_class *note,
                           jclass class)
{
    for (bool is_own = true; class != NULL; is_own = false) {
        char *name = jr_vm_class_name(class);
        if (name != NULL && jr_has_prefix(name, CONCURRENT))
            take_fields(note, name, class);
        if (name != NULL && is_own) {
            note->is_internal = jr_has_prefix(name, "java/lang/VirtualThread$");
            if (!note->is_internal && strstr(name, LAMBDA_MARK) != NULL)
                describe_lambda(recording, note, name, class);
            else if (!note->is_internal)
                note->name = jr_names_class(&recording->names, name);
        }
        jr_vm_free(name);
        class = jr_vm_move_to_superclass(jni, class);
    }
}

/* It is `spare` for a class that is new. */
static const struct task_class *class_of(struct jr_recording *recording,
                                         const struct jr_identity_access *access, jobject object,
                                         struct task_class *spare)
{
    JNIEnv *jni = access->jni;
    jclass class = (*jni)->GetObjectClass(jni, object);
    const struct task_class *known = jr_identity_find(access, class, JR_NOTE_CLASS);
    if (known != NULL)
        return known;
    *spare = (struct task_class){0};
    describe_class(recording, jni, spare, (*jni)->NewLocalRef(jni, class));
    (void)jr_identity_hold(access, class, JR_NOTE_CLASS, spare, sizeof *spare);
    jr_identity_keep_name(jr_identity_find(access, class, JR_NOTE_CLASS), &recording->names,
                          spare->name);
    return spare;
}

struct jr_task_description jr_task_describe(struct jr_recording *recording,
                                            const struct jr_identity_access *access, jobject task)
{
    JNIEnv *jni = access->jni;
    struct jr_task_description description = {0};
    for (size_t depth = 0; task != NULL && depth < MOST_WRAPPERS; depth++) {
        struct task_class spare;
        const struct task_class *class = class_of(recording, access, task, &spare);
        description.is_first = class == &spare;
        description.name = class->name;
        description.is_internal = class->is_internal;
        if (depth == 0)
            description.state = class->state;
        if (class->due != NULL)
            description.due = (uint64_t)(*jni)->GetLongField(jni, task, class->due);
        jobject inner = NULL;
        for (size_t i = 0; i < JR_COUNT(class->inner) && class->inner[i] != NULL && inner == NULL;
             i++)
            inner = (*jni)->GetObjectField(jni, task, class->inner[i]);
        task = inner;
    }
    return description;
}

bool jr_task_is_done(JNIEnv *jni, jobject task, struct jr_task_state state)
{
    if (state.field == NULL)
        return false;
    const jint value = (*jni)->GetIntField(jni, task, state.field);
    return state.is_fork_join ? value < 0 : value != 0;
}

uint32_t jr_executor_name(struct jr_recording *recording, JNIEnv *jni, jthread worker)
{
    char *name = worker != NULL ? jr_vm_thread_name(jni, worker) : NULL;
    if (name == NULL)
        return 0;
    size_t length = strlen(name);
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    while (length > 0 && strchr("-_ #.:", name[length - 1]) != NULL)
        length--;
    if (length > 0)
        name[length] = '\0';
    const uint32_t id = jr_names_text(&recording->names, *name != '\0' ? name : "virtual");
    free(name);
    return id;
}
