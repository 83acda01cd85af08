#include "agent/recording/identity.h"

#include "agent/recording/intern.h"
#include "agent/writer/host.h"

#include <unistd.h>

#define BOOT_ID "/proc/sys/kernel/random/boot_id"

/* The rest of the command is the program's arguments, which may hold secrets. */
static uint32_t main_class(struct jr_names *names)
{
    char *command = NULL;
    if ((*jr_vm.jvmti)->GetSystemProperty(jr_vm.jvmti, "sun.java.command", &command) !=
        JVMTI_ERROR_NONE)
        return 0;
    command[strcspn(command, " ")] = '\0';
    const uint32_t id = jr_names_text(names, command);
    jr_vm_free(command);
    return id;
}

/* JVMTI has only the VM's own properties, and JDK 8's VM calls itself version 25. */
static uint32_t java_version(struct jr_recording *recording, JNIEnv *jni)
{
    jclass class =
        jr_vm_find_class(jni, jr_vm.version == 8 ? "sun/misc/Version" : "java/lang/VersionProps");
    jfieldID field = class == NULL
                         ? NULL
                         : (*jni)->GetStaticFieldID(
                               jni, class, jr_vm.version == 8 ? "java_version" : "VERSION_NUMBER",
                               "Ljava/lang/String;");
    jstring version = field == NULL ? NULL : (*jni)->GetStaticObjectField(jni, class, field);
    return jr_vm_caught(jni) ? 0 : jr_intern_string(recording, jni, version);
}

void jr_identity_write(struct jr_recording *recording, JNIEnv *jni)
{
    struct jr_names *names = &recording->names;
    struct jr_event record = {.kind = JR_EVENT_JVM, .jvm.pid = (uint64_t)getpid()};
    record.jvm.host = jr_names_text(names, jr_host_name().text);
    record.jvm.boot = jr_names_text(names, jr_host_read(BOOT_ID).text);
    record.jvm.main_class = main_class(names);
    record.jvm.version = jni != NULL ? java_version(recording, jni) : 0;
    record.jvm.groups = jr_names_text(names, jr_options_group_names(&recording->options, "+").text);
    record.jvm.min_duration = recording->options.min_duration;
    jr_names_put(names, &record);
}
