/* The arguments, fields and results that `values=` asks for. */
#include "agent/probes/probe.h"
#include "agent/recording/thread.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/calls/paths.h"
#include "base/glob.h"
#include "base/strings.h"
#include "classfile/descriptor.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert((int)JR_PATH_THIS == JR_HOOK_THIS && (int)JR_PATH_RETURN == JR_HOOK_RESULT,
               "a path's root is a probe's argument");

/* What a probe passes with its value. */
union tag {
    struct {
        uint32_t root : 9;
        uint32_t path : 14;
        /* An index into TYPES. */
        uint32_t type : 4;
        /* A method that is running keeps the probes of an earlier recording. */
        uint32_t recording : 4;
    };
    int32_t bits;
};

_Static_assert(JR_MAX_PATHS <= 1 << 14, "a path fits a tag");

static const char TYPES[16] = "ZBCSIJFDL";

struct path {
    _Atomic uint32_t name;
    /* Some selected method has its root. */
    atomic_bool has_root;
    struct jr_path_reader reader;
    /* Why the first that has not does not. */
    char *_Atomic rootless;
};

struct values {
    uint32_t recording;
    size_t count;
    struct path *paths; /* one for each of the options' */
    _Atomic uint32_t root_names[JR_PATH_RETURN + 1];
};

static void record(JNIEnv *jni, jvalue value, jint bits, jint depth)
{
    const union tag tag = {.bits = bits};
    const struct jr_java_thread *thread = depth >= 0 ? jr_thread_current(jni) : NULL;
    struct values *self =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_values) : NULL;
    if (self == NULL || tag.recording != self->recording || tag.path >= self->count ||
        thread->track.depth <= (uint32_t)depth || jr_store_halted(&thread->recording->store))
        return;
    const struct jr_value_path *wanted = &thread->recording->options.value_paths.items[tag.path];
    struct path *path = &self->paths[tag.path];
    if (wanted->text != NULL && wanted->root != tag.root)
        return;
    jr_stream_unwind(jr_self.stream, (uint32_t)depth + 1);
    char *text = jr_path_read(jni, &path->reader, wanted->text, TYPES[tag.type], value);
    if (text == NULL) {
        jr_store_lose(&thread->recording->store, 1);
        return;
    }
    const uint32_t name = wanted->text != NULL ? path->name : self->root_names[tag.root];
    const struct jr_event event =
        jr_with_text((struct jr_event){.kind = JR_EVENT_VALUE, .value = {name}}, text);
    jr_stream_put_with_call(jr_self.stream, &event);
    free(text);
}

JR_PROBE(void, intValue, jint value, jint tag, jint depth)
{
    switch (TYPES[(union tag){.bits = tag}.type]) {
    case 'Z':
        record(jni, (jvalue){.z = (jboolean)(value & 1)}, tag, depth);
        break;
    case 'B':
        record(jni, (jvalue){.b = (jbyte)value}, tag, depth);
        break;
    case 'C':
    case 'S':
        record(jni, (jvalue){.c = (jchar)value}, tag, depth);
        break;
    default:
        record(jni, (jvalue){.i = value}, tag, depth);
    }
}

JR_PROBE(void, longValue, jlong value, jint tag, jint depth)
{
    record(jni, (jvalue){.j = value}, tag, depth);
}

JR_PROBE(void, floatValue, jfloat value, jint tag, jint depth)
{
    record(jni, (jvalue){.f = value}, tag, depth);
}

JR_PROBE(void, doubleValue, jdouble value, jint tag, jint depth)
{
    record(jni, (jvalue){.d = value}, tag, depth);
}

JR_PROBE(void, objectValue, jobject value, jint tag, jint depth)
{
    record(jni, (jvalue){.l = value}, tag, depth);
}

/* The first letter of a root's type; zero if the method has no such root. */
static char type_of(const struct jr_method_info *method, uint32_t root)
{
    if (root == JR_PATH_THIS)
        return (method->access & JR_ACC_STATIC) == 0 && *method->name != '<' ? 'L' : '\0';
    struct jr_signature signature = jr_descriptor_signature(jr_chunk_of(method->descriptor));
    struct jr_value_type type = signature.result;
    for (uint32_t i = 0; root != JR_PATH_RETURN && i < root; i++) {
        if (signature.parameters.size == 0)
            return '\0';
        type = jr_descriptor_next(&signature.parameters);
    }
    if (signature.malformed || type.kind == JR_VALUE_VOID)
        return '\0';
    return (char)(type.kind == JR_VALUE_REFERENCE ? 'L' : *type.name.bytes);
}

static uint32_t name_of(const struct values *self, const jr_value_paths *wanted, union tag tag)
{
    return wanted->items[tag.path].text != NULL ? self->paths[tag.path].name
                                                : self->root_names[tag.root];
}

/* False if the method has no such root. What two paths ask for is recorded once. */
static bool plan_value(struct jr_recording *recording, const struct jr_method_info *method,
                       size_t path, uint32_t root, struct jr_method_plan *plan)
{
    struct values *self = jr_source_state(recording, JR_SOURCE_values);
    const jr_value_paths *wanted = &recording->options.value_paths;
    const char type = type_of(method, root);
    if (type == '\0')
        return false;
    char name[sizeof "arg4294967295"] = "return";
    if (root != JR_PATH_RETURN)
        (void)snprintf(name, sizeof name, "arg%u", root);
    if (wanted->items[path].text != NULL)
        self->paths[path].name = jr_names_text(&recording->names, wanted->items[path].text);
    else
        self->root_names[root] = jr_names_text(&recording->names, name);
    union tag tag = {.bits = 0};
    tag.root = root & 0x1ff;
    tag.path = path & 0x3fff;
    tag.type = (size_t)(strchr(TYPES, type) - TYPES) & 0xf;
    tag.recording = self->recording & 0xf;
    for (size_t i = 0; i < JR_MIN(plan->value_count, JR_COUNT(plan->values)); i++)
        if (name_of(self, wanted, (union tag){.bits = plan->values[i].tag}) ==
            name_of(self, wanted, tag))
            return true;
    jr_plan_add_value(plan, (struct jr_value_probe){(uint16_t)root, tag.bits});
    return true;
}

static char *describe_roots(const struct jr_method_info *method)
{
    char roots[200] = "";
    if (type_of(method, JR_PATH_THIS) != '\0')
        jr_list_add(roots, sizeof roots, ", ", "this");
    for (uint32_t root = 1; root < JR_PATH_RETURN && type_of(method, root) != '\0'; root++) {
        char name[sizeof "arg4294967295"];
        (void)snprintf(name, sizeof name, "arg%u", root);
        jr_list_add(roots, sizeof roots, ", ", name);
    }
    if (type_of(method, JR_PATH_RETURN) != '\0')
        jr_list_add(roots, sizeof roots, ", ", "return");
    char *text = jr_sprintf("%s.%s has %s%s", method->class_name, method->name,
                            *roots != '\0' ? "only " : "no values", roots);
    return text != NULL ? jr_replace(text, '/', '.') : NULL;
}

static void plan_path(struct jr_recording *recording, const struct jr_method_info *method,
                      size_t index, struct jr_method_plan *plan)
{
    const struct jr_value_path *wanted = &recording->options.value_paths.items[index];
    struct path *path =
        &((struct values *)jr_source_state(recording, JR_SOURCE_values))->paths[index];
    if (wanted->text == NULL) {
        for (uint32_t root = 1; root < JR_PATH_RETURN; root++)
            if (!plan_value(recording, method, index, root, plan))
                break;
        (void)plan_value(recording, method, index, JR_PATH_RETURN, plan);
    } else if (plan_value(recording, method, index, wanted->root, plan)) {
        path->has_root = true;
    } else if (path->rootless == NULL) {
        free(atomic_exchange(&path->rootless, describe_roots(method)));
    }
}

/* The one slow call of a tiny method may be what the user is after, so none is throttled. */
static void plan_values(struct jr_recording *recording, const struct jr_class *class,
                        const struct jr_method_info *method, struct jr_method_plan *plan)
{
    const struct jr_options *options = &recording->options;
    for (size_t i = 0; plan->calls && i < options->value_paths.count; i++)
        if (jr_glob_match_method(options->value_globs.items[options->value_paths.items[i].glob],
                                 class->name, method->name))
            plan_path(recording, method, i, plan);
    if (plan->value_count > 0 && recording->store.modes.throttle != NULL) {
        recording->store.modes.throttle->heat[plan->id].gate = JR_GATE_KEPT_OPEN;
        plan->gating = JR_UNGATED;
    }
}

static bool may_have_values(struct jr_recording *recording, const struct jr_class *class)
{
    const jr_strings *globs = &recording->options.value_globs;
    for (size_t i = 0; i < globs->count; i++)
        if (jr_glob_match_class(globs->items[i], class->name))
            return jr_selection_has_class(&recording->selection, class);
    return false;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    static uint32_t recordings;
    struct values *self = jr_source_state(recording, JR_SOURCE_values);
    const size_t count = recording->options.value_paths.count;
    if (count == 0)
        return true;
    if (!jr_recording_has(recording, JR_SOURCE_methods))
        return jr_source_fail(recording, JR_SOURCE_values, "they need the group methods");
    self->recording = ++recordings & 0xf;
    self->paths = calloc(count, sizeof *self->paths);
    self->count = self->paths != NULL ? count : 0;
    return self->paths != NULL && jr_paths_start(jni);
}

static void report_misfits(struct jr_recording *recording)
{
    const struct values *self = jr_source_state(recording, JR_SOURCE_values);
    const struct jr_options *options = &recording->options;
    for (size_t i = 0; i < self->count; i++) {
        const struct path *path = &self->paths[i];
        const struct jr_value_path *wanted = &options->value_paths.items[i];
        const char *reason = path->has_root ? path->reader.misfit : path->rootless;
        char *text =
            reason != NULL && !path->reader.has_fitted
                ? jr_sprintf("the values %s=%s (%s)", options->value_globs.items[wanted->glob],
                             wanted->text, reason)
                : NULL;
        if (text != NULL)
            jr_say_unavailable(recording, JR_GROUP_VALUES, JR_EXTENT_PART, text);
        free(text);
    }
}

static void close_paths(void *state, JNIEnv *jni)
{
    struct values *self = state;
    for (size_t i = 0; i < self->count; i++) {
        jr_path_reader_close(&self->paths[i].reader, jni);
        free(self->paths[i].rootless);
    }
    free(self->paths);
}

const struct jr_source jr_source_values = {
    .name = "the values of calls",
    .extent = JR_EXTENT_WHOLE,
    .serves = JR_GROUP_VALUES,
    .follows = JR_SOURCE_SET(methods) | JR_SOURCE_SET(objects),
    .state_size = sizeof(struct values),
    .start = start,
    .stop = report_misfits,
    .close = close_paths,
    .wants_class = may_have_values,
    .plan = plan_values,
};
