/* Reads and writes of the fields that watch= names. */
#include "agent/jvm/loaded.h"
#include "agent/jvm/members.h"
#include "agent/recording/intern.h"
#include "agent/sources/vm/value.h"
#include "base/strings.h"

#include <stdio.h>
#include <stdlib.h>

static const jvmtiCapabilities watching = {.can_generate_field_access_events = 1,
                                           .can_generate_field_modification_events = 1};

struct watches {
    /* An environment apart, so that the capabilities can be given back to a debugger. */
    jvmtiEnv *jvmti;
    atomic_bool matched[JR_MAX_VALUES];
};

/* The agent itself reads fields through JNI, and those may be watched too. */
static _Thread_local bool is_inside;

static uint32_t intern_field(struct jr_recording *recording, jclass class, jfieldID field)
{
    char *class_name = jr_vm_class_name(class);
    char *name = NULL;
    (void)(*jr_vm.jvmti)->GetFieldName(jr_vm.jvmti, class, field, &name, NULL, NULL);
    char *both = class_name != NULL && name != NULL ? jr_sprintf("%s/%s", class_name, name) : NULL;
    const uint32_t id = both != NULL ? jr_names_class(&recording->names, both) : 0;
    free(both);
    jr_vm_free(class_name);
    jr_vm_free(name);
    return id;
}

/* `value` is NULL for a read. */
static void write_access(JNIEnv *jni, jmethodID method, jclass class, jfieldID field,
                         const char *value)
{
    if (is_inside)
        return;
    is_inside = true;
    struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread != NULL) {
        const struct jr_event event = jr_with_text(
            (struct jr_event){.kind = JR_EVENT_FIELD,
                              .field_access = {intern_field(thread->recording, class, field),
                                               value != NULL,
                                               jr_intern_method(thread->recording, jni, method)}},
            value != NULL ? value : "");
        jr_emit(thread, &event);
    }
    is_inside = false;
}

static void JNICALL on_read(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                            jlocation location, jclass class, jobject object, jfieldID field)
{
    (void)jvmti;
    (void)thread;
    (void)location;
    (void)object;
    write_access(jni, method, class, field, NULL);
}

static void JNICALL on_write(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jclass class, jobject object, jfieldID field,
                             char type, jvalue value)
{
    (void)jvmti;
    (void)thread;
    (void)location;
    (void)object;
    char *text = jr_value_text(jni, type, value);
    write_access(jni, method, class, field, text != NULL ? text : "");
    free(text);
}

/* While these are on, every thread is interpreted. */
static void set_field_events(jvmtiEnv *jvmti, jvmtiEventMode mode)
{
    (void)(*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_FIELD_ACCESS, NULL);
    (void)(*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_FIELD_MODIFICATION, NULL);
}

/* The FIELD of CLASS.FIELD, or NULL for another class's. Slashes may stand for dots. */
static const char *field_in(const char *watch, const char *class_name)
{
    for (; *class_name != '\0'; watch++, class_name++)
        if (*watch != *class_name && !(*watch == '.' && *class_name == '/'))
            return NULL;
    return *watch == '.' ? watch + 1 : NULL;
}

static void watch_fields(void *unused, JNIEnv *jni, jclass class)
{
    (void)jni;
    (void)unused;
    const struct jr_recording *recording = jr_recording_current();
    struct watches *state = jr_source_state(recording, JR_SOURCE_watch);
    char *class_name = state != NULL ? jr_vm_class_name(class) : NULL;
    for (size_t i = 0; class_name != NULL && i < recording->options.watches.count; i++) {
        const char *name = field_in(recording->options.watches.items[i], class_name);
        jfieldID field = name != NULL ? jr_declared_field(class, name) : NULL;
        if (field == NULL)
            continue;
        jvmtiEnv *watcher = state->jvmti;
        state->matched[i] = true;
        set_field_events(watcher, JVMTI_ENABLE);
        (void)(*watcher)->SetFieldAccessWatch(watcher, class, field);
        (void)(*watcher)->SetFieldModificationWatch(watcher, class, field);
    }
    jr_vm_free(class_name);
}

static void JNICALL on_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jvmti;
    (void)thread;
    watch_fields(NULL, jni, class);
}

static bool take_capabilities(struct jr_recording *recording, jvmtiEnv *watcher)
{
    return (*watcher)->AddCapabilities(watcher, &watching) == JVMTI_ERROR_NONE ||
           jr_source_fail(recording, JR_SOURCE_watch,
                          "only one agent can watch, so not beside a debugger");
}

/*
 * Only one agent may watch fields, and only if one asked at start-up. Asking and giving back at
 * once keeps it possible, and lets a debugger that loads after this agent go first.
 */
static bool load(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    if (recording->options.watches.count == 0)
        return true;
    struct watches *state = jr_source_state(recording, JR_SOURCE_watch);
    if (recording->attached)
        return jr_source_fail(recording, JR_SOURCE_watch, "the JVM allows them only from start-up");
    if ((state->jvmti = jr_vm_new_environment()) == NULL)
        return false;
    jvmtiEnv *watcher = state->jvmti;
    return take_capabilities(recording, watcher) &&
           (*watcher)->RelinquishCapabilities(watcher, &watching) == JVMTI_ERROR_NONE;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    static const jvmtiEventCallbacks callbacks = {
        .ClassPrepare = on_prepare, .FieldAccess = on_read, .FieldModification = on_write};
    const struct watches *state = jr_source_state(recording, JR_SOURCE_watch);
    jvmtiEnv *watcher = state->jvmti;
    return recording->options.watches.count == 0 ||
           (take_capabilities(recording, watcher) &&
            (*watcher)->SetEventCallbacks(watcher, &callbacks, sizeof callbacks) ==
                JVMTI_ERROR_NONE &&
            (*watcher)->SetEventNotificationMode(watcher, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE,
                                                 NULL) == JVMTI_ERROR_NONE &&
            jr_visit_classes(jni, watch_fields, NULL));
}

static void report_unmatched(struct jr_recording *recording)
{
    const struct watches *state = jr_source_state(recording, JR_SOURCE_watch);
    const jr_strings *watches = &recording->options.watches;
    for (size_t i = 0; i < watches->count; i++)
        if (!state->matched[i])
            jr_recording_unmatched(recording, watches->items[i],
                                   "a watch names a field and the class that declares it, as in "
                                   "com.acme.Account.balance");
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    const struct watches *state = jr_source_state(recording, JR_SOURCE_watch);
    jvmtiEnv *watcher = state->jvmti;
    if (watcher == NULL)
        return;
    (void)(*watcher)->SetEventNotificationMode(watcher, JVMTI_DISABLE, JVMTI_EVENT_CLASS_PREPARE,
                                               NULL);
    set_field_events(watcher, JVMTI_DISABLE);
    (void)(*watcher)->RelinquishCapabilities(watcher, &watching);
}

static void dispose_of_environment(void *state, JNIEnv *jni)
{
    (void)jni;
    jvmtiEnv *watcher = ((struct watches *)state)->jvmti;
    if (watcher != NULL)
        (*watcher)->DisposeEnvironment(watcher);
}

const struct jr_source jr_source_watch = {
    .name = "watched fields",
    .extent = JR_EXTENT_WHOLE,
    .serves = JR_GROUP_WATCH,
    .state_size = sizeof(struct watches),
    .load = load,
    .start = start,
    .stop = report_unmatched,
    .finish = finish,
    .close = dispose_of_environment,
};
