/* The JVM running out of heap, threads or anything else. */
#include "agent/jvm/command.h"
#include "agent/recording/thread.h"
#include "agent/sources/memory/survivors.h"

#include <stdio.h>
#include <stdlib.h>

/* How the JVM logs to standard output: `all=LEVEL,... DECORATORS`. */
struct console {
    char selections[256];
    char decorators[128];
};

struct exhaustion {
    /* The level that the JVM's jvmti messages had before they were turned off, or empty. */
    char muted_level[16];
};

static const char *resource_of(jint flags)
{
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0)
        return "heap";
    return (flags & JVMTI_RESOURCE_EXHAUSTED_THREADS) != 0 ? "threads" : "memory";
}

static void JNICALL on_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                 const char *description)
{
    (void)jvmti;
    (void)reserved;
    struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread == NULL)
        return;
    const struct jr_event event =
        jr_with_text((struct jr_event){.kind = JR_EVENT_EXHAUSTED,
                                       .exhausted = {jr_names_text(&thread->recording->names,
                                                                   resource_of(flags))}},
                     description != NULL ? description : "");
    jr_emit(thread, &event);
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0)
        jr_survivors_note_exhaustion(thread->recording);
}

static bool read_console(JNIEnv *jni, struct console *console)
{
    char *list = jr_command_run(jni, "VM.log list");
    const char *line = list != NULL ? strstr(list, "#0: stdout ") : NULL;
    const bool found = line != NULL && sscanf(line, "#0: stdout %255s%*[ ]%127s",
                                              console->selections, console->decorators) == 2;
    free(list);
    return found;
}

/* The decorators are given again, since the command resets any that are left out. */
static bool set_level(JNIEnv *jni, const struct console *console, const char *level)
{
    return jr_command_worked(jr_command_run(jni, "VM.log output=stdout what=jvmti=%s decorators=%s",
                                            level, console->decorators));
}

/* From JDK 11 on, the JVM announces each of these events on the program's standard output. */
static bool mute_announcements(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct exhaustion *state = jr_source_state(recording, JR_SOURCE_exhaustion);
    struct console console;
    if (jr_vm.version < 11)
        return true;
    if (!read_console(jni, &console))
        return jr_source_fail(recording, JR_SOURCE_exhaustion,
                              "without the module jdk.management, the JVM would announce each "
                              "event on standard output");
    const bool is_users_choice = strstr(console.selections, "jvmti") != NULL;
    return is_users_choice ||
           (sscanf(console.selections, "all=%15[a-z]", state->muted_level) == 1 &&
            set_level(jni, &console, "off"));
}

static void unmute(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const struct exhaustion *state = jr_source_state(recording, JR_SOURCE_exhaustion);
    struct console console;
    if (state->muted_level[0] != '\0' && read_console(jni, &console))
        (void)set_level(jni, &console, state->muted_level);
}

const struct jr_source jr_source_exhaustion = {
    .name = "resource exhaustion",
    .extent = JR_EXTENT_DETAIL,
    .capabilities = {.can_generate_resource_exhaustion_heap_events = 1,
                     .can_generate_resource_exhaustion_threads_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_RESOURCE_EXHAUSTED, on_exhausted)},
    .state_size = sizeof(struct exhaustion),
    .start = mute_announcements,
    .finish = unmute,
};
