/* A data dump request, such as SIGQUIT: every platform thread's state, lock and stack. */
#include "agent/jvm/members.h"
#include "agent/recording/intern.h"
#include "agent/recording/unavailable.h"
#include "base/strings.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FRAMES = 1024
};

struct dumps {
    /* That monitors are missing is said at the first dump, as most recordings have none. */
    atomic_bool owes_warning;
};

/* The lock that a thread is parked for, if the locks group has met it. */
static uint32_t park_lock(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    jobject blocker = (*jni)->GetObjectField(jni, thread, jr_vm.park_blocker);
    return blocker != NULL ? jr_intern_find_lock(recording, blocker, JR_LOCK_JUC) : 0;
}

static uint32_t monitor_lock(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni,
                             jthread thread)
{
    jobject monitor = NULL;
    (void)(*jvmti)->GetCurrentContendedMonitor(jvmti, thread, &monitor);
    return monitor != NULL ? jr_intern_lock(recording, jni, monitor, JR_LOCK_MONITOR) : 0;
}

static void print_frame(FILE *out, JNIEnv *jni, jmethodID method)
{
    struct jr_method_names names;
    if (jr_method_names_read(&names, jni, method))
        (void)fprintf(out, "%s.%s", jr_replace(names.class_name, '/', '.'), names.name);
    else
        (void)fputs("?.?", out);
    jr_method_names_free(&names);
}

/* Innermost first, for the caller to free; NULL when out of memory. */
static char *frames_of(JNIEnv *jni, const jvmtiStackInfo *stack)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out == NULL)
        return NULL;
    for (jint i = 0; i < stack->frame_count; i++) {
        (void)fputs(i > 0 ? " < " : "", out);
        print_frame(out, jni, stack->frame_buffer[i].method);
    }
    (void)fputs(stack->frame_count == MAX_FRAMES ? " < ..." : "", out);
    (void)fclose(out);
    return text;
}

static void write_thread(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni,
                         const jvmtiStackInfo *stack)
{
    const enum jr_thread_state state = jr_vm_state_of(stack->state);
    struct jr_event event = {.kind = JR_EVENT_DUMPED_THREAD,
                             .dumped_thread = {jr_vm_thread_id(jni, stack->thread), state}};
    if (state == JR_PARKED)
        event.dumped_thread.lock = park_lock(recording, jni, stack->thread);
    else if (state == JR_BLOCKED || state == JR_WAITING)
        event.dumped_thread.lock = monitor_lock(recording, jvmti, jni, stack->thread);
    char *frames = frames_of(jni, stack);
    event = jr_with_text(event, frames != NULL ? frames : "");
    jr_emit_system(recording, &event);
    free(frames);
}

static void JNICALL on_request(jvmtiEnv *jvmti)
{
    struct jr_recording *recording = jr_recording_current();
    JNIEnv *jni = jr_vm_jni();
    struct dumps *dumps = jr_source_state(recording, JR_SOURCE_dump);
    if (dumps == NULL || jni == NULL)
        return;
    if (atomic_exchange(&dumps->owes_warning, false))
        jr_say_unavailable(recording, JR_GROUP_THREADS, JR_EXTENT_DETAIL,
                           "data dump requests with their monitors (the JVM names those "
                           "only to an agent that it started with)");
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    if ((*jni)->PushLocalFrame(jni, 1) != JNI_OK) {
        jr_vm_drop_own_failure(jni);
        return;
    }
    (void)(*jvmti)->GetAllStackTraces(jvmti, MAX_FRAMES, &stacks, &count);
    jr_vm_expect_references(jni, 3 * count);
    jint kept = 0;
    for (jint i = 0; i < count; i++)
        if (jr_vm_thread_id(jni, stacks[i].thread) != recording->threads.own_java_id)
            stacks[kept++] = stacks[i];
    jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_DUMP_REQUEST,
                                                 .dump_request = {(uint32_t)kept}});
    for (jint i = 0; i < kept; i++)
        write_thread(recording, jvmti, jni, &stacks[i]);
    jr_vm_free(stacks);
    (void)(*jni)->PopLocalFrame(jni, NULL);
}

/* A JVM that is already running refuses, and its dumps then name no monitors. */
static bool ask_for_monitors(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    struct dumps *dumps = jr_source_state(recording, JR_SOURCE_dump);
    const jvmtiCapabilities wanted = {.can_get_current_contended_monitor = 1};
    dumps->owes_warning = (*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE;
    return true;
}

const struct jr_source jr_source_dump = {
    .name = "data dump requests",
    .group = JR_GROUP_THREADS,
    .extent = JR_EXTENT_DETAIL,
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_DATA_DUMP_REQUEST, on_request)},
    .state_size = sizeof(struct dumps),
    .load = ask_for_monitors,
};
