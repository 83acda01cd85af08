/* A data dump request, such as SIGQUIT: every platform thread's state, lock and stack. */
#include "agent/groups/vm/members.h"
#include "agent/intern.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FRAMES = 1024
};

static enum jr_thread_state state_of(jint state)
{
    if ((state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0)
        return JR_BLOCKED;
    if ((state & JVMTI_THREAD_STATE_SLEEPING) != 0)
        return JR_SLEEPING;
    if ((state & JVMTI_THREAD_STATE_PARKED) != 0)
        return JR_PARKED;
    return (state & JVMTI_THREAD_STATE_WAITING) != 0 ? JR_WAITING : JR_RUNNING;
}

/* The lock that a thread is parked for, if the locks group has met it. */
static uint32_t park_lock(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jfieldID field =
        class != NULL ? (*jni)->GetFieldID(jni, class, "parkBlocker", "Ljava/lang/Object;") : NULL;
    jobject blocker = jr_jvm_caught(jni) ? NULL : (*jni)->GetObjectField(jni, thread, field);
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
    jvmtiEnv *jvmti = jr_jvm.jvmti;
    jclass class = NULL;
    char *name = NULL;
    (void)(*jvmti)->GetMethodDeclaringClass(jvmti, method, &class);
    (void)(*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    char *class_name = jr_jvm_class_name(class);
    (void)fprintf(out, "%s.%s", class_name != NULL ? jr_with_dots(class_name) : "?",
                  name != NULL ? name : "?");
    jr_jvm_free(class_name);
    jr_jvm_free(name);
    (*jni)->DeleteLocalRef(jni, class);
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
    const enum jr_thread_state state = state_of(stack->state);
    struct jr_event event = {.kind = JR_EVENT_DUMPED_THREAD,
                             .dumped_thread = {jr_jvm_thread_id(jni, stack->thread), state}};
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
    void *environment = NULL;
    if (recording == NULL ||
        (*jr_jvm.vm)->GetEnv(jr_jvm.vm, &environment, JNI_VERSION_1_8) != JNI_OK)
        return;
    JNIEnv *jni = environment;
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    if ((*jni)->PushLocalFrame(jni, 1) != JNI_OK) {
        (void)jr_jvm_caught(jni);
        return;
    }
    (void)(*jvmti)->GetAllStackTraces(jvmti, MAX_FRAMES, &stacks, &count);
    jr_jvm_expect_references(jni, 3 * count);
    jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_DUMP_REQUEST,
                                                 .dump_request = {(uint32_t)count}});
    for (jint i = 0; i < count; i++)
        write_thread(recording, jvmti, jni, &stacks[i]);
    jr_jvm_free(stacks);
    (void)(*jni)->PopLocalFrame(jni, NULL);
}

/* A JVM that is already running refuses, and its dumps then name no monitors. */
static bool ask_for_monitors(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)recording;
    (void)(*jvmti)->AddCapabilities(jvmti,
                                    &(jvmtiCapabilities){.can_get_current_contended_monitor = 1});
    return true;
}

const struct jr_source jr_source_dump = {
    .name = "data dump requests",
    .group = JR_GROUP_THREADS,
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_DATA_DUMP_REQUEST, on_request)},
    .load = ask_for_monitors,
};
