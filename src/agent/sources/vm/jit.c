/*
 * Compiled code. The log gives a compilation's start, end and tier, and JVMTI its size a little
 * later; one that is missing from the log is written as an instant.
 */
#include "agent/recording/intern.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/vm/log.h"
#include "agent/writer/host.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_JDK_WITH_LOG = 17,
    /* More than are ever on their way to JVMTI; the oldest then goes without its size. */
    MAX_INSTALLED = 4096,
};

struct jit {
    struct jr_recording *recording;
    /* Guards the rest. The JVM's service thread takes it, and no thread of the program. */
    pthread_mutex_t mutex;
    bool has_stopped;
    struct jr_log log;
    /* By compiler thread: the id and the starting time of its compilation. */
    struct jr_map ids;
    struct jr_map starts;
    JR_ARRAY(struct jr_event) installed; /* oldest first, with monotonic times */
    struct jr_map methods;               /* by id, until the code is made not entrant */
    struct jr_map code;                  /* by address: the method and the size */
};

/* Its thread is named like "C2 CompilerThread0". */
static uint32_t compiler_of(struct jit *jit, uint64_t os_thread)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%" PRIu64 "/comm", os_thread);
    struct jr_host_text name = jr_host_read(path);
    name.text[strcspn(name.text, " -")] = '\0';
    return name.text[0] != '\0' ? jr_names_text(&jit->recording->names, name.text) : 0;
}

static void write_installed(struct jit *jit, size_t index, uint64_t code_bytes)
{
    struct jr_event *event = &jit->installed.items[index];
    event->compile.code_bytes = code_bytes;
    jr_emit_late(jit->recording, 0, event->time, event);
    memmove(event, event + 1, (--jit->installed.count - index) * sizeof *event);
}

static void on_installed(struct jit *jit, const struct jr_log_line *line)
{
    const uint64_t id = jr_map_take(&jit->ids, line->os_thread);
    const uint64_t known_start = jr_map_take(&jit->starts, line->os_thread);
    const uint64_t start = known_start != 0 ? known_start : line->monotonic;
    const uint32_t method =
        jr_names_method(&jit->recording->names, line->name, line->method, line->descriptor);
    if (method == 0)
        return;
    if (id != 0)
        (void)jr_map_set(&jit->methods, id, method);
    if (jit->installed.count == MAX_INSTALLED)
        write_installed(jit, 0, 0);
    const struct jr_event event = {.time = start,
                                   .kind = JR_EVENT_COMPILE,
                                   .compile = {method, line->monotonic - start,
                                               compiler_of(jit, line->os_thread), line->tier}};
    if (!JR_PUSH(jit->installed, event))
        jr_store_lose(&jit->recording->store, 1);
}

/* Profiling code (tiers 2 and 3) is retired whenever better code comes, which is no setback. */
static void on_not_entrant(struct jit *jit, const struct jr_log_line *line)
{
    const uint64_t method = jr_map_take(&jit->methods, line->id);
    if (line->tier == 2 || line->tier == 3)
        return;
    const uint32_t name = method == 0 ? jr_names_text(&jit->recording->names, line->name) : 0;
    jr_emit_late(
        jit->recording, 0, line->monotonic,
        &(struct jr_event){.kind = JR_EVENT_CODE, .code = {JR_CODE_DEOPTIMISED, method, name}});
}

static void take_line(struct jr_recording *recording, const struct jr_log_line *line)
{
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    if (line->kind == JR_LOG_COMPILING && line->id != 0 && line->monotonic != 0) {
        (void)jr_map_set(&jit->ids, line->os_thread, line->id);
        (void)jr_map_set(&jit->starts, line->os_thread, line->monotonic);
    } else if (line->kind == JR_LOG_INSTALLED) {
        on_installed(jit, line);
    } else if (line->kind == JR_LOG_NOT_ENTRANT) {
        on_not_entrant(jit, line);
    }
}

static void write_compilation(struct jit *jit, uint32_t method, uint32_t size)
{
    for (size_t i = 0; i < jit->installed.count; i++) {
        if (jit->installed.items[i].compile.method == method) {
            write_installed(jit, i, size);
            return;
        }
    }
    jr_emit_system(jit->recording,
                   &(struct jr_event){.kind = JR_EVENT_COMPILE,
                                      .compile = {.method = method, .code_bytes = size}});
}

static void JNICALL on_compiled(jvmtiEnv *jvmti, jmethodID compiled, jint size, const void *address,
                                jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
    (void)jvmti;
    (void)map_length;
    (void)map;
    (void)info;
    struct jr_recording *recording = jr_recording_current();
    JNIEnv *jni = jr_vm_jni();
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    if (jit == NULL || jni == NULL)
        return;
    const uint32_t method = jr_intern_method(recording, jni, compiled);
    pthread_mutex_lock(&jit->mutex);
    if (!jit->has_stopped) {
        jr_log_read(&jit->log, jr_log_length(&jit->log));
        if (method != 0) {
            write_compilation(jit, method, (uint32_t)size);
            (void)jr_map_set(&jit->code, (uintptr_t)address, jr_map_pair(method, (uint32_t)size));
        }
    }
    pthread_mutex_unlock(&jit->mutex);
}

static void renew_methods(struct jr_recording *recording)
{
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    struct jr_names *names = &recording->names;
    pthread_mutex_lock(&jit->mutex);
    for (size_t i = 0; !jit->has_stopped && i < jit->installed.count; i++) {
        const struct jr_event *event = &jit->installed.items[i];
        (void)jr_names_renew(names, JR_TABLE_METHOD, (uint32_t)event->compile.method);
        (void)jr_names_renew(names, JR_TABLE_NAME, (uint32_t)event->compile.compiler);
    }
    for (size_t i = 0; i < jit->methods.capacity; i++)
        (void)jr_names_renew(names, JR_TABLE_METHOD, (uint32_t)jit->methods.slots[i].value);
    for (size_t i = 0; i < jit->code.capacity; i++)
        (void)jr_names_renew(names, JR_TABLE_METHOD, (uint32_t)(jit->code.slots[i].value >> 32));
    pthread_mutex_unlock(&jit->mutex);
}

/* The method's class may be gone, so it is known by its code's address. */
static void JNICALL on_unloaded(jvmtiEnv *jvmti, jmethodID method, const void *address)
{
    (void)jvmti;
    (void)method;
    struct jit *jit = jr_source_state(jr_recording_current(), JR_SOURCE_jit);
    if (jit == NULL)
        return;
    pthread_mutex_lock(&jit->mutex);
    const uint64_t code = jr_map_take(&jit->code, (uintptr_t)address);
    if (code != 0)
        jr_emit_system(jit->recording, &(struct jr_event){.kind = JR_EVENT_CODE,
                                                          .code = {JR_CODE_UNLOADED, code >> 32, 0,
                                                                   (uint32_t)code}});
    pthread_mutex_unlock(&jit->mutex);
}

static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint size)
{
    (void)jvmti;
    (void)address;
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL)
        jr_emit_system(recording,
                       &(struct jr_event){.kind = JR_EVENT_CODE,
                                          .code = {.change = JR_CODE_STUB,
                                                   .name = jr_names_text(&recording->names, name),
                                                   .bytes = (uint32_t)size}});
}

static void JNICALL on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread current, jmethodID bound,
                            void *address, void **new_address)
{
    (void)jvmti;
    (void)current;
    (void)address;
    (void)new_address;
    struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread != NULL)
        jr_emit(thread,
                &(struct jr_event){
                    .kind = JR_EVENT_CODE,
                    .code = {JR_CODE_BOUND, jr_intern_method(thread->recording, jni, bound)}});
}

static bool load(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    jit->recording = recording;
    return true;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    struct jr_log log = {0};
    const char *cause =
        jr_vm.version < FIRST_JDK_WITH_LOG
            ? "they need JDK 17 or later"
            : jr_log_open(&log, recording, jni, "jit+compilation=debug,nmethod+install=info",
                          jr_log_line_parse, take_line);
    if (cause != NULL) {
        char text[256];
        (void)snprintf(text, sizeof text,
                       "the times and tiers of compilations, or deoptimisations (%s)", cause);
        jr_say_unavailable(recording, JR_GROUP_JIT, JR_EXTENT_PART, text);
    }
    pthread_mutex_lock(&jit->mutex);
    jit->log = log;
    pthread_mutex_unlock(&jit->mutex);
    return true;
}

static void tick(struct jr_recording *recording)
{
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    pthread_mutex_lock(&jit->mutex);
    jr_log_read(&jit->log, jr_log_length(&jit->log));
    pthread_mutex_unlock(&jit->mutex);
}

static void stop(struct jr_recording *recording)
{
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    pthread_mutex_lock(&jit->mutex);
    jit->has_stopped = true;
    jr_log_read(&jit->log, jr_log_length(&jit->log));
    jr_log_write_count(&jit->log);
    while (jit->installed.count > 0)
        write_installed(jit, jit->installed.count - 1, 0);
    free(jit->installed.items);
    jr_map_free(&jit->ids);
    jr_map_free(&jit->starts);
    jr_map_free(&jit->methods);
    jr_map_free(&jit->code);
    pthread_mutex_unlock(&jit->mutex);
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct jit *jit = jr_source_state(recording, JR_SOURCE_jit);
    jr_log_close(&jit->log, jni);
}

const struct jr_source jr_source_jit = {
    .name = "compilations",
    .group = JR_GROUP_JIT,
    .extent = JR_EXTENT_WHOLE,
    .capabilities = {.can_generate_compiled_method_load_events = 1,
                     .can_generate_native_method_bind_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_COMPILED_METHOD_LOAD, on_compiled),
                  JR_CALLBACK(JVMTI_EVENT_COMPILED_METHOD_UNLOAD, on_unloaded),
                  JR_CALLBACK(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, on_stub),
                  JR_CALLBACK(JVMTI_EVENT_NATIVE_METHOD_BIND, on_bind)},
    .state_size = sizeof(struct jit),
    .load = load,
    .start = start,
    .tick = tick,
    .ticks_when_full = true,
    .renew_ids = renew_methods,
    .stop = stop,
    .finish = finish,
};
