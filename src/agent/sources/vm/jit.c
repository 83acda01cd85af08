/*
 * Compiled code. The log gives a compilation's start, end and tier, and JVMTI its size a little
 * later; one that the log has not told of is an instant.
 */
#include "agent/recording/intern.h"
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

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct jit {
    struct jr_recording *recording; /* for comparing, and for use under the mutex */
    struct jr_log log;
    /* By compiler thread: the id and the starting time of its compilation. */
    struct jr_map ids;
    struct jr_map starts;
    JR_ARRAY(struct jr_event) installed; /* oldest first, with monotonic times */
    struct jr_map methods;               /* by id, until the code is made not entrant */
    struct jr_map code;                  /* by address: the method and the size */
} jit;

/* Its thread is named like "C2 CompilerThread0". */
static uint32_t compiler_of(uint64_t os_thread)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%" PRIu64 "/comm", os_thread);
    struct jr_host_text name = jr_host_read(path);
    name.text[strcspn(name.text, " -")] = '\0';
    return name.text[0] != '\0' ? jr_names_text(&jit.recording->names, name.text) : 0;
}

static void write_installed(size_t index, uint64_t code_bytes)
{
    struct jr_event *event = &jit.installed.items[index];
    event->compile.code_bytes = code_bytes;
    jr_emit_late(jit.recording, 0, event->time, event);
    memmove(event, event + 1, (--jit.installed.count - index) * sizeof *event);
}

static void on_installed(const struct jr_log_line *line)
{
    const uint64_t id = jr_map_take(&jit.ids, line->os_thread);
    const uint64_t known_start = jr_map_take(&jit.starts, line->os_thread);
    const uint64_t start = known_start != 0 ? known_start : line->monotonic;
    const uint32_t method =
        jr_names_method(&jit.recording->names, line->name, line->method, line->descriptor);
    if (method == 0)
        return;
    if (id != 0)
        (void)jr_map_set(&jit.methods, id, method);
    if (jit.installed.count == MAX_INSTALLED)
        write_installed(0, 0);
    const struct jr_event event = {
        .time = start,
        .kind = JR_EVENT_COMPILE,
        .compile = {method, line->monotonic - start, compiler_of(line->os_thread), line->tier}};
    if (!JR_PUSH(jit.installed, event))
        jr_store_lose(&jit.recording->store, 1);
}

/* Profiling code (tiers 2 and 3) is retired whenever better code comes, which is no setback. */
static void on_not_entrant(const struct jr_log_line *line)
{
    const uint64_t method = jr_map_take(&jit.methods, line->id);
    if (line->tier == 2 || line->tier == 3)
        return;
    const uint32_t name = method == 0 ? jr_names_text(&jit.recording->names, line->name) : 0;
    jr_emit_late(
        jit.recording, 0, line->monotonic,
        &(struct jr_event){.kind = JR_EVENT_CODE, .code = {JR_CODE_DEOPTIMISED, method, name}});
}

static void take_line(const struct jr_log_line *line)
{
    if (line->kind == JR_LOG_COMPILING && line->id != 0 && line->monotonic != 0) {
        (void)jr_map_set(&jit.ids, line->os_thread, line->id);
        (void)jr_map_set(&jit.starts, line->os_thread, line->monotonic);
    } else if (line->kind == JR_LOG_INSTALLED) {
        on_installed(line);
    } else if (line->kind == JR_LOG_NOT_ENTRANT) {
        on_not_entrant(line);
    }
}

static void write_compilation(uint32_t method, uint32_t size)
{
    for (size_t i = 0; i < jit.installed.count; i++) {
        if (jit.installed.items[i].compile.method == method) {
            write_installed(i, size);
            return;
        }
    }
    jr_emit_system(jit.recording,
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
    if (recording == NULL || jni == NULL)
        return;
    const uint32_t method = jr_intern_method(recording, jni, compiled);
    pthread_mutex_lock(&mutex);
    if (jit.recording == recording) {
        jr_log_read(&jit.log);
        if (method != 0) {
            write_compilation(method, (uint32_t)size);
            (void)jr_map_set(&jit.code, (uintptr_t)address, jr_map_pair(method, (uint32_t)size));
        }
    }
    pthread_mutex_unlock(&mutex);
}

/* The method's class may be gone, so it is known by its code's address. */
static void JNICALL on_unloaded(jvmtiEnv *jvmti, jmethodID method, const void *address)
{
    (void)jvmti;
    (void)method;
    pthread_mutex_lock(&mutex);
    const uint64_t code = jr_map_take(&jit.code, (uintptr_t)address);
    if (code != 0)
        jr_emit_system(jit.recording, &(struct jr_event){.kind = JR_EVENT_CODE,
                                                         .code = {JR_CODE_UNLOADED, code >> 32, 0,
                                                                  (uint32_t)code}});
    pthread_mutex_unlock(&mutex);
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
    pthread_mutex_lock(&mutex);
    jit = (struct jit){.recording = recording};
    pthread_mutex_unlock(&mutex);
    return true;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct jr_log log = {0};
    if (jr_vm.version >= FIRST_JDK_WITH_LOG)
        log = jr_log_open(jni, "jit+compilation=debug,nmethod+install=info", take_line);
    if (log.handle == NULL)
        jr_recording_lacks(recording, "the times and tiers of compilations, or deoptimisations");
    pthread_mutex_lock(&mutex);
    jit.log = log;
    pthread_mutex_unlock(&mutex);
    return true;
}

static void tick(struct jr_recording *recording)
{
    (void)recording;
    pthread_mutex_lock(&mutex);
    jr_log_read(&jit.log);
    pthread_mutex_unlock(&mutex);
}

static void stop(struct jr_recording *recording)
{
    pthread_mutex_lock(&mutex);
    jr_log_read_last(&jit.log, recording);
    while (jit.installed.count > 0)
        write_installed(jit.installed.count - 1, 0);
    free(jit.installed.items);
    jr_map_free(&jit.ids);
    jr_map_free(&jit.starts);
    jr_map_free(&jit.methods);
    jr_map_free(&jit.code);
    jit = (struct jit){.log = jit.log};
    pthread_mutex_unlock(&mutex);
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jvmti;
    jr_log_close(&jit.log, jni);
}

const struct jr_source jr_source_jit = {
    .name = "compilations",
    .group = JR_GROUP_JIT,
    .capabilities = {.can_generate_compiled_method_load_events = 1,
                     .can_generate_native_method_bind_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_COMPILED_METHOD_LOAD, on_compiled),
                  JR_CALLBACK(JVMTI_EVENT_COMPILED_METHOD_UNLOAD, on_unloaded),
                  JR_CALLBACK(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, on_stub),
                  JR_CALLBACK(JVMTI_EVENT_NATIVE_METHOD_BIND, on_bind)},
    .load = load,
    .start = start,
    .tick = tick,
    .stop = stop,
    .finish = finish,
};
