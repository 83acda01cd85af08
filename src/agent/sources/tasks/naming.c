#include "agent/sources/tasks/naming.h"

#include "agent/jvm/headers.h"
#include "agent/recording/intern.h"
#include "agent/sources/tasks/lambdas.h"
#include "agent/writer/clock.h"
#include "base/strings.h"

#include <ctype.h>

enum {
    MOST_WRAPPERS = 8
};

static void release_names(void *recording, const void *value, uint32_t count)
{
    (void)count;
    struct jr_names *names = &((struct jr_recording *)recording)->names;
    const struct jr_task_class *class = value;
    jr_names_release(names, JR_TABLE_NAME, class->self.name);
    jr_names_release(names, JR_TABLE_NAME, class->summed_pool_name);
}

bool jr_naming_start(struct jr_recording *recording, struct jr_tasks *tasks,
                     const _Atomic uint32_t *pause_edges)
{
    tasks->known =
        jr_weak_table_open(pause_edges, sizeof(struct jr_task_class), release_names, recording);
    return tasks->known != NULL;
}

static struct jr_task_class *find(const struct jr_task_context *context, jobject object)
{
    return jr_weak_find(context->tasks->known, &context->cache->by_address, context->jni, object);
}

/* A ring keeps the name for as long as the object lives. */
static struct jr_task_class *remember(const struct jr_task_context *context, jobject object,
                                      struct jr_task_class *value)
{
    jr_names_hold(&context->recording->names, JR_TABLE_NAME, value->self.name);
    return jr_weak_add(context->tasks->known, context->jni, (struct jr_weak_key){.object = object},
                       value)
               ? find(context, object)
               : NULL;
}

struct jr_executor *jr_executor_of(const struct jr_task_context *context, jobject object)
{
    if (object == NULL)
        return NULL;
    struct jr_task_class *known = find(context, object);
    if (known == NULL)
        known = remember(context, object,
                         &(struct jr_task_class){.self.name = jr_intern_class_of(
                                                     context->recording, context->jni, object)});
    return known != NULL ? &known->self : NULL;
}

static bool is_task_type(const char *type)
{
    return strcmp(type, JR_RUNNABLE) == 0 || strcmp(type, "L" JR_CONCURRENT "Callable;") == 0 ||
           jr_has_prefix(type, "Ljava/util/function/");
}

static bool is_named(const char *wanted, const char *name)
{
    return wanted != NULL && strcmp(wanted, name) == 0;
}

static void apply_to_field(struct jr_task_class *result, const struct jr_task_rule *rule,
                           jclass class, jfieldID field)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    char *name = NULL;
    char *type = NULL;
    jint access = 0;
    if ((*jvmti)->GetFieldModifiers(jvmti, class, field, &access) != JVMTI_ERROR_NONE ||
        (access & JR_ACC_STATIC) != 0 ||
        (*jvmti)->GetFieldName(jvmti, class, field, &name, &type, NULL) != JVMTI_ERROR_NONE)
        return;
    if (is_named(rule->inner, JR_ANY_TASK_FIELD) ? is_task_type(type)
                                                 : is_named(rule->inner, name) && *type == 'L') {
        result->inner[result->inner[0] != NULL] = field;
    } else if (is_named(rule->state, name) && *type == 'I') {
        result->state = field;
        result->is_done = rule->is_done;
    } else if (is_named(rule->due, name) && *type == 'J') {
        result->due = field;
        result->delay_until = rule->delay_until;
    } else if (is_named(rule->serial, name) && *type == 'J') {
        result->serial = field;
    }
    jr_vm_free(name);
    jr_vm_free(type);
}

static void apply(struct jr_task_class *result, const struct jr_task_rule *rule, jclass class)
{
    jint count = 0;
    jfieldID *fields = NULL;
    result->traits |= rule->traits;
    if ((*jr_vm.jvmti)->GetClassFields(jr_vm.jvmti, class, &count, &fields) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++)
        apply_to_field(result, rule, class, fields[i]);
    jr_vm_free((void *)fields);
}

static void apply_rules(struct jr_task_class *result, const char *name, jclass class)
{
    char *ended = jr_sprintf("%s;", name);
    for (size_t i = 0; ended != NULL && jr_task_families[i] != NULL; i++)
        for (const struct jr_task_rule *rule = jr_task_families[i]->rules;
             rule != NULL && rule->class_name != NULL; rule++)
            if (strstr(ended, rule->class_name) != NULL)
                apply(result, rule, class);
    free(ended);
}

/* A lambda that only runs another task is a wrapper. */
static uint32_t describe_lambda(struct jr_recording *recording, struct jr_task_class *result,
                                char *name, jclass class)
{
    char *target = jr_method_behind(class);
    if (is_named(target, "java/lang/Runnable.run") ||
        is_named(target, JR_CONCURRENT "Callable.call"))
        apply(result, &(struct jr_task_rule){.inner = JR_ANY_TASK_FIELD}, class);
    strstr(name, JR_LAMBDA_MARK)[strlen(JR_LAMBDA_MARK)] = '\0';
    const uint32_t id =
        jr_names_text(&recording->names, jr_replace(target != NULL ? target : name, '/', '.'));
    free(target);
    return id;
}

/* It takes over the reference. */
static void describe_class(struct jr_recording *recording, JNIEnv *jni,
                           struct jr_task_class *result, jclass class)
{
    for (bool is_own = true; class != NULL; is_own = false) {
        char *name = jr_vm_class_name(class);
        if (name != NULL)
            apply_rules(result, name, class);
        if (name != NULL && is_own && (result->traits & JR_TASK_IS_VIRTUAL) == 0)
            result->self.name = strstr(name, JR_LAMBDA_MARK) != NULL
                                    ? describe_lambda(recording, result, name, class)
                                    : jr_names_class(&recording->names, name);
        jr_vm_free(name);
        class = jr_vm_move_to_superclass(jni, class);
    }
}

static struct jr_task_class *class_of(const struct jr_task_context *context, jobject object)
{
    JNIEnv *jni = context->jni;
    jclass class = (*jni)->GetObjectClass(jni, object);
    struct jr_task_class *known = find(context, class);
    if (known != NULL)
        return known;
    struct jr_task_class fresh = {0};
    describe_class(context->recording, jni, &fresh, (*jni)->NewLocalRef(jni, class));
    return remember(context, class, &fresh);
}

static struct jr_task_class *cached_class_of(const struct jr_task_context *context, jobject object)
{
    struct jr_task_cache *cache = context->cache;
    const uint64_t key = jr_class_key(context->jni, object);
    for (size_t i = 0; key != 0 && i < JR_COUNT(cache->by_key); i++)
        if (cache->by_key[i].key == key)
            return cache->by_key[i].class;
    struct jr_task_class *class = class_of(context, object);
    const size_t index = cache->oldest++ % JR_COUNT(cache->by_key);
    cache->by_key[index].key = class != NULL ? key : 0;
    cache->by_key[index].class = class;
    return class;
}

bool jr_task_of(const struct jr_task_context *context, jobject object, struct jr_task *task)
{
    if (object == NULL)
        return false;
    *task = (struct jr_task){object, cached_class_of(context, object)};
    return task->class != NULL;
}

struct jr_task_description jr_task_describe(const struct jr_task_context *context,
                                            struct jr_task task)
{
    JNIEnv *jni = context->jni;
    struct jr_task_description description = {0};
    for (size_t depth = 0; depth < MOST_WRAPPERS; depth++) {
        const struct jr_task_class *class = description.innermost = task.class;
        if ((class->traits & JR_TASK_IS_CALLBACK) != 0 && description.callback.object == NULL)
            description.callback = task;
        if (class->due != NULL && !description.has_delay) {
            const int64_t delay =
                class->delay_until((*jni)->GetLongField(jni, task.object, class->due));
            description.has_delay = true;
            description.delay = (uint64_t)JR_MAX(delay, 0);
        }
        jobject inner = NULL;
        for (size_t i = 0; i < JR_COUNT(class->inner) && class->inner[i] != NULL && inner == NULL;
             i++)
            inner = (*jni)->GetObjectField(jni, task.object, class->inner[i]);
        if (!jr_task_of(context, inner, &task))
            break;
    }
    return description;
}

bool jr_task_is_done(JNIEnv *jni, struct jr_task task)
{
    return task.class->state != NULL &&
           task.class->is_done((*jni)->GetIntField(jni, task.object, task.class->state));
}

int64_t jr_delay_until_nano_time(jlong due)
{
    return (int64_t)((uint64_t)due - jr_clock_ns(CLOCK_MONOTONIC) -
                     (uint64_t)jr_clock.namespace_offset);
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
